//! Builds the render loop's plan from what each output is assigned.

use std::collections::BTreeMap;

use walld_base::options::{IdleBehavior, Transition, TransitionKind};
use walld_scene::SceneKind;

use super::scenes::SceneInfo;
use super::snapshot::Snapshot;
use crate::library::SceneRef;
use crate::page;
use crate::power::IdleTimes;
use crate::render_loop::{OutputPlan, Plan, ScenePlan};

/// `transition` is for the outputs whose scene changes.
pub fn build_plan(snapshot: Snapshot, previous: &Plan, transition: Transition, minute: Option<i64>) -> Plan {
    let preferences = snapshot.preferences;
    let config = &preferences.config;
    let monitors = snapshot.outputs.monitors();
    let reduced_motion = snapshot.reduces_motion();
    let transition = if reduced_motion { TransitionKind::None.into() } else { transition };

    let mut outputs = BTreeMap::new();
    let mut scenes = BTreeMap::new();
    let mut audible = BTreeMap::new();
    for monitor in monitors {
        let Some((assignment, info)) = snapshot.scene_on(monitor) else { continue };
        if snapshot.awaits_instance(monitor) {
            // The output keeps its picture, since the instance that has loaded is laid out for another screen.
            if let Some(&old) = previous.outputs.get(&monitor.connector) {
                outputs.insert(monitor.connector.clone(), old);
                scenes.entry(old.scene).or_insert_with(|| previous.scenes[&old.scene].clone());
            }
            continue;
        }
        let section = config.scene(&assignment.scene);
        let is_silent = *audible.entry(&assignment.scene.location).or_insert(info.id) != info.id;
        scenes.insert(info.id, ScenePlan { is_silent, ..scene_plan(snapshot, &assignment.scene, info) });

        let outcome = snapshot.rule_outcome(monitor);
        let own_scale = section.resolution_scale.or(info.scene.resolution_scale).unwrap_or(1.0);
        let plan = OutputPlan {
            scene: info.id,
            framing: snapshot.framing(monitor),
            span: snapshot.span_of(monitor).map(|(span, _)| span),
            fps: preferences.fps(monitor, monitors),
            fps_cap: outcome.cap.fps,
            resolution_scale: own_scale.min(outcome.cap.resolution_scale.unwrap_or(1.0)),
            theme: config.theme_for(Some(monitor)),
            pause: outcome.pause,
            transition: transition_to(info, previous.outputs.get(&monitor.connector), transition),
        };
        outputs.insert(monitor.connector.clone(), plan);
    }

    let fades = !reduced_motion && scenes.values().any(|scene| scene.idle == IdleBehavior::Fade);
    let assigned = snapshot.assignments.iter().map(|assignment| &assignment.scene);
    for scene in assigned.chain(snapshot.assignments.kept_scenes()) {
        for info in snapshot.scenes.instances(&scene.location) {
            scenes.entry(info.id).or_insert_with(|| scene_plan(snapshot, scene, info));
        }
    }
    let idle_after = if fades || snapshot.can_move() { config.idle.after } else { 0.0 };
    let is_muted_by_rule = monitors.iter().any(|monitor| snapshot.rule_outcome(monitor).mutes);
    Plan {
        outputs,
        scenes,
        layer: config.layer,
        idle: IdleTimes { after: idle_after, ..config.idle },
        reduced_motion,
        gain: if is_muted_by_rule { 0.0 } else { preferences.state.volume.gain() },
        audio_capture: config.audio_capture,
        minute,
        watches_windows: config.rules.depend_on_windows() && snapshot.can_move(),
        hides_covered: config.rules.hides_covered && snapshot.can_move(),
        ignored_apps: config.rules.ignore_apps.clone(),
    }
}

fn scene_plan(Snapshot { preferences, .. }: Snapshot, scene: &SceneRef, info: &SceneInfo) -> ScenePlan {
    let settings = preferences.property_settings(scene);
    let (properties, _) = info.scene.properties.values(&settings);
    let page_properties =
        (info.scene.kind == SceneKind::Page).then(|| page::property_values(&info.scene.properties, &settings));
    let idle = preferences.config.scene(scene).idle.unwrap_or(info.scene.idle);
    ScenePlan {
        speed: preferences.speed(scene, &info.scene.player),
        properties,
        page_properties,
        idle,
        is_silent: false,
    }
}

fn transition_to(info: &SceneInfo, previous: Option<&OutputPlan>, normal: Transition) -> Transition {
    match previous {
        // The render loop may take two plans in one step, so a later plan must not undo what a `Set` asked for.
        Some(previous) if previous.scene == info.id => previous.transition,
        // An edit of the scene on screen appears at once, as does the first load on an output that showed nothing.
        _ if previous.map(|previous| previous.scene) == info.replaces => {
            Transition { kind: TransitionKind::None, ..normal }
        }
        _ => normal,
    }
}
