//! What running code works on, whichever executor runs it.
//!
//! A kernel is handed a row's words and its key's state. It leaves its events and the new state here, and calls in for
//! texts, queues, windows and draws.

mod chacha;
mod counts;
mod heap;
mod keys;
pub mod random;
pub mod sorted;
mod texts;
mod window;

use std::ops::Range;

pub use counts::Counts;
pub use heap::Heap;
pub use keys::Keys;
pub use texts::Texts;
pub use window::{Moments, moments};

use crate::data::table::{NULL, Word};

/// Something that happened to a row. The plan says what `action` is, and so what the words mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Event {
    pub row: u32,
    pub action: u32,
    pub value: Word,
    pub extra: Word,
}

impl Event {
    /// The `extra` of an edit that leaves a null what it is, but writes it as its column writes nulls. It is no text.
    pub const PLAIN_NULL: Word = NULL + 1;
}

/// All that a native function can reach.
pub struct Runtime<'a> {
    pub seed: u64,
    pub texts: &'a mut Texts,
    pub heap: &'a mut Heap,
    pub keys: &'a Keys,
    pub scratch: &'a mut Scratch,
}

/// Working memory, on which no later row depends.
#[derive(Default)]
pub struct Scratch {
    pub recent_draws: random::Recent,
    /// The results of the last native function that has several.
    pub results: Vec<Word>,
    /// For each action, how many changes rounding has undone.
    pub undone: Counts,
}

/// One call of an executor: some consecutive rows of a batch.
pub struct Frame<'a> {
    pub rows: Range<usize>,
    pub inputs: &'a [Vec<Word>],
    /// For each stream of draws, [`Frame::stride`] words; the first belongs to the first of `rows`.
    pub draws: &'a [Word],
    pub stride: usize,
    pub positions: &'a [Word],
    /// The slot of each row's key; unused by code without state.
    pub slots: &'a [u32],
    /// The state of every slot, one after another.
    pub state: &'a mut [Word],
    pub times: &'a mut [Word],
    pub events: &'a mut Vec<Event>,
    pub runtime: Runtime<'a>,
}
