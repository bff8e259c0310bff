//! The collision operators: shapes that the centre of a particle cannot enter.

use glam::{Vec2, Vec3};

use super::context::SystemStep;
use super::math::fraction_along;
use super::params::{Flags, Params};
use super::particle::Particle;
use crate::model::Capsule;

// The flags of a collision operator.
const FOLLOWS_CONTROL_POINT: u32 = 1;
const STOPS_ROTATION: u32 = 2;

/// A quad stops only particles that crossed it within this many steps, so that others can pass behind it.
const QUAD_CROSSING_STEPS: f32 = 1.5;

#[derive(Debug)]
pub struct Collision {
    shape: Shape,
    /// The fraction of a particle's speed into the shape that is reflected. `None` stops the particle.
    restitution: Option<f32>,
    kills: bool,
    point: usize,
    flags: Flags,
}

#[derive(Debug)]
enum Shape {
    Plane {
        normal: Vec3,
        distance: f32,
    },
    Sphere {
        center: Vec3,
        radius: f32,
    },
    Quad {
        center: Vec3,
        normal: Vec3,
        forward: Vec3,
        size: Vec3,
    },
    SceneBounds,
    /// The capsules around the bones of the models that the layer depends on.
    Models,
    /// `collisionbox` is accepted, and nothing collides with it.
    Box,
}

impl Collision {
    /// `shape` is the rest of the operator's name after `collision`.
    pub fn read(shape: &str, params: &Params) -> Option<Self> {
        let normal = || params.vector("plane", Vec3::Y).normalize_or(Vec3::Y);
        let center = |default_y: f32| params.vector("origin", Vec3::Y * params.by_scene(default_y, 0.0));
        let shape = match shape {
            "plane" => {
                Shape::Plane { normal: normal(), distance: params.number("distance", params.by_scene(-150.0, 0.0)) }
            }
            "sphere" => {
                Shape::Sphere { center: center(-200.0), radius: params.number("radius", params.by_scene(50.0, 1.0)) }
            }
            "quad" => Shape::Quad {
                center: center(-150.0),
                normal: normal(),
                forward: params.vector("forward", Vec3::Z).normalize_or(Vec3::Z),
                size: params.vector("size", Vec3::splat(params.by_scene(200.0, 1.0))),
            },
            "bounds" => Shape::SceneBounds,
            "model" => Shape::Models,
            "box" => Shape::Box,
            _ => return None,
        };
        let behavior = params.word("collisionbehavior", "bounce");
        let bounce_factor = params.number("bouncefactor", 0.5);
        Some(Self {
            shape,
            restitution: match behavior.as_str() {
                "stop" => None,
                "slide" => Some(0.0),
                _ => Some(bounce_factor),
            },
            kills: behavior == "delete",
            point: params.point("controlpoint", 0),
            flags: params.flags(0, FOLLOWS_CONTROL_POINT | STOPS_ROTATION),
        })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &SystemStep) {
        let Some(correction) = self.correction(particle, step) else { return };
        let normal = correction.normalize_or_zero();
        let inward_speed = particle.velocity.dot(normal).min(0.0);
        particle.position += correction;
        particle.velocity = match self.restitution {
            Some(restitution) => particle.velocity - normal * inward_speed * (1.0 + restitution),
            None => Vec3::ZERO,
        };
        if self.flags.has(STOPS_ROTATION) {
            particle.angular_velocity = Vec3::ZERO;
        }
        if self.kills {
            particle.kill();
        }
    }

    /// Returns the shortest move that takes a particle out of the shape, or `None` if it is not in the shape.
    fn correction(&self, particle: &Particle, step: &SystemStep) -> Option<Vec3> {
        let offset_from = |center: Vec3| {
            let center = if self.flags.has(FOLLOWS_CONTROL_POINT) { step.points[self.point].position } else { center };
            particle.position - center
        };
        let (normal, depth) = match self.shape {
            Shape::Plane { normal, distance } => (normal, -offset_from(normal * distance).dot(normal)),
            Shape::Sphere { center, radius } => {
                let offset = offset_from(center);
                (offset.normalize_or(Vec3::Y), radius - offset.length())
            }
            Shape::Quad { center, normal, forward, size } => {
                let offset = offset_from(center);
                let depth = -offset.dot(normal);
                let is_within_edges = offset.dot(normal.cross(forward)).abs() <= size.x / 2.0
                    && offset.dot(forward).abs() <= size.y / 2.0;
                let has_just_crossed = depth <= -particle.velocity.dot(normal) * step.seconds * QUAD_CROSSING_STEPS;
                (normal, if is_within_edges && has_just_crossed { depth } else { 0.0 })
            }
            Shape::SceneBounds => {
                let in_scene = step.to_scene.transform_point3(particle.position).truncate();
                let to_inside = in_scene.max(Vec2::ZERO).min(step.context.scene_size) - in_scene;
                step.from_scene.transform_vector3(to_inside.extend(0.0)).normalize_and_length()
            }
            Shape::Models => {
                let in_scene = step.to_scene.transform_point3(particle.position);
                let to_outside = step.context.capsules.iter().find_map(|capsule| way_out_of(capsule, in_scene))?;
                step.from_scene.transform_vector3(to_outside).normalize_and_length()
            }
            Shape::Box => return None,
        };
        (depth > 0.0).then_some(normal * depth)
    }
}

/// Returns the shortest move that takes a point out of a capsule, or `None` if it is not in there.
fn way_out_of(&Capsule { ends, radius }: &Capsule, point: Vec3) -> Option<Vec3> {
    let offset = point - ends[0].lerp(ends[1], fraction_along(point, ends));
    let depth = radius - offset.length();
    (depth > 0.0).then(|| offset.normalize_or(Vec3::Y) * depth)
}
