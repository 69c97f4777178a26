//! Turns what leaves the router into the bytes of every output.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::episodes::Sighting;
use super::log::Log;
use super::outputs::{Outputs, Portions, Writers};
use super::pipeline::Halt;
use super::shortcut::{Destination, Shortcut};
use crate::engine::{Account, Batch, Departure, Ledger, Tuple, Whereabouts};
use crate::fault::Fault;
use crate::io::{Chunk, Writer, end_line};
use crate::plan::Plan;

/// Copies and a long flush can make any amount of output from one chunk, so it is written out at this size.
const MOST_BYTES: usize = 2 << 20;

/// A tuple that has outlived its batch.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    account: Account,
    /// What the writer packed; nothing if it is dropped.
    row: Vec<u8>,
}

/// What waits to be sorted.
#[derive(Serialize, Deserialize)]
struct Sorted {
    parcel: Parcel,
    copy: Option<u32>,
    rows: u32,
}

type Flush<'a> = &'a mut dyn FnMut(&mut Portions) -> Result<(), Halt>;

pub struct Renderer<'a, C> {
    plan: &'a Plan,
    writers: &'a Writers<C>,
    data: Box<dyn Writer<C>>,
    clean: Option<Box<dyn Writer<C>>>,
    line_end: &'static [u8],
    ledger: Ledger<'a>,
    shortcut: Option<Shortcut<'a>>,
    portions: Portions,
    /// Whether the rows go to the sorter, and not yet to the outputs.
    sorts: bool,
    pub next_row: u64,
    /// The count of records for each rule.
    pub counts: Vec<u64>,
    pub trailer: Vec<u8>,
}

impl<'a, C: Chunk> Renderer<'a, C> {
    pub fn new(plan: &'a Plan, writers: &'a Writers<C>) -> Self {
        Self {
            plan,
            writers,
            data: writers.data.fork(),
            clean: writers.clean.as_ref().map(|clean| clean.fork()),
            line_end: writers.data.line_end(),
            ledger: Ledger::new(plan, writers.adapt.as_deref().map(|adapt| adapt as _)),
            shortcut: Shortcut::new(plan, &*writers.data)
                .filter(|_| !plan.sorts && !writers.has_mask && writers.log.as_ref().is_none_or(Log::is_csv)),
            portions: Portions::default(),
            sorts: plan.sorts,
            next_row: 1,
            counts: vec![0; plan.rules.len()],
            trailer: Vec::new(),
        }
    }

    pub fn pack(&mut self, chunk: &C, batch: &Batch, tuple: &Tuple) -> Parcel {
        self.ledger.settle(chunk, batch, tuple);
        let mut row = Vec::new();
        self.data.pack(chunk, tuple.row as usize, &mut self.ledger.account, &mut row);
        Parcel { account: self.ledger.account.clone(), row }
    }

    /// Renders the chunk for `--clean`.
    pub fn clean_copy(&mut self, chunk: &C, batch: &Batch, with_bad_rows: bool) {
        let Some(clean) = &mut self.clean else { return };
        let rows = if with_bad_rows { Vec::from([0..batch.rows()]) } else { batch.good_rows() };
        for row in rows.into_iter().flatten() {
            self.ledger.settle(chunk, batch, &Tuple::whole(row as u32, 0..0));
            clean.row(chunk, row, &mut self.ledger.account, &mut self.portions.clean.bytes);
        }
    }

    pub fn render(
        &mut self,
        chunk: &C,
        batch: &Batch,
        departures: impl Iterator<Item = Departure<Parcel>>,
        flush: Flush<'_>,
    ) -> Result<(), Halt> {
        for departure in departures {
            match departure {
                Departure::Rows { rows, events } => self.rows(chunk, batch, rows, events),
                Departure::Bad(row) => self.tuple(chunk, batch, &Tuple::whole(row, 0..0), None, true),
                Departure::Filler(bytes) if self.sorts => self.portions.fillers.extend(bytes),
                Departure::Filler(bytes) if self.data.keeps_fillers() => self.next_line(chunk).extend(bytes),
                Departure::Filler(_) => {}
                Departure::Tuple { whereabouts: Whereabouts::InBatch(tuple), copy, rows: rows @ 0..=1 } => {
                    if rows == 0 || copy.is_some() || !self.takes_shortcut(chunk, batch, &tuple) {
                        self.tuple(chunk, batch, &tuple, copy, rows == 1);
                    }
                }
                Departure::Tuple { whereabouts, copy, rows } => {
                    let parcel = match whereabouts {
                        Whereabouts::InBatch(tuple) => self.pack(chunk, batch, &tuple),
                        Whereabouts::Packed(parcel) => *parcel,
                    };
                    self.parcel(chunk, Sorted { parcel, copy, rows }, flush)?;
                }
            }
        }
        self.flush(chunk, flush)
    }

    /// Renders what is left at the end of the input, and then all that waits to be sorted.
    pub fn finish(
        &mut self,
        departures: Vec<Departure<Parcel>>,
        outputs: &mut Outputs,
        trailer: Vec<u8>,
    ) -> Result<(), Fault> {
        let (chunk, batch) = (C::default(), Batch::default());
        let as_fault = |halt| match halt {
            Halt::Fault(fault) => fault,
            Halt::Cancelled => unreachable!("no other thread is left"),
        };
        self.render(&chunk, &batch, departures.into_iter(), &mut |portions| Ok(outputs.write(portions)?))
            .map_err(as_fault)?;
        let (sorter, fillers) = outputs.take_unsorted();
        if self.data.keeps_fillers() {
            self.trailer = [fillers, trailer].concat();
        }
        (self.sorts, self.next_row) = (false, 1);
        let flush: Flush<'_> = &mut |portions| Ok(outputs.write(portions)?);
        sorter.drain(|_, bytes| {
            let sorted =
                postcard::from_bytes(bytes).map_err(|_| Fault::new("the temporary file of the sort is damaged"))?;
            self.parcel(&chunk, sorted, flush).map_err(as_fault)
        })?;
        self.flush(&chunk, flush).map_err(as_fault)
    }

    fn flush(&mut self, chunk: &C, flush: Flush<'_>) -> Result<(), Halt> {
        self.shortcut.iter_mut().for_each(|shortcut| shortcut.flush(chunk, &mut self.portions.data.bytes));
        self.data.seal(chunk, &mut self.portions.data)?;
        self.clean.iter_mut().try_for_each(|clean| clean.seal(chunk, &mut self.portions.clean))?;
        flush(&mut self.portions)
    }

    #[inline(never)]
    fn rows(&mut self, chunk: &C, batch: &Batch, rows: Range<u32>, events: Range<u32>) {
        let (mut row, mut event) = (rows.start as usize, events.start as usize);
        let all_events = &batch.events[..events.end as usize];
        while row < rows.end as usize {
            if let Some((shortcut, mut to)) = self.shortcut() {
                // Rows go the short way until one cannot.
                let (first_row, mut next_row) = (row, *to.next_row);
                loop {
                    let next_hit = all_events.get(event).map_or(rows.end, |event| event.row) as usize;
                    let count = all_events[event..].iter().take_while(|event| event.row as usize == next_hit).count();
                    if row < next_hit {
                        shortcut.pass(chunk, row..next_hit, to.data);
                    }
                    (next_row, row) = (next_row + (next_hit - row) as u64, next_hit);
                    if count == 0
                        || !shortcut.take(chunk, batch, (row, next_row), all_events[event..][..count].iter(), &mut to)
                    {
                        break;
                    }
                    (row, next_row, event) = (row + 1, next_row + 1, event + count);
                }
                *to.next_row += (row - first_row) as u64;
            }
            if let Some(tuple) = Tuple::of_rows(batch, row as u32..rows.end, event as u32..events.end).next() {
                (row, event) = (row + 1, tuple.shared.end as usize);
                self.tuple(chunk, batch, &tuple, None, true);
            }
        }
    }

    #[inline(always)]
    fn shortcut(&mut self) -> Option<(&mut Shortcut<'a>, Destination<'_>)> {
        let log = self.writers.log.as_ref().map(|log| (log, &mut self.portions.log.bytes));
        let to = Destination {
            data: &mut self.portions.data.bytes,
            log,
            counts: &mut self.counts,
            next_row: &mut self.next_row,
        };
        Some((self.shortcut.as_mut()?, to))
    }

    /// Whether the tuple, which leaves once, could go the short way.
    #[inline]
    fn takes_shortcut(&mut self, chunk: &C, batch: &Batch, tuple: &Tuple) -> bool {
        let Some((shortcut, mut to)) = self.shortcut() else { return false };
        let taken = shortcut.take(chunk, batch, (tuple.row as usize, *to.next_row), tuple.events(batch), &mut to);
        *to.next_row += u64::from(taken);
        taken
    }

    /// The output's bytes, ready for the next line.
    #[inline]
    fn next_line(&mut self, chunk: &C) -> &mut Vec<u8> {
        let bytes = &mut self.portions.data.bytes;
        self.shortcut.iter_mut().for_each(|shortcut| shortcut.flush(chunk, bytes));
        end_line(bytes, self.line_end);
        bytes
    }

    #[inline]
    fn tuple(&mut self, chunk: &C, batch: &Batch, tuple: &Tuple, copy: Option<u32>, is_row: bool) {
        if self.sorts {
            let parcel = self.pack(chunk, batch, tuple);
            return self.set_aside(&Sorted { parcel, copy, rows: is_row.into() });
        }
        self.ledger.settle(chunk, batch, tuple);
        if is_row {
            self.next_line(chunk);
            self.data.row(chunk, tuple.row as usize, &mut self.ledger.account, &mut self.portions.data.bytes);
        }
        self.ground_truth(copy, is_row);
    }

    fn parcel(&mut self, chunk: &C, sorted: Sorted, flush: Flush<'_>) -> Result<(), Halt> {
        if self.sorts {
            self.set_aside(&sorted);
            return Ok(());
        }
        let Sorted { parcel, copy, rows } = sorted;
        self.ledger.account = parcel.account;
        if rows == 0 {
            self.ground_truth(copy, false);
        }
        for _ in 0..rows {
            self.next_line(chunk).extend_from_slice(&parcel.row);
            self.ground_truth(copy, true);
            if self.portions.data.bytes.len() + self.portions.log.bytes.len() > MOST_BYTES {
                self.flush(chunk, flush)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_aside(&mut self, sorted: &Sorted) {
        let (key, bytes) = (sorted.parcel.account.sort_order(), &mut self.portions.unsorted);
        *bytes = postcard::to_extend(sorted, std::mem::take(bytes)).expect("writing to memory cannot fail");
        self.portions.sort_keys.push((key, bytes.len()));
    }

    /// Adds the account in hand to the log, the mask and the episodes.
    #[inline]
    fn ground_truth(&mut self, copy: Option<u32>, is_row: bool) {
        let (account, row) = (&self.ledger.account, is_row.then_some(self.next_row));
        self.next_row += u64::from(is_row);
        let has_records = !account.entries.is_empty() || copy.is_some();
        if has_records {
            for action in account.entries.iter().map(|entry| entry.action).chain(copy) {
                self.counts[self.plan.actions[action as usize].subject] += 1;
            }
            self.writers.log.iter().for_each(|log| log.write(account, row, copy, &mut self.portions.log.bytes));
        }
        if self.writers.has_mask && is_row {
            write_mask(account, self.plan.columns.len(), has_records, &mut self.portions.mask.bytes);
        }
        if !account.episodes.is_empty() {
            self.portions.sightings.extend(Sighting::all_of(account, row));
        }
    }
}

fn write_mask(account: &Account, columns: usize, has_records: bool, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(std::iter::repeat_n(*b"0,", columns).flatten());
    let cut_off = account.cut_from.map_or(0..0, |first| first..columns);
    account.cells.iter().map(|cell| cell.column).chain(cut_off).for_each(|column| out[start + 2 * column] = b'1');
    out.extend_from_slice(if has_records { b"1\n" } else { b"0\n" });
}
