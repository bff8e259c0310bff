//! The files that people really have, made with the tools that people make them with.

mod desktops;
mod packages;
mod pictures;
mod videos;

use std::path::PathBuf;

use image::RgbImage;
use tempfile::TempDir;
use walld_fixtures::{card, card_difference, folder, write_files};

use crate::desktop::{Desktop, WALLD, command_in, failed, succeeded};

const BACKDROP: [u8; 3] = [0x30, 0x60, 0xc0];
/// A quarter of this colour over the backdrop gives the second.
const GLASS: ([u8; 4], [u8; 3]) = ([230, 130, 40, 64], [94, 105, 154]);

/// A home folder with no desktop, which holds the cards from `0.png` to `7.png`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let [red, green, blue] = BACKDROP;
        let config = format!("theme.backdrop = '#{red:02x}{green:02x}{blue:02x}'");
        let home = Self(folder(&[("config/walld/config.toml", config.as_bytes())]));
        for number in 0..8 {
            card(number).save(home.path(&format!("{number}.png"))).unwrap();
        }
        image::RgbaImage::from_pixel(128, 96, GLASS.0.into()).save(home.path("glass.png")).unwrap();
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        write_files(self.0.path(), &[(name, bytes)]);
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    fn shell(&self, line: &str) {
        succeeded(&command_in(&self.0, "sh").args(["-c", line]).output().unwrap());
    }

    /// `arguments` is a scene, and any options. The frame has the card's size unless they give another.
    fn try_render(&self, arguments: &str) -> std::process::Output {
        let mut walld = command_in(&self.0, WALLD);
        walld.args(["render", "-o", "shown.png"]).args(arguments.split(' '));
        for (option, default) in [("--size", "128x96"), ("--fit", "stretch"), ("--time", "0")] {
            walld.args([option, default].into_iter().filter(|_| !arguments.contains(option)));
        }
        walld.output().unwrap()
    }

    #[track_caller]
    fn render(&self, arguments: &str) -> RgbImage {
        succeeded(&self.try_render(arguments));
        image::open(self.path("shown.png")).unwrap().into_rgb8()
    }

    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        failed(&self.try_render(arguments))
    }

    #[track_caller]
    fn assert_shows(&self, arguments: &str, expected: &RgbImage, tolerance: u8) {
        let difference = card_difference(&self.render(arguments), expected);
        assert!(difference <= tolerance, "{arguments} is off by {difference}");
    }

    /// Asserts that a file shows the eight cards at four a second, and loops.
    #[track_caller]
    fn assert_plays(&self, name: &str) {
        for (time, number) in [(0.125, 0), (0.875, 3), (1.875, 7), (2.125, 0), (3.375, 5)] {
            self.assert_shows(&format!("{name} --time {time}"), &card(number), 8);
        }
    }
}

fn flat(color: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(8, 6, color.into())
}

#[track_caller]
fn wait_for_card(desktop: &Desktop, output: &str, expected: &RgbImage) {
    desktop.wait_for_image(output, |image| card_difference(image, expected) <= 8);
}

fn card_png(number: usize) -> Vec<u8> {
    walld_fixtures::png(&image::DynamicImage::from(card(number)).into_rgba8())
}
