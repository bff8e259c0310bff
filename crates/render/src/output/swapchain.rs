//! Presents an output's frame on a window.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use walld_base::rect::Rect;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureUsages};

use super::renderer::OutputRenderer;
use crate::gpu::{Gpu, format};

pub struct Swapchain {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the last present reached the window, so that the next needs to report only its damage.
    is_current: bool,
    gpu: Arc<Gpu>,
}

impl Swapchain {
    /// Creates a swapchain with the size and the device of `renderer`.
    pub fn new(
        renderer: &OutputRenderer,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Self> {
        let gpu = renderer.gpu().clone();
        let size = renderer.size();
        let surface = gpu.instance.create_surface(window).context("cannot draw on the compositor's surface")?;
        let cannot_present =
            || format!("{} cannot present to this compositor; set `gpu` to another adapter", gpu.name());
        let mut config = surface.get_default_config(&gpu.adapter, size.x, size.y).with_context(cannot_present)?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let best_format = format::SWAPCHAIN.into_iter().find(|format| offered.formats.contains(format));
        config.format = best_format.with_context(cannot_present)?;
        // walld paces frames with its own frame callbacks. Fifo would wait for the driver's too, and those never come
        // while the surface is hidden.
        if offered.present_modes.contains(&PresentMode::Mailbox) {
            config.present_mode = PresentMode::Mailbox;
        }
        if config.format == format::DISPLAY && offered.usages.contains(TextureUsages::COPY_DST) {
            config.usage |= TextureUsages::COPY_DST;
        }
        surface.configure(&gpu.device, &config);
        Ok(Self { surface, config, is_current: false, gpu })
    }

    /// Presents the renderer's frame. `before_commit` is called once nothing can fail, for the requests that must reach
    /// the compositor with this frame.
    pub fn present(&mut self, renderer: &OutputRenderer, before_commit: impl FnOnce()) -> Result<()> {
        let was_current = std::mem::take(&mut self.is_current);
        let mut acquired = self.surface.get_current_texture();
        let was_outdated = matches!(acquired, CurrentSurfaceTexture::Outdated);
        if was_outdated {
            self.surface.configure(&self.gpu.device, &self.config);
            acquired = self.surface.get_current_texture();
        }
        let (CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image)) = acquired else {
            bail!("the surface gave no buffer to draw in ({acquired:?})");
        };

        // A swapchain image does not keep its old contents, so it always gets the whole frame.
        renderer.write_to(&image.texture);

        before_commit();
        if was_current && !was_outdated {
            let damage: Vec<_> = renderer.damage().iter().map(to_wgpu_rect).collect();
            self.gpu.queue.present_with_damage(image, &damage);
        } else {
            self.gpu.queue.present(image);
        }
        self.is_current = true;
        Ok(())
    }
}

fn to_wgpu_rect(rect: &Rect) -> wgpu::Rect<u32> {
    wgpu::Rect { x: rect.min.x, y: rect.min.y, w: rect.size().x, h: rect.size().y }
}
