//! Converts the animations of a scene file to tracks.

use std::collections::HashMap;

use walld_base::anim::{Curve, Event, Key, Mode, Timeline, Timing};
use walld_format::animation::{Animation, Keyframe};

use super::Importer;
use crate::scene::{Kind, NodeId, SlotId, Track};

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
    /// Returns `None`, with a gap, if the animation's timing is invalid.
    ///
    /// `is_string` tells whether the file wrote the slot's value as a string. Only then can the animation be relative.
    pub fn add_track(&mut self, slot: SlotId, animation: &Animation, is_string: bool) -> Option<usize> {
        self.gaps.add_unread_keys("timeline", &animation.unread);
        if animation.lost_a_key {
            self.gaps.add(format!("a keyframe on {} whose frame or value is not a number", self.scene.site_name(slot)));
        }
        let Some(timing) = convert_timing(animation) else {
            self.gaps.add(format!("the timeline on {} needs a positive fps and length", self.scene.site_name(slot)));
            return None;
        };

        let authored = self.scene.authored.numbers(slot);
        let component_count = if let Kind::Numbers(count) = self.scene.sites[slot].kind { count } else { 0 };
        let wrap_at = animation.wrap_loop.then_some(animation.length as i32);
        let channels = std::array::from_fn(|component| {
            if component >= component_count {
                return None;
            }
            let keyframes = animation.channels[component].as_ref()?;
            // The fourth component is never relative.
            let offset = (animation.relative && is_string && component < 3).then_some(authored[component]);
            let keys = keyframes.iter().map(|keyframe| convert_keyframe(keyframe, offset)).collect();
            Some(Curve::new(keys, wrap_at, self.reserve_curve_cache(animation)))
        });
        let timeline = Timeline { channels, authored };

        let track = self.scene.tracks.len();
        let node = self.scene.sites[slot].owner;
        self.scene.owners[node].tracks.push(track);
        self.scene.tracks.push(Track {
            slot,
            name: animation.name.clone(),
            is_applied: component_count > 0,
            varies: !timeline.is_constant(),
            timeline: timeline.into(),
            timing,
            starts_paused: animation.start_paused,
            clock: track,
            is_clock: false,
        });
        Some(track)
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
        let node_tracks = &scene.owners[node].tracks;
        let key_of = |track: usize| scene.sites[scene.tracks[track].slot].key.to_ascii_lowercase();
        let tracks_by_key: HashMap<_, _> = node_tracks.iter().map(|&track| (key_of(track), track)).collect();
        for ParentLink { track, parent_key } in links {
            scene.tracks[track].clock = tracks_by_key.get(&parent_key.to_ascii_lowercase()).copied().unwrap_or(track);
        }
        for &track in node_tracks {
            let clock_track = scene.tracks[track].clock;
            scene.tracks[clock_track].is_clock = true;
        }
    }
}

fn convert_timing(animation: &Animation) -> Option<Timing> {
    let mode = match animation.mode.as_str() {
        "single" => Mode::Single,
        "mirror" => Mode::Mirror,
        _ => Mode::Loop,
    };
    let events = animation.events.iter().map(|(name, frame)| Event { name: name.clone(), frame: *frame }).collect();
    Timing::new(animation.fps, animation.length, mode, events)
}

/// `offset` is the authored value that a relative animation adds to.
fn convert_keyframe(keyframe: &Keyframe, offset: Option<f32>) -> Key {
    let handle = |handle: Option<[f32; 2]>| if keyframe.step { [0.0; 2] } else { handle.unwrap_or_default() };
    Key {
        frame: keyframe.frame,
        value: offset.map_or(keyframe.value, |offset| keyframe.value + offset),
        back: handle(keyframe.back),
        front: handle(keyframe.front),
        step: keyframe.step,
    }
}
