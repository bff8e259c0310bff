//! Keeps the latest lines for `wallctl log`: what scripts have printed, and what has gone wrong.

use std::collections::VecDeque;

use super::context::Context;
use crate::dbus::{LogEntry, LogKind, Signal};

const MAX_ENTRIES: usize = 500;

#[derive(Default)]
pub struct Log(VecDeque<LogEntry>);

impl Log {
    pub fn entries(&self) -> Vec<LogEntry> {
        self.0.iter().cloned().collect()
    }

    /// `origin` is the scene and the outputs that the line is about, if it is about any.
    pub fn add(&mut self, kind: LogKind, origin: Option<(String, Vec<String>)>, message: String, cx: &mut Context) {
        let (scene, outputs) = origin.unzip();
        let entry = LogEntry {
            number: self.0.back().map_or(1, |last| last.number + 1),
            time: cx.now.wall.as_duration().as_secs_f64(),
            kind,
            scene,
            outputs: outputs.unwrap_or_default(),
            message,
        };
        cx.emit(Signal::Logged(entry.clone()));
        if self.0.len() == MAX_ENTRIES {
            self.0.pop_front();
        }
        self.0.push_back(entry);
    }
}
