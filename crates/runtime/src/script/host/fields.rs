//! The fields of each kind of object.

use walld_base::limits;
use walld_format::json::is_listed;
use walld_scene::{NodeId, NodeKind, Scene, time_of_day};

use super::{Host, Object, Outcome, Value, stubs};

const LONGEST_NAME: usize = 1000;

impl Host {
    /// `None` when the object has no such field.
    pub fn get(&mut self, object: Object, key: &str) -> Option<Value> {
        match object {
            Object::Engine => self.engine_field(key),
            Object::Input => self.input_field(key),
            Object::Storage => match key {
                "LOCATION_SCREEN" => Some(Value::Text("screen".into())),
                "LOCATION_GLOBAL" => Some(Value::Text("global".into())),
                _ => None,
            },
            Object::Inert => None,
            Object::Video(texture) => self.video_field(texture, key),
            Object::Node(owner) => self.owner_field(owner, key),
            Object::Animation(track) => self.animation_field(track, key),
            Object::TextureAnimation(layer) => self.texture_animation_field(layer, key),
        }
    }

    /// Returns false when the object has no such field, and the script may keep its own there.
    pub fn set(&mut self, object: Object, key: &str, value: Value) -> Outcome<bool> {
        let rate = || value.as_number().filter(|rate| (*rate as f32).is_finite()).ok_or("rate takes a finite number");
        let slot = if let Object::Node(owner) = object { self.state.scene.find_slot(owner, key) } else { None };
        match (object, key, slot) {
            (Object::Node(owner), ..)
                if self.state.scene.owners[owner].kind == NodeKind::Layer && is_listed(key, stubs::LAYER_FIELDS) =>
            {
                if self.get(object, key) != Some(value) {
                    self.note_lack(key);
                }
            }
            (Object::Node(owner), "name", None) if self.get(object, key).is_some() => {
                self.state
                    .rename(owner, value.as_text().ok_or("name takes text")?.chars().take(LONGEST_NAME).collect());
            }
            (Object::Video(texture), "rate", _) => {
                let rate = rate()?.clamp(0.0, limits::SPEED);
                self.state.steer_video(texture, |clock| clock.rate = rate);
            }
            (Object::Video(texture), "loop", _) => {
                self.state.steer_video(texture, |clock| clock.loops = value == Value::Bool(true));
            }
            (_, _, Some(slot)) => self.write(slot, value)?,
            (Object::Animation(track), "rate", _) => {
                let rate = rate()? as f32;
                self.state.move_playhead(track, |playhead| playhead.rate = rate);
            }
            (Object::TextureAnimation(layer), "rate", _) => {
                let rate = rate()? as f32;
                self.state.override_sprite(layer, |sprite, shared| sprite.set_rate(rate, shared));
            }
            _ if self.get(object, key).is_some() => return Err(format!("{key} cannot be changed")),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn engine_field(&self, key: &str) -> Option<Value> {
        Some(match key {
            "frametime" => Value::Number(self.frametime),
            "runtime" => Value::Number(self.state.clock.time()),
            "timeOfDay" => Value::Number(time_of_day()),
            "screenResolution" => Value::vector(&self.screen.to_array()),
            "canvasSize" => Value::vector(&self.state.scene.size.unwrap_or(self.screen).to_array()),
            "AUDIO_RESOLUTION_16" => Value::Whole(16),
            "AUDIO_RESOLUTION_32" => Value::Whole(32),
            "AUDIO_RESOLUTION_64" => Value::Whole(64),
            "userProperties" => self.user_properties(0..self.state.properties().len()),
            _ => return None,
        })
    }

    fn input_field(&mut self, key: &str) -> Option<Value> {
        self.reads_input = true;
        Some(match key {
            "cursorWorldPosition" => Value::vector(&self.pointer.state.extend(0.0).to_array()),
            "cursorScreenPosition" => Value::vector(&self.pointer.screen.to_array()),
            "cursorLeftDown" => Value::Bool(self.pointer.is_down),
            _ => return None,
        })
    }

    fn owner_field(&mut self, id: NodeId, key: &str) -> Option<Value> {
        // A text's size follows from what was written to it a moment ago.
        if let Some(layer) = self.state.scene.owners[id].layer.filter(|_| key == "size") {
            self.state.set_text(layer);
        }
        let scene: &Scene = &self.state.scene;
        let owner = &scene.owners[id];
        match (owner.kind, key) {
            (NodeKind::Layer | NodeKind::Effect, "name") => Some(Value::Text(owner.name.clone())),
            (NodeKind::Layer, "id") => Some(Value::Whole(scene.layers[owner.layer?].id)),
            (NodeKind::Layer, "instance") => {
                Some(scene.parts(id, NodeKind::ParticleOverrides).next().map(Object::Node).into())
            }
            (NodeKind::Layer, "perspective") => Some(Value::Bool(
                scene.layers[owner.layer?].surface.as_ref().is_some_and(|surface| surface.is_perspective),
            )),
            _ => Some(self.read(scene.find_slot(id, key)?)),
        }
    }

    fn video_field(&self, texture: usize, key: &str) -> Option<Value> {
        Some(match key {
            "duration" => Value::Number(self.state.scene.textures[texture].video()?.duration()),
            "rate" => Value::Number(self.state.video_clock(texture).rate),
            "loop" => Value::Bool(self.state.video_clock(texture).loops),
            _ => return None,
        })
    }

    fn animation_field(&self, index: usize, key: &str) -> Option<Value> {
        let track = &self.state.scene.tracks[index];
        Some(match key {
            "fps" => Value::Number(track.timing.period.recip().into()),
            "frameCount" => Value::Whole(track.timing.length as i64),
            "duration" => Value::Number(track.timing.duration.into()),
            "name" => Value::Text(track.name.clone().unwrap_or_default()),
            "rate" => Value::Number(self.state.playhead(index).rate.into()),
            _ => return None,
        })
    }

    fn texture_animation_field(&self, layer: usize, key: &str) -> Option<Value> {
        let durations = &self.state.scene.textures[self.state.scene.layers[layer].texture()?].durations;
        Some(match key {
            "frameCount" => Value::count(durations.len()),
            "duration" => Value::Number(durations.iter().sum::<f32>().into()),
            "rate" => Value::Number(self.state.sprite_override(layer).rate().into()),
            _ => return None,
        })
    }
}
