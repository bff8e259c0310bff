//! The methods that play, rotate and reparent a layer.

use glam::{DMat4, DVec3, Vec3};
use walld_scene::{LayerField, PlaybackCommand, SlotValue};

use super::Arguments;
use super::bones::widen;
use super::node::find_layer;
use crate::script::host::transform::{from_euler, look_at, to_euler};
use crate::script::host::{Host, Value};

impl Host {
    /// Returns `None` if `method` is not one of this file's.
    pub(super) fn call_layer_method(&mut self, layer: usize, method: &str, arguments: &Arguments) -> Option<Value> {
        let [first, second, _] = arguments;
        match method {
            "isPlaying" => return Some(Value::Bool(self.state.is_playing(layer))),
            "getTransformMatrix" => return Some(self.layer_to_scene(Some(layer)).into()),
            "setParent" => self.set_parent(layer, arguments),
            "play" => self.state.control_playback(layer, PlaybackCommand::Play),
            "pause" => self.state.control_playback(layer, PlaybackCommand::Pause),
            "stop" => self.state.control_playback(layer, PlaybackCommand::Stop),
            "emitParticles" => self.state.emit_particles(layer, first.as_number().unwrap_or(1.0) as usize),
            "rotateObjectSpace" => {
                let current = from_euler(self.layer_vector(layer, LayerField::Angles));
                let rotation = from_euler(first.as_vec3().unwrap_or_default() * self.angle_unit());
                self.set_layer_vector(layer, LayerField::Angles, to_euler(current * rotation));
            }
            "lookAt" | "lookAtYaw" => {
                let eye = self.layer_vector(layer, LayerField::Origin);
                let up = second.as_vec3().unwrap_or(DVec3::Y);
                let mut direction = first.as_vec3().unwrap_or_default() - eye;
                if method == "lookAtYaw" {
                    direction = direction.reject_from(up);
                }
                let (_, rotation, _) = look_at(eye, eye + direction, up).inverse().to_scale_rotation_translation();
                self.set_layer_vector(layer, LayerField::Angles, to_euler(rotation));
            }
            _ => return None,
        }
        Some(Value::Nil)
    }

    /// After the parent may come one of its attachments, and then `true` to keep the layer where it is.
    fn set_parent(&mut self, layer: usize, [parent, options @ ..]: &Arguments) {
        let parent = find_layer(&self.state.scene, parent).map(|found| found.layer);
        let attachment = parent.and_then(|parent| self.find_attachment(parent, &options[0]));
        let to_parent = options.contains(&Value::Bool(true)).then(|| {
            let of_attachment = parent.and_then(|parent| self.attachment_to_scene(parent, &options[0]));
            of_attachment.unwrap_or_else(|| self.layer_to_scene(parent)).inverse() * self.layer_to_scene(Some(layer))
        });
        if self.importer.set_parent(&mut self.state, layer, parent, attachment)
            && let Some(to_parent) = to_parent
        {
            let (scale, rotation, origin) = to_parent.to_scale_rotation_translation();
            self.set_layer_vector(layer, LayerField::Origin, origin);
            self.set_layer_vector(layer, LayerField::Angles, to_euler(rotation));
            self.set_layer_vector(layer, LayerField::Scale, scale);
        }
    }

    /// Returns the transform from a layer's own space to the scene, without parallax. `None` gives the identity.
    pub(super) fn layer_to_scene(&self, layer: Option<usize>) -> DMat4 {
        let mut transform = DMat4::IDENTITY;
        for ancestor in std::iter::successors(layer, |&child| self.state.scene.layers[child].parent) {
            let to_parent = DMat4::from_scale_rotation_translation(
                self.layer_vector(ancestor, LayerField::Scale),
                from_euler(self.layer_vector(ancestor, LayerField::Angles)),
                self.layer_vector(ancestor, LayerField::Origin),
            );
            transform =
                self.state.attachment_of(ancestor).map_or(to_parent, |attachment| widen(attachment) * to_parent)
                    * transform;
        }
        transform
    }

    fn layer_vector(&self, layer: usize, field: LayerField) -> DVec3 {
        let slot = self.state.scene.layers[layer].slot(field);
        Vec3::from_slice(&self.state.slots().numbers(slot)).as_dvec3()
    }

    /// A value that is not finite is ignored.
    fn set_layer_vector(&mut self, layer: usize, field: LayerField, value: DVec3) {
        if value.is_finite() {
            let slot = self.state.scene.layers[layer].slot(field);
            self.state.set_slot(slot, SlotValue::Numbers(value.as_vec3().extend(0.0).into()));
        }
    }
}
