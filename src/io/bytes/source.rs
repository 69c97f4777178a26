//! The input as UTF-8, with a way to look ahead and to put bytes back.

use std::io::{self, ErrorKind, Read};

use super::BrokenInput;
use crate::data::encoding::{Decoder, Encoding};
use crate::error::Fault;

/// Why no more text can be had, apart from the end of the input.
pub enum Stop {
    /// A live input has gone quiet, and the caller would not wait.
    Paused,
    Undecodable(Encoding),
    Failed(io::Error),
}

pub struct Source {
    input: Box<dyn Read + Send>,
    name: String,
    /// Absent for UTF-8, which is read straight into the caller's buffer.
    decoder: Option<Decoder>,
    raw: Vec<u8>,
    /// Text that comes before the rest of the input, of which `taken` bytes have been handed out.
    ahead: Vec<u8>,
    taken: usize,
    paused: bool,
    ended: bool,
    broken: Option<BrokenInput>,
}

impl Source {
    pub fn new(input: Box<dyn Read + Send>, name: &str) -> Self {
        let name = name.to_owned();
        Self {
            input,
            name,
            decoder: None,
            raw: Vec::new(),
            ahead: Vec::new(),
            taken: 0,
            paused: false,
            ended: false,
            broken: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Decodes from here on, starting with the bytes that were looked at.
    pub fn decode_as(&mut self, encoding: Encoding) {
        if !encoding.is_utf8() {
            let raw = self.ahead.split_off(self.taken);
            self.decoder.insert(Decoder::new(encoding)).decode(&raw, self.ended, &mut self.ahead);
        }
    }

    pub fn ahead(&self) -> &[u8] {
        &self.ahead[self.taken..]
    }

    pub fn skip(&mut self, size: usize) {
        self.taken += size;
    }

    /// Adds to the text ahead, or returns false at the end of the input.
    pub fn look_further(&mut self, patient: bool) -> Result<bool, Stop> {
        let known = self.ahead.len();
        while self.ahead.len() == known {
            if let Some(encoding) = self.decoder.as_ref().and_then(Decoder::failure) {
                return Err(Stop::Undecodable(encoding));
            }
            if self.ended {
                return Ok(false);
            }
            let mut raw = std::mem::take(&mut self.raw);
            raw.resize(256 << 10, 0);
            let size = self.read_input(&mut raw, patient)?;
            match &mut self.decoder {
                Some(decoder) => decoder.decode(&raw[..size], self.ended, &mut self.ahead),
                None => self.ahead.extend_from_slice(&raw[..size]),
            }
            self.raw = raw;
        }
        Ok(true)
    }

    /// Gives the text at hand, and waits for more only if there is none. Returns 0 at the end.
    pub fn read(&mut self, out: &mut [u8], patient: bool) -> Result<usize, Stop> {
        if self.ahead().is_empty() {
            self.ahead.clear();
            self.taken = 0;
            if self.decoder.is_none() {
                return self.read_input(out, patient);
            }
            self.look_further(patient)?;
        }
        let size = out.len().min(self.ahead().len());
        out[..size].copy_from_slice(&self.ahead()[..size]);
        self.taken += size;
        Ok(size)
    }

    /// Puts back the bytes that were read last.
    pub fn unread(&mut self, bytes: &[u8]) {
        let missing = bytes.len().saturating_sub(self.taken);
        self.ahead.splice(..0, bytes[..missing].iter().copied());
        self.taken -= bytes.len() - missing;
    }

    fn read_input(&mut self, out: &mut [u8], patient: bool) -> Result<usize, Stop> {
        while !self.ended {
            if self.paused && !patient {
                return Err(Stop::Paused);
            }
            match self.input.read(out) {
                Ok(0) => self.ended = true,
                Ok(size) => {
                    self.paused = false;
                    return Ok(size);
                }
                Err(error) if BrokenInput::of(&error).is_some() => {
                    (self.ended, self.broken) = (true, BrokenInput::of(&error).cloned());
                }
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    // A time-out that the system reports, as of a network drive, is a real failure.
                    ErrorKind::TimedOut if error.raw_os_error().is_none() => self.paused = true,
                    ErrorKind::WouldBlock => self.paused = true,
                    _ => return Err(Stop::Failed(error)),
                },
            }
        }
        Ok(0)
    }

    /// Reports the part of a record that was there when the input broke off.
    pub fn leave_out(&self, line: u64) {
        self.broken.iter().for_each(|broken| broken.leave_out(&self.name, line));
    }

    /// Whether the input has ended, and not by itself.
    pub fn broke_off(&self) -> bool {
        self.broken.is_some()
    }

    /// Words a stop that was met on `line`.
    pub fn fault(&self, stop: Stop, line: u64) -> Fault {
        let name = &self.name;
        match stop {
            Stop::Paused => Fault::io("read", name, &ErrorKind::TimedOut.into()),
            Stop::Failed(error) => error.downcast().unwrap_or_else(|error| Fault::io("read", name, &error)),
            Stop::Undecodable(encoding) => {
                let other = if encoding.is_utf8() { "windows-1252" } else { "utf-8" };
                Fault::new(format!("{name}:{line}: this line is not valid {}", encoding.name())).help(format!(
                    "repair the line, or declare the file's encoding, as in `input {{ encoding \"{other}\" }}`"
                ))
            }
        }
    }
}
