//! Answers the policy's queries from the real desktop and render loop.

use calloop::channel::Sender;
use jiff::tz::TimeZone;

use crate::daemon::policy::System;
use crate::desktop::{DesktopEvent, HyprlandWatcher};
use crate::render_loop::{RenderThread, Report};

pub struct LiveSystem {
    pub render_thread: RenderThread,
    desktop_events: Sender<DesktopEvent>,
    wants_windows: bool,
    hyprland: Option<HyprlandWatcher>,
}

impl LiveSystem {
    pub fn new(render_thread: RenderThread, desktop_events: Sender<DesktopEvent>) -> Self {
        Self { render_thread, desktop_events, wants_windows: false, hyprland: None }
    }
}

impl System for LiveSystem {
    fn watch_windows(&mut self, is_wanted: bool) -> bool {
        if is_wanted != self.wants_windows {
            self.wants_windows = is_wanted;
            self.hyprland = if is_wanted { HyprlandWatcher::watch(self.desktop_events.clone()) } else { None };
        }
        self.hyprland.is_some()
    }

    fn render_report(&self) -> Report {
        self.render_thread.report()
    }

    fn time_zone(&self) -> TimeZone {
        TimeZone::system()
    }
}
