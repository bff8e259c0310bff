//! A virtual pointer for the headless desktop, which has no input devices.

use std::os::unix::net::UnixStream;

use smithay_client_toolkit::reexports::protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use smithay_client_toolkit::reexports::protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;
use smithay_client_toolkit::seat::pointer::BTN_LEFT;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_pointer::ButtonState;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::{Connection, Dispatch, QueueHandle, delegate_noop};

use crate::desktop::Desktop;

pub struct Mouse {
    device: ZwlrVirtualPointerV1,
    connection: Connection,
}

impl Mouse {
    pub fn plug_into(desktop: &Desktop) -> Self {
        let connection = Connection::from_socket(UnixStream::connect(desktop.path("wayland-1")).unwrap()).unwrap();
        let (globals, queue) = registry_queue_init::<Self>(&connection).unwrap();
        let manager: ZwlrVirtualPointerManagerV1 = globals.bind(&queue.handle(), 1..=1, ()).unwrap();
        let device = manager.create_virtual_pointer(None, &queue.handle(), ());
        connection.roundtrip().unwrap();
        Self { device, connection }
    }

    /// Clicks the left button at a point that is given in percent of the desktop's size.
    pub fn click(&self, x: u32, y: u32) {
        self.device.motion_absolute(0, x, y, 100, 100);
        self.device.frame();
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.device.button(0, BTN_LEFT, state);
            self.device.frame();
        }
        self.connection.roundtrip().unwrap();
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Mouse {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Mouse: ZwlrVirtualPointerManagerV1);
delegate_noop!(Mouse: ZwlrVirtualPointerV1);
