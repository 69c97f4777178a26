//! The keys of a sample, and the columns that they make.

use hashbrown::HashSet;

use super::keys::{Keys, ROOT};
use super::parse::Parser;
use super::sample::Sample;
use super::syntax::{self, DEEPEST, Flaw};
use super::{Sort, value};
use crate::compiler::check::{Declarations, match_schema};
use crate::data::table::{self, Column, InputSettings};
use crate::error::Fault;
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

    /// The sample's columns, and after them those that only the schema has.
    pub fn columns(&self, keys: &mut Keys, declarations: &Declarations) -> Vec<Column> {
        let schema = declarations.declared();
        let mut names = keys.settle();
        // An object is no column, and declaring it should not make one that is always null.
        let objects = (1..keys.nodes.len()).filter(|&node| keys.nodes[node].column.is_none() && !schema.is_empty());
        names.extend(objects.map(|node| keys.path(node)));
        let seen: HashSet<_> = match_schema(&names, schema).into_iter().flatten().map(|entry| &entry.name).collect();
        let unseen = schema.iter().filter(|entry| !seen.contains(&entry.name));
        unseen
            .filter(|entry| entry.name.split('.').count() <= DEEPEST)
            .for_each(|entry| keys.declare(entry.name.trim()));
        let names = keys.settle();

        let (mut parser, scratch) = (Parser::default(), &mut Vec::new());
        let (mut cells, mut has_numbers) = (vec![Vec::new(); names.len()], vec![false; names.len()]);
        for (line, _) in &self.rows {
            if parser.parse(keys, &self.text, line.clone()).is_ok() {
                for (span, column) in parser.values.iter().filter_map(|(span, role)| Some((span, role.column?))) {
                    let token = &self.text[span.clone()];
                    has_numbers[column as usize] |= Sort::of(token) == Some(Sort::Number);
                    cells[column as usize].push(value::text(token, scratch).to_vec());
                }
            }
        }
        // A decimal comma can only be in strings, and says nothing about JSON's own numbers.
        let declared = match_schema(&names, schema);
        let infer = |of_numbers: bool, decimal: Option<u8>| {
            let cells =
                cells.iter().zip(&has_numbers).map(|(cells, &has)| if has == of_numbers { &cells[..] } else { &[] });
            let sample: Vec<Vec<&[u8]>> = cells.map(|cells| cells.iter().map(Vec::as_slice).collect()).collect();
            let settings = InputSettings { decimal, ..declarations.settings.clone() };
            table::infer(&names, &sample, None, &settings, &declared, &declarations.zone)
        };
        let both = infer(true, Some(b'.')).into_iter().zip(infer(false, declarations.settings.decimal));
        let choose = |((numbers, mut strings), (&has, cells)): ((Column, Column), (&bool, &Vec<_>))| {
            strings.learn_strings(cells);
            if has { numbers } else { strings }.with_own_null()
        };
        both.zip(has_numbers.iter().zip(&cells)).map(choose).collect()
    }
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
