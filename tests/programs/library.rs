//! Finds scenes in Steam's library, and shows them in the gallery.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use walld_fixtures::{pkg, write_files};

use crate::browser::Browser;
use crate::desktop::{Desktop, FIRST, WALLCTL, succeeded, wait_for};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene};

const WORKSHOP: &str = "disk/steamapps/workshop/content/431960";

/// Starts a daemon with a Flatpak install of Steam, whose library on another disk has three Workshop items.
fn with_steam() -> Desktop {
    let mut desktop = Desktop::new();
    let list = format!("\"libraryfolders\"\n{{\n\t\"1\"\n\t{{\n\t\t\"path\"\t\t{:?}\n\t}}\n}}", desktop.path("disk"));
    let flatpak = desktop.path(".var/app/com.valvesoftware.Steam/.local/share/Steam");
    write_files(&flatpak, &[("steamapps/libraryfolders.vdf", list.as_bytes())]);
    write_files(
        &desktop.path(WORKSHOP),
        &[
            (
                "111/project.json",
                br#"{"title": "Green Hills", "type": "Scene", "file": "scene.json", "preview": "preview.png"}"#,
            ),
            ("111/scene.pkg", &pkg(&[("scene.json", &flat_scene("0 1 0"))])),
            ("111/preview.png", &flat_png(BLUE)),
            ("222/project.json", br#"{"title": "Site", "type": "web", "file": "index.html"}"#),
            ("222/index.html", b"<body bgcolor=red>"),
            ("333/project.json", br#"{"title": "Game", "type": "Application", "file": "start.bat"}"#),
        ],
    );
    desktop.start_daemon();
    desktop
}

#[test]
fn workshop_items_are_listed_and_set_by_id_or_title() {
    let desktop = with_steam();
    let listed = desktop.json("list");
    let folder = desktop.path(WORKSHOP).canonicalize().unwrap();
    let [hills, site, game] = ["111", "222", "333"]
        .map(|name| listed.as_array().unwrap().iter().find(|scene| scene["name"] == name).unwrap());
    let path = folder.join("111");
    let preview = folder.join("111/preview.png");
    assert_eq!(
        *hills,
        json!({"name": "111", "title": "Green Hills", "type": "scene", "path": path, "preview": preview, "supported": true, "spec": "steam:111", "source": "steam", "favourite": false})
    );
    assert_eq!(
        json!([site["type"], site["supported"], game["type"], game["supported"]]),
        json!(["web", true, "application", false])
    );
    for name in ["111", "green hills"] {
        desktop.ctl("set #ff0000");
        desktop.wait_for_color(FIRST, RED);
        succeeded(&desktop.try_ctl(&["set", name]));
        desktop.wait_for_color(FIRST, GREEN);
    }
    assert!(desktop.ctl_error("set GreenHils").contains("did you mean \"Green Hills\"?"));
    assert!(desktop.ctl_error("set game").contains("\"application\" is not supported"));

    desktop.write(&[("scenes/111/scene.json", &flat_scene("1 0 0"))]);
    desktop.wait_for_status(|status| status["outputs"][0]["hints"].to_string().contains("steam:111"));
    for (name, color) in [("111", RED), ("steam:111", GREEN)] {
        desktop.ctl(&format!("set {name}"));
        desktop.wait_for_color(FIRST, color);
    }
    desktop.configure("default.scene = '444'");
    desktop.wait_for_status(|status| status["errors"].to_string().contains("444"));
    write_files(&folder, &[("444/scene.json", &flat_scene("0 0 1"))]);
    desktop.wait_for_color(FIRST, BLUE);
}

#[test]
fn the_gallery_shows_thumbnails_and_commands_that_work_and_titles_stay_text() {
    let desktop = with_steam();
    let title = "</h2><img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>\u{1b}[2J";
    let name = "-it's $(touch owned) <b>\u{e9}";
    desktop.write(&[
        (&format!("scenes/{name}/project.json"), json!({"title": title}).to_string().as_bytes()),
        (&format!("scenes/{name}/scene.json"), &flat_scene("1 0 0")),
        ("scenes/bell\u{7}.png", &flat_png(RED)),
        ("../../bin/xdg-open", b"#!/bin/sh\nprintf %s \"$1\" > opening && mv opening opened"),
    ]);
    std::fs::set_permissions(desktop.path("bin/xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(WALLCTL, desktop.path("bin/wallctl")).unwrap();
    let path = format!("{}:{}", desktop.path("bin").display(), std::env::var("PATH").unwrap());
    let shell = |line: &str| desktop.command("sh").env("PATH", &path).args(["-c", line]).output().unwrap();

    let made = shell("wallctl gallery");
    let page = succeeded(&made);
    let progress = String::from_utf8_lossy(&made.stderr);
    let count = desktop.json("list").as_array().unwrap().len();
    assert!(progress.contains(&format!("Drawing {count} of {count}: ")) && !progress.contains('\u{7}'), "{progress}");
    assert_eq!(wait_for("xdg-open", || std::fs::read_to_string(desktop.path("opened")).ok()), page.trim());

    let mut browser = Browser::open(&desktop, &format!("file://{}", page.trim()));
    let widths = "Promise.all([...document.images].map((img) => (img.loading = 'eager', img.decode().then(() => img.naturalWidth))))";
    assert_eq!(browser.evaluate(widths), json!(vec![480; count - 1]));
    assert_eq!(browser.evaluate("document.querySelector('h2').textContent"), title.replace('\u{1b}', "\\u{1b}"));
    assert_eq!(browser.evaluate("[document.title, document.scripts.length]"), json!(["walld gallery", 1]));

    browser.evaluate("document.querySelector('button').click()");
    let copied = wait_for("the copy", || {
        browser.evaluate("navigator.clipboard.readText()").as_str().filter(|text| !text.is_empty()).map(String::from)
    });
    succeeded(&shell(&copied));
    assert!(desktop.output(0)["scene"] == name && !desktop.path("owned").exists());

    browser.evaluate("document.querySelector('input').focus()");
    browser.call("Input.insertText", json!({"text": "hills"}));
    let shown = browser.evaluate("[...document.querySelectorAll('li')].filter((card) => card.offsetHeight).map((card) => [card.lastChild.textContent, card.firstChild.getAttribute('src')])");
    assert_eq!((shown.as_array().unwrap().len(), &shown[0][0]), (1, &json!("wallctl set 111")));
    let preview = image::open(std::path::Path::new(page.trim()).with_file_name(shown[0][1].as_str().unwrap())).unwrap();
    assert!(preview.into_rgb8()[(9, 9)][2] > 250);

    let again = String::from_utf8(shell("wallctl quit && wallctl gallery --no-open").stderr).unwrap();
    assert_eq!(again.lines().count(), 1, "only those with no thumbnail are tried again: {again}");
}
