//! Reads the `animation` of a bound value, which is a timeline.

use std::sync::LazyLock;

use walld_base::anim::Easing;

use crate::json::{JsonExt, Value};
use crate::shape::{Lint, Object, Shape, Step};

/// The keys that hold the keyframes of each component.
pub const CHANNEL_KEYS: [&str; 4] = ["c0", "c1", "c2", "c3"];
/// The key that holds keyframes of the whole value.
const WHOLE_KEY: &str = "keys";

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
    /// The shape of the way to the next key.
    pub easing: Option<Easing>,
}

impl Animation {
    pub fn read(value: &Value) -> Self {
        let options = value.field("options").unwrap_or(&Value::Null);
        let event = |event: &Value| Some((event.text("name")?.to_owned(), event.number("frame")? as f32));
        Self {
            channels: std::array::from_fn(|component| read_channel(value, component, read_easing(options))),
            fps: options.number("fps").unwrap_or(0.0) as f32,
            length: options.number("length").unwrap_or(0.0) as f32,
            mode: options.text("mode").unwrap_or("loop").trim().to_ascii_lowercase(),
            name: options.text("name").filter(|name| !name.is_empty()).map(Into::into),
            start_paused: options.flag("startpaused").unwrap_or(false),
            wrap_loop: options.flag("wraploop").unwrap_or(false),
            relative: value.flag("relative").unwrap_or(false),
            events: options.list("events").iter().filter_map(event).collect(),
            parent: options.field("parent").and_then(|parent| parent.text("key")).map(Into::into),
        }
    }
}

/// A keyframe whose frame or value is no number is dropped, as in Wallpaper Engine.
fn read_channel(animation: &Value, component: usize, easing: Option<Easing>) -> Option<Vec<Keyframe>> {
    if let Some(keys) = animation.field(CHANNEL_KEYS[component]).and_then(Value::as_array) {
        let read = |key: &Value| read_keyframe(key, key.field("value")?.as_f64()? as f32, easing);
        return Some(keys.iter().filter_map(read).collect());
    }
    let read = |key: &Value| {
        let value = key.field("value")?;
        let (numbers, count) = value.to_hex_color().or(value.to_vector())?;
        read_keyframe(key, *numbers[..count].get(if count == 1 { 0 } else { component })?, easing)
    };
    let keys: Vec<_> = animation.list(WHOLE_KEY).iter().filter_map(read).collect();
    (!keys.is_empty()).then_some(keys)
}

fn read_keyframe(key: &Value, value: f32, default_easing: Option<Easing>) -> Option<Keyframe> {
    let handle = |name| {
        let handle = key.field(name).filter(|handle| handle.flag("enabled") == Some(true))?;
        Some(["x", "y"].map(|axis| handle.number(axis).unwrap_or(0.0) as f32))
    };
    Some(Keyframe {
        frame: key.field("frame")?.as_f64()? as i32,
        value,
        back: handle("back"),
        front: handle("front"),
        step: key.flag("step").unwrap_or(false),
        easing: read_easing(key).or(default_easing),
    })
}

fn read_easing(object: &Value) -> Option<Easing> {
    object.text("easing")?.parse().ok()
}

pub static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let channel = keyframes_shape("keyframe", Shape::bare_number());
    let mut timeline = Object::new("timeline", "in an \"animation\"")
        .key(WHOLE_KEY, keyframes_shape("vectorKeyframe", Shape::numbers()), "The keyframes of the whole value")
        .mistaken_as("keyframes frames");
    for key in CHANNEL_KEYS {
        timeline = timeline.key(key, channel.clone(), "The keyframes of one component");
    }
    timeline
        .key("options", options_shape(), "How the timeline runs")
        .required()
        .key("relative", Shape::flag(), "Whether the keyframes add to the authored vector")
        .ignored("previewvalue")
        .shape()
});

fn options_shape() -> Shape {
    let mistaken_modes = [("once", "single"), ("pingpong", "mirror"), ("alternate", "mirror"), ("repeat", "loop")];
    let event = Object::new("event", "in an event")
        .key("name", Shape::text(), "")
        .required()
        .key("frame", Shape::number(), "")
        .required()
        .mistaken_as("time at");
    let parent = Object::new("link", "in a timeline's \"parent\"").key("key", Shape::text(), "").required();
    Object::new("options", "in a timeline's \"options\"")
        .key("fps", Shape::positive_number(), "Frames to a second")
        .required()
        .key("length", Shape::positive_number(), "In frames")
        .required()
        .mistaken_as("duration frames")
        .key("mode", Shape::one_of("loop mirror single", &mistaken_modes), "What happens at the end")
        .mistaken_as("loop repeat")
        .key("easing", easing_shape(), "The way between any two keyframes")
        .mistaken_as("ease")
        .key("name", Shape::text(), "For scripts and `wallctl anim`")
        .key("startpaused", Shape::flag(), "Wait for a `play`")
        .mistaken_as("paused")
        .key("wraploop", Shape::flag(), "End on the first keyframe's value")
        .key("events", Shape::list(event.shape()), "These go to scripts and to the bus")
        .key("parent", parent.shape(), "Follow the clock of another field's timeline")
        .ignored("children random smoothing stiffness previewvalue lockangle locklength magic")
        .shape()
}

fn keyframes_shape(id: &str, value: Shape) -> Shape {
    let handle = Object::new("handle", "in a keyframe's \"front\" or \"back\"")
        .key("enabled", Shape::flag(), "")
        .required()
        .key("x", Shape::number(), "In halves of the way to the next keyframe")
        .key("y", Shape::number(), "")
        .ignored("magic")
        .shape();
    let keyframe = Object::new(id, "in a keyframe")
        .key("frame", Shape::bare_number(), "")
        .required()
        .mistaken_as("time at t")
        .key("value", value, "")
        .required()
        .key("easing", easing_shape(), "The way from this keyframe to the next")
        .mistaken_as("ease")
        .key("step", Shape::flag(), "Hold the earlier value until this keyframe")
        .key("front", handle.clone(), "The Bézier handle after the keyframe")
        .key("back", handle, "The Bézier handle before the keyframe")
        .ignored("lockangle locklength");
    Shape::list(keyframe.shape()).check(check_keyframes)
}

fn easing_shape() -> Shape {
    let mistakes =
        [("ease-in", "in-quad"), ("ease-out", "out-quad"), ("ease-in-out", "in-out-quad"), ("ease", "in-out-quad")];
    Shape::one_of(&Easing::NAMES.map(|(name, _)| name).join(" "), &mistakes)
}

fn check_keyframes(list: &Value, lint: &mut Lint) {
    let keys = list.as_array().map_or(&[][..], Vec::as_slice);
    let mut last_frame = f64::MIN;
    for (index, key) in keys.iter().enumerate() {
        let Some(frame) = key.field("frame").and_then(Value::as_f64) else { continue };
        let path = || [Step::Index(index), "frame".into()];
        if frame.trunc() <= last_frame {
            let message = format!("the keyframe at {frame} follows the one at {last_frame}, so it is dropped");
            lint.remark_at(path(), message + "; put them in rising order");
        } else if frame.fract() != 0.0 {
            lint.remark_at(path(), format!("frames are whole numbers, so {frame} is read as {}", frame.trunc()));
        }
        last_frame = last_frame.max(frame.trunc());
    }
    if let [.., before, last] = keys
        && read_easing(last).is_some()
        && read_easing(last) != read_easing(before)
    {
        let message = "an easing shapes the way to the next keyframe, and this is the last; move it to the one before";
        lint.remark_at([Step::Index(keys.len() - 1), "easing".into()], message);
    }
}

/// Checks that a timeline fits a value with this many components. A boolean or a text has none.
pub(super) fn check_components(animation: &Value, count: usize, lint: &mut Lint) {
    let key = lint.key();
    let is_keyed = |channel: &&str| !animation.list(channel).is_empty();
    if count == 0 {
        if CHANNEL_KEYS.iter().chain([&WHOLE_KEY]).any(is_keyed) {
            let message =
                format!("a timeline moves only numbers, so {key} stays as it is; animate alpha, or use a script");
            lint.remark_at(["animation".into()], message);
        }
        return;
    }
    // The editor also keys the third component of a size.
    let first_unused = if count == 2 { 3 } else { count };
    for channel in CHANNEL_KEYS[first_unused..].iter().copied().filter(is_keyed) {
        let usable = CHANNEL_KEYS[..count].join(", ");
        lint.remark_at(["animation".into(), channel.into()], format!("{key} has no component {channel}; use {usable}"));
    }
}
