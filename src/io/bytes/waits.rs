//! Waits for the program at the other end of a pipe, noted so that an interrupted run can tell that it is stuck.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

fn starts() -> MutexGuard<'static, Vec<Instant>> {
    static STARTS: Mutex<Vec<Instant>> = Mutex::new(Vec::new());
    STARTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn noted<T>(wait: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    starts().push(start);
    let outcome = wait();
    let mut starts = starts();
    if let Some(place) = starts.iter().position(|&other| other == start) {
        starts.swap_remove(place);
    }
    outcome
}

/// For how long some pipe has kept the program waiting by now.
pub fn longest() -> Duration {
    starts().iter().map(Instant::elapsed).max().unwrap_or_default()
}

/// Writes no more at once than a pipe holds, so that a slow reader differs from one that has stopped.
pub struct WatchedWriter<W>(pub W);

impl<W: Write> Write for WatchedWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        noted(|| self.0.write(&bytes[..bytes.len().min(1 << 16)]))
    }

    fn flush(&mut self) -> io::Result<()> {
        noted(|| self.0.flush())
    }
}
