//! A topic that is written.

use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{Header, Message, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, DeliveryResult, Producer, ProducerContext};

use super::client::{self, Context, Topic};
use super::settings::Role;
use super::{Address, Envelope, Settings};
use crate::fault::Fault;

/// Leaves the choice to the client, which goes by the key.
const ANY_PARTITION: i32 = -1;

pub struct Outbox {
    producer: BaseProducer<Context<()>>,
    pub topic: Topic,
    /// The name of the header that numbers the messages, if they get one.
    counter: Option<&'static str>,
    partition: AtomicI32,
    number: AtomicU64,
}

impl ProducerContext for Context<()> {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, message)) = result {
            self.fail(undelivered(self, error, message.payload()));
        }
    }
}

fn undelivered(context: &Context<()>, error: &KafkaError, value: Option<&[u8]>) -> Fault {
    match error.rdkafka_error_code() {
        Some(Code::MessageSizeTooLarge | Code::QueueFull) => context
            .cannot("write", &format!("a message of {} bytes is too large", value.map_or(0, <[u8]>::len)))
            .help("raise the topic's max.message.bytes or, for many small ones in a batch, lower --kafka batch.size=…"),
        Some(Code::MessageTimedOut) => context
            .cannot("write", "no broker acknowledged a message in time")
            .help("to wait longer, raise --kafka message.timeout.ms=…"),
        _ => context.fault("write", error),
    }
}

impl Outbox {
    pub fn open(address: &Address, settings: &Settings, counter: Option<&'static str>) -> Result<Self, Fault> {
        let producer: BaseProducer<_> = settings
            .config(address, Role::Producer, &[])
            .create_with_context(Context::new(address, settings, ()))
            .map_err(|error| client::refused_settings(settings, error))?;
        let topic = client::find(producer.client(), || producer.poll(Duration::from_millis(5)))?;
        Ok(Self { producer, topic, counter, partition: ANY_PARTITION.into(), number: 1.into() })
    }

    pub fn address(&self) -> &Address {
        &self.producer.context().address
    }

    /// Says where the next messages go, and the number of the first.
    pub fn aim(&self, partition: i32, number: u64) {
        self.partition.store(partition, Relaxed);
        self.number.store(number, Relaxed);
    }

    pub fn next_number(&self) -> u64 {
        self.number.load(Relaxed)
    }

    /// Queues a message, and waits while the queue is full. No value makes a tombstone.
    pub fn send(&self, envelope: &Envelope<'_>, value: Option<&[u8]>) -> Result<(), Fault> {
        let digits = &mut itoa::Buffer::new();
        let number = self.number.fetch_add(1, Relaxed);
        let counter = self.counter.map(|name| (name, Some(digits.format(number).as_bytes())));
        let kept = envelope.headers.iter().copied().filter(|(name, _)| Some(*name) != self.counter);
        let headers = kept.chain(counter).fold(None, |headers: Option<OwnedHeaders>, (key, value)| {
            let headers = headers.unwrap_or_else(|| OwnedHeaders::new_with_capacity(envelope.headers.len() + 1));
            Some(headers.insert(Header { key, value }))
        });
        let mut record = BaseRecord {
            topic: &self.address().topic,
            partition: Some(self.partition.load(Relaxed)),
            payload: value,
            key: envelope.key,
            timestamp: envelope.timestamp,
            headers,
            delivery_opaque: (),
        };
        let mut was_empty = false;
        loop {
            match self.producer.send(record) {
                Ok(()) => return Ok(()),
                // What does not fit into an empty queue never will.
                Err((KafkaError::MessageProduction(Code::QueueFull), returned)) if !was_empty => record = returned,
                Err((error, _)) => return Err(undelivered(self.producer.context(), &error, value)),
            }
            self.wait()?;
            was_empty = self.producer.in_flight_count() == 0;
        }
    }

    /// Fails if a message could not be delivered.
    pub fn check(&self) -> Result<(), Fault> {
        self.producer.poll(Duration::ZERO);
        self.producer.context().check()
    }

    /// Waits until all that was sent is acknowledged.
    pub fn settle(&self) -> Result<(), Fault> {
        // The library's own wait goes in steps of 100 ms.
        while self.producer.flush(Duration::ZERO).is_err() {
            self.wait()?;
        }
        self.check()
    }

    fn wait(&self) -> Result<(), Fault> {
        std::thread::sleep(Duration::from_millis(1));
        self.check()
    }
}
