//! The user's program, and the calls of it: first on the clean input, then on copies, several at a time.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use regex::Regex;

use super::Polluted;
use crate::data::text::truncated;
use crate::error::Fault;
use crate::pipeline::in_parallel;

/// Without a given limit, a call may take this many times as long as the clean one, and at least so long.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(5));

/// A command, or a function of a frame.
pub trait Program: Sync {
    /// What messages call it.
    fn noun(&self) -> &'static str;

    /// Runs it on the inputs, of which the one with this index may be replaced by a copy.
    fn call(&self, copy: Option<(usize, &Polluted)>, timeout: Option<Duration>) -> Result<Outcome, Fault>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Passed,
    /// How, as in `exit status 1`.
    Failed(String),
    /// It was stopped, for this reason.
    Hung(String),
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub took: Duration,
}

impl Outcome {
    pub fn has_passed(&self) -> bool {
        self.ending == Ending::Passed
    }

    /// The end of what it said of its failure, or else of its output.
    pub fn last_words(&self, lines: usize) -> String {
        last_lines(if self.stderr.trim_ascii().is_empty() { &self.stdout } else { &self.stderr }, lines)
    }
}

/// Each on a new line, indented and without colours.
fn last_lines(stream: &[u8], count: usize) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("it is valid"));
    let text = String::from_utf8_lossy(&stream[stream.len().saturating_sub(64 << 10)..]);
    let text = COLOUR.replace_all(&text, "");
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].iter().map(|line| format!("\n  {}", truncated(line, 300))).collect()
}

/// Hears of the work while it lasts.
pub trait Watcher: Sync {
    /// `done` of at most `total` pieces of the work are done.
    fn progress(&self, _stage: &'static str, _done: usize, _total: usize) {}

    fn notice(&self, _text: &str) {}

    /// A warning about the user's scenario, as it is to be shown.
    fn diagnostic(&self, _rendered: &str) {}
}

impl Watcher for () {}

#[derive(Clone, Copy)]
pub struct Settings {
    /// Without one, that of the user's scenario or else 0.
    pub seed: Option<u64>,
    /// How many calls may run at once.
    pub jobs: usize,
    pub timeout: Option<Duration>,
}

pub struct Runner<'a> {
    program: &'a dyn Program,
    pub watcher: &'a dyn Watcher,
    pub jobs: usize,
    pub clean: Outcome,
    timeout: Duration,
    calls: AtomicUsize,
}

impl<'a> Runner<'a> {
    /// Fails unless the program passes on the clean input.
    pub fn start(program: &'a dyn Program, settings: Settings, watcher: &'a dyn Watcher) -> Result<Self, Fault> {
        watcher.progress("running on the clean input", 0, 1);
        let clean = program.call(None, settings.timeout)?;
        let timeout = settings.timeout.unwrap_or((clean.took * PATIENCE.0).max(PATIENCE.1));
        let runner = Self { program, watcher, jobs: settings.jobs, clean, timeout, calls: 1.into() };
        runner.expect_pass(&runner.clean)?;
        Ok(runner)
    }

    /// Calls it on the clean input again, beside a copy of itself if it is to run so. Fails if it does not pass, and
    /// gives an outcome that is not `alike` the first.
    pub fn repeat_clean(&mut self, alike: impl Fn(&Outcome, &Outcome) -> bool) -> Result<Option<Outcome>, Fault> {
        if self.jobs > 1 {
            let both = self.each(0..2, |_| self.call(None))?;
            if both.iter().all(|outcome| outcome.has_passed() && alike(outcome, &self.clean)) {
                return Ok(None);
            }
        }
        let alone = self.call(None)?;
        self.expect_pass(&alone)?;
        if !alike(&alone, &self.clean) {
            return Ok(Some(alone));
        }
        self.go_one_by_one();
        Ok(None)
    }

    /// For an outcome on the clean input.
    pub fn expect_pass(&self, outcome: &Outcome) -> Result<(), Fault> {
        let (Ending::Failed(how) | Ending::Hung(how)) = &outcome.ending else { return Ok(()) };
        let when = if self.calls() > 1 { " this time" } else { "" };
        let output = [&outcome.stdout, &outcome.stderr].map(|stream| last_lines(stream, 20)).concat();
        let message = format!("{} fails on the clean input{when} ({how}){output}", self.noun());
        Err(Fault::new(message).help("it has to pass there each time, or a failure says nothing about a fault"))
    }

    pub fn noun(&self) -> &'static str {
        self.program.noun()
    }

    pub fn calls(&self) -> usize {
        self.calls.load(Relaxed)
    }

    pub fn call(&self, copy: Option<(usize, &Polluted)>) -> Result<Outcome, Fault> {
        self.calls.fetch_add(1, Relaxed);
        self.program.call(copy, Some(self.timeout))
    }

    /// For calls that disturb each other, as those do that share a database.
    pub fn go_one_by_one(&mut self) {
        if std::mem::replace(&mut self.jobs, 1) > 1 {
            let noun = self.noun();
            self.watcher
                .notice(&format!("{noun} acts otherwise beside a copy of itself, so it now runs one at a time"));
        }
    }

    /// Does `work` on several items at a time, and gives the results in their order.
    pub fn each<I: Send, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        work: impl Fn(I) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        in_parallel(self.jobs, items, work)
    }
}

/// What `make` gives for each index, in order. So many are made at a time as there are `jobs` to run them.
pub fn made_ahead<T: Send>(
    jobs: usize,
    indices: Range<usize>,
    make: impl Fn(usize) -> Option<T> + Send + Sync,
) -> impl Iterator<Item = (usize, T)> + Send {
    let end = indices.end;
    let made = indices.step_by(jobs).flat_map(move |first| {
        in_parallel(jobs, first..end.min(first + jobs), |at| Ok::<_, Fault>(make(at).map(|it| (at, it))))
            .expect("this cannot fail")
    });
    made.flatten()
}
