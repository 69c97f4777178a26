//! Writes a row in which keys come, go or change their names.

use super::keys::{Keys, Node, ROOT};
use super::rows::Rows;
use super::syntax::{self, Flaw, Member, blanks};
use super::{Sort, value, write_string, write_value};
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Piece, Shape, Touched};
use crate::error::Fault;
use crate::io::format::Chunk;

/// What goes between a new key and its value, and before the key.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub colon: &'static [u8],
    pub comma: &'static [u8],
}

impl Spacing {
    /// Like the first member of the line that starts at `start`.
    pub fn of(bytes: &[u8], start: usize) -> Self {
        let (object, mut is_spaced) = (blanks(bytes, start), false);
        if bytes[object] == b'{' {
            let _ = syntax::object(bytes, object, 0, |member| {
                is_spaced = bytes[member.value - 1] == b' ';
                Err(Stop::Enough)
            });
        }
        if is_spaced { Self { colon: b": ", comma: b", " } } else { Self { colon: b":", comma: b"," } }
    }
}

/// A key on the way to a cell that the row lacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Addition {
    parent: usize,
    node: usize,
    is_there: bool,
}

enum Stop {
    Enough,
    /// This node would have to be both an object and another value.
    Clash(usize),
}

impl From<Flaw> for Stop {
    fn from(_: Flaw) -> Self {
        Stop::Enough
    }
}

/// A well-formed row and what became of it.
#[derive(Clone, Copy)]
pub struct Edits<'a> {
    pub rows: &'a Rows,
    pub row: usize,
    pub diff: &'a Diff,
    pub sorts: &'a [Sort],
}

impl Edits<'_> {
    /// Writes a cell's value, of the sort that it had where that can be.
    #[inline]
    pub fn write(&self, column: usize, shape: Shape, text: Piece, out: &mut Vec<u8>) {
        let token = self.rows.token(self.row, column);
        match shape {
            Shape::Clean if !token.is_empty() => out.extend_from_slice(token),
            Shape::Clean | Shape::Null | Shape::Absent => out.extend_from_slice(b"null"),
            Shape::Literal => out.extend_from_slice(self.diff.get(text)),
            Shape::Value | Shape::Verbatim => {
                write_value(self.diff.get(text), Sort::of(token).unwrap_or(self.sorts[column]), out);
            }
        }
    }

    fn rewriter<'a>(self, additions: &'a mut Vec<Addition>, out: &'a mut Vec<u8>) -> Rewriter<'a>
    where
        Self: 'a,
    {
        let (keys, bytes) = (&*self.rows.keys, self.rows.lines.padded());
        additions.clear();
        for cell in self.diff.cells.iter().filter(|cell| self.is_new(cell)) {
            let upwards = std::iter::successors(Some(keys.columns[cell.column]), |&node| Some(keys.nodes[node].parent));
            let addition = |node: usize| Addition { parent: keys.nodes[node].parent, node, is_there: false };
            additions.extend(upwards.take_while(|&node| node != ROOT).map(addition));
        }
        additions.sort_unstable();
        additions.dedup();
        let spacing = Spacing::of(bytes, self.rows.lines.row(self.row).start);
        Rewriter { edits: self, keys, bytes, spacing, additions, scratch: Vec::new(), out }
    }

    /// Writes the cell of a column whose items have changed.
    pub fn rewrite_array(self, column: usize, out: &mut Vec<u8>) {
        let (start, node) = (self.rows.span(self.row, column).start, self.rows.keys.columns[column]);
        let outcome = self.rewriter(&mut Vec::new(), out).array(start, node);
        assert!(outcome.is_ok(), "the differ keeps only the changes of items that have room");
    }

    /// Writes the row's object, which begins at `start`, and gives its end.
    pub fn rewrite(self, start: usize, additions: &mut Vec<Addition>, out: &mut Vec<u8>) -> Result<usize, Fault> {
        self.rewriter(additions, out).object(start, ROOT).map_err(|stop| {
            let Stop::Clash(node) = stop else { unreachable!("the rules see only well-formed rows") };
            let (place, key) = (self.rows.place(self.row), quote(&self.rows.keys.path(node)));
            Fault::new(format!(
                "{place}: a cell cannot be set here, as {key} would be both an object and another value"
            ))
            .help("keep the rule from such rows with `when`")
        })
    }

    fn is_new(&self, cell: &Touched) -> bool {
        !self.rows.has_key(self.row, cell.column) && (cell.shape != Shape::Absent || cell.renamed.is_some())
    }
}

struct Rewriter<'a> {
    edits: Edits<'a>,
    keys: &'a Keys,
    bytes: &'a [u8],
    spacing: Spacing,
    additions: &'a mut [Addition],
    scratch: Vec<u8>,
    out: &'a mut Vec<u8>,
}

impl<'a> Rewriter<'a> {
    fn cell(&self, node: usize) -> Option<&'a Touched> {
        let (cells, column) = (&self.edits.diff.cells, self.keys.nodes[node].column?);
        cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| &cells[index])
    }

    fn additions_to(&self, parent: usize) -> std::ops::Range<usize> {
        let before = |parent| self.additions.partition_point(|addition| addition.parent < parent);
        before(parent)..before(parent + 1)
    }

    fn gains_keys(&self, parent: usize) -> bool {
        self.additions[self.additions_to(parent)].iter().any(|addition| self.keys.nodes[addition.node].index.is_none())
    }

    fn object(&mut self, start: usize, parent: usize) -> Result<usize, Stop> {
        let bytes = self.bytes;
        let mut copied = blanks(bytes, start + 1);
        self.out.extend_from_slice(&bytes[start..copied]);
        let inside = self.out.len();
        let end = syntax::object(bytes, start, 0, |member| {
            // A member that goes takes the comma before it along, or, if it is the first, the one after it.
            let before = self.out.len();
            self.out.extend_from_slice(if before > inside { &bytes[copied..member.key.start] } else { b"" });
            let key_start = self.out.len();
            copied = self.member(member, parent)?;
            if self.out.len() == key_start {
                self.out.truncate(before);
            }
            Ok::<_, Stop>(copied)
        })?;
        self.add_members(parent, inside)?;
        self.out.extend_from_slice(&bytes[copied..end]);
        Ok(end)
    }

    /// An item that goes takes a comma along, as a member does.
    fn array(&mut self, start: usize, parent: usize) -> Result<usize, Stop> {
        let (bytes, mut length) = (self.bytes, 0);
        let mut copied = blanks(bytes, start + 1);
        self.out.extend_from_slice(&bytes[start..copied]);
        let inside = self.out.len();
        let end = syntax::array(bytes, start, 0, |at| {
            let node = self.keys.item(parent, length);
            let cell = node.and_then(|node| self.cell(node));
            length += 1;
            let is_kept = cell.is_none_or(|cell| cell.shape != Shape::Absent);
            self.out.extend_from_slice(if is_kept && self.out.len() > inside { &bytes[copied..at] } else { b"" });
            copied = match (node, cell, bytes[at]) {
                (Some(node), None, b'{') => self.object(at, node)?,
                (Some(node), None, b'[') => self.array(at, node)?,
                (_, None, _) => syntax::value(bytes, at, 0).inspect(|&end| self.out.extend(&bytes[at..end]))?,
                (_, Some(cell), _) => {
                    if is_kept {
                        self.edits.write(cell.column, cell.shape, cell.text, self.out);
                    }
                    syntax::value(bytes, at, 0)?
                }
            };
            Ok::<_, Stop>(copied)
        })?;
        self.out.extend_from_slice(&bytes[copied..end]);
        Ok(end)
    }

    fn member(&mut self, Member { key, value: at }: Member, parent: usize) -> Result<usize, Stop> {
        let bytes = self.bytes;
        let Some(node) = self.keys.child(parent, value::text(&bytes[key.clone()], &mut self.scratch)) else {
            let end = syntax::value(bytes, at, 0)?;
            self.out.extend_from_slice(&bytes[key.start..end]);
            return Ok(end);
        };
        if let Ok(index) = self.additions.binary_search(&Addition { parent, node, is_there: false }) {
            self.additions[index].is_there = true;
        }
        let (cell, grows) = (self.cell(node), !self.additions_to(node).is_empty());
        let Node { children, items, is_inside, .. } = &self.keys.nodes[node];
        if bytes[at] == b'[' && cell.is_none() && !items.is_empty() && !self.gains_keys(node) {
            self.out.extend_from_slice(&bytes[key.start..at]);
            return self.array(at, node);
        }
        // Inside an array, an object can be a cell and hold cells too.
        let is_branch = bytes[at] == b'{' && !children.is_empty() && !(*is_inside && cell.is_some());
        if (cell.is_some() && (is_branch || grows)) || (grows && !is_branch && bytes[at] != b'n') {
            return Err(Stop::Clash(node));
        }
        if is_branch {
            self.out.extend_from_slice(&bytes[key.start..at]);
            return self.object(at, node);
        }
        let end = syntax::value(bytes, at, 0)?;
        match cell {
            Some(cell) => self.write_cell(cell, &bytes[key.clone()], &bytes[key.end..at]),
            None if grows => {
                self.out.extend_from_slice(&bytes[key.start..at]);
                self.new_object(node)?;
            }
            None => self.out.extend_from_slice(&bytes[key.start..end]),
        }
        Ok(end)
    }

    /// Writes a cell under its new name, under its own, under both or not at all.
    fn write_cell(&mut self, cell: &Touched, key: &[u8], colon: &[u8]) {
        if let Some((name, shape, text)) = cell.renamed {
            write_string(self.edits.diff.get(name), self.out);
            self.out.extend_from_slice(colon);
            self.edits.write(cell.column, shape, text, self.out);
        }
        if cell.shape != Shape::Absent {
            self.out.extend_from_slice(if cell.renamed.is_some() { self.spacing.comma } else { b"" });
            self.out.extend(key.iter().chain(colon));
            self.edits.write(cell.column, cell.shape, cell.text, self.out);
        }
    }

    /// Appends the keys that an object lacks. Its members start at `inside` in the output.
    fn add_members(&mut self, parent: usize, inside: usize) -> Result<(), Stop> {
        for index in self.additions_to(parent) {
            let Addition { node, is_there: false, .. } = self.additions[index] else { continue };
            self.out.extend_from_slice(if self.out.len() > inside { self.spacing.comma } else { b"" });
            let mut key = std::mem::take(&mut self.scratch);
            key.clear();
            write_string(&self.keys.nodes[node].key, &mut key);
            match self.cell(node).filter(|cell| self.edits.is_new(cell)) {
                Some(_) if !self.additions_to(node).is_empty() => return Err(Stop::Clash(node)),
                Some(cell) => self.write_cell(cell, &key, self.spacing.colon),
                None => {
                    self.out.extend(key.iter().chain(self.spacing.colon));
                    self.new_object(node)?;
                }
            }
            self.scratch = key;
        }
        Ok(())
    }

    fn new_object(&mut self, node: usize) -> Result<(), Stop> {
        self.out.push(b'{');
        self.add_members(node, self.out.len())?;
        self.out.push(b'}');
        Ok(())
    }
}
