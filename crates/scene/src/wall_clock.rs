//! The local time of day, which shaders, particles and scripts can read.

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Returns the fraction of the local day that has passed: 0 at midnight, and 0.5 at noon.
pub fn time_of_day() -> f64 {
    jiff::ZonedDateTime::now().time().duration_since(jiff::civil::Time::midnight()).as_secs_f64() / SECONDS_PER_DAY
}
