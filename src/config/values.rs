//! Reads the kinds of value that only the config has.

use glam::Vec4;
use jiff::civil::Time;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde_json::Value;
use walld_base::text::parse_color;
use walld_format::json::JsonExt;

use crate::playlist::{Coordinates, TimeOfDay};

/// This is about 34 years.
const MAX_INTERVAL_SECONDS: i64 = 1 << 30;
const MAX_SUN_OFFSET: SignedDuration = SignedDuration::from_hours(12);
/// What [`parse_interval`] takes, in words.
pub const AN_INTERVAL: &str = r#"a second or more, such as 90, "15m" or "1d"; or 0 for never"#;

/// Reads `#rrggbb` or `#rrggbbaa`.
pub fn parse_rgba(value: &Value) -> Option<Vec4> {
    let (rgb, alpha) = value.as_str()?.split_at_checked("#rrggbb".len())?;
    let [red, green, blue] = parse_color(rgb)?;
    // The alpha is parsed as the blue of a colour, so that its digits get the same checks.
    let [_, _, alpha] = if alpha.is_empty() { [u8::MAX; 3] } else { parse_color(&format!("#0000{alpha}"))? };
    Some(Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0)
}

/// Reads a number of seconds, or a duration in words.
pub fn parse_interval(value: &Value) -> Option<SignedDuration> {
    let in_words = || value.as_str()?.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let in_seconds = value.as_f64().and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok());
    let is_valid =
        |interval: &SignedDuration| interval.is_zero() || (1..=MAX_INTERVAL_SECONDS).contains(&interval.as_secs());
    in_seconds.or_else(in_words).filter(is_valid)
}

/// Reads a time by the clock, or `sunrise` or `sunset` with an offset such as `-30m`.
pub fn parse_time(text: &str) -> Option<TimeOfDay> {
    let compact = text.to_ascii_lowercase().replace(' ', "");
    let offset_from = |event: &str| {
        let offset = match compact.strip_prefix(event)? {
            "" => SignedDuration::ZERO,
            signed if signed.starts_with(['+', '-']) => signed.parse().ok()?,
            _ => return None,
        };
        (offset.abs() <= MAX_SUN_OFFSET).then_some(offset)
    };
    let by_sun = offset_from("sunrise").map(TimeOfDay::Sunrise).or(offset_from("sunset").map(TimeOfDay::Sunset));
    by_sun.or(parse_clock_time(text).map(TimeOfDay::Clock))
}

/// Reads a latitude and a longitude from a table, a list, or a text with a comma between them.
pub fn parse_coordinates(value: &Value) -> Option<Coordinates> {
    let numbers: Vec<Option<f64>> = match value {
        Value::Object(_) => vec![value.number("latitude"), value.number("longitude")],
        Value::Array(items) => items.iter().map(Value::as_f64).collect(),
        _ => value.as_str()?.split(',').map(|part| part.trim().parse().ok()).collect(),
    };
    let [Some(latitude), Some(longitude)] = numbers[..] else { return None };
    (latitude.abs() <= 90.0 && longitude.abs() <= 180.0).then_some(Coordinates { latitude, longitude })
}

fn parse_clock_time(text: &str) -> Option<Time> {
    Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text)).ok()
}
