//! The keys of a sample, and the columns that they make.

use hashbrown::HashSet;

use super::infer::{self, Values};
use super::items::{Arrays, ItemColumns};
use super::keys::{Keys, ROOT};
use super::parse::Parser;
use super::sample::Sample;
use super::syntax::{self, DEEPEST, Flaw};
use super::{Sort, late, lines, value};
use crate::compiler::check::{Declarations, column_named, match_schema};
use crate::data::table::{Column, Declared, ItemPath};
use crate::error::Fault;
use crate::io::format::row_text::RowText;
use crate::io::format::{LONGEST_RECORD, MOST_COLUMNS};

impl Sample {
    /// The keys of the rows that are JSON objects.
    pub fn keys(&self) -> Result<Keys, Fault> {
        let (bytes, mut collector, mut first_flaw) = (&self.text[..], KeyCollector::default(), None);
        for (line, number) in &self.rows {
            let outcome = syntax::line(bytes, line.clone(), |start| syntax::value(bytes, start, 0))
                .and_then(|()| syntax::line(bytes, line.clone(), |start| collector.object(bytes, start, ROOT, (0, 0))));
            first_flaw = first_flaw.or(outcome.err().map(|flaw| (flaw, line, number)));
            if let Some(excess) = collector.excess() {
                return Err(Fault::new(format!("{}:{number}: the keys up to here {excess}", self.name))
                    .help("each key is a column, so what varies from row to row belongs in values or arrays"));
            }
        }
        match first_flaw {
            Some((flaw, line, number)) if collector.keys.nodes.len() == 1 => {
                let cause = flaw.describe(bytes, line.clone());
                Err(Fault::new(format!("{}:{number}: this row is bad, and no other shows a key: {cause}", self.name))
                    .help("JSON Lines has one object on each line; for another format, use --from"))
            }
            _ => Ok(collector.keys),
        }
    }

    /// The sample's columns, and after them those that only the schema has, those of late keys and those of items.
    pub fn columns(&self, keys: &mut Keys, declarations: &Declarations) -> Result<Vec<Column>, Fault> {
        let names = declare(keys, declarations.declared());
        let (mut parser, mut values) = (Parser::default(), vec![Values::default(); names.len()]);
        for (line, _) in &self.rows {
            if parser.parse(keys, &self.text, line.clone()).is_ok() {
                for (span, column) in parser.values.iter().filter_map(|(span, role)| Some((span, role.column?))) {
                    values[column as usize].add(&self.text[span.clone()]);
                }
            }
        }
        let mut columns = infer::columns(&names, &values, &match_schema(&names, declarations.declared()), declarations);

        let (reach, mut later) = (&declarations.reach, RowText::default());
        lines::load(&mut later, &reach.witnesses.join(&b'\n'));
        if reach.late_keys {
            columns.extend(late::columns(keys, &later, declarations));
        }
        if reach.first_items || reach.names.iter().any(|name| ItemPath::parse(name).is_some()) {
            let sampled = Arrays::of(keys, &self.text, self.rows.iter().map(|(line, _)| line.clone()));
            let rows = [sampled, Arrays::of(keys, later.padded(), (0..later.rows()).map(|row| later.row(row)))];
            ItemColumns { keys, columns: &mut columns, declarations, rows }.add(&self.name)?;
        }
        Ok(columns)
    }
}

/// Adds the keys that only the schema has, and gives the names of all columns.
fn declare(keys: &mut Keys, schema: &[Declared]) -> Vec<String> {
    let mut names = keys.settle();
    // An object is no column, and declaring it should not make one that is always null.
    let objects = (1..keys.nodes.len()).filter(|&node| keys.nodes[node].column.is_none() && !schema.is_empty());
    names.extend(objects.map(|node| keys.path(node)));
    let seen: HashSet<_> = match_schema(&names, schema).into_iter().flatten().map(|entry| &entry.name).collect();
    let unseen = schema.iter().filter(|entry| !seen.contains(&entry.name));
    for entry in unseen.filter(|entry| entry.name.split(['.', '[']).count() <= DEEPEST) {
        match ItemPath::parse(&entry.name) {
            None => keys.declare(entry.name.trim()),
            Some(item) if column_named(&item.array, names.iter()).is_some() => {}
            Some(item) => _ = item.array.split('.').fold(ROOT, |parent, key| keys.add(parent, key.as_bytes())),
        }
    }
    keys.settle()
}

/// Gathers keys, as long as they are within the limits.
#[derive(Default)]
struct KeyCollector {
    keys: Keys,
    leaves: usize,
    name_bytes: usize,
    scratch: Vec<u8>,
}

impl KeyCollector {
    fn excess(&self) -> Option<&'static str> {
        let columns = (self.leaves > MOST_COLUMNS).then_some("make more than the limit of 100,000 columns");
        columns.or((self.name_bytes > LONGEST_RECORD).then_some("make column names of more than the limit of 64 MiB"))
    }

    fn object(
        &mut self,
        bytes: &[u8],
        start: usize,
        parent: usize,
        (depth, prefix): (usize, usize),
    ) -> Result<usize, Flaw> {
        syntax::object(bytes, start, depth, |member| {
            if self.excess().is_some() {
                return syntax::value(bytes, member.value, depth + 1);
            }
            let key = value::text(&bytes[member.key], &mut self.scratch);
            let (known, length) = (self.keys.nodes.len(), prefix + key.len() + 1);
            let node = self.keys.add(parent, key);
            if node == known {
                // A first child takes over its parent's place as a leaf.
                self.leaves += usize::from(parent == ROOT || self.keys.nodes[parent].children.len() > 1);
                self.name_bytes += length;
            }
            if bytes[member.value] == b'{' {
                return self.object(bytes, member.value, node, (depth + 1, length));
            }
            let sort = &mut self.keys.nodes[node].sort;
            *sort = sort.or(Sort::of(&bytes[member.value..]));
            syntax::value(bytes, member.value, depth + 1)
        })
    }
}
