//! Loads each scene on a thread of its own.

use std::sync::Arc;

use calloop::channel::Sender;
use walld_base::limits;
use walld_render::DeviceProvider;

use crate::daemon::policy::{LoadRequest, LoadResult};
use crate::render_loop::LoadedScene;
use crate::{crash_site, load};

/// Sends exactly one result, even if the thread cannot be started.
pub fn spawn(request: LoadRequest, devices: Arc<DeviceProvider>, results: &Sender<LoadResult>) {
    let id = request.id;
    let sender = results.clone();
    let work = move || {
        crash_site::mark_thread(id);
        sender.send(load(request, &devices)).ok();
    };
    if let Err(error) = std::thread::Builder::new().name("load".into()).stack_size(limits::IMPORT_STACK).spawn(work) {
        results.send(LoadResult { id, result: Err(error.into()) }).ok();
    }
}

/// Loads a scene on the calling thread.
pub fn load(LoadRequest { id, location, options, environment }: LoadRequest, devices: &DeviceProvider) -> LoadResult {
    LoadResult { id, result: load::instance_with_resources(&location, &options, environment, devices).map(Box::new) }
}

/// Drops a scene on the calling thread. This runs its scripts' `destroy` and syncs their storage, so it can block.
pub fn discard(scene: LoadedScene) {
    drop(scene);
}
