//! Parses and checks the values of `walld`'s options.

use glam::UVec2;
use walld_base::anim::WRAP_SECONDS;
use walld_base::limits;

pub fn number_within(text: &str, min: f64, max: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| format!("give a number from {min} to {max}"))
}

pub fn parse_speed(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, limits::SPEED)
}

pub fn parse_seconds(text: &str) -> Result<f64, String> {
    number_within(text, 0.0, WRAP_SECONDS)
}

pub fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a size such as 1920x1080, within the limit of {} px a side", limits::IMAGE_SIDE))
}

pub fn parse_property(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("give KEY=VALUE")
}

/// Refuses a name that the library would hide, or would read as a colour or a path.
pub fn parse_scene_name(name: &str) -> Result<String, &'static str> {
    if name.is_empty() || name.starts_with(['.', '#']) || name.contains('/') {
        return Err("give a folder name, without a / and not starting with . or #");
    }
    Ok(name.into())
}
