//! Keeps a full disk from killing the process through Mesa's shader cache.
//!
//! Mesa 22.3 creates the cache's index as a sparse file and maps it. A page of it that the disk has no room for raises
//! `SIGBUS`, in a thread that blocks the signal. So the index gets its blocks first, or else the cache is turned off.

use std::env::var_os;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, fallocate, fstatvfs};
use rustix::io::Errno;
use walld_base::limits::MIB;

use super::environment;

/// The cache's size, and 65,536 keys of 20 bytes.
const INDEX_BYTES: u64 = 8 + 65_536 * 20;
/// A file system that copies on write needs free space even for a page that has its block.
const MIN_FREE_BYTES: u64 = 16 * MIB;

/// Decides anew whether the devices that are opened from now on may use the cache.
pub fn reserve_or_disable() {
    let reserved = cache_root().ok_or(io::ErrorKind::NotFound.into()).and_then(|root| reserve(&root));
    if let Err(error) = &reserved {
        tracing::debug!("Mesa's shader cache is off: {error}");
    }
    environment::set_mesa_cache_disabled(reserved.is_err());
}

fn cache_root() -> Option<PathBuf> {
    let chosen = ["MESA_SHADER_CACHE_DIR", "MESA_GLSL_CACHE_DIR", "XDG_CACHE_HOME"].into_iter().find_map(var_os);
    chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

fn reserve(root: &Path) -> io::Result<()> {
    let folder = root.join("mesa_shader_cache");
    fs::create_dir_all(&folder)?;
    let index = File::options().write(true).create(true).truncate(false).open(folder.join("index"))?;
    let space = fstatvfs(&index)?;
    if space.f_bavail.saturating_mul(space.f_frsize) < MIN_FREE_BYTES {
        return Err(Errno::NOSPC.into());
    }
    match fallocate(&index, FallocateFlags::empty(), 0, INDEX_BYTES) {
        Ok(()) | Err(Errno::OPNOTSUPP) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn a_sparse_index_gets_all_its_blocks_and_keeps_its_contents() {
        let root = tempfile::tempdir().unwrap();
        walld_fixtures::write_files(root.path(), &[("mesa_shader_cache/index", b"size")]);
        let index = root.path().join("mesa_shader_cache/index");
        File::options().write(true).open(&index).unwrap().set_len(INDEX_BYTES).unwrap();

        reserve(root.path()).unwrap();
        assert!(index.metadata().unwrap().blocks() * 512 >= INDEX_BYTES);
        let bytes = fs::read(&index).unwrap();
        assert_eq!((&bytes[..4], bytes.len() as u64), (&b"size"[..], INDEX_BYTES));
    }
}
