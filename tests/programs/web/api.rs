//! What a page is given: the APIs of Wallpaper Engine and of Lively.

use serde_json::json;
use walld_fixtures::write_files;

use super::{add_site, page, told};
use crate::desktop::{Desktop, FIRST, SECOND, WALLD, succeeded};
use crate::{BLUE, GREEN, RED, flat_png};

#[test]
fn properties_keep_their_types_change_live_and_are_remembered_with_the_storage() {
    let mut desktop = Desktop::with_daemon();
    let properties = json!({
        "Tint": {"type": "color", "value": "1 0 0"},
        "flag": {"type": "checkbox", "value": true},
        "mode": {"type": "combo", "value": "1", "options": [{"label": "One", "value": "1"}, {"label": "Two", "value": 2}]},
    });
    let script = "tell('visits', localStorage.visits = Number(localStorage.visits ?? 0) + 1);
        const listen = () => (window.wallpaperPropertyListener = {
            applyUserProperties(changed) {
                listen();
                tell('properties', Object.fromEntries(Object.entries(changed).map(([key, it]) => [key, [it.type, it.value, it.text]])));
                if (changed.Tint) paint(`rgb(${changed.Tint.value.split(' ').map((level) => 255 * level)})`);
            },
            applyGeneralProperties: (general) => tell('fps', general.fps)});
        setTimeout(listen, 700);";
    add_site(&desktop, json!({"properties": properties}), script);
    desktop.ctl("set site");
    desktop.wait_for_color(FIRST, RED);
    let all =
        json!({"Tint": ["color", "1 0 0", null], "flag": ["checkbox", true, null], "mode": ["combo", "1", "One"]});
    assert_eq!((told(&desktop, "properties", 1), told(&desktop, "fps", 1)), (all, json!(30)));

    desktop.ctl("prop mode Two");
    assert_eq!(told(&desktop, "properties", 2), json!({"mode": ["combo", 2, "Two"]}));
    desktop.ctl("prop tint #00ff00");
    desktop.ctl("fps 12");
    desktop.wait_for_color(FIRST, GREEN);
    assert_eq!(told(&desktop, "fps", 2), 12);
    desktop.ctl("screenshot shot.png");
    assert_eq!(image::open(desktop.path("shot.png")).unwrap().into_rgb8()[(9, 9)].0, GREEN);

    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);
    assert_eq!(told(&desktop, "visits", 1), 2);
    desktop.write(&[("scenes/site/start here.html", &page("paint('blue'); tell('kept', localStorage.visits)"))]);
    desktop.wait_for_color(FIRST, BLUE);
    assert_eq!(told(&desktop, "kept", 1), "2");
    desktop.write(&[("scenes/other.html", &page("tell('other', localStorage.length)"))]);
    desktop.ctl("set other");
    assert_eq!(told(&desktop, "other", 1), 0);
}

#[test]
fn picked_files_and_folders_load_in_the_forms_that_pages_use() {
    let desktop = Desktop::with_daemon();
    let properties = json!({
        "photo": {"type": "file", "fileType": "image"},
        "album": {"type": "directory", "mode": "fetchall", "fileType": "image"},
        "pool": {"type": "directory", "mode": "ondemand"},
    });
    let script = "const names = (paths) => paths.map((path) => path.split('/').pop());
        window.wallpaperPropertyListener = {
            applyUserProperties({ photo, pool }) {
                if (photo?.value) document.body.style.backgroundImage = `url('file:///${photo.value}')`;
                if (pool?.value) wallpaperRequestRandomFileForProperty('pool', (key, path) => {
                    const image = Object.assign(new Image(), { src: 'file:///' + path });
                    image.onload = async () => tell('random', [key, image.width, (await fetch('file:///' + path)).status]);
                });
            },
            userDirectoryFilesAddedOrChanged: (key, paths) => tell('added', [key, names(paths)]),
            userDirectoryFilesRemoved: (key, paths) => tell('removed', [key, names(paths)]),
        };";
    add_site(&desktop, json!({"properties": properties}), script);
    write_files(&desktop.path(""), &[("my pictures/é.png", &flat_png(BLUE)), ("my pictures/notes.txt", b"")]);
    desktop.ctl("set site");
    for (key, path) in [("photo", "my pictures/é.png"), ("pool", "my pictures"), ("album", "my pictures")] {
        succeeded(&desktop.try_ctl(&["prop", key, path]));
    }
    desktop.wait_for_color(FIRST, BLUE);
    assert_eq!(told(&desktop, "random", 1), json!(["pool", 32, 200]));
    assert_eq!(told(&desktop, "added", 1), json!(["album", ["é.png"]]));
    std::fs::rename(desktop.path("my pictures/é.png"), desktop.path("my pictures/b.png")).unwrap();
    assert_eq!(
        (told(&desktop, "removed", 1), told(&desktop, "added", 2)),
        (json!(["album", ["é.png"]]), json!(["album", ["b.png"]]))
    );
}

#[test]
fn a_lively_wallpaper_gets_its_properties_its_button_pauses_and_the_load_of_the_machine() {
    let desktop = Desktop::with_daemon();
    let info = json!({"Title": "Lively", "Type": 1, "FileName": "main.html", "Arguments": "--pause-event true --system-information"});
    let properties = json!({
        "tint": {"type": "color", "value": "#0000FF"},
        "size": {"type": "dropdown", "value": 1, "items": ["Small", "Large"]},
        "back": {"type": "folderDropdown", "value": "a.png", "folder": "media", "filter": "*.png"},
        "again": {"type": "button", "value": "Again"},
    });
    let script =
        "function livelyPropertyListener(name, value) { tell(name, value); if (name === 'tint') paint(value); }
        function livelyWallpaperPlaybackChanged(json) { tell('playback', JSON.parse(json)); }
        function livelySystemInformation(json) { tell('memory', JSON.parse(json).TotalRam); }";
    desktop.write(&[
        ("scenes/lively/LivelyInfo.json", info.to_string().as_bytes()),
        ("scenes/lively/LivelyProperties.json", properties.to_string().as_bytes()),
        ("scenes/lively/main.html", &page(script)),
        ("scenes/lively/media/a.png", b""),
        ("scenes/lively/media/b.png", b""),
    ]);
    desktop.run("zip -r lively.zip config/walld/scenes/lively");
    desktop.ctl("set lively.zip");
    desktop.wait_for_color(FIRST, BLUE);
    for line in ["prop size Small", "prop back b.png", "prop again true"] {
        desktop.ctl(line);
    }
    assert_eq!([1, 2].map(|count| told(&desktop, "size", count)), [1, 0]);
    assert_eq!([1, 2].map(|count| told(&desktop, "back", count)), ["media/a.png", "media/b.png"]);
    assert_eq!(told(&desktop, "again", 1), true);
    desktop.ctl("prop again true");
    assert_eq!(told(&desktop, "again", 2), true);
    assert!(told(&desktop, "memory", 1).as_u64() > Some(100));
    desktop.ctl("pause");
    assert_eq!(told(&desktop, "playback", 1), json!({"IsPaused": true}));
}

#[test]
fn a_page_is_laid_out_for_each_screen_and_for_a_span() {
    let desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {FIRST} position 0 0; output {SECOND} mode 640x360 scale 2 position 320 0"));
    let script = "paint(innerWidth > 320 ? 'linear-gradient(90deg, red 50%, blue 50%)' : devicePixelRatio === 2 ? 'blue' : 'lime')";
    desktop.write(&[("scenes/site/index.html", &page(script))]);
    desktop.ctl("set site");
    desktop.wait_for_color(FIRST, GREEN);
    desktop.wait_for_color(SECOND, BLUE);
    desktop.ctl("set site --span --flip horizontal");
    desktop.wait_for_image(FIRST, |image| image[(9, 9)].0 == BLUE && image[(310, 170)].0 == BLUE);
    desktop.wait_for_image(SECOND, |image| image[(9, 9)].0 == RED && image[(630, 350)].0 == RED);
}

#[test]
fn render_draws_a_page_with_webgl_and_check_names_its_errors_and_its_hosts() {
    let desktop = Desktop::new();
    let script = "const canvas = document.body.appendChild(document.createElement('canvas'));
        const gl = canvas.getContext('webgl2');
        window.wallpaperPropertyListener = { applyUserProperties({ green }) {
            gl.clearColor(0, green.value, 0, 1);
            gl.clear(gl.COLOR_BUFFER_BIT);
        } };
        new Image().src = 'https://pictures.example/a.png';
        new Image().src = 'lost.png';
        undefinedFunction();";
    add_site(&desktop, json!({"properties": {"green": {"type": "slider", "value": 0}}}), script);
    desktop.run(&format!("{WALLD} render site --size 64x36 --time 0 --prop green=1 -o out.png"));
    assert_eq!(image::open(desktop.path("out.png")).unwrap().into_rgb8()[(9, 9)].0, GREEN);

    let report = desktop.run(&format!("{WALLD} check site"));
    let expected = [
        "html:12:9: ReferenceError: undefinedFunction",
        "pictures.example",
        "`network = true` under [scene.\"site\"]",
        "lost.png",
    ];
    assert!(expected.iter().all(|text| report.contains(text)), "{report}");
    assert!(!desktop.path("state/walld/web").exists());
}
