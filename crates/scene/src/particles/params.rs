//! The fields of one element of a particle file. Those that nothing asks for are gaps.

use std::cell::{Cell, RefCell};

use glam::Vec3;
use walld_base::anim::spectrum::{Side, Spectrum};
use walld_format::json::{JsonExt, Value};

use super::{CONTROL_POINTS, progress};

const BANDS: usize = 16;

pub struct Params<'a> {
    value: &'a Value,
    asked: RefCell<Vec<String>>,
    pub listens: Cell<bool>,
}

impl<'a> Params<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value, asked: vec!["id".into(), "name".into(), "flags".into()].into(), listens: false.into() }
    }

    pub fn field(&self, key: &str) -> Option<&'a Value> {
        self.asked.borrow_mut().push(key.into());
        self.value.field(key)
    }

    pub fn ignore(&self, keys: &[&str]) {
        self.asked.borrow_mut().extend(keys.iter().map(|&key| key.into()));
    }

    pub fn unread(&self) -> impl Iterator<Item = &'a str> {
        let is_asked = |key: &str| self.asked.borrow().iter().any(|asked| asked.eq_ignore_ascii_case(key));
        self.value.members().map(|(key, _)| key).filter(move |key| !is_asked(key))
    }

    /// In lower case.
    pub fn word(&self, key: &str, default: &str) -> String {
        self.field(key).and_then(Value::as_str).unwrap_or(default).trim().to_ascii_lowercase()
    }

    pub fn number(&self, key: &str, default: f32) -> f32 {
        self.vector(key, Vec3::splat(default)).x
    }

    pub fn switch(&self, key: &str, default: bool) -> bool {
        self.field(key).and_then(JsonExt::to_flag).unwrap_or(default)
    }

    /// A bare number stands for all three.
    pub fn vector(&self, key: &str, default: impl Into<Vec3>) -> Vec3 {
        self.vector_along(key, default.into(), Vec3::ONE)
    }

    /// A bare number multiplies `axes`.
    pub fn vector_along(&self, key: &str, default: Vec3, axes: Vec3) -> Vec3 {
        // One that holds no numbers stays unread, and so is a gap.
        let read = self.value.field(key).and_then(JsonExt::to_vector).inspect(|_| self.ignore(&[key]));
        let read = read.map(|(numbers, count)| if count == 1 { axes * numbers[0] } else { Vec3::from_slice(&numbers) });
        read.filter(|vector| vector.is_finite()).unwrap_or(default)
    }

    /// `STEMmin` and `STEMmax`.
    pub fn range(&self, stem: &str, [least, greatest]: [f32; 2]) -> [f32; 2] {
        [self.number(&format!("{stem}min"), least), self.number(&format!("{stem}max"), greatest)]
    }

    pub fn vector_range(&self, stem: &str, [least, greatest]: [Vec3; 2]) -> [Vec3; 2] {
        [self.vector(&format!("{stem}min"), least), self.vector(&format!("{stem}max"), greatest)]
    }

    pub fn pair(&self, keys: [&str; 2], defaults: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|end| self.number(keys[end], defaults[end]))
    }

    pub fn flags(&self, default: u32) -> Flags {
        Flags(self.value.number("flags").map_or(default, |flags| flags as u32))
    }

    pub fn point(&self, key: &str, default: usize) -> usize {
        (self.number(key, default as f32) as usize).min(CONTROL_POINTS - 1)
    }

    pub fn end_points(&self) -> [usize; 2] {
        [self.point("controlpointstart", 0), self.point("controlpointend", 1)]
    }

    pub fn response(&self) -> Response {
        let bands = self.pair(["audioprocessingfrequencystart", "audioprocessingfrequencyend"], [0.0, 1.0]);
        let bounds = self.vector("audioprocessingbounds", [0.8, 1.0, 0.0]).truncate().into();
        let side = match self.number("audioprocessingmode", 0.0) as i32 {
            1 => Some(Side::Left),
            2 => Some(Side::Right),
            3 => Some(Side::Average),
            _ => None,
        };
        self.listens.set(side.is_some());
        let (bands, exponent) =
            (bands.map(|band| (band as usize).min(BANDS - 1)), self.number("audioprocessingexponent", 2.0).max(0.0));
        Response { side, bands, bounds, exponent }
    }
}

/// How an element follows the sound.
#[derive(Debug, Clone, Copy)]
pub struct Response {
    /// `None` for one that does not.
    side: Option<Side>,
    bands: [usize; 2],
    bounds: [f32; 2],
    exponent: f32,
}

impl Response {
    /// What the element is scaled by.
    pub fn level(&self, spectrum: &Spectrum) -> f32 {
        let (Some(side), [first, last]) = (self.side, self.bands) else { return 1.0 };
        let bands = (first.min(last)..=first.max(last)).map(|band| spectrum.band(side, BANDS, band));
        let share = progress(bands.fold(0.0, f32::max), self.bounds);
        (share * share * (3.0 - 2.0 * share)).powf(self.exponent)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Flags(u32);

impl Flags {
    pub fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }
}
