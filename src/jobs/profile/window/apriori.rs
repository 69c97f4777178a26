//! Mines a window for rules such as "if `city` is Oslo, then `country` is NO", by Agrawal and Srikant's Apriori.
//!
//! Only the simplest rules are kept, as the others would check the same thing again: those with one conclusion, and
//! with one condition, or else two of which neither is enough.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::bits::Bits;
use crate::data::table::Word;
use crate::jobs::profile::cell;

/// Bounds the work and the count of rules where many columns hardly change.
const MOST_ITEMS: usize = 64;

/// A column and a value.
pub type Item = (usize, Word);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rule {
    pub given: (Item, Option<Item>),
    pub then: Item,
}

pub struct Found {
    pub rule: Rule,
    /// The rows that meet the conditions, and those of them that meet the conclusion.
    pub applies: u64,
    pub holds: u64,
    /// The stretches of rows that meet the conditions.
    pub runs: u64,
    /// All rows that meet the conclusion.
    pub concluding: u64,
}

/// A support of 0.25.
pub fn is_frequent(count: u64, rows: u64) -> bool {
    4 * count >= rows
}

/// A confidence of 0.95.
pub fn is_confident(holds: u64, applies: u64) -> bool {
    20 * holds >= 19 * applies
}

/// `items` are those that are [`frequent`].
pub fn mine(columns: &[&[Word]], items: Vec<(Item, u64)>, rows: u64) -> Vec<Found> {
    let items = with_rows(columns, items);
    let mut pairs = HashMap::default();
    for (a, (first, first_rows, _)) in items.iter().enumerate() {
        for (b, (_, second_rows, _)) in items.iter().enumerate().skip(a + 1).filter(|(_, other)| other.0.0 != first.0) {
            let both = first_rows.and(second_rows);
            let count = both.count();
            pairs.extend(is_frequent(count, rows).then_some(((a, b), (both, count))));
        }
    }
    let together = |a: usize, b: usize| pairs.get(&(a.min(b), a.max(b))).map(|(_, count)| *count);
    let mut found = Vec::new();
    let mut offer = |given, then: usize, (given_rows, applies): (&Bits, u64), holds| {
        if is_frequent(holds, rows) && is_confident(holds, applies) {
            let rule = Rule { given, then: items[then].0 };
            found.push(Found { rule, applies, holds, runs: given_rows.runs(), concluding: items[then].2 });
        }
    };
    for (&(a, b), (both, count)) in &pairs {
        offer((items[a].0, None), b, (&items[a].1, items[a].2), *count);
        offer((items[b].0, None), a, (&items[b].1, items[b].2), *count);
        // Three items can be frequent only if each two of them are.
        let is_partial = |given: usize, c| together(given, c).is_some_and(|holds| !is_confident(holds, items[given].2));
        for c in (0..items.len()).filter(|&c| is_partial(a, c) && is_partial(b, c)) {
            offer((items[a].0, Some(items[b].0)), c, (both, *count), both.and(&items[c].1).count());
        }
    }
    found.sort_unstable_by_key(|found| found.rule);
    found
}

/// The frequent values of one column, each with its count.
pub fn frequent(column: usize, cells: &[Word], rows: u64) -> Vec<(Item, u64)> {
    // Most columns have none, which a count by hash shows sooner than the vote does.
    let mut by_hash = [0; 64];
    cells.iter().for_each(|&cell| by_hash[((cell as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize] += 1);
    if !by_hash.iter().any(|&count| is_frequent(count, rows)) {
        return Vec::new();
    }
    let counted = |value| ((column, value), cells.iter().filter(|&&cell| cell == value).count() as u64);
    candidates(cells).map(counted).filter(|&(_, count)| is_frequent(count, rows)).collect()
}

/// The most frequent items, each with its rows and their count, in the order of the columns.
fn with_rows(columns: &[&[Word]], mut items: Vec<(Item, u64)>) -> Vec<(Item, Bits, u64)> {
    items.sort_unstable_by_key(|&(item, count)| (Reverse(count), item));
    items.truncate(MOST_ITEMS);
    items.sort_unstable();
    let with_rows = |(item, count): (Item, u64)| (item, Bits::of(columns[item.0], |cell| cell == item.1), count);
    items.into_iter().map(with_rows).collect()
}

/// A vote with four seats, in which any value that makes up more than a fifth keeps one.
fn candidates(cells: &[Word]) -> impl Iterator<Item = Word> {
    let mut seats = [(0, 0usize); 4];
    for &cell in cells.iter().filter(|&&cell| cell::is_value(cell)) {
        let own = seats.iter().position(|seat| seat.0 == cell);
        match own.or_else(|| seats.iter().position(|seat| seat.1 == 0)) {
            Some(at) => seats[at] = (cell, seats[at].1 + 1),
            None => seats.iter_mut().for_each(|seat| seat.1 -= 1),
        }
    }
    seats.into_iter().filter(|seat| seat.1 > 0).map(|seat| seat.0)
}
