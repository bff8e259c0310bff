//! The folder that a browser keeps its files in, which holds nothing of the user's own browser.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The browser hands a link such as `mailto:` to these.
const URL_HANDLERS: [&str; 2] = ["xdg-open", "xdg-email"];
/// The browser's own lock, which it takes for another machine's once the host has been renamed.
const SINGLETON_FILES: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];

pub struct Profile {
    folder: PathBuf,
    /// The browser leaves files in its temporary folder when it is killed.
    temporary: TempDir,
    _lock: File,
}

impl Profile {
    /// Waits until any earlier browser has left the folder. Without one, the profile is temporary.
    pub fn open(folder: Option<PathBuf>) -> io::Result<Self> {
        let temporary = TempDir::with_prefix("walld-web-")?;
        let folder = folder.unwrap_or_else(|| temporary.path().join("profile"));
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let lock = File::open(&folder)?;
        lock.lock()?;
        let profile = Self { folder, temporary, _lock: lock };
        for name in SINGLETON_FILES {
            std::fs::remove_file(profile.data().join(name)).ok();
        }
        std::fs::create_dir(profile.programs())?;
        URL_HANDLERS.iter().try_for_each(|name| symlink("/bin/false", profile.programs().join(name)))?;
        profile.share_fonts();
        Ok(profile)
    }

    /// Of the user's home, the browser gets only the fonts, their settings and their cache.
    fn share_fonts(&self) {
        let in_folder = |folder: Option<PathBuf>| Some(folder?.join("fontconfig"));
        let shared = [
            (dirs::font_dir(), ".local/share/fonts"),
            (dirs::home_dir().map(|home| home.join(".fonts")), ".fonts"),
            (in_folder(dirs::config_dir()), ".config/fontconfig"),
            (in_folder(dirs::cache_dir()), ".cache/fontconfig"),
        ];
        for (original, name) in shared {
            let link = self.home().join(name);
            std::fs::create_dir_all(link.with_file_name("")).ok();
            original.filter(|original| original.is_dir()).map(|original| symlink(original, link));
        }
    }

    pub fn data(&self) -> PathBuf {
        self.folder.join("data")
    }

    /// Stands in for the user's folders of settings, caches and certificates.
    pub fn home(&self) -> PathBuf {
        self.folder.join("home")
    }

    pub fn temporary(&self) -> &Path {
        self.temporary.path()
    }

    /// Comes first on the browser's `PATH`, and has programs that do nothing in the place of the desktop's URL handlers.
    pub fn programs(&self) -> PathBuf {
        self.temporary().join("bin")
    }
}
