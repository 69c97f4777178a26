//! Reading from something that may block for good.
//!
//! A thread of its own does the blocking, which lets the reader notice a pause, and a failed run end at once.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::pause::PauseTimer;
use super::{InputHandle, is_interrupted};

const POLL: Duration = Duration::from_millis(50);
/// How long reading goes on after an interrupt, which the writer may have got too and answer with its last rows.
const GRACE: Duration = Duration::from_millis(300);

/// Holds when the interrupt was noticed.
#[derive(Default)]
struct GracePeriod(Option<Instant>);

impl GracePeriod {
    fn is_over(&mut self) -> bool {
        is_interrupted() && self.0.get_or_insert_with(Instant::now).elapsed() > GRACE
    }
}

pub struct Pipe {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    /// An error that waits until the bytes before it have been taken.
    failure: Option<io::Error>,
    timer: PauseTimer,
    grace: GracePeriod,
    handle: InputHandle,
}

impl Pipe {
    pub fn new(mut source: impl Read + Send + 'static, handle: InputHandle) -> Self {
        let (sender, blocks) = sync_channel(8);
        std::thread::spawn(move || {
            let (mut buffer, mut grace) = (vec![0; 1 << 16], GracePeriod::default());
            // A pipe that stays full is cut off here, so that every block that was taken from it still arrives.
            while !grace.is_over() {
                let block = match source.read(&mut buffer) {
                    Ok(0) => return InputHandle::note_end_of_pipe(Some(Instant::now())),
                    Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                    result => result.map(|count| buffer[..count].to_vec()),
                };
                let failed = block.is_err();
                if sender.send(block).is_err() || failed {
                    return;
                }
            }
        });
        let (current, timer, grace) = Default::default();
        Self { blocks, current, failure: None, timer, grace, handle }
    }

    /// Makes the next block the current one. False at the end.
    fn wait(&mut self) -> io::Result<bool> {
        loop {
            self.handle.check()?;
            let start = Instant::now();
            let received = self.blocks.recv_timeout(POLL);
            self.handle.note_wait(start.elapsed());
            match received {
                Ok(block) => {
                    self.current = Cursor::new(block?);
                    let pause = self.timer.waited(start.elapsed());
                    self.timer.bytes_came();
                    return pause.map(|()| true);
                }
                Err(RecvTimeoutError::Timeout) if self.grace.is_over() => return Err(self.handle.broken_off()),
                Err(RecvTimeoutError::Timeout) => self.timer.waited(start.elapsed())?,
                Err(RecvTimeoutError::Disconnected) => return self.end().map(|()| false),
            }
        }
    }

    /// An interrupt also kills the writer, perhaps in the middle of a line, and its end may be noticed first.
    fn end(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.current).into_inner().last().is_some_and(|&byte| byte != b'\n') {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.handle.check()?;
        if is_interrupted() { Err(self.handle.broken_off()) } else { Ok(()) }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.current.read(buffer)?;
        if filled == 0 && !buffer.is_empty() {
            self.failure.take().map_or(Ok(()), Err)?;
            if !self.wait()? {
                return Ok(0);
            }
            filled = self.current.read(buffer)?;
        }
        while filled < buffer.len() && self.failure.is_none() {
            match self.blocks.try_recv() {
                Ok(Ok(block)) => self.current = Cursor::new(block),
                Ok(Err(failure)) => self.failure = Some(failure),
                Err(_) => break,
            }
            filled += self.current.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
