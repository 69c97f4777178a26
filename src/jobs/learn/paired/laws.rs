//! Exact laws, such as "a tenth of the clean value", that many separate changes obey.
//!
//! One change obeys any number of laws, and rounded noise obeys some by chance. So the changes vote, and a law counts
//! only if far fewer would obey it had their dirty values been a step or two off.

use super::pieces::Change;
use crate::data::number;
use crate::jobs::learn::finding::{FEWEST_CASES, Stage};
use crate::jobs::learn::literal::{self, simplest};
use crate::jobs::learn::stats::{tally, thinned};

const VOTERS: usize = 2000;
/// So many of the laws with the most votes are tried in each round.
const NOMINATED: usize = 8;
const MOST_LAWS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Freeze,
    Set(f64),
    Offset(f64),
    Spike(f64),
    Scale(f64),
    ToFahrenheit,
    ToCelsius,
    Round(i32),
}

impl Law {
    fn holds(self, change: &Change, shift: f64) -> bool {
        let Change { clean, previous, tolerance, .. } = *change;
        let (dirty, amount) = (change.dirty + shift, change.amount + shift);
        let miss = match self {
            Law::Freeze => dirty - previous,
            Law::Set(value) => dirty - value,
            Law::Offset(by) => amount - by,
            Law::Spike(size) => amount.abs() - size,
            Law::Scale(by) => dirty - clean * by,
            Law::ToFahrenheit => dirty - (clean * 1.8 + 32.0),
            Law::ToCelsius => dirty - (clean - 32.0) / 1.8,
            Law::Round(digits) => dirty - number::round(clean, digits),
        };
        let is_copied = matches!(self, Law::Freeze | Law::Set(_) | Law::Round(_));
        miss.abs() <= if is_copied { 1e-9 * dirty.abs() } else { tolerance }
    }

    /// A tenth of a long piece may be something else.
    pub fn explains(self, piece: &[Change]) -> bool {
        self.explains_shifted(piece, 0.0)
    }

    fn explains_shifted(self, piece: &[Change], steps: f64) -> bool {
        let sample = thinned(piece, 40);
        let misses = sample.clone().filter(|change| !self.holds(change, steps * 2.0 * change.tolerance / 1.002));
        // Any constant repeats itself, but a frozen one does so from its first row.
        let begins = || self != Law::Freeze || self.holds(&piece[0], steps * 2.0 * piece[0].tolerance);
        misses.count() <= sample.count() / 10 && begins()
    }

    /// Those with a parameter that this change suggests.
    fn suggested(change: &Change) -> [Law; 4] {
        let by = simplest(change.amount, change.tolerance);
        let factor = simplest(change.dirty / change.clean, change.tolerance / change.clean.abs());
        [Law::Set(change.dirty), Law::Offset(by), Law::Spike(by.abs()), Law::Scale(factor)]
    }

    /// In the order in which they take the pieces.
    pub fn find(pieces: &[&[Change]]) -> Vec<Law> {
        let mut voters: Vec<&[Change]> = thinned(pieces, VOTERS).copied().collect();
        let mut laws = Vec::new();
        while laws.len() < MOST_LAWS {
            let suggested: Vec<Law> =
                voters.iter().flat_map(|piece| Self::suggested(&piece[piece.len() / 2])).collect();
            let votes = tally(suggested.iter().map(|law| law.source().2));
            let nominated = votes
                .iter()
                .take(NOMINATED)
                .filter_map(|(error, _)| suggested.iter().find(|law| law.source().2 == *error));
            let fixed = [Law::Freeze, Law::ToFahrenheit, Law::ToCelsius].into_iter().chain((-2..=3).map(Law::Round));
            let support =
                |law: Law, steps: f64| voters.iter().filter(|piece| law.explains_shifted(piece, steps)).count();
            let stands_out = |&(law, count): &(Law, usize)| {
                let by_chance = [-2.0, -1.0, 1.0, 2.0].map(|steps| support(law, steps)).into_iter().max().unwrap_or(0);
                let is_lopsided = matches!(law, Law::Spike(size) if [size, -size].iter().any(|&by| 5 * support(Law::Offset(by), 0.0) < count));
                count >= FEWEST_CASES + 4 * by_chance && 100 * count >= voters.len() && !is_lopsided
            };
            let mut ranked: Vec<(Law, usize)> =
                fixed.chain(nominated.copied()).map(|law| (law, support(law, 0.0))).collect();
            // Of laws with equal support, a constant is the plainest.
            ranked.sort_by_key(|&(law, count)| (std::cmp::Reverse(count), !matches!(law, Law::Set(_))));
            let Some((law, _)) = ranked.into_iter().find(stands_out) else { break };
            voters.retain(|piece| !law.explains(piece));
            laws.push(law);
        }
        laws
    }

    /// The stage and the name of its rule, and its error.
    pub fn source(self) -> (Stage, &'static str, String) {
        let call = |error: &str, argument: f64| format!("{error}({})", literal::number(argument));
        match self {
            Law::Freeze => (Stage::Replace, "stuck", "freeze".to_owned()),
            Law::Set(value) => (Stage::Replace, "constant", call("set", value)),
            Law::Offset(by) => (Stage::Shift, "offset", call("offset", by)),
            Law::Spike(size) => (Stage::Shift, "spikes", call("spike", size)),
            Law::Scale(by) => (Stage::Shift, "wrong_unit", call("scale", by)),
            Law::ToFahrenheit => (Stage::Shift, "fahrenheit", "set(@value * 1.8 + 32)".to_owned()),
            Law::ToCelsius => (Stage::Shift, "celsius", "set((@value - 32) / 1.8)".to_owned()),
            Law::Round(digits) => (Stage::Shift, "rounded", call("round", digits.into())),
        }
    }
}
