//! The output files of a run that a later one goes on from, by `--state` or by a group's offsets.
//!
//! After a crash they go back to their lengths at the last checkpoint, so that they are whole and agree with each
//! other. Saved state has those lengths. Without it they are in a journal, which is there only until the run ends.

mod file;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::file::OutputFile;
use super::{Folder, Staged};
use crate::error::Fault;
use crate::io::format::{Kind, Outlet};

#[derive(Default)]
pub struct Files {
    files: Vec<OutputFile>,
    journal: Option<Folder>,
}

/// How the rows of `-o` are written.
#[derive(Clone, Copy)]
pub struct Layout {
    pub kind: Kind,
    pub delimiter: u8,
}

/// A file in the journal.
#[derive(Serialize, Deserialize)]
struct Mark {
    flag: String,
    length: u64,
    tail: Option<Vec<u8>>,
}

impl Files {
    /// The file is not touched before it is opened, which is done once its header has been written.
    pub fn outlet(&mut self, flag: &str, path: &Path) -> Result<Outlet, Fault> {
        let (file, outlet) = OutputFile::new(flag, path)?;
        self.files.push(file);
        Ok(outlet)
    }

    /// Opens them at the lengths that the state in `folder` has for them.
    pub fn open_at(&mut self, lengths: &[u64], folder: &Folder, layout: Layout) -> Result<(), Fault> {
        let saved = || self.files.iter().zip(lengths);
        if let Some((file, length)) = saved().find(|(file, length)| file.length() < **length) {
            return Err(folder.refusal(&format!("{} had {length} bytes, and is now shorter or gone", file.name())));
        }
        saved().try_for_each(|(file, &length)| file.cut(length))?;
        self.open_all(layout)
    }

    /// Opens them without saved state. They keep what they hold if the run `resumes` from a group's offsets.
    /// Gives the count of rows in `-o`, if the ground truth refers to it.
    pub fn open(&mut self, resumes: bool, layout: Layout) -> Result<u64, Fault> {
        let Some(first) = self.files.first() else { return Ok(0) };
        let name = first.path.file_name().unwrap_or_default().to_string_lossy();
        let journal = Folder::beside(&first.path, &format!(".{name}.pol"))?;
        if resumes {
            self.roll_back(&journal)?;
        }
        let rows = self.open_checked(resumes, layout);
        if rows.is_err() {
            return journal.remove().and(rows);
        }
        self.journal = Some(journal);
        self.checkpoint().and(rows)
    }

    fn open_checked(&mut self, resumes: bool, layout: Layout) -> Result<u64, Fault> {
        for file in &self.files {
            if resumes { file.check(file.kind(layout.kind))? } else { file.cut(0)? }
        }
        let rows = self.count_rows(layout)?;
        self.open_all(layout).map(|()| rows)
    }

    fn open_all(&mut self, layout: Layout) -> Result<(), Fault> {
        self.files.iter_mut().try_for_each(|file| file.open(file.kind(layout.kind)))
    }

    fn by_flag(&self, flag: &str) -> Option<&OutputFile> {
        self.files.iter().find(|file| file.flag == flag)
    }

    /// Takes away what a run that did not end wrote after its last checkpoint. Its messages are read again.
    fn roll_back(&self, journal: &Folder) -> Result<(), Fault> {
        let marks = journal.read()?.and_then(|bytes| postcard::from_bytes::<Vec<Mark>>(&bytes).ok());
        for Mark { flag, length, tail } in marks.unwrap_or_default() {
            let is_the_same = |file: &&OutputFile| tail.is_some() && file.tail(length) == tail;
            self.by_flag(&flag).filter(is_the_same).map_or(Ok(()), |file| file.cut(length))?;
        }
        Ok(())
    }

    fn count_rows(&self, layout: Layout) -> Result<u64, Fault> {
        let (log, mask) = (self.by_flag("--log"), self.by_flag("--mask"));
        let Some(data) = self.by_flag("-o").filter(|_| log.or(mask).is_some()) else { return Ok(0) };
        let rows = data.count_rows(layout.kind, layout.delimiter)?;
        if let Some(mask) = mask {
            let lines = mask.count_rows(Kind::Csv, b',')?;
            if lines != rows {
                return Err(mask.cannot_extend(&format!("it has {lines} rows, and {} has {rows}", data.name())));
            }
        }
        Ok(rows)
    }

    /// Leaves it to saved state to keep their lengths.
    pub fn drop_journal(&mut self) -> Result<(), Fault> {
        self.journal.take().map_or(Ok(()), Folder::remove)
    }

    /// Puts them on the disk, and gives their lengths.
    pub fn settle(&self) -> Result<Vec<u64>, Fault> {
        self.files.iter().map(OutputFile::settle).collect()
    }

    /// Makes what they hold outlast a crash. It comes before each commit.
    pub fn checkpoint(&self) -> Result<(), Fault> {
        let Some(journal) = &self.journal else { return Ok(()) };
        let growing = self.files.iter().zip(self.settle()?).filter(|(file, _)| file.joined_as.is_none());
        let mark =
            |(file, length): (&OutputFile, u64)| Mark { flag: file.flag.clone(), length, tail: file.tail(length) };
        journal.save(&postcard::to_stdvec(&Vec::from_iter(growing.map(mark))).expect("writing to memory cannot fail"))
    }

    /// Once their outlets are finished, and before the last commit. Without `has_news`, none is written again.
    pub fn finish(mut self, has_news: bool) -> Result<(), Fault> {
        self.settle()?;
        let mut staged = Staged::default();
        if has_news {
            self.files.iter().try_for_each(|file| file.join(&mut staged))?;
        }
        staged.commit()?;
        self.drop_journal()
    }
}
