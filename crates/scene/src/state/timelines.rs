//! The playheads of a scene's tracks, and the values that they write to slots.

use std::collections::HashMap;
use std::ops::Range;

use walld_base::anim::Playhead;

use crate::scene::{Scene, SlotId, Slots, Track};

/// While a timeline holds a value, its samples still differ in their last bits. A relative difference up to this one
/// does not count as a change.
const ROUNDING_ERROR: f32 = 1e-6;

/// A timeline event that a playhead has passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FiredEvent {
    pub track: usize,
    /// The position of the event in the track's timing.
    pub event: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Timelines {
    /// Indexed by track.
    states: Vec<TrackState>,
    /// Whether a track stopped moving in the last call of `apply`.
    came_to_rest: bool,
    /// Whether a script or a property has set a slot since the last call of `apply`.
    is_overwritten: bool,
}

#[derive(Debug, Clone)]
struct TrackState {
    playhead: Playhead,
    /// The time of the last sample, or NaN before the first.
    sample_time: f32,
    sample: [f32; 4],
    /// Whether the last call of `apply` took a new sample on a slope of the timeline.
    is_moving: bool,
}

impl TrackState {
    fn new(track: &Track) -> Self {
        Self { playhead: Playhead::new(track.starts_paused), sample_time: f32::NAN, sample: [0.0; 4], is_moving: false }
    }
}

impl Timelines {
    pub fn grow(&mut self, tracks: &[Track]) {
        self.states.extend(tracks[self.states.len()..].iter().map(TrackState::new));
    }

    pub fn restart(&mut self, tracks: &[Track], range: Range<usize>) {
        for track in range {
            self.states[track] = TrackState::new(&tracks[track]);
        }
    }

    pub fn stop_layer(&mut self, scene: &Scene, layer: usize) {
        for (track, state) in scene.tracks.iter().zip(&mut self.states) {
            if scene.node_of(track.slot).layer == Some(layer) {
                state.playhead.stop();
            }
        }
    }

    /// Copies the playhead of each old track that has the same slot path and timing as a track of `scene`.
    pub fn continue_from(&mut self, scene: &Scene, old: &Self, old_scene: &Scene) {
        let old_tracks = old_scene.tracks.iter().zip(&old.states);
        let old_by_path: HashMap<_, _> =
            old_tracks.map(|(track, state)| (old_scene.slot_path(track.slot), (track, state))).collect();
        for (track, state) in scene.tracks.iter().zip(&mut self.states) {
            if let Some((old_track, old_state)) = old_by_path.get(&scene.slot_path(track.slot))
                && track.timing.duration == old_track.timing.duration
                && track.timing.mode == old_track.timing.mode
                && track.starts_paused == old_track.starts_paused
            {
                state.playhead = old_state.playhead;
            }
        }
    }

    /// Advances the playheads, and appends the events that they pass to `fired`.
    pub fn advance(&mut self, tracks: &[Track], delta: f32, fired: &mut Vec<FiredEvent>) {
        for (track_index, (track, state)) in tracks.iter().zip(&mut self.states).enumerate() {
            if track.is_clock {
                let fire = |event| fired.push(FiredEvent { track: track_index, event });
                state.playhead.advance(&track.timing, delta, fire);
            }
        }
    }

    /// Advances the playheads without firing events.
    pub fn skip(&mut self, tracks: &[Track], seconds: f64) {
        for (track, state) in tracks.iter().zip(&mut self.states) {
            if track.is_clock {
                state.playhead.skip(&track.timing, seconds);
            }
        }
    }

    /// Makes the next call of `apply` write even the tracks that are at rest, since a timeline overrules other writers.
    #[inline]
    pub fn invalidate(&mut self) {
        self.is_overwritten = true;
    }

    /// Writes the value of each track to its slot, and returns whether a slot changed.
    pub fn apply(&mut self, tracks: &[Track], slots: &mut Slots, first_non_finite_slot: &mut Option<SlotId>) -> bool {
        self.came_to_rest = false;
        let is_overwritten = std::mem::take(&mut self.is_overwritten);
        let mut changed = false;
        for (track_index, track) in tracks.iter().enumerate() {
            let time = self.states[track.clock_track].playhead.time;
            let state = &mut self.states[track_index];
            let is_up_to_date = time == state.sample_time && !state.is_moving && !is_overwritten;
            if !track.is_applied || is_up_to_date {
                continue;
            }
            let mut is_moving = false;
            if time != state.sample_time {
                let sample = track.timeline.sample(&tracks[track.clock_track].timing, time);
                state.sample_time = time;
                state.sample = sample.value;
                is_moving = sample.is_changing;
            }
            self.came_to_rest |= state.is_moving && !is_moving;
            state.is_moving = is_moving;

            let old = slots.numbers(track.slot);
            let new = state.sample;
            if slots.set_numbers(track.slot, new) && (is_moving || !is_rounding_error(old, new)) {
                changed = true;
                if !new.iter().all(|number| number.is_finite()) {
                    first_non_finite_slot.get_or_insert(track.slot);
                }
            }
        }
        changed
    }

    #[inline]
    pub fn came_to_rest(&self) -> bool {
        self.came_to_rest
    }

    #[inline]
    pub fn playhead(&self, track: usize) -> Playhead {
        self.states[track].playhead
    }

    pub fn playhead_mut(&mut self, track: usize) -> &mut Playhead {
        &mut self.states[track].playhead
    }

    /// Returns whether time alone can change the value that a track writes.
    pub fn can_change(&self, tracks: &[Track], track: &Track) -> bool {
        track.varies && self.states[track.clock_track].playhead.is_running(&tracks[track.clock_track].timing)
    }

    /// Returns whether a running playhead has events to pass.
    pub fn can_fire(&self, tracks: &[Track]) -> bool {
        tracks.iter().zip(&self.states).any(|(track, state)| {
            track.is_clock && state.playhead.is_running(&track.timing) && !track.timing.events.is_empty()
        })
    }
}

fn is_rounding_error(old: [f32; 4], new: [f32; 4]) -> bool {
    old.iter().zip(new).all(|(old, new)| (old - new).abs() <= new.abs() * ROUNDING_ERROR)
}
