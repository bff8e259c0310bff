//! How playlists step.

use super::harness::{LEFT, TestDaemon, pause, set_playlist};
use crate::dbus::{Error, Request};
use crate::playlist::Direction;
use crate::power::PauseMode;

const CONFIG: &str = "default.scene = 'green'
playlist.stills = { items = ['green', 'cyan', 'white'], every = 10 }
playlist.damaged = { items = ['cyan', 'broken', 'white'], every = 10 }
playlist.hopeless = { items = ['broken'] }";

fn playing(name: &str) -> TestDaemon {
    let mut daemon = TestDaemon::start(CONFIG);
    daemon.call(&[LEFT], set_playlist(name)).unwrap();
    daemon
}

#[test]
fn a_playlist_steps_on_time_and_wraps() {
    let mut daemon = playing("stills");
    for expected in ["cyan", "white", "green"] {
        daemon.run(10.0);
        assert_eq!(daemon.scenes(), [expected, "green"]);
    }
}

#[test]
fn a_broken_item_is_skipped_in_the_direction_of_the_step() {
    let mut daemon = playing("damaged");
    for (direction, expected) in [(Direction::Next, "white"), (Direction::Previous, "cyan")] {
        daemon.call(&[], Request::Step(direction)).unwrap();
        assert_eq!(daemon.scenes(), [expected, "green"]);
        assert!(daemon.status().errors[0].starts_with("playlist damaged skips an item"));
    }
}

#[test]
fn a_playlist_that_cannot_play_is_refused() {
    let mut daemon = TestDaemon::start(CONFIG);
    assert!(matches!(daemon.call(&[], set_playlist("hopeless")), Err(Error::LoadFailed(_))));
    assert!(matches!(daemon.call(&[], set_playlist("missing")), Err(Error::UnknownPlaylist(_))));
    assert!(matches!(daemon.call(&[], Request::Step(Direction::Next)), Err(Error::Failed(_))));
    assert_eq!((daemon.output(LEFT).playlist, daemon.effects.wall_timer), (None, None));
}

#[test]
fn a_playlist_waits_behind_the_lock_screen_and_then_takes_one_step() {
    let mut daemon = playing("stills");
    daemon.simulation.display.set_locked(true);
    daemon.run(25.0);
    assert_eq!((daemon.scenes()[0].as_str(), daemon.effects.wall_timer), ("green", None));
    daemon.simulation.display.set_locked(false);
    daemon.run(1.0);
    assert_eq!(daemon.scenes()[0], "cyan");
}

#[test]
fn a_playlist_goes_on_in_a_pause_but_not_in_a_stop() {
    let mut daemon = playing("stills");
    for mode in [PauseMode::Pause, PauseMode::Stop] {
        daemon.call(&[], pause("user", Some(mode))).unwrap();
        daemon.run(10.0);
        assert_eq!(daemon.scenes()[0], "cyan");
    }
}
