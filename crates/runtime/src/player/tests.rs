//! Tests of when a player wakes, and that sleeping changes no result.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;
use walld_base::anim::Ramp;
use walld_fixtures::{MATERIAL, MODEL, animated, folder, scene, solid, sprite_sheet};
use walld_format::wallpaper::Wallpaper;
use walld_scene::ImportOptions;
use walld_scene::properties::PropertyValue;

use super::{AnimationCommand, PlaybackSettings, Player, SceneInstance};

const PROJECT: &[u8] = br#"{"general": {"properties": {
    "level": {"type": "slider", "value": 1, "order": 0}, "shown": {"type": "bool", "value": true, "order": 1}}}}"#;

fn write_scene(objects: &Value) -> TempDir {
    let sprites = sprite_sheet(&[[255; 4], [0; 4], [9; 4]], 0.5).bytes();
    folder(&[
        ("scene.json", &scene(objects.clone())),
        ("project.json", PROJECT),
        MODEL,
        MATERIAL,
        ("materials/a.tex", &sprites),
    ])
}

fn load_instance(files: &TempDir) -> SceneInstance {
    let wallpaper = Wallpaper::open(files.path()).unwrap();
    SceneInstance::load(wallpaper, &ImportOptions::default(), None, Default::default()).unwrap()
}

fn instance(objects: &Value) -> SceneInstance {
    load_instance(&write_scene(objects))
}

fn load_player(files: &TempDir) -> Player {
    let mut player = Player::new(load_instance(files), 0.0);
    player.set_settings(PlaybackSettings::default(), 0.0);
    player
}

fn player(objects: Value) -> Player {
    load_player(&write_scene(&objects))
}

/// Runs the player at each of its deadlines up to `end`.
/// Returns the times at which the draw list changed, rounded to hundredths, and the number of wake-ups.
fn play_until(player: &mut Player, end: f64) -> (Vec<f64>, usize) {
    let mut frames = Vec::new();
    let mut wake_ups = 0;
    while let Some(now) = player.deadline().filter(|&deadline| deadline <= end) {
        wake_ups += 1;
        if player.run(now) {
            frames.push((now * 100.0).round() / 100.0);
        }
    }
    (frames, wake_ups)
}

/// Returns the objects of a scene with one layer, whose alpha follows a timeline.
fn fade(keys: &[(u32, f32)], options: Value) -> Value {
    json!([solid(json!({"alpha": animated(json!(1), keys, options)}))])
}

fn alpha(player: &Player) -> f32 {
    player.instance().draw_list().items[0].tint.w
}

#[test]
fn a_scene_with_no_visible_motion_never_wakes() {
    let pulse = animated(json!(1), &[(0, 0.2), (10, 1.0)], json!({}));
    for objects in [
        json!([solid(json!({}))]),
        fade(&[(0, 0.2), (10, 1.0)], json!({"startpaused": true})),
        fade(&[(0, 0.3), (10, 0.3)], json!({})),
        json!([solid(json!({"alpha": pulse, "visible": false}))]),
        json!([solid(json!({"alpha": pulse, "origin": "900 0 0"}))]),
        json!([solid(json!({"alpha": 0, "angles": pulse}))]),
        json!([{"image": "models/a.json", "origin": "900 0 0"}]),
    ] {
        let mut player = player(objects.clone());
        assert_eq!(play_until(&mut player, 1e6), (vec![], 1), "{objects}");
        assert!(player.is_still());
    }
}

#[test]
fn a_stepped_timeline_wakes_only_for_its_steps_and_keeps_real_time() {
    let mut player =
        player(fade(&[(0, 0.2), (20, 0.6), (40, 1.0), (60, 0.2)], json!({"step": true, "fps": 10, "length": 60})));
    let (frames, wake_ups) = play_until(&mut player, 60.5);
    // A step is crossed within one frame of its timeline, which is three ticks here.
    assert!(frames.iter().all(|time| (time - (time / 2.0).round() * 2.0).abs() < 0.11), "{frames:?}");
    assert!(
        (30..=120).contains(&frames.len()) && wake_ups <= frames.len() + 31,
        "{} frames, {wake_ups} wake-ups",
        frames.len()
    );
    assert!((player.timebase().at(60.5) - 60.5).abs() < 1e-6);
}

#[test]
fn a_sprite_sheet_wakes_only_for_its_frames() {
    let (frames, wake_ups) = play_until(&mut player(json!([{"image": "models/a.json", "origin": "80 45 0"}])), 10.2);
    assert_eq!((frames.len(), wake_ups), (20, 21));
}

#[test]
fn a_slow_fade_draws_by_visible_steps_and_then_its_end_value() {
    let mut player = player(fade(&[(0, 0.5), (600, 0.5103), (700, 0.5103)], json!({"mode": "single"})));
    let (frames, wake_ups) = play_until(&mut player, 1e6);
    assert_eq!(frames.len(), 6);
    assert!(wake_ups < 10 && player.deadline().is_none());
    assert!((alpha(&player) - 0.5103).abs() < 1e-5);
}

#[test]
fn a_pause_eases_to_a_stop_in_45_ticks_and_a_resume_does_not_jump() {
    let mut player = player(fade(&[(0, 0.0), (100, 1.0)], json!({})));
    let playing = PlaybackSettings { fps: 60.0, ..PlaybackSettings::default() };
    player.set_settings(playing, 0.0);
    play_until(&mut player, 1.001);
    player.set_settings(PlaybackSettings { paused: true, ..playing }, 1.001);
    assert_eq!(play_until(&mut player, 100.0).1, 45);

    let stopped_at = player.timebase().at(100.0);
    player.set_settings(playing, 100.0);
    play_until(&mut player, 100.501);
    assert!((player.timebase().at(100.5) - stopped_at - 0.5).abs() < 1e-6);
}

#[test]
fn a_frozen_scene_resumes_where_it_stopped() {
    let mut player = player(fade(&[(0, 0.0), (100, 1.0)], json!({})));
    play_until(&mut player, 1.001);
    player.set_settings(PlaybackSettings { time_scale: Ramp::ZERO, ..PlaybackSettings::default() }, 1.001);
    assert_eq!(play_until(&mut player, 500.0).0, [0.0; 0]);
    player.set_settings(PlaybackSettings::default(), 500.0);
    play_until(&mut player, 501.001);
    assert!((alpha(&player) - 0.2).abs() < 0.01);
}

#[test]
fn a_falling_time_scale_stops_the_scene_and_a_rising_one_resumes_at_the_same_frame() {
    let mut player = player(fade(&[(0, 0.0), (1000, 1.0)], json!({})));
    let slowing_down = Ramp::ONE.towards(false, 40.0, 0.0);
    player.set_settings(PlaybackSettings { time_scale: slowing_down, ..PlaybackSettings::default() }, 0.0);
    play_until(&mut player, 40.1);
    let time = player.timebase().at(9e3);
    let stopped_at = alpha(&player);
    assert!(player.deadline().is_none() && (time - 20.0).abs() < 0.02 && (stopped_at - 0.2).abs() < 1e-3, "{time}");

    player.set_settings(
        PlaybackSettings { time_scale: slowing_down.towards(true, 15.0, 9e3), ..PlaybackSettings::default() },
        9e3,
    );
    play_until(&mut player, 9e3 + 0.1);
    assert!((player.timebase().at(9e3 + 0.1) - time).abs() < 1e-3 && alpha(&player) == stopped_at);
    play_until(&mut player, 9e3 + 20.0);
    assert!((player.timebase().at(9e3 + 20.0) - time - 12.5).abs() < 0.02);
}

#[test]
fn a_falling_time_scale_wakes_a_scene_only_for_its_changes() {
    let sprites = json!([{"image": "models/a.json", "origin": "80 45 0"}]);
    for (objects, frame_count, max_wake_ups) in [(json!([solid(json!({}))]), 0, 1), (sprites, 20, 22)] {
        let mut player = player(objects);
        player.set_settings(
            PlaybackSettings { time_scale: Ramp::ONE.towards(false, 20.5, 0.0), ..PlaybackSettings::default() },
            0.0,
        );
        let (frames, wake_ups) = play_until(&mut player, 1e6);
        assert!(frames.len() == frame_count && wake_ups <= max_wake_ups, "{frames:?}, {wake_ups} wake-ups");
        assert!((player.edit(1e6, |instance| instance.state().clock.time()) - 10.25).abs() < 0.02);
    }
}

#[test]
fn a_speed_change_during_a_sleep_makes_no_jump_in_time() {
    let mut player = player(json!([solid(json!({}))]));
    play_until(&mut player, 5.0);
    player.set_settings(PlaybackSettings { speed: 3.0, ..PlaybackSettings::default() }, 5.0);
    play_until(&mut player, 7.0);
    assert!((player.timebase().at(5.04) - 5.12).abs() < 1e-6 && (player.timebase().at(7.0) - 11.0).abs() < 1e-6);
}

#[test]
fn only_time_past_the_planned_wake_up_counts_as_a_stall() {
    let mut player = player(json!([{"image": "models/a.json", "origin": "80 45 0"}]));
    play_until(&mut player, 0.1);
    let planned = player.deadline().unwrap();
    player.run(planned + 30.0);
    assert!((player.instance().state().clock.time() - (planned - 1.0 / 30.0 + 0.25)).abs() < 1e-6);
}

#[test]
fn a_command_after_a_week_of_sleep_finds_the_clocks_in_step() {
    let mut player = player(json!([solid(
        json!({"visible": false, "alpha": animated(json!(1), &[(0, 0.0), (100, 1.0)], json!({}))})
    )]));
    play_until(&mut player, 1.0);
    let (time, frame) =
        player.edit(604_803.0, |instance| (instance.state().clock.time(), instance.animations()[0].frame));
    assert!((time - 172_803.0).abs() < 0.1, "{time}");
    assert!((frame - 30.0).abs() < 5.0, "{frame}");
}

#[test]
fn a_play_command_wakes_a_paused_timeline() {
    let mut player =
        player(fade(&[(0, 0.2), (10, 1.0), (12, 1.0)], json!({"startpaused": true, "mode": "single", "name": "dawn"})));
    play_until(&mut player, 9.0);
    assert!(
        player
            .edit(9.0, |instance| instance.control_animation("down", AnimationCommand::Play))
            .unwrap_err()
            .contains("\"dawn\"?")
    );
    player.edit(9.0, |instance| instance.control_animation("dawn", AnimationCommand::Play)).unwrap();
    assert_eq!(play_until(&mut player, 1e6).0.len(), 30);
    assert!((alpha(&player) - 1.0).abs() < 1e-5);
}

#[test]
fn a_number_eases_to_its_new_value_even_in_a_pause_and_a_switch_jumps() {
    let mut player = player(json!([solid(
        json!({"alpha": {"user": "level", "value": 1}, "visible": {"user": "shown", "value": true}})
    )]));
    player.set_settings(PlaybackSettings { paused: true, ..PlaybackSettings::default() }, 0.0);
    play_until(&mut player, 9.0);
    let set = |player: &mut Player, shown, now| {
        player.edit(now, |instance| {
            instance.set_properties(&[PropertyValue::Number(0.5), PropertyValue::Bool(shown)], now)
        });
    };
    set(&mut player, true, 9.0);
    play_until(&mut player, 9.15);
    assert!((0.6..0.9).contains(&alpha(&player)));
    play_until(&mut player, 20.0);
    assert_eq!((alpha(&player), player.deadline()), (0.5, None));
    set(&mut player, false, 20.0);
    assert_eq!(play_until(&mut player, 30.0).0.len(), 1);
}

fn any_layer() -> impl Strategy<Value = Value> {
    let keys = prop::collection::btree_map(1..40_u32, prop::sample::select(vec![0.0, 0.5, 0.501, 1.0, 400.0]), 1..5);
    let options = (prop::sample::select(vec!["loop", "mirror", "single"]), any::<bool>(), prop::option::of(0..40_u32));
    (keys, options, prop::sample::select(vec!["alpha", "origin", "brightness"]), any::<[bool; 2]>()).prop_map(
        |(keys, (mode, step, event), field, [visible, sprite])| {
            let events: Vec<_> = event.into_iter().map(|frame| json!({"name": "cue", "frame": frame})).collect();
            let timeline = animated(
                json!(1),
                &keys.into_iter().collect::<Vec<_>>(),
                json!({"mode": mode, "step": step, "events": events}),
            );
            let image = if sprite { "models/a.json" } else { "models/util/solidlayer.json" };
            solid(json!({"image": image, "visible": visible, field: timeline}))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_scene_that_sleeps_plays_as_one_that_never_does(layers in prop::collection::vec(any_layer(), 1..4), speed in 0.1..4.0, slows_down: bool) {
        let objects = Value::Array(layers);
        let mut sleeper = Player::new(instance(&objects), 0.0);
        let mut steady = instance(&objects);
        let time_scale = if slows_down { Ramp::ONE.towards(false, 7.01, 3.0) } else { Ramp::ONE };
        sleeper.set_settings(PlaybackSettings { speed, time_scale, ..PlaybackSettings::default() }, 0.0);
        steady.set_time_scale(time_scale, 0.0);
        steady.start_at(0.0, speed);
        for tick in 1..=400 {
            let now = f64::from(tick) / 30.0;
            steady.tick(1.0 / 30.0, now);
            steady.update_draw_list();
            sleeper.run(now);
            prop_assert_eq!(sleeper.instance_mut().take_events(), steady.take_events());
            prop_assert!(sleeper.instance().draw_list().looks_like(steady.draw_list(), 1.0), "tick {}", tick);
        }
        sleeper.catch_up(400.0 / 30.0);
        prop_assert_eq!(sleeper.instance().animations(), steady.animations());
        for track in &steady.scene().tracks {
            prop_assert_eq!(sleeper.instance().state().slots().numbers(track.slot), steady.state().slots().numbers(track.slot));
        }
    }
}

/// Plays a solid layer with one effect, whose shader adds `expression` to the colour.
/// `definition` replaces the effect's default file.
fn effect_player(expression: &str, mut effect: Value, definition: Option<Value>) -> Player {
    let code = format!(
        "uniform float g_Time;\nuniform float g_Level; // {{\"material\": \"level\"}}
        void main() {{ gl_FragColor = texSample2D(g_Texture0, v_TexCoord) + {expression}; }}"
    );
    let mut files = walld_fixtures::effect("a", &code);
    if let Some(definition) = definition {
        files.push(("effects/a.json".into(), definition.to_string().into()));
    }
    effect["file"] = "effects/a.json".into();
    files.push(("scene.json".into(), scene(json!([solid(json!({"effects": [effect]}))]))));
    load_player(&folder(&walld_fixtures::borrowed(&files)))
}

#[test]
fn an_effect_draws_only_while_something_that_it_reads_changes() {
    let level = |options| json!({"passes": [{"constantshadervalues": {"level": animated(json!(0), &[(0, 0.0), (10, 1.0)], options)}}]});
    let copy = json!({"command": "copy", "source": "x", "target": "y"});
    let feedback = json!({"fbos": [{"name": "x"}, {"name": "y"}], "passes": [copy, {"material": "materials/a.json"}]});
    for (expression, effect, definition, frames) in [
        ("0", level(json!({})), None, 0),
        ("g_Time", json!({"visible": false}), None, 0),
        ("g_Level", level(json!({"mode": "single"})), None, 30),
        ("0", json!({}), Some(feedback), 240),
        ("g_Time", json!({}), None, 600),
    ] {
        let mut player = effect_player(expression, effect, definition);
        let drawn = play_until(&mut player, 20.01).0.len();
        assert!(
            drawn.abs_diff(frames) <= usize::from(frames > 0) && player.deadline().is_some() == (frames == 600),
            "{drawn} for {frames}"
        );
    }
}

#[test]
fn a_scene_sleeps_between_rare_particles() {
    let brief = json!({"emitter": [{"name": "sphererandom", "distancemax": 0, "rate": 0.1}], "initializer": [{"name": "lifetimerandom", "min": 1}]});
    let objects = scene(json!([{"particle": "p.json", "origin": "80 45 0"}]));
    let files = folder(&[
        ("scene.json", &objects),
        ("p.json", &walld_fixtures::particles(brief)),
        walld_fixtures::PARTICLE_MATERIAL,
    ]);
    let mut player = load_player(&files);
    let (frames, wake_ups) = play_until(&mut player, 25.0);
    assert_eq!(
        (frames.iter().map(|time| time.round()).collect::<Vec<_>>(), wake_ups),
        (vec![10.0, 11.0, 20.0, 21.0], 5)
    );
}
