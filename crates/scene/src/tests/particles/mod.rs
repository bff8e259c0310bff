//! Tests of particle layers, and the helpers that they share.

mod birth;
mod lifecycle;
mod operators;
mod sprites;

use glam::Vec3;
use serde_json::{Value, json};
use walld_fixtures::{PARTICLE_MATERIAL, particles, scene};

use super::{draw_items, load_files, merged};
use crate::particles::Particle;
use crate::{Geometry, SceneState, Sprite};

/// The longest tick in which drag and forces get their full time step.
const TICK: f32 = 0.025;

/// Loads one particle layer. `file` is its particle file `p.json`, and `child` is the file `c.json`.
fn load_layer(file: Value, child: Value, layer_fields: Value) -> SceneState {
    let layer = merged(json!({"id": 1, "particle": "p.json", "origin": "80 45 0"}), layer_fields);
    load_files(&[
        ("scene.json", &scene(json!([layer]))),
        ("p.json", &particles(file)),
        ("c.json", &particles(child)),
        PARTICLE_MATERIAL,
    ])
}

/// Loads one particle layer, and checks that its file has no gaps.
fn load_system(file: Value) -> SceneState {
    let state = load_layer(file, json!({}), json!({}));
    assert_eq!(state.scene.gaps, [""; 0]);
    state
}

/// Runs some ticks, and returns the particles of all the systems of the first layer.
fn run(state: &mut SceneState, ticks: usize) -> Vec<Particle> {
    for _ in 0..ticks {
        state.tick(TICK.into(), 1.0);
    }
    let mut particles = Vec::new();
    if let Some(root) = state.particles.system(0) {
        root.visit(&mut |system| particles.extend(&system.particles));
    }
    particles
}

/// Returns the sprites of the first batch of the first item.
fn first_sprites(state: &mut SceneState) -> Vec<Sprite> {
    let Geometry::Sprites { batches, .. } = &draw_items(state)[0].geometry else { panic!("the item has no sprites") };
    batches[0].sprites.clone()
}

/// Returns a random initializer whose range holds only `value`.
fn exactly(name: &str, value: impl serde::Serialize) -> Value {
    json!({"name": name, "min": value, "max": value})
}

#[track_caller]
fn assert_near(actual: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let actual = actual.into();
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}
