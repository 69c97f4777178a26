//! What stands for a missing value: the usual markers, stray words, and numbers such as -999.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::entry::{Content, Entry};
use crate::compiler::syntax::text_source;
use crate::data::text::{listing, quote};

#[derive(Default)]
pub struct Nulls {
    /// For `nulls`, the commonest first, as that is what `missing` writes.
    pub markers: Vec<String>,
    /// The numbers among them.
    pub values: Vec<f64>,
    /// Also those that are no markers, as they look real somewhere.
    pub sentinels: Vec<Sentinel>,
    pub notes: Vec<String>,
}

/// A number that stands for a missing value.
#[derive(Default)]
pub struct Sentinel {
    pub value: f64,
    /// Where it lies far from the other values, and in how many of their cells.
    pub columns: Vec<String>,
    pub count: u64,
    /// A column in which it does not.
    pub real_in: Option<String>,
}

impl Nulls {
    pub fn of(entries: &[Entry], given: Option<&[String]>) -> Self {
        let (mut nulls, mut counts) = (Self::default(), BTreeMap::<String, u64>::new());
        for Entry { stats, content } in entries.iter().filter(|entry| entry.is_typed()) {
            stats.markers.iter().for_each(|(marker, count)| *counts.entry(marker.clone()).or_default() += count);
            for stray in stats.words.iter().flatten().filter(|_| !matches!(content, Content::Bools)) {
                let (word, name, place) = (quote(&stray.word), quote(&stats.column.name), &stray.place);
                if stray.count == 1 && stats.ends_in_word {
                    nulls
                        .notes
                        .push(format!("{place}: the last row has {word} in {name}. If it is totals, remove it."));
                } else if !counts.contains_key(&stray.word) {
                    nulls.notes.push(format!("{place}: {word} is no value of {name}, so it is taken for null."));
                }
                *counts.entry(stray.word.clone()).or_default() += stray.count;
            }
        }
        nulls.add_sentinels(entries, &mut counts);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        // An empty cell is null anyway, and is listed only to be the one that is written.
        let found = counts.into_iter().enumerate().filter(|(rank, (marker, _))| *rank == 0 || !marker.is_empty());
        let given = given.unwrap_or_default();
        let found = found.map(|(_, (marker, _))| marker).filter(|marker| !given.contains(marker));
        nulls.markers = given.iter().cloned().chain(found).collect();
        if nulls.markers == [""] {
            nulls.markers.clear();
        }
        nulls
    }

    /// For a scenario that cleans, which must not write a null as a number.
    pub fn with_sentinels_last(mut self) -> Self {
        let is_sentinel = |marker: &String| self.values.iter().any(|value| value.to_string() == *marker);
        let (sentinels, mut markers): (Vec<_>, Vec<_>) = self.markers.iter().cloned().partition(is_sentinel);
        if markers.is_empty() && !sentinels.is_empty() {
            markers.push(String::new());
        }
        self.markers = [markers, sentinels].concat();
        self
    }

    fn add_sentinels(&mut self, entries: &[Entry], counts: &mut BTreeMap<String, u64>) {
        let mut suspects = BTreeMap::<String, Sentinel>::new();
        for entry in entries {
            let Content::Numbers(numbers) = entry.content else { continue };
            for &(value, count) in &numbers.suspects {
                let suspect = suspects.entry(value.to_string()).or_default();
                suspect.value = value;
                if numbers.stands_apart((value, count)) {
                    suspect.count += count;
                    suspect.columns.push(entry.name().to_owned());
                } else {
                    suspect.real_in.get_or_insert_with(|| entry.name().to_owned());
                }
            }
        }
        for (marker, suspect) in suspects.into_iter().filter(|(_, suspect)| !suspect.columns.is_empty()) {
            let columns = match suspect.columns.len() {
                ..=3 => listing(suspect.columns.iter().map(|name| quote(name)), "and"),
                many => format!("{many} columns"),
            };
            self.notes.push(format!("{marker} lies far from the other values of {columns}, and likely means null."));
            // A marker holds for every column.
            if let Some(name) = &suspect.real_in {
                let (name, marker) = (quote(name), text_source(&marker));
                self.notes.push(format!("But it looks real in {name}. If it is not, add {marker} to `nulls`."));
            } else {
                self.notes.push("If it is a real value, take it out of `nulls`.".to_owned());
                self.values.push(suspect.value);
                counts.insert(marker, suspect.count);
            }
            self.sentinels.push(suspect);
        }
    }

    /// How many of a column's cells are null once the markers are declared.
    pub fn count_in(&self, entry: &Entry) -> u64 {
        let stats = entry.stats;
        match entry.content {
            Content::Numbers(numbers) => stats.nulls + stats.values - numbers.spread_without(&self.values).count,
            Content::Text => {
                let is_text = |marker: &String| !marker.is_empty() && !self.markers.contains(marker);
                stats.nulls - stats.markers.iter().filter(|(marker, _)| is_text(marker)).map(|(_, n)| n).sum::<u64>()
            }
            _ => stats.nulls,
        }
    }
}
