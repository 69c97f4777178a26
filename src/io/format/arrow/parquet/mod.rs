//! Parquet files. Columns are decoded and encoded side by side, many rows at a time.

mod chunk;
mod fields;
mod footer;
mod int96;
mod layout;
mod leaves;
mod nodes;
mod read;
mod schema;
mod stored;
mod thrift;
mod write;

use std::sync::{Mutex, PoisonError};

pub use read::open;
pub use stored::Stored;
pub use write::sink;

/// What is decoded or encoded in one go: enough to be worth starting threads for.
const STEP_ROWS: usize = 64 << 10;
const STEP_BYTES: usize = 16 << 20;

/// glibc hands free memory back to the system beyond twice the largest block that it has seen freed. Without this one,
/// the buffers of every step would cost page faults.
fn keep_steps_mapped() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(STEP_BYTES)));
}

/// Does the work for every task, on up to so many threads.
fn in_parallel<T: Send, E: Send>(
    tasks: impl ExactSizeIterator<Item = T> + Send,
    threads: usize,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let (threads, tasks) = (threads.min(tasks.len()), Mutex::new(tasks));
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || std::iter::from_fn(next).try_for_each(&work);
    std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads).map_while(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let own = work();
        others
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .and(own)
    })
}
