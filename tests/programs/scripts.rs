//! Lua scenes on the desktop, and what authors are given.

use serde_json::{Value, json};
use walld_fixtures::{animated, folder, scene, solid, write_files};

use crate::desktop::{Desktop, FIRST, WALLD, command_in, failed, succeeded, wait_for};
use crate::mouse::Mouse;
use crate::{BLUE, GREEN, flat_scene};

fn tinted_by(script: &str) -> [(&str, Vec<u8>); 2] {
    let objects = json!([solid(json!({"color": {"value": "1 0 0", "lua": "tint.lua"}}))]);
    [("scenes/wall/scene.json", scene(objects)), ("scenes/wall/tint.lua", script.into())]
}

fn write(desktop: &Desktop, files: &[(&str, Vec<u8>)]) {
    files.iter().for_each(|(name, bytes)| desktop.write(&[(name, bytes)]));
}

#[test]
fn a_click_starts_a_paused_animation_and_other_scenes_never_hear_of_it() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.start_daemon_with(&[("WAYLAND_DEBUG", "client")]);
    desktop.sway("output * scale 1.25");
    let mut color =
        animated(json!("0 0 1"), &[(0, 0.0), (5, 1.0), (7, 1.0)], json!({"mode": "single", "startpaused": true}));
    color["lua"] = json!("button.lua");
    desktop.write(&[
        ("scenes/deaf/scene.json", &flat_scene("0 1 0")),
        (
            "scenes/button/scene.json",
            &scene(json!([solid(json!({"origin": "120 70 0", "size": "20 20", "color": color}))])),
        ),
        ("scenes/button/button.lua", b"function cursorClick() thisObject:getAnimation():play() end"),
    ]);
    desktop.ctl("set deaf");
    desktop.wait_for_picture(FIRST, |picture| picture[(230, 30)].0 == GREEN);
    mouse.click(75, 22);
    desktop.wait_for_rest(0);
    assert!(!desktop.log().contains(".button("));

    desktop.ctl("set button");
    desktop.wait_for_picture(FIRST, |picture| picture[(230, 30)].0 == BLUE);
    mouse.click(75, 70);
    wait_for("the click", || desktop.log().contains(".button(").then_some(()));
    desktop.wait_for_rest(0);
    assert_eq!(desktop.grab(FIRST)[(230, 30)].0, BLUE);
    mouse.click(75, 22);
    desktop.wait_for_picture(FIRST, |picture| picture[(230, 30)].0 == [255, 0, 255]);
    assert_eq!(desktop.wait_for_rest(0)["state"], "still");
}

#[test]
fn a_click_on_the_pond_makes_a_ripple_that_a_koi_notices() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.start_daemon();
    let signals = desktop.follow("watch");
    desktop.ctl("set pond");
    desktop.wait_for_motion(FIRST);
    mouse.click(50, 50);
    signals.find(|line| line["name"] == "noticed");
    desktop.wait_for_motion(FIRST);
    assert_eq!(desktop.output(0)["errors"], json!([]));
}

#[test]
fn a_saved_script_reloads_and_a_runaway_one_is_named_in_the_status() {
    let desktop = Desktop::with_daemon();
    write(&desktop, &tinted_by("function init() print('w', engine.screenResolution.x) return Vec3(0, 1, 0) end"));
    desktop.ctl("set wall");
    desktop.wait_for_color(FIRST, GREEN);
    assert!(desktop.log().contains("tint.lua: w 320"));

    write(
        &desktop,
        &tinted_by("\u{feff}function init() return Vec3(0, 0, 1) end\r\nfunction update() while true do end end"),
    );
    desktop.wait_for_color(FIRST, BLUE);
    desktop.wait_for_status(|status| {
        status["outputs"][0]["errors"][0].as_str().is_some_and(|error| error.starts_with("tint.lua:2: "))
    });
    wait_for("the log", || desktop.log().contains("tint.lua:2: it ran past").then_some(()));
    assert_eq!(desktop.wait_for_rest(0)["state"], "still");
}

#[track_caller]
fn assert_plays_whole(home: &tempfile::TempDir, name: &str) {
    let said = succeeded(&command_in(home, WALLD).args(["check", "--json", name]).output().unwrap());
    assert_eq!(serde_json::from_str::<Value>(&said).unwrap()[0]["gaps"], json!([]));
}

#[test]
fn new_makes_a_scene_that_plays_and_overwrites_nothing() {
    let home = folder(&[]);
    let new = |name| command_in(&home, WALLD).args(["new", name]).output().unwrap();
    succeeded(&new("mine"));
    assert_plays_whole(&home, "mine");
    assert!(failed(&new("mine")).contains("File exists"));
    assert_eq!(new("../mine").status.code(), Some(2));
}

/// A fenced block whose first line ends in a file name is that file.
#[test]
fn the_tutorial_plays_after_each_of_its_steps() {
    let home = folder(&[]);
    for step in include_str!("../../docs/first-scene.md").split("\n## ").filter(|step| step.contains("scene.json\n")) {
        for (fence, text) in step.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            if let Some((_, name)) = fence.split_once(' ') {
                write_files(&home.path().join("dusk"), &[(name, text.as_bytes())]);
            }
        }
        assert_plays_whole(&home, "dusk");
    }
    assert!(home.path().join("dusk/sun.lua").exists());
}
