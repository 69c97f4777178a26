//! The dependencies that earlier windows have shown.
//!
//! One is carried for as long as it has the support and the confidence over all windows since it was mined. So what
//! held by chance is dropped at once, and what has held for long goes on showing a new fault.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::apriori::{self, Found, Item, Rule};
use super::bits::Bits;
use super::counts::{Checks, Groups};
use crate::profile::cell::{self, Labels};
use crate::profile::figures::{Dependency, Mined, Violated};
use crate::table::{Column, NULL, Word};

/// In fewer rows, nearly anything seems to be a rule.
const FEWEST_ROWS: u64 = 20;

#[derive(Default)]
pub struct Dependencies(BTreeMap<Rule, Record>);

struct Record {
    shown: Dependency,
    rows: u64,
    checks: Checks,
}

impl Dependencies {
    /// A row is checked if it meets the conditions, and has a value where the conclusion names one.
    pub fn check(&mut self, columns: &[&[Word]], rows: u64, groups: &mut Groups) -> Vec<Violated> {
        let (mut violated, mut known) = (Vec::new(), HashMap::new());
        let mut rows_with = |(column, value): Item| {
            let find = || match value {
                NULL => Bits::of(columns[column], cell::is_value),
                _ => Bits::of(columns[column], |cell| cell == value),
            };
            known.entry((column, value)).or_insert_with(find).clone()
        };
        self.0.retain(|&Rule { given: (first, second), then }, record| {
            let given = [first].into_iter().chain(second);
            let checked = given.fold(rows_with((then.0, NULL)), |rows, item| rows.and(&rows_with(item)));
            let passed = checked.and(&rows_with(then));
            let check = |rows: std::ops::Range<usize>| {
                let all = checked.count_in(rows.clone());
                Checks { all, failed: all - passed.count_in(rows) }
            };
            let checks = groups.count(|counts| &mut counts.consistency, check);
            if checks.failed > 0 {
                violated.push(Violated {
                    dependency: record.shown.clone(),
                    checks: checks.all,
                    violations: checks.failed,
                });
            }
            record.rows += rows;
            record.checks += checks;
            let passed = record.checks.passed();
            apriori::is_frequent(passed, record.rows) && apriori::is_confident(passed, record.checks.all)
        });
        violated
    }

    pub fn mine(&mut self, cells: &[&[Word]], rows: u64, columns: &[Column], labels: &Labels) -> Vec<Mined> {
        let entry = |(at, cell): Item| (columns[at].name.clone(), cell::value(columns[at].ty, cell, labels));
        let carry = |Found { rule, applies, holds }| {
            let record = self.0.entry(rule).or_insert_with(|| {
                let given = [rule.given.0].into_iter().chain(rule.given.1).map(entry).collect();
                let shown = Dependency { given, then: [entry(rule.then)].into_iter().collect() };
                Record { shown, rows, checks: Checks { all: applies, failed: applies - holds } }
            });
            let (support, confidence) = (holds as f64 / rows as f64, holds as f64 / applies as f64);
            Mined { dependency: record.shown.clone(), support, confidence }
        };
        if rows < FEWEST_ROWS { Vec::new() } else { apriori::mine(cells, rows).into_iter().map(carry).collect() }
    }
}
