//! Reads the pixels of an output back from the compositor.

use std::ops::Range;

use image::RgbImage;

use super::Desktop;
use super::process::wait_for;

/// The coordinates, on both axes, within which labwc draws its cursor.
const CURSOR_AREA: Range<u32> = 90..130;

pub fn with_grim(desktop: &Desktop, output: &str) -> RgbImage {
    let grim =
        desktop.command("grim").args(["-l", "0", "-o", output, "-"]).output().expect("scripts/test installs grim");
    match image::load_from_memory(&grim.stdout) {
        Ok(image) => image.into_rgb8(),
        Err(_) => panic!("grim: {}", String::from_utf8_lossy(&grim.stderr)),
    }
}

impl Desktop {
    /// Returns the pixels of an output, as the compositor has them.
    pub fn screenshot(&self, output: &str) -> RgbImage {
        (self.camera)(self, output)
    }

    /// Waits for a screenshot that matches, and returns it.
    #[track_caller]
    pub fn wait_for_image(&self, output: &str, matches: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for("an image", || {
            let image = self.screenshot(output);
            matches(&image).then_some(image)
        })
    }

    /// Waits until every pixel that no cursor covers has this colour.
    #[track_caller]
    pub fn wait_for_color(&self, output: &str, color: [u8; 3]) {
        let is_cursor = |x, y| self.has_cursor && CURSOR_AREA.contains(&x) && CURSOR_AREA.contains(&y);
        self.wait_for_image(output, |image| {
            image.enumerate_pixels().all(|(x, y, pixel)| pixel.0 == color || is_cursor(x, y))
        });
    }

    /// Waits until the output has changed three times.
    #[track_caller]
    pub fn wait_for_motion(&self, output: &str) {
        let mut previous = self.screenshot(output);
        for _ in 0..3 {
            previous = self.wait_for_image(output, |image| *image != previous);
        }
    }
}
