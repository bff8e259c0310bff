//! From what each output shows to the plan for the stage.

use std::collections::BTreeMap;

use walld_base::options::{Fit, IdleBehavior, Transition, TransitionKind};
use walld_render::Span;
use walld_scene::SceneKind;

use super::Daemon;
use super::decide::Showing;
use crate::config::Monitor;
use crate::power::IdleTimes;
use crate::render_loop::{OutputPlan, Plan, ShowPlan};

impl Daemon {
    pub(super) fn make_plan(&self, transition_kind: Option<TransitionKind>) -> Plan {
        let (config, reduced_motion) = (&self.config, self.reduces_motion());
        let (mut outputs, mut shows) = (BTreeMap::new(), BTreeMap::new());
        for monitor in &self.monitors() {
            let Some(Showing { source, .. }) = self.showing.get(&monitor.connector) else { continue };
            let Some(loaded) = self.scenes.loaded(&source.location) else { continue };
            let (section, verdict) = (config.scene(&source.name), self.verdict(&monitor.connector));
            let settings = self.state.settings(&source.spec, &source.name, config);
            let show = ShowPlan {
                speed: self.state.speed(&source.spec, &source.name, config),
                properties: loaded.scene.properties.values(&settings).0,
                idle: section.idle.unwrap_or(loaded.scene.idle),
            };
            shows.insert(loaded.show, show);

            // An edit of the scene on show appears at once.
            let before = self.plan.outputs.get(&monitor.connector);
            let kind = match reduced_motion || before.map(|before| before.show) == loaded.replaces {
                true => TransitionKind::None,
                false => transition_kind.unwrap_or(config.transition.kind),
            };
            let fps = config.for_monitor(monitor, |section| section.fps).unwrap_or(config.fps);
            let plan = OutputPlan {
                show: loaded.show,
                fit: self.fit(monitor),
                span: None,
                fps: verdict.fps.map_or(fps, |cap| cap.min(fps)),
                resolution_scale: section.resolution_scale.or(loaded.scene.resolution_scale).unwrap_or(1.0),
                theme: config.theme_for(Some(monitor)),
                hold: verdict.hold,
                // The stage may take two plans at once, so a later one must not undo what `Set` asked for.
                transition: match before {
                    Some(before) if before.show == loaded.show => before.transition,
                    _ => Transition { kind, ..config.transition },
                },
            };
            outputs.insert(monitor.connector.clone(), plan);
        }
        self.lay_out_spans(&mut outputs);
        let fades = !reduced_motion && shows.values().any(|show| show.idle == IdleBehavior::Fade);
        let after = if fades || self.can_move() { config.idle.after } else { 0.0 };
        let is_muted_by_rule = self.monitors().iter().any(|monitor| self.verdict(&monitor.connector).mutes);
        Plan {
            outputs,
            shows,
            layer: config.layer,
            idle: IdleTimes { after, ..config.idle },
            reduced_motion,
            gain: if is_muted_by_rule { 0.0 } else { self.state.volume.gain() },
            audio_capture: config.audio_capture,
            watches_windows: self.senses.needs_toplevels(),
        }
    }

    /// The spanning outputs that have the same show share one picture.
    fn lay_out_spans(&self, plans: &mut BTreeMap<String, OutputPlan>) {
        let mut by_show = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (output, _) in self.outputs.iter().zip(self.monitors()).filter(|(_, monitor)| self.spans(monitor)) {
            let logical = output.logical.filter(|(_, size)| size.min_element() > 0);
            if let (Some(plan), Some((corner, size))) = (plans.get(&output.name), logical) {
                let place = (corner.as_vec2(), size.as_vec2(), output.pixels.unwrap_or(size.as_uvec2()));
                by_show.entry(plan.show).or_default().extend([(&output.name, place)]);
            }
        }
        for (names, places) in by_show.into_values().filter(|(names, _)| names.len() > 1) {
            let fit = plans[names[0]].fit;
            for (name, span) in names.into_iter().zip(Span::across(&places)) {
                plans.entry(name.clone()).and_modify(|plan| (plan.span, plan.fit) = (Some(span), fit));
            }
        }
    }

    /// When nothing on show can move, walld does not even listen for windows or for the user leaving.
    pub(super) fn can_move(&self) -> bool {
        let mut shown = self.showing.values().filter_map(|showing| self.scenes.loaded(&showing.source.location));
        !self.reduces_motion() && shown.any(|loaded| loaded.animated || loaded.scene.kind != SceneKind::Image)
    }

    pub(super) fn reduces_motion(&self) -> bool {
        self.config.rules.reduces_motion(&self.senses.circumstances)
    }

    pub(super) fn fit(&self, monitor: &Monitor) -> Fit {
        self.state.fit.in_force(monitor, &self.monitors(), &self.config).unwrap_or_default()
    }

    pub(super) fn spans(&self, monitor: &Monitor) -> bool {
        self.state.span.in_force(monitor, &self.monitors(), &self.config).unwrap_or_default()
    }
}
