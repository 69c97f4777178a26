//! The hour that comes twice when the clocks go back. Only the rows before a local stamp tell which pass it is in.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::zone::Fold;
use super::{DAY, Zone};

/// An event time that is read off a clock which is sometimes put back.
#[derive(Clone, Debug)]
pub struct LocalTime {
    pub zone: Zone,
    pub is_newest_first: bool,
}

/// Takes a stream's event times in order. It follows the keys only within a day or two of a fold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folds {
    /// The day of the last time, and the fold near it.
    day: Option<(i64, Option<Fold>)>,
    histories: HashMap<u32, History>,
}

/// A key's rows near a fold. Their times are negated if the newest comes first, so they always rise.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct History {
    fold: Fold,
    previous: i64,
    /// The last two steps forward.
    steps: [Option<i64>; 2],
    /// How many rows had the previous time, and how many the one before it.
    repeats: [u32; 2],
    has_late_rows: bool,
}

impl Folds {
    /// The instant that a row means by a stamp, which was read as `time`: the earlier one if there are two.
    #[inline]
    pub fn resolve(&mut self, local: &LocalTime, time: i64, key: impl FnOnce() -> u32) -> i64 {
        let day = time.div_euclid(DAY);
        self.day.take_if(|(known, _)| *known != day);
        let near = || (day, local.zone.fold_within((day - 1) * DAY..(day + 2) * DAY));
        match self.day.get_or_insert_with(near).1 {
            Some(fold) => self.near_fold(fold, if local.is_newest_first { -1 } else { 1 }, time, key()),
            None => time,
        }
    }

    fn near_fold(&mut self, fold: Fold, direction: i64, time: i64, key: u32) -> i64 {
        let is_ambiguous = (fold.at - fold.length..fold.at).contains(&time);
        let later = if is_ambiguous { time + fold.length } else { time };
        let first = (direction * time).min(direction * later);
        let Some(history) = self.histories.get_mut(&key).filter(|history| history.fold == fold) else {
            let history = History { fold, previous: first, steps: [None; 2], repeats: [1, 0], has_late_rows: false };
            self.histories.insert(key, history);
            return direction * first;
        };
        let is_second = is_ambiguous && history.is_second_pass(first, direction * fold.at);
        let meant = if is_second { first + fold.length } else { first };
        history.add(meant);
        direction * meant
    }
}

impl History {
    /// `first` is the stamp's time in the first pass, which ends at `border`.
    fn is_second_pass(&self, first: i64, border: i64) -> bool {
        let back = self.previous - first;
        let forward = self.fold.length - back;
        let shares_its_time = back == 0 && self.repeats[0] < self.repeats[1];
        if back < 0 || shares_its_time {
            return false;
        }
        // Otherwise a short step back is a late row or a duplicate.
        let is_usual_step = self.steps.iter().flatten().min().is_some_and(|step| 2 * forward <= 3 * step);
        forward <= back || is_usual_step || (self.previous > border && !self.has_late_rows)
    }

    fn add(&mut self, time: i64) {
        let step = time - std::mem::replace(&mut self.previous, time);
        self.repeats =
            if step == 0 { [self.repeats[0].saturating_add(1), self.repeats[1]] } else { [1, self.repeats[0]] };
        if step > 0 {
            self.steps = [Some(step), self.steps[0]];
        }
        self.has_late_rows |= (-self.fold.length..0).contains(&step);
    }
}
