//! Reads the config and the files that it includes. A mistake costs only the value that it is in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use walld_base::diagnostic::Diagnostic;
use walld_base::limits;
use walld_format::json::JsonExt;
use walld_format::shape::{Fault, Finding, Step};
use walld_format::{Blob, Error, ErrorKind, InFile};

use super::references::{self, Reference};
use super::shape::{A_SECTION, shape};
use super::source::{self, Source};
use super::toml_file::{self, TomlFile};

pub const MAX_PROBLEMS: usize = 50;
/// Finding an earlier value takes a search of its section.
const MAX_KEPT_VALUES: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct ConfigFiles {
    /// A later one overrides single keys of an earlier one.
    pub sources: Vec<Source>,
    pub problems: Vec<Problem>,
    /// What the files name, which only the library, the disk or the desktop can confirm.
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    pub diagnostic: Diagnostic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// Something has no effect, which may be on purpose.
    Warning,
    /// Something cannot be done as it is written.
    Error,
}

struct Reader<'a> {
    files: ConfigFiles,
    last_good: &'a [Source],
    watch: &'a mut dyn FnMut(&Path),
    /// The canonical paths of the files read so far. Each is read once, which also ends a cycle of includes.
    visited: HashSet<PathBuf>,
    output_patterns: HashSet<String>,
}

impl ConfigFiles {
    /// Reads the config at `path`. A key with a mistake gets its default.
    pub fn read(path: &Path) -> Self {
        Self::read_watching(path, &[], &mut |_| {})
    }

    /// A key with a mistake keeps its value from `last_good`. `watch` is called before each file is looked for, so that
    /// no later edit is missed.
    pub fn read_watching(path: &Path, last_good: &[Source], watch: &mut dyn FnMut(&Path)) -> Self {
        let mut reader = Reader {
            files: Self::default(),
            last_good,
            watch,
            visited: HashSet::new(),
            output_patterns: HashSet::new(),
        };
        reader.read_file(path, 0);
        reader.files
    }

    pub fn is_absent(&self) -> bool {
        self.sources.is_empty()
    }

    /// Returns whether there is no file, or one with no key.
    pub fn is_empty(&self) -> bool {
        self.sources.iter().all(|source| source.values.members().next().is_none())
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.problems.iter().find(|problem| problem.severity == Severity::Error).map(|problem| &problem.diagnostic)
    }
}

impl Reader<'_> {
    fn read_file(&mut self, path: &Path, depth: usize) {
        (self.watch)(path);
        let earlier = Source::earlier_values(path, self.last_good);
        let source = match self.read_text(path, depth) {
            Ok(None) => return,
            Ok(Some(text)) => self.parse(path, text, earlier),
            Err(error) => {
                self.report(Severity::Error, || error.to_diagnostic());
                let mut values = json!({});
                source::fill_in(&mut values, earlier);
                // The includes of a file that cannot be read are still followed, so it must count as visited.
                if !self.visited.insert(path.into()) {
                    values = json!({});
                }
                Source { file: path.into(), values }
            }
        };
        let names = source.values.field("include").into_iter().flat_map(source::texts);
        let includes: Vec<_> = names.map(|name| source.resolve_path(name)).collect();
        self.files.sources.push(source);
        // The included files come last, and so win, wherever the key stands.
        for include in &includes {
            self.read_file(include, depth + 1);
        }
    }

    /// Returns `None` for a file that is missing, or has been read.
    fn read_text(&mut self, path: &Path, depth: usize) -> Result<Option<String>, Error> {
        if !path.try_exists().in_file(path.display())? {
            return Ok(None);
        }
        let real_path = path.canonicalize().in_file(path.display())?;
        if self.visited.contains(&real_path) {
            return Ok(None);
        }
        if depth > limits::INCLUDE_DEPTH {
            let limit = format!("{} levels", limits::INCLUDE_DEPTH);
            return Err(ErrorKind::limit("its depth among the includes", limit)).in_file(path.display());
        }
        let text = Blob::open(path)?.text()?;
        self.visited.insert(real_path);
        Ok(Some(text))
    }

    fn parse(&mut self, path: &Path, mut text: String, earlier: &Value) -> Source {
        let mut syntax_errors = toml_file::comment_out_lone_keys(path, &mut text);
        let text = Arc::from(text);
        let file = TomlFile::parse(path, &text);
        syntax_errors.extend_from_slice(&file.syntax_errors);
        for error in &syntax_errors {
            self.report(Severity::Error, || error.clone());
        }
        let mut source = Source { file: path.into(), values: file.values() };
        let mut findings = shape().lint(&source.values, usize::MAX).findings;
        findings.extend(self.excess_outputs(&source.values));
        for finding in &findings {
            if finding.fault != Fault::Doubtful {
                source.revert(&finding.path, &Value::Null);
            }
        }
        // The references come before the last good values, which have no place in this text.
        self.files.references.extend(references::find(&source, self.files.sources.len(), &file));
        for (index, finding) in findings.iter().enumerate() {
            let is_kept = index < MAX_KEPT_VALUES && keep_last_good(&mut source, finding, earlier);
            let severity = if finding.fault == Fault::WrongValue { Severity::Error } else { Severity::Warning };
            self.report(severity, || {
                let note = if is_kept { " (the last good value holds)" } else { "" };
                let message = finding.message.replace("a set of keys, in { }", A_SECTION) + note;
                file.place(&finding.path, finding.is_about_key()).diagnostic(message)
            });
        }
        if !syntax_errors.is_empty() {
            source::fill_in(&mut source.values, earlier);
        }
        source
    }

    /// Every output is compared with every section, so their number is limited.
    fn excess_outputs(&mut self, values: &Value) -> Vec<Finding> {
        let mut excess = Vec::new();
        for (key, sections) in values.members().filter(|(key, _)| key.eq_ignore_ascii_case("output")) {
            for (pattern, _) in sections.members() {
                if self.output_patterns.len() < limits::OUTPUT_SECTIONS || self.output_patterns.contains(pattern) {
                    self.output_patterns.insert(pattern.into());
                } else {
                    let message = format!("this is over the limit of {} [output] sections", limits::OUTPUT_SECTIONS);
                    excess.push(Finding { path: vec![key.into(), pattern.into()], fault: Fault::WrongValue, message });
                }
            }
        }
        excess
    }

    fn report(&mut self, severity: Severity, diagnostic: impl FnOnce() -> Diagnostic) {
        // An error still gets through after any number of warnings.
        if self.files.problems.iter().filter(|problem| problem.severity == severity).count() < MAX_PROBLEMS {
            self.files.problems.push(Problem { severity, diagnostic: diagnostic() });
        }
    }
}

/// Gives the key that a mistake is about its earlier value, and returns whether it has one.
fn keep_last_good(source: &mut Source, finding: &Finding, earlier: &Value) -> bool {
    match (&finding.fault, finding.path.split_last()) {
        (Fault::WrongValue, _) => source.revert(&finding.path, earlier),
        (Fault::Misspelt(meant), Some((_, section))) => {
            let path = [section, &[Step::Key(meant.clone())]].concat();
            source::value_at(&source.values, &path).is_none() && source.revert(&path, earlier)
        }
        _ => false,
    }
}
