//! Shapes that the centres of particles cannot enter.

use glam::Vec3;

use super::params::{Flags, Params};
use super::{Particle, Step};

const ON_POINT: u32 = 1;
const STOPS_SPIN: u32 = 2;

#[derive(Debug)]
pub struct Collision {
    shape: Shape,
    /// The share of its speed into the shape that comes back. `None` stops it.
    bounce: Option<f32>,
    kills: bool,
    point: usize,
    flags: Flags,
}

#[derive(Debug)]
enum Shape {
    Plane { normal: Vec3, distance: f32 },
    Sphere { centre: Vec3, radius: f32 },
    Quad { centre: Vec3, normal: Vec3, forward: Vec3, size: Vec3 },
    SceneEdges,
    Nothing,
}

impl Collision {
    pub fn read(shape: &str, params: &Params) -> Option<Self> {
        let normal = || params.vector("plane", Vec3::Y).normalize_or(Vec3::Y);
        let centre = |y: f32| params.vector("origin", Vec3::Y * y);
        let shape = match shape {
            "plane" => Shape::Plane { normal: normal(), distance: params.number("distance", -150.0) },
            "sphere" => Shape::Sphere { centre: centre(-200.0), radius: params.number("radius", 50.0) },
            "quad" => Shape::Quad {
                centre: centre(-150.0),
                normal: normal(),
                forward: params.vector("forward", Vec3::Z).normalize_or(Vec3::Z),
                size: params.vector("size", Vec3::splat(200.0)),
            },
            "bounds" => Shape::SceneEdges,
            "box" => Shape::Nothing,
            _ => return None,
        };
        let (behavior, factor) = (params.word("collisionbehavior", "bounce"), params.number("bouncefactor", 0.5));
        let bounce = (behavior != "stop").then_some(if behavior == "slide" { 0.0 } else { factor });
        Some(Self {
            shape,
            bounce,
            kills: behavior == "delete",
            point: params.point("controlpoint", 0),
            flags: params.flags(0),
        })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &Step) {
        let Some(way_out) = self.way_out(particle, step) else { return };
        let normal = way_out.normalize_or_zero();
        let inward = particle.velocity.dot(normal).min(0.0);
        particle.position += way_out;
        particle.velocity =
            self.bounce.map_or(Vec3::ZERO, |bounce| particle.velocity - normal * inward * (1.0 + bounce));
        if self.flags.has(STOPS_SPIN) {
            particle.spin = Vec3::ZERO;
        }
        if self.kills {
            particle.age = particle.lifetime;
        }
    }

    /// The shortest move that frees a particle, if it has hit the shape.
    fn way_out(&self, particle: &Particle, step: &Step) -> Option<Vec3> {
        let pinned = self.flags.has(ON_POINT).then_some(step.points[self.point].position);
        let from = |centre: Vec3| particle.position - pinned.unwrap_or(centre);
        let (normal, depth) = match self.shape {
            Shape::Plane { normal, distance } => (normal, -from(normal * distance).dot(normal)),
            Shape::Sphere { centre, radius } => (from(centre).normalize_or(Vec3::Y), radius - from(centre).length()),
            Shape::Quad { centre, normal, forward, size } => {
                let (offset, depth) = (from(centre), -from(centre).dot(normal));
                let is_over = offset.dot(normal.cross(forward)).abs() <= size.x / 2.0
                    && offset.dot(forward).abs() <= size.y / 2.0;
                let has_just_crossed = depth <= -particle.velocity.dot(normal) * step.seconds * 1.5;
                (normal, if is_over && has_just_crossed { depth } else { 0.0 })
            }
            Shape::SceneEdges => {
                let in_scene = step.from_scene.inverse().transform_point3(particle.position).truncate();
                let back = in_scene.max(Default::default()).min(step.conditions.scene_size) - in_scene;
                step.from_scene.transform_vector3(back.extend(0.0)).normalize_and_length()
            }
            Shape::Nothing => return None,
        };
        (depth > 0.0).then_some(normal * depth)
    }
}
