//! Measures the picker with 2,000 wallpapers in a headless Chromium, and fails if it is slow. `scripts/bench picker`
//! runs it.

#[path = "../tests/support/browser.rs"]
mod browser;
#[path = "../tests/support/desktop.rs"]
#[expect(dead_code, unused_imports, reason = "the tests of the programs use the rest")]
mod desktop;
#[path = "../tests/support/picker.rs"]
#[expect(dead_code, reason = "the tests of the programs use the rest")]
mod picker;

use std::time::{Duration, Instant};

use browser::Browser;
use desktop::{Desktop, wait_until};
use image::RgbaImage;
use picker::Picker;
use serde_json::json;

const WALLPAPERS: u32 = 2000;
/// A scene's files are all looked at to find its thumbnail, and a Workshop item has about this many.
const FILES_EACH: u32 = 20;
const RUNS: usize = 5;
const MAX_FIRST_SCREEN: Duration = Duration::from_secs(1);
/// A longer frame counts as a stutter, as it does for the browser's own Long Tasks API.
const MAX_FRAME_MILLISECONDS: f64 = 50.0;

const HAS_FIRST_SCREEN: &str = "((cards, isInView) => !cards.every(isInView) && cards.filter(isInView).every((card) => card.querySelector('img').naturalWidth > 0))(
    [...document.querySelectorAll('.card')], (card) => card.getBoundingClientRect().top < innerHeight)";
/// Runs a step before each frame, and returns the times between the frames.
const TIME_FRAMES: &str = "async (count, step) => {
    const times = [];
    for (let index = 0; index <= count; index++) {
        times.push(await new Promise(requestAnimationFrame));
        step(index);
    }
    return times.slice(1).map((time, index) => time - times[index]);
}";
const SCROLL: &str = "600, () => scrollBy(0, 40)";
const TYPE: &str = "240, (index) => {
    const search = document.querySelector('[type=search]');
    if (index % 6) return;
    search.value = 'hill 123'.slice(0, Math.abs(8 - ((index / 6 + 8) % 16)));
    search.dispatchEvent(new Event('input'));
}";

fn main() {
    let mut desktop = Desktop::new();
    (0..WALLPAPERS).for_each(|number| add_wallpaper(&desktop, number));
    desktop.start_daemon();
    let first = Picker::start(&desktop);
    let mut browser = Browser::open(&desktop, &first.address);
    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 1920, "height": 1080, "deviceScaleFactor": 1, "mobile": false}),
    );
    let began = Instant::now();
    while browser.evaluate("/^2,011 wallpapers$/.test(document.querySelector('.summary')?.textContent)") != true {
        std::thread::sleep(Duration::from_secs(1));
    }
    println!("drawing every thumbnail: {:.0} s", began.elapsed().as_secs_f64());
    drop(first);

    let (times, _pickers): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| time_first_screen(&desktop, &mut browser)).unzip();
    println!("from the command to a first screen with all its pictures: {times:.0?}");
    let worst_frames = [("scrolling", SCROLL), ("searching", TYPE)].map(|(name, steps)| {
        let mut frames: Vec<f64> =
            serde_json::from_value(browser.evaluate(&format!("({TIME_FRAMES})({steps})"))).unwrap();
        frames.sort_by(f64::total_cmp);
        let [median, nearly_all, worst] = [50, 99, 100].map(|percent| frames[(frames.len() - 1) * percent / 100]);
        println!("{name}: a frame takes {median:.0} ms, 99% at most {nearly_all:.0} ms, and the worst {worst:.0} ms");
        worst
    });
    assert!(times.iter().all(|time| *time <= MAX_FIRST_SCREEN), "the first screen is late");
    assert!(worst_frames.iter().all(|time| time.round() <= MAX_FRAME_MILLISECONDS), "it stutters");
}

/// Each run has a new picker, whose new address leaves the browser's cache cold.
fn time_first_screen(desktop: &Desktop, browser: &mut Browser) -> (Duration, Picker) {
    browser.call("Page.navigate", json!({"url": "about:blank"}));
    std::thread::sleep(Duration::from_secs(2));
    let began = Instant::now();
    let picker = Picker::start(desktop);
    browser.call("Page.navigate", json!({"url": picker.address}));
    wait_until("the first screen", || browser.evaluate(HAS_FIRST_SCREEN) == true);
    (began.elapsed(), picker)
}

fn add_wallpaper(desktop: &Desktop, number: u32) {
    let level = |x: u32, y: u32, channel: u32| ((x * (number % 7 + channel)) ^ (y * channel + number)) as u8;
    let picture = RgbaImage::from_fn(160, 90, |x, y| [level(x, y, 1), level(x, y, 2), level(x, y, 3), 255].into());
    let project = json!({"title": format!("{} {number}", ["Hill", "River", "Harbour"][number as usize % 3]), "file": "picture.png"});
    let write = |name: &str, bytes: &[u8]| desktop.write(&[(&format!("scenes/{number}/{name}"), bytes)]);
    write("project.json", project.to_string().as_bytes());
    write("picture.png", &walld_fixtures::png(&picture));
    (2..FILES_EACH).for_each(|file| write(&format!("materials/{file}.json"), b"{}"));
}
