//! The faults of cells that show without a clean copy. A dirty sample comes in, and findings go out.
//!
//! Nothing here knows the truth, so each test is strict: a fault that is missed does less harm than a rule that makes
//! up one.

mod sentinels;
mod spikes;
mod stuck;

use super::finding::{Cases, Finding, Found, Stage};
use super::input::{Cells, Layout, Sample};
use super::literal;
use super::mask::Mask;
use super::stats::tally;
use crate::data::role::Role;
use crate::data::text::quote;
use crate::jobs::init::Sentinel;

/// Cells that hold the same stray word count as one fault, for so many words.
const MOST_WORDS: usize = 3;

/// Makes the values null that it finds to be wrong.
pub fn find(sample: &mut Sample, layout: &Layout, guessed: &[Sentinel], aside: Option<usize>, found: &mut Found) {
    for (at, cells) in
        sample.cells.iter_mut().enumerate().filter(|(at, cells)| !cells.is_declared && Some(*at) != aside)
    {
        let nulls = Mask::by(layout.len(), |row| cells.is_null(row));
        if 100 * nulls.count() >= 99 * layout.len() {
            found
                .notes
                .push(format!("{} is hardly ever filled in, which is taken for no fault.", quote(&cells.column.name)));
            continue;
        }
        let mut layers = strays(cells, at);
        if cells.column.ty.is_number() {
            layers.splice(..0, wrong_numbers(cells, at, layout, guessed));
        }
        layers.push(Finding::new(Stage::Gap, "gaps", "missing", &[at], Cases::new(nulls, Mask::none(layout.len()))));
        found.add_layers(layers);
    }
}

/// Words among numbers or times.
fn strays(cells: &Cells, at: usize) -> Vec<Finding> {
    let rows = cells.values.len();
    let words = tally((0..rows).filter(|&row| cells.misfits[row]).map(|row| cells.text(row)));
    let finding = |word: &str| {
        let hit = Mask::by(rows, |row| cells.misfits[row] && cells.text(row) == word);
        let error = format!("raw({})", literal::pick_text([(word, 1)]));
        Finding::new(Stage::Replace, "stray_word", error, &[at], Cases::new(hit, Mask::none(rows)))
    };
    words.iter().take(MOST_WORDS).map(|(word, _)| finding(word)).collect()
}

fn wrong_numbers(cells: &mut Cells, at: usize, layout: &Layout, guessed: &[Sentinel]) -> Vec<Finding> {
    let (unknown, mut layers) = (cells.unknown(), Vec::new());
    let mut add = |cells: &mut Cells, stage, name, error: String, hit: Mask, amounts| {
        hit.rows().for_each(|row| cells.values[row] = f64::NAN);
        layers
            .insert(0, Finding::new(stage, name, error, &[at], Cases::new(hit, unknown.clone())).with_amounts(amounts));
    };
    let guessed = guessed.iter().filter(|sentinel| sentinel.columns.contains(&cells.column.name));
    for value in sentinels::find(&cells.values, guessed.map(|sentinel| sentinel.value).collect(), layout.role(cells)) {
        let hit = Mask::by(layout.len(), |row| cells.values[row] == value);
        add(cells, Stage::Replace, "sentinel", format!("set({})", literal::number(value)), hit, Vec::new());
    }
    if layout.role(cells) == Role::Measurement {
        let hit = stuck::find(&cells.values, layout);
        add(cells, Stage::Replace, "stuck", "freeze".to_owned(), hit, Vec::new());
        let (rows, amounts): (Vec<usize>, Vec<f64>) = spikes::find(&cells.values, layout).into_iter().unzip();
        add(cells, Stage::Shift, "spikes", super::amounts::jump(&amounts), Mask::of(layout.len(), rows), amounts);
    }
    layers
}
