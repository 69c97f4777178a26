//! The dirty rows as ranges of one series. The rows of several keys are put one key after another.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::episodes::Episode;
use super::measures::{Areas, Ranges, Ranking};
use super::table::Cells;
use super::truth::Truth;
use crate::data::text::quote;

pub struct Anomalies {
    /// For each row, its place in the series; empty if that is the row itself.
    places: Vec<u64>,
    pub all: Ranges,
    pub by_rule: Vec<Ranges>,
}

impl Anomalies {
    /// `rows` counts those of the output, if it has a key.
    pub fn new(truth: &Truth, episodes: &[Episode], key: &[&Cells], rows: usize) -> Self {
        let places = if key.is_empty() { Vec::new() } else { places(rows, key) };
        let mut anomalies = Self { places, all: Ranges::default(), by_rule: Vec::new() };

        let mut dirty = vec![Vec::new(); truth.rules.len()];
        for (&row, dirt) in &truth.rows {
            dirt.rules.iter().for_each(|&rule| dirty[rule].push(anomalies.place(row)));
        }
        let mut spans: BTreeMap<&str, Vec<Range<u64>>> = BTreeMap::new();
        for episode in episodes {
            let span = anomalies.place(episode.first_row)..anomalies.place(episode.last_row) + 1;
            spans.entry(&episode.rule).or_default().push(span);
        }
        let spans: Vec<_> = spans.iter().map(|(name, all)| (*name, all, Ranges::from_iter(all.clone()))).collect();
        for (rule, dirty) in truth.rules.iter().zip(dirty.into_iter().map(Ranges::of_places)) {
            // A block's episodes go by its own name, and hold all rows of the rules within it.
            let own = spans.iter().find(|(name, ..)| name == rule);
            let around = || spans.iter().find(|(.., covered)| dirty.iter().all(|rows| covered.covers(rows)));
            let episodes = own.or_else(around).into_iter().flat_map(|(_, all, _)| all.iter());
            let changed = episodes.filter(|episode| !dirty.meeting(episode).is_empty());
            anomalies.by_rule.push(changed.chain(dirty.iter()).cloned().collect());
        }
        anomalies.all = anomalies.by_rule.iter().flat_map(|ranges| ranges.iter().cloned()).collect();
        anomalies
    }

    /// Rows count from 1, and places from 0.
    pub fn place(&self, row: u64) -> u64 {
        self.places.get(row as usize - 1).copied().unwrap_or(row - 1)
    }

    /// Overall, and for each rule without the rows of the others, which are no false alarms.
    pub fn areas(&self, scores: &[f64], buffer: usize) -> (Option<Areas>, Vec<Option<Areas>>) {
        let mut series = scores.to_vec();
        self.places.iter().zip(scores).for_each(|(&place, &score)| series[place as usize] = score);
        let (ranking, is_dirty) = (Ranking::new(series.into_iter()), self.all.labels(scores.len()));
        let overall = ranking.areas(is_dirty.iter().copied().map(Some), buffer);
        let of_rule = |own: &Ranges| {
            let labels = own.labels(scores.len()).into_iter().zip(&is_dirty);
            let labels = labels.map(|(is_own, &is_dirty)| (is_own || !is_dirty).then_some(is_own));
            if *own == self.all { overall } else { ranking.areas(labels, buffer) }
        };
        (overall, self.by_rule.iter().map(of_rule).collect())
    }

    /// A warning if a rule's rows come in runs that skip the same count of rows, as those of keys that take turns do.
    pub fn interleaving(&self, rules: &[String]) -> Option<String> {
        let stride = |ranges: &Ranges| {
            let mut counts = HashMap::new();
            ranges.windows(2).for_each(|pair| *counts.entry(pair[1].start - pair[0].start).or_insert(0) += 1);
            let (&stride, &count) = counts.iter().max_by_key(|&(stride, count)| (count, stride))?;
            (count >= 20 && 3 * count >= 2 * ranges.len() && count + 1 < ranges.len()).then_some(stride)
        };
        let strides = rules.iter().zip(&self.by_rule).filter(|_| self.places.is_empty());
        let (rule, stride) = strides.into_iter().find_map(|(rule, ranges)| Some((quote(rule), stride(ranges)?)))?;
        let doubt = format!("{rule} hits rows that lie {stride} apart, as when keys take turns, and each is a range");
        Some(format!("{doubt}\n help: name the polluted output with --data, and the key with --key"))
    }
}

fn places(rows: usize, key: &[&Cells]) -> Vec<u64> {
    let mut numbers = HashMap::new();
    let mut number = |row| {
        let next = numbers.len();
        *numbers.entry(key.iter().map(|cells| cells.identity(row)).collect::<Vec<_>>()).or_insert(next)
    };
    let mut order: Vec<_> = (0..rows).map(|row| (number(row), row)).collect();
    order.sort_unstable();
    let mut places = vec![0; rows];
    order.into_iter().zip(0..).for_each(|((_, row), place)| places[row] = place);
    places
}
