//! The surface that covers one monitor.
//!
//! X11 has no frame callbacks. After each frame the surface sends itself a message through the server, whose arrival
//! shows that the server has read the buffer and is ready for more.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;
use image::RgbaImage;
use parking_lot::Mutex;
use walld_base::options::StackingLayer;
use walld_base::rect::Rect;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, EventMask, Window};

use super::canvas::{self, Canvas, Segment};
use super::server::Server;
use super::xcb::SwapchainWindow;
use super::{root_pixmap, window};
use crate::buffer::{BusyFlag, PixelBuffer};
use crate::output::{LogicalArea, OutputId};
use crate::surface::{Crop, SharedWindowHandle, Surface, SurfaceId, SurfaceSize};

pub struct X11Surface {
    id: SurfaceId,
    pub output: OutputId,
    pub area: LogicalArea,
    pub layer: StackingLayer,
    pub window: Window,
    server: Arc<Server>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// This is `None` before the first buffer, and while a swapchain draws.
    canvas: Option<Canvas>,
    has_swapchain: bool,
    is_mapped: bool,
    is_closed: bool,
    is_outdated: bool,
    is_obscured: bool,
    /// Whether the next commit asks for a frame callback.
    wants_callback: bool,
    /// Whether a callback is due, and waits only for the surface to be seen.
    owes_callback: bool,
    /// The commits whose messages are on their way, the oldest first.
    commits: VecDeque<Commit>,
}

struct Commit {
    buffer: Option<BusyFlag>,
    wants_callback: bool,
}

impl X11Surface {
    pub fn new(
        server: &Arc<Server>,
        id: SurfaceId,
        output: OutputId,
        area: LogicalArea,
        layer: StackingLayer,
    ) -> Result<Self> {
        let window = window::create(server, area, window::can_be_managed(server)?)?;
        Ok(Self { id, output, area, layer, window, server: server.clone(), state: Mutex::default() })
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    /// Asks for a new surface, since the monitor or the window manager has changed.
    pub fn mark_outdated(&self) {
        self.state.lock().is_outdated = true;
    }

    pub fn set_obscured(&self, is_obscured: bool) {
        self.state.lock().is_obscured = is_obscured;
    }

    /// The server keeps no copy of what a swapchain has drawn.
    pub fn loses_exposed_pixels(&self) -> bool {
        self.state.lock().has_swapchain
    }

    /// Takes the message of the oldest commit.
    pub fn finish_commit(&self) {
        let mut state = self.state.lock();
        if let Some(commit) = state.commits.pop_front() {
            state.owes_callback |= commit.wants_callback;
            commit.buffer.inspect(BusyFlag::clear);
        }
    }

    /// Returns whether to answer a frame callback now.
    pub fn take_callback(&self) -> bool {
        let mut state = self.state.lock();
        !state.is_obscured && std::mem::take(&mut state.owes_callback)
    }

    /// Sends what `prepare` requests, unless the surface is closed. The thread that dispatches sees any error too.
    fn commit_with(&self, prepare: impl FnOnce(&mut State) -> Result<Option<BusyFlag>>) {
        let state = &mut *self.state.lock();
        if state.is_closed {
            return;
        }
        let buffer = prepare(state).ok().flatten();
        state.commits.push_back(Commit { buffer, wants_callback: std::mem::take(&mut state.wants_callback) });
        let message = ClientMessageEvent::new(32, self.window, self.server.atoms._WALLD_FRAME_DONE, [0; 5]);
        self.server.connection.send_event(false, self.window, EventMask::NO_EVENT, message).ok();
        self.server.connection.flush().ok();
    }

    fn set_background(&self, pixmap: u32) -> Result<()> {
        let attributes = ChangeWindowAttributesAux::new().background_pixmap(pixmap);
        self.server.connection.change_window_attributes(self.window, &attributes)?;
        Ok(())
    }
}

impl Surface for X11Surface {
    fn id(&self) -> SurfaceId {
        self.id
    }

    fn size(&self) -> Option<SurfaceSize> {
        let size = self.area.size.as_uvec2();
        (!self.is_closed()).then_some(SurfaceSize { logical: size, pixels: size })
    }

    fn close(&self) {
        *self.state.lock() = State { is_closed: true, ..State::default() };
        self.server.connection.destroy_window(self.window).ok();
        self.server.connection.flush().ok();
    }

    /// The clicks belong to the desktop's menu and icons, so the back end watches the pointer from outside.
    fn set_accepts_pointer(&self, _: bool) {}

    fn create_buffer(&self, size: UVec2) -> io::Result<PixelBuffer> {
        canvas::create_buffer(&self.server, size)
    }

    fn request_frame(&self) {
        self.state.lock().wants_callback = true;
        // A driver presents over another connection, and commits nothing here.
        if self.state.lock().has_swapchain {
            self.commit();
        }
    }

    fn commit(&self) {
        self.commit_with(|_| Ok(None));
    }

    fn present(&self, buffer: &PixelBuffer, crop: Option<Crop>, damage: &[Rect]) {
        self.commit_with(|state| {
            let connection = &self.server.connection;
            state.has_swapchain = false;
            let canvas = match &mut state.canvas {
                Some(canvas) => canvas,
                none => none.insert(Canvas::new(&self.server, self.area.size.as_uvec2())?),
            };
            let segment = buffer.mark_busy::<Segment>();
            let changed = canvas.draw(segment, buffer.size(), crop, Rect::around(damage))?;
            // A server may copy a background when it is set, so it is set again after each change.
            self.set_background(canvas.pixmap())?;
            // To the server, a width or a height of zero would mean the rest of the window.
            if changed.area() > 0 {
                let (corner, size) = (changed.min.as_i16vec2(), changed.size().as_u16vec2());
                connection.clear_area(false, self.window, corner.x, corner.y, size.x, size.y)?;
            }
            if !std::mem::replace(&mut state.is_mapped, true) {
                connection.map_window(self.window)?;
            }
            Ok(Some(segment.busy.clone()))
        });
    }

    fn window_handle(&self, size: UVec2) -> Option<SharedWindowHandle> {
        // X11 does not scale the images of a swapchain.
        if size != self.area.size.as_uvec2() || !self.state.lock().is_mapped {
            return None;
        }
        Some(Arc::new(SwapchainWindow::new(self.window)?))
    }

    fn needs_replacing(&self) -> bool {
        self.state.lock().is_outdated
    }

    fn prepare_swapchain_present(&self) {
        let mut state = self.state.lock();
        state.has_swapchain = true;
        if state.canvas.take().is_some() {
            self.set_background(x11rb::NONE).ok();
        }
    }

    fn takes_copy(&self) -> bool {
        true
    }

    fn set_copy(&self, image: RgbaImage) -> Result<()> {
        root_pixmap::paint(&self.server.atoms, self.area.corner, image)
    }
}
