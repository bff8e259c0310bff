//! Tests of emitters and initializers.

use glam::{Vec3, vec3};
use serde_json::{Value, json};
use walld_fixtures::{PARTICLE_MATERIAL, particles, png, scene};

use super::{TICK, assert_near, exactly, load_layer, load_system, run};
use crate::tests::{load_files, merged};

#[test]
fn emitters_keep_their_rate_their_times_and_their_limits() {
    let periodic = json!({
        "flags": 4, "rate": 99, "maxtoemitperperiod": 3, "instantaneous": 1,
        "minperiodicduration": 0.5, "maxperiodicduration": 0.5, "minperiodicdelay": 1, "maxperiodicdelay": 1,
    });
    for (fields, count_after_four_seconds) in [
        (json!({"rate": 10.1}), 40),
        (json!({"rate": 10.1, "instantaneous": 5}), 40),
        (json!({"rate": 10.2, "delay": 1, "duration": 2}), 20),
        (json!({"rate": 999, "flags": 2}), 160),
        (json!({"rate": 999}), 1000),
        (json!({"rate": 999, "audioprocessingmode": 3}), 0),
        (periodic, 12),
    ] {
        let emitter = merged(fields, json!({"name": "sphererandom"}));
        let mut state = load_layer(json!({"emitter": [emitter]}), json!({}), json!({}));
        assert_eq!(run(&mut state, 160).len(), count_after_four_seconds, "{emitter}");
    }
}

#[test]
fn emitters_fill_their_shapes_and_launch_particles_outwards() {
    let emitted_by = |emitter: Value| run(&mut load_system(json!({"emitter": [emitter]})), 1);
    let half_ring = emitted_by(json!({
        "name": "sphererandom", "instantaneous": 200,
        "distancemin": 30, "distancemax": 50, "sign": "0 1 0", "speedmin": 7, "speedmax": 7,
    }));
    for particle in &half_ring {
        assert!((29.9..50.1).contains(&particle.position.length()));
        assert!(particle.position.y >= 0.0);
        assert_eq!(particle.position.z, 0.0);
        assert_near(particle.velocity, particle.position.normalize() * 7.0);
    }

    let in_box = emitted_by(json!({"name": "boxrandom", "instantaneous": 200, "distancemax": "10 2 5"}));
    let extent = in_box.iter().fold(Vec3::ZERO, |max, particle| max.max(particle.position.abs()));
    assert_near(extent.round(), [10.0, 2.0, 0.0]);
}

#[test]
fn an_image_emitter_takes_the_positions_and_colours_of_a_layers_opaque_texels() {
    let image = png(&image::RgbaImage::from_fn(8, 4, |x, _| [0, 255, 0, if x < 4 { 9 } else { 255 }].into()));
    let objects = json!([
        {"particle": "p.json", "origin": "10 10 0", "dependencies": [{"type": "emitterimage", "index": 0, "id": 2}]},
        {"id": 2, "image": "a.png", "origin": "50 30 0", "scale": "10 1 1"},
    ]);
    let file = particles(json!({"emitter": [{"name": "layerimage", "instantaneous": 9}]}));
    let mut state =
        load_files(&[("scene.json", &scene(objects)), ("p.json", &file), ("a.png", &image), PARTICLE_MATERIAL]);
    let emitted: Vec<_> =
        run(&mut state, 1).iter().map(|particle| (particle.position, particle.attributes.color)).collect();
    assert_eq!(emitted, [(vec3(60.0, 20.0, 0.0), Vec3::Y); 9]);
}

#[test]
fn initializers_set_and_overrides_scale_what_a_particle_is_born_with() {
    let initializers = [
        exactly("colorrandom", "255 51 0"),
        exactly("alpharandom", 0.5),
        exactly("velocityrandom", "1 2 3"),
        exactly("rotationrandom", 2),
    ];
    let overrides = json!({"instanceoverride": {"size": 3, "alpha": 0.5, "lifetime": 2, "speed": 2, "rate": 4}});
    let particle = run(&mut load_layer(json!({"initializer": initializers}), json!({}), overrides.clone()), 2)[0];
    assert_near(particle.attributes.color, [1.0, 0.2, 0.0]);
    assert_near([particle.attributes.size, particle.attributes.alpha, particle.lifetime], [30.0, 0.25, 20.0]);
    assert_near(particle.velocity, [2.0, 4.0, 6.0]);
    assert_near([particle.rotation.x, particle.rotation.z, particle.age], [0.0, 2.0, 4.0 * TICK]);

    let ignores_size_override = json!({"flags": 128});
    assert_eq!(run(&mut load_layer(ignores_size_override, json!({}), overrides), 1)[0].attributes.size, 10.0);
}

#[test]
fn the_colour_override_shifts_the_hue_or_replaces_a_missing_colour() {
    let color = |initializers: Value| {
        let overrides = json!({"instanceoverride": {"colorn": "0 1 0"}});
        run(&mut load_layer(json!({"initializer": initializers}), json!({}), overrides), 1)[0].attributes.color
    };
    assert_near(color(json!([exactly("colorrandom", "255 0 0")])), Vec3::Y);
    assert_near(color(json!([])), Vec3::Y);
}

#[test]
fn sequences_place_particles_around_and_between_control_points() {
    let positions = |initializer: Value| -> Vec<_> {
        let mut state = load_system(json!({
            "emitter": [{"name": "boxrandom", "origin": "5 0 0", "distancemax": 0, "rate": 0, "instantaneous": 4}],
            "initializer": [initializer],
            "controlpoint": [null, {"offset": "30 0 0"}],
        }));
        run(&mut state, 1).iter().map(|particle| particle.position.truncate().round().to_array()).collect()
    };
    assert_eq!(
        positions(json!({"name": "mapsequencearoundcontrolpoint", "count": 4})),
        [[0.0, 5.0], [5.0, 0.0], [0.0, -5.0], [-5.0, 0.0]]
    );
    let between =
        |behavior| positions(json!({"name": "mapsequencebetweencontrolpoints", "count": 3, "limitbehavior": behavior}));
    assert_eq!(between("repeat"), [[0.0, 0.0], [15.0, 0.0], [30.0, 0.0], [0.0, 0.0]]);
    assert_eq!(between("mirror")[3][0], 15.0);
}
