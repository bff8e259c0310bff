//! Playlists, and adding and removing wallpapers, in the picker.

use serde_json::json;
use walld_fixtures::write_files;

use super::add_pictures;
use crate::desktop::{Desktop, FIRST, WALLD, succeeded, wait_until};
use crate::picker_page::Page;
use crate::{BLUE, GREEN, RED, flat_png, flat_scene};

#[test]
fn a_playlist_is_made_reordered_timed_played_and_deleted() {
    let mut desktop = Desktop::with_daemon();
    add_pictures(&desktop);
    desktop.configure("default.scene = '#101010'\nplaylist.fixed.items = ['red']");
    let config = std::fs::read(desktop.path("config/walld/config.toml")).unwrap();
    let mut page = Page::open(&desktop);
    page.click("Playlists");
    page.wait_for_text("This one is in your config");
    assert_eq!(page.with("Shuffle", "it.matches(':disabled')"), true);

    page.enter("Name of a new playlist", "Mine");
    for name in ["Add wallpapers", "red", "green", "blue", "Done", "Move up: green", "Play"] {
        page.click(name);
    }
    desktop.wait_for_color(FIRST, GREEN);
    page.click("Next wallpaper");
    desktop.wait_for_color(FIRST, RED);
    page.choose("Unit of time", "seconds");
    page.enter("Change every", "1");
    desktop.wait_for_color(FIRST, BLUE);
    page.enter("Change every", "0");
    page.click("Shuffle");
    page.click("Remove: blue");
    let items = ["green", "red"].map(|name| desktop.path(&format!("config/walld/scenes/{name}.png")));
    let saved = json!({"items": items, "every_seconds": 0.0, "shuffle": true});
    wait_until("the save", || {
        let state = std::fs::read(desktop.path("state/walld/state.json")).unwrap();
        serde_json::from_slice::<serde_json::Value>(&state).unwrap()["collection"]["playlists"]["Mine"] == saved
    });

    desktop.stop_daemon();
    page.wait_for_text("walld is not running");
    desktop.start_daemon();
    let before = desktop.output(0);
    assert_eq!(before["playlist"], "Mine");
    page.click("Delete this playlist");
    page.click("Delete");
    let after = desktop.wait_for_status(|status| status["outputs"][0]["playlist"].is_null());
    assert_eq!((&after["outputs"][0]["scene"], &after["outputs"][0]["errors"]), (&before["scene"], &json!([])));
    assert_eq!(std::fs::read(desktop.path("config/walld/config.toml")).unwrap(), config);
}

#[test]
fn files_are_dropped_a_folder_is_watched_and_removing_asks_first() {
    let desktop = Desktop::with_daemon();
    write_files(
        &desktop.path(""),
        &[
            ("Downloads/sunset.png", &flat_png(RED)),
            ("Downloads/meadow/scene.json", &flat_scene("0 1 0")),
            ("Downloads/notes.txt", b"no wallpaper"),
            ("Pictures/sea.png", &flat_png(BLUE)),
        ],
    );
    desktop.run("zip -r Downloads/meadow.zip Downloads/meadow");
    let mut page = Page::open(&desktop);
    page.choose("Source", "Yours");
    page.drop_files(&["sunset.png", "notes.txt", "meadow.zip"].map(|name| desktop.path("Downloads").join(name)));
    page.wait_for_text("1 file could not be added\nnotes.txt");
    page.wait_for_cards(&["meadow", "sunset"]);
    page.click("meadow");
    desktop.wait_for_color(FIRST, GREEN);

    page.click("Add");
    page.enter("Path of a folder", "~/Pictrues");
    page.wait_for_text("There is no folder");
    page.enter("Path of a folder", "~/Pictures/");
    page.click("Library");
    page.click("sea");
    desktop.wait_for_color(FIRST, BLUE);
    succeeded(&desktop.command(WALLD).args(["check", "sea"]).output().unwrap());

    for name in ["Details: sunset", "Move to trash", "Cancel", "sunset"] {
        page.click(name);
    }
    desktop.wait_for_color(FIRST, RED);
    for name in ["Details: sunset", "Move to trash", "Move to trash"] {
        page.click(name);
    }
    page.wait_for_cards(&["meadow", "sea"]);
    assert_eq!(std::fs::read(desktop.path("data/Trash/files/sunset.png")).unwrap(), flat_png(RED));

    for name in ["Add", "Stop watching", "Library"] {
        page.click(name);
    }
    page.wait_for_cards(&["meadow"]);
    assert!(desktop.path("Pictures/sea.png").exists());
}
