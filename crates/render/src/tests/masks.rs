//! A masked effect is drawn only where its mask is painted, and must still give the frames that drawing everything gives.

use glam::UVec2;
use image::RgbaImage;
use serde_json::{Value, json};
use walld_base::noise::Random;
use walld_base::options::Fit;
use walld_fixtures::{PARTICLE_MATERIAL, animated, borrowed, effect, particles, png, solid};

use super::support::{TestScene, damaged_pixels, max_difference, new_renderer};
use crate::Reuse;

const SIZE: UVec2 = UVec2::new(320, 180);
const MASK_COUNT: u32 = 3;

/// What each effect does with `own`, its pixel of the image, and with `mask`. The last three ignore the mask.
const EFFECTS: [(&str, &str); 7] = [
    ("wave", "at(0.05 * sin(9.0 * v_TexCoord.yx + 5.0 * g_Time) * mask)"),
    ("pulse", "mix(own, own.gbra, mask * fract(g_Time))"),
    ("fade", "vec4(own.rgb, own.a * (1.0 - mask * fract(g_Time)))"),
    ("late", "g_By > 0.5 ? own.bgra : at(vec2(0.1 * mask * g_Time))"),
    ("tint", "own * vec4(0.8, 1.0, 0.9, 1.0)"),
    ("shift", "at(vec2(0.125, 0.0))"),
    ("flicker", "own * vec4(fract(g_Time), 1.0, 1.0, 1.0)"),
];

fn load(objects: &Value, masks: &[RgbaImage]) -> TestScene {
    let code = |result| {
        format!(
            "uniform sampler2D g_Texture1;
            uniform float g_Time;
            uniform float g_By; // {{\"material\": \"by\", \"default\": 0}}
            vec4 at(vec2 offset) {{ return texSample2D(g_Texture0, v_TexCoord + offset); }}
            void main() {{
                vec4 own = at(vec2(0.0));
                float mask = texSample2D(g_Texture1, v_TexCoord).r;
                gl_FragColor = {result};
            }}"
        )
    };
    let mut files: Vec<_> = EFFECTS.iter().flat_map(|(name, result)| effect(name, &code(result))).collect();
    files.extend(masks.iter().enumerate().map(|(index, mask)| (format!("materials/mask{index}.png"), png(mask))));
    let ridges = |at: u32| (at % 64).abs_diff(32) as u8 * 7;
    let wall = RgbaImage::from_fn(SIZE.x, SIZE.y, |x, y| [ridges(x), ridges(y), 90, 255].into());
    let general = json!({"orthogonalprojection": {"width": SIZE.x, "height": SIZE.y}, "bloom": false});
    let snow = particles(json!({
        "emitter": [{"name": "boxrandom", "distancemax": "150 80 0", "rate": 0, "instantaneous": 20}],
        "initializer": [{"name": "velocityrandom", "min": "-20 -20 0", "max": "20 20 0"}],
        "operator": [{"name": "movement"}],
    }));
    files.extend([
        ("wall.png".into(), png(&wall)),
        ("snow.json".into(), snow),
        (PARTICLE_MATERIAL.0.into(), PARTICLE_MATERIAL.1.into()),
        ("scene.json".into(), json!({"general": general, "objects": objects}).to_string().into()),
    ]);
    TestScene::load(&borrowed(&files), "")
}

fn mask(size: UVec2, min: UVec2, max: UVec2) -> RgbaImage {
    let level = |x, y| 255 * u8::from((min.x..max.x).contains(&x) && (min.y..max.y).contains(&y));
    RgbaImage::from_fn(size.x, size.y, |x, y| [level(x, y), 0, 0, 255].into())
}

/// The effect `late` leaves its mask in the fifth tick, when its constant rises.
fn effect_entry(name: &str, mask: u32) -> Value {
    let by = animated(json!(0), &[(0, 0.0), (5, 1.0), (50, 1.0)], json!({"step": true}));
    let constants = if name == "late" { json!({"by": by}) } else { json!({}) };
    let pass = json!({"textures": [null, format!("mask{mask}")], "constantshadervalues": constants});
    json!({"file": format!("effects/{name}.json"), "passes": [pass]})
}

fn wall(effects: Value) -> Value {
    json!({"image": "wall.png", "size": "320 180", "origin": "160 90 0", "effects": effects})
}

fn snow() -> Value {
    json!({"particle": "snow.json", "origin": "160 90 0"})
}

/// Plays eight ticks, and compares each frame with one that is drawn whole. Returns the last frame's damaged share.
#[track_caller]
fn play(objects: &Value, masks: &[RgbaImage], size: UVec2) -> f32 {
    let mut scene = load(objects, masks);
    let viewport = scene.viewport(size, Fit::Cover);
    let [mut reused, mut whole] = [Reuse::On, Reuse::Off].map(|reuse| new_renderer(size, reuse));
    for tick in 1..=8 {
        scene.instance.tick(0.1, 0.1 * f64::from(tick));
        scene.instance.update_draw_list_exactly();
        scene.draw_with(&mut reused, &viewport);
        scene.draw_with(&mut whole, &viewport);
        let difference = max_difference(&reused, &whole);
        assert!(difference <= 3, "tick {tick}: {difference} in {objects}");
    }
    damaged_pixels(&reused) as f32 / size.element_product() as f32
}

#[test]
fn only_the_painted_part_of_a_mask_is_damage() {
    let masks = [mask(UVec2::new(160, 90), UVec2::new(40, 30), UVec2::new(60, 50))];
    let share =
        |names: &[&str]| play(&json!([wall(names.iter().map(|name| effect_entry(name, 0)).collect())]), &masks, SIZE);
    for names in [&["wave"][..], &["shift", "pulse", "wave", "tint"]] {
        assert!((0.02..0.1).contains(&share(names)), "{names:?}: {}", share(names));
    }
    for names in [["wave", "shift"], ["wave", "flicker"]] {
        assert_eq!(share(&names), 1.0, "{names:?}");
    }
}

#[test]
fn scattered_particles_damage_only_their_own_tiles() {
    let share = play(&json!([wall(json!([])), snow()]), &[], 4 * SIZE);
    assert!((0.02..0.25).contains(&share), "{share}");
}

#[test]
fn no_random_scene_of_masked_effects_leaves_a_stale_pixel() {
    let mut partly_damaged = 0;
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let mut pick = |count: u32| random.next_u32() % count;
        let mut random_mask = |_| {
            let size = UVec2::new(16 + pick(300), 16 + pick(200));
            // Some reach an edge, where a texture that repeats shows them again at the opposite one.
            let min = UVec2::new(pick(size.x), pick(size.y)) * pick(4).min(1);
            mask(size, min, min + size / (3 + pick(6)))
        };
        let masks: Vec<_> = (0..MASK_COUNT).map(&mut random_mask).collect();
        let mut objects = Vec::new();
        for _ in 0..=pick(2) {
            let kinds = [3, 5, 7][pick(3) as usize];
            let effects = (0..=pick(4)).map(|_| effect_entry(EFFECTS[pick(kinds) as usize].0, pick(MASK_COUNT)));
            let mut layer = wall(effects.collect());
            match pick(6) {
                0 => layer["angles"] = json!([0.0, 0.0, 0.3]),
                1 => layer["scale"] = json!("-1.5 1.25 1"),
                2 => layer["alpha"] = json!(0.5),
                3 => layer["colorBlendMode"] = json!(2),
                _ => {}
            }
            objects.push(layer);
            let mover = animated(json!("0 90 0"), &[(0, 20.0), (10, 300.0)], json!({}));
            objects.extend([snow(), solid(json!({"size": "8 8", "origin": mover}))].get(pick(5) as usize).cloned());
        }
        partly_damaged += u32::from(play(&objects.into(), &masks, SIZE * (1 + pick(2))) < 0.5);
    }
    assert!(partly_damaged >= 10, "only {partly_damaged} scenes took the shortcut");
}
