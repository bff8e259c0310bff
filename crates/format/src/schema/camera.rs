//! Reads a scene's `camera`, and the files of the paths that move a camera.

use glam::Vec3;
use serde_json::json;

use super::animation::Animation;
use crate::json::{JsonExt, Value};

/// Where a camera is, what it looks at, and which way is up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CameraPose {
    pub eye: Vec3,
    pub center: Vec3,
    pub up: Vec3,
}

#[derive(Debug, Clone)]
pub struct SceneCamera {
    pub pose: CameraPose,
    /// The paths of files that each hold [`KeyedPath`]s.
    pub path_files: Vec<String>,
}

/// A path of the scene's own camera, which runs through whole poses.
#[derive(Debug, Clone)]
pub struct KeyedPath {
    pub seconds: f32,
    /// There is at least one, and they are sorted by their time.
    pub keys: Vec<PathKey>,
}

#[derive(Debug, Clone, Copy)]
pub struct PathKey {
    pub seconds: f32,
    pub pose: CameraPose,
    pub zoom: f32,
}

/// A path of a camera object, which has a timeline for each value.
#[derive(Debug, Clone)]
pub struct CurvedPath {
    /// The eye, the centre, the up direction, the field of view and the zoom. All have the path's options.
    pub animations: [Animation; 5],
}

impl Default for CameraPose {
    /// This pose changes nothing in a 2D scene.
    fn default() -> Self {
        Self { eye: Vec3::ZERO, center: Vec3::NEG_Z, up: Vec3::Y }
    }
}

impl CameraPose {
    /// Reads the pose of a 3D scene, or one key of a path.
    pub fn read(value: &Value) -> Self {
        let vector = |key, default| {
            let stored = value.field(key).and_then(JsonExt::to_vector).map(|(numbers, _)| Vec3::from_slice(&numbers));
            stored.filter(|vector| vector.is_finite()).unwrap_or(default)
        };
        Self { eye: vector("eye", Vec3::splat(2.0)), center: vector("center", Vec3::ZERO), up: vector("up", Vec3::Y) }
    }
}

impl SceneCamera {
    pub fn read(value: &Value) -> Self {
        let path_files = value.list("paths").iter().filter_map(Value::as_str).map(Into::into).collect();
        Self { pose: CameraPose::read(value), path_files }
    }
}

impl KeyedPath {
    /// Leaves out the paths that are switched off, or that have no key or no length.
    pub fn read_all(file: &Value) -> Vec<Self> {
        file.list("paths").iter().filter(is_enabled).filter_map(Self::read).collect()
    }

    fn read(value: &Value) -> Option<Self> {
        let number =
            |value: &Value, key| value.number(key).map(|number| number as f32).filter(|number| number.is_finite());
        let duration = number(value, "duration").unwrap_or(0.0);
        let entries: Vec<_> = value.list("transforms").iter().filter(is_enabled).collect();
        let spacing = duration / entries.len().saturating_sub(1).max(1) as f32;
        let read_key = |(position, entry): (usize, &Value)| PathKey {
            seconds: number(entry, "timestamp").unwrap_or(position as f32 * spacing),
            pose: CameraPose::read(entry),
            zoom: number(entry, "zoom").unwrap_or(1.0),
        };
        let mut keys: Vec<_> = entries.into_iter().enumerate().map(read_key).collect();
        keys.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let last_key = keys.last()?.seconds;
        let seconds = [duration, last_key].into_iter().filter(|&seconds| seconds > 0.0).reduce(f32::min)?;
        Some(Self { seconds, keys })
    }
}

impl CurvedPath {
    /// Leaves out the paths that are hidden.
    pub fn read_all(file: &Value) -> Vec<Self> {
        file.list("paths").iter().filter(|path| path.flag("visible") != Some(false)).map(Self::read).collect()
    }

    fn read(path: &Value) -> Self {
        let animations = ["eye", "center", "up", "fov", "zoom"].map(|key| {
            let mut animation = match path.field(key) {
                Some(curves @ Value::Object(_)) => curves.clone(),
                keys => json!({"c0": keys}),
            };
            animation["options"] = path.field("options").cloned().unwrap_or_default();
            Animation::read(&animation)
        });
        Self { animations }
    }
}

fn is_enabled(value: &&Value) -> bool {
    value.flag("disabled") != Some(true)
}
