//! Collects what the passes that draw a mesh need from its pose.

use glam::Vec4;
use walld_shader::effect::{FIRST_BONE_ROW, ROWS_PER_BONE};

use crate::draw_list::{StepDraw, StepGeometry};
use crate::model::{Rig, all_indices};
use crate::scene::Parts;

/// Appends the draws of one pass. `draw_of` makes the draw of the step that comes so many steps after the pass.
pub fn add_mesh_draws(
    draws: &mut Vec<StepDraw>,
    rig: &Rig,
    mesh: usize,
    parts: Parts,
    draw_of: impl Fn(usize) -> StepDraw,
) {
    let stored = &rig.model().meshes[mesh];
    let mut add = |later_steps, indices| {
        let mut draw = draw_of(later_steps);
        write_bones(&mut draw.uniforms, rig, mesh);
        draws.push(StepDraw { geometry: StepGeometry::Mesh { indices, shapes: rig.active_shapes(mesh) }, ..draw });
    };
    match parts {
        Parts::All => add(0, vec![all_indices(stored)]),
        Parts::Masking(mask) => {
            add(0, stored.masks[mask].masking_parts.iter().map(|&part| stored.parts[part].indices.clone()).collect());
        }
        Parts::Unclipped => {
            for run in rig.part_runs() {
                add(run.mask.map_or(0, |mask| 1 + mask), run.indices);
            }
        }
        // These have been drawn between the unclipped parts.
        Parts::Clipped => {}
    }
}

fn write_bones(uniforms: &mut [Vec4], rig: &Rig, mesh: usize) {
    let (bones, _) = uniforms[FIRST_BONE_ROW..].as_chunks_mut::<ROWS_PER_BONE>();
    for (rows, (skin, opacity)) in bones.iter_mut().zip(rig.skin(mesh)) {
        let axes = skin.matrix3;
        *rows = [
            axes.x_axis.extend(0.0),
            axes.y_axis.extend(0.0),
            axes.z_axis.extend(0.0),
            skin.translation.extend(opacity),
        ];
    }
}
