//! When the wall clock counts: which input is live, and how much time passes on it.

use std::time::{Duration, Instant, SystemTime};

use crate::data::table::{NULL, Word};
use crate::data::time::{HOUR, SECOND};

/// How often a live input's clock moves.
pub const TICK: Duration = Duration::from_millis(100);
/// A longer step means that this program has stood still, and not that its input has.
const LONGEST_STEP: Duration = Duration::from_millis(500);

/// How far a source's clock may be from ours.
const SKEW: Word = 10 * SECOND;
/// A clock that is set to another zone is off by at most so much, and stays so within `JITTER` for `IN_STEP`.
const ANY_ZONE: Word = 15 * HOUR;
const JITTER: Word = 2 * SECOND;
const IN_STEP: Word = 10 * SECOND;
/// So many rows from the past mean that stored data has only passed through the present.
const MOST_STALE_ROWS: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ClockChoice {
    /// A topic or a followed file that is read to its end, and a pipe whose event times are the present.
    Auto,
    /// Also any other pipe.
    Wall,
    /// None: only the event times of later rows count, as in a file.
    #[default]
    Event,
}

pub fn micros(span: Duration) -> Word {
    span.as_micros() as Word
}

pub fn present() -> Word {
    micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

pub struct Stopwatch {
    start: Instant,
    /// How much of this lap was spent waiting for a broker, with no message since. That is the input standing still.
    pub unanswered: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: Instant::now(), unanswered: Duration::ZERO }
    }

    /// The time since the last lap, if that is a tick or more.
    pub fn lap(&mut self) -> Option<Word> {
        let step = Some(self.start.elapsed()).filter(|&step| step >= TICK)?;
        self.start += step;
        Some(micros(step.min(LONGEST_STEP + std::mem::take(&mut self.unanswered))))
    }
}

/// Tells a live pipe from a replay. A pause proves nothing, as any writer may be slow, so it goes by the event times.
pub struct Liveness {
    start: Word,
    /// How far the event time was behind the present when it last proved the pipe live.
    live_lag: Option<Word>,
    /// How far it is behind now, and since when it has stayed so.
    lag: Option<(Word, Word)>,
    stale_rows: usize,
}

impl Liveness {
    pub fn since(start: Word) -> Self {
        Self { start, live_lag: None, lag: None, stale_rows: 0 }
    }

    pub fn is_live(&self) -> bool {
        self.live_lag.is_some()
    }

    /// Takes the greatest event time of some rows that have come `now`.
    pub fn judge(&mut self, time: Word, rows: usize, now: Word) {
        if time == NULL {
            return;
        }
        let lag = now.saturating_sub(time);
        let steady = self.lag.filter(|(before, _)| before.abs_diff(lag) <= JITTER as u64);
        let (_, since) = *self.lag.insert(steady.unwrap_or((lag, now)));
        // No stored row can bear a time at which this run was under way.
        let is_new = (self.start - SKEW..=now + SKEW).contains(&time);
        if is_new || (now - since >= IN_STEP && (-ANY_ZONE..=ANY_ZONE).contains(&lag)) {
            (self.live_lag, self.stale_rows) = (Some(lag), 0);
        } else {
            self.stale_rows += rows;
            // Late rows may be live, but none that run ahead.
            self.live_lag.take_if(|live_lag| lag < *live_lag - SKEW || self.stale_rows >= MOST_STALE_ROWS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Word = 1_800_000_000;

    /// After each row, given by the seconds since the start at which it comes and at which it is stamped.
    fn verdicts(rows: &[(Word, Word)]) -> Vec<bool> {
        let mut liveness = Liveness::since(START * SECOND);
        let verdict = |&(now, time): &(Word, Word)| {
            liveness.judge((START + time) * SECOND, 400, (START + now) * SECOND);
            liveness.is_live()
        };
        rows.iter().map(verdict).collect()
    }

    #[test]
    fn a_pipe_is_live_once_its_rows_are_younger_than_the_run() {
        assert_eq!(verdicts(&[(0, -3600), (0, -1), (5, -600)]), [false, true, true]);
        assert_eq!(verdicts(&[(0, -40), (3, -20), (50, 10)]), [false, false, true]);
    }

    #[test]
    fn a_clock_in_another_zone_is_live_once_it_has_kept_step() {
        for zone in [-5 * 3600, 19_800] {
            assert_eq!(verdicts(&[0, 5, 10, 100].map(|now| (now, now + zone))), [false, false, true, true]);
        }
    }

    #[test]
    fn stored_data_is_a_replay_at_any_speed() {
        for (age, speed) in [(90_000, 1), (90_000, 0), (3600, 2), (-3600, 60)] {
            assert_eq!(verdicts(&[0, 10, 20, 30].map(|now| (now, speed * now - age))), [false; 4]);
        }
    }

    #[test]
    fn also_after_it_has_passed_through_the_present() {
        assert_eq!(verdicts(&[(0, 0), (1, 60)]), [true, false]);
        assert_eq!(verdicts(&[(0, 0), (0, -9000), (0, -8000), (0, -7000)]), [true, true, true, false]);
    }
}
