//! The clock of a pipe or a followed file, which runs while the input is live and its reader waits.

use crate::data::table::Word;
use crate::data::time::SECOND;
use crate::engine::LiveClock;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::pipeline::live::{Liveness, Stopwatch, micros, present};
use crate::pipeline::{ClockChoice, Operator, Source};

/// After so long a pause, the user hears why a replay's rows still wait.
const PUZZLING_PAUSE: Word = 10 * SECOND;

pub const TAKEN_FOR_REPLAY: &str = "the input has paused, and some rows wait for later ones; it counts as a replay, as \
                                    it has no event times of the present\n help: if it is live, pass --clock wall";

pub struct PipeClock {
    pub clock: LiveClock,
    /// Nothing if the input is live whatever its rows say.
    liveness: Option<Liveness>,
    stopwatch: Stopwatch,
    handle: InputHandle,
    /// How long the reader had waited at the last tick.
    waited: Word,
    /// The length of a replay's present pause; nothing once the user has been told.
    pause: Option<Word>,
}

impl Source<'_> {
    /// Whether it is left to the event times to tell if it is live.
    pub fn may_be_live_pipe(&self) -> bool {
        let is_pipe = |input: &Origin| input.is_endless() && !matches!(input, Origin::Followed(_));
        self.job.clock == ClockChoice::Auto && self.topic.is_none() && self.job.inputs.iter().any(is_pipe)
    }
}

impl PipeClock {
    /// Nothing if the wall clock has no part in this run.
    pub fn of(source: &Source<'_>, operator: &impl Operator) -> Option<Self> {
        let Source { job, handle, .. } = source;
        if job.clock == ClockChoice::Event || !operator.uses_clock() || !job.inputs.iter().any(Origin::is_endless) {
            return None;
        }
        Some(Self {
            clock: LiveClock::new(job.idle),
            liveness: source.may_be_live_pipe().then(|| Liveness::since(present() - micros(handle.age()))),
            stopwatch: Stopwatch::start(),
            handle: handle.clone(),
            waited: micros(handle.waited()),
            pause: Some(0),
        })
    }

    /// Follows the processing of so many rows.
    pub fn observe<O: Operator>(&mut self, operator: &O, work: &O::Work, rows: usize) {
        let time = operator.observe(work, &mut self.clock);
        self.liveness.iter_mut().for_each(|liveness| liveness.judge(time, rows, present()));
        self.pause = self.pause.and(Some(0));
    }

    /// Tells whether the clock has moved.
    pub fn tick(&mut self) -> bool {
        let Some(step) = self.stopwatch.lap() else { return false };
        let before = std::mem::replace(&mut self.waited, micros(self.handle.waited()));
        // A reader that hardly waits is behind its input.
        if 10 * (self.waited - before) < step {
            return false;
        }
        if self.liveness.as_ref().is_some_and(|liveness| !liveness.is_live()) {
            self.pause = self.pause.map(|pause| pause + step);
            return false;
        }
        self.clock.now += step;
        true
    }

    /// True once at most.
    pub fn is_puzzling(&mut self, rows_wait: impl FnOnce() -> bool) -> bool {
        self.pause.take_if(|pause| *pause >= PUZZLING_PAUSE && rows_wait()).is_some()
    }
}
