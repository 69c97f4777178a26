//! Comparing, copying and shifting the cells that have more digits than their words.
//!
//! Rounding keeps the order, so digits are looked at only where words are equal, or are large. A plan reads spellings
//! for that only if the types and constants in hand can need them.

use std::cmp::Ordering;

use super::{Cell, Change, Lower};
use crate::compiler::ir::{Builder, Primitive, Val};
use crate::compiler::plan::Part;
use crate::compiler::program::{Context, Expr, ExprKind};
use crate::compiler::syntax::ast::Operator;
use crate::data::number::{Exact, LARGEST_EXACT};
use crate::data::table::{Column, NULL, Narrow, Type, Word, float};
use crate::runtime::Texts;

/// A value, and where the rest of its digits are.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Val,
    rest: Rest,
}

#[derive(Clone, Copy)]
enum Rest {
    /// It is a binary float or is computed, so a decimal that reads as it is as near as can be.
    Unknown,
    /// The word has them all.
    Nothing,
    Cell {
        column: usize,
        is_clean: bool,
    },
    /// The clean cell of so many rows ago.
    Earlier {
        column: usize,
        rows: Word,
    },
    /// It is this int as a float.
    Int(Val),
    Constant(Exact),
}

/// Gives the digits of an operand at run time, from its value and one more word.
enum Reader {
    Word(Type),
    Cell(Box<Column>),
    Int,
    Constant(Exact),
}

impl Reader {
    /// Of a time, only the nanoseconds.
    fn read(&self, value: Word, rest: Word, texts: &Texts) -> Option<Exact> {
        match self {
            Reader::Word(Type::Time) => Some(Exact::ZERO),
            Reader::Word(_) => Exact::of_float(float(value)),
            Reader::Cell(column) if column.ty == Type::Time => Some(i64::from(column.nanos(&texts.bytes(rest))).into()),
            Reader::Cell(column) => column.exact(value, &texts.bytes(rest)),
            Reader::Int => Some(rest.into()),
            Reader::Constant(exact) => Some(*exact),
        }
    }
}

impl<'a> Lower<'a> {
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Operand {
        if let ExprKind::Convert(int) = &expr.kind
            && int.ty == Type::Int
        {
            let int = self.expr(int);
            return Operand { value: self.convert(int, expr.ty), rest: Rest::Int(int) };
        }
        Operand { value: self.expr(expr), rest: self.rest_of(expr) }
    }

    fn rest_of(&self, expr: &Expr) -> Rest {
        match (&expr.kind, self.program.id) {
            (&ExprKind::Column(column), _) => self.rest_of_cell(column, false),
            (ExprKind::Context(Context::Id), Some(id)) => self.rest_of_cell(id, true),
            (ExprKind::Call(call), _) if call.builtin.name == "prev" => match call.argument(0).map(|first| &first.kind)
            {
                // Remembering spellings takes state, so it is done only where the type or the sample calls for it.
                Some(&ExprKind::Column(column))
                    if self.program.columns[column].fidelity.has_long_cells && !self.options.continues_older_state =>
                {
                    Rest::Earlier { column, rows: call.constant_word(1).unwrap_or(1) }
                }
                _ => Rest::Unknown,
            },
            (ExprKind::Constant(_), _) => {
                let number = expr.constant_word().filter(|_| expr.ty == Type::Float).map(float);
                let large = number.filter(|x| x.abs() >= LARGEST_EXACT as f64).and_then(Exact::of_float);
                expr.digits.or(large).map_or(Rest::Nothing, Rest::Constant)
            }
            _ => Rest::Unknown,
        }
    }

    fn rest_of_cell(&self, column: usize, is_clean: bool) -> Rest {
        let own = &self.program.columns[column];
        match own.narrow {
            _ if own.may_round() => Rest::Cell { column, is_clean },
            Some(Narrow::Decimal { .. } | Narrow::Steps(_) | Narrow::Days) => Rest::Nothing,
            _ => Rest::Unknown,
        }
    }

    fn reader(&mut self, operand: Operand) -> (Reader, Val) {
        match operand.rest {
            Rest::Unknown | Rest::Nothing => (Reader::Word(operand.value.ty), Val::null(Type::Text)),
            Rest::Cell { column, is_clean } => {
                let spelling = if is_clean { self.clean_spelling(column) } else { self.spelling(column) };
                (Reader::Cell(Box::new(self.program.columns[column].clone())), spelling)
            }
            Rest::Earlier { column, rows } => {
                let spelling = self.ahead_once(format!("prev spelling {column} {rows}"), |b| {
                    let spelling = b.clean_spelling(column);
                    b.as_part(Part::Named("prev"), |b| b.lag(spelling, Val::int(rows)))
                });
                (Reader::Cell(Box::new(self.program.columns[column].clone())), spelling)
            }
            Rest::Int(int) => (Reader::Int, int),
            Rest::Constant(exact) => (Reader::Constant(exact), Val::null(Type::Text)),
        }
    }

    /// Whether equal words leave the comparison open.
    fn needs_digits(&self, operator: Operator, a: Rest, b: Rest) -> bool {
        match (a, b) {
            (Rest::Unknown, _) | (_, Rest::Unknown) => false,
            // In text, `0.10000000000000001` is how many programs write 0.1.
            (Rest::Nothing, Rest::Cell { column, .. }) | (Rest::Cell { column, .. }, Rest::Nothing) => {
                let column = &self.program.columns[column];
                let asks_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
                column.has_wide_decimals()
                    || (column.ty == Type::Time && (asks_equality || column.fidelity.has_long_cells))
            }
            (Rest::Nothing, Rest::Nothing | Rest::Int(_)) | (Rest::Int(_), Rest::Nothing) => false,
            _ => true,
        }
    }

    pub(super) fn compare_exactly(&mut self, operator: Operator, a: Operand, b: Operand) -> Val {
        let by_words = self.compare(operator, a.value, b.value);
        if !matches!(a.value.ty, Type::Float | Type::Time) || !self.needs_digits(operator, a.rest, b.rest) {
            return by_words;
        }
        let equal = self.compare(Operator::Equal, a.value, b.value);
        let is_tie = self.is_true(equal);
        let [(left, left_rest), (right, right_rest)] = [a, b].map(|operand| self.reader(operand));
        let by_digits = |lower: &mut Self| {
            let order = lower.native("order", Type::Int, &[a.value, left_rest, right_rest], move |run, words| {
                let order = match (left.read(words[0], words[1], run.texts), right.read(words[0], words[2], run.texts))
                {
                    (Some(left), Some(right)) => left.cmp(&right),
                    // Only cells have too many digits to read.
                    (None, None) => run.texts.bytes(words[1]).cmp(&run.texts.bytes(words[2])),
                    (None, Some(_)) => Ordering::Greater,
                    (Some(_), None) => Ordering::Less,
                };
                order as Word
            });
            lower.compare(operator, order.present(), Val::ZERO)
        };
        Builder::choose(self, is_tie, by_digits, |_| by_words)
    }

    /// A clean cell's value and [identity](Column::identity), which is null where the value serves as that.
    pub(super) fn identified_cell(&mut self, column: usize) -> [Val; 2] {
        let operand = Operand { value: self.clean(column), rest: self.rest_of_cell(column, true) };
        self.identified(operand, Some(column))
    }

    /// The same for any value, as if it were a cell of `column`.
    pub(super) fn identified(&mut self, operand: Operand, column: Option<usize>) -> [Val; 2] {
        let own = if let Rest::Cell { column, .. } = operand.rest { Some(column) } else { None };
        let column = column.or(own).map(|column| self.plan.columns[column].clone()).filter(Column::may_round);
        let Some(column) = column.filter(|_| !matches!(operand.rest, Rest::Unknown | Rest::Nothing)) else {
            return [operand.value, Val::null(Type::Text)];
        };
        let (reader, rest) = self.reader(operand);
        let identity = self.native("identity", Type::Text, &[operand.value, rest], move |run, words| {
            let identity = match reader {
                Reader::Cell(_) => column.identity(words[0], &run.texts.bytes(words[1])),
                _ if column.ty.is_null(words[0]) => None,
                _ => {
                    let spelled = reader.read(words[0], words[1], run.texts).and_then(|exact| column.spell(exact));
                    spelled.and_then(|(_, text)| column.identity(words[0], &text))
                }
            };
            identity.map_or(NULL, |identity| run.texts.add_identity(&identity))
        });
        [operand.value, identity]
    }

    /// Sets a cell to the value of `source`, with all the digits of a long number and of a stamp.
    pub fn copied(&mut self, cell: Cell, source: &Expr, value: Val) -> Change {
        let target = self.program.columns[cell.column].clone();
        let change = Change::to(value);
        let takes_numbers = target.ty == Type::Int || (target.ty == Type::Float && target.may_round());
        match (&source.kind, self.rest_of(source)) {
            (ExprKind::Constant(_), _) => match source.long_constant(&target) {
                Some(exact) => self.exactly(cell, change, Val::TRUE, &[], move |_, _| Some(exact)),
                None => change,
            },
            _ if value.ty == Type::Int && target.ty == Type::Float && takes_numbers => {
                let is_large = self.is_large(value);
                self.exactly(cell, change, is_large, &[value], |words, _| Some(words[0].into()))
            }
            (_, rest @ (Rest::Cell { column, .. } | Rest::Earlier { column, .. })) if takes_numbers => {
                let own = self.program.columns[column].clone();
                let (_, spelling) = self.reader(Operand { value, rest });
                let may_be_long = if own.has_wide_decimals() { Val::TRUE } else { self.is_large(value) };
                self.exactly(cell, change, may_be_long, &[value, spelling], move |words, texts| {
                    own.long_number(words[0], &texts.bytes(words[1]))
                })
            }
            (_, rest @ (Rest::Cell { .. } | Rest::Earlier { .. }))
                if target.ty == Type::Time && target.fidelity.has_long_cells =>
            {
                let (_, spelling) = self.reader(Operand { value, rest });
                let kept = self.native("stamp", Type::Text, &[value, spelling], move |run, words| {
                    let stamp = run.texts.bytes(words[1]);
                    let fits = words[0] != NULL && target.read_time(&stamp) == Some(words[0]);
                    if fits { words[1] } else { NULL }
                });
                Change::spelled(value, kept)
            }
            _ => change,
        }
    }

    /// Redoes an error's float arithmetic for the cells that are too long for it.
    pub(super) fn with_all_digits(&mut self, cell: Cell, change: Change) -> Change {
        let column = self.program.columns[cell.column].clone();
        if change.value.ty != Type::Float || change.value.known().is_some() || change.spelling.known() != Some(NULL) {
            return change;
        }
        let (may_be_long, spelling) = match column.ty {
            Type::Int => (self.is_large(cell.value), Val::null(Type::Text)),
            _ if column.has_wide_decimals() => (Val::TRUE, self.spelling(cell.column)),
            _ => {
                self.plan.columns[cell.column].fidelity.refuses_long_wholes = !column.declared;
                return change;
            }
        };
        let shift = change.shift.map_or(Val::null(Type::Float), |shift| self.widen(shift));
        self.exactly(cell, change, may_be_long, &[cell.value, spelling, shift, change.value], move |words, texts| {
            let old = column.long_number(words[0], &texts.bytes(words[1]))?;
            match Exact::of_float(float(words[2])) {
                Some(shift) => old.plus(shift.divided(1, column.decimals.unwrap_or(0).into())?),
                None => (float(words[3]) == old.to_float()).then_some(old),
            }
        })
    }

    fn is_large(&mut self, number: Val) -> Val {
        let number = self.widen(number);
        let size = self.unary(Primitive::Abs, number);
        self.raw(Primitive::FloatLessOrEqual, Val::float(Exact::LONG), size)
    }

    /// Replaces a change's value where `condition` holds and `compute` makes a number of `words`.
    fn exactly(
        &mut self,
        cell: Cell,
        change: Change,
        condition: Val,
        words: &[Val],
        compute: impl Fn(&[Word], &Texts) -> Option<Exact> + Send + Sync + 'static,
    ) -> Change {
        let column = self.program.columns[cell.column].clone();
        let ty = column.ty;
        let rounded = if change.value.ty == ty { change.value } else { self.stored(cell.column, change.value) };
        let results = [rounded, Val::null(Type::Text)].map(|initial| self.variable(initial));
        self.when(condition, |b| {
            let words = [&[rounded], words].concat();
            let exact = b.native_many("exact", &[ty, Type::Text], &words, move |texts, words, results| {
                results.extend(match compute(&words[1..], texts).and_then(|number| column.spell(number)) {
                    Some((word, text)) if text.is_empty() => [word, NULL],
                    Some((word, text)) => [word, texts.add_bytes(&text)],
                    None => [words[0], NULL],
                });
            });
            results.into_iter().zip(exact).for_each(|(result, value)| b.assign(result, value));
        });
        let spelling = if ty == Type::Int { change.spelling } else { self.get(results[1]) };
        Change { value: self.get(results[0]), spelling, ..change }
    }
}
