//! Every shortcut of `Reuse::On` must give the frames that drawing everything gives.

use glam::UVec2;
use image::RgbaImage;
use serde_json::{Value, json};
use walld_base::noise::Random;
use walld_base::options::Fit;
use walld_fixtures::{PARTICLE_MATERIAL, animated, borrowed, effect, folder, particles, png, scene, solid};
use walld_runtime::script::ScriptEnvironment;
use walld_scene::{LayerField, SlotValue};

use super::support::{GPUS, SIZE, TestScene, damaged_pixels, max_difference, new_renderer};
use crate::{OutputRenderer, Reuse, Viewport};

const EFFECTS: [(&str, &str); 4] = [
    ("mirror", "void main() { gl_FragColor = texSample2D(g_Texture0, vec2(1.0 - v_TexCoord.x, v_TexCoord.y)).gbra; }"),
    (
        "dim",
        "uniform float g_By; // {\"material\": \"by\", \"default\": 0.8}
        void main() { gl_FragColor = texSample2D(g_Texture0, v_TexCoord) * vec4(g_By, 1, 1, 1); }",
    ),
    (
        "scene",
        "uniform sampler2D g_Texture1; // {\"default\": \"_rt_FullFrameBuffer\"}
        void main() { gl_FragColor = vec4(texSample2D(g_Texture1, v_TexCoord).rgb, 0.5); }",
    ),
    (
        "layer",
        "uniform sampler2D g_Texture1; // {\"default\": \"_rt_imageLayerComposite_0_a\"}
        void main() { gl_FragColor = vec4(texSample2D(g_Texture1, v_TexCoord).rgb, 0.5); }",
    ),
];

fn load(scene: &[u8], more: &[(&str, &[u8])]) -> TestScene {
    let effects: Vec<_> = EFFECTS.iter().flat_map(|(name, code)| effect(name, code)).collect();
    let dot = |x: u32, y: u32| if (8..20).contains(&x) && (12..24).contains(&y) { 200 } else { 0 };
    let dot = png(&RgbaImage::from_fn(32, 32, |x, y| [255, 8 * x as u8, 0, dot(x, y)].into()));
    let wall = png(&RgbaImage::from_fn(16, 9, |x, y| [16 * x as u8, 40, 20 * y as u8, 255].into()));
    TestScene::load(
        &[&[("scene.json", scene), ("dot.png", &dot), ("wall.png", &wall)], &borrowed(&effects)[..], more].concat(),
        "",
    )
}

fn effect_entry(name: &str) -> Value {
    json!({"file": format!("effects/{name}.json")})
}

fn random_layer(id: usize, random: &mut Random) -> Value {
    let mut pick = |count: u32| random.next_u32() % count;
    let size = if pick(3) == 0 { "160 90" } else { "64 48" };
    let mut layer =
        solid(json!({"id": id, "size": size, "color": [pick(2), 1, pick(2)], "alpha": f64::from(1 + pick(2)) / 2.0}));
    match pick(8) {
        0 => layer["image"] = json!("wall.png"),
        1 | 2 => layer["image"] = json!("dot.png"),
        3 if id > 0 => layer["image"] = json!("models/util/composelayer.json"),
        4 => layer["colorBlendMode"] = json!([2, 7, 31][pick(3) as usize]),
        _ => {}
    }
    // The first layer is the one that others read, so it gets only the effects that read nothing else.
    let kinds = if id == 0 { 2 } else { [2, 4][pick(2) as usize] };
    layer["effects"] = (0..pick(4)).map(|_| effect_entry(EFFECTS[pick(kinds) as usize].0)).collect();
    layer
}

#[test]
fn no_edit_of_a_random_scene_leaves_a_stale_pixel() {
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let objects: Value = (0..7).map(|id| random_layer(id, random)).collect();
        let file = json!({"general": {"orthogonalprojection": {"width": 160, "height": 90}, "bloom": seed % 4 == 0}, "objects": objects});
        let mut loaded = load(file.to_string().as_bytes(), &[]);
        let size = if seed % 3 == 0 { UVec2::new(320, 240) } else { 2 * SIZE };
        let mut viewport = loaded.viewport(size, Fit::Contain);
        let [mut reused, mut whole] = [Reuse::On, Reuse::Off].map(|reuse| new_renderer(size, reuse));
        for step in 0..16 {
            let scene = loaded.instance.scene().clone();
            // The edits mostly hit the same layers, so that the others count as static.
            let layer =
                &scene.layers[(if step < 10 { seed + random.next_u32() % 2 } else { random.next_u32() }) as usize % 7];
            let parts = &scene.nodes[layer.node].children;
            let toggled = f32::from(random.next_u32().is_multiple_of(2));
            let part =
                parts.get(random.next_u32() as usize % (parts.len() + 1)).map(|&part| scene.nodes[part].slots.clone());
            let (slot, value) = match (random.next_u32() % 5, part.filter(|slots| !slots.is_empty())) {
                (0, _) => (layer.slot(LayerField::Visible), [toggled, 0.0, 0.0, 0.0]),
                (1, _) => (layer.slot(LayerField::Alpha), [random.next_f32(), 0.0, 0.0, 0.0]),
                (2 | 3, Some(slots)) => (slots.start, [toggled, 0.0, 0.0, 0.0]),
                _ => (
                    layer.slot(LayerField::Origin),
                    [(160.0 * random.next_f32()).round(), (90.0 * random.next_f32()).round(), 0.0, 0.0],
                ),
            };
            loaded.instance.state_mut().set_slot(slot, SlotValue::Numbers(value));
            viewport.fade = if step == 13 { 0.5 } else { 1.0 };
            loaded.instance.update_draw_list_exactly();
            loaded.draw_with(&mut reused, &viewport);
            loaded.draw_with(&mut whole, &viewport);
            // The layer cache rounds in another order, and bloom magnifies that.
            let difference = max_difference(&reused, &whole);
            assert!(
                difference <= if seed % 4 == 0 { 12 } else { 3 },
                "seed {seed}, step {step}: {difference} in {objects}"
            );
        }
    }
}

/// Draws three ticks with and without reuse. Returns the renderer that reuses, and the largest difference in the last
/// frame.
fn play(mut scene: TestScene) -> (OutputRenderer, u8) {
    let viewport = scene.viewport(SIZE, Fit::Cover);
    let [mut reused, mut whole] = [Reuse::On, Reuse::Off].map(|reuse| new_renderer(SIZE, reuse));
    for tick in 1..=3 {
        scene.instance.tick(0.1, 0.1 * f64::from(tick));
        scene.instance.update_draw_list_exactly();
        scene.draw_with(&mut reused, &viewport);
        scene.draw_with(&mut whole, &viewport);
    }
    let difference = max_difference(&reused, &whole);
    (reused, difference)
}

#[test]
fn a_change_under_a_blend_mode_or_an_opaque_layer_touches_only_what_it_must() {
    let mover =
        solid(json!({"size": "8 8", "origin": animated(json!("0 45 0"), &[(0, 20.0), (40, 160.0)], json!({}))}));
    let damage = |above: Value| {
        let (renderer, difference) = play(load(&scene(json!([mover, above])), &[]));
        assert!(difference <= 1);
        damaged_pixels(&renderer)
    };
    assert!((1..300).contains(&damage(solid(json!({"color": "1 0 0", "colorBlendMode": 2})))));
    assert_eq!(damage(json!({"image": "wall.png", "size": "160 90", "origin": "80 45 0"})), 0);
}

#[test]
fn a_second_output_copies_a_costly_frame_and_can_go_on_by_itself() {
    let fading = |size| {
        let layer = solid(json!({"size": size, "alpha": animated(json!(1), &[(0, 0.0), (10, 1.0)], json!({}))}));
        load(&scene(json!([layer])), &[])
    };
    let (costly, _) = play(fading("160 90"));
    let (cheap, _) = play(fading("8 8"));
    let mut own = fading("160 90");
    let viewport = own.viewport(SIZE, Fit::Cover);
    let mut second = new_renderer(SIZE, Reuse::On);
    own.draw_with(&mut second, &viewport);
    assert!(
        !second.copy_from_mirror(&cheap, &viewport)
            && !second.copy_from_mirror(&costly, &Viewport { fade: 0.5, ..viewport })
            && second.copy_from_mirror(&costly, &viewport)
    );
    assert_eq!(max_difference(&second, &costly), 0);
    assert!(own.draw_with(&mut second, &viewport) && second.read().unwrap()[(80, 45)].0 == [0, 0, 0, 255]);
}

#[test]
fn a_shrunk_image_keeps_its_authored_texel_size() {
    let code = "uniform vec4 g_Texture0Resolution;\nvoid main() { gl_FragColor = vec4(g_Texture0Resolution.xy / 2000.0, 0, 1); }";
    let layer = solid(
        json!({"size": "1600 900", "scale": "0.1 0.1 1", "effects": [effect_entry("size"), effect_entry("mirror")]}),
    );
    let (renderer, difference) = play(load(&scene(json!([layer])), &borrowed(&effect("size", code))));
    assert!(
        difference <= 1 && renderer.effects().bytes() <= 3 * 4 * 160 * 90,
        "{difference}, {}",
        renderer.effects().bytes()
    );
}

#[test]
fn fog_looks_the_same_at_half_resolution() {
    let fog = RgbaImage::from_fn(16, 16, |x, y| [255, 200, 0, (x.min(15 - x) * y.min(15 - y)) as u8].into());
    let material = String::from_utf8_lossy(PARTICLE_MATERIAL.1).replace("util/white", "fog");
    let file = particles(json!({
        "emitter": [{"name": "sphererandom", "distancemax": 10, "rate": 0, "instantaneous": 6}],
        "initializer": [{"name": "sizerandom", "min": 160, "max": 160}],
    }));
    let objects = json!([{"image": "wall.png", "size": "160 90", "origin": "80 45 0"}, {"particle": "p.json", "origin": "80 45 0"}]);
    let files = [("p.json", &file[..]), (PARTICLE_MATERIAL.0, material.as_bytes()), ("materials/fog.png", &png(&fog))];
    let (_, difference) = play(load(&scene(objects), &files));
    assert!((1..=5).contains(&difference), "{difference}");
}

#[test]
fn layers_share_the_images_between_their_passes() {
    let layer = |id| solid(json!({"id": id, "effects": vec![effect_entry("mirror"); 4], "alpha": 0.5}));
    let (renderer, difference) = play(load(&scene((1..=8).map(layer).collect()), &[]));
    // Each layer keeps its first image and its last.
    assert_eq!((renderer.effects().bytes() / (4 * 160 * 90), difference), (8 * 2 + 1, 0));
}

#[test]
fn a_mip_level_comes_to_the_gpu_only_when_it_can_be_seen() {
    let checks = png(&RgbaImage::from_fn(640, 360, |x, y| [255 * ((x + y) % 2) as u8, y as u8, 0, 255].into()));
    let objects =
        scene(json!([{"image": "a.png", "size": "160 90", "origin": "80 45 0"}, solid(json!({"size": "2 2"}))]));
    let files = folder(&[("scene.json", &objects), ("a.png", &checks)]);
    let [mut small, mut large] = [SIZE, 4 * SIZE].map(|screen| {
        let environment = ScriptEnvironment { screen_size: screen.as_vec2(), ..ScriptEnvironment::default() };
        TestScene::open(files.path(), &Default::default(), environment, &GPUS)
    });
    for (size, width) in [(SIZE, 160), (4 * SIZE, 640)] {
        assert!(small.draw(size, Fit::Cover) == large.draw(size, Fit::Cover));
        assert_eq!(small.resources.on_gpu(&GPUS).unwrap().textures[0].page(0).texture.width(), width);
    }
}
