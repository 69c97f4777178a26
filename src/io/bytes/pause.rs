//! How long a live input is waited for before its reader is told of a pause, which ends the sample.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A steady trickle never pauses for long, and would take minutes to fill a sample.
const LONGEST_IN_ALL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct PauseTimer {
    pause: Duration,
    /// None before the first bytes: a source may be slow to start.
    in_all: Option<Duration>,
}

impl PauseTimer {
    pub fn bytes_came(&mut self) {
        self.in_all = Some(self.in_all.map_or(Duration::ZERO, |in_all| in_all + self.pause));
        self.pause = Duration::ZERO;
    }

    /// Fails with `TimedOut` if that makes a pause.
    pub fn waited(&mut self, time: Duration) -> io::Result<()> {
        self.pause += time;
        let is_over = self.pause >= LONGEST_PAUSE || self.in_all.is_some_and(|all| all + self.pause >= LONGEST_IN_ALL);
        if is_over { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}

/// Waits through the pauses of a pipe, and notes how far it was read.
pub struct WaitingReader {
    bytes: Box<dyn Read + Send>,
    pub position: usize,
    pub has_ended: bool,
}

impl WaitingReader {
    pub fn new(bytes: Box<dyn Read + Send>) -> Self {
        Self { bytes, position: 0, has_ended: false }
    }
}

impl Read for WaitingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.bytes.read(buffer) {
                Err(pause) if matches!(pause.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                outcome => {
                    self.position += outcome.as_ref().unwrap_or(&0);
                    self.has_ended |= matches!(outcome, Ok(0)) && !buffer.is_empty();
                    return outcome;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: Duration = Duration::from_millis(100);

    #[test]
    fn a_trickle_is_a_pause_after_two_seconds_however_late_it_starts() {
        let mut timer = PauseTimer::default();
        assert_eq!((1..=30).find(|_| timer.waited(STEP).is_err()), Some(10));
        let trickle = (1..=30).find(|_| {
            timer.bytes_came();
            timer.waited(STEP).is_err()
        });
        assert_eq!(trickle, Some(20));
    }
}
