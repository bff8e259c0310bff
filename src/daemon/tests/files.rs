//! Edits of the config and of scenes, and `Reload`.

use walld_base::options::TransitionKind;

use super::harness::{LEFT, TestDaemon, set};
use crate::dbus::{Error, Request, Response, Signal};
use crate::render_loop::testing::flat_png;

#[test]
fn only_an_edit_of_the_value_under_a_choice_drops_it() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.call(&[], set("cyan")).unwrap();
    for (config, expected) in [
        ("fps = 5\ndefault.scene = 'green'", "cyan"),
        ("default.scene = = 'white'", "cyan"),
        ("default.scene = 'white'", "white"),
    ] {
        daemon.edit_config(config);
        daemon.run(1.0);
        assert_eq!(daemon.scenes(), [expected; 2], "{config}");
    }
}

#[test]
fn a_broken_config_keeps_the_last_one_and_fails_a_reload() {
    let mut daemon = TestDaemon::start("fps = 5\ndefault.scene = 'green'");
    daemon.edit_config("fps = 'fast'");
    assert!(matches!(daemon.call(&[], Request::Reload), Err(Error::LoadFailed(message)) if message.contains("fps")));
    assert_eq!((daemon.effects.plan.outputs[LEFT].fps, daemon.status().errors.len()), (5.0, 1));
}

#[test]
fn an_edit_of_a_scene_appears_at_once_and_a_broken_edit_keeps_the_old_one() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.edit_image("green", flat_png([1, 2, 3]));
    daemon.run(0.1);
    assert_eq!(daemon.simulation.color(LEFT), Some([1, 2, 3]));
    assert_eq!(daemon.effects.plan.outputs[LEFT].transition.kind, TransitionKind::None);

    daemon.edit_image("green", b"half a file".into());
    daemon.run(1.0);
    assert_eq!((daemon.simulation.color(LEFT), daemon.output(LEFT).errors.len()), (Some([1, 2, 3]), 1));
}

#[test]
fn a_change_elsewhere_loads_nothing_but_announces_a_new_scene() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.effects.signals.clear();
    daemon.edit("scenes/notes.txt", b"no scene");
    assert!(daemon.effects.signals.is_empty());
    daemon.edit_image("new", flat_png([1, 2, 3]));
    assert!(matches!(daemon.effects.signals[..], [Signal::LibraryChanged]) && daemon.loads.is_empty());
}

#[test]
fn a_reload_is_answered_once_every_scene_has_loaded_again() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\noutput.DP-2.scene = 'cyan'");
    let reload = daemon.send(&[], Request::Reload);
    daemon.finish_load(0);
    assert!(daemon.take_answer(reload).is_none());
    daemon.finish_load(0);
    assert!(matches!(daemon.take_answer(reload), Some(Ok(_))));
}

#[test]
fn a_picture_that_is_removed_leaves_the_list() {
    let mut daemon = TestDaemon::start("");
    daemon.remove("scenes/cyan.png");
    let Ok(Response::Scenes(scenes)) = daemon.call(&[], Request::List) else { panic!() };
    assert!(scenes.iter().any(|scene| scene.name == "white") && scenes.iter().all(|scene| scene.name != "cyan"));
}
