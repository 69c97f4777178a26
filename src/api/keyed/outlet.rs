//! What a worker tells the caller, who has the rows.

use crate::io::format::arrow::Value;

/// Is told all in the order of the output. `row` is the row of the batch that is in hand, and 0 at a part's end.
pub trait Outlet {
    /// Changes a cell of the next tuple that is made of the row, as it waits or leaves without a ticket.
    fn change(&mut self, row: usize, column: usize, value: Value<'_>);

    /// A tuple is made of the row, and kept under a ticket that is new in its part.
    fn wait(&mut self, row: usize, ticket: u64);

    fn leave(&mut self, row: usize, tuple: Leaving<'_>);

    fn record(&mut self, row: usize, record: Record<'_>);
}

#[derive(Clone, Copy)]
pub struct Leaving<'a> {
    /// None for a tuple that is made of the row in hand.
    pub ticket: Option<u64>,
    /// How many rows it gives: none if it is dropped.
    pub rows: u32,
    /// That of the first of them in its part's output, from 1.
    pub number: u64,
    /// Known only if ids are wanted.
    pub id: &'a [u8],
    /// An index into the worker's streams.
    pub stream: u32,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub id: &'a [u8],
    /// None for a dropped tuple.
    pub number: Option<u64>,
    /// An index into the worker's labels.
    pub labels: u32,
    pub before: &'a [u8],
    pub after: &'a [u8],
    /// Empty unless ids count within keys.
    pub key: &'a [u8],
}
