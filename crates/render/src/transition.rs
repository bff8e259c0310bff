//! A change of scene: the picture that was on screen gives way to the new one under it.

use fast_image_resize::FilterType;
use glam::{UVec2, Vec2, Vec4};
use image::RgbaImage;
use walld_base::anim::Lerp;
use walld_base::options::TransitionKind;

use super::pipeline::QuadData;
use super::resize::{image_size, resize};

/// The width of a moving edge, as a share of its whole way.
const FEATHER: f32 = 0.04;

/// What is left of the old picture.
pub struct OutgoingFrame {
    pub(super) picture: RgbaImage,
    /// The picture on the GPU, once a canvas has put it there.
    pub(super) uploaded: Option<(wgpu::Device, wgpu::BindGroup)>,
    kind: TransitionKind,
    /// From 0, all old, to 1, all new.
    pub progress: f32,
}

impl OutgoingFrame {
    pub fn new(picture: RgbaImage, kind: TransitionKind) -> Self {
        Self { picture, uploaded: None, kind, progress: 0.0 }
    }

    /// Lays it over `new`, on the CPU. `size` is that of the output.
    pub fn over(&mut self, new: &RgbaImage, size: UVec2) -> RgbaImage {
        if image_size(&self.picture) != size {
            self.picture = resize(&self.picture, size, FilterType::Bilinear);
        }
        let mut mixed = if image_size(new) == size { new.clone() } else { resize(new, size, FilterType::Bilinear) };
        for ((x, y, new), old) in mixed.enumerate_pixels_mut().zip(self.picture.pixels()) {
            let share = self.old_share((UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2(), size.as_vec2());
            if share > 0.0 {
                new.0 = new.0.mix(&old.0, share.into());
            }
        }
        mixed
    }

    fn old_share(&self, uv: Vec2, size: Vec2) -> f32 {
        let reach = match self.kind {
            TransitionKind::None | TransitionKind::Fade => return 1.0 - self.progress,
            TransitionKind::Wipe => uv.x,
            TransitionKind::Grow => ((uv * 2.0 - 1.0) * size).length() / size.length(),
        };
        ((reach - self.progress * (1.0 + FEATHER)) / FEATHER + 1.0).clamp(0.0, 1.0)
    }

    pub(super) fn quad(&self, size: UVec2) -> QuadData {
        QuadData::filling(Vec4::new(self.progress, FEATHER, size.x as f32, size.y as f32), [self.kind as u32, 0])
    }
}
