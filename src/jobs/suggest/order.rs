//! The steps that follow from the profile alone: those against repeated and late rows.

use hashbrown::HashMap;

use super::sample::{STRETCH, Sample};
use crate::compiler::syntax::duration_source;
use crate::data::table::{NULL, Word};
use crate::jobs::profile::Profile;

/// Each step with its reason.
pub fn steps(sample: &Sample, profile: &Profile) -> Vec<(String, &'static str)> {
    let Some(quality) = profile.quality else { return Vec::new() };
    // Without a time or an id, two equal rows may well be two equal readings.
    let has_identity = sample.program.time.is_some() || sample.program.id.is_some();
    let repeats = has_identity && quality.uniqueness.is_some_and(|share| share < 1.0);
    let dedupe = repeats.then(|| ("dedupe".to_owned(), "some rows repeat others"));
    let reorder = lateness(sample)
        .filter(|_| !sample.program.is_newest_first)
        .map(|lateness| (format!("reorder(lateness: {})", duration_source(lateness)), "some rows come late"));
    dedupe.into_iter().chain(reorder).collect()
}

/// The most by which a row is behind its key. One that is behind by more than a window lasts is no delay to wait for,
/// but a wrong stamp or the start of another series.
fn lateness(sample: &Sample) -> Option<Word> {
    let (mut latest, mut advances, mut lags) = (HashMap::new(), Vec::new(), Vec::new());
    for row in sample.rows.iter().filter(|row| row.time != NULL) {
        let latest = latest.entry(row.key).or_insert(row.time);
        match row.time - *latest {
            0 => {}
            advance @ 1.. => advances.push(advance),
            lag => lags.push(-lag),
        }
        *latest = row.time.max(*latest);
    }
    advances.sort_unstable();
    let window = advances.get(advances.len() / 2)?.saturating_mul(STRETCH as Word);
    let delays = lags.iter().copied().filter(|&lag| lag <= window);
    // A series that starts anew also ends up just behind the one before it.
    delays.clone().max().filter(|_| 2 * delays.count() > lags.len())
}
