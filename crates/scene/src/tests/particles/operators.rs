//! Tests of operators.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use serde_json::{Value, json};
use walld_fixtures::{MdlFile, MeshFile, PARTICLE_MATERIAL, particles, scene};

use super::{TICK, assert_near, exactly, load_system, run};
use crate::particles::Particle;
use crate::tests::load_files;

/// Runs an operator on one particle that starts 100 to the right of the origin, moving up at a speed of 40.
fn after_operator(operator: Value, ticks: usize) -> Particle {
    let mut state = load_system(json!({
        "emitter": [{"name": "boxrandom", "origin": "100 0 0", "distancemax": 0, "rate": 0, "instantaneous": 1}],
        "initializer": [exactly("velocityrandom", "0 40 0")],
        "operator": [operator],
    }));
    run(&mut state, ticks)[0]
}

#[test]
fn operators_that_move_particles_follow_their_formulas() {
    let start = vec3(0.0, 40.0, 0.0);
    for (operator, velocity) in [
        (json!({"name": "movement", "gravity": "40 0 0", "drag": 4}), (start + Vec3::X) * 0.9),
        (json!({"name": "controlpointattract", "scale": 80, "threshold": 200}), start - Vec3::X),
        (json!({"name": "vortex", "speedinner": 400}), start - 10.0 * Vec3::Y),
        (json!({"name": "capvelocity", "maxspeed": 4}), start / 10.0),
        (json!({"name": "capvelocity", "maxspeed": 4, "blendinstart": 0.5, "blendinend": 0.6}), start),
        (json!({"name": "reducemovementnearcontrolpoint", "reductioninner": 20}), start / 2.0),
        (json!({"name": "collisionplane", "plane": "0 -1 0", "distance": 1}), start / -2.0),
        (json!({"name": "collisionbounds", "collisionbehavior": "stop"}), Vec3::ZERO),
        (
            json!({"name": "remapvalue", "input": "distancetocontrolpoint", "inputrangemax": 400, "output": "speed"}),
            start / 4.0,
        ),
    ] {
        assert_near(after_operator(operator, 1).velocity, velocity);
    }

    let moved = after_operator(json!({"name": "movement", "gravity": "40 0 0"}), 1);
    assert_near(moved.position, [100.0 + TICK, 1.0, 0.0]);
    let held = after_operator(json!({"name": "maintaindistancetocontrolpoint", "distance": 7}), 1);
    assert_near(held.position, [7.0, 0.0, 0.0]);
    let rotated = after_operator(json!({"name": "angularmovement", "force": "0 0 40"}), 2);
    assert_near(rotated.rotation, [0.0, 0.0, 3.0 * TICK]);

    let gain = after_operator(json!({"name": "turbulence", "mask": "1 0 0", "scale": 0.0037}), 1).velocity - start;
    assert!(gain.x != 0.0 && gain.x.abs() <= 1000.0 * TICK);
    assert_eq!(gain.y, 0.0);
}

#[test]
fn operators_that_change_attributes_start_from_the_initial_values_in_each_step() {
    const A_FIFTH_OF_THE_LIFETIME: usize = 81;
    let attributes = |operator| after_operator(operator, A_FIFTH_OF_THE_LIFETIME).attributes;
    assert_near(attributes(json!({"name": "colorchange", "endvalue": "0 1 0.5"})).color, [0.8, 1.0, 0.9]);

    let alpha_operators = [
        json!({"name": "alphafade"}),
        json!({"name": "alphafade", "fadeintime": 0, "fadeouttime": 0}),
        json!({"name": "alphachange", "starttime": 0.1, "endtime": 0.3}),
    ];
    assert_near(alpha_operators.map(|operator| attributes(operator).alpha), [0.4, 0.8, 0.5]);

    let oscillation = json!({
        "name": "oscillatesize",
        "frequencymin": PI / 4.0, "frequencymax": PI / 4.0, "phasemax": 0, "scalemin": 1, "scalemax": 3,
    });
    let oscillated = after_operator(oscillation, A_FIFTH_OF_THE_LIFETIME);
    let ramped = attributes(json!({"name": "sizechange", "endvalue": 6}));
    assert_near([oscillated.attributes.size, ramped.size, 0.0], [10.0 + 20.0 * oscillated.random, 20.0, 0.0]);
}

#[test]
fn particles_cannot_enter_a_model_that_their_layer_depends_on() {
    let file = json!({
        "emitter": [{"name": "boxrandom", "origin": "0 8 0", "distancemax": 0, "rate": 0, "instantaneous": 1}],
        "operator": [{"name": "collisionmodel"}],
    });
    let objects = json!([
        {"particle": "p.json", "origin": "80 45 0", "dependencies": [{"id": 2, "type": "collisionmodel"}]},
        {"id": 2, "model": "a.mdl", "origin": "80 45 0", "scale": "10 10 10"},
    ]);
    let model = MdlFile::new([MeshFile::sphere("m.json")]).bytes();
    let mut state = load_files(&[
        ("scene.json", &scene(objects)),
        ("p.json", &particles(file)),
        PARTICLE_MATERIAL,
        ("a.mdl", &model),
        ("m.json", br#"{"passes": [{"shader": "generic4"}]}"#),
    ]);
    assert_eq!(state.scene.gaps, [""; 0]);
    assert_near(run(&mut state, 1)[0].position, [0.0, 10.0, 0.0]);
}
