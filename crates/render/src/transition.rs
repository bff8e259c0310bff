//! Blends the last frame of the previous wallpaper over the new one, on the CPU or the GPU.

use fast_image_resize::FilterType;
use glam::{UVec2, Vec2, Vec4};
use image::RgbaImage;
use walld_base::anim::Lerp;
use walld_base::options::TransitionKind;

use crate::gpu::{Gpu, QuadInstance};
use crate::images::{image_size, resize};

/// The width of a moving edge, as a fraction of the distance that it travels.
const FEATHER: f32 = 0.04;

/// The frame that a transition starts from.
pub struct OutgoingFrame {
    image: RgbaImage,
    /// The image on the GPU, with the device that it was uploaded to.
    uploaded: Option<(wgpu::Device, wgpu::BindGroup)>,
    kind: TransitionKind,
    /// Runs from 0, where only the old frame shows, to 1, where only the new one does.
    pub progress: f32,
}

impl OutgoingFrame {
    pub fn new(image: RgbaImage, kind: TransitionKind) -> Self {
        Self { image, uploaded: None, kind, progress: 0.0 }
    }

    /// Blends this frame over `new` on the CPU. Both are scaled to `size`, which is the output's.
    pub fn composite_over(&mut self, new: &RgbaImage, size: UVec2) -> RgbaImage {
        if image_size(&self.image) != size {
            self.image = resize(&self.image, size, FilterType::Bilinear);
        }
        let mut blended = if image_size(new) == size { new.clone() } else { resize(new, size, FilterType::Bilinear) };
        for ((x, y, new), old) in blended.enumerate_pixels_mut().zip(self.image.pixels()) {
            let uv = (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
            let opacity = self.opacity_at(uv, size.as_vec2());
            if opacity > 0.0 {
                new.0 = new.0.mix(&old.0, opacity.into());
            }
        }
        blended
    }

    /// `outgoing` in `quad.wgsl` is the same formula for the GPU.
    fn opacity_at(&self, uv: Vec2, size: Vec2) -> f32 {
        let distance = match self.kind {
            TransitionKind::None | TransitionKind::Fade => return 1.0 - self.progress,
            TransitionKind::Wipe => uv.x,
            TransitionKind::Grow => ((uv * 2.0 - 1.0) * size).length() / size.length(),
        };
        ((distance - self.progress * (1.0 + FEATHER)) / FEATHER + 1.0).clamp(0.0, 1.0)
    }

    /// Uploads the image, unless it is on this device already.
    pub(crate) fn upload(&mut self, gpu: &Gpu) {
        if self.uploaded.as_ref().is_none_or(|(device, _)| *device != gpu.device) {
            self.uploaded = Some((gpu.device.clone(), gpu.bind_texture(&gpu.upload_image(&self.image))));
        }
    }

    /// Returns `None` before `upload`.
    pub(crate) fn bind_group(&self) -> Option<&wgpu::BindGroup> {
        self.uploaded.as_ref().map(|(_, group)| group)
    }

    /// Returns the quad that covers a buffer of `size`. Its tint and blend mode carry the transition's parameters.
    pub(crate) fn quad(&self, size: UVec2) -> QuadInstance {
        QuadInstance::fullscreen(Vec4::new(self.progress, FEATHER, size.x as f32, size.y as f32), self.kind as u32)
    }
}
