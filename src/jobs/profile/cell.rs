//! A cell as one word that means the same in every batch. Words of numbers and times sort as their values do.

use foldhash::HashMap;
use serde_json::Value;

use super::sketch;
use crate::data::number::ordered;
use crate::data::table::{NULL, Type, Word, bits, float};
use crate::data::text::excerpt;
use crate::runtime::Texts;

/// A cell that does not fit its column's type. Only this and `NULL` lie below the values.
pub const INVALID: Word = NULL + 1;

/// The start of each text that is too long to be its own word.
pub type Labels = HashMap<Word, String>;

#[inline]
pub fn is_value(word: Word) -> bool {
    word > INVALID
}

/// Refills `cells` from a column of a batch.
pub fn convert(ty: Type, words: &[Word], texts: &Texts, cells: &mut Vec<Word>) {
    cells.clear();
    match ty {
        Type::Float => {
            let cell = |x: f64| if x.is_nan() { NULL } else { ordered(bits(x + 0.0)) };
            cells.extend(words.iter().map(|&word| cell(float(word))));
        }
        Type::Text => {
            let mut last = (NULL, NULL);
            cells.extend(words.iter().map(|&word| {
                if word & Texts::LONG != 0 && word != last.0 {
                    last = (word, (sketch::hash(&texts.bytes(word)) >> 2) as Word | Texts::LONG);
                }
                if word == last.0 { last.1 } else { word }
            }));
        }
        _ => cells.extend_from_slice(words),
    }
}

/// Notes the label of a text, given its cell and its word in the batch.
pub fn label(labels: &mut Labels, cell: Word, word: Word, texts: &Texts) {
    if cell & Texts::LONG != 0 {
        labels.entry(cell).or_insert_with(|| excerpt(&texts.bytes(word)));
    }
}

#[inline]
pub fn number(ty: Type, cell: Word) -> f64 {
    if ty == Type::Float { float(ordered(cell)) } else { cell as f64 }
}

pub fn stamp(time: Word) -> String {
    crate::data::time::utc_text(time).replace(".000000Z", "Z")
}

pub fn value(ty: Type, cell: Word, labels: &Labels) -> Value {
    match ty {
        _ if !is_value(cell) => Value::Null,
        Type::Float => number(ty, cell).into(),
        Type::Bool => (cell != 0).into(),
        Type::Time => stamp(cell).into(),
        Type::Text if cell & Texts::LONG != 0 => labels.get(&cell).cloned().into(),
        Type::Text => Texts::default().string(cell).into(),
        _ => cell.into(),
    }
}
