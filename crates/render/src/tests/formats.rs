//! Every kind of item must look the same in any frame format, and a load must build the pipelines for that format.

use std::time::Duration;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use walld_base::options::{Fit, TransitionKind};
use walld_fixtures::{PARTICLE_MATERIAL, animated, borrowed, effect, folder, gif, particles, png, solid};
use walld_format::wallpaper::Wallpaper;
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use wgpu::TextureFormat;

use super::support::{BLUE, GPUS, GREEN, SIZE, TestScene, max_difference, new_renderer};
use crate::gpu::format::TargetFormat;
use crate::{DeviceProvider, OutgoingFrame, OutputRenderer, Reuse, SceneResources, Viewport};

const FLOAT_WITH_DEPTH: TargetFormat =
    TargetFormat { color: TextureFormat::Rgba16Float, depth: Some(TextureFormat::Depth32Float) };
/// An 8-bit frame rounds after each layer, and a float frame only at the end.
const ROUNDING: u8 = 2;

/// Returns a layer of each kind, with a name for it.
fn layers() -> Vec<(&'static str, Value)> {
    let placed = |mut layer: Value| {
        layer["origin"] = json!("80 45 0");
        layer["size"] = json!("70 50");
        layer
    };
    let card = |fields: Value| placed(solid(fields));
    let effects = json!([{"file": "buffered.json"}, {"file": "effects/rotate.json"}]);
    vec![
        ("solid", card(json!({"color": "0.9 0.3 0.1", "alpha": 0.6}))),
        ("textured", placed(json!({"image": "fog.png"}))),
        ("animated image", placed(json!({"image": "a.gif"}))),
        ("text", json!({"text": "Hi", "pointsize": 8, "origin": "80 45 0", "opaquebackground": true})),
        ("shader", placed(json!({"shader": "card.wgsl"}))),
        ("effects with a buffer", card(json!({"color": "0.9 0.3 0.1", "alpha": 0.6, "effects": effects}))),
        ("compose", placed(json!({"image": "models/util/composelayer.json", "effects": effects}))),
        ("blend mode", card(json!({"color": "0.9 0.3 0.1", "colorBlendMode": 2}))),
        ("perspective", card(json!({"angles": "0 0.8 0", "perspective": true}))),
        ("particles", json!({"particle": "fog.json", "origin": "80 45 0"})),
    ]
}

/// Loads `layers` over an opaque image and a small layer that moves, so that later frames use the caches.
fn load(layers: &[Value], has_bloom: bool, format: TargetFormat, gpus: &DeviceProvider) -> TestScene {
    let wall = json!({"image": "wall.png", "size": "160 90", "origin": "80 45 0"});
    let mover =
        solid(json!({"size": "8 8", "origin": animated(json!("0 45 0"), &[(0, 50.0), (20, 110.0)], json!({}))}));
    let scene = json!({
        "general": {"orthogonalprojection": {"width": 160, "height": 90}, "bloom": has_bloom},
        "objects": ([&[wall, mover], layers].concat()),
    });
    let buffered = json!({"fbos": [{"name": "x", "scale": 2}], "passes": [
        {"material": "materials/rotate.json", "target": "x"},
        {"material": "materials/rotate.json", "bind": [{"name": "x", "index": 0}]},
    ]});
    let fog = particles(json!({
        "emitter": [{"name": "sphererandom", "distancemax": 10, "rate": 0, "instantaneous": 3}],
        "initializer": [{"name": "sizerandom", "min": 160, "max": 160}],
    }));
    let fog_material = String::from_utf8_lossy(PARTICLE_MATERIAL.1).replace("util/white", "fog");
    let fog_image = RgbaImage::from_fn(16, 16, |x, y| [255, 200, 0, (x.min(15 - x) * y.min(15 - y)) as u8].into());
    let wall_image = RgbaImage::from_fn(16, 9, |x, y| [12 * x as u8, 40, 20 * y as u8, 255].into());

    let mut files = effect("rotate", "void main() { gl_FragColor = texSample2D(g_Texture0, v_TexCoord).brga; }");
    let mut add = |name: &str, bytes: Vec<u8>| files.push((name.into(), bytes));
    add("scene.json", scene.to_string().into());
    add("buffered.json", buffered.to_string().into());
    add("card.wgsl", "fn background(pos: vec2f) -> vec4f { return vec4f(pos / u.resolution, 1.0, 0.7); }".into());
    add("fog.json", fog);
    add(PARTICLE_MATERIAL.0, fog_material.into());
    add("materials/fog.png", png(&fog_image));
    add("fog.png", png(&fog_image));
    add("wall.png", png(&wall_image));
    add("a.gif", gif(&[GREEN, BLUE].map(|color| RgbaImage::from_pixel(4, 4, Rgba(color))), 100));

    let folder = folder(&borrowed(&files));
    let environment = ScriptEnvironment { screen_size: SIZE.as_vec2(), ..ScriptEnvironment::default() };
    let wallpaper = Wallpaper::open(folder.path()).unwrap();
    let instance = SceneInstance::load(wallpaper, &Default::default(), None, environment).unwrap();
    assert_eq!(instance.scene().gaps, [""; 0]);
    let scene = instance.scene().clone();
    let resources =
        SceneResources::load_with_format(scene, instance.draw_list(), gpus, SIZE.as_vec2(), format).unwrap();
    TestScene { instance, resources }
}

/// Draws three frames, each over the one before.
fn play(scene: &mut TestScene, renderer: &mut OutputRenderer, gpus: &DeviceProvider) {
    let viewport = scene.viewport(SIZE, Fit::Cover);
    for tick in 1..=3 {
        scene.instance.tick(0.1, 0.1 * f64::from(tick));
        scene.instance.update_draw_list_exactly();
        let list = scene.instance.draw_list();
        scene.resources.prepare(gpus, list, &viewport, Duration::MAX).unwrap();
        renderer.draw(scene.resources.on_gpu(gpus).unwrap(), list, &viewport, None).unwrap();
    }
}

fn draw(layers: &[Value], has_bloom: bool, format: TargetFormat) -> OutputRenderer {
    let mut renderer = new_renderer(SIZE, Reuse::On);
    play(&mut load(layers, has_bloom, format, &GPUS), &mut renderer, &GPUS);
    assert_eq!(renderer.format(), format);
    renderer
}

#[test]
fn every_kind_of_layer_looks_the_same_in_a_float_frame_with_depth() {
    let bare = draw(&[], false, TargetFormat::DISPLAY);
    for (name, layer) in layers() {
        let layers = [layer];
        let [eight_bit, float] = [TargetFormat::DISPLAY, FLOAT_WITH_DEPTH].map(|format| draw(&layers, false, format));
        assert!(max_difference(&eight_bit, &bare) > 20, "{name} draws nothing");
        assert!(max_difference(&eight_bit, &float) <= ROUNDING, "{name}: {}", max_difference(&eight_bit, &float));
    }
}

#[test]
fn bloom_and_cached_layers_look_the_same_in_a_float_frame_with_depth() {
    let translucent = solid(json!({"color": "1 1 0.5", "alpha": 0.3}));
    let layers = [translucent.clone(), translucent.clone(), translucent];
    let without_bloom = draw(&layers, false, TargetFormat::DISPLAY);
    let [eight_bit, float] = [TargetFormat::DISPLAY, FLOAT_WITH_DEPTH].map(|format| draw(&layers, true, format));
    assert!(max_difference(&eight_bit, &without_bloom) > 20);
    // Bloom magnifies the rounding.
    assert!(max_difference(&eight_bit, &float) <= 3 * ROUNDING, "{}", max_difference(&eight_bit, &float));
}

#[test]
fn a_transition_and_a_fade_look_the_same_in_a_float_frame_with_depth() {
    let [eight_bit, float] = [TargetFormat::DISPLAY, FLOAT_WITH_DEPTH].map(|format| {
        let mut scene = load(&[], false, format, &GPUS);
        let viewport = Viewport { fade: 0.7, ..scene.viewport(SIZE, Fit::Cover) };
        let mut outgoing = OutgoingFrame::new(RgbaImage::from_pixel(1, 1, Rgba(GREEN)), TransitionKind::Wipe);
        outgoing.progress = 0.5;
        let mut renderer = new_renderer(SIZE, Reuse::On);
        let resources = scene.resources.on_gpu(&GPUS).unwrap();
        renderer.draw(resources, scene.instance.draw_list(), &viewport, Some(&mut outgoing)).unwrap();
        renderer
    });
    assert_eq!(float.read().unwrap()[(150, 45)].0, GREEN);
    assert!(max_difference(&eight_bit, &float) <= ROUNDING);
}

#[test]
fn an_output_takes_the_format_of_each_scene_that_it_draws_or_copies() {
    let mut renderer = new_renderer(SIZE, Reuse::On);
    let mut mirror = new_renderer(SIZE, Reuse::On);
    for format in [FLOAT_WITH_DEPTH, TargetFormat::DISPLAY] {
        let mut scene = load(&[], false, format, &GPUS);
        let viewport = scene.viewport(SIZE, Fit::Cover);
        scene.draw_with(&mut renderer, &viewport);
        assert!(mirror.copy_from_mirror(&renderer, &viewport));
        assert_eq!([renderer.format(), mirror.format()], [format; 2]);
        assert_eq!(max_difference(&renderer, &mirror), 0);
    }
}

#[test]
fn a_load_builds_the_pipelines_of_its_layers_and_they_go_with_the_scene() {
    // The counts need a device that no other test uses.
    let gpus = DeviceProvider::default();
    let gpu = gpus.get().unwrap();
    let layers: Vec<_> = layers().into_iter().map(|(_, layer)| layer).collect();
    let mut scene = load(&layers, true, FLOAT_WITH_DEPTH, &gpus);
    let after_load = gpu.pipelines.pipeline_count();

    // The layer cache, which is off here, builds its one small pipeline when it is first used.
    play(&mut scene, &mut OutputRenderer::new(gpu.clone(), SIZE, Reuse::Off).unwrap(), &gpus);
    assert!(gpu.is_usable());
    assert_eq!(gpu.pipelines.pipeline_count(), after_load);

    let shared_quad_pipelines = 6;
    drop(scene);
    assert!(after_load > shared_quad_pipelines);
    assert_eq!(gpu.pipelines.pipeline_count(), shared_quad_pipelines);
}
