//! The options of framing and colour, other than the fit, as single values that can each be given or left out.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::framing::{BarFill, Filter, Flip, Framing};
use super::key::{Key, PLACES, number_in, parse_place};
use crate::text::parse_color;

/// `state.json` stores this type.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Adjustment {
    Position([f32; 2]),
    Zoom(f32),
    Flip(Flip),
    Fill(BarFill),
    Filter(Filter),
    Brightness(f32),
    Contrast(f32),
    Saturation(f32),
    Hue(f32),
    Blur(f32),
}

/// Indexed by the name of the key.
pub type Adjustments = BTreeMap<&'static str, Adjustment>;

impl Adjustment {
    /// Returns the name of its key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Position(_) => "position",
            Self::Zoom(_) => "zoom",
            Self::Flip(_) => "flip",
            Self::Fill(_) => "fill",
            Self::Filter(_) => "filter",
            Self::Brightness(_) => "brightness",
            Self::Contrast(_) => "contrast",
            Self::Saturation(_) => "saturation",
            Self::Hue(_) => "hue",
            Self::Blur(_) => "blur",
        }
    }
}

impl Framing {
    /// Of two adjustments for one key, the later counts.
    pub fn adjusted(mut self, adjustments: impl IntoIterator<Item = Adjustment>) -> Self {
        for adjustment in adjustments {
            match adjustment {
                Adjustment::Position(position) => self.position = position.into(),
                Adjustment::Zoom(zoom) => self.zoom = zoom,
                Adjustment::Flip(flip) => self.look.flip = flip,
                Adjustment::Fill(fill) => self.look.fill = fill,
                Adjustment::Filter(filter) => self.look.filter = filter,
                Adjustment::Brightness(factor) => self.look.colors.brightness = factor,
                Adjustment::Contrast(factor) => self.look.colors.contrast = factor,
                Adjustment::Saturation(factor) => self.look.colors.saturation = factor,
                Adjustment::Hue(degrees) => self.look.colors.hue = degrees,
                Adjustment::Blur(pixels) => self.look.blur = pixels,
            }
        }
        self
    }
}

pub static ADJUSTMENT_KEYS: [Key<Adjustment>; 10] = [
    Key {
        name: "position",
        placeholder: "X,Y",
        help: "Which part stays in view: percentages from the top left, or a place such as top or bottom-left",
        accepts: "two percentages from 0 to 100, such as 50,20; or a place such as center, top or bottom-left",
        words: PLACES,
        parser: |text| parse_place(text).map(Adjustment::Position),
    },
    Key {
        name: "zoom",
        placeholder: "N",
        help: "Times the fitted size, about that position",
        accepts: "a number from 0.1 to 32",
        words: "",
        parser: |text| number_in(text, 0.1..=32.0).map(Adjustment::Zoom),
    },
    Key {
        name: "flip",
        placeholder: "AXES",
        help: "Mirror the picture: horizontal, vertical, both or none",
        accepts: "horizontal, vertical, both or none",
        words: "horizontal vertical both none",
        parser: |text| Flip::from_str(text, true).ok().map(Adjustment::Flip),
    },
    Key {
        name: "fill",
        placeholder: "COLOUR",
        help: "What the bars show: #rrggbb, or blur for the picture itself",
        accepts: "a colour such as #1a1b26, or blur",
        words: "blur",
        parser: |text| parse_fill(text).map(Adjustment::Fill),
    },
    Key {
        name: "filter",
        placeholder: "FILTER",
        help: "How the picture is enlarged: smooth, or nearest for pixel art",
        accepts: "nearest or smooth",
        words: "nearest smooth",
        parser: |text| Filter::from_str(text, true).ok().map(Adjustment::Filter),
    },
    factor("brightness", "0 is black, and 1 is unchanged", |text| parse_factor(text).map(Adjustment::Brightness)),
    factor("contrast", "0 is flat grey, and 1 is unchanged", |text| parse_factor(text).map(Adjustment::Contrast)),
    factor("saturation", "0 has no colour, and 1 is unchanged", |text| parse_factor(text).map(Adjustment::Saturation)),
    Key {
        name: "hue",
        placeholder: "DEGREES",
        help: "Turn every colour around the colour wheel",
        accepts: "a number of degrees from -360 to 360",
        words: "",
        parser: |text| number_in(text.trim_end_matches("deg"), -360.0..=360.0).map(Adjustment::Hue),
    },
    Key {
        name: "blur",
        placeholder: "PIXELS",
        help: "The radius of a Gaussian blur",
        accepts: "a number of pixels from 0 to 500",
        words: "",
        parser: |text| number_in(text.trim_end_matches("px"), 0.0..=500.0).map(Adjustment::Blur),
    },
];

const fn factor(name: &'static str, help: &'static str, parser: fn(&str) -> Option<Adjustment>) -> Key<Adjustment> {
    Key { name, placeholder: "N", help, accepts: "a number from 0 to 10, where 1 is unchanged", words: "", parser }
}

fn parse_factor(text: &str) -> Option<f32> {
    match text.strip_suffix('%') {
        Some(percent) => Some(number_in(percent, 0.0..=1000.0)? / 100.0),
        None => number_in(text, 0.0..=10.0),
    }
}

/// A shell takes a `#` for the start of a comment, so it may be left out.
fn parse_fill(text: &str) -> Option<BarFill> {
    let color = || parse_color(text).or_else(|| parse_color(&format!("#{text}")));
    if text == "blur" { Some(BarFill::Blur) } else { color().map(BarFill::Color) }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(name: &str, value: Value) -> Option<Adjustment> {
        ADJUSTMENT_KEYS.iter().find(|key| key.name == name).unwrap().read(&value)
    }

    #[test]
    fn a_position_may_be_written_in_any_usual_way() {
        for value in [json!("0,100"), json!(" 0%, 100% "), json!([0, 100]), json!("Bottom-Left"), json!("bottom left")]
        {
            assert_eq!(read("position", value), Some(Adjustment::Position([0.0, 1.0])));
        }
        for value in [json!("50"), json!("1,2,3"), json!("101,0"), json!("left-right"), json!(null), json!("nan,0")] {
            assert_eq!(read("position", value), None);
        }
    }

    #[test]
    fn each_key_takes_its_own_words_and_gives_a_value_of_its_own_name() {
        for key in &ADJUSTMENT_KEYS {
            for word in if key.words.is_empty() { "1" } else { key.words }.split(' ') {
                assert_eq!(key.parse(word).map(Adjustment::name), Some(key.name));
            }
            assert!(["", "inf", "NaN", "1e9"].iter().all(|text| key.parse(text).is_none()), "{}", key.name);
        }
    }
}
