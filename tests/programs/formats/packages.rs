//! Packages as they are downloaded, presets, and `wallctl add`.

use image::imageops;
use serde_json::json;
use walld_fixtures::{card, pkg, scene, write_files};

use super::{Home, card_png, wait_for_card};
use crate::desktop::{Desktop, FIRST, succeeded};

/// A scene that the picture `art/card.png` fills.
fn card_scene() -> Vec<u8> {
    scene(json!([{"image": "art/card.png", "origin": "80 45 0", "size": "160 90"}]))
}

fn home_with_scene() -> Home {
    let home = Home::new();
    home.write("rain/scene.json", &card_scene());
    home.write("rain/art/card.png", &card_png(0));
    home
}

#[test]
fn a_zip_file_plays_where_it_lies() {
    let home = home_with_scene();
    let packed = pkg(&[("scene.json", &card_scene()), ("art/card.png", &card_png(0))]);
    home.write("item/123/scene.pkg", &packed);
    home.write("item/123/project.json", br#"{"file": "scene.json"}"#);
    home.write("item/__MACOSX/123/project.json", b"\0");
    home.shell("mkdir -p config/walld/scenes && cd rain && zip -qr ../top.zip . && cd .. && zip -qr0 stored.zip rain");
    home.shell(
        "zip -qr config/walld/scenes/dropped.zip item && zip -q lone.zip 0.png && cp -r item config/walld/scenes",
    );
    home.shell("ffmpeg -v error -framerate 4 -i %d.png -pix_fmt yuv420p a.y4m && zip -q video.zip a.y4m");
    for name in ["top.zip", "stored.zip", "dropped", "lone.zip", "./item", "video.zip"] {
        home.assert_shows(name, &card(0), 4);
    }
    home.shell("zip -q several.zip 0.png 1.png && zip -qr -P secret locked.zip rain && head -c 300 top.zip > half.zip");
    for (name, words) in [("several.zip", "holds 2 wallpapers"), ("locked.zip", "password"), ("half.zip", "cut short")]
    {
        assert!(home.refusal(name).contains(words), "{name}");
    }
}

#[test]
fn no_entry_of_a_zip_file_reaches_outside_or_passes_the_budget() {
    let home = home_with_scene();
    home.shell("ln -sf $PWD/5.png rain/art/card.png && zip -qry link.zip rain");
    let output = home.try_render("link.zip");
    assert!(String::from_utf8_lossy(&output.stderr).contains("a link in a zip file"));
    assert_eq!(home.render("link.zip")[(9, 9)].0, [0; 3]);

    home.shell("rm rain/art/card.png && cp 0.png rain/art/card.png && truncate -s 70M rain/art/card.png");
    home.shell("zip -qr1 large.zip rain");
    home.write("config/walld/config.toml", b"memory_budget = 64");
    assert!(home.refusal("large.zip").contains("memory_budget"));
}

#[test]
fn a_package_for_phones_plays() {
    let home = Home::new();
    home.shell("ffmpeg -v error -framerate 4 -i %d.png -pix_fmt yuv420p clip.mp4");
    let for_phones = |files: &[(&str, &[u8])]| {
        let mut bytes = pkg(files);
        bytes[7] = b'M';
        bytes
    };
    let (file, picture) = (card_scene(), card_png(0));
    home.write("config/walld/scenes/phone.mpkg", &for_phones(&[("scene.json", &file), ("art/card.png", &picture)]));
    home.assert_shows("phone", &card(0), 1);
    let manifest = br#"{"type": "video", "file": "clip.mp4"}"#;
    home.write("clip.mpkg", &for_phones(&[("project.json", manifest), ("clip.mp4", &home.read("clip.mp4"))]));
    home.assert_plays("clip.mpkg");
}

#[test]
fn a_presets_mirroring_alignment_and_rate_apply_to_any_kind_of_base() {
    let desktop = Desktop::with_daemon();
    let shader = b"fn background(pos: vec2f) -> vec4f { return vec4f(step(pos.x, u.resolution.x / 2), 0, 0, 1); }";
    desktop.write(&[
        ("scenes/1/scene.json", &card_scene()),
        ("scenes/1/art/card.png", &card_png(0)),
        ("scenes/2/project.json", br#"{"file": "card.png"}"#),
        ("scenes/2/card.png", &card_png(0)),
        ("scenes/3/project.json", br#"{"file": "a.wgsl"}"#),
        ("scenes/3/a.wgsl", shader),
    ]);
    let red_on_the_right = image::RgbImage::from_fn(8, 6, |x, _| [if x < 4 { 0 } else { 255 }, 0, 0].into());
    let mirrored = imageops::flip_horizontal(&card(0));
    for (base, expected) in [("1", &mirrored), ("3", &red_on_the_right), ("2", &mirrored)] {
        let preset = json!({"dependency": base, "preset": {"alignmentfliph": true, "alignment": 2, "rate": 200}});
        desktop.write(&[(&format!("scenes/of-{base}/project.json"), preset.to_string().as_bytes())]);
        desktop.ctl(&format!("set of-{base}"));
        wait_for_card(&desktop, FIRST, expected);
    }
    let settings = || ["fit", "speed"].map(|key| desktop.output(0)[key].clone());
    assert_eq!(settings(), [json!("stretch"), json!(2.0)]);
    desktop.ctl("set of-2 --fit cover");
    desktop.ctl("speed +1");
    assert_eq!(settings(), [json!("cover"), json!(3.0)]);
}

#[test]
fn add_checks_and_copies_and_never_overwrites() {
    let desktop = Desktop::with_daemon();
    desktop.configure("default.fit = 'stretch'");
    let downloads = desktop.path("downloads");
    let picture = card_png(1);
    write_files(
        &downloads,
        &[("dunes.png", &picture), ("rain/scene.json", &card_scene()), ("rain/art/card.png", &card_png(2))],
    );
    write_files(
        &downloads,
        &[("broken.png", &picture[..90]), ("new/dunes.jpg", &card_png(3)), ("photo.php", &card_png(4))],
    );
    write_files(
        &downloads,
        &[("preset/project.json", br#"{"dependency": "new", "preset": {}}"#), ("new/scene.json", &card_scene())],
    );
    let error = desktop.ctl_error("add downloads/dunes.png downloads/broken.png downloads/rain/ downloads/preset");
    assert!(
        error.contains("cut short") && error.contains("needs the wallpaper new") && error.contains("2 of 4"),
        "{error}"
    );
    assert!(desktop.ctl("add downloads/new/dunes.jpg downloads/photo.php").contains("as dunes-2"));
    std::fs::remove_dir_all(downloads).unwrap();
    for (name, number) in [("dunes", 1), ("rain", 2), ("dunes-2", 3), ("photo", 4)] {
        desktop.ctl(&format!("set {name}"));
        wait_for_card(&desktop, FIRST, &card(number));
    }
    assert!(succeeded(&desktop.try_ctl(&["add", "config/walld/scenes/rain"])).contains("already"));
    assert_eq!(desktop.path("config/walld/scenes").read_dir().unwrap().count(), 4);
}
