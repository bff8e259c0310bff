//! Keeps the crash marker on the disk, so that the next start can tell which scenes brought the daemon down.
//!
//! The marker is `running.json`, and a clean exit removes it. A crash renames it to `crashed.json`. A kill or a power
//! cut leaves it where it is.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::daemon::policy::CrashMarker;
use crate::paths;

const FATAL_SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];

/// The paths are prepared beforehand, because a signal handler may not allocate.
static MARKER_PATHS: OnceLock<MarkerPaths> = OnceLock::new();

struct MarkerPaths {
    running: CString,
    crashed: CString,
}

/// Returns the specs of the scenes that are blamed for the end of the last daemon, and removes its marker.
pub fn take_crashed_scenes() -> BTreeSet<String> {
    let mut scenes = take_marker(&running_path()).blamed_for_kill();
    scenes.extend(take_marker(&crashed_path()).blamed_for_crash());
    scenes
}

/// Makes each fatal signal call [`record_crash`] before it ends the process.
pub fn install_signal_handlers() {
    let to_c_string = |path: PathBuf| CString::new(path.into_os_string().into_vec());
    let (Ok(running), Ok(crashed)) = (to_c_string(running_path()), to_c_string(crashed_path())) else { return };
    MARKER_PATHS.get_or_init(|| MarkerPaths { running, crashed });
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

/// The file is not synced, and errors are ignored. A torn or missing marker only means that no scene is blamed.
pub fn write_marker(marker: &CrashMarker) {
    let path = running_path();
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).ok();
    }
    if let Ok(bytes) = serde_json::to_vec(marker) {
        std::fs::write(path, bytes).ok();
    }
}

/// This is async-signal-safe.
pub fn record_crash() {
    if let Some(paths) = MARKER_PATHS.get() {
        rustix::fs::rename(paths.running.as_c_str(), paths.crashed.as_c_str()).ok();
    }
}

pub fn remove_marker() {
    std::fs::remove_file(running_path()).ok();
}

fn running_path() -> PathBuf {
    paths::state_file().with_file_name("running.json")
}

fn crashed_path() -> PathBuf {
    paths::state_file().with_file_name("crashed.json")
}

fn take_marker(path: &Path) -> CrashMarker {
    let marker = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    std::fs::remove_file(path).ok();
    marker.unwrap_or_default()
}

extern "C" fn on_fatal_signal(signal: c_int) {
    record_crash();
    // SAFETY: `raise` is async-signal-safe. The signal has its default action again, and so ends the process.
    unsafe { libc::raise(signal) };
}
