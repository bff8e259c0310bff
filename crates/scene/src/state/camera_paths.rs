//! Plays the paths of the scene's own camera, and those of its camera objects.

use glam::{EulerRot, Vec3, Vec4, Vec4Swizzles};
use walld_base::anim::Playhead;
use walld_base::noise::Random;
use walld_format::camera::{CameraPose, KeyedPath, PathKey};

use super::layers::Layers;
use crate::scene::{CameraLayer, LayerField, Scene, Slots};
use crate::transform::{looking_at, unit_axes};

/// The fade at each end of a path lasts this many seconds.
const FADE_SECONDS: f32 = 0.5;

#[derive(Debug, Clone, Default)]
pub(crate) struct CameraPaths {
    /// The seconds since the first of the scene's own paths last began.
    seconds: f64,
    /// One for each of the scene's camera objects.
    objects: Vec<PathQueue>,
}

#[derive(Debug, Clone)]
struct PathQueue {
    /// The paths that are left in this round. The last one is playing.
    waiting: Vec<usize>,
    playhead: Playhead,
    rng: Random,
}

impl CameraPaths {
    pub fn grow(&mut self, scene: &Scene) {
        for camera in &scene.cameras[self.objects.len()..] {
            let rng = Random::new(scene.layers[camera.layer].id as u32);
            let mut queue = PathQueue { waiting: Vec::new(), playhead: Playhead::new(false), rng };
            queue.start_next(camera);
            self.objects.push(queue);
        }
    }

    /// Returns whether the scene's own camera has moved.
    pub fn advance(&mut self, scene: &Scene, layers: &Layers, delta: f64) -> bool {
        for (camera, queue) in scene.cameras.iter().zip(&mut self.objects) {
            if let Some(&path) = queue.waiting.last().filter(|_| layers[camera.layer].is_visible) {
                queue.playhead.skip(&camera.paths[path].timing, delta);
                if !queue.playhead.is_playing() {
                    queue.start_next(camera);
                }
            }
        }
        if scene.camera_paths.is_empty() {
            return false;
        }
        let round: f64 = scene.camera_paths.iter().map(|path| f64::from(path.seconds)).sum();
        self.seconds = (self.seconds + delta) % round;
        true
    }

    /// Writes the values of each camera object's path to its slots, and returns whether a slot changed.
    pub fn apply(&self, scene: &Scene, slots: &mut Slots) -> bool {
        let mut changed = false;
        for (camera, queue) in scene.cameras.iter().zip(&self.objects) {
            let Some(path) = queue.waiting.last().map(|&path| &camera.paths[path]) else { continue };
            let [eye, center, up, fov, zoom] = path
                .timelines
                .each_ref()
                .map(|timeline| Vec4::from(timeline.sample(&path.timing, queue.playhead.time).value).xyz());
            let (z, y, x) = unit_axes(looking_at(eye, center, up)).to_euler(EulerRot::ZYX);
            let layer = &scene.layers[camera.layer];
            let values = [
                (layer.slot(LayerField::Origin), eye),
                (layer.slot(LayerField::Angles), Vec3::new(x, y, z)),
                (camera.fov, fov),
                (camera.zoom, zoom),
            ];
            for (slot, value) in values {
                changed |= slots.set_numbers(slot, value.extend(0.0).into());
            }
        }
        changed
    }

    /// Returns the pose and the zoom that its paths give the scene's own camera.
    pub fn sample(&self, scene: &Scene) -> Option<(CameraPose, f32)> {
        let (path, seconds) = self.current(scene)?;
        let next = path.keys.partition_point(|key| key.seconds <= seconds);
        let [from, to]: [PathKey; 2] =
            [next.saturating_sub(1), next.min(path.keys.len() - 1)].map(|key| path.keys[key]);
        let linear =
            if to.seconds > from.seconds { (seconds - from.seconds) / (to.seconds - from.seconds) } else { 0.0 };
        let eased = linear * (0.5 + linear * (1.5 - linear));
        let mix = |pick: fn(CameraPose) -> Vec3| pick(from.pose) + (pick(to.pose) - pick(from.pose)) * eased;
        let pose = CameraPose { eye: mix(|pose| pose.eye), center: mix(|pose| pose.center), up: mix(|pose| pose.up) };
        Some((pose, from.zoom + (to.zoom - from.zoom) * eased))
    }

    /// Returns how much the fade between two of the scene's own paths covers the frame, from 0 to 1.
    pub fn fade(&self, scene: &Scene) -> f32 {
        self.current(scene)
            .map_or(0.0, |(path, seconds)| (1.0 - seconds.min(path.seconds - seconds) / FADE_SECONDS).max(0.0))
    }

    /// Returns the path that is playing, and the time within it.
    fn current<'a>(&self, scene: &'a Scene) -> Option<(&'a KeyedPath, f32)> {
        let (last, earlier) = scene.camera_paths.split_last()?;
        let mut seconds = self.seconds as f32;
        for path in earlier {
            if seconds < path.seconds {
                return Some((path, seconds));
            }
            seconds -= path.seconds;
        }
        Some((last, seconds))
    }
}

impl PathQueue {
    fn start_next(&mut self, camera: &CameraLayer) {
        self.waiting.pop();
        self.playhead = Playhead::new(false);
        if self.waiting.is_empty() {
            self.waiting.extend((0..camera.paths.len()).rev());
            if !camera.plays_in_order {
                self.waiting.sort_by_cached_key(|_| self.rng.next_u32());
            }
        }
    }
}
