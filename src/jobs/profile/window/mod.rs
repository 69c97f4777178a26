//! Cuts the stream into windows, and has each judged as it closes.
//!
//! Every row gets a *tick*, which never goes back: its position, or the greatest event time so far. A window is the
//! rows whose ticks lie in its range. So a late tuple counts in the window that was open when it came, and no closed
//! window ever changes.

mod apriori;
mod arrival;
mod axis;
mod bits;
mod buffer;
mod counts;
mod dependencies;
mod fences;
mod judge;

use self::arrival::Arrivals;
use self::axis::Axis;
use self::buffer::Buffer;
use self::judge::Judge;
use super::cell::stamp;
use super::load::Load;
use super::options::Cut;
use super::setup::Setup;
use super::{Quality, Window};
use crate::data::table::{NULL, Word};
use crate::data::time::{EARLIEST, LATEST};
use crate::error::Fault;

/// So many tuples in a row that are all far behind mean that time has begun anew, as it does between the files of two
/// stations or after one wild stamp. Fewer are late.
const RESTART: usize = 1000;

type Emit<'a> = &'a mut dyn FnMut(&Window) -> Result<(), Fault>;

pub struct Windows<'a> {
    setup: &'a Setup,
    cut: Cut,
    axis: Axis,
    buffer: Buffer,
    arrivals: Arrivals,
    judge: Judge<'a>,
    /// The first tick of the oldest open window.
    start: Option<Word>,
    /// Rows of the buffer: the first of that window, the first in no closed window, and the first without a tick.
    head: usize,
    fresh: usize,
    next: usize,
    /// The rows from `next` up to this one are known to be far behind.
    behind: usize,
}

impl<'a> Windows<'a> {
    pub fn new(setup: &'a Setup, cut: Cut) -> Self {
        let axis = Axis::new(setup, cut);
        let (buffer, arrivals, judge) = (Buffer::new(setup), Arrivals::new(cut, axis.clone()), Judge::new(setup));
        Self { setup, cut, axis, buffer, arrivals, judge, start: None, head: 0, fresh: 0, next: 0, behind: 0 }
    }

    pub fn quality(&self) -> Quality {
        self.judge.quality()
    }

    pub fn add(&mut self, load: &Load, emit: Emit<'_>) -> Result<(), Fault> {
        if 2 * self.head > self.buffer.rows.len() {
            let gone = std::mem::take(&mut self.head);
            self.buffer.forget(self.setup, gone);
            (self.fresh, self.next, self.behind) =
                (self.fresh - gone, self.next - gone, self.behind.saturating_sub(gone));
        }
        let known = self.buffer.rows.len();
        self.buffer.add(self.setup, load);
        self.buffer.rows[known..].iter_mut().for_each(|row| row.time = self.axis.rising(row.time));
        self.place_rows(false, emit)
    }

    pub fn finish(&mut self, emit: Emit<'_>) -> Result<(), Fault> {
        self.place_rows(true, emit)?;
        self.close_last(emit)
    }

    fn place_rows(&mut self, is_end: bool, emit: Emit<'_>) -> Result<(), Fault> {
        while self.next < self.buffer.rows.len() {
            let (rows, arrivals) = (&self.buffer.rows, &self.arrivals);
            if arrivals.is_far_behind(rows[self.next].time) {
                let is_no_proof = |time: Word| time == NULL || arrivals.is_far_behind(time);
                self.behind = self.behind.max(self.next);
                let ahead = &rows[self.behind..rows.len().min(self.next + RESTART)];
                self.behind += ahead.iter().take_while(|row| is_no_proof(row.time)).count();
                if self.behind == self.next + RESTART {
                    self.restart(emit)?;
                } else if self.behind == rows.len() && !is_end {
                    break;
                }
            }
            self.place_row(emit)?;
        }
        Ok(())
    }

    fn restart(&mut self, emit: Emit<'_>) -> Result<(), Fault> {
        if self.cut.by_time {
            self.close_last(emit)?;
            (self.start, self.head) = (None, self.next);
        }
        self.behind = self.next;
        self.arrivals.restart();
        Ok(())
    }

    fn place_row(&mut self, emit: Emit<'_>) -> Result<(), Fault> {
        let position = (self.buffer.forgotten + self.next as u64) as Word;
        let tick = self.arrivals.mark(&mut self.buffer.rows[self.next], position);
        if self.start.is_none() && tick != NULL {
            self.start = Some(self.axis.start_before(tick));
        }
        self.close_before(tick, emit)?;
        let filled = self.arrivals.gap_filled_by(&self.buffer.rows[self.next]);
        if let Some(after_gap) = filled.and_then(|position| (position as u64).checked_sub(self.buffer.forgotten)) {
            let missing = &mut self.buffer.rows[after_gap as usize].missing;
            *missing = missing.saturating_sub(1);
        }
        self.next += 1;
        // A window of rows need not wait for the row after it.
        if self.cut.by_time { Ok(()) } else { self.close_before(tick + 1, emit) }
    }

    /// Closes the windows that end at or before a tick. Those without rows are passed over.
    fn close_before(&mut self, tick: Word, emit: Emit<'_>) -> Result<(), Fault> {
        let Cut { size, slide, .. } = self.cut;
        while let Some(start) = self.start.filter(|start| start + size <= tick) {
            if self.head == self.next {
                self.start = Some(start + ((tick - start - size) / slide + 1) * slide);
            } else {
                self.close(false, emit)?;
                self.start = Some(start + slide);
                self.head += self.buffer.rows[self.head..self.next].partition_point(|row| row.tick < start + slide);
            }
        }
        Ok(())
    }

    fn close_last(&mut self, emit: Emit<'_>) -> Result<(), Fault> {
        if self.fresh < self.next { self.close(true, emit) } else { Ok(()) }
    }

    fn close(&mut self, partial: bool, emit: Emit<'_>) -> Result<(), Fault> {
        let rows = self.head..self.next;
        let bounds = if self.cut.by_time {
            self.start.map(|start| self.axis.bounds(start))
        } else {
            let times = || {
                self.buffer.rows[rows.clone()].iter().map(|row| self.axis.rising(row.time)).filter(|&time| time != NULL)
            };
            times().min().zip(times().max())
        };
        let shown = |time: Word| stamp(time.clamp(EARLIEST, LATEST));
        let (start, end) = bounds.map(|(start, end)| (shown(start), shown(end))).unzip();
        let window = self.judge.window(&self.buffer, rows, self.fresh);
        self.fresh = self.next;
        emit(&Window { start, end, partial, ..window })
    }
}
