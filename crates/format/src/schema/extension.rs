//! Reads the `walld` section of `project.json`, which holds walld's own additions to the format.

use clap::ValueEnum;
use walld_base::options::IdleBehavior;

use crate::json::{self, JsonExt, Value};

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
    /// A message for each key that could not be read.
    pub problems: Vec<String>,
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
        let mut extension = Self::default();
        for (key, value) in value.members() {
            let problem = match key.to_ascii_lowercase().as_str() {
                "idle" => {
                    extension.idle = value.as_str().and_then(|text| IdleBehavior::from_str(text, true).ok());
                    extension.idle.is_none().then_some("must be \"freeze\" or \"fade\"")
                }
                "resolution_scale" => {
                    let scale = value.to_number().filter(|scale| RESOLUTION_SCALES.contains(scale));
                    extension.resolution_scale = scale.map(|scale| scale as f32);
                    scale.is_none().then_some("must be a number from 0.05 to 1")
                }
                "channels" if value.is_object() => {
                    for (pass, list) in value.members() {
                        extension.read_channels(pass, list);
                    }
                    None
                }
                "channels" => {
                    extension.read_channels(IMAGE_PASS, value);
                    None
                }
                _ => Some("is not a key that walld reads"),
            };
            if let Some(problem) = problem {
                extension.problems.push(format!("walld.{key} {problem}"));
            }
        }
        extension
    }

    /// Returns the channels of a pass, or `None` if the project does not mention the pass.
    pub fn channels(&self, pass: &str) -> Option<&[Option<Channel>]> {
        self.channels.iter().find(|(name, _)| name.eq_ignore_ascii_case(pass)).map(|(_, list)| &list[..])
    }

    fn read_channels(&mut self, pass: &str, list: &Value) {
        let is_pass = BUFFER_PASSES.iter().chain([&IMAGE_PASS]).any(|known| known.eq_ignore_ascii_case(pass));
        let Some(list) = list.as_array().filter(|list| is_pass && list.len() <= MAX_CHANNELS) else {
            let shape = "lists of up to 4 channels, under image and buffer-a to buffer-d";
            self.problems.push(format!("walld.channels.{pass}: channels are {shape}"));
            return;
        };
        let mut channels = Vec::new();
        for (index, value) in list.iter().enumerate() {
            let channel = Channel::read(value);
            if channel.is_none() && !value.is_null() {
                let shape = "a source, or {source, filter: linear|nearest, wrap: repeat|clamp, vflip}";
                self.problems.push(format!("walld.channels.{pass}[{index}] must be {shape}"));
            }
            channels.push(channel);
        }
        self.channels.push((pass.into(), channels));
    }
}

impl Channel {
    fn read(value: &Value) -> Option<Self> {
        // This gives `Some(None)` if the key is absent, and `None` if its word is in neither list.
        let either = |key, yes, no| match value.text(key) {
            Some(word) if json::is_listed(word, yes) => Some(Some(true)),
            Some(word) => json::is_listed(word, no).then_some(Some(false)),
            None => Some(None),
        };
        let channel = Self {
            source: value.as_str().or(value.text("source"))?.into(),
            nearest: either("filter", "nearest", "linear mipmap")?.unwrap_or(false),
            clamp: either("wrap", "clamp", "repeat")?,
            flip: value.flag("vflip").unwrap_or(true),
        };
        json::unknown_keys(value, "source filter wrap vflip").next().is_none().then_some(channel)
    }
}
