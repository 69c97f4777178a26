//! On live input, windows also close while no row comes, so that an outage shows as it happens.

use super::{Emit, Windower, WindowerState};
use crate::data::table::{NULL, Word};
use crate::data::time::LATEST;
use crate::engine::LiveClock;
use crate::error::Fault;

/// The clock's keys: one is heard when rows come, and the other when they move the event time.
const ROWS: u32 = 0;
const TIME: u32 = 1;

/// Of windows that are far shorter than a tick of the clock, only so many empty ones are given at a time.
const MOST_EMPTY: usize = 100;

impl WindowerState {
    /// The greatest event time so far.
    pub fn time(&self) -> Word {
        self.arrivals.clock
    }

    /// The position of the first row that is in no closed window.
    pub fn oldest_waiting(&self) -> Option<Word> {
        (self.fresh < self.buffer.rows.len()).then(|| self.buffer.forgotten as Word + self.fresh as Word + 1)
    }
}

impl Windower<'_> {
    /// Tells the clock that rows have come, and to which event time they have moved the stream, if they have.
    pub fn observe(&self, moved_to: Option<Word>, clock: &mut LiveClock) {
        clock.hear(ROWS);
        if let Some(time) = moved_to {
            clock.hear(TIME);
            clock.mark(0, time);
        }
    }

    pub fn is_due(&self, open: &WindowerState, clock: &LiveClock) -> bool {
        let is_over = |tick| open.start.is_some_and(|start| start + self.cut.size <= tick);
        match self.cut.by_time {
            true if open.next == open.buffer.rows.len() => self.tick_by(clock).is_some_and(is_over),
            _ => clock.is_silent(ROWS) && open.oldest_waiting().is_some(),
        }
    }

    pub fn advance(&self, open: &mut WindowerState, clock: &LiveClock, emit: Emit<'_>) -> Result<(), Fault> {
        if !self.is_due(open, clock) {
            return Ok(());
        }
        // Rows that are far behind wait to see whether the time has begun anew. No more are coming, so they are late.
        self.place_rows(open, true, emit)?;
        if !self.cut.by_time {
            self.close_last(open, emit)?;
            (open.start, open.head) = (Some(open.buffer.forgotten as Word + open.next as Word), open.next);
        } else if let Some(tick) = self.tick_by(clock) {
            let mut empty = 0;
            while let Some(start) = open.start.filter(|start| start + self.cut.size <= tick && empty < MOST_EMPTY) {
                if open.head == open.next {
                    self.close(open, false, emit)?;
                    empty += 1;
                }
                self.close_before(open, start + self.cut.size, emit)?;
            }
            self.close_before(open, tick, emit)?;
            open.arrivals.tick = open.arrivals.tick.max(tick);
        }
        Ok(())
    }

    /// If the stream goes on where it fell silent, over a window ago, the windows go back there. Else all that it has
    /// to catch up with would count in one.
    #[inline]
    pub(super) fn resume(&self, open: &mut WindowerState) {
        // Only the wall clock leaves a window open without a row.
        let Some(start) = open.start.filter(|_| self.cut.by_time && open.head == open.next) else { return };
        let time = open.buffer.rows[open.next].time;
        let tick = self.axis.tick(time.max(open.time()));
        if time != NULL && !open.arrivals.is_far_behind(self.cut, time) && tick + self.cut.size < start {
            (open.start, open.arrivals.tick) = (None, tick);
        }
    }

    /// Where the event time would be by now, if it has stopped moving.
    fn tick_by(&self, clock: &LiveClock) -> Option<Word> {
        let time = clock.event_time_since(0);
        (time != NULL && time < LATEST && clock.is_silent(TIME)).then(|| self.axis.tick(time))
    }
}
