//! Replay: each row leaves when its event time has come, on a clock that runs faster or slower than the real one.

use std::str::FromStr;
use std::time::{Duration, Instant};

use crate::data::table::Word;
use crate::data::time::SECOND;
use crate::error::Fault;
use crate::io::bytes::{InputHandle, is_interrupted};

/// Seconds of event time in a real second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace(f64);

impl FromStr for Pace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let factor = text.strip_suffix(['x', 'X', '×']).unwrap_or(text).parse::<f64>().ok();
        factor
            .filter(|factor| factor.is_finite() && *factor > 0.0)
            .map(Self)
            .ok_or("it needs a factor above 0, as in 60x")
    }
}

pub struct Pacer {
    pace: Pace,
    /// The first event time, and when it came. Every deadline counts from here, so that waits do not add up their errors.
    origin: Option<(Word, Instant)>,
    handle: InputHandle,
}

impl Pacer {
    pub fn new(pace: Pace, handle: InputHandle) -> Self {
        Self { pace, origin: None, handle }
    }

    /// How long it still is until that event time; nothing if it has come.
    pub fn time_until(&mut self, time: Word) -> Option<Duration> {
        let (first, start) = *self.origin.get_or_insert_with(|| (time, Instant::now()));
        let due = self.pace.real(time.saturating_sub(first));
        Some(due.saturating_sub(start.elapsed())).filter(|left| !left.is_zero())
    }

    /// Where an interrupt is the input's end, all that is left is due at once.
    pub fn wait_for(&mut self, time: Word) -> Result<(), Fault> {
        const LONGEST_SLEEP: Duration = Duration::from_millis(50);
        while let Some(left) = self.time_until(time).filter(|_| !is_interrupted()) {
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
        self.handle.check().map_err(|_| Fault::new("interrupted"))
    }
}

impl Pace {
    fn real(self, span: Word) -> Duration {
        Duration::try_from_secs_f64(span.max(0) as f64 / SECOND as f64 / self.0).unwrap_or(Duration::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn event_time_is_divided_by_the_factor() {
        let real = |pace: &str, seconds: Word| pace.parse::<Pace>().unwrap().real(seconds * SECOND);
        assert_eq!(real("60x", 3600), Duration::from_secs(60));
        assert_eq!(real("0.5", 1), Duration::from_secs(2));
        assert_eq!(real("1x", -5), Duration::ZERO);
        assert_eq!(real("1e-300x", 1), Duration::MAX);
    }

    #[test]
    fn a_pace_is_a_positive_number() {
        for text in ["0x", "-1x", "fast", "x", "infx", "NaN", ""] {
            assert!(text.parse::<Pace>().is_err(), "{text}");
        }
    }
}
