//! Lets a bone lag behind its animation, and spring back. A bone turns only about its own z axis.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use walld_format::json::{self, JsonExt};

/// A stiff spring would grow without bound in longer steps than this, in seconds.
const MAX_SPRING_STEP: f32 = 1.0 / 30.0;
/// The angular velocity is in radians per step of this many seconds.
const ROTATION_STEP: f32 = 1.0 / 60.0;
/// The most that the tip can lag behind, in units per second.
const MAX_LAG_SPEED: f32 = 900.0;
const GRAVITY_SCALE: f32 = 1000.0;
/// A bone falls asleep once it has been slower than both speeds for `CALM_SECONDS`. They are per second.
const CALM_ANGULAR_SPEED: f32 = 1e-3;
const CALM_SPEED: f32 = 0.05;
const CALM_SECONDS: f32 = 0.5;

/// The settings of a simulated bone.
#[derive(Debug)]
pub(super) struct BonePhysics {
    rotation: Option<Spring>,
    translation: Option<Spring>,
    /// The end of the bone, in its own space.
    tip: Vec3,
    /// The direction in the scene, times the mass.
    gravity: Vec3,
    angle_limits: Option<[f32; 2]>,
    max_angular_velocity: f32,
    max_offset: f32,
    /// This is 1 along each of the bone's axes that it may move along, and otherwise 0.
    free_axes: Vec3A,
}

#[derive(Debug, Clone, Copy)]
struct Spring {
    /// A rigid bone has none, and stays where it is pushed.
    stiffness: f32,
    friction: f32,
    /// The fraction of a movement that the bone does not follow at once.
    lag: f32,
}

/// What a simulated bone carries from tick to tick.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct BoneMotion {
    angle: f32,
    angular_velocity: f32,
    /// This and the velocity are in the space of the scene.
    offset: Vec3A,
    velocity: Vec3A,
    /// Where the bone was drawn in the scene. `None` before the first tick.
    drawn: Option<Affine3A>,
    /// Where the animation had the bone in the scene.
    animated: Affine3A,
    calm_seconds: f32,
    /// What the simulation adds to the bone's pose.
    pub displacement: Affine3A,
}

impl BonePhysics {
    /// Returns `None` if the bone is not simulated.
    pub fn read(settings: &str) -> Option<Self> {
        let settings = json::parse(settings).ok()?;
        let is_on = |key: &str| settings.flag(key) == Some(true);
        let is_free = |key: &str| settings.flag(key) != Some(false);
        let number = |key: &str, default: f32| settings.number(key).map_or(default, |number| number as f32);
        let vector = |key, default| {
            settings.field(key).and_then(JsonExt::to_vector).map_or(default, |(numbers, _)| Vec3::from_slice(&numbers))
        };
        let spring = |prefix: &str| {
            (is_on(prefix) && (is_on("se") || is_on("re"))).then(|| Spring {
                stiffness: if is_on("re") { 0.0 } else { number(&format!("{prefix}s"), 200.0) },
                friction: number(&format!("{prefix}f"), 10.0),
                lag: 1.0 - number(&format!("{prefix}i"), 30.0) / 100.0,
            })
        };
        let physics = Self {
            rotation: spring("r").filter(|_| is_free("raz")),
            translation: spring("t"),
            tip: vector("tp", Vec3::X * 100.0),
            gravity: if is_on("ge") { vector("gd", Vec3::NEG_Y) * number("m", 20.0) } else { Vec3::ZERO },
            angle_limits: is_on("la").then(|| [vector("lamin", Vec3::MIN).z, vector("lamax", Vec3::MAX).z]),
            max_angular_velocity: if is_on("lt") { number("ltmax", 100.0).abs().to_radians() } else { f32::MAX },
            max_offset: Some(number("tm", 200.0)).filter(|&limit| limit > 0.0).unwrap_or(f32::INFINITY),
            free_axes: ["tax", "tay", "taz"].map(|key| f32::from(is_free(key))).into(),
        };
        (physics.rotation.is_some() || physics.translation.is_some()).then_some(physics)
    }

    /// Advances a bone that its animation has at `animated` in the scene. `scale` is that of the whole layer.
    pub fn step(&self, motion: &mut BoneMotion, animated: Affine3A, scale: f32, delta: f32) {
        if motion.animated != animated {
            motion.animated = animated;
            motion.calm_seconds = 0.0;
        }
        let from_scene = animated.inverse();
        if let Some(drawn) = motion.drawn.filter(|_| motion.is_awake() && delta > 0.0) {
            let before = *motion;
            self.turn(motion, from_scene, drawn, scale, delta);
            self.shift(motion, from_scene.matrix3, drawn, scale, delta);
            motion.displacement = Affine3A {
                matrix3: Mat3A::from_rotation_z(motion.angle),
                translation: from_scene.matrix3 * motion.offset,
            };
            // A bone that is scaled to nothing has no inverse.
            if !motion.displacement.is_finite() || !motion.velocity.is_finite() {
                *motion = BoneMotion { animated, calm_seconds: before.calm_seconds, ..BoneMotion::default() };
            }
            let is_calm = (motion.angle - before.angle).abs() <= CALM_ANGULAR_SPEED * delta
                && motion.offset.distance(before.offset) <= CALM_SPEED * scale * delta;
            motion.calm_seconds = if is_calm { motion.calm_seconds + delta } else { 0.0 };
        }
        motion.drawn = Some(animated * motion.displacement);
    }

    fn turn(&self, motion: &mut BoneMotion, from_scene: Affine3A, drawn: Affine3A, scale: f32, delta: f32) {
        let Some(Spring { stiffness, friction, lag }) = self.rotation else { return };
        let tip = Vec2::from_angle(motion.angle).rotate(self.tip.xy());
        let gravity = from_scene.transform_vector3(self.gravity * scale).xy();
        let now =
            tip + (from_scene.matrix3 * motion.offset).xy() - gravity.reject_from_normalized(tip.normalize_or_zero());
        let was = (from_scene * drawn).transform_point3(self.tip).xy();
        let distance = now.distance(was).min(MAX_LAG_SPEED * delta);
        let mut velocity = motion.angular_velocity;
        velocity += now.perp_dot(was).atan2(now.dot(was)) * (distance * lag).to_radians().min(1.0);
        velocity -= motion.angle * (stiffness * delta).to_radians().min(1.0);
        velocity = velocity.max(-self.max_angular_velocity).min(self.max_angular_velocity);
        let unlimited = motion.angle + velocity * (delta / ROTATION_STEP).min(1.0);
        motion.angle = self.angle_limits.map_or(unlimited, |[min, max]| unlimited.max(min).min(max));
        motion.angular_velocity = (velocity - (unlimited - motion.angle)) * (1.0 - (friction * delta).min(1.0));
    }

    fn shift(&self, motion: &mut BoneMotion, from_scene: Mat3A, drawn: Affine3A, scale: f32, delta: f32) {
        let Some(Spring { stiffness, friction, lag }) = self.translation else { return };
        motion.offset -= (motion.offset + motion.animated.translation - drawn.translation) * lag;
        let step_count = (delta / MAX_SPRING_STEP - 1e-3).ceil().max(1.0);
        let step = delta / step_count;
        for _ in 0..step_count as usize {
            motion.velocity += (Vec3A::from(self.gravity) * GRAVITY_SCALE - motion.offset * stiffness) * step;
            motion.offset = (motion.offset + motion.velocity * step).clamp_length_max(scale * self.max_offset);
            motion.velocity *= 1.0 - (friction * step).min(1.0);
        }
        if self.free_axes != Vec3A::ONE {
            motion.offset = motion.animated.matrix3 * (from_scene * motion.offset * self.free_axes);
        }
    }
}

impl BoneMotion {
    pub fn is_awake(&self) -> bool {
        self.calm_seconds < CALM_SECONDS
    }

    /// Makes the next step start from where a script has put the bone in the scene.
    pub fn drag_to(&mut self, place: Affine3A) {
        self.drawn = Some(place);
        self.calm_seconds = 0.0;
    }

    pub fn push(&mut self, velocity: Vec3, angular_velocity: f32) {
        self.velocity += Vec3A::from(velocity);
        self.angular_velocity += angular_velocity;
        self.calm_seconds = 0.0;
    }
}
