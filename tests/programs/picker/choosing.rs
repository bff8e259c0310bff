//! Finding a wallpaper in the picker, and applying it.

use serde_json::json;
use walld_fixtures::{scene, solid};

use super::add_pictures;
use crate::desktop::{Desktop, FIRST, SECOND};
use crate::picker_page::Page;
use crate::{BLUE, GREEN, RED, flat_png, moving_scene};

#[track_caller]
fn wait_for_colors(desktop: &Desktop, colors: [[u8; 3]; 2]) {
    desktop.wait_for_color(FIRST, colors[0]);
    desktop.wait_for_color(SECOND, colors[1]);
}

#[test]
fn a_click_applies_to_the_chosen_monitors_and_undo_takes_it_back() {
    let desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {FIRST} position 0 0; output {SECOND} position 320 0"));
    add_pictures(&desktop);
    desktop.write(&[("scenes/torn.png", &flat_png(RED)[..40])]);
    let mut page = Page::open(&desktop);

    page.click("red");
    wait_for_colors(&desktop, [RED, RED]);
    let [first, second] = ["Monitor 1, HEADLESS-1: red", "Monitor 2, HEADLESS-2: red"].map(|name| page.point_at(name));
    assert!(first[0] < second[0] && first[1] == second[1], "{first:?} {second:?}");
    page.click("Monitor 2");
    page.click("green");
    wait_for_colors(&desktop, [RED, GREEN]);
    page.wait_for_text("On monitor 2");
    page.click("All monitors");
    page.click("Undo");
    wait_for_colors(&desktop, [RED, RED]);

    page.click("torn");
    page.wait_for("document.querySelector('[role=alert]').innerText.includes('torn.png')");
    wait_for_colors(&desktop, [RED, RED]);

    page.click("Span");
    page.wait_for("document.querySelector('[title^=Lay]').ariaPressed === 'true'");
    page.click("halves");
    wait_for_colors(&desktop, [RED, BLUE]);
}

#[test]
fn the_page_follows_what_happens_elsewhere_and_outlasts_the_daemon() {
    let mut desktop = Desktop::with_daemon();
    let mut page = Page::open(&desktop);
    page.wait_for_text("You have no wallpapers of your own yet");
    add_pictures(&desktop);
    page.point_at("green");
    desktop.ctl("set green");
    desktop.sway("create_output");
    page.point_at("Monitor 2, HEADLESS-2: green");

    desktop.ctl("pause --reason recorder");
    page.wait_for_text("Paused, because “recorder” asked for it");
    page.click("Resume");
    desktop.wait_for_states(&["still", "still"]);

    desktop.stop_daemon();
    page.wait_for_text("walld is not running");
    desktop.write(&[("scenes/later.png", &flat_png(BLUE))]);
    desktop.start_daemon();
    page.click("later");
    wait_for_colors(&desktop, [BLUE, BLUE]);
}

#[test]
fn the_library_is_searched_and_filtered_and_its_pictures_move() {
    let desktop = Desktop::with_daemon();
    add_pictures(&desktop);
    desktop.write(&[
        ("scenes/bar/scene.json", &moving_scene()),
        ("scenes/bar/project.json", r#"{"title": "Café bar"}"#.as_bytes()),
        ("scenes/gap/scene.json", &scene(json!([solid(json!({"sparkle": 1}))]))),
        ("scenes/damaged/scene.json", b"{\"objects\": ["),
    ]);
    let mut page = Page::open(&desktop);
    page.choose("Source", "Yours");
    page.choose("Kind", "Scene");
    page.wait_for_cards(&["Café bar", "damaged", "gap"]);
    page.wait_for("document.querySelector('.unplayable small')?.textContent.includes('scene.json')");
    page.wait_for_text("Plays in part");
    page.click("Details: gap");
    page.wait_for_text("“sparkle” has no effect");
    page.press("Escape");
    page.click("Plays fully");
    page.wait_for_cards(&["Café bar"]);

    page.point_at("Café bar");
    page.wait_for("document.querySelector('.card img').naturalWidth === 480");
    let motion = page.with(
        "Café bar",
        "it.querySelector('.motion').getAnimations().length && it.querySelector('.motion').style.backgroundImage",
    );
    let strip = format!(
        "fetch({}.slice(5, -2)).then((it) => it.blob()).then(createImageBitmap).then((it) => it.height)",
        motion
    );
    assert_eq!(page.browser.evaluate(&strip), 24 * 180);

    page.enter("Search", "no such thing");
    page.click("Show all wallpapers");
    page.enter("Search", "BAR cafe");
    page.wait_for_cards(&["Café bar"]);
    page.click("Favourite: Café bar");
    page.enter("Search", " ");
    page.click("Favourites");
    page.wait_for_cards(&["Café bar"]);
    assert_eq!(desktop.json("list")[0]["favourite"], true);
}

#[test]
fn a_long_library_needs_only_the_keyboard_and_every_control_has_a_name() {
    let desktop = Desktop::with_daemon();
    for number in 1..=300 {
        desktop.write(&[(&format!("scenes/picture {number}.png"), &flat_png(if number == 300 { GREEN } else { RED }))]);
    }
    let mut page = Page::open(&desktop);
    page.wait_for_text("311 wallpapers");
    page.press("/");
    page.browser.call("Input.insertText", json!({"text": "picture"}));
    for key in ["Enter", "End", "Enter"] {
        page.press(key);
    }
    desktop.wait_for_color(FIRST, GREEN);
    assert!(page.browser.evaluate("document.querySelectorAll('.card').length").as_u64() < Some(100));
    for key in ["Home", "ArrowRight", "Tab", "Enter"] {
        page.press(key);
    }
    page.wait_for("document.querySelector('.favourite[aria-pressed=true]')?.ariaLabel === 'Favourite: picture 2'");

    for view in ["Library", "Playlists", "Add"] {
        page.click(view);
        let tree = page.browser.call("Accessibility.getFullAXTree", json!({}));
        let roles = ["button", "link", "slider", "spinbutton", "switch", "combobox", "textbox", "searchbox"];
        let controls = tree["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|node| roles.iter().any(|role| node["role"]["value"] == *role));
        let names = Vec::from_iter(controls.map(|node| node["name"]["value"].as_str().unwrap()));
        assert!(names.len() > 10 && !names.contains(&""), "{names:?}");
    }
}
