//! Answers the calls that come from the bus.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use serde_json::Value;
use walld_base::limits;
use walld_runtime::player::{AnimationCall, SceneInstance};

use super::Daemon;
use super::scenes::Loaded;
use crate::config::Monitor;
use crate::dbus::{Call, Error, Reply, Request, SceneAnimation};
use crate::library::{SceneRef, Unresolved};
use crate::paths;
use crate::power::PauseMode;
use crate::render_loop::{Command, SceneId};

/// The outputs that a call acts on.
struct Targets {
    monitors: Vec<Monitor>,
    /// The call named none, so it also reaches outputs that are plugged in later.
    all: bool,
}

impl Daemon {
    pub(super) fn answer(&mut self, Call { outputs, request, reply }: Call) {
        let targets = match self.targets(&outputs) {
            Ok(targets) => targets,
            Err(error) => return reply.fail(error),
        };
        let outcome = match request {
            Request::Status => return reply.send(Ok(self.status())),
            Request::Properties { scene } => {
                return reply.send(self.list_properties(scene.as_deref(), &targets.monitors));
            }
            Request::Animations => return self.list_animations(&targets, reply),
            Request::Animate { name, call } => return self.animate(&targets, name, call, reply),
            Request::Screenshot { path } => return self.screenshot(&targets, path, reply),
            Request::Set { wish, options } => {
                return self.set(wish, options, if targets.all { Vec::new() } else { targets.monitors }, reply);
            }
            Request::Step(direction) => return self.step_playlists(&targets.monitors, direction, reply),
            Request::List => {
                self.scan_library();
                return reply.send(Ok(self.library.list()));
            }
            Request::Reload => {
                self.read_files();
                self.scenes.reload_all();
                self.reloads.push(reply);
                return self.decide();
            }
            Request::Pause { reason, hold } => {
                self.hold(&targets, &reason, hold);
                Ok(())
            }
            Request::Toggle { reason } => {
                let is_held =
                    targets.monitors.iter().all(|monitor| self.holds.of(&monitor.connector).get(&reason).is_some());
                self.hold(&targets, &reason, (!is_held).then_some(PauseMode::Pause));
                Ok(())
            }
            Request::Speed { value, relative } => self.set_speed(&targets, value, relative),
            Request::Volume { value, relative } => {
                self.state.volume.set(value, relative);
                Ok(())
            }
            Request::Mute(muted) => {
                self.state.volume.set_muted(muted);
                Ok(())
            }
            Request::SetProperty { key, value } => self.set_property(&targets, &key, &value),
            Request::Reset => {
                self.reset(&targets);
                Ok(())
            }
            Request::Quit => {
                self.ending = Some(Ok(()));
                Ok(())
            }
        };
        self.decide();
        reply.send(outcome);
    }

    fn targets(&self, patterns: &[String]) -> Result<Targets, Error> {
        let mut monitors = self.monitors();
        if let Some(stray) =
            patterns.iter().find(|pattern| monitors.iter().all(|monitor| monitor.rank(pattern).is_none()))
        {
            let names: Vec<_> = monitors.iter().map(|monitor| monitor.connector.as_str()).collect();
            return Err(Error::UnknownOutput(format!(
                "there is no output \"{stray}\"; there are: {}",
                names.join(", ")
            )));
        }
        monitors
            .retain(|monitor| patterns.is_empty() || patterns.iter().any(|pattern| monitor.rank(pattern).is_some()));
        Ok(Targets { monitors, all: patterns.is_empty() })
    }

    /// The scenes that these monitors show, each once.
    pub(super) fn shown_on(&self, monitors: &[Monitor]) -> Result<Vec<(SceneRef, &Loaded)>, Error> {
        let mut scenes: Vec<(SceneRef, &Loaded)> = Vec::new();
        for showing in monitors.iter().filter_map(|monitor| self.showing.get(&monitor.connector)) {
            if scenes.iter().all(|(source, _)| source.location != showing.source.location) {
                scenes.extend(
                    self.scenes.loaded(&showing.source.location).map(|loaded| (showing.source.clone(), loaded)),
                );
            }
        }
        if scenes.is_empty() { Err(Error::Failed("no scene is on show yet".into())) } else { Ok(scenes) }
    }

    /// Looks at the library afresh, since a scene may have been dropped there this very moment.
    pub(super) fn resolve(&mut self, scene: &str, folder: Option<&Path>) -> Result<SceneRef, Error> {
        self.scan_library();
        self.library.resolve(scene, folder.unwrap_or(&paths::config_folder())).map_err(|error| match error {
            Unresolved::Unknown(..) => Error::UnknownScene(error.to_string()),
            Unresolved::Ambiguous(..) => Error::AmbiguousScene(error.to_string()),
        })
    }

    fn hold(&mut self, targets: &Targets, reason: &str, hold: Option<PauseMode>) {
        if targets.all {
            return self.holds.set_for_all(reason, hold);
        }
        targets.monitors.iter().for_each(|monitor| self.holds.set(&monitor.connector, reason, hold));
    }

    fn set_speed(&mut self, targets: &Targets, value: f64, relative: bool) -> Result<(), Error> {
        if !relative && !(0.0..=limits::SPEED).contains(&value) {
            return Err(Error::InvalidArgument(format!("a speed must be from 0 to {}", limits::SPEED)));
        }
        let sources: Vec<_> = self.shown_on(&targets.monitors)?.into_iter().map(|(source, _)| source).collect();
        for SceneRef { spec, name, .. } in &sources {
            // Rounded, so that steps of 0.1 come back to exactly 0 and 1.
            let changed = ((self.state.speed(spec, name, &self.config) + value) * 1e6).round() / 1e6;
            let speed = if relative { changed.clamp(0.0, limits::SPEED) } else { value };
            self.state.choose_speed(spec, name, speed, &self.config);
        }
        Ok(())
    }

    /// Sets it in every scene that has it, or in none if one refuses the value.
    fn set_property(&mut self, targets: &Targets, key: &str, value: &Value) -> Result<(), Error> {
        let (mut changes, mut unknown) = (Vec::new(), None);
        for (source, Loaded { scene, .. }) in self.shown_on(&targets.monitors)? {
            match scene.properties.find(key).map(|index| &scene.properties.list()[index]) {
                Ok(property) => {
                    let value = property.validate(value).map_err(Error::InvalidArgument)?;
                    changes.push((source, property.key.clone(), property.to_setting(&value)));
                }
                Err(message) => unknown = Some(message),
            }
        }
        if let Some(message) = unknown.filter(|_| changes.is_empty()) {
            return Err(Error::UnknownProperty(message));
        }
        for (source, key, value) in changes {
            self.state.choose_property(&source.spec, &source.name, (&key, value), &self.config);
        }
        Ok(())
    }

    fn reset(&mut self, targets: &Targets) {
        if targets.all {
            self.state.reset();
            return;
        }
        let present = self.monitors();
        for monitor in &targets.monitors {
            self.state.forget_monitor(monitor, &present);
        }
    }

    /// Runs `visit` on the stage's thread, with the name and instance of each scene that the targets show.
    fn visit<T: serde::Serialize>(
        &self,
        targets: &Targets,
        reply: Reply,
        visit: impl FnOnce(Vec<(&str, &mut SceneInstance)>) -> Result<T, Error> + Send + 'static,
    ) {
        let names: std::collections::BTreeMap<SceneId, String> = match self.shown_on(&targets.monitors) {
            Ok(scenes) => scenes.into_iter().map(|(source, loaded)| (loaded.show, source.name)).collect(),
            Err(error) => return reply.fail(error),
        };
        let ids = names.keys().copied().collect();
        self.stage.send(Command::Visit(
            ids,
            Box::new(move |shows| {
                reply.send(visit(shows.into_iter().map(|(id, instance)| (names[&id].as_str(), instance)).collect()))
            }),
        ));
    }

    fn list_animations(&self, targets: &Targets, reply: Reply) {
        self.visit(targets, reply, |scenes| {
            let mut list = Vec::new();
            for (scene, instance) in scenes {
                list.extend(
                    instance
                        .animations()
                        .into_iter()
                        .map(|animation| SceneAnimation { scene: scene.into(), animation }),
                );
            }
            Ok(list)
        });
    }

    /// It is enough that one of the scenes has the animation.
    fn animate(&self, targets: &Targets, name: String, call: AnimationCall, reply: Reply) {
        self.visit(targets, reply, move |scenes| {
            let outcomes = scenes.into_iter().map(|(_, instance)| instance.call_animation(&name, call));
            outcomes.reduce(Result::or).unwrap_or(Ok(())).map_err(Error::UnknownAnimation)
        });
    }

    fn screenshot(&self, targets: &Targets, path: PathBuf, reply: Reply) {
        let Some(monitor) = targets.monitors.first() else {
            return reply.fail(Error::Failed("there is no output".into()));
        };
        let save_aside = move |picture: anyhow::Result<RgbaImage>| {
            std::thread::spawn(move || {
                let saved = picture.and_then(|picture| Ok(walld_format::image::save(picture, &path)?));
                reply.send(saved.map_err(|error| Error::Failed(format!("{error:#}"))));
            });
        };
        self.stage.send(Command::Screenshot(monitor.connector.clone(), Box::new(save_aside)));
    }
}
