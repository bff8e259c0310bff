//! Runs work that may block on threads of its own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use walld_base::limits;

use crate::crash_site;

/// A scan of the library is thousands of small jobs, which should not each start a thread.
const LINGER: Duration = Duration::from_millis(50);

/// No job waits for another: one that finds no idle thread gets a new one. At rest there is no thread.
pub struct Workers {
    name: &'static str,
    shared: Arc<(Mutex<Queue>, Condvar)>,
}

#[derive(Default)]
struct Queue {
    /// Each job comes with the scene that a crash in it is blamed on.
    jobs: VecDeque<(u64, Box<dyn FnOnce() + Send>)>,
    /// The threads that are running no job.
    idle_threads: usize,
}

impl Workers {
    pub fn new(name: &'static str) -> Self {
        Self { name, shared: Arc::default() }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        self.run_for_scene(crash_site::NO_SCENE, job);
    }

    /// If no thread can be started, the caller does the job, since something waits for its result.
    pub fn run_for_scene(&self, scene: u64, job: impl FnOnce() + Send + 'static) {
        let (queue, arrival) = &*self.shared;
        let mut queue = queue.lock();
        if queue.idle_threads == queue.jobs.len() {
            let shared = self.shared.clone();
            let builder = std::thread::Builder::new().name(self.name.into()).stack_size(limits::IMPORT_STACK);
            if builder.spawn(move || work(&shared)).is_err() {
                drop(queue);
                return job();
            }
            queue.idle_threads += 1;
        }
        queue.jobs.push_back((scene, Box::new(job)));
        arrival.notify_one();
    }
}

fn work((queue, arrival): &(Mutex<Queue>, Condvar)) {
    let mut queue = queue.lock();
    loop {
        arrival.wait_while_for(&mut queue, |queue| queue.jobs.is_empty(), LINGER);
        queue.idle_threads -= 1;
        let Some((scene, job)) = queue.jobs.pop_front() else { break };
        crash_site::mark_thread(scene);
        MutexGuard::unlocked(&mut queue, job);
        queue.idle_threads += 1;
    }
}
