//! Post-processes a picture in main memory.

use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use walld_base::anim::Lerp;
use walld_base::options::{BarFill, ColorFilters};

use super::blur::BlurPlan;
use super::colors::ColorTransform;
use super::plan::PostProcess;
use crate::images::{image_size, resize, resize_part};

impl PostProcess {
    /// Returns the frame. A flat colour, which is a source of one pixel, stays one pixel.
    pub(crate) fn apply(&self, source: RgbaImage) -> RgbaImage {
        let is_flat = image_size(&source) == UVec2::ONE && self.source.scene_size.is_none();
        let mut frame = if is_flat { self.filtered(source) } else { self.place(source) };
        let ([red, green, blue], opacity) = self.fade;
        if opacity < 1.0 {
            for pixel in frame.pixels_mut() {
                pixel.0 = [red, green, blue, u8::MAX].mix(&pixel.0, opacity.into());
            }
        }
        frame
    }

    fn place(&self, source: RgbaImage) -> RgbaImage {
        let mut frame = self.bars(&source);
        let size = image_size(&source);
        let picture = match BlurPlan::new(size, self.look.blur) {
            Some(plan) => resize(&self.filtered(blurred(&source, &plan)), size, FilterType::Bilinear),
            None => self.filtered(source),
        };
        let sources_along = |axis: usize| -> Vec<Option<u32>> {
            let side = size[axis] as f32;
            let source_of = |index| {
                let at = self.to_source.transform_point2(Vec2::splat(index as f32 + 0.5))[axis].floor();
                let at = if self.repeats { at.rem_euclid(side) } else { at };
                (0.0..side).contains(&at).then_some(at as u32)
            };
            (0..self.size[axis]).map(source_of).collect()
        };
        let columns = sources_along(0);
        for (row, y) in frame.rows_mut().zip(sources_along(1)) {
            for (pixel, &x) in row.zip(&columns) {
                if let Some(at) = x.zip(y) {
                    *pixel = picture[at];
                }
            }
        }
        frame
    }

    /// Returns a frame that is all bars.
    fn bars(&self, source: &RgbaImage) -> RgbaImage {
        let Some(plan) = self.fill_blur().and_then(|blur| BlurPlan::new(image_size(source), blur)) else {
            let color = match self.look.fill {
                BarFill::Color([red, green, blue]) => Rgba([red, green, blue, u8::MAX]),
                BarFill::Blur => self.filtered(resize(source, UVec2::ONE, FilterType::Box))[(0, 0)],
            };
            return RgbaImage::from_pixel(self.size.x, self.size.y, color);
        };
        let small = self.filtered(blurred(source, &plan));
        let shrinking = image_size(&small).as_vec2() / image_size(source).as_vec2();
        let [a, b] = [Vec2::ZERO, self.size.as_vec2()].map(|corner| self.to_fill.transform_point2(corner) * shrinking);
        let mut frame = resize_part(&small, a.min(b), a.max(b), self.size, FilterType::Bilinear);
        if a.x > b.x {
            image::imageops::flip_horizontal_in_place(&mut frame);
        }
        if a.y > b.y {
            image::imageops::flip_vertical_in_place(&mut frame);
        }
        frame
    }

    fn filtered(&self, mut image: RgbaImage) -> RgbaImage {
        if self.look.colors != ColorFilters::default() {
            let transform = ColorTransform::new(self.look.colors);
            for pixel in image.pixels_mut() {
                pixel.0 = transform.apply(pixel.0);
            }
        }
        image
    }
}

/// The result has the plan's smallest size.
fn blurred(image: &RgbaImage, plan: &BlurPlan) -> RgbaImage {
    let shrunk = plan.halvings.last().map(|&size| resize(image, size, FilterType::Box));
    image::imageops::blur(shrunk.as_ref().unwrap_or(image), plan.deviation)
}
