//! A look at the rows after the sample, for late keys and for the longest arrays.
//!
//! It keeps the few rows that show something new. The input is then opened again with those as witnesses.

use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::keys::{Keys, ROOT};
use super::late::LateKeys;
use super::rows::Rows;
use super::syntax::blanks;
use super::walk::{self, Met};
use crate::compiler::check::{Declarations, column_named};
use crate::data::table::{Column, ItemPath, Location, Reach, Step};
use crate::io::format::{Chunk, SAMPLE_BYTES, SAMPLE_ROWS};

/// What has been seen of one name with subscripts.
struct Sought {
    array: String,
    /// From the row's object on.
    steps: Vec<Step>,
    /// The array's node, if the sample has it.
    node: Option<usize>,
    values: usize,
    /// By the count of steps that are left at the array.
    longest: Vec<usize>,
}

impl Sought {
    fn new(ItemPath { array, steps }: ItemPath) -> Self {
        let steps = [vec![Step::Keys(array.clone())], steps].concat();
        Self { array, longest: vec![0; steps.len()], steps, node: None, values: 0 }
    }

    /// The count of a row's values and the lengths of its arrays, if they add to what is known.
    fn news(&self, rows: &Rows, row: usize, takes_values: bool) -> Option<(usize, Vec<(usize, usize)>)> {
        let wants_values = self.values < if takes_values { SAMPLE_ROWS } else { 1 };
        let last = self.steps.iter().rposition(|step| *step == Step::Each);
        // Lengths alone need no look into the innermost items.
        let end = if wants_values { self.steps.len() } else { last? + 1 };
        let bytes = rows.lines.padded();
        let (at, first) = match self.node.and_then(|node| rows.keys.nodes[node].column) {
            Some(column) => (Some(rows.span(row, column)).filter(|span| !span.is_empty())?.start, 1),
            None => (blanks(bytes, rows.lines.row(row).start), 0),
        };
        let (mut values, mut lengths) = (0, Vec::new());
        walk::follow(bytes, at, &self.steps[first..end], &mut |met| match met {
            Met::Value(token, _) => values += usize::from(wants_values && token != b"null"),
            Met::Array { length, steps_left } => {
                let step = end - steps_left;
                lengths
                    .extend((self.steps[step] == Step::Each && length > self.longest[step]).then_some((step, length)));
            }
        });
        (values > 0 || !lengths.is_empty()).then_some((values, lengths))
    }
}

pub struct Survey {
    reach: Reach,
    seeks_keys: bool,
    sought: Vec<Sought>,
    late: LateKeys,
    /// The sample's keys, and the late ones of which enough is known. A row with no others is passed quickly.
    keys: Option<Arc<Keys>>,
    is_known: Vec<bool>,
    witnesses: Vec<Vec<u8>>,
    bytes: usize,
}

impl Survey {
    /// Nothing if the `columns` that the sample gave are all that is asked for.
    pub fn new(declarations: &Declarations, columns: &[Column]) -> Option<Self> {
        let Declarations { reach, schema, settings, .. } = declarations;
        let names = |is_wanted: fn(Location) -> bool| {
            columns.iter().filter(move |column| is_wanted(column.location)).map(|column| &column.name)
        };
        let plain: HashSet<_> = names(|location| location.within().is_none()).collect();
        let items: Vec<_> =
            names(|location| location.within().is_some()).filter_map(|it| ItemPath::parse(it)).collect();
        let (mut lacks_a_name, mut sought) = (false, Vec::new());
        for name in reach.names.iter().filter(|name| !plain.contains(name)) {
            let Some(path) = ItemPath::parse(name) else {
                lacks_a_name = lacks_a_name || column_named(name, plain.iter()).is_none();
                continue;
            };
            let is_lacking = !items.iter().any(|item| path.covers(item));
            lacks_a_name |= is_lacking;
            sought
                .extend((is_lacking || (path.wildcards() > 0 && settings.items.is_none())).then(|| Sought::new(path)));
        }
        let wants_keys = reach.late_keys || (lacks_a_name && schema.is_none());
        let (reach, (late, is_known, witnesses)) =
            (Reach { late_keys: wants_keys, ..reach.clone() }, Default::default());
        let survey = Self { reach, seeks_keys: wants_keys, sought, late, keys: None, is_known, witnesses, bytes: 0 };
        Some(survey).filter(Self::goes_on)
    }

    pub fn seeks_keys(&self) -> bool {
        self.seeks_keys
    }

    fn goes_on(&self) -> bool {
        self.seeks_keys || !self.sought.is_empty()
    }

    /// Takes the next chunks of the input, side by side, and tells whether later ones could still matter.
    pub fn add(&mut self, chunks: &mut [Box<dyn Chunk>]) -> bool {
        let own = chunks.iter_mut().filter_map(|chunk| match chunk.downcast::<Rows>() {
            Some(_) => chunk.downcast_mut(),
            None => chunk.inner()?.downcast_mut(),
        });
        let mut chunks: Vec<&mut Rows> = own.collect();
        let Some(first) = chunks.first() else { return false };
        let keys = self.keys.clone().unwrap_or_else(|| self.start(first.keys.clone()));
        let notable = |rows: &mut &mut Rows| {
            rows.belong_to(&rows.name.clone(), &keys);
            rows.scan();
            (0..rows.lines.rows()).filter(|&row| self.is_notable(rows, row)).collect::<Vec<_>>()
        };
        let notable: Vec<_> = match &mut chunks[..] {
            [only] => vec![notable(only)],
            several => several.par_iter_mut().map(notable).collect(),
        };
        for (rows, notable) in chunks.iter().zip(notable) {
            notable.into_iter().for_each(|row| self.note(rows, row));
        }
        self.learn_keys();
        self.goes_on()
    }

    /// With what to open the input again.
    pub fn finish(self, is_complete: bool) -> Reach {
        Reach { witnesses: self.witnesses.into(), is_complete, ..self.reach }
    }

    fn start(&mut self, keys: Arc<Keys>) -> Arc<Keys> {
        let mut keys = Keys::clone(&keys);
        // No array is too long for a survey.
        keys.arrays.clear();
        for sought in &mut self.sought {
            sought.node = keys.columns.iter().copied().find(|&node| keys.path(node) == sought.array);
        }
        self.keys.insert(keys.into()).clone()
    }

    fn takes_values(&self) -> bool {
        self.bytes < SAMPLE_BYTES
    }

    fn is_notable(&self, rows: &Rows, row: usize) -> bool {
        let has_news = |sought: &Sought| sought.news(rows, row, self.takes_values()).is_some();
        (self.seeks_keys && rows.has_stray(row)) || (rows.cause(row).is_none() && self.sought.iter().any(has_news))
    }

    fn note(&mut self, rows: &Rows, row: usize) {
        let (bytes, line, takes_values) = (rows.lines.padded(), rows.lines.row(row), self.takes_values());
        let mut is_news = self.seeks_keys && self.late.add(&rows.keys, (bytes, line.start), takes_values);
        self.seeks_keys &= !self.late.is_full();
        for sought in &mut self.sought {
            let Some((values, lengths)) = sought.news(rows, row, takes_values) else { continue };
            sought.values += values;
            lengths.into_iter().for_each(|(step, length)| sought.longest[step] = length.max(sought.longest[step]));
            is_news = true;
        }
        if is_news {
            self.bytes += line.len();
            self.witnesses.push(bytes[line].to_vec());
        }
    }

    fn learn_keys(&mut self) {
        let enough = if self.takes_values() { SAMPLE_ROWS } else { 1 };
        self.is_known.resize(self.late.found.len(), false);
        for ((path, tokens), is_known) in self.late.found.iter().zip(&mut self.is_known) {
            if tokens.len() >= enough && !std::mem::replace(is_known, true) {
                let keys = Arc::make_mut(self.keys.as_mut().expect("rows have been seen"));
                let node = path.iter().fold(ROOT, |parent, key| keys.add(parent, key));
                keys.add_column(node);
                // With a child, an object in its place is still looked into. No key is spelled so.
                keys.add(node, b"\xff");
            }
        }
    }
}
