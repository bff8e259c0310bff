//! The renderers of a particle file, which decide the shape that particles are drawn in.

use glam::{Mat3, Vec2, Vec3};

use super::orientation::Orientation;
use super::params::Params;
use super::particle::Particle;
use super::sprites::{RibbonPoint, SpriteBuilder};
use super::system::System;
use super::trail::{Trail, TrailLength};

const MAX_SUBDIVISION: usize = 32;
const MAX_TRAIL_SEGMENTS: usize = 32;
/// A scrolling rope takes its texture offset from a particle's id modulo this, which an `f32` holds exactly.
const SCROLL_ID_PERIOD: u64 = 1 << 16;

#[derive(Debug)]
pub struct Renderer {
    kind: RendererKind,
    orientation: Orientation,
}

#[derive(Debug, Clone, Copy)]
enum RendererKind {
    Sprite,
    /// A sprite that is stretched along the particle's velocity.
    SpriteTrail {
        stretch_per_speed: f32,
        min_stretch: f32,
        max_stretch: f32,
    },
    /// One ribbon through all the particles.
    Rope(Ribbon),
    /// One ribbon behind each particle.
    RopeTrail(Ribbon, TrailLength),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Ribbon {
    /// The number of extra cross-sections between two points.
    pub subdivision: usize,
    /// How many times the texture repeats along the ribbon.
    pub uv_scale: f32,
    /// Whether the texture moves with the points. Otherwise it is stretched from one end to the other.
    uv_scrolls: bool,
    /// Whether a rope's texture is kept from jumping when the oldest particle dies.
    uv_smoothing: bool,
    fades_alpha: bool,
    fades_size: bool,
}

impl Renderer {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let ribbon = |default_subdivision| Ribbon {
            subdivision: (params.number("subdivision", default_subdivision) as usize).min(MAX_SUBDIVISION),
            uv_scale: params.number("uvscale", 1.0),
            uv_scrolls: params.boolean("uvscrolling", false),
            uv_smoothing: params.boolean("uvsmoothing", true),
            fades_alpha: params.boolean("fadealpha", false),
            fades_size: params.boolean("fadesize", false),
        };
        let kind = match name {
            "sprite" => RendererKind::Sprite,
            "spritetrail" => RendererKind::SpriteTrail {
                stretch_per_speed: params.number("length", 0.05),
                min_stretch: params.number("minlength", 0.0),
                max_stretch: params.number("maxlength", 10.0),
            },
            "rope" => RendererKind::Rope(ribbon(4.0)),
            "ropetrail" => {
                let segments = (params.number("segments", 4.0) as usize).clamp(2, MAX_TRAIL_SEGMENTS);
                RendererKind::RopeTrail(ribbon(1.0), TrailLength { segments, seconds: params.number("length", 1.0) })
            }
            _ => return None,
        };
        Some(Self { kind, orientation: Orientation::read(params) })
    }

    pub fn trail_length(&self) -> Option<TrailLength> {
        if let RendererKind::RopeTrail(_, length) = self.kind { Some(length) } else { None }
    }

    /// Returns whether the renderer samples past the edge of its texture.
    pub fn repeats_texture(&self) -> bool {
        match self.kind {
            RendererKind::Rope(ribbon) | RendererKind::RopeTrail(ribbon, _) => {
                ribbon.uv_scale != 1.0 || ribbon.uv_scrolls
            }
            RendererKind::Sprite | RendererKind::SpriteTrail { .. } => false,
        }
    }

    pub(super) fn draw(&self, system: &System, builder: &mut SpriteBuilder) {
        let particles = &system.particles[..system.particles.len().min(builder.budget)];
        let axes = self.orientation.axes(builder.to_scene.matrix3.into(), builder.camera_axes);
        let normal = axes.z_axis;
        match self.kind {
            RendererKind::Sprite => {
                for particle in particles {
                    let Vec3 { x, y, z } = particle.rotation;
                    let basis = if x == 0.0 && y == 0.0 {
                        axes
                    } else {
                        axes * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x)
                    };
                    let right = Vec2::from_angle(-z);
                    builder.add_particle(particle, basis * right.extend(0.0), basis * right.perp().extend(0.0));
                }
            }
            RendererKind::SpriteTrail { stretch_per_speed, min_stretch, max_stretch } => {
                for particle in particles {
                    let direction = particle.velocity.normalize_or_zero();
                    let stretch = (particle.velocity.length() * stretch_per_speed).min(max_stretch).max(min_stretch);
                    builder.add_particle(particle, direction.cross(normal).normalize_or_zero(), direction * stretch);
                }
            }
            RendererKind::Rope(ribbon) => {
                let points = ribbon.rope_points(&system.particles, particles.len());
                builder.add_ribbon(&points, ribbon, normal, 0.0);
            }
            RendererKind::RopeTrail(ribbon, length) => {
                let mut points = Vec::new();
                for (particle, trail) in particles.iter().zip(&system.trails) {
                    ribbon.trail_points(particle, trail, length.seconds, &mut points);
                    builder.add_ribbon(&points, ribbon, normal, builder.frame_of(particle));
                }
            }
        }
    }
}

impl Ribbon {
    /// Returns a point for each of the first `count` particles, with the newest first.
    fn rope_points(self, particles: &[Particle], count: usize) -> Vec<RibbonPoint> {
        let [oldest, .., newest] = particles else { return Vec::new() };
        let segments = (particles.len() - 1) as f32;
        let seconds_per_segment = (oldest.age - newest.age) / segments;
        // The last segment loses its part of the texture gradually, while the oldest particle's life runs out.
        let expired_fraction = if self.uv_smoothing && seconds_per_segment > 0.0 {
            (1.0 - (oldest.lifetime - oldest.age) / seconds_per_segment).clamp(0.0, 0.999)
        } else {
            0.0
        };
        let first_v = if self.uv_scrolls { -((newest.id % SCROLL_ID_PERIOD) as f32) / segments } else { 0.0 };
        let segments_per_texture = if self.uv_scrolls { segments } else { segments - expired_fraction };
        let newest_first = particles[..count].iter().rev().enumerate();
        newest_first
            .map(|(position, particle)| RibbonPoint::new(particle, first_v + position as f32 / segments_per_texture))
            .collect()
    }

    /// Fills `points` with the path from a particle back to where it was `seconds` ago.
    fn trail_points(self, particle: &Particle, trail: &Trail, seconds: f32, points: &mut Vec<RibbonPoint>) {
        // Until the last loop, `v` is the time into the past as a fraction of `seconds`.
        let head = RibbonPoint::new(particle, 0.0);
        let mut tail = head;
        points.clear();
        points.push(head);
        for sample in trail.samples.iter().filter(|sample| sample.age < particle.age) {
            let v = (particle.age - sample.age) / seconds;
            if tail.v < 1.0 {
                // A segment that reaches back too far is cut short.
                let position = tail.position.lerp(sample.position, ((1.0 - tail.v) / (v - tail.v)).min(1.0));
                tail = RibbonPoint { position, v: v.min(1.0), ..head };
                points.push(tail);
            }
        }
        for point in points {
            let fraction = point.v / tail.v;
            if self.fades_alpha {
                point.color.w *= 1.0 - fraction;
            }
            if self.fades_size {
                point.half_width *= 1.0 - fraction;
            }
            point.v = if self.uv_scrolls { point.v - particle.age / seconds } else { fraction };
        }
    }
}
