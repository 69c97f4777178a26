//! All that one part of the input carries from row to row.
//!
//! It is [saved](crate::engine::save) like any state. `python/tests/flink/` keeps a state of each format, which must go
//! on giving the same output.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::api::stream::Stream;
use crate::data::table::Value;
use crate::engine::{Identity, restore, save};

pub struct Part {
    pub(super) identity: Arc<Identity>,
    pub(super) stream: Stream<Payload>,
}

/// What a tuple carries on its way. Its fields belong to the format of saved state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Payload {
    /// The clean row as it was wrapped; none for the one in hand.
    pub packed: Option<Vec<u8>>,
    pub changes: Vec<(usize, Value)>,
}

impl Part {
    pub fn rows_out(&self) -> u64 {
        self.stream.rows_out
    }

    pub fn save(&self) -> Vec<u8> {
        save(&self.identity, &self.stream)
    }

    /// An error is a clause.
    pub(super) fn resume(identity: &Arc<Identity>, bytes: &[u8]) -> Result<Self, String> {
        let (saved, stream) = restore(bytes)?;
        identity.objection(&saved).map_or(Ok(Self { identity: identity.clone(), stream }), Err)
    }
}
