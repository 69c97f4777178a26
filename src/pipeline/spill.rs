//! A stable sort of more records than memory holds.
//!
//! Records are a key and some bytes, and a merge reads them in order just once: that is too little to need a library.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use crate::error::Fault;

/// A key, and the length of the bytes that follow.
const HEADER: usize = 16;

pub struct Sorter {
    budget: usize,
    bytes: Vec<u8>,
    /// Each record's key and its bytes, whose place also breaks ties.
    index: Vec<(i64, usize, usize)>,
    /// Holds the sorted runs. It has no name, so it goes when the program does.
    file: Option<File>,
    runs: Vec<Range<u64>>,
}

impl Default for Sorter {
    fn default() -> Self {
        Self::with_budget(16 << 20)
    }
}

fn fault(cause: io::Error) -> Fault {
    Fault::io("sort in", &std::env::temp_dir().display().to_string(), &cause)
        .help("set TMPDIR to a folder with more room")
}

impl Sorter {
    pub fn with_budget(budget: usize) -> Self {
        Self { budget, bytes: Vec::new(), index: Vec::new(), file: None, runs: Vec::new() }
    }

    pub fn push(&mut self, key: i64, record: &[u8]) -> Result<(), Fault> {
        self.index.push((key, self.bytes.len(), record.len()));
        self.bytes.extend_from_slice(record);
        if self.bytes.len() + size_of_val(&self.index[..]) > self.budget { self.spill().map_err(fault) } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let mut run = BufWriter::with_capacity(1 << 18, self.file.insert(file));
        self.index.sort_unstable();
        for (key, start, length) in self.index.drain(..) {
            run.write_all(&key.to_le_bytes())?;
            run.write_all(&(length as u64).to_le_bytes())?;
            run.write_all(&self.bytes[start..start + length])?;
        }
        self.runs.push(self.runs.last().map_or(0, |last| last.end)..run.stream_position()?);
        self.bytes.clear();
        Ok(())
    }

    /// Visits the records by their keys, and those with equal keys as they came.
    pub fn drain(mut self, mut visit: impl FnMut(i64, &[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.runs.is_empty() {
            self.index.sort_unstable();
            return self
                .index
                .iter()
                .try_for_each(|&(key, start, length)| visit(key, &self.bytes[start..start + length]));
        }
        self.spill().map_err(fault)?;
        (self.bytes, self.index) = (Vec::new(), Vec::new());
        let mut file = self.file.expect("a run has been spilled");
        let block = (self.budget / self.runs.len()).clamp(1 << 12, 1 << 18);
        let mut runs: Vec<Run> =
            self.runs.into_iter().map(|unread| Run { unread, block, buffer: Vec::new(), at: 0 }).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.next_header(&mut file).map_err(fault)?.map(|(key, length)| Reverse((key, index, length))));
        }
        while let Some(Reverse((key, index, length))) = heads.pop() {
            visit(key, runs[index].take(&mut file, length).map_err(fault)?)?;
            heads.extend(
                runs[index].next_header(&mut file).map_err(fault)?.map(|(key, length)| Reverse((key, index, length))),
            );
        }
        Ok(())
    }
}

struct Run {
    unread: Range<u64>,
    block: usize,
    buffer: Vec<u8>,
    at: usize,
}

impl Run {
    fn next_header(&mut self, file: &mut File) -> io::Result<Option<(i64, usize)>> {
        if self.unread.is_empty() && self.at == self.buffer.len() {
            return Ok(None);
        }
        let (words, _) = self.take(file, HEADER)?.as_chunks();
        Ok(Some((i64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]) as usize)))
    }

    fn take(&mut self, file: &mut File, count: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.at < count {
            self.buffer.drain(..std::mem::take(&mut self.at));
            let wanted = (count.max(self.block) as u64).min(self.unread.end - self.unread.start);
            file.seek(SeekFrom::Start(self.unread.start))?;
            self.unread.start += Read::take(&mut *file, wanted).read_to_end(&mut self.buffer)? as u64;
        }
        self.at += count;
        self.buffer.get(self.at - count..self.at).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_stably_whether_or_not_it_spills() {
        let records: Vec<(i64, Vec<u8>)> =
            (0..3000).map(|n: i64| (n * 7919 % 101 - 50, n.to_string().repeat(n as usize % 4).into_bytes())).collect();
        let mut expected = records.clone();
        expected.sort_by_key(|(key, _)| *key);
        for budget in [1, 500, 1 << 20] {
            let (mut sorter, mut sorted) = (Sorter::with_budget(budget), Vec::new());
            records.iter().for_each(|(key, record)| sorter.push(*key, record).unwrap());
            sorter
                .drain(|key, record| {
                    sorted.push((key, record.to_vec()));
                    Ok(())
                })
                .unwrap();
            assert_eq!(sorted, expected);
        }
    }
}
