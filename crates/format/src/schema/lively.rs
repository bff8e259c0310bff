//! Reads the manifest and the properties of a Lively wallpaper, as the project that they amount to.

use serde_json::json;

use super::project::{ComboOption, Project, PropertyDefinition};
use crate::json::{JsonExt, Value};

pub const INFO_FILE: &str = "LivelyInfo.json";
pub const PROPERTIES_FILE: &str = "LivelyProperties.json";

/// The values of `Type` that stand for a page, a page with audio, a website, a video, a GIF and a picture.
const PLAYABLE_TYPES: [f64; 6] = [1.0, 2.0, 3.0, 7.0, 8.0, 11.0];

pub fn read_info(info: &Value) -> Project {
    let text = |key| info.text(key).filter(|text| !text.is_empty()).map(String::from);
    let is_playable = info.number("Type").is_none_or(|kind| PLAYABLE_TYPES.contains(&kind));
    Project {
        file: text("FileName"),
        kind: (!is_playable).then(|| "application".into()),
        title: text("Title"),
        preview: text("Thumbnail").or_else(|| text("Preview")),
        ..Project::default()
    }
}

/// `files_in` lists the names in one of the wallpaper's folders.
pub fn read_properties(properties: &Value, files_in: impl Fn(&str) -> Vec<String>) -> Vec<PropertyDefinition> {
    properties.members().map(|(key, control)| read_property(key, control, &files_in)).collect()
}

fn read_property(key: &str, control: &Value, files_in: impl Fn(&str) -> Vec<String>) -> PropertyDefinition {
    let option = |label: String, value| ComboOption { authored_label: label.clone(), label, value };
    let value = control.field("value").cloned().unwrap_or_default();
    let label = control.text("text").unwrap_or(key).to_owned();
    let step = control.number("step");
    let property = PropertyDefinition {
        key: key.into(),
        kind: control.text("type").unwrap_or_default().to_ascii_lowercase(),
        label,
        value,
        min: control.number("min"),
        max: control.number("max"),
        step,
        fraction: Some(step.is_some_and(|step| step.fract() != 0.0)),
        options: Vec::new(),
        condition: None,
    };
    match property.kind.as_str() {
        "textbox" => PropertyDefinition { kind: "textinput".into(), ..property },
        "label" => {
            PropertyDefinition { kind: "text".into(), label: property.value.to_text().unwrap_or_default(), ..property }
        }
        "dropdown" | "scalerdropdown" => {
            let items = control.list("items").iter().map(|item| item.to_text().unwrap_or_default());
            let options = items.enumerate().map(|(index, item)| option(item, json!(index))).collect();
            PropertyDefinition { kind: "combo".into(), options, ..property }
        }
        "folderdropdown" => {
            let files = files_in(control.text("folder").unwrap_or_default());
            let matching = files.into_iter().filter(|name| passes_filter(name, control.text("filter").unwrap_or("*")));
            let options = matching.map(|name| option(name.clone(), json!(name))).collect();
            PropertyDefinition { kind: "combo".into(), options, ..property }
        }
        _ => property,
    }
}

/// A filter is a list such as `*.jpg|*.png`.
fn passes_filter(name: &str, filter: &str) -> bool {
    let endings = filter.split('|').map(|pattern| pattern.trim().trim_start_matches(['*', '.']).to_lowercase());
    endings.into_iter().any(|ending| name.to_lowercase().ends_with(&ending))
}
