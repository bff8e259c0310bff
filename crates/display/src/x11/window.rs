//! Creates the window that shows the wallpaper on one monitor.

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::properties::{WmHints, WmSizeHints, WmSizeHintsSpecification};
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ClipOrdering, ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, PropMode, StackMode, Window,
    WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::server::Server;
use crate::output::LogicalArea;

/// The value of `_NET_WM_DESKTOP` for a window that is on every workspace.
pub const ALL_DESKTOPS: u32 = u32::MAX;
/// The first word says that only the third counts, which lists the decorations.
const NO_DECORATIONS: [u32; 5] = [2, 0, 0, 0, 0];

/// Returns whether the window manager knows desktop windows. i3 would tile one, so there the window bypasses the
/// manager. That is no choice elsewhere, since Mutter and KWin draw such a window over all others.
pub fn can_be_managed(server: &Server) -> Result<bool> {
    let supported = server.property(server.root, server.atoms._NET_SUPPORTED)?.words();
    Ok(supported.contains(&server.atoms._NET_WM_WINDOW_TYPE_DESKTOP))
}

/// The window is not mapped yet, and lets all input through.
pub fn create(server: &Server, area: LogicalArea, is_managed: bool) -> Result<Window> {
    let connection = &server.connection;
    let window = connection.generate_id()?;
    let attributes = CreateWindowAux::new()
        .override_redirect(u32::from(!is_managed))
        .event_mask(EventMask::VISIBILITY_CHANGE | EventMask::EXPOSURE | EventMask::STRUCTURE_NOTIFY);
    let (corner, size) = (area.corner.as_i16vec2(), area.size.as_u16vec2());
    connection.create_window(
        x11rb::COPY_DEPTH_FROM_PARENT,
        window,
        server.root,
        corner.x,
        corner.y,
        size.x,
        size.y,
        0,
        WindowClass::INPUT_OUTPUT,
        x11rb::COPY_FROM_PARENT,
        &attributes,
    )?;
    let_input_through(server, window)?;
    set_hints(server, window, area)?;
    if !is_managed {
        connection.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::BELOW))?;
    }
    Ok(window)
}

/// Openbox passes this on to the frame that it puts around a window, but only if it is set after the frame is made.
pub fn let_input_through(server: &Server, window: Window) -> Result<()> {
    server.connection.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[])?;
    Ok(())
}

/// Compositors read these too, to spare the window their shadows and fades.
fn set_hints(server: &Server, window: Window, area: LogicalArea) -> Result<()> {
    let Server { connection, atoms, .. } = server;
    connection.change_property8(PropMode::REPLACE, window, AtomEnum::WM_CLASS, AtomEnum::STRING, b"walld\0walld\0")?;
    connection.change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, b"walld")?;
    let states = [atoms._NET_WM_STATE_STICKY, atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER];
    for (name, kind, words) in [
        (atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM.into(), &[atoms._NET_WM_WINDOW_TYPE_DESKTOP][..]),
        (atoms._NET_WM_STATE, AtomEnum::ATOM.into(), &states),
        (atoms._NET_WM_DESKTOP, AtomEnum::CARDINAL.into(), &[ALL_DESKTOPS]),
        (atoms._NET_WM_PID, AtomEnum::CARDINAL.into(), &[std::process::id()]),
        (atoms._GTK_FRAME_EXTENTS, AtomEnum::CARDINAL.into(), &[0; 4]),
        (atoms._MOTIF_WM_HINTS, atoms._MOTIF_WM_HINTS, &NO_DECORATIONS),
    ] {
        connection.change_property32(PropMode::REPLACE, window, name, kind, words)?;
    }
    WmHints { input: Some(false), ..WmHints::new() }.set(connection, window)?;
    let placement = WmSizeHints {
        position: Some((WmSizeHintsSpecification::UserSpecified, area.corner.x, area.corner.y)),
        min_size: Some(area.size.into()),
        max_size: Some(area.size.into()),
        ..WmSizeHints::new()
    };
    placement.set_normal_hints(connection, window)?;
    Ok(())
}
