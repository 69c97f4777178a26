//! A search among what the user's scenario gives under one seed after another.

use std::ops::Range;

use super::Space;
use super::judge::{Hit, Judge};
use super::replay::{self, Change, Recorder, Rule};
use super::shrink::Shrinker;
use crate::data::time::{DAY, HOUR, MINUTE, SECOND};
use crate::jobs::faults::{Polluted, Polluter, Row, Scenario, condition};
use crate::pipeline::Failure;

/// A rule for each change is quick to run up to the first count, and still worth reading up to the second.
const FEW_CHANGES: u64 = 128;
const MOST_REPLAYED: u64 = 2000;
/// Durations are made rounder in a finding of up to so many changes.
const MOST_ROUNDED: usize = 32;

pub struct Seeds<'a> {
    pub scenario: Scenario<'a>,
    pub polluter: &'a Polluter,
    pub first: u64,
}

impl Seeds<'_> {
    pub fn source(&self, trial: usize, condition: &str) -> String {
        self.scenario.within(self.first.wrapping_add(trial as u64), condition)
    }

    /// Keeps the scenario to fewer rows, until it makes only `enough` changes.
    fn narrow(
        &self,
        judge: &mut Judge<'_>,
        trial: usize,
        from: (Vec<Row>, Hit),
        enough: u64,
    ) -> Result<(Vec<Row>, Hit), Failure> {
        let position = if self.scenario.has_id() { "@row" } else { "@id" };
        let write = |rows: &[Row]| self.source(trial, &condition(rows, position));
        let mut shrinker =
            Shrinker { judge, polluter: self.polluter, write: &write, changes: from.0, hit: from.1, enough };
        shrinker.by(|row| *row)?;
        Ok((shrinker.changes, shrinker.hit))
    }

    fn replay_source(&self, changes: &[Change]) -> String {
        format!("{}\n{}", self.scenario.declarations(), replay::statements(changes))
    }

    /// Nothing if the changes, made one by one, do not meet the goal.
    fn replay(&self, judge: &mut Judge<'_>, hit: &Hit) -> Result<Option<Hit>, Failure> {
        let changes = self.polluter.inspect(&hit.copy.scenario, Recorder::new)?.changes;
        let copy = self.polluter.copy(self.replay_source(&changes)).ok();
        let Some(((), hit)) = judge.first(copy.into_iter().map(|copy| ((), copy)))? else { return Ok(None) };
        let write = |changes: &[Change]| self.replay_source(changes);
        let mut shrinker = Shrinker { judge, polluter: self.polluter, write: &write, changes, hit, enough: 0 };
        // Whole episodes come first, so that what is left is a part of one that meets the goal as the scenario made it.
        shrinker.fully_by(|change| change.episode.ok_or(change.row))?;
        shrinker.fully_by(|change| change.row)?;
        shrinker.by(|change| (change.row, change.cause))?;
        Ok(Some(self.with_round_durations(shrinker.changes, shrinker.hit)))
    }

    /// Takes the roundest that give the same bytes, which needs no call.
    fn with_round_durations(&self, mut changes: Vec<Change>, mut hit: Hit) -> Hit {
        for at in 0..if changes.len() <= MOST_ROUNDED { changes.len() } else { 0 } {
            let Rule::Timed(start, exact) = changes[at].rule.clone() else { continue };
            let rounder = [DAY, HOUR, MINUTE, SECOND].map(|unit| exact - exact % unit);
            for duration in rounder.into_iter().filter(|&duration| duration > 0).chain([exact]) {
                changes[at].rule = Rule::Timed(start.clone(), duration);
                let copy = self.polluter.copy(self.replay_source(&changes)).ok();
                if let Some(copy) = copy.filter(|copy| copy.digest == hit.copy.digest) {
                    hit.copy = copy;
                    break;
                }
            }
        }
        hit
    }
}

impl Space for Seeds<'_> {
    fn trials(&self, runs: usize) -> Range<usize> {
        0..runs.saturating_mul(200)
    }

    fn copy(&self, trial: usize) -> Option<Polluted> {
        self.polluter.copy(self.source(trial, "true")).ok()
    }

    fn shrink(&self, judge: &mut Judge<'_>, trial: usize, hit: Hit) -> Result<Hit, Failure> {
        let (rows, hit) = self.narrow(judge, trial, ((1..=self.polluter.rows as Row).collect(), hit), FEW_CHANGES)?;
        let replayed = if hit.copy.changes <= MOST_REPLAYED { self.replay(judge, &hit)? } else { None };
        replayed.map_or_else(|| Ok(self.narrow(judge, trial, (rows, hit), 1)?.1), Ok)
    }
}
