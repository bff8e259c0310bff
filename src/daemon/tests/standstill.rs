//! What a scene shows while its time stands still, or while a cap holds it back.

use serde_json::json;
use walld_fixtures::{animated, scene, solid};

use super::harness::{LEFT, TestDaemon, pause, set};
use crate::daemon::policy::Event;
use crate::dbus::{Activity, Signal};
use crate::desktop::DesktopEvent;
use crate::power::{DesktopFlag, PauseMode};

const PARKS_AT_ONCE: &str = "idle = { after = 1, slow_down = 0 }";

#[test]
fn a_scene_that_stands_still_from_its_start_is_shown_past_its_intro() {
    let alpha = animated(json!(0), &[(0, 0.0), (300, 1.0)], json!({"mode": "single"}));
    let by_timeline = scene(json!([solid(json!({"color": "1 0 0", "alpha": alpha}))]));
    let by_script = scene(json!([solid(json!({"color": "1 0 0", "alpha": {"value": 0, "lua": "a.lua"}}))]));
    let files = [
        ("scenes/timeline/scene.json", &by_timeline[..]),
        ("scenes/tween/scene.json", &by_script),
        (
            "scenes/tween/a.lua",
            b"engine.setTimeout(function() thisLayer:tween('alpha', { to = 1, duration = 2 }) end, 3000)",
        ),
        ("scenes/shader.wgsl", b"fn background(pos: vec2f) -> vec4f { return vec4f(saturate(u.time / 5), 0, 0, 1); }"),
    ];
    for config in ["reduced_motion = true", PARKS_AT_ONCE, ""] {
        let mut daemon =
            TestDaemon::start_with(&format!("default.scene = 'pulse'\n{config}"), Default::default(), &files);
        daemon.simulation.display.set_idle(config == PARKS_AT_ONCE);
        if config.is_empty() {
            daemon.call(&[], pause("user", Some(PauseMode::Pause))).unwrap();
        }
        for name in ["timeline", "tween", "shader"] {
            daemon.call(&[], set("green")).unwrap();
            daemon.call(&[], set(name)).unwrap();
            assert_eq!(daemon.simulation.color(LEFT), Some([255, 0, 0]), "{name} with {config}");
        }
    }
}

/// The scripts read the real clock, which a test cannot move. So they show how often they have looked at it.
#[test]
fn a_scene_that_tells_the_time_draws_one_frame_a_minute_while_it_stands_still() {
    let look = "local n = 0 local function look() os.date('%H') n = n + 1 thisLayer.color = Vec3(n % 7 / 7, 0, 0) end";
    for config in ["reduced_motion = true", PARKS_AT_ONCE] {
        for driver in ["function update() look() end", "look() engine.setInterval(look, 60000)"] {
            let mut daemon = TestDaemon::with_script(config, &format!("{look} {driver}"));
            daemon.simulation.display.set_idle(true);
            daemon.simulation.wake();
            daemon.run(29.0);
            let before = daemon.output(LEFT);
            daemon.effects.signals.clear();
            daemon.run(300.0);
            let after = daemon.output(LEFT);
            assert_eq!((after.frames - before.frames, after.time), (5, before.time), "{driver} with {config}");
            let is_playing = |signal: &Signal| matches!(signal, Signal::Status(status) if status.outputs[0].state == Activity::Playing);
            assert!(!daemon.effects.signals.iter().any(is_playing));

            daemon.call(&[], pause("user", Some(PauseMode::Pause))).unwrap();
            assert_eq!(daemon.effects.wall_timer, None);
        }
    }
}

#[test]
fn a_scene_that_only_seeds_its_random_numbers_with_the_time_sleeps() {
    let script = "math.randomseed(os.time()) function update() return Vec3(math.random()) end";
    let mut daemon = TestDaemon::with_script("reduced_motion = true", script);
    daemon.run(100.0);
    assert!(daemon.effects.wall_timer.is_none() && daemon.simulation.next_deadline().is_none());
}

#[test]
fn the_battery_cap_halves_the_frames_and_keeps_the_ticks() {
    let script = "local ticks = 0 function update() ticks = ticks + 1 return Vec3(ticks / 255, 0, 0) end";
    let mut daemon = TestDaemon::with_script("", script);
    daemon.handle(Event::Desktop(DesktopEvent::Flag(DesktopFlag::OnBattery, true)));
    daemon.run(1.0);
    let counts =
        |daemon: &mut TestDaemon| [daemon.simulation.color(LEFT).unwrap()[0].into(), daemon.output(LEFT).frames];
    let before = counts(&mut daemon);
    daemon.run(4.0);
    let after = counts(&mut daemon);
    assert_eq!([after[0] - before[0], after[1] - before[1]], [120, 60]);
}
