//! Loads a scene for the policy, and watches its files from before the load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walld_render::DeviceProvider;

use crate::daemon::files::{Subject, Watcher};
use crate::daemon::policy::{LoadRequest, LoadResult};
use crate::load;

/// Blocks the calling thread.
pub fn load(request: LoadRequest, devices: &DeviceProvider, watcher: &Arc<Watcher>) -> LoadResult {
    let LoadRequest { id, location, options, environment, first_release_storage, is_reload } = request;
    if let (Some(old), Some(new)) = (first_release_storage, &environment.storage_path) {
        migrate_storage(&old, new);
    }
    let screen_size = environment.screen_size.as_uvec2();
    let mut watch = watcher.watch(Subject::Scene(location.path().map(PathBuf::from).unwrap_or_default()));
    let fingerprint = location.path().map(|path| watch.add_scene(path)).unwrap_or_default();
    // A page that is on show still has its profile open, and its next browser must wait for that.
    let load = if is_reload { load::without_starting_page } else { load::instance_with_resources };
    let mut result = load(&location, &options, environment, devices);
    if let Ok((instance, _)) = &mut result {
        if is_reload && !instance.scene().scripts.is_empty() {
            instance.tick_in_place(0.0);
        }
        // A file that the user has named in a property may lie in the scene's folder too.
        for path in options.settings.values().filter_map(|setting| setting.as_str()) {
            instance.scene().lookups.record(path);
        }
    }
    LoadResult { id, result: result.map(Box::new), screen_size, fingerprint, watch }
}

/// The first release named the file after the scene's file name, which a namesake could take over.
fn migrate_storage(old: &Path, new: &Path) {
    if old.exists()
        && !new.exists()
        && let Err(error) = std::fs::rename(old, new)
    {
        tracing::warn!("cannot rename {}: {error}", old.display());
    }
}
