//! The connection to the X server, and the facts about it that never change.

use anyhow::{Context, Result};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::cookie::Cookie;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::dri3::ConnectionExt as _;
use x11rb::protocol::randr::{self, ConnectionExt as _};
use x11rb::protocol::render::{ConnectionExt as _, PictType, Pictformat};
use x11rb::protocol::shm::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, GetPropertyReply, Screen, Window};
use x11rb::protocol::{render, shape};
use x11rb::rust_connection::RustConnection;

use crate::backend::MissingProtocol;
use crate::gpu::pci_address;

/// The depth of a [`PixelBuffer`](crate::PixelBuffer).
pub const BUFFER_DEPTH: u8 = 24;
/// No property that walld reads is longer than this many words.
const MAX_PROPERTY_WORDS: u32 = 1 << 16;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        EDID,
        ESETROOT_PMAP_ID,
        _GTK_FRAME_EXTENTS,
        _MOTIF_WM_HINTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_CURRENT_DESKTOP,
        _NET_FRAME_EXTENTS,
        _NET_RESTACK_WINDOW,
        _NET_SHOWING_DESKTOP,
        _NET_SUPPORTED,
        _NET_WM_DESKTOP,
        _NET_WM_OPAQUE_REGION,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_SKIP_PAGER,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_STATE_STICKY,
        _NET_WM_WINDOW_OPACITY,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
        _WALLD_FRAME_DONE,
        _XROOTPMAP_ID,
    }
}

pub struct Server {
    pub connection: RustConnection,
    pub screen_number: usize,
    pub root: Window,
    pub atoms: Atoms,
    pub buffer_format: Pictformat,
    pub screen_format: Pictformat,
    /// A compositor owns this selection.
    compositor_selection: Atom,
}

/// A property that has been asked for.
pub struct Property<'a>(Cookie<'a, RustConnection, GetPropertyReply>);

impl Property<'_> {
    /// A missing property, and one of a window that is gone, has no words.
    pub fn words(self) -> Vec<u32> {
        self.0.reply().ok().and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
    }

    pub fn first_word(self) -> Option<u32> {
        self.words().first().copied()
    }

    /// Returns the second of the two names in `WM_CLASS`, which is the program's.
    pub fn class(self) -> String {
        let bytes = self.0.reply().map(|reply| reply.value).unwrap_or_default();
        String::from_utf8_lossy(bytes.split(|&byte| byte == 0).nth(1).unwrap_or_default()).into()
    }
}

impl Server {
    pub fn connect() -> Result<Option<Self>> {
        let Ok((connection, screen_number)) = RustConnection::connect(None) else { return Ok(None) };
        let has = |extension| connection.extension_information(extension).is_ok_and(|found| found.is_some());
        // A window there would lie over the compositor's own.
        if has("XWAYLAND") {
            return Ok(None);
        }
        for extension in
            [randr::X11_EXTENSION_NAME, render::X11_EXTENSION_NAME, shape::X11_EXTENSION_NAME, shm::X11_EXTENSION_NAME]
        {
            if !has(extension) {
                return Err(MissingProtocol(extension).into());
            }
        }
        let randr = connection.randr_query_version(1, 5)?.reply()?;
        if (randr.major_version, randr.minor_version) < (1, 5) {
            return Err(MissingProtocol("RandR 1.5").into());
        }
        let shm = connection.shm_query_version()?.reply()?;
        if (shm.major_version, shm.minor_version) < (1, 2) {
            return Err(MissingProtocol("MIT-SHM 1.2").into());
        }
        let screen = &connection.setup().roots[screen_number];
        let (buffer_format, screen_format) =
            picture_formats(&connection, screen)?.context("the X server cannot show 24-bit pictures")?;
        let selection = format!("_NET_WM_CM_S{screen_number}");
        let compositor_selection = connection.intern_atom(false, selection.as_bytes())?.reply()?.atom;
        let (root, atoms) = (screen.root, Atoms::new(&connection)?.reply()?);
        Ok(Some(Self { connection, screen_number, root, atoms, buffer_format, screen_format, compositor_selection }))
    }

    pub fn screen(&self) -> &Screen {
        &self.connection.setup().roots[self.screen_number]
    }

    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Result<Property<'_>> {
        Ok(Property(self.connection.get_property(false, window, name, AtomEnum::ANY, 0, MAX_PROPERTY_WORDS)?))
    }

    /// Without a compositor no window is translucent.
    pub fn has_compositor(&self) -> Result<bool> {
        Ok(self.connection.get_selection_owner(self.compositor_selection)?.reply()?.owner != x11rb::NONE)
    }

    /// Returns the PCI address of the GPU that the server draws with, if it has one and DRI3.
    pub fn gpu(&self) -> Option<String> {
        let node = self.connection.dri3_open(self.root, x11rb::NONE).ok()?.reply().ok()?.device_fd;
        pci_address(rustix::fs::fstat(node).ok()?.st_rdev)
    }
}

/// Returns the Render formats of a buffer and of the screen.
fn picture_formats(connection: &RustConnection, screen: &Screen) -> Result<Option<(Pictformat, Pictformat)>> {
    let reply = connection.render_query_pict_formats()?.reply()?;
    let of_buffer = reply.formats.iter().find(|format| {
        let is_xrgb = (format.direct.red_shift, format.direct.red_mask, format.direct.alpha_mask) == (16, 0xff, 0);
        format.type_ == PictType::DIRECT && format.depth == BUFFER_DEPTH && is_xrgb
    });
    let mut visuals = reply.screens.iter().flat_map(|screen| &screen.depths).flat_map(|depth| &depth.visuals);
    let of_screen = visuals.find(|visual| visual.visual == screen.root_visual);
    Ok(of_buffer.zip(of_screen).map(|(buffer, screen)| (buffer.id, screen.format)))
}

pub fn is_disconnection(error: &anyhow::Error) -> bool {
    error.is::<ConnectionError>() || matches!(error.downcast_ref(), Some(ReplyError::ConnectionError(_)))
}
