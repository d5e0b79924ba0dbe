//! Runs work on other threads. Each has a stack deep enough for the TableGen reader at its limits,
//! which a main thread's may not be.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::support::diagnostic::{Context, Result};

/// The stack size in bytes: what the reader's limits of nesting and evaluation need, with room for
/// a debug build.
const STACK: usize = 64 << 20;

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    thread::scope(|scope| spawn(scope, work).map(join))
}

/// Maps `items` on all cores, and keeps their order. After an error no further item is started.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let mut done: Vec<(usize, Result<U>)> = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let workers = (0..cores.min(items.len())).map(|_| spawn(scope, take_items));
        let workers: Vec<_> = workers.collect::<Result<_>>()?;
        let mut done: Vec<(usize, Result<U>)> = workers.into_iter().flat_map(join).collect();
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>> {
    let builder = thread::Builder::new().stack_size(STACK);
    builder.spawn_scoped(scope, work).context("cannot start a thread")
}

fn join<T>(worker: ScopedJoinHandle<'_, T>) -> T {
    worker.join().unwrap_or_else(|panic| resume_unwind(panic))
}
