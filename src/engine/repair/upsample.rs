//! `upsample`: adds the rows that a regular series lacks.
//!
//! An added row goes right before its key's next row, and has that row's position. It is written as a copy of it with
//! another time, and with nulls in all but the key.

use serde::{Deserialize, Serialize};

use super::keyed::ByKey;
use super::{Cell, Input, Note, Operation, Row, RowStatus, Setting};
use crate::compiler::program::recipe::Upsample;
use crate::data::table::{NULL, Word};
use crate::data::time::{DAY, Unit, Zone};

/// Rows are added in memory, so a step may add this many at once, and [`ROWS_PER_ROW`] more for each that it reads.
pub const MOST_AT_ONCE: usize = 500_000;
pub const ROWS_PER_ROW: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// Each key's latest time.
    latest: ByKey<Word>,
    /// The rows that were added, less [`ROWS_PER_ROW`] for each that has been read since.
    debt: usize,
}

pub struct Step<'a> {
    pub upsample: Upsample,
    /// Its columns are those of the key and the time.
    pub setting: Setting<'a>,
    pub zone: &'a Zone,
    pub is_newest_first: bool,
}

impl Step<'_> {
    pub fn run(&self, memory: &mut Memory, input: Input, done: &mut Vec<Row>) {
        let Input::Rows(rows) = input else { return };
        for mut row in rows {
            if row.is_kept() && row.time != NULL {
                self.add_before(&mut row, memory, done);
            } else if row.status == RowStatus::EndOfKey {
                memory.latest.remove(&row.key);
            }
            done.push(row);
        }
    }

    fn add_before(&self, row: &mut Row, Memory { latest, debt }: &mut Memory, done: &mut Vec<Row>) {
        let (Upsample { every, limit, .. }, step) = (self.upsample, self.setting.step);
        // Days keep their time of day when the clocks change.
        let by_calendar = every % DAY == 0;
        let now = if by_calendar { self.zone.wall(row.time) } else { row.time };
        let (latest, sign) = (latest.entry(row.key).or_insert(now), if self.is_newest_first { -1 } else { 1 });
        let (from, ahead) = (*latest, (now - *latest) * sign);
        // A row within half a step of a due time stands for it.
        let lacking = (ahead.unsigned_abs().saturating_sub(every as u64 / 2 + 1) / every as u64) as usize;
        *debt = debt.saturating_sub(ROWS_PER_ROW);
        if ahead < 0 && lacking <= limit {
            return row.note(step, Operation::Late);
        }
        *latest = now;
        if lacking > limit {
            row.notes.extend((ahead > 0).then_some(Note { step, operation: Operation::Unmended }));
        } else if lacking > 0 && !self.can_write_step(row) {
            row.note(step, Operation::StepTooFine);
        } else if *debt + lacking > MOST_AT_ONCE {
            row.note(step, Operation::TooManyAdded);
        } else {
            *debt += lacking;
            let times = (1..=lacking as Word).map(|count| from + sign * count * every);
            done.extend(times.map(|time| self.added(row, if by_calendar { self.zone.instant(time) } else { time })));
        }
    }

    fn can_write_step(&self, row: &Row) -> bool {
        let Upsample { time, every, .. } = self.upsample;
        self.setting.all_columns[time].time_unit(row.time, row.spelling(row.cell(time))) <= Unit::Micros(every)
    }

    fn added(&self, next: &Row, time: Word) -> Row {
        let Setting { step, columns, all_columns, .. } = self.setting;
        let mut cells: Vec<_> = all_columns.iter().map(|column| Cell::bare(column.ty.null())).collect();
        columns.iter().for_each(|&column| cells[column] = next.cell(column));
        cells[self.upsample.time] = Cell::bare(time);
        let notes = vec![Note { step, operation: Operation::Added }];
        Row {
            position: next.position,
            key: next.key,
            time,
            status: RowStatus::Kept,
            notes,
            cells,
            text: next.text.clone(),
        }
    }
}
