//! Opens a folder or a file as a wallpaper: finds its files, its manifest and its entry point.

use std::path::{Path, PathBuf};

use include_dir::Dir;
use walld_base::memory::MemoryBudget;

use crate::json::{self, Value};
use crate::package::{Folder, Mount, Package};
use crate::pkg::Pkg;
use crate::schema::extension::BUFFER_PASSES;
use crate::schema::project::{self, FILE_NAME as MANIFEST, Project};
use crate::shape::Finding;
use crate::{Blob, Error, ErrorKind, InFile, image};

const VIDEO_EXTENSIONS: &str = "mp4 m4v mkv webm mov avi wmv";
const SHADER_EXTENSIONS: &str = "wgsl glsl";
/// The entry points to try when no manifest names one.
const DEFAULT_ENTRIES: [&str; 3] = ["scene.json", "gifscene.json", "image.glsl"];

#[derive(Debug)]
pub struct Wallpaper {
    pub package: Package,
    pub project: Project,
    pub entry: Entry,
    /// Values that replace the defaults of the project's properties.
    pub preset: Vec<(String, Value)>,
    pub preview: Option<PathBuf>,
}

/// What a wallpaper plays. Each path is relative to the root of the package.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Color([u8; 3]),
    Image(String),
    Scene(String),
    Shader(String),
    Video(String),
    /// A kind that walld does not play, such as `web`.
    Unsupported(&'static str),
}

impl Entry {
    /// Chooses the kind by the file's extension, as Wallpaper Engine does.
    pub fn from_file_name(file: &str) -> Option<Self> {
        let extension = file.rsplit_once('.')?.1;
        let is_one_of = |extensions| json::is_listed(extension, extensions);
        if is_one_of("json") {
            Some(Self::Scene(file.into()))
        } else if is_one_of(image::EXTENSIONS) {
            Some(Self::Image(file.into()))
        } else if is_one_of(SHADER_EXTENSIONS) {
            Some(Self::Shader(file.into()))
        } else if is_one_of(VIDEO_EXTENSIONS) {
            Some(Self::Video(file.into()))
        } else if is_one_of("html htm") {
            Some(Self::Unsupported("web"))
        } else if is_one_of("exe") {
            Some(Self::Unsupported("application"))
        } else {
            None
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Color(_) => "color",
            Self::Image(_) => "image",
            Self::Scene(_) => "scene",
            Self::Shader(_) => "shader",
            Self::Video(_) => "video",
            Self::Unsupported(name) => name,
        }
    }
}

/// Returns whether a file of this name is a wallpaper by itself.
pub fn is_wallpaper_file(name: &str) -> bool {
    let extensions = [image::EXTENSIONS, SHADER_EXTENSIONS, VIDEO_EXTENSIONS, "pkg"];
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.iter().any(|list| json::is_listed(extension, list)))
}

impl Wallpaper {
    pub fn color(color: [u8; 3]) -> Self {
        Self::new(Package::default(), Project::default(), Entry::Color(color))
    }

    pub fn bundled(dir: &'static Dir<'static>) -> Result<Self, Error> {
        let package = Package::from(Mount::Bundled(dir));
        let project = read_manifest(&package, &MemoryBudget::unlimited())?;
        Self::from_project(package, project, dir.path())
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_within(path, &MemoryBudget::unlimited())
    }

    /// Works like [`open`](Self::open), but refuses a manifest that cannot be parsed within `memory`.
    pub fn open_within(path: &Path, memory: &MemoryBudget) -> Result<Self, Error> {
        Self::open_with(path, memory, |root, preset, id| Self::open_preset(root, preset, id, memory))
    }

    /// Opens a wallpaper without reading any other. A preset keeps its `dependency`, and cannot be played.
    pub fn open_alone(path: &Path) -> Result<Self, Error> {
        let keep_preset =
            |_: &Path, preset, _: &str| Ok(Self::new(Package::default(), preset, Entry::Unsupported("preset")));
        Self::open_with(path, &MemoryBudget::unlimited(), keep_preset)
    }

    fn open_with(
        path: &Path,
        memory: &MemoryBudget,
        open_preset: impl FnOnce(&Path, Project, &str) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let root = Self::root(path);
        if !root.is_dir() {
            return Self::open_file(path);
        }
        let package = Package::from(Mount::Folder(Folder::open(root)?));
        let mut project = read_manifest(&package, memory)?;
        // A path to a scene file inside the folder overrides the manifest's entry point.
        if root != path
            && let Some(name) = file_name(path)
            && is_scene_file(name)
        {
            project.file = Some(name.into());
        }
        let preview = project.preview.as_ref().and_then(|name| {
            let parts: Vec<_> = name.split(['/', '\\']).collect();
            Folder::open(root).ok()?.locate(&parts).ok()?
        });
        let wallpaper = match project.dependency.clone() {
            Some(id) => open_preset(root, project, &id)?,
            None => Self::from_project(package, project, root)?,
        };
        Ok(Self { preview, ..wallpaper })
    }

    /// Returns the folder or file that holds all of the wallpaper at `path`.
    pub fn root(path: &Path) -> &Path {
        if !path.is_file() {
            return path;
        }
        let (Some(name), Some(folder)) = (file_name(path), path.parent()) else { return path };
        let in_project = json::is_listed(name, "scene.pkg gifscene.pkg") && folder.join(MANIFEST).exists();
        let is_pass = name.eq_ignore_ascii_case("image.glsl") && has_other_passes(folder);
        if in_project || is_pass || name.to_ascii_lowercase().ends_with(".json") { folder } else { path }
    }

    fn new(package: Package, project: Project, entry: Entry) -> Self {
        Self { package, project, entry, preset: Vec::new(), preview: None }
    }

    fn open_file(path: &Path) -> Result<Self, Error> {
        let blob = Blob::open(path)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if extension == "pkg" {
            let package = Package::from(Mount::Pkg(Pkg::open(blob)?));
            let scene_name = format!("{}.json", path.file_stem().unwrap_or_default().to_string_lossy());
            let file = package.find(&scene_name)?.map(|_| scene_name);
            return Self::from_project(package, Project { file, ..Project::default() }, path);
        }
        // An image's format is detected from its bytes, so a file with any other extension is tried as an image.
        let name =
            if is_wallpaper_file(&format!(".{extension}")) { format!("file.{extension}") } else { "file.png".into() };
        let entry = Entry::from_file_name(&name).unwrap_or(Entry::Image(name.clone()));
        let preview = matches!(entry, Entry::Image(_)).then(|| path.to_owned());
        Ok(Self { preview, ..Self::new(Mount::File(name, blob).into(), Project::default(), entry) })
    }

    /// Finds the entry point. If it is missing but a `.pkg` of the same name exists, that archive is mounted.
    fn from_project(mut package: Package, project: Project, path: &Path) -> Result<Self, Error> {
        if project.is_asset_pack && project.kind.is_none() {
            return Ok(Self::new(package, project, Entry::Unsupported("asset")));
        }
        if let Some(kind) = ["web", "application"].into_iter().find(|kind| project.kind.as_deref() == Some(kind)) {
            return Ok(Self::new(package, project, Entry::Unsupported(kind)));
        }
        let candidates = project.file.as_deref().map_or(DEFAULT_ENTRIES.to_vec(), |file| vec![file]);
        for &file in &candidates {
            let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
            let mut file = if Entry::from_file_name(file).is_some() { file.to_owned() } else { format!("{stem}.json") };
            if package.find(&file)?.is_none()
                && let Some(blob) = package.find(&format!("{stem}.pkg"))?
            {
                package.mount_first(Mount::Pkg(Pkg::open(blob)?));
                file = format!("{stem}.json");
            }
            match Entry::from_file_name(&file) {
                Some(entry @ Entry::Unsupported(_)) => return Ok(Self::new(package, project, entry)),
                Some(entry) if package.find(&file)?.is_some() => return Ok(Self::new(package, project, entry)),
                _ => {}
            }
        }
        Err(no_entry_error(&package, project, path))
    }

    /// Opens a preset, which adjusts the wallpaper with the Workshop id `id`. That one must be in a sibling folder.
    fn open_preset(root: &Path, preset: Project, id: &str, memory: &MemoryBudget) -> Result<Self, Error> {
        let open_base = |folder: PathBuf| {
            let package = Package::from(Mount::Folder(Folder::open(&folder).ok()?));
            let project = read_manifest(&package, memory).ok()?;
            let is_base = file_name(&folder) == Some(id) || project.workshop_id.as_deref() == Some(id);
            (is_base && project.dependency.is_none()).then(|| Self::from_project(package, project, &folder))
        };
        let siblings = root.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
        let missing = || ErrorKind::invalid(format!("this preset needs the wallpaper {id}; put it in the same folder"));
        // Steam names a folder by its id, so the other siblings need seldom be opened.
        let mut siblings: Vec<_> = siblings.map(|entry| entry.path()).collect();
        siblings.sort_by_key(|folder| file_name(folder) != Some(id));
        let mut base = siblings.into_iter().find_map(open_base).ok_or_else(missing).in_file(root.display())??;
        base.package.mount_last(Mount::Folder(Folder::open(root)?));
        let project = Project { title: preset.title, workshop_id: preset.workshop_id, ..base.project };
        Ok(Self { project, preset: preset.preset, ..base })
    }
}

/// Says why a folder has nothing to play. The likely cause is a mistake in its manifest.
fn no_entry_error(package: &Package, mut project: Project, path: &Path) -> Error {
    let Ok(Some(manifest)) = package.find(MANIFEST) else {
        let message = format!(
            "this is not a scene: it holds no {MANIFEST}, scene.json, scene.pkg or image.glsl (a folder of wallpapers can be a playlist)"
        );
        return Error::new(path.display(), ErrorKind::invalid(message));
    };
    let (message, hint) = match &project.file {
        Some(file) => (format!("{MANIFEST} names \"{file}\", which is missing"), package.describe_missing(file)),
        None => ("there is no scene.json".into(), "\"file\" should name the scene or shader to play".into()),
    };
    project.linted.report.findings.push(Finding::doubtful(vec!["file".into()], hint));
    let hints = project.linted.diagnose(&manifest, &MemoryBudget::unlimited());
    Error::new(path.display(), ErrorKind::invalid(message)).with_hints(hints)
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// Returns whether a folder holds Shadertoy files besides `image.glsl`.
fn has_other_passes(folder: &Path) -> bool {
    BUFFER_PASSES.iter().chain(&["common"]).any(|name| folder.join(format!("{name}.glsl")).exists())
}

fn is_scene_file(name: &str) -> bool {
    matches!(Entry::from_file_name(name), Some(Entry::Scene(_))) && !name.eq_ignore_ascii_case(MANIFEST)
}

fn read_manifest(package: &Package, memory: &MemoryBudget) -> Result<Project, Error> {
    match package.find(MANIFEST)? {
        Some(blob) => {
            let parsed = json::read_within(&blob, memory)?;
            Ok(Project { linted: parsed.lint(&project::SHAPE), ..Project::read(&parsed.value) })
        }
        None => Ok(Project::default()),
    }
}

#[cfg(test)]
mod tests {
    use walld_fixtures::{folder, pkg};

    use super::*;

    #[test]
    fn a_published_item_is_read_from_its_pkg() {
        let packed = pkg(&[("scene.json", b"{}")]);
        let manifest = br#"{"file": "scene.json", "type": "Scene", "title": "Rain", "preview": "Preview.JPG"}"#;
        let item = folder(&[("project.json", manifest), ("scene.pkg", &packed), ("preview.jpg", b"x")]);
        for path in [item.path().to_owned(), item.path().join("scene.pkg"), item.path().join("project.json")] {
            let wallpaper = Wallpaper::open(&path).unwrap();
            assert_eq!(wallpaper.entry, Entry::Scene("scene.json".into()));
            assert_eq!(wallpaper.project.title.as_deref(), Some("Rain"));
            assert!(wallpaper.preview.unwrap().ends_with("preview.jpg"));
        }
    }

    #[test]
    fn a_pkg_needs_no_manifest() {
        let packed = pkg(&[("gifscene.json", b"{}")]);
        let downloads = folder(&[("loop.pkg", &packed)]);
        assert_eq!(
            Wallpaper::open(&downloads.path().join("loop.pkg")).unwrap().entry,
            Entry::Scene("gifscene.json".into())
        );
    }

    #[test]
    fn a_preset_takes_the_files_of_its_base() {
        let preset = br#"{"title": "Mine", "dependency": "42", "preset": {"speed": 2}}"#;
        let items = folder(&[("mine/project.json", preset), ("42/scene.json", b"{}")]);
        let wallpaper = Wallpaper::open(&items.path().join("mine")).unwrap();
        assert_eq!((wallpaper.project.title.as_deref(), wallpaper.preset.len()), (Some("Mine"), 1));
        assert!(wallpaper.package.find("scene.json").unwrap().is_some());

        let alone = folder(&[("mine/project.json", preset)]);
        assert!(
            Wallpaper::open(&alone.path().join("mine")).unwrap_err().to_string().contains("needs the wallpaper 42")
        );
    }

    #[test]
    fn a_folder_without_a_scene_says_so() {
        let error = |files| Wallpaper::open(folder(files).path()).unwrap_err().to_string();
        assert!(error(&[("notes.txt", b"x")]).contains("this is not a scene"));
        assert!(error(&[("project.json", br#"{"file": "main.json"}"#)]).contains("\"main.json\", which is missing"));
    }
}
