//! The `Status` property on the bus.

use serde::Deserialize;
use walld_base::options::Fit;
use zbus::{DeserializeDict, SerializeDict, Type};

use super::adjustments::AdjustmentsDict;
use super::{ByName, Text, convert_all};
use crate::dbus::info::{Activity, OutputStatus, Status};
use crate::state::Origin;

/// The answer to `Get`, which wraps a property's value in a variant.
#[derive(Deserialize, Type)]
#[serde(transparent)]
#[zbus(signature = "v")]
pub struct StatusVariant(#[serde(with = "zbus::as_variant")] pub StatusDict);

/// The new values in a `PropertiesChanged` signal.
#[derive(Debug, DeserializeDict, Type)]
#[zbus(signature = "a{sv}", rename_all = "PascalCase")]
pub struct ChangedProperties {
    pub status: Option<StatusDict>,
}

#[derive(Debug, SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct StatusDict {
    gpu: Option<Text>,
    volume: i64,
    muted: bool,
    outputs: Vec<OutputDict>,
    errors: Vec<Text>,
    hints: Vec<Text>,
}

impl From<Status> for StatusDict {
    fn from(status: Status) -> Self {
        Self {
            gpu: status.gpu.map(Into::into),
            volume: status.volume.into(),
            muted: status.muted,
            outputs: convert_all(status.outputs),
            errors: convert_all(status.errors),
            hints: convert_all(status.hints),
        }
    }
}

impl From<StatusDict> for Status {
    fn from(dict: StatusDict) -> Self {
        Self {
            gpu: dict.gpu.map(Into::into),
            volume: dict.volume as u32,
            muted: dict.muted,
            outputs: convert_all(dict.outputs),
            errors: convert_all(dict.errors),
            hints: convert_all(dict.hints),
        }
    }
}

#[derive(Debug, SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
struct OutputDict {
    name: Text,
    description: Text,
    scene: Option<Text>,
    path: Option<Text>,
    source: ByName<Origin>,
    playlist: Option<Text>,
    fit: ByName<Fit>,
    span: bool,
    state: ByName<Activity>,
    reasons: Vec<Text>,
    time: f64,
    speed: f64,
    frames: i64,
    gaps: Vec<Text>,
    approximated: Vec<Text>,
    title: Option<Text>,
    fps: f64,
    width: i64,
    height: i64,
    scale: f64,
    x: i64,
    y: i64,
    spec: Option<Text>,
    loading: Option<Text>,
    scene_size: Option<Vec<f32>>,
    adjustments: AdjustmentsDict,
    errors: Vec<Text>,
    hints: Vec<Text>,
}

impl From<OutputStatus> for OutputDict {
    fn from(output: OutputStatus) -> Self {
        Self {
            name: output.name.into(),
            description: output.description.into(),
            scene: output.scene.map(Into::into),
            path: output.path.map(Into::into),
            source: ByName(output.source),
            playlist: output.playlist.map(Into::into),
            fit: ByName(output.fit),
            span: output.span,
            state: ByName(output.state),
            reasons: convert_all(output.reasons),
            time: output.time,
            speed: output.speed,
            frames: output.frames as i64,
            gaps: convert_all(output.gaps),
            approximated: convert_all(output.approximated),
            title: output.title.map(Into::into),
            fps: output.fps,
            width: output.width.into(),
            height: output.height.into(),
            scale: output.scale,
            x: output.x.into(),
            y: output.y.into(),
            spec: output.spec.map(Into::into),
            loading: output.loading.map(Into::into),
            scene_size: output.scene_size.map(Vec::from),
            adjustments: output.adjustments.into(),
            errors: convert_all(output.errors),
            hints: convert_all(output.hints),
        }
    }
}

impl From<OutputDict> for OutputStatus {
    fn from(dict: OutputDict) -> Self {
        Self {
            name: dict.name.into(),
            description: dict.description.into(),
            scene: dict.scene.map(Into::into),
            path: dict.path.map(Into::into),
            source: dict.source.0,
            playlist: dict.playlist.map(Into::into),
            fit: dict.fit.0,
            span: dict.span,
            state: dict.state.0,
            reasons: convert_all(dict.reasons),
            time: dict.time,
            speed: dict.speed,
            frames: dict.frames as u64,
            gaps: convert_all(dict.gaps),
            approximated: convert_all(dict.approximated),
            title: dict.title.map(Into::into),
            fps: dict.fps,
            width: dict.width as u32,
            height: dict.height as u32,
            scale: dict.scale,
            x: dict.x as i32,
            y: dict.y as i32,
            spec: dict.spec.map(Into::into),
            loading: dict.loading.map(Into::into),
            scene_size: dict.scene_size.and_then(|size| size.try_into().ok()),
            adjustments: dict.adjustments.into(),
            errors: convert_all(dict.errors),
            hints: convert_all(dict.hints),
        }
    }
}
