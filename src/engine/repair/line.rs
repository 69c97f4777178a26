//! Steps that work key by key, while the rows of all keys keep their order.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use super::{Row, Stage};

/// A step holds at least so many rows behind those of a quiet key before it gives up waiting for that key.
pub const PATIENCE: usize = 10_000;

/// A row's place in a line.
pub type Ticket = u64;

/// A row leaves once nothing holds it or any row before it.
#[derive(Default)]
pub struct Line {
    /// Each with the number of holds on it.
    rows: VecDeque<(Row, u32)>,
    first: Ticket,
}

/// A step's state for one key. It sees only rows that are kept.
pub trait Watch: Send {
    /// The row leaves after this call, unless it is held.
    fn take(&mut self, ticket: Ticket, line: &mut Line);

    /// Decides on all that it holds with what it has, and releases it. More rows may follow.
    fn settle(&mut self, _line: &mut Line) {}

    /// It holds nothing, and from here on must decide on each row by those before it.
    fn stop_looking_ahead(&mut self) {}
}

pub struct Keyed<W, F> {
    new_watch: F,
    watches: HashMap<u32, W>,
    line: Line,
    /// How many rows one key may need to hold.
    room: usize,
    looks_ahead: bool,
}

impl Line {
    pub fn hold(&mut self, ticket: Ticket) {
        self.rows[(ticket - self.first) as usize].1 += 1;
    }

    pub fn release(&mut self, ticket: Ticket) {
        self.rows[(ticket - self.first) as usize].1 -= 1;
    }

    fn join(&mut self, row: Row) -> Ticket {
        self.rows.push_back((row, 0));
        self.first + self.rows.len() as Ticket - 1
    }

    fn advance(&mut self, done: &mut Vec<Row>) {
        while let Some((row, _)) = self.rows.pop_front_if(|(_, holds)| *holds == 0) {
            self.first += 1;
            done.push(row);
        }
    }
}

impl Index<Ticket> for Line {
    type Output = Row;

    fn index(&self, ticket: Ticket) -> &Row {
        &self.rows[(ticket - self.first) as usize].0
    }
}

impl IndexMut<Ticket> for Line {
    fn index_mut(&mut self, ticket: Ticket) -> &mut Row {
        &mut self.rows[(ticket - self.first) as usize].0
    }
}

impl<W: Watch, F: FnMut() -> W + Send> Keyed<W, F> {
    pub fn new(room: usize, new_watch: F) -> Self {
        Self { new_watch, watches: HashMap::new(), line: Line::default(), room, looks_ahead: true }
    }

    fn settle_first(&mut self, done: &mut Vec<Row>) {
        let key = self.line[self.line.first].key;
        self.watches.get_mut(&key).expect("only a watch holds a row").settle(&mut self.line);
        assert_eq!(self.line.rows[0].1, 0, "a watch that has settled holds nothing");
        self.line.advance(done);
    }
}

impl<W: Watch, F: FnMut() -> W + Send> Stage for Keyed<W, F> {
    fn take(&mut self, rows: Vec<Row>, done: &mut Vec<Row>) {
        for row in rows {
            let (key, is_kept) = (row.key, row.is_kept());
            let ticket = self.line.join(row);
            if is_kept {
                let new_watch = || {
                    let mut watch = (self.new_watch)();
                    if !self.looks_ahead {
                        watch.stop_looking_ahead();
                    }
                    watch
                };
                self.watches.entry(key).or_insert_with(new_watch).take(ticket, &mut self.line);
            }
            self.line.advance(done);
            // Twice the need of keys that take turns leaves room for uneven ones, and for dropped rows among them.
            while self.line.rows.len() > self.room.saturating_mul(2 * self.watches.len()).max(PATIENCE) {
                self.settle_first(done);
            }
        }
    }

    fn finish(&mut self, done: &mut Vec<Row>) {
        while !self.line.rows.is_empty() {
            self.settle_first(done);
        }
    }

    fn stop_looking_ahead(&mut self) {
        self.looks_ahead = false;
        self.watches.values_mut().for_each(W::stop_looking_ahead);
    }
}
