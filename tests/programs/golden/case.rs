//! A case's folder and its `case.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden");
/// The files in this folder are part of every case's scene.
const SHARED: &str = "_shared";
const DEFAULT_SIZE: &str = "192x108";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    description: String,
    /// A file to play in place of the folder.
    scene: Option<PathBuf>,
    /// How many levels a channel may be off by, for a case that needs more than the default.
    pub tolerance: Option<u8>,
    pub pictures: BTreeMap<String, Picture>,
}

/// The options of `walld render` for one picture, or a moment of a transition.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    time: Option<f64>,
    size: Option<String>,
    fit: Option<String>,
    fade: Option<f64>,
    #[serde(default)]
    properties: Vec<String>,
    pub transition: Option<Transition>,
}

/// A change from the picture `from` to the start of the case's scene, at the size of that picture.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    pub kind: String,
    pub from: PathBuf,
    pub progress: f32,
}

pub fn folders() -> Vec<PathBuf> {
    let entries = fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir() && !path.ends_with(SHARED)).collect()
}

impl Case {
    pub fn read(folder: &Path) -> Result<Self> {
        let case: Self = toml::from_str(&fs::read_to_string(folder.join("case.toml")).context("case.toml")?)?;
        ensure!(!case.description.is_empty(), "the description is empty");
        ensure!(!case.pictures.is_empty(), "case.toml lists no pictures");
        Ok(Self { name: folder.file_name().unwrap().to_string_lossy().into(), ..case })
    }

    /// Puts the built models, the shared files and then the case's own into `target`, since a scene can read nothing
    /// outside its folder. Returns the path to play.
    pub fn assemble(&self, target: &Path) -> Result<PathBuf> {
        super::models::write_all(target);
        for source in [SHARED, &self.name].map(|name| Path::new(CASES).join(name)) {
            for entry in WalkDir::new(&source) {
                let entry = entry?;
                let copy = target.join(entry.path().strip_prefix(&source)?);
                if entry.file_type().is_dir() {
                    fs::create_dir_all(copy)?;
                } else {
                    fs::copy(entry.path(), copy)?;
                }
            }
        }
        Ok(self.scene.as_ref().map_or(target.into(), |file| target.join(file)))
    }

    pub fn expected(&self, picture: &str) -> PathBuf {
        self.expected_folder().join(format!("{picture}.png"))
    }

    /// The files among the expected pictures that `case.toml` does not list.
    pub fn stale_pictures(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.expected_folder()).into_iter().flatten().map(|entry| entry.unwrap().path());
        files.filter(|file| self.pictures.keys().all(|name| self.expected(name) != *file)).collect()
    }

    fn expected_folder(&self) -> PathBuf {
        Path::new(CASES).join(&self.name).join("expected")
    }
}

impl Picture {
    pub fn options(&self) -> Vec<String> {
        let mut options = vec![format!("--size={}", self.size.as_deref().unwrap_or(DEFAULT_SIZE))];
        options.extend(self.time.map(|time| format!("--time={time}")));
        options.extend(self.fit.as_ref().map(|fit| format!("--fit={fit}")));
        options.extend(self.fade.map(|fade| format!("--fade={fade}")));
        options.extend(self.properties.iter().map(|property| format!("--prop={property}")));
        options
    }
}
