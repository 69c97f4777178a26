//! The methods that take a value from the rows before and after a gap.

use std::collections::VecDeque;

use super::{Role, Site, Term};
use crate::data::table::{NULL, Word};
use crate::engine::repair::line::{Line, Ticket, Watch};
use crate::engine::repair::row::Value;

pub struct Locf<'a> {
    site: Site<'a>,
    last: Option<Value>,
}

impl<'a> Locf<'a> {
    pub fn new(site: Site<'a>) -> Self {
        Self { site, last: None }
    }
}

impl Watch for Locf<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        let row = &mut line[ticket];
        match self.site.role(row) {
            Role::Gap => self.site.put(row, self.last.as_ref()),
            Role::Donor => self.last.get_or_insert_default().copy(row, self.site.index),
            Role::Neither => {}
        }
    }
}

/// The cells that wait for the next donor, each with its number among the key's rows.
#[derive(Default)]
struct Gaps {
    waiting: VecDeque<(Ticket, usize)>,
    rows: usize,
}

impl Gaps {
    fn add(&mut self, ticket: Ticket, line: &mut Line) {
        line.hold(ticket);
        self.waiting.push_back((ticket, self.rows));
    }

    fn close_first(&mut self, site: &Site<'_>, line: &mut Line, value: Option<&Value>) {
        let Some((ticket, _)) = self.waiting.pop_front() else { return };
        site.put(&mut line[ticket], value);
        line.release(ticket);
    }

    fn close(&mut self, site: &Site<'_>, line: &mut Line, value: Option<&Value>) {
        while !self.waiting.is_empty() {
            self.close_first(site, line, value);
        }
    }
}

/// A cell and its donor lie within one window.
pub struct Backfill<'a> {
    site: Site<'a>,
    window: usize,
    gaps: Gaps,
}

impl<'a> Backfill<'a> {
    pub fn new(site: Site<'a>, window: usize) -> Self {
        Self { site, window, gaps: Gaps::default() }
    }
}

impl Watch for Backfill<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        self.gaps.rows += 1;
        match self.site.role(&line[ticket]) {
            Role::Gap => self.gaps.add(ticket, line),
            Role::Donor if !self.gaps.waiting.is_empty() => {
                let mut next = Value::default();
                next.copy(&line[ticket], self.site.index);
                self.gaps.close(&self.site, line, Some(&next));
            }
            _ => {}
        }
        if self.gaps.waiting.front().is_some_and(|&(_, row)| self.gaps.rows - row + 1 >= self.window) {
            self.gaps.close_first(&self.site, line, None);
        }
    }

    fn settle(&mut self, line: &mut Line) {
        self.gaps.close(&self.site, line, None);
    }
}

/// Both ends of a gap lie within one window.
pub struct Interpolate<'a> {
    site: Site<'a>,
    window: usize,
    gaps: Gaps,
    last: Option<End>,
    /// From donor to donor, how much more often the time has risen than fallen.
    trend: i64,
}

#[derive(Clone, Copy)]
struct End {
    term: Term,
    time: Word,
    row: usize,
}

impl<'a> Interpolate<'a> {
    pub fn new(site: Site<'a>, window: usize) -> Self {
        Self { site, window, gaps: Gaps::default(), last: None, trend: 0 }
    }

    /// The point on the line from one number to another, after `gone` of `whole` steps.
    fn between(&self, from: Term, to: Term, gone: i64, whole: i64) -> Option<Value> {
        let (share, rise) = (gone as f64 / whole as f64, to.value - from.value);
        let estimate =
            if rise.is_finite() { from.value + share * rise } else { (1.0 - share) * from.value + share * to.value };
        self.site.mean_of([(from, whole - gone), (to, gone)].into_iter(), estimate)
    }

    fn bridge(&mut self, from: End, to: End, line: &mut Line) {
        self.trend += to.time.cmp(&from.time) as i64;
        let (earlier, later) = (from.time.min(to.time), from.time.max(to.time));
        let is_in_order = earlier != NULL && earlier < later && (from.time < to.time || self.trend < 0);
        while let Some(&(ticket, row)) = self.gaps.waiting.front() {
            let time = line[ticket].time;
            // Where the times are missing, equal or out of order, the rows count as evenly spaced.
            let (gone, whole) = if is_in_order && (earlier..=later).contains(&time) {
                ((time - from.time).abs(), later - earlier)
            } else {
                ((row - from.row) as i64, (to.row - from.row) as i64)
            };
            let value = self.between(from.term, to.term, gone, whole);
            self.gaps.close_first(&self.site, line, value.as_ref());
        }
    }
}

impl Watch for Interpolate<'_> {
    fn take(&mut self, ticket: Ticket, line: &mut Line) {
        self.gaps.rows += 1;
        let row = &mut line[ticket];
        match self.site.role(row) {
            Role::Gap => self.gaps.add(ticket, line),
            Role::Donor => {
                let end = End { term: self.site.term(row), time: row.time, row: self.gaps.rows };
                self.last.replace(end).into_iter().for_each(|last| self.bridge(last, end, line));
            }
            Role::Neither => {}
        }
        if self.last.is_none_or(|last| self.gaps.rows - last.row + 1 >= self.window) {
            self.settle(line);
            self.last = None;
        }
    }

    fn settle(&mut self, line: &mut Line) {
        self.gaps.close(&self.site, line, None);
    }
}
