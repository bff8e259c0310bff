//! Tells where a disk has been mounted or unmounted, for which inotify has no event.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

const TABLE: &str = "/proc/self/mountinfo";
const MOUNT_POINT_FIELD: usize = 4;

/// Its descriptor is always readable, and gives an edge with each change.
pub struct MountTable {
    file: File,
    lines: RefCell<BTreeSet<Vec<u8>>>,
}

impl MountTable {
    pub fn open() -> io::Result<Self> {
        Ok(Self { file: File::open(TABLE)?, lines: read_lines()?.into() })
    }

    /// Returns the mount points that have changed since the last call. This waits for no disk.
    pub fn take_changes(&self) -> Vec<PathBuf> {
        let Ok(new) = read_lines() else { return Vec::new() };
        let old = self.lines.replace(new);
        old.symmetric_difference(&self.lines.borrow()).filter_map(|line| mount_point(line)).collect()
    }
}

impl AsFd for MountTable {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

fn read_lines() -> io::Result<BTreeSet<Vec<u8>>> {
    Ok(std::fs::read(TABLE)?.split(|&byte| byte == b'\n').map(Vec::from).collect())
}

/// The kernel writes a space, a tab, a newline and a backslash as a backslash and three octal digits.
fn mount_point(line: &[u8]) -> Option<PathBuf> {
    let mut parts = line.split(|&byte| byte == b' ').nth(MOUNT_POINT_FIELD)?.split(|&byte| byte == b'\\');
    let mut path = parts.next()?.to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(3)?;
        path.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
        path.extend_from_slice(rest);
    }
    Some(OsString::from_vec(path).into())
}
