//! How one scene replaces another, and the options that say so.

use clap::ValueEnum;
use glam::Vec2;

use super::key::{Key, PLACES, list_of, number_in, parse_percentage, parse_place};
use crate::anim::Easing;
use crate::noise::Random;

/// The steps in which a point on a Bézier curve is found. Each halves the error.
const BISECTIONS: u32 = 24;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TransitionKind {
    /// Change at once
    None,
    /// Dissolve at a steady pace
    Simple,
    /// Dissolve into the new scene
    #[default]
    Fade,
    /// Uncover the new scene from the left
    Left,
    /// Uncover it from the right
    Right,
    /// Uncover it from the top
    Top,
    /// Uncover it from the bottom
    Bottom,
    /// Uncover it at an angle, which is from the left unless given
    Wipe,
    /// The same, behind a wavy edge
    Wave,
    /// Uncover it in a circle that grows from a position
    Grow,
    /// The same, from the centre
    Center,
    /// The same, from a random place
    Any,
    /// Shrink the old scene in a circle around a position
    Outer,
    /// One of the others that move, at a random angle and place
    Random,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transition {
    pub kind: TransitionKind,
    pub seconds: f64,
    /// Where an edge comes from, in degrees anticlockwise from the right.
    pub angle: f32,
    /// The centre of a circle.
    pub position: ScreenPoint,
    pub curve: Curve,
    /// The pixels that a wave takes for one radian, and its amplitude.
    pub wave: Vec2,
}

/// A point that lies at `fraction` of a screen's size plus `pixels`, from its top left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScreenPoint {
    pub fraction: Vec2,
    pub pixels: Vec2,
}

/// Maps the time that has passed to a transition's progress.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Curve {
    Named(Easing),
    /// The numbers of CSS's `cubic-bezier`.
    Bezier([f32; 4]),
}

/// One option of a transition.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TransitionSetting {
    Kind(TransitionKind),
    Seconds(f64),
    Angle(f32),
    Position(ScreenPoint),
    Curve(Curve),
    Wave(Vec2),
}

impl Default for Transition {
    fn default() -> Self {
        Self {
            kind: TransitionKind::default(),
            seconds: 0.4,
            angle: 180.0,
            position: Vec2::splat(0.5).into(),
            curve: Curve::Named(Easing::InOutQuad),
            wave: Vec2::splat(20.0),
        }
    }
}

impl From<TransitionKind> for Transition {
    fn from(kind: TransitionKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl From<Vec2> for ScreenPoint {
    fn from(fraction: Vec2) -> Self {
        Self { fraction, pixels: Vec2::ZERO }
    }
}

impl Transition {
    pub fn with(mut self, settings: impl IntoIterator<Item = TransitionSetting>) -> Self {
        for setting in settings {
            match setting {
                TransitionSetting::Kind(kind) => self.kind = kind,
                TransitionSetting::Seconds(seconds) => self.seconds = seconds,
                TransitionSetting::Angle(angle) => self.angle = angle,
                TransitionSetting::Position(position) => self.position = position,
                TransitionSetting::Curve(curve) => self.curve = curve,
                TransitionSetting::Wave(wave) => self.wave = wave,
            }
        }
        self
    }

    /// Makes the random choices, and turns each kind that is a special case of another into that one. What is left is
    /// `None`, `Fade`, `Wipe`, `Wave`, `Grow` or `Outer`.
    pub fn resolved(self, seed: u32) -> Self {
        use TransitionKind::{Any, Bottom, Center, Fade, Grow, Left, Outer, Right, Simple, Top, Wave, Wipe};
        let mut random = Random::new(seed);
        let anywhere = Vec2::new(random.next_f32(), random.next_f32()).into();
        let wipe = |angle| Self { kind: Wipe, angle, ..self };
        match self.kind {
            Simple => Self { kind: Fade, curve: Curve::Named(Easing::Linear), ..self },
            Right => wipe(0.0),
            Top => wipe(90.0),
            Left => wipe(180.0),
            Bottom => wipe(270.0),
            Center => Self { kind: Grow, position: Vec2::splat(0.5).into(), ..self },
            Any => Self { kind: Grow, position: anywhere, ..self },
            TransitionKind::Random => {
                let kinds = [Fade, Wipe, Wave, Grow, Outer];
                let kind = kinds[random.next_u32() as usize % kinds.len()];
                Self { kind, angle: 360.0 * random.next_f32(), position: anywhere, ..self }
            }
            TransitionKind::None | Fade | Wipe | Wave | Grow | Outer => self,
        }
    }
}

impl Curve {
    /// Both numbers run from 0 to 1.
    pub fn progress_at(self, time: f32) -> f32 {
        let [x1, y1, x2, y2] = match self {
            Self::Named(easing) => return easing.apply(time.into()) as f32,
            Self::Bezier(points) => points,
        };
        let cubic =
            |first: f32, second: f32, t: f32| 3.0 * t * (1.0 - t) * ((1.0 - t) * first + t * second) + t.powi(3);
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..BISECTIONS {
            let middle = f32::midpoint(low, high);
            if cubic(x1, x2, middle) < time { low = middle } else { high = middle }
        }
        cubic(y1, y2, low).clamp(0.0, 1.0)
    }
}

pub static TRANSITION_KEYS: [Key<TransitionSetting>; 6] = [
    Key {
        name: "kind",
        placeholder: "KIND",
        help: "How to get there from the old wallpaper, such as fade, wipe, wave, grow, outer, random or none",
        accepts: "none, simple, fade, left, right, top, bottom, wipe, wave, grow, center, any, outer or random",
        words: "none simple fade left right top bottom wipe wave grow center any outer random",
        parser: |text| TransitionKind::from_str(text, true).ok().map(TransitionSetting::Kind),
    },
    Key {
        name: "duration",
        placeholder: "SECONDS",
        help: "How long the transition takes",
        accepts: "a number from 0 to 600",
        words: "",
        parser: |text| text.parse().ok().filter(|time| (0.0..=600.0).contains(time)).map(TransitionSetting::Seconds),
    },
    Key {
        name: "angle",
        placeholder: "DEGREES",
        help: "Where a wipe or a wave comes from: 0 is the right, 90 the top and 180 the left",
        accepts: "a number of degrees",
        words: "",
        parser: |text| number_in(text, -1e6..=1e6).map(TransitionSetting::Angle),
    },
    Key {
        name: "position",
        placeholder: "X,Y",
        help: "The centre of grow and outer: percentages or pixels from the top left, or a place such as top-right",
        accepts: "two percentages such as 50,20; pixels such as 200px,-40px; or a place such as top-right",
        words: PLACES,
        parser: |text| parse_point(text).map(TransitionSetting::Position),
    },
    Key {
        name: "easing",
        placeholder: "CURVE",
        help: "The pace of the transition: a name, or the four numbers of a cubic Bézier curve",
        accepts: "linear, in-quad, out-quad, in-out-quad, or four numbers such as .54,0,.34,.99",
        words: "linear in-quad out-quad in-out-quad",
        parser: |text| parse_curve(text).map(TransitionSetting::Curve),
    },
    Key {
        name: "wave",
        placeholder: "W,H",
        help: "The width and the height of the waves, in pixels",
        accepts: "a width and a height from 0 to 10000, such as 20,20",
        words: "",
        parser: |text| {
            list_of(text, |part| number_in(part, 0.0..=1e4)).map(|size| TransitionSetting::Wave(size.into()))
        },
    },
];

/// Pixels with a minus sign count from the right or the bottom.
fn parse_point(text: &str) -> Option<ScreenPoint> {
    let coordinate = |text: &str| match text.strip_suffix("px") {
        Some(pixels) => number_in(pixels, -1e6..=1e6).map(|pixels| (pixels.is_sign_negative().into(), pixels)),
        None => Some((parse_percentage(text)?, 0.0)),
    };
    parse_place(text).map(|place| Vec2::from(place).into()).or_else(|| {
        let [x, y] = list_of(text, coordinate)?;
        Some(ScreenPoint { fraction: Vec2::new(x.0, y.0), pixels: Vec2::new(x.1, y.1) })
    })
}

fn parse_curve(text: &str) -> Option<Curve> {
    let bezier = || list_of(text, |part| number_in(part, -100.0..=100.0)).map(Curve::Bezier);
    text.parse().ok().map(Curve::Named).or_else(bezier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bezier_curve_follows_css() {
        let ease = parse_curve(".25, .1, .25, 1").unwrap();
        for (time, expected) in [(0.0, 0.0), (0.25, 0.4085), (0.5, 0.8024), (1.0, 1.0)] {
            assert!((ease.progress_at(time) - expected).abs() < 1e-3, "{time}");
        }
    }

    #[test]
    fn a_point_mixes_percentages_with_pixels_from_either_edge() {
        let point =
            |fraction: [f32; 2], pixels: [f32; 2]| ScreenPoint { fraction: fraction.into(), pixels: pixels.into() };
        assert_eq!(parse_point("25,-40px"), Some(point([0.25, 1.0], [0.0, -40.0])));
        assert_eq!(parse_point("7px,-0px"), Some(point([0.0, 1.0], [7.0, 0.0])));
    }

    #[test]
    fn the_words_of_the_kind_are_all_kinds() {
        let names: Vec<_> = TransitionKind::value_variants().iter().map(crate::text::variant_name).collect();
        assert_eq!(names.join(" "), TRANSITION_KEYS[0].words);
    }
}
