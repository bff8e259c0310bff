//! Opens a folder or a file as a wallpaper: finds its files, its manifest and its entry point.

mod entry;
mod file;
mod gnome;
mod layout;
mod manifest;
mod plasma;
mod player;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use entry::{Entry, is_glsl_file, is_page_file, is_wallpaper_file, is_web_address};
use glam::Vec2;
use include_dir::Dir;
use jiff::Timestamp;
use jiff::tz::TimeZone;
pub use layout::{children, is_hidden, is_scene_folder, is_wallpaper, nested_folders, root};
use layout::{file_name, has_entry};
use manifest::read_manifest;
pub use player::PlayerSettings;
use walld_base::memory::MemoryBudget;
use walld_base::text;

use crate::file_type::FileType;
use crate::json::Value;
use crate::package::{Folder, Mount, Package};
use crate::schema::project::{FILE_NAME as MANIFEST, Project};
use crate::{Blob, Error, InFile};

#[derive(Debug)]
pub struct Wallpaper {
    pub package: Package,
    pub project: Project,
    pub entry: Entry,
    /// A second picture that lies over the entry, and its opacity.
    pub overlay: Option<(String, f32)>,
    /// Values that replace the defaults of the project's properties.
    pub preset: Vec<(String, Value)>,
    pub player: PlayerSettings,
    pub preview: Option<PathBuf>,
    pub depends_on: Dependencies,
    /// The budget that the package's unpacked files count against, if it has such files. The scene must share it.
    pub memory: Option<MemoryBudget>,
}

/// What a wallpaper is opened for. Those of the desktops choose their picture by it.
#[derive(Debug, Clone)]
pub struct Conditions {
    /// Limits the parsing of a manifest, and the unpacking of a zip file.
    pub memory: MemoryBudget,
    pub screen_size: Vec2,
    pub prefers_dark: bool,
    pub now: Timestamp,
    /// `None` is the system's, which is looked up only if it is needed, since its database then stays in memory.
    pub time_zone: Option<TimeZone>,
}

/// The [`Conditions`] under which the wallpaper would have another picture, and so has to be opened again.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Dependencies {
    pub screen_size: bool,
    pub color_scheme: bool,
    pub valid_until: Option<Timestamp>,
}

impl Default for Conditions {
    /// These are fixed, so that a listing does not change with the time.
    fn default() -> Self {
        let screen_size = Vec2::new(1920.0, 1080.0);
        Self {
            memory: MemoryBudget::default(),
            screen_size,
            prefers_dark: false,
            now: Timestamp::UNIX_EPOCH,
            time_zone: Some(TimeZone::UTC),
        }
    }
}

impl Wallpaper {
    pub fn new(package: Package, project: Project, entry: Entry) -> Self {
        Self {
            package,
            project,
            entry,
            overlay: None,
            preset: Vec::new(),
            player: PlayerSettings::default(),
            preview: None,
            depends_on: Dependencies::default(),
            memory: None,
        }
    }

    pub fn color(color: [u8; 3]) -> Self {
        Self::new(Package::default(), Project::default(), Entry::Color(color))
    }

    pub fn bundled(dir: &'static Dir<'static>) -> Result<Self, Error> {
        let package = Package::from(Mount::Bundled(dir));
        let project = read_manifest(&package, &MemoryBudget::unlimited())?;
        Self::from_project(package, project, dir.path())
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_for(path, &Conditions::default())
    }

    pub fn open_for(path: &Path, conditions: &Conditions) -> Result<Self, Error> {
        Self::open_alone(path, conditions)?.with_base(root(path), &conditions.memory)
    }

    /// Opens a wallpaper without reading any other. A preset keeps its `dependency`, and cannot be played.
    pub fn open_alone(path: &Path, conditions: &Conditions) -> Result<Self, Error> {
        if root(path).is_dir() {
            return Self::open_folder(path, conditions);
        }
        if let Some(list) = path.parent().filter(|parent| is_xml(parent) && parent.is_file()) {
            return gnome::open(list, path.file_name().map(text::of_path).as_deref(), conditions);
        }
        let blob = Blob::open(path)?;
        match FileType::of(&blob).in_file(blob.name())? {
            FileType::GnomeXml => gnome::open(path, None, conditions),
            FileType::Picture(_) => Self::of_picture(path),
            FileType::Zip => Self::of_zip(blob, &conditions.memory),
            other => Self::of_blob(blob, other, &conditions.memory),
        }
    }

    /// One of GNOME's lists stands for its first wallpaper. This opens the others, each with its own path.
    pub fn open_others(path: &Path) -> Vec<(PathBuf, Result<Self, Error>)> {
        let listed = if is_xml(path) { gnome::read_list(path).unwrap_or_default() } else { Vec::new() };
        let open =
            |listed: &gnome::Listed| (path.join(text::to_path(&listed.name)), listed.open(&Conditions::default()));
        listed.iter().skip(1).map(open).collect()
    }

    fn open_folder(path: &Path, conditions: &Conditions) -> Result<Self, Error> {
        let outer = root(path);
        let folder = nested_folders(outer).find(|folder| outer != path || has_entry(folder)).unwrap_or(outer.into());
        if plasma::is_wallpaper(&folder) && !folder.join(MANIFEST).exists() {
            return plasma::open(&folder, conditions);
        }
        let package = Package::from(Mount::Folder(Folder::open(&folder)?));
        let mut project = read_manifest(&package, &conditions.memory)?;
        // A path to a scene file inside the folder overrides the manifest's entry point.
        if let Some(name) = file_name(path).filter(|name| outer != path && is_scene_file(name)) {
            project.file = Some(name.into());
        }
        let preview = project.preview.as_ref().and_then(|name| {
            let parts: Vec<_> = name.split(['/', '\\']).collect();
            Folder::open(&folder).ok()?.locate(&parts).ok()?
        });
        Ok(Self { preview, ..Self::from_project(package, project, &folder)? })
    }
}

fn is_xml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
}

fn is_scene_file(name: &str) -> bool {
    matches!(Entry::from_file_name(name), Some(Entry::Scene(_))) && !name.eq_ignore_ascii_case(MANIFEST)
}
