//! What the daemon tells about itself.

use std::collections::BTreeSet;

use walld_scene::properties::{Kind, Properties};

use super::Daemon;
use crate::config::Monitor;
use crate::dbus::{Activity, Error, OutputStatus, PropertyInfo, PropertyOption, Signal, Status};
use crate::library::SceneRef;
use crate::power::PauseMode;
use crate::render_loop;
use crate::render_loop::{Report, SceneId};
use crate::state::Origin;

impl Daemon {
    pub(super) fn status(&self) -> Status {
        let report = self.stage.report().clone();
        let describe = |(monitor, output): (&Monitor, &walld_display::Output)| {
            self.output_status(monitor, &output.description, &report)
        };
        Status {
            outputs: self.monitors().iter().zip(&self.outputs).map(describe).collect(),
            errors: self
                .config_error
                .iter()
                .chain(&self.config.warnings)
                .chain(&self.save_error)
                .chain(&self.theming.error)
                .chain(&report.problems)
                .cloned()
                .chain(self.playlists.errors())
                .collect(),
            gpu: report.gpu,
            volume: self.state.volume.level(),
            muted: self.state.volume.is_muted(),
        }
    }

    fn output_status(&self, monitor: &Monitor, description: &str, report: &Report) -> OutputStatus {
        let showing = self.showing.get(&monitor.connector);
        let source = showing.map(|showing| &showing.source);
        let loaded = source.and_then(|source| self.scenes.loaded(&source.location));
        let on_screen = report.outputs.get(&monitor.connector);
        // The stage may not have got to the latest plan yet.
        let current = on_screen.filter(|report| {
            loaded.is_some_and(|loaded| [Some(loaded.show), loaded.replaces].contains(&Some(report.condition.show)))
        });
        let speed = source.map_or(1.0, |source| self.state.speed(&source.spec, &source.name, &self.config));
        let verdict = self.verdict(&monitor.connector);
        let asked_for = self.holds.of(&monitor.connector).names().map(String::as_str);
        let reasons: BTreeSet<_> = asked_for.chain(verdict.reasons).collect();
        let is_still = current.map_or(loaded.is_none_or(|loaded| !loaded.animated), |report| report.condition.still);
        let state = match verdict.hold {
            Some(PauseMode::Stop) => Activity::Stopped,
            Some(PauseMode::Pause) => Activity::Paused,
            None if on_screen.is_some_and(|report| report.condition.hidden) => Activity::Hidden,
            None if current.is_some_and(|report| report.condition.parked) => Activity::Parked,
            None if is_still || speed == 0.0 || self.reduces_motion() => Activity::Still,
            None => Activity::Playing,
        };

        let mut errors = showing.map(|showing| showing.errors.clone()).unwrap_or_default();
        errors.extend(current.into_iter().flat_map(|report| report.condition.problems.clone()));
        if let Some((source, loaded)) = source.zip(loaded) {
            errors.extend(
                loaded.scene.properties.values(&self.state.settings(&source.spec, &source.name, &self.config)).1,
            );
        }
        let new_gaps = current.into_iter().flat_map(|report| &report.condition.new_gaps);
        OutputStatus {
            name: monitor.connector.clone(),
            description: description.into(),
            scene: source.map(|source| source.name.clone()),
            path: source.and_then(|source| source.location.path()).map(|path| path.to_string_lossy().into()),
            source: showing.map_or(Origin::Config, |showing| showing.origin),
            playlist: self.playlist_on(monitor),
            fit: self.fit(monitor),
            span: self.plan.outputs.get(&monitor.connector).is_some_and(|plan| plan.span.is_some()),
            state,
            reasons: reasons.into_iter().map(String::from).collect(),
            time: current.map_or(0.0, |report| report.timebase.at(render_loop::now())),
            speed,
            frames: on_screen.map_or(0, |report| report.frames),
            gaps: loaded.iter().flat_map(|loaded| &loaded.scene.gaps).chain(new_gaps).cloned().collect(),
            errors,
        }
    }

    /// The show that is on an output, once its transition is over.
    pub(super) fn arrived_on(&self, connector: &str) -> Option<SceneId> {
        let report = self.stage.report();
        report.outputs.get(connector).filter(|output| output.condition.has_arrived).map(|output| output.condition.show)
    }

    /// Signals the status if it has changed, and logs and signals each error that is new in it.
    pub(super) fn announce(&mut self) {
        let status = self.status();
        let mut settled = status.clone();
        settled.outputs.iter_mut().for_each(|output| (output.time, output.frames) = (0.0, 0));
        if self.announced.as_ref() == Some(&settled) {
            return;
        }
        let mut known: Vec<_> = self.announced.iter().flat_map(errors_in).collect();
        for error in errors_in(&status) {
            if !known.contains(&error) {
                tracing::warn!("{error}");
                self.server.emit(Signal::Problem(error.clone()));
                known.push(error);
            }
        }
        self.server.emit(Signal::Status(status));
        self.announced = Some(settled);
    }

    pub(super) fn list_properties(
        &mut self,
        scene: Option<&str>,
        monitors: &[Monitor],
    ) -> Result<Vec<PropertyInfo>, Error> {
        let Some(scene) = scene else {
            let scenes = self.shown_on(monitors)?;
            return Ok(scenes
                .iter()
                .flat_map(|(source, loaded)| self.describe_properties(source, &loaded.scene.properties))
                .collect());
        };
        let source = self.resolve(scene, None)?;
        let wallpaper = source.location.open().map_err(|error| Error::LoadFailed(error.to_string()))?;
        Ok(self.describe_properties(&source, &Properties::of(&wallpaper)))
    }

    fn describe_properties(&self, source: &SceneRef, properties: &Properties) -> Vec<PropertyInfo> {
        let values = properties.values(&self.state.settings(&source.spec, &source.name, &self.config)).0;
        let mut list = Vec::new();
        for (property, value) in properties.list().iter().zip(&values) {
            let has_value = property.kind != Kind::Caption;
            let (range, options) = match &property.kind {
                &Kind::Slider { min, max, step, .. } => ([min, max, step].map(Some), &[][..]),
                Kind::Combo(options) => ([None; 3], &options[..]),
                _ => ([None; 3], &[][..]),
            };
            list.push(PropertyInfo {
                scene: source.name.clone(),
                key: property.key.clone(),
                label: property.label.clone(),
                kind: property.type_name.clone(),
                value: has_value.then(|| value.to_json()),
                default: has_value.then(|| property.default.to_json()),
                shown: properties.is_shown(property, &values),
                accepts: property.kind.describe(),
                min: range[0],
                max: range[1],
                step: range[2],
                options: options
                    .iter()
                    .map(|(label, value)| PropertyOption { label: label.clone(), value: value.to_json() })
                    .collect(),
            });
        }
        list
    }
}

fn errors_in(status: &Status) -> impl Iterator<Item = &String> {
    status.errors.iter().chain(status.outputs.iter().flat_map(|output| &output.errors))
}
