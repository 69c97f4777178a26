//! A few rules that fit the columns, with sizes taken from the data.

use super::entry::{Content, Entry};
use super::nulls::Nulls;
use crate::compiler::syntax::duration_source;
use crate::data::table;

/// `spared` are the entries of the time and the key, and `step` is the event time's, if it can be used.
pub fn suggestions(entries: &[Entry], spared: &[usize], nulls: &Nulls, step: Option<i64>) -> Vec<String> {
    let free = || {
        let fits_a_line = |entry: &Entry| !entry.name().contains(char::is_control);
        let not_spared = (0..entries.len()).filter(|at| !spared.contains(at)).map(|at| &entries[at]);
        not_spared.filter(move |entry| fits_a_line(entry))
    };
    let mut readings = Vec::new();
    for entry in free() {
        let Content::Numbers(numbers) = entry.content else { continue };
        let deviation = numbers.spread_without(&nulls.values).deviation();
        if (1e-9..1e12).contains(&deviation) {
            let is_gappy = 2 * nulls.count_in(entry) > entry.stats.nulls + entry.stats.values;
            let last_digit = if numbers.has_exponents { 0.0 } else { 0.1_f64.powi(numbers.decimals.min(20) as i32) };
            readings.push(((!numbers.has_fallen, is_gappy, numbers.decimals == 0), entry, deviation, last_digit));
        }
    }
    readings.sort_by_key(|&(rank, ..)| rank);
    // Counters and flags are picked only for want of anything better.
    let best = readings.first().map(|&(rank, ..)| rank);
    readings.retain(|&(rank, ..)| Some(rank) == best);
    let reading = |turn: usize| readings.get(turn % readings.len().max(1));
    let step = step.filter(|&step| step > 0);

    let mut rules = Vec::new();
    let mut candidates = readings.iter().map(|&(_, entry, ..)| entry).chain(free().filter(|entry| is_usable(entry)));
    if let Some(entry) = candidates.find(|entry| entry.stats.column.admits(table::Content::Null)) {
        rules.push(format!("gaps: missing on {} when chance(5%)", entry.source()));
    }
    if let Some(&(_, entry, deviation, last_digit)) = reading(1) {
        rules.push(format!("jitter: noise({}) on {}", rough((deviation / 10.0).max(last_digit)), entry.source()));
    }
    if let Some(&(_, entry, deviation, last_digit)) = reading(2) {
        let size = rough((deviation * 5.0).max(last_digit));
        rules.push(format!("spikes: spike({size}) on {} when chance(0.5%)", entry.source()));
    }
    if let Some((_, entry, ..)) = reading(3) {
        let length = step.map_or("12 rows".to_owned(), |step| duration_source(12 * step));
        rules.push(format!("stuck: freeze on {} when chance(0.5%) for {length}", entry.source()));
    }
    let is_prose =
        |entry: &&Entry| matches!(entry.content, Content::Text) && is_usable(entry) && entry.stats.words.is_none();
    rules.extend(
        free()
            .filter(is_prose)
            .find(|entry| entry.stats.column.admits(table::Content::AnyText))
            .map(|entry| format!("typos: typo on {} when chance(2%)", entry.source())),
    );
    rules.extend(step.map(|step| format!("late: delay({}) when chance(2%)", duration_source(3 * step))));
    rules.push("twice: duplicate when chance(1%)".to_owned());
    rules
}

fn is_usable(entry: &Entry) -> bool {
    let is_settled =
        matches!(entry.content, Content::Bools | Content::Numbers(_) | Content::Times([_]) | Content::Text);
    is_settled && !entry.stats.is_nested && entry.stats.undecodable.is_none()
}

/// At one significant digit.
fn rough(size: f64) -> f64 {
    format!("{size:.0e}").parse().unwrap_or(size)
}
