//! Reads the disk for the policy, and tells it what has changed there. Any read may take as long as the disk likes.

mod changes;
mod mounts;
mod read;
mod subject;
mod watcher;

pub use changes::Changes;
pub use mounts::MountTable;
pub use read::{Entries, Finding, LoadedFiles, Read, ReadResult, Reader};
pub use subject::Subject;
pub use watcher::{Watch, Watcher};
