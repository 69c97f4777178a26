//! From the columns' statistics to the entries of the schema.

use super::column_stats::ColumnStats;
use super::input_stats::InputStats;
use super::numbers::Numbers;
use super::times::Reading;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::Type;
use crate::io::format::Kind;

/// More digits than this were not measured, but computed.
const MOST_DECIMALS: usize = 9;

pub struct Entry<'a> {
    pub stats: &'a ColumnStats,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// Only nulls.
    Nothing,
    Bools,
    Numbers(&'a Numbers),
    /// Numbers like this one, whose mark may be for decimals or for thousands.
    AmbiguousNumbers(&'a str),
    /// Ambiguous if there are several readings.
    Times(&'a [Reading]),
    Text,
}

/// The entries of the columns that have a name, and the decimal mark if they agree on one.
pub fn entries(input: &InputStats) -> (Vec<Entry<'_>>, Option<u8>) {
    let is_proven = |mark| input.column_stats.iter().any(|stats| stats.proven_mark() == Some(mark));
    // Between commas, a quoted `1,5` may be a list, and is too little to multiply a column by 1,000.
    let is_list = input.settings.delimiter == Some(b',')
        && input.column_stats.iter().any(|stats| stats.column.ty.is_number() && stats.column.doubt.is_some());
    let mark = input.settings.decimal.or(match (is_proven(b'.'), is_proven(b',')) {
        (true, false) => Some(b'.'),
        (false, true) if !is_list => Some(b','),
        _ => None,
    });
    let named = input.column_stats.iter().filter(|stats| !stats.column.name.is_empty());
    (named.map(|stats| Entry { stats, content: content(stats, input.kind, mark) }).collect(), mark)
}

fn content(stats: &ColumnStats, kind: Kind, mark: Option<u8>) -> Content<'_> {
    let column = &stats.column;
    if stats.values == 0 && stats.undecodable.is_none() {
        return Content::Nothing;
    } else if stats.is_bool() {
        return Content::Bools;
    } else if !stats.has_few_words() {
        return Content::Text;
    } else if !stats.times.best().is_empty() {
        return Content::Times(stats.times.best());
    }
    let mark = mark.or(stats.proven_mark());
    let numbers = &stats.numbers[usize::from(mark.unwrap_or(column.decimal_mark()) == b',')];
    match (numbers, &stats.ambiguous) {
        (Some(numbers), _) if numbers.has_codes && kind.is_lines() => Content::Text,
        (Some(_), Some(cell)) if mark.is_none() && (column.doubt.is_some() || cell.contains(',')) => {
            Content::AmbiguousNumbers(cell)
        }
        (Some(numbers), _) => Content::Numbers(numbers),
        (None, _) => Content::Text,
    }
}

impl Entry<'_> {
    pub fn name(&self) -> &str {
        &self.stats.column.name
    }

    pub fn source(&self) -> String {
        column_source(self.name())
    }

    pub fn is_typed(&self) -> bool {
        !matches!(self.content, Content::Nothing | Content::Text)
    }

    pub fn whole_numbers(&self) -> Option<&Numbers> {
        let Content::Numbers(numbers) = self.content else { return None };
        (numbers.decimals == 0 && !numbers.has_exponents).then_some(numbers)
    }

    /// Its type as a schema writes it; one for each reading.
    pub fn types(&self, kind: Kind) -> Vec<String> {
        let column = &self.stats.column;
        let time = |pattern: Option<&str>| pattern.map_or("time".into(), |text| format!("time({})", text_source(text)));
        vec![match self.content {
            Content::Numbers(_) if !kind.is_lines() && column.ty == Type::Float => "number".into(),
            Content::Numbers(numbers) if numbers.decimals > 0 || numbers.has_exponents => {
                let fixed = numbers.fixed_decimals().filter(|&decimals| decimals <= MOST_DECIMALS);
                fixed.map_or("number".into(), |decimals| format!("float({decimals})"))
            }
            _ if !kind.is_lines() && column.ty == Type::Time => time(column.time_pattern()),
            _ if !kind.is_lines() => column.ty.to_string(),
            Content::Numbers(_) => "int".into(),
            Content::AmbiguousNumbers(_) => "number".into(),
            Content::Times(readings) => return readings.iter().map(|reading| time(reading.format.pattern())).collect(),
            Content::Bools => "bool".into(),
            Content::Nothing | Content::Text => "text".into(),
        }]
    }
}
