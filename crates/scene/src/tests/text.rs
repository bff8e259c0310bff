//! Tests of text layers. They use the machine's fonts, which `scripts/test` installs.

use std::sync::Arc;

use cosmic_text::fontdb::{Database, Family, Query};
use glam::Vec2;
use serde_json::{Value, json};
use walld_fixtures::scene;

use super::{draw_items, load_files, merged};
use crate::transform::LocalRect;
use crate::{Fill, LayerField, SceneState, SlotValue, TextImage};

/// In this font every advance is 1233/2048 em, the ascender is 1901/2048 em, and the descender is 483/2048 em.
const FAMILY: &str = "DejaVu Sans Mono";
// These hold at 24 points, which is an em of 100 units.
const ADVANCE: f32 = 60.0;
const LINE_HEIGHT: f32 = 116.0;

/// Loads a scene with one text layer, whose package contains [`FAMILY`].
fn load_text(fields: Value) -> SceneState {
    let mut database = Database::new();
    database.load_system_fonts();
    let query = Query { families: &[Family::Name(FAMILY)], ..Query::default() };
    let id = database.query(&query).expect("scripts/test installs the font");
    let font = database.with_face_data(id, |bytes, _| bytes.to_vec()).unwrap();
    let object = merged(json!({"origin": "80 45 0", "font": "fonts/own.ttf", "pointsize": 24, "size": "1 1"}), fields);
    load_files(&[("scene.json", &scene(json!([object]))), ("fonts/own.ttf", &font), ("fonts/bad.ttf", b"no font")])
}

fn text_image(state: &mut SceneState) -> Arc<TextImage> {
    let Fill::Text(text_image) = &draw_items(state)[0].fill else { panic!("the item is not a text") };
    text_image.clone()
}

fn rasterize(fields: Value) -> Arc<TextImage> {
    text_image(&mut load_text(fields))
}

fn bounds(fields: Value) -> LocalRect {
    rasterize(fields).bounds
}

#[test]
fn advances_are_floored_and_the_box_is_aligned_on_the_origin() {
    let [one, eleven] = ["H", "HHHHHHHHHHH"].map(|text| bounds(json!({"text": text, "spacing": "2 0"})).size);
    assert_eq!((eleven.x - one.x).round(), 10.0 * (ADVANCE + 2.0));
    assert_eq!(one.y, 93.0 + 24.0);

    let top_left = |horizontal, vertical| {
        bounds(json!({"text": "H\nH", "horizontalalign": horizontal, "verticalalign": vertical})).top_left
    };
    assert_eq!(top_left("left", "top"), Vec2::ZERO);
    assert_eq!(top_left("Right", "bottom"), Vec2::new(-one.x, 24.0 + LINE_HEIGHT + 93.0));
    assert_eq!(top_left("center", "center"), Vec2::new(-one.x, 93.0 + LINE_HEIGHT) / 2.0);
}

#[test]
fn text_wraps_at_words_and_ends_in_an_ellipsis_when_rows_are_dropped() {
    let wrapped = json!({"text": "aa bb cc dddddddd", "limitwidth": true, "maxwidth": 310});
    let truncated = merged(wrapped.clone(), json!({"limitrows": true, "maxrows": 2, "limituseellipsis": true}));
    // `assert_eq!` would print every pixel.
    assert!(rasterize(wrapped).image == rasterize(json!({"text": "aa bb\ncc\nddddd\nddd"})).image);
    assert!(rasterize(truncated).image == rasterize(json!({"text": "aa bb\ncc…"})).image);
}

#[test]
fn a_background_pads_the_box_and_an_outline_and_a_shadow_lie_under_the_glyphs() {
    let plain = bounds(json!({"text": "I"}));
    let decorated = rasterize(json!({
        "text": "I", "color": "1 0 0",
        "padding": 20, "opaquebackground": true, "backgroundcolor": "0 0 1",
        "outline": true, "outlinecolor": "0 1 0",
        "dropshadow": true, "dropshadowsize": 0, "dropshadowoffset": "9 0",
    }));
    assert!((decorated.bounds.size - plain.size).abs_diff_eq(Vec2::splat(41.0), 1.0));

    let middle_row = decorated.image.rows().nth(decorated.image.height() as usize / 2).unwrap();
    let is_pure = |color: &[u8; 4]| color.iter().all(|level| level % 255 == 0);
    let mut colors: Vec<_> = middle_row.map(|pixel| pixel.0).filter(is_pure).collect();
    colors.dedup();
    let red = [255, 0, 0, 255];
    let green = [0, 255, 0, 255];
    let blue = [0, 0, 255, 255];
    let black = [0, 0, 0, 255];
    assert_eq!(colors, [blue, green, red, green, black, blue]);
}

#[test]
fn text_is_rasterized_again_only_when_it_changes() {
    let mut state = load_text(json!({"text": "12:34"}));
    let first = text_image(&mut state);
    let node = state.scene.layers[0].node;

    state.set_slot(state.scene.find_slot(node, "color").unwrap(), SlotValue::Numbers([1.0, 0.0, 0.0, 0.0]));
    assert!(Arc::ptr_eq(&first, &text_image(&mut state)));
    assert!(!state.can_change());

    state.set_slot(state.scene.find_slot(node, "text").unwrap(), SlotValue::Text("12:35".into()));
    assert!(first.image != text_image(&mut state).image);
    assert_eq!(state.slots().numbers(state.scene.layers[0].slot(LayerField::Size))[1], 117.0);
}

#[test]
fn another_font_substitutes_for_missing_glyphs_and_for_a_missing_font() {
    let [first, second] = ["漢", "字"].map(|text| rasterize(json!({"text": text})));
    assert!(first.image != second.image, "both are the box for a missing glyph");
    for (font, gap_count) in
        [("systemfont_consolas", 0), ("fonts/Monofur-PK7og.ttf", 0), ("fonts/gone.ttf", 1), ("fonts/bad.ttf", 1)]
    {
        let mut state = load_text(json!({"text": "a\u{5d0}\r\u{2029}b", "font": font}));
        assert_eq!(state.scene.gaps.len(), gap_count, "{font}");
        assert!(text_image(&mut state).image.pixels().any(|pixel| pixel[3] == 255), "{font}");
    }
}

#[test]
fn a_huge_text_keeps_its_size_and_loses_sharpness() {
    let huge = rasterize(json!({"text": "W".repeat(50_000), "pointsize": 999}));
    assert!(huge.image.width() <= 8193);
    assert!(huge.bounds.size.x > 6e6);
}
