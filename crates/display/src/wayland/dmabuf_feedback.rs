//! Finds out which GPU the compositor draws with, from its dmabuf feedback.

use smithay_client_toolkit::dmabuf::{DmabufFeedback, DmabufHandler, DmabufState};
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::{Connection, QueueHandle};
use wayland_protocols::wp::linux_dmabuf::zv1::client::zwp_linux_buffer_params_v1::ZwpLinuxBufferParamsV1;
use wayland_protocols::wp::linux_dmabuf::zv1::client::zwp_linux_dmabuf_feedback_v1::ZwpLinuxDmabufFeedbackV1;

use super::state::State;
use crate::event::Event;
use crate::gpu::pci_address;

/// Asks for the feedback. A compositor without version 4 of linux-dmabuf never names its GPU.
pub fn subscribe(state: &State) {
    state.dmabuf.get_default_feedback(&state.queue).ok();
}

/// walld creates no dma-bufs itself, so only the feedback matters.
impl DmabufHandler for State {
    fn dmabuf_state(&mut self) -> &mut DmabufState {
        &mut self.dmabuf
    }

    fn dmabuf_feedback(
        &mut self,
        _: &Connection,
        _: &QueueHandle<Self>,
        _: &ZwpLinuxDmabufFeedbackV1,
        feedback: DmabufFeedback,
    ) {
        self.events.extend(pci_address(feedback.main_device()).map(Event::Gpu));
    }

    fn created(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &ZwpLinuxBufferParamsV1, _: WlBuffer) {}
    fn failed(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &ZwpLinuxBufferParamsV1) {}
    fn released(&mut self, _: &Connection, _: &QueueHandle<Self>, _: &WlBuffer) {}
}
