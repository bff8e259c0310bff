//! Reads the fields of one JSON object of a particle file, and keeps track of the keys that nothing has read.

use std::cell::{Cell, RefCell};

use glam::Vec3;
use walld_format::json::{JsonExt, Value};

use super::control_points::CONTROL_POINTS;

/// These keys are never reported as unread.
const COMMON_KEYS: [&str; 3] = ["id", "name", "flags"];

pub struct Params<'a> {
    value: &'a Value,
    read_keys: RefCell<Vec<String>>,
    /// Whether an audio response that is switched on has been read.
    pub uses_spectrum: Cell<bool>,
    /// The bits of `flags` that have a meaning.
    known_flags: Cell<u32>,
    is_3d: bool,
}

impl<'a> Params<'a> {
    pub fn new(value: &'a Value, is_3d: bool) -> Self {
        let read_keys = RefCell::new(COMMON_KEYS.map(String::from).into());
        Self { value, read_keys, uses_spectrum: Cell::new(false), known_flags: Cell::new(0), is_3d }
    }

    /// Returns a reader for an object inside this one.
    pub fn nested(&self, value: &'a Value) -> Self {
        Self::new(value, self.is_3d)
    }

    /// Chooses a default. Lengths are pixels in a 2D scene, and far smaller numbers in a 3D one.
    pub fn by_scene<T>(&self, in_2d: T, in_3d: T) -> T {
        if self.is_3d { in_3d } else { in_2d }
    }

    pub fn field(&self, key: &str) -> Option<&'a Value> {
        self.mark_read(&[key]);
        self.value.field(key)
    }

    pub fn mark_read(&self, keys: &[&str]) {
        self.read_keys.borrow_mut().extend(keys.iter().map(|&key| key.into()));
    }

    /// Returns a gap for each key and each flag that nothing has read. `context` says what has them.
    pub fn gaps(&self, context: &str) -> Vec<String> {
        let is_read = |key: &str| self.read_keys.borrow().iter().any(|read| read.eq_ignore_ascii_case(key));
        let unread_keys = self.value.members().map(|(key, _)| key).filter(|key| !is_read(key));
        let unknown_flags = self.flags(0, 0).0 & !self.known_flags.get();
        let flag_gap = (unknown_flags != 0).then(|| format!("{context} flags: {unknown_flags:#x}"));
        unread_keys.map(|key| format!("{context} key: {key}")).chain(flag_gap).collect()
    }

    /// Reads a string, trimmed and in lower case.
    pub fn word(&self, key: &str, default: &str) -> String {
        self.field(key).and_then(Value::as_str).unwrap_or(default).trim().to_ascii_lowercase()
    }

    pub fn number(&self, key: &str, default: f32) -> f32 {
        self.vector(key, Vec3::splat(default)).x
    }

    pub fn boolean(&self, key: &str, default: bool) -> bool {
        self.field(key).and_then(JsonExt::to_flag).unwrap_or(default)
    }

    /// Reads a vector. A single number fills all three components.
    pub fn vector(&self, key: &str, default: impl Into<Vec3>) -> Vec3 {
        self.vector_along(key, default.into(), Vec3::ONE)
    }

    /// Reads a vector. A single number is multiplied by `axes`.
    pub fn vector_along(&self, key: &str, default: Vec3, axes: Vec3) -> Vec3 {
        // A field that holds no numbers stays unread, and so is reported as a gap.
        let Some((numbers, count)) = self.value.field(key).and_then(JsonExt::to_vector) else { return default };
        self.mark_read(&[key]);
        let vector = if count == 1 { axes * numbers[0] } else { Vec3::from_slice(&numbers) };
        if vector.is_finite() { vector } else { default }
    }

    /// Reads the numbers `{prefix}min` and `{prefix}max`.
    pub fn range(&self, prefix: &str, [min, max]: [f32; 2]) -> [f32; 2] {
        [self.number(&format!("{prefix}min"), min), self.number(&format!("{prefix}max"), max)]
    }

    /// Reads the vectors `{prefix}min` and `{prefix}max`.
    pub fn vector_range(&self, prefix: &str, [min, max]: [Vec3; 2]) -> [Vec3; 2] {
        [self.vector(&format!("{prefix}min"), min), self.vector(&format!("{prefix}max"), max)]
    }

    pub fn pair(&self, keys: [&str; 2], defaults: [f32; 2]) -> [f32; 2] {
        [self.number(keys[0], defaults[0]), self.number(keys[1], defaults[1])]
    }

    /// `known` has the bits that the caller gives a meaning.
    pub fn flags(&self, default: u32, known: u32) -> Flags {
        self.known_flags.update(|so_far| so_far | known);
        Flags(self.value.number("flags").map_or(default, |flags| flags as u32))
    }

    /// Reads the index of a control point, and clamps it to those that exist.
    pub fn point(&self, key: &str, default: usize) -> usize {
        (self.number(key, default as f32) as usize).min(CONTROL_POINTS - 1)
    }

    /// Reads the indices of the control points at the start and the end of a line.
    pub fn end_points(&self) -> [usize; 2] {
        [self.point("controlpointstart", 0), self.point("controlpointend", 1)]
    }
}

/// The `flags` of an element. Each kind of element gives the bits its own meanings.
#[derive(Debug, Clone, Copy)]
pub struct Flags(u32);

impl Flags {
    #[inline]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}
