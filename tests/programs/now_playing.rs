//! Shows what media players on the test's own bus are playing.

use image::RgbImage;
use serde_json::json;
use walld_fixtures::{MODEL, TexFile, scene, solid};

use crate::desktop::{Desktop, FIRST, wait_for};
use crate::services::{Player, Track};
use crate::{BLUE, GREEN, RED, flat_png};

#[test]
fn the_title_on_screen_is_that_of_the_player_that_began_last() {
    let desktop = Desktop::with_daemon();
    let title = |text| scene(json!([{"text": text, "origin": "80 45 0", "pointsize": 4}]));
    let expected = ["", "First by One, Two", "Next by One, Two", "Other by One, Two"].map(|text| {
        desktop.write(&[("scenes/fixed/scene.json", &title(json!(text)))]);
        desktop.ctl("set fixed");
        desktop.wait_for_last_frame(0);
        desktop.screenshot(FIRST)
    });
    assert_ne!(expected[1], expected[2]);
    let expect = |index: usize| desktop.wait_for_image(FIRST, |frame| *frame == expected[index]);

    let first = Player::start(&desktop, "first", Track { status: "Playing", title: "First", art_url: "" });
    let script = "export function mediaPropertiesChanged({title, artist}) { thisLayer.text = title && `${title} by ${artist}`; }";
    desktop.write(&[("scenes/title/scene.json", &title(json!({"value": "?", "script": script})))]);
    desktop.ctl("set title");
    expect(1);
    first.change(Track { status: "Playing", title: "Next", art_url: "" });
    expect(2);
    desktop.assert_fully_idle();
    let other = Player::start(&desktop, "other", Track { status: "Playing", title: "Other", art_url: "" });
    expect(3);
    other.change(Track { status: "Paused", title: "Other", art_url: "" });
    expect(2);
    drop((first, other));
    expect(0);
}

#[test]
fn the_album_art_is_a_texture_with_colours_and_the_position_moves() {
    let desktop = Desktop::with_daemon();
    let material =
        |name| json!({"passes": [{"textures": ["a"], "usertextures": [{"name": name, "type": "system"}]}]}).to_string();
    let script = "export function mediaThumbnailChanged(cover) { thisLayer.color = cover.hasThumbnail ? cover.primaryColor : 1; }
        export function mediaTimelineChanged({position, duration}) { console.log(position, 'of', duration); }";
    let objects = json!([
        {"image": MODEL.0, "size": "50 90", "origin": "25 45 0"},
        {"image": "models/before.json", "size": "50 90", "origin": "80 45 0"},
        solid(json!({"size": "50 90", "origin": "135 45 0", "alpha": {"value": 1, "script": script}})),
    ]);
    desktop.write(&[
        ("scenes/cover/scene.json", &scene(objects)),
        ("scenes/cover/models/a.json", MODEL.1),
        ("scenes/cover/models/before.json", br#"{"material": "materials/before.json"}"#),
        ("scenes/cover/materials/a.json", material("$mediaThumbnail").as_bytes()),
        ("scenes/cover/materials/before.json", material("$mediaPreviousThumbnail").as_bytes()),
        ("scenes/cover/materials/a.tex", &TexFile::new([1, 1], &[0, 0, 255, 255]).bytes()),
        ("red cover.png", &flat_png(RED)),
        ("green.png", &flat_png(GREEN)),
    ]);
    desktop.ctl("set cover");
    let colors = |frame: &RgbImage| [50, 160, 270].map(|x| frame.get_pixel(x, 90).0);
    let expect = |wanted| desktop.wait_for_image(FIRST, |frame| colors(frame) == wanted);
    expect([BLUE, BLUE, [255; 3]]);

    let url = |name| format!("file://{}/{name}", desktop.path("config/walld").display());
    let player =
        Player::start(&desktop, "a", Track { status: "Playing", title: "A", art_url: &url("red%20cover.png") });
    expect([RED, BLUE, RED]);
    wait_for("the position", || desktop.log().contains("31 of 180").then_some(()));
    player.change(Track { status: "Playing", title: "B", art_url: &url("green.png") });
    expect([GREEN, RED, GREEN]);
    player.change(Track { status: "Playing", title: "C", art_url: "https://example.invalid/a.png" });
    expect([BLUE, GREEN, [255; 3]]);
    assert_eq!(desktop.output(0)["gaps"], json!([]));

    let embedded = desktop.run("base64 -w0 config/walld/green.png");
    player.change(Track { status: "Playing", title: "D", art_url: &format!("data:image/png;base64,{embedded}") });
    expect([GREEN, GREEN, GREEN]);
    player.change(Track { status: "Playing", title: "E", art_url: &url("late.png") });
    expect([BLUE, GREEN, [255; 3]]);
    desktop.write(&[("late.png", &flat_png(RED))]);
    expect([RED, GREEN, RED]);
}
