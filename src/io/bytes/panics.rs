//! Some libraries panic on bad input. Around them, a panic is a fault of the input and no bug to report.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local!(static EXPECTED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will be reported as a fault of the input.
pub fn expects_panic() -> bool {
    EXPECTED.get()
}

pub fn unless_panicking<T>(step: impl FnOnce() -> T) -> Option<T> {
    EXPECTED.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(step));
    EXPECTED.set(false);
    outcome.ok()
}
