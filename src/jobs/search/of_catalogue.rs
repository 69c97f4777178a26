//! A search among the faults of the catalogue.

use std::cell::RefCell;
use std::ops::Range;

use super::Space;
use super::judge::{Hit, Judge};
use super::plan::Plan;
use super::shrink::Shrinker;
use crate::jobs::faults::{Fitted, Polluted, Row, Table};
use crate::pipeline::Failure;

pub struct Catalogue<'a> {
    table: &'a Table,
    faults: &'a [Fitted],
    plan: Plan<'a>,
    seed: u64,
    /// For each fault, whether the input cannot hold it, as a column of bytes cannot hold -999.
    is_refused: RefCell<Vec<bool>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(table: &'a Table, faults: &'a [Fitted], seed: u64, is_for_score: bool) -> Self {
        let (plan, is_refused) = (Plan::new(table, faults, seed, is_for_score), vec![false; faults.len()].into());
        Self { table, faults, plan, seed, is_refused }
    }

    fn changes(&self, trial: usize) -> Vec<(usize, Vec<Row>)> {
        let mut changes = self.plan.trial(trial);
        changes.retain(|(fault, _)| !self.is_refused.borrow()[*fault]);
        changes
    }

    fn scenario(&self, changes: Vec<(usize, Vec<Row>)>) -> String {
        let changes: Vec<_> = changes.into_iter().map(|(fault, rows)| (&self.faults[fault], rows)).collect();
        self.table.scenario(self.seed, &changes)
    }
}

impl Space for Catalogue<'_> {
    fn trials(&self, runs: usize) -> Range<usize> {
        0..runs.saturating_mul(10).saturating_add(self.plan.len())
    }

    fn copy(&self, trial: usize) -> Option<Polluted> {
        let copy = |changes| self.table.polluter.copy(self.scenario(changes)).ok();
        copy(self.changes(trial)).or_else(|| {
            for change in self.changes(trial) {
                let fault = change.0;
                let is_refused = copy(vec![change]).is_none();
                self.is_refused.borrow_mut()[fault] |= is_refused;
            }
            copy(self.changes(trial))
        })
    }

    fn shrink(&self, judge: &mut Judge<'_>, trial: usize, hit: Hit) -> Result<Hit, Failure> {
        let parts = self.changes(trial);
        let changes = parts.iter().enumerate().flat_map(|(part, (_, rows))| rows.iter().map(move |&row| (part, row)));
        let write = |changes: &[(usize, Row)]| {
            let rules = changes.chunk_by(|a, b| a.0 == b.0);
            self.scenario(rules.map(|rule| (parts[rule[0].0].0, rule.iter().map(|(_, row)| *row).collect())).collect())
        };
        let polluter = &self.table.polluter;
        let mut shrinker = Shrinker { judge, polluter, write: &write, changes: changes.collect(), hit, enough: 0 };
        shrinker.by(|(part, _)| *part)?;
        shrinker.by(|(_, row)| self.table.key_of(*row))?;
        shrinker.fully_by(|change| *change)?;
        let Shrinker { changes, hit, .. } = shrinker;
        if changes.iter().any(|(part, _)| *part != changes[0].0) {
            return Ok(hit);
        }
        // A plainer fault of the same kind may do as well, as a null may for `N/A`.
        let (found, rows) = (parts[changes[0].0].0, changes.iter().map(|(_, row)| *row).collect::<Vec<_>>());
        let place = |fault: usize| (self.faults[fault].column, self.faults[fault].kind);
        let plainer = (0..found).filter(|&fault| place(fault) == place(found));
        let copies = plainer.filter_map(|fault| polluter.copy(self.scenario(vec![(fault, rows.clone())])).ok());
        let (was_spent, most) = (judge.is_spent, hit.copy.changes);
        let plainest = judge.first(copies.filter(|copy| copy.changes <= most).map(|copy| ((), copy)))?;
        judge.is_spent = was_spent;
        Ok(plainest.map_or(hit, |((), plainest)| plainest))
    }
}
