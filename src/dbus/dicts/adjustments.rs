//! The framing and colour of an output on the bus.

use walld_base::options::{Filter, Flip};
use zbus::{DeserializeDict, SerializeDict, Type};

use super::ByName;
use crate::dbus::info::AdjustmentValues;

#[derive(Debug, SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct AdjustmentsDict {
    position: Vec<f32>,
    flip: ByName<Flip>,
    fill: String,
    filter: ByName<Filter>,
    zoom: f32,
    brightness: f32,
    contrast: f32,
    saturation: f32,
    hue: f32,
    blur: f32,
}

impl From<AdjustmentValues> for AdjustmentsDict {
    fn from(values: AdjustmentValues) -> Self {
        Self {
            position: values.position.into(),
            flip: ByName(values.flip),
            fill: values.fill,
            filter: ByName(values.filter),
            zoom: values.zoom,
            brightness: values.brightness,
            contrast: values.contrast,
            saturation: values.saturation,
            hue: values.hue,
            blur: values.blur,
        }
    }
}

impl From<AdjustmentsDict> for AdjustmentValues {
    fn from(dict: AdjustmentsDict) -> Self {
        Self {
            position: dict.position.try_into().unwrap_or_default(),
            flip: dict.flip.0,
            fill: dict.fill,
            filter: dict.filter.0,
            zoom: dict.zoom,
            brightness: dict.brightness,
            contrast: dict.contrast,
            saturation: dict.saturation,
            hue: dict.hue,
            blur: dict.blur,
        }
    }
}
