//! One column, as a repair or a fill sees it.

use serde::{Deserialize, Serialize};

use super::Circle;
use crate::compiler::program::recipe::Window;
use crate::data::number::{self, Exact};
use crate::data::table::{Column, Type, bits, float};
use crate::engine::repair::clock::Windowing;
use crate::engine::repair::keyed::{Place, Queue};
use crate::engine::repair::row::Value;
use crate::engine::repair::{Operation, Purpose, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Flagged,
    Null,
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub step: usize,
    pub aim: Aim,
    pub index: usize,
    pub column: &'a Column,
    pub window: Window,
    pub circle: Option<Circle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It needs a value.
    Gap,
    /// It can give its value.
    Donor,
    /// It is null, which a repair leaves to a fill, and a fill leaves in a column that it spares or if only unread.
    Neither,
}

/// A donor's number.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Term {
    pub value: f64,
    /// All its digits, if a sum of floats would lose some.
    pub long: Option<Exact>,
}

impl Target<'_> {
    /// `has_flags` is what [`Row::has_flags`] says for the step.
    #[inline(always)]
    pub fn role(&self, row: &Row, has_flags: bool) -> Role {
        if has_flags || self.column.ty.is_null(row.word(self.index)) { self.closer_role(row) } else { Role::Donor }
    }

    #[inline(never)]
    fn closer_role(&self, row: &Row) -> Role {
        match (self.aim, self.column.ty.is_null(row.word(self.index))) {
            (Aim::Null, true) if row.is_spared(self.step, Purpose::Fill, self.index) => Role::Neither,
            (Aim::Null, true) if self.column.is_unread_value(self.spelling(row)) => Role::Neither,
            (Aim::Null, true) => Role::Gap,
            (Aim::Flagged, true) if row.infinity(self.index).is_some() && row.is_flagged(self.step, self.index) => {
                Role::Gap
            }
            (Aim::Flagged, true) => Role::Neither,
            (Aim::Flagged, false) if row.is_flagged(self.step, self.index) => Role::Gap,
            _ => Role::Donor,
        }
    }

    #[inline(always)]
    fn number(&self, row: &Row) -> f64 {
        row.number(self.index, self.column.ty)
    }

    fn spelling<'r>(&self, row: &'r Row) -> &'r [u8] {
        row.spelling(row.cell(self.index))
    }

    #[inline(always)]
    pub fn term(&self, row: &Row) -> Term {
        let value = self.number(row);
        if value.abs() < Exact::LONG && !self.column.has_wide_decimals() {
            return Term { value, long: None };
        }
        Term { value, long: self.column.long_number(row.word(self.index), self.spelling(row)) }
    }

    /// The weighted mean of some terms, which floats make out to be `estimate`. It is exact for long numbers, and
    /// wherever its digits come to an end, so that terms which cancel leave no residue.
    pub fn mean_of(&self, terms: impl Iterator<Item = (Term, i64)>, estimate: f64) -> Option<Value> {
        let (mut sum, mut total, mut has_long) = (Some(Exact::ZERO), 0, false);
        for (term, weight) in terms {
            sum = sum.and_then(|sum| sum.plus(term.long.or_else(|| Exact::of_float(term.value))?.times(weight)?));
            total += weight;
            has_long |= term.long.is_some();
        }
        let Some(sum) = sum.filter(|_| total > 0) else { return self.rounded(estimate) };
        if has_long && let Some(mean) = sum.divided(total, self.column.decimals.unwrap_or(0).into()) {
            return self.column.spell(mean).map(|(word, spelling)| Value { word, spelling });
        }
        self.rounded(sum.divided_evenly(total).map_or(estimate, Exact::to_float))
    }

    /// A number as the column would write it, so that later steps see what the output has.
    pub fn rounded(&self, x: f64) -> Option<Value> {
        let word = match (self.column.ty, self.column.decimals) {
            _ if !x.is_finite() => return None,
            (Type::Int, _) => number::to_int(x)?,
            (_, Some(decimals)) => bits(number::round(x, decimals.into())),
            _ => bits(x),
        };
        Some(Value::bare(self.column.held(word)))
    }

    /// Like [`Target::rounded`] for a point on a circle, which rounding may carry to the end of the turn.
    pub fn on_circle(&self, circle: Circle, x: f64, signed: bool) -> Option<Value> {
        let word = self.rounded(circle.wrapped(x, signed))?.word;
        self.rounded(circle.wrapped(if self.column.ty == Type::Int { word as f64 } else { float(word) }, signed))
    }

    /// With no value to be had, a flagged cell turns null, for a later fill to find.
    pub fn put(&self, row: &mut Row, value: Option<&Value>) {
        let (cell, null) = (row.cell(self.index), Value::bare(self.column.ty.null()));
        let new = value.unwrap_or(&null);
        let is_same = match new.spelling.as_slice() {
            [] => self.column.same(cell.word, new.word),
            spelling => self.column.same_cells((cell.word, row.spelling(cell)), (new.word, spelling)),
        };
        let is_text = self.column.ty == Type::Text && !self.column.ty.is_null(new.word);
        // `fill set(null)` empties a null that has a marker, such as `-9999`.
        let sets_null = value.is_some_and(|value| self.column.ty.is_null(value.word));
        let empties = sets_null && !row.spelling(cell).is_empty();
        if !is_same || empties || (is_text && row.spelling(cell) != new.spelling) {
            row.change(self.step, self.index, new);
        }
        if value.is_none() {
            row.note(self.step, Operation::Unmended);
        }
    }
}

/// A way to fill the gaps of one column in one key. It is a [`KeyedStep`](crate::engine::repair::keyed::KeyedStep)
/// for a single column.
pub trait Method: Clone + Default {
    const WINDOWING: Windowing = Windowing::None;

    fn process(&mut self, target: &Target<'_>, role: Role, place: Place, queue: &mut Queue);

    /// Like `process` for a donor, if that needs no other row. Most cells are such, and this spares them the queue.
    fn take_donor(&mut self, _target: &Target<'_>, _row: &Row) -> bool {
        false
    }

    fn flush(&mut self, _target: &Target<'_>, _queue: &mut Queue) {}

    fn keep_last(&mut self, _target: &Target<'_>, _rows: usize, _queue: &mut Queue) {}

    fn stop_looking_ahead(&mut self, _target: &Target<'_>) {}
}
