//! Reads the `animation` of a bound value, which is a timeline.

use crate::json::{self, JsonExt, Value};

#[derive(Debug, Clone, Default)]
pub struct Animation {
    /// The keyframes of each component of the value.
    pub channels: [Option<Vec<Keyframe>>; 4],
    pub fps: f32,
    /// The length in frames.
    pub length: f32,
    pub mode: String,
    pub name: Option<String>,
    pub start_paused: bool,
    /// Whether the curves return to their first values at the end.
    pub wrap_loop: bool,
    /// Whether the keyframes are offsets from the saved value.
    pub relative: bool,
    /// The name and frame of each event.
    pub events: Vec<(String, f32)>,
    /// The key of another field of the same object, whose timeline's clock this one shares.
    pub parent: Option<String>,
    /// Whether a keyframe was dropped because its frame or value is not a number. Wallpaper Engine drops those too.
    pub has_invalid_keyframe: bool,
    pub unknown_keys: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Keyframe {
    pub frame: i32,
    pub value: f32,
    /// The incoming Bézier handle, if it is enabled.
    pub back: Option<[f32; 2]>,
    /// The outgoing Bézier handle, if it is enabled.
    pub front: Option<[f32; 2]>,
    pub step: bool,
}

const KEYS: &str = "c0 c1 c2 c3 options relative previewvalue";
const OPTIONS: &str = "fps length mode name startpaused wraploop events parent \
    children random smoothing stiffness previewvalue lockangle locklength magic";

impl Animation {
    pub fn read(value: &Value) -> Self {
        let options = value.field("options").unwrap_or(&Value::Null);
        let mut dropped_any = false;
        let channels = ["c0", "c1", "c2", "c3"].map(|name| {
            let entries = value.field(name)?.as_array()?;
            let keys: Vec<_> = entries.iter().filter_map(read_keyframe).collect();
            dropped_any |= keys.len() < entries.len();
            Some(keys)
        });
        let event = |event: &Value| Some((event.text("name")?.to_owned(), event.number("frame")? as f32));
        Self {
            channels,
            has_invalid_keyframe: dropped_any,
            fps: options.number("fps").unwrap_or(0.0) as f32,
            length: options.number("length").unwrap_or(0.0) as f32,
            mode: options.text("mode").unwrap_or("loop").to_ascii_lowercase(),
            name: options.text("name").filter(|name| !name.is_empty()).map(Into::into),
            start_paused: options.flag("startpaused").unwrap_or(false),
            wrap_loop: options.flag("wraploop").unwrap_or(false),
            relative: value.field("relative").is_some(),
            events: options.list("events").iter().filter_map(event).collect(),
            parent: options.field("parent").and_then(|parent| parent.text("key")).map(Into::into),
            unknown_keys: json::unknown_keys(value, KEYS)
                .chain(json::unknown_keys(options, OPTIONS))
                .map(Into::into)
                .collect(),
        }
    }
}

fn read_keyframe(key: &Value) -> Option<Keyframe> {
    let handle = |name| {
        let handle = key.field(name).filter(|handle| handle.flag("enabled") == Some(true))?;
        Some(["x", "y"].map(|axis| handle.number(axis).unwrap_or(0.0) as f32))
    };
    Some(Keyframe {
        frame: key.field("frame")?.as_f64()? as i32,
        value: key.field("value")?.as_f64()? as f32,
        back: handle("back"),
        front: handle("front"),
        step: key.flag("step").unwrap_or(false),
    })
}
