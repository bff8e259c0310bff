//! The few Wayland interfaces that the browser needs in order to draw one window. There is no seat, and so no clipboard.

use std::os::fd::OwnedFd;
use std::sync::Arc;

use parking_lot::Mutex;
use wayland_protocols::wp::fractional_scale::v1::server::wp_fractional_scale_manager_v1::{
    self as scale_manager, WpFractionalScaleManagerV1,
};
use wayland_protocols::wp::fractional_scale::v1::server::wp_fractional_scale_v1::WpFractionalScaleV1;
use wayland_protocols::wp::presentation_time::server::wp_presentation::{self, WpPresentation};
use wayland_protocols::wp::presentation_time::server::wp_presentation_feedback::WpPresentationFeedback;
use wayland_protocols::wp::viewporter::server::wp_viewport::WpViewport;
use wayland_protocols::wp::viewporter::server::wp_viewporter::{self, WpViewporter};
use wayland_protocols::xdg::shell::server::xdg_popup::XdgPopup;
use wayland_protocols::xdg::shell::server::xdg_positioner::XdgPositioner;
use wayland_protocols::xdg::shell::server::xdg_surface::{self, XdgSurface};
use wayland_protocols::xdg::shell::server::xdg_toplevel::XdgToplevel;
use wayland_protocols::xdg::shell::server::xdg_wm_base::{self, XdgWmBase};
use wayland_server::protocol::wl_buffer::WlBuffer;
use wayland_server::protocol::wl_callback::WlCallback;
use wayland_server::protocol::wl_compositor::{self, WlCompositor};
use wayland_server::protocol::wl_output::WlOutput;
use wayland_server::protocol::wl_region::WlRegion;
use wayland_server::protocol::wl_shm::{self, WlShm};
use wayland_server::protocol::wl_shm_pool::{self, WlShmPool};
use wayland_server::protocol::wl_subcompositor::{self, WlSubcompositor};
use wayland_server::protocol::wl_subsurface::WlSubsurface;
use wayland_server::protocol::wl_surface::{self, WlSurface};
use wayland_server::{Client, DataInit, Dispatch, DisplayHandle, GlobalDispatch, New, Resource};

use super::buffer::Buffer;
use super::window::{Commit, Toplevel, Window};

pub fn create_globals(display: &DisplayHandle) {
    display.create_global::<Window, WlCompositor, _>(4, ());
    display.create_global::<Window, WlSubcompositor, _>(1, ());
    display.create_global::<Window, WlShm, _>(1, ());
    display.create_global::<Window, WlOutput, _>(2, ());
    display.create_global::<Window, XdgWmBase, _>(1, ());
    display.create_global::<Window, WpViewporter, _>(1, ());
    display.create_global::<Window, WpFractionalScaleManagerV1, _>(1, ());
    display.create_global::<Window, WpPresentation, _>(1, ());
}

/// Says what happens when the browser binds a global.
macro_rules! on_bind {
    ($interface:ty, $greet:expr) => {
        impl GlobalDispatch<$interface, ()> for Window {
            fn bind(
                window: &mut Self,
                _: &DisplayHandle,
                _: &Client,
                new: New<$interface>,
                _: &(),
                init: &mut DataInit<Self>,
            ) {
                let greet: fn(&mut Self, $interface) = $greet;
                greet(window, init.init(new, ()));
            }
        }
    };
}

/// Says what an interface's requests do. The arguments are the window, the object, the request and the object's data.
macro_rules! on_request {
    ($interface:ty, $data:ty, $handle:expr) => {
        impl Dispatch<$interface, $data> for Window {
            fn request(
                window: &mut Self,
                _: &Client,
                object: &$interface,
                request: <$interface as Resource>::Request,
                data: &$data,
                _: &DisplayHandle,
                init: &mut DataInit<Self>,
            ) {
                type Request = <$interface as Resource>::Request;
                let handle: fn(&mut Self, &$interface, Request, &$data, &mut DataInit<Self>) = $handle;
                handle(window, object, request, data, init);
            }
        }
    };
}

macro_rules! ignore_requests {
    ($($interface:ty),*) => { $(on_request!($interface, (), |_, _, _, _, _| {});)* };
}

ignore_requests!(WlCallback, WlOutput, WlRegion, WlSubsurface, WpFractionalScaleV1, WpPresentationFeedback, WpViewport);
ignore_requests!(XdgPopup, XdgPositioner, XdgToplevel);

on_bind!(WlCompositor, |_, _| {});
on_bind!(WlSubcompositor, |_, _| {});
on_bind!(WpFractionalScaleManagerV1, |_, _| {});
on_bind!(WpViewporter, |_, _| {});
on_bind!(XdgWmBase, |_, _| {});
on_bind!(WlOutput, Window::add_output);
on_bind!(WpPresentation, |_, presentation| presentation.clock_id(rustix::time::ClockId::Monotonic as u32));
on_bind!(WlShm, |_, shm| [wl_shm::Format::Argb8888, wl_shm::Format::Xrgb8888]
    .into_iter()
    .for_each(|format| shm.format(format)));

on_request!(WlCompositor, (), |_, _, request, _, init| match request {
    wl_compositor::Request::CreateSurface { id } => drop(init.init(id, Mutex::<Commit>::default())),
    wl_compositor::Request::CreateRegion { id } => drop(init.init(id, ())),
    _ => {}
});

on_request!(WlSurface, Mutex<Commit>, |window, surface, request, pending, init| match request {
    wl_surface::Request::Attach { buffer, .. } => pending.lock().buffer = buffer,
    wl_surface::Request::Frame { callback } => pending.lock().callbacks.push(init.init(callback, ())),
    wl_surface::Request::Commit => window.commit(surface, std::mem::take(&mut pending.lock())),
    _ => {}
});

on_request!(WpPresentation, (), |_, _, request, _, init| {
    if let wp_presentation::Request::Feedback { surface, callback } = request {
        let feedback = init.init(callback, ());
        surface.data::<Mutex<Commit>>().into_iter().for_each(|pending| pending.lock().feedbacks.push(feedback.clone()));
    }
});

on_request!(WlShm, (), |_, _, request, _, init| {
    if let wl_shm::Request::CreatePool { id, fd, .. } = request {
        init.init(id, Arc::new(fd));
    }
});

on_request!(WlShmPool, Arc<OwnedFd>, |_, _, request, file, init| {
    if let wl_shm_pool::Request::CreateBuffer { id, offset, width, height, stride, .. } = request {
        init.init(id, Buffer::map(file.clone(), offset, stride, [width, height]));
    }
});

on_request!(WlBuffer, Option<Buffer>, |_, _, _, _, _| {});

on_request!(XdgWmBase, (), |_, _, request, _, init| match request {
    xdg_wm_base::Request::GetXdgSurface { id, surface } => drop(init.init(id, surface)),
    xdg_wm_base::Request::CreatePositioner { id } => drop(init.init(id, ())),
    _ => {}
});

on_request!(XdgSurface, WlSurface, |window, xdg_surface, request, surface, init| match request {
    xdg_surface::Request::GetToplevel { id } => {
        window.add_toplevel(Toplevel {
            surface: surface.clone(),
            xdg_surface: xdg_surface.clone(),
            role: init.init(id, ()),
        });
    }
    xdg_surface::Request::AckConfigure { serial } => window.acknowledged_serial = serial,
    xdg_surface::Request::GetPopup { id, .. } => init.init(id, ()).popup_done(),
    _ => {}
});

on_request!(WlSubcompositor, (), |_, _, request, _, init| {
    if let wl_subcompositor::Request::GetSubsurface { id, .. } = request {
        init.init(id, ());
    }
});

on_request!(WpViewporter, (), |_, _, request, _, init| {
    if let wp_viewporter::Request::GetViewport { id, .. } = request {
        init.init(id, ());
    }
});

on_request!(WpFractionalScaleManagerV1, (), |window, _, request, _, init| {
    if let scale_manager::Request::GetFractionalScale { id, .. } = request {
        window.add_scale(init.init(id, ()));
    }
});
