//! The hints for an author's slips, and the forms that spare some of them.

use serde_json::{Value, json};
use walld_fixtures::{scene, solid};

use super::{import_files, load_objects, merged};
use crate::{ImportOptions, LayerField, Scene};

/// Asserts that there is no gap, and one hint, which has a line and this text.
#[track_caller]
fn assert_hint(scene: &Scene, text: &str) {
    assert!(scene.gaps.is_empty() && scene.hints.len() == 1, "{:?} {:?}", scene.gaps, scene.hints);
    assert!(scene.hints[0].position.is_some() && scene.hints[0].message.contains(text), "{}", scene.hints[0]);
}

/// Returns a bound value with a timeline of eight frames in one second.
fn timeline(value: Value, animation: Value, options: Value) -> Value {
    let options = merged(json!({"fps": 8, "length": 8}), options);
    json!({"value": value, "animation": merged(json!({"options": options}), animation)})
}

fn keys(values: [Value; 2]) -> Value {
    json!([{"frame": 0, "value": values[0]}, {"frame": 8, "value": values[1]}])
}

/// Returns a field of a solid layer after half a second.
fn halfway(field: LayerField, fields: Value) -> [f32; 4] {
    let mut state = load_objects(json!([solid(fields)]));
    assert!(state.scene.hints.is_empty(), "{:?}", state.scene.hints);
    state.tick(0.25, 1.0);
    state.tick(0.25, 1.0);
    state.slots().numbers(state.scene.layers[0].slot(field)).map(|number| (number * 100.0).round() / 100.0)
}

#[test]
fn a_slip_in_an_object_is_a_hint_with_its_line_its_layer_and_its_fix() {
    for (fields, text) in [
        (
            json!({"name": "sun", "szie": "1 1"}),
            r#"object "sun": unknown key "szie" in an object; did you mean "size"?"#,
        ),
        (json!({"opacity": 1}), r#"object 1: unknown key "opacity" in an object; did you mean "alpha"?"#),
        (json!({"bloom": false}), r#"it belongs in "general""#),
        (json!({"parent": "sun"}), r#"parent must be the number that is an object's id, not "sun""#),
        (json!({"parent": 9}), "its parent is 9, but no object has that id"),
        (json!({"parent": 1}), "it is its own ancestor"),
        (json!({"alpha": {"value": "most"}}), r#"alpha must be a number, not "most""#),
        (json!({"size": "100"}), r#"is read as "100 100""#),
        (json!({"scale": "2"}), r#"is read as "2 2 2""#),
        (json!({"color": "255 128 0"}), r##"write "#ff8000""##),
        (json!({"color": "red"}), "color must be a colour"),
        (json!({"angles": "0 0 45"}), "for 45 degrees write 0.7854"),
        (json!({"alignment": "lfet"}), r#"did you mean "left"?"#),
        (json!({"pointsize": 9}), r#""pointsize" does nothing, since this object shows its "image""#),
        (json!({"color": {"user": "tnit", "value": "1 1 1"}}), r#"project.json declares no property "tnit""#),
    ] {
        assert_hint(&load_objects(json!([solid(fields)])).scene, text);
    }
    assert_hint(&load_objects(json!([solid(json!({})), solid(json!({}))])).scene, "an earlier object has the id 1 too");
}

#[test]
fn a_slip_in_a_timeline_is_a_hint() {
    let rising = || json!({"c0": keys([json!(0), json!(1)])});
    let with_keys = |keys: Value| timeline(json!(1), json!({"c0": keys}), json!({}));
    for (alpha, text) in [
        (timeline(json!(1), rising(), json!({"mode": "once"})), r#"did you mean "single"?"#),
        (timeline(json!(1), rising(), json!({"mode": "pingpong"})), r#"did you mean "mirror"?"#),
        (timeline(json!(1), rising(), json!({"fps": 0})), "fps must be a number above 0"),
        (timeline(json!(1), rising(), json!({"events": [{"name": "a", "time": 1}]})), r#"did you mean "frame"?"#),
        (timeline(json!(1), rising(), json!({"parent": {"key": "origin"}})), r#""origin" has no timeline to follow"#),
        (timeline(json!(1), merged(rising(), json!({"relative": true})), json!({})), "relative does nothing"),
        (timeline(json!(1), json!({"c1": keys([json!(0), json!(1)])}), json!({})), "alpha has no component c1; use c0"),
        (with_keys(json!([{"frame": 9, "value": 0}, {"frame": 2, "value": 1}])), "put them in rising order"),
        (with_keys(json!([{"frame": "3", "value": 0}])), "frame must be a number, without quotes"),
        (with_keys(json!([{"frame": 0, "value": 0, "easing": "ease-in"}])), r#"did you mean "in-quad"?"#),
        (
            with_keys(json!([{"frame": 0, "value": 0}, {"frame": 9, "value": 1, "easing": "in-quad"}])),
            "this is the last",
        ),
    ] {
        assert_hint(&load_objects(json!([solid(json!({"alpha": alpha}))])).scene, text);
    }
    let visible = timeline(json!(true), rising(), json!({}));
    assert_hint(&load_objects(json!([solid(json!({"visible": visible}))])).scene, "a timeline moves only numbers");
}

#[test]
fn a_slip_in_the_project_is_a_hint() {
    let with_property = |property: Value| json!({"general": {"properties": {"a": property}}});
    for (project, text) in [
        (with_property(json!({"type": "colour", "value": "1 1 1"})), r#"did you mean "color"?"#),
        (with_property(json!({"type": "color", "default": "1 1 1"})), r#"did you mean "value"?"#),
        (with_property(json!({"value": 5})), r#"without a "type" this is a caption"#),
        (with_property(json!({"type": "slider", "value": 50})), "50 is outside the slider's range of 0 to 1"),
        (with_property(json!({"type": "combo", "value": "c", "options": ["a", "b"]})), "not among the combo's options"),
        (json!({"properties": {}}), r#"it belongs in "general""#),
        (json!({"walld": {"idle": "sleep"}}), r#"idle must be "freeze" or "fade""#),
    ] {
        let files = [("scene.json", &scene(json!([]))[..]), ("project.json", &project.to_string().into_bytes())];
        assert_hint(&import_files(&files, &ImportOptions::default()).unwrap(), text);
    }
}

#[test]
fn the_options_of_a_combo_may_be_plain_values() {
    let project = br#"{"general": {"properties": {"m": {"type": "combo", "value": "a", "options": ["a", "b"]}}}}"#;
    let scene =
        import_files(&[("scene.json", &scene(json!([]))), ("project.json", project)], &ImportOptions::default())
            .unwrap();
    assert!(scene.hints.is_empty() && scene.properties.validate("m", &json!("b")).is_ok());
}

#[test]
fn a_scene_without_a_size_fails_with_the_line_of_the_slip() {
    let text = String::from_utf8(scene(json!([solid(json!({}))]))).unwrap().replace("\"width", "\n\"widht");
    let error = import_files(&[("scene.json", text.as_bytes())], &ImportOptions::default()).unwrap_err();
    assert!(
        error.contains("the scene has no size") && error.contains(r#"scene.json:2:1: unknown key "widht""#),
        "{error}"
    );
}

#[test]
fn a_missing_file_is_a_gap_and_a_hint_says_where_it_is_named() {
    let files = [("scene.json", &scene(json!([{"image": "art/skye.png"}]))[..]), ("art/sky.png", b"")];
    let scene = import_files(&files, &ImportOptions::default()).unwrap();
    assert_eq!(scene.gaps, ["missing file: art/skye.png"]);
    assert_eq!(scene.hints[0].message, r#"the scene has no file "art/skye.png"; did you mean "sky.png"?"#);
}

#[test]
fn colours_may_be_hex_and_keys_may_be_whole_vectors_with_a_named_easing() {
    assert_eq!(halfway(LayerField::Color, json!({"color": "#ff0033"})), [1.0, 0.0, 0.2, 0.0]);
    let color = timeline(json!("#000000"), json!({"keys": keys([json!("#ff0000"), json!([0, 0, 1])])}), json!({}));
    assert_eq!(halfway(LayerField::Color, json!({"color": color})), [0.5, 0.0, 0.5, 0.0]);
    let mut scale = timeline(json!(1), json!({"keys": keys([json!(0), json!("4 8")])}), json!({"easing": "in-quad"}));
    assert_eq!(halfway(LayerField::Scale, json!({"scale": scale}))[..2], [1.0, 2.0]);
    scale["animation"]["keys"][0]["easing"] = "out-quad".into();
    assert_eq!(halfway(LayerField::Scale, json!({"scale": scale}))[..2], [3.0, 6.0]);
}

#[test]
fn relative_and_mode_mean_what_they_say() {
    let x = |value: Value, relative: bool| {
        let origin = timeline(
            value,
            json!({"c0": keys([json!(0), json!(10)]), "relative": relative}),
            json!({"mode": " Mirror "}),
        );
        halfway(LayerField::Origin, json!({"origin": origin}))[0].round()
    };
    assert_eq!(
        [x(json!("100 0 0"), false), x(json!("100 0 0"), true), x(json!([100, 0, 0]), true)],
        [5.0, 105.0, 105.0]
    );
}
