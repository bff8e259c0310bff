//! Lua scenes on the desktop, the starter scene of `walld new`, and the tutorial.

use serde_json::{Value, json};
use walld_fixtures::{animated, folder, scene, solid, write_files};

use crate::desktop::{Desktop, FIRST, WALLD, command_in, failed, succeeded, wait_until};
use crate::mouse::Mouse;
use crate::{BLUE, GREEN, flat_scene};

/// Writes the scene `wall`, a red layer with this script bound to its colour.
fn write_scripted_scene(desktop: &Desktop, script: &str) {
    let objects = json!([solid(json!({"color": {"value": "1 0 0", "lua": "tint.lua"}}))]);
    desktop.write(&[("scenes/wall/scene.json", &scene(objects)), ("scenes/wall/tint.lua", script.as_bytes())]);
}

#[test]
fn a_click_starts_a_paused_animation_and_other_scenes_receive_no_clicks() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.start_daemon_with(&[("WAYLAND_DEBUG", "client")]);
    desktop.sway("output * scale 1.25");
    let mut color =
        animated(json!("0 0 1"), &[(0, 0.0), (5, 1.0), (7, 1.0)], json!({"mode": "single", "startpaused": true}));
    color["lua"] = json!("button.lua");
    desktop.write(&[
        ("scenes/unscripted/scene.json", &flat_scene("0 1 0")),
        (
            "scenes/button/scene.json",
            &scene(json!([solid(json!({"origin": "120 70 0", "size": "20 20", "color": color}))])),
        ),
        ("scenes/button/button.lua", b"function cursorClick() thisObject:getAnimation():play() end"),
    ]);
    desktop.ctl("set unscripted");
    desktop.wait_for_image(FIRST, |image| image[(230, 30)].0 == GREEN);
    mouse.click(75, 22);
    desktop.wait_for_last_frame(0);
    assert!(!desktop.log().contains(".button("));

    desktop.ctl("set button");
    desktop.wait_for_image(FIRST, |image| image[(230, 30)].0 == BLUE);
    mouse.click(75, 70);
    wait_until("the click", || desktop.log().contains(".button("));
    desktop.wait_for_last_frame(0);
    assert_eq!(desktop.screenshot(FIRST)[(230, 30)].0, BLUE);
    mouse.click(75, 22);
    desktop.wait_for_image(FIRST, |image| image[(230, 30)].0 == [255, 0, 255]);
    assert_eq!(desktop.wait_for_last_frame(0)["state"], "still");
}

#[test]
fn a_click_on_the_pond_makes_a_ripple_that_a_koi_notices() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.start_daemon();
    let signals = desktop.ctl_stream("watch");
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
    write_scripted_scene(&desktop, "function init() print('w', engine.screenResolution.x) return Vec3(0, 1, 0) end");
    desktop.ctl("set wall");
    desktop.wait_for_color(FIRST, GREEN);
    assert!(desktop.log().contains("tint.lua: w 320"));

    write_scripted_scene(
        &desktop,
        "\u{feff}function init() return Vec3(0, 0, 1) end\r\nfunction update() while true do end end",
    );
    let names_the_line = |status: &Value| {
        status["outputs"][0]["errors"][0].as_str().is_some_and(|error| error.starts_with("tint.lua:2: "))
    };
    desktop.wait_for_status(names_the_line);
    desktop.wait_for_color(FIRST, GREEN);

    // With no earlier picture of the scene to keep, it plays without the script.
    desktop.ctl("set #000000");
    desktop.ctl("set wall");
    desktop.wait_for_color(FIRST, BLUE);
    desktop.wait_for_status(names_the_line);
    wait_until("the log", || desktop.log().contains("tint.lua:2: it ran past"));
    assert_eq!(desktop.wait_for_last_frame(0)["state"], "still");
}

#[track_caller]
fn assert_plays_without_gaps(home: &tempfile::TempDir, name: &str) {
    let printed = succeeded(&command_in(home, WALLD).args(["check", "--json", name]).output().unwrap());
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()[0]["gaps"], json!([]));
}

#[test]
fn new_makes_a_scene_that_plays_and_overwrites_nothing() {
    let home = folder(&[]);
    let new = |name| command_in(&home, WALLD).args(["new", name]).output().unwrap();
    succeeded(&new("mine"));
    assert_plays_without_gaps(&home, "mine");
    assert!(failed(&new("mine")).contains("File exists"));
    assert_eq!(new("../mine").status.code(), Some(2));
}

/// In the tutorial, a code block whose opening fence ends in a file name holds the text of that file.
#[test]
fn the_tutorial_plays_after_each_of_its_steps() {
    let home = folder(&[]);
    let sections = include_str!("../../docs/first-scene.md").split("\n## ");
    for step in sections.filter(|section| section.contains("scene.json\n")) {
        for code_block in step.split("```").skip(1).step_by(2) {
            if let Some((fence, text)) = code_block.split_once('\n')
                && let Some((_language, name)) = fence.split_once(' ')
            {
                write_files(&home.path().join("dusk"), &[(name, text.as_bytes())]);
            }
        }
        assert_plays_without_gaps(&home, "dusk");
    }
    assert!(home.path().join("dusk/sun.lua").exists());
}

#[test]
fn a_reset_clears_what_a_script_has_stored_for_the_screen_even_if_it_stores_that_again() {
    let mut desktop = Desktop::new();
    let script = "local red, green
        function init() red, green = localStorage:get('red') or 0, localStorage:get('green', 'global') or 0 end
        function update() localStorage:set('red', red) return Vec3(red, green, 1) end
        function destroy() localStorage:set('red', red) end";
    write_scripted_scene(
        &desktop,
        "function init() localStorage:set('red', 1) localStorage:set('green', 1, 'global') end",
    );
    desktop.configure("default.scene = 'wall'");
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, [255, 0, 0]);
    write_scripted_scene(&desktop, script);
    desktop.wait_for_color(FIRST, [255; 3]);
    desktop.ctl("reset");
    desktop.wait_for_color(FIRST, [0, 255, 255]);
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, [0, 255, 255]);
}
