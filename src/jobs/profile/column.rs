//! The figures of one column.
//!
//! Values are counted in a table, which costs one look-up each. Only when the table is full is it emptied into the
//! sketches. Most columns never fill it, and then every figure is exact.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cell::{self, INVALID, Labels};
use super::figures::{ColumnFigures, Top};
use super::load::Identity;
use super::sketch::{Distinct, Frequent, Kll};
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::text::excerpt;
use crate::runtime::{Moments, Texts};

const PERCENTS: [u64; 7] = [1, 5, 25, 50, 75, 95, 99];
const TOP: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct ColumnStats {
    pub name: String,
    pub ty: Type,
    nulls: u64,
    invalid: u64,
    /// By cell, or by the hash of its identity if it has one.
    recent: HashMap<Word, u64>,
    /// The cell for each such hash among the recent.
    rounded: HashMap<Word, Word>,
    room: usize,
    labels: Labels,
    /// The least and the greatest text.
    texts: Option<[Vec<u8>; 2]>,
    earlier: Sketches,
}

#[derive(Clone, Default, Serialize, Deserialize)]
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
    fn add(&mut self, ty: Type, counts: &HashMap<Word, u64>, rounded: &HashMap<Word, Word>) {
        let mut counts: Vec<_> = counts.iter().map(|(&cell, &count)| (cell, count)).collect();
        counts.sort_unstable_by_key(|&(cell, _)| cell);
        self.frequent.add(&counts);
        if let Some(distinct) = &mut self.distinct {
            counts.iter().for_each(|&(cell, _)| distinct.add(cell));
        }
        if !rounded.is_empty() {
            counts.iter_mut().for_each(|(cell, _)| *cell = rounded.get(cell).copied().unwrap_or(*cell));
            counts.sort_by_key(|&(cell, _)| cell);
        }
        let Some((&(first, _), &(last, _))) = counts.first().zip(counts.last()) else { return };
        self.extremes = Some(self.extremes.map_or([first, last], |[min, max]| [min.min(first), max.max(last)]));
        let mut moments = Moments::default();
        for &(cell, count) in &counts {
            self.count += count;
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

impl ColumnStats {
    /// The more columns the input has, the less room each gets.
    pub fn new(column: &Column, columns: usize) -> Self {
        Self {
            name: column.name.clone(),
            ty: column.ty,
            nulls: 0,
            invalid: 0,
            recent: HashMap::default(),
            rounded: HashMap::default(),
            room: ((1 << 19) / columns).clamp(100, 7000),
            labels: Labels::default(),
            texts: None,
            earlier: Sketches::default(),
        }
    }

    /// `words` are the same rows as the batch has them. There may be no `identities`.
    pub fn add(&mut self, cells: &[Word], words: &[Word], identities: &[Option<Identity>], texts: &Texts) {
        for (row, (&cell, &word)) in cells.iter().zip(words).enumerate() {
            match cell {
                NULL => self.nulls += 1,
                INVALID => self.invalid += 1,
                _ if let Some(&Some(identity)) = identities.get(row) => self.add_rounded(cell, identity, texts),
                _ => match self.recent.get_mut(&cell) {
                    Some(count) => *count += 1,
                    None => self.add_new(cell, word, texts),
                },
            }
        }
    }

    #[inline(never)]
    fn add_rounded(&mut self, cell: Word, Identity { hash, label }: Identity, texts: &Texts) {
        if let Some(count) = self.recent.get_mut(&hash) {
            *count += 1;
            return;
        }
        self.add_new(hash, label, texts);
        self.rounded.insert(hash, cell);
        self.labels.entry(hash).or_insert_with(|| excerpt(&texts.bytes(label)));
    }

    fn add_new(&mut self, cell: Word, word: Word, texts: &Texts) {
        if self.recent.len() == self.room {
            self.earlier.distinct.get_or_insert_default();
            self.earlier.add(self.ty, &self.recent, &self.rounded);
            self.earlier.ranks.compact();
            self.earlier.frequent.compact();
            self.recent.clear();
            self.rounded.clear();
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
        all.add(self.ty, &self.recent, &self.rounded);
        let value = |cell| cell::value(self.ty, cell, &self.labels);
        let [min, max] = match &self.texts {
            Some(texts) => texts.each_ref().map(|text| excerpt(text).into()),
            None => all.extremes.map_or([Value::Null, Value::Null], |extremes| extremes.map(value)),
        };
        // A value that no number or time of JSON holds is given as its cell.
        let frequent = |cell| self.labels.get(&cell).map_or_else(|| value(cell), |label| label.as_str().into());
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
            top: all.frequent.top(TOP).into_iter().map(|(cell, count)| Top { value: frequent(cell), count }).collect(),
        }
    }
}
