//! Runs one job on a small rayon pool that ends with the job.
//!
//! Rayon's global pool is never used, because its threads would stay for as long as the daemon runs.
//! The workers have the default stack size, so work that recurses deeply must start a thread of its own.

use rayon::iter::{ParallelBridge, ParallelIterator};
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// More threads would only raise peak memory, since each may hold a decoded 4K image.
const MAX_THREADS: usize = 4;

/// Applies `work` to every item, on several threads if that helps, and returns the results in the items' order.
///
/// A panic in `work` reaches the caller. If no thread can be started, the calling thread does the work.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_at_most(MAX_THREADS, items, work)
}

/// Works like [`map`], on at most `max_threads` items at a time.
pub fn map_at_most<T: Sync, R: Send>(max_threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let in_parallel = || {
        // With `par_iter`, a worker that waits inside `work` could start a second item, and so hold two images.
        let indexed = items.iter().enumerate().par_bridge();
        let mut results: Vec<_> = indexed.map(|(index, item)| (index, work(item))).collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    };
    let threads = thread_count(items.len().min(max_threads));
    if threads > 1
        && let Ok(results) = run_in_new_pool(threads, in_parallel)
    {
        return results;
    }
    items.iter().map(&work).collect()
}

/// Runs `work` so that any use of rayon inside it gets a pool of at most `max_threads` threads.
///
/// Inside [`map`] or another `install`, `work` shares the pool that is already there. A panic in `work`
/// reaches the caller. If no thread can be started, the calling thread does the work.
pub fn install<R: Send>(max_threads: usize, work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    run_in_new_pool(thread_count(max_threads), work).unwrap_or_else(|work| {
        // Outside a pool, rayon would try to start the global one, and panic. This pool needs no new thread, but
        // the calling thread stays in it, and so runs its later calls of `install` alone too.
        let _pool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        work()
    })
}

fn thread_count(wanted: usize) -> usize {
    if wanted <= 1 {
        return 1;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    wanted.min(cores).min(MAX_THREADS)
}

/// Runs `work` in a new pool, and waits for the pool's threads to end. Hands `work` back if they cannot be started.
fn run_in_new_pool<R: Send, F: FnOnce() -> R + Send>(threads: usize, work: F) -> Result<R, F> {
    std::thread::scope(|scope| {
        let spawn = |worker: ThreadBuilder| {
            std::thread::Builder::new().name("load".into()).spawn_scoped(scope, || worker.run()).map(drop)
        };
        match ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build() {
            Ok(pool) => Ok(pool.install(work)),
            Err(_) => Err(work),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let items: Vec<u32> = (0..1000).collect();
        assert_eq!(map(&items, |item| item + 1), Vec::from_iter(1..=1000));
    }

    #[test]
    fn a_panic_reaches_the_caller() {
        assert!(std::panic::catch_unwind(|| map(&[1, 2, 3], |&item| assert_ne!(item, 2))).is_err());
        assert!(std::panic::catch_unwind(|| install(2, || panic!("on purpose"))).is_err());
    }

    #[test]
    fn installed_work_runs_in_a_small_pool() {
        assert_eq!(install(0, || (rayon::current_thread_index(), rayon::current_num_threads())), (Some(0), 1));
        assert!(install(100, rayon::current_num_threads) <= MAX_THREADS);
    }

    #[test]
    fn nested_work_shares_the_outer_pool() {
        assert_eq!(install(1, || install(4, rayon::current_num_threads)), 1);
    }
}
