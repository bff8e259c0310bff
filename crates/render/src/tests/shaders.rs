//! Shader layers in WGSL and GLSL: their language, their uniforms and their buffers.

use glam::{UVec2, Vec2};
use image::RgbaImage;
use serde_json::json;
use walld_base::options::Fit;
use walld_fixtures::{folder, png, scene, solid};
use walld_runtime::script::PointerEvent;
use walld_scene::ImportOptions;
use walld_scene::properties::PropertyValue;

use super::support::{BLACK, BLUE, GPUS, GREEN, RED, SIZE, TestScene, assert_near};
use crate::{OffscreenRenderer, Reuse, Viewport};

const TICK: f64 = 1.0 / 32.0;

/// Returns a WGSL shader whose colour is `value`.
fn background(value: &str) -> Vec<u8> {
    format!("fn background(pos: vec2f) -> vec4f {{ return vec4f({value}); }}").into()
}

/// Returns a GLSL shader whose colour is `value`.
fn main_image(value: &str) -> Vec<u8> {
    format!("void mainImage(out vec4 color, vec2 pos) {{ color = vec4({value}); }}").into()
}

#[test]
fn glsl_means_what_its_specification_says() {
    let text = include_str!("language.glsl");
    let row = TestScene::load(&[("a.glsl", text.as_bytes())], "a.glsl").draw(UVec2::new(128, 1), Fit::Cover);
    for (number, line) in (1..).zip(text.lines()) {
        assert_eq!(row[(number, 0)].0, if line.starts_with("    CHECK(") { GREEN } else { BLACK }, "{line}");
    }
}

#[test]
fn pos_starts_at_the_top_left_and_alpha_shows_the_backdrop() {
    let shader = background("floor(pos) / 255.0, u.resolution.y / 255.0, step(pos.x, 100.0)");
    let frame = TestScene::load(&[("a.wgsl", &shader)], "a.wgsl").draw(SIZE, Fit::Contain);
    assert_eq!((frame[(3, 70)].0, frame[(120, 0)].0), ([3, 70, 90, 255], [0x1a, 0x1b, 0x26, 255]));

    let upright =
        TestScene::load(&[("a.glsl", &main_image("floor(pos) / 255., 0, 0"))], "a.glsl").draw(SIZE, Fit::Cover);
    assert_eq!(upright[(3, 70)].0, [3, 19, 0, 255]);
}

#[test]
fn cycle_keeps_its_precision_for_five_days() {
    let periods = [0.01, 0.3, 8.0, 27.0, 43.2, 1000.0, 432_000.0_f32];
    let shader = background(&format!(
        "fract(cycle(array({})[u32(pos.x)]) * vec3f(1.0, 256.0, 0.0)), 1.0",
        periods.map(|period| format!("{period:?}")).join(", ")
    ));
    let mut scene = TestScene::load(&[("a.wgsl", &shader)], "a.wgsl");
    for time in [0.1234, 10.0017, 431_000.013_7, 431_999.903_1] {
        scene.instance.start_at(time, 1.0);
        let row = scene.draw(UVec2::new(periods.len() as u32, 1), Fit::Cover);
        for (pixel, period) in row.pixels().zip(periods) {
            let level = |scale: f64| ((time / f64::from(period) * scale).fract() * 255.0).round() as u8;
            assert_near(*pixel, [level(1.0), level(256.0), 0, 255]);
        }
    }
}

#[test]
fn a_shader_layer_lies_among_the_others() {
    let objects = json!([
        {"shader": "fill.wgsl"},
        solid(json!({"size": "20 90", "color": "0 1 0"})),
        {"shader": "card.wgsl", "size": "40 20", "origin": "80 45 0", "angles": "0 0 1.5707964", "alpha": 0.5},
    ]);
    let card = background("select(vec3f(0.0), vec3f(1.0), pos.x < u.resolution.x / 2.0 && u.resolution.y > 39.0), 1.0");
    let mut scene = TestScene::load(
        &[("scene.json", &scene(objects)), ("fill.wgsl", &background("0.0, 0.0, 1.0, 1.0")), ("card.wgsl", &card)],
        "",
    );
    let frame = scene.draw(UVec2::new(320, 200), Fit::Contain);
    assert_eq!([(5, 5), (5, 15), (160, 15)].map(|at| frame[at].0), [BLACK, BLUE, GREEN]);
    // A quarter turn puts the card's left half at the bottom.
    assert_near(frame[(160, 120)], [128, 255, 128, 255]);
    assert_near(frame[(160, 80)], [0, 128, 0, 255]);
    assert_eq!((scene.instance.scene().gaps.len(), scene.instance.is_animated()), (0, false));
}

#[test]
fn properties_reach_both_languages() {
    let properties = json!({
        "not a name": {"type": "slider"},
        "tint": {"type": "color", "value": "1 0 0"},
        "lit": {"type": "bool", "value": true},
        "mode": {"type": "combo", "value": "b", "options": [{"value": "a"}, {"value": "b"}]},
    });
    let glsl = [
        &b"uniform vec3 tint; uniform bool lit; uniform int mode; uniform float lost;"[..],
        &main_image("lit ? tint * mode : vec3(0), lost"),
    ]
    .concat();
    for (file, shader, gaps) in
        [("a.wgsl", background("select(vec3f(), props.tint * props.mode, props.lit), 1.0"), 0), ("a.glsl", glsl, 1)]
    {
        let project = json!({"file": file, "general": {"properties": properties}}).to_string();
        let mut scene = TestScene::load(&[("project.json", project.as_bytes()), (file, &shader)], "");
        assert_eq!((scene.draw(SIZE, Fit::Cover)[(9, 9)].0, scene.instance.scene().gaps.len()), (RED, gaps));
        let mut values = scene.instance.properties().to_vec();
        values[1] = PropertyValue::Color([0.0, 0.0, 1.0]);
        scene.instance.set_properties(&values, 0.0);
        scene.instance.tick(TICK, 1.0);
        assert_eq!(scene.draw(SIZE, Fit::Cover)[(9, 9)].0, BLUE);
    }
}

#[test]
fn the_pointer_comes_in_the_pixels_of_pos() {
    let mut wgsl = TestScene::load(&[("a.wgsl", &background("u.pointer / 255.0, 0.0, 1.0"))], "a.wgsl");
    let mut glsl = TestScene::load(&[("a.glsl", &main_image("iMouse.xy / 255., iMouse.z / 255. + .5, 1"))], "a.glsl");
    let mut after = |events: &[PointerEvent]| {
        [&mut wgsl, &mut glsl].map(|scene| {
            for &event in events {
                scene.instance.handle_pointer(event);
            }
            assert!(scene.instance.uses_pointer() && !scene.instance.is_animated());
            scene.draw(SIZE, Fit::Cover)[(0, 0)]
        })
    };
    assert_near(after(&[])[0], [80, 45, 0, 255]);
    let pressed =
        after(&[PointerEvent::Moved { point: Vec2::new(0.25, 0.1), pixel: Vec2::ZERO }, PointerEvent::Pressed]);
    assert_near(pressed[0], [40, 9, 0, 255]);
    assert_near(pressed[1], [40, 81, 168, 255]);
    assert_near(after(&[PointerEvent::Released])[1], [40, 81, 88, 255]);
}

#[test]
fn a_channel_stands_upright_unless_told_not_to() {
    let image = png(&RgbaImage::from_fn(1, 2, |_, y| if y == 0 { [255, 0, 0, 0] } else { BLUE }.into()));
    let project = br#"{"file": "a.glsl", "walld": {"channels": [null, {"source": "a.png", "filter": "nearest"},
        {"source": "A.PNG", "vflip": false, "wrap": "clamp"}], "idle": "never"}}"#;
    let shader =
        main_image("pos.x < 80. ? texture(iChannel1, pos / iResolution.xy) : texture(iChannel2, pos / iResolution.xy)");
    let mut scene = TestScene::load(&[("project.json", project), ("a.glsl", &shader), ("a.png", &image)], "");
    let frame = scene.draw(SIZE, Fit::Cover);
    assert_eq!([(9, 40), (9, 50), (99, 0), (99, 89)].map(|at| frame[at].0), [RED, BLUE, BLUE, RED]);
    assert_eq!(scene.instance.scene().hints[0].message, "idle must be \"freeze\" or \"fade\", not \"never\"");
}

#[test]
fn buffers_hold_floats_and_build_on_the_last_frame() {
    let files = [
        ("common.glsl", &b"#define AT(channel) texelFetch(channel, ivec2(pos), 0)"[..]),
        (
            "buffer-a.glsl",
            &main_image("iFrame == 0 ? -1000. : AT(iChannel0).x + 1., AT(iChannel0).y + iTimeDelta, pos.y, 0"),
        ),
        ("Buffer-C.glsl", &main_image("AT(iChannel0) + vec4(1000, 0, -.5, 0)")),
        ("image.glsl", &main_image("AT(iChannel2).xyz / vec3(255, 1, 255), 1")),
    ];
    let TestScene { mut instance, mut resources } = TestScene::load(&files, "");
    let mut renderer = OffscreenRenderer::new(&mut resources, &GPUS, Viewport::new(None, SIZE, Fit::Cover), Reuse::On);
    for _ in 0..10 {
        renderer.draw(instance.draw_list()).unwrap();
        instance.tick(TICK, 0.0);
        instance.update_draw_list();
    }
    let seconds = 1.0 / 60.0 + 10.0 * TICK;
    assert_near(renderer.finish(instance.draw_list()).unwrap()[(5, 9)], [10, (seconds * 255.0) as u8, 80, 255]);

    let folder = folder(&files);
    let options = ImportOptions { memory_budget: 100_000, ..Default::default() };
    let TestScene { instance, mut resources } = TestScene::open(folder.path(), &options, Default::default(), &GPUS);
    let refusal =
        resources.draw_still(&GPUS, instance.draw_list(), &Viewport::new(None, SIZE, Fit::Cover)).unwrap_err();
    assert!(refusal.to_string().contains("memory_budget"), "{refusal}");
}
