//! Which rows a portion of the output has.
//!
//! A row's bytes are its index in the chunk or its packed values, then its ids, then a pair of a patch's index and a
//! value for each changed cell, and a null. Rows that need neither ids nor such pairs are a null, the index of the first
//! and their count.

use std::ops::Range;

use arrow_schema::FieldRef;

use super::Patch;
use crate::io::format::arrow::Value;
use crate::io::format::arrow::values::Builder;

/// What a portion's bytes say.
pub struct Order<'a> {
    /// Each has indices into the chunk under 0, and into `packed` under 1.
    pub runs: Vec<(usize, Range<usize>)>,
    pub rows: usize,
    pub packed: Vec<&'a [u8]>,
    pub ids: Vec<Builder>,
    /// For each patch, the rows of the output and their values.
    pub changes: Vec<Vec<(usize, Value<'a>)>>,
}

impl<'a> Order<'a> {
    pub fn put_run(rows: Range<u32>, out: &mut Vec<u8>) {
        [Value::Null, Value::Word(rows.start.into()), Value::Word(rows.len() as i64)]
            .iter()
            .for_each(|value| value.put(out));
    }

    pub fn of(mut bytes: &'a [u8], ids: &[FieldRef], patches: &[Patch]) -> Self {
        let ids = ids.iter().map(|field| Builder::new(field.data_type())).collect();
        let mut order =
            Self { runs: Vec::new(), rows: 0, packed: Vec::new(), ids, changes: vec![Vec::new(); patches.len()] };
        while !bytes.is_empty() {
            match Value::take(&mut bytes) {
                Value::Word(row) => order.add(0, row as usize, 1),
                Value::Bytes(packed) => {
                    order.add(1, order.packed.len(), 1);
                    order.packed.push(packed);
                }
                Value::Null => {
                    let (Value::Word(first), Value::Word(count)) = (Value::take(&mut bytes), Value::take(&mut bytes))
                    else {
                        unreachable!("a run has two words");
                    };
                    order.add(0, first as usize, count as usize);
                    continue;
                }
            }
            order.ids.iter_mut().for_each(|ids| ids.add(Value::take(&mut bytes)));
            while let Value::Word(patch) = Value::take(&mut bytes) {
                order.changes[patch as usize].push((order.rows - 1, Value::take(&mut bytes)));
            }
        }
        order
    }

    fn add(&mut self, origin: usize, first: usize, count: usize) {
        self.rows += count;
        match self.runs.last_mut() {
            Some((own, run)) if (*own, run.end) == (origin, first) => run.end += count,
            _ => self.runs.push((origin, first..first + count)),
        }
    }

    /// For each row of the output, its origin and its index there.
    pub fn each(&self) -> Vec<(usize, usize)> {
        let mut rows = Vec::with_capacity(self.rows);
        self.runs.iter().for_each(|(origin, run)| rows.extend(run.clone().map(|row| (*origin, row))));
        rows
    }
}
