//! These use the machine's fonts, which `scripts/test` installs.

use std::sync::Arc;

use cosmic_text::fontdb::{Database, Family, Query};
use serde_json::{Value, json};
use walld_fixtures::scene;

use super::layout::Metrics;
use super::*;
use crate::Fill;
use crate::tests::{items, world_of};

/// Every advance is 1233/2048 em, the ascender 1901 and the descender 483.
const FAMILY: &str = "DejaVu Sans Mono";
/// At an em of 100.
const ADVANCE: f32 = 60.0;
const LINE: f32 = 116.0;

fn world(fields: Value) -> SceneState {
    let mut system = Database::new();
    system.load_system_fonts();
    let id = system
        .query(&Query { families: &[Family::Name(FAMILY)], ..Query::default() })
        .expect("scripts/test installs it");
    let font = system.with_face_data(id, |bytes, _| bytes.to_vec()).unwrap();
    let mut object = json!({"origin": "80 45 0", "font": "fonts/own.ttf", "pointsize": 24, "size": "1 1"});
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    world_of(&[("scene.json", &scene(json!([object]))), ("fonts/own.ttf", &font), ("fonts/bad.ttf", b"no font")])
}

fn lettering(world: &mut SceneState) -> Arc<TextImage> {
    let Fill::Text(lettering) = &items(world)[0].fill else { panic!("it is no text") };
    lettering.clone()
}

fn bounds(fields: Value) -> Area {
    lettering(&mut world(fields)).bounds
}

#[test]
fn noto_sans_at_64_points_has_the_measured_metrics() {
    assert_eq!(
        Metrics::new([1069, -293, 0], 1000, 64.0 * UNITS_PER_POINT),
        Metrics { ascent: 286.0, descent: -79.0, line: 363.0 }
    );
}

#[test]
fn advances_are_floored_and_the_block_is_aligned_on_the_origin() {
    let [one, many] = ["H", "HHHHHHHHHHH"].map(|text| bounds(json!({"text": text, "spacing": "2 0"})).size);
    assert_eq!(((many.x - one.x).round(), one.y), (10.0 * (ADVANCE + 2.0), 93.0 + 24.0));
    let placed =
        |across, down| bounds(json!({"text": "H\nH", "horizontalalign": across, "verticalalign": down})).top_left;
    assert_eq!(placed("left", "top"), Vec2::ZERO);
    assert_eq!(placed("Right", "bottom"), Vec2::new(-one.x, 24.0 + LINE + 93.0));
    assert_eq!(placed("center", "center"), Vec2::new(-one.x, 93.0 + LINE) / 2.0);
}

#[test]
fn it_wraps_at_words_and_ends_dropped_rows_with_an_ellipsis() {
    let wrapped = json!({"text": "aa bb cc dddddddd", "limitwidth": true, "maxwidth": 310});
    let pictures = |mut fields: Value, more: Value, text: &str| {
        fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        [fields, json!({"text": text})].map(|fields| lettering(&mut world(fields)).picture.clone())
    };
    let [found, expected] = pictures(wrapped.clone(), json!({}), "aa bb\ncc\nddddd\nddd");
    assert!(found == expected);
    let [found, expected] =
        pictures(wrapped, json!({"limitrows": true, "maxrows": 2, "limituseellipsis": true}), "aa bb\ncc…");
    assert!(found == expected);
}

#[test]
fn a_background_pads_the_box_and_an_outline_and_a_shadow_lie_under_the_glyphs() {
    let bare = bounds(json!({"text": "I"}));
    let fields = json!({"text": "I", "color": "1 0 0", "padding": 20, "opaquebackground": true, "backgroundcolor": "0 0 1",
        "outline": true, "outlinecolor": "0 1 0", "dropshadow": true, "dropshadowsize": 0, "dropshadowoffset": "9 0"});
    let lettering = lettering(&mut world(fields));
    assert!((lettering.bounds.size - bare.size).abs_diff_eq(Vec2::splat(41.0), 1.0));
    let row = lettering.picture.rows().nth(lettering.picture.height() as usize / 2).unwrap();
    let mut colors: Vec<_> =
        row.map(|pixel| pixel.0).filter(|pixel| pixel.iter().all(|level| level % 255 == 0)).collect();
    colors.dedup();
    let (red, green, blue) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]);
    assert_eq!(colors, [blue, green, red, green, [0, 0, 0, 255], blue]);
}

#[test]
fn it_is_laid_out_again_only_when_it_changes() {
    let mut world = world(json!({"text": "12:34"}));
    let (first, layer) = (lettering(&mut world), world.scene.layers[0].owner);
    world.set(world.scene.find_slot(layer, "color").unwrap(), SlotValue::Numbers([1.0, 0.0, 0.0, 0.0]));
    assert!(Arc::ptr_eq(&first, &lettering(&mut world)) && !world.can_change());
    world.set(world.scene.find_slot(layer, "text").unwrap(), SlotValue::Text("12:35".into()));
    assert!(first.picture != lettering(&mut world).picture);
    assert_eq!(world.slots.numbers(world.scene.layers[0].slot(Field::Size))[1], 117.0);
}

#[test]
fn another_font_supplies_missing_glyphs_and_stands_in_for_a_missing_font() {
    let [first, second] = ["漢", "字"].map(|text| lettering(&mut world(json!({"text": text}))).picture.clone());
    assert!(first != second, "both are the box for a missing glyph");
    for (font, gaps) in
        [("systemfont_consolas", 0), ("fonts/Monofur-PK7og.ttf", 0), ("fonts/gone.ttf", 1), ("fonts/bad.ttf", 1)]
    {
        let mut world = world(json!({"text": "a\u{5d0}\r\u{2029}b", "font": font}));
        assert!(
            world.scene.gaps.len() == gaps && lettering(&mut world).picture.pixels().any(|pixel| pixel[3] == 255),
            "{font}"
        );
    }
}

#[test]
fn a_huge_text_keeps_its_size_and_loses_sharpness() {
    let lettering = lettering(&mut world(json!({"text": "W".repeat(50_000), "pointsize": 999})));
    assert!(lettering.picture.width() <= 8193 && lettering.bounds.size.x > 6e6);
}
