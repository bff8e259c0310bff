//! Tells the daemon what a page does, and sees to it that no page can flood it.

use std::collections::{BTreeSet, HashMap};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use walld_av::HelperSocket;
use walld_av::page::protocol::{Event, Finding, Need};
use walld_base::text;

const MAX_TEXT_CHARS: usize = 500;
/// This is more than anyone reads.
const MAX_PROBLEMS_OF_A_KIND: usize = 20;
const MAX_REQUESTED_FILES: usize = 20_000;
const MAX_LINES_A_SECOND: u32 = 20;

pub struct Reporter {
    socket: Arc<HelperSocket>,
    sent: Mutex<Sent>,
}

#[derive(Default)]
struct Sent {
    needs: BTreeSet<Need>,
    findings: HashMap<Discriminant<Finding>, BTreeSet<Finding>>,
    /// When the current second of printing began, and its lines so far.
    printing: Option<(Instant, u32)>,
}

impl Reporter {
    pub fn new(socket: Arc<HelperSocket>) -> Self {
        Self { socket, sent: Mutex::default() }
    }

    pub fn need(&self, need: Need) {
        if self.sent.lock().needs.insert(need) {
            self.send(&Event::Needs(need));
        }
    }

    pub fn finding(&self, kind: fn(String) -> Finding, text: &str) {
        let finding = kind(shortened(text));
        let limit = if matches!(finding, Finding::Requested(_)) { MAX_REQUESTED_FILES } else { MAX_PROBLEMS_OF_A_KIND };
        let mut sent = self.sent.lock();
        let of_kind = sent.findings.entry(discriminant(&finding)).or_default();
        if of_kind.len() < limit && of_kind.insert(finding.clone()) {
            self.send(&Event::Finding(finding));
        }
    }

    pub fn print(&self, line: &str, now: Instant) {
        let mut sent = self.sent.lock();
        sent.printing.take_if(|(began_at, _)| now - *began_at >= Duration::from_secs(1));
        let (_, count) = sent.printing.get_or_insert((now, 0));
        if *count < MAX_LINES_A_SECOND {
            *count += 1;
            self.send(&Event::Printed(shortened(line)));
        }
    }

    /// The session finds out by itself when the daemon has gone.
    fn send(&self, event: &Event) {
        self.socket.send(event, &[]).ok();
    }
}

pub fn shortened(text: &str) -> String {
    text::shorten(text, MAX_TEXT_CHARS)
}
