//! Apache Kafka, through librdkafka: an address and settings come in, and a consumer or a producer goes out.

#[allow(unsafe_code)]
mod admin;
mod client;
mod closing;
mod consumer;
mod limits;
mod look_ahead;
mod producer;
mod sample;
mod settings;

pub use consumer::{Arrival, KafkaConsumer, envelope_of};
pub use producer::KafkaProducer;
pub use settings::Settings;
