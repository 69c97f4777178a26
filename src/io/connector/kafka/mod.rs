//! Apache Kafka, through librdkafka: an address and settings come in, and a consumer or a producer goes out.

#[allow(unsafe_code)]
mod admin;
mod client;
mod closing;
mod inbox;
mod limits;
mod message;
mod outbox;
mod sample;
mod settings;

pub use inbox::{Arrival, Inbox};
pub use message::envelope_of;
pub use outbox::Outbox;
pub use settings::Settings;
