//! Finds out whether Hyprland's lock screen is up, which Hyprland does not tell logind.

use protocol::hyprland_lock_notification_v1::{self, HyprlandLockNotificationV1};
use protocol::hyprland_lock_notifier_v1::HyprlandLockNotifierV1;
use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::globals::GlobalList;
use wayland_client::{Connection, QueueHandle};

use super::state::{IgnoreEvents, State};
use crate::event::Event;

mod protocol {
    #[expect(clippy::single_component_path_imports, reason = "the generated code names it through `super`")]
    use wayland_client;

    pub mod __interfaces {
        wayland_scanner::generate_interfaces!("src/wayland/lock.xml");
    }
    use __interfaces::*;

    wayland_scanner::generate_client_code!("src/wayland/lock.xml");
}

pub fn subscribe(globals: &GlobalList, queue: &QueueHandle<State>) {
    if let Ok(notifier) = globals.bind::<HyprlandLockNotifierV1, _, _>(queue, 1..=1, IgnoreEvents) {
        notifier.get_lock_notification(queue, LockListener);
    }
}

struct LockListener;

impl Dispatch2<HyprlandLockNotificationV1, State> for LockListener {
    fn event(
        &self,
        state: &mut State,
        _: &HyprlandLockNotificationV1,
        event: hyprland_lock_notification_v1::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        state.events.push(Event::Locked(matches!(event, hyprland_lock_notification_v1::Event::Locked)));
    }
}
