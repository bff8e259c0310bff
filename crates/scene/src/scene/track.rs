//! Timelines that are attached to slots.

use std::sync::Arc;

use walld_base::anim::{Timeline, Timing};

use super::slots::SlotId;

/// A timeline that animates one slot.
#[derive(Debug, Clone)]
pub struct Track {
    pub slot: SlotId,
    pub name: Option<String>,
    pub timeline: Arc<Timeline>,
    pub timing: Timing,
    pub starts_paused: bool,
    /// The track whose playhead this track is sampled at: its parent track, or else itself.
    pub clock_track: usize,
    /// Whether any track is sampled at this track's playhead. Only such playheads advance.
    pub is_clock: bool,
    /// Whether the slot holds numbers. On any other slot the track still runs, but changes nothing.
    pub is_applied: bool,
    /// Whether the track is applied and its timeline has more than one value.
    pub varies: bool,
}
