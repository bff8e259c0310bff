//! Shares pixel buffers with the compositor through `wl_shm`.

use std::io;

use glam::UVec2;
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::shm::{Shm, ShmHandler};
use wayland_client::protocol::wl_buffer::{self, WlBuffer};
use wayland_client::protocol::wl_shm::Format;
use wayland_client::{Connection, QueueHandle};

use super::state::{IgnoreEvents, State};
use crate::buffer::{BusyFlag, PixelBuffer};

/// This back end's handle in a [`PixelBuffer`].
pub struct ShmBuffer {
    pub proxy: WlBuffer,
    connection: Connection,
}

/// The protocol allows destroying a buffer before its release, as long as the memory is never written again.
impl Drop for ShmBuffer {
    fn drop(&mut self) {
        self.proxy.destroy();
        // The compositor holds the memory until it hears of this, and no other request may follow for days.
        self.connection.flush().ok();
    }
}

pub fn create_buffer(state: &State, connection: &Connection, size: UVec2) -> io::Result<PixelBuffer> {
    PixelBuffer::new(size, |memfd, len, busy| {
        let [width, height] = size.as_ivec2().to_array();
        let stride = 4 * width;
        let pool = state.shm.wl_shm().create_pool(memfd, len, &state.queue, IgnoreEvents);
        let proxy = pool.create_buffer(0, width, height, stride, Format::Xrgb8888, &state.queue, busy);
        pool.destroy();
        Ok(Box::new(ShmBuffer { proxy, connection: connection.clone() }))
    })
}

impl Dispatch2<WlBuffer, State> for BusyFlag {
    fn event(&self, _: &mut State, _: &WlBuffer, _release: wl_buffer::Event, _: &Connection, _: &QueueHandle<State>) {
        self.clear();
    }
}

impl ShmHandler for State {
    fn shm_state(&mut self) -> &mut Shm {
        &mut self.shm
    }
}
