//! A chunk, decoded for a profile. This is the part of the work that needs no order.

use super::cell::{self, INVALID};
use super::figures::Broken;
use super::setup::Setup;
use super::sketch::{hash, mix};
use crate::data::number::LARGEST_EXACT;
use crate::data::table::{Column, Location, NULL, Type, Word, float};
use crate::engine::Batch;
use crate::io::format::{Chunk, Envelope, LateValue};

/// How many bad rows are shown.
pub const MOST_BROKEN: usize = 10;

/// What tells a cell from others with the same word.
#[derive(Clone, Copy)]
pub struct Identity {
    pub hash: Word,
    /// A text of the batch.
    pub label: Word,
}

#[derive(Default)]
pub struct Load {
    /// Its bad rows are those that are broken as a whole.
    pub batch: Batch,
    /// By column, then by row. Those of a bad row are null.
    pub cells: Vec<Vec<Word>>,
    /// By column, then by row; empty for a column whose words tell its cells apart.
    pub identities: Vec<Vec<Option<Identity>>>,
    /// A hash of each row, if there are windows.
    pub fingerprints: Vec<u64>,
    pub broken: Vec<Broken>,
    pub late: Vec<LateValue>,
    /// Of rows that are messages: their partition, and the broker's stamp of each.
    pub partition: i32,
    stamps: Vec<Word>,
    /// The event time to which these rows have moved the stream, if they have.
    pub moved_to: Option<Word>,
}

impl Load {
    pub fn decode(&mut self, setup: &Setup, chunk: &mut dyn Chunk, first_position: Word) {
        let (plan, Self { batch, cells, identities, fingerprints, broken, late, partition, stamps, .. }) =
            (&setup.machine.plan, self);
        batch.begin(plan, first_position, chunk.rows());
        chunk.decode(plan, batch);
        let malformed = batch.bad.iter().filter(|bad| bad.column.is_none()).take(MOST_BROKEN);
        *broken = malformed
            .map(|&bad| Broken { place: chunk.place(bad.row as usize), cause: chunk.malformation(bad) })
            .collect();
        *late = chunk.late_values(usize::MAX);
        stamps.clear();
        if let Some(envelopes) = chunk.envelopes() {
            let millis = |row| envelopes.get(row).and_then(Envelope::timestamp_in);
            stamps.extend((0..chunk.rows()).map(|row| millis(row).map_or(NULL, |millis| millis.saturating_mul(1000))));
            *partition = envelopes.partition;
        }
        let misfits: Vec<_> = batch.bad.extract_if(.., |bad| bad.column.is_some()).collect();
        batch.settle(plan);

        cells.resize_with(plan.columns.len(), Vec::new);
        for ((column, words), cells) in plan.columns.iter().zip(&mut batch.inputs).zip(&mut *cells) {
            batch.bad.iter().for_each(|bad| words[bad.row as usize] = column.ty.null());
            cell::convert(column.ty, words, &batch.texts, cells);
        }
        identities.resize_with(plan.columns.len(), Vec::new);
        for (index, (column, identities)) in plan.columns.iter().zip(&mut *identities).enumerate() {
            identities.clear();
            identify((index, column), plan.key.contains(&index), chunk, batch, identities);
        }
        fingerprints.clear();
        fingerprints.resize(batch.rows(), 0);
        for identities in &*identities {
            for (print, identity) in fingerprints.iter_mut().zip(identities) {
                *print = identity.map_or(*print, |identity| mix(*print ^ identity.hash as u64));
            }
        }
        let mut text = Vec::new();
        for (row, column) in misfits.iter().filter_map(|bad| Some((bad.row as usize, bad.column?))) {
            if batch.bad.binary_search_by_key(&row, |bad| bad.row as usize).is_err() {
                text.clear();
                chunk.cell(row, column, &mut text);
                (cells[column][row], fingerprints[row]) = (INVALID, mix(fingerprints[row] ^ hash(&text)));
            }
        }
        // A message that is sent twice has two timestamps.
        let in_value = cells.iter().zip(&plan.columns).filter(|(_, column)| column.location != Location::Message);
        for (cells, _) in in_value.filter(|_| setup.cut.is_some()) {
            fingerprints.iter_mut().zip(cells).for_each(|(print, &cell)| *print = mix(*print ^ cell as u64));
        }
    }

    /// When a row arrived, if that is known.
    pub fn arrival(&self, setup: &Setup, row: usize) -> Option<Word> {
        let arrival = setup.arrival.map(|column| self.cells[column][row]);
        let arrival = arrival.or_else(|| self.stamps.get(row).copied());
        arrival.map(|time| if cell::is_value(time) { time } else { NULL })
    }
}

/// Fills in the identities of a column, if it has any. Numbers are many, so their cells are looked at only in a key, or
/// if their type, their sample or their size gives a reason.
fn identify(
    (index, column): (usize, &Column),
    is_key: bool,
    chunk: &dyn Chunk,
    batch: &mut Batch,
    identities: &mut Vec<Option<Identity>>,
) {
    let is_large = |&word: &Word| float(word).abs() >= LARGEST_EXACT as f64;
    let has_reason = || {
        let is_unusual = column.fidelity.has_long_cells || column.has_numbers_in_strings();
        column.ty == Type::Time || is_unusual || batch.inputs[index].iter().any(is_large)
    };
    if column.ty == Type::Text || !(is_key || (column.may_round() && has_reason())) {
        return;
    }
    let mut text = Vec::new();
    for row in batch.good_rows().into_iter().flatten() {
        if column.ty == Type::Time && !is_key && !chunk.is_spelled(row, index) {
            continue;
        }
        text.clear();
        chunk.cell(row, index, &mut text);
        if let Some(identity) = column.identity(batch.inputs[index][row], &text) {
            identities.resize(batch.rows(), None);
            identities[row] = Some(Identity { hash: hash(&identity) as Word, label: batch.texts.add_bytes(&text) });
        }
    }
}
