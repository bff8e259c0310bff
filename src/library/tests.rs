//! Tests of scanning the library, and of finding a scene in it.

use walld_fixtures::folder;

use super::*;

fn library() -> (tempfile::TempDir, Library) {
    let files = folder(&[
        ("scenes/77/project.json", br#"{"title": "Night Rain", "workshopid": 1234, "file": "scene.json"}"#),
        ("scenes/77/scene.json", b"{}"),
        ("scenes/lighthouse.png", b"GIF89a"),
        ("scenes/twin.png", b"GIF89a"),
        ("scenes/twin.JPG", b"GIF89a"),
        ("scenes/site/index.html", b""),
        ("scenes/site/project.json", br#"{"type": "web", "file": "index.html"}"#),
        ("scenes/half.pkg", b"\x08\0\0\0PKGV"),
        ("scenes/notes.txt", b""),
        ("scenes/empty/notes.txt", b""),
        ("here.png", b"GIF89a"),
    ]);
    let library = Library::scan(&[files.path().join("scenes")], &Default::default());
    (files, library)
}

#[test]
fn scenes_are_listed_with_whether_they_can_play() {
    let listed = library().1.list();
    let users = listed
        .iter()
        .filter(|scene| scene.path.is_some())
        .map(|scene| (scene.name.as_str(), scene.kind.as_str(), scene.supported));
    let images = [("twin", "image", true); 2];
    let expected =
        [("77", "scene", true), ("half", "scene", false), ("lighthouse", "image", true), ("site", "web", true)];
    assert_eq!(users.collect::<Vec<_>>(), [&expected[..], &images].concat());
    assert_eq!(listed.iter().filter(|scene| scene.name == "lighthouse").count(), 1);
}

#[test]
fn a_scene_is_found_by_colour_path_name_id_title_or_file() {
    let (files, library) = library();
    let spec = |given| library.resolve(given, files.path()).unwrap().spec;
    let path = |name: &str| files.path().join("scenes").join(name).to_str().unwrap().to_owned();
    assert_eq!(spec("color:FF8000"), "#ff8000");
    assert_eq!(["scenes/77/", "77", "1234", "night rain"].map(spec), ["77"; 4].map(path));
    assert_eq!(["lighthouse", "twin.jpg"].map(spec), ["lighthouse.png", "twin.JPG"].map(path));
    assert_eq!(["Lanterns", "bundled:lighthouse"].map(spec), ["bundled:lanterns", "bundled:lighthouse"]);
    assert_eq!(spec("here.png"), files.path().join("here.png").to_str().unwrap());
}

#[test]
fn an_unknown_or_ambiguous_name_is_refused_with_help() {
    let (files, library) = library();
    let error = |given| library.resolve(given, files.path()).unwrap_err().to_string();
    assert!(error("lantrns").ends_with("did you mean \"lanterns\"?"));
    assert!(error("twin").contains("twin.png") && error("twin").contains("twin.JPG"));
    assert!(error("#fff").contains("six hex digits"));
}

#[test]
fn a_fingerprint_notices_an_edit_but_not_an_editors_scratch_file() {
    let files = folder(&[("scene.json", b"{}"), ("art/a.png", b"1")]);
    let fingerprint = || Fingerprint::of(files.path(), |_| {});
    let before = fingerprint();
    walld_fixtures::write_files(files.path(), &[(".scene.json.swp", b"x"), ("scene.json~", b"x")]);
    assert_eq!(fingerprint(), before);
    walld_fixtures::write_files(files.path(), &[("art/a.png", b"22")]);
    assert_ne!(fingerprint(), before);
}

#[test]
fn steam_is_found_in_each_kind_of_install_and_in_further_libraries() {
    let item =
        |root: &str, id: u32| (format!("{root}/steamapps/workshop/content/431960/{id}/scene.json"), b"{}".into());
    let mut files = vec![
        item(".local/share/Steam", 1),
        item(".var/app/com.valvesoftware.Steam/.local/share/Steam", 1),
        item(".var/app/com.valvesoftware.Steam/.local/share/Steam", 2),
        item("snap/steam/common/.local/share/Steam", 3),
        item("Données de \"jeu\"", 4),
        item("old", 5),
    ];
    files.push(("old/steamapps/common/wallpaper_engine/assets/fonts/a.ttf".into(), Vec::new()));
    let home = folder(&walld_fixtures::borrowed(&files));
    let list = format!(
        "\u{feff}\"libraryfolders\"\r\n{{\r\n\t\"0\"\r\n\t{{\r\n\t\t\"Path\"\t\t\"{0}/Données de \\\"jeu\\\"\"\r\n\t\t\"228980\"\t\"12\"\r\n\t}}\r\n\t\"1\"\t\"{0}/old\"\r\n\t\"2\"\t\"/unplugged\"\r\n}}",
        home.path().display()
    );
    std::fs::write(home.path().join(".local/share/Steam/steamapps/libraryfolders.vdf"), list).unwrap();
    let steam = Steam::under(home.path());
    let library = Library::scan(&[], &OtherPrograms { steam: steam.clone(), desktop_folders: Vec::new() });
    let found = library.list().into_iter().filter(|scene| scene.path.is_some()).map(|scene| scene.name);
    assert_eq!(found.collect::<String>(), "12345");
    assert!(steam.assets.unwrap().ends_with("old/steamapps/common/wallpaper_engine/assets"));
}

#[test]
fn a_replaced_item_is_found_by_its_new_title_alone() {
    let (files, mut library) = library();
    walld_fixtures::write_files(files.path(), &[("scenes/77/project.json", br#"{"title": "Dawn"}"#)]);
    let path = files.path().join("scenes/77");
    assert!(library.replace(&path, Item::read(&path)) && !library.replace(&path, Item::read(&path)));
    assert_eq!(["dawn", "night rain"].map(|title| library.resolve(title, files.path()).is_ok()), [true, false]);
}

#[test]
fn absurd_texts_are_not_kept() {
    let long = "é".repeat(100_000);
    let manifest = format!(r#"{{"title": "{long}", "workshopid": "{long}", "dependency": "{long}", "preset": {{}}}}"#);
    let files = folder(&[("long/project.json", manifest.as_bytes())]);
    let item = Item::read(&files.path().join("long")).unwrap();
    assert!(item.summary.title.starts_with("ééé") && format!("{item:?}").len() < 5000);
}

#[test]
fn a_preset_is_listed_as_its_base_is() {
    let files = folder(&[
        ("a/project.json", br#"{"dependency": "42", "preset": {}}"#),
        ("b/project.json", br#"{"dependency": "43", "preset": {}}"#),
        ("c/project.json", br#"{"dependency": "44", "preset": {}}"#),
        ("42/scene.json", b"{}"),
        ("film/project.json", br#"{"file": "a.mp4", "workshopid": "43"}"#),
        ("film/a.mp4", b""),
    ]);
    let listed = Library::scan(&[files.path().into()], &Default::default()).list();
    let presets: Vec<_> = listed[1..4].iter().map(|preset| (preset.kind.as_str(), preset.supported)).collect();
    assert_eq!(presets, [("scene", true), ("video", true), ("scene", false)]);
}

#[test]
fn a_playlists_folder_is_in_the_order_of_its_numbers_and_says_what_it_leaves_out() {
    let names = ["10.avif", "2.bmp", "1.svg", "a02.png", "A1.png", "notes.txt", "scan.PDF", "more/a.png", "more/b.png"];
    let files = walld_fixtures::folder(&names.map(|name| (name, &b"x"[..])));
    let folder = files.path().to_str().unwrap();
    let scenes = scenes_in(folder).unwrap();
    assert_eq!(
        Vec::from_iter(scenes.iter().map(|path| &path[folder.len() + 1..])),
        ["1.svg", "2.bmp", "10.avif", "A1.png", "a02.png"]
    );
    let note = describe_left_out(folder).unwrap();
    assert!(note.contains("2 files that walld cannot play (.pdf, .txt), and 1 subfolder"), "{note}");
}

#[test]
fn a_name_that_is_not_utf_8_is_found_as_the_first_release_stored_it() {
    let files = folder(&[]);
    let path = files.path().join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"b\xe9.png"));
    std::fs::write(&path, "GIF89a").unwrap();
    let library = Library::scan(&[files.path().into()], &Default::default());
    assert_eq!(library.resolve_name("b\u{fffd}.png").unwrap().unwrap().location, Location::Path(path));
}
