//! Records where particles have been, for the `ropetrail` renderer.

use std::collections::VecDeque;

use glam::Vec3;

use super::particle::Particle;

/// How much of a particle's past a trail covers, and how finely.
#[derive(Debug, Clone, Copy)]
pub struct TrailLength {
    pub segments: usize,
    pub seconds: f32,
}

#[derive(Debug, Clone)]
pub struct Trail {
    particle_id: u64,
    /// The latest sample comes first.
    pub samples: VecDeque<TrailSample>,
}

#[derive(Debug, Clone, Copy)]
pub struct TrailSample {
    pub position: Vec3,
    /// The particle's age when it was at `position`.
    pub age: f32,
}

/// Leaves `trails` with one trail for each particle, in the same order, and adds the samples that are due.
pub fn update_trails(trails: &mut Vec<Trail>, particles: &[Particle], length: TrailLength) {
    // Both lists are sorted by id, so one pass drops the trails of the dead, and leaves the newborn in the iterator.
    let mut unmatched = particles.iter().peekable();
    trails.retain(|trail| unmatched.next_if(|particle| particle.id == trail.particle_id).is_some());
    trails.extend(unmatched.map(|particle| Trail { particle_id: particle.id, samples: VecDeque::new() }));

    let interval = length.seconds / length.segments as f32;
    for (particle, trail) in particles.iter().zip(trails) {
        if trail.samples.front().is_none_or(|latest| particle.age - latest.age >= interval) {
            trail.samples.truncate(length.segments);
            trail.samples.push_front(TrailSample { position: particle.position, age: particle.age });
        }
    }
}
