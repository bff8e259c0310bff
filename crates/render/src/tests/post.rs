//! Framing and colour must give the same picture on the CPU and on the GPU, and whether or not frames are reused.

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use serde_json::json;
use walld_base::noise::Random;
use walld_base::options::{ADJUSTMENT_KEYS, Fit, Framing, Transition, TransitionKind};
use walld_fixtures::{animated, png, solid};

use super::support::{
    BLACK, BLUE, GPUS, GREEN, RED, SIZE, TestScene, assert_near, damaged_pixels, max_difference, new_renderer,
};
use crate::{OutgoingFrame, Reuse, Span, Viewport};

const WHITE: [u8; 4] = [255; 4];
const SIDE: u32 = 40;

/// Takes words such as `zoom=2`.
fn framing(fit: Fit, words: &str) -> Framing {
    Framing::from(fit).adjusted(words.split_whitespace().map(|word| {
        let (name, text) = word.split_once('=').unwrap();
        ADJUSTMENT_KEYS.iter().find(|key| key.name == name).unwrap().parse(text).unwrap()
    }))
}

/// Returns the picture as a file by itself, which the CPU draws, and as a scene with `more` objects.
fn both_ways(picture: &RgbaImage, more: &[serde_json::Value]) -> [TestScene; 2] {
    let general = json!({"orthogonalprojection": {"width": SIDE, "height": SIDE}, "bloom": false});
    let objects =
        [&[json!({"image": "a.png", "size": [SIDE, SIDE], "origin": [SIDE / 2, SIDE / 2, 0]})], more].concat();
    let scene = json!({"general": general, "objects": objects}).to_string();
    let scenes = ["a.png", "scene.json"]
        .map(|entry| TestScene::load(&[("a.png", &png(picture)), ("scene.json", scene.as_bytes())], entry));
    assert!(scenes[0].resources.is_software() && !scenes[1].resources.is_software());
    scenes
}

fn draw(scene: &mut TestScene, viewport: &Viewport) -> RgbaImage {
    scene.instance.update_draw_list_exactly();
    scene.resources.draw_still(&GPUS, scene.instance.draw_list(), viewport).unwrap()
}

fn viewport(framing: Framing) -> Viewport {
    Viewport::new(Some(Vec2::splat(SIDE as f32)), SIZE, framing)
}

/// Red and green lie above blue and white.
fn quarters() -> RgbaImage {
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        Rgba([[RED, GREEN], [BLUE, WHITE]][(2 * y / SIDE) as usize][(2 * x / SIDE) as usize])
    })
}

#[test]
fn each_option_moves_or_colours_the_pixels_as_css_would() {
    let mut scenes = both_ways(&quarters(), &[]);
    for (fit, words, (x, y), expected) in [
        (Fit::Cover, "position=top", (10, 70), RED),
        (Fit::Cover, "position=bottom", (10, 20), BLUE),
        (Fit::Cover, "position=bottom-right zoom=2", (10, 10), WHITE),
        (Fit::Contain, "position=left flip=horizontal", (10, 10), GREEN),
        (Fit::Contain, "position=left flip=both", (80, 80), RED),
        (Fit::Cover, "position=top flip=vertical", (10, 70), BLUE),
        (Fit::Contain, "fill=#123456 brightness=0", (10, 10), [0x12, 0x34, 0x56, 255]),
        (Fit::Contain, "fill=blur", (2, 2), RED),
        (Fit::Contain, "fill=blur flip=vertical", (157, 2), WHITE),
        (Fit::Center, "blur=5", (59, 45), BLACK),
        (Fit::Tile, "", (139, 80), RED),
        (Fit::Tile, "position=right", (140, 79), WHITE),
        (Fit::Tile, "zoom=2 flip=horizontal", (90, 85), GREEN),
        (Fit::Cover, "filter=nearest", (79, 44), RED),
        (Fit::Cover, "filter=nearest", (80, 45), WHITE),
        (Fit::Cover, "brightness=0.5", (10, 10), [128, 0, 0, 255]),
        (Fit::Cover, "contrast=0.5", (10, 10), [191, 64, 64, 255]),
        (Fit::Cover, "saturation=0", (10, 10), [54, 54, 54, 255]),
        (Fit::Cover, "hue=180", (10, 10), [0, 109, 109, 255]),
        (Fit::Cover, "hue=90", (10, 10), [0, 91, 0, 255]),
    ] {
        for scene in &mut scenes {
            let pixel = draw(scene, &viewport(framing(fit, words)))[(x, y)];
            assert!(pixel.0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{fit:?} {words}: {pixel:?}");
        }
    }
}

#[test]
fn a_blur_has_the_standard_deviation_that_was_asked_for() {
    let halves = RgbaImage::from_fn(SIDE, SIDE, |x, _| Rgba(if 2 * x < SIDE { BLACK } else { WHITE }));
    for scene in &mut both_ways(&halves, &[]) {
        for deviation in [3, 10, 20] {
            let frame = draw(scene, &viewport(framing(Fit::Cover, &format!("blur={deviation}"))));
            // One deviation from an edge, 84% of a normal distribution lies on the near side.
            let level = u32::from(frame[(79 + deviation, 45)][0]) + u32::from(frame[(80 + deviation, 45)][0]);
            assert!((level / 2).abs_diff(213) <= 7, "{deviation}: {}", level / 2);
        }
    }
}

#[test]
fn the_outputs_of_a_span_show_the_halves_of_one_picture() {
    let span = |x| Span { total_size: SIZE, corner: Vec2::X * x, size: Vec2::new(80.0, 90.0) };
    for scene in &mut both_ways(&quarters(), &[]) {
        for (fit, words) in
            [(Fit::Tile, "flip=both zoom=1.5 filter=nearest"), (Fit::Center, "position=left flip=horizontal fill=blur")]
        {
            let whole = draw(scene, &viewport(framing(fit, words)));
            let right =
                Viewport::for_span(Some(Vec2::splat(SIDE as f32)), UVec2::new(80, 90), framing(fit, words), span(80.0));
            for (x, y, pixel) in draw(scene, &right).enumerate_pixels() {
                assert_near(*pixel, whole[(80 + x, y)].0);
            }
        }
    }
}

fn random_framing(random: &mut Random) -> Framing {
    let choices = "position=20,90 zoom=0.6 zoom=1.7 flip=horizontal flip=both fill=blur fill=#804020 filter=nearest \
        brightness=1.3 contrast=0.7 saturation=2 hue=40 blur=2 blur=9";
    let words: Vec<_> = choices.split(' ').filter(|_| random.next_u32().is_multiple_of(4)).collect();
    let fits = [Fit::Cover, Fit::Contain, Fit::Stretch, Fit::Center, Fit::Tile];
    framing(fits[random.next_u32() as usize % fits.len()], &words.join(" "))
}

#[test]
fn the_cpu_and_the_gpu_agree_on_any_framing() {
    let gradient = RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba([60 + 3 * x as u8, 60 + 3 * y as u8, 120, 255]));
    let mut scenes = both_ways(&gradient, &[]);
    for seed in 0..60 {
        let framing = random_framing(&mut Random::new(seed));
        let [on_cpu, on_gpu] = scenes.each_mut().map(|scene| draw(scene, &viewport(framing)));
        let total: u32 = on_cpu.iter().zip(on_gpu.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        assert!(total as usize <= 2 * on_cpu.len(), "{}: {framing:?}", total as f32 / on_cpu.len() as f32);
    }
}

#[test]
fn no_change_of_framing_leaves_a_stale_pixel() {
    let mover = solid(json!({"size": "4 4", "origin": animated(json!("0 20 0"), &[(0, 2.0), (30, 38.0)], json!({}))}));
    let [_, mut scene] = both_ways(&quarters(), &[mover]);
    let [mut reused, mut whole] = [Reuse::On, Reuse::Off].map(|reuse| new_renderer(SIZE, reuse));
    let random = &mut Random::new(1);
    let last = [Fit::Cover.into(), framing(Fit::Contain, "flip=both hue=90")];
    for framing in std::iter::repeat_with(|| random_framing(random)).take(25).chain(last) {
        for _ in 0..3 {
            scene.instance.tick(0.1, 0.0);
            scene.instance.update_draw_list_exactly();
            scene.draw_with(&mut reused, &viewport(framing));
            scene.draw_with(&mut whole, &viewport(framing));
            assert!(max_difference(&reused, &whole) <= 3, "{framing:?}");
        }
    }
    assert!((1..400).contains(&damaged_pixels(&reused)));
}

#[test]
fn each_transition_uncovers_its_own_side_first_on_the_cpu_and_the_gpu() {
    use TransitionKind::{Bottom, Center, Grow, Left, Outer, Right, Top, Wave, Wipe};
    let [_, mut white] = both_ways(&RgbaImage::from_pixel(SIDE, SIDE, Rgba(WHITE)), &[]);
    let viewport = viewport(Fit::Cover.into());
    let new = draw(&mut white, &viewport);
    let (left, right, top, bottom, middle) = ((5, 45), (154, 45), (80, 3), (80, 86), (80, 45));
    for (transition, first, last) in [
        (Left.into(), left, right),
        (Right.into(), right, left),
        (Top.into(), top, bottom),
        (Bottom.into(), bottom, top),
        (Transition { angle: 45.0, ..Wipe.into() }, (154, 3), (5, 86)),
        (Transition { angle: 0.0, ..Wave.into() }, right, left),
        (Center.into(), middle, left),
        (Transition { position: Vec2::new(0.0, 0.5).into(), ..Grow.into() }, left, right),
        (Outer.into(), left, middle),
    ] {
        let mut outgoing = OutgoingFrame::new(RgbaImage::from_pixel(1, 1, Rgba(BLACK)), transition);
        for (progress, expected) in [(0.0, [BLACK; 2]), (0.5, [WHITE, BLACK]), (1.0, [WHITE; 2])] {
            outgoing.progress = progress;
            let mut renderer = new_renderer(SIZE, Reuse::On);
            let resources = white.resources.on_gpu(&GPUS).unwrap();
            renderer.draw(resources, white.instance.draw_list(), &viewport, Some(&mut outgoing)).unwrap();
            let (on_cpu, on_gpu) = (outgoing.composite_over(&new, SIZE), renderer.read().unwrap());
            assert_eq!([on_cpu[first].0, on_cpu[last].0], expected, "{transition:?}");
            assert!(on_cpu.iter().zip(on_gpu.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{transition:?}");
        }
    }
}
