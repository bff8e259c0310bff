//! Translates the events of the two protocols, which differ only in their types.

/// Defines `bind` and the listeners for the modules `manager` and `handle`, and the types `Manager` and `Handle`.
macro_rules! translate_events {
    ($versions:expr) => {
        use std::sync::Arc;

        use smithay_client_toolkit::dispatch2::Dispatch2;
        use smithay_client_toolkit::registry::RegistryState;
        use wayland_client::backend::ObjectData;
        use wayland_client::{Connection, Proxy, QueueHandle};

        use crate::wayland::state::State;
        use crate::wayland::toplevels::{Change, Owned};

        pub(in crate::wayland::toplevels) fn bind(
            registry: &RegistryState,
            queue: &QueueHandle<State>,
        ) -> Option<Owned> {
            Some(Owned::new(registry.bind_one(queue, $versions, Listener).ok()?, Manager::stop))
        }

        struct Listener;

        impl Dispatch2<Manager, State> for Listener {
            fn event(
                &self,
                state: &mut State,
                source: &Manager,
                event: manager::Event,
                _: &Connection,
                _: &QueueHandle<State>,
            ) {
                if let manager::Event::Toplevel { toplevel } = event {
                    state.toplevels.add(source.id(), Owned::new(toplevel, Handle::destroy));
                }
            }

            fn event_created_child(_: u16, queue: &QueueHandle<State>) -> Arc<dyn ObjectData> {
                queue.make_data::<Handle, _>(Self)
            }
        }

        impl Dispatch2<Handle, State> for Listener {
            fn event(
                &self,
                state: &mut State,
                source: &Handle,
                event: handle::Event,
                _: &Connection,
                _: &QueueHandle<State>,
            ) {
                let change = match event {
                    handle::Event::AppId { app_id } => Change::AppId(app_id),
                    handle::Event::OutputEnter { output } => Change::Enter(output),
                    handle::Event::OutputLeave { output } => Change::Leave(output),
                    handle::Event::State { state } => Change::States(state),
                    handle::Event::Closed => Change::Closed,
                    _ => return,
                };
                state.toplevels.apply(source.id(), change);
            }
        }
    };
}

pub mod wlr {
    use smithay_client_toolkit::reexports::protocols_wlr::foreign_toplevel::v1::client::{
        zwlr_foreign_toplevel_handle_v1::{self as handle, ZwlrForeignToplevelHandleV1 as Handle},
        zwlr_foreign_toplevel_manager_v1::{self as manager, ZwlrForeignToplevelManagerV1 as Manager},
    };

    translate_events!(1..=3);
}

pub mod cosmic {
    use protocol::zcosmic_toplevel_handle_v1::{self as handle, ZcosmicToplevelHandleV1 as Handle};
    use protocol::zcosmic_toplevel_info_v1::{self as manager, ZcosmicToplevelInfoV1 as Manager};

    mod protocol {
        use wayland_client;
        use wayland_client::protocol::*;

        pub mod __interfaces {
            use wayland_client::protocol::__interfaces::*;

            wayland_scanner::generate_interfaces!("src/wayland/toplevels/cosmic.xml");
        }
        use __interfaces::*;

        wayland_scanner::generate_client_code!("src/wayland/toplevels/cosmic.xml");
    }

    // Later versions leave the list of windows to another protocol.
    translate_events!(1..=1);
}
