//! Which GPU the compositor draws with, from its dmabuf feedback.

use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::globals::GlobalList;
use wayland_client::{Connection, QueueHandle};
use wayland_protocols::wp::linux_dmabuf::zv1::client::zwp_linux_dmabuf_feedback_v1::{self, ZwpLinuxDmabufFeedbackV1};
use wayland_protocols::wp::linux_dmabuf::zv1::client::zwp_linux_dmabuf_v1::ZwpLinuxDmabufV1;

use super::{Event, Shell, Unheard};

pub fn ask(globals: &GlobalList, queue: &QueueHandle<Shell>) {
    if let Ok(dmabuf) = globals.bind::<ZwpLinuxDmabufV1, _, _>(queue, 4..=4, Unheard) {
        dmabuf.get_default_feedback(queue, MainDevice);
    }
}

struct MainDevice;

impl Dispatch2<ZwpLinuxDmabufFeedbackV1, Shell> for MainDevice {
    fn event(
        &self,
        shell: &mut Shell,
        _: &ZwpLinuxDmabufFeedbackV1,
        event: zwp_linux_dmabuf_feedback_v1::Event,
        _: &Connection,
        _: &QueueHandle<Shell>,
    ) {
        if let zwp_linux_dmabuf_feedback_v1::Event::MainDevice { device } = event {
            shell.events.extend(pci_address(&device).map(Event::Gpu));
        }
    }
}

/// From the bytes of a `dev_t` to a name such as `0000:03:00.0`.
fn pci_address(device: &[u8]) -> Option<String> {
    let device = rustix::fs::Dev::from_ne_bytes(device.try_into().ok()?);
    let link = format!("/sys/dev/char/{}:{}/device", rustix::fs::major(device), rustix::fs::minor(device));
    Some(std::fs::read_link(link).ok()?.file_name()?.to_str()?.into())
}
