//! The figures of one closed window.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::apriori;
use super::buffer::{Buffer, Row};
use super::counts::{Checks, Counts, Groups};
use super::dependencies::{Dependencies, Sample};
use super::fences::Fences;
use crate::data::role::Role;
use crate::data::table::{Column, NULL, Word};
use crate::jobs::profile::cell::{self, INVALID};
use crate::jobs::profile::figures::{Coverage, KeyFigures, RuleChecks, WindowColumn, WorstColumn};
use crate::jobs::profile::setup::Setup;
use crate::jobs::profile::{Quality, Window};

/// So many keys have fences of their own. Later ones share one set.
const MOST_KEYS: usize = 1000;

/// The columns of a window with so many cells are worth handing to other threads.
const PARALLEL_CELLS: usize = 2000;

/// What is carried from window to window.
#[derive(Default, Serialize, Deserialize)]
pub struct Scorer {
    windows: u64,
    /// By column, then by key.
    fences: Vec<Vec<Fences>>,
    dependencies: Dependencies,
    total: Counts,
}

impl Scorer {
    pub fn quality(&self) -> Quality {
        self.total.quality()
    }

    /// The rows from `fresh` on were in no earlier window. The window's bounds are left to the caller.
    pub fn window(&mut self, setup: &Setup, buffer: &Buffer, rows: Range<usize>, fresh: usize) -> Window {
        self.fences.resize_with(setup.columns().len(), Vec::new);
        let mut groups = Groups::of(&buffer.rows[rows.clone()]);
        let cells: Vec<_> = buffer.cells.iter().map(|cells| &cells[rows.clone()]).collect();
        let (tuples, seen) = (&buffer.rows[rows.clone()], fresh - rows.start);
        let good_rows = groups.total().volume;
        let judge = |(at, fences): (usize, &mut Vec<Fences>)| {
            let (column, cells) = (&setup.columns()[at], cells[at]);
            let role = learn(column, &cells[seen..], &tuples[seen..], fences, &groups);
            (role, apriori::frequent(at, cells, good_rows), ColumnChecks::of(column, cells, tuples, fences, &groups))
        };
        let judged: Vec<_> = match setup.pool.as_ref().filter(|_| rows.len() * cells.len() >= PARALLEL_CELLS) {
            Some(pool) => pool.install(|| self.fences.par_iter_mut().enumerate().with_max_len(1).map(judge).collect()),
            None => self.fences.iter_mut().enumerate().map(judge).collect(),
        };
        let (roles, items, checks): (Vec<_>, Vec<_>, Vec<_>) = judged.into_iter().collect();
        let worst_columns = worst_columns(&checks, groups.keys.len());
        let columns =
            setup.columns().iter().zip(checks).map(|(column, checks)| checks.count(column, &mut groups)).collect();
        let rule = |(rule, verdicts): (&String, &Vec<Option<bool>>)| {
            let verdicts = &verdicts[rows.clone()];
            let checks = groups
                .count(|counts| &mut counts.consistency, groups.tally(|rows| tested(&verdicts[rows], |&one| one)));
            RuleChecks { rule: rule.clone(), checks: checks.all, violations: checks.failed }
        };
        let rules = setup.rules.iter().zip(&buffer.verdicts).map(rule).collect();
        let violated = self.dependencies.check(&cells, good_rows, &mut groups);
        let fresh_share = (rows.end - fresh) as f64 / rows.len() as f64;
        let sample = Sample { cells: &cells, roles: &roles, items: &items.concat(), rows: good_rows, fresh_share };
        let dependencies = self.dependencies.mine(&sample, setup.columns(), &buffer.labels);

        let (counts, timed) = (groups.total(), |count: u64| setup.has_time.then_some(count));
        let key = |((key, counts), worst_columns): (&(u32, Counts), _)| KeyFigures {
            key: buffer.keys[*key as usize].clone(),
            volume: counts.volume,
            gaps: timed(counts.gaps),
            missing_rows: timed(counts.missing_rows),
            quality: counts.quality(),
            worst_columns,
        };
        let has_key = !setup.machine.plan.key.is_empty();
        self.total += counts;
        self.windows += 1;
        Window {
            index: self.windows - 1,
            first_row: buffer.forgotten + rows.start as u64 + 1,
            last_row: buffer.forgotten + rows.end as u64,
            start: None,
            end: None,
            partial: false,
            volume: rows.len() as u64,
            bad_rows: rows.len() as u64 - good_rows,
            gaps: timed(counts.gaps),
            missing_rows: timed(counts.missing_rows),
            quality: counts.quality(),
            columns,
            rules,
            dependencies,
            violated,
            keys: groups.keys.iter().zip(worst_columns).filter(|_| has_key).map(key).collect(),
            coverage: Coverage::default(),
            is_restored: false,
        }
    }
}

#[inline]
fn tested<T>(items: &[T], test: impl Fn(&T) -> Option<bool>) -> Checks {
    let mut checks = Checks::default();
    items.iter().for_each(|item| checks.note(test(item)));
    checks
}

fn place_of(key: u32) -> usize {
    (key as usize).min(MOST_KEYS)
}

/// Takes the cells that are new, and gives the column's role in the window's first key.
fn learn(column: &Column, cells: &[Word], rows: &[Row], fences: &mut Vec<Fences>, groups: &Groups) -> Role {
    let places = || groups.keys.iter().map(|&(key, _)| place_of(key));
    let Some(last) = places().max().filter(|_| column.ty.is_number()) else { return Role::of(column, []) };
    fences.resize_with(fences.len().max(last + 1), || Fences::new(column));
    for (&cell, row) in cells.iter().zip(rows).filter(|(_, row)| !row.is_bad) {
        fences[place_of(row.key)].add(cell);
    }
    places().for_each(|place| fences[place].refresh());
    fences[place_of(groups.keys[0].0)].role()
}

/// For each key, in completeness and in accuracy.
fn worst_columns(columns: &[ColumnChecks], keys: usize) -> Vec<[WorstColumn; 2]> {
    let mut worst = vec![[WorstColumn::default(); 2]; keys];
    for (index, column) in columns.iter().enumerate() {
        for (key, [completeness, accuracy]) in worst.iter_mut().enumerate() {
            completeness.note(index, column.completeness[key].failed);
            accuracy.note(index, column.accuracy[key].failed);
        }
    }
    worst
}

/// Those of one column, key by key.
struct ColumnChecks {
    completeness: Vec<Checks>,
    accuracy: Vec<Checks>,
    mean: Option<f64>,
}

impl ColumnChecks {
    fn of(column: &Column, cells: &[Word], tuples: &[Row], fences: &[Fences], groups: &Groups) -> Self {
        let ty = column.ty;
        let completeness = groups.tally(|rows| tested(&cells[rows], |&cell| Some(cell != NULL)));
        let accuracy = groups.tally(|rows| {
            let range = fences.get(place_of(tuples[rows.start].key)).map(Fences::range);
            tested(&cells[rows], |&cell| match cell {
                NULL => None,
                INVALID => Some(false),
                _ => range.as_ref().map(|range| range.contains(&cell::number(ty, cell))),
            })
        });
        let numbers = cells.iter().filter(|&&cell| ty.is_number() && cell::is_value(cell));
        let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), &cell| (sum + cell::number(ty, cell), count + 1.0));
        Self { completeness, accuracy, mean: Some(sum / count).filter(|mean: &f64| mean.is_finite()) }
    }

    fn count(self, column: &Column, groups: &mut Groups) -> WindowColumn {
        WindowColumn {
            name: column.name.clone(),
            completeness: groups.count(|counts| &mut counts.completeness, self.completeness).share(),
            accuracy: groups.count(|counts| &mut counts.accuracy, self.accuracy).share(),
            mean: self.mean,
        }
    }
}
