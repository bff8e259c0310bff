//! Tests that import a scene and play it, and the helpers that they share.

mod camera;
mod hints;
mod import;
mod layers;
mod lights;
mod particles;
mod puppets;
mod text;
mod timelines;

use glam::Vec2;
use serde_json::{Value, json};
use walld_fixtures::{folder, scene};
use walld_format::wallpaper::Wallpaper;

use crate::{DrawItem, DrawList, ImportOptions, Scene, SceneState};

const SCREEN_SIZE: Vec2 = Vec2::new(160.0, 90.0);

fn import_files(files: &[(&str, &[u8])], options: &ImportOptions) -> Result<Scene, String> {
    let folder = folder(files);
    let result = Wallpaper::open(folder.path())
        .and_then(|wallpaper| crate::import(wallpaper, options, None, SCREEN_SIZE, Default::default()));
    result.map(|(scene, _)| scene).map_err(|error| error.to_string())
}

fn load_files(files: &[(&str, &[u8])]) -> SceneState {
    let scene = import_files(files, &ImportOptions::default()).unwrap();
    let (properties, _) = scene.properties.values(&Default::default());
    SceneState::new(scene.into(), properties)
}

fn load_objects(objects: Value) -> SceneState {
    load_files(&[("scene.json", &scene(objects))])
}

/// Loads a scene of 1920×1080 with further files.
fn load_with_settings(settings: Value, objects: Value, files: &[(&str, &[u8])]) -> SceneState {
    let general = merged(json!({"orthogonalprojection": {"width": 1920, "height": 1080}, "bloom": false}), settings);
    let file = json!({"general": general, "objects": objects}).to_string();
    load_files(&[&[("scene.json", file.as_bytes())], files].concat())
}

fn draw_items(state: &mut SceneState) -> Vec<DrawItem> {
    let mut list = DrawList::default();
    state.build_draw_list(&mut list);
    list.items
}

/// Returns the JSON object `base` with the members of `extra` added to it.
fn merged(mut base: Value, extra: Value) -> Value {
    base.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    base
}
