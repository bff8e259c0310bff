//! How far the load of one scene has got, and whether another is due.

use std::path::Path;
use std::sync::Arc;

use glam::UVec2;
use jiff::{SignedDuration, Timestamp};
use walld_base::cancel::CancelToken;
use walld_base::text;
use walld_runtime::player::SceneInstance;
use walld_runtime::script::{ScreenUse, ScriptEnvironment};
use walld_scene::properties::PropertyValue;
use walld_scene::{ImportOptions, Scene, SceneKind};

use super::context::Context;
use super::messages::{Action, LoadRequest, LoadResult};
use crate::daemon::files::{LoadedFiles, Read, Subject, Watch};
use crate::library::{Fingerprint, SceneRef};
use crate::paths;
use crate::render_loop::{LoadedScene, SceneId};

/// An error may quote a package, and goes into every status.
const MAX_ERROR_CHARS: usize = 4000;
const SLIDE_RETRY: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub struct LoadState {
    /// The last load that succeeded.
    pub loaded: Option<SceneInfo>,
    /// Why the latest load failed.
    pub error: Option<String>,
    /// The options of the latest load, or `None` when another load is due.
    attempt: Option<ImportOptions>,
    running: Option<(SceneId, CancelToken)>,
    /// The files of the last load that ended, and the watch on them.
    files: Option<(LoadedFiles, Watch)>,
    /// When a slideshow has to be loaded again. This is `None` while a load is due or running.
    pub expires_at: Option<Timestamp>,
    may_be_edited: bool,
    /// How many checks for edits a `Set` call still waits for.
    awaited_checks: u8,
}

/// What the policy knows of a loaded scene, whose instance lives in the render loop.
pub struct SceneInfo {
    pub id: SceneId,
    /// The load of the same scene before an edit.
    pub replaces: Option<SceneId>,
    pub scene: Arc<Scene>,
    pub is_animated: bool,
    pub fingerprint: Fingerprint,
    pub was_presented: bool,
    /// The size of the screen that the scripts see, and what they do with it.
    pub screen_size: UVec2,
    pub screen_use: ScreenUse,
    /// What was broken in the scene's files when it loaded.
    failures: Vec<String>,
    /// What has gone wrong while it played.
    pub problems: Vec<String>,
    /// The property values that the scene was imported with.
    properties: Vec<PropertyValue>,
}

impl SceneInfo {
    /// A wallpaper without a title of its own goes by its name.
    pub fn title(&self, scene: &SceneRef) -> String {
        self.scene.title.clone().unwrap_or(scene.name.clone())
    }

    pub fn can_move(&self) -> bool {
        self.is_animated || self.scene.kind != SceneKind::Image
    }
}

impl LoadState {
    /// Returns whether no load is running or due.
    pub fn is_settled(&self) -> bool {
        self.attempt.is_some() && self.running.is_none() && self.awaited_checks == 0
    }

    /// Returns whether the scene is loading, or has not been presented since its load.
    pub fn is_starting(&self) -> bool {
        self.running.is_some() || self.loaded.as_ref().is_some_and(|loaded| !loaded.was_presented)
    }

    pub fn running_load(&self) -> Option<SceneId> {
        Some(self.running.as_ref()?.0)
    }

    /// Returns whether a load with `options` should start.
    pub fn is_due(&mut self, options: &ImportOptions, now: Timestamp) -> bool {
        let has_expired = self.expires_at.take_if(|at| *at <= now).is_some();
        if self.running.is_none() && (has_expired || self.is_outdated(options)) {
            self.attempt = None;
        }
        self.running.is_none() && self.attempt.is_none()
    }

    pub fn start(&mut self, id: SceneId, scene: &SceneRef, options: ImportOptions, screen_size: UVec2) -> LoadRequest {
        let environment = ScriptEnvironment {
            wall_clock: Default::default(),
            screen_size: screen_size.as_vec2(),
            screen_scale: 1.0,
            is_live: true,
            storage_path: Some(paths::storage_file(&scene.spec)),
            cancel: CancelToken::default(),
        };
        self.running = Some((id, environment.cancel.clone()));
        self.attempt = Some(options.clone());
        self.expires_at = None;
        self.may_be_edited = false;
        self.awaited_checks = 0;
        LoadRequest {
            id,
            location: scene.location.clone(),
            options,
            environment,
            first_release_storage: scene.first_release_spec.as_deref().map(paths::storage_file),
            is_reload: self.loaded.is_some(),
        }
    }

    /// Makes another load due. Returns the id of the one that was running, and has been told to stop.
    pub fn cancel(&mut self) -> Option<SceneId> {
        self.attempt = None;
        let (id, cancel) = self.running.take()?;
        cancel.cancel();
        Some(id)
    }

    /// Returns the scene if it has loaded.
    pub fn finish(
        &mut self,
        LoadResult { id, mut result, screen_size, fingerprint, watch }: LoadResult,
        cx: &mut Context,
    ) -> Option<LoadedScene> {
        self.running = None;
        if let Some(failures) = result.as_ref().ok().and_then(|parts| self.describe_broken_edit(&parts.0, &fingerprint))
        {
            cx.push(Action::Discard(Box::new(std::mem::replace(&mut result, Err(anyhow::Error::msg(failures))))));
        }
        self.error = result.as_ref().err().map(|error| text::shorten(&format!("{error:#}"), MAX_ERROR_CHARS));
        let lookups = result.as_ref().ok().map(|parts| parts.0.scene().lookups.clone());
        self.files = Some((LoadedFiles { load: id, fingerprint: fingerprint.clone(), lookups }, watch));
        self.expires_at = match &result {
            Ok(parts) => parts.0.scene().depends_on.valid_until,
            // One picture of a slideshow may be missing, and the next one not.
            Err(_) => {
                self.loaded.as_ref().and_then(|old| old.scene.depends_on.valid_until).map(|_| cx.now.wall + SLIDE_RETRY)
            }
        };
        let (mut instance, resources) = *result.ok()?;

        let scene = instance.scene().clone();
        if !scene.gaps.is_empty() && self.loaded.as_ref().is_none_or(|old| old.scene.gaps != scene.gaps) {
            tracing::warn!("not drawn: {}", text::printable(&scene.gaps.join("; ")));
        }
        // A script may read the size only after some time, and will likely do so again.
        let earlier_use = self.loaded.as_ref().map(|old| old.screen_use.min(ScreenUse::Reads)).unwrap_or_default();
        let replaces = self.forget_loaded(cx);
        self.loaded = Some(SceneInfo {
            id,
            replaces,
            scene,
            is_animated: instance.is_animated(),
            fingerprint,
            was_presented: false,
            screen_size,
            screen_use: instance.screen_use().max(earlier_use),
            failures: instance.failures(),
            problems: Vec::new(),
            properties: instance.properties().to_vec(),
        });
        Some(LoadedScene { id, instance, resources, replaces })
    }

    /// Returns the id of the load that is forgotten.
    pub fn forget_loaded(&mut self, cx: &mut Context) -> Option<SceneId> {
        let SceneInfo { id, scene, .. } = self.loaded.take()?;
        // Once scripts have edited a scene, the policy is the last to hold the version that was loaded.
        cx.actions.extend(Arc::into_inner(scene).map(|scene| Action::Discard(Box::new(scene))));
        Some(id)
    }

    pub fn note_change(&mut self) {
        self.may_be_edited = true;
    }

    /// Unsettles the scene until its files have been checked. One that has failed is loaded again in any case, since
    /// the cause may lie outside its files.
    pub fn verify(&mut self, path: Option<&Path>, cx: &Context) {
        if self.running.is_some() {
            return;
        }
        if self.error.is_some() {
            self.attempt = None;
        } else if let Some(path) = path {
            self.may_be_edited = true;
            self.awaited_checks = 1 + u8::from(cx.reads.is_running(&Subject::Scene(path.into())));
        }
    }

    /// A load that is running finishes first, or a file that keeps changing would keep its scene from ever loading.
    pub fn check_for_edits(&mut self, path: &Path, cx: &mut Context) {
        if let (Some((files, _)), None) = (&self.files, &self.running)
            && std::mem::take(&mut self.may_be_edited)
        {
            cx.read(Read::Scene(path.into(), files.clone()));
        }
    }

    pub fn finish_check(&mut self, load: SceneId, is_edited: bool, new_watch: Watch) {
        self.awaited_checks = self.awaited_checks.saturating_sub(1);
        if let (Some((files, watch)), None) = (&mut self.files, &self.running)
            && files.load == load
        {
            *watch = new_watch;
            self.attempt.take_if(|_| is_edited);
        }
    }

    /// Returns the failures that an edit has brought, if it has. Such a load does not replace the one on show.
    fn describe_broken_edit(&self, instance: &SceneInstance, fingerprint: &Fingerprint) -> Option<String> {
        let old = self.loaded.as_ref().filter(|old| old.fingerprint != *fingerprint)?;
        // An edit above a failure that was there before moves it to another line.
        let cause_of = |failure: &String| failure.replace(|c: char| c.is_ascii_digit(), "");
        let mut failures = instance.failures();
        for known in old.failures.iter().chain(old.problems.iter().filter(|problem| !old.failures.contains(problem))) {
            if let Some(index) = failures.iter().position(|failure| cause_of(failure) == cause_of(known)) {
                failures.remove(index);
            }
        }
        let hints =
            instance.scene().hints.iter().filter(|hint| !old.scene.hints.contains(hint)).map(ToString::to_string);
        (!failures.is_empty()).then(|| failures.into_iter().chain(hints).collect::<Vec<_>>().join("\n"))
    }

    /// Returns whether a load with `options` would have another result than the latest load had.
    fn is_outdated(&self, options: &ImportOptions) -> bool {
        let Some(tried) = &self.attempt else { return false };
        if tried == options {
            return false;
        }
        let (Some(SceneInfo { scene, properties, .. }), None) = (&self.loaded, &self.error) else { return true };
        let (values, _) = scene.properties.values(&options.settings);
        let mut structural = scene.structural_properties.iter().filter_map(|key| scene.properties.index_of(key));
        tried.memory_budget != options.memory_budget
            || (tried.prefers_dark != options.prefers_dark && scene.depends_on.color_scheme)
            || tried.assets != options.assets
            || (tried.web != options.web && scene.kind == SceneKind::Page)
            || structural.any(|index| values[index] != properties[index])
    }
}
