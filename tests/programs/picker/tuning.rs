//! Tuning the wallpaper on show from the picker.

use serde_json::json;
use walld_fixtures::{scene, solid};

use super::add_pictures;
use crate::desktop::{Desktop, FIRST, wait_until};
use crate::picker_page::Page;
use crate::{BLUE, GREEN, RED, flat_png};

fn desktop_with_tunable_scene() -> Desktop {
    let project = json!({"general": {
        "localization": {"en-us": {"ui_tint": "<b>Tint</b>"}},
        "properties": {
            "photo": {"type": "scenetexture", "text": "Photo", "order": 7, "value": ""},
            "tint": {"type": "color", "text": "ui_tint", "order": 0, "value": "1 0 0"},
            "covered": {"type": "bool", "text": "Covered", "order": 1, "value": false},
            "strength": {"type": "slider", "text": "Strength", "order": 2, "value": 1, "min": 0, "max": 1, "condition": "covered.value"},
            "more": {"type": "group", "text": "More", "order": 3},
            "note": {"type": "text", "text": "A caption", "order": 4},
            "motto": {"type": "textinput", "text": "Motto", "order": 5, "value": ""},
            "top": {"type": "combo", "text": "Top", "order": 6, "value": 1, "options": [{"label": "None", "value": 1}, {"label": "Picture", "value": 2}]},
        },
    }});
    let bound = |key, value| json!({"user": key, "value": value});
    let is_on_top = json!({"user": {"name": "top", "condition": "2"}, "value": false});
    let layers = json!([
        solid(json!({"color": bound("tint", json!("1 0 0"))})),
        solid(json!({"id": 2, "color": "0 0 1", "visible": bound("covered", json!(false)), "alpha": bound("strength", json!(1))})),
        {"image": "models/top.json", "origin": "80 45 0", "size": "160 90", "visible": is_on_top},
    ]);
    let material = json!({"passes": [{"shader": "genericimage2", "textures": ["top"], "usertextures": ["photo"]}]});
    let desktop = Desktop::with_daemon();
    desktop.write(&[
        ("scenes/tunable/project.json", project.to_string().as_bytes()),
        ("scenes/tunable/scene.json", &scene(layers)),
        ("scenes/tunable/models/top.json", br#"{"material": "materials/top.json"}"#),
        ("scenes/tunable/materials/top.json", material.to_string().as_bytes()),
        ("scenes/tunable/materials/top.png", &flat_png([255; 3])),
        ("mine.png", &flat_png(BLUE)),
        ("text.png", b"no picture"),
    ]);
    desktop.ctl("set tunable");
    desktop
}

#[test]
fn each_type_of_property_changes_the_picture() {
    let desktop = desktop_with_tunable_scene();
    let mut page = Page::open(&desktop);
    page.wait_for_text("Tint\n#ff0000\nCovered\nMore\n");
    page.choose("Tint", "#00ff00");
    desktop.wait_for_color(FIRST, GREEN);
    page.click("Covered");
    desktop.wait_for_color(FIRST, BLUE);
    page.enter("Strength, as a number", "0");
    desktop.wait_for_color(FIRST, GREEN);
    page.click("Reset: Tint");
    desktop.wait_for_color(FIRST, RED);
    desktop.ctl("prop tint #123456");
    page.wait_for_text("#123456");

    page.click("More");
    page.wait_for_text("A caption");
    page.enter("Motto", "carpe diem");
    wait_until("the text", || desktop.ctl("prop motto") == "carpe diem\n");
    page.choose("Top", "Picture");
    desktop.wait_for_color(FIRST, [255; 3]);
    page.choose_file("Choose a file: Photo", desktop.path("config/walld/mine.png"));
    desktop.wait_for_color(FIRST, BLUE);
    page.choose_file("Choose a file: Photo", desktop.path("config/walld/text.png"));
    page.wait_for_text("text.png cannot be used");
    let copies = walkdir::WalkDir::new(desktop.path("state/walld/picked")).min_depth(3).into_iter().flatten();
    assert_eq!(Vec::from_iter(copies.map(|copy| copy.file_name().to_owned())), ["mine.png"]);

    page.click("Reset all");
    desktop.wait_for_color(FIRST, RED);
}

#[test]
fn a_picture_is_framed_and_recoloured_and_the_playback_is_set() {
    let desktop = Desktop::with_daemon();
    add_pictures(&desktop);
    desktop.ctl("set halves");
    let mut page = Page::open(&desktop);
    page.wait_for("document.querySelector('.now h2').textContent === 'halves'");
    page.drag("Position and zoom", [150.0, 0.0]);
    desktop.wait_for_color(FIRST, RED);
    page.drag("Position and zoom", [-300.0, 0.0]);
    desktop.wait_for_color(FIRST, BLUE);
    page.press("-");
    desktop.wait_for_image(FIRST, |image| image[(300, 2)].0 == [0; 3] && image[(300, 90)].0 == BLUE);
    page.click("Reset: Zoom");
    desktop.wait_for_color(FIRST, BLUE);
    page.choose("Mirror", "Left to right");
    desktop.wait_for_color(FIRST, RED);

    page.click("Colour");
    page.enter("Brightness, as a number", "0.2");
    desktop.wait_for_color(FIRST, [51, 0, 0]);
    page.click("Reset framing and colour");
    desktop.wait_for_image(FIRST, |image| image[(9, 9)].0 == RED && image[(310, 9)].0 == BLUE);

    page.click("Speed and sound");
    for (name, value) in [("Speed", "2"), ("Most frames a second", "12"), ("Volume", "40")] {
        page.enter(&format!("{name}, as a number"), value);
    }
    desktop.wait_for_status(|status| {
        let output = &status["outputs"][0];
        json!([output["speed"], output["fps"], status["volume"], status["muted"]]) == json!([2.0, 12.0, 40, false])
    });
}
