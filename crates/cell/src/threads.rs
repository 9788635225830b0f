//! Locks and threads.

use std::thread::ScopedJoinHandle;

pub use cells_store::lock;

/// Fewer items than this are not worth a thread.
const LEAST_SHARE: usize = 4;

pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Shares the items among the cores, and gives the results in order.
pub fn map_in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let map = |share: &[T]| share.iter().map(&work).collect::<Vec<U>>();
    if items.len() <= LEAST_SHARE {
        return map(items);
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let shares = items.chunks(items.len().div_ceil(cores).max(LEAST_SHARE));
    std::thread::scope(|scope| {
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| map(share))).collect();
        threads.into_iter().flat_map(join).collect()
    })
}
