//! Notices when a scenario, one of its imports or an input is saved.
//!
//! Looking at a few paths works with every editor's way of saving and on every file system, which events do not.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::compiler::check::{Declarations, Modules};
use crate::compiler::scenario::{self, Parsed};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;

const INTERVAL: Duration = Duration::from_millis(25);

/// Texts are compared, as two saves may have the same stamp. Inputs are too large for that.
#[derive(PartialEq)]
struct State {
    texts: Vec<Option<String>>,
    stamps: Vec<Option<(u64, SystemTime)>>,
}

pub struct Watch<'a> {
    scenario: &'a Path,
    inputs: &'a [PathBuf],
    /// The files that the last load has read or missed.
    sources: Vec<PathBuf>,
    loaded: State,
}

impl<'a> Watch<'a> {
    pub fn new(scenario: &'a Path, inputs: &'a [PathBuf]) -> Self {
        Self { scenario, inputs, sources: Vec::new(), loaded: State { texts: Vec::new(), stamps: Vec::new() } }
    }

    pub fn load(&mut self) -> Result<Parsed, Fault> {
        let sources = RefCell::new(Vec::new());
        let read = |path: &Path| {
            let file = scenario::read(path);
            sources.borrow_mut().push((path.to_owned(), file.as_ref().ok().map(|(_, text)| text.clone())));
            file
        };
        let modules = read(self.scenario).map(|(_, text)| Modules::load(self.scenario, &text, &read));
        (self.sources, self.loaded.texts) = sources.into_inner().into_iter().unzip();
        self.loaded.stamps = self.stamps();
        modules.map(|modules| Parsed { declarations: Declarations::of(modules.main()), modules })
    }

    /// False after an interrupt. A save may empty or remove a file first, so a change counts once it has settled.
    pub fn wait_for_change(&self) -> bool {
        let mut earlier: Option<State> = None;
        while !is_interrupted() {
            std::thread::sleep(INTERVAL);
            let texts = self.sources.iter().map(|path| scenario::read(path).ok().map(|(_, text)| text)).collect();
            let now = State { texts, stamps: self.stamps() };
            // An input that keeps growing never settles, and must not hide an edit.
            let has_settled = |earlier: State| {
                (now.texts != self.loaded.texts && now.texts == earlier.texts) || (now != self.loaded && now == earlier)
            };
            if earlier.is_some_and(has_settled) {
                return true;
            }
            earlier = Some(now);
        }
        false
    }

    fn stamps(&self) -> Vec<Option<(u64, SystemTime)>> {
        let stamp = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        self.inputs.iter().map(stamp).collect()
    }
}
