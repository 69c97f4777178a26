//! The methods that take a value from the rows before and after a gap.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::target::{Method, Role, Target, Term};
use crate::data::table::{NULL, Word};
use crate::engine::repair::Row;
use crate::engine::repair::clock::Windowing;
use crate::engine::repair::keyed::{Place, Queue};
use crate::engine::repair::row::Value;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Locf {
    last: Option<Value>,
}

impl Method for Locf {
    fn process(&mut self, target: &Target<'_>, role: Role, place: Place, queue: &mut Queue) {
        let row = &mut queue[place];
        match role {
            Role::Gap => target.put(row, self.last.as_ref()),
            Role::Donor => self.last.get_or_insert_default().copy(row, target.index),
            Role::Neither => {}
        }
    }
}

/// The cells that wait for the next donor, each with its number among the key's rows.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Gaps {
    waiting: VecDeque<(Place, usize)>,
    rows: usize,
}

impl Gaps {
    fn add(&mut self, place: Place, queue: &mut Queue) {
        queue.hold(place);
        self.waiting.push_back((place, self.rows));
    }

    fn close_first(&mut self, target: &Target<'_>, queue: &mut Queue, value: Option<&Value>) {
        let Some((place, _)) = self.waiting.pop_front() else { return };
        target.put(&mut queue[place], value);
        queue.release(place);
    }

    fn close(&mut self, target: &Target<'_>, queue: &mut Queue, value: Option<&Value>) {
        while !self.waiting.is_empty() {
            self.close_first(target, queue, value);
        }
    }
}

/// A cell and its donor lie within one window.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Backfill {
    gaps: Gaps,
}

impl Method for Backfill {
    const WINDOWING: Windowing = Windowing::Moving;

    fn process(&mut self, target: &Target<'_>, role: Role, place: Place, queue: &mut Queue) {
        self.gaps.rows += 1;
        match role {
            Role::Gap => self.gaps.add(place, queue),
            Role::Donor if !self.gaps.waiting.is_empty() => {
                let mut next = Value::default();
                next.copy(&queue[place], target.index);
                self.gaps.close(target, queue, Some(&next));
            }
            _ => {}
        }
        self.keep_last(target, target.window.size - 1, queue);
    }

    fn keep_last(&mut self, target: &Target<'_>, rows: usize, queue: &mut Queue) {
        while self.gaps.waiting.front().is_some_and(|&(_, row)| self.gaps.rows - row >= rows) {
            self.gaps.close_first(target, queue, None);
        }
    }

    fn flush(&mut self, target: &Target<'_>, queue: &mut Queue) {
        self.gaps.close(target, queue, None);
    }
}

/// Both ends of a gap lie within one window.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Interpolate {
    gaps: Gaps,
    last: Option<End>,
    /// From donor to donor, how much more often the time has risen than fallen.
    trend: i64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct End {
    term: Term,
    time: Word,
    row: usize,
}

impl Interpolate {
    /// The point on the line from one number to another, after `gone` of `whole` steps.
    fn between(&self, target: &Target<'_>, from: Term, to: Term, gone: i64, whole: i64) -> Option<Value> {
        let (share, rise) = (gone as f64 / whole as f64, to.value - from.value);
        if let Some(circle) = target.circle.filter(|circle| circle.admits([from.value, to.value].into_iter())) {
            let (near, signed) = (circle.nearest(from.value, to.value), from.value.min(to.value) < 0.0);
            if near != to.value {
                return target.on_circle(circle, from.value + share * (near - from.value), signed);
            }
        }
        let estimate =
            if rise.is_finite() { from.value + share * rise } else { (1.0 - share) * from.value + share * to.value };
        target.mean_of([(from, whole - gone), (to, gone)].into_iter(), estimate)
    }

    fn bridge(&mut self, target: &Target<'_>, from: End, to: End, queue: &mut Queue) {
        self.trend += to.time.cmp(&from.time) as i64;
        let (earlier, later) = (from.time.min(to.time), from.time.max(to.time));
        let is_in_order = earlier != NULL && earlier < later && (from.time < to.time || self.trend < 0);
        while let Some(&(place, row)) = self.gaps.waiting.front() {
            let time = queue[place].time;
            // Where the times are missing, equal or out of order, the rows count as evenly spaced.
            let (gone, whole) = if is_in_order && (earlier..=later).contains(&time) {
                ((time - from.time).abs(), later - earlier)
            } else {
                ((row - from.row) as i64, (to.row - from.row) as i64)
            };
            let value = self.between(target, from.term, to.term, gone, whole);
            self.gaps.close_first(target, queue, value.as_ref());
        }
    }
}

impl Method for Interpolate {
    const WINDOWING: Windowing = Windowing::Moving;

    fn process(&mut self, target: &Target<'_>, role: Role, place: Place, queue: &mut Queue) {
        self.gaps.rows += 1;
        let row = &mut queue[place];
        match role {
            Role::Gap => self.gaps.add(place, queue),
            Role::Donor => {
                let end = End { term: target.term(row), time: row.time, row: self.gaps.rows };
                self.last.replace(end).into_iter().for_each(|last| self.bridge(target, last, end, queue));
            }
            Role::Neither => {}
        }
        self.keep_last(target, target.window.size - 1, queue);
    }

    fn keep_last(&mut self, target: &Target<'_>, rows: usize, queue: &mut Queue) {
        if self.last.is_none_or(|last| self.gaps.rows - last.row >= rows) {
            self.flush(target, queue);
            self.last = None;
        }
    }

    #[inline(always)]
    fn take_donor(&mut self, target: &Target<'_>, row: &Row) -> bool {
        let Some(last) = self.last.as_mut().filter(|_| self.gaps.waiting.is_empty()) else { return false };
        self.gaps.rows += 1;
        self.trend += row.time.cmp(&last.time) as i64;
        *last = End { term: target.term(row), time: row.time, row: self.gaps.rows };
        true
    }

    fn flush(&mut self, target: &Target<'_>, queue: &mut Queue) {
        self.gaps.close(target, queue, None);
    }
}
