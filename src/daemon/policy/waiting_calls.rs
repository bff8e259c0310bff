//! The calls, other than `Set`, `Next` and `Previous`, that wait for the disk.

use walld_scene::properties::Properties;

use super::context::Context;
use super::finder::{LIBRARY_PATIENCE_SECONDS, Lookup};
use super::preferences::Preferences;
use super::properties::{PropertyChange, describe_properties};
use crate::daemon::files::{Read, Subject};
use crate::dbus::{Error, Reply, Response};
use crate::library::{Location, SceneRef};

#[derive(Default)]
pub struct WaitingCalls(Vec<(Wait, Reply)>);

enum Wait {
    /// Holds the time at which the call stops waiting for the library.
    List(f64),
    FindingProperties(Lookup),
    ReadingProperties(SceneRef),
    /// The changes are made once every one of these reads has found its file usable.
    CheckingTextures {
        changes: Vec<PropertyChange>,
        unread: Vec<Subject>,
        error: Option<String>,
    },
    ReloadingConfig,
    /// Holds the time at which the call stops waiting for the library.
    ReloadingScenes(f64),
}

impl WaitingCalls {
    pub fn list(&mut self, reply: Reply, preferences: &Preferences, cx: &mut Context) {
        preferences.finder.scan.refresh(cx);
        self.0.push((Wait::List(cx.now.steady + LIBRARY_PATIENCE_SECONDS), reply));
    }

    pub fn list_properties(&mut self, name: String, reply: Reply, preferences: &Preferences, cx: &mut Context) {
        self.0.push((Wait::FindingProperties(preferences.finder.begin_lookup(name, None, cx)), reply));
    }

    /// A picture or a video is read first, so that one which cannot be shown replaces nothing.
    pub fn set_properties(&mut self, changes: Vec<PropertyChange>, reply: Reply, cx: &mut Context) {
        let reads = changes
            .iter()
            .filter_map(|change| Some(Read::Texture(change.scene.location.clone(), change.texture.clone()?)));
        let reads: Vec<_> = reads.collect();
        let unread = reads.iter().map(Read::subject).collect();
        reads.into_iter().for_each(|read| cx.read(read));
        self.0.push((Wait::CheckingTextures { changes, unread, error: None }, reply));
    }

    pub fn note_texture(&mut self, subject: &Subject, result: &Result<(), String>) {
        for (wait, _) in &mut self.0 {
            if let Wait::CheckingTextures { unread, error, .. } = wait
                && unread.contains(subject)
            {
                unread.retain(|other| other != subject);
                *error = error.take().or(result.clone().err());
            }
        }
    }

    /// Makes the changes whose files have been checked, and returns the answers.
    pub fn commit_properties(&mut self, preferences: &mut Preferences) -> Vec<(Reply, Result<Response, Error>)> {
        let is_checked =
            |(wait, _): &mut (Wait, Reply)| matches!(wait, Wait::CheckingTextures { unread, .. } if unread.is_empty());
        let mut answers = Vec::new();
        for (wait, reply) in self.0.extract_if(.., is_checked) {
            let Wait::CheckingTextures { changes, error, .. } = wait else { continue };
            for change in changes.into_iter().filter(|_| error.is_none()) {
                preferences.choose_property(&change.scene, &change.key, change.setting);
            }
            answers.push((reply, error.map_or(Ok(Response::Done), |error| Err(Error::InvalidArgument(error)))));
        }
        answers
    }

    pub fn reload(&mut self, reply: Reply, preferences: &Preferences, cx: &mut Context) {
        preferences.read_config(cx);
        self.0.push((Wait::ReloadingConfig, reply));
    }

    /// Returns whether a `Reload` has waited for the config that has just been read.
    pub fn note_config(&mut self, cx: &Context) -> bool {
        let mut has_reload = false;
        for (wait, _) in &mut self.0 {
            if matches!(wait, Wait::ReloadingConfig) && !cx.reads.is_running(&Subject::Config) {
                *wait = Wait::ReloadingScenes(cx.now.steady + LIBRARY_PATIENCE_SECONDS);
                has_reload = true;
            }
        }
        has_reload
    }

    pub fn answer_properties(
        &mut self,
        location: &Location,
        properties: &Result<Properties, String>,
        preferences: &Preferences,
        cx: &mut Context,
    ) {
        for (wait, reply) in std::mem::take(&mut self.0) {
            match wait {
                Wait::ReadingProperties(scene) if scene.location == *location => {
                    let list =
                        properties.as_ref().map(|properties| describe_properties(&scene, properties, preferences));
                    cx.reply(reply, list.map(Response::Properties).map_err(|error| Error::LoadFailed(error.clone())));
                }
                wait => self.0.push((wait, reply)),
            }
        }
    }

    /// `reload_result` is `None` until the scenes of all outputs have loaded or failed.
    pub fn advance(
        &mut self,
        reload_result: Option<Result<(), String>>,
        preferences: &mut Preferences,
        cx: &mut Context,
    ) {
        let is_settled = preferences.finder.scan.progress.is_settled;
        let now = cx.now.steady;
        for (wait, reply) in std::mem::take(&mut self.0) {
            match (wait, &reload_result) {
                (Wait::List(gives_up_at), _) if is_settled || gives_up_at <= now => {
                    let listings = preferences.state.collection.with_favourites(preferences.finder.scan.library.list());
                    cx.reply(reply, Ok(Response::Scenes(listings)));
                }
                (Wait::ReloadingScenes(gives_up_at), Some(result)) if is_settled || gives_up_at <= now => {
                    cx.reply_to_load(reply, result.clone().err());
                }
                (Wait::FindingProperties(lookup), _) => match preferences.finder.poll(&lookup, cx) {
                    Some(Ok(scene)) => {
                        cx.read(Read::Properties(scene.location.clone()));
                        self.0.push((Wait::ReadingProperties(scene), reply));
                    }
                    Some(Err(error)) => cx.reply(reply, Err(error)),
                    None => self.0.push((Wait::FindingProperties(lookup), reply)),
                },
                (wait, _) => self.0.push((wait, reply)),
            }
        }
    }

    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.0
            .iter()
            .filter_map(|(wait, _)| if let Wait::FindingProperties(lookup) = wait { Some(lookup) } else { None })
    }

    pub fn deadlines(&self) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(|(wait, _)| match wait {
            Wait::List(at) | Wait::ReloadingScenes(at) | Wait::FindingProperties(Lookup { gives_up_at: at, .. }) => {
                Some(*at)
            }
            Wait::ReadingProperties(_) | Wait::CheckingTextures { .. } | Wait::ReloadingConfig => None,
        })
    }
}
