//! Tells which copies meet the goal, within the allowed calls and with no call for a copy that it has seen.
//!
//! Copies run in waves, and the first in order counts. So a seed gives one finding however many run at a time.

use std::sync::Arc;

use foldhash::HashMap;

use super::Goal;
use super::goal::difference;
use crate::error::Fault;
use crate::io::bytes::was_aborted;
use crate::jobs::faults::{Digest, Outcome, Polluted, Runner};

/// After so many copies in a row that it has seen, no others are to be expected.
const MOST_REPEATS: usize = 200;

/// A copy that meets the goal.
pub struct Hit {
    pub copy: Polluted,
    pub outcome: Arc<Outcome>,
}

pub struct Judge<'a> {
    pub runner: Runner<'a>,
    goal: Goal,
    budget: usize,
    /// With its outcome, if it met the goal.
    seen: HashMap<Digest, Option<Arc<Outcome>>>,
    pub is_shrinking: bool,
    /// Whether a copy was left untried for want of calls.
    pub is_spent: bool,
    /// How many calls gave no score where one was wanted.
    pub unscored: usize,
    /// How many calls met the goal, and did not when they were repeated.
    pub unrepeated: usize,
}

impl<'a> Judge<'a> {
    /// Fails if the program varies on the clean input, which has the digest `clean`.
    pub fn new(mut runner: Runner<'a>, goal: Goal, budget: usize, clean: Digest) -> Result<Self, Fault> {
        goal.check(&runner.clean, runner.noun())?;
        if let Some(other) = &runner.repeat_clean(|outcome, clean| !goal.is_met(outcome, clean))? {
            let (noun, lines) = (runner.noun(), difference(&runner.clean, other));
            let fault = Fault::new(format!("{noun} gives different results on the clean input{lines}"));
            return Err(
                fault.help("leave times and other things that vary out of its output, sort it, and fix its seeds")
            );
        }
        let seen = [(clean, None)].into_iter().collect();
        Ok(Self { runner, goal, budget, seen, is_shrinking: false, is_spent: false, unscored: 0, unrepeated: 0 })
    }

    fn left(&self) -> usize {
        self.budget.saturating_sub(self.runner.calls())
    }

    /// How many different polluted copies it has seen.
    pub fn copies(&self) -> usize {
        self.seen.len() - 1
    }

    /// The first of these copies that meets the goal, with its label.
    pub fn first<T>(&mut self, mut copies: impl Iterator<Item = (T, Polluted)>) -> Result<Option<(T, Hit)>, Fault> {
        loop {
            // One call is kept for repeating a hit.
            let size = self.runner.jobs.min(self.left().saturating_sub(1)).max(1);
            let (mut wave, mut known, mut repeats) = (Vec::<(T, Polluted)>::new(), None, 0);
            while wave.len() < size && known.is_none() && repeats < MOST_REPEATS {
                let Some((label, copy)) = copies.next() else { break };
                match self.seen.get(&copy.digest) {
                    Some(Some(outcome)) => known = Some((label, Hit { copy, outcome: outcome.clone() })),
                    Some(None) => repeats += 1,
                    None if wave.iter().any(|(_, other)| other.digest == copy.digest) => repeats += 1,
                    None => {
                        wave.push((label, copy));
                        repeats = 0;
                    }
                }
            }
            if was_aborted() {
                return Err(Fault::new("interrupted"));
            }
            if wave.is_empty() {
                return Ok(known);
            }
            if self.left() == 0 {
                self.is_spent = true;
                return Ok(known);
            }
            if let Some(hit) = self.run(wave)?.or(known) {
                return Ok(Some(hit));
            }
        }
    }

    fn run<T>(&mut self, wave: Vec<(T, Polluted)>) -> Result<Option<(T, Hit)>, Fault> {
        let stage = if self.is_shrinking { "shrinking" } else { "searching" };
        self.runner.watcher.progress(stage, self.runner.calls(), self.budget);
        let copies: Vec<&Polluted> = wave.iter().map(|(_, copy)| copy).collect();
        let outcomes = self.runner.each(copies.into_iter(), |copy| self.runner.call(Some((0, copy))))?;
        // Calls may disturb each other, and a program may fail by chance.
        let needs_repeating = wave.len() > 1 || !self.is_shrinking;
        let mut first = None;
        for ((label, copy), mut outcome) in wave.into_iter().zip(outcomes) {
            if !self.goal.is_met(&outcome, &self.runner.clean) {
                self.unscored += usize::from(self.goal.lacks_score(&outcome));
                self.seen.insert(copy.digest, None);
                continue;
            }
            if first.is_some() {
                continue;
            }
            if needs_repeating && self.left() > 0 {
                outcome = self.runner.call(Some((0, &copy)))?;
            }
            let outcome = self.goal.is_met(&outcome, &self.runner.clean).then(|| Arc::new(outcome));
            self.seen.insert(copy.digest, outcome.clone());
            match outcome {
                Some(outcome) => first = Some((label, Hit { copy, outcome })),
                None => {
                    self.unrepeated += 1;
                    self.runner.go_one_by_one();
                }
            }
        }
        Ok(first)
    }
}
