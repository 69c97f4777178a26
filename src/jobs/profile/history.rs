//! Where the windows go as they close: to a listener and, with saved state, to a file beside it.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use super::figures::KeyFigures;
use super::guessed_key::{GuessedKey, Lender};
use super::options::Cut;
use super::{Profile, Window};
use crate::data::time::Zone;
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

    /// Is called before the first window.
    fn begin(&mut self, _windowing: Windowing) {}

    /// Whether a key is to be guessed if none is declared.
    fn wants_keys(&self) -> bool {
        false
    }

    /// Takes the place of [`Listener::window`] if a key was guessed.
    fn window_with_keys(&mut self, window: &Window, _keys: &[KeyFigures]) -> Result<(), Fault> {
        self.window(window)
    }
}

impl Listener for Lender {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        self.lend(window)
    }
}

/// What all windows of a profile have in common.
#[derive(Clone, Default)]
pub struct Windowing {
    pub cut: Option<Cut>,
    pub zone: Zone,
    /// The names of its columns.
    pub key: Vec<String>,
    pub is_key_guessed: bool,
}

/// The closed windows as JSON Lines. Checkpoints cover the file, so it has each of them once.
pub struct History {
    pub path: PathBuf,
    pub outlet: Outlet,
}

pub struct Windows<'a> {
    pub listener: &'a mut dyn Listener,
    pub history: Option<History>,
    pub guessed_key: Option<GuessedKey>,
}

impl Windows<'_> {
    pub fn add(&mut self, window: &Window) -> Result<(), Fault> {
        if let Some(History { outlet, .. }) = &mut self.history {
            outlet.put((serde_json::to_string(window).expect("all keys are texts") + "\n").as_bytes())?;
        }
        match &self.guessed_key {
            Some(key) => self.listener.window_with_keys(window, &key.of_next_window()),
            None => self.listener.window(window),
        }
    }

    /// Gives the listener those of earlier runs.
    pub fn replay(&mut self) -> Result<(), Fault> {
        let Some(History { path, .. }) = &self.history else { return Ok(()) };
        let unreadable = |cause| Fault::io("read", &path.display().to_string(), &cause);
        let lines = serde_json::Deserializer::from_reader(BufReader::new(File::open(path).map_err(unreadable)?));
        lines.into_iter().try_for_each(|window| {
            self.listener.window(&Window { is_restored: true, ..window.map_err(|cause| unreadable(cause.into()))? })
        })
    }
}
