//! The changes of a finding, in words.

use indicatif::HumanCount;

use super::replay::exact_duration;
use crate::data::text::{harmless, listing, quote};
use crate::data::time::SECOND;
use crate::jobs::faults::Record;

/// More rows, values or clauses than this are counted and not listed.
const MOST_LISTED: usize = 4;

/// As in "`pressure` is 0 in row 17", for a table of so many rows. The log's ids are a `noun`.
pub fn changes(log: &[Record], rows: usize, noun: &str) -> String {
    let mut groups: Vec<Vec<&Record>> = Vec::new();
    for record in log {
        let is_alike = |other: &Record| other.column == record.column && other.error == record.error;
        match groups.iter_mut().find(|group| is_alike(group[0])) {
            Some(group) => group.push(record),
            None => groups.push(vec![record]),
        }
    }
    let more = groups.iter().skip(MOST_LISTED).map(Vec::len).sum::<usize>();
    let more = (more > 0).then(|| format!("there are {} more changes", HumanCount(more as u64)));
    let clauses = groups.iter().take(MOST_LISTED).map(|group| clause(group, rows, noun));
    let clauses: Vec<String> = clauses.chain(more).collect();
    if clauses.is_empty() { "several streams take the same row".to_owned() } else { clauses.join(", and ") }
}

fn clause(records: &[&Record], total: usize, noun: &str) -> String {
    let id = |record: &&Record| record.id.as_str().map_or_else(|| record.id.to_string(), |id| harmless(id, 40));
    let mut ids: Vec<String> = records.iter().map(id).collect();
    ids.sort_by_cached_key(|id| id.parse::<u64>().ok());
    ids.dedup();
    let (rows, is_one) = (rows(&ids, total, noun), ids.len() == 1);
    let mut values: Vec<&str> = records.iter().map(|record| record.after.as_str()).collect();
    values.dedup();
    let (is, comes, column) =
        (if is_one { "is" } else { "are" }, if is_one { "comes" } else { "come" }, quote(&records[0].column));
    match (records[0].error.as_str(), &values[..]) {
        ("drop", _) => format!("{rows} {is} lost"),
        ("duplicate", _) => format!("{rows} {comes} again"),
        ("delay", [seconds]) => {
            let micros = seconds.parse().map_or(0.0, |seconds: f64| seconds * SECOND as f64);
            format!("{rows} {comes} {} late", exact_duration(micros.round() as i64))
        }
        ("delay" | "hold", _) => format!("{rows} {comes} late"),
        ("cut_line", _) => format!("{rows} {is} cut off"),
        ("omit", _) => format!("the key {column} is left out in {rows}"),
        ("rename", _) => format!("the key {column} has another name in {rows}"),
        ("retype", [ty]) => format!("{column} is written as {ty} in {rows}"),
        ("add", _) => format!("the field {column} is added in {rows}"),
        ("missing", _) => format!("{column} is null in {rows}"),
        ("freeze", [stuck]) if !is_one => format!("{column} stays {} in {rows}", value(stuck)),
        _ if values.len() > MOST_LISTED => format!("{column} is changed in {rows}"),
        _ => format!("{column} is {} in {rows}", listing(values.into_iter().map(value), "and")),
    }
}

fn rows(ids: &[String], total: usize, noun: &str) -> String {
    let (first, last, count) = (&ids[0], &ids[ids.len() - 1], HumanCount(ids.len() as u64));
    let span = first.parse::<usize>().ok().zip(last.parse::<usize>().ok()).map(|(first, last)| last + 1 - first);
    match ids.len() {
        1 => format!("{noun} {first}"),
        all if all == total => "all rows".to_owned(),
        adjacent @ 3.. if span == Some(adjacent) => format!("{noun}s {first} to {last}"),
        ..=MOST_LISTED => format!("{noun}s {}", listing(ids, "and")),
        _ => format!("{count} {noun}s from {first} to {last}"),
    }
}

fn value(cell: &str) -> String {
    match cell {
        "" => "empty".to_owned(),
        number if number.len() < 30 && number.parse().is_ok_and(f64::is_finite) => number.to_owned(),
        text => format!("\"{}\"", harmless(text, 40)),
    }
}
