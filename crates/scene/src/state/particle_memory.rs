//! Works out how many particles a scene may have within its memory budget.

use walld_base::limits;

use crate::scene::Scene;

/// A particle and its copy that plays ahead, and its share of the sprites in the draw lists and on the GPU.
const PARTICLE_BYTES: u64 = 1024;
/// The longest trail of a particle, and its copy that plays ahead.
const TRAIL_BYTES: u64 = 1000;

/// Returns the most particles that may be alive at once. They may take half of the memory that nothing else has.
pub fn max_particles(scene: &Scene) -> usize {
    let affordable = scene.particle_memory.max_bytes() / 2 / bytes_per_particle(scene);
    affordable.min(limits::PARTICLES as u64) as usize
}

/// Counts living particles against the budget. The count never falls, so that the room is there for the next burst.
pub fn record_particles(scene: &Scene, count: usize) {
    let bytes = count as u64 * bytes_per_particle(scene);
    if bytes > scene.particle_memory.bytes() {
        scene.particle_memory.record(bytes);
    }
}

fn bytes_per_particle(scene: &Scene) -> u64 {
    if scene.dependencies.has_trails { PARTICLE_BYTES + TRAIL_BYTES } else { PARTICLE_BYTES }
}
