use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};
use walld_base::limits;
use walld_fixtures::{PARTICLE_MATERIAL, animated, particles, png, scene};

use super::{Particle, Sprite};
use crate::tests::{items, world_of};
use crate::{Field, Geometry, SceneState, SlotValue};

/// The longest in which drag and forces are not cut short.
const TICK: f32 = 0.025;

fn world_with(file: Value, child: Value, object: Value) -> SceneState {
    let mut layer = json!({"id": 1, "particle": "p.json", "origin": "80 45 0"});
    layer.as_object_mut().unwrap().extend(object.as_object().unwrap().clone());
    world_of(&[
        ("scene.json", &scene(json!([layer]))),
        ("p.json", &particles(file)),
        ("c.json", &particles(child)),
        PARTICLE_MATERIAL,
    ])
}

fn world(file: Value) -> SceneState {
    let world = world_with(file, json!({}), json!({}));
    assert_eq!(world.scene.gaps, [""; 0]);
    world
}

/// Returns the particles of all its systems.
fn run(world: &mut SceneState, ticks: usize) -> Vec<Particle> {
    for _ in 0..ticks {
        world.tick(TICK.into(), 1.0);
    }
    let mut all = Vec::new();
    world.layers[0].particles.iter().for_each(|system| system.visit(&mut |system| all.extend(&system.particles)));
    all
}

fn sprites(world: &mut SceneState) -> Vec<Sprite> {
    let Geometry::Sprites { batches, .. } = &items(world)[0].geometry else { panic!("it is no particle layer") };
    batches[0].sprites.clone()
}

fn exactly(name: &str, value: impl serde::Serialize) -> Value {
    json!({"name": name, "min": value, "max": value})
}

/// One particle that starts 100 to the right of the origin and moves up at 40, after some steps of an operator.
fn operated(operator: Value, ticks: usize) -> Particle {
    let emitter = json!([{"name": "boxrandom", "origin": "100 0 0", "distancemax": 0, "rate": 0, "instantaneous": 1}]);
    run(
        &mut world(
            json!({"emitter": emitter, "initializer": [exactly("velocityrandom", "0 40 0")], "operator": [operator]}),
        ),
        ticks,
    )[0]
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 2e-3), "{found} is not {expected}");
}

#[test]
fn emitters_keep_their_rate_their_times_and_their_limits() {
    for (fields, after_four_seconds) in [
        (json!({"rate": 10.1}), 40),
        (json!({"rate": 10.1, "instantaneous": 5}), 40),
        (json!({"rate": 10.2, "delay": 1, "duration": 2}), 20),
        (json!({"rate": 999, "flags": 2}), 160),
        (json!({"rate": 999}), 1000),
        (json!({"rate": 999, "audioprocessingmode": 3}), 0),
        (
            json!({"flags": 4, "rate": 99, "maxtoemitperperiod": 3, "instantaneous": 1, "minperiodicduration": 0.5,
            "maxperiodicduration": 0.5, "minperiodicdelay": 1, "maxperiodicdelay": 1}),
            12,
        ),
    ] {
        let mut emitter = fields.clone();
        emitter["name"] = "sphererandom".into();
        assert_eq!(
            run(&mut world_with(json!({"emitter": [emitter]}), json!({}), json!({})), 160).len(),
            after_four_seconds,
            "{fields}"
        );
    }
}

#[test]
fn emitters_fill_their_shapes_and_throw_outwards() {
    let born = |emitter: Value| run(&mut world(json!({"emitter": [emitter]})), 1);
    let ring = born(
        json!({"name": "sphererandom", "instantaneous": 200, "distancemin": 30, "distancemax": 50, "sign": "0 1 0", "speedmin": 7, "speedmax": 7}),
    );
    for particle in &ring {
        assert!(
            (29.9..50.1).contains(&particle.position.length())
                && particle.position.y >= 0.0
                && particle.position.z == 0.0
        );
        assert_near(particle.velocity, particle.position.normalize() * 7.0);
    }
    let corners = born(json!({"name": "boxrandom", "instantaneous": 200, "distancemax": "10 2 5"}));
    assert_near(
        corners.iter().fold(Vec3::ZERO, |most, particle| most.max(particle.position.abs())).round(),
        [10.0, 2.0, 0.0],
    );
}

#[test]
fn an_image_emitter_takes_the_places_and_colours_of_a_layers_opaque_texels() {
    let picture = png(&image::RgbaImage::from_fn(8, 4, |x, _| [0, 255, 0, if x < 4 { 9 } else { 255 }].into()));
    let objects = json!([
        {"particle": "p.json", "origin": "10 10 0", "dependencies": [{"type": "emitterimage", "index": 0, "id": 2}]},
        {"id": 2, "image": "a.png", "origin": "50 30 0", "scale": "10 1 1"},
    ]);
    let file = particles(json!({"emitter": [{"name": "layerimage", "instantaneous": 9}]}));
    let born = run(
        &mut world_of(&[("scene.json", &scene(objects)), ("p.json", &file), ("a.png", &picture), PARTICLE_MATERIAL]),
        1,
    );
    assert_eq!(
        born.iter().map(|particle| (particle.position, particle.look.color)).collect::<Vec<_>>(),
        [(vec3(60.0, 20.0, 0.0), Vec3::Y); 9]
    );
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
    let particle = run(&mut world_with(json!({"initializer": initializers}), json!({}), overrides.clone()), 2)[0];
    assert_near(particle.look.color, [1.0, 0.2, 0.0]);
    assert_near([particle.look.size, particle.look.alpha, particle.lifetime], [30.0, 0.25, 20.0]);
    assert_near(particle.velocity, [2.0, 4.0, 6.0]);
    assert_near([particle.rotation.x, particle.rotation.z, particle.age], [0.0, 2.0, 4.0 * TICK]);
    assert_eq!(run(&mut world_with(json!({"flags": 128}), json!({}), overrides), 1)[0].look.size, 10.0);
}

#[test]
fn the_colour_override_shifts_the_hue_or_stands_in_for_a_missing_colour() {
    let color = |initializers: Value| {
        let object = json!({"instanceoverride": {"colorn": "0 1 0"}});
        run(&mut world_with(json!({"initializer": initializers}), json!({}), object), 1)[0].look.color
    };
    assert_near(color(json!([exactly("colorrandom", "255 0 0")])), Vec3::Y);
    assert_near(color(json!([])), Vec3::Y);
}

#[test]
fn sequences_place_particles_around_and_between_control_points() {
    let places = |initializer: Value| {
        let emitter =
            json!([{"name": "boxrandom", "origin": "5 0 0", "distancemax": 0, "rate": 0, "instantaneous": 4}]);
        let file =
            json!({"emitter": emitter, "initializer": [initializer], "controlpoint": [null, {"offset": "30 0 0"}]});
        run(&mut world(file), 1)
            .iter()
            .map(|particle| particle.position.truncate().round().to_array())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        places(json!({"name": "mapsequencearoundcontrolpoint", "count": 4})),
        [[0.0, 5.0], [5.0, 0.0], [0.0, -5.0], [-5.0, 0.0]]
    );
    let between =
        |limit| places(json!({"name": "mapsequencebetweencontrolpoints", "count": 3, "limitbehavior": limit})).concat();
    assert_eq!(between("repeat"), [0.0, 0.0, 15.0, 0.0, 30.0, 0.0, 0.0, 0.0]);
    assert_eq!(between("mirror")[6], 15.0);
}

#[test]
fn operators_that_push_follow_their_formulas() {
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
        assert_near(operated(operator, 1).velocity, velocity);
    }
    assert_near(operated(json!({"name": "movement", "gravity": "40 0 0"}), 1).position, [100.0 + TICK, 1.0, 0.0]);
    assert_near(
        operated(json!({"name": "maintaindistancetocontrolpoint", "distance": 7}), 1).position,
        [7.0, 0.0, 0.0],
    );
    assert_near(operated(json!({"name": "angularmovement", "force": "0 0 40"}), 2).rotation, [0.0, 0.0, 3.0 * TICK]);
    let gust = operated(json!({"name": "turbulence", "mask": "1 0 0", "scale": 0.0037}), 1).velocity - start;
    assert!(gust.x != 0.0 && gust.x.abs() <= 1000.0 * TICK && gust.y == 0.0);
}

#[test]
fn operators_that_change_the_look_start_from_its_birth_values_in_each_step() {
    // A fifth of its life.
    let look = |operator| operated(operator, 81).look;
    assert_near(look(json!({"name": "colorchange", "endvalue": "0 1 0.5"})).color, [0.8, 1.0, 0.9]);
    let alphas = [
        json!({"name": "alphafade"}),
        json!({"name": "alphafade", "fadeintime": 0, "fadeouttime": 0}),
        json!({"name": "alphachange", "starttime": 0.1, "endtime": 0.3}),
    ];
    assert_near(alphas.map(|operator| look(operator).alpha), [0.4, 0.8, 0.5]);
    let wave = operated(
        json!({"name": "oscillatesize", "frequencymin": PI / 4.0, "frequencymax": PI / 4.0, "phasemax": 0, "scalemin": 1, "scalemax": 3}),
        81,
    );
    assert_near(
        [wave.look.size, look(json!({"name": "sizechange", "endvalue": 6})).size, 0.0],
        [10.0 + 20.0 * wave.luck, 20.0, 0.0],
    );
}

#[test]
fn a_sprite_turns_clockwise_and_a_streak_points_along_its_way() {
    let corners = |file| {
        let mut world = world(file);
        run(&mut world, 1);
        sprites(&mut world)[0].corners.map(Vec2::round)
    };
    let top_to_the_right = |reach: f32| {
        [vec2(80.0 + reach, 40.0), vec2(80.0 + reach, 50.0), vec2(80.0 - reach, 40.0), vec2(80.0 - reach, 50.0)]
    };
    assert_eq!(corners(json!({"initializer": [exactly("rotationrandom", FRAC_PI_2)]})), top_to_the_right(5.0));
    assert_eq!(
        corners(json!({"initializer": [exactly("velocityrandom", "60 0 0")], "renderer": [{"name": "spritetrail"}]})),
        top_to_the_right(15.0)
    );
}

#[test]
fn ropes_join_the_particles_and_trails_reach_back_for_their_length() {
    let ribbon = |renderer: Value, rate| {
        let emitter = json!([{"name": "sphererandom", "distancemax": 0, "rate": rate, "instantaneous": 1}]);
        let mut world = world(
            json!({"emitter": emitter, "initializer": [exactly("velocityrandom", "20 0 0")], "operator": [{"name": "movement"}], "renderer": [renderer]}),
        );
        run(&mut world, 80);
        let sprites = sprites(&mut world);
        let (first, last) = (sprites[0], sprites[sprites.len() - 1]);
        assert_eq!((first.corners[0].distance(first.corners[1]).round(), first.span.x, last.span.y), (20.0, 0.0, 1.0));
        (sprites.len(), first.corners[0].x.round(), last.corners[2].x.round())
    };
    assert_eq!(ribbon(json!({"name": "rope", "subdivision": 2}), 2.2), (9, 84.0, 120.0));
    let (_, head, tail) = ribbon(json!({"name": "ropetrail", "length": 0.5}), 0.0);
    assert_eq!((head, tail), (120.0, 110.0));
}

#[test]
fn a_sheet_plays_once_in_a_life_and_holds_its_last_frame() {
    let material = String::from_utf8_lossy(PARTICLE_MATERIAL.1).replace("util/white", "particle/debris/debris1");
    let frame = |file, ticks| {
        let objects = scene(json!([{"particle": "p.json"}]));
        let mut world = world_of(&[
            ("scene.json", &objects),
            ("p.json", &particles(file)),
            (PARTICLE_MATERIAL.0, material.as_bytes()),
        ]);
        run(&mut world, ticks);
        sprites(&mut world)[0].frame
    };
    assert_near([frame(json!({}), 81), frame(json!({"flags": 2}), 81), frame(json!({}), 390)], [1.6, 1.0, 7.0]);
}

#[test]
fn children_start_with_their_parent_or_at_its_particles_and_end_when_empty() {
    let family = |kind: &str| {
        let initializers = [exactly("lifetimerandom", 1), exactly("velocityrandom", "20 0 0")];
        let parent = json!({"material": null, "initializer": initializers, "operator": [{"name": "movement"}], "children": [{"name": "c.json", "type": kind, "origin": "0 5 0"}]});
        let mut world = world_with(parent, json!({"initializer": [exactly("lifetimerandom", 2)]}), json!({}));
        run(&mut world, 60);
        let corner = sprites(&mut world)[0].corners[0];
        assert!(world.can_change() && run(&mut world, 70).is_empty() && !world.can_change());
        (corner + 5.0 - vec2(80.0, 40.0)).floor().to_array()
    };
    assert_eq!(
        ["static", "eventspawn", "eventfollow", "eventdeath"].map(|kind| family(kind)[0] / 10.0).map(f32::round),
        [0.0, 0.0, 2.0, 2.0]
    );
    assert_eq!(family("static"), [0.0; 2]);
}

#[test]
fn in_world_space_a_particle_stays_behind_and_a_control_point_can_follow_the_cursor() {
    let left_after_a_move = |flags| {
        let mut world = world(json!({"flags": flags}));
        run(&mut world, 1);
        world.set(world.scene.layers[0].slot(Field::Origin), SlotValue::Numbers([20.0, 45.0, 0.0, 0.0]));
        run(&mut world, 1);
        sprites(&mut world)[0].corners[0].x
    };
    assert_eq!([0, 1].map(left_after_a_move), [15.0, 75.0]);

    let mut world = world(json!({"controlpoint": [{"flags": 1}]}));
    world.move_pointer(|pointer, _| pointer.at = Some(vec2(30.0, 20.0)));
    run(&mut world, 1);
    assert!(world.follows_pointer() && sprites(&mut world)[0].corners[0] == vec2(25.0, 15.0));
}

#[test]
fn it_is_warm_at_load_starts_afresh_when_shown_again_and_follows_a_timeline() {
    let file = json!({"starttime": 3, "emitter": [{"name": "sphererandom", "rate": 10.1}]});
    let mut warm = world(file.clone());
    assert_eq!(run(&mut warm, 0).len(), 30);
    for (visible, count) in [(0.0, 0), (1.0, 10)] {
        warm.set(warm.scene.layers[0].slot(Field::Visible), SlotValue::Numbers([visible, 0.0, 0.0, 0.0]));
        assert_eq!((run(&mut warm, 40).len(), warm.can_change()), (count, count > 0));
    }
    let count = animated(json!(0), &[(0, 0.0), (10, 1.0), (90, 1.0)], json!({"step": true}));
    let mut late = world_with(file, json!({}), json!({"instanceoverride": {"count": count}}));
    assert!(late.can_change() && run(&mut late, 30).is_empty() && !run(&mut late, 30).is_empty());
}

#[test]
fn a_scene_stays_within_its_limits_and_names_what_it_leaves_out() {
    let flood = json!({"maxcount": 1e12, "emitter": [{"name": "boxrandom", "instantaneous": 1e12}]});
    assert_eq!(run(&mut world(flood), 1).len(), limits::PARTICLES);
    let odd = json!({"children": [{"name": "p.json"}], "operator": [{"name": "dance"}, {"name": "movement", "wobble": 1, "drag": "some"}]});
    let gaps = [
        "particle children: p.json",
        "particle operator: dance",
        "particle operator key: wobble",
        "particle operator key: drag",
    ];
    assert_eq!(world_with(odd, json!({}), json!({})).scene.gaps, gaps);
}
