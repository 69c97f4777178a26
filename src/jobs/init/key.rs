//! The likely key: what tells apart the rows of one time, or else what is named like a source of readings.

use super::entry::{Content, Entry};

/// The likeliest first.
const NAMES: [&str; 15] = [
    "sensor", "device", "station", "dev_eui", "deveui", "meter", "machine", "host", "node", "site", "vehicle",
    "location", "symbol", "ticker", "id",
];
/// Bounds the pairs that are tried.
const MOST_CANDIDATES: usize = 8;
pub const TELLS_APART: &str = "tells apart the rows of one time";

/// The key's entries, and why they were chosen.
pub fn key(entries: &[Entry], time: &[usize]) -> Option<(Vec<usize>, &'static str)> {
    let rows = entries.first()?.stats.fingerprints.len();
    let is_text = |index: usize| matches!(entries[index].content, Content::Text);
    let may_be_key = |index: &usize| {
        let stats = entries[*index].stats;
        let is_label = is_text(*index) || entries[*index].whole_numbers().is_some();
        is_label
            && !time.contains(index)
            && !stats.is_nested
            && stats.undecodable.is_none()
            && stats.nulls * 10 <= stats.values
    };
    let mut candidates: Vec<usize> = (0..entries.len()).filter(may_be_key).collect();
    candidates.retain(|&index| 2 * distinct(entries, &[index]) <= rows);
    let rank = |index: usize| name_rank(entries[index].name(), is_text(index));
    candidates.sort_by_cached_key(|&index| (rank(index).unwrap_or(NAMES.len()), !is_text(index)));

    let repeats = |key: &[usize]| rows - distinct(entries, &[time, key].concat());
    let without_key = if time.is_empty() { 0 } else { repeats(&[]) };
    if without_key * 10 > rows {
        let varied = candidates.iter().copied().filter(|&index| distinct(entries, &[index]) > 1);
        let (labels, numbers): (Vec<usize>, Vec<usize>) =
            varied.take(MOST_CANDIDATES).partition(|&index| is_text(index) || rank(index).is_some());
        let pairs = (0..labels.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let keys = (labels.iter().map(|&label| vec![label]))
            .chain(pairs.map(|(first, second)| vec![labels[first], labels[second]]))
            .chain(numbers.iter().map(|&number| vec![number]));
        // A reading tells rows apart too, but only by chance, and so not all of them.
        let allowed = |key: &[usize]| if numbers.contains(&key[0]) { 0 } else { without_key / 20 };
        if let Some(key) = keys.into_iter().find(|key| repeats(key) <= allowed(key)) {
            return Some((key, TELLS_APART));
        }
    }
    let named = candidates.into_iter().find(|&index| rank(index).is_some())?;
    Some((vec![named], "is named like the source of the rows"))
}

/// `station` and `SensorId` name a source; `station_pressure` does not.
fn name_rank(name: &str, is_text: bool) -> Option<usize> {
    let name = name.rsplit('.').next().unwrap_or(name).to_lowercase();
    let is_label = |rest: &str| {
        let rest = rest.trim_start_matches('s').trim_start_matches(['_', ' ', '-']);
        ["", "id", "name", "no", "nr", "number", "code"].contains(&rest)
    };
    let rank = NAMES.iter().position(|known| name.strip_prefix(known).is_some_and(is_label));
    rank.or_else(|| (is_text && name.ends_with("_id")).then_some(NAMES.len() - 1))
}

/// How many different combinations of these columns the first rows have.
fn distinct(entries: &[Entry], columns: &[usize]) -> usize {
    let combine = |row: usize| {
        let prints = columns.iter().map(|&index| u64::from(entries[index].stats.fingerprints[row]));
        prints.fold(0, |all: u64, print| all.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(print))
    };
    (0..entries[0].stats.fingerprints.len()).map(combine).collect::<foldhash::HashSet<_>>().len()
}
