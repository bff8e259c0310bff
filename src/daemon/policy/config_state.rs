//! The config as its files last were, what is wrong with it, and the form of it that choices are compared with.

use super::context::Context;
use super::finder::Finder;
use crate::audit::{self, Audit, AuditFinding};
use crate::config::{Config, ConfigFiles, Monitor, PLAYLIST_PREFIX, Reference, ReferenceKind, Source};
use crate::daemon::files::{Read, Watch};
use crate::library::SceneRef;

#[derive(Default)]
pub struct ConfigState {
    files: ConfigFiles,
    /// Whether the file has gone since it was read. Dotfile managers and version control take it away for a while.
    is_gone: bool,
    /// The config, with the last good value in place of each scene that does not exist. A typo thus replaces no choice.
    pub baseline: Config,
    /// Whether each of the wallpapers existed when the baseline was made, if that was known.
    baseline_inputs: Option<Vec<Option<bool>>>,
    audit: Option<(Vec<AuditFinding>, Watch)>,
    pub is_audit_due: bool,
}

impl ConfigState {
    /// Returns whether the files were taken, which they are not if the config in force stays. Only a `Reload` takes a missing file for an empty one.
    pub fn replace(&mut self, files: ConfigFiles, is_reload: bool) -> bool {
        self.is_gone = files.is_absent() && !self.files.is_absent() && !is_reload;
        if self.is_gone {
            return false;
        }
        if files.sources != self.files.sources {
            self.audit = None;
        }
        self.files = files;
        self.baseline_inputs = None;
        self.is_audit_due = true;
        true
    }

    /// Returns the config as its files have it, without the playlists and folders of the state.
    pub fn build(&self) -> Config {
        Config::build(&self.files.sources)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn first_error(&self) -> Option<String> {
        self.files.first_error().map(ToString::to_string)
    }

    /// Returns the specs whose existence the baseline depends on.
    pub fn specs(&self) -> impl Iterator<Item = &String> {
        self.wallpapers().map(|wallpaper| &wallpaper.name).filter(|spec| !spec.starts_with(PLAYLIST_PREFIX))
    }

    /// Brings the baseline up to date, and `last_good` too once the disk has answered about every wallpaper.
    pub fn update_baseline(&mut self, config: &Config, finder: &Finder, last_good: &mut Vec<Source>) {
        let exists = |wallpaper: &Reference| match wallpaper.name.strip_prefix(PLAYLIST_PREFIX) {
            Some(name) => Some(config.playlist(name).is_ok()),
            None => finder.exists(&wallpaper.name),
        };
        let inputs: Vec<_> = self.wallpapers().map(exists).collect();
        if self.baseline_inputs.as_ref() == Some(&inputs) {
            return;
        }
        let mut sources = if self.files.is_empty() { last_good.clone() } else { self.files.sources.clone() };
        for (wallpaper, _) in self.wallpapers().zip(&inputs).filter(|(_, exists)| **exists == Some(false)) {
            let source = &mut sources[wallpaper.source];
            source.revert(&wallpaper.path, Source::earlier_values(&source.file, last_good));
        }
        self.baseline = Config::build(&sources);
        if inputs.iter().all(Option::is_some) {
            *last_good = sources;
        }
        self.baseline_inputs = Some(inputs);
    }

    /// An audit waits for the library, since any item may be what a title means.
    pub fn start_audit_if_due(&mut self, config: &Config, finder: &Finder, cx: &mut Context) {
        if finder.scan.progress.is_settled
            && std::mem::take(&mut self.is_audit_due)
            && !self.files.references.is_empty()
        {
            cx.read(Read::Audit(Audit::new(&self.files.references, config, &finder.scan.library)));
        }
    }

    pub fn finish_audit(&mut self, findings: Vec<AuditFinding>, watch: Watch) {
        self.audit = (!self.files.references.is_empty()).then_some((findings, watch));
    }

    pub fn problems(&self, monitors: &[Monitor], shown: &[&SceneRef]) -> Vec<String> {
        let fits_shown = |name: &String| shown.iter().any(|scene| scene.match_rank(name).is_some());
        let findings = self.audit.iter().flat_map(|(findings, _)| findings);
        let audited = findings.filter(|finding| !finding.stray_section.as_ref().is_some_and(fits_shown));
        let of_outputs = audit::check_outputs(&self.files.references, monitors);
        let all = self.files.problems.iter().chain(audited.map(|finding| &finding.problem)).chain(&of_outputs);
        all.map(|problem| problem.diagnostic.to_string()).collect()
    }

    pub fn hint(&self) -> Option<String> {
        let file = self.files.sources.first().filter(|_| self.is_gone)?.file.display();
        Some(format!("{file} is gone, and its settings hold; `wallctl reload` goes back to the defaults"))
    }

    fn wallpapers(&self) -> impl Iterator<Item = &Reference> {
        self.files.references.iter().filter(|reference| reference.kind == ReferenceKind::Wallpaper)
    }
}
