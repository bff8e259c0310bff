//! Watches the pointer through XInput's raw events, which takes no input away from any window.

use anyhow::Result;
use glam::IVec2;
use x11rb::protocol::xinput::{ConnectionExt as _, Device, EventMask, XIEventMask};
use x11rb::protocol::xproto::ConnectionExt;

use super::server::Server;

/// The number of the left button in a raw event.
pub const LEFT_BUTTON: u32 = 1;

/// While this is enabled, every movement of the mouse wakes walld. A server without XInput 2.1 reports nothing.
pub fn set_enabled(server: &Server, is_enabled: bool) -> Option<()> {
    server.connection.xinput_xi_query_version(2, 1).ok()?.reply().ok()?;
    let all = XIEventMask::RAW_MOTION | XIEventMask::RAW_BUTTON_PRESS | XIEventMask::RAW_BUTTON_RELEASE;
    let mask =
        EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![if is_enabled { all } else { 0_u32.into() }] };
    server.connection.xinput_xi_select_events(server.root, &[mask]).ok().map(drop)
}

/// A raw event does not say where the pointer is.
pub fn position(server: &Server) -> Result<IVec2> {
    let reply = server.connection.query_pointer(server.root)?.reply()?;
    Ok(IVec2::new(reply.root_x.into(), reply.root_y.into()))
}
