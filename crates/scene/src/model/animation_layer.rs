//! One playback of a clip, with the weight that it has in the pose.

use std::sync::Arc;

use walld_base::anim::{PlaybackMode, Playhead};

use super::clip::Clip;

/// Tells an animation layer from all others in its scene.
pub type AnimationLayerId = u32;

#[derive(Debug, Clone)]
pub struct AnimationLayer {
    pub id: AnimationLayerId,
    /// The index of the clip in its model.
    pub clip: usize,
    pub playhead: Playhead,
    pub controls: AnimationControls,
    pub options: AnimationOptions,
    /// The node whose slots hold the controls. `None` for a layer that a script has made.
    pub node: Option<usize>,
    /// Whether a script waits for the clip's end.
    pub has_end_listener: bool,
}

/// The values that may change while the clip plays.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AnimationControls {
    /// A hidden layer neither advances nor applies.
    pub is_visible: bool,
    pub rate: f32,
    pub blend: f32,
}

#[derive(Debug, Clone, Default)]
pub struct AnimationOptions {
    pub name: Arc<str>,
    /// Whether the clip's difference from the rest pose is added to the pose.
    pub is_additive: bool,
    pub fades_in: bool,
    pub fades_out: bool,
    pub fade_seconds: f32,
    pub is_removed_at_end: bool,
}

impl AnimationLayer {
    pub(super) fn new(id: AnimationLayerId, clip_index: usize, clip: &Clip, options: AnimationOptions) -> Self {
        let mut playhead = Playhead::new(false);
        playhead.set_frame(&clip.timing, clip.start_frame);
        let controls = AnimationControls { is_visible: true, rate: 1.0, blend: 1.0 };
        Self { id, clip: clip_index, playhead, controls, options, node: None, has_end_listener: false }
    }

    /// Returns whether the clip has finished, wrapped or turned.
    pub(super) fn advance(&mut self, clip: &Clip, delta: f32, on_event: impl FnMut(usize)) -> bool {
        if !self.controls.is_visible {
            return false;
        }
        let has_ended = self.playhead.advance(&clip.timing, delta * self.controls.rate, on_event);
        // A clip that repeats fades in only once.
        if clip.timing.mode != PlaybackMode::Single && (has_ended || self.playhead.time >= self.fade_seconds(clip)) {
            self.options.fades_in = false;
        }
        has_ended
    }

    pub(super) fn is_running(&self, clip: &Clip) -> bool {
        self.controls.is_visible && self.controls.rate != 0.0 && self.playhead.is_running(&clip.timing)
    }

    /// Returns whether the layer gives different poses at different times.
    pub(super) fn depends_on_time(&self, clip: &Clip) -> bool {
        let fades = self.options.fades_in || (self.options.fades_out && clip.timing.mode == PlaybackMode::Single);
        self.controls.blend != 0.0 && (clip.varies || fades)
    }

    pub(super) fn weight(&self, clip: &Clip) -> f32 {
        let fade_seconds = self.fade_seconds(clip);
        let ramp = |is_on: bool, seconds: f32| {
            if is_on && fade_seconds > 0.0 { (seconds / fade_seconds).clamp(0.0, 1.0) } else { 1.0 }
        };
        let fades_out = self.options.fades_out && clip.timing.mode == PlaybackMode::Single;
        let time = self.playhead.time;
        self.controls.blend * ramp(self.options.fades_in, time) * ramp(fades_out, clip.timing.duration - time)
    }

    fn fade_seconds(&self, clip: &Clip) -> f32 {
        self.options.fade_seconds.min(clip.timing.duration / 2.0)
    }
}
