//! Tests of when lights make a scene change. The renderer's tests check the light itself.

use serde_json::{Value, json};
use walld_fixtures::{MODEL, animated};

use super::{load_with_settings, merged};

#[test]
fn only_a_changing_light_that_reaches_a_lit_layer_keeps_a_scene_awake() {
    let can_change = |is_lit: bool, light: Value| {
        let pass =
            json!({"shader": "genericimage4", "textures": ["util/white"], "combos": {"LIGHTING": u8::from(is_lit)}});
        let material = json!({"passes": [pass]}).to_string();
        let light = merged(json!({"light": "lpoint", "color": "1 1 1", "radius": 99}), light);
        let objects = json!([{"image": MODEL.0}, light]);
        let files = [MODEL, ("materials/a.json", material.as_bytes())];
        load_with_settings(json!({"lightconfig": {"point": 1}}), objects, &files).can_change()
    };
    let flicker = animated(json!(1), &[(0, 1.0), (10, 2.0)], json!({}));
    assert!(can_change(true, json!({"intensity": flicker})));
    assert!(can_change(false, json!({"intensity": flicker, "castvolumetrics": true})));
    assert!(!can_change(true, json!({"intensity": 5, "castvolumetrics": true})));
    assert!(!can_change(false, json!({"intensity": flicker})));
    assert!(!can_change(true, json!({"intensity": flicker, "visible": false})));
    assert!(!can_change(true, json!({"intensity": flicker, "light": "point"})));
}
