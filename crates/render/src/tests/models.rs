//! Puppets, models and lights in motion: their damage, and that reuse gives the frames that drawing everything gives.

use serde_json::{Value, json};
use walld_base::options::Fit;
use walld_fixtures::{MATERIAL, MdlFile, MeshFile, PUPPET_MODEL, TexFile, animated, arm, borrowed, effect, solid};

use super::support::{SIZE, TestScene, damaged_pixels, max_difference, new_renderer};
use crate::Reuse;

/// The skins of the cube, and the materials of the images of the same names.
const MATERIALS: [(&str, &str); 4] = [
    ("plain", r#"{"shader": "generic4", "textures": ["a"]}"#),
    ("mirror", r#"{"shader": "generic2", "combos": {"REFLECTION": 1}}"#),
    ("shiny", r#"{"shader": "generic4", "combos": {"REFLECTION": 1}, "constantshadervalues": {"metallic": 1}}"#),
    ("lit", r#"{"shader": "genericimage4", "textures": ["a"], "combos": {"LIGHTING": 1}}"#),
];

fn load(mut file: Value) -> TestScene {
    file["general"]["ambientcolor"] = json!("0.5 0.5 0.5");
    file["general"]["lightconfig"] = json!({"point": 1});
    let skins = MATERIALS.map(|(name, _)| format!("materials/{name}.json")).into();
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let mut files = effect("turn", "void main() { gl_FragColor = texSample2D(g_Texture0, v_TexCoord).gbra; }");
    files.extend([
        ("scene.json".into(), file.to_string().into()),
        ("models/a.mdl".into(), arm().bytes()),
        ("cube.mdl".into(), MdlFile::new([MeshFile { materials: skins, ..MeshFile::cube("") }]).bytes()),
        ("materials/a.tex".into(), TexFile::new([2, 2], colors.as_flattened()).bytes()),
        ("models/lit.json".into(), br#"{"material": "materials/lit.json"}"#.into()),
    ]);
    files.extend(
        MATERIALS.map(|(name, pass)| (format!("materials/{name}.json"), format!(r#"{{"passes": [{pass}]}}"#).into())),
    );
    let scene = TestScene::load(&[&borrowed(&files)[..], &[PUPPET_MODEL, MATERIAL]].concat(), "");
    assert_eq!(scene.instance.scene().gaps, [""; 0]);
    scene
}

fn flat(objects: Value) -> Value {
    json!({"general": {"orthogonalprojection": {"width": 160, "height": 90}, "bloom": false}, "objects": objects})
}

fn in_space(objects: Value) -> Value {
    json!({"camera": {"eye": "0 3 8", "center": "0 0 0"}, "general": {"bloom": false}, "objects": objects})
}

/// Returns an origin whose x runs between two values.
fn moving(origin: &str, from: f32, to: f32) -> Value {
    animated(json!(origin), &[(0, from), (10, to)], json!({}))
}

/// Plays eight ticks, asserts that reuse changes no frame, and returns the number of pixels that the last one redrew.
#[track_caller]
fn play(file: Value) -> u64 {
    let mut scene = load(file);
    let viewport = scene.viewport(SIZE, Fit::Cover);
    let [mut reused, mut whole] = [Reuse::On, Reuse::Off].map(|reuse| new_renderer(SIZE, reuse));
    let mut has_drawn = false;
    for tick in 1..=8 {
        scene.instance.tick(0.1, 0.1 * f64::from(tick));
        scene.instance.update_draw_list_exactly();
        has_drawn = scene.draw_with(&mut reused, &viewport);
        scene.draw_with(&mut whole, &viewport);
        let difference = max_difference(&reused, &whole);
        assert!(difference <= 2, "tick {tick}: {difference}");
    }
    if has_drawn { damaged_pixels(&reused) } else { 0 }
}

#[test]
fn a_puppet_damages_only_the_box_around_its_poses() {
    for effects in [json!([]), json!([{"file": "effects/turn.json"}])] {
        for clip in 1..=4 {
            let layers = json!([{"animation": clip}]);
            let puppet =
                json!({"image": PUPPET_MODEL.0, "origin": "40 30 0", "effects": effects, "animationlayers": layers});
            let damage = play(flat(json!([solid(json!({"id": 9, "color": "0.2 0.2 0.2"})), puppet])));
            assert!((1..160 * 90 / 2).contains(&damage), "clip {clip}: {damage}");
        }
    }
}

#[test]
fn a_model_that_passes_through_others_keeps_their_depth_whatever_its_place_in_the_order() {
    let mover = json!({"model": "cube.mdl", "origin": moving("0 0.3 0.2", -4.0, 4.0), "scale": "0.6 0.6 0.6"});
    let still = |x: f32| json!({"model": "cube.mdl", "origin": [x, 0, 0]});
    for place in 0..=3 {
        let mut objects = vec![still(-2.5), still(0.0), still(2.5)];
        objects.insert(place, mover.clone());
        assert!((1..160 * 90 / 2).contains(&play(in_space(objects.into()))));
    }
}

#[test]
fn both_kinds_of_reflection_follow_what_they_reflect_and_rest_with_it() {
    for skin in [1, 2] {
        let floor = json!({"model": "cube.mdl", "skin": skin, "origin": "0 -0.1 0", "scale": "5 0.1 5"});
        let with_cube_at = |origin| in_space(json!([floor, {"model": "cube.mdl", "origin": origin}]));
        assert!(play(with_cube_at(moving("0 1.2 0", -3.0, 3.0))) > 0);
        assert_eq!(play(with_cube_at(json!("0 1.2 0"))), 0);
    }
}

#[test]
fn a_moving_light_redraws_the_lit_layers_and_its_glow_and_a_still_one_nothing() {
    let lit = |origin: Value, glows: bool| {
        let image = |x: f32, effects| json!({"image": "models/lit.json", "origin": [x, 20, 0], "size": "30 30", "effects": effects});
        let light = json!({"light": "lpoint", "origin": origin, "color": "1 1 1", "intensity": 9, "radius": 30, "castvolumetrics": glows});
        let objects = json!([image(20.0, json!([])), image(56.0, json!([{"file": "effects/turn.json"}])), light]);
        play(flat(objects))
    };
    for glows in [false, true] {
        assert!((1..160 * 90 / 2).contains(&lit(moving("0 20 9", 10.0, 60.0), glows)));
        assert_eq!(lit(json!("30 20 9"), glows), 0);
    }
}

#[test]
fn hdr_bloom_follows_a_moving_layer() {
    let mut file =
        flat(json!([solid(json!({"size": "8 8", "brightness": 4, "origin": moving("0 45 0", 20.0, 140.0)}))]));
    file["general"]["bloom"] = json!(true);
    file["general"]["hdr"] = json!(true);
    assert!(play(file) > 0);
}
