//! Whether the user has left, from ext-idle-notify.

use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{self, ExtIdleNotificationV1};

use super::Shell;

pub struct IdleWatch {
    seat: WlSeat,
    milliseconds: u32,
    notification: ExtIdleNotificationV1,
    is_idle: bool,
}

impl Drop for IdleWatch {
    fn drop(&mut self) {
        self.notification.destroy();
    }
}

impl Shell {
    /// Whether no seat has had input for `seconds`, counted from the first call with that number. 0 is never.
    pub fn is_idle_for(&mut self, seconds: f64) -> bool {
        let milliseconds = (seconds * 1000.0).ceil() as u32;
        let Some(notifier) = &self.idle_notifier else { return false };
        let seats = || self.seats.seats().filter(|_| milliseconds > 0);
        self.idle_watches.retain(|watch| watch.milliseconds == milliseconds && seats().any(|seat| seat == watch.seat));
        for seat in seats() {
            if self.idle_watches.iter().all(|watch| watch.seat != seat) {
                // Before version 2, any program that keeps the screen on counts as input.
                let notification = match notifier.version() {
                    1 => notifier.get_idle_notification(milliseconds, &seat, &self.queue, Watched),
                    _ => notifier.get_input_idle_notification(milliseconds, &seat, &self.queue, Watched),
                };
                self.idle_watches.push(IdleWatch { seat, milliseconds, notification, is_idle: false });
            }
        }
        !self.idle_watches.is_empty() && self.idle_watches.iter().all(|watch| watch.is_idle)
    }
}

struct Watched;

impl Dispatch2<ExtIdleNotificationV1, Shell> for Watched {
    fn event(
        &self,
        shell: &mut Shell,
        source: &ExtIdleNotificationV1,
        event: ext_idle_notification_v1::Event,
        _: &Connection,
        _: &QueueHandle<Shell>,
    ) {
        if let Some(watch) = shell.idle_watches.iter_mut().find(|watch| watch.notification == *source) {
            watch.is_idle = matches!(event, ext_idle_notification_v1::Event::Idled);
            shell.events.push(super::Event::Idleness);
        }
    }
}
