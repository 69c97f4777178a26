//! The guesses one by one, for a job that writes a scenario of its own.

use super::entry::{Content, Entry, entries};
use super::event_time::EventTime;
use super::input_stats::InputStats;
use super::key::{TELLS_APART, key};
use super::nulls::{Nulls, Sentinel};
use crate::data::table::{Type, is_usual_null};

pub struct Parts {
    /// The bad ones too.
    pub rows: u64,
    /// The decimal mark, if it is a comma or the first rows leave it in doubt.
    pub decimal: Option<u8>,
    /// The usual markers of null that occur, the commonest first.
    pub markers: Vec<String>,
    pub sentinels: Vec<Sentinel>,
    pub columns: Vec<GuessedColumn>,
    pub time: Option<String>,
    /// As a scenario writes its columns.
    pub key: Vec<String>,
    /// If not, the key was chosen by its name.
    pub key_tells_rows_apart: bool,
}

pub struct GuessedColumn {
    pub name: String,
    /// As a schema writes them; several if its dates are ambiguous.
    pub types: Vec<String>,
    /// Whether the first rows give the same type without a schema.
    pub is_inferred: bool,
    /// Whether it holds numbers, and is no part of the time or the key.
    pub is_reading: bool,
    /// The cell that made text of what began as numbers or times, and its place.
    pub misfit: Option<(String, String)>,
}

/// The column `aside` is taken neither for the time nor for the key.
pub fn of(input: &InputStats, aside: Option<&str>) -> Parts {
    let (entries, mark) = entries(input);
    let Nulls { mut markers, sentinels, .. } = Nulls::of(&entries, None);
    markers.retain(|marker| marker.is_empty() || is_usual_null(marker.as_bytes()));
    markers.truncate(if markers == [""] { 0 } else { usize::MAX });

    let others = entries.iter().filter(|entry| Some(entry.name()) != aside);
    let others: Vec<Entry> = others.map(|entry| Entry { stats: entry.stats, content: entry.content }).collect();
    let is_gappy = |&at: &usize| others[at].stats.nulls * 10 > others[at].stats.values;
    let time = EventTime::of(&others).filter(|time| !time.is_ambiguous && !time.columns.iter().any(is_gappy));
    let time_columns = time.as_ref().map_or(&[][..], |time| &time.columns);
    let (key, reason) = key(&others, time_columns).unwrap_or_default();
    let is_declared = |name: &str| time_columns.iter().chain(&key).any(|&at| others[at].name() == name);
    let column = |entry: &Entry| GuessedColumn {
        name: entry.name().to_owned(),
        types: entry.types(input.kind),
        is_inferred: !input.kind.is_lines() || is_inferred(entry),
        is_reading: matches!(entry.content, Content::Numbers(_)) && !is_declared(entry.name()),
        misfit: entry.stats.misfit.clone().filter(|_| matches!(entry.content, Content::Text)),
    };
    Parts {
        rows: input.rows + input.bad_rows,
        decimal: mark.filter(|&mark| mark == b',' || entries.iter().any(|entry| entry.stats.column.doubt.is_some())),
        markers,
        sentinels,
        columns: entries.iter().map(column).collect(),
        time: time.as_ref().map(|time| time.expressions[0].clone()),
        key: key.iter().map(|&at| others[at].source()).collect(),
        key_tells_rows_apart: reason == TELLS_APART,
    }
}

fn is_inferred(entry: &Entry) -> bool {
    let column = &entry.stats.column;
    let agrees = match entry.content {
        Content::Nothing => false,
        Content::Bools => column.ty == Type::Bool,
        Content::Numbers(_) | Content::AmbiguousNumbers(_) => column.ty.is_number(),
        Content::Times(readings) => column.ty == Type::Time && column.time_pattern() == readings[0].format.pattern(),
        Content::Text => column.ty == Type::Text,
    };
    agrees && column.doubt.is_none() && column.stray.is_none() && !column.empty
}
