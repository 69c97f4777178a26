//! What a schema does for its records.

use std::ops::Range;

use super::scalar::New;
use super::types::Types;
use crate::io::format::binary::wire::{Cursor, Damage};

pub trait Codec: Send + Sync {
    fn types(&self) -> &Types;

    /// Appends the record at the cursor as an object of JSON, and moves past it.
    ///
    /// `hidden` has a flag for each node, or none at all. The fields of the root that have such a node are only
    /// checked, and not shown.
    fn show(&self, from: &mut Cursor<'_>, hidden: &[bool], view: &mut View) -> Result<(), Damage>;

    /// Appends what takes the place of a leaf's `old` bytes; nothing if its type cannot hold that.
    fn encode(&self, leaf: &Leaf, old: &[u8], new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()>;
}

/// Some records as lines of JSON, and the way back from those to their bytes.
#[derive(Default)]
pub struct View {
    pub text: Vec<u8>,
    /// In the order of the text.
    pub leaves: Vec<Leaf>,
    /// Each after those that it encloses.
    pub lengths: Vec<Length>,
}

/// A value that can be replaced.
#[derive(Clone)]
pub struct Leaf {
    /// Where it starts in the text. If a record has several for one place, the last one counts and the others go.
    pub at: usize,
    /// By this the codec knows its type.
    pub id: usize,
    pub bytes: Range<usize>,
}

/// A count of the bytes that follow it, which changes with them.
pub struct Length {
    pub bytes: Range<usize>,
    pub end: usize,
    pub is_zigzag: bool,
}

impl View {
    pub fn sizes(&self) -> [usize; 3] {
        [self.text.len(), self.leaves.len(), self.lengths.len()]
    }

    pub fn truncate(&mut self, [text, leaves, lengths]: [usize; 3]) {
        self.text.truncate(text);
        self.leaves.truncate(leaves);
        self.lengths.truncate(lengths);
    }

    /// Ends an object or an array, each of whose parts has a comma after it.
    #[inline]
    pub fn close(&mut self, bracket: u8) {
        self.text.pop_if(|last| *last == b',');
        self.text.push(bracket);
    }
}
