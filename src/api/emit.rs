//! Turns tuples that leave into rows and records, for callers that take them in memory.

use super::{Output, Record, Row};
use crate::compiler::plan::{Effect, Plan};
use crate::data::table::Value;
use crate::engine::pollute::{Entry, Packed, Piece};

/// What has left, in the order of the output.
pub struct Emitted<T> {
    /// The id, the stream and the payload of each.
    pub rows: Vec<(String, String, T)>,
    pub records: Vec<Record>,
}

impl<T> Default for Emitted<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), records: Vec::new() }
    }
}

impl From<Emitted<Vec<Value>>> for Output {
    fn from(Emitted { rows, records }: Emitted<Vec<Value>>) -> Self {
        Self { rows: rows.into_iter().map(|(id, stream, values)| Row { id, stream, values }).collect(), records }
    }
}

/// A tuple, the action that made it a copy, and its count of rows.
pub type Outgoing<T> = (Packed<T>, Option<u32>, u32);

pub fn emit<T: Clone>(plan: &Plan, leaving: Vec<Outgoing<T>>, rows_out: &mut u64) -> Emitted<T> {
    let mut output = Emitted::default();
    for (Packed { diff, row: payload }, copy, rows) in leaving {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let id = text(diff.id_text(&mut itoa::Buffer::new()));
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        for _ in 0..rows.max(1) {
            *rows_out += u64::from(rows > 0);
            for entry in diff.entries.iter().chain(&copy) {
                let action = &plan.actions[entry.action as usize];
                let [stream, rule, error, column] = plan.labels(action).unwrap_or_default().map(str::to_owned);
                let column = matches!(action.effect, Effect::Edit { .. }).then_some(column);
                let (row, before, after) =
                    ((rows > 0).then_some(*rows_out), text(diff.get(entry.before)), text(diff.get(entry.after)));
                let (id, key) = (id.clone(), plan.logs_keys.then(|| text(diff.get(diff.key))));
                output.records.push(Record { id, row, stream, rule, error, column, before, after, key });
            }
            let row = || (id.clone(), plan.lanes[diff.lane as usize].clone(), payload.clone());
            output.rows.extend((rows > 0).then(row));
        }
    }
    output
}
