//! Leaves out changes for as long as the copy still meets the goal.
//!
//! Bisection finds the last group of changes that is needed, and then the first. What lies between is taken out in
//! ever smaller stretches, as in delta debugging. One change among n thus costs about log n calls, and a run of k
//! about 2 log n + 2k.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

use super::judge::{Hit, Judge};
use crate::error::Fault;
use crate::jobs::faults::Polluter;

/// Where more groups than this are left, and none of so many stretches can go, all are taken to be needed.
const MANY_GROUPS: usize = 64;
const MANY_STRETCHES: usize = 16;

pub struct Shrinker<'a, 'b, C> {
    pub judge: &'a mut Judge<'b>,
    pub polluter: &'a Polluter,
    /// The scenario that makes these changes.
    pub write: &'a dyn Fn(&[C]) -> String,
    pub changes: Vec<C>,
    /// The copy that they give.
    pub hit: Hit,
    /// It stops at a copy with no more log records than this.
    pub enough: u64,
}

/// The changes of one pass, each with the number of its group, and the groups that are left.
struct Groups<C> {
    changes: Vec<(usize, C)>,
    is_left: Vec<bool>,
}

impl<C: Clone> Groups<C> {
    fn without(&self, stretch: &Range<usize>) -> Vec<C> {
        let left = self.changes.iter().filter(|(group, _)| self.is_left[*group] && !stretch.contains(group));
        left.map(|(_, change)| change.clone()).collect()
    }
}

impl<C: Clone> Shrinker<'_, '_, C> {
    /// Leaves out whole groups of the changes that have one `label`. Earlier groups are the likelier to stay.
    pub fn by<L: Hash + Eq>(&mut self, label: impl Fn(&C) -> L) -> Result<(), Fault> {
        let mut numbers = HashMap::default();
        let mut number = |change: &C| {
            let next = numbers.len();
            *numbers.entry(label(change)).or_insert(next)
        };
        let changes = self.changes.iter().map(|change| (number(change), change.clone())).collect();
        let groups = &mut Groups { changes, is_left: vec![true; numbers.len()] };

        let (mut too_few, mut end) = (0, numbers.len());
        while end - too_few > 1 {
            let middle = too_few.midpoint(end);
            if self.remove(groups, middle..end)? { end = middle } else { too_few = middle }
        }
        // Mostly one is enough.
        if end <= 1 || self.remove(groups, 0..end - 1)? {
            return Ok(());
        }
        let (mut start, mut too_far) = (0, end - 1);
        while too_far - start > 1 {
            let middle = start.midpoint(too_far);
            if self.remove(groups, start..middle)? { start = middle } else { too_far = middle }
        }
        self.thin_out(groups, start + 1..end - 1)
    }

    /// Like [`Shrinker::by`], until nothing more can go: once some changes are gone, others may be needed no more.
    pub fn fully_by<L: Hash + Eq>(&mut self, label: impl Fn(&C) -> L) -> Result<(), Fault> {
        loop {
            let before = self.changes.len();
            self.by(&label)?;
            if self.changes.len() == before || self.changes.len() > MANY_GROUPS {
                return Ok(());
            }
        }
    }

    fn thin_out(&mut self, groups: &mut Groups<C>, between: Range<usize>) -> Result<(), Fault> {
        let mut stretches: Vec<_> = Some(between).filter(|between| !between.is_empty()).into_iter().collect();
        while !stretches.is_empty() {
            let (count, mut next) = (stretches.len(), 0);
            while let Some(gone) = self.remove_first(groups, &stretches[next..])? {
                next += gone;
                stretches.remove(next);
            }
            let is_large = stretches.iter().map(Range::len).sum::<usize>() > MANY_GROUPS;
            if stretches.len() == count && count >= MANY_STRETCHES && is_large {
                break;
            }
            let halves = |Range { start, end }: Range<usize>| [start..start.midpoint(end), start.midpoint(end)..end];
            stretches = stretches.into_iter().filter(|stretch| stretch.len() > 1).flat_map(halves).collect();
        }
        Ok(())
    }

    fn remove(&mut self, groups: &mut Groups<C>, stretch: Range<usize>) -> Result<bool, Fault> {
        Ok(self.remove_first(groups, &[stretch])?.is_some())
    }

    /// Removes the first of these stretches of groups that is not needed, and tells which.
    fn remove_first(&mut self, groups: &mut Groups<C>, stretches: &[Range<usize>]) -> Result<Option<usize>, Fault> {
        if self.judge.is_spent || self.hit.copy.changes <= self.enough {
            return Ok(None);
        }
        let copy = |(at, stretch)| Some((at, self.polluter.copy((self.write)(&groups.without(stretch))).ok()?));
        let Some((at, hit)) = self.judge.first(stretches.iter().enumerate().filter_map(copy))? else { return Ok(None) };
        (self.changes, self.hit) = (groups.without(&stretches[at]), hit);
        groups.is_left[stretches[at].clone()].fill(false);
        Ok(Some(at))
    }
}
