//! Gives a swapchain its raw handles. A driver needs a connection of libxcb, which is loaded only for that.

use std::num::NonZero;
use std::ptr::NonNull;

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use x11rb::protocol::xproto::Window;
use x11rb::xcb_ffi::{XCBConnection, load_libxcb};

pub struct SwapchainWindow {
    connection: XCBConnection,
    screen_number: i32,
    window: NonZero<Window>,
}

impl SwapchainWindow {
    pub fn new(window: Window) -> Option<Self> {
        load_libxcb().ok()?;
        let (connection, screen_number) = XCBConnection::connect(None).ok()?;
        Some(Self { connection, screen_number: screen_number.try_into().ok()?, window: NonZero::new(window)? })
    }
}

impl HasWindowHandle for SwapchainWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the handle holds only a number, and the server answers with an error once the window is gone.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(self.window).into()) })
    }
}

impl HasDisplayHandle for SwapchainWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.connection.get_raw_xcb_connection()), self.screen_number);
        // SAFETY: the connection ends only when `self` is dropped.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}
