//! A Wayland compositor for one client. It lends each of the browser's buffers to the daemon, and decides when the
//! browser may draw the next.

mod buffer;
mod protocol;
mod window;

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use buffer::Buffer;
use walld_av::page::protocol::{Controls, FrameInfo};
use wayland_server::protocol::wl_buffer::WlBuffer;
use wayland_server::{Display, Resource};
use window::Window;

pub struct Compositor {
    display: Display<Window>,
    window: Window,
    /// The buffer that the daemon shows, or is about to.
    lent: Option<WlBuffer>,
    /// Until the daemon has taken that, this holds the one that it may still be reading, if any.
    handover: Option<Option<WlBuffer>>,
    /// The time of the last refresh of the screen that the browser believes in. All lie whole periods apart.
    refreshed_at: Instant,
}

impl Compositor {
    pub fn new(client: UnixStream, controls: Controls, now: Instant) -> Result<Self> {
        let display = Display::new()?;
        protocol::create_globals(&display.handle());
        display.handle().insert_client(client, Arc::new(()))?;
        Ok(Self { display, window: Window::new(controls), lent: None, handover: None, refreshed_at: now })
    }

    /// Returns a descriptor that is readable whenever [`Self::dispatch`] has work.
    pub fn descriptor(&mut self) -> io::Result<OwnedFd> {
        self.display.backend().poll_fd().try_clone_to_owned()
    }

    pub fn dispatch(&mut self) -> io::Result<()> {
        self.display.dispatch_clients(&mut self.window).map(drop)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.display.flush_clients()
    }

    pub fn set_controls(&mut self, controls: Controls) {
        self.window.set_controls(controls);
    }

    pub fn has_size(&self) -> bool {
        self.window.has_size()
    }

    /// Returns the latest frame, unless there is no new one or the daemon has yet to take the last.
    pub fn lend_frame(&mut self) -> Option<(FrameInfo, BorrowedFd<'_>)> {
        let is_free = self.handover.is_none();
        let new = self.window.committed.buffer.take_if(|new| is_free && pixels(new).is_some())?;
        // A buffer that comes again has been drawn into, and so cannot be compared with itself.
        let previous = self.lent.take().filter(|previous| *previous != new);
        let info = pixels(&new)?.describe(previous.as_ref().and_then(pixels));
        self.handover = Some(previous);
        Some((info, pixels(self.lent.insert(new))?.file()))
    }

    pub fn note_frame_taken(&mut self) {
        self.handover.take().flatten().iter().for_each(WlBuffer::release);
    }

    /// Returns when the browser may draw again, if it is waiting for that and the daemon has kept up.
    pub fn refresh_at(&self) -> Option<Instant> {
        (self.window.awaits_refresh() && self.handover.is_none()).then(|| self.refreshed_at + self.window.period())
    }

    pub fn refresh_if_due(&mut self, now: Instant) {
        if self.refresh_at().is_some_and(|at| at <= now) {
            let late_by =
                Duration::from_nanos(((now - self.refreshed_at).as_nanos() % self.window.period().as_nanos()) as u64);
            self.refreshed_at = now - late_by;
            self.window.refresh(late_by);
        }
    }
}

fn pixels(buffer: &WlBuffer) -> Option<&Buffer> {
    buffer.data::<Option<Buffer>>()?.as_ref()
}
