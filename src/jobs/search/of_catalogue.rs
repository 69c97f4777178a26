//! A search among the faults of the catalogue.

use std::ops::Range;
use std::sync::OnceLock;

use super::Space;
use super::judge::{Hit, Judge};
use super::plan::{Changes, Plan};
use super::shrink::Shrinker;
use crate::error::Fault;
use crate::jobs::faults::{Fitted, Polluted, Row, Table};
use crate::pipeline::Failure;

/// Other faults are tried in place of those of a finding that has up to so many.
const MOST_REGROUPED: usize = 6;

pub struct Catalogue<'a> {
    table: &'a Table,
    faults: &'a [Fitted],
    plan: Plan<'a>,
    seed: u64,
    /// For each fault, whether the input cannot hold it, as a column of bytes cannot hold -999.
    is_refused: Vec<OnceLock<bool>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(table: &'a Table, faults: &'a [Fitted], seed: u64, is_for_score: bool) -> Self {
        let (plan, is_refused) = (Plan::new(table, faults, seed, is_for_score), vec![OnceLock::new(); faults.len()]);
        Self { table, faults, plan, seed, is_refused }
    }

    fn is_refused(&self, fault: usize) -> bool {
        let column = self.faults[fault].column.map(|at| &self.table.columns[at]).filter(|column| column.is_narrow);
        let fails = || column.is_some_and(|column| self.copy_of(vec![(fault, vec![column.filled[0]])]).is_none());
        *self.is_refused[fault].get_or_init(fails)
    }

    /// Those changes of a trial that the input can hold, and their copy.
    fn trial(&self, trial: usize) -> Option<(Changes, Polluted)> {
        let mut changes = self.plan.trial(trial);
        changes.retain(|(fault, _)| !self.is_refused(*fault));
        let copy = self.copy_of(changes.clone()).or_else(|| {
            changes.retain(|change| self.copy_of(vec![change.clone()]).is_some());
            self.copy_of(changes.clone())
        })?;
        Some((changes, copy))
    }

    fn scenario(&self, changes: Changes) -> String {
        let changes: Vec<_> = changes.into_iter().map(|(fault, rows)| (&self.faults[fault], rows)).collect();
        self.table.scenario(self.seed, &changes)
    }

    fn copy_of(&self, changes: Changes) -> Option<Polluted> {
        self.table.polluter.copy(self.scenario(changes)).ok()
    }

    /// Leaves out faults, then keys, then rows.
    fn reduce(&self, judge: &mut Judge<'_>, parts: &Changes, hit: Hit) -> Result<(Changes, Hit), Fault> {
        let cells = parts.iter().enumerate().flat_map(|(part, (_, rows))| rows.iter().map(move |&row| (part, row)));
        let gather = |cells: &[(usize, Row)]| -> Changes {
            let rules = cells.chunk_by(|a, b| a.0 == b.0);
            rules.map(|rule| (parts[rule[0].0].0, rule.iter().map(|(_, row)| *row).collect())).collect()
        };
        let (polluter, write) = (&self.table.polluter, &|cells: &[_]| self.scenario(gather(cells)));
        let mut shrinker = Shrinker { judge, polluter, write, changes: cells.collect(), hit, enough: 0 };
        shrinker.by(|(part, _)| *part)?;
        shrinker.by(|(_, row)| self.table.key_of(*row))?;
        shrinker.fully_by(|cell| *cell)?;
        Ok((gather(&shrinker.changes), shrinker.hit))
    }

    /// One fault may only serve to bring others together, as a lost row makes neighbours. So those are tried close by.
    fn with_fewer_faults(&self, judge: &mut Judge<'_>, least: (Changes, Hit)) -> Result<(Changes, Hit), Fault> {
        let mut faults: Vec<usize> = least.0.iter().map(|(fault, _)| *fault).collect();
        faults.dedup();
        if !(2..=MOST_REGROUPED).contains(&faults.len()) {
            return Ok(least);
        }
        let without = |left_out: &usize| {
            let changes = self.plan.crowd(&faults.iter().copied().filter(|it| it != left_out).collect::<Vec<_>>());
            Some((changes.clone(), self.copy_of(changes)?))
        };
        let Some((changes, hit)) = judge.first(faults.iter().filter_map(without))? else { return Ok(least) };
        let other = self.reduce(judge, &changes, hit)?;
        if other.1.copy.changes < least.1.copy.changes { self.with_fewer_faults(judge, other) } else { Ok(least) }
    }

    /// A null, or an earlier fault of the same kind, may do as well as the one that was found.
    fn with_plainest_faults(
        &self,
        judge: &mut Judge<'_>,
        (mut changes, mut hit): (Changes, Hit),
    ) -> Result<Hit, Fault> {
        for part in 0..changes.len().min(MOST_REGROUPED) {
            let found = &self.faults[changes[part].0];
            let is_plainer = |it: &Fitted| it.column == found.column && (it.kind == found.kind || it.def == "nulled");
            let in_its_place = |fault| {
                let mut changes = changes.clone();
                changes[part].0 = fault;
                Some((fault, self.copy_of(changes).filter(|copy| copy.changes <= hit.copy.changes)?))
            };
            let plainer = (0..changes[part].0).filter(|&fault| is_plainer(&self.faults[fault]));
            if let Some(plainest) = judge.first(plainer.filter_map(in_its_place))? {
                (changes[part].0, hit) = plainest;
            }
        }
        Ok(hit)
    }
}

impl Space for Catalogue<'_> {
    fn trials(&self, runs: usize) -> Range<usize> {
        0..runs.saturating_mul(10).saturating_add(self.plan.len())
    }

    fn copy(&self, trial: usize) -> Option<Polluted> {
        self.trial(trial).map(|(_, copy)| copy)
    }

    fn shrink(&self, judge: &mut Judge<'_>, trial: usize, hit: Hit) -> Result<Hit, Failure> {
        let Some((changes, _)) = self.trial(trial) else { return Ok(hit) };
        let least = self.reduce(judge, &changes, hit)?;
        // What follows only improves on a finding that is whole.
        let was_spent = judge.is_spent;
        let least = self.with_fewer_faults(judge, least)?;
        let hit = self.with_plainest_faults(judge, least)?;
        judge.is_spent = was_spent;
        Ok(hit)
    }
}
