//! Reads and writes the fields of each kind of object.

use walld_base::anim::Timing;
use walld_base::limits;
use walld_scene::{NodeId, NodeKind, Scene};

use super::object::Object;
use super::value::Value;
use super::{Host, HostResult, stubs};

const MAX_NAME_CHARS: usize = 1000;

impl Host {
    /// Returns `None` if the object has no such field.
    pub fn get_field(&mut self, object: Object, key: &str) -> Option<Value> {
        match object {
            Object::Engine => self.engine_field(key),
            Object::Input => self.input_field(key),
            Object::Storage => storage_field(key),
            Object::Stub => None,
            Object::Node(node) => self.node_field(node, key),
            Object::Animation { track } => self.animation_field(track, key),
            Object::TextureAnimation { layer } => self.texture_animation_field(layer, key),
            Object::Video { texture } => self.video_field(texture, key),
            Object::AnimationLayer { .. } => self.animation_layer_field(object, key),
        }
    }

    /// Returns false if the object has no such field. The script may then keep a value of its own under that key.
    pub fn set_field(&mut self, object: Object, key: &str, value: Value) -> HostResult<bool> {
        let rate = || value.as_finite_number().ok_or("rate takes a finite number");
        match (object, key) {
            (Object::Node(node), _) => return self.set_node_field(node, key, value),
            (Object::Animation { track }, "rate") => {
                let rate = rate()? as f32;
                self.state.update_playhead(track, |playhead| playhead.rate = rate);
            }
            (Object::TextureAnimation { layer }, "rate") => {
                let rate = rate()? as f32;
                self.state.update_sprite_override(layer, |sprite, shared| sprite.set_rate(rate, shared));
            }
            (Object::Video { texture }, "rate") => {
                let rate = rate()?.clamp(0.0, limits::SPEED);
                self.state.update_video_clock(texture, |clock| clock.rate = rate);
            }
            (Object::Video { texture }, "loop") => {
                self.state.update_video_clock(texture, |clock| clock.loops = value == Value::Bool(true));
            }
            (Object::AnimationLayer { id }, "rate" | "blend" | "visible") => {
                self.set_animation_control(id, key, &value)?
            }
            _ => return self.refuse_if_read_only(object, key),
        }
        Ok(true)
    }

    fn set_node_field(&mut self, node: NodeId, key: &str, value: Value) -> HostResult<bool> {
        if self.state.scene.nodes[node].kind == NodeKind::Layer && stubs::is_layer_field(key) {
            if self.node_field(node, key) != Some(value) {
                self.report_stub(key);
            }
        } else if let Some(slot) = self.state.scene.find_slot(node, key) {
            self.write_slot(slot, value)?;
        } else if key == "name" && self.node_field(node, key).is_some() {
            let name = value.as_text().ok_or("name takes text")?;
            self.state.rename_node(node, name.chars().take(MAX_NAME_CHARS).collect());
        } else {
            return self.refuse_if_read_only(Object::Node(node), key);
        }
        Ok(true)
    }

    /// Answers a write to a key that is not writable. That is an error if the field exists.
    fn refuse_if_read_only(&mut self, object: Object, key: &str) -> HostResult<bool> {
        if self.get_field(object, key).is_some() { Err(format!("{key} cannot be changed")) } else { Ok(false) }
    }

    fn engine_field(&mut self, key: &str) -> Option<Value> {
        Some(match key {
            "frametime" | "runtime" => {
                self.time_reads.has_read_scene_time = true;
                Value::Number(if key == "runtime" { self.state.clock.time() } else { self.frametime })
            }

            "timeOfDay" => {
                self.read_wall_clock();
                Value::Number(self.state.wall_clock.time_of_day())
            }
            "screenResolution" => Value::vector(&self.read_screen_size().to_array()),
            "canvasSize" => Value::vector(&self.state.scene.size.unwrap_or_else(|| self.read_screen_size()).to_array()),
            "AUDIO_RESOLUTION_16" => Value::Integer(16),
            "AUDIO_RESOLUTION_32" => Value::Integer(32),
            "AUDIO_RESOLUTION_64" => Value::Integer(64),
            "userProperties" => self.user_properties(|_| true),
            _ => return None,
        })
    }

    fn input_field(&mut self, key: &str) -> Option<Value> {
        self.has_read_input = true;
        Some(match key {
            "cursorWorldPosition" => Value::vector(&self.pointer.scene_position.extend(0.0).to_array()),
            "cursorScreenPosition" => Value::vector(&self.pointer.screen_position.to_array()),
            "cursorLeftDown" => Value::Bool(self.pointer.is_down),
            _ => return None,
        })
    }

    fn node_field(&mut self, node: NodeId, key: &str) -> Option<Value> {
        let layer = self.state.scene.nodes[node].layer;
        // The size of a text layer must reflect what the script has just written to it.
        if key == "size"
            && let Some(layer) = layer
        {
            self.state.update_text(layer);
        }
        let scene: &Scene = &self.state.scene;
        Some(match (scene.nodes[node].kind, key) {
            (NodeKind::Layer | NodeKind::Effect, "name") => Value::Text(scene.nodes[node].name.clone()),
            (NodeKind::Layer, "id") => Value::Integer(scene.layers[layer?].id),
            (NodeKind::Layer, "instance") => {
                scene.child_nodes(node, NodeKind::ParticleOverrides).next().map(Object::Node).into()
            }
            (NodeKind::Layer, "perspective") => {
                Value::Bool(scene.layers[layer?].drawable.as_ref().is_some_and(|drawable| drawable.is_perspective))
            }
            (NodeKind::AnimationLayer, _) if scene.find_slot(node, key).is_none() => {
                self.animation_layer_field(Object::Node(node), key)?
            }
            _ => self.read_slot(scene.find_slot(node, key)?),
        })
    }

    fn animation_field(&self, track: usize, key: &str) -> Option<Value> {
        let info = &self.state.scene.tracks[track];
        match key {
            "name" => Some(Value::Text(info.name.clone().unwrap_or_default())),
            "rate" => Some(Value::Number(self.state.playhead(track).rate.into())),
            _ => timing_field(&info.timing, key),
        }
    }

    fn texture_animation_field(&self, layer: usize, key: &str) -> Option<Value> {
        let texture = self.state.scene.layers[layer].texture()?;
        let frame_durations = &self.state.scene.textures[texture].durations;
        Some(match key {
            "frameCount" => Value::count(frame_durations.len()),
            "duration" => Value::Number(frame_durations.iter().sum::<f32>().into()),
            "rate" => Value::Number(self.state.sprite_override(layer).rate().into()),
            _ => return None,
        })
    }

    fn video_field(&self, texture: usize, key: &str) -> Option<Value> {
        Some(match key {
            "duration" => Value::Number(self.state.scene.textures[texture].video()?.duration()),
            "rate" => Value::Number(self.state.video_clock(texture).rate),
            "loop" => Value::Bool(self.state.video_clock(texture).loops),
            _ => return None,
        })
    }
}

pub(super) fn timing_field(timing: &Timing, key: &str) -> Option<Value> {
    Some(match key {
        "fps" => Value::Number(timing.frame_duration.recip().into()),
        "frameCount" => Value::Integer(timing.frame_count as i64),
        "duration" => Value::Number(timing.duration.into()),
        _ => return None,
    })
}

fn storage_field(key: &str) -> Option<Value> {
    match key {
        "LOCATION_SCREEN" => Some(Value::Text("screen".into())),
        "LOCATION_GLOBAL" => Some(Value::Text("global".into())),
        _ => None,
    }
}
