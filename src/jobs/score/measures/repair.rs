//! What a repair made of the cells that the rules changed, and of those that were clean.

use super::errors::Errors;
use crate::data::number::share;
use crate::data::table::Word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Number(f64),
    /// A time or a bool.
    Word(Word),
    Text(&'a [u8]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RepairGrade {
    /// The cells that the rules changed.
    pub changed: u64,
    /// Those of them that have their clean value again.
    restored: u64,
    /// Those that are null, dropped or as the rules left them.
    unmended: u64,
    /// Of those that were a number, and are one.
    pub errors: Errors,
    /// The other cells that held a value.
    pub clean: u64,
    /// Those of them that the repair changed or dropped.
    harmed: u64,
    harm: Errors,
}

impl Value<'_> {
    /// Whether `later` is this value, apart from what a trip through arithmetic or 32 bits does to a number.
    pub fn is_kept_as(self, later: Value<'_>) -> bool {
        match (self, later) {
            (Value::Number(a), Value::Number(b)) => {
                [a, f64::from(a as f32)].iter().any(|a| (a - b).abs() <= 1e-12 * b.abs())
            }
            _ => self == later,
        }
    }
}

impl RepairGrade {
    pub const NAMES: [&str; 6] = ["mae", "rmse", "restored", "unmended", "harmed", "harm_mae"];
    pub const HEADINGS: [&str; 6] = ["MAE", "RMSE", "restored", "unmended", "harmed", "harm MAE"];

    /// Counts one cell. That of a dropped row is repaired to null.
    pub fn add(&mut self, clean: Value<'_>, dirty: Value<'_>, repaired: Value<'_>) {
        let is_right = clean.is_kept_as(repaired);
        let error = match (clean, repaired) {
            (Value::Number(clean), Value::Number(repaired)) => Some(if is_right { 0.0 } else { repaired - clean }),
            _ => None,
        };
        if clean != dirty {
            self.changed += 1;
            self.restored += u64::from(is_right);
            self.unmended += u64::from(!is_right && (repaired == Value::Null || dirty.is_kept_as(repaired)));
            error.into_iter().for_each(|error| self.errors.add(error));
        } else if clean != Value::Null {
            self.clean += 1;
            self.harmed += u64::from(!is_right);
            error.filter(|_| !is_right).into_iter().for_each(|error| self.harm.add(error));
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.changed += other.changed;
        self.restored += other.restored;
        self.unmended += other.unmended;
        self.errors.merge(other.errors);
        self.clean += other.clean;
        self.harmed += other.harmed;
        self.harm.merge(other.harm);
        self
    }

    /// Whether the rules or the repair changed any of its cells.
    pub fn is_touched(self) -> bool {
        self.changed + self.harmed > 0
    }

    /// In the order of their names.
    pub fn figures(self) -> [Option<f64>; 6] {
        let [restored, unmended] = [self.restored, self.unmended].map(|cells| share(cells, self.changed));
        [self.errors.mae(), self.errors.rmse(), restored, unmended, share(self.harmed, self.clean), self.harm.mae()]
    }
}
