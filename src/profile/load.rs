//! A chunk, decoded for a profile. This is the part of the work that needs no order.

use super::cell::{self, INVALID};
use super::figures::Broken;
use super::setup::Setup;
use super::sketch::{hash, mix};
use crate::engine::Batch;
use crate::io::Chunk;
use crate::run::topic::Delivery;
use crate::table::{NULL, Word};

/// How many bad rows are shown.
pub const MOST_BROKEN: usize = 10;

#[derive(Default)]
pub struct Load {
    /// Its bad rows are those that are broken as a whole.
    pub batch: Batch,
    /// By column, then by row. Those of a bad row are null.
    pub cells: Vec<Vec<Word>>,
    /// A hash of each row, if there are windows.
    pub fingerprints: Vec<u64>,
    pub broken: Vec<Broken>,
    /// Blank unless the rows are messages.
    pub delivery: Delivery,
}

impl Load {
    pub fn decode(&mut self, setup: &Setup, chunk: &mut impl Chunk, first_position: Word) {
        let (plan, Self { batch, cells, fingerprints, broken, delivery }) = (&setup.machine.plan, self);
        broken.clear();
        if let Some((place, cause)) = delivery.unfit.take() {
            batch.begin(plan, first_position, 1);
            batch.bad.push(crate::engine::BadRow { row: 0, column: None });
            broken.push(Broken { place, cause: cause.to_owned() });
        } else {
            batch.begin(plan, first_position, chunk.rows());
            chunk.decode(plan, batch);
            let malformed = batch.bad.iter().filter(|bad| bad.column.is_none()).take(MOST_BROKEN);
            broken.extend(
                malformed.map(|&bad| Broken { place: chunk.place(bad.row as usize), cause: chunk.malformation(bad) }),
            );
        }
        let misfits: Vec<_> = batch.bad.extract_if(.., |bad| bad.column.is_some()).collect();
        batch.settle(plan);

        cells.resize_with(plan.columns.len(), Vec::new);
        for ((column, words), cells) in plan.columns.iter().zip(&mut batch.inputs).zip(&mut *cells) {
            batch.bad.iter().for_each(|bad| words[bad.row as usize] = column.ty.null());
            cell::convert(column.ty, words, &batch.texts, cells);
        }
        fingerprints.clear();
        fingerprints.resize(batch.rows(), 0);
        let mut text = Vec::new();
        for (row, column) in misfits.iter().filter_map(|bad| Some((bad.row as usize, bad.column?))) {
            if batch.bad.binary_search_by_key(&row, |bad| bad.row as usize).is_err() {
                text.clear();
                chunk.cell(row, column, &mut text);
                (cells[column][row], fingerprints[row]) = (INVALID, mix(fingerprints[row] ^ hash(&text)));
            }
        }
        for cells in cells.iter().filter(|_| setup.cut.is_some()) {
            fingerprints.iter_mut().zip(cells).for_each(|(print, &cell)| *print = mix(*print ^ cell as u64));
        }
    }

    /// When a row arrived, if that is known.
    pub fn arrival(&self, setup: &Setup, row: usize) -> Option<Word> {
        let arrival = setup.arrival.map(|column| self.cells[column][row]);
        let arrival = arrival.or_else(|| self.delivery.stamps.get(row).copied());
        arrival.map(|time| if cell::is_value(time) { time } else { NULL })
    }
}
