//! The terminal: messages and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::compiler::scenario::Findings;
use crate::error::{Fault, escape_controls};
use crate::io::format::Outlet;
use crate::jobs::experiment::Progress;
use crate::pipeline::Observer;

/// Writes to standard error, with nothing that a terminal would obey.
pub fn say(text: &str) {
    say_in_colour(&escape_controls(text));
}

/// For diagnostics and faults, which have made users' text harmless themselves.
pub fn say_in_colour(rendered: &str) {
    // If standard error is closed, there is nobody to tell.
    let _ = io::stderr().write_all(rendered.as_bytes());
}

pub fn warn(text: &str) {
    say(&format!("warning: {text}\n"));
}

/// Writes a command's result to standard output. A scenario or JSON means the same with its controls escaped.
pub fn print(text: &str) -> Result<(), Fault> {
    print_verbatim(escape_controls(text).as_bytes())
}

pub fn print_verbatim(bytes: &[u8]) -> Result<(), Fault> {
    Outlet::stdout()?.put(bytes)
}

pub fn has_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Shows a bar while some work reports shares of itself.
pub fn with_progress<T>(is_wanted: bool, work: impl FnOnce(Progress<'_>) -> T) -> T {
    const STEPS: u64 = 1 << 40;
    let bar = if is_wanted && io::stderr().is_terminal() { ProgressBar::new(STEPS) } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left").expect("the template is valid"));
    let result = work(&|share| bar.inc((share * STEPS as f64) as u64));
    bar.finish_and_clear();
    result
}

/// Shows a run's warnings, and its progress once it has lasted a while.
pub struct Console {
    shows_warnings: bool,
    shows_progress: bool,
    start: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Console {
    pub fn new(shows_warnings: bool, shows_progress: bool) -> Self {
        let shows_progress = shows_progress && io::stderr().is_terminal();
        Self { shows_warnings, shows_progress, start: Instant::now(), bar: OnceLock::new() }
    }
}

impl Observer for Console {
    fn warnings(&self, findings: &Findings) {
        if self.shows_warnings {
            say_in_colour(&findings.render(has_colour()));
        }
    }

    fn notice(&self, text: &str) {
        self.bar.get().map_or_else(|| warn(text), |bar| bar.suspend(|| warn(text)));
    }

    fn progress(&self, first_pass: bool, rows: u64, share: Option<f64>) {
        const STEPS: u64 = 1000;
        if !self.shows_progress || self.start.elapsed() < Duration::from_millis(700) {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let template = if share.is_some() { "{bar:30} {percent:>3}%  {msg}" } else { "{spinner} {msg}" };
            ProgressBar::new(STEPS).with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        });
        bar.set_position((share.unwrap_or(0.0) * STEPS as f64) as u64);
        bar.set_message(format!("{} rows{}", HumanCount(rows), if first_pass { ", first pass" } else { "" }));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.get().iter().for_each(|bar| bar.finish_and_clear());
    }
}
