//! Which file of an output folder a row goes to, if rows do not simply stay in theirs.

use std::collections::HashMap;
use std::path::PathBuf;

use super::survey::Dataset;
use super::{hive, names};
use crate::data::table::{Column, Type};
use crate::error::Fault;
use crate::io::connector::PathOrder;
use crate::io::format::Kind;

const MOST_NEW_FILES: usize = 100_000;

/// The values of a row's partitions, in the order of its file's.
pub type Values = Vec<Option<String>>;

pub struct Destination {
    pub path: PathBuf,
    /// The file of the input whose layout it has.
    pub home: usize,
    /// How many rows are yet to be placed in it.
    rows: u64,
}

/// Its first destinations are the files of the input, in their order.
pub struct Placement {
    pub destinations: Vec<Destination>,
    moved: HashMap<(usize, Values), usize>,
    /// How the input spells each value of a partition, as `03` for 3.
    spellings: HashMap<(usize, Option<Vec<u8>>), PathBuf>,
    /// The destinations that are written, in the order of their paths, and the place of each among them.
    pub order: Vec<usize>,
    ranks: Vec<usize>,
    /// By the first file of a group, the one that is being filled.
    filling: Vec<usize>,
}

/// The same for all spellings of a value.
fn identity(column: &Column, value: Option<&str>) -> Option<Vec<u8>> {
    let text = value?.as_bytes();
    let word = column.read(text).filter(|_| column.ty != Type::Text);
    Some(word.map_or(text.to_vec(), |word| word.to_le_bytes().to_vec()))
}

impl Placement {
    pub fn new(dataset: &Dataset, to: Kind) -> Self {
        let (mut destinations, mut spellings) = (Vec::new(), HashMap::new());
        for (home, file) in dataset.files.iter().enumerate() {
            destinations.push(Destination { path: names::converted(&file.relative, dataset.kind, to), home, rows: 0 });
            let folders = file.relative.iter().filter(|folder| hive::parse(folder).is_some());
            for ((name, value), folder) in file.parts.iter().zip(folders) {
                let column = dataset.column_of_partition(name);
                let key = (column, identity(&dataset.columns[column], value.as_deref()));
                spellings.entry(key).or_insert_with(|| folder.into());
            }
        }
        let order = Vec::from_iter(0..destinations.len());
        Self { destinations, moved: HashMap::new(), spellings, filling: order.clone(), order, ranks: Vec::new() }
    }

    /// The destination of rows from the file `home` whose partitions now have these values.
    pub fn find(&mut self, dataset: &Dataset, home: usize, values: Values) -> Result<usize, Fault> {
        let key = (home, values);
        if let Some(&known) = self.moved.get(&key) {
            return Ok(known);
        }
        let (file, own) = (&dataset.files[home], &self.destinations[home].path);
        let mut parts = file.parts.iter().zip(&key.1);
        let mut path = PathBuf::new();
        for folder in own.parent().into_iter().flatten() {
            path.push(match hive::parse(folder).and_then(|_| parts.next()) {
                Some(((name, clean), value)) if clean != value => {
                    let column = dataset.column_of_partition(name);
                    let known = self.spellings.get(&(column, identity(&dataset.columns[column], value.as_deref())));
                    known.cloned().unwrap_or_else(|| hive::with_value(folder, value.as_deref()).into())
                }
                _ => folder.into(),
            });
        }
        path.push(own.file_name().unwrap_or_default());
        if self.destinations.len() - dataset.files.len() == MOST_NEW_FILES {
            return Err(Fault::new("the changed partitions need more new files than the limit of 100,000")
                .help("give the column fewer values, or write one file"));
        }
        let destination = if path == *own { home } else { self.destinations.len() };
        self.destinations.extend((destination != home).then(|| Destination {
            path: names::moved(&path, home),
            home,
            rows: 0,
        }));
        self.moved.insert(key, destination);
        Ok(destination)
    }

    pub fn count(&mut self, destination: usize, rows: u64) {
        self.destinations[destination].rows += rows;
    }

    /// Once all rows are counted: the final destination of the next so many, and its rank. The files of a group are
    /// filled one after another, each with as many rows as came from it, so its rows keep the order of the stream.
    pub fn place(&mut self, dataset: &Dataset, mut destination: usize, rows: u64) -> (usize, usize) {
        let files = dataset.files.len();
        if self.ranks.is_empty() {
            self.order.extend((files..self.destinations.len()).filter(|&new| self.destinations[new].rows > 0));
            self.order.sort_by_cached_key(|&one| PathOrder::of(&self.destinations[one].path));
            self.ranks = vec![0; self.destinations.len()];
            self.order.iter().enumerate().for_each(|(rank, &one)| self.ranks[one] = rank);
        }
        if let Some(&group) = dataset.group_of.get(destination) {
            let later = (self.filling[group]..files).filter(|&file| dataset.layout_of[file].is_some());
            let mut members = later.take_while(|&file| dataset.group_of[file] == group);
            let open = if rows == 0 { None } else { members.find(|&file| self.destinations[file].rows > 0) };
            destination = open.unwrap_or(self.filling[group]);
            self.filling[group] = destination;
            self.destinations[destination].rows = self.destinations[destination].rows.saturating_sub(rows);
        }
        (destination, self.ranks[destination])
    }
}
