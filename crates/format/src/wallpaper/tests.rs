//! Tests of opening each kind of wallpaper.

use walld_base::options::{Fit, Framing};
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

/// Returns the file name of the picture that a wallpaper has chosen.
fn picture(wallpaper: &Wallpaper) -> &str {
    file_name(wallpaper.preview.as_ref().unwrap()).unwrap()
}

#[test]
fn a_scene_is_found_in_the_folders_that_unpacking_leaves() {
    let files = folder(&[
        ("1/1/scene.json", b"{}"),
        ("1/readme.txt", b"x"),
        ("2/a/scene.json", b"{}"),
        ("2/b/scene.json", b"{}"),
    ]);
    assert!(is_wallpaper(&files.path().join("1")) && !is_wallpaper(&files.path().join("2")));
    assert!(Wallpaper::open(&files.path().join("1")).unwrap().package.find("scene.json").unwrap().is_some());
}

#[test]
fn a_presets_own_settings_apply_unless_a_property_has_their_key() {
    let preset = br#"{"dependency": "42", "preset": {"alignmentfliph": true, "alignment": 1, "alignmentposition": 25,
        "rate": "200", "volume": 0}}"#;
    let base = br#"{"general": {"properties": {"volume": {"type": "slider", "value": 1}}}}"#;
    let items = folder(&[("mine/project.json", preset), ("42/scene.json", b"{}"), ("42/project.json", base)]);
    let framing = Framing::new(Fit::Contain, Vec2::splat(0.25), 1.0);
    let player = Wallpaper::open(&items.path().join("mine")).unwrap().player;
    assert_eq!(player, PlayerSettings { framing, is_mirrored: true, speed: 2.0, gain: 1.0 });
    assert_eq!([None, Some(Fit::Cover)].map(|chosen| player.framing_with(chosen)), [framing, Fit::Cover.into()]);
}

#[test]
fn a_slideshow_shows_what_is_due_by_the_local_time_and_says_when_that_ends() {
    let slideshow = b"\xef\xbb\xbf\r\n<?xml version='1.0'?><background>
        <starttime><year>2011</year><month>08</month><day>04</day><hour>06</hour></starttime><!-- A day. -->
        <static><duration>36000.0</duration><file> day.png </file></static>
        <transition type='overlay'><duration>6400</duration><from>day.png</from><to>night.png</to></transition>
        <static><duration>44000</duration><file>
            <size width='640' height='480'>day.png</size><size width='1920' height='1080'>night.png</size>
        </file></static></background>";
    let files = folder(&[("day.xml", slideshow), ("day.png", b"x"), ("night.png", b"x")]);
    for (time, name, opacity, seconds_left) in [
        ("06:00:00", "day.png", None, 36_000),
        ("16:26:40", "day.png", Some(0.25), 100),
        ("05:59:00", "night.png", None, 60),
    ] {
        let now = format!("2026-01-15T{time}+02:00").parse().unwrap();
        let conditions =
            Conditions { now, time_zone: Some(TimeZone::fixed(jiff::tz::offset(2))), ..Conditions::default() };
        let wallpaper = Wallpaper::open_for(&files.path().join("day.xml"), &conditions).unwrap();
        let time_left = wallpaper.depends_on.valid_until.unwrap().duration_since(now);
        let shown = (picture(&wallpaper), wallpaper.overlay.as_ref().map(|(_, opacity)| *opacity), time_left.as_secs());
        assert_eq!(shown, (name, opacity, seconds_left));
    }
}

#[test]
fn each_wallpaper_of_a_list_has_a_path_a_title_and_a_fit() {
    let list = b"<!DOCTYPE wallpapers SYSTEM 'gnome-wp-list.dtd'><wallpapers>
        <wallpaper deleted='true'><filename>gone.png</filename></wallpaper>
        <wallpaper><name xml:lang='de'>Berge</name><name>Hills</name><filename>l.png</filename>
            <filename-dark>d.png</filename-dark></wallpaper>
        <wallpaper><name>Sea</name><filename>sea.png</filename><options>scaled</options></wallpaper></wallpapers>";
    let files = folder(&[("all.xml", list), ("l.png", b"x"), ("d.png", b"x"), ("sea.png", b"x")]);
    let path = files.path().join("all.xml");
    let dark = Wallpaper::open_for(&path, &Conditions { prefers_dark: true, ..Conditions::default() }).unwrap();
    assert_eq!(
        (picture(&dark), dark.project.title.as_deref(), dark.depends_on.color_scheme),
        ("d.png", Some("Hills"), true)
    );
    let [(other, _)] = &Wallpaper::open_others(&path)[..] else { panic!("there is one other") };
    let sea = Wallpaper::open(other).unwrap();
    assert_eq!(
        (picture(&sea), sea.player.framing.fit, sea.depends_on),
        ("sea.png", Fit::Contain, Dependencies::default())
    );
}
