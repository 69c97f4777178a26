//! When a fault strikes: on each row by itself if that explains its runs, and else in episodes.

use super::dependence::{Dependence, Trials};
use super::{Detail, Distribution};
use crate::jobs::learn::finding::Cases;
use crate::jobs::learn::input::{Layout, Levels};
use crate::jobs::learn::literal::{self, INTENSITY, percent};
use crate::jobs::learn::mask::Mask;

/// Up to this many keys are all listed, so that any other can have the chance of all.
const MOST_LISTED_KEYS: usize = 24;
/// A constant chance above 100% is an error, and so those that a param may well take there are capped.
const LARGEST_UNCAPPED: f64 = 0.1;

pub struct Occurrence<'a> {
    pub hits: usize,
    pub visible: usize,
    /// Of the observed episodes or runs.
    pub lengths: Vec<usize>,
    /// Nothing if each row is hit by itself.
    pub lasts: Option<Distribution>,
    /// That of a hit, or of the start of an episode.
    chance: f64,
    pub dependence: Option<Dependence<'a>>,
}

impl<'a> Occurrence<'a> {
    /// The cases of several columns are pooled. No chance depends on the columns `aside`.
    pub fn fit(layout: &'a Layout, all: &[&Cases], aside: &[usize], may_last: bool, detail: Detail) -> Self {
        let hits = all.iter().map(|cases| cases.hit.count()).sum();
        let visible = all.iter().map(|cases| cases.visible()).sum();
        let episodes: Vec<_> = all.iter().map(|cases| cases.episodes(&layout.firsts)).collect();
        let lengths: Vec<usize> = episodes.iter().flatten().map(|episode| episode.length).collect();
        let coverage = hits as f64 / usize::max(visible, 1) as f64;

        let rows = all.iter().map(|cases| Trials { events: cases.hit.clone(), excluded: cases.hidden.clone() });
        let dependence = Dependence::find(layout, &rows.collect::<Vec<_>>(), aside, detail.classes);
        let by_row = Self { hits, visible, lengths, lasts: None, chance: coverage, dependence };
        if !may_last || by_row.explains_runs(layout, all) {
            return by_row;
        }

        let starts = all.iter().zip(&episodes).map(|(cases, episodes)| {
            let events = Mask::of(layout.len(), episodes.iter().map(|episode| episode.rows.start));
            Trials { excluded: &cases.hidden | &(&cases.hit - &events), events }
        });
        let dependence = Dependence::find(layout, &starts.collect::<Vec<_>>(), aside, detail.classes);
        let lasts = Distribution::of_lengths(&by_row.lengths);
        // No episode starts during another. This chance gives the observed coverage with the lengths as written.
        let chance = coverage / (coverage + lasts.mean() * (1.0 - coverage));
        Self { lasts: Some(lasts), chance, dependence, ..by_row }
    }

    /// Whether independent hits would follow each other as often as these do, and could make their longest run.
    fn explains_runs(&self, layout: &Layout, all: &[&Cases]) -> bool {
        let rates = self.dependence.as_ref().map(|dependence| (dependence.factor, dependence.rates()));
        let chance = |row: usize| rates.as_ref().map_or(self.chance, |(factor, rates)| rates[factor.level(row)]);
        let of_run = |run: std::ops::Range<usize>| run.skip(1).map(|row| -libm::log(chance(row))).sum::<f64>();
        let mut surprises = all.iter().flat_map(|cases| cases.hit.runs(&layout.firsts)).map(of_run);
        if surprises.any(|surprise| surprise > libm::log(self.hits as f64) + 9.0) {
            return false;
        }
        let (mut pairs, mut starts, mut expected_pairs, mut expected_starts) = (0, 0, 0.0, 0.0);
        for cases in all {
            let (visible, continued) = (!&cases.hidden, cases.hit.followers(&layout.firsts));
            if (&cases.restarts & &cases.hit).count_common(&continued) > 0 {
                return false;
            }
            let judged = &visible & &visible.followers(&layout.firsts);
            pairs += (&cases.hit & &continued).count();
            starts += (&cases.hit - &continued).count_common(&judged);
            for row in judged.rows() {
                expected_pairs += chance(row) * chance(row - 1);
                expected_starts += chance(row) * (1.0 - chance(row - 1));
            }
        }
        pairs as f64 <= 1.15 * expected_pairs + 4.0 * f64::sqrt(expected_pairs) + 1.5
            && starts as f64 >= 0.85 * expected_starts - 4.0 * f64::sqrt(expected_starts)
    }

    /// Hits count one by one, unless they come in episodes.
    pub fn cases(&self) -> usize {
        if self.lasts.is_some() { self.lengths.len() } else { self.hits }
    }

    pub fn share(&self) -> f64 {
        self.hits as f64 / self.visible.max(1) as f64
    }

    pub fn mean_length(&self) -> f64 {
        self.lengths.iter().sum::<usize>() as f64 / self.lengths.len().max(1) as f64
    }

    /// The parts of the condition, with `by` as what shares the draw. All chances are multiplied by `boost`.
    pub fn condition(&self, boost: f64, by: Option<&str>) -> Vec<String> {
        let draw = |chance: String| shared(format!("chance({chance})"), by);
        let plain = |chance: f64| match (boost * chance).min(1.0) {
            1.0 => format!("min(${INTENSITY}, 1)"),
            chance if chance > LARGEST_UNCAPPED => format!("min({} * ${INTENSITY}, 1)", percent(chance)),
            chance => format!("{} * ${INTENSITY}", percent(chance)),
        };
        let Some(dependence) = &self.dependence else { return vec![draw(plain(self.chance))] };
        // The rows on which the factor is null, or which an episode covers, may leave the classes' mean a little off.
        let scaled = |rate: f64| if rate == 1.0 { 1.0 } else { rate * self.chance / dependence.overall() };
        let mut classes: Vec<_> =
            dependence.classes.iter().map(|class| (dependence.condition(class), scaled(class.count.rate()))).collect();
        let never = classes.iter().position(|&(_, chance)| chance == 0.0);
        let lists_all = matches!(&dependence.factor.levels, Levels::Keys(keys) if keys.len() <= MOST_LISTED_KEYS);
        let longest = (0..classes.len()).max_by_key(|&at| classes[at].0.len()).filter(|_| !lists_all);
        let otherwise = never.or(longest).map_or(self.chance, |at| classes.remove(at).1);
        if let ([(condition, chance)], Some(_)) = (&classes[..], never) {
            return vec![condition.clone(), draw(plain(*chance))];
        }
        let share = |chance: f64| percent((boost * chance).min(1.0));
        let nest =
            |inner: String, (condition, chance): (String, f64)| format!("if({condition}, {}, {inner})", share(chance));
        vec![draw(format!("{} * ${INTENSITY}", classes.into_iter().fold(share(otherwise), nest)))]
    }

    pub fn episode(&self, by: Option<&str>) -> Option<String> {
        let lasts = self.lasts.as_ref()?;
        Some(format!("for {} rows", shared(lasts.source(literal::number), by.filter(|_| !lasts.is_constant()))))
    }
}

fn shared(draw: String, by: Option<&str>) -> String {
    by.map_or_else(|| draw.clone(), |by| format!("shared({draw}, by: {by})"))
}
