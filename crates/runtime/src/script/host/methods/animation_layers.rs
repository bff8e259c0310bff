//! The methods that find, make and remove the animation layers of a puppet or a model, and the members of those.

use walld_format::json::{JsonExt, Value as Json};
use walld_scene::{AnimationControls, AnimationLayer, AnimationLayerId, AnimationOptions, Clip};

use super::Arguments;
use super::playback::{call_playhead_method, seek_position};
use crate::script::host::fields::timing_field;
use crate::script::host::{Host, HostResult, Object, Value, stubs};

pub const ANIMATION_LAYER_METHODS: &[&str] = &[
    "getAnimationLayerCount",
    "getAnimationLayer",
    "createAnimationLayer",
    "playSingleAnimation",
    "destroyAnimationLayer",
];

const DEFAULT_FADE_SECONDS: f64 = 0.5;
const MAX_NAME_CHARS: usize = 200;

impl Host {
    /// Returns `None` if the layer is no puppet and no model.
    pub(super) fn call_rig_method(
        &mut self,
        layer: usize,
        method: &str,
        [first, second, _]: &Arguments,
    ) -> Option<Value> {
        let animations = self.state.rig(layer)?.layers();
        let is_meant = |&(position, animation): &(usize, &AnimationLayer)| match first {
            Value::Text(name) => *animation.options.name == **name,
            Value::Object(object) => object_of(animation) == *object,
            other => other.as_number() == Some(position as f64),
        };
        let mut matches = animations.iter().enumerate().filter(is_meant).map(|(_, animation)| animation);
        Some(match method {
            "getAnimationLayerCount" => Value::count(animations.len()),
            "getAnimationLayer" => matches.next_back().map(object_of).into(),
            "destroyAnimationLayer" => {
                let ids: Vec<_> = matches.map(|animation| animation.id).collect();
                for &id in &ids {
                    self.state.rig_mut(layer)?.remove_layer(id);
                }
                Value::Bool(!ids.is_empty())
            }
            _ => self.create_animation_layer(layer, first, second, method == "playSingleAnimation").into(),
        })
    }

    /// `clip` is the name of a clip or an entry like those of `animationlayers`, and `config` overrides the entry's keys.
    fn create_animation_layer(
        &mut self,
        layer: usize,
        clip: &Value,
        config: &Value,
        is_removed_at_end: bool,
    ) -> Option<Object> {
        let descriptions = [config.to_scene_json(), clip.to_scene_json()];
        let field = |key| descriptions.iter().find_map(|description| description.field(key));
        let flag = |key, default| field(key).and_then(Json::to_flag).unwrap_or(default);
        let number = |key, default| field(key).and_then(Json::to_number).unwrap_or(default) as f32;
        let wanted = field("animation").unwrap_or(&descriptions[1]);
        let clips = &self.state.scene.model_of(layer)?.clips;
        let clip = clips
            .iter()
            .position(|clip| wanted.as_str() == Some(&clip.name) || wanted.as_f64() == Some(clip.id as f64))?;
        let name = field("name").and_then(Json::as_str).unwrap_or(&clips[clip].name);
        let options = AnimationOptions {
            name: name.chars().take(MAX_NAME_CHARS).collect::<String>().into(),
            is_additive: flag("additive", false),
            fades_in: flag("blendin", true),
            fades_out: flag("blendout", true),
            fade_seconds: number("blendtime", DEFAULT_FADE_SECONDS),
            is_removed_at_end,
        };
        let controls = AnimationControls {
            is_visible: flag("visible", true),
            rate: number("rate", 1.0),
            blend: number("blend", 1.0),
        };
        if !(controls.rate + controls.blend).is_finite() {
            return None;
        }
        let animation = self.state.add_animation_layer(layer, clip, options, flag("autosort", false))?;
        animation.controls = controls;
        Some(object_of(animation))
    }

    /// Returns the animation layer that an object stands for, with its clip.
    pub fn animation_layer_of(&self, object: Object) -> Option<(&AnimationLayer, &Clip)> {
        let (_, rig, animation) = self.state.find_animation_layer(|animation| object_of(animation) == object)?;
        Some((animation, &rig.model().clips[animation.clip]))
    }

    pub(in crate::script::host) fn animation_layer_field(&self, object: Object, key: &str) -> Option<Value> {
        let (animation, clip) = self.animation_layer_of(object)?;
        Some(match key {
            "name" => Value::Text(animation.options.name.to_string()),
            "rate" => Value::Number(animation.controls.rate.into()),
            "blend" => Value::Number(animation.controls.blend.into()),
            "visible" => Value::Bool(animation.controls.is_visible),
            _ => return timing_field(&clip.timing, key),
        })
    }

    pub(in crate::script::host) fn set_animation_control(
        &mut self,
        id: AnimationLayerId,
        key: &str,
        value: &Value,
    ) -> HostResult<()> {
        let Some((animation, _)) = self.animation_layer_of(Object::AnimationLayer { id }) else { return Ok(()) };
        let number =
            || value.as_finite_number().map(|number| number as f32).ok_or(format!("{key} takes a finite number"));
        let controls = match (key, value) {
            ("rate", _) => AnimationControls { rate: number()?, ..animation.controls },
            ("blend", _) => AnimationControls { blend: number()?, ..animation.controls },
            (_, &Value::Bool(is_visible)) => AnimationControls { is_visible, ..animation.controls },
            _ => return Err(format!("{key} takes true or false")),
        };
        if controls != animation.controls {
            self.state.set_animation_controls(id, controls);
        }
        Ok(())
    }

    pub(super) fn call_animation_layer_method(
        &mut self,
        object: Object,
        method: &str,
        argument: &Value,
    ) -> HostResult<Value> {
        let frame = seek_position(method, argument)?;
        let Some((animation, clip)) = self.animation_layer_of(object) else { return Ok(stubs::return_value(method)) };
        let mut playhead = animation.playhead;
        let result = call_playhead_method(&mut playhead, &clip.timing, method, frame);
        if playhead != animation.playhead
            && let Some(animation) = self.state.animation_layer_mut(animation.id)
        {
            animation.playhead = playhead;
        }
        Ok(result)
    }
}

fn object_of(animation: &AnimationLayer) -> Object {
    animation.node.map_or(Object::AnimationLayer { id: animation.id }, Object::Node)
}
