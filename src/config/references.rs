//! Lists what a config file names: scenes, playlists, folders, outputs and properties.

use serde_json::Value;
use walld_base::diagnostic::Diagnostic;
use walld_format::json::JsonExt;
use walld_format::shape::Step;

use super::PLAYLIST_PREFIX;
use super::build::resolve_entry;
use super::source::Source;
use super::toml_file::{Place, TomlFile};

#[derive(Debug, Clone)]
pub struct Reference {
    pub kind: ReferenceKind,
    /// A path here is absolute.
    pub name: String,
    /// The index of the file among the sources, and the way to the value in it.
    pub source: usize,
    pub path: Vec<Step>,
    place: Place,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ReferenceKind {
    /// What an output shows: a scene, or after [`PLAYLIST_PREFIX`] a playlist.
    Wallpaper,
    /// A scene, or a folder of them.
    PlaylistItem,
    /// A scene, a folder or a playlist, in the timetable of this name.
    TimetableEntry(String),

    SceneSection,
    /// A key and its value, in the section for the scene that the reference names.
    Property(String, Value),
    Folder,
    Program,
    Output,
}

impl Reference {
    pub fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        self.place.diagnostic(message)
    }
}

struct Collector<'a> {
    source: &'a Source,
    index: usize,
    file: &'a TomlFile<'a>,
    found: Vec<Reference>,
}

/// `index` is that of `source` among all sources.
pub fn find(source: &Source, index: usize, file: &TomlFile) -> Vec<Reference> {
    let mut collector = Collector { source, index, file, found: Vec::new() };
    for (key, value) in source.values.members() {
        collector.add_top_level(key, value);
    }
    collector.found
}

impl Collector<'_> {
    fn add_top_level(&mut self, key: &str, value: &Value) {
        let source = self.source;
        match key.to_ascii_lowercase().as_str() {
            "library" | "assets_dir" => {
                self.add_texts(ReferenceKind::Folder, &[key], value, |path| {
                    walld_base::text::of_path(source.resolve_path(path))
                });
            }
            "on_change" => {
                if let Some(program) = value[0].as_str() {
                    self.add(ReferenceKind::Program, source.resolve_word(program), vec![key.into(), Step::Index(0)]);
                }
            }
            "on_change_output" => self.add_texts(ReferenceKind::Output, &[key], value, str::to_owned),
            "default" => self.add_output(&[key], value),
            "output" => {
                for (pattern, section) in value.members() {
                    self.add(ReferenceKind::Output, pattern.into(), vec![key.into(), pattern.into()]);
                    self.add_output(&[key, pattern], section);
                }
            }
            "scene" => value.members().for_each(|(name, section)| self.add_scene([key, name], section)),
            "playlist" => value.members().for_each(|(name, section)| self.add_playlist([key, name], section)),
            _ => {}
        }
    }

    fn add_output(&mut self, path: &[&str], section: &Value) {
        let source = self.source;
        for (key, value) in section.members() {
            let prefix = match key.to_ascii_lowercase().as_str() {
                "scene" | "dark" => "",
                "playlist" => PLAYLIST_PREFIX,
                _ => continue,
            };
            let resolve = |name: &str| resolve_entry(&format!("{prefix}{name}"), source);
            self.add_texts(ReferenceKind::Wallpaper, &[path, &[key]].concat(), value, resolve);
        }
    }

    fn add_scene(&mut self, [top, name]: [&str; 2], section: &Value) {
        let scene = self.source.resolve_if_path(name);
        self.add(ReferenceKind::SceneSection, scene.clone(), vec![top.into(), name.into()]);
        for (field, properties) in section.members().filter(|(key, _)| key.eq_ignore_ascii_case("properties")) {
            for (key, value) in properties.members() {
                let path = [top, name, field, key].map(Step::from).into();
                self.add(ReferenceKind::Property(key.into(), value.clone()), scene.clone(), path);
            }
        }
    }

    fn add_playlist(&mut self, [top, name]: [&str; 2], section: &Value) {
        let source = self.source;
        let resolve = |item: &str| source.resolve_if_path(item);
        for (key, value) in section.members() {
            if key.eq_ignore_ascii_case("items") {
                self.add_texts(ReferenceKind::PlaylistItem, &[top, name, key], value, resolve);
            }
            for (time, entry) in value.members() {
                self.add_texts(ReferenceKind::TimetableEntry(name.into()), &[top, name, key, time], entry, |entry| {
                    resolve_entry(entry, source)
                });
            }
        }
    }

    /// Adds a text, or each text of a list.
    fn add_texts(&mut self, kind: ReferenceKind, keys: &[&str], value: &Value, resolve: impl Fn(&str) -> String) {
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (Some(index), item));
        for (index, item) in items.chain([(None, value)]) {
            if let Some(text) = item.as_str() {
                let path = keys.iter().copied().map(Step::from).chain(index.map(Step::Index)).collect();
                self.add(kind.clone(), resolve(text), path);
            }
        }
    }

    fn add(&mut self, kind: ReferenceKind, name: String, path: Vec<Step>) {
        let place = self.file.place(&path, matches!(kind, ReferenceKind::Property(..)));
        self.found.push(Reference { kind, name, source: self.index, path, place });
    }
}
