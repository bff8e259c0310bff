//! Finds the installed Vulkan and EGL drivers where their loaders would, and loads none.

use std::env::{split_paths, var_os};
use std::fs;
use std::path::{Path, PathBuf};

use super::vendors::Vendor;

/// Where a distribution's loader looks besides the XDG folders. The last is that of NixOS.
const SYSTEM_FOLDERS: [&str; 3] = ["/etc", "/usr/local/etc", "/run/opengl-driver/share"];
const EGL_FOLDERS: &str =
    "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:/run/opengl-driver/share/glvnd/egl_vendor.d";

/// The JSON file by which a loader knows a driver.
pub struct Manifest {
    pub path: PathBuf,
    /// `None` for a driver that is not known, and for Mesa's EGL, which serves many vendors.
    pub vendor: Option<&'static Vendor>,
}

pub struct InstalledDrivers {
    pub vulkan: Vec<Manifest>,
    pub egl: Vec<Manifest>,
    /// Whether the user has told the Vulkan loader which drivers to use.
    pub is_vulkan_preselected: bool,
}

impl InstalledDrivers {
    pub fn find() -> Self {
        let chosen_vulkan = paths_in("VK_DRIVER_FILES").or_else(|| paths_in("VK_ICD_FILENAMES"));
        let chosen_egl = paths_in("__EGL_VENDOR_LIBRARY_FILENAMES").or_else(|| paths_in("__EGL_VENDOR_LIBRARY_DIRS"));
        Self {
            is_vulkan_preselected: chosen_vulkan.is_some() || var_os("VK_LOADER_DRIVERS_SELECT").is_some(),
            vulkan: read_manifests(chosen_vulkan.unwrap_or_else(default_vulkan_paths)),
            egl: read_manifests(chosen_egl.unwrap_or_else(|| split_paths(EGL_FOLDERS).collect())),
        }
    }
}

/// Returns the list of paths in an environment variable, unless that is empty.
fn paths_in(variable: &str) -> Option<Vec<PathBuf>> {
    var_os(variable).filter(|list| !list.is_empty()).map(|list| split_paths(&list).collect())
}

fn default_vulkan_paths() -> Vec<PathBuf> {
    let in_home = |folder| Vec::from_iter(std::env::home_dir().map(|home| home.join(folder)));
    let bases = [
        paths_in("XDG_CONFIG_HOME").unwrap_or_else(|| in_home(".config")),
        paths_in("XDG_CONFIG_DIRS").unwrap_or_else(|| vec!["/etc/xdg".into()]),
        SYSTEM_FOLDERS.map(PathBuf::from).into(),
        paths_in("XDG_DATA_HOME").unwrap_or_else(|| in_home(".local/share")),
        paths_in("XDG_DATA_DIRS").unwrap_or_else(|| vec!["/usr/local/share".into(), "/usr/share".into()]),
    ];
    let folders = bases.into_iter().flatten().map(|base| base.join("vulkan/icd.d"));
    paths_in("VK_ADD_DRIVER_FILES").into_iter().flatten().chain(folders).collect()
}

/// Each path is a manifest, or a folder of them.
fn read_manifests(paths: Vec<PathBuf>) -> Vec<Manifest> {
    let mut manifests: Vec<Manifest> = Vec::new();
    for path in paths {
        let mut files = match fs::read_dir(&path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(_) => vec![path],
        };
        files.sort();
        for path in files {
            let is_manifest = path.extension().is_some_and(|extension| extension == "json") && path.is_file();
            if is_manifest && manifests.iter().all(|known| known.path != path) {
                manifests.push(Manifest { vendor: vendor_of(&path), path });
            }
        }
    }
    manifests
}

fn vendor_of(manifest: &Path) -> Option<&'static Vendor> {
    let by_file_name = |path: &Path| Vendor::of_library(path.file_name()?.to_str()?);
    let by_library = || {
        let json: serde_json::Value = serde_json::from_slice(&fs::read(manifest).ok()?).ok()?;
        by_file_name(Path::new(json["ICD"]["library_path"].as_str()?))
    };
    by_library().or_else(|| by_file_name(manifest))
}
