//! The cache of the scenes' pictures, which the picker and the gallery share.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use walld_base::noise::stable_hash;
use walld_base::{process, text};

use crate::commands::Playability;
use crate::library::{self, Fingerprint, Listing};
use crate::paths;

const DRAWING_TIMEOUT: Duration = Duration::from_secs(90);
/// The files of a scene that has left the library stay this long, since its disk may only be unplugged.
const GRACE_PERIOD: Duration = Duration::from_hours(7 * 24);

/// The cached files of one version of one scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Thumbnail {
    /// This changes with the scene's files and with walld's version.
    pub key: String,
    /// What `walld` is given to find the scene.
    scene: String,
}

#[derive(Clone, Copy)]
pub enum Part {
    Still,
    /// Frames one below the other. A scene that does not move has none.
    Motion,
    /// All of the scene, in its own shape.
    Uncropped,
    Playability,
}

impl Thumbnail {
    /// This looks at each of the scene's files.
    pub fn of(spec: &str, path: Option<&str>) -> Self {
        let fingerprint = path.map(|path| Fingerprint::of(&text::to_path(path), |_| {}));
        let hash = stable_hash(&format!("{} {spec} {fingerprint:?}", env!("CARGO_PKG_VERSION")));
        Self { key: format!("{hash:016x}"), scene: path.unwrap_or(spec).into() }
    }

    pub fn file(&self, part: Part) -> PathBuf {
        file_of(&self.key, part)
    }

    pub fn has(&self, part: Part) -> bool {
        self.file(part).exists()
    }

    /// Returns what [`Self::inspect`] has found, if the scene could play then.
    pub fn playability(&self) -> Option<Playability> {
        serde_json::from_slice(&std::fs::read(self.file(Part::Playability)).ok()?).ok()
    }

    /// Makes the still from the picture that the scene's author has supplied, which is far quicker than playing it.
    pub fn draw_from_preview(&self, preview: &str) {
        run(preview, &["--still".as_ref(), self.file(Part::Still).as_ref()]);
    }

    /// Plays the scene, and draws its motion and any still that is missing. A failure is not cached, since its cause
    /// may be a missing codec or driver.
    pub fn inspect(&self) -> Playability {
        let [motion, still] = [Part::Motion, Part::Still].map(|part| self.file(part));
        let mut flags = vec!["--motion".as_ref(), motion.as_ref()];
        if !still.exists() {
            flags.extend(["--still".as_ref(), still.as_os_str()]);
        }
        let playability = run(&self.scene, &flags);
        if let (None, Ok(json)) = (&playability.error, serde_json::to_vec(&playability)) {
            std::fs::write(self.file(Part::Playability), json).ok();
        }
        playability
    }

    pub fn draw_uncropped(&self) {
        run(&self.scene, &["--uncropped".as_ref(), "--still".as_ref(), self.file(Part::Uncropped).as_ref()]);
    }
}

/// Returns the preview that a scene's author has supplied, unless the scene is that very picture.
pub fn preview_of(scene: &Listing) -> Option<&str> {
    scene.preview.as_deref().filter(|_| scene.preview != scene.path)
}

pub fn file_of(key: &str, part: Part) -> PathBuf {
    let suffix = match part {
        Part::Still => "jpg",
        Part::Motion => "motion.jpg",
        Part::Uncropped => "uncropped.jpg",
        Part::Playability => "json",
    };
    folder().join(format!("{key}.{suffix}"))
}

/// Removes the old files that belong to none of these keys.
pub fn remove_stale(keys: &HashSet<String>) {
    for file in library::children(&folder()) {
        let is_current = file.file_prefix().is_some_and(|key| keys.contains(&*key.to_string_lossy()));
        let age = || file.metadata().and_then(|file| file.modified()).ok()?.elapsed().ok();
        if !is_current && age() > Some(GRACE_PERIOD) {
            std::fs::remove_file(file).ok();
        }
    }
}

fn folder() -> PathBuf {
    paths::cache_folder().join("thumbnails")
}

fn run(scene: &str, flags: &[&OsStr]) -> Playability {
    let run = || -> Result<Playability> {
        // Unlike a pipe, a file takes any amount of output while nobody reads it.
        let (mut output, mut json) = (tempfile::tempfile()?, String::new());
        let mut command = process::command(process::walld_program("walld"));
        command.arg("thumbnail").args(flags).args(["--", scene]).stdout(output.try_clone()?).stderr(Stdio::null());
        process::wait_with_timeout(&mut command.spawn().context("cannot run walld")?, DRAWING_TIMEOUT)?;
        output.rewind()?;
        output.read_to_string(&mut json)?;
        serde_json::from_str(&json).ok().context("walld crashed while reading it")
    };
    run().unwrap_or_else(|error| Playability { error: Some(format!("{error:#}")), ..Playability::default() })
}
