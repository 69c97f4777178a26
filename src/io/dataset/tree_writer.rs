//! Writes each row with the writer of its own file, and says which file of the output it is for.
//!
//! Mostly a portion belongs to the file of its chunk. Where rows can leave their partition or their order, each is
//! marked with its destination instead, and all are sorted by that before they are numbered and written.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::chunk::{FolderChunk, OfFile, Trailers};
use super::file_map::FileMap;
use super::file_writers::{CurrentWriter, FileWriters};
use super::placement::{Placement, Values};
use super::tree_sink::TreeSink;
use crate::compiler::plan::{Edit, Effect, Plan};
use crate::data::encoding::Encoding;
use crate::data::table::{Column, Word};
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::{ByteSink, Chunk, Outlet, Portion, Regroup, WordRange, Writer, tagged};

type Write = fn(&mut dyn Writer, &dyn Chunk, usize, &mut Diff, &mut Vec<u8>);

pub struct TreeWriter {
    current: CurrentWriter,
    shared: Arc<Shared>,
}

struct Shared {
    /// That of the first file, which answers for all.
    first: Arc<dyn Writer>,
    regroups: bool,
    /// Whether all files have one layout and keep their rows, so that the first one's shortcuts suit all.
    is_uniform: bool,
    placement: Arc<Mutex<Placement>>,
    trailers: Arc<Trailers>,
}

fn tag(destination: usize) -> [u8; 4] {
    (destination as u32).to_le_bytes()
}

fn refuse_changed_levels(plan: &Plan) -> Result<(), Fault> {
    let edited = plan.actions.iter().filter_map(|action| match action.effect {
        Effect::Edit { column, edit } if edit != Edit::Value => Some(&plan.columns[column]),
        Effect::Add { field } => plan.columns.iter().find(|column| column.name == plan.added[field].name),
        _ => None,
    });
    edited.into_iter().find(|column| column.is_partition).map_or(Ok(()), |column| {
        Err(Fault::new(format!("{} is a partition, which has to stay in the names of folders", quote(&column.name)))
            .help("change only its values, or write one file"))
    })
}

impl TreeWriter {
    pub fn regroups(plan: &Plan) -> bool {
        let moves = |effect: Effect| effect.column().is_some_and(|column| plan.columns[column].is_partition);
        plan.sorts || plan.has(|effect| effect == Effect::Hold || moves(effect))
    }

    pub fn new(writers: &Arc<FileWriters>, trailers: &Arc<Trailers>) -> Result<Self, Fault> {
        let FileWriters { dataset, plan, target, .. } = &**writers;
        refuse_changed_levels(plan)?;
        let regroups = Self::regroups(plan);
        let shared = Shared {
            first: writers.get(dataset.first())?,
            regroups,
            is_uniform: dataset.layouts.len() == 1 && !regroups,
            placement: Arc::new(Mutex::new(Placement::new(dataset, target.kind))),
            trailers: trailers.clone(),
        };
        Ok(Self { current: CurrentWriter::new(writers), shared: Arc::new(shared) })
    }

    fn placement(&self) -> MutexGuard<'_, Placement> {
        self.shared.placement.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A file keeps its columns, so what rules did in any other is undone.
    fn undo_absent(&self, map: &FileMap, diff: &mut Diff) {
        let lacks = |column: usize| map.in_file[column].is_none() && map.part(column).is_none();
        let actions = &self.current.all.plan.actions;
        diff.cells.retain(|cell| !lacks(cell.column));
        diff.retain_entries(|entry| !actions[entry.action as usize].effect.column().is_some_and(lacks));
    }

    fn destination(&self, map: &FileMap, diff: &Diff) -> Result<usize, Fault> {
        let changed = |column: usize| diff.cells.iter().find(|cell| cell.column == column);
        if map.parts.iter().all(|(column, _)| changed(*column).is_none()) {
            return Ok(map.index);
        }
        let value = |(column, clean): &(usize, Option<String>)| match changed(*column) {
            Some(cell) => {
                (cell.shape != Shape::Null).then(|| String::from_utf8_lossy(diff.get(cell.text)).into_owned())
            }
            None => clean.clone(),
        };
        let values: Values = map.parts.iter().map(value).collect();
        self.placement().find(&self.current.all.dataset, map.index, values)
    }

    fn write(&mut self, write: Write, (chunk, row): (&dyn Chunk, usize), diff: &mut Diff, out: &mut Vec<u8>) {
        let OfFile { map, rows } = chunk.expect::<FolderChunk>().file();
        self.undo_absent(map, diff);
        let destination = self.shared.regroups.then(|| self.destination(map, diff)).transpose();
        self.current.with(map.index, |writer| {
            let mut put = |out: &mut Vec<u8>| map.with_own_cells(diff, |diff| write(writer, &**rows, row, diff, out));
            match destination? {
                Some(destination) => tagged::put(&tag(destination), out, put),
                None => put(out),
            }
            Ok(())
        });
    }
}

impl Regroup for TreeWriter {
    fn count(&self, packed: &[u8], rows: u32) {
        if let Some((tag, _)) = tagged::each(packed).next() {
            self.placement().count(tagged::index(tag), rows.into());
        }
    }

    fn place(&self, packed: &mut [u8], rows: u32) -> Option<Word> {
        let marked = tagged::index(tagged::each(packed).next()?.0);
        let (destination, rank) = self.placement().place(&self.current.all.dataset, marked, rows.into());
        tagged::retag(packed, &tag(destination));
        Some(rank as Word)
    }
}

impl Writer for TreeWriter {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self { current: CurrentWriter::new(&self.current.all), shared: self.shared.clone() })
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        let Shared { placement, trailers, regroups, .. } = &*self.shared;
        Ok(Box::new(TreeSink::new(outlet, &self.current.all, (placement, *regroups), trailers)?))
    }

    fn regrouping(&self) -> Option<&dyn Regroup> {
        self.shared.regroups.then_some(self)
    }

    fn line_end(&self) -> &'static [u8] {
        if self.shared.regroups { b"" } else { self.shared.first.line_end() }
    }

    fn encoding(&self) -> Encoding {
        self.shared.first.encoding()
    }

    fn copies_through(&self) -> bool {
        self.shared.is_uniform && self.shared.first.copies_through()
    }

    fn keeps_arrays(&self) -> bool {
        self.shared.is_uniform && self.shared.first.keeps_arrays()
    }

    fn takes_words(&self, column: usize) -> Option<WordRange> {
        // The columns of the one layout are the first of the stream.
        self.shared.first.takes_words(column).filter(|_| self.shared.is_uniform)
    }

    fn separates_by_commas(&self) -> bool {
        self.shared.is_uniform && self.shared.first.separates_by_commas()
    }

    fn bare_null<'a>(&self, column: &'a Column) -> Option<&'a [u8]> {
        self.shared.first.bare_null(column)
    }

    fn keeps_fillers(&self) -> bool {
        !self.shared.regroups && self.shared.first.keeps_fillers()
    }

    fn filler(&self, filler: &[u8], out: &mut Vec<u8>) {
        self.shared.first.filler(filler, out);
    }

    fn rows(&mut self, chunk: &dyn Chunk, rows: Range<u32>, position: Word, lane: u32, out: &mut Vec<u8>) {
        let own = chunk.expect::<FolderChunk>().file();
        self.current.with(own.map.index, |writer| {
            writer.rows(&*own.rows, rows, position, lane, out);
            Ok(())
        });
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.write(|writer, chunk, row, diff, out| writer.row(chunk, row, diff, out), (chunk, row), diff, out);
    }

    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.write(|writer, chunk, row, diff, out| writer.pack(chunk, row, diff, out), (chunk, row), diff, out);
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.current.take_fault()?;
        if self.shared.regroups {
            let (mut parts, none) = (Vec::<Portion>::new(), (self.current.all.dataset.new_own_chunk)());
            for (tag, row) in tagged::each(&portion.bytes) {
                tagged::extend(&mut parts, tag, row, self.shared.first.line_end());
            }
            for part in &mut parts {
                let home = self.placement().destinations[tagged::index(&part.tag)].home;
                self.current.with(home, |writer| writer.seal(&*none, part));
            }
            portion.parts = parts;
        } else if let Some(OfFile { map, rows }) = &chunk.expect::<FolderChunk>().own {
            self.current.with(map.index, |writer| writer.seal(&**rows, portion));
            portion.tag = tag(map.index).to_vec();
        }
        self.current.take_fault()
    }
}
