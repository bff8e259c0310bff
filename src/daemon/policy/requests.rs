//! Handles the calls that come from the bus.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use walld_base::limits;

use super::Policy;
use super::context::Context;
use super::messages::{Action, RenderRequest};
use super::outputs::Targets;
use super::properties::{describe_properties, property_changes, scenes_with_property};
use super::set_choice::SetChoice;
use crate::daemon::files::Subject;
use crate::dbus::{Call, Error, FramingOptions, PropertyInfo, Reply, Request, Response, SetOptions, SetTarget};
use crate::playlist::Direction;
use crate::power::PauseMode;
use crate::render_loop::SceneId;

/// A relative change of speed is rounded to this many steps per unit, so that steps of 0.1 return to exactly 0 and 1.
const SPEED_PRECISION: f64 = 1e6;

impl Policy {
    pub(super) fn handle_call(&mut self, call: Call, cx: &mut Context) {
        let can_do_without_config =
            matches!(call.request, Request::Status | Request::Quit) && !cx.expects(&Subject::Config);
        if self.config_watch.is_none() && !can_do_without_config {
            return self.early_calls.push(call);
        }
        let Call { outputs, request, reply } = call;
        let targets = match self.outputs.select(&outputs) {
            Ok(targets) => targets,
            Err(error) => return cx.reply(reply, Err(error)),
        };
        match request {
            // These calls only ask.
            Request::Status => {
                let status = self.status(&cx.system.render_report(), cx);
                cx.reply(reply, Ok(Response::Status(status)));
            }
            Request::Log => cx.reply(reply, Ok(Response::Log(self.log.entries()))),
            Request::Playlists => cx.reply(reply, Ok(Response::Playlists(self.list_playlists()))),
            Request::Folders => cx.reply(reply, Ok(Response::Folders(self.list_folders()))),
            Request::List => {
                self.waiting_calls.list(reply, &self.preferences, cx);
                self.reconcile(cx);
            }
            Request::Properties { scene: Some(name) } => {
                self.waiting_calls.list_properties(name, reply, &self.preferences, cx);
                self.reconcile(cx);
            }
            Request::Properties { scene: None } => {
                cx.reply(reply, self.list_properties(&targets).map(Response::Properties))
            }

            // The scenes' own threads answer these.
            Request::Animations => {
                let request = self.scene_names(&targets).map(|scenes| RenderRequest::ListAnimations { scenes });
                forward(request, reply, cx);
            }
            Request::Animate { name, call } => {
                let scenes = self.scene_names(&targets).map(|names| names.into_keys().collect());
                forward(scenes.map(|scenes| RenderRequest::Animate { scenes, name, call }), reply, cx);
            }
            Request::Screenshot { path } => forward(screenshot_request(&targets, path), reply, cx),

            // These are answered once their scenes or files have been read.
            Request::Set { target, options } => {
                self.begin_set(target, options, targets, reply, cx);
                self.reconcile(cx);
            }
            Request::Back => self.go_back(&targets, reply, cx),
            Request::Step(direction) => self.step_playlists(&targets, direction, reply, cx),
            Request::Reload => self.waiting_calls.reload(reply, &self.preferences, cx),
            Request::EditProperty { key, edit } => {
                match self
                    .snapshot()
                    .scenes_on(&targets.monitors)
                    .and_then(|scenes| property_changes(scenes, &key, &edit, &self.preferences))
                {
                    Ok(changes) => self.waiting_calls.set_properties(changes, reply, cx),
                    Err(error) => cx.reply(reply, Err(error)),
                }
                self.reconcile(cx);
            }

            // These take effect at once.
            Request::Pause { reason, mode } => {
                self.outputs.set_pause(&targets, &reason, mode);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
            Request::Toggle { reason } => {
                self.toggle_pause(&targets, &reason);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
            Request::Speed { value, relative } => {
                let result = self.set_speed(&targets, value, relative);
                self.reconcile_and_reply(reply, result, cx);
            }

            Request::Adjust { framing, resets } => {
                let result = self.adjust(&targets, &framing, resets);
                self.reconcile_and_reply(reply, result, cx);
            }
            Request::Fps(fps) => {
                targets.choose(&mut self.preferences.state.fps, fps, &self.preferences.config_state.baseline);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
            Request::ResetProperties { key } => {
                let result = self.reset_properties(&targets, key.as_deref());
                self.reconcile_and_reply(reply, result, cx);
            }
            Request::EditCollection(edit) => {
                let result = self.edit_collection(edit, cx);
                self.reconcile_and_reply(reply, result, cx);
            }
            Request::Volume { value, relative } => {
                self.preferences.state.volume.set(value, relative);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
            Request::Mute(is_muted) => {
                self.preferences.state.volume.set_muted(is_muted);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
            Request::Reset => {
                self.reset(&targets);
                self.reconcile(cx);
                if targets.is_all { cx.push(Action::ClearStorage(reply)) } else { cx.reply(reply, Ok(Response::Done)) }
            }
            Request::Quit => {
                cx.push(Action::Quit);
                self.reconcile_and_reply(reply, Ok(()), cx);
            }
        }
    }

    pub(super) fn finish_reset(&mut self, reply: Reply, has_cleared_storage: Result<bool, String>, cx: &mut Context) {
        if has_cleared_storage != Ok(false) {
            self.scenes.reload_all(cx.now.steady);
        }
        self.reconcile_and_reply(reply, has_cleared_storage.map(drop).map_err(Error::Failed), cx);
    }

    fn reconcile_and_reply(&mut self, reply: Reply, result: Result<(), Error>, cx: &mut Context) {
        self.reconcile(cx);
        cx.reply(reply, result.map(|()| Response::Done));
    }

    pub(super) fn begin_set(
        &mut self,
        target: SetTarget,
        options: SetOptions,
        targets: Targets,
        reply: Reply,
        cx: &mut Context,
    ) {
        let assignments = targets.monitors.iter().filter_map(|monitor| self.assignments.get(&monitor.connector));
        let shown = assignments.map(|assignment| assignment.scene.clone()).collect();
        let choice = SetChoice::new(target, &options, shown, &self.preferences, cx);
        self.pending_sets.push(choice, targets, options, reply);
    }

    /// The first output of a span decides for all of it, so an adjustment of any output goes to that one too.
    fn adjust(&mut self, targets: &Targets, framing: &FramingOptions, resets: bool) -> Result<(), Error> {
        let snapshot = self.snapshot();
        snapshot.scenes_on(&targets.monitors)?;
        let mut targets = targets.clone();
        let firsts: Vec<_> =
            targets.monitors.iter().filter_map(|monitor| Some(snapshot.span_of(monitor)?.1.clone())).collect();
        targets.monitors.extend(firsts);
        for monitor in &targets.monitors {
            let Some(shown) = self.assignments.get(&monitor.connector) else { continue };
            let own = Targets { monitors: vec![monitor.clone()], is_all: targets.is_all };
            for spec in [shown.spec(), shown.scene.spec.clone()].iter().filter(|_| resets) {
                self.preferences.forget_framing(spec, &own, self.outputs.monitors());
            }
            self.preferences.choose_framing(&shown.scene.spec, Some(&shown.scene), framing, &own);
        }
        Ok(())
    }

    fn reset_properties(&mut self, targets: &Targets, key: Option<&str>) -> Result<(), Error> {
        for scene in scenes_with_property(self.snapshot().scenes_on(&targets.monitors)?, key)? {
            self.preferences.state.scene_choices(&scene.spec).forget_properties(key);
        }
        Ok(())
    }

    fn step_playlists(&mut self, targets: &Targets, direction: Direction, reply: Reply, cx: &mut Context) {
        let names: BTreeSet<_> =
            targets.monitors.iter().filter_map(|monitor| self.snapshot().playlist_on(monitor)).collect();
        if names.is_empty() {
            let message = "no playlist is playing; start one with `wallctl set --playlist`";
            return cx.reply(reply, Err(Error::Failed(message.into())));
        }
        self.playlists.step(names, direction, reply, &self.preferences.config, cx);
        self.reconcile(cx);
    }

    /// Resumes the targets if all of them are paused for this reason, and otherwise pauses them.
    fn toggle_pause(&mut self, targets: &Targets, reason: &str) {
        let pauses = &self.outputs.pauses;
        let are_paused = targets.monitors.iter().all(|monitor| pauses.of(&monitor.connector).get(reason).is_some());
        self.outputs.set_pause(targets, reason, if are_paused { None } else { Some(PauseMode::Pause) });
    }

    fn set_speed(&mut self, targets: &Targets, value: f64, is_relative: bool) -> Result<(), Error> {
        if !is_relative && !(0.0..=limits::SPEED).contains(&value) {
            return Err(Error::InvalidArgument(format!("a speed must be from 0 to {}", limits::SPEED)));
        }
        let scenes: Vec<_> = self
            .snapshot()
            .scenes_on(&targets.monitors)?
            .into_iter()
            .map(|(scene, info)| (scene, info.scene.player))
            .collect();
        for (scene, own) in scenes {
            let speed = if is_relative {
                let sum = self.preferences.speed(&scene, &own) + value;
                ((sum * SPEED_PRECISION).round() / SPEED_PRECISION).clamp(0.0, limits::SPEED)
            } else {
                value
            };
            self.preferences.choose_speed(&scene, speed);
        }
        Ok(())
    }

    fn list_properties(&self, targets: &Targets) -> Result<Vec<PropertyInfo>, Error> {
        let mut list = Vec::new();
        for (scene, info) in self.snapshot().scenes_on(&targets.monitors)? {
            list.extend(describe_properties(&scene, &info.scene.properties, &self.preferences));
        }
        Ok(list)
    }

    fn reset(&mut self, targets: &Targets) {
        if targets.is_all {
            self.preferences.state.reset();
        } else {
            for monitor in &targets.monitors {
                self.preferences.state.forget_monitor(monitor, self.outputs.monitors());
            }
        }
    }

    /// Outputs of different sizes may each have an instance of one scene.
    fn scene_names(&self, targets: &Targets) -> Result<BTreeMap<SceneId, String>, Error> {
        self.snapshot().scenes_on(&targets.monitors)?;
        let shown = targets.monitors.iter().filter_map(|monitor| self.snapshot().scene_on(monitor));
        Ok(shown.map(|(assignment, info)| (info.id, assignment.scene.name.clone())).collect())
    }
}

fn screenshot_request(targets: &Targets, path: PathBuf) -> Result<RenderRequest, Error> {
    walld_format::image::format_to_save(&path).map_err(|error| Error::InvalidArgument(error.to_string()))?;
    let monitor = targets.monitors.first().ok_or_else(|| Error::Failed("there is no output".into()))?;
    Ok(RenderRequest::Screenshot { output: monitor.connector.clone(), path })
}

fn forward(request: Result<RenderRequest, Error>, reply: Reply, cx: &mut Context) {
    match request {
        Ok(request) => cx.push(Action::Forward(reply, request)),
        Err(error) => cx.reply(reply, Err(error)),
    }
}
