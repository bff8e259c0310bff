//! Reads the `walld` section of `project.json`, which holds walld's own additions to the format.

use clap::ValueEnum;
use serde_json::json;
use walld_base::options::IdleBehavior;

use crate::json::{self, JsonExt, Value};
use crate::shape::{Object, Shape, Step, Target};

pub const RESOLUTION_SCALES: std::ops::RangeInclusive<f64> = 0.05..=1.0;
pub const IMAGE_PASS: &str = "image";
/// The names of Shadertoy's buffer passes, in the order that they run in.
pub const BUFFER_PASSES: [&str; 4] = ["buffer-a", "buffer-b", "buffer-c", "buffer-d"];
const MAX_CHANNELS: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Extension {
    pub idle: Option<IdleBehavior>,
    pub resolution_scale: Option<f32>,
    /// The name of each pass, with its channels.
    channels: Vec<(String, Vec<Option<Channel>>)>,
}

/// What a Shadertoy shader gets as one `iChannel`.
#[derive(Debug, Clone)]
pub struct Channel {
    pub source: String,
    pub nearest: bool,
    pub clamp: Option<bool>,
    pub flip: bool,
}

impl Extension {
    pub fn read(value: &Value) -> Self {
        let read_list =
            |list: &Value| list.as_array().into_iter().flatten().take(MAX_CHANNELS).map(Channel::read).collect();
        let channels = match value.field("channels") {
            Some(passes @ Value::Object(_)) => {
                passes.members().map(|(pass, list)| (pass.into(), read_list(list))).collect()
            }
            Some(list) => vec![(IMAGE_PASS.into(), read_list(list))],
            None => Vec::new(),
        };
        let scale = value.number("resolution_scale").filter(|scale| RESOLUTION_SCALES.contains(scale));
        Self {
            idle: value.text("idle").and_then(|text| IdleBehavior::from_str(text.trim(), true).ok()),
            resolution_scale: scale.map(|scale| scale as f32),
            channels,
        }
    }

    /// Returns the channels of a pass, or `None` if the project does not mention the pass.
    pub fn channels(&self, pass: &str) -> Option<&[Option<Channel>]> {
        self.channels.iter().find(|(name, _)| name.eq_ignore_ascii_case(pass)).map(|(_, list)| &list[..])
    }
}

impl Channel {
    fn read(value: &Value) -> Option<Self> {
        let is = |key, word| value.text(key).map(|given| json::is_listed(given.trim(), word));
        Some(Self {
            source: value.as_str().or(value.text("source"))?.into(),
            nearest: is("filter", "nearest").unwrap_or(false),
            clamp: is("wrap", "clamp"),
            flip: value.flag("vflip").unwrap_or(true),
        })
    }
}

pub(super) fn shape() -> Shape {
    let source =
        Shape::scalar("a picture, a buffer or \"noise\"", json!({"type": ["string", "null"]}), Value::is_string);
    let source = source.naming(Target::File);
    let channel = Object::new("channel", "in a channel")
        .key("source", source.clone(), "")
        .required()
        .key("filter", Shape::one_of("linear nearest mipmap", &[]), "")
        .key("wrap", Shape::one_of("repeat clamp", &[]), "")
        .key("vflip", Shape::flag(), "");
    let list = Shape::list(Shape::either([channel.shape(), source])).check(|list, lint| {
        if list.get(MAX_CHANNELS).is_some() {
            lint.remark_at([Step::Index(MAX_CHANNELS)], format!("a pass has only {MAX_CHANNELS} channels"));
        }
    });
    let mut passes = Object::new("channels", "in \"channels\"");
    for pass in BUFFER_PASSES.into_iter().chain([IMAGE_PASS]) {
        passes = passes.key(pass, list.clone(), "iChannel0 to iChannel3");
    }
    Object::new("walld", "in \"walld\"")
        .key("idle", Shape::variant_of::<IdleBehavior>(), "How the scene parks")
        .key("resolution_scale", Shape::number_in(RESOLUTION_SCALES), "Draws fewer pixels")
        .key("channels", Shape::either([list, passes.shape()]), "Shadertoy's inputs")
        .shape()
}
