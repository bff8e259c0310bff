//! Converts the animations of a scene file to tracks.

use std::collections::HashMap;

use walld_base::anim::{Curve, CurveKey, PlaybackMode, Timeline, TimelineEvent, Timing};
use walld_format::animation::{Animation, Keyframe};

use super::Importer;
use crate::scene::{NodeId, SlotId, SlotKind, Track};

/// The number of solved frames that all curves of a scene may cache together.
pub const CURVE_CACHE_BUDGET: usize = 1 << 20;
const MAX_CACHED_FRAMES_PER_CURVE: usize = 4096;
/// One curve may take at most the remaining budget divided by this, so that later curves still get some.
const CURVE_CACHE_DIVISOR: usize = 64;

/// Says that a track is sampled at the playhead of another track of the same node.
pub struct ParentLink {
    pub track: usize,
    /// The key of the slot that the other track animates.
    pub parent_key: String,
}

impl Importer {
    /// Returns `None` if the animation's timing is invalid.
    ///
    /// `is_vector` tells whether the file wrote the slot's value as a string or a list. Only then can it be relative.
    pub fn add_track(&mut self, slot: SlotId, animation: &Animation, is_vector: bool) -> Option<usize> {
        let timing = convert_timing(animation)?;

        let authored = self.scene.authored.numbers(slot);
        let component_count = if let SlotKind::Numbers(count) = self.scene.slot_infos[slot].kind { count } else { 0 };
        let timeline = self.convert_timeline(animation, authored, component_count, animation.relative && is_vector);
        let track = self.scene.tracks.len();
        let node = self.scene.slot_infos[slot].node;
        self.scene.nodes[node].tracks.push(track);
        self.scene.tracks.push(Track {
            slot,
            name: animation.name.clone(),
            is_applied: component_count > 0,
            varies: !timeline.is_constant(),
            timeline: timeline.into(),
            timing,
            starts_paused: animation.start_paused,
            clock_track: track,
            is_clock: false,
        });
        Some(track)
    }

    /// A component without a curve keeps `base_value`, and the curves of a relative timeline add to that.
    pub fn convert_timeline(
        &mut self,
        animation: &Animation,
        base_value: [f32; 4],
        component_count: usize,
        is_relative: bool,
    ) -> Timeline {
        let wrap_at = animation.wrap_loop.then_some(animation.length as i32);
        let channels = std::array::from_fn(|component| {
            let keyframes = animation.channels[component].as_ref().filter(|_| component < component_count)?;
            // The fourth component is never relative.
            let offset = (is_relative && component < 3).then_some(base_value[component]);
            let keys = keyframes.iter().map(|keyframe| convert_keyframe(keyframe, offset)).collect();
            Some(Curve::new(keys, wrap_at, self.reserve_curve_cache(animation)))
        });
        Timeline { channels, base_value }
    }

    /// Returns how many solved frames one curve of the animation may cache.
    fn reserve_curve_cache(&mut self, animation: &Animation) -> usize {
        let frame_count = (animation.length as usize).saturating_add(1);
        let reserved = frame_count.min(MAX_CACHED_FRAMES_PER_CURVE).min(self.curve_cache_budget / CURVE_CACHE_DIVISOR);
        self.curve_cache_budget -= reserved;
        reserved
    }

    /// Gives each track of a node its clock. The node must have all its tracks by now.
    pub fn link_tracks(&mut self, node: NodeId, links: Vec<ParentLink>) {
        let scene = &mut self.scene;
        let node_tracks = &scene.nodes[node].tracks;
        let key_of = |track: usize| scene.slot_infos[scene.tracks[track].slot].key.to_ascii_lowercase();
        let tracks_by_key: HashMap<_, _> = node_tracks.iter().map(|&track| (key_of(track), track)).collect();
        for ParentLink { track, parent_key } in links {
            scene.tracks[track].clock_track =
                tracks_by_key.get(&parent_key.to_ascii_lowercase()).copied().unwrap_or(track);
        }
        for &track in node_tracks {
            let clock_track = scene.tracks[track].clock_track;
            scene.tracks[clock_track].is_clock = true;
        }
    }
}

pub fn convert_timing(animation: &Animation) -> Option<Timing> {
    let mode = match animation.mode.as_str() {
        "single" => PlaybackMode::Single,
        "mirror" => PlaybackMode::Mirror,
        _ => PlaybackMode::Loop,
    };
    let events =
        animation.events.iter().map(|(name, frame)| TimelineEvent { name: name.clone(), frame: *frame }).collect();
    Timing::new(animation.fps, animation.length, mode, events)
}

/// `offset` is the authored value that a relative animation adds to.
fn convert_keyframe(keyframe: &Keyframe, offset: Option<f32>) -> CurveKey {
    let handle = |handle: Option<[f32; 2]>| if keyframe.step { [0.0; 2] } else { handle.unwrap_or_default() };
    CurveKey {
        frame: keyframe.frame,
        value: offset.map_or(keyframe.value, |offset| keyframe.value + offset),
        in_handle: handle(keyframe.back),
        out_handle: handle(keyframe.front),
        step: keyframe.step,
        easing: keyframe.easing,
    }
}
