//! Keeps the code of the chosen Mesa driver loaded after its last instance has gone.
//!
//! Mesa never frees what its static variables point to, so each load and unload leaks. A library that stays costs only
//! its own data: its threads and device files go with the instance. Other vendors' drivers may hold on to their card
//! for as long as they are loaded, so those are let go.

use std::collections::BTreeSet;
use std::ffi::CString;

/// Call this while only the chosen driver is loaded.
pub fn keep_mesa_loaded(backend: wgpu::Backend) {
    let is_mesa = |path: &&str| {
        let name = path.rsplit('/').next().unwrap_or_default();
        match backend {
            // libEGL itself must go, since it reads its list of vendors once for each load.
            wgpu::Backend::Gl => {
                name.starts_with("libEGL_mesa") || name.starts_with("libgallium") || name.ends_with("_dri.so")
            }
            _ => name.starts_with("libvulkan_"),
        }
    };
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let mapped_files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    for path in BTreeSet::from_iter(mapped_files.filter(is_mesa)).into_iter().flat_map(CString::new) {
        // SAFETY: with `RTLD_NOLOAD` no code runs. The call only marks a library that is loaded already.
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
    }
}
