//! How much each rule of a run changed.

use std::collections::BTreeMap;

use crate::compiler::plan::{Effect, Plan};
use crate::compiler::syntax::column_source;
use crate::data::table::{Resolution, Type};
use crate::data::text::quote;
use crate::runtime::Counts;

pub struct RuleEffect {
    /// Among the plan's rules.
    pub index: usize,
    pub name: String,
    pub error: &'static str,
    pub records: u64,
    /// Its columns, each with the changes that rounding undid there.
    undone: BTreeMap<usize, u64>,
    /// Whether it takes rows away or adds some.
    changes_volume: bool,
    /// The cells of its columns that the input lacks, as its arrays are shorter.
    absent: u64,
}

impl RuleEffect {
    /// Of the rules that the plan runs. `records` are counted by rule, and `undone` by action.
    pub fn all(plan: &Plan, records: &[u64], undone: &Counts) -> Vec<Self> {
        let mut effects = BTreeMap::new();
        for (index, action) in plan.actions.iter().enumerate().filter(|(_, action)| plan.labels(action).is_some()) {
            let rule = &plan.rules[action.subject];
            let effect = effects.entry(action.subject).or_insert_with(|| Self {
                index: action.subject,
                name: rule.name.clone(),
                error: rule.error,
                records: records[action.subject],
                undone: BTreeMap::new(),
                changes_volume: matches!(action.effect, Effect::Drop | Effect::Duplicate),
                absent: 0,
            });
            if let Effect::Edit { column, .. } = action.effect {
                *effect.undone.entry(column).or_default() += undone.get(index);
            }
        }
        effects.into_values().collect()
    }

    /// Takes the count of absent cells for some columns.
    pub fn leave_out(&mut self, absent: &BTreeMap<usize, u64>) {
        self.absent = self.undone.keys().filter_map(|column| absent.get(column)).sum();
    }

    /// What its records are a share of, and their noun: the output's cells in its columns, or rows.
    pub fn whole(&self, rows_in: u64, rows_out: u64) -> (u64, &'static str) {
        match self.undone.len() as u64 {
            0 => (if self.changes_volume { rows_in } else { rows_out }, "rows"),
            columns => {
                let absent = u128::from(self.absent) * u128::from(rows_out) / u128::from(rows_in.max(1));
                ((columns * rows_out).saturating_sub(absent as u64), "cells")
            }
        }
    }

    /// The share of its changes that rounding undid, if that is most of them.
    pub fn undone_share(&self) -> Option<f64> {
        let undone: u64 = self.undone.values().sum();
        (undone > self.records).then(|| undone as f64 / (undone + self.records) as f64)
    }

    /// What to declare, if rounding undid most of its changes.
    pub(super) fn rounding_advice(&self, plan: &Plan) -> Option<String> {
        let share = 100.0 * self.undone_share()?;
        let (&worst, _) = self.undone.iter().max_by_key(|(_, undone)| **undone)?;
        let column = &plan.columns[worst];
        let (name, rule) = (quote(&column.name), quote(&self.name));
        let problem = format!("rounding to the resolution of {name} undid {share:.0}% of the changes of {rule}");
        if column.ty == Type::Time {
            return Some(format!("{problem}; make them larger than the step in which its stamps count"));
        }
        let decimals = match column.resolution {
            Resolution::Decimals(decimals) => Some(decimals),
            Resolution::Unlimited => column.decimals.or(Some(0)),
            Resolution::OfCell | Resolution::Significant(_) => None,
        };
        let source = column_source(&column.name);
        let finer = decimals.filter(|&decimals| decimals <= 12).map(|decimals| format!("({})", decimals + 2));
        Some(format!(
            "{problem}; make them larger, or declare \
             `schema {{ {source}: float{} }}`, whose digits will then show which cells changed",
            finer.unwrap_or_default()
        ))
    }
}
