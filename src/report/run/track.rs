//! All that the page shows of one column.

use serde_json::{Value, json};

use super::close_up::{CloseUp, CloseUps};
use super::sample::Sample;
use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Type, Word, float};
use crate::data::text::excerpt;
use crate::data::time::SECOND;
use crate::engine::Batch;
use crate::engine::pollute::{Diff, Entry, Shape, Touched};
use crate::report::buckets::{Axis, Buckets, Merge};

const MOST_EXAMPLES: usize = 9;
const EXAMPLES_PER_RULE: usize = 3;

pub const MOST_COLUMNS: usize = 64;
const MOST_KEYS: usize = 12;
/// For all charts together. A bucket takes about 50 bytes of the page, and 150 at worst.
const BUCKETS: usize = 40_000;
const FEWEST_IN_SERIES: usize = 400;
const MOST_IN_SERIES: usize = 2_000;

/// One column's share of the page's size: the more columns, the less detail for each.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Those with a series of their own, besides that of all keys.
    pub keys: usize,
    /// In each series.
    pub buckets: usize,
    pub close_ups: usize,
}

impl Budget {
    pub fn for_each_of(columns: usize, has_keys: bool) -> Self {
        let share = BUCKETS / columns.clamp(1, MOST_COLUMNS);
        let keys = if has_keys { (share / FEWEST_IN_SERIES - 1).min(MOST_KEYS) } else { 0 };
        Self { keys, buckets: (share / (keys + 1)).min(MOST_IN_SERIES), close_ups: if columns > 16 { 1 } else { 3 } }
    }
}

pub struct Track<'a> {
    plan: &'a Plan,
    pub column: usize,
    axis: Axis,
    all: Buckets<Sample>,
    by_key: Vec<Buckets<Sample>>,
    close_ups: CloseUps,
    /// The rule, and the id, `before` and `after` of its first records.
    examples: Vec<(usize, [String; 3])>,
    /// The rules that have changed the cell in the row in hand.
    rules: Vec<usize>,
}

impl<'a> Track<'a> {
    pub fn new(plan: &'a Plan, column: usize, axis: Axis, Budget { keys, buckets, close_ups }: Budget) -> Self {
        Self {
            plan,
            column,
            axis,
            all: Buckets::new(axis, buckets),
            by_key: (0..keys).map(|_| Buckets::new(axis, buckets)).collect(),
            close_ups: CloseUps::new(keys.max(1), close_ups),
            examples: Vec::new(),
            rules: Vec::new(),
        }
    }

    /// Begins a row.
    #[inline]
    pub fn clean(&mut self, batch: &Batch, row: usize) -> Sample {
        self.rules.clear();
        let word = self.clean_word(batch, row);
        Sample::of_row(self.height(word, word))
    }

    pub fn polluted(&self, batch: &Batch, row: usize, cell: &Touched) -> f64 {
        if cell.shape == Shape::Absent { f64::NAN } else { self.height(cell.value, self.clean_word(batch, row)) }
    }

    #[inline]
    fn clean_word(&self, batch: &Batch, row: usize) -> Word {
        let null = self.plan.columns[self.column].ty.null();
        self.plan.value_input[self.column].map_or(null, |input| batch.inputs[input][row])
    }

    /// Where a value is plotted; NaN if nowhere. Times against time would be a diagonal, so their shift is shown.
    #[inline]
    fn height(&self, value: Word, clean: Word) -> f64 {
        match self.plan.columns[self.column].ty {
            Type::Float => float(value),
            Type::Int | Type::Bool if value != NULL => value as f64,
            Type::Time if value != NULL && clean != NULL => value.saturating_sub(clean) as f64 / SECOND as f64,
            _ => f64::NAN,
        }
    }

    /// Hears of a record of the log.
    pub fn note(&mut self, rule: usize, diff: &Diff, entry: &Entry) {
        self.rules.push(rule);
        let of_rule = || self.examples.iter().filter(|(other, _)| *other == rule).count();
        if self.examples.len() < MOST_EXAMPLES && of_rule() < EXAMPLES_PER_RULE {
            let digits = &mut itoa::Buffer::new();
            let texts = [diff.id_text(digits), diff.get(entry.before), diff.get(entry.after)];
            self.examples.push((rule, texts.map(excerpt)));
        }
    }

    /// Ends a row.
    #[inline]
    pub fn add(&mut self, key: Option<usize>, x: Word, sample: &Sample) {
        self.all.at(x).merge(sample);
        key.iter().for_each(|&key| self.by_key[key].at(x).merge(sample));
        if let Some(key) = key.or(self.plan.key.is_empty().then_some(0)) {
            self.close_ups.add(key, x, sample, &self.rules);
        }
    }

    /// `keys` is how many of them are shown.
    pub fn json(&self, changed: u64, keys: usize) -> Value {
        let (column, rule) = (&self.plan.columns[self.column], |rule: usize| &self.plan.rules[rule].name);
        let example = |(index, [id, before, after]): &(usize, [String; 3])| json!({ "rule": excerpt(rule(*index).as_bytes()), "id": id, "before": before, "after": after });
        let close_up = |CloseUp { rule: index, key, rows }: &CloseUp| {
            // Rows may come in any order, and several at one time.
            let mut buckets = Buckets::<Sample>::new(self.axis, rows.len());
            rows.iter().for_each(|(x, sample)| buckets.at(*x).merge(sample));
            json!({ "rule": excerpt(rule(*index).as_bytes()), "key": key, "series": self.series(&buckets) })
        };
        json!({
            "name": excerpt(column.name.as_bytes()),
            "type": column.ty.to_string(),
            "changed": changed,
            "all": self.series(&self.all),
            "byKey": self.by_key[..keys].iter().map(|buckets| self.series(buckets)).collect::<Value>(),
            "closeUps": self.close_ups.taken.iter().map(close_up).collect::<Value>(),
            "examples": self.examples.iter().map(example).collect::<Value>(),
        })
    }

    fn series(&self, buckets: &Buckets<Sample>) -> Value {
        let samples = buckets.iter().map(|(x, sample)| sample.json(self.axis.json(*x)));
        json!({ "width": self.axis.json(buckets.width()), "buckets": samples.collect::<Value>() })
    }
}
