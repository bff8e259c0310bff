//! What the presented frames and the screenshots hold.

use std::collections::BTreeSet;

use serde_json::json;
use walld_base::options::Transition;
use walld_fixtures::{animated, gif, scene, solid};

use super::*;
use crate::render_loop::testing::{OUTPUT_SIZE, flat_image};

fn one_second_fade() -> Transition {
    Transition { seconds: 1.0, ..TransitionKind::Fade.into() }
}

/// Returns a still GPU scene that is green on the left and blue on the right.
fn halves() -> Vec<u8> {
    let left = solid(json!({"id": 1, "color": "0 1 0", "origin": "40 45 0", "size": "80 90"}));
    let right = solid(json!({"id": 2, "color": "0 0 1", "origin": "120 45 0", "size": "80 90"}));
    scene(json!([left, right]))
}

fn image_of_halves() -> RgbaImage {
    let pixel = |x, _| if x < OUTPUT_SIZE.x / 2 { [0, 255, 0, 255].into() } else { [0, 0, 255, 255].into() };
    RgbaImage::from_fn(OUTPUT_SIZE.x, OUTPUT_SIZE.y, pixel)
}

#[test]
fn a_gpu_frame_is_read_back_and_outlives_the_gpu() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_file("scene.json", &halves(), &[LEFT]);
    let [drawn] = &rig.run(29.0)[..] else { panic!("a still scene is drawn once") };
    assert_eq!(*drawn.image, image_of_halves());
    assert_eq!((rig.holds_gpu(), rig.waits_for()), (true, Some("time to give the GPU back")));

    assert!(rig.run(2.0).is_empty());
    assert_eq!((rig.holds_gpu(), rig.waits_for()), (false, None));
    assert_eq!((rig.screenshot(LEFT).unwrap(), rig.holds_gpu()), (image_of_halves(), false));
}

#[test]
fn buffers_that_take_turns_each_get_all_that_they_have_missed() {
    let origin = animated(json!("0 45 0"), &[(0, 0.0), (20, 160.0)], json!({}));
    let mut rig = Rig::new(&[LEFT]);
    rig.simulation.display.unplug(LEFT);
    rig.simulation.display.plug(LEFT, OUTPUT_SIZE * 10);
    rig.show_file("scene.json", &scene(json!([solid(json!({"size": "10 10", "origin": origin}))])), &[LEFT]);
    rig.run(0.3);
    let presents = rig.run(1.0);
    assert!(presents.len() >= 29);
    for present in presents {
        let lit = present.image.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0);
        let columns: BTreeSet<_> = lit.map(|(x, ..)| x).collect();
        assert!((10..=11).contains(&columns.len()) && present.damage.area() < 1000, "{columns:?} {:?}", present.damage);
    }
}

#[test]
fn textures_that_were_never_drawn_are_released_too() {
    let mut rig = Rig::new(&[LEFT]);
    rig.simulation.hidden.insert(LEFT.into());
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    rig.show_file("scene.json", &halves(), &[LEFT]);
    assert!(rig.run(29.0).is_empty() && rig.holds_gpu());
    assert!(rig.run(2.0).is_empty() && !rig.holds_gpu());

    rig.simulation.hidden.clear();
    assert_eq!(*rig.run(1.0)[0].image, image_of_halves());
}

#[test]
fn mirrored_outputs_present_the_same_frames() {
    let mut rig = Rig::pulsing(&[LEFT, RIGHT]);
    let presents = rig.run(1.0);
    let colors = colors_on(LEFT, &presents);
    assert!(colors.len() >= 29 && colors.windows(2).all(|pair| pair[0] != pair[1]), "{colors:?}");
    assert_eq!(colors_on(RIGHT, &presents), colors);
}

#[test]
fn an_animated_image_presents_only_its_changes_and_needs_no_gpu() {
    let mut second = flat_image(RED);
    second[(OUTPUT_SIZE.x / 2, OUTPUT_SIZE.y / 2)] = [0, 0, 255, 255].into();
    let mut rig = Rig::new(&[LEFT]);
    rig.show_file("a.gif", &gif(&[flat_image(RED), second.clone()], 1000), &[LEFT]);
    let mut presents = rig.run(0.5);
    // The decoder runs in real time, so the second frame may come late.
    while rig.color(LEFT) != Some(BLUE) && rig.simulation.now < 60.0 {
        presents.extend(rig.run(0.1));
    }
    let last = presents.last().unwrap();
    assert_eq!((&*last.image, last.damage.area(), rig.holds_gpu()), (&second, 1, false));
}

#[test]
fn a_fade_passes_through_mixed_frames_and_then_rests() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    rig.show_color(BLUE, &[LEFT]);
    rig.output_plan(LEFT).transition = one_second_fade();
    let mut presents = rig.run(0.5);
    assert!(!rig.health(LEFT).is_presented);

    presents.extend(rig.run(0.7));
    let colors = colors_on(LEFT, &presents);
    assert_eq!((colors[0], colors[colors.len() - 1]), (RED, BLUE));
    assert!((30..=33).contains(&colors.len()) && colors.is_sorted_by_key(|color| color[2]), "{colors:?}");
    assert_eq!((rig.health(LEFT).is_presented, rig.waits_for()), (true, None));
}

#[test]
fn a_fade_into_a_gpu_scene_starts_from_what_was_on_screen() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    rig.show_file("scene.json", &halves(), &[LEFT]);
    rig.output_plan(LEFT).transition = one_second_fade();
    let presents = rig.run(1.2);
    let [red, _, blue] = center_color(&presents[presents.len() / 2].image);
    assert_eq!(*presents[0].image, flat_image(RED));
    assert!(red.abs_diff(blue) < 60, "{red} {blue}");
    assert_eq!(*presents[presents.len() - 1].image, image_of_halves());
}

#[test]
fn a_hidden_output_skips_the_transition() {
    let mut rig = Rig::new(&[LEFT]);
    rig.simulation.hidden.insert(LEFT.into());
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    rig.show_color(BLUE, &[LEFT]);
    rig.output_plan(LEFT).transition = one_second_fade();
    assert!(rig.run(0.1).is_empty() && rig.health(LEFT).is_presented);
    rig.simulation.hidden.clear();
    assert_eq!(colors_on(LEFT, &rig.run(2.0)), [BLUE]);
}

#[test]
fn a_screenshot_shows_the_new_scene_without_the_transition() {
    let mut rig = Rig::new(&[LEFT]);
    assert_eq!(rig.screenshot(LEFT).unwrap_err().to_string(), "nothing is on show on DP-1 yet");
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    assert_eq!(rig.screenshot(LEFT).unwrap(), flat_image(RED));

    rig.show_file("scene.json", &halves(), &[LEFT]);
    rig.output_plan(LEFT).transition = one_second_fade();
    rig.run(0.3);
    assert_eq!(rig.screenshot(LEFT).unwrap(), image_of_halves());
    assert!(rig.color(LEFT).unwrap()[0] > 100);
}
