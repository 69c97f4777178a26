//! The quick way to find a line's values.
//!
//! A line's template is what is left without its values, such as `{"a":`, `,"m":{"v":` and `}}`. Most files have just a
//! few. They are kept in a trie once the parser has accepted them, and a line that has one of them needs only a
//! comparison before each value. Anything else goes back to the parser, so the trie never changes a result.

use std::ops::Range;

use super::parse::Role;
use super::syntax;

/// With more than this, the file is too irregular for its past to help, and the trie starts afresh.
const MOST_ALTERNATIVES: usize = 12;
const MOST_BYTES: usize = 1 << 20;
const NONE: u32 = u32::MAX;
const HEAD: usize = size_of::<u128>();

/// Where a value is, with its quotes. That of an absent key is empty.
#[derive(Clone, Copy, Default)]
pub struct Span(pub u32, pub u32);

impl From<Range<usize>> for Span {
    #[inline(always)]
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

/// What stands between two values.
struct Node {
    /// Its first bytes, and the mask that selects as many.
    head: u128,
    mask: u128,
    text: Range<usize>,
    /// Of the value after it; nothing at the end of a line.
    role: Option<Role>,
    next: u32,
    alternative: u32,
}

#[derive(Default)]
pub struct Templates {
    nodes: Vec<Node>,
    text: Vec<u8>,
}

impl Templates {
    /// If the line has a known template, fills in `cells` and tells whether it has a value outside them.
    #[inline]
    pub fn follow(&self, bytes: &[u8], line: Range<usize>, cells: &mut [Span]) -> Option<bool> {
        let (mut node, mut at, mut has_stray) = (self.nodes.first()?, line.start, false);
        loop {
            let start = at + node.text.len();
            let head = u128::from_le_bytes(*bytes[at..].first_chunk()?);
            let fits = head & node.mask == node.head
                && (node.text.len() <= HEAD || bytes.get(at..start) == Some(&self.text[node.text.clone()]));
            if fits {
                match node.role {
                    None if start == line.end => return Some(has_stray),
                    // The line may have more blanks here, or an object with columns in it, as another node has.
                    Some(role) if bytes[start] > b' ' && (bytes[start] != b'{' || role.takes_objects) => {
                        at = syntax::value(bytes, start, role.depth.into()).ok()?;
                        match role.column {
                            Some(column) => cells[column as usize] = Span::from(start..at),
                            None => has_stray |= bytes[start] != b'n',
                        }
                        node = self.nodes.get(node.next as usize)?;
                        continue;
                    }
                    _ => {}
                }
            }
            node = self.nodes.get(node.alternative as usize)?;
        }
    }

    /// Adds the template of a well-formed line with these values.
    pub fn learn(&mut self, bytes: &[u8], line: Range<usize>, values: &[(Range<usize>, Role)]) {
        if self.text.len() + size_of_val(&self.nodes[..]) > MOST_BYTES {
            self.forget();
        }
        let values = values.iter().map(|(value, role)| (value.clone(), Some(*role)));
        let (mut at, mut previous) = (line.start, None::<usize>);
        for (value, role) in values.chain([(line.end..line.end, None)]) {
            let text = &bytes[std::mem::replace(&mut at, value.end)..value.start];
            let first = previous.map_or(0, |previous| self.nodes[previous].next) as usize;
            let (mut index, mut last, mut tried) = (first, None, 0);
            while let Some(node) = self.nodes.get(index).filter(|node| self.text[node.text.clone()] != *text) {
                (last, index, tried) = (Some(index), node.alternative as usize, tried + 1);
            }
            if tried > MOST_ALTERNATIVES {
                return self.forget();
            }
            if index >= self.nodes.len() {
                index = self.push(text, role);
                match (last, previous) {
                    (Some(last), _) => self.nodes[last].alternative = index as u32,
                    (None, Some(previous)) => self.nodes[previous].next = index as u32,
                    (None, None) => {}
                }
            }
            previous = Some(index);
        }
    }

    fn push(&mut self, text: &[u8], role: Option<Role>) -> usize {
        let (mut head, mut mask, length) = ([0; HEAD], [0; HEAD], text.len().min(HEAD));
        head[..length].copy_from_slice(&text[..length]);
        mask[..length].fill(0xff);
        let (head, mask, start) = (u128::from_le_bytes(head), u128::from_le_bytes(mask), self.text.len());
        self.text.extend_from_slice(text);
        self.nodes.push(Node { head, mask, text: start..self.text.len(), role, next: NONE, alternative: NONE });
        self.nodes.len() - 1
    }

    fn forget(&mut self) {
        self.nodes.clear();
        self.text.clear();
    }
}
