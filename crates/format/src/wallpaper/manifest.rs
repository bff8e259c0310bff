//! Opens a wallpaper that is a set of files, by what its `project.json` says.

use std::path::{Path, PathBuf};

use walld_base::memory::MemoryBudget;

use super::layout::{INDEX_PAGE, children, file_name, nested_folders};
use super::{Entry, PlayerSettings, Wallpaper, is_web_address};
use crate::package::{Folder, Mount, Package};
use crate::pkg::Pkg;
use crate::schema::lively;
use crate::schema::project::{self, FILE_NAME as MANIFEST, Project};
use crate::shape::Finding;
use crate::{Error, ErrorKind, InFile, json};

/// The entry points to try when no manifest names one.
const DEFAULT_ENTRIES: [&str; 4] = ["scene.json", "gifscene.json", "image.glsl", INDEX_PAGE];

impl Wallpaper {
    /// Finds the entry point. If it is missing but a `.pkg` of the same name exists, that archive is mounted.
    pub(super) fn from_project(mut package: Package, project: Project, path: &Path) -> Result<Self, Error> {
        if project.dependency.is_some() {
            return Ok(Self::new(package, project, Entry::Unsupported("preset")));
        }
        if project.is_asset_pack && project.kind.is_none() {
            return Ok(Self::new(package, project, Entry::Unsupported("asset")));
        }
        if project.kind.as_deref() == Some("application") {
            return Ok(Self::new(package, project, Entry::Unsupported("application")));
        }
        if let Some(address) = project.file.clone().filter(|file| is_web_address(file)) {
            return Ok(Self::new(package, project, Entry::Page(address)));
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

    /// If this is a preset, returns the wallpaper that it adjusts, with its values. That one must lie beside `path`.
    pub(super) fn with_base(self, path: &Path, memory: &MemoryBudget) -> Result<Self, Error> {
        if self.project.dependency.is_none() {
            return Ok(self);
        }
        let Self { project: preset, package, preview, .. } = self;
        let id = preset.dependency.as_deref();
        let open_base = |sibling: PathBuf| {
            let folder = nested_folders(&sibling).last()?;
            let package = Package::from(Mount::Folder(Folder::open(&folder).ok()?));
            let project = read_manifest(&package, memory).ok()?;
            let is_base = file_name(&sibling) == id || project.workshop_id.as_deref() == id;
            (is_base && project.dependency.is_none()).then(|| Self::from_project(package, project, &folder))
        };
        let missing = || {
            ErrorKind::invalid(format!(
                "this preset needs the wallpaper {}; put it in the same folder",
                id.unwrap_or_default()
            ))
        };
        // Steam names a folder by its id, so the other siblings need seldom be opened.
        let mut siblings: Vec<_> = path.parent().into_iter().flat_map(children).collect();
        siblings.sort_by_key(|folder| file_name(folder) != id);
        let mut base = siblings.into_iter().find_map(open_base).ok_or_else(missing).in_file(path.display())??;
        base.package.append(package);
        let player = PlayerSettings::of_preset(&preset.preset, &base.project.properties);
        let project = Project { title: preset.title, workshop_id: preset.workshop_id, ..base.project };
        Ok(Self { project, preset: preset.preset, player, preview, ..base })
    }
}

/// Says why a folder has nothing to play. The likely cause is a mistake in its manifest.
fn no_entry_error(package: &Package, mut project: Project, path: &Path) -> Error {
    let Ok(Some(manifest)) = package.find(MANIFEST) else {
        if let Some(file) = project.file {
            return Error::new(path.display(), ErrorKind::invalid(package.describe_missing(&file)));
        }
        let message = format!(
            "this is not a scene: it holds no {MANIFEST}, scene.json, scene.pkg, image.glsl or {INDEX_PAGE} (a folder of wallpapers can be a playlist)"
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

/// Lively's files fill in for what a `project.json` does not give.
pub(super) fn read_manifest(package: &Package, memory: &MemoryBudget) -> Result<Project, Error> {
    let read = |name| package.find(name)?.map(|blob| json::read_within(&blob, memory)).transpose();
    let mut project = match read(MANIFEST)? {
        Some(parsed) => Project { linted: parsed.lint(&project::SHAPE), ..Project::read(&parsed.value) },
        None => read(lively::INFO_FILE)?.map(|info| lively::read_info(&info.value)).unwrap_or_default(),
    };
    if project.properties.is_empty()
        && let Some(parsed) = read(lively::PROPERTIES_FILE)?
    {
        project.properties = lively::read_properties(&parsed.value, |folder| package.files_in(folder));
    }
    Ok(project)
}
