//! Writes the state file without blocking the main thread.

use std::sync::mpsc;
use std::time::Duration;

use calloop::channel::Sender;

use super::worker::Workers;
use crate::paths;
use crate::state::State;

/// A disk that does not answer must not keep walld from ending.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct StateFile {
    workers: Workers,
    results: Sender<Result<(), String>>,
    /// Nothing is sent on this. It closes when the latest save has ended.
    last_save: Option<mpsc::Receiver<()>>,
}

impl StateFile {
    pub fn new(results: Sender<Result<(), String>>) -> Self {
        Self { workers: Workers::new("save"), results, last_save: None }
    }

    /// Saves after any earlier save, and sends the result.
    pub fn save(&mut self, state: State) {
        let (running, ended) = mpsc::channel();
        let earlier = self.last_save.replace(ended);
        let results = self.results.clone();
        self.workers.run(move || {
            if let Some(earlier) = earlier {
                earlier.recv().ok();
            }
            let path = paths::state_file();
            let describe =
                |error| format!("{}: {error}; choices are not saved, and walld keeps trying", path.display());
            results.send(state.save(&path).map_err(describe)).ok();
            drop(running);
        });
    }

    pub fn wait_for_saves(self) {
        if let Some(last_save) = self.last_save {
            last_save.recv_timeout(EXIT_TIMEOUT).ok();
        }
    }
}
