//! Emitters, which decide when particles are born and where.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};
use walld_base::anim::Spectrum;
use walld_base::noise::Random;

use super::audio_response::AudioResponse;
use super::context::{PlacedMask, SystemStep};
use super::math::{XY, lerp, lerp_range, with_signs};
use super::params::Params;

// The flags of an emitter. The last four apply only to `layerimage`.
/// The editor sets this whenever `sign` is in use.
const HAS_SIGN: u32 = 1;
const ONE_PER_STEP: u32 = 2;
const PERIODIC: u32 = 4;
const USES_IMAGE_COLOR: u32 = 0x10000;
/// The image is meant to be sampled anew each second.
const FOLLOWS_IMAGE: u32 = 0x20000;
const INHERITS_MOTION: u32 = 0x40000;
const ADDS_RANDOM_OFFSET: u32 = 0x80000;

#[derive(Debug)]
pub struct Emitter {
    /// Particles per second.
    rate: f32,
    audio_response: AudioResponse,
    /// The number of particles that are emitted at once at the start of each period.
    burst: usize,
    delay: f32,
    /// The seconds for which the emitter runs after its delay. With 0 it never ends.
    duration: f32,
    /// The limit on the particles of one step, not counting the burst.
    max_per_step: usize,
    /// `None` if the emitter never rests, in which case its whole run is one period.
    period: Option<Period>,
    point: usize,
    origin: Vec3,
    speed: [f32; 2],
    /// Scales the shape along each axis.
    directions: Vec3,
    shape: Shape,
}

#[derive(Debug)]
struct Period {
    /// The range of the seconds for which the emitter emits.
    emitting_seconds: [f32; 2],
    /// The range of the seconds for which the emitter then rests.
    resting_seconds: [f32; 2],
    /// The limit on the particles of one period, not counting the burst. With 0 there is no limit.
    max_particles: f32,
}

#[derive(Debug)]
enum Shape {
    Sphere { distance: [f32; 2], sign: Vec3, cone: f32 },
    Box { distance: [Vec3; 2] },
    Image { uses_color: bool, inherits_motion: bool, offset: [Vec3; 2] },
}

/// The state of one emitter of a running system.
#[derive(Debug, Clone, Default)]
pub struct EmitterState {
    age: f32,
    /// The particles that are due and not yet emitted. A burst makes it negative.
    accumulator: f32,
    is_emitting: bool,
    /// The seconds until the emitter next starts or rests.
    phase_seconds_left: f32,
    emitted_in_period: usize,
    /// Whether a period began in the last step.
    pub period_began: bool,
}

/// What an emitter gives a new particle.
pub(super) struct Spawn {
    /// The position in particle space.
    pub position: Vec3,
    /// The velocity in particle space.
    pub velocity: Vec3,
    /// The rotation of the emitter's control point, which also turns the velocities that initializers add.
    pub rotation: Quat,
    pub color: Vec3,
}

impl Emitter {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let shape = match name {
            "sphererandom" => Shape::Sphere {
                distance: params.range("distance", [0.0, params.by_scene(256.0, 1.0)]),
                sign: params.vector("sign", Vec3::ZERO),
                cone: params.number("cone", 0.0),
            },
            "boxrandom" => Shape::Box {
                distance: params.vector_range("distance", [Vec3::ZERO, params.by_scene(256.0 * XY, Vec3::ONE)]),
            },
            "layerimage" => {
                let flags = params
                    .flags(USES_IMAGE_COLOR, USES_IMAGE_COLOR | FOLLOWS_IMAGE | INHERITS_MOTION | ADDS_RANDOM_OFFSET);
                let offset = params.vector_range("offset", [-5.0 * XY, 5.0 * XY]);
                Shape::Image {
                    uses_color: flags.has(USES_IMAGE_COLOR),
                    inherits_motion: flags.has(INHERITS_MOTION),
                    offset: offset.map(|end| end * f32::from(flags.has(ADDS_RANDOM_OFFSET))),
                }
            }
            _ => return None,
        };
        // These keys are read even when they do not apply, so that they are not reported as gaps.
        let period = Period {
            emitting_seconds: params.pair(["minperiodicduration", "maxperiodicduration"], [2.0, 3.0]),
            resting_seconds: params.pair(["minperiodicdelay", "maxperiodicdelay"], [1.0, 2.0]),
            max_particles: params.number("maxtoemitperperiod", 0.0),
        };
        let flags = params.flags(0, HAS_SIGN | ONE_PER_STEP | PERIODIC);
        Some(Self {
            rate: params.number("rate", 10.0).max(0.0),
            audio_response: AudioResponse::read(params),
            burst: params.number("instantaneous", 0.0) as usize,
            delay: params.number("delay", 0.0),
            duration: params.number("duration", 0.0),
            max_per_step: if flags.has(ONE_PER_STEP) { 1 } else { usize::MAX },
            period: flags.has(PERIODIC).then_some(period),
            point: params.point("controlpoint", 0),
            origin: params.vector("origin", Vec3::ZERO),
            speed: params.range("speed", [0.0; 2]),
            directions: params
                .vector("directions", if name == "boxrandom" { params.by_scene(XY, Vec3::ONE) } else { XY }),
            shape,
        })
    }

    /// Returns whether the emitter will emit again while the count override and the spectrum stay as they are.
    pub fn will_emit(&self, state: &EmitterState, count_override: f32, spectrum: &Spectrum) -> bool {
        let will_burst = self.burst > 0 && (!state.is_emitting || self.period.is_some());
        let rate = self.rate * self.audio_response.factor(spectrum) * count_override;
        !self.has_ended(state) && (rate > 0.0 || will_burst)
    }

    pub fn has_ended(&self, state: &EmitterState) -> bool {
        self.duration > 0.0 && state.age > self.delay + self.duration
    }

    /// Advances the emitter, and returns how many particles it emits in this step. That is at most `capacity`.
    pub(super) fn step(&self, state: &mut EmitterState, step: &SystemStep, capacity: usize, rng: &mut Random) -> usize {
        state.period_began = false;
        if self.has_ended(state) {
            return 0;
        }
        state.age += step.seconds;
        if state.age < self.delay {
            return 0;
        }
        self.advance_phase(state, step.seconds, rng);
        // The accumulator stands still while the system is full.
        if !state.is_emitting || capacity == 0 {
            return 0;
        }

        let burst = if state.period_began { self.burst.min(capacity) } else { 0 };
        // A burst is charged to the accumulator, after any debt from an earlier burst is forgiven.
        state.accumulator = state.accumulator.max(if burst > 0 { 0.0 } else { f32::MIN }) - burst as f32;
        let audio_factor = self.audio_response.factor(step.context.spectrum);
        state.accumulator += self.rate * audio_factor * step.overrides.count.max(0.0) * step.seconds;
        let due = state.accumulator as usize;
        state.accumulator -= due as f32;

        let max_in_period = match &self.period {
            Some(period) if period.max_particles > 0.0 => (period.max_particles * step.overrides.count).ceil() as usize,
            _ => usize::MAX,
        };
        let left_in_period = max_in_period.saturating_sub(state.emitted_in_period);
        let steady = due.min(self.max_per_step).min(left_in_period).min(capacity - burst);
        state.emitted_in_period += steady;
        burst + steady
    }

    /// Switches between emitting and resting when the current phase is over.
    fn advance_phase(&self, state: &mut EmitterState, seconds: f32, rng: &mut Random) {
        state.phase_seconds_left -= seconds;
        if state.phase_seconds_left <= 0.0 {
            state.is_emitting = !state.is_emitting;
            state.period_began = state.is_emitting;
            state.emitted_in_period = 0;
            state.phase_seconds_left = match &self.period {
                Some(period) if state.is_emitting => lerp_range(period.emitting_seconds, rng.next_f32()),
                Some(period) => lerp_range(period.resting_seconds, rng.next_f32()),
                None => f32::INFINITY,
            };
        }
    }

    /// Chooses where a new particle starts. Returns `None` if an image emitter has nothing to emit from.
    pub(super) fn spawn(&self, step: &SystemStep, rng: &mut Random) -> Option<Spawn> {
        let offset = match self.shape {
            Shape::Image { uses_color, inherits_motion, offset: [min, max] } => {
                let PlacedMask { mask, to_scene, previous_to_scene } = step.context.emission_mask?;
                let sample = mask.pick(rng)?;
                let in_texels = min + (max - min) * rng.next_vec3();
                let on_layer = sample.position.extend(0.0) + in_texels / Vec3::new(mask.size.x, -mask.size.y, 1.0);
                let [position, previous] = [to_scene, previous_to_scene]
                    .map(|to_scene| step.from_scene.transform_point3(to_scene.transform_point3(on_layer)));
                let share = if inherits_motion { lerp_range(self.speed, rng.next_f32()) } else { 0.0 };
                return Some(Spawn {
                    position,
                    velocity: (position - previous) / step.context.frame_time * share,
                    rotation: Quat::IDENTITY,
                    color: if uses_color { sample.color() } else { Vec3::ONE },
                });
            }
            Shape::Sphere { distance, sign, cone } => {
                // This is a uniformly distributed point of the unit ball, within a cone around the x axis.
                let x = lerp(-(PI * cone).cos(), 1.0, rng.next_f32());
                let yz = Vec2::from_angle(TAU * rng.next_f32()) * (1.0 - x * x).max(0.0).sqrt();
                let in_ball = Vec3::new(x, yz.x, yz.y) * rng.next_f32().cbrt() * self.directions;
                with_signs(in_ball.normalize_or_zero() * lerp_range(distance, in_ball.length()), sign)
            }
            Shape::Box { distance: [min, max] } => {
                let in_cube = rng.next_signed_vec3() * self.directions;
                let in_box = in_cube.signum() * (min + (max - min) * in_cube.abs());
                Vec3::select(in_cube.cmpeq(Vec3::ZERO), in_cube, in_box)
            }
        };
        // A particle flies away from the centre. One that starts at the centre flies in a random direction.
        let direction =
            offset.try_normalize().unwrap_or_else(|| (rng.next_signed_vec3() * self.directions).normalize_or_zero());
        let speed = lerp_range(self.speed, rng.next_f32()) * step.overrides.speed;
        let point = &step.points[self.point];
        Some(Spawn {
            position: point.position + step.from_local.transform_vector3(self.origin + point.rotation * offset),
            velocity: step.from_local.transform_vector3(point.rotation * direction * speed),
            rotation: point.rotation,
            color: Vec3::ONE,
        })
    }
}
