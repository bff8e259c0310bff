//! The methods that play, pause and seek timelines, texture animations and videos.

use walld_base::anim::{Playhead, Timing};

use crate::script::host::tasks::EndSource;
use crate::script::host::{Host, HostResult, Object, TaskId, Value};

impl Host {
    pub(super) fn call_animation_method(&mut self, track: usize, method: &str, argument: &Value) -> HostResult<Value> {
        let frame = seek_position(method, argument)?;
        let mut playhead = self.state.playhead(track);
        let result = call_playhead_method(&mut playhead, &self.state.scene.tracks[track].timing, method, frame);
        if playhead != self.state.playhead(track) {
            self.state.update_playhead(track, |old| *old = playhead);
        }
        Ok(result)
    }

    /// Has the running script told whenever a video or an animation layer ends. Returns `None` for any other object.
    pub fn add_end_listener(&mut self, object: Object) -> HostResult<Option<TaskId>> {
        let source = match (object, self.animation_layer_of(object).map(|(animation, _)| animation.id)) {
            (Object::Video { texture }, _) => EndSource::Video { texture },
            (_, Some(id)) => EndSource::AnimationLayer(id),
            _ => return Ok(None),
        };
        if let EndSource::AnimationLayer(id) = source
            && let Some(animation) = self.state.animation_layer_mut(id)
        {
            animation.has_end_listener = true;
        }
        self.tasks.add_end_listener(self.current_script, source).map(Some)
    }

    pub(super) fn call_texture_animation_method(
        &mut self,
        layer: usize,
        method: &str,
        argument: &Value,
    ) -> HostResult<Value> {
        let frame = seek_position(method, argument)?;
        let state = &mut self.state;
        match method {
            "isPlaying" => return Ok(Value::Bool(state.sprite_override(layer).is_playing())),
            "getFrame" => return Ok(Value::Integer(state.sprite_frame(layer).unwrap_or(0).into())),
            "play" => state.update_sprite_override(layer, |sprite, _| sprite.play()),
            "pause" => state.update_sprite_override(layer, |sprite, shared| sprite.pause(shared)),
            "stop" => state.update_sprite_override(layer, |sprite, _| sprite.stop()),
            "join" => state.update_sprite_override(layer, |sprite, _| sprite.join()),
            // The only method left is `setFrame`.
            _ => state.update_sprite_override(layer, |sprite, _| sprite.set_frame(frame as i32)),
        }
        Ok(Value::Nil)
    }

    pub(super) fn call_video_method(&mut self, texture: usize, method: &str, argument: &Value) -> HostResult<Value> {
        let seconds = seek_position(method, argument)?;
        let state = &mut self.state;
        let duration = state.scene.textures[texture].video().map_or(0.0, |video| video.duration());
        match method {
            "isPlaying" => return Ok(Value::Bool(state.video_clock(texture).is_playing)),
            "getCurrentTime" => return Ok(Value::Number(state.video_clock(texture).time)),
            "play" => state.update_video_clock(texture, |clock| clock.play(duration)),
            "pause" => state.update_video_clock(texture, |clock| clock.is_playing = false),
            "stop" => state.update_video_clock(texture, |clock| {
                clock.is_playing = false;
                clock.time = 0.0;
            }),
            "setCurrentTime" => state.update_video_clock(texture, |clock| clock.time = seconds.clamp(0.0, duration)),
            _ => {}
        }
        Ok(Value::Nil)
    }
}

pub(super) fn call_playhead_method(playhead: &mut Playhead, timing: &Timing, method: &str, frame: f64) -> Value {
    match method {
        "isPlaying" => return Value::Bool(playhead.is_playing()),
        "getFrame" => return Value::Number(playhead.frame(timing).into()),
        "play" => playhead.play(),
        "pause" => playhead.pause(),
        "stop" => playhead.stop(),
        // The only method left is `setFrame`.
        _ => playhead.set_frame(timing, frame as f32),
    }
    Value::Nil
}

/// Checks and returns the argument of a method that seeks. For any other method, the result is 0.
pub(super) fn seek_position(method: &str, argument: &Value) -> HostResult<f64> {
    match method {
        "setFrame" | "setCurrentTime" => {
            argument.as_finite_number().ok_or_else(|| format!("{method} takes a finite number"))
        }
        _ => Ok(0.0),
    }
}
