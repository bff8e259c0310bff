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
        let offered = surface.get_capabilities(&gpu.adapter);
        let format = format::SWAPCHAIN.into_iter().find(|format| offered.formats.contains(format));
        let format = format.with_context(|| format!("{} cannot present to this compositor", gpu.name()))?;
        let can_copy = format == format::DISPLAY && offered.usages.contains(TextureUsages::COPY_DST);
        // walld paces frames with its own frame callbacks. Fifo would wait for the driver's too, and those never come
        // while the surface is hidden.
        let has_mailbox = offered.present_modes.contains(&PresentMode::Mailbox);
        let config = wgpu::SurfaceConfiguration {
            usage: TextureUsages::RENDER_ATTACHMENT
                | if can_copy { TextureUsages::COPY_DST } else { TextureUsages::empty() },
            format,
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: size.x,
            height: size.y,
            desired_maximum_frame_latency: 2,
            present_mode: if has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo },
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        surface.configure(&gpu.device, &config);
        gpu.check()?;
        Ok(Self { surface, is_current: false, gpu })
    }

    /// Presents the renderer's frame. `before_commit` makes the requests that must reach the compositor with it.
    ///
    /// After an error the swapchain must be dropped. wgpu does not tell of a present that fails while the device
    /// works, so only a missing frame callback shows that.
    pub fn present(&mut self, renderer: &OutputRenderer, before_commit: impl FnOnce()) -> Result<()> {
        let acquired = self.surface.get_current_texture();
        self.gpu.check()?;
        let (CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image)) = acquired else {
            bail!("the surface gave no buffer to draw in ({acquired:?})");
        };

        // A swapchain image does not keep its old contents, so it always gets the whole frame.
        renderer.write_to(&image.texture);
        self.gpu.check()?;

        before_commit();
        if self.is_current {
            let damage: Vec<_> = renderer.damage().iter().map(to_wgpu_rect).collect();
            self.gpu.queue.present_with_damage(image, &damage);
        } else {
            self.gpu.queue.present(image);
        }
        self.is_current = true;
        Ok(self.gpu.check()?)
    }
}

fn to_wgpu_rect(rect: &Rect) -> wgpu::Rect<u32> {
    wgpu::Rect { x: rect.min.x, y: rect.min.y, w: rect.size().x, h: rect.size().y }
}
