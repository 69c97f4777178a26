//! A run's handle on its inputs: how far they are read, what they have to tell, and how they are ended from outside.

use std::io::{self, Read};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static ABORTED: AtomicBool = AtomicBool::new(false);
static PIPE_END: Mutex<Option<Instant>> = Mutex::new(None);

/// Ends an input that has no end of its own. Any other fails its next read, so that nothing is left half written.
pub fn interrupt() {
    INTERRUPTED.store(true, Relaxed);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed) || was_aborted()
}

/// Whether a signal has made the run give up.
pub fn was_aborted() -> bool {
    ABORTED.load(Relaxed)
}

#[derive(Clone, Debug, Default)]
pub struct InputHandle(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    bytes_read: AtomicU64,
    opened: OnceLock<Instant>,
    /// In microseconds.
    waited: AtomicU64,
    closed: AtomicBool,
    endless: AtomicBool,
    notices: Mutex<Vec<String>>,
}

impl InputHandle {
    /// Makes the next read of any input fail. A signal's handler may call it.
    pub fn abort_all() {
        ABORTED.store(true, Relaxed);
    }

    /// When the pipe that was opened last lost its writer, if it has. Its last bytes may still wait to be read.
    pub fn end_of_last_pipe() -> Option<Instant> {
        *PIPE_END.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note_end_of_pipe(end: Option<Instant>) {
        *PIPE_END.lock().unwrap_or_else(PoisonError::into_inner) = end;
    }

    pub fn bytes_read(&self) -> u64 {
        self.0.bytes_read.load(Relaxed)
    }

    /// The time since the first input was opened.
    pub fn age(&self) -> Duration {
        self.0.opened.get().map_or(Duration::ZERO, Instant::elapsed)
    }

    /// For how long, in all, a live input had nothing to read.
    pub fn waited(&self) -> Duration {
        Duration::from_micros(self.0.waited.load(Relaxed))
    }

    pub(super) fn note_wait(&self, time: Duration) {
        self.0.waited.fetch_add(time.as_micros() as u64, Relaxed);
    }

    /// The run has failed, and waits for no more input.
    pub fn close(&self) {
        self.0.closed.store(true, Relaxed);
    }

    /// Says whether the input that is now being read has no end of its own.
    pub fn set_endless(&self, endless: bool) {
        self.0.opened.get_or_init(Instant::now);
        self.0.endless.store(endless, Relaxed);
        Self::note_end_of_pipe(None);
    }

    /// Fails once the run is to be given up.
    pub fn check(&self) -> io::Result<()> {
        if is_interrupted() && !self.0.endless.load(Relaxed) {
            ABORTED.store(true, Relaxed);
        }
        if self.0.closed.load(Relaxed) || was_aborted() { Err(io::Error::other("interrupted")) } else { Ok(()) }
    }

    /// Notes something that the user should know, though the run goes on.
    pub fn notice(&self, text: String) {
        self.0.notices.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.0.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Counts the bytes of `input`, and lets [`InputHandle::check`] stop it.
    pub fn on<R: Read>(&self, input: R) -> impl Read + use<R> {
        CountingReader(input, self.clone())
    }

    /// What a read gives in place of an end that may have come in the middle of a line.
    pub fn broken_off(&self) -> io::Error {
        io::Error::other(BrokenInput(self.clone()))
    }
}

/// The input has broken off, so a last line without its line end is only part of a row.
#[derive(Clone, Debug)]
pub struct BrokenInput(InputHandle);

impl BrokenInput {
    pub fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    pub fn leave_out(&self, name: &str, line: u64) {
        self.0.notice(format!("{name}:{line}: the input broke off inside this row, which is left out"));
    }

    pub fn leave_out_batch(&self, name: &str) {
        self.0.notice(format!("{name}: the input broke off inside a record batch, which is left out"));
    }
}

impl std::fmt::Display for BrokenInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it broke off")
    }
}

impl std::error::Error for BrokenInput {}

struct CountingReader<R>(R, InputHandle);

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check()?;
        let count = self.0.read(buffer)?;
        self.1.0.bytes_read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
