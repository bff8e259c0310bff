//! Reads the kinds of value that only the config has.

use glam::Vec4;
use jiff::civil::Time;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde_json::Value;
use walld_base::text::parse_color;

/// This is about 34 years.
const MAX_INTERVAL_SECONDS: i64 = 1 << 30;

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

pub fn parse_time(text: &str) -> Option<Time> {
    Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text)).ok()
}
