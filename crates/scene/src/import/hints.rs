//! Collects a scene's hints: the places at which its author has slipped. What walld itself lacks is a gap.

use walld_base::diagnostic::Diagnostic;
use walld_base::text;
use walld_format::json::{LintedFile, MAX_FINDINGS, Value, is_listed};
use walld_format::shape::{Fault, Finding, Reference, Report, Step, Target};

use super::Importer;
use super::gaps::missing_file;
use super::shape::OBJECT_SHAPE;
use super::textures::tex_path;

/// This is more than anyone reads, and few enough to send with every status.
const MAX_HINTS: usize = 50;
const MAX_HINT_CHARS: usize = 400;
/// The objects in which Wallpaper Engine adds features. Its editor keeps data of its own in the others.
const PLACES_OF_FEATURES: &str = "scene general object instanceoverride value timeline model material effect \
    appliedEffect bind fbo animationLayer";
/// Stands in for the file of a layer that a script has made.
const CREATED_LAYER: &str = "createLayer";

#[derive(Default)]
pub struct Hints {
    listed: Vec<Diagnostic>,
    /// The files that have been read, by path. Their references can be checked only once all has been imported.
    files: Vec<(String, LintedFile)>,
    /// What the import has found in the scene file, or in a layer that a script has made.
    about_layers: Vec<Finding>,
}

impl Hints {
    pub fn shorten(hint: Diagnostic) -> Diagnostic {
        Diagnostic { message: text::shorten(&hint.message, MAX_HINT_CHARS), ..hint }
    }

    pub fn add(&mut self, hint: Diagnostic) {
        let hint = Self::shorten(hint);
        if self.accepts(&hint) {
            self.listed.push(hint);
        }
    }

    pub fn accepts(&self, hint: &Diagnostic) -> bool {
        self.listed.len() < MAX_HINTS && !self.listed.contains(hint)
    }

    pub fn add_file(&mut self, path: &str, linted: LintedFile) {
        if !linted.is_clean() || !linted.report.references.is_empty() {
            self.files.push((path.into(), linted));
        }
    }

    pub fn add_about_layer(&mut self, layer: usize, key: &str, message: String) {
        if self.about_layers.len() < MAX_HINTS {
            self.about_layers.push(Finding::doubtful(vec!["objects".into(), Step::Index(layer), key.into()], message));
        }
    }

    pub fn to_list(&self) -> Vec<Diagnostic> {
        self.listed.clone()
    }
}

impl Importer {
    /// Reports the mistakes of the scene file, each with the layer that it is in.
    pub fn report_scene_file(&mut self, path: &str, mut linted: LintedFile, names: impl Fn(usize) -> Option<String>) {
        linted.report.findings.append(&mut self.hints.about_layers);
        self.check_references(&mut linted.report);
        for finding in &mut linted.report.findings {
            if let [Step::Key(_), Step::Index(layer), ..] = finding.path[..]
                && let Some(name) = names(layer)
            {
                finding.message = format!("{name}: {}", finding.message);
            }
        }
        self.report_file(path, &linted);
    }

    /// Reports the mistakes of the files that have been read since the last call.
    pub fn report_other_files(&mut self) {
        for (path, mut linted) in std::mem::take(&mut self.hints.files) {
            self.check_references(&mut linted.report);
            self.report_file(&path, &linted);
        }
    }

    pub fn report_created_layer(&mut self, source: &Value) {
        let mut report = OBJECT_SHAPE.lint(source, MAX_FINDINGS);
        report.findings.append(&mut self.hints.about_layers);
        self.add_unknown_keys_as_gaps(&report);
        for finding in report.findings {
            self.hints.add(Diagnostic::in_file(CREATED_LAYER, finding.message));
        }
        self.report_other_files();
    }

    fn report_file(&mut self, path: &str, linted: &LintedFile) {
        self.add_unknown_keys_as_gaps(&linted.report);
        if !linted.is_clean()
            && self.hints.listed.len() < MAX_HINTS
            && let Ok(Some(blob)) = self.package.find(path)
        {
            for hint in linted.diagnose(&blob, &self.scene.memory) {
                self.hints.add(hint);
            }
        }
    }

    /// A key that looks like no slip may be a feature of Wallpaper Engine that walld has not heard of.
    fn add_unknown_keys_as_gaps(&mut self, report: &Report) {
        for finding in &report.findings {
            if let (Fault::Unknown(object), Some(Step::Key(key))) = (&finding.fault, finding.path.last()) {
                let context = if object.starts_with("bound.") { "value" } else { object };
                self.gaps.add_unread_keys(context, Some(key).filter(|_| is_listed(context, PLACES_OF_FEATURES)));
            }
        }
    }

    fn check_references(&self, report: &mut Report) {
        let room = MAX_HINTS.saturating_sub(self.hints.listed.len());
        let to_finding = |reference: Reference| {
            let message = self.describe_if_broken(&reference)?;
            Some(Finding::doubtful(reference.path, message))
        };
        report.findings.extend(report.references.drain(..).filter_map(to_finding).take(room));
    }

    fn describe_if_broken(&self, Reference { target, name, .. }: &Reference) -> Option<String> {
        let if_missing =
            |path: &str| self.gaps.contains(&missing_file(path)).then(|| self.package.describe_missing(path));
        match target {
            Target::File => if_missing(name),
            Target::Texture => if_missing(&tex_path(name)),
            Target::Script => matches!(self.package.find(name), Ok(None)).then(|| self.package.describe_missing(name)),
            Target::Property => self.scene.properties.index_of(name).is_none().then(|| {
                let keys = self.scene.properties.list().iter().map(|property| property.key.as_str());
                format!("project.json declares no property \"{name}\"{}", text::suggestion(name, keys))
            }),
        }
    }
}
