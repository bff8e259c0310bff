//! Checks what the config names against the library and the disk. The daemon and `walld check` share this.

use std::collections::BTreeMap;
use std::path::Path;

use walld_base::text;
use walld_format::json::Value;
use walld_format::project;
use walld_scene::properties::Properties;

use crate::config::{
    Config, MAX_PROBLEMS, Monitor, PLAYLIST_PREFIX, Problem, Reference, ReferenceKind, Severity, describe_near_miss,
};
use crate::library::{self, Library, Location};
use crate::{paths, property_files, user_program};

/// The references of a config, each with what the library says about it.
#[derive(Clone)]
pub struct Audit(Vec<(Reference, Meaning)>);

#[derive(Clone)]
enum Meaning {
    Location(Location),
    /// The name is not in the library, for this reason. It may still be a file beside the config.
    Unknown(String),
    Wrong(String),
    /// There is nothing to look up.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AuditFinding {
    pub problem: Problem,
    /// The name of a `[scene]` section that fits nothing in the library. It may fit a file that was set by its path.
    pub stray_section: Option<String>,
}

type Watch<'a> = &'a mut dyn FnMut(&Path);

impl Audit {
    /// This does not touch the disk.
    pub fn new(references: &[Reference], config: &Config, library: &Library) -> Self {
        // A suggestion takes a comparison with every item of the library.
        let mut suggestions_left = MAX_PROBLEMS;
        let mut look_up = |Reference { kind, name, .. }: &Reference| match (kind, name.strip_prefix(PLAYLIST_PREFIX)) {
            (ReferenceKind::Folder | ReferenceKind::Program | ReferenceKind::Output, _) => Meaning::Other,
            (ReferenceKind::TimetableEntry(outer), None) if config.playlist_in_timetable(name, outer).is_some() => {
                Meaning::Other
            }
            (ReferenceKind::Wallpaper | ReferenceKind::TimetableEntry(_), Some(name)) => match config.playlist(name) {
                Ok(_) if name.starts_with('/') => Meaning::Location(Location::Path(name.into())),
                Ok(playlist) if playlist.entries().next().is_none() => {
                    Meaning::Wrong(format!("the playlist \"{name}\" is empty"))
                }
                Ok(_) => Meaning::Other,
                Err(message) => Meaning::Wrong(message),
            },
            _ if text::parse_color(name).is_some() => Meaning::Other,
            _ if name.contains('/') => Meaning::Location(Location::Path(name.into())),
            _ => match library.resolve_name(name) {
                Some(Ok(scene)) => Meaning::Location(scene.location),
                // A section applies to every scene of its name.
                Some(Err(_)) if is_about_section(kind) => Meaning::Other,
                Some(Err(error)) => Meaning::Wrong(error.to_string()),
                None if suggestions_left == 0 || matches!(kind, ReferenceKind::Property(..)) => Meaning::Other,
                None => {
                    suggestions_left -= 1;
                    Meaning::Unknown(library.unknown(name).to_string())
                }
            },
        };
        Self(references.iter().map(|reference| (reference.clone(), look_up(reference))).collect())
    }

    /// Reads the disk. `watch` is called with each path whose change could mend a finding.
    pub fn run(&self, watch: Watch) -> Vec<AuditFinding> {
        let mut properties = BTreeMap::new();
        let findings = self.0.iter().filter_map(|(reference, meaning)| {
            let message = match (&reference.kind, meaning) {
                (_, Meaning::Wrong(message)) => message.clone(),
                (ReferenceKind::Property(key, value), Meaning::Location(location)) => {
                    let declared = properties.entry(location).or_insert_with(|| read_properties(location, watch));
                    check_property(declared.as_ref()?, location, key, value).err()?
                }
                (_, Meaning::Unknown(message)) if !paths::config_folder().join(&reference.name).exists() => {
                    message.clone()
                }
                (_, Meaning::Location(Location::Path(path))) => {
                    recheck_if_wrong(path, watch, || check_path(reference, path))?
                }
                (ReferenceKind::Folder, _) => {
                    let path = &walld_base::text::to_path(&reference.name);
                    recheck_if_wrong(path, watch, || (!path.is_dir()).then(|| describe_missing("folder", path)))?
                }
                (ReferenceKind::Program, _) => check_program(&reference.name)?,
                _ => return None,
            };
            let is_section = reference.kind == ReferenceKind::SceneSection;
            let is_warning = is_section || matches!(reference.kind, ReferenceKind::Folder | ReferenceKind::Program);
            let message =
                if is_section { format!("this section applies to nothing, since {message}") } else { message };
            let severity = if is_warning { Severity::Warning } else { Severity::Error };
            let problem = Problem { severity, diagnostic: reference.diagnostic(message) };
            Some(AuditFinding { problem, stray_section: is_section.then(|| reference.name.clone()) })
        });
        findings.take(MAX_PROBLEMS).collect()
    }
}

/// Returns a warning for each output of the config that looks like a slip for one of the `monitors`.
pub fn check_outputs(references: &[Reference], monitors: &[Monitor]) -> Vec<Problem> {
    let outputs = references.iter().filter(|reference| reference.kind == ReferenceKind::Output);
    let diagnostics = outputs.filter_map(|output| Some(output.diagnostic(describe_near_miss(&output.name, monitors)?)));
    diagnostics.map(|diagnostic| Problem { severity: Severity::Warning, diagnostic }).take(MAX_PROBLEMS).collect()
}

fn is_about_section(kind: &ReferenceKind) -> bool {
    matches!(kind, ReferenceKind::SceneSection | ReferenceKind::Property(..))
}

/// Only a path that is wrong is watched, since a folder in use may change all the time.
fn recheck_if_wrong(path: &Path, watch: Watch, check: impl Fn() -> Option<String>) -> Option<String> {
    check()?;
    watch(path);
    check()
}

fn check_path(reference: &Reference, path: &Path) -> Option<String> {
    if !path.exists() {
        return Some(describe_missing("file or folder", path));
    }
    let takes_folder = matches!(reference.kind, ReferenceKind::PlaylistItem | ReferenceKind::TimetableEntry(_))
        || reference.name.starts_with(PLAYLIST_PREFIX);
    if !path.is_dir() || library::is_wallpaper(path) {
        None
    } else if takes_folder {
        // A playlist may be recursive.
        let has_scene = library::children(path).any(|child| child.is_dir() || library::is_wallpaper(&child));
        (!has_scene).then(|| format!("{} holds nothing that walld can play", path.display()))
    } else {
        Some(format!("{} is a folder, and one scene is needed here; a playlist's `items` take folders", path.display()))
    }
}

fn describe_missing(what: &str, path: &Path) -> String {
    let text = path.to_string_lossy();
    let hint = if text.contains('$') {
        "; variables are not expanded, so write ~/ for the home folder".into()
    } else {
        let first_missing = path.ancestors().take_while(|part| !part.exists()).last().unwrap_or(path);
        let siblings = library::children(&first_missing.with_file_name(""));
        let names: Vec<_> = siblings.filter_map(|sibling| Some(sibling.file_name()?.to_str()?.to_owned())).collect();
        text::suggestion(
            &first_missing.file_name().unwrap_or_default().to_string_lossy(),
            names.iter().map(String::as_str),
        )
    };
    format!("there is no {what} {text}{hint}")
}

fn check_program(name: &str) -> Option<String> {
    let hint = if name.contains(' ') { "; give each word as an item of the list" } else { "" };
    (!user_program::exists(name)).then(|| format!("there is no program \"{name}\"{hint}"))
}

/// A scene that cannot be opened gives `None`. That is reported once it is wanted.
fn read_properties(location: &Location, watch: Watch) -> Option<Properties> {
    if let Some(folder) = location.path().filter(|path| path.is_dir()) {
        watch(&folder.join(project::FILE_NAME));
    }
    property_files::read_properties(location).ok()
}

fn check_property(properties: &Properties, location: &Location, key: &str, value: &Value) -> Result<(), String> {
    let (index, value) = properties.validate(key, value)?;
    property_files::check(location, &properties.list()[index], &value)
}
