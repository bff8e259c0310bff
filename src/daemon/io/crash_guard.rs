//! Writes `crashed.json` at the moment of a crash, so that the next start can tell which scenes are to blame.
//!
//! A kill, a power cut, and a fatal signal that another process sends leave no file, and so blame nothing.

use std::collections::BTreeMap;
use std::ffi::{CString, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use parking_lot::RwLock;
use rustix::fs::{Mode, OFlags};

use crate::daemon::policy::{CrashMarker, Suspects};
use crate::{crash_site, paths};

const FATAL_SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];

/// The path and the contents are prepared beforehand, because a signal handler may not allocate.
static MARKER_PATH: OnceLock<CString> = OnceLock::new();
/// Indexed by the mark of the thread that crashes.
static MARKERS: RwLock<BTreeMap<Option<u64>, Vec<u8>>> = RwLock::new(BTreeMap::new());

/// Returns the specs of the scenes that are blamed for the end of the last daemon, and removes its marker.
pub fn take_crashed_scenes() -> Vec<String> {
    let bytes = std::fs::read(marker_path()).unwrap_or_default();
    // A marker that cannot be removed would count again at every start.
    let marker = std::fs::remove_file(marker_path()).ok().and_then(|()| serde_json::from_slice(&bytes).ok());
    marker.map(CrashMarker::blamed).unwrap_or_default()
}

/// Makes each fatal signal write the marker before it ends the process.
pub fn install_signal_handlers() {
    std::fs::create_dir_all(marker_path().with_file_name("")).ok();
    let Ok(path) = CString::new(marker_path().into_os_string().into_vec()) else { return };
    MARKER_PATH.get_or_init(|| path);
    for signal in FATAL_SIGNALS {
        // SAFETY: a zeroed `sigaction` is valid, and the handler makes only async-signal-safe calls.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_fatal_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND | libc::SA_NODEFER;
            libc::sigaction(signal, &raw const action, std::ptr::null_mut());
        }
    }
}

pub fn set_suspects(Suspects { by_load, otherwise }: Suspects) {
    let alone = |spec| CrashMarker { starting: [spec].into(), ..CrashMarker::default() };
    let markers = by_load.into_iter().map(|(id, spec)| (Some(id), alone(spec))).chain([(None, otherwise)]);
    let markers = markers.filter_map(|(mark, marker)| Some((mark, serde_json::to_vec(&marker).ok()?))).collect();
    *MARKERS.write() = markers;
}

fn marker_path() -> PathBuf {
    paths::state_file().with_file_name("crashed.json")
}

extern "C" fn on_fatal_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`. It has a sender's id if its code is not positive.
    let is_from_outside = unsafe { (*info).si_code <= 0 && (*info).si_pid() != libc::getpid() };
    // Trying the lock never waits. Any failure here only means that no scene is blamed.
    if !is_from_outside
        && let (Some(path), Some(markers)) = (MARKER_PATH.get(), MARKERS.try_read())
        && let Some(marker) = markers.get(&crash_site::marked_scene())
        && let Ok(file) =
            rustix::fs::open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC, Mode::RUSR | Mode::WUSR)
    {
        rustix::io::write(file, marker).ok();
    }
    // SAFETY: `raise` is async-signal-safe. The signal has its default action again, and so ends the process.
    unsafe { libc::raise(signal) };
}
