//! The figures of one column.
//!
//! Values are counted in a table, which costs one look-up each. Only when the table is full is it emptied into the
//! sketches. Most columns never fill it, and then every figure is exact.

use hashbrown::HashMap;
use serde_json::Value;

use super::cell::{self, INVALID, Labels};
use super::figures::{ColumnFigures, Top};
use super::sketch::{Distinct, Frequent, Kll};
use crate::report::excerpt;
use crate::runtime::{Moments, Texts};
use crate::table::{Column, NULL, Type, Word};

const PERCENTS: [u64; 7] = [1, 5, 25, 50, 75, 95, 99];
const TOP: usize = 10;

pub struct Tally {
    name: String,
    ty: Type,
    nulls: u64,
    invalid: u64,
    recent: HashMap<Word, u64>,
    room: usize,
    labels: Labels,
    /// The least and the greatest text.
    texts: Option<[Vec<u8>; 2]>,
    earlier: Sketches,
}

#[derive(Clone, Default)]
struct Sketches {
    count: u64,
    extremes: Option<[Word; 2]>,
    moments: Moments,
    ranks: Kll,
    frequent: Frequent,
    /// Only once the table has been full.
    distinct: Option<Distinct>,
}

impl Sketches {
    fn add(&mut self, ty: Type, counts: &HashMap<Word, u64>) {
        let mut counts: Vec<_> = counts.iter().map(|(&cell, &count)| (cell, count)).collect();
        counts.sort_unstable_by_key(|&(cell, _)| cell);
        let Some((&(first, _), &(last, _))) = counts.first().zip(counts.last()) else { return };
        self.extremes = Some(self.extremes.map_or([first, last], |[min, max]| [min.min(first), max.max(last)]));
        self.frequent.add(&counts);
        let mut moments = Moments::default();
        for &(cell, count) in &counts {
            self.count += count;
            self.distinct.iter_mut().for_each(|distinct| distinct.add(cell));
            if ty.is_number() {
                moments = moments.merged(Moments::repeated(cell::number(ty, cell), count));
            }
            if ty.is_number() || ty == Type::Time {
                self.ranks.add(cell, count);
            }
        }
        self.moments = self.moments.merged(moments);
    }
}

impl Tally {
    /// The more columns the input has, the less room each gets.
    pub fn new(column: &Column, columns: usize) -> Self {
        Self {
            name: column.name.clone(),
            ty: column.ty,
            nulls: 0,
            invalid: 0,
            recent: HashMap::new(),
            room: ((1 << 19) / columns).clamp(100, 7000),
            labels: Labels::new(),
            texts: None,
            earlier: Sketches::default(),
        }
    }

    /// `words` are the same rows as the batch has them.
    pub fn add(&mut self, cells: &[Word], words: &[Word], texts: &Texts) {
        for (&cell, &word) in cells.iter().zip(words) {
            match cell {
                NULL => self.nulls += 1,
                INVALID => self.invalid += 1,
                _ => match self.recent.get_mut(&cell) {
                    Some(count) => *count += 1,
                    None => self.add_new(cell, word, texts),
                },
            }
        }
    }

    fn add_new(&mut self, cell: Word, word: Word, texts: &Texts) {
        if self.recent.len() == self.room {
            self.earlier.distinct.get_or_insert_default();
            self.earlier.add(self.ty, &self.recent);
            self.earlier.ranks.compact();
            self.earlier.frequent.compact();
            self.recent.clear();
            self.labels.retain(|&cell, _| self.earlier.frequent.has(cell));
        }
        self.recent.insert(cell, 1);
        if self.ty == Type::Text {
            cell::label(&mut self.labels, cell, word, texts);
            let text = &*texts.bytes(word);
            let [min, max] = self.texts.get_or_insert_with(|| [text.to_vec(), text.to_vec()]);
            if text < min.as_slice() {
                text.clone_into(min);
            } else if text > max.as_slice() {
                text.clone_into(max);
            }
        }
    }

    pub fn figures(&self) -> ColumnFigures {
        let mut all = self.earlier.clone();
        all.add(self.ty, &self.recent);
        let value = |cell| cell::value(self.ty, cell, &self.labels);
        let [min, max] = match &self.texts {
            Some(texts) => texts.each_ref().map(|text| excerpt(text).into()),
            None => all.extremes.map_or([Value::Null, Value::Null], |extremes| extremes.map(value)),
        };
        let quantile = |(percent, cell)| ((percent as f64 / 100.0).to_string(), value(cell));
        let finite = |x: f64| x.is_finite().then_some(x);
        ColumnFigures {
            name: self.name.clone(),
            ty: self.ty.to_string(),
            count: all.count + self.invalid,
            nulls: self.nulls,
            invalid: self.invalid,
            distinct: all.distinct.map_or(self.recent.len() as u64, |distinct| distinct.estimate().min(all.count)),
            min,
            max,
            mean: finite(all.moments.mean()),
            std: finite(all.moments.std()),
            quantiles: all.ranks.percentiles(PERCENTS).map(|at| PERCENTS.into_iter().zip(at).map(quantile).collect()),
            top: all.frequent.top(TOP).into_iter().map(|(cell, count)| Top { value: value(cell), count }).collect(),
        }
    }
}
