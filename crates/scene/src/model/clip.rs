//! A clip's clock and events, and the sampling of its tracks.

use walld_base::anim::{PlaybackMode, TimelineEvent, Timing};
use walld_format::json::{self, JsonExt, Value};
use walld_format::mdl;

#[derive(Debug)]
pub struct Clip {
    pub id: u64,
    pub name: String,
    pub timing: Timing,
    /// What scripts are told of each event of `timing`.
    pub event_descriptions: Vec<Value>,
    /// The index of the model's recording that holds the samples.
    pub(super) recording: usize,
    /// The sample of the recording at which the clip begins.
    first_sample: usize,
    /// The frame at which a new animation layer starts.
    pub(super) start_frame: f32,
    /// Whether any track has more than one value.
    pub(super) varies: bool,
}

/// A moment of a clip, between two samples.
#[derive(Clone, Copy)]
pub(super) struct Position {
    sample: usize,
    fraction: f32,
}

impl Clip {
    /// Returns `None` if the clip has no valid frame rate.
    pub(super) fn new(stored_clips: &[mdl::Clip], index: usize, is_puppet: bool) -> Option<Self> {
        let stored = &stored_clips[index];
        let mode = match stored.mode.to_ascii_lowercase().as_str() {
            "single" => PlaybackMode::Single,
            "mirror" => PlaybackMode::Mirror,
            _ => PlaybackMode::Loop,
        };
        let event_descriptions: Vec<_> =
            stored.events.iter().map(|event| json::parse(&event.description).unwrap_or_default()).collect();
        let to_event = |(event, description): (&mdl::ClipEvent, &Value)| TimelineEvent {
            name: description.text("name").unwrap_or_default().into(),
            frame: event.seconds * stored.fps,
        };
        let events = stored.events.iter().zip(&event_descriptions).map(to_event).collect();
        let cut = stored.cut.filter(|cut| !is_puppet && cut.source < stored_clips.len());
        Some(Self {
            id: stored.id,
            name: stored.name.clone(),
            timing: Timing::new(stored.fps, stored.frame_count.max(1) as f32, mode, events)?,
            event_descriptions,
            recording: cut.map_or(index, |cut| cut.source),
            first_sample: cut.map_or(0, |cut| cut.first_frame as usize),
            start_frame: cut.map_or(0.0, |cut| cut.start_offset as f32),
            varies: cut.is_some() || varies(stored),
        })
    }

    /// The last sample is never mixed with the first, since the two may differ even in a loop.
    pub(super) fn position_at(&self, seconds: f32) -> Position {
        let frame = seconds / self.timing.frame_duration;
        let whole = frame.floor().clamp(0.0, self.timing.frame_count - 1.0);
        Position { sample: self.first_sample + whole as usize, fraction: (frame - whole).clamp(0.0, 1.0) }
    }
}

impl Position {
    /// Returns the sample at or before the position. `None` if the track is empty.
    pub fn held<T: Copy>(self, track: &[T]) -> Option<T> {
        track.get(self.sample).or(track.last()).copied()
    }

    #[inline]
    pub fn mixed<T: Copy>(self, track: &[T], mix: impl Fn(T, T, f32) -> T) -> Option<T> {
        let from = self.held(track)?;
        Some(track.get(self.sample + 1).map_or(from, |&to| mix(from, to, self.fraction)))
    }
}

fn varies(clip: &mdl::Clip) -> bool {
    fn has_two_values<T: PartialEq>(track: &[T]) -> bool {
        track.iter().any(|sample| *sample != track[0])
    }
    let shape_weights = clip.shape_weights.iter().map(|(.., weights)| weights);
    let mut number_tracks = clip.opacities.iter().chain(&clip.depths).chain(&clip.channel_weights).chain(shape_weights);
    clip.bones.iter().any(|track| has_two_values(track)) || number_tracks.any(|track| has_two_values(track))
}
