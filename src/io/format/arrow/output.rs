//! Choosing the file that record batches go to.

use std::fmt::Display;
use std::sync::Arc;

use ::parquet::basic::Compression;
use arrow_schema::SchemaRef;

use super::guard::plain;
use super::rebatch::Rebatcher;
use super::{ipc, parquet};
use crate::error::Fault;
use crate::io::format::{Kind, Outlet, Sink};

/// Parquet or Arrow, and how many threads may encode it.
#[derive(Clone, Copy)]
pub struct Target {
    pub kind: Kind,
    pub threads: usize,
}

/// What an output takes over from the input.
#[derive(Clone, Default)]
pub struct Style {
    pub compression: Option<Compression>,
    /// Whether it is Arrow's file format, and not its stream format.
    pub has_footer: bool,
    /// A Parquet input, whose types a Parquet output keeps.
    pub stored: Option<Arc<parquet::Stored>>,
    /// Whether the fields that batches lack are copied from that.
    pub copies: bool,
    /// Whether the batches are cut as the input's were, and not as its bytes happened to arrive.
    pub has_batches: bool,
}

impl Style {
    /// Makes a file's bytes the same on every run.
    pub(super) fn rebatched(&self, sink: Box<dyn Sink>) -> Box<dyn Sink> {
        if self.has_batches { sink } else { Box::new(Rebatcher::new(sink)) }
    }
}

impl Target {
    /// `present` are the fields of the schema that batches have.
    pub(super) fn sink(
        self,
        outlet: Outlet,
        schema: &SchemaRef,
        present: &[usize],
        style: &Style,
    ) -> Result<Box<dyn Sink>, Fault> {
        if let Some(collector) = &outlet.collector {
            return Ok(collector.sink(schema));
        }
        match self.kind {
            Kind::Parquet => {
                parquet::sink(outlet, schema, present, style, self.threads).map(|sink| style.rebatched(sink))
            }
            _ => ipc::sink(outlet, schema, style),
        }
    }
}

/// An error of the system stays one, so that a closed pipe still ends a run quietly.
pub fn write_fault(name: &str, error: &(dyn std::error::Error + 'static)) -> Fault {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    match causes.find_map(|cause| cause.downcast_ref()) {
        Some(cause) => Fault::io("write", name, cause),
        None => Fault::new(format!("cannot write {name}: {}", plain(&error))),
    }
}

pub fn build_fault(cause: impl Display) -> Fault {
    Fault::new(format!("the rows do not fit the output's types: {}", plain(&cause)))
        .help("write CSV or JSON Lines, which hold any value")
}
