//! Lets threads work on chunks at once, and still take some steps in the chunks' order.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A value that the holders of tickets 0, 1, 2 and so on use one after another.
pub struct Turns<T> {
    value: Mutex<T>,
    serving: AtomicU64,
    cancelled: AtomicBool,
    moved_on: Condvar,
}

/// The work is given up, because an earlier chunk has failed.
pub struct Cancelled;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            serving: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
            moved_on: Condvar::new(),
        }
    }

    /// Waits for a ticket's turn, which lasts until [`Turns::pass`] however often this is called.
    pub fn wait(&self, ticket: u64) -> Result<MutexGuard<'_, T>, Cancelled> {
        const SPINS: usize = 200;
        let is_ahead = || self.serving.load(Ordering::Acquire) != ticket && !self.cancelled.load(Ordering::Acquire);
        // A turn is short, and often over sooner than a sleeping thread would be woken.
        (0..SPINS).take_while(|_| is_ahead()).for_each(|_| std::thread::yield_now());
        let value = self.moved_on.wait_while(lock(&self.value), |_| is_ahead()).unwrap_or_else(PoisonError::into_inner);
        if self.cancelled.load(Ordering::Acquire) { Err(Cancelled) } else { Ok(value) }
    }

    pub fn pass(&self, turn: MutexGuard<'_, T>) {
        self.serving.fetch_add(1, Ordering::Release);
        drop(turn);
        self.moved_on.notify_all();
    }

    /// The caller must not be holding its turn.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Release);
        drop(lock(&self.value));
        self.moved_on.notify_all();
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
