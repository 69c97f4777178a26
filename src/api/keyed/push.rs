//! Takes one batch through the rules part by part, and then through each part's router in the order in which it came.

use std::ops::Range;

use super::outlet::{Leaving, Outlet, Record};
use super::part::{Part, Stream};
use crate::api::emit::Outgoing;
use crate::compiler::plan::{Effect, Plan};
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Differ, Emission, Entry, Packed, Piece, Tuple, TupleRef};
use crate::engine::{BadRow, Batch, Machine, State, Stop};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::io::format::arrow::{Typed, Value};
use crate::pipeline::OnBadRow;

#[derive(Clone, Copy)]
pub struct Push<'a> {
    pub machine: &'a Machine,
    pub typed: &'a Typed,
    pub on_bad_row: OnBadRow,
    pub ids: bool,
    pub logs: bool,
    /// Whether each tuple numbers its own rows.
    pub counts_by_tuple: bool,
}

#[derive(Default)]
pub struct Buffers {
    batch: Batch,
    of_part: Batch,
    /// For each part, its rows in the batch.
    rows: Vec<Vec<u32>>,
    /// For each row, its stretch of the batch's events.
    events: Vec<Range<u32>>,
}

/// Makes tuples of a batch's rows.
struct Tuples<'a, O> {
    push: Push<'a>,
    chunk: &'a dyn Chunk,
    batch: &'a Batch,
    differ: Differ<'a>,
    outlet: &'a mut O,
    /// Whether even a row without events needs the differ.
    settles_all: bool,
    misfit: Option<Fault>,
}

impl Push<'_> {
    pub fn batch(
        self,
        chunk: &mut dyn Chunk,
        (parts, owners): (&mut [Part], &[u32]),
        buffers: &mut Buffers,
        outlet: &mut impl Outlet,
    ) -> Result<usize, Fault> {
        let (plan, batch) = (&self.machine.plan, &mut buffers.batch);
        batch.begin(plan, 1, chunk.rows());
        chunk.decode(plan, batch);
        batch.settle(plan);
        for (position, &owner) in batch.positions.iter_mut().zip(owners) {
            let stream = &mut parts[owner as usize].stream;
            stream.rows_in += 1;
            *position = stream.rows_in;
        }
        if let Some(&bad) = batch.bad.first().filter(|_| self.on_bad_row == OnBadRow::Stop) {
            return Err(placed(bad_row(plan, chunk, bad), plan, (chunk, batch), bad.row as usize));
        }
        let ran = self.run((parts, owners), buffers);
        ran.and_then(|()| self.route(chunk, (parts, owners), buffers, outlet))
            .map_err(|Stop { row, problem, help }| {
                placed(Fault::new(problem).help(help), plan, (chunk, &buffers.batch), row)
            })?
            .map_or(Ok(buffers.batch.bad.len()), Err)
    }

    fn run(self, (parts, owners): (&mut [Part], &[u32]), buffers: &mut Buffers) -> Result<(), Stop> {
        let Buffers { batch, of_part, rows, events } = buffers;
        match owners {
            [first, rest @ ..] if rest.iter().all(|owner| owner == first) => {
                self.machine.run(batch, &mut parts[*first as usize].stream.state.rules)?
            }
            _ if !self.machine.plan.has_state() => self.machine.run(batch, &mut State::default())?,
            _ => {
                rows.resize_with(rows.len().max(parts.len()), Vec::new);
                for row in batch.good_rows().into_iter().flatten() {
                    rows[owners[row] as usize].push(row as u32);
                }
                for &owner in owners {
                    let (own, rules) = (&mut rows[owner as usize], &mut parts[owner as usize].stream.state.rules);
                    if !own.is_empty() {
                        self.machine.run_part(batch, own, of_part, rules)?;
                        own.clear();
                        // Else each part would keep room for the most rows that it ever had in a batch.
                        own.shrink_to(64);
                    }
                }
            }
        }
        events.clear();
        events.resize(batch.rows(), 0..0);
        for (event, at) in batch.events.iter().zip(0..) {
            let stretch = &mut events[event.row as usize];
            *stretch = if stretch.end == 0 { at..at + 1 } else { stretch.start..at + 1 };
        }
        Ok(())
    }

    /// Gives the fault of the first polluted value that does not fit its field.
    fn route(
        self,
        chunk: &dyn Chunk,
        (parts, owners): (&mut [Part], &[u32]),
        Buffers { batch, events, .. }: &Buffers,
        outlet: &mut impl Outlet,
    ) -> Result<Option<Fault>, Stop> {
        let plan = &self.machine.plan;
        let (differ, settles_all) = (Differ::new(plan, None), self.ids || self.typed.retyped().next().is_some());
        let mut tuples = Tuples { push: self, chunk, batch, differ, outlet, settles_all, misfit: None };
        let (moves, mut bad, mut emissions) = (plan.has(Effect::moves), batch.bad.iter().peekable(), Vec::new());
        for ((row, &owner), events) in (0..).zip(owners).zip(events) {
            let part = &mut parts[owner as usize];
            if self.counts_by_tuple {
                part.stream.rows_out = 0;
            }
            let is_bad = bad.next_if(|bad| bad.row == row).is_some();
            if is_bad && self.on_bad_row == OnBadRow::Skip {
                continue;
            }
            let whole = Tuple::whole(row, events.clone());
            if is_bad || !moves {
                tuples.leave(part, &whole, None, 1);
                continue;
            }
            part.stream.state.router.route_row(plan, batch, row, events.clone(), &mut emissions)?;
            for emission in emissions.drain(..) {
                match emission {
                    Emission::Rows { .. } => tuples.leave(part, &whole, None, 1),
                    Emission::Tuple { reference: TupleRef::InBatch(tuple), copy, rows } => {
                        tuples.leave(part, &tuple, copy, rows)
                    }
                    Emission::Tuple { reference: TupleRef::Packed(packed), copy, rows } if plan.sorts => {
                        part.stream.unsorted.push((*packed, copy, rows))
                    }
                    Emission::Tuple { reference: TupleRef::Packed(packed), copy, rows } => {
                        self.release(&mut part.stream, row as usize, (*packed, copy, rows), tuples.outlet)
                    }
                    Emission::Bad(_) | Emission::Filler(_) | Emission::NotBefore(_) => {}
                }
            }
            part.stream.state.router.pack_waiting(|tuple| tuples.wait(&mut part.tickets, tuple));
        }
        Ok(tuples.misfit)
    }

    pub fn finish(self, Part { stream, .. }: &mut Part, outlet: &mut impl Outlet) {
        let (mut leaving, mut emissions) = (std::mem::take(&mut stream.unsorted), Vec::new());
        stream.state.router.finish(&self.machine.plan, &mut emissions);
        leaving.extend(emissions.into_iter().filter_map(|emission| match emission {
            Emission::Tuple { reference: TupleRef::Packed(packed), copy, rows } => Some((*packed, copy, rows)),
            _ => None,
        }));
        leaving.sort_by_key(|(packed, ..)| packed.diff.sort_order());
        leaving.into_iter().for_each(|tuple| self.release(stream, 0, tuple, outlet));
    }

    fn release(self, stream: &mut Stream<u64>, row: usize, tuple: Outgoing<u64>, outlet: &mut impl Outlet) {
        let (Packed { diff, row: ticket }, copy, rows) = tuple;
        self.tell(&mut stream.rows_out, row, (&diff, Some(ticket)), (copy, rows), outlet);
    }

    /// Tells the outlet that a tuple leaves, and its records.
    #[inline]
    fn tell(
        self,
        rows_out: &mut u64,
        row: usize,
        (diff, ticket): (&Diff, Option<u64>),
        (copy, rows): (Option<u32>, u32),
        outlet: &mut impl Outlet,
    ) {
        let (first, digits) = (*rows_out + 1, &mut itoa::Buffer::new());
        let id = if self.ids || self.logs { diff.id_text(digits) } else { b"" };
        *rows_out += u64::from(rows);
        outlet.leave(row, Leaving { ticket, rows, number: first, id, stream: diff.lane });
        if !self.logs {
            return;
        }
        let key = if self.machine.plan.logs_keys { diff.get(diff.key) } else { b"" };
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        for number in first..first + u64::from(rows.max(1)) {
            for entry in diff.entries.iter().chain(&copy) {
                let (number, before, after) =
                    ((rows > 0).then_some(number), diff.get(entry.before), diff.get(entry.after));
                outlet.record(row, Record { id, number, labels: entry.action, before, after, key });
            }
        }
    }
}

impl<O: Outlet> Tuples<'_, O> {
    /// `copy` is the action that made it a copy, and `rows` the count of rows that it gives.
    #[inline]
    fn leave(&mut self, part: &mut Part, tuple: &Tuple, copy: Option<u32>, rows: u32) {
        let (Part { stream, tickets }, row) = (part, tuple.row as usize);
        if self.push.machine.plan.sorts {
            stream.unsorted.push((self.wait(tickets, tuple), copy, rows));
        } else if self.settles_all || tuple.events(self.batch).next().is_some() {
            self.settle(tuple);
            self.push.tell(&mut stream.rows_out, row, (&self.differ.diff, None), (copy, rows), self.outlet);
        } else {
            let number = stream.rows_out + 1;
            stream.rows_out += u64::from(rows);
            self.outlet.leave(row, Leaving { ticket: None, rows, number, id: b"", stream: tuple.lane });
        }
    }

    fn wait(&mut self, tickets: &mut u64, tuple: &Tuple) -> Packed<u64> {
        self.settle(tuple);
        self.outlet.wait(tuple.row as usize, *tickets);
        *tickets += 1;
        Packed { diff: self.differ.diff.clone(), row: *tickets - 1 }
    }

    /// Finds what the rules did to a tuple, and tells the outlet its changes.
    fn settle(&mut self, tuple: &Tuple) {
        let (row, Self { push, chunk, batch, differ, outlet, misfit, .. }) = (tuple.row as usize, self);
        differ.settle(*chunk, batch, tuple);
        let change = |column, value: Value<'_>| outlet.change(row, column, value);
        if let Err(fault) = push.typed.changes((*chunk, row), &differ.diff, change) {
            misfit.get_or_insert_with(|| placed(fault, &push.machine.plan, (*chunk, batch), row));
        }
    }
}

fn text_of(chunk: &dyn Chunk, row: usize, column: usize) -> String {
    let mut text = Vec::new();
    chunk.cell(row, column, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn bad_row(plan: &Plan, chunk: &dyn Chunk, bad: BadRow) -> Fault {
    let cause = bad.column.map(|index| {
        let (column, text) = (&plan.columns[index], text_of(chunk, bad.row as usize, index));
        if chunk.is_null(bad.row as usize, index, column, text.as_bytes()) {
            format!("the id {} is null", quote(&column.name))
        } else {
            format!("{} does not fit the {} column {}", quote(&text), column.ty, quote(&column.name))
        }
    });
    Fault::new(cause.unwrap_or_else(|| chunk.malformation(bad)))
        .help("mend such rows upstream or change the `schema`; to go on past them, have bad rows passed or skipped")
}

/// A row on a cluster has no number, so it is named by what identifies it.
fn placed(fault: Fault, plan: &Plan, (chunk, batch): (&dyn Chunk, &Batch), row: usize) -> Fault {
    let cell = |&column: &usize| format!("{} {}", plan.columns[column].name, quote(&text_of(chunk, row, column)));
    let place = match plan.id {
        Some(id) => format!("the row with {}", plan.key.iter().chain([&id]).map(cell).collect::<Vec<_>>().join(", ")),
        None => format!("row {}", batch.positions[row]),
    };
    Fault { message: format!("{place}: {}", fault.message), ..fault }
}
