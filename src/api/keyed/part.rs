//! All that one part of the input carries from row to row.
//!
//! The fields of these types, in their order, belong to the format of saved state.

use serde::{Deserialize, Serialize};

use crate::api::Error;
use crate::api::emit::Outgoing;
use crate::data::table::Word;
use crate::engine::{restore_part, save_part};
use crate::error::Fault;
use crate::pipeline::PolluteState;

#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    /// A tuple that waits is known by its ticket.
    pub(super) stream: Stream<u64>,
    pub(super) tickets: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stream<T> {
    pub state: PolluteState<T>,
    /// With `order by time`, all that has left the router.
    pub unsorted: Vec<Outgoing<T>>,
    pub rows_in: Word,
    pub rows_out: u64,
}

impl Part {
    pub fn save(&self) -> Vec<u8> {
        save_part(self)
    }

    /// It is of use only to a worker that [accepts](super::Worker::accept) the identity of the one that saved it.
    pub fn resume(bytes: &[u8]) -> Result<Self, Error> {
        restore_part(bytes).map_err(unusable)
    }
}

pub(super) fn unusable(reason: String) -> Error {
    let help = "restore the job that saved it, or start without that checkpoint or savepoint";
    Fault::new(format!("the saved state cannot be used: {reason}")).help(help).into()
}
