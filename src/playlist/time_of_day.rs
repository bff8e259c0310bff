//! The times at which a playlist steps: by the clock, or by the sun.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// Noon on 1 January 2000, from which astronomers count days, in seconds since 1970.
const J2000: f64 = 946_728_000.0;
const SECONDS_PER_DAY: f64 = 86_400.0;
/// The tilt of the Earth's axis, in degrees.
const OBLIQUITY: f64 = 23.4397;
/// The height of the sun's centre as its edge touches the horizon, in degrees. This allows for refraction.
const HORIZON: f64 = -0.833;

/// Degrees north and east.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coordinates {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeOfDay {
    /// The duration is added to the time of the event.
    Sunrise(SignedDuration),
    Clock(Time),
    Sunset(SignedDuration),
}

impl TimeOfDay {
    pub fn follows_sun(self) -> bool {
        !matches!(self, Self::Clock(_))
    }

    /// Returns this time on each of the days around `moment`, in order. A time of the sun needs a `place`.
    pub fn around(
        self,
        moment: Timestamp,
        zone: &TimeZone,
        place: Option<Coordinates>,
    ) -> impl Iterator<Item = Timestamp> {
        let today = zone.to_datetime(moment).date();
        // A place's own noon may lie a day from that of its time zone.
        (-2..=2).filter_map(move |days| {
            let day = today.checked_add(jiff::Span::new().days(days)).ok()?;
            match self {
                Self::Clock(time) => zone.to_timestamp(day.to_datetime(time)).ok(),
                Self::Sunrise(offset) => sun_times(day, place?)?[0]?.checked_add(offset).ok(),
                Self::Sunset(offset) => sun_times(day, place?)?[1]?.checked_add(offset).ok(),
            }
        })
    }
}

/// Returns the sunrise and the sunset, by the sunrise equation.
///
/// A polar day has only a sunrise, at midnight, and a polar night only a sunset, at noon.
fn sun_times(day: Date, place: Coordinates) -> Option<[Option<Timestamp>; 2]> {
    let sin = |degrees: f64| degrees.to_radians().sin();
    let noon_in_greenwich = TimeZone::UTC.to_timestamp(day.at(12, 0, 0, 0)).ok()?.as_second() as f64;
    let mean_noon = (noon_in_greenwich - J2000) / SECONDS_PER_DAY - place.longitude / 360.0;
    let anomaly = 357.5291 + 0.985_600_28 * mean_noon;
    let longitude = anomaly + 1.9148 * sin(anomaly) + 0.02 * sin(2.0 * anomaly) + 282.9372;
    let noon = mean_noon + 0.0053 * sin(anomaly) - 0.0069 * sin(2.0 * longitude);
    let declination = (sin(longitude) * sin(OBLIQUITY)).asin();
    let latitude = place.latitude.to_radians();
    let cosine = (sin(HORIZON) - latitude.sin() * declination.sin()) / (latitude.cos() * declination.cos());
    let half_day = cosine.clamp(-1.0, 1.0).acos() / std::f64::consts::TAU;
    let at = |days: f64| Timestamp::from_second((J2000 + days * SECONDS_PER_DAY) as i64).ok();
    Some([at(noon - half_day).filter(|_| cosine < 1.0), at(noon + half_day).filter(|_| cosine > -1.0)])
}
