//! A choice is lost only when the user replaces it: not to the config, a namesake or a restart.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use walld_base::options::Fit;

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::dbus::{FramingOptions, PropertyEdit, Request, Response, SetOptions, SetTarget};
use crate::render_loop::testing::{flat_png, pulsing_scene};

const CONFIG: &str = "library = ['a', 'b']\n[default]\nscene = 'green'\n[scene.one]\nspeed = 2";
/// Neither the first four nor a missing file may change what is on show.
const MISTAKES: usize = 4;
const OTHER_CONFIGS: [&str; 7] = [
    "library = ['a', 'b']\n[default]\nscnee = 'green'\n[scene.one]\nsped = 2",
    "library = ['a', 'b']\n[default]\nscene = 'grene'\n[scene.one]\nspeed = 2",
    "library = ['a', 'b']\n[default]\nscene = 5\nfit = 'zoom'\n[scene.one]\nspeed = 'fast'",
    "library = ['a', 'b']\n[default\nscene = 'green'\n[scene.one]\nspeed = 2",
    "",
    "[default]\nscene = 'white'\nfit = 'stretch'\n[scene.one]\nspeed = 3",
    "[output.DP-2]\nscene = 'white'",
];
const FILES: [&str; 3] = ["a/one.png", "scenes/cyan.png", "elsewhere/two.png"];
const NAMESAKES: [&str; 5] = ["b/one.png", "scenes/one.jpg", "b/cyan.png", "scenes/two.png", "scenes/cyan.gif"];

#[derive(Debug, Clone, Copy)]
enum Operation {
    Set {
        output: usize,
        file: usize,
        fit: Option<Fit>,
    },
    Speed {
        output: usize,
        speed: u8,
    },
    /// Replaces the config, or with `None` takes it away.
    Disturb(Option<usize>),
    Undo,
    AddNamesake(usize),
    RemoveNamesake(usize),
    Restart,
}

fn operation() -> impl Strategy<Value = Operation> {
    let fit = prop::option::of(prop::sample::select(vec![Fit::Contain, Fit::Center]));
    prop_oneof![
        3 => (0..2_usize, 0..FILES.len(), fit).prop_map(|(output, file, fit)| Operation::Set { output, file, fit }),
        2 => (0..2_usize, 4..9_u8).prop_map(|(output, speed)| Operation::Speed { output, speed }),
        3 => prop::option::weighted(0.8, 0..OTHER_CONFIGS.len()).prop_map(Operation::Disturb),
        2 => Just(Operation::Undo),
        2 => (0..NAMESAKES.len()).prop_map(Operation::AddNamesake),
        1 => (0..NAMESAKES.len()).prop_map(Operation::RemoveNamesake),
        2 => Just(Operation::Restart),
    ]
}

/// What the user has asked for, by output and by file.
#[derive(Default)]
struct Wishes {
    files: [Option<usize>; 2],
    fits: [[Option<Fit>; FILES.len()]; 2],
    speeds: [Option<f64>; FILES.len()],
}

impl Wishes {
    fn assert_shown_by(&self, daemon: &mut TestDaemon) {
        for (index, output) in daemon.status().outputs.into_iter().enumerate() {
            let Some(file) = self.files[index] else { continue };
            let configured_speed = if file == 0 { 2.0 } else { 1.0 };
            assert_eq!(output.path.as_deref(), daemon.path(FILES[file]).to_str());
            assert_eq!(output.fit, self.fits[index][file].unwrap_or_default());
            assert_eq!(output.speed, self.speeds[file].unwrap_or(configured_speed));
        }
    }
}

fn set_with_fit(scene: &str, fit: Option<Fit>) -> Request {
    Request::Set {
        target: SetTarget::Scene(scene.into()),
        options: SetOptions { framing: FramingOptions { fit, adjustments: Vec::new() }, ..SetOptions::default() },
    }
}

fn start() -> TestDaemon {
    let image = flat_png([1, 2, 3]);
    TestDaemon::start_with(CONFIG, Default::default(), &[(FILES[0], &image), (FILES[2], &image), ("b/.keep", b"")])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(17), ..ProptestConfig::default() })]

    #[test]
    fn no_choice_is_lost_to_config_edits_that_are_undone_to_namesakes_or_to_restarts(
        operations in prop::collection::vec(operation(), 1..25),
    ) {
        let mut daemon = start();
        let mut wishes = Wishes::default();
        // While a real edit is in force it wins, and a choice made over it would rightly give way to its undoing.
        let mut is_edited = false;
        for operation in operations.into_iter().chain([Operation::Undo, Operation::Restart]) {
            match operation {
                Operation::Set { output, file, fit } if !is_edited => {
                    let path = daemon.path(FILES[file]);
                    daemon.call(&[[LEFT, RIGHT][output]], set_with_fit(path.to_str().unwrap(), fit)).unwrap();
                    wishes.files[output] = Some(file);
                    wishes.fits[output][file] = fit.or(wishes.fits[output][file]);
                }
                Operation::Speed { output, speed } if !is_edited => {
                    let Some(file) = wishes.files[output] else { continue };
                    daemon.call(&[[LEFT, RIGHT][output]], Request::Speed { value: speed.into(), relative: false }).unwrap();
                    wishes.speeds[file] = Some(speed.into());
                }
                Operation::Set { .. } | Operation::Speed { .. } => continue,
                Operation::Disturb(None) => daemon.remove("config.toml"),
                Operation::Disturb(Some(index)) => {
                    daemon.edit_config(OTHER_CONFIGS[index]);
                    is_edited |= index >= MISTAKES;
                }
                Operation::Undo => {
                    daemon.edit_config(CONFIG);
                    is_edited = false;
                }
                Operation::AddNamesake(index) => daemon.edit(NAMESAKES[index], &flat_png([9, 9, 9])),
                Operation::RemoveNamesake(index) => daemon.remove(NAMESAKES[index]),
                Operation::Restart => daemon = daemon.restart(&[]),
            }
            daemon.run(1.0);
            // With no config at the start, a speed that nobody chose is the default one.
            if !is_edited && daemon.path("config.toml").exists() {
                wishes.assert_shown_by(&mut daemon);
            }
        }
    }
}

#[test]
fn an_edit_of_the_config_wins_over_a_choice_until_it_is_undone() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.call(&[], set("cyan")).unwrap();
    for (config, scenes) in [
        ("default.scene = 'green'\noutput.DP-2.scene = 'white'", ["cyan", "white"]),
        ("default.scene = 'white'", ["white", "white"]),
        ("default.scene = 'green'", ["cyan", "cyan"]),
        ("fps = 10", ["cyan", "cyan"]),
    ] {
        daemon.edit_config(config);
        daemon.run(1.0);
        assert_eq!(daemon.scenes(), scenes, "{config}");
    }
}

#[test]
fn a_namesake_replaces_nothing_on_show_and_the_hidden_scene_can_be_reached() {
    let mut daemon = TestDaemon::start("default.scene = 'rain'");
    daemon.call(&[RIGHT], set("rain")).unwrap();
    daemon.edit("scenes/rain.png", &flat_png([1, 2, 3]));
    daemon.run(0.1);
    assert_eq!([daemon.output(LEFT).path, daemon.output(RIGHT).path], [None, None]);
    assert!(daemon.output(LEFT).hints[0].ends_with("rain.png; the scene on show is bundled:rain"));
    let Ok(Response::Scenes(list)) = daemon.call(&[], Request::List) else { panic!() };
    assert!(["rain", "bundled:rain"].iter().all(|name| list.iter().any(|scene| scene.name == *name)));

    daemon.call(&[], set("rain")).unwrap();
    assert_eq!(daemon.output(LEFT).path, Some(daemon.spec("rain.png")));
    daemon.call(&[], set("bundled:rain")).unwrap();
    assert_eq!(daemon.output(LEFT).path, None);
}

#[test]
fn a_fit_belongs_to_its_scene_on_its_output() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    let fits = |daemon: &mut TestDaemon| [LEFT, RIGHT].map(|output| daemon.output(output).fit);
    daemon.call(&[], set_with_fit("cyan", Some(Fit::Contain))).unwrap();
    daemon.call(&[LEFT], set_with_fit("white", Some(Fit::Center))).unwrap();
    assert_eq!(fits(&mut daemon), [Fit::Center, Fit::Contain]);
    for (scene, expected) in
        [("green", [Fit::Cover; 2]), ("white", [Fit::Center, Fit::Cover]), ("cyan", [Fit::Contain; 2])]
    {
        daemon.call(&[], set(scene)).unwrap();
        assert_eq!(fits(&mut daemon), expected, "{scene}");
    }
    daemon.call(&[LEFT], Request::Reset).unwrap();
    daemon.call(&[], set("cyan")).unwrap();
    assert_eq!(fits(&mut daemon), [Fit::Cover, Fit::Contain]);
}

#[test]
fn a_chosen_property_that_is_renamed_is_no_error_and_comes_back() {
    let project = |key: &str| json!({"general": {"properties": {key: {"type": "bool", "value": false}}}}).to_string();
    let files = [("scenes/pulse/project.json", project("sun").into_bytes())];
    let mut daemon =
        TestDaemon::start_with("default.scene = 'pulse'", Default::default(), &[(files[0].0, &files[0].1)]);
    daemon.call(&[], Request::EditProperty { key: "sun".into(), edit: PropertyEdit::Set(true.into()) }).unwrap();
    for (key, value) in [("sunlight", false), ("sun", true)] {
        daemon.edit(files[0].0, project(key).as_bytes());
        daemon.run(0.1);
        let Ok(Response::Properties(list)) = daemon.call(&[], Request::Properties { scene: None }) else { panic!() };
        assert_eq!((&*list[0].key, &list[0].value), (key, &Some(value.into())));
        assert_eq!(daemon.output(LEFT).errors, [""; 0]);
    }
}

/// This text is in the form that the first release stored, and must always open whole.
#[test]
fn the_state_of_the_first_release_opens_whole_and_then_outlasts_namesakes() {
    let stored = r#"{"version": 1,
      "scene": {"all": {"choice": {"value": "tuned", "over": "green"}, "over_sections": {}, "except": []},
                "outputs": [[{"connector": "DP-2", "description": "DP-2"}, {"value": "cyan.png", "over": "green"}]]},
      "fit": {"all": {"choice": {"value": "contain", "over": null}, "over_sections": {}, "except": []}, "outputs": []},
      "span": {"all": null, "outputs": []},
      "volume": {"level": 40, "muted": false},
      "scenes": {"tuned": {"name": "tuned", "speed": {"value": 2.0, "over": null}, "properties": {"lit": {"value": true, "over": null}}},
                 "white.png": {"name": "white", "speed": {"value": 3.0, "over": null}, "properties": {}}},
      "playlists": {}, "set_aside": ["snow"], "themed": [{"connector": "DP-1", "description": "DP-1"}, "tuned"]}"#;
    let project = br#"{"general": {"properties": {"lit": {"type": "bool", "value": false}}}}"#;
    let files = [("scenes/tuned/scene.json", &pulsing_scene()[..]), ("scenes/tuned/project.json", project)];
    let config = "library = ['more']\non_change = ['true']\ndefault.scene = 'green'";
    let mut daemon = TestDaemon::start_with(config, serde_json::from_str(stored).unwrap(), &files);
    for _ in 0..2 {
        let status = daemon.status();
        let shown = status.outputs.iter().map(|output| (output.path.clone().unwrap(), output.fit, output.speed));
        let expected = [(daemon.spec("tuned"), Fit::Contain, 2.0), (daemon.spec("cyan.png"), Fit::Contain, 1.0)];
        assert_eq!((Vec::from_iter(shown), status.volume), (expected.into(), 40));
        let Ok(Response::Properties(list)) = daemon.call(&[LEFT], Request::Properties { scene: None }) else {
            panic!()
        };
        assert_eq!(list[0].value, Some(true.into()));
        assert!(
            daemon.effects.saved_state.crashes.is_quarantined("bundled:snow")
                && daemon.effects.on_change_runs.is_empty()
        );

        for namesake in ["more/cyan.png", "more/white.png", "more/tuned.png"] {
            daemon.write(namesake, &flat_png([9, 9, 9]));
        }
        daemon = daemon.restart(&[]);
    }
    daemon.call(&[LEFT], set(&daemon.spec("white.png"))).unwrap();
    assert_eq!((daemon.output(LEFT).speed, daemon.output(LEFT).fit), (3.0, Fit::Cover));
}
