//! Repairs and fills. They are the same methods, on the cells that a detector flagged or on the null ones.

mod mean;
mod neighbours;

use self::mean::Mean;
use self::neighbours::{Backfill, Interpolate, Locf};
use super::line::{Keyed, Line, Ticket, Watch};
use super::row::Value;
use super::{Deed, Purpose, Row, Setting, Stage};
use crate::compiler::program::Constant;
use crate::compiler::program::recipe::Repair;
use crate::data::number::{self, Exact};
use crate::data::table::{Column, Type, bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Flagged,
    Null,
}

/// One column, as a step sees it.
#[derive(Clone, Copy)]
struct Site<'a> {
    step: usize,
    aim: Aim,
    index: usize,
    column: &'a Column,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It needs a value.
    Gap,
    /// It can give its value.
    Donor,
    /// It is null, which a repair leaves to a fill, and a fill leaves in a column that it spares or if only unread.
    Neither,
}

/// A donor's number.
#[derive(Clone, Copy)]
struct Term {
    value: f64,
    /// All its digits, if a sum of floats would lose some.
    long: Option<Exact>,
}

impl Site<'_> {
    fn role(&self, row: &Row) -> Role {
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

    fn number(&self, row: &Row) -> f64 {
        row.number(self.index, self.column.ty)
    }

    fn spelling<'r>(&self, row: &'r Row) -> &'r [u8] {
        row.spelling(row.cell(self.index))
    }

    fn term(&self, row: &Row) -> Term {
        Term { value: self.number(row), long: self.column.long_number(row.word(self.index), self.spelling(row)) }
    }

    /// The weighted mean of some terms, which floats make out to be `estimate`. It is exact for long numbers, and
    /// wherever its digits come to an end, so that terms which cancel leave no residue.
    fn mean_of(&self, terms: impl Iterator<Item = (Term, i64)>, estimate: f64) -> Option<Value> {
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
    fn rounded(&self, x: f64) -> Option<Value> {
        let word = match (self.column.ty, self.column.decimals) {
            _ if !x.is_finite() => return None,
            (Type::Int, _) => number::to_int(x)?,
            (_, Some(decimals)) => bits(number::round(x, decimals.into())),
            _ => bits(x),
        };
        Some(Value::bare(self.column.held(word)))
    }

    /// With no value to be had, a flagged cell turns null, for a later fill to find.
    fn put(&self, row: &mut Row, value: Option<&Value>) {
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
            row.note(self.step, Deed::Unmended);
        }
    }
}

/// A watch for each column.
impl<W: Watch> Watch for Vec<W> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        self.iter_mut().for_each(|watch| watch.take(ticket, line));
    }

    fn settle(&mut self, line: &mut Line) {
        self.iter_mut().for_each(|watch| watch.settle(line));
    }

    fn stop_looking_ahead(&mut self) {
        self.iter_mut().for_each(W::stop_looking_ahead);
    }
}

/// For the methods that need no other row.
struct EachRow<F>(F);

impl<F: FnMut(&mut Row) + Send> Stage for EachRow<F> {
    fn take(&mut self, mut rows: Vec<Row>, done: &mut Vec<Row>) {
        rows.iter_mut().filter(|row| row.is_kept()).for_each(&mut self.0);
        done.append(&mut rows);
    }
}

fn by_key<'a, W: Watch + 'a>(
    sites: Vec<Site<'a>>,
    room: usize,
    new_watch: impl Fn(Site<'a>) -> W + Send + 'a,
) -> Box<dyn Stage + 'a> {
    Box::new(Keyed::new(room, move || sites.iter().map(|&site| new_watch(site)).collect::<Vec<_>>()))
}

pub fn stage<'a>(
    step: usize,
    aim: Aim,
    repair: &Repair,
    columns: &[usize],
    setting: Setting<'a>,
) -> Box<dyn Stage + 'a> {
    let site = |&index: &usize| Site { step, aim, index, column: &setting.columns[index] };
    let (sites, window): (Vec<_>, _) = (columns.iter().map(site).collect(), setting.window);
    match repair {
        Repair::Drop => Box::new(EachRow(move |row: &mut Row| {
            let is_hit = |site: &Site<'_>| match aim {
                Aim::Flagged => row.is_flagged(step, site.index),
                Aim::Null => site.role(row) == Role::Gap,
            };
            if sites.iter().any(is_hit) {
                row.discard(step);
            }
        })),
        Repair::Set(constants) => {
            let value = |(constant, site): (&Constant, &Site<'_>)| match constant {
                Constant::Word(word) => Value::bare(*word),
                Constant::Text(text) => {
                    let number = (site.column.ty == Type::Float).then(|| site.column.read(text.as_bytes())).flatten();
                    Value { word: number.unwrap_or(0), spelling: text.clone().into_bytes() }
                }
            };
            let values: Vec<_> = constants.iter().zip(&sites).map(value).collect();
            Box::new(EachRow(move |row: &mut Row| {
                for (site, value) in sites.iter().zip(&values) {
                    if site.role(row) == Role::Gap {
                        site.put(row, Some(value));
                    }
                }
            }))
        }
        Repair::Locf => by_key(sites, window.size, Locf::new),
        Repair::Backfill => by_key(sites, window.size, move |site| Backfill::new(site, window.size)),
        Repair::Interpolate => by_key(sites, window.size, move |site| Interpolate::new(site, window.size)),
        Repair::Mean => by_key(sites, window.size, move |site| Mean::new(site, window)),
    }
}
