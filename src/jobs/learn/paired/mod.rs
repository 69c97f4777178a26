//! The faults of cells that a clean copy shows. Two samples with the same rows come in, and findings go out.

mod edit;
mod laws;
mod moves;
mod numbers;
mod pieces;
mod shape;
mod texts;

use super::finding::{Cases, Finding, Found, Stage};
use super::fit::Distribution;
use super::input::{Cells, Layout, Sample};
use super::literal;
use super::mask::Mask;
use crate::data::table::Type;
use crate::data::text::{counted, quote};

/// One column of both samples.
struct Pair<'a> {
    at: usize,
    clean: &'a Cells,
    dirty: &'a Cells,
    /// The rows that the dirty input lacks, or whose cell is explained already.
    settled: Mask,
}

impl Pair<'_> {
    fn rows(&self, is_wanted: impl Fn(usize) -> bool) -> Mask {
        &Mask::by(self.settled.len(), is_wanted) - &self.settled
    }

    fn differs(&self, row: usize) -> bool {
        self.clean.fingerprint(row) != self.dirty.fingerprint(row)
    }

    fn name(&self) -> String {
        quote(&self.clean.column.name)
    }

    /// Whether the dirty cell is a null as `missing` writes one.
    fn is_gap(&self, row: usize) -> bool {
        let spelling = self.dirty.bytes(row);
        self.dirty.is_null(row) && (spelling.is_empty() || spelling == self.clean.column.null_text())
    }
}

/// `absent` are the rows that the dirty input lacks.
pub fn find(clean: &Sample, dirty: &Sample, absent: &Mask, layout: &Layout, aside: Option<usize>, found: &mut Found) {
    let columns = clean.cells.iter().zip(&dirty.cells).enumerate();
    let pairs = columns.filter(|(at, _)| Some(*at) != aside && !clean.key.contains(at) && clean.id != Some(*at));
    let mut pairs: Vec<Pair<'_>> =
        pairs.map(|(at, (clean, dirty))| Pair { at, clean, dirty, settled: absent.clone() }).collect();
    moves::find(&mut pairs, found);
    for pair in &mut pairs {
        texts::of_nulls(pair, found);
        pair.settled |= &pair.clean.unknown();
        let gaps = pair.rows(|row| pair.is_gap(row));
        found.add(Finding::new(
            Stage::Gap,
            "gaps",
            "missing",
            &[pair.at],
            Cases::new(gaps.clone(), pair.settled.clone()),
        ));
        pair.settled |= &gaps;
        texts::find(pair, found);
        pair.settled |= &pair.dirty.unknown();
        match pair.clean.column.ty {
            Type::Int | Type::Float => numbers::find(pair, layout, found),
            Type::Time => shifted_times(pair, found),
            Type::Bool => {
                let cases = Cases::new(pair.rows(|row| pair.differs(row)), pair.settled.clone());
                found.add(Finding::new(Stage::Shift, "flipped", "flip", &[pair.at], cases));
            }
            _ => {}
        }
    }
}

fn shifted_times(pair: &Pair<'_>, found: &mut Found) {
    let hit = pair.rows(|row| pair.differs(row));
    let amounts: Vec<f64> = hit.rows().map(|row| pair.dirty.values[row] - pair.clean.values[row]).collect();
    let error = format!("offset({})", Distribution::of(amounts.clone()).source(literal::duration));
    found.add(
        Finding::new(Stage::Shift, "offset", error, &[pair.at], Cases::new(hit, pair.settled.clone()))
            .with_amounts(amounts),
    );
}

/// A note on the changes that no rule stands for.
fn unexplained(pair: &Pair<'_>, rows: &[usize]) -> Option<String> {
    let shown = |cells: &Cells, row| if cells.is_null(row) { "null".to_owned() } else { quote(&cells.text(row)) };
    let (old, new) = rows.first().map(|&row| (shown(pair.clean, row), shown(pair.dirty, row)))?;
    Some(format!("Not explained: {} in {}, such as {old} to {new}.", counted(rows.len(), "change"), pair.name()))
}
