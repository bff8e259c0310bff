//! Draws frames on the GPU, and presents them through a swapchain or by reading them back.

use std::sync::Arc;

use anyhow::Result;
use image::RgbaImage;
use walld_display::{PixelBuffer, Surface};
use walld_render::{GpuFault, GpuResources, OutgoingFrame, OutputRenderer, Reuse, Swapchain, Viewport};
use walld_scene::DrawList;

use super::FrameCallback;
use super::read_back::ReadBack;
use super::swapchain_policy::SwapchainPolicy;

/// All that one frame is drawn from.
pub struct GpuFrame<'a> {
    pub resources: &'a GpuResources,
    pub draw_list: &'a DrawList,
    pub viewport: &'a Viewport,
    /// What a transition still shows of the scene before.
    pub outgoing: Option<&'a mut OutgoingFrame>,
    pub time: f64,
}

pub struct GpuPresenter {
    swapchain: Option<Swapchain>,
    /// Takes the frames while there is no swapchain.
    read_back: ReadBack,
    renderer: OutputRenderer,
}

impl GpuPresenter {
    pub fn new(frame: &GpuFrame) -> Result<Self> {
        let renderer = OutputRenderer::new(frame.resources.gpu().clone(), frame.viewport.size, Reuse::On)?;
        Ok(Self { swapchain: None, read_back: ReadBack::default(), renderer })
    }

    /// Returns whether this presenter has the frame's size and device.
    pub fn fits(&self, frame: &GpuFrame) -> bool {
        self.renderer.size() == frame.viewport.size && Arc::ptr_eq(self.renderer.gpu(), frame.resources.gpu())
    }

    pub fn has_swapchain(&self) -> bool {
        self.swapchain.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.renderer.gpu().is_busy()
    }

    pub fn invalidate(&mut self) {
        self.renderer.invalidate();
    }

    /// Returns the last frame. With a swapchain, this waits for the GPU.
    pub fn snapshot(&self) -> Result<RgbaImage> {
        match self.read_back.on_screen() {
            Some(buffer) => Ok(buffer.read()?),
            None => self.renderer.read(),
        }
    }

    /// Returns the shared memory that is on screen, unless a swapchain's image is.
    pub fn into_buffer(self) -> Option<PixelBuffer> {
        self.read_back.into_on_screen()
    }

    /// Drops the swapchain, if there is one, and presents its last frame again through shared memory.
    pub fn leave_swapchain(&mut self, surface: &dyn Surface) -> Result<()> {
        if self.swapchain.take().is_none() {
            return Ok(());
        }
        self.read_back.present(surface, &self.renderer, FrameCallback::Skip)
    }

    /// Returns false if no pixel changed, and nothing was presented.
    pub fn present(
        &mut self,
        surface: &dyn Surface,
        frame: GpuFrame,
        mirror: Option<&Self>,
        policy: &mut SwapchainPolicy,
    ) -> Result<bool> {
        let GpuFrame { resources, draw_list, viewport, outgoing, time } = frame;
        let is_copied = outgoing.is_none()
            && mirror.is_some_and(|mirror| self.renderer.copy_from_mirror(&mirror.renderer, viewport));
        if !is_copied && !self.renderer.draw(resources, draw_list, viewport, outgoing)? {
            return Ok(false);
        }
        let wants_swapchain = policy.record_frame(time) && self.renderer.gpu().gains_from_swapchain();
        match self.present_by_swapchain(surface, wants_swapchain) {
            Ok(true) => {
                policy.retries.record_success(time);
                self.read_back = ReadBack::default();
                return Ok(true);
            }
            Ok(false) => {}
            Err(error) => {
                policy.retries.record_failure(time);
                self.swapchain = None;
                if error.is::<GpuFault>() {
                    return Err(error);
                }
                tracing::warn!("{error:#}; frames go through shared memory for now");
            }
        }
        self.read_back.present(surface, &self.renderer, FrameCallback::Request)?;
        Ok(true)
    }

    /// Returns false if there is no swapchain, and none is to be made.
    fn present_by_swapchain(&mut self, surface: &dyn Surface, may_create: bool) -> Result<bool> {
        if self.swapchain.is_none()
            && may_create
            && let Some(window) = surface.window_handle(self.renderer.size())
        {
            self.swapchain = Some(Swapchain::new(&self.renderer, window)?);
        }
        let Some(swapchain) = &mut self.swapchain else { return Ok(false) };
        swapchain.present(&self.renderer, || {
            surface.prepare_swapchain_present();
            surface.request_frame();
        })?;
        Ok(true)
    }
}
