//! Runs work on other threads. The TableGen reader recurses deeply, so every thread that is started
//! here has a larger stack than the main thread may have.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rayon::iter::{ParallelBridge, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::support::diagnostic::{Context, Result};

/// The stack size of each thread. It is enough for the TableGen reader at its limits of nesting and
/// recursion, even in a debug build.
const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a new thread with a large stack, and waits for its result.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(pool(1)?.install(work))
}

/// Calls `work` for each item on all cores, and returns the results in the order of `items`.
///
/// Items are started in order, and none is started after a call has failed. If several calls fail,
/// the error is that of the earliest item, so it does not depend on the timing of the threads.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let has_failed = AtomicBool::new(false);
    let queue = items.iter().enumerate().take_while(|_| !has_failed.load(Ordering::Relaxed));
    let run = |(index, item)| {
        let result = work(item);
        has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
        (index, result)
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let pool = pool(items.len().clamp(1, cores))?;
    // `par_bridge` takes items from the front, one at a time. `par_iter` would split the slice, and
    // could skip an early item because a later one failed.
    let mut done: Vec<(usize, Result<U>)> = pool.install(|| queue.par_bridge().map(run).collect());
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

fn pool(threads: usize) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.build().context("cannot start a thread")
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;
    use crate::support::diagnostic::Diagnostic;

    #[test]
    fn results_are_in_the_order_of_the_items() {
        for count in [0, 1, 1000] {
            let items: Vec<usize> = (0..count).collect();
            assert_eq!(in_parallel(&items, |item| Ok(*item)).unwrap(), items);
        }
    }

    #[test]
    fn the_earliest_error_is_returned_and_stops_the_work() {
        let items: Vec<usize> = (0..100_000).collect();
        let started = AtomicUsize::new(0);
        let result = in_parallel(&items, |item| {
            started.fetch_add(1, Ordering::Relaxed);
            if *item < 100 { Ok(()) } else { Err(Diagnostic::error(item.to_string())) }
        });
        assert_eq!(result.unwrap_err().message, "100");
        assert!(started.into_inner() <= 100 + thread::available_parallelism().unwrap().get());
    }
}
