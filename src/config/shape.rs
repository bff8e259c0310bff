//! What a config file may hold. `build` reads each of these keys.

use serde_json::json;
use walld_base::limits;
use walld_base::options::{ADJUSTMENT_KEYS, Fit, IdleBehavior, Key, StackingLayer, TRANSITION_KEYS, TransitionKind};
use walld_format::extension::RESOLUTION_SCALES;
use walld_format::json::{JsonExt, Value, is_listed};
use walld_format::shape::{Lint, Object, Shape, Step};

use super::FRAME_RATES;
use super::values::{AN_INTERVAL, parse_coordinates, parse_interval, parse_rgba, parse_time};

const SECONDS_PER_DAY: f64 = 86_400.0;
pub const A_SECTION: &str = "a section, in [ ]";

/// This is built for each read, so that the daemon does not keep it.
pub fn shape() -> Shape {
    let texts = || Shape::one_or_list(text());
    let flag_or_auto = Shape::scalar(r#"true, false or "auto""#, json!({"enum": [true, false, "auto"]}), |value| {
        value.is_boolean() || value.as_str().is_some_and(|word| is_listed(word, "auto"))
    });
    // No shell runs the command, so it must be a list of words.
    let words_schema = json!({"type": "array", "items": {"type": "string"}});
    let command = Shape::scalar(r#"a list of words, such as ["wal", "-i", "{frame}"]"#, words_schema, |value| {
        value.as_array().is_some_and(|words| words.iter().all(Value::is_string))
    });
    let transition = Object::new("transition", "in [transition]")
        .key("kind", Shape::variant_of::<TransitionKind>(), "")
        .mistaken_as("type");
    let transition = with_keys(transition, &TRANSITION_KEYS[1..]);
    let location = Shape::scalar(
        "a latitude and a longitude, such as [52.5, 13.4]",
        json!({"type": ["array", "object", "string"]}),
        |value| parse_coordinates(value).is_some(),
    );
    let picture_file = text().check(|path, lint| {
        if let Err(error) = walld_format::image::format_to_save(path.as_str().unwrap_or_default().as_ref()) {
            lint.reject_at([], error.to_string());
        }
    });
    let web = Object::new("web", "in [web]").key("browser", text(), "The name or the path of a Chromium");
    Object::new("config", "at the top, above the first [section]")
        .key("fps", fps(), "The most frames a second")
        .key("gpu", text(), "\"compositor\", or part of an adapter's name")
        .key("layer", Shape::variant_of::<StackingLayer>(), "\"bottom\" lies above another program's background")
        .key("reduced_motion", flag_or_auto, "Show still frames")
        .key("audio_capture", Shape::flag(), "Let scenes react to what the speakers play")
        .key("library", texts(), "More folders of scenes")
        .key("include", texts(), "More config files, which win over this one")
        .key("on_change", command, "Runs for each new wallpaper")
        .key("on_change_output", text(), "Whose wallpaper that is")
        .key("save_frame", picture_file, "Keeps a picture of the wallpaper in this file")
        .key("location", location, "Latitude and longitude, for sunrise and sunset")
        .key("memory_budget", Shape::number_in(1.0..=1e6), "MiB for all that one scene needs")
        .key("assets_dir", text(), "Wallpaper Engine's own textures and fonts")
        .key("default", output("default", "in [default]"), "What every output shows")
        .key(
            "output",
            Shape::map(output("output", "in an [output.\"NAME\"] section")),
            "By description, connector or glob",
        )
        .key("theme", theme(), "For shader scenes")
        .key("transition", transition.shape(), "")
        .key("rules", rules(), "")
        .key("idle", idle(), "")
        .key("web", web.shape(), "For web wallpapers")
        .key("scene", named_sections(scene()), "By anything that names a scene")
        .key("playlist", named_sections(playlist()), "By name")
        .shape()
}

fn text() -> Shape {
    Shape::text().check(|value, lint| {
        if value.as_str().is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            lint.reject_at([], format!("{} has letters in another encoding; save the file as UTF-8", lint.key()));
        }
    })
}

fn fps() -> Shape {
    Shape::number_in(FRAME_RATES)
}

fn with_keys<T>(object: Object, keys: &'static [Key<T>]) -> Object {
    keys.iter().fold(object, |object, key| {
        let schema =
            json!({"type": ["string", "number", "array"], "examples": Vec::from_iter(key.words.split_whitespace())});
        object.key(key.name, Shape::scalar(key.accepts, schema, |value| key.read(value).is_some()), key.help)
    })
}

/// `scene` and `playlist` are sections at the top, and keys of an output's section.
fn named_sections(section: Shape) -> Shape {
    let misplaced = Shape::scalar(A_SECTION, json!({"not": {}}), Value::is_string)
        .check(|_, lint| lint.reject_at([], format!("{} belongs under [default] or an [output]", lint.key())));
    Shape::either([Shape::map(section), misplaced])
}

fn output(id: &str, place: &'static str) -> Shape {
    with_keys(Object::new(id, place), &ADJUSTMENT_KEYS)
        .key("scene", text(), "A name from `wallctl list`, a path, or #rrggbb")
        .mistaken_as("wallpaper image path")
        .key("playlist", text(), "In place of a scene: a [playlist], or a folder")
        .key("dark", text(), "In place of either, while the desktop prefers dark colours")
        .key("fit", Shape::variant_of::<Fit>(), "")
        .mistaken_as("mode")
        .key("span", Shape::flag(), "Lay one picture across the outputs")
        .key("fps", fps(), "")
        .key("theme", theme(), "")
        .shape()
        .check(|section, lint| {
            if section.field("scene").is_some() && section.field("playlist").is_some() {
                lint.reject_at(["playlist".into()], "give a scene or a playlist, not both");
            }
        })
}

fn theme() -> Shape {
    let schema = json!({"type": "string", "pattern": "^#([0-9a-fA-F]{2}){3,4}$"});
    let color = Shape::scalar("a colour such as \"#1a1b26\"", schema, |value| parse_rgba(value).is_some());
    Object::new("theme", "in [theme]")
        .key("ink", color.clone(), "")
        .mistaken_as("foreground")
        .key("backdrop", color, "")
        .mistaken_as("background")
        .key("opacity", Shape::number_in(0.0..=1.0), "")
        .shape()
}

fn rules() -> Shape {
    let one_of = |expected, words: &'static [&str]| {
        Shape::scalar(expected, json!({"enum": words}), move |value| {
            value.as_str().is_some_and(|word| is_listed(word, &words.join(" ")))
        })
    };
    let word =
        one_of(r#""run", "mute", "pause", "stop" or a cap such as { fps = 15 }"#, &["run", "mute", "pause", "stop"]);
    let cap = Object::new("cap", "in a cap")
        .key("fps", fps(), "The most frames a second")
        .key("resolution_scale", Shape::number_in(RESOLUTION_SCALES), "Draws fewer pixels")
        .shape()
        .check(|cap, lint| {
            if cap.members().next().is_none() {
                lint.reject_at([], "a cap needs fps, resolution_scale or both");
            }
        });
    let action = Shape::either([cap, word]);
    let mut rules = Object::new("rules", "in [rules]");
    for key in ["fullscreen", "maximized", "locked", "battery", "power_saver"] {
        rules = rules.key(key, action.clone(), "");
    }
    rules
        .key("covered", one_of(r#""hide" or "run""#, &["hide", "run"]), "Under windows that leave no gap")
        .key("ignore_apps", Shape::one_or_list(text()), "App ids or globs, whose windows set off no rule")
        .shape()
}

fn idle() -> Shape {
    let seconds = || Shape::number_in(0.0..=365.0 * SECONDS_PER_DAY);
    Object::new("idle", "in [idle]")
        // The compositor counts this time in milliseconds, in 31 bits.
        .key("after", Shape::number_in(0.0..=24.0 * SECONDS_PER_DAY), "Seconds without input; 0 is never")
        .mistaken_as("timeout")
        .key("slow_down", seconds(), "Seconds that parking takes")
        .key("speed_up", seconds(), "Seconds that coming back takes")
        .key("release_gpu", seconds(), "Seconds without a frame, after which the GPU is given back")
        .shape()
}

fn scene() -> Shape {
    with_keys(Object::new("scene", "in a [scene.\"NAME\"] section"), &ADJUSTMENT_KEYS)
        .key("fit", Shape::variant_of::<Fit>(), "")
        .key("speed", Shape::number_in(0.0..=limits::SPEED), "")
        .key("idle", Shape::variant_of::<IdleBehavior>(), "How it parks")
        .key("resolution_scale", Shape::number_in(RESOLUTION_SCALES), "Draws fewer pixels")
        .key("network", Shape::flag(), "Lets a web page use the network")
        .key("properties", Shape::map(Shape::any()), "`wallctl prop` lists them")
        .mistaken_as("props")
        .shape()
}

fn playlist() -> Shape {
    let interval =
        Shape::scalar(AN_INTERVAL, json!({"type": ["number", "string"]}), |value| parse_interval(value).is_some());
    let time = Shape::label().check(|time, lint| {
        if let Some(message) = describe_wrong_time(&time.to_text().unwrap_or_default()) {
            lint.reject_at([], message);
        }
    });
    let timetable = Shape::map(text()).check(|rows, lint| {
        for (time, message) in rows.members().filter_map(|(time, _)| Some((time, describe_wrong_time(time)?))) {
            lint.reject_at([time.into()], message);
        }
    });
    Object::new("playlist", "in a [playlist.NAME] section")
        .key("items", Shape::one_or_list(text()), "Scenes, and folders of them")
        .mistaken_as("scenes folder")
        .key("every", interval, "Seconds, or text such as \"15m\"")
        .mistaken_as("interval")
        .key("shuffle", Shape::flag(), "")
        .mistaken_as("random")
        .key("recursive", Shape::flag(), "Also play what is in subfolders")
        .key("per_output", Shape::flag(), "Show another item on each output")
        .key("at", Shape::either([timetable, Shape::one_or_list(time)]), "Times to step at, or a scene for each time")
        .advice(|path, key| match (path.last(), parse_time(key)) {
            (Some(Step::Key(name)), Some(_)) if name == "at" => {
                Some("a timetable needs a name, as in [playlist.day.at]".into())
            }
            (Some(Step::Key(name)), Some(_)) => Some(format!("times belong in [playlist.{name}.at]")),
            _ => None,
        })
        .shape()
        .check(check_timetable_stands_alone)
}

fn describe_wrong_time(text: &str) -> Option<String> {
    parse_time(text)
        .is_none()
        .then(|| format!("\"{text}\" is not a time of day such as \"07:30\", \"sunrise\" or \"sunset-30m\""))
}

fn check_timetable_stands_alone(playlist: &Value, lint: &mut Lint) {
    if playlist.field("at").is_some_and(Value::is_object) {
        for (key, _) in playlist.members().filter(|(key, _)| is_listed(key, "items")) {
            lint.reject_at([key.into()], "with a scene for each time in `at`, leave out items");
        }
    }
}
