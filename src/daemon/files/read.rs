//! The reads that the policy asks for, and what each finds. A read watches its files first, so no change is missed.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walld_base::text;
use walld_format::lookups::Lookups;
use walld_format::wallpaper::nested_folders;
use walld_scene::properties::Properties;

use super::subject::Subject;
use super::watcher::{Watch, Watcher};
use crate::audit::{Audit, AuditFinding};
use crate::config::{ConfigFiles, Source};
use crate::library::{self, Fingerprint, Item, ItemVersion, Location, OtherPrograms, PathFacts, SearchRoots};
use crate::playlist::{Playlist, PlaylistKey, ResolvedPlaylist};
use crate::property_files;
use crate::render_loop::SceneId;

/// The entries of a library folder, each with the version at which it was last read, if that can be trusted.
pub type Entries = BTreeMap<PathBuf, Option<ItemVersion>>;

#[derive(Clone)]
pub enum Read {
    /// Holds the last good config.
    Config(Vec<Source>),
    Audit(Audit),
    OtherPrograms,
    /// Finds the entries that have come, gone or changed.
    LibraryFolder(PathBuf, Arc<Entries>),
    Item(PathBuf),
    Path(PathBuf),
    Playlist(String, Result<Playlist, String>),
    /// Finds out whether a scene has been edited since it was loaded.
    Scene(PathBuf, LoadedFiles),
    Properties(Location),
    Texture(Location, String),
}

/// What a load was made from.
#[derive(Clone)]
pub struct LoadedFiles {
    pub load: SceneId,
    pub fingerprint: Fingerprint,
    /// A load that has failed has none, since a change of any file may mend it.
    pub lookups: Option<Lookups>,
}

pub struct ReadResult {
    pub subject: Subject,
    pub finding: Finding,
    pub watch: Watch,
}

pub enum Finding {
    Config(ConfigFiles),
    Audit(Vec<AuditFinding>),
    OtherPrograms(OtherPrograms),
    LibraryFolder {
        folder: PathBuf,
        changed: Vec<PathBuf>,
    },
    /// `item` is `None` for an entry that is no scene.
    Item {
        path: PathBuf,
        exists: bool,
        version: Option<ItemVersion>,
        item: Option<Box<Item>>,
    },
    Path(PathFacts),
    Playlist(String, Result<ResolvedPlaylist, String>),
    Scene {
        path: PathBuf,
        load: SceneId,
        is_edited: bool,
    },
    Properties(Location, Result<Properties, String>),
    Texture(Result<(), String>),
}

pub struct Reader {
    pub config_path: PathBuf,
    pub search_roots: SearchRoots,
    pub watcher: Arc<Watcher>,
}

impl Read {
    pub fn subject(&self) -> Subject {
        match self {
            Self::Config(_) => Subject::Config,
            Self::Audit(_) => Subject::Audit,
            Self::OtherPrograms => Subject::OtherPrograms,
            Self::LibraryFolder(folder, _) => Subject::LibraryFolder(folder.clone()),
            Self::Item(path) => Subject::Item(path.clone()),
            Self::Path(path) => Subject::Path(path.clone()),
            Self::Playlist(name, _) => Subject::Playlist(name.clone()),
            Self::Scene(path, _) => Subject::Scene(path.clone()),
            Self::Properties(location) => Subject::Properties(location.clone()),
            Self::Texture(location, path) => Subject::Texture(location.clone(), path.clone()),
        }
    }
}

impl Reader {
    /// Blocks the calling thread.
    pub fn read(&self, read: Read) -> ReadResult {
        let subject = read.subject();
        let mut watch = self.watcher.watch(subject.clone());
        let finding = match read {
            Read::Config(last_good) => {
                Finding::Config(ConfigFiles::read_watching(&self.config_path, &last_good, &mut |file| watch.add(file)))
            }
            Read::Audit(audit) => Finding::Audit(audit.run(&mut |path| watch.add(path))),
            Read::OtherPrograms => Finding::OtherPrograms(self.search_roots.search()),
            Read::LibraryFolder(folder, known) => {
                watch.add(&folder);
                Finding::LibraryFolder { changed: changed_entries(&folder, &known), folder }
            }
            Read::Item(path) => read_item(path, &mut watch),
            Read::Path(path) => Finding::Path(PathFacts::read(&path)),
            Read::Playlist(name, playlist) => {
                let contents =
                    playlist.and_then(|playlist| read_playlist(PlaylistKey::name_in(&name), playlist, &mut watch));
                Finding::Playlist(name, contents)
            }
            Read::Scene(path, LoadedFiles { load, fingerprint, lookups }) => {
                let is_edited = watch.add_scene(&path).differs_from(&fingerprint, lookups.as_ref());
                Finding::Scene { path, load, is_edited }
            }
            Read::Properties(location) => {
                let properties = property_files::read_properties(&location);
                Finding::Properties(location, properties)
            }
            Read::Texture(location, path) => Finding::Texture(property_files::check_texture(&location, &path)),
        };
        ReadResult { subject, finding, watch }
    }
}

impl Watch {
    /// Adds every file of a scene, and returns their fingerprint.
    pub fn add_scene(&mut self, path: &Path) -> Fingerprint {
        self.add(path);
        Fingerprint::of(path, |folder| self.add_folder(folder))
    }
}

/// A new entry is not looked at here, so that one on a dead share cannot hide the others.
fn changed_entries(folder: &Path, known: &Entries) -> Vec<PathBuf> {
    let new = library::children(folder).filter(|path| !known.contains_key(path));
    let edited = known.iter().filter(|(path, version)| version.is_none() || **version != ItemVersion::of(path));
    new.chain(edited.map(|(path, _)| path.clone())).collect()
}

fn read_item(path: PathBuf, watch: &mut Watch) -> Finding {
    let kind = path.symlink_metadata().map(|entry| entry.file_type());
    // The watch of the library folder covers a plain file.
    match kind {
        Ok(kind) if kind.is_symlink() => watch.add(&path),
        Ok(kind) if kind.is_dir() => nested_folders(&path).for_each(|folder| watch.add_folder(&folder)),
        _ => {}
    }
    let version = ItemVersion::of(&path);
    // A panic in the reader of an untrusted file must cost only that item.
    let item = catch_unwind(|| Item::read(&path)).ok().flatten().filter(|_| kind.is_ok()).map(Box::new);
    Finding::Item { path, exists: kind.is_ok(), version, item }
}

fn read_playlist(name: &str, playlist: Playlist, watch: &mut Watch) -> Result<ResolvedPlaylist, String> {
    let scenes_of = &|folder: &str, is_recursive| {
        if is_recursive { library::scenes_under(folder) } else { library::scenes_in(folder) }
    };
    let shallow_folders = playlist.entries().filter(|_| !playlist.recursive);
    let left_out: Vec<_> = shallow_folders.filter_map(|folder| library::describe_left_out(folder)).collect();
    let contents = playlist.clone().resolve(scenes_of).or_else(|| {
        // Only an empty playlist is watched. Any other is read again at each step.
        for folder in &playlist.items {
            watch.add(&text::to_path(folder));
        }
        playlist.resolve(scenes_of)
    });
    match contents {
        Some(contents) => Ok(contents.with_notes(left_out)),
        None => Err([vec![format!("the playlist \"{name}\" is empty")], left_out].concat().join("; ")),
    }
}
