//! Parquet and Arrow IPC.
//!
//! A [`Table`] takes its record batches from a [`Source`], and writers leave theirs in a [`Portion`](super::Portion).
//! Only `ipc` and `parquet` know of files.

#[cfg(feature = "avro")]
mod avro;
mod cells;
mod columns;
mod convert;
mod dictionaries;
mod drift;
mod guard;
mod ipc;
mod join;
mod memory;
mod metadata;
mod output;
mod parquet;
mod patch;
mod rebatch;
mod reshape;
mod rows;
mod table;
mod typed;
mod union;
mod values;

use std::sync::Arc;

use ::parquet::basic::Compression;
use arrow_array::ArrayRef;
use arrow_schema::SchemaRef;

pub use columns::described;
pub use convert::{Converter, RecordSink};
pub use drift::{changed_batch, plain_types};
pub use join::Part;
pub use memory::validate;
pub use table::Table;
pub use typed::{Changes, Field, Typed};
pub use union::{Union, column_of, type_for_rules};
pub use values::Value;
#[cfg(feature = "avro")]
pub use {cells::write_time, columns::Clock};

use self::rebatch::Rebatcher;
use super::ByteSink;
use crate::error::Fault;

/// Gives record batches, one after another.
pub trait Source: Send {
    fn schema(&self) -> SchemaRef;

    /// How many fields, from the first, the scenario sees. The others only travel with their rows.
    fn visible_fields(&self) -> usize {
        self.schema().fields().len()
    }

    /// Whether the next batch may be long in coming.
    fn is_live(&self) -> bool {
        false
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault>;

    /// Before the run: goes back to the start and leaves out the other fields, if it can.
    fn restrict(&mut self, _fields: Option<&[usize]>, _threads: usize) -> bool {
        false
    }
}

/// A record batch that may lack some fields.
#[derive(Clone, Default)]
pub struct Arrays {
    pub fields: Vec<Option<ArrayRef>>,
    pub rows: usize,
}

impl Arrays {
    fn slice(&self, start: usize, rows: usize) -> Self {
        Self { fields: self.fields.iter().map(|array| Some(array.as_ref()?.slice(start, rows))).collect(), rows }
    }
}

/// What an output takes over from the input.
#[derive(Clone, Default)]
pub struct Style {
    pub compression: Option<Compression>,
    /// Whether it is Arrow's file format, and not its stream format.
    pub has_footer: bool,
    /// A Parquet input, whose types a Parquet output keeps.
    pub stored: Option<Arc<self::parquet::Stored>>,
    /// Whether the fields that batches lack are copied from that.
    pub copies: bool,
    /// Whether the batches are cut as the input's were, and not as its bytes happened to arrive.
    pub has_batches: bool,
    /// For each of the output's last fields, that of `stored` whose types it keeps. Without this, they are the same.
    pub origins: Option<Vec<Option<usize>>>,
}

impl Style {
    /// Those of an output with so many fields. Ids stand before the input's.
    fn origins_of(&self, count: usize) -> Vec<Option<usize>> {
        let stored = self.stored.as_ref().map_or(0, |stored| stored.schema.fields().len());
        let last = self.origins.clone().unwrap_or_else(|| (0..stored).map(Some).collect());
        [vec![None; count - last.len()], last].concat()
    }

    /// Makes a file's bytes the same on every run.
    fn rebatched(&self, sink: Box<dyn ByteSink>) -> Box<dyn ByteSink> {
        if self.has_batches { sink } else { Box::new(Rebatcher::new(sink)) }
    }
}
