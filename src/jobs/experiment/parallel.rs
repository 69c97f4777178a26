//! Numbered pieces of work on several threads, with the result of doing them in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Fault;
use crate::pipeline::on_threads;

/// Hears of each piece of work that is done, as a share of the whole.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// Pieces start in order, and none starts after a failure, so the failure given is that of the first piece with one.
pub fn in_parallel<T: Send, E: Send + From<Fault>>(
    threads: usize,
    count: usize,
    work: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let stop = || next.store(count, Ordering::Relaxed);
    let take_pieces = || {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count);
        Ok(indices.map(|index| (index, work(index).inspect_err(|_| stop()))).collect::<Vec<_>>())
    };
    let mut pieces: Vec<_> = on_threads(threads.min(count), take_pieces, stop)?.into_iter().flatten().collect();
    pieces.sort_by_key(|(index, _)| *index);
    pieces.into_iter().map(|(_, piece)| piece).collect()
}
