//! Loads a scene for the policy, and watches its files from before the load.

use std::path::PathBuf;
use std::sync::Arc;

use walld_render::DeviceProvider;

use crate::daemon::files::{Subject, Watcher};
use crate::daemon::policy::{LoadRequest, LoadResult};
use crate::load;

/// Blocks the calling thread.
pub fn load(request: LoadRequest, devices: &DeviceProvider, watcher: &Arc<Watcher>) -> LoadResult {
    let LoadRequest { id, location, options, environment } = request;
    let mut watch = watcher.watch(Subject::Scene(location.path().map(PathBuf::from).unwrap_or_default()));
    let fingerprint = location.path().map(|path| watch.add_scene(path)).unwrap_or_default();
    let result = load::instance_with_resources(&location, &options, environment, devices);
    if let Ok((instance, _)) = &result {
        // A file that the user has named in a property may lie in the scene's folder too.
        for path in options.settings.values().filter_map(|setting| setting.as_str()) {
            instance.scene().lookups.record(path);
        }
    }
    LoadResult { id, result: result.map(Box::new), fingerprint, watch }
}
