//! Reading a file as it grows. The reading ends where the file is emptied or replaced, and the run opens it again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use super::pause::PauseTimer;
use super::{InputHandle, is_interrupted};

/// Polling, unlike the system's notices of change, also works on network drives.
const POLL: Duration = Duration::from_millis(2);
const TAIL_BYTES: usize = 256;

pub struct Follower {
    path: PathBuf,
    file: Handle,
    position: u64,
    /// The last bytes read. The size alone would miss a file that is emptied and filled again between two looks.
    tail: Vec<u8>,
    /// Where the file ended when the run was interrupted.
    last_position: Option<u64>,
    is_truncated: bool,
    timer: PauseTimer,
    handle: InputHandle,
}

impl Follower {
    pub fn open(path: &Path, handle: InputHandle) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: Handle::from_file(File::open(path)?)?,
            position: 0,
            tail: Vec::new(),
            last_position: None,
            is_truncated: false,
            timer: PauseTimer::default(),
            handle,
        })
    }

    /// Gives nothing if the bytes before these are no longer those that were read.
    fn read_on(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        let file = self.file.as_file_mut();
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        let mut before = Vec::with_capacity(self.tail.len());
        file.seek(SeekFrom::Start(self.position - self.tail.len() as u64))?;
        file.take(self.tail.len() as u64).read_to_end(&mut before)?;
        if before != self.tail {
            return Ok(None);
        }
        self.position += count as u64;
        self.tail.extend_from_slice(&buffer[count.saturating_sub(TAIL_BYTES)..count]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        Ok(Some(count))
    }

    /// A writer may go on with the old file after it is renamed, so the new one counts only once it has some bytes.
    fn is_replaced(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
            && Handle::from_path(&self.path).is_ok_and(|file| file != self.file)
    }
}

impl Read for Follower {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut is_replaced = false;
        while !buffer.is_empty() {
            self.handle.check()?;
            if self.is_truncated {
                return Err(self.handle.broken_off());
            }
            if is_interrupted() {
                let size = self.file.as_file().metadata()?.len();
                if self.position >= size.min(*self.last_position.get_or_insert(size)) {
                    return Err(self.handle.broken_off());
                }
            }
            match self.read_on(buffer)? {
                None => {
                    self.handle
                        .notice(format!("{} was truncated, and is read again from its start", self.path.display()));
                    self.is_truncated = true;
                }
                Some(0) if is_replaced => break,
                Some(0) if self.is_replaced() => is_replaced = true,
                Some(0) => {
                    std::thread::sleep(POLL);
                    self.handle.note_wait(POLL);
                    self.timer.waited(POLL)?;
                }
                Some(count) => {
                    self.timer.bytes_came();
                    return Ok(count);
                }
            }
        }
        Ok(0)
    }
}
