//! Which results take the resolution of their column, and the steps that round them.

use super::scope::Digits;
use super::{Cell, Lower};
use crate::compiler::ir::{Builder, Primitive, Val};
use crate::compiler::program::{Call, Expr, ExprKind, Takes, Traits};
use crate::data::number;
use crate::data::table::{NULL, Resolution, Type, Word, bits, float};
use crate::data::time::{SECOND, Unit};

impl<'a> Lower<'a> {
    pub(super) fn digits_of(&self, expr: &Expr) -> Digits {
        let digits = match &expr.kind {
            ExprKind::Constant(_) => Digits::Constant,
            ExprKind::Column(_) => Digits::Copied,
            ExprKind::Local(local) => self.locals[local].digits,
            ExprKind::Convert(operand) | ExprKind::Negate(operand) => self.digits_of(operand),
            ExprKind::List(items) => self.most_digits(items.iter()),
            ExprKind::Binary(_, operands) if self.most_digits(operands.iter()) == Digits::Constant => Digits::Constant,
            ExprKind::Call(call) if call.builtin.traits.intersects(Traits::EXACT) => Digits::Constant,
            ExprKind::Call(call) if call.builtin.traits.intersects(Traits::SELECTS) => {
                self.most_digits(candidates(call))
            }
            ExprKind::Call(_) | ExprKind::Context(_)
                if expr.ty == Type::Time && !expr.traits.intersects(Traits::DRAWS) =>
            {
                Digits::Copied
            }
            _ => Digits::Computed,
        };
        if matches!(expr.ty, Type::Float | Type::Time | Type::Duration) { digits } else { digits.min(Digits::Copied) }
    }

    fn most_digits<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Digits {
        exprs.map(|expr| self.digits_of(expr)).max().unwrap_or(Digits::Constant)
    }

    /// An error's result, at the column's resolution if it is drawn or computed.
    pub(super) fn resolved(&mut self, call: &Call, cell: Cell, result: Val) -> Val {
        let resolution = self.program.columns[cell.column].resolution;
        let is_computed = call.builtin.traits.intersects(Traits::COMPUTES)
            || self.most_digits(call.arguments.iter().flatten()) == Digits::Computed;
        if is_computed && [result.ty, cell.value.ty] == [Type::Time; 2] {
            return self.resolved_time(call, cell, result);
        }
        if !is_computed || [result.ty, cell.value.ty] != [Type::Float; 2] || resolution == Resolution::Unlimited {
            return result;
        }
        let in_general = |b: &mut Self| {
            b.native("resolution", Type::Float, &[result, cell.value], move |_, words| {
                bits(resolution.round(float(words[0]), float(words[1])))
            })
        };
        let Resolution::Decimals(decimals @ 0..=15) = resolution else { return in_general(self) };
        let is_usual = self.has_at_most(cell.value, decimals);
        Builder::choose(self, is_usual, |b| b.round(result, Val::int(decimals.into())), in_general)
    }

    fn resolved_time(&mut self, call: &Call, cell: Cell, result: Val) -> Val {
        let (column, like) = (self.program.columns[cell.column].clone(), self.clean_spelling(cell.column));
        // Like a clock, a declared `time` shows the second that has begun, unless the error itself makes the digits.
        let cuts_seconds = column.declared && !call.builtin.traits.intersects(Traits::COMPUTES);
        let rounded = self.native("resolution", Type::Time, &[result, cell.value, like], move |run, words| {
            let (time, old) = (words[0], if words[1] == NULL { 0 } else { words[1] });
            let unit = match words[2] {
                NULL => column.time_unit(old, b""),
                like => column.time_unit(old, &run.texts.bytes(like)),
            };
            match unit {
                _ if time == NULL => NULL,
                Unit::Micros(SECOND) if cuts_seconds => time - time.rem_euclid(SECOND),
                unit => unit.round(time, column.zone()),
            }
        });
        self.within_calendar(rounded)
    }

    /// The least change of `value` that survives being written to the cell.
    pub fn least_step(&mut self, cell: Cell, value: Val) -> Val {
        let column = &self.program.columns[cell.column];
        let decimals = if column.ty == Type::Int { Some(0) } else { column.decimals };
        let (of_type, resolution) = (decimals.map_or(0.0, |n| libm::pow(10.0, -f64::from(n))), column.resolution);
        if column.ty != Type::Float || resolution == Resolution::Unlimited {
            return Val::float(of_type);
        }
        self.native("step", Type::Float, &[value, cell.value], move |_, words| {
            bits(resolution.step(float(words[0]), float(words[1])).max(of_type))
        })
    }

    /// The cell plus an amount. Under a declared type, this is plain addition.
    pub fn shifted(&mut self, cell: Cell, amount: Val) -> Val {
        extern "C" fn without_residue(sum: Word, term: Word) -> Word {
            bits(number::without_residue(float(sum), float(term)))
        }
        let sum = self.add(cell.value, amount);
        if cell.value.ty != Type::Float || self.program.columns[cell.column].resolution == Resolution::Unlimited {
            return sum;
        }
        self.pure(Type::Float, without_residue, sum, cell.value)
    }

    /// Counts a change that rounding has undone, for the next action. `is_same` says that the cell kept its value.
    pub(super) fn count_undone(&mut self, is_same: Val, unrounded: Val, old: Val) {
        let action = self.plan.actions.len() as u32;
        self.when(is_same, |b| {
            let is_time = unrounded.ty == Type::Time;
            let words = if is_time { [unrounded, old] } else { [b.widen(unrounded), b.widen(old)] };
            b.mutate("count undone", Type::Int, &words, move |run, words| {
                let (unrounded, old) = (float(words[0]), float(words[1]));
                let had_changed =
                    if is_time { words[0] != words[1] } else { (unrounded - old).abs() > old.abs() * 1e-12 };
                if had_changed {
                    run.scratch.undone.add(action as usize, 1);
                }
                0
            });
        });
    }

    /// Whether a float has no more than so many decimals. A null has.
    fn has_at_most(&mut self, value: Val, decimals: u8) -> Val {
        let size = self.unary(Primitive::Abs, value);
        let scaled = self.raw(Primitive::FloatMultiply, size, Val::float(10_i64.pow(decimals.into()) as f64));
        let shifted = self.raw(Primitive::FloatAdd, scaled, Val::float(0.5));
        let nearest = self.unary(Primitive::Floor, shifted);
        let distance = self.raw(Primitive::FloatSubtract, scaled, nearest);
        let distance = self.unary(Primitive::Abs, distance);
        let margin = self.raw(Primitive::FloatMultiply, scaled, Val::float(1e-15));
        let is_finer = self.raw(Primitive::FloatLess, margin, distance);
        self.not(is_finer)
    }
}

/// The arguments among which a function selects its result.
fn candidates(call: &Call) -> impl Iterator<Item = &Expr> {
    let is_candidate = |&index: &usize| {
        let takes = call.builtin.parameter(index).map(|parameter| parameter.takes);
        matches!(takes, Some(Takes::Same(_) | Takes::ListOfSame | Takes::Column(_)))
    };
    (0..call.arguments.len()).filter(is_candidate).filter_map(|index| call.argument(index))
}
