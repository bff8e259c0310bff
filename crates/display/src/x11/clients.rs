//! Lists the windows of other programs, from the properties that EWMH defines.

use anyhow::Result;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState, Window as WindowId};

use super::server::Server;
use super::window::ALL_DESKTOPS;
use crate::output::LogicalArea;
use crate::window::{Window, WindowMode};

/// Only a window of this depth has an alpha channel.
pub const ALPHA_DEPTH: u8 = 32;

/// What holds for all windows.
struct Desktop {
    current: Option<u32>,
    is_showing: bool,
    has_compositor: bool,
}

/// Returns the windows and panels that are in view.
pub fn list(server: &Server) -> Result<Vec<Window>> {
    let of_root = |name| server.property(server.root, name);
    let desktop = Desktop {
        current: of_root(server.atoms._NET_CURRENT_DESKTOP)?.first_word(),
        is_showing: of_root(server.atoms._NET_SHOWING_DESKTOP)?.first_word() == Some(1),
        has_compositor: server.has_compositor()?,
    };
    let clients = of_root(server.atoms._NET_CLIENT_LIST)?.words();
    clients.into_iter().filter_map(|id| read_if_in_view(server, id, &desktop).transpose()).collect()
}

/// Every request is sent before any reply is read, so a window takes one round trip.
fn read_if_in_view(server: &Server, id: WindowId, desktop: &Desktop) -> Result<Option<Window>> {
    let Server { connection, atoms, root, .. } = server;
    let attributes = connection.get_window_attributes(id)?;
    let geometry = connection.get_geometry(id)?;
    let corner = connection.translate_coordinates(id, *root, 0, 0)?;
    let class = server.property(id, AtomEnum::WM_CLASS)?;
    let types = server.property(id, atoms._NET_WM_WINDOW_TYPE)?;
    let states = server.property(id, atoms._NET_WM_STATE)?;
    let workspace = server.property(id, atoms._NET_WM_DESKTOP)?;
    let frame = server.property(id, atoms._NET_FRAME_EXTENTS)?;
    let shadow = server.property(id, atoms._GTK_FRAME_EXTENTS)?;
    let opacity = server.property(id, atoms._NET_WM_WINDOW_OPACITY)?;
    let opaque_region = server.property(id, atoms._NET_WM_OPAQUE_REGION)?;
    let (Ok(attributes), Ok(geometry), Ok(corner)) = (attributes.reply(), geometry.reply(), corner.reply()) else {
        return Ok(None);
    };

    let (types, states) = (types.words(), states.words());
    let is_panel = types.contains(&atoms._NET_WM_WINDOW_TYPE_DOCK);
    // A window manager that is a compositor too leaves the windows mapped that it does not show.
    let is_on_workspace = workspace.first_word().is_none_or(|own| own == ALL_DESKTOPS || Some(own) == desktop.current);
    let is_shown = attributes.map_state == MapState::VIEWABLE && !states.contains(&atoms._NET_WM_STATE_HIDDEN);
    let is_desktop = types.contains(&atoms._NET_WM_WINDOW_TYPE_DESKTOP);
    if !is_shown || !is_on_workspace || is_desktop || (desktop.is_showing && !is_panel) {
        return Ok(None);
    }

    let extents = |words: Vec<u32>| <[u32; 4]>::try_from(words).unwrap_or_default().map(|word| i32::from(word as u16));
    let (frame, shadow) = (extents(frame.words()), extents(shadow.words()));
    let [left, right, top, bottom] =
        std::array::from_fn(|side| frame[side] - shadow[side] + i32::from(geometry.border_width));
    let (width, height) = (i32::from(geometry.width) + left + right, i32::from(geometry.height) + top + bottom);
    let has_alpha = geometry.depth == ALPHA_DEPTH && opaque_region.words().is_empty() && !is_panel;
    let is_faded = opacity.first_word().is_some_and(|opacity| opacity != u32::MAX);
    let is_maximized =
        states.contains(&atoms._NET_WM_STATE_MAXIMIZED_HORZ) && states.contains(&atoms._NET_WM_STATE_MAXIMIZED_VERT);
    Ok(Some(Window {
        app_id: class.class(),
        area: LogicalArea::new(i32::from(corner.dst_x) - left, i32::from(corner.dst_y) - top, width, height),
        mode: WindowMode::new(states.contains(&atoms._NET_WM_STATE_FULLSCREEN), is_maximized),
        is_opaque: !(desktop.has_compositor && (has_alpha || is_faded)),
        output: None,
    }))
}
