//! Turns tuples that leave into rows and records, for callers that take them in memory.

use super::{Output, Record, Row};
use crate::compiler::plan::{Effect, Plan};
use crate::data::table::Value;
use crate::engine::pollute::{Entry, Packed, Piece};

/// What has left, in the order of the output.
pub struct Left<T> {
    /// The id, the stream and the cargo of each.
    pub rows: Vec<(String, String, T)>,
    pub records: Vec<Record>,
}

impl<T> Default for Left<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), records: Vec::new() }
    }
}

impl From<Left<Vec<Value>>> for Output {
    fn from(Left { rows, records }: Left<Vec<Value>>) -> Self {
        Self { rows: rows.into_iter().map(|(id, stream, values)| Row { id, stream, values }).collect(), records }
    }
}

/// A tuple, the action that made it a copy, and its count of rows.
pub type Leaving<T> = (Packed<T>, Option<u32>, u32);

pub fn emit<T: Clone>(plan: &Plan, leaving: Vec<Leaving<T>>, rows_out: &mut u64) -> Left<T> {
    let mut output = Left::default();
    for (Packed { account, row: cargo }, copy, rows) in leaving {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let id = text(account.id_text(&mut itoa::Buffer::new()));
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        for _ in 0..rows.max(1) {
            *rows_out += u64::from(rows > 0);
            for entry in account.entries.iter().chain(&copy) {
                let action = &plan.actions[entry.action as usize];
                let [stream, rule, error, column] = plan.labels(action).unwrap_or_default().map(str::to_owned);
                let column = matches!(action.effect, Effect::Edit { .. }).then_some(column);
                let (row, before, after) =
                    ((rows > 0).then_some(*rows_out), text(account.get(entry.before)), text(account.get(entry.after)));
                let (id, key) = (id.clone(), plan.logs_keys.then(|| text(account.get(account.key))));
                output.records.push(Record { id, row, stream, rule, error, column, before, after, key });
            }
            let row = || (id.clone(), plan.lanes[account.lane as usize].clone(), cargo.clone());
            output.rows.extend((rows > 0).then(row));
        }
    }
    output
}
