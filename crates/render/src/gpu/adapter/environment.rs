//! Shows drivers and their loaders environment variables that the process does not have.
//!
//! Variables are the only way to steer them, but `setenv` is unsound once there are threads, would mix up two threads
//! that want different drivers, and would reach walld's children. So the program defines `getenv` and `secure_getenv`
//! itself, and the dynamic linker binds each library to those. The real environment is never changed.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

type Overrides = &'static [(&'static str, CString)];

thread_local! {
    /// This has no destructor, so it can be read at any point in a thread's life.
    static OVERRIDES: Cell<Overrides> = const { Cell::new(&[]) };
}

/// This holds for all threads, since Mesa may open its cache as late as with the device.
static IS_MESA_CACHE_DISABLED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

/// Runs `work`, during which this thread alone sees `variables`.
pub fn with_variables<T>(variables: &[(&'static str, OsString)], work: impl FnOnce() -> T) -> T {
    struct Restore(Overrides);
    impl Drop for Restore {
        fn drop(&mut self) {
            OVERRIDES.set(self.0);
        }
    }
    let _restore = Restore(OVERRIDES.replace(intern(variables)));
    work()
}

pub fn set_mesa_cache_disabled(is_disabled: bool) {
    IS_MESA_CACHE_DISABLED.store(is_disabled, Relaxed);
}

/// A library may keep the pointer that `getenv` gave it, so each distinct list is stored once and never freed.
fn intern(variables: &[(&'static str, OsString)]) -> Overrides {
    static INTERNED: Mutex<BTreeSet<Overrides>> = Mutex::new(BTreeSet::new());
    let to_c = |(name, value): &(&'static str, OsString)| Some((*name, CString::new(value.as_bytes()).ok()?));
    let overrides: Vec<_> = variables.iter().filter_map(to_c).collect();
    let mut interned = INTERNED.lock();
    let stored = interned.get(&overrides[..]).copied().unwrap_or_else(|| overrides.leak());
    interned.insert(stored);
    stored
}

/// # Safety
///
/// As for libc's: `name` is a C string, and no other thread changes the environment meanwhile.
#[unsafe(no_mangle)]
unsafe extern "C" fn getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    if let Some((_, value)) = OVERRIDES.get().iter().find(|(known, _)| known.as_bytes() == name) {
        return value.as_ptr().cast_mut();
    }
    if name == b"MESA_SHADER_CACHE_DISABLE" && IS_MESA_CACHE_DISABLED.load(Relaxed) {
        return c"true".as_ptr().cast_mut();
    }
    // SAFETY: `environ` is null, or a list of C strings that ends with a null pointer.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            let text = CStr::from_ptr(*entry).to_bytes_with_nul();
            if let Some([b'=', value @ ..]) = text.strip_prefix(name) {
                return value.as_ptr().cast_mut().cast();
            }
            entry = entry.add(1);
        }
    }
    ptr::null_mut()
}

/// # Safety
///
/// As for [`getenv`].
#[unsafe(no_mangle)]
unsafe extern "C" fn secure_getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: `getauxval` only reads what the kernel passed to the process, and the caller vouches for the rest.
    unsafe { if libc::getauxval(libc::AT_SECURE) == 0 { getenv(name) } else { ptr::null_mut() } }
}

#[cfg(test)]
mod tests {
    use std::env::var;
    use std::process::Command;

    use super::*;

    #[test]
    fn an_override_reaches_neither_another_thread_nor_a_child_nor_the_time_after() {
        let real = var("PATH").unwrap();
        with_variables(&[("PATH", "changed".into())], || {
            assert_eq!(var("PATH").unwrap(), "changed");
            assert_eq!(std::thread::spawn(|| var("PATH")).join().unwrap().unwrap(), real);
            let child = Command::new("/bin/sh").args(["-c", "printf %s \"$PATH\""]).output().unwrap();
            assert_eq!(child.stdout, real.as_bytes());
        });
        assert_eq!(var("PATH").unwrap(), real);
    }

    #[test]
    fn every_real_variable_is_found_by_its_whole_name_only() {
        for (name, value) in std::env::vars_os() {
            assert_eq!(std::env::var_os(name), Some(value));
        }
        assert!(var("PAT").is_err() && var("PATHS").is_err());
    }
}
