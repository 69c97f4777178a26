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
mod coverage;
mod dependencies;
mod fences;
mod scorer;
mod silence;

use serde::{Deserialize, Serialize};

use self::arrival::Arrivals;
use self::axis::Axis;
use self::buffer::Buffer;
use self::coverage::coverage;
use self::scorer::Scorer;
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

pub struct Windower<'a> {
    setup: &'a Setup,
    cut: Cut,
    axis: Axis,
}

#[derive(Default, Serialize, Deserialize)]
pub struct WindowerState {
    buffer: Buffer,
    arrivals: Arrivals,
    scorer: Scorer,
    /// The first tick of the oldest open window.
    start: Option<Word>,
    /// Rows of the buffer: the first of that window, the first in no closed window, and the first without a tick.
    head: usize,
    fresh: usize,
    next: usize,
    /// The rows from `next` up to this one are known to be far behind.
    behind: usize,
}

impl WindowerState {
    pub fn quality(&self) -> Quality {
        self.scorer.quality()
    }
}

impl<'a> Windower<'a> {
    pub fn new(setup: &'a Setup, cut: Cut) -> Self {
        Self { setup, cut, axis: Axis::new(setup, cut) }
    }

    pub fn add(&self, open: &mut WindowerState, load: &Load, emit: Emit<'_>) -> Result<(), Fault> {
        if 2 * open.head > open.buffer.rows.len() {
            let gone = std::mem::take(&mut open.head);
            open.buffer.forget(self.setup, gone);
            (open.fresh, open.next, open.behind) =
                (open.fresh - gone, open.next - gone, open.behind.saturating_sub(gone));
        }
        let known = open.buffer.rows.len();
        open.buffer.add(self.setup, load);
        open.buffer.rows[known..].iter_mut().for_each(|row| row.time = self.axis.rising(row.time));
        self.place_rows(open, false, emit)
    }

    pub fn finish(&self, open: &mut WindowerState, emit: Emit<'_>) -> Result<(), Fault> {
        self.place_rows(open, true, emit)?;
        self.close_last(open, emit)
    }

    /// A number that is the same for all event times between two borders of windows, and rises with the stream.
    pub fn rank(&self, time: Word) -> Word {
        if time == NULL {
            return NULL;
        }
        let tick = self.axis.tick(self.axis.rising(time));
        self.axis.start_before(tick).max(self.axis.start_before(tick - self.cut.size) + self.cut.size)
    }

    fn place_rows(&self, open: &mut WindowerState, is_end: bool, emit: Emit<'_>) -> Result<(), Fault> {
        while open.next < open.buffer.rows.len() {
            self.resume(open);
            let (rows, arrivals) = (&open.buffer.rows, &open.arrivals);
            if arrivals.is_far_behind(self.cut, rows[open.next].time) {
                let is_no_proof = |time: Word| time == NULL || arrivals.is_far_behind(self.cut, time);
                open.behind = open.behind.max(open.next);
                let ahead = &rows[open.behind..rows.len().min(open.next + RESTART)];
                open.behind += ahead.iter().take_while(|row| is_no_proof(row.time)).count();
                if open.behind == open.next + RESTART {
                    self.restart(open, emit)?;
                } else if open.behind == rows.len() && !is_end {
                    break;
                }
            }
            self.place_row(open, emit)?;
        }
        Ok(())
    }

    fn restart(&self, open: &mut WindowerState, emit: Emit<'_>) -> Result<(), Fault> {
        if self.cut.by_time {
            self.close_last(open, emit)?;
            (open.start, open.head) = (None, open.next);
        }
        open.behind = open.next;
        open.arrivals.restart(self.cut);
        Ok(())
    }

    fn place_row(&self, open: &mut WindowerState, emit: Emit<'_>) -> Result<(), Fault> {
        let position = (open.buffer.forgotten + open.next as u64) as Word;
        let tick = open.arrivals.mark(self.cut, &self.axis, &mut open.buffer.rows[open.next], position);
        if open.start.is_none() && tick != NULL {
            open.start = Some(self.axis.start_before(tick));
        }
        self.close_before(open, tick, emit)?;
        let filled = open.arrivals.gap_filled_by(&open.buffer.rows[open.next]);
        if let Some(after_gap) = filled.and_then(|position| (position as u64).checked_sub(open.buffer.forgotten)) {
            let missing = &mut open.buffer.rows[after_gap as usize].missing;
            *missing = missing.saturating_sub(1);
        }
        open.next += 1;
        // A window of rows need not wait for the row after it.
        if self.cut.by_time { Ok(()) } else { self.close_before(open, tick + 1, emit) }
    }

    /// Closes the windows that end at or before a tick. Those without rows are passed over.
    fn close_before(&self, open: &mut WindowerState, tick: Word, emit: Emit<'_>) -> Result<(), Fault> {
        let Cut { size, slide, .. } = self.cut;
        while let Some(start) = open.start.filter(|start| start + size <= tick) {
            if open.head == open.next {
                open.start = Some(start + ((tick - start - size) / slide + 1) * slide);
            } else {
                self.close(open, false, emit)?;
                open.start = Some(start + slide);
                open.head += open.buffer.rows[open.head..open.next].partition_point(|row| row.tick < start + slide);
            }
        }
        Ok(())
    }

    fn close_last(&self, open: &mut WindowerState, emit: Emit<'_>) -> Result<(), Fault> {
        if open.fresh < open.next { self.close(open, true, emit) } else { Ok(()) }
    }

    fn close(&self, open: &mut WindowerState, partial: bool, emit: Emit<'_>) -> Result<(), Fault> {
        let rows = open.head..open.next;
        let bounds = if self.cut.by_time {
            open.start.map(|start| self.axis.bounds(start))
        } else {
            let times = || {
                open.buffer.rows[rows.clone()].iter().map(|row| self.axis.rising(row.time)).filter(|&time| time != NULL)
            };
            times().min().zip(times().max())
        };
        let shown = |time: Word| stamp(time.clamp(EARLIEST, LATEST));
        let (start, end) = bounds.map(|(start, end)| (shown(start), shown(end))).unzip();
        let ticks = open.start.filter(|_| self.cut.by_time).map(|start| start..start + self.cut.size);
        let coverage = ticks.map(|ticks| coverage(&open.buffer.rows[rows.clone()], ticks)).unwrap_or_default();
        let window = open.scorer.window(self.setup, &open.buffer, rows, open.fresh);
        open.fresh = open.next;
        emit(&Window { start, end, partial, coverage, ..window })
    }
}
