//! The wallpapers that come with GNOME and Plasma.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use walld_fixtures::{card, write_files};

use super::{card_png, wait_for_card};
use crate::desktop::{Desktop, FIRST, SECOND};
use crate::services::Service;

/// Starts a daemon whose user has these files in the XDG data folder.
fn desktop_with(files: &[(&str, &[u8])]) -> Desktop {
    let mut desktop = Desktop::new();
    write_files(&desktop.path("data"), files);
    desktop.configure("default = { scene = '#000000', fit = 'stretch' }");
    desktop.start_daemon_with(&[("TZ", "UTC")]);
    desktop
}

fn is_listed(desktop: &Desktop, title: &str) -> bool {
    desktop.json("list").as_array().unwrap().iter().any(|scene| scene["title"] == title && scene["supported"] == true)
}

#[test]
fn gnomes_wallpapers_are_listed_and_a_pair_follows_the_colour_scheme() {
    let list = b"<wallpapers>
        <wallpaper><name>Hills</name><filename>../l.png</filename><filename-dark>../d.png</filename-dark></wallpaper>
        <wallpaper><name>Open Sea</name><filename>../sea.png</filename></wallpaper></wallpapers>";
    let [light, dark, sea] = [1, 2, 3].map(card_png);
    let mut desktop = desktop_with(&[
        ("gnome-background-properties/ours.xml", list),
        ("l.png", &light),
        ("d.png", &dark),
        ("sea.png", &sea),
    ]);
    let portal = Service::portal(&desktop, 0);
    assert!(is_listed(&desktop, "Hills") && is_listed(&desktop, "Open Sea"));
    desktop.ctl("set hills");
    wait_for_card(&desktop, FIRST, &card(1));
    for (scheme, number) in [(1_u32, 2), (0, 1)] {
        portal.change_setting("org.freedesktop.appearance", "color-scheme", scheme.into());
        wait_for_card(&desktop, FIRST, &card(number));
    }
    desktop.ctl("set sea");
    desktop.stop_daemon();
    desktop.start_traced_daemon();
    wait_for_card(&desktop, FIRST, &card(3));
    assert_eq!(desktop.output(0)["errors"], json!([]));
    desktop.assert_fully_idle();
}

#[test]
fn a_slideshow_blends_during_a_transition_and_moves_on_when_the_time_comes() {
    let desktop = desktop_with(&[("1.png", &card_png(1)), ("2.png", &card_png(2))]);
    let set = |seconds_ago: i64, slides: &str| {
        let start = (Timestamp::now() - SignedDuration::from_secs(seconds_ago)).strftime(
            "<year>%Y</year><month>%m</month><day>%d</day><hour>%H</hour><minute>%M</minute><second>%S</second>",
        );
        let name = format!("data/{seconds_ago}.xml");
        std::fs::write(desktop.path(&name), format!("<background><starttime>{start}</starttime>{slides}</background>"))
            .unwrap();
        desktop.ctl(&format!("set {name}"));
    };
    set(3600, "<transition><duration>14400</duration><from>1.png</from><to>2.png</to></transition>");
    let (mut blend, next) = (card(1), card(2));
    blend.iter_mut().zip(next.iter()).for_each(|(a, b)| *a = ((3 * u16::from(*a) + u16::from(*b)) / 4) as u8);
    wait_for_card(&desktop, FIRST, &blend);

    let slides = [1, 2].map(|number| format!("<static><duration>2</duration><file>{number}.png</file></static>"));
    set(0, &slides.concat());
    for number in [1, 2, 1] {
        wait_for_card(&desktop, FIRST, &card(number));
    }
    assert!(desktop.json("status")["gpu"].is_null());
}

#[test]
fn each_output_gets_the_size_of_a_plasma_wallpaper_that_suits_it() {
    let desktop = desktop_with(&[
        ("wallpapers/Shore/metadata.json", br#"{"KPlugin": {"Name": "Quiet Shore"}}"#),
        ("wallpapers/Shore/contents/images/64x48.png", &card_png(0)),
        ("wallpapers/Shore/contents/images/512x288.png", &card_png(1)),
        ("wallpapers/Shore/contents/images/288x512.png", &card_png(2)),
    ]);
    desktop.sway("create_output");
    desktop.sway(&format!("output {SECOND} transform 90"));
    assert!(is_listed(&desktop, "Quiet Shore"));
    desktop.ctl("set Shore");
    wait_for_card(&desktop, FIRST, &card(1));
    wait_for_card(&desktop, SECOND, &card(2));
}
