//! Effect chains, blend modes, bloom, perspective and particles.

use glam::{UVec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use walld_base::options::Fit;
use walld_fixtures::{
    MATERIAL, MODEL, PARTICLE_MATERIAL, TexFile, animated, borrowed, effect, folder, particles, scene, solid,
    sprite_sheet,
};
use walld_format::wallpaper::Wallpaper;
use walld_runtime::player::SceneInstance;
use walld_scene::ImportOptions;

use super::support::{BLACK, BLUE, GREEN, RED, SIZE, TestScene, assert_near, damaged_pixels, new_renderer};
use crate::Reuse;

const ROTATE: &str = "void main() { gl_FragColor = texSample2D(g_Texture0, v_TexCoord).brga; }";
const MIRROR: &str = "void main() { gl_FragColor = texSample2D(g_Texture0, vec2(1 - v_TexCoord.x, v_TexCoord.y)); }";
const SHOW_SLOT: &str =
    "uniform sampler2D g_Texture1;\nvoid main() { gl_FragColor = texSample2D(g_Texture1, v_TexCoord); }";

/// Loads a scene with effects, each a name and a fragment shader. A file in `more` replaces one of the same name.
fn load(objects: Value, effects: &[(&str, &str)], more: &[(&str, &[u8])]) -> TestScene {
    let objects = scene(objects);
    let effects: Vec<_> = effects.iter().flat_map(|(name, code)| effect(name, code)).collect();
    TestScene::load(&[&[("scene.json", &objects[..])], &borrowed(&effects)[..], more].concat(), "")
}

fn draw(objects: Value, effects: &[(&str, &str)], more: &[(&str, &[u8])]) -> RgbaImage {
    let mut scene = load(objects, effects, more);
    assert_eq!(scene.instance.scene().gaps, [""; 0]);
    scene.draw(SIZE, Fit::Cover)
}

fn effect_entry(name: &str, pass: Value) -> Value {
    json!({"file": format!("effects/{name}.json"), "passes": [pass]})
}

fn red_with(effects: Value) -> Value {
    json!([solid(json!({"color": "1 0 0", "effects": effects}))])
}

/// Returns the value of an expression, as a colour, on a layer of 80×40 in the middle of the scene.
fn evaluate(declarations: &str, expression: &str) -> Rgba<u8> {
    let code = format!("{declarations}\nvoid main() {{ gl_FragColor = vec4(vec3({expression}), 1); }}");
    draw(json!([solid(json!({"size": "80 40", "effects": [effect_entry("a", json!({}))]}))]), &[("a", &code)], &[])
        [(80, 45)]
}

fn levels(color: impl Into<Vec3>) -> [u8; 4] {
    (color.into().extend(1.0) * 255.0).round().as_u8vec4().into()
}

/// Returns layers that make the scene red on the left and blue on the right.
fn halves() -> [Value; 2] {
    [solid(json!({"color": "0 0 1"})), solid(json!({"id": 2, "color": "1 0 0", "size": "80 90", "origin": "40 45 0"}))]
}

#[test]
fn visible_effects_run_in_order_on_the_tinted_layer() {
    let once = effect_entry("a", json!({}));
    let hidden = json!({"file": "effects/a.json", "visible": false});
    for (effects, color) in [
        (json!([hidden]), RED),
        (json!([once, hidden]), GREEN),
        (json!([once, once]), BLUE),
        (json!([once, once, once, once]), GREEN),
    ] {
        assert_eq!(draw(red_with(effects.clone()), &[("a", ROTATE)], &[])[(9, 9)].0, color, "{effects}");
    }
}

#[test]
fn what_hlsl_takes_for_a_constant_or_a_condition_is_taken() {
    assert_eq!(evaluate("const float FAR = 1.0 / 0.0;", "min(FAR, 1.0), 0, 0").0, RED);
    assert_eq!(
        evaluate("uniform vec2 g_Size;\n#if g_Size.x > 1\n#define A 0\n#else\n#define A 1\n#endif", "0, A, 0").0,
        GREEN
    );
    assert_eq!(evaluate("", "vec3(0, 0, 1) > 0.5 ? 1.0 : 0.0").0, BLUE);
}

#[test]
fn constants_and_combos_come_from_the_annotation_the_material_and_the_scene_in_turn() {
    let code = r#"// [COMBO] {"combo": "HALF", "default": 1}
        uniform vec3 g_A; // {"material": "a", "default": "0.2 0.2 0.2"}
        uniform float g_B; // {"material": "b", "default": 1}
        uniform float g_C; // {"material": "c", "default": 1}
        void main() { gl_FragColor = vec4(vec3(g_A.z, g_B, g_C) / (1 + HALF), 1); }"#;
    let material = br#"{"passes": [{"shader": "a", "constantshadervalues": {"b": 0.4, "c": 0.4}}]}"#;
    let color = |pass| {
        draw(red_with(json!([effect_entry("a", pass)])), &[("a", code)], &[("materials/a.json", material)])[(9, 9)]
    };
    assert_near(color(json!({})), levels([0.1, 0.2, 0.2]));
    assert_near(color(json!({"combos": {"half": 0}, "constantshadervalues": {"c": 0.8}})), levels([0.2, 0.4, 0.8]));
}

#[test]
fn a_slot_takes_its_default_or_its_texture_which_switches_its_combo_on() {
    let code = r#"uniform sampler2D g_Texture1; // {"default": "util/white", "combo": "MASK"}
        uniform vec4 g_Texture1Resolution;
        void main() {
            gl_FragColor = vec4(texSample2D(g_Texture1, 0.0).r, g_Texture1Resolution.z / g_Texture1Resolution.x, 0, 1);
        #if MASK
            gl_FragColor.b = 1;
        #endif
        }"#;
    let mask = TexFile { format: 9, image_size: [1, 1], ..TexFile::new([4, 1], &[51, 0, 0, 0]) }.bytes();
    let color =
        |pass| draw(red_with(json!([effect_entry("a", pass)])), &[("a", code)], &[("materials/m.tex", &mask)])[(9, 9)];
    assert_near(color(json!({})), [255, 255, 0, 255]);
    assert_near(color(json!({"textures": [null, "m"]})), [51, 64, 255, 255]);
}

#[test]
fn passes_draw_into_buffers_that_are_bound_copied_and_swapped() {
    let color = |passes: Value| {
        let file = json!({"fbos": [{"name": "x", "scale": 4}, {"name": "y", "clear": "0 0 1 1"}], "passes": passes})
            .to_string();
        draw(red_with(json!([{"file": "e.json"}])), &[("a", ROTATE), ("b", SHOW_SLOT)], &[("e.json", file.as_bytes())])
            [(9, 9)]
            .0
    };
    let rotate = json!({"material": "materials/a.json"});
    let into_x = json!({"material": "materials/a.json", "target": "x"});
    let show = |name| json!({"material": "materials/b.json", "bind": [{"name": name, "index": 1}]});
    let command = |name| json!({"command": name, "source": "x", "target": "y"});
    assert_eq!(
        [color(json!([into_x, show("x")])), color(json!([into_x])), color(json!([show("y")]))],
        [GREEN, RED, BLUE]
    );
    assert_eq!(color(json!([rotate, rotate, show("previous")])), RED);
    assert_eq!(color(json!([into_x, command("copy"), show("y")])), GREEN);
    assert_eq!(color(json!([into_x, command("swap"), show("x")])), BLUE);
    assert_eq!(
        color(json!([rotate, {"material": "materials/a.json", "conditions": [{"MORE": {"op": "ge", "value": 1}}]}])),
        GREEN
    );
}

#[test]
fn built_in_uniforms_describe_the_layer_and_the_output() {
    let declarations = "uniform vec3 g_Screen; uniform vec4 g_Texture0Resolution; uniform vec2 g_PointerPosition;
        uniform mat4 g_EffectTextureProjectionMatrixInverse; uniform mat4 g_LayerModelMatrix;";
    let value = |expression| evaluate(declarations, expression);
    assert_near(value("g_Screen.x / 255, g_Texture0Resolution.w / 255, g_PointerPosition.y"), [160, 40, 128, 255]);
    assert_near(value("mul(vec4(0.25, 0.1, 0, 1), g_EffectTextureProjectionMatrixInverse)"), levels([0.5, 0.225, 0.0]));
    assert_near(value("mul(vec4(5, 6, 0, 1), g_LayerModelMatrix) / 255"), [85, 51, 0, 255]);
}

#[test]
fn the_dialect_and_the_stock_headers_compute_what_they_should() {
    let headers = ["composite", "blur", "perspective", "fragment", "vertex"]
        .map(|name| format!("#include \"common_{name}.h\"\n"))
        .concat();
    for (expression, expected) in [
        ("frac(1.25), fmod(-1.5, 1) + 1, lerp(0, 1, saturate(log10(100) / 10))", [0.25, 0.5, 0.2]),
        ("hsv2rgb(rgb2hsv(vec3(0.8, 0.2, 0.4)) + vec3(0.5, 0, 0))", [0.2, 0.8, 0.6]),
        ("rotateVec2(vec2(0.5, 0), M_PI_2 / 4), greyscale(vec3(1, 0, 0))", [0.0, 0.5, 0.11]),
        ("RGBToHSL(vec3(0.2, 0.6, 0.4))", [5.0 / 12.0, 0.5, 0.4]),
        ("mul(vec3(1, 1, 1), squareToQuad(vec2(0), vec2(1, 0), vec2(0.6, 1), vec2(0.4, 1))) / 10", [0.3, 0.5, 0.5]),
        ("blur13a(0.5, 0.01).r / 2, blur7(0.5, 0.01).r / 2, blurRadial3a(0.5, 0.4, 1).r / 2", [0.5; 3]),
        ("DecompressNormal(vec4(0, 0.5, 0, 0.8))", [0.6, 0.0, 0.8]),
    ] {
        assert_near(evaluate(&headers, expression), levels(expected));
    }
}

#[test]
fn a_shader_that_fails_costs_only_its_effect() {
    let effects =
        json!([effect_entry("bad", json!({})), effect_entry("a", json!({})), effect_entry("gone", json!({}))]);
    let mut scene = load(red_with(effects), &[("a", ROTATE), ("bad", "void main() { oops; }")], &[]);
    assert!(scene.instance.scene().gaps[0].contains("bad.frag:3:") && scene.instance.scene().gaps.len() == 2);
    assert_eq!(scene.draw(SIZE, Fit::Cover)[(9, 9)].0, GREEN);
}

#[test]
fn a_layers_own_shader_sees_its_texture_without_the_padding() {
    let texture = TexFile { image_size: [1, 1], ..TexFile::new([2, 1], [RED, BLUE].as_flattened()) }.bytes();
    let material = String::from_utf8_lossy(MATERIAL.1).replace("genericimage2", "own");
    let files = [MODEL, (MATERIAL.0, material.as_bytes()), ("materials/a.tex", &texture)];
    let frame = draw(json!([{"image": MODEL.0, "origin": "80 45 0", "size": "160 90"}]), &[("own", ROTATE)], &files);
    assert_eq!([frame[(1, 1)].0, frame[(158, 88)].0], [GREEN; 2]);
}

/// Returns one channel of `b` blended over `a`, for the modes that treat each channel alone.
fn blend(mode: u32, a: f32, b: f32) -> f32 {
    let by_half = |level: f32, below: f32, above: f32| if level < 0.5 { below } else { above };
    match mode {
        1 | 5 => a.min(b),
        2 => a * b,
        3 => (1.0 - (1.0 - a) / b).max(0.0),
        4 | 20 => (a + b - 1.0).max(0.0),
        6 | 10 => a.max(b),
        7 => a + b - a * b,
        8 => (a / (1.0 - b)).min(1.0),
        9 => (a + b).min(1.0),
        11 => by_half(a, 2.0 * a * b, 1.0 - 2.0 * (1.0 - a) * (1.0 - b)),
        12 => by_half(b, 2.0 * a * b + a * a * (1.0 - 2.0 * b), a.sqrt() * (2.0 * b - 1.0) + 2.0 * a * (1.0 - b)),
        13 => blend(11, b, a),
        14 => {
            if b < 0.5 {
                blend(3, a, 2.0 * b)
            } else {
                blend(8, a, 2.0 * b - 1.0)
            }
        }
        15 => (a + 2.0 * b - 1.0).max(0.0),
        16 => by_half(b, a.min(2.0 * b), a.max(2.0 * b - 1.0)),
        17 => by_half(blend(14, a, b), 0.0, 1.0),
        18 => (a - b).abs(),
        19 => a + b - 2.0 * a * b,
        21 => (a * a / (1.0 - b)).min(1.0),
        22 => blend(21, b, a),
        23 => 1.0 - (a - b).abs(),
        24 => (a + b) / 2.0,
        25 => 1.0 - (1.0 - a - b).abs(),
        31 => a + b,
        32 => a + a * b,
        _ => b,
    }
}

#[test]
fn every_blend_mode_follows_its_formula() {
    let a = Vec3::new(0.2, 0.4, 0.8);
    let b = Vec3::new(0.6, 0.2, 0.4);
    let opacity = 0.6;
    let strip = |mode: u32| {
        solid(
            json!({"color": b.to_array(), "alpha": opacity, "colorBlendMode": mode, "size": "4 90", "origin": [4 * mode + 2, 45]}),
        )
    };
    let frame =
        draw([solid(json!({"color": a.to_array()}))].into_iter().chain((0..=32).map(strip)).collect(), &[], &[]);
    for mode in 0..=32 {
        let blended = match mode {
            26 => Vec3::new(0.8, 0.2, 0.5),
            27 => Vec3::new(0.25, 0.4167, 0.75),
            28 => Vec3::new(0.75, 0.25, 0.5),
            29 => Vec3::new(0.16, 0.32, 0.64),
            30 => b * 0.8,
            _ => Vec3::from([0, 1, 2].map(|channel| blend(mode, a[channel], b[channel]))),
        };
        println!("mode {mode}");
        assert_near(
            frame[(4 * mode + 2, 9)],
            levels(a.lerp(blended, if matches!(mode, 5 | 10) { 1.0 } else { opacity })),
        );
    }
}

#[test]
fn compose_and_fullscreen_layers_work_on_what_lies_behind_them() {
    let over_halves = |layer: Value| {
        let [back, front] = halves();
        let frame = draw(json!([back, front, layer]), &[("a", MIRROR)], &[]);
        [(9, 9), (70, 45), (90, 45)].map(|pixel| frame[pixel].0)
    };
    let util = |name, copies| json!({"image": format!("models/util/{name}.json"), "origin": "80 45 0", "size": "40 40", "copybackground": copies, "effects": [effect_entry("a", json!({}))]});
    assert_eq!(over_halves(util("composelayer", true)), [RED, BLUE, RED]);
    assert_eq!(over_halves(util("composelayer", false)), [RED, RED, BLUE]);
    assert_eq!(over_halves(util("fullscreenlayer", true)), [BLUE, BLUE, RED]);
}

#[test]
fn an_effect_reads_another_layer_after_its_effects_even_if_that_is_hidden_and_later() {
    let reader =
        solid(json!({"effects": [effect_entry("b", json!({"textures": [null, "_rt_imageLayerComposite_7_a"]}))]}));
    let source = solid(json!({"id": 7, "color": "1 0 0", "visible": false, "effects": [effect_entry("a", json!({}))]}));
    assert_eq!(draw(json!([reader, source]), &[("a", ROTATE), ("b", SHOW_SLOT)], &[])[(9, 9)].0, GREEN);
}

#[test]
fn bloom_is_on_unless_the_scene_says_otherwise_and_spreads_light() {
    let with_bloom = |objects: Value| {
        let file = String::from_utf8(scene(objects)).unwrap().replace(",\"bloom\":false", "");
        TestScene::load(&[("scene.json", file.as_bytes())], "").draw(SIZE, Fit::Cover)
    };
    assert_near(with_bloom(json!([solid(json!({"color": "0.2 0.6 1"}))]))[(80, 45)], [51, 255, 255, 255]);
    let glow = with_bloom(json!([solid(json!({"size": "16 16"}))]));
    assert!(glow[(92, 45)][0] > glow[(110, 45)][0] && glow[(110, 45)][0] > 0 && glow[(158, 45)].0 == BLACK);
}

#[test]
fn a_layer_in_perspective_is_larger_where_it_is_nearer() {
    let frame = draw(json!([solid(json!({"size": "60 30", "angles": "0 0.8 0", "perspective": true}))]), &[], &[]);
    let height = |x| (0..90).filter(|&y| frame[(x, y)][0] > 0).count();
    assert!(height(55) > 40 && height(80).abs_diff(30) <= 1 && (1..26).contains(&height(90)));
}

#[test]
fn anchored_text_keeps_its_distance_from_the_edge_of_a_cropped_scene() {
    let left_edge = |anchor, size: UVec2| {
        let text = json!({"text": "H", "pointsize": 4, "origin": "10 45 0", "anchor": anchor, "color": "0 1 0", "opaquebackground": true, "backgroundcolor": "1 0 0", "padding": 0});
        let frame = load(json!([text]), &[], &[]).draw(size, Fit::Cover);
        (0..size.x).find(|&x| frame[(x, 45)].0 != BLACK)
    };
    assert!(left_edge("left", SIZE).is_some() && left_edge("left", UVec2::splat(90)) == left_edge("left", SIZE));
    assert_eq!(left_edge("none", UVec2::splat(90)), None);
}

#[test]
fn particles_are_tinted_blended_and_can_refract() {
    let colors = |pass: Value| {
        let [back, front] = halves();
        let mut material = json!({"shader": "genericparticle", "textures": ["util/white", "n"]});
        material.as_object_mut().unwrap().extend(pass.as_object().unwrap().clone());
        let files = [
            (
                "p.json",
                &particles(
                    json!({"starttime": 0.1, "initializer": [{"name": "colorrandom", "min": "0 102 255", "max": "0 102 255"}]}),
                )[..],
            ),
            (PARTICLE_MATERIAL.0, &json!({"passes": [material]}).to_string().into_bytes()),
            ("materials/n.tex", &TexFile::new([1, 1], &[0, 128, 0, 255]).bytes()),
        ];
        let frame = draw(json!([back, front, {"particle": "p.json", "origin": "70 45 0"}]), &[], &files);
        assert_eq!(frame[(64, 45)].0, RED);
        frame[(66, 45)]
    };
    assert_near(colors(json!({})), [0, 102, 255, 255]);
    assert_near(
        colors(json!({"blending": "additive", "constantshadervalues": {"ui_editor_properties_overbright": 2}})),
        [255, 204, 255, 255],
    );
    assert_near(
        colors(json!({"combos": {"REFRACT": 1}, "constantshadervalues": {"ui_editor_properties_refract_amount": 0.2}})),
        BLUE,
    );
}

#[test]
fn a_cached_frame_matches_a_fresh_one_and_passes_run_again_only_when_their_inputs_change() {
    let pulse = "uniform float g_Time; uniform sampler2D g_Texture1;
        void main() { gl_FragColor = texSample2D(g_Texture0, v_TexCoord) * frac(g_Time) + texSample2D(g_Texture1, 0.0) / 2; }";
    let origin = animated(json!("20 45 0"), &[(0, 20.0), (10, 140.0)], json!({}));
    let objects = json!([
        solid(
            json!({"color": "1 0 0", "size": "20 20", "origin": origin, "effects": [effect_entry("a", json!({})), effect_entry("t", json!({"textures": [null, "s"]}))]})
        ),
        solid(
            json!({"id": 2, "size": "30 30", "effects": [effect_entry("t", json!({})), effect_entry("a", json!({}))]})
        ),
    ]);
    let mut scene =
        load(objects, &[("a", ROTATE), ("t", pulse)], &[("materials/s.tex", &sprite_sheet(&[RED, BLUE], 0.1).bytes())]);
    let viewport = scene.viewport(SIZE, Fit::Cover);
    let mut renderer = new_renderer(SIZE, Reuse::On);
    for tick in 0..10 {
        scene.instance.tick(0.05, 0.0);
        let fresh = scene.draw(SIZE, Fit::Cover);
        scene.draw_with(&mut renderer, &viewport);
        assert!(renderer.read().unwrap() == fresh, "tick {tick}");
        assert!(tick == 0 || damaged_pixels(&renderer) < 2500);
    }
    assert_eq!([0, 1].map(|chain| renderer.effects().runs(chain)), [1, 10]);
}

#[test]
fn buffers_count_against_the_memory_budget_before_they_are_made() {
    let mut files = effect("a", ROTATE);
    files.push((
        "scene.json".into(),
        scene(json!([solid(json!({"size": "16000 16000", "effects": [effect_entry("a", json!({}))]}))])),
    ));
    let folder = folder(&borrowed(&files));
    let options = ImportOptions { memory_budget: 900 << 20, ..Default::default() };
    let wallpaper = Wallpaper::open(folder.path()).unwrap();
    let refusal = SceneInstance::load(wallpaper, &options, None, Default::default()).err().unwrap();
    assert!(refusal.to_string().contains("977 MiB, is over the limit of 900 MiB"), "{refusal}");
}
