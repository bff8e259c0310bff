//! The fields of a camera object, and the paths that move it.

use std::sync::Arc;

use walld_base::anim::{Timeline, Timing};

use super::slots::{BuiltInField, SlotId};

/// The slots of these fields follow those that every layer has.
pub(crate) const CAMERA_FIELDS: [BuiltInField; 2] =
    [BuiltInField::number("fov", 50.0), BuiltInField::number("zoom", 1.0)];

#[derive(Debug, Clone)]
pub struct CameraLayer {
    pub layer: usize,
    pub fov: SlotId,
    pub zoom: SlotId,
    pub paths: Arc<[CameraPath]>,
    /// Otherwise the paths play in a random order.
    pub plays_in_order: bool,
}

#[derive(Debug)]
pub struct CameraPath {
    pub timing: Timing,
    /// The eye, the centre, the up direction, the field of view and the zoom.
    pub timelines: [Timeline; 5],
}
