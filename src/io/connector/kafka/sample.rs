//! The messages from which a topic's columns are learnt.

use std::ops::Range;
use std::time::{Duration, Instant};

use rdkafka::Message;

use super::{Arrival, KafkaConsumer};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::format::{SAMPLE_BYTES, SAMPLE_ROWS};

/// How long a young topic is given to fill its sample.
const GRACE: Duration = Duration::from_secs(1);

/// A message's partition and offset, and its value.
type Sampled = ((i32, i64), Vec<u8>);

#[derive(Default)]
struct Share {
    messages: Vec<Sampled>,
    bytes: usize,
    is_caught_up: bool,
}

impl KafkaConsumer {
    /// An equal share of each partition from its start on, or its last messages if too few follow. The order in which
    /// the partitions arrive makes no difference. Unless it `waits` for a first row, the sample may be empty.
    pub fn sample(&self, extents: &[Range<i64>], starts: &[i64], waits: bool) -> Result<Vec<Sampled>, Fault> {
        let (most, most_bytes) = (SAMPLE_ROWS.div_ceil(extents.len()), SAMPLE_BYTES / extents.len());
        let is_full = |share: &Share| share.messages.len() == most || share.bytes > most_bytes;
        let first = |(extent, &start): (&Range<i64>, &i64)| start.min(extent.end - most as i64).max(extent.start);
        self.assign((0..).zip(extents.iter().zip(starts).map(first)))?;

        let mut shares: Vec<_> =
            extents.iter().map(|extent| Share { is_caught_up: extent.is_empty(), ..Share::default() }).collect();
        let mut first_row: Option<Instant> = None;
        while !is_interrupted() {
            let may_end = !waits || first_row.is_some_and(|time| time.elapsed() > GRACE);
            if shares.iter().all(|share| is_full(share) || (may_end && share.is_caught_up)) {
                break;
            }
            if first_row.is_none() && waits {
                // The first row may come in a partition that is yet to be added.
                let gained = self.refresh(shares.len())?;
                shares.extend(gained.iter().map(|_| Share::default()));
            }
            match self.next(Duration::from_millis(50))? {
                Arrival::Message(message) => {
                    let partition = message.partition() as usize;
                    let (share, row) = (&mut shares[partition], message.payload().unwrap_or_default());
                    share.is_caught_up |=
                        extents.get(partition).is_none_or(|extent| message.offset() + 1 >= extent.end);
                    if !is_full(share) && !row.trim_ascii().is_empty() {
                        first_row.get_or_insert_with(Instant::now);
                        share.bytes += row.len();
                        share.messages.push(((message.partition(), message.offset()), row.to_vec()));
                    }
                }
                Arrival::CaughtUp(partition) => shares[partition as usize].is_caught_up = true,
                Arrival::Revoked(_) | Arrival::Nothing => {}
            }
        }
        self.unassign()?;
        Ok(shares.into_iter().flat_map(|share| share.messages).collect())
    }
}
