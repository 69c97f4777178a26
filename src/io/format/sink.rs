//! Where the bytes of one output go, in order.

use super::records::Records;
use crate::error::Fault;

/// Some output, on its way from a writer to its sink.
#[derive(Default)]
pub struct Portion {
    pub bytes: Vec<u8>,
    /// What a columnar writer has made of the bytes.
    pub batch: Option<arrow_array::RecordBatch>,
    /// A columnar writer takes new numbers from these, and a log in memory keeps them.
    pub records: Records,
    /// Where it goes, or what its rows have in common, if the writer tells its sink.
    pub tag: Vec<u8>,
    /// Its rows, if they go different ways.
    pub parts: Vec<Portion>,
}

pub trait ByteSink: Send {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault>;

    /// Hands on whatever it holds back, and waits until that has arrived, as the run may be cut off here.
    fn settle(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// `trailer` is the filler after the last row.
    fn finish(mut self: Box<Self>, _trailer: &[u8]) -> Result<(), Fault> {
        self.settle()
    }
}
