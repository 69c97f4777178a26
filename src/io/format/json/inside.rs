//! Finds the cells inside a row's arrays.
//!
//! An array is one cell to the scanner. Only where its items are columns does this second look go into it.

use super::keys::Keys;
use super::parse::Malformed;
use super::syntax::{self, Member};
use super::templates::Span;
use super::value;

/// Fills in the cells of items in a well-formed row, whose other `cells` are found.
pub fn scan(keys: &Keys, bytes: &[u8], cells: &mut [Span]) -> Result<(), Malformed> {
    let mut scanner = Scanner { keys, bytes, cells, scratch: Vec::new() };
    for &column in &keys.arrays {
        let Span(start, end) = scanner.cells[column];
        if start < end && bytes[start as usize] == b'[' {
            scanner.inside(start as usize, keys.columns[column])?;
        }
    }
    Ok(())
}

struct Scanner<'a> {
    keys: &'a Keys,
    bytes: &'a [u8],
    cells: &'a mut [Span],
    scratch: Vec<u8>,
}

impl Scanner<'_> {
    fn value(&mut self, at: usize, node: Option<usize>) -> Result<usize, Malformed> {
        let Some(node) = node else { return Ok(syntax::value(self.bytes, at, 0)?) };
        let end = self.inside(at, node)?;
        if let Some(column) = self.keys.nodes[node].column
            && std::mem::replace(&mut self.cells[column], (at..end).into()).1 > 0
        {
            return Err(Malformed::Twice(self.keys.path(node)));
        }
        Ok(end)
    }

    fn inside(&mut self, at: usize, index: usize) -> Result<usize, Malformed> {
        let (keys, bytes, node) = (self.keys, self.bytes, &self.keys.nodes[index]);
        match bytes[at] {
            b'[' if !node.items.is_empty() => {
                let mut length = 0;
                let end = syntax::array(bytes, at, 0, |at| {
                    length += 1;
                    self.value(at, keys.item(index, length - 1))
                })?;
                match node.most_items {
                    Some(most) if length > most => Err(Malformed::TooLong { array: keys.path(index), length, most }),
                    _ => Ok(end),
                }
            }
            b'{' if !node.children.is_empty() => syntax::object(bytes, at, 0, |Member { key, value: at }| {
                let child = keys.child(index, value::text(&bytes[key], &mut self.scratch));
                self.value(at, child)
            }),
            _ => Ok(syntax::value(bytes, at, 0)?),
        }
    }
}

/// Whether a key that is absent can be added: its item is there, and all on the way to it that is there is an object.
pub fn has_room(keys: &Keys, bytes: &[u8], cells: &[Span], column: usize) -> bool {
    let upwards = std::iter::successors(Some(keys.columns[column]), |&node| Some(keys.nodes[node].parent));
    let mut way: Vec<_> = upwards.take_while(|&node| keys.nodes[node].is_inside).collect();
    let Some(array) = way.last().and_then(|&item| keys.nodes[keys.nodes[item].parent].column) else { return true };
    let Span(start, end) = cells[array];
    if start == end {
        return false;
    }
    let (mut at, scratch) = (start as usize, &mut Vec::new());
    while let Some(node) = way.pop() {
        let (parent, mut found, mut count) = (keys.nodes[node].parent, None, 0);
        let mut skip = |at: usize, child: Option<usize>| {
            found = found.or((child == Some(node)).then_some(at));
            syntax::value(bytes, at, 0)
        };
        let _ = match (bytes[at], keys.nodes[node].index) {
            (b'[', Some(_)) => syntax::array(bytes, at, 0, |at| {
                count += 1;
                skip(at, keys.item(parent, count - 1))
            }),
            (b'{', None) => syntax::object(bytes, at, 0, |member| {
                skip(member.value, keys.child(parent, value::text(&bytes[member.key], scratch)))
            }),
            _ => return false,
        };
        let Some(inner) = found else { return way.iter().chain([&node]).all(|&node| keys.nodes[node].index.is_none()) };
        at = inner;
    }
    true
}
