//! The methods that read and move the bones, the attachments and the blend shapes of a puppet or a model.

use glam::{Affine3A, DAffine3, DMat3, DMat4, DQuat, DVec3, Vec4Swizzles};
use walld_scene::to_mat4;

use super::Arguments;
use super::node::find_layer;
use crate::script::host::transform::{from_euler, to_euler};
use crate::script::host::{Host, MAT4_LEN, Value};

pub const BONE_METHODS: &[&str] = &[
    "getAttachmentIndex",
    "getAttachmentMatrix",
    "getAttachmentOrigin",
    "getAttachmentAngles",
    "transformAttachmentToTexture",
    "getBoneCount",
    "getBoneIndex",
    "getBoneParentIndex",
    "getBoneTransform",
    "setBoneTransform",
    "getLocalBoneTransform",
    "setLocalBoneTransform",
    "getLocalBoneAngles",
    "setLocalBoneAngles",
    "getLocalBoneOrigin",
    "setLocalBoneOrigin",
    "applyBonePhysicsImpulse",
    "resetBonePhysicsSimulation",
    "getBlendShapeIndex",
    "getBlendShapeWeight",
    "setBlendShapeWeight",
];

impl Host {
    /// Returns `None` if the layer lacks what the arguments name, or they have the wrong types.
    pub(super) fn call_bone_method(&mut self, layer: usize, method: &str, arguments: &Arguments) -> Option<Value> {
        let [first, second, _] = arguments;
        if method == "transformAttachmentToTexture" {
            return self.attachment_in_picture(layer, find_layer(&self.state.scene, first)?.layer, second);
        }
        let rig = self.state.rig(layer)?;
        let model = rig.model();
        let bone = || find_named(model.bones.iter().map(|bone| bone.name.as_str()), first);
        let shape = || find_named(model.shape_names(), first);
        Some(match method {
            "getAttachmentIndex" => Value::count(self.find_attachment(layer, first)?),
            "getAttachmentMatrix" => self.attachment_to_scene(layer, first)?.into(),
            "getAttachmentOrigin" => self.attachment_to_scene(layer, first)?.w_axis.xyz().into(),
            "getAttachmentAngles" => (angles_of(self.attachment_to_scene(layer, first)?) / self.angle_unit()).into(),
            "getBoneCount" => Value::count(model.bones.len()),
            "getBoneIndex" => Value::count(bone()?),
            "getBoneParentIndex" => Value::count(model.bones[bone()?].parent?),
            "getBoneTransform" => (self.layer_to_scene(Some(layer)) * widen(rig.bone(bone()?))).into(),
            "getLocalBoneTransform" => widen(rig.local_bone(bone()?)).into(),
            // Unlike all its other angles, SceneScript has those of a bone in radians.
            "getLocalBoneAngles" => angles_of(widen(rig.local_bone(bone()?))).into(),
            "getLocalBoneOrigin" => rig.local_bone(bone()?).translation.as_dvec3().into(),
            "getBlendShapeIndex" => Value::count(shape()?),
            "getBlendShapeWeight" => Value::Number(rig.shape_weight(shape()?).into()),
            "setBlendShapeWeight" => {
                let (shape, weight) = shape().zip(second.as_finite_number())?;
                self.state.rig_mut(layer)?.set_shape_weight(shape, weight as f32);
                Value::Nil
            }
            "resetBonePhysicsSimulation" if *first == Value::Nil => {
                let rig = self.state.rig_mut(layer)?;
                (0..rig.model().bones.len()).for_each(|bone| rig.reset_physics(bone));
                Value::Nil
            }
            _ => self.change_bone(layer, bone()?, method, arguments).map(|()| Value::Nil)?,
        })
    }

    fn change_bone(&mut self, layer: usize, bone: usize, method: &str, [_, value, angular]: &Arguments) -> Option<()> {
        let to_scene = narrow(self.layer_to_scene(Some(layer)));
        let angle_unit = self.angle_unit();
        let matrix = || match value {
            Value::Matrix(numbers) if numbers.len() == MAT4_LEN => Some(narrow(DMat4::from_cols_slice(numbers))),
            _ => None,
        };
        let rig = self.state.rig_mut(layer)?;
        let local = rig.local_bone(bone);
        match method {
            "setBoneTransform" => rig.set_bone(bone, matrix()?, to_scene),
            "setLocalBoneTransform" => rig.set_local_bone(bone, matrix()?),
            "setLocalBoneAngles" => {
                let rotation = from_euler(value.as_vec3()?).as_quat();
                rig.set_local_bone(bone, Affine3A::from_rotation_translation(rotation, local.translation.into()));
            }
            "setLocalBoneOrigin" => {
                rig.set_local_bone(bone, Affine3A { translation: value.as_vec3()?.as_vec3a(), ..local })
            }
            "applyBonePhysicsImpulse" => {
                let turn = angular.as_vec3().unwrap_or_default().z * angle_unit;
                rig.push_bone(bone, value.as_vec3().unwrap_or_default().as_vec3(), turn as f32);
            }
            // The only method left is `resetBonePhysicsSimulation`.
            _ => rig.reset_physics(bone),
        }
        Some(())
    }

    pub(super) fn find_attachment(&self, layer: usize, reference: &Value) -> Option<usize> {
        find_named(
            self.state.scene.model_of(layer)?.attachments.iter().map(|attachment| attachment.name.as_str()),
            reference,
        )
    }

    pub(super) fn attachment_to_scene(&self, layer: usize, reference: &Value) -> Option<DMat4> {
        let attachment = self.state.rig(layer)?.attachment(self.find_attachment(layer, reference)?);
        Some(self.layer_to_scene(Some(layer)) * widen(attachment))
    }

    /// Returns the transform from an attachment of `owner` to the texture coordinates of `layer`.
    fn attachment_in_picture(&self, layer: usize, owner: usize, attachment: &Value) -> Option<Value> {
        let picture_to_scene =
            self.layer_to_scene(Some(layer)) * to_mat4(self.state.picture_to_layer(layer)).as_dmat4();
        let full =
            Some(picture_to_scene.inverse() * self.attachment_to_scene(owner, attachment)?).filter(DMat4::is_finite)?;
        Some(
            DMat3::from_cols(full.x_axis.xy().extend(0.0), full.y_axis.xy().extend(0.0), full.w_axis.xy().extend(1.0))
                .into(),
        )
    }
}

/// Finds a position in a list, which a script gives as a number or as the first exact name.
fn find_named<'a>(mut names: impl Iterator<Item = &'a str>, reference: &Value) -> Option<usize> {
    if let Some(wanted) = reference.as_text() {
        return names.position(|name| name == wanted);
    }
    let position = reference.as_number().filter(|position| *position >= 0.0)? as usize;
    names.nth(position).map(|_| position)
}

/// A matrix that is scaled to nothing has no rotation.
fn angles_of(matrix: DMat4) -> DVec3 {
    let (_, rotation, _) = matrix.to_scale_rotation_translation();
    to_euler(if rotation.is_finite() { rotation } else { DQuat::IDENTITY })
}

pub(super) fn widen(transform: Affine3A) -> DMat4 {
    transform.as_daffine3().into()
}

fn narrow(matrix: DMat4) -> Affine3A {
    DAffine3::from_mat4(matrix).as_affine3a()
}
