//! Tests of when systems start and end, how they relate to their layer, and their limits.

use glam::vec2;
use serde_json::json;
use walld_base::limits;
use walld_fixtures::animated;

use super::{exactly, first_sprites, load_layer, load_system, run};
use crate::{LayerField, SlotValue};

#[test]
fn children_start_with_their_parent_or_at_its_particles_and_end_when_empty() {
    // Returns how far the child's particle is from where a static child would put it.
    let child_offset = |trigger: &str| {
        let parent = json!({
            "material": null,
            "initializer": [exactly("lifetimerandom", 1), exactly("velocityrandom", "20 0 0")],
            "operator": [{"name": "movement"}],
            "children": [{"name": "c.json", "type": trigger, "origin": "0 5 0"}],
        });
        let mut state = load_layer(parent, json!({"initializer": [exactly("lifetimerandom", 2)]}), json!({}));
        run(&mut state, 60);
        let corner = first_sprites(&mut state)[0].corners[0];
        assert!(state.can_change());
        assert!(run(&mut state, 70).is_empty());
        assert!(!state.can_change());
        (corner + 5.0 - vec2(80.0, 40.0)).floor().to_array()
    };
    let triggers = ["static", "eventspawn", "eventfollow", "eventdeath"];
    assert_eq!(triggers.map(|trigger| (child_offset(trigger)[0] / 10.0).round()), [0.0, 0.0, 2.0, 2.0]);
    assert_eq!(child_offset("static"), [0.0; 2]);
}

#[test]
fn in_world_space_a_particle_stays_behind_and_a_control_point_can_follow_the_cursor() {
    let left_edge_after_a_move = |flags| {
        let mut state = load_system(json!({"flags": flags}));
        run(&mut state, 1);
        state.set_slot(state.scene.layers[0].slot(LayerField::Origin), SlotValue::Numbers([20.0, 45.0, 0.0, 0.0]));
        run(&mut state, 1);
        first_sprites(&mut state)[0].corners[0].x
    };
    assert_eq!([0, 1].map(left_edge_after_a_move), [15.0, 75.0]);

    let mut state = load_system(json!({"controlpoint": [{"flags": 1}]}));
    state.update_pointer(|pointer, _| pointer.position = Some(vec2(30.0, 20.0)));
    run(&mut state, 1);
    assert!(state.uses_pointer());
    assert_eq!(first_sprites(&mut state)[0].corners[0], vec2(25.0, 15.0));
}

#[test]
fn a_system_is_warmed_up_at_load_restarts_when_shown_again_and_follows_a_timeline() {
    let file = json!({"starttime": 3, "emitter": [{"name": "sphererandom", "rate": 10.1}]});
    let mut state = load_system(file.clone());
    assert_eq!(run(&mut state, 0).len(), 30);
    for (visible, count) in [(0.0, 0), (1.0, 10)] {
        state.set_slot(state.scene.layers[0].slot(LayerField::Visible), SlotValue::Numbers([visible, 0.0, 0.0, 0.0]));
        assert_eq!(run(&mut state, 40).len(), count);
        assert_eq!(state.can_change(), count > 0);
    }

    let count = animated(json!(0), &[(0, 0.0), (10, 1.0), (90, 1.0)], json!({"step": true}));
    let mut delayed = load_layer(file, json!({}), json!({"instanceoverride": {"count": count}}));
    assert!(delayed.can_change());
    assert!(run(&mut delayed, 30).is_empty());
    assert!(!run(&mut delayed, 30).is_empty());
}

#[test]
fn a_scene_stays_within_its_limits_and_names_what_it_leaves_out() {
    let flood = json!({"maxcount": 1e12, "emitter": [{"name": "boxrandom", "instantaneous": 1e12}]});
    assert_eq!(run(&mut load_system(flood), 1).len(), limits::PARTICLES);

    let unsupported = json!({
        "children": [{"name": "p.json"}],
        "operator": [{"name": "dance"}, {"name": "movement", "wobble": 1, "drag": "some"}],
    });
    let gaps = [
        "particle children: p.json",
        "particle operator: dance",
        "particle operator key: wobble",
        "particle operator key: drag",
    ];
    assert_eq!(load_layer(unsupported, json!({}), json!({})).scene.gaps, gaps);
}
