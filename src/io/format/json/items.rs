//! Makes columns of the items of arrays that a job asks for.

use std::ops::Range;

use hashbrown::HashMap;

use super::keys::Keys;
use super::parse::Parser;
use super::walk::{self, Met, Path};
use super::{Sort, infer};
use crate::compiler::check::Declarations;
use crate::data::table::{Column, Declared, ItemPath, Location, Step};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::MOST_COLUMNS;

/// How many items `[*]` reaches at least where the input cannot be read ahead, and in a name with several of them.
const LEAST_ROOM: [usize; 2] = [64, 16];
/// How many items of an array, and how many cells of all arrays, are columns without being named.
const FIRST_ITEMS: usize = 4;
const MOST_UNNAMED: usize = 200;
/// Enough for any type and any digits.
const MOST_VALUES: usize = 10_000;

/// Some rows, as the place of each column's value if that is an array.
pub struct Arrays<'a> {
    bytes: &'a [u8],
    starts: HashMap<usize, Vec<usize>>,
}

impl<'a> Arrays<'a> {
    pub fn of(keys: &Keys, bytes: &'a [u8], lines: impl Iterator<Item = Range<usize>>) -> Self {
        let (mut parser, mut starts) = (Parser::default(), HashMap::<_, Vec<_>>::new());
        for line in lines {
            if parser.parse(keys, bytes, line).is_ok() {
                let arrays = parser.values.iter().filter(|(span, _)| bytes[span.start] == b'[');
                for (start, column) in arrays.filter_map(|(span, role)| Some((span.start, role.column?))) {
                    starts.entry(column as usize).or_default().push(start);
                }
            }
        }
        Self { bytes, starts }
    }

    fn facts(&self, column: usize, steps: &[Step]) -> Facts {
        let mut facts = Facts { longest: vec![0; steps.len()], ..Facts::default() };
        for &start in self.starts.get(&column).into_iter().flatten() {
            walk::follow(self.bytes, start, steps, &mut |met| match met {
                Met::Value(token, keys) => {
                    facts.keys.get_or_insert_with(|| keys.to_vec());
                    if token != b"null" && facts.tokens.len() < MOST_VALUES {
                        facts.tokens.push(token.to_vec());
                    }
                }
                Met::Array { length, steps_left } => {
                    let longest = &mut facts.longest[steps.len() - steps_left];
                    *longest = length.max(*longest);
                }
            });
        }
        facts
    }

    /// The cells of the first items. Those that are `common` are in all arrays of their column that have any.
    fn first_cells(&self, columns: &[Column], common: bool) -> Vec<ItemPath> {
        let mut cells = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let (mut names, mut counts, mut arrays) = (Vec::new(), HashMap::new(), 0);
            for &start in self.starts.get(&index).into_iter().flatten() {
                let mut has_cells = false;
                let _ = walk::leaves(self.bytes, start, (&column.name, FIRST_ITEMS), &mut |name| {
                    has_cells = true;
                    if names.len() < MOST_UNNAMED && !counts.contains_key(name) {
                        counts.insert(name.to_owned(), 0);
                        names.push(name.to_owned());
                    }
                    counts.get_mut(name).into_iter().for_each(|count| *count += 1);
                });
                arrays += usize::from(has_cells);
            }
            let kept = names.iter().filter(|name| !common || counts[*name] == arrays);
            cells.extend(kept.filter_map(|name| ItemPath::parse(name)));
        }
        cells.truncate(MOST_UNNAMED);
        cells
    }
}

/// What some rows show of a path.
#[derive(Default)]
struct Facts {
    /// How its keys are nested, if any item has it.
    keys: Option<Path>,
    tokens: Vec<Vec<u8>>,
    /// For each step, the longest array that it went into.
    longest: Vec<usize>,
}

pub struct ItemColumns<'a> {
    pub keys: &'a mut Keys,
    pub columns: &'a mut Vec<Column>,
    pub declarations: &'a Declarations,
    /// The sample's rows, and the witnesses.
    pub rows: [Arrays<'a>; 2],
}

impl ItemColumns<'_> {
    pub fn add(mut self, input: &str) -> Result<(), Fault> {
        let (reach, width) = (&self.declarations.reach, self.columns.len());
        let plain: HashMap<String, usize> = self.columns.iter().map(|column| column.name.clone()).zip(0..).collect();
        let named = reach.names.iter().filter(|name| !plain.contains_key(*name));
        let mut paths: Vec<_> = named.filter_map(|name| ItemPath::parse(name)).collect();
        // An item that `[*]` reaches is read like its neighbours.
        paths.sort_by_key(|path| path.wildcards() == 0);
        let mut has_all = true;
        for path in &paths {
            let array = plain.get(&path.array);
            has_all &= array.map_or(Ok(true), |&array| self.add_path(array, path, input))?;
        }
        // The checker finds among these what a misspelt name meant.
        if reach.first_items || !has_all {
            for path in self.rows[0].first_cells(&self.columns[..width], has_all) {
                if let Some(&array) = plain.get(&path.array).filter(|_| !plain.contains_key(&path.to_string())) {
                    self.add_path(array, &path, input)?;
                }
            }
        }
        let nodes = &self.keys.nodes;
        for (column, &node) in self.columns.iter_mut().zip(&self.keys.columns).skip(width) {
            let mut above = std::iter::successors(Some(nodes[node].parent), |&node| Some(nodes[node].parent));
            column.location = Location::Item { within: above.find_map(|node| nodes[node].column).expect("an array") };
        }
        Ok(())
    }

    fn declared(&self, path: &ItemPath) -> Option<&Declared> {
        let entries =
            self.declarations.declared().iter().filter_map(|entry| Some((entry, ItemPath::parse(&entry.name)?)));
        let (entry, _) = entries.filter(|(_, entry)| entry.covers(path)).min_by_key(|(_, entry)| entry.wildcards())?;
        Some(entry)
    }

    /// Tells whether there is such a cell.
    fn add_path(&mut self, array: usize, path: &ItemPath, input: &str) -> Result<bool, Fault> {
        let [sampled, later] = self.rows.each_ref().map(|rows| rows.facts(array, &path.steps));
        let rooms = self.rooms(path, [&sampled.longest, &later.longest]);
        // The sample decides where it can, so that a file and a pipe agree.
        let wide = path.in_every_item().steps;
        let mut choices = vec![sampled];
        choices.extend(choices[0].tokens.is_empty().then(|| self.rows[0].facts(array, &wide)));
        choices.push(later);
        let (keys, declared) = (choices.iter().find_map(|facts| facts.keys.clone()), self.declared(path));
        if keys.is_none() && declared.is_none() {
            return Ok(false);
        }
        let count = rooms.iter().fold(1_usize, |count, &room| count.saturating_mul(room));
        if count > MOST_COLUMNS.saturating_sub(self.columns.len()) {
            let name = quote(&path.to_string());
            let fault = Fault::new(format!("{input}: the items of {name} make more than the limit of 100,000 columns"));
            return Err(fault.help("each item is a column, so name those that are to change by their index"));
        }
        let tokens = choices.into_iter().map(|facts| facts.tokens).find(|tokens| !tokens.is_empty());
        let tokens = tokens.unwrap_or_default();
        let sort = tokens.first().and_then(|token| Sort::of(token));
        let model = infer::column(&path.to_string(), &tokens, declared, self.declarations);

        for (node, cell) in self.grow(array, path, &rooms, keys) {
            if self.keys.nodes[node].column.is_none() {
                let own = self.declared(&cell).filter(|own| self.declared(path) != Some(own));
                let column = own.map(|own| infer::column(&own.name, &tokens, Some(own), self.declarations));
                self.columns.push(column.as_ref().unwrap_or(&model).named(&cell.to_string()));
                self.keys.add_column(node);
                self.keys.nodes[node].sort = sort;
            }
        }
        if !self.keys.arrays.contains(&array) {
            self.keys.arrays.push(array);
        }
        Ok(true)
    }

    /// For each step, the count of items that it reaches.
    fn rooms(&self, path: &ItemPath, [sampled, later]: [&[usize]; 2]) -> Vec<usize> {
        let Declarations { settings, reach, .. } = self.declarations;
        let room = |(at, step): (usize, &Step)| match (sampled[at].max(later[at]), settings.items) {
            _ if *step != Step::Each => 1,
            // With one item alone, a rule would pass for one on a single column in this input only.
            (_, Some(declared)) => declared.max(2),
            (longest, None) if reach.is_complete => longest.max(2),
            (longest, None) => (2 * longest).max(LEAST_ROOM[usize::from(path.wildcards() > 1)]),
        };
        path.steps.iter().enumerate().map(room).collect()
    }

    /// Adds the nodes of a path, and gives those at its ends with their own paths.
    fn grow(&mut self, array: usize, path: &ItemPath, rooms: &[usize], keys: Option<Path>) -> Vec<(usize, ItemPath)> {
        let mut ends = vec![(self.keys.columns[array], ItemPath { array: path.array.clone(), steps: Vec::new() })];
        let mut seen_keys = keys.into_iter().flatten();
        for (step, &room) in path.steps.iter().zip(rooms) {
            let mut next = Vec::new();
            if let Step::Keys(dotted) = step {
                let keys = nesting(dotted, &mut seen_keys);
                for (node, mut cell) in ends {
                    cell.steps.push(step.clone());
                    next.push((keys.iter().fold(node, |parent, key| self.keys.add(parent, key)), cell));
                }
            } else {
                for (node, cell) in ends {
                    let indices = if let &Step::Index(index) = step { index..index + 1 } else { 0..room };
                    if *step == Step::Each {
                        let limit = &mut self.keys.nodes[node].most_items;
                        *limit = Some(limit.map_or(room, |other| other.min(room)));
                    }
                    for index in indices {
                        let steps = [&cell.steps[..], &[Step::Index(index)]].concat();
                        next.push((self.keys.add_item(node, index), ItemPath { array: cell.array.clone(), steps }));
                    }
                }
            }
            ends = next;
        }
        ends
    }
}

/// The keys that make up `dotted`: the next of those that were seen, or else one for each part.
fn nesting(dotted: &str, seen: &mut impl Iterator<Item = Box<[u8]>>) -> Path {
    let (mut keys, mut length) = (Path::new(), 0);
    while length <= dotted.len()
        && let Some(key) = seen.next()
    {
        length += key.len() + 1;
        keys.push(key);
    }
    if keys.is_empty() { dotted.split('.').map(|key| key.as_bytes().into()).collect() } else { keys }
}
