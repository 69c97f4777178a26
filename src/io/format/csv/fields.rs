//! A written line as its fields, for taking some out and adding others.

use std::borrow::Cow;
use std::ops::Range;

use super::Head;
use super::scan::is_blank;
use crate::error::Fault;
use crate::io::format::{SchemaChange, changed_names, write_cell};

pub struct Fields<'a> {
    /// Each with its quotes and padding.
    all: Vec<Cow<'a, [u8]>>,
    delimiter: u8,
}

impl<'a> Fields<'a> {
    /// The line is well formed, and lacks its end.
    pub fn of(line: &'a [u8], delimiter: u8) -> Self {
        let (mut all, mut start, mut is_quoted) = (Vec::new(), 0, false);
        for (at, &byte) in line.iter().enumerate() {
            let separates = byte == delimiter || (delimiter == b' ' && is_blank(byte));
            if byte == b'"' && line[start..=at].trim_ascii_start().starts_with(b"\"") {
                is_quoted = !is_quoted;
            } else if separates && !is_quoted {
                all.push(line[std::mem::replace(&mut start, at + 1)..at].into());
            }
        }
        all.push(line[start..].into());
        all.retain(|field: &Cow<'_, [u8]>| delimiter != b' ' || !field.is_empty());
        Self { all, delimiter }
    }

    /// Tells whether that is a change.
    pub fn replace(&mut self, index: usize, field: Vec<u8>) -> bool {
        let old = self.all.get_mut(index).filter(|old| old.trim_ascii() != field);
        old.map(|old| *old = field.into()).is_some()
    }

    /// The columns start at the field `first`. `renamed` and `added` give the cells for new names and columns.
    pub fn apply<'c>(
        &mut self,
        changes: &'c [SchemaChange],
        first: usize,
        renamed: impl Fn(&'c str) -> Option<&'c str>,
        mut added: impl FnMut(&'c str) -> &'c [u8],
    ) {
        let (delimiter, mut omitted) = (self.delimiter, Vec::new());
        let field = |text: &[u8], like: Option<&Cow<'_, [u8]>>| {
            let (is_quoted, mut field) = (like.is_some_and(|like| like.trim_ascii().starts_with(b"\"")), Vec::new());
            write_cell(text, is_quoted || (text.is_empty() && delimiter == b' '), delimiter, &mut field);
            field
        };
        for change in changes {
            match change {
                SchemaChange::Omit(column, _) => omitted.push(first + column),
                SchemaChange::Rename(column, _, new) if let Some(new) = renamed(new) => {
                    self.replace(first + column, field(new.as_bytes(), self.all.get(first + column)));
                }
                SchemaChange::Add(name, _) => self.all.push(field(added(name), None).into()),
                _ => {}
            }
        }
        let mut indices = 0..;
        self.all.retain(|_| indices.next().is_some_and(|index| !omitted.contains(&index)));
    }

    /// That of the first so many fields, with their delimiters.
    pub fn length_of(&self, count: usize) -> usize {
        self.all.iter().take(count).map(|field| field.len() + 1).sum()
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match &self.all[..] {
            // A blank line would be no row.
            [only] if only.trim_ascii().is_empty() => out.extend_from_slice(b"\"\""),
            all => out.extend(all.join(&self.delimiter)),
        }
    }
}

impl Head {
    /// With the header and the units of the changed columns.
    pub fn changed(&self, changes: &[SchemaChange]) -> Result<Self, Fault> {
        if self.header.is_none() && changes.iter().any(|change| matches!(change, SchemaChange::Rename(..))) {
            let fault = Fault::new("`rename` needs a header, and this input has none");
            return Err(fault.help("write another format"));
        }
        let mut head = Self { names: changed_names(&self.names, changes)?, preamble: Vec::new(), ..self.clone() };
        let mut copied = 0;
        let lines = head.header.iter_mut().chain(&mut head.unit_lines).filter(|_| !changes.is_empty());
        for line in lines {
            let Range { start, end } = line.clone();
            let is_header = self.header.as_ref() == Some(line);
            let mut fields = Fields::of(&self.preamble[start..end], self.dialect.delimiter);
            // A header may lack the name of its first or its last column.
            if fields.all.len() < self.names.len() {
                fields.all.insert(if self.names[0].is_empty() { 0 } else { fields.all.len() }, b""[..].into());
            }
            fields.apply(
                changes,
                0,
                |new| is_header.then_some(new),
                |name| if is_header { name.as_bytes() } else { b"" },
            );
            head.preamble.extend_from_slice(&self.preamble[std::mem::replace(&mut copied, end)..start]);
            line.start = head.preamble.len();
            fields.write(&mut head.preamble);
            line.end = head.preamble.len();
        }
        head.preamble.extend_from_slice(&self.preamble[copied..]);
        Ok(head)
    }
}
