//! The methods that make, order, link and turn layers.

use glam::{DMat4, DVec3};
use serde_json::json;
use walld_format::json::Value as Json;
use walld_scene::{Field, PlaybackCommand, Setting, SlotValue};

use super::{Host, Object, Value, pick};
use crate::script::host::matrix::{from_euler, look_at, to_euler};
use crate::script::time_limit::excused;

/// Where the camera of a 2D scene is, and stays.
const CAMERA: [(&str, DVec3); 3] = [("eye", DVec3::ZERO), ("center", DVec3::NEG_Z), ("up", DVec3::Y)];

impl Host {
    /// `None` if the method is not one of these.
    pub(super) fn call_scene(&mut self, method: &str, [first, second, _]: &[Value; 3]) -> Option<Value> {
        Some(match method {
            "createLayer" => self.create_layer(first).into(),
            "destroyLayer" => {
                let found = self.find_layer(first).map(|(_, layer)| layer);
                self.doomed.extend(found);
                Value::Bool(found.is_some())
            }
            "sortLayer" => {
                let found = self.find_layer(first).zip(second.as_number());
                Value::Bool(found.map(|((from, _), to)| self.state.sort_layer(from, to as usize)).is_some())
            }
            "getInitialLayerConfig" => {
                self.find_layer(first).map_or(Value::Nil, |(_, layer)| Value::from_json(self.editor.source_of(layer)))
            }
            "getCameraTransforms" => {
                let [eye, center, up] = CAMERA.map(|(key, vector)| (key, vector.into()));
                Value::record([eye, center, up, ("zoom", self.read(Setting::Zoom.slot()))])
            }
            "setCameraTransforms" => {
                self.write(Setting::Zoom.slot(), first.member("zoom").clone()).ok();
                if CAMERA.iter().any(|&(key, fixed)| first.member(key).as_vec3().is_some_and(|given| given != fixed)) {
                    self.note_lack("setCameraTransforms, but for its zoom");
                }
                Value::Nil
            }
            _ => return None,
        })
    }

    /// `None` if the method is not one of these.
    pub(super) fn call_layer(&mut self, layer: usize, method: &str, arguments: &[Value; 3]) -> Option<Value> {
        let [first, second, _] = arguments;
        match method {
            "isPlaying" => return Some(Value::Bool(self.state.is_playing(layer))),
            "getTransformMatrix" => return Some(Value::Matrix(self.transform(Some(layer)).to_cols_array().into())),
            "setParent" => self.set_parent(layer, arguments),
            "play" => self.state.transport(layer, PlaybackCommand::Play),
            "pause" => self.state.transport(layer, PlaybackCommand::Pause),
            "stop" => self.state.transport(layer, PlaybackCommand::Stop),
            "emitParticles" => self.state.emit_particles(layer, first.as_number().unwrap_or(1.0) as usize),
            "rotateObjectSpace" => {
                let turn = from_euler(first.as_vec3().unwrap_or_default() * self.angle_unit());
                self.set_field(layer, Field::Angles, to_euler(from_euler(self.field(layer, Field::Angles)) * turn));
            }
            "lookAt" | "lookAtYaw" => {
                let (eye, up) = (self.field(layer, Field::Origin), second.as_vec3().unwrap_or(DVec3::Y));
                let heading = first.as_vec3().unwrap_or_default() - eye;
                let heading = if method == "lookAt" { heading } else { heading.reject_from(up) };
                let rotation = look_at(eye, eye + heading, up).inverse().to_scale_rotation_translation().1;
                self.set_field(layer, Field::Angles, to_euler(rotation));
            }
            _ => return None,
        }
        Some(Value::Nil)
    }

    /// A script from the Workshop finds its own files in a folder of its item.
    pub fn asset_path(&self, path: &str) -> String {
        let own = self.workshop_ids.get(&self.caller).zip(path.split_once('/'));
        let own = own.map(|(id, (kind, name))| format!("{kind}/workshop/{id}/{name}"));
        own.filter(|own| matches!(self.editor.package().find(own), Ok(Some(_)))).unwrap_or_else(|| path.into())
    }

    /// Its place in the draw order, and its index.
    fn find_layer(&self, reference: &Value) -> Option<(usize, usize)> {
        let scene = &self.state.scene;
        let (position, _) = pick(scene, scene.draw_order.iter().map(|&layer| scene.layers[layer].owner), reference)?;
        Some((position, scene.draw_order[position]))
    }

    fn create_layer(&mut self, description: &Value) -> Option<Object> {
        let mut source = match description.to_scene_json() {
            Json::String(path) if path.to_ascii_lowercase().ends_with(".mdl") => json!({"model": path}),
            Json::String(path) => match path.to_ascii_lowercase().split(['/', '\\']).next() {
                Some("particles") => json!({"particle": path}),
                Some("sounds") => json!({"sound": path}),
                _ => json!({"image": path}),
            },
            other => Some(other).filter(Json::is_object)?,
        };
        for key in ["image", "particle", "sound", "font"] {
            if let Some(Json::String(path)) = source.get_mut(key) {
                *path = self.asset_path(path);
            }
        }
        let (layer, scripts) = excused(|| self.editor.create_layer(&mut self.state, source))?;
        self.unstarted.extend(scripts);
        Some(Object::Node(self.state.scene.layers[layer].owner))
    }

    fn set_parent(&mut self, layer: usize, [parent, rest @ ..]: &[Value; 3]) {
        if rest[0].as_text().is_some_and(|name| !name.is_empty()) {
            self.note_lack("setParent with an attachment");
        }
        let parent = self.find_layer(parent).map(|(_, parent)| parent);
        let kept =
            rest.contains(&Value::Bool(true)).then(|| self.transform(parent).inverse() * self.transform(Some(layer)));
        if self.editor.set_parent(&mut self.state, layer, parent)
            && let Some((scale, rotation, origin)) = kept.map(|local| local.to_scale_rotation_translation())
        {
            for (field, value) in [(Field::Origin, origin), (Field::Angles, to_euler(rotation)), (Field::Scale, scale)]
            {
                self.set_field(layer, field, value);
            }
        }
    }

    /// From a layer's own space to the scene, without parallax.
    fn transform(&self, layer: Option<usize>) -> DMat4 {
        let local = |layer| {
            let [scale, angles, origin] =
                [Field::Scale, Field::Angles, Field::Origin].map(|field| self.field(layer, field));
            DMat4::from_scale_rotation_translation(scale, from_euler(angles), origin)
        };
        let line = std::iter::successors(layer, |&layer| self.state.scene.layers[layer].parent);
        line.fold(DMat4::IDENTITY, |below, layer| local(layer) * below)
    }

    fn field(&self, layer: usize, field: Field) -> DVec3 {
        glam::Vec3::from_slice(&self.state.slots().numbers(self.state.scene.layers[layer].slot(field))).as_dvec3()
    }

    fn set_field(&mut self, layer: usize, field: Field, value: DVec3) {
        if value.is_finite() {
            let slot = self.state.scene.layers[layer].slot(field);
            self.state.set(slot, SlotValue::Numbers(value.as_vec3().extend(0.0).into()));
        }
    }
}
