//! Values that have ended up in another column.

use super::Pair;
use crate::compiler::program::call_source;
use crate::compiler::syntax::text_source;
use crate::data::table::Type;
use crate::jobs::learn::finding::{Cases, FEWEST_CASES, Finding, Found, Stage};
use crate::jobs::learn::mask::Mask;
use crate::jobs::learn::stats::{tally, thinned};

/// Each pair of columns is tried on so many of its rows first.
const TRIED_ROWS: usize = 2000;
/// Of a wider table, only columns this near to each other are tried.
const FARTHEST: usize = 32;

/// Settles the cells that it explains.
pub(super) fn find(pairs: &mut [Pair<'_>], found: &mut Found) {
    let changed: Vec<Mask> = pairs.iter().map(|pair| pair.rows(|row| pair.differs(row))).collect();
    let count = pairs.len();
    let near = |a: usize| (a.saturating_sub(FARTHEST)..count.min(a + FARTHEST)).filter(move |&b| b != a);
    for (a, b) in (0..count).flat_map(|a| near(a).map(move |b| (a, b))) {
        let both: Vec<usize> =
            (&(&changed[a] & &changed[b]) - &(&pairs[a].settled | &pairs[b].settled)).rows().collect();
        let (first, second) = (&pairs[a], &pairs[b]);
        let Some((name, error, hit)) = swapped(first, second, &both).or_else(|| merged(first, second, &both)) else {
            continue;
        };
        let mut hidden = &first.settled | &second.settled;
        hidden |= &Mask::by(hidden.len(), |row| match name {
            "merged" => second.clean.is_null(row),
            _ => first.clean.fingerprint(row) == second.clean.fingerprint(row),
        });
        let hit = Mask::of(hidden.len(), hit);
        found.add(Finding::new(Stage::Move, name, error, &[first.at, second.at], Cases::new(hit.clone(), hidden)));
        [a, b].into_iter().for_each(|at| pairs[at].settled |= &hit);
    }
}

type Moved = (&'static str, String, Vec<usize>);

fn swapped(a: &Pair<'_>, b: &Pair<'_>, both: &[usize]) -> Option<Moved> {
    let [own, other] = [a, b].map(|pair| pair.clean.column.ty);
    let has = |to: &Pair<'_>, from: &Pair<'_>, row: usize| to.dirty.fingerprint(row) == from.clean.fingerprint(row);
    let is_swap = |row: &&usize| has(a, b, **row) && has(b, a, **row);
    // Among few values, two changes make a swap by chance, and so only some of them do.
    let (tried, swaps) = (thinned(both, TRIED_ROWS).count(), thinned(both, TRIED_ROWS).filter(is_swap).count());
    let is_alike = own != Type::Bool && (own == other || (own.is_number() && other.is_number()));
    (is_alike && swaps >= FEWEST_CASES && 4 * swaps >= tried)
        .then(|| ("swapped", "swap".to_owned(), both.iter().filter(is_swap).copied().collect()))
}

fn merged(a: &Pair<'_>, b: &Pair<'_>, both: &[usize]) -> Option<Moved> {
    let separator = |row: usize| {
        let joined = Some(a.dirty.bytes(row)).filter(|_| a.clean.column.ty == Type::Text && b.dirty.is_null(row))?;
        str::from_utf8(joined.strip_prefix(a.clean.bytes(row))?.strip_suffix(b.clean.bytes(row))?).ok()
    };
    let separators = tally(thinned(both, TRIED_ROWS).filter_map(|&row| separator(row)));
    let &(usual, _) = separators.first().filter(|(_, count)| *count >= FEWEST_CASES)?;
    let error = call_source("merge", (usual != " ").then(|| text_source(usual)));
    Some(("merged", error, both.iter().copied().filter(|&row| separator(row) == Some(usual)).collect()))
}
