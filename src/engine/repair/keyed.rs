//! Steps that work key by key, while the rows of all keys keep their order.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::clock::{Clocks, Timing, Windowing};
use super::{Input, Row, RowStatus};

/// A step holds at least so many rows behind those of a quiet key before it gives up waiting for that key.
pub const IDLE_ROWS: usize = 10_000;

/// A row's place in a queue.
pub type Place = u64;

/// A step's state for each key.
pub type ByKey<S> = foldhash::HashMap<u32, S>;

/// The rows that are with a step. One leaves once nothing holds it or any row before it.
#[derive(Default, Serialize, Deserialize)]
pub struct Queue {
    /// Each with the number of holds on it.
    rows: VecDeque<(Row, u32)>,
    first: Place,
    has_stopped_looking_ahead: bool,
    /// Lent by the pass for each call, if its window is one of time.
    #[serde(skip)]
    pub clocks: Option<Box<(Clocks, Timing)>>,
}

/// It sees only rows that are kept, each with the state of its key.
pub trait KeyedStep {
    type State;

    fn start(&self) -> Self::State;

    /// How many rows one key may need to hold.
    fn room(&self) -> usize {
        0
    }

    /// The row leaves after this call, unless it is held.
    fn process(&self, state: &mut Self::State, place: Place, queue: &mut Queue);

    /// Decides on all that the key holds with what it has, and releases it. More rows may follow.
    fn flush(&self, _state: &mut Self::State, _queue: &mut Queue) {}

    fn windowing(&self) -> Windowing {
        Windowing::None
    }

    /// A window of time has moved on, and holds only so many of the key's last rows.
    fn keep_last(&self, _state: &mut Self::State, _rows: usize, _queue: &mut Queue) {}

    /// The key holds nothing, and from here on each of its rows is decided by those before it.
    fn stop_looking_ahead(&self, _state: &mut Self::State) {}
}

impl Queue {
    pub fn hold(&mut self, place: Place) {
        self.rows[(place - self.first) as usize].1 += 1;
    }

    pub fn release(&mut self, place: Place) {
        self.rows[(place - self.first) as usize].1 -= 1;
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().map(|(row, _)| row)
    }

    /// Runs a step, and adds to `done` the rows that need not wait any more.
    pub fn run<K: KeyedStep>(&mut self, step: &K, states: &mut ByKey<K::State>, input: Input, done: &mut Vec<Row>) {
        match input {
            Input::Rows(rows) => match self.clocks.take_if(|_| step.windowing() != Windowing::None) {
                None => rows.into_iter().for_each(|row| self.process(step, states, row, done)),
                Some(mut clocks) => {
                    rows.into_iter().for_each(|row| self.process_in_time(step, states, &mut clocks, row, done));
                    self.clocks = Some(clocks);
                }
            },
            Input::End => self.flush_down_to(0, step, states, done),
            Input::Silence => self.flush_down_to(self.rows.len().saturating_sub(1), step, states, done),
            Input::StopLookingAhead => {
                self.has_stopped_looking_ahead = true;
                states.values_mut().for_each(|state| step.stop_looking_ahead(state));
            }
        }
    }

    fn process<K: KeyedStep>(&mut self, step: &K, states: &mut ByKey<K::State>, row: Row, done: &mut Vec<Row>) {
        let (key, is_kept, ends_key) = (row.key, row.is_kept(), row.status == RowStatus::EndOfKey);
        let place = self.first + self.rows.len() as Place;
        self.rows.push_back((row, 0));
        if is_kept {
            let start = || {
                let mut state = step.start();
                if self.has_stopped_looking_ahead {
                    step.stop_looking_ahead(&mut state);
                }
                state
            };
            step.process(states.entry(key).or_insert_with(start), place, self);
        } else if ends_key && let Some(mut state) = states.remove(&key) {
            step.flush(&mut state, self);
        }
        self.advance(done);
        // Twice the need of keys that take turns leaves room for uneven ones, and for dropped rows among them.
        self.flush_down_to(step.room().saturating_mul(2 * states.len()).max(IDLE_ROWS), step, states, done);
    }

    fn process_in_time<K: KeyedStep>(
        &mut self,
        step: &K,
        states: &mut ByKey<K::State>,
        (clocks, timing): &mut (Clocks, Timing),
        row: Row,
        done: &mut Vec<Row>,
    ) {
        let (key, time, status, windowing) = (row.key, row.time, row.status, step.windowing());
        let place = self.first + self.rows.len() as Place;
        self.rows.push_back((row, 0));
        if status == RowStatus::Kept {
            let state = states.entry(key).or_insert_with(|| step.start());
            let staying = clocks.advance(key, time, timing, windowing);
            if let Some(rows) = staying {
                if windowing == Windowing::Fixed {
                    step.flush(state, self);
                }
                step.keep_last(state, rows, self);
            }
            step.process(state, place, self);
            if staying.is_some() && windowing == Windowing::Leading {
                step.flush(state, self);
            }
            if self[place].is_kept() {
                clocks.add(key);
            }
        } else if status == RowStatus::EndOfKey
            && let Some(mut state) = states.remove(&key)
        {
            step.flush(&mut state, self);
            clocks.remove(key);
        }
        self.advance(done);
        self.flush_down_to(clocks.most_rows.saturating_mul(2 * states.len()).max(IDLE_ROWS), step, states, done);
    }

    #[inline]
    fn flush_down_to<K: KeyedStep>(
        &mut self,
        most: usize,
        step: &K,
        states: &mut ByKey<K::State>,
        done: &mut Vec<Row>,
    ) {
        while self.rows.len() > most {
            let state = states.get_mut(&self[self.first].key).expect("only a key with a state holds a row");
            step.flush(state, self);
            assert_eq!(self.rows[0].1, 0, "a key that is flushed holds nothing");
            self.advance(done);
        }
    }

    fn advance(&mut self, done: &mut Vec<Row>) {
        while let Some((row, _)) = self.rows.pop_front_if(|(_, holds)| *holds == 0) {
            self.first += 1;
            done.push(row);
        }
    }
}

impl Index<Place> for Queue {
    type Output = Row;

    fn index(&self, place: Place) -> &Row {
        &self.rows[(place - self.first) as usize].0
    }
}

impl IndexMut<Place> for Queue {
    fn index_mut(&mut self, place: Place) -> &mut Row {
        &mut self.rows[(place - self.first) as usize].0
    }
}
