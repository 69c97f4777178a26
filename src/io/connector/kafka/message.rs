//! What the client's messages hold.

use rdkafka::message::{Headers, Message};

use crate::io::bytes::unless_panicking;
use crate::io::format::Envelope;

/// Also tells whether it is whole. The client cannot give a header whose name is not UTF-8.
pub fn envelope_of(message: &impl Message) -> (Envelope<'_>, bool) {
    let (mut headers, mut is_whole) = (Vec::new(), true);
    for (all, index) in message.headers().into_iter().flat_map(|all| (0..all.count()).map(move |at| (all, at))) {
        let header = unless_panicking(|| all.get(index));
        is_whole &= header.is_some();
        headers.extend(header.map(|header| (header.key, header.value)));
    }
    (
        Envelope { timestamp: message.timestamp().to_millis(), key: message.key(), headers, ..Envelope::default() },
        is_whole,
    )
}
