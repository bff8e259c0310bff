//! Counts the minutes for the scenes that stand still and tell the time.

use jiff::Timestamp;

use crate::render_loop::Report;

const MINUTE_MILLISECONDS: i64 = 60_000;
/// Lua reads a clock that lags by a few milliseconds, so a minute counts as begun only this much later.
const MARGIN_MILLISECONDS: i64 = 50;

/// Returns the minutes since 1970, if any scene follows them.
pub fn current(report: &Report, now: Timestamp) -> Option<i64> {
    let is_followed = report.outputs.values().any(|output| output.health.follows_minutes);
    is_followed.then(|| (now.as_millisecond() - MARGIN_MILLISECONDS).div_euclid(MINUTE_MILLISECONDS))
}

pub fn end_of(minute: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond((minute + 1) * MINUTE_MILLISECONDS + MARGIN_MILLISECONDS).ok()
}
