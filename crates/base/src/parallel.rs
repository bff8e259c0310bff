use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// More would only raise the peak of memory, since each may hold a decoded 4K picture.
const MOST_THREADS: usize = 4;

/// Works on the items with a few threads, this one among them, and keeps their order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<_> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect()
    };
    let threads = if items.len() > 1 { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let mut results = std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().name("load".into()).spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = (1..threads.min(items.len()).min(MOST_THREADS)).filter_map(start).collect();
        let own = take_turns();
        let theirs =
            others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        theirs.chain(own).collect::<Vec<_>>()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
