//! Finds out whether the user is away, by alarms on the server's idle counter, and whether the screen is blank.

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::screensaver::{self, ConnectionExt as _};
use x11rb::protocol::sync::{Alarm, ConnectionExt as _, Counter, CreateAlarmAux, Int64, TESTTYPE, VALUETYPE};

use super::server::Server;

pub struct IdleMonitor {
    counter: Option<Counter>,
    milliseconds: u32,
    /// The one alarm that can fire next: for the user leaving or, while `is_idle`, coming back.
    alarm: Option<Alarm>,
    pub is_idle: bool,
}

impl IdleMonitor {
    pub fn new(server: &Server) -> Self {
        let find_counter = || {
            server.connection.sync_initialize(3, 1).ok()?.reply().ok()?;
            let counters = server.connection.sync_list_system_counters().ok()?.reply().ok()?.counters;
            Some(counters.into_iter().find(|counter| counter.name == b"IDLETIME")?.counter)
        };
        Self { counter: find_counter(), milliseconds: 0, alarm: None, is_idle: false }
    }

    pub fn is_available(&self) -> bool {
        self.counter.is_some()
    }

    /// Starts again if the timeout has changed. Zero means never.
    pub fn set_timeout(&mut self, server: &Server, seconds: f64) -> Result<()> {
        let milliseconds = (seconds * 1000.0).ceil() as u32;
        if std::mem::replace(&mut self.milliseconds, milliseconds) == milliseconds {
            return Ok(());
        }
        self.is_idle = false;
        self.set_alarm(server)
    }

    pub fn handle_alarm(&mut self, server: &Server, alarm: Alarm) -> Result<()> {
        if self.alarm != Some(alarm) {
            return Ok(());
        }
        self.is_idle = !self.is_idle;
        self.set_alarm(server)
    }

    /// An alarm that compares fires at once if its condition holds already, so no change is missed between two.
    fn set_alarm(&mut self, server: &Server) -> Result<()> {
        if let Some(old) = self.alarm.take() {
            server.connection.sync_destroy_alarm(old)?;
        }
        let Some(counter) = self.counter.filter(|_| self.milliseconds > 0) else { return Ok(()) };
        let (test, value) = match self.is_idle {
            true => (TESTTYPE::NEGATIVE_COMPARISON, self.milliseconds - 1),
            false => (TESTTYPE::POSITIVE_COMPARISON, self.milliseconds),
        };
        let condition = CreateAlarmAux::new()
            .counter(counter)
            .value_type(VALUETYPE::ABSOLUTE)
            .value(Int64 { hi: 0, lo: value })
            .test_type(test)
            .delta(Int64 { hi: 0, lo: 0 })
            .events(1);
        let alarm = *self.alarm.insert(server.connection.generate_id()?);
        server.connection.sync_create_alarm(alarm, &condition)?;
        Ok(())
    }
}

/// Subscribes to the screen saver, and returns whether it is on. The server also turns it on when DPMS powers the
/// monitors off, for which most servers have no event of its own.
pub fn watch_screen_saver(server: &Server) -> bool {
    let is_on = || {
        server.connection.screensaver_select_input(server.root, screensaver::Event::NOTIFY_MASK).ok()?;
        let state = server.connection.screensaver_query_info(server.root).ok()?.reply().ok()?.state;
        Some(state == u8::from(screensaver::State::ON))
    };
    is_on().unwrap_or(false)
}
