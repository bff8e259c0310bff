//! What `wallctl` prints.

use std::io::{Write, stdout};

use anyhow::Result;
use serde_json::json;
use walld_base::text;
use walld_base::text::{print_json, printable, printable_block};
use walld_format::json::{JsonExt, Value};

use crate::dbus::{OutputStatus, PropertyInfo, SceneAnimation, Status};
use crate::library::Listing;

/// One long name must not push every other row off the screen.
const WIDEST_COLUMN: usize = 40;

pub fn scenes(scenes: &[Listing], json: bool) -> Result<()> {
    if json {
        return Ok(print_json(&scenes)?);
    }
    table(scenes.iter().map(|scene| {
        let kind = format!("{}{}", scene.kind, if scene.supported { "" } else { " (cannot play)" });
        [scene.name.clone(), kind, if scene.title == scene.name { String::new() } else { scene.title.clone() }]
    }))
}

pub fn status(status: &Status, json: bool) -> Result<()> {
    if json {
        return Ok(print_json(status)?);
    }
    let mut out = stdout().lock();
    for output in &status.outputs {
        writeln!(
            out,
            "{}, at {:.1} s, speed {}, {} frames",
            summary(output),
            output.time,
            output.speed,
            output.frames
        )?;
        output.gaps.iter().try_for_each(|gap| writeln!(out, "  not drawn: {}", printable(gap)))?;
        output.errors.iter().try_for_each(|error| writeln!(out, "  error: {}", printable_block(error)))?;
    }
    writeln!(out, "Volume: {}{}", status.volume, if status.muted { ", muted" } else { "" })?;
    writeln!(out, "GPU: {}", printable(status.gpu.as_deref().unwrap_or("not in use")))?;
    Ok(status.errors.iter().try_for_each(|error| writeln!(out, "error: {}", printable_block(error)))?)
}

pub fn status_line(status: &Status, json: bool) -> Result<()> {
    if json {
        return Ok(print_json(status)?);
    }
    let summaries: Vec<_> = status.outputs.iter().map(summary).collect();
    Ok(writeln!(stdout(), "{}", if summaries.is_empty() { "no wallpaper".into() } else { summaries.join("; ") })?)
}

fn summary(output: &OutputStatus) -> String {
    let reasons = if output.reasons.is_empty() { String::new() } else { format!(" ({})", output.reasons.join(", ")) };
    let (scene, state) =
        (output.scene.as_deref().unwrap_or("nothing yet"), json!(output.state).to_text().unwrap_or_default());
    let playlist = output.playlist.as_ref().map_or_else(String::new, |name| format!(" (playlist {name})"));
    printable(&format!("{}: {scene}{playlist}, {state}{reasons}", output.name))
}

pub fn animations(animations: &[SceneAnimation], json: bool) -> Result<()> {
    if json {
        return Ok(print_json(&animations)?);
    }
    table(animations.iter().map(|SceneAnimation { scene, animation }| {
        let state = format!("{}, rate {}", if animation.playing { "playing" } else { "held" }, animation.rate);
        let frame = format!("{:.1}/{}", animation.frame, animation.frames);
        [animation.name.clone(), animation.mode.clone(), frame, state, format!("{scene}: {}", animation.site)]
    }))
}

pub fn properties(properties: &[PropertyInfo], json: bool) -> Result<()> {
    if json {
        return Ok(print_json(&properties)?);
    }
    let of_several_scenes = properties.iter().any(|property| property.scene != properties[0].scene);
    table(properties.iter().filter(|property| property.value.is_some()).map(|property| {
        let scene = if of_several_scenes { format!("{}: ", property.scene) } else { String::new() };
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
    Ok(if json { print_json(property) } else { writeln!(stdout(), "{}", printable(&value_text(property))) }?)
}

fn value_text(property: &PropertyInfo) -> String {
    let value = property.value.as_ref().unwrap_or(&Value::Null);
    match value.to_vector().filter(|_| property.kind == "color") {
        Some(([red, green, blue, _], _)) => {
            text::format_color([red, green, blue].map(|level| (level * 255.0).round() as u8))
        }
        None => value.to_text().unwrap_or_default(),
    }
}

fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    let rows: Vec<_> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let (widths, mut out): ([usize; N], _) = (std::array::from_fn(width), stdout().lock());
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
