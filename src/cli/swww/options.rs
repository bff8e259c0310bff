//! Translates the flags of `swww img` into the options of `Set`.

use anyhow::{Context, Result};
use walld_base::options::{TRANSITION_KEYS, TransitionKind};
use walld_base::text::{format_color, variant_name};

use super::arguments::{Filter, ImgArgs, Resize};
use crate::dbus::{CallOptions, transition_option};

const DEFAULT_SIMPLE_STEP: u8 = 2;

/// Every option is given, since swww remembers none from one call to the next.
pub fn of_img(args: &ImgArgs) -> Result<CallOptions> {
    let fit = match if args.no_resize { Resize::No } else { args.resize } {
        Resize::No => "center",
        Resize::Crop => "cover",
        Resize::Fit => "contain",
        Resize::Stretch => "stretch",
    };
    let mut options = CallOptions::from([
        ("fit".into(), fit.into()),
        ("fill".into(), format_color(args.fill_color).into()),
        ("filter".into(), if args.filter == Filter::Nearest { "nearest" } else { "smooth" }.into()),
        ("span".into(), false.into()),
    ]);
    // These are in the order of walld's keys, each with its flag.
    let transition = [
        ("type", variant_name(&args.transition_type)),
        ("duration", seconds(args).to_string()),
        ("angle", args.transition_angle.to_string()),
        ("pos", position(&args.transition_pos, args.invert_y).context(A_POSITION)?),
        ("bezier", args.transition_bezier.clone()),
        ("wave", args.transition_wave.clone()),
    ];
    for (key, (flag, text)) in TRANSITION_KEYS.iter().zip(transition) {
        key.parse(&text).with_context(|| format!("--transition-{flag} must be {}", key.accepts))?;
        options.insert(transition_option(key.name), text.into());
    }
    Ok(options)
}

const A_POSITION: &str =
    "--transition-pos must be fractions such as 0.5,0.5; pixels such as 200,400; or a place such as top";

/// `simple` takes as many frames as its steps need to cross all levels, less the one that is shown at once.
fn seconds(args: &ImgArgs) -> f64 {
    let frames = u8::MAX.div_ceil(args.transition_step.unwrap_or(DEFAULT_SIMPLE_STEP)) - 1;
    match args.transition_type {
        TransitionKind::Simple => f64::from(frames) / f64::from(args.transition_fps),
        _ => args.transition_duration,
    }
}

/// swww takes a whole number for pixels and any other for a fraction, and counts y from the bottom.
fn position(text: &str, is_from_top: bool) -> Option<String> {
    let Some((x, y)) = text.split_once(',') else { return Some(text.into()) };
    let coordinate = |text: &str, is_reversed: bool| match text.trim().parse::<i32>() {
        Ok(pixels) => Some(format!("{}{}px", if is_reversed { "-" } else { "" }, pixels.max(0))),
        Err(_) => {
            let fraction = text.trim().parse::<f64>().ok()?.clamp(0.0, 1.0);
            Some((100.0 * if is_reversed { 1.0 - fraction } else { fraction }).to_string())
        }
    };
    Some(format!("{},{}", coordinate(x, false)?, coordinate(y, !is_from_top)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_counts_from_the_bottom_unless_it_is_inverted() {
        assert_eq!(position("0.25, 0.25", false).unwrap(), "25,75");
        assert_eq!(position("200,400", false).unwrap(), "200px,-400px");
        assert_eq!(position("200,0.25", true).unwrap(), "200px,25");
        assert_eq!(position("a,b", true), None);
    }
}
