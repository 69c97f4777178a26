//! One column that rules change: its type in the output, and how new values get into it.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::{ArrowError, DataType};
use arrow_select::interleave::interleave;

use crate::compiler::plan::Plan;
use crate::compiler::syntax::column_source;
use crate::data::number;
use crate::data::table::{Column, Narrow, Type, Word, bits};
use crate::data::text::quote;
use crate::data::time::Format;
use crate::engine::pollute::{Shape, Touched};
use crate::error::Fault;
use crate::io::format::WordRange;
use crate::io::format::arrow::Value;
use crate::io::format::arrow::cells::Cells;
use crate::io::format::arrow::columns::{Clock, Leaf, native, of_values, plain_type};
use crate::io::format::arrow::values::{Builder, built_from, cast};

pub struct Patch {
    /// Of the column, and of the field that it lies in at `path`.
    pub index: usize,
    pub field: usize,
    pub path: Vec<usize>,
    pub data_type: DataType,
    pub changes_type: bool,
    /// If the column is one of plain numbers, which are patched as words.
    pub words: Option<WordRange>,
    gets_only_nulls: bool,
    column: Column,
    built_from: Type,
    narrow: Option<Narrow>,
}

impl Patch {
    pub fn new(plan: &Plan, index: usize, leaf: &Leaf) -> Self {
        let (column, values) = (&plan.columns[index], of_values(&leaf.data_type));
        let gets_only_nulls = plan.emptied.contains(&index);
        let data_type = match &leaf.data_type {
            same if gets_only_nulls => same.clone(),
            _ if !values.is_string() && (column.ty == Type::Text || plan.respelled.contains(&index)) => DataType::Utf8,
            _ if values.is_null()
                || (values.is_integer() && column.ty == Type::Float && !column.has_wide_decimals()) =>
            {
                plain_type(column)
            }
            // Rules may make more distinct values than narrow keys can count.
            DataType::Dictionary(keys, values) if keys.primitive_width() < Some(4) => {
                DataType::Dictionary(Box::new(DataType::Int32), values.clone())
            }
            same => same.clone(),
        };
        let narrow = native(&data_type).and_then(|(_, narrow)| narrow);
        let is_plain = |of: &DataType| (of.is_integer() && *of != DataType::UInt64) || of.is_floating();
        let takes_words = is_plain(&leaf.data_type) && is_plain(&data_type) && built_from(&data_type) == column.ty;
        let words = if let Some(Narrow::Within(least, most)) = narrow { least..=most } else { Word::MIN..=Word::MAX };
        Self {
            words: takes_words.then_some(words),
            index,
            field: leaf.path[0],
            path: leaf.path[1..].to_vec(),
            changes_type: of_values(&data_type) != values,
            built_from: built_from(&data_type),
            narrow,
            gets_only_nulls,
            column: column.clone(),
            data_type,
        }
    }

    /// What the log shows as `text`; nothing if the type cannot hold that.
    #[inline]
    pub fn value<'a>(&self, cell: &Touched, text: &'a [u8]) -> Option<Value<'a>> {
        // The rules saw more digits than the log shows.
        let float = || number::parse(text).filter(|&x| self.narrow.is_none_or(|narrow| narrow.float(x) == Some(x)));
        match (self.built_from, self.narrow) {
            _ if matches!(cell.shape, Shape::Null | Shape::Absent) => Some(Value::Null),
            (Type::Text, Some(narrow)) if narrow.holds_digits(text) => Some(Value::Bytes(text)),
            (Type::Text, Some(Narrow::Decimal { .. })) => float().map(|_| Value::Bytes(text)),
            (Type::Text, _) => Some(Value::Bytes(text)),
            (Type::Float, _) => float().map(|x| Value::Word(bits(x))),
            (Type::Time, _) => {
                let clock = Clock::of(of_values(&self.data_type))?;
                match Value::of_time(cell.value, &self.column, clock)? {
                    Value::Word(ticks) if clock.nanos_per_tick == 1 => {
                        ticks.checked_add(Format::iso().nanos(text).into()).map(Value::Word)
                    }
                    value => Some(value),
                }
            }
            (Type::Int, _) if self.column.has_wide_decimals() => {
                str::from_utf8(text).ok()?.parse().ok().map(|unsigned: u64| Value::Word(unsigned.cast_signed()))
            }
            (own, narrow) => {
                let word = if own == self.column.ty { cell.value } else { str::from_utf8(text).ok()?.parse().ok()? };
                let is_beyond = matches!(narrow, Some(Narrow::Within(least, most)) if word < least || word > most);
                (!is_beyond).then_some(Value::Word(word))
            }
        }
    }

    pub fn misfit(&self, place: &str, text: &[u8]) -> Fault {
        let name = column_source(&self.column.name);
        let way_out = match self.narrow {
            _ if !self.column.ty.is_number() => String::new(),
            Some(Narrow::Within(least, most)) => format!(
                "end the rules with `clip({least}, {most}) on {name}`, widen the column with `schema {{ {name}: float }}`, or "
            ),
            _ => "bound it with `clip`, or ".to_owned(),
        };
        let [text, name, data_type] =
            [&*String::from_utf8_lossy(text), &self.column.name, &self.data_type.to_string()].map(quote);
        Fault::new(format!(
            "{place}: the polluted value {text} does not fit column {name}, which has the type {data_type}"
        ))
        .help(format!("{way_out}write CSV or JSON Lines, which hold any value"))
    }

    /// The clean array with `values` at `rows`.
    pub fn apply(&self, clean: &ArrayRef, rows: &[usize], values: &mut Builder) -> Result<ArrayRef, ArrowError> {
        if self.gets_only_nulls {
            *values = Builder::new(&self.data_type);
            return self.merge(clean, rows, &new_null_array(&self.data_type, rows.len()));
        }
        let plain = of_values(&self.data_type);
        if self.changes_type && plain.is_string() {
            let texts: ArrayRef = Arc::new(Cells::of(clean)?.texts(clean.len())?);
            return self.merge(&texts, rows, &values.finish(plain)?);
        }
        if rows.is_empty() { cast(clean, &self.data_type) } else { self.merge(clean, rows, &values.finish(plain)?) }
    }

    fn merge(&self, clean: &ArrayRef, rows: &[usize], values: &ArrayRef) -> Result<ArrayRef, ArrowError> {
        let mut origins: Vec<_> = (0..clean.len()).map(|row| (0, row)).collect();
        rows.iter().enumerate().for_each(|(value, &row)| origins[row] = (1, value));
        cast(&interleave(&[&cast(clean, values.data_type())?, values], &origins)?, &self.data_type)
    }
}
