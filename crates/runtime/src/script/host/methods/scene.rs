//! The methods of `thisScene` that create, destroy and order layers, and that move the camera.

use glam::Vec3;
use serde_json::json;
use walld_format::camera::CameraPose;
use walld_format::json::Value as Json;
use walld_scene::SceneSetting;

use super::Arguments;
use super::node::{find_layer, layer_value};
use crate::script::host::{Host, Value};
use crate::script::time_limit::untimed;

/// The keys of a layer's description that hold the path of a file.
const PATH_KEYS: [&str; 5] = ["model", "image", "particle", "sound", "font"];

impl Host {
    /// Returns `None` if `method` is not one of this file's.
    pub(super) fn call_scene_method(&mut self, method: &str, [first, second, _]: &Arguments) -> Option<Value> {
        Some(match method {
            "createLayer" => {
                let layer = self.create_layer(first);
                layer_value(&self.state.scene, layer)
            }
            "destroyLayer" => Value::Bool(self.destroy_layer_later(first)),
            "sortLayer" => Value::Bool(self.sort_layer(first, second)),
            "getInitialLayerConfig" => match find_layer(&self.state.scene, first) {
                Some(found) => Value::from_json(self.importer.source_of(found.layer)),
                None => Value::Nil,
            },
            "getCameraTransforms" => {
                let CameraPose { eye, center, up } = self.state.camera_pose();
                let [eye, center, up] =
                    [("eye", eye), ("center", center), ("up", up)].map(|(key, vector)| (key, vector.as_dvec3().into()));
                Value::record([eye, center, up, ("zoom", self.read_slot(SceneSetting::Zoom.slot()))])
            }
            "setCameraTransforms" => {
                self.set_camera_transforms(first);
                Value::Nil
            }
            _ => return None,
        })
    }

    /// Creates a layer from the path of a file, or from a record like an object of `scene.json`.
    fn create_layer(&mut self, argument: &Value) -> Option<usize> {
        let mut description = match argument.to_scene_json() {
            Json::String(path) => description_from_path(&path),
            object @ Json::Object(_) => object,
            _ => return None,
        };
        for key in PATH_KEYS {
            if let Some(Json::String(path)) = description.get_mut(key) {
                *path = self.asset_path(path);
            }
        }
        let (layer, scripts) = untimed(|| self.importer.create_layer(&mut self.state, description))?;
        self.pending_start.extend(scripts);
        Some(layer)
    }

    /// Returns whether the layer exists.
    fn destroy_layer_later(&mut self, reference: &Value) -> bool {
        let Some(found) = find_layer(&self.state.scene, reference) else { return false };
        self.pending_destroy.insert(found.layer);
        true
    }

    /// Returns whether the layer exists and the position is a number.
    fn sort_layer(&mut self, reference: &Value, new_position: &Value) -> bool {
        let Some(found) = find_layer(&self.state.scene, reference) else { return false };
        let Some(new_position) = new_position.as_number() else { return false };
        self.state.sort_layer(found.draw_position, new_position as usize);
        true
    }

    fn set_camera_transforms(&mut self, transforms: &Value) {
        // A zoom that is missing, or of the wrong type, changes nothing.
        self.write_slot(SceneSetting::Zoom.slot(), transforms.member("zoom").clone()).ok();
        let old = self.state.camera_pose();
        let vector = |key, old: Vec3| {
            transforms.member(key).as_vec3().map(|new| new.as_vec3()).filter(|new| new.is_finite()).unwrap_or(old)
        };
        self.state.set_camera_pose(CameraPose {
            eye: vector("eye", old.eye),
            center: vector("center", old.center),
            up: vector("up", old.up),
        });
    }
}

/// Infers the kind of a layer from the extension or the first folder of its file.
fn description_from_path(path: &str) -> Json {
    let lowercase = path.to_ascii_lowercase();
    if lowercase.ends_with(".mdl") {
        return json!({"model": path});
    }
    match lowercase.split(['/', '\\']).next() {
        Some("particles") => json!({"particle": path}),
        Some("sounds") => json!({"sound": path}),
        _ => json!({"image": path}),
    }
}
