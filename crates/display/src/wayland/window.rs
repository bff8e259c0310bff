//! Gives a swapchain the raw handles of a `wl_surface`.

use std::ptr::NonNull;

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WaylandWindowHandle, WindowHandle,
};
use wayland_client::Proxy;
use wayland_client::protocol::wl_surface::WlSurface;

/// Owns the `wl_surface`.
pub struct Window {
    pub proxy: WlSurface,
    pub display: wayland_backend::client::Backend,
}

impl Drop for Window {
    fn drop(&mut self) {
        self.proxy.destroy();
        self.display.flush().ok();
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let pointer = NonNull::new(self.proxy.id().as_ptr()).ok_or(HandleError::Unavailable)?;
        // SAFETY: the `wl_surface` is destroyed only when `self` is dropped.
        Ok(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(pointer.cast()).into()) })
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.display.display_handle()
    }
}
