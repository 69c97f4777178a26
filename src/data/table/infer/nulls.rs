//! How each column spells the nulls that it writes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::data::table::{Column, Type};

impl Column {
    /// Has it write a null as an empty cell, whatever its markers.
    pub fn write_nulls_empty(&mut self) {
        self.nulls.sampled = Some(Arc::default());
    }

    /// Has each column write a null as its sampled ones are written, so that a new gap looks like an old one.
    pub fn learn_nulls<'a>(columns: &mut [Column], sample: &[Vec<&'a [u8]>]) {
        let nulls_of = |(column, cells): (&Column, &Vec<&'a [u8]>)| -> Vec<&'a [u8]> {
            let is_candidate = |cell: &&[u8]| column.is_null(cell) && (column.nulls.usual || !cell.is_empty());
            cells.iter().copied().filter(is_candidate).collect()
        };
        let nulls: Vec<_> = columns.iter().zip(sample).map(nulls_of).collect();
        // In text, a usual marker is a word like any other.
        let takes_usual = |column: &Column| column.nulls.usual && column.ty != Type::Text;
        let typed = columns.iter().zip(&nulls).filter(|(column, _)| takes_usual(column));
        let of_file = most_frequent(typed.flat_map(|(_, nulls)| nulls));
        // A single declared marker leaves no choice.
        for (column, own) in columns.iter_mut().zip(&nulls).filter(|(column, _)| column.nulls.listed.len() != 1) {
            column.nulls.sampled = most_frequent(own).or(of_file.filter(|_| takes_usual(column))).map(Arc::from);
        }
    }
}

fn most_frequent<'a: 'b, 'b>(cells: impl IntoIterator<Item = &'b &'a [u8]>) -> Option<&'a [u8]> {
    let mut counts = BTreeMap::<&[u8], usize>::new();
    cells.into_iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(cell, _)| cell)
}
