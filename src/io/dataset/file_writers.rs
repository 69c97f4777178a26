//! The writer of each file, for one output.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::file_map::{FileMap, copied};
use super::survey::Dataset;
use crate::compiler::plan::Plan;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::format::{self, Demand, Ids, Portion, Reader, Target, Writer, drift};

/// The writer of a Parquet file keeps it open.
const MOST_KEPT: usize = 64;

pub struct FileWriters {
    pub dataset: Arc<Dataset>,
    pub plan: Plan,
    pub target: Target,
    pub demand: Demand,
    pub ids: Ids,
    /// Whether each file is an output of its own, and not a part of one.
    are_whole: bool,
    uses_lines: bool,
    recent: Mutex<VecDeque<(usize, Arc<dyn Writer>)>>,
}

impl FileWriters {
    /// For files that are written one by one. With `uses_lines`, a JSON array becomes lines.
    pub fn of_tree(
        dataset: &Arc<Dataset>,
        plan: &Plan,
        (ids, target): (Ids, Target),
        demand: Demand,
        uses_lines: bool,
    ) -> Self {
        let (dataset, plan, recent) = (dataset.clone(), copied(plan), Mutex::default());
        Self { dataset, plan, target, demand, ids, are_whole: true, uses_lines, recent }
    }

    pub fn of_one_file(dataset: &Arc<Dataset>, plan: &Plan, output: (Ids, Target)) -> Self {
        Self { are_whole: false, ..Self::of_tree(dataset, plan, output, Demand::Everything, true) }
    }

    /// Makes the writer of a file whose reader is open and prepared anyway.
    pub fn make(&self, reader: &dyn Reader, map: &FileMap) -> Result<Arc<dyn Writer>, Fault> {
        let plan = map.plan(&self.plan);
        if let Some(id) = self.plan.id.filter(|_| plan.id.is_none() && self.ids != Ids::None) {
            let (file, id) = (self.dataset.files[map.index].path.display(), quote(&self.plan.columns[id].name));
            return Err(Fault::new(format!("{file} has no column {id} of its own to make `_id` of"))
                .help("remove the declaration `id`, or go without --ids and --clean"));
        }
        let mut writer = format::writer(reader, &plan, self.ids, self.target)?;
        if self.uses_lines {
            writer.use_lines();
        }
        if self.are_whole {
            writer = drift::with_drift(writer, &plan, self.ids, drift::Framing::File)?;
        }
        let (writer, mut recent) = (Arc::from(writer), self.recent.lock().unwrap_or_else(PoisonError::into_inner));
        recent.push_front((map.index, Arc::clone(&writer)));
        recent.truncate(MOST_KEPT);
        Ok(writer)
    }

    /// A writer keeps what it could not write until it seals a portion.
    fn fault_of(&self, writer: &mut dyn Writer) -> Result<(), Fault> {
        writer.seal(&*(self.dataset.new_own_chunk)(), &mut Portion::default())
    }

    pub fn get(&self, file: usize) -> Result<Arc<dyn Writer>, Fault> {
        let recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, writer)) = recent.iter().find(|(other, _)| *other == file) {
            return Ok(writer.clone());
        }
        drop(recent);
        let (mut reader, map) = self.dataset.open(file, &InputHandle::default())?;
        reader.prepare(&map.plan(&self.plan), self.demand, self.target.threads);
        self.make(&*reader, &map)
    }
}

/// One thread's writer of the file that it has met last, and the first fault that it has yet to report.
pub struct CurrentWriter {
    pub all: Arc<FileWriters>,
    writer: Option<(usize, Box<dyn Writer>)>,
    fault: Option<Fault>,
}

impl CurrentWriter {
    pub fn new(all: &Arc<FileWriters>) -> Self {
        Self { all: all.clone(), writer: None, fault: None }
    }

    pub fn with(&mut self, file: usize, work: impl FnOnce(&mut dyn Writer) -> Result<(), Fault>) {
        let outcome = self.writer_of(file).and_then(work);
        self.fault = self.fault.take().or(outcome.err());
    }

    fn writer_of(&mut self, file: usize) -> Result<&mut dyn Writer, Fault> {
        let writer = match self.writer.take() {
            Some((other, writer)) if other == file => writer,
            other => {
                other.map_or(Ok(()), |(_, mut writer)| self.all.fault_of(&mut *writer))?;
                self.all.get(file)?.fork()
            }
        };
        Ok(&mut *self.writer.insert((file, writer)).1)
    }

    pub fn take_fault(&mut self) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.writer.as_mut().map_or(Ok(()), |(_, writer)| self.all.fault_of(&mut **writer))
    }
}
