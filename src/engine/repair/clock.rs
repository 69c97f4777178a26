//! Windows of time. A key's clock tells a step when its window closes, and how many of its last rows are still in it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::compiler::program::recipe::TimeWindow;
use crate::data::table::{NULL, Word};
use crate::data::time::{FIRST_MONDAY, Zone};

/// After so many rows in a row from over a window ago, it is the clock that was wrong.
const MOST_BEHIND: usize = 100;

/// How a step uses its window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Windowing {
    None,
    /// It ends at each row.
    Moving,
    /// It ends at a multiple of the slide, and the rows that wait are decided then.
    Fixed,
    /// Likewise, but the row that closes it leaves too, and so closes that of the next pass at once.
    Leading,
}

/// What the clocks of a pass go by.
#[derive(Clone, PartialEq)]
pub struct Timing {
    pub window: TimeWindow,
    pub zone: Zone,
    pub is_newest_first: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Clocks {
    keys: foldhash::HashMap<u32, Clock>,
    /// The most rows that a window has had.
    pub most_rows: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct Clock {
    /// The latest time so far. A row that is late or has none counts as being of this time.
    now: Option<Word>,
    /// Those of the rows in the window.
    times: VecDeque<Word>,
    /// That of the fixed window which is open.
    end: Option<Word>,
    behind: usize,
}

impl Timing {
    /// A time on an axis along which the rows move forward. Fixed windows start at its multiples of the slide.
    fn on_axis(&self, time: Word, windowing: Windowing) -> Word {
        let time = if windowing == Windowing::Moving { time } else { self.zone.wall(time) - FIRST_MONDAY };
        if self.is_newest_first { !time } else { time }
    }
}

impl Clocks {
    /// Moves a key's clock to its next row. If the window moves too, gives how many earlier rows stay in it.
    pub fn advance(&mut self, key: u32, time: Word, timing: &Timing, windowing: Windowing) -> Option<usize> {
        let (clock, TimeWindow { size, slide }) = (self.keys.entry(key).or_default(), timing.window);
        let time = (time != NULL).then(|| timing.on_axis(time, windowing))?;
        clock.behind = if clock.now.is_some_and(|now| time < now.saturating_sub(size)) { clock.behind + 1 } else { 0 };
        let restarts = clock.behind > MOST_BEHIND;
        if restarts {
            *clock = Clock::default();
        }
        if clock.now.is_none() {
            clock.times.iter_mut().for_each(|earlier| *earlier = time);
        }
        let now = *clock.now.insert(clock.now.map_or(time, |now| now.max(time)));
        let slide_start = now - now.rem_euclid(slide);
        let end = match clock.end {
            _ if windowing == Windowing::Moving => now,
            Some(end) if now < end => return None,
            Some(_) => *clock.end.insert(slide_start.saturating_add(slide)),
            // The first window is a whole one, however short the slide.
            None => {
                clock.end = Some(slide_start.saturating_add(size - size % slide));
                return restarts.then_some(0);
            }
        };
        while clock.times.pop_front_if(|time| *time < end.saturating_sub(size)).is_some() {}
        Some(clock.times.len())
    }

    /// Counts the row that the key's clock was last moved to.
    pub fn add(&mut self, key: u32) {
        let clock = self.keys.entry(key).or_default();
        clock.times.push_back(clock.now.unwrap_or(NULL));
        self.most_rows = self.most_rows.max(clock.times.len());
    }

    pub fn remove(&mut self, key: u32) {
        self.keys.remove(&key);
    }
}
