//! Writes the files of an output folder one after another, in the order in which they are read again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::Trailers;
use super::file_writers::FileWriters;
use super::names;
use super::placement::{Destination, Placement};
use crate::error::Fault;
use crate::io::connector::PathOrder;
use crate::io::format::{ByteSink, FolderOutlet, Outlet, Portion, tagged};

/// More would come of a rule that fires on and off, which was hardly meant as a change of the schema.
const MOST_SEQUELS: usize = 100;

pub struct TreeSink {
    writers: Arc<FileWriters>,
    placement: Arc<Mutex<Placement>>,
    regroups: bool,
    trailers: Arc<Trailers>,
    files: Arc<Files>,
    /// How many destinations have been started.
    started: usize,
    /// The last of them, with its sink and whether that takes a trailer.
    open: Option<(usize, Box<dyn ByteSink>, bool)>,
}

struct Files {
    folder: Arc<dyn FolderOutlet>,
    last: Mutex<Option<PathBuf>>,
}

impl Files {
    /// The log numbers rows as the folder is read, so each file has to sort after the one before it.
    fn create(&self, path: &Path) -> Result<Outlet, Fault> {
        let last = self.last.lock().unwrap_or_else(PoisonError::into_inner).replace(path.to_owned());
        if let Some(last) = last.filter(|last| PathOrder::of(last) >= PathOrder::of(path)) {
            let message = format!("the output's {} would not come after its {}", path.display(), last.display());
            return Err(Fault::new(message).help("rename one of the two in the input, or write one file"));
        }
        self.folder.create(path)
    }

    fn create_with_sequels(self: &Arc<Self>, path: PathBuf) -> Result<Outlet, Fault> {
        let (mut outlet, files, count) = (self.create(&path)?, self.clone(), AtomicUsize::new(0));
        let name = outlet.name.clone();
        outlet.sequel = Some(Arc::new(move || match count.fetch_add(1, Ordering::Relaxed) {
            MOST_SEQUELS.. => Err(Fault::new(format!("the schema of {name} changes more than the limit of 100 times"))
                .help("have the rule fire from some row on, or write JSON Lines, in which each row has its own keys")),
            before => files.create(&names::sequel(&path, before + 1)),
        }));
        Ok(outlet)
    }
}

impl TreeSink {
    pub fn new(
        outlet: Outlet,
        writers: &Arc<FileWriters>,
        (placement, regroups): (&Arc<Mutex<Placement>>, bool),
        trailers: &Arc<Trailers>,
    ) -> Result<Self, Fault> {
        let folder = outlet.folder.expect("a tree is written to a folder");
        let planned = placement.lock().unwrap_or_else(PoisonError::into_inner);
        let paths: HashSet<&Path> = planned.destinations.iter().map(|one| &*one.path).collect();
        if let Some(other) = folder.replaced_files()?.iter().find(|path| !names::is_of_earlier_run(path, &paths)) {
            let message = format!("{} is replaced whole, and {} in it would be lost", outlet.name, other.display());
            return Err(Fault::new(message).help("name a new folder, or remove this one first"));
        }
        let files = Arc::new(Files { folder, last: Mutex::default() });
        let (writers, placement, trailers) = (writers.clone(), placement.clone(), trailers.clone());
        Ok(Self { writers, placement, regroups, trailers, files, started: 0, open: None })
    }

    /// Completes the open file and starts the next. False if there is none.
    fn advance(&mut self) -> Result<bool, Fault> {
        if let Some((destination, sink, keeps_trailer)) = self.open.take() {
            let trailer = self.trailers.take(destination);
            sink.finish(if keeps_trailer { &trailer } else { b"" })?;
        }
        let placement = self.placement.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(&next) = placement.order.get(self.started) else { return Ok(false) };
        let (Destination { path, home, .. }, dataset) = (&placement.destinations[next], &self.writers.dataset);
        self.started += 1;
        if dataset.layout_of[*home].is_some() {
            let writer = self.writers.get(*home)?;
            let sink = writer.sink(self.files.create_with_sequels(path.clone())?)?;
            self.open = Some((next, sink, writer.keeps_fillers()));
        } else if dataset.kind == self.writers.target.kind {
            self.files.create(path)?.finish()?;
        }
        Ok(true)
    }

    fn write_to_file(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        if portion.bytes.is_empty() {
            return Ok(());
        }
        let wanted = tagged::index(&portion.tag);
        loop {
            match &mut self.open {
                Some((destination, sink, _)) if *destination == wanted => return sink.write(portion),
                _ => assert!(self.advance()?, "rows come in the order of their files"),
            }
        }
    }
}

impl ByteSink for TreeSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        if !self.regroups {
            return self.write_to_file(portion);
        }
        portion.parts.drain(..).try_for_each(|mut part| self.write_to_file(&mut part))
    }

    fn finish(mut self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        while self.advance()? {}
        self.writers.dataset.markers.iter().try_for_each(|marker| self.files.folder.create(marker)?.finish())
    }
}
