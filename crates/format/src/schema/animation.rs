//! The `animation` of a bound value.

use crate::json::{self, JsonExt, Value};

#[derive(Debug, Clone, Default)]
pub struct Animation {
    pub channels: [Option<Vec<Keyframe>>; 4],
    pub fps: f32,
    pub length: f32,
    pub mode: String,
    pub name: Option<String>,
    pub start_paused: bool,
    pub wrap_loop: bool,
    pub relative: bool,
    /// Names and frames.
    pub events: Vec<(String, f32)>,
    /// The property of the same owner whose clock this one follows.
    pub parent: Option<String>,
    /// A key with no number for its frame or value was left out, as Wallpaper Engine does.
    pub lost_a_key: bool,
    pub unread: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Keyframe {
    pub frame: i32,
    pub value: f32,
    pub back: Option<[f32; 2]>,
    pub front: Option<[f32; 2]>,
    pub step: bool,
}

const KEYS: &str = "c0 c1 c2 c3 options relative previewvalue";
const OPTIONS: &str = "fps length mode name startpaused wraploop events parent \
    children random smoothing stiffness previewvalue lockangle locklength magic";

impl Animation {
    pub fn read(value: &Value) -> Self {
        let options = value.field("options").unwrap_or(&Value::Null);
        let mut lost_a_key = false;
        let channels = ["c0", "c1", "c2", "c3"].map(|name| {
            let written = value.field(name)?.as_array()?;
            let keys: Vec<_> = written.iter().filter_map(keyframe).collect();
            lost_a_key |= keys.len() < written.len();
            Some(keys)
        });
        let event = |event: &Value| Some((event.text("name")?.to_owned(), event.number("frame")? as f32));
        Self {
            channels,
            lost_a_key,
            fps: options.number("fps").unwrap_or(0.0) as f32,
            length: options.number("length").unwrap_or(0.0) as f32,
            mode: options.text("mode").unwrap_or("loop").to_ascii_lowercase(),
            name: options.text("name").filter(|name| !name.is_empty()).map(Into::into),
            start_paused: options.flag("startpaused").unwrap_or(false),
            wrap_loop: options.flag("wraploop").unwrap_or(false),
            relative: value.field("relative").is_some(),
            events: options.list("events").iter().filter_map(event).collect(),
            parent: options.field("parent").and_then(|parent| parent.text("key")).map(Into::into),
            unread: json::other_keys(value, KEYS).chain(json::other_keys(options, OPTIONS)).map(Into::into).collect(),
        }
    }
}

fn keyframe(key: &Value) -> Option<Keyframe> {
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
