//! Gets a scene file for any kind of wallpaper.
//!
//! A colour, an image, a video, a shader and a web page are scenes too, with one layer or none. Their scene file is
//! made up here.

use serde_json::json;
use walld_base::cancel::CancelToken;
use walld_base::memory::{MemoryBudget, Reservation};
use walld_format::json::{self, LintedFile, Value};
use walld_format::scene::SceneFile;
use walld_format::wallpaper::{Entry, Wallpaper};
use walld_format::{Blob, Error, ErrorKind, InFile};

use super::shape::SCENE_SHAPE;
use crate::scene::SceneKind;

pub fn scene_kind(entry: &Entry) -> SceneKind {
    match entry {
        Entry::Color(_) | Entry::Image(_) => SceneKind::Image,
        Entry::Video(_) => SceneKind::Video,
        Entry::Shader(_) => SceneKind::Shader,
        Entry::Page(_) => SceneKind::Page,
        Entry::Scene(_) | Entry::Unsupported(_) => SceneKind::Layers,
    }
}

/// A scene file, and the JSON that it was read from.
pub struct SceneSource {
    pub file: SceneFile,
    pub json: Value,
    pub json_memory: Reservation,
    pub linted: LintedFile,
}

pub fn read_scene_file(
    wallpaper: &Wallpaper,
    memory: &MemoryBudget,
    cancel: &CancelToken,
) -> Result<SceneSource, Error> {
    let json = match &wallpaper.entry {
        Entry::Scene(path) => {
            let blob = wallpaper.package.find(path)?.ok_or(ErrorKind::invalid("it is missing")).in_file(path)?;
            return read_authored(&blob.with_cancel(cancel.clone()), memory);
        }
        Entry::Color(color) => {
            let clear_color = color.map(|level| f32::from(level) / 255.0);
            json!({"general": {"bloom": false, "clearcolor": clear_color}, "objects": []})
        }
        Entry::Image(path) | Entry::Video(path) => {
            json!({"general": {"bloom": false, "orthogonalprojection": {"auto": true}}, "objects": [{"image": path}]})
        }
        Entry::Page(_) => json!({"general": {"bloom": false}, "objects": []}),
        Entry::Shader(path) => json!({"general": {"bloom": false}, "objects": [{"shader": path}]}),
        Entry::Unsupported(kind) => {
            let title = wallpaper.project.title.as_deref().unwrap_or("the wallpaper");
            return Err(ErrorKind::Unsupported(format!("the type \"{kind}\""))).in_file(title);
        }
    };
    let file = SceneFile::read(&json).in_file("the wallpaper")?;
    Ok(SceneSource { file, json, json_memory: memory.empty_reservation(), linted: LintedFile::default() })
}

fn read_authored(blob: &Blob, memory: &MemoryBudget) -> Result<SceneSource, Error> {
    let parsed = json::read_within(blob, memory)?;
    // This stands for the parsed scene file, and then for what the scene copies out of that.
    memory.charge(parsed.memory.bytes()).in_file(blob.name())?;
    let linted = parsed.lint(&SCENE_SHAPE);
    let with_hints = |error: Error| error.with_hints(linted.diagnose(blob, memory));
    let file = SceneFile::read(&parsed.value).in_file(blob.name()).map_err(with_hints)?;
    Ok(SceneSource { file, json: parsed.value, json_memory: parsed.memory, linted })
}

/// Takes the objects out of a scene file's JSON, without copying them.
pub fn into_objects(json: Value) -> Vec<Value> {
    let Value::Object(members) = json else { return Vec::new() };
    let objects = members.into_iter().find(|(key, value)| key.eq_ignore_ascii_case("objects") && !value.is_null());
    if let Some((_, Value::Array(objects))) = objects { objects } else { Vec::new() }
}
