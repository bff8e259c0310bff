//! Answers the policy's queries from the real system and render loop.

use jiff::tz::TimeZone;

use crate::daemon::policy::System;
use crate::render_loop::{RenderThread, Report};

pub struct LiveSystem {
    pub render_thread: RenderThread,
    /// The zone that the system was given while walld ran. jiff would go on with the old one for some minutes.
    pub new_time_zone: Option<TimeZone>,
}

impl System for LiveSystem {
    fn render_report(&self) -> Report {
        self.render_thread.report()
    }

    fn time_zone(&self) -> TimeZone {
        self.new_time_zone.clone().unwrap_or_else(TimeZone::system)
    }
}
