//! Each window's figures by the key that `pol init` would guess, where none is declared.
//!
//! A key changes how order, gaps and outliers are judged, and a guess must not change the figures that are printed. So
//! a second profile runs beside the first, and only lends it the figures of its keys.

use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::figures::{KeyFigures, Window};
use crate::compiler::scenario::{Parsed, STACK};
use crate::compiler::syntax::column_name;
use crate::error::Fault;
use crate::jobs::init;
use crate::pipeline::Job;

const WINDOWS_AHEAD: usize = 64;

/// Profiles a job by a scenario, and hands on each window.
pub type Profiler = Box<dyn FnOnce(&Parsed, &Job, &mut Lender) + Send>;

pub struct GuessedKey {
    pub columns: Vec<String>,
    second: Option<(Receiver<Vec<KeyFigures>>, JoinHandle<()>)>,
}

impl GuessedKey {
    /// The job's inputs must be ones that can be read again. What is wrong with them is left to the first profile.
    pub fn start(scenario: &Parsed, job: &Job, profile: Profiler) -> Option<Self> {
        let (declarations, job) = (scenario.modules.declarations_source(), job.clone());
        let key = init::key(&Parsed::new(Path::new(""), &declarations), &job).ok().filter(|key| !key.is_empty())?;
        let keyed = format!("{declarations}key {}\n", key.join(", "));
        let (sender, receiver) = sync_channel(WINDOWS_AHEAD);
        let work = move || profile(&Parsed::new(Path::new(""), &keyed), &job, &mut Lender(sender));
        let thread = thread::Builder::new().stack_size(STACK).spawn(work).ok()?;
        let name = |source: String| if source.starts_with('`') { column_name(&source) } else { source };
        Some(Self { columns: key.into_iter().map(name).collect(), second: Some((receiver, thread)) })
    }

    /// Both profiles cut the same windows, as no key bears on that.
    pub fn of_next_window(&self) -> Vec<KeyFigures> {
        self.second.as_ref().and_then(|(receiver, _)| receiver.recv().ok()).unwrap_or_default()
    }
}

impl Drop for GuessedKey {
    fn drop(&mut self) {
        if let Some((receiver, thread)) = self.second.take() {
            drop(receiver);
            let _ = thread.join();
        }
    }
}

pub struct Lender(SyncSender<Vec<KeyFigures>>);

impl Lender {
    pub fn lend(&self, window: &Window) -> Result<(), Fault> {
        self.0.send(window.keys.clone()).map_err(|_| Fault::new("the first profile has ended"))
    }
}
