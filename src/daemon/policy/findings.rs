//! Handles the news of the disk: what has changed there, and what a read has found.

use super::Policy;
use super::context::Context;
use super::messages::Action;
use super::playlists::Playlists;
use super::preferences::Preferences;
use crate::config::{Config, ConfigFiles};
use crate::daemon::files::{Finding, Read, ReadResult, Subject};
use crate::dbus::Signal;
use crate::library::Location;

impl Policy {
    pub(super) fn note_change(&mut self, subject: Subject, cx: &mut Context) {
        match subject {
            Subject::Config => self.preferences.read_config(cx),
            Subject::Audit => {
                self.preferences.config_state.is_audit_due = true;
                self.preferences.finder.refresh_paths(cx);
            }
            Subject::LibraryFolder(folder) => self.preferences.finder.scan.list_folder(&folder, cx),
            Subject::Item(path) => self.preferences.finder.scan.queue_item(path),
            Subject::Playlist(name) => Playlists::read(&name, &self.preferences.config, cx),
            Subject::Scene(path) => {
                if let Some(state) = self.scenes.get_mut(&Location::Path(path)) {
                    state.note_change();
                }
            }
            Subject::OtherPrograms => cx.read(Read::OtherPrograms),
            Subject::Path(_) | Subject::Properties(_) | Subject::Texture(..) => {}
        }
    }

    pub(super) fn finish_read(&mut self, ReadResult { subject, finding, watch }: ReadResult, cx: &mut Context) {
        if let Some(next) = cx.reads.finish(&subject) {
            cx.read(next);
        }
        let finder = &mut self.preferences.finder;
        match finding {
            Finding::Config(config) => {
                self.config_watch = Some(watch);
                self.apply_config(config, cx);
            }
            Finding::Audit(findings) => self.preferences.config_state.finish_audit(findings, watch),
            Finding::OtherPrograms(found) => finder.scan.set_other_programs(found, cx),
            Finding::LibraryFolder { folder, changed } => finder.scan.finish_listing(&folder, changed, watch),
            Finding::Item { path, exists, version, item } => {
                finder.scan.finish_item(path, item.map(|item| *item), exists.then_some((version, watch)));
            }
            Finding::Path(facts) => finder.set_facts(facts),
            Finding::Playlist(name, contents) => {
                self.playlists.finish_read(name, contents, watch, &mut self.preferences, cx)
            }
            Finding::Scene { path, load, is_edited } => {
                if is_edited {
                    finder.refresh_paths(cx);
                }
                if let Some(state) = self.scenes.get_mut(&Location::Path(path)) {
                    state.finish_check(load, is_edited, watch);
                }
            }
            Finding::Properties(location, properties) => {
                self.waiting_calls.answer_properties(&location, &properties, &self.preferences, cx);
            }
            Finding::Texture(result) => self.waiting_calls.note_texture(&subject, &result),
        }
    }

    fn apply_config(&mut self, files: ConfigFiles, cx: &mut Context) {
        let Preferences { config, config_state, state, finder, .. } = &mut self.preferences;
        let is_reload = self.waiting_calls.note_config(cx);
        let is_new = config_state.replace(files, is_reload);
        let new = config_state.build();
        if is_new {
            cx.push(Action::ChooseGpu(new.gpu.clone()));
            self.on_change.compare_configs(config, &new);
            state.migrate_fit(&new);
        }
        if is_reload {
            finder.scan.refresh(cx);
            finder.unpin_names();
            self.scenes.reload_all(cx.now.steady);
        }
        self.use_config(new, cx);
    }

    /// Puts a config in force, together with the playlists and the folders of the state.
    pub(super) fn use_config(&mut self, new: Config, cx: &mut Context) {
        let Preferences { config, state, finder, .. } = &mut self.preferences;
        let new = state.collection.added_to(new);
        if (&new.playlists, &new.library) != (&config.playlists, &config.library) {
            cx.emit(Signal::CollectionChanged);
        }
        *config = new;
        finder.scan.set_configured_folders(&config.library, cx);
        finder.refresh_paths(cx);
        self.playlists.read_all_again(config, cx);
    }
}
