//! What passes between Rust and generated code.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::compiler::ir::Native;
use crate::data::table::{NULL, Word};
use crate::runtime::{Event, Runtime};

/// Runs at least one row, and returns the number of events that it wrote.
pub type Entry = unsafe extern "C" fn(*const Arguments) -> usize;

/// A [`crate::runtime::Frame`] as bare pointers.
#[repr(C)]
pub struct Arguments {
    pub start: usize,
    pub end: usize,
    pub inputs: *const *const Word,
    pub draws: *const Word,
    pub positions: *const Word,
    pub slots: *const u32,
    pub last_slot: usize,
    pub state: *mut Word,
    pub times: *mut Word,
    pub events: *mut Event,
    /// Points to [`Calls`].
    pub calls: *mut c_void,
}

pub struct Calls<'a, 'b> {
    pub natives: &'a [Native],
    pub runtime: &'a mut Runtime<'b>,
    /// A panic cannot unwind through generated code, so it waits here until that has returned.
    pub panic: Option<Box<dyn Any + Send>>,
}

/// # Safety
/// `calls` is the pointer in [`Arguments`], and `words` points to `count` words.
pub unsafe extern "C" fn call_native(calls: *mut c_void, index: usize, words: *const Word, count: usize) -> Word {
    // SAFETY: the caller's promise. Nothing else uses `Calls` while generated code runs.
    let (calls, words) = unsafe { (&mut *calls.cast::<Calls<'_, '_>>(), std::slice::from_raw_parts(words, count)) };
    if calls.panic.is_some() {
        return NULL;
    }
    catch_unwind(AssertUnwindSafe(|| (calls.natives[index].function)(calls.runtime, words))).unwrap_or_else(|panic| {
        calls.panic = Some(panic);
        NULL
    })
}
