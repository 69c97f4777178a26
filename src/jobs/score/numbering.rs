//! Findings that are off by one row throughout.

use super::found::Found;
use super::truth::Truth;
use crate::error::Fault;

/// How seldom findings that are numbered right may fit a shifted log by chance.
const CHANCE: f64 = 1e-4;

/// Refuses findings that count from 0, and gives a warning for those that count the header.
pub fn check(truth: &Truth, found: &Found) -> Result<Option<String>, Fault> {
    let name = &found.name;
    if let Some(hits) = hits_if_shifted(truth, found, 1) {
        let message = format!("{name} seems to count rows from 0: {hits} of its rows come just before a dirty one");
        return Err(Fault::new(message).help("say where it starts, with --first-row 0 or --first-row 1"));
    }
    // A detector may well react a row late, so this is not refused.
    Ok(hits_if_shifted(truth, found, -1).map(|hits| {
        let doubt = format!("{name} may count the header as a row: {hits} of its rows come just after a dirty one");
        format!("{doubt}\n help: say where it starts, with --first-row 2 or --first-row 1")
    }))
}

/// How many findings would be hits after a shift, if that is more than chance explains.
fn hits_if_shifted(truth: &Truth, found: &Found, shift: i64) -> Option<usize> {
    let is_dirty = |row: u64| truth.rows.contains_key(&row);
    let is_dirty_then = |row: u64| row.checked_add_signed(shift).is_some_and(is_dirty);
    let count = |wanted: &dyn Fn(u64) -> bool| found.rows.iter().filter(|&&row| wanted(row)).count();
    let (hits, misses) = (count(&is_dirty_then), count(&|row| !is_dirty(row)));
    let gained = count(&|row| !is_dirty(row) && is_dirty_then(row));
    let lost = count(&|row| is_dirty(row) && !is_dirty_then(row));
    // A detector that flags the neighbours of a fault loses on one side what it gains on the other.
    if gained < 2 || gained < 4 * lost {
        return None;
    }
    let is_perfect = hits == found.rows.len() && hits == truth.rows.len();
    let edges = truth.rows.keys().filter(|row| row.checked_add_signed(-shift).is_some_and(|row| !is_dirty(row)));
    let clean_rows = truth.last_row().max(found.last_row()) - truth.rows.len() as u64;
    let expected = edges.count() as f64 / clean_rows as f64;
    (is_perfect || chance_of_at_least(gained, misses, expected) < CHANCE).then_some(hits)
}

/// Chernoff's bound on so many successes in so many tries.
fn chance_of_at_least(successes: usize, tries: usize, probability: f64) -> f64 {
    let share = successes as f64 / tries as f64;
    if share <= probability {
        return 1.0;
    }
    let term = |seen: f64, expected: f64| if seen > 0.0 { seen * libm::log(seen / expected) } else { 0.0 };
    libm::exp(-(tries as f64) * (term(share, probability) + term(1.0 - share, 1.0 - probability)))
}
