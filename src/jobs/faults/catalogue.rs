//! Which faults of `std/faults` suit a column or the rows of a table, and at what size.
//!
//! Both lists have the gravest and plainest faults first. A search prefers those, and so does a report of holes.

use bitflags::bitflags;

use super::{Facts, Table};
use crate::compiler::syntax::{duration_source, text_source};
use crate::data::role::Role;
use crate::data::table::{Type, float};
use crate::data::time::utc_text;
use crate::io::format::Kind as Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Rows,
    Key,
    Null,
    Range,
    Unit,
    Stuck,
    Time,
    Type,
    Swap,
    Text,
    /// A statement of the user's.
    Own,
}

impl Kind {
    pub const OF_CATALOGUE: [Self; 10] = {
        use Kind::*;
        [Rows, Key, Null, Range, Unit, Stuck, Time, Type, Swap, Text]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Key => "key",
            Self::Null => "null",
            Self::Range => "range",
            Self::Unit => "unit",
            Self::Stuck => "stuck",
            Self::Time => "time",
            Self::Type => "type",
            Self::Swap => "swap",
            Self::Text => "text",
            Self::Own => "own",
        }
    }
}

bitflags! {
    /// A search tries every fault in single rows and short runs. These say what else is done with one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Uses: u8 {
        /// It is searched for in the first and the last row.
        const EDGES = 1;
        /// It is searched for in long runs and in all rows.
        const LASTING = 2;
        /// It makes a mutant in a few rows, in a run of one key's rows, in the later half, or in all rows.
        const FEW = 4;
        const RUN = 8;
        const HALF = 16;
        const ALL = 32;
        /// It is so common that it is searched for beside each other such fault.
        const BASIC = 64;
    }
}

const SEARCHED: Uses = Uses::empty();
const EDGES: Uses = Uses::EDGES;
const LASTING: Uses = Uses::LASTING;
const FEW: Uses = Uses::FEW;
const ALL: Uses = Uses::ALL;
const BOTH: Uses = FEW.union(ALL);
const COMMON: Uses = EDGES.union(LASTING);
const BASIC: Uses = Uses::BASIC;

/// A def, with its arguments.
pub struct Entry {
    pub def: &'static str,
    pub arguments: String,
    pub kind: Kind,
    pub uses: Uses,
    /// The column among its arguments.
    pub other: Option<usize>,
}

#[derive(Default)]
struct List(Vec<Entry>);

impl List {
    fn add(&mut self, suits: bool, def: &'static str, kind: Kind, uses: Uses) {
        self.call(suits, def, "", kind, uses);
    }

    fn call(&mut self, suits: bool, def: &'static str, arguments: &str, kind: Kind, uses: Uses) {
        self.0.extend(suits.then(|| Entry { def, arguments: arguments.to_owned(), kind, uses, other: None }));
    }
}

/// A fault that only a search tries, unless it is wrong for certain.
fn when(is_wrong: bool, uses: Uses) -> Uses {
    if is_wrong { uses } else { SEARCHED }
}

/// A power of ten that moves any id above the greatest.
pub fn beyond_ids(greatest: f64) -> String {
    format!("1{}", "0".repeat(format!("{:.0}", greatest.abs()).len().min(18)))
}

fn number_source(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e15 { format!("{}", number + 0.0) } else { format!("{number:?}") }
}

/// At two significant digits.
fn rough(number: f64) -> String {
    number_source(format!("{number:.1e}").parse().unwrap_or(number))
}

pub fn of_rows(table: &Table) -> Vec<Entry> {
    let mut list = List::default();
    list.add(true, "lost", Kind::Rows, BASIC | COMMON | BOTH | Uses::HALF);
    list.add(true, "repeated", Kind::Rows, BASIC | COMMON | BOTH);
    for (steps, uses) in [(1, BASIC | EDGES), (10, FEW | LASTING), (100, SEARCHED)] {
        let Some(by) = table.step.and_then(|step| step.checked_mul(steps)).map(duration_source) else { break };
        list.call(true, "late", &by, Kind::Time, uses);
        list.call(true, "resent", &by, Kind::Rows, SEARCHED);
    }
    list.add(table.kind.is_lines(), "broken_off", Kind::Type, EDGES | FEW);
    list.0
}

pub fn of_column(table: &Table, at: usize) -> Vec<Entry> {
    let (column, mut list) = (&table.columns[at], List::default());
    if !column.is_plain || column.filled.is_empty() {
        return list.0;
    }
    let (is_text, is_id) = (column.ty == Type::Text, column.role == Role::Id);
    // A typed file cannot hold a cell of another type.
    let is_loose = table.kind.is_lines();
    list.add(true, "nulled", Kind::Null, BASIC | COMMON | BOTH);
    list.add(table.kind == Format::Jsonl, "key_left_out", Kind::Null, COMMON | BOTH);
    let is_stamp = column.identifies && column.ty == Type::Time && table.has_distinct_times;
    list.add(true, "previous_value", Kind::Key, when(is_stamp, BASIC | EDGES | FEW));
    let is_reading = column.ty.is_number() && column.role == Role::Measurement && table.step.is_some();
    list.add(true, "frozen", Kind::Stuck, LASTING | when(is_reading, BASIC | Uses::RUN));
    let (word, cell) = &column.commonest;
    let (same, value) = match column.ty {
        Type::Int => ("same_number", word.to_string()),
        Type::Float => ("same_number", number_source(float(*word))),
        Type::Time => ("same_time", utc_text(*word).replace(".000000", "")),
        Type::Bool => ("same_bool", (*word != 0).to_string()),
        _ => ("same_text", text_source(cell)),
    };
    let is_whole_or_text = is_text || (column.is_whole && matches!(column.role, Role::Id | Role::Counter));
    list.call(column.is_unique && is_whole_or_text, same, &value, Kind::Key, EDGES | FEW);
    list.call(true, same, &value, Kind::Stuck, LASTING | ALL);
    match column.ty {
        Type::Int | Type::Float => numbers(column, is_loose, &mut list),
        Type::Time => times(column, table, &mut list),
        Type::Bool => list.add(true, "inverted", Kind::Swap, COMMON | ALL),
        _ => texts(column, table.kind, &mut list),
    }
    list.add(is_loose && !is_text, "word", Kind::Type, EDGES | FEW);
    list.add(is_loose || is_text, "placeholder", Kind::Null, when(is_text, FEW));
    let is_varied = column.values.len() > 1 && !column.has_more_values;
    list.add(is_varied, "shuffled", Kind::Swap, LASTING | when(!column.is_unique && !column.identifies, ALL));

    let is_alike = |other: &Facts| {
        let has_its_type = other.ty == column.ty || (other.ty.is_number() && column.ty.is_number());
        other.is_plain && !other.filled.is_empty() && has_its_type && (other.role == Role::Id) == is_id
    };
    let next = (at + 1..table.columns.len()).find(|&other| is_alike(&table.columns[other]));
    let before = (0..at).rev().find(|&other| is_alike(&table.columns[other]));
    for (def, other, uses) in [("swapped_with", next, BOTH), ("copied_from", before.or(next), SEARCHED)] {
        let arguments = other.map(|other| table.columns[other].source());
        list.0.extend(arguments.map(|arguments| Entry { def, arguments, kind: Kind::Swap, uses, other }));
    }
    list.0
}

fn numbers(column: &Facts, is_loose: bool, list: &mut List) {
    let Facts { least, greatest, is_whole, role, .. } = *column;
    let is_amount = matches!(role, Role::Measurement | Role::MostlyOneValue | Role::Counter);
    let span = (greatest - least).max(greatest.abs() / 10.0).max(if is_whole { 1.0 } else { 1e-9 });
    let holds_fractions = column.ty == Type::Float;
    let beyond = |value: f64| if is_whole { rough(value.round()) } else { rough(value) };

    list.call(role == Role::Id, "unknown_id", &beyond_ids(greatest), Kind::Key, EDGES | FEW);
    list.add(true, "zero", Kind::Range, BASIC | COMMON | when(least > 0.0, FEW) | when(is_amount, BOTH));
    list.add(true, "negative", Kind::Range, BASIC | COMMON | when(least >= 0.0, FEW));
    list.add(is_amount, "flipped_sign", Kind::Range, ALL);
    // A code or a part of a date is wrong as soon as it is one too high.
    list.call(
        is_whole,
        "too_high",
        &number_source(greatest + 1.0),
        Kind::Range,
        when(!is_amount && role != Role::Id, FEW),
    );
    list.call(true, "too_high", &beyond(greatest + 3.0 * span), Kind::Range, COMMON | when(is_amount, FEW));
    let low = least - 3.0 * span;
    list.call(true, "too_low", &beyond(low), Kind::Range, when(is_amount && (least < 0.0 || low > 0.0), FEW));
    list.add(true, "sentinel", Kind::Null, when(is_amount && least > -999.0, FEW));
    list.add(true, "plus_one", Kind::Range, SEARCHED);
    list.add(true, "minus_one", Kind::Range, SEARCHED);
    list.add(true, "past_int32", Kind::Range, SEARCHED);
    list.add(true, "huge", Kind::Range, EDGES | when(is_amount, FEW));
    list.add(holds_fractions, "largest_float", Kind::Range, SEARCHED);
    list.add(holds_fractions, "tiny", Kind::Range, SEARCHED);
    list.add(is_whole && holds_fractions, "fraction", Kind::Type, FEW);
    list.call(is_amount, "in_other_unit", "100", Kind::Unit, LASTING | BOTH);
    list.call(is_amount, "in_other_unit", "1000", Kind::Unit, ALL);
    list.call(is_amount, "in_other_unit", "0.01", Kind::Unit, ALL);
    list.call(is_amount, "biased", &beyond((span / 2.0).max(f64::from(is_whole))), Kind::Unit, LASTING | ALL);
    list.add(!is_whole, "rounded", Kind::Unit, ALL);
    list.add(role == Role::Counter, "restarted", Kind::Range, LASTING | Uses::HALF);
    list.add(is_loose, "not_a_number", Kind::Type, EDGES | when(is_amount, FEW));
    list.add(is_loose, "infinite", Kind::Type, when(is_amount, FEW));
    list.add(is_loose, "decimal_comma", Kind::Type, when(!is_whole, FEW));
    list.add(is_loose && is_whole, "with_decimals", Kind::Type, SEARCHED);
}

fn times(column: &Facts, table: &Table, list: &mut List) {
    let (is_loose, has_clock) = (table.kind.is_lines(), !column.has_only_dates);
    list.add(true, "epoch", Kind::Time, EDGES | FEW);
    list.add(true, "far_future", Kind::Time, EDGES | BOTH);
    list.add(true, "long_ago", Kind::Time, FEW);
    list.call(true, "shifted_by", "-365d", Kind::Time, ALL);
    list.call(true, "shifted_by", "1d", Kind::Time, LASTING);
    list.call(true, "shifted_by", "-1d", Kind::Time, SEARCHED);
    list.call(has_clock, "shifted_by", "-1h", Kind::Time, LASTING | Uses::HALF);
    list.call(has_clock, "shifted_by", "1s", Kind::Time, SEARCHED);
    if let Some(steps) = table.step.and_then(|step| step.checked_mul(3)) {
        list.call(true, "shifted_by", &format!("-{}", duration_source(steps)), Kind::Time, SEARCHED);
    }
    list.add(true, "day_for_month", Kind::Time, ALL);
    ["leap_day", "first_year", "last_year"].iter().for_each(|def| list.add(true, def, Kind::Time, SEARCHED));
    list.add(is_loose, "no_such_day", Kind::Type, FEW);
    list.call(is_loose, "written_as", "\"%d/%m/%Y\"", Kind::Type, BOTH);
    for format in ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S%.3f", "unix"] {
        list.call(is_loose, "written_as", &text_source(format), Kind::Type, SEARCHED);
    }
    list.add(is_loose && column.is_local, "with_offset", Kind::Type, when(has_clock, FEW));
}

fn texts(column: &Facts, format: Format, list: &mut List) {
    let is_id = column.role == Role::Id;
    list.add(is_id, "unknown_code", Kind::Key, EDGES | FEW);
    list.add(true, "unknown_label", Kind::Range, BASIC | COMMON | when(!is_id, FEW));
    list.add(format != Format::Csv, "emptied", Kind::Null, EDGES | FEW);
    list.add(true, "blank", Kind::Null, FEW);
    list.add(true, "padded", Kind::Text, EDGES | BOTH);
    list.add(true, "upper_case", Kind::Text, BOTH);
    list.add(true, "lower_case", Kind::Text, FEW);
    list.add(true, "misspelt", Kind::Text, FEW);
    list.add(true, "cut_short", Kind::Text, BOTH);
    list.add(true, "overlong", Kind::Text, FEW);
    list.add(true, "garbled", Kind::Text, FEW);
    list.add(true, "only_digits", Kind::Text, FEW);
    list.add(true, "with_line_break", Kind::Text, FEW);
    for def in ["not_ascii", "with_quotes", "with_separators", "with_symbols"] {
        list.add(true, def, Kind::Text, SEARCHED);
    }
}
