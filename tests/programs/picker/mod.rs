//! `wallctl ui`, in a real browser against the real daemon.

mod choosing;
mod collecting;
mod guards;
mod tuning;

use image::RgbaImage;

use crate::desktop::Desktop;
use crate::{BLUE, GREEN, RED, flat_png};

/// Adds the pictures `red`, `green` and `blue`, and `halves`, which is twice as wide, red on the left and blue on the right.
fn add_pictures(desktop: &Desktop) {
    let halves = RgbaImage::from_fn(640, 180, |x, _| if x < 320 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }.into());
    desktop.write(&[
        ("scenes/red.png", &flat_png(RED)),
        ("scenes/green.png", &flat_png(GREEN)),
        ("scenes/blue.png", &flat_png(BLUE)),
        ("scenes/halves.png", &walld_fixtures::png(&halves)),
    ]);
}
