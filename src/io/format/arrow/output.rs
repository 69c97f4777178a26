//! Choosing the file that record batches go to.

use arrow_schema::SchemaRef;

use super::{Style, ipc, parquet};
use crate::error::Fault;
use crate::io::format::{ByteSink, Kind, Outlet, Target};

impl Target {
    /// `present` are the fields of the schema that batches have.
    pub fn sink(
        self,
        outlet: Outlet,
        schema: &SchemaRef,
        present: &[usize],
        style: &Style,
    ) -> Result<Box<dyn ByteSink>, Fault> {
        if let Some(collector) = &outlet.collector {
            return Ok(collector.sink(schema, present));
        }
        match self.kind {
            Kind::Parquet => {
                parquet::sink(outlet, schema, present, style, self.threads).map(|sink| style.rebatched(sink))
            }
            #[cfg(feature = "avro")]
            Kind::Avro => super::avro::sink(outlet, schema),
            #[cfg(not(feature = "avro"))]
            Kind::Avro => Err(crate::io::format::kind::without_avro()),
            _ => ipc::sink(outlet, schema, style),
        }
    }
}
