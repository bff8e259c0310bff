//! Textures, blending, fits, animated images, damage, transitions and the loss of a device.

use glam::UVec2;
use image::{Rgba, RgbaImage};
use serde_json::json;
use walld_base::options::{Fit, TransitionKind};
use walld_fixtures::{MATERIAL, MODEL, TexFile, animated, folder, gif, png, scene, solid};

use super::support::{BLACK, BLUE, GPUS, GREEN, RED, SIZE, TestScene, assert_near, damaged_pixels, new_renderer};
use crate::{DeviceProvider, OutgoingFrame, Reuse, Viewport};

/// Draws a texture that fills a scene whose background is `#404040`.
fn draw_tex(tex: &TexFile, blending: &str) -> RgbaImage {
    let material = String::from_utf8_lossy(MATERIAL.1).replace("translucent", blending);
    let objects = json!([solid(json!({"color": "0.25 0.25 0.25"})), {"image": "models/a.json", "origin": "80 45 0", "size": "160 90"}]);
    let files = [
        ("scene.json", &scene(objects)[..]),
        MODEL,
        (MATERIAL.0, material.as_bytes()),
        ("materials/a.tex", &tex.bytes()),
    ];
    TestScene::load(&files, "").draw(SIZE, Fit::Cover)
}

#[test]
fn materials_blend_on_stored_values() {
    let orange = TexFile::new([1, 1], &[200, 100, 0, 128]);
    assert_near(draw_tex(&orange, "translucent")[(9, 9)], [132, 82, 32, 255]);
    assert_near(draw_tex(&orange, "additive")[(9, 9)], [164, 114, 64, 255]);
    assert_near(draw_tex(&orange, "normal")[(9, 9)], [200, 100, 0, 255]);
}

#[test]
fn each_texture_format_gives_its_colour() {
    let red_block = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];
    for (format, size, data, expected) in [
        (7, [4, 4], red_block.to_vec(), RED),
        (7, [3, 3], red_block.to_vec(), RED),
        (6, [4, 4], [[0xff; 8], red_block].concat(), RED),
        (4, [4, 4], [[128, 0, 0, 0, 0, 0, 0, 0], red_block].concat(), [160, 32, 32, 255]),
        (8, [1, 1], vec![200, 255], [200, 200, 200, 255]),
        (9, [1, 1], vec![128], [160, 160, 160, 255]),
        (1, [1, 1], vec![0, 255, 0], GREEN),
    ] {
        assert_near(draw_tex(&TexFile { format, ..TexFile::new(size, &data) }, "translucent")[(80, 45)], expected);
    }
}

#[test]
fn padding_is_cut_off_and_a_turned_frame_comes_out_upright() {
    let quarters = TexFile::new([2, 2], [RED, GREEN, BLUE, BLACK].as_flattened());
    let padded = draw_tex(&TexFile { image_size: [1, 2], ..quarters.clone() }, "normal");
    assert_eq!([padded[(150, 9)].0, padded[(150, 80)].0], [RED, BLUE]);
    let turned = draw_tex(&TexFile { frames: vec![(1.0, [0.0, 2.0, 0.0, -2.0, 2.0, 0.0])], ..quarters }, "normal");
    assert_eq!([turned[(9, 9)].0, turned[(150, 9)].0, turned[(150, 80)].0], [BLUE, RED, GREEN]);
}

#[test]
fn the_fit_modes_place_an_image_alike_on_the_cpu_and_the_gpu() {
    let stripes = png(&RgbaImage::from_fn(60, 20, |x, _| Rgba([RED, GREEN, BLUE][x as usize / 20])));
    let as_scene =
        br#"{"general": {"orthogonalprojection": {"auto": true}, "bloom": false}, "objects": [{"image": "a.png"}]}"#;
    for entry in ["a.png", ""] {
        let mut scene = TestScene::load(&[("a.png", &stripes), ("scene.json", as_scene)], entry);
        assert_eq!(scene.resources.is_software(), !entry.is_empty());
        for (fit, expected) in [
            (Fit::Cover, [GREEN, GREEN, GREEN]),
            (Fit::Contain, [BLACK, RED, RED]),
            (Fit::Stretch, [GREEN, RED, RED]),
            (Fit::Center, [BLACK, BLACK, RED]),
        ] {
            let frame = scene.draw(UVec2::splat(120), fit);
            assert_eq!([frame[(60, 10)].0, frame[(10, 60)].0, frame[(33, 60)].0], expected, "{fit:?} {entry}");
        }
    }
}

#[test]
fn a_gif_keeps_time_by_dropping_frames() {
    let frames = [RED, GREEN, BLUE].map(|color| RgbaImage::from_pixel(8, 8, Rgba(color)));
    let mut animation = TestScene::load(&[("a.gif", &gif(&frames, 100))], "a.gif");
    let shown = [(); 3].map(|()| {
        animation.instance.tick(0.22, 0.0);
        animation.draw(SIZE, Fit::Cover)[(9, 9)].0
    });
    assert_eq!(shown, [BLUE, GREEN, RED]);
}

#[test]
fn redrawing_only_the_damage_gives_the_same_frame_as_redrawing_all() {
    let moving = |field: &str, authored: &str, to: f32| {
        solid(json!({"size": "21 13", "alpha": 0.7, field: animated(json!(authored), &[(0, 0.0), (7, to)], json!({}))}))
    };
    let objects = json!([
        solid(json!({"color": "0.2 0.4 0.6"})),
        moving("origin", "0 20 0", 190.0),
        moving("color", "0 1 0", 1.0),
        moving("angles", "0 0 0.4", 1.2)
    ]);
    let mut scene = TestScene::load(&[("scene.json", &scene(objects))], "");
    let viewport = scene.viewport(UVec2::new(333, 250), Fit::Contain);
    let mut renderer = new_renderer(viewport.size, Reuse::On);
    for tick in 0..30 {
        scene.instance.tick(1.0 / 30.0, 0.0);
        let whole = scene.draw(viewport.size, Fit::Contain);
        assert!(scene.draw_with(&mut renderer, &viewport));
        assert!(renderer.read().unwrap() == whole, "tick {tick}");
        assert!(tick == 0 || damaged_pixels(&renderer) < 8000);
    }
    assert!(!scene.draw_with(&mut renderer, &viewport));
}

#[test]
fn transitions_look_alike_on_the_cpu_and_the_gpu() {
    let mut white = TestScene::load(&[("scene.json", &scene(json!([solid(json!({}))])))], "");
    let new = white.draw(SIZE, Fit::Cover);
    let viewport = white.viewport(SIZE, Fit::Cover);
    for (kind, left_middle_right) in [
        (TransitionKind::Fade, [128, 128, 128]),
        (TransitionKind::Wipe, [255, 255, 0]),
        (TransitionKind::Grow, [0, 255, 0]),
    ] {
        let mut outgoing = OutgoingFrame::new(RgbaImage::from_pixel(1, 1, Rgba(BLACK)), kind);
        outgoing.progress = 0.5;
        let mut renderer = new_renderer(SIZE, Reuse::On);
        renderer
            .draw(white.resources.on_gpu(&GPUS).unwrap(), white.instance.draw_list(), &viewport, Some(&mut outgoing))
            .unwrap();
        let on_cpu = outgoing.composite_over(&new, SIZE);
        assert_eq!([2, 70, 157].map(|x| on_cpu[(x, 45)][0]), left_middle_right);
        for (on_gpu, on_cpu) in renderer.read().unwrap().pixels().zip(on_cpu.pixels()) {
            assert_near(*on_gpu, on_cpu.0);
        }
    }
}

#[test]
fn a_jpeg_is_decoded_no_larger_than_it_is_shown_and_again_when_that_grows() {
    let stripes = image::RgbImage::from_fn(3841, 2160, |x, y| {
        [if x % 2 == 0 { 255 } else { 0 }; 3].map(|level| if y < 1080 { level } else { 40 }).into()
    });
    let mut jpeg = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100).encode_image(&stripes).unwrap();
    let mut scene = TestScene::load(&[("a.jpg", &jpeg)], "a.jpg");
    let small = scene.draw(SIZE, Fit::Cover);
    assert_near(small[(80, 20)], [128, 128, 128, 255]);
    assert_near(small[(80, 70)], [40, 40, 40, 255]);
    assert_eq!(
        scene.resources.on_cpu(&Viewport::new(scene.instance.scene().size, SIZE, Fit::Cover)).unwrap().current().size(),
        UVec2::new(1921, 1080)
    );
    let sharp = scene.draw(SIZE, Fit::Center);
    assert!(sharp[(80, 20)][0].abs_diff(sharp[(81, 20)][0]) > 240);
}

#[test]
fn a_lost_device_is_made_again_and_so_is_all_that_was_on_it() {
    let gpus = DeviceProvider::default();
    let files = folder(&[("scene.json", &scene(json!([solid(json!({"color": "0 1 0"}))])))]);
    let TestScene { instance, mut resources } =
        TestScene::open(files.path(), &Default::default(), Default::default(), &gpus);
    let lost = gpus.get().unwrap();
    lost.device.destroy();
    assert!(!lost.is_busy() && !lost.is_usable());
    let viewport = Viewport::new(instance.draw_list().size, SIZE, Fit::Cover);
    assert_eq!(resources.draw_still(&gpus, instance.draw_list(), &viewport).unwrap()[(9, 9)].0, [0, 255, 0, 255]);
}
