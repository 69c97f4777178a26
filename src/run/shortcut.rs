//! The short way for the most common tuple: one on which each rule puts a new number, or a null, in a cell of its own.
//!
//! Such a tuple needs no account. Its new cells go straight between the untouched bytes of the input and into the log.
//! Any doubt sends a tuple the long way, through the ledger, which gives the same bytes.

use std::ops::Range;

use super::log::Log;
use crate::engine::Batch;
use crate::io::{Chunk, Writer, copy, end_line};
use crate::number::Short;
use crate::plan::{Edit, Effect, Plan};
use crate::runtime::{Event, Texts};
use crate::table::{Column, NULL};

const MOST_EDITS: usize = 32;

pub struct Shortcut<'a> {
    /// For each action, what it takes to write its edits, if they can go this way.
    actions: Vec<Option<Plain<'a>>>,
    line_end: &'static [u8],
    edits: [Splice; MOST_EDITS],
    /// The new cells that are not short.
    long_texts: Vec<u8>,
    /// The bytes of the chunk that come next in the output. Untouched rows only add to them.
    uncopied: Range<usize>,
}

struct Plain<'a> {
    column: &'a Column,
    index: usize,
    input: usize,
    rule: usize,
    /// A null in the output and in the log.
    null: [Short; 2],
}

#[derive(Clone, Copy, Default)]
struct Splice {
    start: usize,
    end: usize,
    action: u32,
    rule: usize,
    text: NewText,
    logged: NewText,
}

#[derive(Clone, Copy)]
enum NewText {
    Short(Short),
    Long(u32, u32),
}

impl Default for NewText {
    fn default() -> Self {
        Self::Long(0, 0)
    }
}

impl NewText {
    #[inline(always)]
    fn append_to(self, long_texts: &[u8], out: &mut Vec<u8>) {
        match self {
            NewText::Short(text) => text.append_to(out),
            NewText::Long(start, end) => out.extend_from_slice(&long_texts[start as usize..end as usize]),
        }
    }
}

/// Where a tuple's bytes and records go.
pub struct Destination<'a> {
    pub data: &'a mut Vec<u8>,
    pub log: Option<(&'a Log, &'a mut Vec<u8>)>,
    pub counts: &'a mut [u64],
    pub next_row: &'a mut u64,
}

impl<'a> Shortcut<'a> {
    /// Nothing unless `writer` copies the input's bytes through.
    pub fn new<C>(plan: &'a Plan, writer: &dyn Writer<C>) -> Option<Self> {
        let plain = |action: &crate::plan::Action| {
            let Effect::Edit { column: index, edit: Edit::Value } = action.effect else { return None };
            let column = Some(&plan.columns[index]).filter(|column| column.ty.is_number() && plan.id.is_none())?;
            let null = [Short::new(writer.bare_null(column)?)?, Short::new(column.null_text())?];
            Some(Plain { column, index, input: plan.value_input[index]?, rule: action.subject, null })
        };
        writer.copies_through().then(|| Self {
            actions: plan.actions.iter().map(plain).collect(),
            line_end: writer.line_end(),
            edits: Default::default(),
            long_texts: Vec::new(),
            uncopied: 0..0,
        })
    }

    /// Adds rows that nothing has touched.
    #[inline(always)]
    pub fn pass(&mut self, chunk: &impl Chunk, rows: Range<usize>, data: &mut Vec<u8>) {
        let bytes = chunk.stretch(rows);
        if bytes.start != self.uncopied.end || bytes.start == 0 {
            self.flush(chunk, data);
            end_line(data, self.line_end);
            self.uncopied.start = bytes.start;
        }
        self.uncopied.end = bytes.end;
    }

    /// Must come before anything else adds to `data`.
    #[inline(always)]
    pub fn flush(&mut self, chunk: &impl Chunk, data: &mut Vec<u8>) {
        copy(chunk.padded(), std::mem::take(&mut self.uncopied), data);
    }

    /// Writes a row with these events as the output's row `number`, or else does nothing and returns false.
    #[inline(always)]
    pub fn take<'e>(
        &mut self,
        chunk: &impl Chunk,
        batch: &Batch,
        (row, number): (usize, u64),
        events: impl Iterator<Item = &'e Event>,
        to: &mut Destination<'_>,
    ) -> bool {
        let Some((count, in_order)) = self.prepare(chunk, batch, row, events) else { return false };
        let (bytes, edits) = (chunk.padded(), &self.edits[..count]);
        if let Some((log, out)) = to.log.as_mut().filter(|_| count > 0) {
            let Some(start) = Log::start(batch.positions[row], number) else { return false };
            for edit in edits {
                log.write_plain(
                    start,
                    edit.action,
                    (bytes, edit.start..edit.end),
                    |out| edit.logged.append_to(&self.long_texts, out),
                    out,
                );
            }
        }
        if !in_order {
            self.edits[..count].sort_unstable_by_key(|edit| edit.start);
        }
        self.pass(chunk, row..row + 1, to.data);
        for edit in &self.edits[..count] {
            copy(bytes, self.uncopied.start..edit.start, to.data);
            edit.text.append_to(&self.long_texts, to.data);
            self.uncopied.start = edit.end;
            to.counts[edit.rule] += 1;
        }
        true
    }

    /// Fills `edits`, and gives their count and whether they run from left to right.
    #[inline(always)]
    fn prepare<'e>(
        &mut self,
        chunk: &impl Chunk,
        batch: &Batch,
        row: usize,
        events: impl Iterator<Item = &'e Event>,
    ) -> Option<(usize, bool)> {
        let (mut count, mut rightmost, mut in_order) = (0, 0, true);
        self.long_texts.clear();
        for event in events {
            let plain = self.actions[event.action as usize].as_ref()?;
            let (column, clean) = (plain.column, batch.inputs[plain.input][row]);
            let Range { start, end } = chunk.bare_cell(row, plain.index)?;
            if start < rightmost {
                in_order = false;
                self.edits[..count].iter().all(|edit| edit.start != start).then_some(())?;
            }
            // The text of a null, or of a verbatim spelling, says nothing about its value.
            if column.ty.is_null(clean) || event.extra & (Texts::VERBATIM | Texts::LONG) != 0 {
                return None;
            }
            if column.same(clean, event.value) {
                continue;
            }
            let [text, logged] = match column.short(event.value) {
                _ if event.extra != NULL => [NewText::Short(plain_spelling(&batch.texts.bytes(event.extra))?); 2],
                Some(text) => [NewText::Short(text); 2],
                None if column.ty.is_null(event.value) => plain.null.map(NewText::Short),
                None => {
                    let start = self.long_texts.len() as u32;
                    column.write(event.value, b"", &mut self.long_texts);
                    [NewText::Long(start, self.long_texts.len() as u32); 2]
                }
            };
            *self.edits.get_mut(count)? = Splice { start, end, action: event.action, rule: plain.rule, text, logged };
            (count, rightmost) = (count + 1, end.max(rightmost));
        }
        Some((count, in_order))
    }
}

/// A spelling that is a number in any format, and needs quotes in none.
#[inline]
fn plain_spelling(text: &[u8]) -> Option<Short> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let is_plain = digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    let has_json_form = matches!(digits, [b'0'] | [b'0', b'.', _, ..] | [b'1'..=b'9', ..]) && !digits.ends_with(b".");
    Short::new(text).filter(|_| is_plain && has_json_form)
}
