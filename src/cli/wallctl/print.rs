//! Prints the daemon's answers, as text or as JSON. Text that may come from a package is made printable first.

use std::collections::BTreeSet;
use std::io::{Result, Write, stdout};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;
use walld_base::text::{format_color, json_line, print_json, printable, printable_block};
use walld_format::json::{JsonExt, Value};

use super::arguments::StatusFormat;
use super::waybar;
use crate::dbus::{LogEntry, LogKind, OutputStatus, PropertyInfo, SceneAnimation, Status};
use crate::library::Listing;

/// One long name must not push the next column off the screen in every other row.
const MAX_COLUMN_WIDTH: usize = 40;

pub fn scenes(scenes: &[Listing], json: bool) -> Result<()> {
    if json {
        return print_json(&scenes);
    }
    table(scenes.iter().map(|scene| {
        let note = if scene.supported { "" } else { " (cannot play)" };
        let title = if scene.title == scene.name { "" } else { &scene.title };
        [scene.name.clone(), format!("{}{note}", scene.kind), title.into()]
    }))
}

pub fn status(status: &Status, format: StatusFormat) -> Result<()> {
    if format != StatusFormat::Text {
        return writeln!(stdout(), "{}", status_line(status, format)?);
    }
    let mut out = stdout().lock();
    for output in &status.outputs {
        let OutputStatus { time, speed, frames, .. } = output;
        writeln!(out, "{}, at {time:.1} s, speed {speed}, {frames} frames", summary(output))?;
        for gap in &output.gaps {
            writeln!(out, "  not drawn: {}", printable(gap))?;
        }
        for difference in &output.approximated {
            writeln!(out, "  approximated: {}", printable(difference))?;
        }
        for error in &output.errors {
            writeln!(out, "  error: {}", printable_block(error))?;
        }
        for hint in &output.hints {
            writeln!(out, "  hint: {}", printable(hint))?;
        }
    }
    writeln!(out, "Volume: {}{}", status.volume, if status.muted { ", muted" } else { "" })?;
    writeln!(out, "GPU: {}", printable(status.gpu.as_deref().unwrap_or("not in use")))?;
    for error in &status.errors {
        writeln!(out, "error: {}", printable_block(error))?;
    }
    for hint in &status.hints {
        writeln!(out, "hint: {}", printable(hint))?;
    }
    Ok(())
}

/// Returns the status in a single line. As text, it has the first line of the first error.
pub fn status_line(status: &Status, format: StatusFormat) -> Result<String> {
    match format {
        StatusFormat::Json => return json_line(status),
        StatusFormat::Waybar => return json_line(&waybar::Module::of(status)),
        StatusFormat::Text => {}
    }
    let mut parts: Vec<_> = status.outputs.iter().map(summary).collect();
    if parts.is_empty() {
        parts.push("no wallpaper".into());
    }
    let errors = || status.outputs.iter().flat_map(|output| &output.errors).chain(&status.errors);
    if let Some(first) = errors().next() {
        let others = BTreeSet::from_iter(errors()).len() - 1;
        let more = if others > 0 { format!(" (and {others} more)") } else { String::new() };
        parts.push(format!("error: {}{more}", printable(first.lines().next().unwrap_or_default())));
    }
    Ok(parts.join("; "))
}

pub fn log_entry(entry: &LogEntry, json: bool) -> Result<()> {
    if json {
        return print_json(entry);
    }
    let time = Timestamp::from_second(entry.time as i64).unwrap_or_default().to_zoned_datetime(TimeZone::system());
    let scene = entry.scene.as_ref().map_or_else(String::new, |scene| format!("{}: ", printable(scene)));
    let kind = match entry.kind {
        LogKind::Print => "",
        LogKind::Hint => "hint: ",
        LogKind::Error => "error: ",
    };
    writeln!(stdout(), "{} {scene}{kind}{}", time.time(), printable_block(&entry.message))
}

fn summary(output: &OutputStatus) -> String {
    let scene = output.scene.as_deref().unwrap_or("nothing yet");
    let playlist = output.playlist.as_ref().map_or_else(String::new, |name| format!(" (playlist {name})"));
    let state = json!(output.state).to_text().unwrap_or_default();
    let reasons = if output.reasons.is_empty() { String::new() } else { format!(" ({})", output.reasons.join(", ")) };
    printable(&format!("{}: {scene}{playlist}, {state}{reasons}", output.name))
}

pub fn animations(animations: &[SceneAnimation], json: bool) -> Result<()> {
    if json {
        return print_json(&animations);
    }
    table(animations.iter().map(|SceneAnimation { scene, animation }| {
        let state = format!("{}, rate {}", if animation.playing { "playing" } else { "held" }, animation.rate);
        let frame = format!("{:.1}/{}", animation.frame, animation.frames);
        [animation.name.clone(), animation.mode.clone(), frame, state, format!("{scene}: {}", animation.site)]
    }))
}

/// The table leaves out captions, which have no value.
pub fn properties(properties: &[PropertyInfo], json: bool) -> Result<()> {
    if json {
        return print_json(&properties);
    }
    let has_several_scenes = properties.iter().any(|property| property.scene != properties[0].scene);
    table(properties.iter().filter(|property| property.value.is_some()).map(|property| {
        let scene = if has_several_scenes { format!("{}: ", property.scene) } else { String::new() };
        let note = if property.shown { "" } else { " (hidden)" };
        [
            format!("{scene}{}", property.key),
            value_text(property),
            property.accepts.clone(),
            format!("{}{note}", property.label),
        ]
    }))
}

pub fn property(property: &PropertyInfo, json: bool) -> Result<()> {
    if json {
        return print_json(property);
    }
    writeln!(stdout(), "{}", printable(&value_text(property)))
}

/// Formats a property's value, with a colour as `#rrggbb`.
fn value_text(property: &PropertyInfo) -> String {
    let value = property.value.as_ref().unwrap_or(&Value::Null);
    if property.kind == "color"
        && let Some(([red, green, blue, _], _)) = value.to_vector()
    {
        return format_color([red, green, blue].map(|level| (level * 255.0).round() as u8));
    }
    value.to_text().unwrap_or_default()
}

fn table<const COLUMNS: usize>(rows: impl Iterator<Item = [String; COLUMNS]>) -> Result<()> {
    let rows: Vec<_> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        let longest = rows.iter().map(|row| row[column].chars().count()).max();
        longest.unwrap_or(0).min(MAX_COLUMN_WIDTH)
    });
    let mut out = stdout().lock();
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
