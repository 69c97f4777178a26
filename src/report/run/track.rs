//! What one chart follows: a column, or what happens to whole rows.

use super::budget::MOST_COLUMNS;
use super::sample::Sample;
use crate::compiler::plan::{Effect, Plan};
use crate::data::table::{NULL, Type, Word, float};
use crate::data::time::SECOND;
use crate::engine::Batch;
use crate::engine::pollute::{Shape, Touched};

const HITS_TUPLES: [Effect; 5] = [Effect::Drop, Effect::Duplicate, Effect::Delay, Effect::Hold, Effect::CutLine];

pub struct Track<'a> {
    plan: &'a Plan,
    pub column: Option<usize>,
    /// The first rules that have changed it, as many as a sample can name.
    pub rules: Vec<usize>,
}

impl<'a> Track<'a> {
    /// The columns that rules can change, and then the whole rows.
    pub fn all(plan: &'a Plan) -> Vec<Self> {
        let rows = plan.has(|effect| HITS_TUPLES.contains(&effect)).then_some(None);
        let columns = plan.edited().into_iter().take(MOST_COLUMNS).map(Some).chain(rows);
        columns.map(|column| Self { plan, column, rules: Vec::new() }).collect()
    }

    /// Whether the episodes of a statement with this effect bear on it.
    pub fn is_hit_by(&self, effect: Effect) -> bool {
        HITS_TUPLES.contains(&effect) || (self.column.is_some() && effect.column() == self.column)
    }

    /// A rule as [`Sample::rules`] has it.
    pub fn bit_of(&mut self, rule: usize) -> u32 {
        if self.rules.len() < Sample::MOST_RULES && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        self.rules.iter().position(|&other| other == rule).map_or(0, |bit| 1 << bit)
    }

    #[inline]
    pub fn clean(&self, batch: &Batch, row: usize) -> f64 {
        let word = self.clean_word(batch, row);
        self.height(word, word)
    }

    pub fn polluted(&self, batch: &Batch, row: usize, cell: &Touched) -> f64 {
        if cell.shape == Shape::Absent { f64::NAN } else { self.height(cell.value, self.clean_word(batch, row)) }
    }

    #[inline]
    fn clean_word(&self, batch: &Batch, row: usize) -> Word {
        let Some(column) = self.column else { return NULL };
        self.plan.value_input[column].map_or(self.plan.columns[column].ty.null(), |input| batch.inputs[input][row])
    }

    /// Where a value is plotted; NaN if nowhere. Times against time would be a diagonal, so their shift is shown.
    #[inline]
    fn height(&self, value: Word, clean: Word) -> f64 {
        match self.column.map(|column| self.plan.columns[column].ty) {
            Some(Type::Float) => float(value),
            Some(Type::Int | Type::Bool) if value != NULL => value as f64,
            Some(Type::Time) if value != NULL && clean != NULL => value.saturating_sub(clean) as f64 / SECOND as f64,
            _ => f64::NAN,
        }
    }
}
