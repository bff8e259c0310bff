//! Particles to sprites. Every renderer makes four-cornered ones, so a system is one instanced draw.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::definition::{Definition, NO_FRAME_BLENDING};
use super::params::Params;
use super::{Material, Particle, System, mix};

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// Top left, top right, bottom left, bottom right.
    pub corners: [Vec2; 4],
    /// At the top and at the bottom, with straight alpha.
    pub colors: [[f32; 4]; 2],
    /// The texture's v at the top and at the bottom.
    pub span: Vec2,
    /// Its fraction is the share of the next frame.
    pub frame: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SpriteBatch {
    pub material: Material,
    pub sprites: Vec<Sprite>,
}

#[derive(Debug)]
pub struct Renderer {
    kind: Kind,
    /// Where right and up point for a particle that is not turned.
    facing: Mat3,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    Sprite,
    /// Its length for each unit of speed, and the least and the most.
    Streak(f32, [f32; 2]),
    Rope(Ribbon),
    /// With its count of segments, and the seconds that they cover.
    Trail(Ribbon, usize, f32),
}

#[derive(Debug, Clone, Copy)]
struct Ribbon {
    subdivision: usize,
    repeats: f32,
    scrolls: bool,
    smooths: bool,
    fades_alpha: bool,
    fades_size: bool,
}

/// A point on a ribbon.
#[derive(Clone, Copy)]
struct Knot {
    position: Vec3,
    color: Vec4,
    half_width: f32,
    v: f32,
}

/// Collects the sprites that can be seen.
pub(super) struct Sheet<'a> {
    pub definition: &'a Definition,
    /// From the space of the particles to the draw list.
    pub projection: Mat4,
    pub size_scale: f32,
    /// Of a frame: its height over its width.
    pub aspect: f32,
    pub frame_count: usize,
    pub extent: Vec2,
    /// How many more it may make, seen or not.
    pub left: usize,
    pub sprites: &'a mut Vec<Sprite>,
}

impl Renderer {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let ribbon = |subdivision| Ribbon {
            subdivision: (params.number("subdivision", subdivision) as usize).min(32),
            repeats: params.number("uvscale", 1.0),
            scrolls: params.switch("uvscrolling", false),
            smooths: params.switch("uvsmoothing", true),
            fades_alpha: params.switch("fadealpha", false),
            fades_size: params.switch("fadesize", false),
        };
        let kind = match name {
            "sprite" => Kind::Sprite,
            "spritetrail" => {
                Kind::Streak(params.number("length", 0.05), params.pair(["minlength", "maxlength"], [0.0, 10.0]))
            }
            "rope" => Kind::Rope(ribbon(4.0)),
            "ropetrail" => Kind::Trail(
                ribbon(1.0),
                (params.number("segments", 4.0) as usize).clamp(2, 32),
                params.number("length", 1.0),
            ),
            _ => return None,
        };
        let axis = params.vector("axis", Vec3::ZERO);
        let (up, normal) = match params.word("orientation", "").as_str() {
            "upright" => (axis.normalize_or(Vec3::Y), Vec3::Z),
            "fixed" => {
                (Vec3::Y.reject_from(axis.normalize_or(Vec3::Z)).normalize_or(Vec3::NEG_Z), axis.normalize_or(Vec3::Z))
            }
            _ => (Vec3::Y, Vec3::Z),
        };
        Some(Self { kind, facing: Mat3::from_cols(up.cross(normal).normalize_or(Vec3::X), up, normal) })
    }

    pub(super) fn trail(&self) -> Option<(usize, f32)> {
        if let Kind::Trail(_, segments, seconds) = self.kind { Some((segments, seconds)) } else { None }
    }

    /// Whether it samples past the end of its texture.
    pub(super) fn tiles(&self) -> bool {
        matches!(self.kind, Kind::Rope(ribbon) | Kind::Trail(ribbon, ..) if ribbon.repeats != 1.0 || ribbon.scrolls)
    }

    pub(super) fn draw(&self, system: &System, sheet: &mut Sheet) {
        let particles = system.particles[..system.particles.len().min(sheet.left)].iter();
        match self.kind {
            Kind::Sprite => particles.for_each(|particle| {
                let [x, y, z] = particle.rotation.to_array();
                let tilt = if [x, y] == [0.0; 2] {
                    self.facing
                } else {
                    self.facing * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x)
                };
                let right = Vec2::from_angle(-z);
                sheet.add_particle(particle, tilt * right.extend(0.0), tilt * right.perp().extend(0.0));
            }),
            Kind::Streak(length, [least, most]) => particles.for_each(|particle| {
                let heading = particle.velocity.normalize_or_zero();
                let stretch = (particle.velocity.length() * length).min(most).max(least);
                sheet.add_particle(particle, heading.cross(self.facing.z_axis).normalize_or_zero(), heading * stretch);
            }),
            Kind::Rope(ribbon) => {
                let [oldest, .., newest] = &system.particles[..] else { return };
                let steps = (system.particles.len() - 1) as f32;
                // The share of the last step that is gone with the oldest particle's last moments.
                let spacing = (oldest.age - newest.age) / steps;
                let gone = if ribbon.smooths && spacing > 0.0 {
                    (1.0 - (oldest.lifetime - oldest.age) / spacing).clamp(0.0, 0.999)
                } else {
                    0.0
                };
                let newest_v = if ribbon.scrolls { -((newest.id % (1 << 16)) as f32) / steps } else { 0.0 };
                let v = |index: usize| newest_v + index as f32 / if ribbon.scrolls { steps } else { steps - gone };
                let knots: Vec<_> =
                    particles.rev().enumerate().map(|(index, particle)| Knot::of(particle, v(index))).collect();
                sheet.add_ribbon(&knots, ribbon, self.facing.z_axis, 0.0);
            }
            Kind::Trail(ribbon, _, seconds) => {
                let mut knots = Vec::new();
                for (particle, trail) in particles.zip(&system.trails) {
                    trail_knots(particle, trail.places.iter().copied(), ribbon, seconds, &mut knots);
                    sheet.add_ribbon(&knots, ribbon, self.facing.z_axis, sheet.frame_of(particle));
                }
            }
        }
    }
}

/// From the particle back to where it was `seconds` ago.
fn trail_knots(
    particle: &Particle,
    places: impl Iterator<Item = (Vec3, f32)>,
    ribbon: Ribbon,
    seconds: f32,
    knots: &mut Vec<Knot>,
) {
    knots.clear();
    knots.push(Knot::of(particle, 0.0));
    for (position, age) in places.filter(|&(_, age)| age < particle.age) {
        let (before, v) = (knots[knots.len() - 1], (particle.age - age) / seconds);
        if before.v < 1.0 {
            let position = before.position.lerp(position, ((1.0 - before.v) / (v - before.v)).min(1.0));
            knots.push(Knot { position, v: v.min(1.0), ..knots[0] });
        }
    }
    let reach = knots[knots.len() - 1].v;
    for knot in knots {
        let share = knot.v / reach;
        knot.color.w *= if ribbon.fades_alpha { 1.0 - share } else { 1.0 };
        knot.half_width *= if ribbon.fades_size { 1.0 - share } else { 1.0 };
        knot.v = if ribbon.scrolls { knot.v - particle.age / seconds } else { share };
    }
}

impl Knot {
    fn of(particle: &Particle, v: f32) -> Self {
        Self {
            position: particle.position,
            color: particle.look.color.extend(particle.look.alpha),
            half_width: particle.look.size,
            v,
        }
    }
}

impl Sheet<'_> {
    fn frame_of(&self, particle: &Particle) -> f32 {
        let count = self.frame_count as f32;
        match self.definition.plays {
            _ if self.frame_count <= 1 => 0.0,
            None => (particle.luck * count).floor(),
            Some(plays) if self.definition.flags.has(NO_FRAME_BLENDING) => {
                ((particle.progress * plays).rem_euclid(1.0) * count).floor()
            }
            Some(plays) => ((particle.progress * plays).rem_euclid(1.0) * count).min(count - 1.0),
        }
    }

    fn add_particle(&mut self, particle: &Particle, right: Vec3, up: Vec3) {
        let half = particle.look.size * self.size_scale / 2.0;
        let (centre, color) = (particle.position, particle.look.color.extend(particle.look.alpha));
        let (right, up) = (right * half, up * half * self.aspect);
        self.add(
            [centre - right + up, centre + right + up, centre - right - up, centre + right - up],
            [color; 2],
            Vec2::Y,
            self.frame_of(particle),
        );
    }

    /// Along a Catmull-Rom spline through the knots.
    fn add_ribbon(&mut self, knots: &[Knot], ribbon: Ribbon, normal: Vec3, frame: f32) {
        let mut last: Option<([Vec3; 2], Vec4, f32)> = None;
        for (index, pair) in knots.windows(2).enumerate().take(self.left / (ribbon.subdivision + 1)) {
            let (from, to) = (pair[0], pair[1]);
            let leaving = (to.position - knots[index.saturating_sub(1)].position) / 2.0;
            let arriving = (knots[(index + 2).min(knots.len() - 1)].position - from.position) / 2.0;
            let span = to.position - from.position;
            let (square, cube) = (3.0 * span - 2.0 * leaving - arriving, leaving + arriving - 2.0 * span);
            for part in usize::from(index > 0)..=ribbon.subdivision + 1 {
                let t = part as f32 / (ribbon.subdivision + 1) as f32;
                let centre = from.position + t * (leaving + t * (square + t * cube));
                let across = normal.cross(leaving + t * (2.0 * square + 3.0 * t * cube)).normalize_or_zero();
                let across = across * mix(from.half_width, to.half_width, t) * self.size_scale;
                let edge = (
                    [centre - across, centre + across],
                    from.color.lerp(to.color, t),
                    mix(from.v, to.v, t) * ribbon.repeats,
                );
                if let Some(([left, right], color, v)) = last.replace(edge) {
                    self.add([left, right, edge.0[0], edge.0[1]], [color, edge.1], Vec2::new(v, edge.2), frame);
                }
            }
        }
    }

    fn add(&mut self, corners: [Vec3; 4], colors: [Vec4; 2], span: Vec2, frame: f32) {
        self.left = self.left.saturating_sub(1);
        let projected = corners.map(|corner| self.projection * corner.extend(1.0));
        let corners = projected.map(|corner| corner.xy() / corner.w);
        let [a, b, c, d] = corners;
        let (least, greatest) = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
        let is_in_view = greatest.cmpgt(least.max(Vec2::ZERO)).all() && least.cmplt(self.extent).all();
        let is_sound = projected.iter().all(|corner| corner.w > 0.01)
            && (a + b + c + d + span + frame).is_finite()
            && (colors[0] + colors[1]).is_finite();
        if is_in_view && is_sound && colors[0].w.max(colors[1].w) > 0.0 {
            self.sprites.push(Sprite { corners, colors: colors.map(Vec4::into), span, frame });
        }
    }
}
