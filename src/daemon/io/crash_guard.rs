//! Finds out, at the next start, which scenes brought the daemon down.
//!
//! A file names the scenes at work, and a clean end removes it. A crash renames it, and blames those that were
//! starting, or else all on show. A kill or a power cut leaves it, and blames only those that were starting:
//! that is when a scene runs the machine out of memory.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use walld_format::wallpaper::Entry;

use crate::paths;

const FATAL_SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];

/// Made beforehand, since a signal handler may not allocate.
static RENAMING: OnceLock<[CString; 2]> = OnceLock::new();

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Suspects {
    /// Loading, or not on screen yet.
    pub starting: BTreeSet<String>,
    pub on_show: BTreeSet<String>,
}

fn files() -> [PathBuf; 2] {
    ["running.json", "crashed.json"].map(|name| paths::state_file().with_file_name(name))
}

impl Suspects {
    /// Of the daemon that ran before this one.
    pub fn take_culprits() -> BTreeSet<String> {
        let [killed, crashed] = files().map(|path| {
            let read = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
            std::fs::remove_file(path).ok();
            read.unwrap_or_default()
        });
        // What a picture takes is bounded before it is decoded.
        let is_picture = |spec: &String| matches!(Entry::of(spec), Some(Entry::Picture(_)));
        let of_crash = if crashed.starting.is_empty() { crashed.on_show } else { crashed.starting };
        killed.starting.into_iter().filter(|spec| !is_picture(spec)).chain(of_crash).collect()
    }

    pub fn watch_for_crashes() {
        let [Ok(from), Ok(to)] = files().map(|path| CString::new(path.into_os_string().into_vec())) else { return };
        RENAMING.get_or_init(|| [from, to]);
        for signal in FATAL_SIGNALS {
            // SAFETY: a zeroed `sigaction` is valid, and the handler makes only async-signal-safe calls.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = on_fatal_signal as *const () as usize;
                action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND | libc::SA_NODEFER;
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            }
        }
    }

    /// It is not synced, and may be torn or fail: that costs only the blame.
    pub fn replace(&mut self, new: Self) {
        if *self != new {
            let [path, _] = files();
            path.parent().map(std::fs::create_dir_all);
            serde_json::to_vec(&new).map(|bytes| std::fs::write(path, bytes)).ok();
            *self = new;
        }
    }

    pub fn blame() {
        if let Some([from, to]) = RENAMING.get() {
            rustix::fs::rename(from.as_c_str(), to.as_c_str()).ok();
        }
    }

    pub fn clear() {
        std::fs::remove_file(&files()[0]).ok();
    }
}

extern "C" fn on_fatal_signal(signal: c_int) {
    Suspects::blame();
    // SAFETY: `raise` is async-signal-safe. The signal has its default action again, and so ends the process.
    unsafe { libc::raise(signal) };
}
