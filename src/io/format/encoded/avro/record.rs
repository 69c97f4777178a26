//! Avro's binary encoding.

use super::schema::{Avro, COUNTED};
use super::skip::Skip;
use crate::io::format::binary::wire::{Cursor, Damage, put_zigzag};
use crate::io::format::encoded::codec::{Codec, Leaf, Length, View};
use crate::io::format::encoded::scalar::{New, Scalar};
use crate::io::format::encoded::types::{DEEPEST, Shape, Types};

/// Nulls and empty records take no bytes, so a few bytes could stand for any number of them.
const MOST_EMPTY_VALUES: usize = 1 << 20;

impl Codec for Avro {
    fn types(&self) -> &Types {
        &self.types
    }

    fn show(&self, from: &mut Cursor<'_>, hidden: &[bool], view: &mut View) -> Result<(), Damage> {
        let Self { types, skips, .. } = self;
        Walk { types, skips, from, hidden, view, empty_values: 0 }.value::<true>(types.root, 0)
    }

    fn encode(&self, leaf: &Leaf, old: &[u8], new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()> {
        let is_union = matches!(self.types.nodes[leaf.id].shape, Shape::Union(_));
        let branch = is_union.then(|| Cursor { bytes: old, at: 0 }.zigzag().ok()).flatten();
        encode(&self.types, leaf.id, branch.map(|branch| branch as usize), new, out)
    }
}

impl Avro {
    /// For a schema that is no record.
    pub fn encode_lone(&self, new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()> {
        encode(&self.types, self.types.records.last()?.fields[0].node, None, new, out)
    }
}

/// Appends a value of the type `node`. In a union it stays in the `preferred` branch if it can.
fn encode(types: &Types, node: usize, preferred: Option<usize>, new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()> {
    match (&types.nodes[node].shape, new) {
        (Shape::Null, None) => Some(()),
        (Shape::Scalar(scalar, coding), Some(new)) => scalar.store(new).map(|value| coding.write(&value, out)),
        (Shape::Union(branches), _) => {
            let start = out.len();
            preferred.into_iter().chain(0..branches.len()).find_map(|branch| {
                out.truncate(start);
                put_zigzag(branch as i64, out);
                encode(types, *branches.get(branch)?, None, new, out)
            })
        }
        _ => None,
    }
}

struct Walk<'a, 'b> {
    types: &'a Types,
    skips: &'a [Skip],
    from: &'a mut Cursor<'b>,
    hidden: &'a [bool],
    view: &'a mut View,
    empty_values: usize,
}

impl Walk<'_, '_> {
    #[inline(always)]
    fn put<const SHOWS: bool>(&mut self, text: &[u8]) {
        if SHOWS {
            self.view.text.extend_from_slice(text);
        }
    }

    #[inline(always)]
    fn value<const SHOWS: bool>(&mut self, node: usize, depth: usize) -> Result<(), Damage> {
        let (at, start) = (self.view.text.len(), self.from.at);
        let mut shape = &self.types.nodes[node].shape;
        if let Shape::Union(branches) = shape {
            let Some(&branch) = branches.get(self.from.zigzag()? as usize) else {
                return Err("it has a branch that its union lacks".into());
            };
            shape = &self.types.nodes[branch].shape;
        }
        if let Shape::Scalar(scalar, coding) = shape {
            let value = coding.read(self.from)?;
            scalar.check(&value)?;
            if SHOWS {
                scalar.show(&value, &mut self.view.text);
            }
        } else if let Shape::Null = shape {
            self.put::<SHOWS>(b"null");
        } else {
            self.nested::<SHOWS>(shape, depth)?;
            return self.count_if_empty(start);
        }
        if SHOWS {
            self.view.leaves.push(Leaf { at, id: node, bytes: start..self.from.at });
        }
        self.count_if_empty(start)
    }

    #[inline(always)]
    fn count_if_empty(&mut self, start: usize) -> Result<(), Damage> {
        self.empty_values += usize::from(self.from.at == start);
        if self.empty_values > MOST_EMPTY_VALUES {
            return Err("it has more than the limit of a million values that take no bytes".into());
        }
        Ok(())
    }

    fn nested<const SHOWS: bool>(&mut self, shape: &Shape, depth: usize) -> Result<(), Damage> {
        if depth == DEEPEST {
            return Err("it is nested deeper than the limit of 120 levels".into());
        }
        let brackets = if matches!(shape, Shape::Array(_)) { b"[]" } else { b"{}" };
        self.put::<SHOWS>(&brackets[..1]);
        match *shape {
            Shape::Record(record) => {
                for field in &self.types.records[record].fields {
                    if !SHOWS || (depth == 0 && self.hidden.get(field.node) == Some(&true)) {
                        match self.skips[field.node].length(&self.from.bytes[self.from.at..]) {
                            Some(length @ 1..) => self.from.at += length,
                            _ => self.value::<false>(field.node, depth + 1)?,
                        }
                    } else {
                        self.put::<SHOWS>(&field.key);
                        self.value::<SHOWS>(field.node, depth + 1)?;
                        self.put::<SHOWS>(b",");
                    }
                }
            }
            Shape::Array(items) => while self.block::<SHOWS>(items, false, depth + 1)? {},
            Shape::Map(values) => while self.block::<SHOWS>(values, true, depth + 1)? {},
            _ => unreachable!("the other shapes are not nested"),
        }
        if SHOWS {
            self.view.close(brackets[1]);
        }
        Ok(())
    }

    /// Some items of an array or a map. False for the empty block that ends them.
    fn block<const SHOWS: bool>(&mut self, node: usize, has_keys: bool, depth: usize) -> Result<bool, Damage> {
        let (count, size_start) = (self.from.zigzag()?, self.from.at);
        // A negative count has the block's size after it.
        let size = (count < 0).then(|| self.from.zigzag()).transpose()?;
        let start = self.from.at;
        for _ in 0..count.unsigned_abs() {
            if has_keys {
                let key = COUNTED.read(self.from)?;
                Scalar::Text.check(&key)?;
                if SHOWS {
                    Scalar::Text.show(&key, &mut self.view.text);
                    self.view.text.push(b':');
                }
            }
            self.value::<SHOWS>(node, depth)?;
            self.put::<SHOWS>(b",");
        }
        match size {
            Some(size) if size != (self.from.at - start) as i64 => {
                return Err("it has a block of the wrong size".into());
            }
            Some(_) if SHOWS => {
                self.view.lengths.push(Length { bytes: size_start..start, end: self.from.at, is_zigzag: true })
            }
            _ => {}
        }
        Ok(count != 0)
    }
}
