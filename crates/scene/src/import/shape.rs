//! What `scene.json` may hold. The keys and their types come from the tables of built-in fields.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::json;
use walld_base::limits;
use walld_format::bound;
use walld_format::json::{JsonExt, Value, is_listed};
use walld_format::material::PASS_SHAPE;
use walld_format::shape::{Lint, Object, Shape, Step, Target};

use crate::particles::CONTROL_POINTS;
use crate::scene::{
    ANIMATION_LAYER_FIELDS, BuiltInField, CAMERA_FIELDS, EFFECT_FIELDS, LAYER_FIELDS, LIGHT_FIELDS, SCENE_FIELDS,
    SOUND_FIELDS, SlotKind, TEXT_FIELDS, is_built_in, override_fields,
};

/// These are used only by the editor, or are reported as a gap where they matter.
const IGNORED_SETTINGS: &str = "camerapreview norecompile spritesheetrefreshsync gravitydirection gravitystrength \
    windenabled winddirection windstrength";
/// These are used only by the editor, or serve a feature that is reported where it matters.
const IGNORED_OBJECT_KEYS: &str = "locktransforms depth particlesrc ledsource dependencies depthtest msdf muteineditor \
    spatialization attenuation mindistance config shape cascadedistance0 cascadedistance1 cascadedistance2 lightsourcesize";

/// The keys that give an object its content. Of several, the first in this list counts.
const CONTENT_KEYS: [&str; 8] = ["model", "particle", "image", "shader", "text", "sound", "light", "camera"];
const SIDES: &str = "center left right top bottom topleft topright bottomleft bottomright";
/// Nobody turns a layer by a round number of radians from this on.
const SMALLEST_ROUND_ANGLE: f32 = 15.0;
/// An opacity from this on was surely meant as a percentage, or out of 255.
const SMALLEST_PERCENTAGE: f64 = 10.0;

/// The description and the mistaken keys of the built-in fields that need them.
const FIELD_NOTES: [(&str, &str, &str); 18] = [
    ("origin", "From the bottom left of the scene, or from the parent", "position pos x y"),
    ("angles", "Radians, counter-clockwise", "rotation rotate angle"),
    ("size", "By default the image's, else the scene's", "width height"),
    ("alignment", "The point that sits on the origin", "align pivot"),
    ("color", "Levels from 0 to 1, or #rrggbb", "colour tint"),
    ("alpha", "From 0 to 1", "opacity"),
    ("visible", "A child hides with its parent", "hidden enabled"),
    ("solid", "Whether the pointer can hit the layer", ""),
    ("sortorder", "With customsortorder, layers are drawn by rising sortorder", "z order"),
    ("clearcolor", "The background", "background backgroundcolor"),
    ("bloom", "Bright parts glow. It is on unless you write false.", ""),
    ("cameraparallax", "Layers follow the pointer, by their parallaxDepth", "parallax"),
    ("hdr", "With bloom, colours may be brighter than white, and only those glow", ""),
    ("brightness", "Multiplies the colour, in a scene with hdr and bloom", ""),
    ("intensity", "Multiplies a light's colour", ""),
    ("radius", "How far a light reaches", "range"),
    ("pointsize", "24 is 100 units", "fontsize"),
    ("font", "A file of the scene, or a name such as systemfont_arial", ""),
];

pub static SCENE_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    Object::new("scene", "at the top of the scene")
        .key("general", general_shape(), "The scene's settings")
        .key("objects", Shape::list(OBJECT_SHAPE.clone()).check(check_ids), "The layers, from back to front")
        .mistaken_as("layers")
        .ignored("camera version")
        .shape()
});

pub static OBJECT_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let file = || Shape::text().naming(Target::File);
    let id =
        Shape::scalar("the number that is an object's id", json!({"type": "integer"}), |id| id.to_number().is_some());
    let switch = || bound::shape("bound.flag", Shape::flag(), Some(0));
    let effect = Object::new("appliedEffect", "in an effect")
        .key("file", file(), "The path of the effect.json")
        .required()
        .key("name", Shape::text(), "For scripts")
        .key("passes", Shape::list(PASS_SHAPE.clone()), "Overrides for the effect's passes")
        .ignored("id username");
    let animation_layer = Object::new("animationLayer", "in an animation layer")
        .key("animation", Shape::number(), "The id of a clip in the model")
        .required()
        .key("name", Shape::label(), "For scripts")
        .ignored("id autosort");
    let object = Object::new("object", "in an object")
        .key("id", id.clone(), "")
        .key("name", Shape::label(), "For scripts")
        .key("parent", id, "The id of the object that this one moves and hides with")
        .key("image", file(), "A picture, a video, a model file, or models/util/solidlayer.json for a flat colour")
        .mistaken_as("picture texture src file video")
        .key("shader", file(), "A WGSL or Shadertoy file")
        .key("particle", file(), "A particle file")
        .key("sound", Shape::one_or_list(file()), "Sound files")
        .key("model", Shape::either([file(), Shape::bare_number()]), "A .mdl file")
        .key("skin", Shape::number(), "Which of its materials each mesh of the model uses")
        .key("reflected", switch(), "Whether the layer shows in a planar reflection")
        .key(
            "animationlayers",
            Shape::list(with_fields(animation_layer, &ANIMATION_LAYER_FIELDS).shape()),
            "The clips that a puppet or a model plays",
        )
        .key("attachment", Shape::label(), "The attachment of the parent's model that the object moves with")
        .key(
            "light",
            Shape::one_of(
                "lpoint lspot ltube ldirectional point",
                &[("spot", "lspot"), ("tube", "ltube"), ("directional", "ldirectional")],
            ),
            "The kind of light. All but point need a place in general.lightconfig.",
        )
        .key("cookie", Shape::text().naming(Target::Texture), "The texture that a spot light projects")
        .key("camera", Shape::text(), "Write default to see the scene from this object")
        .key("path", file(), "The file of a camera's paths")
        .key("queuemode", Shape::one_of("random sequential", &[]), "The order of a camera's paths")
        .key("effects", Shape::list(with_fields(effect, &EFFECT_FIELDS).shape()), "")
        .key("instance", PASS_SHAPE.clone(), "Overrides for the image's material")
        .key("instanceoverride", overrides_shape(), "Overrides for the particle file")
        .key(
            "colorBlendMode",
            bound::shape("bound.colorBlendMode", Shape::number_in(0.0..=32.0), Some(0)),
            "2 multiplies, 7 screens, 31 adds",
        )
        .mistaken_as("blend blendmode")
        .key("clampuvs", switch(), "")
        .key("nointerpolation", switch(), "")
        .key("perspective", switch(), "")
        .key("copybackground", switch(), "")
        .ignored(IGNORED_OBJECT_KEYS);
    with_fields(object, &[&LAYER_FIELDS[..], &TEXT_FIELDS, &SOUND_FIELDS, &LIGHT_FIELDS, &CAMERA_FIELDS].concat())
        .shape()
        .check(check_object)
});

fn general_shape() -> Shape {
    let side = || Shape::number_in(1.0..=1e9);
    let projection = Object::new("projection", "in \"orthogonalprojection\"")
        .key("width", side(), "")
        .key("height", side(), "")
        .key("auto", Shape::flag(), "Take the size of the first image");
    let mut light_budget = Object::new("lightconfig", "in \"lightconfig\"")
        .ignored("pointshadow spotshadow spotcookie spotshadowcookie directionalshadow");
    for kind in ["point", "spot", "tube", "directional"] {
        light_budget = light_budget.key(kind, Shape::number_in(0.0..=limits::LIGHTS as f64), "");
    }
    let general = Object::new("general", "in \"general\"")
        .key("orthogonalprojection", projection.shape(), "The size of the scene")
        .mistaken_as("size projection")
        .key("lightconfig", light_budget.shape(), "How many lights of each kind shine at once")
        .ignored(IGNORED_SETTINGS);
    with_fields(general, &SCENE_FIELDS).shape().check(check_links)
}

fn overrides_shape() -> Shape {
    let angles: Vec<_> = (0..CONTROL_POINTS).map(|point| format!("controlpointangle{point}")).collect();
    let overrides =
        Object::new("instanceoverride", "in \"instanceoverride\"").ignored("id color").ignored(&angles.join(" "));
    with_fields(overrides, &override_fields()).shape()
}

fn with_fields(mut object: Object, fields: &[BuiltInField]) -> Object {
    for field in fields {
        let (_, description, mistaken_keys) =
            FIELD_NOTES.into_iter().find(|(key, ..)| *key == field.key).unwrap_or_default();
        object = object.key(field.key, field_shape(field), description).mistaken_as(mistaken_keys);
    }
    object
}

fn field_shape(&BuiltInField { key, kind, .. }: &BuiltInField) -> Shape {
    let words = |words: &str| (key, Shape::one_of(words, &[("middle", "center"), ("once", "single")]));
    let (id, plain) = match (key, kind) {
        ("alignment", _) => words(SIDES),
        ("anchor", _) => words(&format!("none {SIDES}")),
        ("horizontalalign", _) => words("left center right"),
        ("verticalalign", _) => words("top center bottom"),
        ("playbackmode", _) => words("loop random single"),
        ("font", _) => (key, Shape::text().naming(Target::File)),
        ("angles", _) => (key, Shape::vector(3).check(check_angles)),
        ("alpha", _) => (key, Shape::number().check(check_alpha)),
        (_, SlotKind::Bool) => ("flag", Shape::flag()),
        (_, SlotKind::Text) => ("text", Shape::label()),
        (_, SlotKind::Numbers(1)) => ("number", Shape::number()),
        (_, SlotKind::Numbers(2)) => ("vec2", Shape::vector(2)),
        _ if key.contains("color") || key.ends_with("tint") => ("color", Shape::color()),
        _ => ("vec3", Shape::vector(3)),
    };
    let components = if let SlotKind::Numbers(count) = kind { count } else { 0 };
    bound::shape(&format!("bound.{id}"), plain, Some(components))
}

fn check_angles(angles: &Value, lint: &mut Lint) {
    if let Some(([_, _, turn, _], _)) = angles.to_vector()
        && turn != 0.0
        && turn % SMALLEST_ROUND_ANGLE == 0.0
    {
        lint.remark(format!("angles are radians; for {turn} degrees write {:.4}", turn.to_radians()));
    }
}

fn check_alpha(alpha: &Value, lint: &mut Lint) {
    if alpha.to_number().is_some_and(|alpha| alpha >= SMALLEST_PERCENTAGE) {
        lint.remark(format!("alpha runs from 0 to 1, so {alpha} is fully opaque"));
    }
}

fn check_object(object: &Value, lint: &mut Lint) {
    let content = CONTENT_KEYS.into_iter().find(|key| object.field(key).is_some());
    for (key, _) in object.members() {
        let owner = match CONTENT_KEYS.into_iter().find(|content_key| is_listed(key, content_key)) {
            Some(content_key) => content_key,
            None if is_built_in(&TEXT_FIELDS, key) => "text",
            None if is_built_in(&SOUND_FIELDS, key) => "sound",
            None if is_listed(key, "instanceoverride") => "particle",
            None => continue,
        };
        if content != Some(owner) {
            let cause = content.map_or(format!("has no \"{owner}\""), |content| format!("shows its \"{content}\""));
            lint.remark_at([key.into()], format!("\"{key}\" does nothing, since this object {cause}"));
        }
    }
    check_links(object, lint);
}

/// Checks that each timeline which follows another names a field that has one.
fn check_links(object: &Value, lint: &mut Lint) {
    for (key, bound) in object.members() {
        let link = ["animation", "options", "parent"].into_iter().try_fold(bound, JsonExt::field);
        if let Some(parent) = link.and_then(|link| link.text("key"))
            && object.field(parent).and_then(|parent| parent.field("animation")).is_none()
        {
            let path = [key, "animation", "options", "parent"].map(Step::from);
            lint.remark_at(path, format!("\"{parent}\" has no timeline to follow, so this one runs by itself"));
        }
    }
}

fn check_ids(objects: &Value, lint: &mut Lint) {
    let mut ids = HashSet::new();
    for (index, object) in objects.as_array().into_iter().flatten().enumerate() {
        if let Some(id) = object.number("id")
            && !ids.insert(id as i64)
        {
            let message =
                format!("an earlier object has the id {id} too, and is the one that it names; give each its own");
            lint.remark_at([Step::Index(index), "id".into()], message);
        }
    }
}
