//! Guards, episodes and runs: when a statement fires, and since when.

use super::Lower;
use super::scope::{Firing, Period};
use crate::compiler::ir::{Builder, Memo, Primitive, Val};
use crate::compiler::plan::{Effect, Part};
use crate::compiler::program::{Episode, Guard};
use crate::data::table::Type;

/// The verdict of a guard on this tuple.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    /// A plain bool.
    pub open: Val,
    pub episode: Option<Period>,
}

/// What a key remembers of an episode. `start` is null while none is on.
#[derive(Clone, Copy)]
struct Memos {
    start: Memo,
    start_time: Memo,
    /// The time at which it ends, or how many more tuples it takes.
    limit: Memo,
}

impl<'a> Lower<'a> {
    pub(super) fn gate(&mut self, guard: Option<&'a Guard>) -> Gate {
        let Some(guard) = guard else { return Gate { open: Val::TRUE, episode: None } };
        let Some(episode) = &guard.episode else { return Gate { open: self.holds(&guard.condition), episode: None } };
        let memos = self.as_part(Part::Episode, |b| Memos {
            start: b.memo(Type::Int),
            start_time: b.memo(Type::Time),
            limit: b.memo(Type::Int),
        });
        let now = self.time_if_needed();
        let takes_part = if matches!(episode, Episode::For(_)) { self.is_present(now) } else { Val::TRUE };
        let (open, starts) = (self.variable(Val::FALSE), self.variable(Val::FALSE));
        self.when(takes_part, |b| {
            let start = b.recall(memos.start);
            let was_on = b.is_present(start);
            b.when(was_on, |b| {
                let goes_on = b.goes_on(episode, memos, now);
                let end = |b: &mut Self| b.remember(memos.start, Val::null(Type::Int));
                Builder::branch(b, goes_on, |b| b.assign(open, Val::TRUE), end);
            });
            let on = b.get(open).present();
            let off = b.not(on);
            b.when(off, |b| {
                let holds = b.holds(&guard.condition);
                b.when(holds, |b| {
                    let started = b.start(episode, memos, now);
                    b.assign(open, started);
                    b.assign(starts, started);
                });
            });
        });
        let starts = self.get(starts).present();
        Gate { open: self.get(open).present(), episode: Some(self.period(episode, memos, starts)) }
    }

    fn time_if_needed(&mut self) -> Val {
        if self.program.needs_time { self.time() } else { Val::null(Type::Time) }
    }

    fn period(&mut self, episode: &Episode, memos: Memos, starts: Val) -> Period {
        let (start, start_time) = (self.recall(memos.start).present(), self.recall(memos.start_time));
        Period { starts, start, start_time, end_time: matches!(episode, Episode::For(_)).then_some(memos.limit) }
    }

    fn goes_on(&mut self, episode: &'a Episode, memos: Memos, now: Val) -> Val {
        let (period, limit) = (self.period(episode, memos, Val::FALSE), self.recall(memos.limit));
        match episode {
            Episode::For(_) => {
                let (begun, not_over) = (self.at_most(period.start_time, now), self.less(now, limit));
                self.both(begun, not_over)
            }
            Episode::Rows(_) => {
                let left = self.raw(Primitive::Subtract, limit, Val::int(1));
                self.remember(memos.limit, left);
                self.less(Val::ZERO, left)
            }
            Episode::Until(condition) => {
                // The episode's first tuple is not asked whether it ends.
                self.firings.push(Firing { unseen_rows: 1, ..Firing::new(self.depth(), Some(period), false) });
                let ends = self.holds(condition);
                self.firings.pop();
                self.not(ends)
            }
        }
    }

    /// Starts an episode unless its length is null or not above zero, and tells whether it did.
    fn start(&mut self, episode: &'a Episode, memos: Memos, now: Val) -> Val {
        let length = match episode {
            Episode::For(length) | Episode::Rows(length) => self.expr(length),
            Episode::Until(_) => Val::int(1),
        };
        let lasts = self.less(Val::constant(length.ty, 0), length);
        self.when(lasts, |b| {
            let (position, end) = (b.position(), b.raw(Primitive::CheckedAdd, now, length).or_null(true));
            let limit = if matches!(episode, Episode::For(_)) { b.or_else(end, Val::int(i64::MAX)) } else { length };
            b.remember(memos.start, position);
            b.remember(memos.start_time, now);
            b.remember(memos.limit, limit);
        });
        lasts
    }

    /// Runs `fire` where the gate is open, and `otherwise` where not.
    pub(super) fn guarded(
        &mut self,
        gate: Gate,
        is_rule: bool,
        fire: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let fire = |b: &mut Self| {
            let (labelled, index) = (gate.episode.filter(|_| b.options.label_episodes), b.plan.episodes.len());
            if let Some(episode) = labelled {
                b.plan.episodes.push(b.place.statement.to_owned());
                b.plan.episode_actions.push(b.plan.actions.len()..b.plan.actions.len());
                b.report(Effect::Episode, index, [episode.start, Val::ZERO]);
            }
            b.firings.push(Firing::new(b.depth(), gate.episode, is_rule));
            fire(b);
            b.firings.pop();
            if labelled.is_some() {
                b.plan.episode_actions[index].end = b.plan.actions.len();
            }
        };
        Builder::branch(self, gate.open, fire, otherwise);
    }

    /// Writes steps that run whenever the rule in hand fires, whether or not it goes on to change a cell.
    pub fn on_firing<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.firings.last().expect("a rule is firing").depth;
        Builder::hoist(self, depth, write)
    }

    /// The run of the rule in hand.
    pub fn run(&mut self) -> Period {
        if let Some(run) = self.firings.last().and_then(|firing| firing.run) {
            return run;
        }
        let run = self.on_firing(|b| {
            let (count, now) = (b.tuples_in_lane(), b.time_if_needed());
            let [last_fired, start, start_time] = [Type::Int, Type::Int, Type::Time].map(|ty| b.memo(ty));
            let last = b.exchange(last_fired, count);
            let gap = b.raw(Primitive::Subtract, count, last);
            let mut starts = b.raw(Primitive::NotEqual, gap, Val::int(1));
            for index in 0..b.firings.len() {
                starts = b.firings[index].episode.map_or(starts, |episode| b.either(starts, episode.starts));
            }
            let [start, start_time] = [(start, b.position()), (start_time, now)].map(|(memo, own)| {
                let before = b.recall(memo);
                let before = b.or_else(before, own);
                let first = b.select(starts, own, before);
                b.remember(memo, first);
                first
            });
            Period { starts, start, start_time, end_time: None }
        });
        self.firings.last_mut().expect("a rule is firing").run = Some(run);
        run
    }

    /// The time at which the first of the episodes around the rule in hand ends; null if none has a duration.
    pub fn end_of_episodes(&mut self) -> Val {
        let ends: Vec<_> = self.firings.iter().filter_map(|firing| firing.episode?.end_time).collect();
        let ends: Vec<_> = ends.into_iter().map(|end| self.recall(end).present()).collect();
        ends.into_iter().reduce(|first, other| self.min(first, other)).unwrap_or(Val::null(Type::Int))
    }

    /// What `@elapsed` counts from: the nearest episode or, with none, the rule's run.
    fn elapsed_period(&mut self) -> Option<Period> {
        let episode = self.firings.iter().rev().find_map(|firing| firing.episode);
        episode.or_else(|| self.firings.last()?.is_rule.then(|| self.run()))
    }

    pub fn elapsed(&mut self) -> Val {
        let (now, since) = (self.time(), self.elapsed_period());
        self.subtract(now, since.map_or(Val::null(Type::Time), |since| since.start_time))
    }

    /// How many tuples the period of `@elapsed` has had before this one.
    pub fn elapsed_rows(&mut self) -> Val {
        let Some(period) = self.elapsed_period() else { return Val::null(Type::Int) };
        let at = self.firings.iter().rposition(|firing| firing.episode.is_some()).unwrap_or(self.firings.len() - 1);
        let Firing { depth, unseen_rows, elapsed_rows, .. } = self.firings[at];
        // Counted where the statement fires, so that the conditions further in hide no tuple.
        let rows = elapsed_rows.unwrap_or_else(|| {
            Builder::hoist(self, depth, |b| {
                let (memo, restarts) = (b.memo_from(Type::Int, 0), b.changed(period.start));
                let before = b.recall(memo).present();
                let next = b.raw(Primitive::Add, before, Val::int(1));
                let rows = b.select(restarts, Val::int(unseen_rows), next);
                b.remember(memo, rows);
                rows
            })
        });
        self.firings[at].elapsed_rows = Some(rows);
        rows
    }

    /// A word that changes whenever `@elapsed` restarts.
    pub fn elapsed_start(&mut self) -> Val {
        self.elapsed_period().map_or(Val::ZERO, |since| since.start)
    }
}
