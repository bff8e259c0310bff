//! Opens a wallpaper that is one file, by what the file holds and whatever its name says.

use std::path::Path;

use walld_base::memory::MemoryBudget;

use super::layout::{INDEX_PAGE, SCENE_FILES};
use super::manifest::read_manifest;
use super::{Entry, Wallpaper, is_wallpaper_file};
use crate::file_type::FileType;
use crate::package::{Mount, Package};
use crate::pkg::Pkg;
use crate::project::Project;
use crate::zip::Zip;
use crate::{Blob, Error, ErrorKind, InFile, json};

/// Only the extension of these names counts.
const PICTURE_NAME: &str = "file.png";
const VIDEO_NAME: &str = "file.mp4";
const GLSL_NAME: &str = "file.glsl";
const WGSL_NAME: &str = "file.wgsl";

impl Wallpaper {
    pub(super) fn of_picture(path: &Path) -> Result<Self, Error> {
        let wallpaper = Self::of_lone_file(Blob::open(path)?, Entry::Image, PICTURE_NAME);
        Ok(Self { preview: Some(path.into()), ..wallpaper })
    }

    pub(super) fn of_blob(blob: Blob, file_type: FileType, memory: &MemoryBudget) -> Result<Self, Error> {
        Ok(match (file_type, Entry::from_file_name(blob.name())) {
            (FileType::Picture(_), _) => Self::of_lone_file(blob, Entry::Image, PICTURE_NAME),
            (FileType::Pkg, _) => Self::of_pkg(blob, memory)?,
            (FileType::Text | FileType::Other, Some(Entry::Shader(name))) => {
                Self::of_lone_file(blob, Entry::Shader, if super::is_glsl_file(&name) { GLSL_NAME } else { WGSL_NAME })
            }
            (FileType::Text, Some(Entry::Page(_))) => Self::of_lone_file(blob, Entry::Page, INDEX_PAGE),
            (FileType::Video | FileType::Other, _) => Self::of_lone_file(blob, Entry::Video, VIDEO_NAME),
            (_, Some(entry @ Entry::Unsupported(_))) => Self::new(Package::default(), Project::default(), entry),
            (other, _) => {
                let name = (other == FileType::Text).then(|| shader_name(&blob)).flatten();
                let name = name.ok_or_else(|| other.refusal("a wallpaper")).in_file(blob.name())?;
                Self::of_lone_file(blob, Entry::Shader, name)
            }
        })
    }

    /// A scene may lie in any folder of the archive. Failing that, it may hold one file that is a wallpaper.
    pub(super) fn of_zip(blob: Blob, memory: &MemoryBudget) -> Result<Self, Error> {
        let name = blob.name().to_owned();
        let zip = Zip::open(blob, memory.clone())?;
        let mut scenes = zip.folders_with(|file| json::is_listed(file, SCENE_FILES));
        if scenes.is_empty() {
            scenes = zip.folders_with(|file| file.eq_ignore_ascii_case(INDEX_PAGE));
        }
        // A scene's own subfolders may hold such files too.
        let depth = scenes.iter().map(|folder| folder.matches('/').count()).min();
        scenes.retain(|folder| Some(folder.matches('/').count()) == depth);
        let files = zip.paths_with(is_wallpaper_file);
        let wallpaper = match (&scenes[..], &files[..]) {
            ([folder], _) => {
                let package = Package::from(Mount::Zip(zip.within(folder).into()));
                let project = read_manifest(&package, memory)?;
                Self::from_project(package, project, Path::new(&name))?
            }
            ([], [path]) => {
                let blob = zip.get(path)?.ok_or_else(ErrorKind::truncated).in_file(name)?;
                let file_type = FileType::of(&blob).in_file(blob.name())?;
                Self::of_blob(blob, file_type, memory)?
            }
            ([], []) => return Err(ErrorKind::invalid("this zip file holds no scene, picture or video")).in_file(name),
            _ => {
                let count = if scenes.is_empty() { files.len() } else { scenes.len() };
                let advice = "unpack it, and set one of them, or its folder as a playlist";
                return Err(ErrorKind::invalid(format!("this zip file holds {count} wallpapers; {advice}")))
                    .in_file(name);
            }
        };
        Ok(Self { memory: Some(memory.clone()), ..wallpaper })
    }

    fn of_lone_file(blob: Blob, entry: fn(String) -> Entry, name: &str) -> Self {
        Self::new(Mount::File(name.into(), blob).into(), Project::default(), entry(name.into()))
    }

    /// A package for phones has its manifest inside.
    fn of_pkg(blob: Blob, memory: &MemoryBudget) -> Result<Self, Error> {
        let path = Path::new(blob.name()).to_owned();
        let package = Package::from(Mount::Pkg(Pkg::open(blob)?));
        let mut project = read_manifest(&package, memory)?;
        let scene_name = format!("{}.json", path.file_stem().unwrap_or_default().display());
        if project.file.is_none() && package.find(&scene_name)?.is_some() {
            project.file = Some(scene_name);
        }
        Self::from_project(package, project, &path)
    }
}

fn shader_name(blob: &Blob) -> Option<&'static str> {
    let text = blob.text().ok()?;
    let marks = [("fn background", WGSL_NAME), ("mainImage", GLSL_NAME), ("gl_FragCoord", GLSL_NAME)];
    marks.into_iter().find(|(mark, _)| text.contains(mark)).map(|(_, name)| name)
}
