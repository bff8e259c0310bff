//! Installs the Shell extension and the Plasma plugin from the copies inside `wallctl`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry};

use super::progress::Progress;

pub struct Bundle {
    pub files: Dir<'static>,
    /// Where its desktop looks for it, below a data folder.
    pub place: &'static str,
    pub name: &'static str,
}

/// Returns the XDG data folders, the user's first.
pub fn data_folders() -> impl Iterator<Item = PathBuf> {
    let system = std::env::var_os("XDG_DATA_DIRS").filter(|list| !list.is_empty());
    let system: Vec<_> = std::env::split_paths(&system.unwrap_or("/usr/local/share:/usr/share".into())).collect();
    dirs::data_dir().into_iter().chain(system)
}

impl Bundle {
    /// Returns the copy that the desktop would load.
    pub fn installed(&self) -> Option<PathBuf> {
        data_folders().map(|data| data.join(self.place)).find(|folder| folder.is_dir())
    }

    pub fn is_current(&self) -> bool {
        self.installed().is_some_and(|folder| has_same_files(&self.files, &folder))
    }

    /// Leaves a package's copy in use while that is current, so that an upgrade of the package renews it.
    pub async fn install(&self, progress: &mut Progress) -> Result<()> {
        if self.is_current() {
            return Ok(());
        }
        let folder = self.user_folder()?;
        let extract = async || {
            std::fs::create_dir_all(&folder)?;
            Ok(self.files.extract(&folder)?)
        };
        progress.change(["Install", "Installed"], &format!("{} in {}", self.name, folder.display()), extract).await
    }

    pub async fn remove(&self, progress: &mut Progress) -> Result<()> {
        let folder = self.user_folder()?;
        if folder.exists() { progress.remove(&folder).await } else { Ok(()) }
    }

    fn user_folder(&self) -> Result<PathBuf> {
        Ok(dirs::data_dir().context("HOME is not set")?.join(self.place))
    }
}

fn has_same_files(own: &Dir, root: &Path) -> bool {
    own.entries().iter().all(|entry| match entry {
        DirEntry::Dir(folder) => has_same_files(folder, root),
        DirEntry::File(file) => std::fs::read(root.join(file.path())).is_ok_and(|bytes| bytes == file.contents()),
    })
}
