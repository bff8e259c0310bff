//! Learns whether a script's `update` depends on nothing but the whole seconds of the wall clock.
//!
//! A scene need not wake for such a script before the next second. Its calls are only put off, since the ticks of a
//! sleep are replayed. So a script that also counts them loses none, and is found out by the first change that it makes.

use crate::script::host::TimeReads;

/// A script is watched across this many changes of the second, in which one that blinks or sweeps shows that it does.
const TRIAL_SECONDS: u8 = 2;

#[derive(Debug, Clone, Copy, Default)]
pub struct ClockUse {
    /// Whether any call has shown that the script depends on more.
    is_ruled_out: bool,
    /// The second that the last call read. `None` after input, which may change anything.
    second: Option<i64>,
    seconds_seen: u8,
    /// A change may be the start of an animation, which only the next call can show.
    has_just_changed: bool,
}

impl ClockUse {
    pub fn record_update(&mut self, reads: TimeReads, has_changed: bool) {
        let is_same_second = self.second == reads.wall_second;
        self.is_ruled_out |=
            reads.wall_second.is_none() || reads.has_read_scene_time || (has_changed && is_same_second);
        self.seconds_seen = self.seconds_seen.saturating_add(u8::from(self.second.is_some() && !is_same_second));
        self.second = reads.wall_second;
        self.has_just_changed = has_changed;
    }

    pub fn note_input(&mut self) {
        self.second = None;
    }

    /// Returns the second of the wall clock until whose end the script will change nothing, if that is known.
    pub fn quiet_second(self) -> Option<i64> {
        self.second.filter(|_| !self.is_ruled_out && !self.has_just_changed && self.seconds_seen >= TRIAL_SECONDS)
    }
}
