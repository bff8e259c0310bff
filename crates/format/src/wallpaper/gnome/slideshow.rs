//! A slideshow, which follows the wall clock from its start time, round and round.

use std::path::{Path, PathBuf};

use glam::Vec2;
use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use roxmltree::Node;

use super::{elements, own_text, resolve, text_in};
use crate::package::Mount;
use crate::wallpaper::plasma::best_for_screen;
use crate::wallpaper::{Conditions, Dependencies, Wallpaper};
use crate::{Blob, Error, ErrorKind, InFile};

/// A transition is redrawn this often, since each step decodes two pictures.
const TRANSITION_STEPS: f64 = 64.0;
const MIN_STEP_SECONDS: f64 = 5.0;
/// No slide is shown for less than this, however short it says it is.
const MIN_SLIDE_SECONDS: f64 = 1.0;
const MAX_SLIDE_SECONDS: f64 = 1e9;
const OVERLAY_NAME: &str = "next.png";

struct Slide<'a, 'input> {
    seconds: f64,
    from: Node<'a, 'input>,
    /// Only a transition has this.
    to: Option<Node<'a, 'input>>,
}

pub fn open(root: Node, path: &Path, conditions: &Conditions) -> Result<Wallpaper, Error> {
    let slides: Vec<_> = root.children().filter_map(read_slide).collect();
    let no_picture = || Error::new(path.display(), ErrorKind::invalid("it names no picture"));
    let total: f64 = slides.iter().map(|slide| slide.seconds).sum();
    let local_time = conditions.time_zone.clone().unwrap_or_else(TimeZone::system).to_datetime(conditions.now);
    let mut elapsed = seconds_since_start(root, local_time).rem_euclid(total.max(f64::MIN_POSITIVE));
    let mut later = slides.iter().skip_while(|slide| {
        let is_over = elapsed >= slide.seconds;
        elapsed -= if is_over { slide.seconds } else { 0.0 };
        is_over
    });
    let slide = later.next().or(slides.first()).ok_or_else(no_picture)?;

    let picture = |file| choose_size(file, path, conditions.screen_size).ok_or_else(no_picture);
    let mut seconds_left = slide.seconds - elapsed;
    let mut wallpaper = match slide.to {
        // A transition that has no room for a step between its ends is a plain change.
        Some(to) if slide.seconds < 2.0 * MIN_STEP_SECONDS => Wallpaper::of_picture(&picture(to)?)?,
        Some(to) => {
            seconds_left = seconds_left.min(MIN_STEP_SECONDS.max(slide.seconds / TRANSITION_STEPS));
            let mut wallpaper = Wallpaper::of_picture(&picture(slide.from)?)?;
            wallpaper.package.mount_last(Mount::File(OVERLAY_NAME.into(), Blob::open(&picture(to)?)?));
            Wallpaper { overlay: Some((OVERLAY_NAME.into(), (elapsed / slide.seconds) as f32)), ..wallpaper }
        }
        None => Wallpaper::of_picture(&picture(slide.from)?)?,
    };
    let time_left = SignedDuration::from_secs_f64(seconds_left.max(MIN_SLIDE_SECONDS));
    let is_endless = slides.len() == 1 && slide.to.is_none();
    let valid_until = (!is_endless).then(|| conditions.now.checked_add(time_left)).transpose();
    wallpaper.depends_on = Dependencies {
        screen_size: root.descendants().any(|node| node.has_tag_name("size")),
        valid_until: valid_until.map_err(ErrorKind::invalid).in_file(path.display())?,
        ..Dependencies::default()
    };
    Ok(wallpaper)
}

fn read_slide<'a, 'input>(element: Node<'a, 'input>) -> Option<Slide<'a, 'input>> {
    let seconds = text_in(element, "duration").and_then(|text| text.parse().ok()).filter(|seconds| *seconds > 0.0);
    let from = elements(element, "file").chain(elements(element, "from")).next()?;
    Some(Slide { seconds: seconds.unwrap_or(0.0_f64).min(MAX_SLIDE_SECONDS), from, to: elements(element, "to").next() })
}

/// The start is a local time. Counting in local time keeps a day's slideshow in step across a change of the clocks.
fn seconds_since_start(root: Node, now: DateTime) -> f64 {
    let start = elements(root, "starttime").next();
    let field = |tag, default| start.and_then(|start| text_in(start, tag)?.parse().ok()).unwrap_or(default);
    let [month, day, hour, minute, second] = [("month", 1), ("day", 1), ("hour", 0), ("minute", 0), ("second", 0)]
        .map(|(tag, default)| field(tag, default) as i8);
    let start = DateTime::new(field("year", 1970_i16), month, day, hour, minute, second, 0).unwrap_or_default();
    now.duration_since(start).as_secs_f64()
}

/// An element holds a path, or a `size` for each of several.
fn choose_size(file: Node, xml_path: &Path, screen: Vec2) -> Option<PathBuf> {
    let read_size = |size| {
        let side = |name| Node::attribute(&size, name)?.trim().parse::<u16>().ok().map(|side| f32::from(side.max(1)));
        Some((Vec2::new(side("width")?, side("height")?), own_text(size)?))
    };
    let name =
        best_for_screen(elements(file, "size").filter_map(read_size).collect(), screen).or_else(|| own_text(file))?;
    Some(resolve(xml_path, name))
}
