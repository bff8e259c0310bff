//! Finds out whether the user is away, from ext-idle-notify.

use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::seat::SeatState;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{self, ExtIdleNotificationV1};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;

use super::state::State;
use crate::event::Event;

pub struct IdleMonitor {
    notifier: Option<ExtIdleNotifierV1>,
    timers: Vec<SeatTimer>,
}

struct SeatTimer {
    seat: WlSeat,
    milliseconds: u32,
    notification: ExtIdleNotificationV1,
    is_idle: bool,
}

impl Drop for SeatTimer {
    fn drop(&mut self) {
        self.notification.destroy();
    }
}

impl IdleMonitor {
    pub fn new(notifier: Option<ExtIdleNotifierV1>) -> Self {
        Self { notifier, timers: Vec::new() }
    }

    /// Returns whether no seat has had input for the timeout.
    pub fn is_idle(&self) -> bool {
        !self.timers.is_empty() && self.timers.iter().all(|timer| timer.is_idle)
    }

    /// Keeps one timer for each seat, and restarts the timers if the timeout has changed. Zero means no timers.
    pub fn set_timeout(&mut self, seconds: f64, seats: &SeatState, queue: &QueueHandle<State>) {
        let Some(notifier) = &self.notifier else { return };
        let milliseconds = (seconds * 1000.0).ceil() as u32;
        self.timers.retain(|timer| timer.milliseconds == milliseconds && seats.seats().any(|seat| seat == timer.seat));
        if milliseconds == 0 {
            return;
        }
        for seat in seats.seats() {
            if self.timers.iter().all(|timer| timer.seat != seat) {
                // Before version 2, any program that keeps the screen on counts as input.
                let notification = match notifier.version() {
                    1 => notifier.get_idle_notification(milliseconds, &seat, queue, IdleListener),
                    _ => notifier.get_input_idle_notification(milliseconds, &seat, queue, IdleListener),
                };
                self.timers.push(SeatTimer { seat, milliseconds, notification, is_idle: false });
            }
        }
    }
}

struct IdleListener;

impl Dispatch2<ExtIdleNotificationV1, State> for IdleListener {
    fn event(
        &self,
        state: &mut State,
        source: &ExtIdleNotificationV1,
        event: ext_idle_notification_v1::Event,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        if let Some(timer) = state.idle.timers.iter_mut().find(|timer| timer.notification == *source) {
            timer.is_idle = matches!(event, ext_idle_notification_v1::Event::Idled);
            state.events.push(Event::Idle(state.idle.is_idle()));
        }
    }
}
