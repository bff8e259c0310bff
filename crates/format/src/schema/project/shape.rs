//! What `project.json` may hold.

use std::sync::LazyLock;

use crate::json::{JsonExt, Value, is_listed};
use crate::schema::extension;
use crate::shape::{Lint, Object, Shape};

/// A property of one of these types only puts text between the others.
const CAPTION_TYPES: &str = "text group";
const VALUE_TYPES: &str = "bool checkbox slider color combo textinput scenetexture file directory usershortcut";

pub static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let general = Object::new("general", "in \"general\"")
        .key("properties", Shape::map(property_shape()), "What people can set, by key")
        .key("localization", Shape::map(Shape::map(Shape::any())), "The labels, by locale")
        .ignored("supportsaudioprocessing supportsvideo supportsvideoflags")
        .open_if(|_| true);
    // Stores and tools keep their own data here, so only what looks like a slip is reported.
    Object::new("project", "at the top of project.json")
        .key("title", Shape::label(), "")
        .mistaken_as("name")
        .key("file", Shape::text(), "The scene, shader, picture or video to play")
        .key("type", Shape::label(), "The extension of `file` decides, unless this is \"web\" or \"application\"")
        .key("preview", Shape::text(), "A picture for the gallery")
        .key("general", general.shape().check(check_stray_properties), "")
        .key("walld", extension::shape(), "walld's own settings")
        .key("workshopid", Shape::label(), "")
        .key("dependency", Shape::label(), "For a preset, the Workshop id of the wallpaper that it adjusts")
        .key("preset", Shape::map(Shape::any()), "For a preset, the values of properties")
        .ignored("description tags category version visibility contentrating approved workshopurl")
        .open_if(|_| true)
        .shape()
});

fn property_shape() -> Shape {
    let mistaken_types = [
        ("boolean", "bool"),
        ("number", "slider"),
        ("range", "slider"),
        ("select", "combo"),
        ("dropdown", "combo"),
        ("string", "textinput"),
        ("image", "scenetexture"),
    ];
    let option = Object::new("option", "in an option")
        .key("label", Shape::text(), "")
        .key("value", Shape::label(), "")
        .required();
    Object::new("property", "in a property")
        .key("type", Shape::one_of(&format!("{VALUE_TYPES} {CAPTION_TYPES}"), &mistaken_types), "")
        .key("value", Shape::any(), "The default")
        .mistaken_as("default")
        .key("text", Shape::text(), "The label")
        .mistaken_as("label title name")
        .key("min", Shape::number(), "Of a slider; 0 by default")
        .mistaken_as("minimum")
        .key("max", Shape::number(), "Of a slider; 1 by default")
        .mistaken_as("maximum")
        .key("step", Shape::number(), "Of a slider")
        .key("fraction", Shape::flag(), "With false, a slider takes only whole numbers")
        .key("options", Shape::list(Shape::either([option.shape(), Shape::label()])), "Of a combo")
        .key("order", Shape::number(), "Pickers sort by this")
        .key("condition", Shape::label(), "Pickers show the property only while this holds")
        .ignored("index precision editable fileType mode")
        .shape()
        .check(check_default)
}

fn check_stray_properties(general: &Value, lint: &mut Lint) {
    let is_property = |value: &Value| value.text("type").is_some_and(|kind| is_listed(kind, VALUE_TYPES));
    for (key, _) in general.members().filter(|(_, value)| is_property(value)) {
        lint.remark_at([key.into()], "a property does nothing in \"general\"; it belongs in \"properties\"");
    }
}

fn check_default(property: &Value, lint: &mut Lint) {
    let kind = property.text("type").unwrap_or_default().trim().to_ascii_lowercase();
    let value = property.field("value");
    if kind == "combo" && property.list("options").is_empty() {
        return lint.remark("a combo needs \"options\", such as [\"day\", \"night\"]");
    }
    let Some(value) = value else {
        // A key that stands in its place has a message of its own.
        if is_listed(&kind, "color slider") && property.field("default").is_none() {
            lint.remark(format!("\"value\" is missing in this {kind}"));
        }
        return;
    };
    let cause = match kind.as_str() {
        "" if property.field("type").is_none() && value != "" => {
            Some("without a \"type\" this is a caption, which has no value; add one, such as \"slider\"".into())
        }
        "text" if value.as_str().is_some_and(|text| !text.is_empty()) => {
            Some("the type \"text\" is a caption, which has no value; did you mean \"textinput\"?".into())
        }
        "bool" | "checkbox" if value.to_flag().is_none() => {
            Some(format!("the value of a bool must be true or false, not {value}"))
        }
        "color" => color_mistake(value),
        "slider" => slider_mistake(property, value),
        "combo" if !is_option(property, value) => Some(format!("{value} is not among the combo's options")),
        "textinput" | "scenetexture" if value.to_text().is_none() => {
            Some(format!("the value of a {kind} must be text"))
        }
        _ => None,
    };
    if let Some(cause) = cause {
        lint.remark_at(["value".into()], walld_base::text::shorten(&cause, 200));
    }
}

fn color_mistake(value: &Value) -> Option<String> {
    if value.to_hex_color().or(value.to_vector()).is_none_or(|(_, count)| count < 3) {
        return Some(format!("a colour must be like \"#ff8000\" or \"1 0.5 0\", not {value}"));
    }
    Shape::color().lint(value, 1).findings.pop().map(|finding| finding.message)
}

fn slider_mistake(property: &Value, value: &Value) -> Option<String> {
    let Some(number) = value.to_number() else {
        return Some(format!("the value of a slider must be a number, not {value}"));
    };
    let (min, max) = (property.number("min").unwrap_or(0.0), property.number("max").unwrap_or(1.0));
    let is_in_range = (min.min(max)..=max.max(min)).contains(&number);
    (!is_in_range).then(|| format!("{number} is outside the slider's range of {min} to {max}; set \"min\" and \"max\""))
}

fn is_option(property: &Value, value: &Value) -> bool {
    let names =
        property.list("options").iter().flat_map(|option| [Some(option), option.field("value"), option.field("label")]);
    let wanted = value.to_text().unwrap_or_default();
    names.flatten().filter_map(JsonExt::to_text).any(|name| name.eq_ignore_ascii_case(&wanted))
}
