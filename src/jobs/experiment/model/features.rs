//! A column as numbers for a model. All that shapes them is taken from the training rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Feature, is_constant};
use crate::compiler::program::recipe::Model;
use crate::data::table::Type;
use crate::engine::repair::Row;
use crate::runtime::moments;

/// Sums of the squares of such numbers stay finite.
const GREATEST: f64 = 1e100;
/// For one column. Its rarer texts are 0 in all of them.
const MOST_INDICATORS: usize = 32;

/// The training rows and the test rows.
pub type Parts<'a> = [&'a [&'a Row]; 2];

/// The value of a cell that is no text; NaN if it is null.
pub fn number(row: &Row, column: usize, ty: Type) -> f64 {
    row.number(column, ty).clamp(-GREATEST, GREATEST)
}

pub fn text(row: &Row, column: usize) -> Option<&[u8]> {
    (!Type::Text.is_null(row.word(column))).then(|| row.spelling(row.cell(column)))
}

pub fn encode(column: usize, ty: Type, model: Model, parts: Parts<'_>) -> Vec<Feature> {
    let is_knn = matches!(model, Model::Knn { .. });
    if ty != Type::Text {
        let feature = Feature::new(parts, |row| number(row, column, ty));
        return feature.map(|feature| if is_knn { feature.standardised() } else { feature }).into_iter().collect();
    }
    if !is_knn {
        let categories: Vec<_> = counts(parts[0], column).into_keys().collect();
        let code = |text: &[u8]| categories.binary_search(&text).ok();
        let code = |row| text(row, column).and_then(code).map_or(f64::NAN, |code| code as f64);
        return Feature::new(parts, code).into_iter().collect();
    }
    let indicator = |category: &[u8]| {
        Feature::new(parts, |row| text(row, column).map_or(f64::NAN, |text| f64::from(text == category)))
    };
    frequent_texts(parts[0], column).into_iter().filter_map(indicator).collect()
}

fn counts<'a>(rows: &[&'a Row], column: usize) -> BTreeMap<&'a [u8], usize> {
    let mut counts = BTreeMap::new();
    rows.iter().filter_map(|row| text(row, column)).for_each(|text| *counts.entry(text).or_insert(0) += 1);
    counts
}

/// Those that get an indicator, the most frequent first.
pub fn frequent_texts<'a>(rows: &[&'a Row], column: usize) -> Vec<&'a [u8]> {
    let mut categories: Vec<_> = counts(rows, column).into_iter().collect();
    categories.sort_by_key(|&(_, count)| Reverse(count));
    categories.into_iter().take(MOST_INDICATORS).map(|(text, _)| text).collect()
}

impl Feature {
    /// A NaN reads as the mean. There is no feature if the training rows are all alike.
    fn new<'a>(parts: Parts<'a>, value: impl Fn(&'a Row) -> f64) -> Option<Self> {
        let [training, test] = parts.map(|rows| rows.iter().map(|row| value(row)).collect::<Vec<_>>());
        let mean = moments(training.iter().copied()).mean();
        let feature = Self { training, test }.mapped(|value| if value.is_nan() { mean } else { value });
        (!mean.is_nan() && !is_constant(&feature.training)).then_some(feature)
    }

    /// By the deviation of the population, as in scikit-learn.
    fn standardised(self) -> Self {
        let (moments, count) = (moments(self.training.iter().copied()), self.training.len() as f64);
        let deviation = (moments.std() * ((count - 1.0) / count).sqrt()).max(f64::MIN_POSITIVE);
        self.mapped(|value| ((value - moments.mean()) / deviation).clamp(-GREATEST, GREATEST))
    }

    fn mapped(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.training.iter_mut().chain(&mut self.test).for_each(|value| *value = change(*value));
        self
    }
}
