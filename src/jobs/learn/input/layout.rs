//! Rows as series, and what the chance of a fault may depend on.

use std::ops::Range;

use hashbrown::HashMap;

use super::{Cells, Keys, Sample};
use crate::data::role::Role;
use crate::data::table::{NULL, Type, Word};
use crate::data::text::quote;
use crate::data::time::{DAY, HOUR, Zone};
use crate::jobs::learn::literal::rounded_like;
use crate::jobs::learn::mask::Mask;
use crate::jobs::learn::stats::{median, quantile, sorted, thinned};

/// A column with more different labels cannot be listed in a rule.
const MOST_LABELS: usize = 200;
/// Each is tried on each rule.
const MOST_FACTORS: usize = 100;
/// A series is cut into so many parts, which go to two folds in turn.
const PARTS: usize = 8;

/// The rows of one key in the order of their time, or as many of them as the sample has in one stretch.
pub struct Series {
    pub key: usize,
    pub rows: Range<usize>,
}

pub struct Layout {
    pub series: Vec<Series>,
    /// The first row of each, and any other with which no run goes on.
    pub firsts: Mask,
    pub times: Vec<Word>,
    pub zone: Zone,
    pub keys: Keys,
    /// The time from one row to the next, if there is a regular one.
    pub step: Option<i64>,
    pub factors: Vec<Factor>,
}

/// Something that puts each row on one of a few levels.
pub struct Factor {
    /// As a sentence calls it.
    pub name: String,
    /// An expression.
    pub source: String,
    pub column: Option<usize>,
    pub levels: Levels,
    /// For each row, twice its level plus its fold. The level after the last is that of the rows that have none.
    pub slots: Vec<u16>,
    /// The count of rows in each slot.
    pub totals: Vec<u32>,
}

pub enum Levels {
    Hours,
    Weekdays,
    Keys(Vec<String>),
    Labels(Vec<String>),
    /// A number's level is the count of these below it.
    Above(Vec<f64>),
}

impl Levels {
    pub fn count(&self) -> usize {
        match self {
            Levels::Hours => 24,
            Levels::Weekdays => 7,
            Levels::Keys(literals) | Levels::Labels(literals) => literals.len(),
            Levels::Above(edges) => edges.len() + 1,
        }
    }
}

impl Factor {
    pub fn level(&self, row: usize) -> usize {
        usize::from(self.slots[row] / 2)
    }
}

impl Layout {
    /// The sample's rows are in series order.
    pub fn of(sample: &Sample) -> Self {
        let mut series: Vec<Series> = Vec::new();
        for (row, key) in sample.keys.iter().map(|&key| key as usize).enumerate() {
            match series.last_mut() {
                Some(last) if last.key == key && sample.stretch(row - 1) == sample.stretch(row) => last.rows.end += 1,
                _ => series.push(Series { key, rows: row..row + 1 }),
            }
        }
        let series = series.into_iter().map(|series| (series.key, sample.times[series.rows].to_vec()));
        Self::new(series, sample.key_labels(), sample.zone.clone())
    }

    /// From the key and the times of each series.
    pub fn new(all: impl IntoIterator<Item = (usize, Vec<Word>)>, keys: Keys, zone: Zone) -> Self {
        let (mut series, mut times) = (Vec::new(), Vec::new());
        for (key, own) in all {
            series.push(Series { key, rows: times.len()..times.len() + own.len() });
            times.extend(own);
        }
        let firsts = Mask::of(times.len(), series.iter().map(|series| series.rows.start));
        let mut layout = Self { series, firsts, times, zone, keys, step: None, factors: Vec::new() };
        layout.step = layout.regular_step();
        layout.add_calendar();
        layout.add_key();
        layout
    }

    pub fn len(&self) -> usize {
        self.times.len()
    }

    pub fn has_time(&self) -> bool {
        self.times.iter().any(|&time| time != NULL)
    }

    pub fn rows_of_keys(&self, is_wanted: impl Fn(usize) -> bool) -> Mask {
        Mask::of(self.len(), self.series.iter().filter(|it| is_wanted(it.key)).flat_map(|it| it.rows.clone()))
    }

    /// Times are regular if most distances are one step, the others whole steps, and few rows share a time.
    fn regular_step(&self) -> Option<i64> {
        let pairs = self.series.iter().flat_map(|series| self.times[series.rows.clone()].windows(2));
        let all = sorted(pairs.filter(|pair| !pair.contains(&NULL)).map(|pair| (pair[1] - pair[0]) as f64));
        let distances = &all[all.partition_point(|&distance| distance <= 0.0)..];
        let rough = quantile(distances, 0.25);
        let step = median(distances.iter().copied().filter(|distance| (distance / rough - 1.0).abs() <= 0.5));
        let is_whole = |distance: &&f64| (*distance / step - (*distance / step).round().max(1.0)).abs() <= 0.25;
        let (short, long) = distances.split_at(distances.partition_point(|&distance| distance < 1.5 * step));
        let (single, several) = (short.iter().filter(is_whole).count(), long.iter().filter(is_whole).count());
        let is_regular = 2 * single >= all.len()
            && 10 * (single + several) >= 9 * all.len()
            && (4 * several >= 3 * long.len() || 200 * long.len() < all.len());
        (is_regular && single >= 8).then_some(step as i64)
    }

    fn add(&mut self, name: &str, source: &str, levels: Levels, level: impl Fn(usize) -> Option<usize>) {
        let (count, mut slots) = (levels.count(), Vec::with_capacity(self.len()));
        let mut totals = vec![0; 2 * (count + 1)];
        for Series { rows, .. } in &self.series {
            for row in rows.clone() {
                let slot = 2 * level(row).unwrap_or(count) + (row - rows.start) * PARTS / rows.len() % 2;
                totals[slot] += 1;
                slots.push(slot as u16);
            }
        }
        let (name, source) = (name.to_owned(), source.to_owned());
        self.factors.push(Factor { name, source, column: None, levels, slots, totals });
    }

    fn add_calendar(&mut self) {
        let walls: Vec<_> = self.times.iter().map(|&time| (time != NULL).then(|| self.zone.wall(time))).collect();
        let known = || walls.iter().flatten();
        let span = known().max().zip(known().min()).map_or(0, |(last, first)| last - first);
        // A level must come round a few times, or it would only stand for one stretch of time.
        if span >= 3 * DAY {
            self.add("the hour", "hour(@time)", Levels::Hours, |row| {
                Some((walls[row]?.rem_euclid(DAY) / HOUR) as usize)
            });
        }
        if span >= 21 * DAY {
            let weekday = |row: usize| Some((walls[row]?.div_euclid(DAY) + 3).rem_euclid(7) as usize);
            self.add("the weekday", "weekday(@time)", Levels::Weekdays, weekday);
        }
    }

    fn add_key(&mut self) {
        let Keys { source, literals } = self.keys.clone();
        if (2..=MOST_LABELS).contains(&literals.len()) {
            let listed: Vec<String> = literals.iter().flatten().cloned().collect();
            let level = |literal: &Option<String>| listed.iter().position(|own| Some(own) == literal.as_ref());
            let of_keys: Vec<_> = literals.iter().map(level).collect();
            let levels: Vec<_> = self.series.iter().flat_map(|it| it.rows.clone().map(|_| of_keys[it.key])).collect();
            self.add("the key", &source, Levels::Keys(listed), |row| levels[row]);
        }
    }

    /// Lets chances depend on the sample's columns, whose values must be the true ones or null.
    pub fn add_columns(&mut self, sample: &Sample, aside: Option<usize>) {
        let mut columns: Vec<usize> = (0..sample.cells.len()).collect();
        columns.retain(|&at| !sample.cells[at].is_declared && Some(at) != aside);
        columns.sort_by_key(|&at| sample.cells[at].column.ty.is_number());
        for at in columns {
            let (cells, before) = (&sample.cells[at], self.factors.len());
            match cells.column.ty {
                _ if before == MOST_FACTORS => break,
                Type::Time => {}
                Type::Int | Type::Float => self.add_numbers(cells),
                _ => self.add_labels(cells),
            }
            self.factors[before..].iter_mut().for_each(|factor| factor.column = Some(at));
        }
    }

    fn add_labels(&mut self, cells: &Cells) {
        let (mut known, mut literals, mut levels) = (HashMap::new(), Vec::new(), Vec::new());
        for row in 0..self.len() {
            let level = (!cells.values[row].is_nan()).then(|| {
                *known.entry(cells.fingerprint(row)).or_insert_with(|| {
                    literals.extend(cells.label(row));
                    literals.len() - 1
                })
            });
            levels.push(level);
            if literals.len() > MOST_LABELS {
                return;
            }
        }
        // In a table that is sorted by a label, a row has nothing to do with the one before it where that label changes.
        let borders = Mask::by(self.len(), |row| row > 0 && levels[row] != levels[row - 1]);
        if borders.count() < 2 * literals.len() && 4 * literals.len() < self.len() && !self.has_time() {
            self.firsts |= &borders;
        }
        self.add(&quote(&cells.column.name), &cells.label_source(true), Levels::Labels(literals), |row| levels[row]);
    }

    /// The edges are round numbers near the quantiles, since thresholds tend to be round.
    fn add_numbers(&mut self, cells: &Cells) {
        let role = self.role(cells);
        let values = sorted(thinned(&cells.values, 20_000).copied());
        let spread = quantile(&values, 0.95) - quantile(&values, 0.05);
        let near = |at: usize| rounded_like(quantile(&values, at as f64 / MOST_LABELS as f64), spread / 5.0, 2);
        let mut edges = sorted((1..MOST_LABELS).map(near));
        edges.dedup();
        match role {
            Role::Counter | Role::Calendar => {}
            Role::Id | Role::Flag => self.add_labels(cells),
            Role::Measurement | Role::MostlyOneValue => {
                let below = |value: f64| (!value.is_nan()).then(|| edges.partition_point(|&edge| edge < value));
                let (name, source) = (quote(&cells.column.name), cells.label_source(true));
                self.add(&name, &source, Levels::Above(edges.clone()), |row| below(cells.values[row]));
            }
        }
    }

    /// By the longest series.
    pub fn role(&self, cells: &Cells) -> Role {
        let longest = self.series.iter().map(|series| series.rows.clone()).max_by_key(Range::len);
        Role::of(&cells.column, cells.values[longest.unwrap_or_default()].iter().copied().take(50_000))
    }
}
