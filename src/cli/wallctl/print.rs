//! Prints the daemon's answers, as text or as JSON. Text that may come from a package is made printable first.

use std::io::{Result, Write, stdout};

use serde_json::json;
use walld_base::text::{format_color, print_json, printable, printable_block};
use walld_format::json::{JsonExt, Value};

use crate::dbus::{OutputStatus, PropertyInfo, SceneAnimation, Status};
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

pub fn status(status: &Status, json: bool) -> Result<()> {
    if json {
        return print_json(status);
    }
    let mut out = stdout().lock();
    for output in &status.outputs {
        let OutputStatus { time, speed, frames, .. } = output;
        writeln!(out, "{}, at {time:.1} s, speed {speed}, {frames} frames", summary(output))?;
        for gap in &output.gaps {
            writeln!(out, "  not drawn: {}", printable(gap))?;
        }
        for error in &output.errors {
            writeln!(out, "  error: {}", printable_block(error))?;
        }
    }
    writeln!(out, "Volume: {}{}", status.volume, if status.muted { ", muted" } else { "" })?;
    writeln!(out, "GPU: {}", printable(status.gpu.as_deref().unwrap_or("not in use")))?;
    for error in &status.errors {
        writeln!(out, "error: {}", printable_block(error))?;
    }
    Ok(())
}

/// Prints the status in a single line.
pub fn status_line(status: &Status, json: bool) -> Result<()> {
    if json {
        return print_json(status);
    }
    if status.outputs.is_empty() {
        return writeln!(stdout(), "no wallpaper");
    }
    let summaries: Vec<_> = status.outputs.iter().map(summary).collect();
    writeln!(stdout(), "{}", summaries.join("; "))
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
