//! The `walld` section of `project.json`.

use clap::ValueEnum;
use walld_base::options::IdleBehavior;

use crate::json::{self, JsonExt, Value};

pub const RESOLUTION_SCALES: std::ops::RangeInclusive<f64> = 0.05..=1.0;
pub const IMAGE_PASS: &str = "image";
/// In the order they run in.
pub const BUFFER_PASSES: [&str; 4] = ["buffer-a", "buffer-b", "buffer-c", "buffer-d"];

#[derive(Debug, Clone, Default)]
pub struct Extension {
    pub idle: Option<IdleBehavior>,
    pub resolution_scale: Option<f32>,
    /// By the name of a pass.
    channels: Vec<(String, Vec<Option<Channel>>)>,
    /// What could not be read, and why.
    pub refused: Vec<String>,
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
            let refusal = match key.to_ascii_lowercase().as_str() {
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
                    value.members().for_each(|(pass, list)| extension.read_channels(pass, list));
                    None
                }
                "channels" => {
                    extension.read_channels(IMAGE_PASS, value);
                    None
                }
                _ => Some("is not a key that walld reads"),
            };
            extension.refused.extend(refusal.map(|refusal| format!("walld.{key} {refusal}")));
        }
        extension
    }

    /// `None` if the project says nothing of this pass.
    pub fn channels(&self, pass: &str) -> Option<&[Option<Channel>]> {
        self.channels.iter().find(|(name, _)| name.eq_ignore_ascii_case(pass)).map(|(_, list)| &list[..])
    }

    fn read_channels(&mut self, pass: &str, list: &Value) {
        let is_pass = BUFFER_PASSES.iter().chain([&IMAGE_PASS]).any(|known| known.eq_ignore_ascii_case(pass));
        let Some(list) = list.as_array().filter(|list| is_pass && list.len() <= 4) else {
            let shape = "lists of up to 4 channels, under image and buffer-a to buffer-d";
            return self.refused.push(format!("walld.channels.{pass}: channels are {shape}"));
        };
        let mut channels = Vec::new();
        for (index, value) in list.iter().enumerate() {
            let channel = Channel::read(value);
            if channel.is_none() && !value.is_null() {
                let shape = "a source, or {source, filter: linear|nearest, wrap: repeat|clamp, vflip}";
                self.refused.push(format!("walld.channels.{pass}[{index}] must be {shape}"));
            }
            channels.push(channel);
        }
        self.channels.push((pass.into(), channels));
    }
}

impl Channel {
    fn read(value: &Value) -> Option<Self> {
        // `Some(None)` if the key is absent.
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
        json::other_keys(value, "source filter wrap vflip").next().is_none().then_some(channel)
    }
}
