//! From event times to the ticks of windows of time, and back.

use crate::data::table::{NULL, Word};
use crate::data::time::{FIRST_MONDAY, Zone};
use crate::jobs::profile::options::Cut;
use crate::jobs::profile::setup::Setup;

#[derive(Clone)]
pub struct Axis {
    cut: Cut,
    zone: Zone,
    /// Whether ticks are wall times.
    follows_clock: bool,
    is_newest_first: bool,
}

impl Axis {
    pub fn new(setup: &Setup, cut: Cut) -> Self {
        let follows_clock = cut.follows_clock();
        Self { cut, zone: setup.zone.clone(), follows_clock, is_newest_first: setup.is_newest_first }
    }

    /// A time that rises from row to row: mirrored if the newest row comes first. It is its own inverse.
    pub fn rising(&self, time: Word) -> Word {
        if self.is_newest_first && time != NULL { -1 - time } else { time }
    }

    /// The tick of a rising time.
    pub fn tick(&self, time: Word) -> Word {
        if self.follows_clock && time != NULL { self.rising(self.zone.wall(self.rising(time))) } else { time }
    }

    /// The last tick at or before this one at which a window starts.
    pub fn start_before(&self, tick: Word) -> Word {
        let Cut { by_time, size, slide, .. } = self.cut;
        if !by_time {
            return tick - tick.rem_euclid(slide);
        }
        let time = self.rising(tick);
        let monday = FIRST_MONDAY - if self.follows_clock { 0 } else { self.zone.wall(time) - time };
        let origin = if self.is_newest_first { -monday - size } else { monday };
        tick - (tick - origin).rem_euclid(slide)
    }

    /// The instants at which the window with this first tick starts and ends.
    pub fn bounds(&self, first: Word) -> (Word, Word) {
        let start = if self.is_newest_first { -first - self.cut.size } else { first };
        let instant = |border| if self.follows_clock { self.zone.instant(border) } else { border };
        (instant(start), instant(start + self.cut.size))
    }
}
