//! Files that are slow to read, a large library, and files that keep changing.

use super::harness::{LEFT, RIGHT, TestDaemon, pause, set, set_playlist};
use crate::daemon::files::Subject;
use crate::dbus::{Error, Request, Response};
use crate::library::Location;
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::render_loop::testing::{flat_png, pulsing_scene};

const CONFIG: &str = "default.scene = 'green'\nplaylist.p.items = ['cyan', 'white']";

fn listed_count(daemon: &mut TestDaemon) -> usize {
    let call = daemon.send(&[], Request::List);
    daemon.run(1.1);
    let Some(Ok(Response::Scenes(scenes))) = daemon.take_answer(call) else { panic!("no list") };
    scenes.len()
}

#[test]
fn a_read_that_hangs_holds_up_only_the_call_that_needs_it() {
    let mut daemon = TestDaemon::start(CONFIG);
    daemon.call(&[RIGHT], set_playlist("p")).unwrap();
    let far = daemon.path("far.png");
    daemon.write("far.png", &flat_png([1, 2, 3]));
    let properties = Subject::Properties(Location::Path(daemon.path("scenes/pulse")));
    for (subject, request) in [
        (Subject::Config, Request::Reload),
        (Subject::Playlist("p".into()), Request::Step(Direction::Next)),
        (properties, Request::Properties { scene: Some("pulse".into()) }),
        (Subject::Path(far.clone()), set(far.to_str().unwrap())),
    ] {
        daemon.slow_subjects.insert(subject.clone());
        let call = daemon.send(&[RIGHT], request);
        for scene in ["white", "green"] {
            daemon.call(&[LEFT], set(scene)).unwrap();
            assert_eq!(daemon.scenes()[0], scene);
        }
        daemon.call(&[], pause("user", Some(PauseMode::Pause))).unwrap();
        daemon.run(10.0);
        assert!(daemon.take_answer(call).is_none() && daemon.status().errors[0].ends_with(&subject.to_string()));
        assert_eq!(daemon.next_deadline(), None);

        daemon.slow_subjects.clear();
        daemon.run(1.0);
        assert!(matches!(daemon.take_answer(call), Some(Ok(_))) && daemon.status().errors.is_empty(), "{subject}");
    }
}

#[test]
fn an_item_that_hangs_spoils_neither_the_list_nor_other_names() {
    let mut daemon = TestDaemon::start(CONFIG);
    let before = listed_count(&mut daemon);
    daemon.slow_subjects.insert(Subject::Item(daemon.path("scenes/a.png")));
    daemon.edit("scenes/a.png", &flat_png([1, 2, 3]));
    daemon.edit("scenes/b.png", &flat_png([1, 2, 3]));
    let call = daemon.send(&[], set("b"));
    daemon.run(0.01);
    assert!(matches!(daemon.take_answer(call), Some(Ok(_))));
    assert_eq!(listed_count(&mut daemon), before + 1);
    assert!(matches!(daemon.call(&[], set("missing")), Err(Error::UnknownScene(_))));
}

#[test]
fn a_change_of_one_item_reads_only_that_item() {
    let mut daemon = TestDaemon::start(CONFIG);
    daemon.effects.reads.clear();
    daemon.edit("scenes/pulse/video.part", b"more");
    assert_eq!(daemon.effects.reads, [Subject::Item(daemon.path("scenes/pulse"))]);
}

#[test]
fn a_scene_that_no_watch_has_reported_is_found_by_its_title() {
    let mut daemon = TestDaemon::start(CONFIG);
    daemon.write("scenes/7/scene.json", &pulsing_scene());
    daemon.write("scenes/7/project.json", br#"{"title": "Dawn"}"#);
    daemon.call(&[], set("dawn")).unwrap();
    assert_eq!(daemon.scenes(), ["7"; 2]);
}

#[test]
fn a_file_that_keeps_changing_neither_delays_its_scene_nor_reloads_it_unless_it_is_used() {
    let mut daemon = TestDaemon::start(CONFIG);
    daemon.delays_loads = true;
    let call = daemon.send(&[], set("pulse"));
    daemon.edit("scenes/pulse/weather.json", b"1");
    daemon.finish_load(0);
    assert!(matches!(daemon.take_answer(call), Some(Ok(_))));
    daemon.edit("scenes/pulse/weather.json", b"22");
    assert!(daemon.loads.is_empty());

    for (name, bytes) in [("Project.json", &b"{}"[..]), ("scene.json", b"{}")] {
        daemon.edit(&format!("scenes/pulse/{name}"), bytes);
        assert_eq!(daemon.loads.len(), 1, "{name}");
        daemon.finish_load(0);
    }
}
