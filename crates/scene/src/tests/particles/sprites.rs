//! Tests of the sprites that each renderer makes.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, vec2};
use serde_json::{Value, json};
use walld_fixtures::{PARTICLE_MATERIAL, particles, scene};

use super::{assert_near, exactly, first_sprites, load_system, run};
use crate::tests::load_files;

#[test]
fn a_sprite_rotates_clockwise_and_a_sprite_trail_points_along_the_velocity() {
    let corners = |file| {
        let mut state = load_system(file);
        run(&mut state, 1);
        first_sprites(&mut state)[0].corners.map(Vec2::round)
    };
    let with_top_to_the_right = |half_height: f32| {
        let top = 80.0 + half_height;
        let bottom = 80.0 - half_height;
        [vec2(top, 40.0), vec2(top, 50.0), vec2(bottom, 40.0), vec2(bottom, 50.0)]
    };
    assert_eq!(corners(json!({"initializer": [exactly("rotationrandom", FRAC_PI_2)]})), with_top_to_the_right(5.0));
    assert_eq!(
        corners(json!({"initializer": [exactly("velocityrandom", "60 0 0")], "renderer": [{"name": "spritetrail"}]})),
        with_top_to_the_right(15.0)
    );
}

#[test]
fn ropes_join_the_particles_and_rope_trails_reach_back_for_their_length() {
    // Returns the number of sprites, and the x of the ribbon's head and tail.
    let ribbon = |renderer: Value, rate| {
        let mut state = load_system(json!({
            "emitter": [{"name": "sphererandom", "distancemax": 0, "rate": rate, "instantaneous": 1}],
            "initializer": [exactly("velocityrandom", "20 0 0")],
            "operator": [{"name": "movement"}],
            "renderer": [renderer],
        }));
        run(&mut state, 80);
        let sprites = first_sprites(&mut state);
        let first = sprites[0];
        let last = sprites[sprites.len() - 1];
        assert_eq!(first.corners[0].distance(first.corners[1]).round(), 20.0);
        assert_eq!([first.v_range.x, last.v_range.y], [0.0, 1.0]);
        (sprites.len(), first.corners[0].x.round(), last.corners[2].x.round())
    };
    assert_eq!(ribbon(json!({"name": "rope", "subdivision": 2}), 2.2), (9, 84.0, 120.0));
    let (_, head, tail) = ribbon(json!({"name": "ropetrail", "length": 0.5}), 0.0);
    assert_eq!([head, tail], [120.0, 110.0]);
}

#[test]
fn a_sprite_sheet_plays_once_in_a_life_and_holds_its_last_frame() {
    let material = String::from_utf8_lossy(PARTICLE_MATERIAL.1).replace("util/white", "particle/debris/debris1");
    let frame = |file, ticks| {
        let mut state = load_files(&[
            ("scene.json", &scene(json!([{"particle": "p.json"}]))),
            ("p.json", &particles(file)),
            (PARTICLE_MATERIAL.0, material.as_bytes()),
        ]);
        run(&mut state, ticks);
        first_sprites(&mut state)[0].frame
    };
    let no_frame_blending = json!({"flags": 2});
    assert_near([frame(json!({}), 81), frame(no_frame_blending, 81), frame(json!({}), 390)], [1.6, 1.0, 7.0]);
}
