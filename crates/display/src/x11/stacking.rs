//! Keeps the wallpaper below a desktop of icons that lets it through, and above one that does not.

use anyhow::Result;
use walld_base::options::StackingLayer;
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, StackMode, Window};

use super::clients::ALPHA_DEPTH;
use super::server::Server;

/// A window manager obeys a pager where it may ignore an application.
const FROM_PAGER: u32 = 2;

#[derive(Default)]
pub struct Stacking {
    /// The order of the desktop windows at the last look, and whether there was a compositor. A window manager that
    /// refuses a request is not asked again.
    last_seen: (Vec<Window>, bool),
    /// The class of the desktop window that the wallpaper hides although it is meant to lie below.
    pub hidden_desktop: Option<String>,
}

impl Stacking {
    /// Asks the window manager to move each of walld's windows that is out of place.
    pub fn update(&mut self, server: &Server, own: &[(Window, StackingLayer)]) -> Result<()> {
        let order = desktop_windows(server)?;
        let has_compositor = server.has_compositor()?;
        if std::mem::replace(&mut self.last_seen, (order.clone(), has_compositor)) == self.last_seen {
            return Ok(());
        }
        let is_opaque = |&window: &Window| {
            let geometry = server.connection.get_geometry(window).ok().and_then(|request| request.reply().ok());
            geometry.is_some_and(|geometry| geometry.depth != ALPHA_DEPTH || !has_compositor)
        };
        let others: Vec<_> = order.iter().copied().filter(|window| own.iter().all(|(own, _)| own != window)).collect();
        let top_opaque = others.iter().copied().rfind(is_opaque);

        self.hidden_desktop = None;
        for &(window, layer) in own.iter().filter(|(window, _)| order.contains(window)) {
            let wanted_below = if layer == StackingLayer::Bottom { others.last().copied() } else { top_opaque };
            let below =
                order.iter().copied().take_while(|&other| other != window).filter(|it| others.contains(it)).last();
            if below != wanted_below {
                restack(server, window, wanted_below)?;
            }
            if let (StackingLayer::Background, Some(hidden)) = (layer, top_opaque) {
                self.hidden_desktop = Some(server.property(hidden, AtomEnum::WM_CLASS)?.class());
            }
        }
        Ok(())
    }
}

/// Returns the windows of the desktop type from the bottom up. They lie below all others.
fn desktop_windows(server: &Server) -> Result<Vec<Window>> {
    let mut windows = Vec::new();
    for window in server.property(server.root, server.atoms._NET_CLIENT_LIST_STACKING)?.words() {
        let types = server.property(window, server.atoms._NET_WM_WINDOW_TYPE)?.words();
        if !types.contains(&server.atoms._NET_WM_WINDOW_TYPE_DESKTOP) {
            break;
        }
        windows.push(window);
    }
    Ok(windows)
}

/// Puts a window just above another, or else at the very bottom.
fn restack(server: &Server, window: Window, above: Option<Window>) -> Result<()> {
    let (sibling, mode) = above.map_or((x11rb::NONE, StackMode::BELOW), |sibling| (sibling, StackMode::ABOVE));
    let message =
        ClientMessageEvent::new(32, window, server.atoms._NET_RESTACK_WINDOW, [FROM_PAGER, sibling, mode.into(), 0, 0]);
    let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
    server.connection.send_event(false, server.root, to_manager, message)?;
    Ok(())
}
