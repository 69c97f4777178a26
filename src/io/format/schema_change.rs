//! How the columns of an output differ from those of its input, and what a writer must tell for that.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_schema::SchemaRef;
use serde::{Deserialize, Serialize};

use crate::data::table::Type;
use crate::data::text::quote;
use crate::error::Fault;

/// A column is given by its name, and by its place among those that are written where a header needs that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SchemaChange {
    Omit(usize, String),
    Rename(usize, String, String),
    Retype(String, Type),
    /// A last column.
    Add(String, Type),
}

/// The names that are left, unless they cannot be those of a table.
pub fn changed_names(names: &[String], changes: &[SchemaChange]) -> Result<Vec<String>, Fault> {
    let (mut all, mut new) = (Vec::from_iter(names.iter().map(Some)), Vec::new());
    for change in changes {
        match change {
            SchemaChange::Omit(column, _) => all[*column] = None,
            SchemaChange::Rename(column, _, name) => all[*column] = Some(name),
            SchemaChange::Add(name, _) => all.push(Some(name)),
            SchemaChange::Retype(..) => {}
        }
        if let SchemaChange::Rename(.., name) | SchemaChange::Add(name, _) = change {
            new.push(name);
        }
    }
    let all: Vec<String> = all.into_iter().flatten().cloned().collect();
    if let Some(twice) = new.into_iter().find(|new| all.iter().filter(|name| name == new).count() > 1) {
        return Err(Fault::new(format!("the output would have two columns named {}", quote(twice)))
            .help("choose another name, or `omit` the other column"));
    }
    if all.is_empty() && !names.is_empty() {
        return Err(Fault::new("the rules leave the output without any column").help("omit fewer"));
    }
    Ok(all)
}

/// What a writer makes of rows.
#[derive(Clone)]
pub enum Outline {
    /// JSON, in which each row has its own keys. `is_spliced` if values keep the JSON type that the input gave them.
    Objects {
        is_spliced: bool,
    },
    /// Lines with this delimiter.
    Delimited(u8),
    Batches(SchemaRef),
    /// Avro, whose writer changes the fields by itself.
    #[cfg_attr(not(feature = "avro"), allow(dead_code))]
    Records,
    /// Messages under a registry's schema. The checker has let through only the changes that their writer makes.
    #[cfg_attr(not(feature = "registry"), allow(dead_code))]
    Checked,
    /// Rows whose schema is set elsewhere.
    Fixed,
}

/// For each column of a stream, its type in one file if that has it. The type is empty in a format without types.
pub type FileSchema = [Option<String>];

/// How a format holds one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    Absent,
    Null,
    Text,
    Int,
    Float,
    Bool,
    Nested,
    /// The cell is there, and has no type of its own.
    Untyped,
}

impl Stored {
    /// For up to eight bytes of `padded` that end in a digit and hold nothing above the digits, as most numbers do.
    #[inline(always)]
    pub fn of_digits(padded: &[u8], cell: Range<usize>) -> Option<Self> {
        let word = u64::from_le_bytes(*padded[cell.start..].first_chunk()?);
        Some(Self::of_word(word, cell.len() as u64)).filter(|&stored| stored != Self::Untyped)
    }

    /// Likewise for the start of a little-endian word, and `Untyped` for any other cell. It has no branch, so a loop
    /// over it becomes vector instructions.
    #[inline(always)]
    pub fn of_word(word: u64, length: u64) -> Self {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let (first, word) = (word & 0xff, word << (length.wrapping_neg() << 3 & 63));
        let ends_in_digit = (word >> 56).wrapping_sub(b'0'.into()) < 10;
        let is_plain =
            (length.wrapping_sub(1) < 8) & (word & (ONES * 0xc0) == 0) & ends_in_digit & (first > b'"'.into());
        // Digits are 0x30 and up, and of the bytes below them, the signs are odd and the decimal marks even.
        let marks = (word >> 5) & !(word >> 4) & !word & ONES;
        select_unpredictable(is_plain, select_unpredictable(marks == 0, Self::Int, Self::Float), Self::Untyped)
    }

    /// For a cell that is a number.
    #[inline]
    pub fn of_number(text: &[u8]) -> Self {
        if text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-')) { Self::Int } else { Self::Float }
    }
}
