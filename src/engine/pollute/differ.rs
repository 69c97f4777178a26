//! Settles a tuple's events: which of them really changed something, and how each cell is written.

use super::{Diff, Entry, Piece, Shape, Touched, Tuple};
use crate::compiler::plan::{Edit, Effect, Plan};
use crate::data::number;
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::time::SECOND;
use crate::engine::Batch;
use crate::runtime::{Event, Texts};

/// The input, as far as the differ needs it.
pub trait CleanCells {
    /// Whether a null differs from a text that is written like one, as it does everywhere but in delimited text.
    fn has_null(&self) -> bool {
        true
    }

    /// Whether cells are text, so that a changed one takes the style of the one that it replaces.
    fn has_spellings(&self) -> bool {
        true
    }

    /// Appends a cell's text, unquoted; nothing if the row is malformed.
    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>);

    /// Whether the row has this cell at all, which an object of JSON may not.
    fn has_cell(&self, _row: usize, _column: usize) -> bool {
        true
    }

    /// Whether a cell can be written, which one in an item beyond the end of its array cannot.
    fn has_room(&self, _row: usize, _column: usize) -> bool {
        true
    }

    /// Whether a changed cell takes the style of this one. Typed inputs have such cells too: stamps held in strings.
    fn is_spelled(&self, _row: usize, _column: usize) -> bool {
        self.has_spellings()
    }
}

/// Adapts the text from an index on to what the output can hold.
pub type Adapt<'a> = &'a (dyn Fn(&mut Vec<u8>, usize) + Sync);

pub struct Differ<'a> {
    plan: &'a Plan,
    adapt: Option<Adapt<'a>>,
    pub diff: Diff,
    /// For each column, its place in the diff's cells if it has one; any number otherwise.
    places: Vec<u32>,
    like: Vec<u8>,
    has_items: bool,
}

impl<'a> Differ<'a> {
    pub fn new(plan: &'a Plan, adapt: Option<Adapt<'a>>) -> Self {
        let has_items = plan.columns.iter().any(may_lack_room);
        Self { plan, adapt, diff: Diff::default(), places: vec![0; plan.columns.len()], like: Vec::new(), has_items }
    }

    /// Makes `diff` that of this tuple.
    #[inline]
    pub fn settle(&mut self, input: &dyn CleanCells, batch: &Batch, tuple: &Tuple) {
        let (row, diff) = (tuple.row as usize, &mut self.diff);
        diff.text.clear();
        diff.entries.clear();
        diff.cells.clear();
        diff.episodes.clear();
        (diff.position, diff.lane) = (batch.positions[row], tuple.lane);
        (diff.cut, diff.cut_from, diff.sort_key) = (None, None, NULL);
        diff.id = self.plan.id.map(|id| diff.add(|text| input.cell(row, id, text)));
        if self.plan.logs_keys {
            diff.key = diff.add(|text| write_key(input, row, &self.plan.key, text));
        }

        for event in tuple.events(batch) {
            match self.plan.actions[event.action as usize].effect {
                Effect::Edit { column, .. } if event.extra == Event::PLAIN_NULL => {
                    self.respell_null(input, batch, event, column);
                }
                Effect::Edit { column, edit: Edit::Value } => self.edit(input, batch, event, column),
                effect => self.other(input, batch, event, effect),
            }
        }
        let cells = &mut self.diff.cells;
        cells.retain(|cell| cell.shape != Shape::Clean || cell.renamed.is_some());
        if !cells.is_sorted_by_key(|cell| cell.column) {
            cells.sort_unstable_by_key(|cell| cell.column);
        }
        if self.has_items {
            self.settle_items(input, row);
        }
    }

    /// Takes back the changes that cannot show: those of an item that is not there, or whose array is replaced.
    #[inline(never)]
    fn settle_items(&mut self, input: &dyn CleanCells, row: usize) {
        let (plan, Diff { cells, entries, cut, .. }) = (self.plan, &mut self.diff);
        let within = |column: usize| plan.columns[column].location.within();
        let is_changed = |column| cells.binary_search_by_key(&column, |cell| cell.column).is_ok();
        let is_void = |column| {
            let mut holders = std::iter::successors(within(column), |&inner| within(inner));
            may_lack_room(&plan.columns[column]) && (holders.any(is_changed) || !input.has_room(row, column))
        };
        if !cells.iter().any(|cell| is_void(cell.column)) {
            return;
        }
        let stays = |entry: &Entry| !plan.actions[entry.action as usize].effect.column().is_some_and(is_void);
        cut.iter_mut().for_each(|(_, entry)| *entry = entries[..*entry].iter().filter(|entry| stays(entry)).count());
        entries.retain(stays);
        let void: Vec<_> = cells.iter().map(|cell| cell.column).filter(|&column| is_void(column)).collect();
        cells.retain(|cell| void.binary_search(&cell.column).is_err());
    }

    #[inline(never)]
    fn other(&mut self, input: &dyn CleanCells, batch: &Batch, event: &Event, effect: Effect) {
        let (diff, row) = (&mut self.diff, event.row as usize);
        let mut entry = Entry { action: event.action, before: Piece::default(), after: Piece::default() };
        match effect {
            Effect::Edit { column, edit: Edit::Retype(ty) } => {
                return self.retype(input, batch, entry, (row, column), ty);
            }
            Effect::Add { field } => {
                entry.after = match &self.plan.added[field] {
                    field if field.ty.is_null(event.value) => Piece::default(),
                    field if field.ty == Type::Text => self.add_adapted(&batch.texts.bytes(event.value)),
                    field => diff.add(|text| field.write(event.value, b"", text)),
                }
            }
            Effect::Edit { column, edit } => return self.remove_key(input, batch, event, column, edit),
            Effect::Drop => {
                diff.entries.clear();
                diff.cells.clear();
                diff.cut = None;
            }
            Effect::Delay => {
                entry.after = diff.add(|text| number::write_shortest(event.value as f64 / SECOND as f64, text))
            }
            Effect::Hold => {}
            Effect::CutLine if diff.cut.is_none() => diff.cut = Some((event.value, diff.entries.len())),
            Effect::SortKey => return diff.sort_key = event.value,
            Effect::Episode => {
                diff.episodes.push((self.plan.actions[event.action as usize].subject, event.value));
                diff.time = batch.times[row];
                if event.value == diff.position {
                    diff.key = diff.add(|text| write_key(input, row, &self.plan.key, text));
                }
                return;
            }
            // A copy gets the record of its `duplicate` as it leaves.
            Effect::CutLine | Effect::Duplicate | Effect::Enter | Effect::Probe => return,
        }
        self.diff.entries.push(entry);
    }

    /// Whether that is a change depends on the format, so the writer has the last word on this record.
    fn retype(&mut self, input: &dyn CleanCells, batch: &Batch, entry: Entry, (row, column): (usize, usize), ty: Type) {
        let (place, _) = self.touch(input, batch, row, column);
        let Touched { text, renamed, .. } = self.diff.cells[place];
        let after = self.diff.add(|text| text.extend(ty.to_string().bytes()));
        self.diff.entries.push(Entry { before: renamed.map_or(text, |(.., text)| text), after, ..entry });
    }

    /// The place of a cell in the diff, and its clean value.
    #[inline]
    fn touch(&mut self, input: &dyn CleanCells, batch: &Batch, row: usize, column: usize) -> (usize, Word) {
        let clean = self.plan.value_input[column].map_or(NULL, |values| batch.inputs[values][row]);
        let (diff, place) = (&mut self.diff, self.places[column] as usize);
        if diff.cells.get(place).is_some_and(|cell| cell.column == column) {
            return (place, clean);
        }
        let text = diff.add(|text| input.cell(row, column, text));
        self.places[column] = diff.cells.len() as u32;
        diff.cells.push(Touched { column, shape: Shape::Clean, value: clean, text, clean_text: text, renamed: None });
        (diff.cells.len() - 1, clean)
    }

    #[inline]
    fn edit(&mut self, input: &dyn CleanCells, batch: &Batch, event: &Event, index: usize) {
        let (place, clean) = self.touch(input, batch, event.row as usize, index);
        let (column, was) = (&self.plan.columns[index], self.diff.cells[place]);
        let has_spellings = input.has_spellings();
        let event = &if has_spellings { *event } else { narrowed(column, event, &batch.texts) };
        let (mut value, spelling) = (event.value, event.extra);
        // A copy brings all its digits, and a computed value has only those of its word.
        let same = |other: Word, cell: Piece| match spelling {
            _ if spelling == NULL || column.ty == Type::Text => same(column, &batch.texts, event.value, other),
            _ => column.same_cells((event.value, &batch.texts.bytes(spelling)), (other, self.diff.get(cell))),
        };
        let (is_null, is_verbatim) = (column.ty.is_null(value), spelling & Texts::VERBATIM != 0);
        if !is_verbatim && same(was.value, was.text) && !(is_null && was.shape == Shape::Verbatim) {
            self.diff.cells[place].value = value;
            return;
        }
        let (mut shape, mut text) = (Shape::Clean, was.clean_text);
        if is_verbatim || was.shape == Shape::Clean || !same(clean, was.clean_text) {
            shape = if is_verbatim {
                Shape::Verbatim
            } else if is_null {
                Shape::Null
            } else {
                Shape::Value
            };
            let is_spelled = has_spellings || (!column.ty.is_number() && input.is_spelled(event.row as usize, index));
            text = self.spell(column, &batch.texts, event, if is_spelled { was.clean_text } else { Piece::default() });
            if !has_spellings && is_spelled && column.ty == Type::Time && column.narrow.is_none() {
                // The stamp may show less than the instant, and the value must agree with the log.
                value = column.read_time(self.diff.get(text)).filter(|_| shape == Shape::Value).unwrap_or(value);
            }
        }

        // A new value may still be written as the old one was, say a time that moves by less than its format shows.
        let diff = &mut self.diff;
        let reads_as = |other_text: Piece, other_is_null: bool| {
            diff.get(text) == diff.get(other_text) && !(input.has_null() && other_is_null != (is_null && !is_verbatim))
        };
        let unchanged = reads_as(was.text, column.ty.is_null(was.value) && was.shape != Shape::Verbatim);
        let is_clean =
            if was.shape == Shape::Clean { unchanged } else { reads_as(was.clean_text, column.ty.is_null(clean)) };
        diff.cells[place] = Touched { shape: if is_clean { Shape::Clean } else { shape }, value, text, ..was };
        if !unchanged {
            diff.entries.push(Entry { action: event.action, before: was.text, after: text });
        }
    }

    #[inline]
    fn spell(&mut self, column: &Column, texts: &Texts, event: &Event, clean_text: Piece) -> Piece {
        let diff = &mut self.diff;
        let text = match event.extra {
            NULL if column.ty.is_null(event.value) => {
                return diff.add(|text| text.extend_from_slice(column.null_text()));
            }
            NULL if column.ty.is_number() => return diff.add(|text| column.write(event.value, b"", text)),
            NULL if column.ty != Type::Text => {
                self.like.clear();
                self.like.extend_from_slice(diff.get(clean_text));
                return diff.add(|text| column.write(event.value, &self.like, text));
            }
            NULL => event.value,
            spelling => spelling,
        };
        self.add_adapted(&texts.bytes(text))
    }

    #[inline]
    fn add_adapted(&mut self, text: &[u8]) -> Piece {
        self.diff.add(|out| {
            let start = out.len();
            out.extend_from_slice(text);
            self.adapt.iter().for_each(|adapt| adapt(out, start));
        })
    }

    #[cold]
    fn respell_null(&mut self, input: &dyn CleanCells, batch: &Batch, event: &Event, column: usize) {
        let (place, _) = self.touch(input, batch, event.row as usize, column);
        let (was, diff) = (self.diff.cells[place], &mut self.diff);
        // That is how JSON's own null reads.
        if input.has_null() && diff.get(was.text) == b"null" {
            return;
        }
        let text = diff.add(|text| text.extend_from_slice(self.plan.columns[column].null_text()));
        diff.cells[place] = Touched { shape: Shape::Null, value: event.value, text, ..was };
        diff.entries.push(Entry { action: event.action, before: was.text, after: text });
    }

    fn remove_key(&mut self, input: &dyn CleanCells, batch: &Batch, event: &Event, column: usize, edit: Edit) {
        let (place, _) = self.touch(input, batch, event.row as usize, column);
        let shape = self.diff.cells[place].shape;
        if shape == Shape::Absent || (shape == Shape::Clean && !input.has_cell(event.row as usize, column)) {
            return;
        }
        let name = self.add_adapted(&batch.texts.bytes(event.extra));
        let (was, diff) = (self.diff.cells[place], &mut self.diff);
        let renamed = if edit == Edit::Rename { Some((name, was.shape, was.text)) } else { was.renamed };
        diff.cells[place] =
            Touched { shape: Shape::Absent, value: event.value, text: Piece::default(), renamed, ..was };
        diff.entries.push(Entry { action: event.action, before: was.text, after: name });
    }
}

/// An array may end before an item, and a record may have no place for a field.
fn may_lack_room(column: &Column) -> bool {
    column.location.within().is_some() || column.constraint.is_some()
}

/// The event with the value that a typed column holds, so that the log tells what was stored.
#[inline]
fn narrowed(column: &Column, event: &Event, texts: &Texts) -> Event {
    if event.extra != NULL && column.narrow.is_some_and(|narrow| narrow.holds_digits(&texts.bytes(event.extra))) {
        return *event;
    }
    let value = column.held(event.value);
    let keeps_spelling = value == event.value || event.extra & Texts::VERBATIM != 0;
    Event { value, extra: if keeps_spelling { event.extra } else { NULL }, ..*event }
}

#[inline]
fn same(column: &Column, texts: &Texts, a: Word, b: Word) -> bool {
    if column.ty != Type::Text {
        return column.same(a, b);
    }
    a == b || (a & b & Texts::LONG != 0 && *texts.bytes(a) == *texts.bytes(b))
}

/// Joins the parts with slashes. If there are several, a backslash goes before each slash or backslash within one.
pub fn write_key(input: &dyn CleanCells, row: usize, key: &[usize], out: &mut Vec<u8>) {
    let is_special = |byte: &u8| b"/\\".contains(byte);
    for (index, &column) in key.iter().enumerate() {
        out.extend((index > 0).then_some(b'/'));
        let start = out.len();
        input.cell(row, column, out);
        if key.len() > 1 && out[start..].iter().any(is_special) {
            for byte in out.split_off(start) {
                out.extend(is_special(&byte).then_some(b'\\').into_iter().chain([byte]));
            }
        }
    }
}
