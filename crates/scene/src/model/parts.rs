//! Orders the parts of a puppet, and works out which of them each clipping mask applies to.

use std::ops::Range;

use walld_format::mdl::Mesh;

use super::Rig;

/// Consecutive triangles that the same mask clips, if any does.
#[derive(Debug, PartialEq)]
pub(crate) struct PartRun {
    pub mask: Option<usize>,
    pub indices: Vec<Range<u32>>,
}

impl Rig {
    /// Parts of equal depth keep the order that they had.
    pub(super) fn sort_parts(&mut self) {
        let Some(mesh) = self.model.meshes.first().filter(|mesh| mesh.has_animated_order() && self.pose.has_depths)
        else {
            return;
        };
        self.part_order.sort_by_key(|&part| {
            let part = &mesh.parts[part];
            let bone = self.model.bones.get(part.bone).zip(self.pose.depths.get(part.bone));
            (part.depth_offset as f32 + bone.map_or(0.0, |(bone, added)| bone.depth as f32 + added)) as i32
        });
    }

    /// Returns the triangles of a puppet in the order that they are drawn.
    pub(crate) fn part_runs(&self) -> Vec<PartRun> {
        let mesh = &self.model.meshes[0];
        if mesh.parts.is_empty() || (mesh.masks.is_empty() && !mesh.has_animated_order()) {
            return vec![PartRun { mask: None, indices: vec![all_indices(mesh)] }];
        }
        let masks: Vec<_> = (0..mesh.parts.len()).map(|part| mask_of(mesh, part)).collect();
        let front_to_back = || self.part_order.iter().rev().copied();
        let waits_for_mask = |part: usize| masks[part].is_some_and(|mask| !mesh.masks[mask].keeps_order);
        let mut pending: Vec<_> = front_to_back().filter(|&part| !waits_for_mask(part)).collect();
        let mut masking_parts_left: Vec<_> = mesh.masks.iter().map(|mask| mask.masking_parts.len()).collect();
        let mut runs = Vec::new();
        while let Some(part) = pending.pop() {
            let mut is_hidden = false;
            for (index, mask) in mesh.masks.iter().enumerate().rev() {
                if mask.masking_parts.binary_search(&part).is_ok() {
                    is_hidden |= mask.hides_masking_parts;
                    masking_parts_left[index] -= 1;
                    if masking_parts_left[index] == 0 {
                        pending.extend(
                            front_to_back().filter(|&other| masks[other] == Some(index) && waits_for_mask(other)),
                        );
                    }
                }
            }
            if !is_hidden {
                append(&mut runs, masks[part], mesh.parts[part].indices.clone());
            }
        }
        runs
    }
}

pub(crate) fn all_indices(mesh: &Mesh) -> Range<u32> {
    0..mesh.indices.len() as u32
}

/// Returns the mask that clips a part.
fn mask_of(mesh: &Mesh, part: usize) -> Option<usize> {
    mesh.masks.iter().position(|mask| mask.clipped_parts.binary_search(&part).is_ok())
}

/// Returns the other mask that clips all the masking parts of this one, and so must be intersected with it.
pub(crate) fn enclosing_mask(mesh: &Mesh, mask: usize) -> Option<usize> {
    let mut enclosing = mesh.masks[mask].masking_parts.iter().map(|&part| mask_of(mesh, part));
    let first = enclosing.next()??;
    (first != mask && enclosing.all(|other| other == Some(first))).then_some(first)
}

fn append(runs: &mut Vec<PartRun>, mask: Option<usize>, indices: Range<u32>) {
    match runs.last_mut().filter(|run| run.mask == mask) {
        Some(run) => match run.indices.last_mut().filter(|last| last.end == indices.start) {
            Some(last) => last.end = indices.end,
            None => run.indices.push(indices),
        },
        None => runs.push(PartRun { mask, indices: vec![indices] }),
    }
}
