//! Reads `project.json`, which says what a wallpaper is and which properties a user can set.

mod labels;
mod shape;

use labels::Translator;

pub use shape::SHAPE;
use walld_base::locale::language_code;

use super::extension::Extension;
use crate::json::{JsonExt, LintedFile, Value};

pub const FILE_NAME: &str = "project.json";

#[derive(Debug, Clone, Default)]
pub struct Project {
    /// The entry point.
    pub file: Option<String>,
    /// The value of `type`, in lower case.
    pub kind: Option<String>,
    pub title: Option<String>,
    pub preview: Option<String>,
    pub workshop_id: Option<String>,
    pub is_asset_pack: bool,
    /// The properties in display order.
    pub properties: Vec<PropertyDefinition>,
    /// For a preset, the Workshop id of the wallpaper that it adjusts.
    pub dependency: Option<String>,
    /// For a preset, the property values that it sets.
    pub preset: Vec<(String, Value)>,
    pub extension: Extension,
    /// The mistakes in the file. Only [`Wallpaper`](crate::wallpaper::Wallpaper) looks for them.
    pub linted: LintedFile,
}

#[derive(Debug, Clone)]
pub struct PropertyDefinition {
    pub key: String,
    /// The value of `type`, in lower case. It is empty for a caption.
    pub kind: String,
    /// Plain text in the user's language.
    pub label: String,
    pub value: Value,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    /// Whether a slider takes values that are not whole numbers.
    pub fraction: Option<bool>,
    pub options: Vec<ComboOption<Value>>,
    /// An expression over other properties that says when this one is shown.
    pub condition: Option<String>,
}

impl Project {
    pub fn read(value: &Value) -> Self {
        let text = |key| value.field(key).and_then(JsonExt::to_text).filter(|text| !text.is_empty());
        let general = value.field("general").unwrap_or(&Value::Null);
        let translator = Translator::new(general.field("localization").unwrap_or(&Value::Null), language_code());
        let mut properties: Vec<_> = general.field("properties").into_iter().flat_map(JsonExt::members).collect();
        let order = |property: &Value| property.number("order").unwrap_or(f64::MAX);
        properties.sort_by(|(_, a), (_, b)| order(a).total_cmp(&order(b)));
        let preset = value.field("preset").into_iter().flat_map(JsonExt::members);
        Self {
            file: text("file"),
            kind: text("type").map(|kind| kind.to_ascii_lowercase()),
            title: text("title"),
            preview: text("preview"),
            workshop_id: text("workshopid"),
            is_asset_pack: text("category").is_some_and(|category| category.eq_ignore_ascii_case("asset")),
            properties: properties
                .into_iter()
                .map(|(key, value)| PropertyDefinition::read(key, value, &translator))
                .collect(),
            dependency: if value.field("preset").is_some() { text("dependency") } else { None },
            preset: preset.map(|(key, value)| (key.into(), value.clone())).collect(),
            extension: value.field("walld").map(Extension::read).unwrap_or_default(),
            linted: LintedFile::default(),
        }
    }
}

/// One choice of a combo.
#[derive(Debug, Clone, PartialEq)]
pub struct ComboOption<T> {
    pub label: String,
    /// A config may name the option by this, whatever the user's language.
    pub authored_label: String,
    pub value: T,
}

impl PropertyDefinition {
    fn read(key: &str, value: &Value, translator: &Translator) -> Self {
        let labelled = |label: &str, value: &Value| ComboOption {
            label: translator.shown(label),
            authored_label: translator.authored(label),
            value: value.clone(),
        };
        let option = |option: &Value| match option.to_text() {
            Some(label) => Some(labelled(&label, option)),
            None => Some(labelled(option.text("label").unwrap_or(""), option.field("value")?)),
        };
        Self {
            key: key.into(),
            kind: value.text("type").unwrap_or("").trim().to_ascii_lowercase(),
            label: translator.shown(value.text("text").unwrap_or(key)),
            value: value.field("value").cloned().unwrap_or_default(),
            min: value.number("min"),
            max: value.number("max"),
            step: value.number("step"),
            fraction: value.flag("fraction"),
            options: value.list("options").iter().filter_map(option).collect(),
            condition: value.field("condition").and_then(JsonExt::to_text).filter(|text| !text.trim().is_empty()),
        }
    }
}
