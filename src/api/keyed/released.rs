//! Converts a part that the Python operator of the release 9cefa2c saved. It held the identity, and the waiting rows.

use std::cell::Cell;

use serde::{Deserialize, Serialize, Serializer};

use super::part::{Part, Stream, unusable};
use super::worker::Worker;
use crate::api::Error;
use crate::data::table::{Value, bits};
use crate::engine::restore;
use crate::io::format::arrow;

/// A tuple that waits, which the caller is to keep under its ticket.
#[derive(Clone, Deserialize)]
pub struct Waiting {
    pickle: Option<Vec<u8>>,
    changes: Vec<(usize, Value)>,
    #[serde(skip)]
    ticket: Cell<u64>,
}

/// As its ticket, so that the stream around it can be read back as one of today.
impl Serialize for Waiting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ticket().serialize(serializer)
    }
}

impl Waiting {
    pub fn ticket(&self) -> u64 {
        self.ticket.get()
    }

    /// Of a Python list with the clean row's values.
    pub fn pickle(&self) -> &[u8] {
        self.pickle.as_deref().unwrap_or_default()
    }

    pub fn changes(&self) -> impl ExactSizeIterator<Item = (usize, arrow::Value<'_>)> {
        self.changes.iter().map(|(column, value)| {
            let value = match *value {
                Value::Null => arrow::Value::Null,
                Value::Int(word) | Value::Time(word) => arrow::Value::Word(word),
                Value::Float(x) => arrow::Value::Word(bits(x)),
                Value::Bool(truth) => arrow::Value::Word(truth.into()),
                Value::Text(ref text) => arrow::Value::Bytes(text.as_bytes()),
            };
            (*column, value)
        })
    }
}

impl Worker {
    pub fn convert_released(&self, bytes: &[u8]) -> Result<(Part, Vec<Waiting>), Error> {
        let (identity, old): (_, Stream<Waiting>) = restore(bytes).map_err(unusable)?;
        self.identity.objection(&identity).map_or(Ok(()), |reason| Err(unusable(reason)))?;
        let mut waiting = Vec::new();
        for packed in old.state.router.waiting().chain(old.unsorted.iter().map(|(packed, ..)| packed)) {
            packed.row.ticket.set(waiting.len() as u64);
            waiting.push(packed.row.clone());
        }
        let stream = postcard::to_allocvec(&old).and_then(|bytes| postcard::from_bytes(&bytes));
        Ok((Part { stream: stream.expect("only the tuples differ"), tickets: waiting.len() as u64 }, waiting))
    }
}
