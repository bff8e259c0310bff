//! Control points: the positions that emitters and operators refer to.

use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::context::StepContext;
use super::params::{Flags, Params};
use super::system::Parent;

/// The number of control points that every system has.
pub const CONTROL_POINTS: usize = 8;

// The flags of a control point.
const FOLLOWS_CURSOR: u32 = 1;
/// The offset is in the coordinates of the scene. Point 0 ignores this flag.
const IN_SCENE_SPACE: u32 = 2;
const COPIES_PARENT_POINT: u32 = 4;
/// The parent's point is copied as it is, without converting it to this system's space.
const SKIPS_CONVERSION: u32 = 8;
const HIDDEN_IN_EDITOR: u32 = 16;

/// A control point during one step, in particle space.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ControlPoint {
    pub position: Vec3,
    /// How far the point has moved since the previous step.
    pub movement: Vec3,
    pub rotation: Quat,
}

/// Says where a control point gets its position.
#[derive(Debug, Clone, Copy)]
pub(super) struct PointDefinition {
    offset: Vec3,
    flags: Flags,
    /// The point of the parent system that this point may copy.
    parent_point: usize,
}

/// What the positions of a system's control points depend on in one step.
pub(super) struct PointInputs<'a> {
    pub context: &'a StepContext<'a>,
    pub parent: Option<Parent<'a>>,
    /// The transform from the system's local space to particle space.
    pub from_local: Affine3A,
    /// The transform from the scene to particle space.
    pub from_scene: Affine3A,
    pub is_first_step: bool,
}

impl PointDefinition {
    pub fn read(params: &Params) -> Self {
        // Wallpaper Engine no longer reads this key, which older files have beside the flag.
        params.mark_read(&["locktopointer"]);
        Self {
            offset: params.vector("offset", Vec3::ZERO),
            flags: params
                .flags(0, FOLLOWS_CURSOR | IN_SCENE_SPACE | COPIES_PARENT_POINT | SKIPS_CONVERSION | HIDDEN_IN_EDITOR),
            parent_point: params.point("parentcontrolpoint", 0),
        }
    }

    pub fn uses_pointer(&self) -> bool {
        self.flags.has(FOLLOWS_CURSOR)
    }

    /// Moves `point`, which has the index `point_index`, to where it is in this step.
    pub fn update(&self, point: &mut ControlPoint, point_index: usize, inputs: &PointInputs) {
        let position = self.position(point_index, inputs);
        let angles = inputs.context.overrides.point_angles[point_index];
        point.movement = if inputs.is_first_step { Vec3::ZERO } else { position - point.position };
        point.position = position;
        point.rotation = if angles == Vec3::ZERO {
            Quat::IDENTITY
        } else {
            Quat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)
        };
    }

    fn position(&self, point_index: usize, inputs: &PointInputs) -> Vec3 {
        let &PointInputs { context, from_local, from_scene, .. } = inputs;
        if let Some(parent) = inputs.parent {
            let convert = |position| {
                (from_scene * parent.system.particles_to_scene(context.definitions)).transform_point3(position)
            };
            if let Some(first_point) = parent.first_driven_point
                && let Some(particle_index) = point_index.checked_sub(first_point)
                && let Some(particle) = parent.system.particles.get(particle_index)
            {
                return convert(particle.position);
            }
            if self.flags.has(COPIES_PARENT_POINT) {
                let position = parent.system.points[self.parent_point].position;
                return if self.flags.has(SKIPS_CONVERSION) { position } else { convert(position) };
            }
        }
        let offset = context.overrides.point_offsets[point_index].unwrap_or(self.offset);
        if self.flags.has(FOLLOWS_CURSOR) {
            from_scene.transform_point3(context.cursor + offset)
        } else if self.flags.has(IN_SCENE_SPACE) && point_index > 0 {
            from_scene.transform_point3(offset)
        } else {
            from_local.transform_point3(offset)
        }
    }
}
