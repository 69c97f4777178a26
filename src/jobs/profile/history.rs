//! Where the windows go as they close: to a listener and, with saved state, to a file beside it.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use super::{Profile, Window};
use crate::error::Fault;
use crate::io::format::Outlet;

/// Is called in the order of the input, from any thread, and while the stream waits.
pub trait Listener: Send {
    fn window(&mut self, window: &Window) -> Result<(), Fault>;

    /// How often it wants the figures so far. They come by the clock, so that the last rows before a pause show too.
    fn snapshot_interval(&self) -> Option<std::time::Duration> {
        None
    }

    fn snapshot(&mut self, _profile: Profile) {}
}

/// The closed windows as JSON Lines. Checkpoints cover the file, so it has each of them once.
pub struct History {
    pub path: PathBuf,
    pub outlet: Outlet,
}

pub struct Windows<'a> {
    pub listener: &'a mut dyn Listener,
    pub history: Option<History>,
}

impl Windows<'_> {
    pub fn add(&mut self, window: &Window) -> Result<(), Fault> {
        if let Some(History { outlet, .. }) = &mut self.history {
            outlet.put((serde_json::to_string(window).expect("all keys are texts") + "\n").as_bytes())?;
        }
        self.listener.window(window)
    }

    /// Gives the listener those of earlier runs.
    pub fn replay(&mut self) -> Result<(), Fault> {
        let Some(History { path, .. }) = &self.history else { return Ok(()) };
        let unreadable = |cause| Fault::io("read", &path.display().to_string(), &cause);
        let lines = serde_json::Deserializer::from_reader(BufReader::new(File::open(path).map_err(unreadable)?));
        lines
            .into_iter()
            .try_for_each(|window| self.listener.window(&window.map_err(|cause| unreadable(cause.into()))?))
    }
}
