//! The texts of what records had before and after.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_array::StringViewArray;
use arrow_array::builder::make_view;
use arrow_buffer::Buffer;
use arrow_schema::ArrowError;

use super::{Form, Record, piece_of};
use crate::compiler::plan::Plan;
use crate::data::number::{Short, widest, write_float};
use crate::data::table::{Column, Type, bits, float};

/// The digits of so many numbers are found in one loop, which compiles to vector instructions.
const BLOCK: usize = 256;
/// The longest texts that a word holds, and that a view holds in itself.
const IN_WORD: u64 = 8;
const IN_VIEW: usize = 12;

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

/// The texts of one side of some records, as far as they are short numbers or nulls.
struct Block {
    words: [u64; BLOCK],
    /// Above [`IN_WORD`] for any other text.
    lengths: [u64; BLOCK],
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
            records.chunks(BLOCK).for_each(|records| self.append(records, index, text, side));
        }
    }

    fn append(&self, records: &[Record], index: usize, text: &[u8], side: &mut Side) {
        let Block { words, lengths } = self.block(records, index);
        let (mut end, mut long, mut ends) = (side.size(), Vec::new(), [0; BLOCK]);
        let room = (records.len() + 1) * Short::ROOM;
        side.bytes.resize(side.bytes.len().max(end + room), 0);
        for (((record, word), &length), own_end) in records.iter().zip(&words).zip(&lengths).zip(&mut ends) {
            if length <= IN_WORD {
                side.bytes[end..end + 8].copy_from_slice(&word.to_le_bytes());
                end += length as usize;
            } else {
                let long = self.spell_slowly(record, index, text, &mut long);
                side.bytes.resize(side.bytes.len().max(end + long.len() + room), 0);
                side.bytes[end..end + long.len()].copy_from_slice(long);
                end += long.len();
            }
            *own_end = end as i64;
        }
        side.offsets.extend_from_slice(&ends[..records.len()]);
    }

    /// The texts before, or with an `index` of 1 those after, as Arrow's views. Those hold a short text themselves.
    pub fn views(&self, records: &[Record], index: usize, text: &[u8]) -> Result<StringViewArray, ArrowError> {
        let (mut views, mut buffer, mut long) = (Vec::with_capacity(records.len()), Vec::new(), Vec::new());
        for records in records.chunks(BLOCK) {
            let Block { words, lengths } = self.block(records, index);
            views.extend(records.iter().zip(&words).zip(&lengths).map(|((record, &word), &length)| {
                if length <= IN_WORD {
                    return u128::from(word) << 32 | u128::from(length);
                }
                let (start, long) = (buffer.len() as u32, self.spell_slowly(record, index, text, &mut long));
                buffer.extend_from_slice(if long.len() > IN_VIEW { long } else { b"" });
                make_view(long, 0, start)
            }));
        }
        StringViewArray::try_new(views.into(), vec![Buffer::from_vec(buffer)], None)
    }

    fn block(&self, records: &[Record], index: usize) -> Block {
        let (mut numbers, mut shorts) = ([0.0; BLOCK], [Short::NEVER; BLOCK]);
        let mut block = Block { words: [0; BLOCK], lengths: [0; BLOCK] };
        for (((record, number), short), length) in
            records.iter().zip(&mut numbers).zip(&mut shorts).zip(&mut block.lengths)
        {
            let (own, word, form) = (&self.actions[record.action as usize], record.values[index], record.forms[index]);
            *number = float(select_unpredictable(own.is_int, bits(word as f64), word));
            *short = own.shorts[form as usize];
            // The most that it may be, as a null has no text.
            *length = select_unpredictable(number.is_nan() & (form == Form::Written), 0, u64::MAX);
        }
        widest(
            #[inline(always)]
            || {
                let texts = block.words.iter_mut().zip(&mut block.lengths);
                for ((word, length), (&number, short)) in texts.zip(numbers.iter().zip(&shorts[..records.len()])) {
                    let (text, own_length) = short.in_word(number);
                    *length = own_length.min(*length);
                    *word = if *length == 0 { 0 } else { text };
                }
            },
        );
        block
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
