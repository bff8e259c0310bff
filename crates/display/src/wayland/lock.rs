//! Hyprland's word on the lock screen, which it does not give to logind.

use protocol::hyprland_lock_notification_v1::{self, HyprlandLockNotificationV1};
use protocol::hyprland_lock_notifier_v1::HyprlandLockNotifierV1;
use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::globals::GlobalList;
use wayland_client::{Connection, QueueHandle};

use super::{Event, Shell, Unheard};

mod protocol {
    #[expect(clippy::single_component_path_imports, reason = "the generated code names it through `super`")]
    use wayland_client;

    pub mod __interfaces {
        wayland_scanner::generate_interfaces!("src/wayland/lock.xml");
    }
    use __interfaces::*;

    wayland_scanner::generate_client_code!("src/wayland/lock.xml");
}

pub fn ask(globals: &GlobalList, queue: &QueueHandle<Shell>) {
    if let Ok(notifier) = globals.bind::<HyprlandLockNotifierV1, _, _>(queue, 1..=1, Unheard) {
        notifier.get_lock_notification(queue, LockScreen);
    }
}

struct LockScreen;

impl Dispatch2<HyprlandLockNotificationV1, Shell> for LockScreen {
    fn event(
        &self,
        shell: &mut Shell,
        _: &HyprlandLockNotificationV1,
        event: hyprland_lock_notification_v1::Event,
        _: &Connection,
        _: &QueueHandle<Shell>,
    ) {
        shell.events.push(Event::Locked(matches!(event, hyprland_lock_notification_v1::Event::Locked)));
    }
}
