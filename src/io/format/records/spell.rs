//! The texts of what records had before and after.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Form, Record, piece_of};
use crate::compiler::plan::Plan;
use crate::data::number::{Digits, Short, widest, write_float};
use crate::data::table::{Column, Type, float};

/// The digits of so many numbers are found in one loop, which compiles to vector instructions.
const BLOCK: usize = 256;

pub struct Speller {
    /// For each action, how the numbers that it edits are written.
    actions: Vec<Numbers>,
    /// Those that are edited.
    columns: Vec<Column>,
}

#[derive(Clone, Copy)]
struct Numbers {
    column: usize,
    is_int: bool,
    /// For each [`Form`].
    shorts: [Short; 3],
}

/// A text for each record.
#[derive(Default)]
pub struct Side {
    /// Where each starts, and where the last ends.
    pub offsets: Vec<i64>,
    /// At least [`Short::ROOM`] bytes follow the last.
    pub bytes: Vec<u8>,
}

impl Side {
    #[inline(always)]
    pub fn range(&self, record: usize) -> Range<usize> {
        self.offsets[record] as usize..self.offsets[record + 1] as usize
    }

    /// Without the room after them.
    pub fn size(&self) -> usize {
        self.offsets.last().map_or(0, |&end| end as usize)
    }
}

impl Speller {
    pub fn new(plan: &Plan) -> Self {
        let edited = plan.edited();
        let numbers = |index: usize| {
            let (column, place) = (&plan.columns[index], edited.partition_point(|&other| other < index));
            let shorts = [column.short().shortest(), column.short(), Short::NEVER];
            Numbers { column: place, is_int: column.ty == Type::Int, shorts }
        };
        let none = Numbers { column: 0, is_int: false, shorts: [Short::NEVER; 3] };
        let actions = plan.actions.iter().map(|action| action.effect.column().map_or(none, numbers)).collect();
        Self { actions, columns: edited.iter().map(|&index| plan.columns[index].clone()).collect() }
    }

    /// Refills the texts before and after. `text` is what the records' pieces point into.
    pub fn spell(&self, records: &[Record], text: &[u8], sides: &mut [Side; 2]) {
        for (index, side) in sides.iter_mut().enumerate() {
            side.offsets.clear();
            side.offsets.reserve(records.len() + 1);
            side.offsets.push(0);
            side.bytes.reserve((8 * records.len() + BLOCK * Short::ROOM).saturating_sub(side.bytes.len()));
            records.chunks(BLOCK).for_each(|block| self.spell_block(block, index, text, side));
        }
    }

    fn spell_block(&self, records: &[Record], index: usize, text: &[u8], side: &mut Side) {
        // A number with any other digits, a null and a text all end up without digits here.
        let short = |record: &Record| &self.actions[record.action as usize].shorts[record.forms[index] as usize];
        let (mut numbers, mut scales, mut digits) = ([0.0; BLOCK], [0.0; BLOCK], [None; BLOCK]);
        for ((record, number), scale) in records.iter().zip(&mut numbers).zip(&mut scales) {
            let (word, is_int) = (record.values[index], self.actions[record.action as usize].is_int);
            (*number, *scale) = (select_unpredictable(is_int, word as f64, float(word)), short(record).scale());
        }
        widest(
            #[inline(always)]
            || {
                for ((digits, &number), &scale) in digits.iter_mut().zip(&numbers).zip(&scales[..records.len()]) {
                    *digits = Digits::exact(number, scale);
                }
            },
        );
        let (mut end, mut long, mut ends) = (side.size(), Vec::new(), [0; BLOCK]);
        let room = (records.len() + 1) * Short::ROOM;
        side.bytes.resize(side.bytes.len().max(end + room), 0);
        for (((record, &digits), &number), own_end) in records.iter().zip(&digits).zip(&numbers).zip(&mut ends) {
            if let Some((digits, out)) = digits.zip(side.bytes[end..].first_chunk_mut()) {
                end += short(record).write(digits, number < 0.0, out);
            } else if !(number.is_nan() && record.forms[index] == Form::Written) {
                let long = self.spell_slowly(record, index, text, &mut long);
                side.bytes.resize(side.bytes.len().max(end + long.len() + room), 0);
                side.bytes[end..end + long.len()].copy_from_slice(long);
                end += long.len();
            }
            *own_end = end as i64;
        }
        side.offsets.extend_from_slice(&ends[..records.len()]);
    }

    #[inline(never)]
    fn spell_slowly<'a>(&self, record: &Record, index: usize, text: &'a [u8], out: &'a mut Vec<u8>) -> &'a [u8] {
        let (form, word) = (record.forms[index], record.values[index]);
        if form == Form::Text {
            return &text[piece_of(word).range()];
        }
        let own = self.actions[record.action as usize];
        let column = &self.columns[own.column];
        out.clear();
        match form {
            _ if column.ty.is_null(word) => {}
            Form::Read if own.is_int => out.extend_from_slice(itoa::Buffer::new().format(word).as_bytes()),
            Form::Read => write_float(float(word), out),
            _ => column.write(word, b"", out),
        }
        out
    }
}
