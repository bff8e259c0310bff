//! Blends the last frame of the previous wallpaper over the new one.

use fast_image_resize::FilterType;
use glam::{UVec2, Vec2};
use image::RgbaImage;
use walld_base::anim::Lerp;
use walld_base::options::{Transition, TransitionKind};

use crate::gpu::Gpu;
use crate::images::{image_size, resize};

/// The width of a moving edge, as a fraction of the distance that it travels.
const FEATHER: f32 = 0.04;

/// The frame that a transition starts from.
pub struct OutgoingFrame {
    image: RgbaImage,
    /// The image on the GPU, with the device that it was uploaded to.
    uploaded: Option<(wgpu::Device, wgpu::Texture)>,
    transition: Transition,
    /// Runs from 0, where only the old frame shows, to 1, where only the new one does.
    pub progress: f32,
}

/// A transition at one moment, on a frame of one size. `old_opacity` in `post.wgsl` reads the same numbers.
///
/// Each pixel has a *turn* from 0 to 1, which is the progress at which the edge passes it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    /// The pixel from which distances are measured.
    origin: [f32; 2],
    /// The direction in which a line moves. It is zero for a circle.
    direction: [f32; 2],
    /// The radians of a wave for each pixel along the line, and its amplitude.
    wave: [f32; 2],
    /// The turn at the origin, and its change for each pixel of distance.
    turn: [f32; 2],
    progress: f32,
    /// This is zero for a fade, which has no edge.
    feather: f32,
    padding: [f32; 2],
}

impl Edge {
    fn old_opacity(&self, pixel: Vec2) -> f32 {
        if self.feather == 0.0 {
            return 1.0 - self.progress;
        }
        let (offset, direction) = (pixel - Vec2::from(self.origin), Vec2::from(self.direction));
        let distance = match self.wave {
            _ if direction == Vec2::ZERO => offset.length(),
            [_, 0.0] => offset.dot(direction),
            [frequency, amplitude] => {
                offset.dot(direction) + amplitude * (frequency * direction.perp_dot(offset)).sin()
            }
        };
        let turn = self.turn[0] + self.turn[1] * distance;
        ((turn - self.progress * (1.0 + self.feather)) / self.feather + 1.0).clamp(0.0, 1.0)
    }

    /// Returns the edge after which nothing is left of the old frame.
    pub(super) fn finished() -> Self {
        Self { progress: 1.0, ..Self::default() }
    }
}

impl OutgoingFrame {
    /// A random transition should have been resolved, since here it always makes the same choices.
    pub fn new(image: RgbaImage, transition: impl Into<Transition>) -> Self {
        Self { image, uploaded: None, transition: transition.into().resolved(0), progress: 0.0 }
    }

    /// Blends this frame over `new` on the CPU. Both are scaled to `size`, which is the output's.
    pub fn composite_over(&mut self, new: &RgbaImage, size: UVec2) -> RgbaImage {
        if image_size(&self.image) != size {
            self.image = resize(&self.image, size, FilterType::Bilinear);
        }
        let edge = self.edge(size);
        let mut blended = if image_size(new) == size { new.clone() } else { resize(new, size, FilterType::Bilinear) };
        for ((x, y, new), old) in blended.enumerate_pixels_mut().zip(self.image.pixels()) {
            let opacity = edge.old_opacity(UVec2::new(x, y).as_vec2() + 0.5);
            if opacity > 0.0 {
                new.0 = new.0.mix(&old.0, opacity.into());
            }
        }
        blended
    }

    pub(super) fn edge(&self, size: UVec2) -> Edge {
        let Transition { kind, angle, position, wave, .. } = self.transition;
        let size = size.as_vec2();
        let fade = Edge { progress: self.progress, ..Edge::default() };
        match kind {
            TransitionKind::Wipe | TransitionKind::Wave => {
                let direction = Vec2::from_angle(angle.to_radians()) * Vec2::new(-1.0, 1.0);
                let amplitude = if kind == TransitionKind::Wave { wave.y } else { 0.0 };
                Edge {
                    origin: (size / 2.0).into(),
                    direction: direction.into(),
                    wave: [wave.x.max(1.0).recip(), amplitude],
                    turn: [0.5, (direction.abs().dot(size) + 2.0 * amplitude).recip()],
                    feather: FEATHER,
                    ..fade
                }
            }
            TransitionKind::Grow | TransitionKind::Outer => {
                let center = position.fraction * size + position.pixels;
                let slope = center.abs().max((size - center).abs()).length().recip();
                let turn = if kind == TransitionKind::Grow { [0.0, slope] } else { [1.0, -slope] };
                Edge { origin: center.into(), turn, feather: FEATHER, ..fade }
            }
            _ => fade,
        }
    }

    /// Uploads the image, unless it is on this device already.
    pub(super) fn texture(&mut self, gpu: &Gpu) -> &wgpu::Texture {
        self.uploaded.take_if(|(device, _)| *device != gpu.device);
        &self.uploaded.get_or_insert_with(|| (gpu.device.clone(), gpu.upload_image(&self.image))).1
    }
}
