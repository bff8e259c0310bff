//! Builds the render loop's plan from what each output is assigned.

use std::collections::BTreeMap;

use walld_base::options::{IdleBehavior, Transition, TransitionKind};
use walld_display::LogicalArea;
use walld_render::Span;

use super::scenes::SceneInfo;
use super::snapshot::Snapshot;
use crate::library::SceneRef;
use crate::power::IdleTimes;
use crate::render_loop::{OutputPlan, Plan, SceneId, ScenePlan};

/// `requested_transition` comes from a `Set` call that has just finished.
pub fn build_plan(
    snapshot: Snapshot,
    previous: &Plan,
    requested_transition: Option<TransitionKind>,
    watches_windows: bool,
) -> Plan {
    let preferences = snapshot.preferences;
    let config = &preferences.config;
    let monitors = snapshot.outputs.monitors();
    let reduced_motion = snapshot.reduces_motion();
    let transition = Transition {
        kind: if reduced_motion {
            TransitionKind::None
        } else {
            requested_transition.unwrap_or(config.transition.kind)
        },
        ..config.transition
    };

    let mut outputs = BTreeMap::new();
    let mut scenes = BTreeMap::new();
    for monitor in monitors {
        let Some((assignment, info)) = snapshot.scene_on(monitor) else { continue };
        let section = config.scene(&assignment.scene.name);
        scenes.insert(info.id, scene_plan(snapshot, &assignment.scene, info));

        let outcome = snapshot.rule_outcome(monitor);
        let fps = config.for_monitor(monitor, |section| section.fps).unwrap_or(config.fps);
        let plan = OutputPlan {
            scene: info.id,
            fit: preferences.fit(monitor, monitors),
            span: None,
            fps: outcome.fps.map_or(fps, |cap| cap.min(fps)),
            resolution_scale: section.resolution_scale.or(info.scene.resolution_scale).unwrap_or(1.0),
            theme: config.theme_for(Some(monitor)),
            pause: outcome.pause,
            transition: transition_to(info, previous.outputs.get(&monitor.connector), transition),
        };
        outputs.insert(monitor.connector.clone(), plan);
    }
    add_spans(snapshot, &mut outputs);

    let fades = !reduced_motion && scenes.values().any(|scene| scene.idle == IdleBehavior::Fade);
    for scene in snapshot.assignments.kept_scenes() {
        if let Some(info) = snapshot.scenes.loaded(&scene.location) {
            scenes.insert(info.id, scene_plan(snapshot, scene, info));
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
        watches_windows,
    }
}

fn scene_plan(Snapshot { preferences, .. }: Snapshot, scene: &SceneRef, info: &SceneInfo) -> ScenePlan {
    let (properties, _) = info.scene.properties.values(&preferences.property_settings(scene));
    let idle = preferences.config.scene(&scene.name).idle.unwrap_or(info.scene.idle);
    ScenePlan { speed: preferences.speed(scene), properties, idle }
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

/// Spreads each scene across the spanning outputs that show it. They all take the fit of the first.
fn add_spans(snapshot: Snapshot, plans: &mut BTreeMap<String, OutputPlan>) {
    let mut groups = BTreeMap::<SceneId, (Vec<_>, Vec<_>)>::new();
    for (output, monitor) in snapshot.outputs.iter() {
        if snapshot.preferences.spans(monitor, snapshot.outputs.monitors())
            && let Some(plan) = plans.get(&output.name)
            && let Some(LogicalArea { corner, size }) = output.logical
            && size.min_element() > 0
        {
            let (connectors, areas) = groups.entry(plan.scene).or_default();
            connectors.push(&output.name);
            areas.push((corner.as_vec2(), size.as_vec2(), output.pixels.unwrap_or(size.as_uvec2())));
        }
    }
    for (connectors, areas) in groups.into_values().filter(|(connectors, _)| connectors.len() > 1) {
        let fit = plans[connectors[0]].fit;
        for (connector, span) in connectors.into_iter().zip(Span::across(&areas)) {
            if let Some(plan) = plans.get_mut(connector) {
                plan.span = Some(span);
                plan.fit = fit;
            }
        }
    }
}
