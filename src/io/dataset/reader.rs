//! The files of folders as one input.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::{FolderChunk, OfFile, Trailers};
use super::file_map::{FileMap, copied};
use super::file_writers::FileWriters;
use super::files::Selection;
use super::joined::{JoinedBatches, JoinedLines};
use super::survey::Dataset;
use super::tree_writer::TreeWriter;
use crate::compiler::check::Declarations;
use crate::compiler::plan::{self, Form, Plan};
use crate::data::table::{Column, InputSettings};
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::{Chunk, Demand, Ids, Input, Kind, NewChunk, Reader, Target, Writer};

pub struct FolderReader {
    dataset: Arc<Dataset>,
    handle: InputHandle,
    /// What the user should know of the files that are left out.
    pub notices: Vec<String>,
    next_file: usize,
    open: Option<(Box<dyn Reader>, Arc<FileMap>)>,
    /// Chunks that were read to learn whether the one before them is the last of its file.
    ahead: VecDeque<OfFile>,
    spare: Option<Box<dyn Chunk>>,
    chunks: u64,
    prepared: Option<(Plan, Demand, usize)>,
    /// Those that want to hear of each file as it is opened.
    outputs: Mutex<Vec<Arc<FileWriters>>>,
    /// If the output is a folder.
    trailers: Option<Arc<Trailers>>,
}

impl FolderReader {
    /// `from` is the format that the user has named.
    pub fn open(
        inputs: &[Origin],
        from: Option<Kind>,
        declarations: &Declarations,
        handle: &InputHandle,
    ) -> Result<Self, Fault> {
        let mut selection = Selection::of(inputs, from)?;
        Ok(Self {
            notices: std::mem::take(&mut selection.notices),
            dataset: Arc::new(Dataset::survey(selection, from, declarations)?),
            handle: handle.clone(),
            next_file: 0,
            open: None,
            ahead: VecDeque::new(),
            spare: None,
            chunks: 0,
            prepared: None,
            outputs: Mutex::default(),
            trailers: None,
        })
    }

    pub fn kind(&self) -> Kind {
        self.dataset.kind
    }

    /// Whether the start of some file of JSON has a key that is no column.
    pub fn has_late_keys(&self) -> bool {
        self.dataset.has_late_keys
    }

    /// A writer of the same tree. With `uses_lines`, a JSON array becomes lines.
    pub fn tree_writer(
        &mut self,
        plan: &Plan,
        output: (Ids, Target),
        uses_lines: bool,
    ) -> Result<Box<dyn Writer>, Fault> {
        let asked = self.prepared.as_ref().map(|(_, demand, _)| *demand);
        let demand = asked.filter(|_| !TreeWriter::regroups(plan)).unwrap_or(Demand::Everything);
        let writers = Arc::new(FileWriters::of_tree(&self.dataset, plan, output, demand, uses_lines));
        self.add_output(&writers);
        Ok(Box::new(TreeWriter::new(&writers, self.trailers.insert(Arc::default()))?))
    }

    fn add_output(&self, writers: &Arc<FileWriters>) {
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner).push(writers.clone());
    }

    fn open_next(&mut self) -> Result<bool, Fault> {
        let Dataset { layout_of, .. } = &*self.dataset;
        let Some(file) = (self.next_file..layout_of.len()).find(|&file| layout_of[file].is_some()) else {
            return Ok(false);
        };
        self.next_file = file + 1;
        let (mut reader, map) = self.dataset.open(file, &self.handle)?;
        let outputs = self.outputs.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some((plan, demand, threads)) = &self.prepared {
            // Only a file that is written to one of its own can leave columns unread, and have them copied.
            let unless_copied = if *demand == Demand::SameRows { Demand::Everything } else { *demand };
            let (mut plan, demand) = (map.plan(plan), outputs.first().map_or(unless_copied, |output| output.demand));
            // A reader may go by the plan alone, and never hears of a writer that takes the cells of all files.
            let all = (0..plan.columns.len()).filter(|_| demand == Demand::Everything);
            plan.inputs.extend(all.map(|column| plan::Input { column, form: Form::Unused }));
            reader.prepare(&plan, demand, *threads);
        }
        outputs.iter().try_for_each(|output| output.make(&*reader, &map).map(drop))?;
        self.open = Some((reader, Arc::new(map)));
        Ok(true)
    }

    /// False at the end of the last file.
    fn read_ahead(&mut self, target: usize) -> Result<bool, Fault> {
        let mut rows = self.spare.take().unwrap_or_else(self.dataset.new_own_chunk);
        loop {
            if let Some((reader, map)) = &mut self.open
                && reader.read(&mut *rows, target)?
            {
                self.ahead.push_back(OfFile { map: map.clone(), rows });
                return Ok(true);
            }
            self.open = None;
            if !self.open_next()? {
                return Ok(false);
            }
        }
    }

    /// The file of the next chunk that has rows.
    fn file_of_next_rows(&mut self, target: usize) -> Result<Option<usize>, Fault> {
        // The reading stops at the first such chunk, so it can only be the last.
        while self.ahead.back().is_none_or(|last| last.rows.rows() == 0) {
            if !self.read_ahead(target)? {
                return Ok(None);
            }
        }
        Ok(self.ahead.back().map(|next| next.map.index))
    }
}

impl Reader for FolderReader {
    fn columns(&self) -> &[Column] {
        &self.dataset.columns
    }

    fn layout(&self) -> InputSettings {
        let layouts = &self.dataset.layouts;
        let delimiter = layouts[0].delimiter.filter(|&first| layouts.iter().all(|one| one.delimiter == Some(first)));
        InputSettings { delimiter, ..InputSettings::default() }
    }

    fn new_chunk(&self) -> NewChunk {
        || Box::<FolderChunk>::default()
    }

    /// Only a copy of the stream can follow it.
    fn append(&mut self, input: Input, _: &Declarations) -> Result<(), Fault> {
        let (reader, map) = self.dataset.open_copy(input)?;
        self.open = Some((reader, Arc::new(map)));
        Ok(())
    }

    fn prepare(&mut self, plan: &Plan, demand: Demand, threads: usize) {
        self.prepared = Some((copied(plan), demand, threads));
    }

    fn read(&mut self, chunk: &mut dyn Chunk, target: usize) -> Result<bool, Fault> {
        let chunk: &mut FolderChunk = chunk.expect_mut();
        self.spare = std::mem::take(chunk).own.map(|own| own.rows).or(self.spare.take());
        if self.ahead.is_empty() && !self.read_ahead(target)? {
            return Ok(false);
        }
        let own = self.ahead.pop_front().expect("one has been read");
        if let Some(trailers) = self.trailers.clone() {
            let (file, next) = (own.map.index, self.file_of_next_rows(target)?);
            let group_of = &self.dataset.group_of;
            self.chunks += 1;
            chunk.tail = (next != Some(file)).then_some((trailers, self.chunks));
            chunk.ends_group = next.map(|next| group_of[next]) != Some(group_of[file]);
        }
        chunk.own = Some(own);
        Ok(true)
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        if self.dataset.layouts[0].schema.is_some() && !target.kind.is_lines() {
            return Some(JoinedBatches::new(&self.dataset, plan, ids, target).map(|writer| Box::new(writer) as _));
        }
        (self.dataset.kind == Kind::Jsonl && target.kind == Kind::Jsonl).then(|| {
            let writers = Arc::new(FileWriters::of_one_file(&self.dataset, plan, (ids, target)));
            self.add_output(&writers);
            Ok(Box::new(JoinedLines::new(&writers)) as _)
        })
    }
}
