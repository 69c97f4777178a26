//! The text of each of a batch's edits, where it is a plain number or a null.

use std::ops::Range;

use crate::compiler::plan::{self, Action, Effect, Plan};
use crate::data::number::{Digits, Short, widest};
use crate::data::table::{Column, NULL, Type, Word, float};
use crate::engine::Batch;
use crate::io::format::formula::needs_guard;
use crate::io::format::{Chunk, Writer};
use crate::runtime::{Event, Texts};

/// The longest cell that goes the short way. Any float's 15 digits fit.
pub const WIDTH: usize = Short::ROOM;

pub struct Edits<'a> {
    /// For each action, what it takes to write its edits, if they can go this way.
    actions: Vec<Option<Plain<'a>>>,
    /// One for each of the batch's events.
    pub all: Vec<Edit>,
    scaled: Vec<f64>,
    digits: Vec<Option<Digits>>,
    scratch: Vec<u8>,
}

struct Plain<'a> {
    column: &'a Column,
    short: Short,
    is_int: bool,
    index: usize,
    input: usize,
    rule: u32,
    null: Edit,
}

#[derive(Clone, Default)]
pub struct Edit {
    pub text: [u8; WIDTH],
    /// The cell's place in the chunk.
    pub before: Range<u32>,
    pub rule: u32,
    pub length: u8,
    /// The log shows JSON's `null` as nothing.
    pub logged_length: u8,
    pub verdict: Verdict,
    /// Whether it is not refused, and lies to the right of the edit before it in its tuple.
    pub is_regular: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Verdict {
    Changes,
    Same,
    #[default]
    Refused,
}

impl Edit {
    #[inline(always)]
    pub fn changes(&self) -> bool {
        self.verdict == Verdict::Changes
    }

    #[inline]
    fn set_text(&mut self, text: &[u8]) -> Option<()> {
        self.text.get_mut(..text.len())?.copy_from_slice(text);
        (self.length, self.logged_length) = (text.len() as u8, text.len() as u8);
        Some(())
    }
}

impl<'a> Edits<'a> {
    pub fn new(plan: &'a Plan, writer: &dyn Writer) -> Self {
        let plain = |action: &Action| {
            let Effect::Edit { column: index, edit: plan::Edit::Value } = action.effect else { return None };
            let column = Some(&plan.columns[index]).filter(|column| column.ty.is_number() && plan.id.is_none())?;
            let (written, mut null) = (writer.bare_null(column)?, Edit::default());
            null.set_text(written).filter(|()| written.starts_with(column.null_text()) && written.is_ascii())?;
            null.logged_length = Some(column.null_text()).filter(|text| !needs_guard(text))?.len() as u8;
            let (short, is_int) = (column.short(), column.ty == Type::Int);
            Some(Plain {
                column,
                short,
                is_int,
                index,
                input: plan.value_input[index]?,
                rule: action.subject as u32,
                null,
            })
        };
        Self {
            actions: plan.actions.iter().map(plain).collect(),
            all: Vec::new(),
            scaled: Vec::new(),
            digits: Vec::new(),
            scratch: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn prepare(&mut self, chunk: &dyn Chunk, batch: &Batch) {
        self.all.resize(batch.events.len(), Edit::default());
        let actions = self.actions.as_slice();
        self.scaled.clear();
        self.scaled.extend(batch.events.iter().map(|event| {
            let plain = actions[event.action as usize].as_ref();
            plain.map_or(f64::NAN, |plain| plain.short.scaled(plain.number(event.value)))
        }));
        self.digits.resize(self.scaled.len(), None);
        widest(
            #[inline(always)]
            || {
                for (digits, &scaled) in self.digits.iter_mut().zip(&self.scaled) {
                    *digits = Digits::of(scaled);
                }
            },
        );
        let mut rightmost = 0;
        for ((edit, event), &digits) in self.all.iter_mut().zip(&batch.events).zip(&self.digits) {
            let plain = actions[event.action as usize].as_ref();
            let verdict = plain.and_then(|plain| plain.fill(edit, (event, digits), chunk, batch, &mut self.scratch));
            edit.verdict = verdict.unwrap_or(Verdict::Refused);
            edit.is_regular = verdict.is_some() && edit.before.start >= rightmost;
            rightmost = if verdict.is_some() { edit.before.end } else { 0 };
        }
    }
}

impl Plain<'_> {
    /// A null is NaN, or too large to be short.
    #[inline(always)]
    fn number(&self, value: Word) -> f64 {
        if self.is_int { value as f64 } else { float(value) }
    }

    #[inline(always)]
    fn fill(
        &self,
        edit: &mut Edit,
        (event, digits): (&Event, Option<Digits>),
        chunk: &dyn Chunk,
        batch: &Batch,
        scratch: &mut Vec<u8>,
    ) -> Option<Verdict> {
        let (column, row) = (self.column, event.row as usize);
        let (clean, before) = (batch.inputs[self.input][row], chunk.bare_cell(row, self.index)?);
        (edit.before, edit.rule) = (before.start as u32..before.end as u32, self.rule);
        let (old, new) = (self.number(clean), self.number(event.value));
        let clearly_differs = ((old - new).abs() > old.abs() * 1e-12) & (clean != NULL);
        // The text of a null says nothing about how another value would compare with it.
        if before.len() > WIDTH || event.extra & Texts::VERBATIM != 0 || (!clearly_differs && column.ty.is_null(clean))
        {
            return None;
        }
        if !clearly_differs && column.same(clean, event.value) {
            // A copy may differ in digits that its word lacks.
            let is_same_cell = || {
                let cell = &chunk.padded()[before];
                column.same_cells((clean, cell), (event.value, &batch.texts.bytes(event.extra)))
            };
            return (event.extra == NULL || is_same_cell()).then_some(Verdict::Same);
        }
        match digits {
            _ if event.extra != NULL => edit.set_text(&plain_spelling(event.extra, &batch.texts)?)?,
            Some(digits) => {
                let length = self.short.write(digits, new < 0.0, &mut edit.text) as u8;
                (edit.length, edit.logged_length) = (length, length);
            }
            None if column.ty.is_null(event.value) => {
                (edit.text, edit.length, edit.logged_length) =
                    (self.null.text, self.null.length, self.null.logged_length);
            }
            None => {
                scratch.clear();
                column.write(event.value, b"", scratch);
                edit.set_text(scratch)?;
            }
        }
        Some(Verdict::Changes)
    }
}

/// A spelling that is a number in every format, and needs quotes in none.
#[inline]
fn plain_spelling(spelling: Word, texts: &Texts) -> Option<impl std::ops::Deref<Target = [u8]>> {
    let text = texts.bytes(spelling);
    let digits = text.strip_prefix(b"-").unwrap_or(&text);
    let is_plain = digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.')
        && matches!(digits, [b'0'] | [b'0', b'.', _, ..] | [b'1'..=b'9', ..])
        && !digits.ends_with(b".");
    is_plain.then_some(text)
}
