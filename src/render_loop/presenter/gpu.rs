//! Draws frames on the GPU, and presents them through a swapchain or by reading them back.

use std::sync::Arc;

use anyhow::Result;
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_display::{PixelBuffer, Surface};
use walld_render::{GpuResources, OutgoingFrame, OutputRenderer, Reuse, Swapchain, Viewport};
use walld_scene::DrawList;

use super::target::PresentTarget;

/// All that one frame is drawn from.
pub struct GpuFrame<'a> {
    pub resources: &'a GpuResources,
    pub draw_list: &'a DrawList,
    pub viewport: &'a Viewport,
    /// What a transition still shows of the scene before.
    pub outgoing: Option<&'a mut OutgoingFrame>,
}

pub struct GpuPresenter {
    route: Route,
    renderer: OutputRenderer,
}

enum Route {
    Swapchain(Box<Swapchain>),
    /// The surface has no window handle, so each frame is copied to shared memory.
    ReadBack {
        on_screen: Option<PixelBuffer>,
    },
}

impl GpuPresenter {
    pub fn new(surface: &dyn Surface, frame: &GpuFrame) -> Result<Self> {
        let renderer = OutputRenderer::new(frame.resources.gpu().clone(), frame.viewport.size, Reuse::On)?;
        let route = match surface.window_handle() {
            Some(window) => Route::Swapchain(Box::new(Swapchain::new(&renderer, window)?)),
            None => Route::ReadBack { on_screen: None },
        };
        Ok(Self { route, renderer })
    }

    /// Returns whether this presenter has the frame's size and device.
    pub fn fits(&self, frame: &GpuFrame) -> bool {
        self.renderer.size() == frame.viewport.size && Arc::ptr_eq(self.renderer.gpu(), frame.resources.gpu())
    }

    pub fn is_busy(&self) -> bool {
        self.renderer.gpu().is_usable() && !self.renderer.gpu().is_idle()
    }

    pub fn invalidate(&mut self) {
        self.renderer.invalidate();
    }

    /// Waits for the GPU, and copies the last frame from it. This blocks the render thread.
    pub fn read_back(&self) -> Result<RgbaImage> {
        self.renderer.read()
    }

    /// Returns false if no pixel changed, and nothing was presented.
    pub fn present(&mut self, mut target: PresentTarget, frame: GpuFrame, mirror: Option<&Self>) -> Result<bool> {
        let GpuFrame { resources, draw_list, viewport, outgoing } = frame;
        let is_copied = outgoing.is_none()
            && mirror.is_some_and(|mirror| self.renderer.copy_from_mirror(&mirror.renderer, viewport));
        if !is_copied && !self.renderer.draw(resources, draw_list, viewport, outgoing)? {
            return Ok(false);
        }
        match &mut self.route {
            Route::Swapchain(swapchain) => swapchain.present(&self.renderer, || {
                target.surface.prepare_swapchain_present();
                target.surface.request_frame();
            })?,
            Route::ReadBack { on_screen } => {
                let buffer = target.upload(self.renderer.read()?)?;
                target.surface.request_frame();
                target.surface.present(&buffer, None, Rect::from_size(viewport.size));
                *on_screen = Some(buffer);
            }
        }
        Ok(true)
    }
}
