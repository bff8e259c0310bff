//! Puts a kept frame on a window.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use wgpu::util::TextureBlitter;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat, TextureUsages};

use super::pipeline::{FRAME_FORMAT, whole_view};
use super::{Gpu, OutputRenderer};

pub struct Swapchain {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// For a surface that cannot take a plain copy of the frame.
    blitter: Option<TextureBlitter>,
    /// The last present reached the window, so the next need only tell what changed.
    is_current: bool,
    gpu: Arc<Gpu>,
}

impl Swapchain {
    pub fn new(
        canvas: &OutputRenderer,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Self> {
        let (gpu, size) = (canvas.gpu.clone(), canvas.size());
        let surface = gpu.instance.create_surface(window).context("cannot draw on the compositor's surface")?;
        let cannot_present =
            || format!("{} cannot present to this compositor; set `gpu` to another adapter", gpu.name());
        let mut config = surface.get_default_config(&gpu.adapter, size.x, size.y).with_context(cannot_present)?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let format =
            [FRAME_FORMAT, TextureFormat::Rgba8Unorm].into_iter().find(|format| offered.formats.contains(format));
        config.format = format.with_context(cannot_present)?;
        // Frames are paced by walld's own callbacks. Fifo would wait for the driver's too, for ever if hidden.
        if offered.present_modes.contains(&PresentMode::Mailbox) {
            config.present_mode = PresentMode::Mailbox;
        }
        let takes_copy = config.format == FRAME_FORMAT && offered.usages.contains(TextureUsages::COPY_DST);
        if takes_copy {
            config.usage |= TextureUsages::COPY_DST;
        }
        surface.configure(&gpu.device, &config);
        let blitter = (!takes_copy).then(|| TextureBlitter::new(&gpu.device, config.format));
        Ok(Self { surface, config, blitter, is_current: false, gpu })
    }

    /// Calls `before_commit` once nothing can fail, for the requests that must go with the frame.
    pub fn present(&mut self, canvas: &OutputRenderer, before_commit: impl FnOnce()) -> Result<()> {
        let was_current = std::mem::take(&mut self.is_current);
        let mut acquired = self.surface.get_current_texture();
        let is_outdated = matches!(acquired, CurrentSurfaceTexture::Outdated);
        if is_outdated {
            self.surface.configure(&self.gpu.device, &self.config);
            acquired = self.surface.get_current_texture();
        }
        let (CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image)) = acquired else {
            bail!("the surface gave no buffer to draw in ({acquired:?})");
        };

        // A swapchain image does not keep its old contents, so it always gets the whole frame.
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        match &self.blitter {
            Some(blitter) => {
                let view = whole_view(&image.texture);
                blitter.copy(&self.gpu.device, &mut encoder, &canvas.frame.target, &view);
            }
            None => encoder.copy_texture_to_texture(
                canvas.frame.texture.as_image_copy(),
                image.texture.as_image_copy(),
                canvas.frame.texture.size(),
            ),
        }
        self.gpu.queue.submit([encoder.finish()]);

        before_commit();
        let rect = |rect: &super::Rect| wgpu::Rect { x: rect.min.x, y: rect.min.y, w: rect.size().x, h: rect.size().y };
        if was_current && !is_outdated {
            self.gpu.queue.present_with_damage(image, &canvas.damage().iter().map(rect).collect::<Vec<_>>());
        } else {
            self.gpu.queue.present(image);
        }
        self.is_current = true;
        Ok(())
    }
}
