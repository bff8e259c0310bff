//! Tests of opening each kind of wallpaper.

use walld_fixtures::{folder, pkg};

use super::*;

#[test]
fn a_published_item_is_read_from_its_pkg() {
    let packed = pkg(&[("scene.json", b"{}")]);
    let manifest = br#"{"file": "scene.json", "type": "Scene", "title": "Rain", "preview": "Preview.JPG"}"#;
    let item = folder(&[("project.json", manifest), ("scene.pkg", &packed), ("preview.jpg", b"x")]);
    for path in [item.path().to_owned(), item.path().join("scene.pkg"), item.path().join("project.json")] {
        let wallpaper = Wallpaper::open(&path).unwrap();
        assert_eq!(wallpaper.entry, Entry::Scene("scene.json".into()));
        assert_eq!(wallpaper.project.title.as_deref(), Some("Rain"));
        assert!(wallpaper.preview.unwrap().ends_with("preview.jpg"));
    }
}

#[test]
fn a_pkg_needs_no_manifest() {
    let packed = pkg(&[("gifscene.json", b"{}")]);
    let downloads = folder(&[("loop.pkg", &packed)]);
    assert_eq!(
        Wallpaper::open(&downloads.path().join("loop.pkg")).unwrap().entry,
        Entry::Scene("gifscene.json".into())
    );
}

#[test]
fn a_preset_takes_the_files_of_its_base() {
    let preset = br#"{"title": "Mine", "dependency": "42", "preset": {"speed": 2}}"#;
    let items = folder(&[("mine/project.json", preset), ("42/scene.json", b"{}")]);
    let wallpaper = Wallpaper::open(&items.path().join("mine")).unwrap();
    assert_eq!((wallpaper.project.title.as_deref(), wallpaper.preset.len()), (Some("Mine"), 1));
    assert!(wallpaper.package.find("scene.json").unwrap().is_some());

    let alone = folder(&[("mine/project.json", preset)]);
    assert!(Wallpaper::open(&alone.path().join("mine")).unwrap_err().to_string().contains("needs the wallpaper 42"));
}

#[test]
fn a_folder_without_a_scene_says_so() {
    let error = |files| Wallpaper::open(folder(files).path()).unwrap_err().to_string();
    assert!(error(&[("notes.txt", b"x")]).contains("this is not a scene"));
    assert!(error(&[("project.json", br#"{"file": "main.json"}"#)]).contains("\"main.json\", which is missing"));
}
