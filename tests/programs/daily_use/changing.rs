//! Playlists from the command line, random picks, `back`, the frame rate, and steps of properties.

use std::collections::BTreeSet;

use serde_json::json;
use walld_fixtures::{scene, write_files};

use crate::desktop::{Desktop, FIRST, SECOND};
use crate::{RED, flat_png};

/// Starts with two outputs and a folder `walls`, which holds `1`, `2`, and in a subfolder `3` and `4`.
fn desktop_with_walls() -> Desktop {
    let desktop = Desktop::with_two_outputs();
    let picture = &flat_png(RED)[..];
    write_files(&desktop.path("walls"), &["1.png", "2.png", "more/3.png", "more/4.png"].map(|name| (name, picture)));
    std::os::unix::fs::symlink("..", desktop.path("walls/more/loop")).unwrap();
    desktop
}

fn scenes(desktop: &Desktop) -> [String; 2] {
    let status = desktop.wait_for_status(|status| (0..2).all(|index| status["outputs"][index]["scene"].is_string()));
    [0, 1].map(|index| status["outputs"][index]["scene"].as_str().unwrap().into())
}

fn restart(desktop: &mut Desktop) {
    desktop.stop_daemon();
    desktop.start_daemon();
}

#[test]
fn the_flags_of_a_playlist_are_remembered() {
    let mut desktop = desktop_with_walls();
    desktop.ctl("set --playlist walls --shuffle --recursive --every 0");
    let mut seen = BTreeSet::from(scenes(&desktop));
    restart(&mut desktop);
    for _ in 0..3 {
        desktop.ctl("next");
        seen.extend(scenes(&desktop));
    }
    assert!(seen.iter().eq(["1", "2", "3", "4"]), "{seen:?}");
    assert_eq!(desktop.output(0)["playlist"], json!(desktop.path("walls")));

    assert!(desktop.ctl_usage_error("set --playlist walls --every soon").contains("--every"));
    desktop.ctl("set --playlist walls --every 1s");
    restart(&mut desktop);
    for name in ["2", "1"] {
        desktop.wait_for_status(|status| status["outputs"][0]["scene"] == name);
    }
}

#[test]
fn each_output_can_show_another_item_of_one_playlist() {
    let mut desktop = desktop_with_walls();
    for flags in ["", " --recursive", " --recursive --shuffle"] {
        desktop.ctl(&format!("set --playlist walls --per-output{flags}"));
        let mut before = <[String; 2]>::default();
        for _ in 0..5 {
            let now = scenes(&desktop);
            assert!(now[0] != now[1] && now != before, "{flags}: {before:?}, then {now:?}");
            before = now;
            desktop.ctl("next");
        }
    }
    let before = scenes(&desktop);
    restart(&mut desktop);
    assert_eq!(scenes(&desktop), before);
    desktop.ctl(&format!("next -o {SECOND}"));
    let [first, second] = scenes(&desktop);
    assert!(first == before[0] && !before.contains(&second));
}

#[test]
fn a_random_pick_is_never_the_one_on_show() {
    let desktop = desktop_with_walls();
    desktop.ctl("set walls/1.png");
    for expected in ["2", "1", "2"] {
        desktop.ctl("set --random walls");
        assert_eq!(scenes(&desktop), [expected; 2]);
    }
    assert!(desktop.output(0)["playlist"].is_null());
    assert!(desktop.ctl_error("set --random ./nowhere/").contains("nowhere"));
    desktop.ctl("set --random");
    let names = desktop.json("list");
    assert!(names.as_array().unwrap().iter().any(|listing| listing["name"] == desktop.output(0)["scene"]));
}

#[test]
fn back_retraces_the_wallpapers_of_each_output_across_a_restart() {
    let mut desktop = desktop_with_walls();
    let at_start = scenes(&desktop);
    desktop.ctl("set --playlist walls/more --every 0");
    desktop.ctl(&format!("set walls/1.png -o {FIRST}"));
    desktop.ctl("set walls/2.png");
    desktop.ctl("set walls/2.png");
    desktop.ctl_error("set walls/missing.png");
    restart(&mut desktop);
    scenes(&desktop);
    desktop.ctl("back");
    assert_eq!(scenes(&desktop), ["1", "3"]);
    desktop.ctl(&format!("back -o {FIRST}"));
    assert_eq!(desktop.output(0)["playlist"], json!(desktop.path("walls/more")));
    desktop.ctl("back");
    assert_eq!(scenes(&desktop), at_start);
    assert!(desktop.ctl_error("back").contains("no earlier wallpaper"));
}

#[test]
fn a_frame_rate_is_remembered_until_the_config_gets_another() {
    let mut desktop = Desktop::with_two_outputs();
    desktop.ctl("fps 5");
    desktop.ctl(&format!("fps 12 -o {SECOND}"));
    assert!(desktop.ctl_usage_error("fps 0").contains("from 1 to 1000"));
    restart(&mut desktop);
    desktop.wait_for_status(|status| status["outputs"][0]["fps"] == 5.0 && status["outputs"][1]["fps"] == 12.0);
    desktop.configure("fps = 20\ndefault.scene = '#101010'");
    desktop.wait_for_status(|status| status["outputs"][0]["fps"] == 20.0 && status["outputs"][1]["fps"] == 20.0);
}

#[test]
fn a_property_is_stepped_and_reset_and_labelled_in_the_users_language() {
    let mut desktop = Desktop::new();
    let project = json!({"general": {
        "localization": {"en-us": {"ui_rain": "Rain", "ui_night": "Night"}, "de-de": {"ui_rain": "<b>Regen</b>", "ui_night": "Nacht"}},
        "properties": {
            "rain": {"type": "slider", "text": "ui_rain", "value": 0.2, "min": 0, "max": 1, "order": 0},
            "mode": {"type": "combo", "value": 1, "options": [{"label": "Day", "value": 1}, {"label": "ui_night", "value": 2}]},
            "wind": {"type": "bool", "value": false},
        },
    }});
    desktop.write(&[
        ("scenes/a/project.json", project.to_string().as_bytes()),
        ("scenes/a/scene.json", &scene(json!([]))),
    ]);
    desktop.configure("scene.a.properties.mode = 'Night'");
    desktop.start_daemon_with(&[("LANG", "de_DE.UTF-8")]);
    desktop.ctl("set a");
    assert_eq!(desktop.json("prop rain")["label"], "Regen");
    assert_eq!(desktop.json("prop mode")["options"][1]["label"], "Nacht");

    let values =
        |desktop: &Desktop| ["rain", "mode"].map(|key| desktop.ctl(&format!("prop {key}")).trim().to_owned()).join(" ");
    for (line, expected) in [
        ("rain --by 0.1", "0.3 2"),
        ("mode --by 1", "0.3 1"),
        ("rain --by -5", "0 1"),
        ("--reset RAIN", "0.2 1"),
        ("rain 1", "1 1"),
        ("--reset", "0.2 2"),
    ] {
        desktop.ctl(&format!("prop {line}"));
        assert_eq!(values(&desktop), expected, "{line}");
    }
    assert!(desktop.ctl_error("prop wind --by 1").contains("--by takes"));
    assert!(desktop.ctl_error("prop --reset snow").contains("snow"));
}
