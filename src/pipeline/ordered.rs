//! Lets threads work on chunks at once, and still take some steps in the chunks' order.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::Fault;

/// A value that the holders of tickets 0, 1, 2 and so on use one after another.
pub struct Ordered<T> {
    value: Mutex<T>,
    serving: AtomicU64,
    cancelled: AtomicBool,
    /// Waking is a call to the system, which is spared if nobody sleeps.
    sleepers: AtomicUsize,
    moved_on: Condvar,
}

/// Why a thread stops.
pub enum Halt {
    Fault(Fault),
    /// The work is given up, because an earlier chunk has failed.
    Cancelled,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Halt::Fault(fault)
    }
}

impl Halt {
    /// For a thread that works alone.
    pub fn into_fault(self) -> Fault {
        match self {
            Halt::Fault(fault) => fault,
            Halt::Cancelled => unreachable!("there is no other thread"),
        }
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Ordered<T> {
    pub fn new(value: T) -> Self {
        let (serving, cancelled, sleepers, moved_on) = Default::default();
        Self { value: Mutex::new(value), serving, cancelled, sleepers, moved_on }
    }

    /// Waits for a ticket's turn, which lasts until [`Ordered::pass`] however often this is called.
    pub fn wait(&self, ticket: u64) -> Result<MutexGuard<'_, T>, Halt> {
        const SPINS: usize = 200;
        let is_ahead = || self.serving() != ticket && !self.cancelled.load(Ordering::Acquire);
        // A turn is short, and often over sooner than a sleeping thread would be woken.
        (0..SPINS).take_while(|_| is_ahead()).for_each(|_| std::thread::yield_now());
        let value = self.lock();
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        let value = self.moved_on.wait_while(value, |_| is_ahead()).unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
        if self.cancelled.load(Ordering::Acquire) { Err(Halt::Cancelled) } else { Ok(value) }
    }

    pub fn pass(&self, turn: MutexGuard<'_, T>) {
        self.serving.fetch_add(1, Ordering::Release);
        let has_sleepers = self.sleepers.load(Ordering::Relaxed) > 0;
        drop(turn);
        if has_sleepers {
            self.moved_on.notify_all();
        }
    }

    /// The value, whoever's turn it is.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        lock(&self.value)
    }

    /// The ticket whose turn it is.
    pub fn serving(&self) -> u64 {
        self.serving.load(Ordering::Acquire)
    }

    /// The caller must not be holding its turn.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Release);
        drop(self.lock());
        self.moved_on.notify_all();
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
