//! Keeps a scenario's compiled code from one run on a table to the next, as in a loop over seeds.

use std::sync::{Arc, Mutex};

use arrow_schema::SchemaRef;

use crate::compiler::plan::Effect;
use crate::data::table::Column;
use crate::pipeline::{Compiled, lock};

/// It belongs to one scenario. A run takes the code out, so another thread meanwhile compiles its own.
#[derive(Default)]
pub struct Cache(Mutex<Option<Entry>>);

pub(super) struct Entry {
    pub key: Key,
    pub columns: Arc<[Column]>,
    pub compiled: Compiled,
    /// The compiler's.
    pub warnings: Vec<String>,
}

/// All that the code depends on.
#[derive(PartialEq)]
pub(super) struct Key {
    pub schema: SchemaRef,
    /// Of the rows that decide the resolution of the columns.
    pub sample: u64,
    pub overrides: String,
}

impl Cache {
    pub(super) fn take(&self, key: &Key) -> Option<Entry> {
        lock(&self.0).take().filter(|entry| entry.key == *key)
    }

    /// The figures of a first pass are constants in the code, and hold for that input and seed alone.
    pub(super) fn keep(&self, entry: Entry) {
        *lock(&self.0) = Some(entry).filter(|entry| !entry.compiled.machine.plan.has_figures);
    }

    /// Whether the last run could make no more rows than it read, so that one on a small table will soon be over.
    pub fn is_modest(&self) -> bool {
        lock(&self.0)
            .as_ref()
            .is_some_and(|entry| !entry.compiled.machine.plan.has(|effect| effect == Effect::Duplicate))
    }
}
