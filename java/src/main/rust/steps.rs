//! Writes what a worker tells its outlet as steps for Java to take. Each starts with its kind and the row in hand.

use polc::embed::keyed::{Cell, Leaving, Outlet, Record};

use crate::wire::Writer;

const END: u8 = 0;
/// The row leaves once, and ids are not wanted. Most steps are this.
const PASS: u8 = 1;
const CHANGE: u8 = 2;
const WAIT: u8 = 3;
const LEAVE: u8 = 4;
const RELEASE: u8 = 5;
const RECORD: u8 = 6;

pub struct Steps<'a> {
    pub answer: &'a mut Writer,
    pub detail: Detail,
}

#[derive(Clone, Copy)]
pub struct Detail {
    pub ids: bool,
    /// Whether records have their key. In Flink, the part's name stands for it.
    pub keys: bool,
}

impl Steps<'_> {
    pub fn end(self, bad_rows: usize) {
        self.answer.byte(END).index(bad_rows);
    }
}

impl Outlet for Steps<'_> {
    #[inline]
    fn change(&mut self, row: usize, column: usize, value: Cell<'_>) {
        self.answer.byte(CHANGE).index(row).index(column).cell(value);
    }

    fn wait(&mut self, row: usize, ticket: u64) {
        self.answer.byte(WAIT).index(row).word(ticket);
    }

    #[inline]
    fn leave(&mut self, row: usize, Leaving { ticket, rows, number, id, stream }: Leaving<'_>) {
        match ticket {
            None if rows == 1 && !self.detail.ids => self.answer.byte(PASS).index(row),
            None => self.answer.byte(LEAVE).index(row).index(rows as usize),
            Some(ticket) => self.answer.byte(RELEASE).index(row).word(ticket).index(rows as usize),
        };
        if self.detail.ids {
            self.answer.bytes(id).word(number).index(stream as usize);
        }
    }

    #[inline]
    fn record(&mut self, row: usize, Record { id, number, labels, before, after, key }: Record<'_>) {
        self.answer.byte(RECORD).index(row).bytes(id).word(number.unwrap_or(0));
        self.answer.index(labels as usize).bytes(before).bytes(after).bytes(if self.detail.keys { key } else { b"" });
    }
}
