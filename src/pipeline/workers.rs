//! The same work on several threads, of which the first to fail stops the rest.

use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Halt, lock};
use crate::error::Fault;

/// Leaves room for the interpreter on the deepest scenario.
const STACK: usize = 16 << 20;

/// Runs `work` on each thread. When one fails or panics, `cancel` must free the others from their waits.
pub fn on_threads<T: Send>(
    threads: usize,
    work: impl Fn() -> Result<T, Halt> + Sync,
    cancel: impl Fn() + Sync,
) -> Result<Vec<T>, Fault> {
    let guarded = || {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&work));
        if !matches!(outcome, Ok(Ok(_))) {
            cancel();
        }
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, guarded).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let joined =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [guarded()].into_iter().chain(joined).collect()
    });
    let mut results = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(result) => results.push(result),
            Err(Halt::Fault(fault)) => return Err(fault),
            Err(Halt::Cancelled) => {}
        }
    }
    Ok(results)
}

/// Does `work` on several items at a time, and gives the results in their order. Items start in order and none starts
/// after a failure, so the failure given is that of the first item with one.
pub fn in_parallel<I: Send, T: Send, E: Send + From<Fault>>(
    threads: usize,
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let threads = threads.min(items.size_hint().1.unwrap_or(usize::MAX));
    let queue = Mutex::new(Some(items.enumerate()));
    let (next, stop) = (|| lock(&queue).as_mut()?.next(), || *lock(&queue) = None);
    let take =
        || Ok(Vec::from_iter(std::iter::from_fn(next).map(|(at, item)| (at, work(item).inspect_err(|_| stop())))));
    let mut results: Vec<_> = on_threads(threads, take, stop)?.into_iter().flatten().collect();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// While `work` lasts, calls `tick` on another thread after each interval.
pub fn with_ticks<T>(interval: Option<Duration>, mut tick: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    let Some(interval) = interval else { return work() };
    let (working, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let _working = working;
        let ticking = move || {
            while ended.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        };
        std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, ticking).expect("a thread can be started");
        work()
    })
}
