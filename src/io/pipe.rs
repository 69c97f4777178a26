//! Reading from something that may block for good.
//!
//! A thread of its own does the blocking, which lets the reader notice a pause, and a failed run end at once.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::Tap;

const POLL: Duration = Duration::from_millis(50);
const POLLS_IN_A_PAUSE: usize = 20;

pub struct Pipe {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    /// An error that waits until the bytes before it have been taken.
    failure: Option<io::Error>,
    tap: Tap,
}

impl Pipe {
    pub fn new(mut source: impl Read + Send + 'static, tap: Tap) -> Self {
        let (sender, blocks) = sync_channel(8);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let block = match source.read(&mut buffer) {
                    Ok(0) => return,
                    Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                    result => result.map(|count| buffer[..count].to_vec()),
                };
                let failed = block.is_err();
                if sender.send(block).is_err() || failed {
                    return;
                }
            }
        });
        Self { blocks, current: Cursor::default(), failure: None, tap }
    }

    /// Nothing at the end.
    fn wait(&mut self) -> io::Result<Option<Vec<u8>>> {
        for _ in 0..POLLS_IN_A_PAUSE {
            match self.blocks.recv_timeout(POLL) {
                Ok(block) => return block.map(Some),
                // An interrupt also ends the program that writes to the pipe, and must not pass for its end.
                Err(RecvTimeoutError::Disconnected) => return self.tap.check().map(|()| None),
                Err(RecvTimeoutError::Timeout) => self.tap.check()?,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.current.read(buffer)?;
        while filled < buffer.len() {
            let block = match self.failure.take() {
                Some(failure) => Err(failure),
                None if filled == 0 => self.wait(),
                None => self.blocks.try_recv().ok().transpose(),
            };
            match block {
                Ok(Some(block)) => self.current = Cursor::new(block),
                Ok(None) => break,
                Err(failure) if filled == 0 => return Err(failure),
                Err(failure) => {
                    self.failure = Some(failure);
                    break;
                }
            }
            filled += self.current.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
