//! Light and the bloom of HDR scenes, against figures that follow from their formulas.

use glam::UVec2;
use image::RgbaImage;
use serde_json::{Value, json};
use walld_base::options::Fit;
use walld_fixtures::{MODEL, solid};

use super::support::{TestScene, assert_near};

/// The scene has 1920×1080 units, and this many pixels. One of them is centred on (965, 535).
const SIZE: UVec2 = UVec2::new(192, 108);

fn draw(mut general: Value, objects: Value, material: Value, size: UVec2) -> RgbaImage {
    general["orthogonalprojection"] = json!({"width": 1920, "height": 1080});
    let scene = json!({"general": general, "objects": objects}).to_string();
    let material = json!({"passes": [material]}).to_string();
    let mut scene =
        TestScene::load(&[("scene.json", scene.as_bytes()), MODEL, ("materials/a.json", material.as_bytes())], "");
    assert_eq!(scene.instance.scene().gaps, [""; 0]);
    scene.draw(size, Fit::Cover)
}

fn grey(value: f32) -> [u8; 4] {
    let level = (255.0 * value).round() as u8;
    [level, level, level, 255]
}

#[test]
fn a_point_light_gives_a_lit_image_its_known_colours_and_needs_a_budget() {
    let lit = |budget: u8| {
        let general = json!({"bloom": false, "ambientcolor": "0.3 0.3 0.3", "lightconfig": {"point": budget}});
        let objects = json!([
            {"image": MODEL.0, "origin": "960 540 0", "color": "0.5 0.5 0.5"},
            {"light": "lpoint", "origin": "965 535 250", "color": "1 1 1", "intensity": 10, "radius": 500},
        ]);
        let material = json!({"shader": "genericimage4", "textures": ["util/white"], "combos": {"LIGHTING": 1}});
        draw(general, objects, material, SIZE)
    };
    let image = lit(1);
    assert_near(image[(96, 54)], grey(0.565));
    assert_near(image[(121, 54)], grey(0.247));
    assert_near(image[(0, 0)], grey(0.15));
    assert_near(lit(0)[(96, 54)], grey(0.15));
}

/// The gain is 0.10522 at the defaults. White hides what an area gains, so this reads the gain from a channel of a
/// thousandth of the brightest, which a tint then multiplies by 500.
#[test]
fn a_flat_area_gains_its_known_share_of_hdr_bloom() {
    for (value, gain) in [(0.9, 0.0), (1.0, 0.196), (1.2, 1.571)] {
        let general = json!({"bloom": true, "hdr": true, "bloomtint": "0 500 0"});
        let layer = solid(json!({"origin": "960 540 0", "color": "1 0.001 0", "brightness": value}));
        let pixel = draw(general, json!([layer]), json!({}), UVec2::new(480, 270))[(240, 135)];
        let measured = (f32::from(pixel[1]) / 255.0 - 0.001 * value) / 0.5;
        // Each of the sixteen passes rounds to a half float, which some drivers do downwards.
        assert!((measured - gain).abs() <= 1.0 / 255.0 + 0.01 * gain, "{value}: {measured}");
    }
}
