//! A topic that is written.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU64};
use std::time::Duration;

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{Header, Message, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, DeliveryResult, Producer, ProducerContext};

use super::client::{self, Context, TIMEOUT, Topic};
use super::limits::Limits;
use super::settings::Role;
use super::{Settings, admin};
use crate::error::Fault;
use crate::io::connector::Address;
use crate::io::format::{Envelope, MessageSink};

/// Leaves the choice to the client, which goes by the key.
const ANY_PARTITION: i32 = -1;
/// The header with the timestamp that a message had, if the topic would not keep it with that.
const OLD_TIMESTAMP: &str = "pol.timestamp";
/// More than a batch and our headers add to a message, and more than each of its own headers takes beyond its text.
const BATCH_OVERHEAD: usize = 256;
const HEADER_OVERHEAD: usize = 10;
const UNREAD: i64 = i64::MIN;

pub struct KafkaProducer {
    plain: BaseProducer<Context<()>>,
    /// It takes over at the first message that is too large as it is. A topic's limit counts compressed bytes.
    compressing: OnceLock<BaseProducer<Context<()>>>,
    limits: Limits,
    pub topic: Topic,
    /// The name of the header that numbers the messages, if they get one.
    counter: Option<&'static str>,
    partition: AtomicI32,
    number: AtomicU64,
    /// The present in milliseconds, which is read once between two checks.
    now: AtomicI64,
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

fn connect(
    address: &Address,
    settings: &Settings,
    more: &[(&str, &str)],
) -> Result<(BaseProducer<Context<()>>, Topic), Fault> {
    let producer: BaseProducer<_> = settings
        .config(address, Role::Producer, more)
        .create_with_context(Context::new(address, settings, ()))
        .map_err(|error| client::refused_settings(settings, error))?;
    let topic = client::find(producer.client(), || producer.poll(Duration::from_millis(5)))?;
    Ok((producer, topic))
}

impl KafkaProducer {
    pub fn open(address: &Address, settings: &Settings, counter: Option<&'static str>) -> Result<Self, Fault> {
        let (plain, topic) = connect(address, settings, &[])?;
        let (compressing, limits) = (OnceLock::new(), Limits::new(admin::configuration(plain.client(), TIMEOUT)));
        let (partition, number, now) = (ANY_PARTITION.into(), 1.into(), UNREAD.into());
        Ok(Self { plain, compressing, limits, topic, counter, partition, number, now })
    }

    fn producer(&self) -> &BaseProducer<Context<()>> {
        self.compressing.get().unwrap_or(&self.plain)
    }

    pub fn address(&self) -> &Address {
        &self.plain.context().address
    }

    fn compress_if_needed(&self, envelope: &Envelope<'_>, value: Option<&[u8]>) -> Result<(), Fault> {
        let length = |bytes: Option<&[u8]>| bytes.map_or(0, <[u8]>::len);
        let headers = envelope.headers.iter().map(|&(name, value)| HEADER_OVERHEAD + name.len() + length(value));
        let size = BATCH_OVERHEAD + length(envelope.key) + length(value) + headers.sum::<usize>();
        let settings = &self.plain.context().settings;
        if size > self.limits.most_bytes && self.compressing.get().is_none() && !settings.has_compression() {
            // Or the messages of the two producers could pass each other.
            self.settle()?;
            let (producer, _) = connect(self.address(), settings, &[("compression.type", "zstd")])?;
            self.compressing.get_or_init(|| producer);
        }
        Ok(())
    }

    /// The present, if the topic would soon delete a message with this timestamp.
    fn renewed(&self, timestamp: Option<i64>) -> Option<i64> {
        let (timestamp, retention) = timestamp.zip(self.limits.retention)?;
        if self.now.load(Relaxed) == UNREAD {
            self.now.store(jiff::Timestamp::now().as_millisecond(), Relaxed);
        }
        let (now, is_first) = (self.now.load(Relaxed), !self.limits.has_renewed());
        let renews = self.limits.renews(timestamp, now);
        if renews && is_first {
            self.plain.context().warn(&format!(
                "retention.ms={retention} would delete messages as old as these, so they get the present as their \
                 timestamp, and their own in the header `{OLD_TIMESTAMP}`; a topic with retention.ms=-1 keeps their own"
            ));
        }
        renews.then_some(now)
    }

    /// Says where the next messages go, and the number of the first.
    pub fn aim(&self, partition: i32, number: u64) {
        self.partition.store(partition, Relaxed);
        self.number.store(number, Relaxed);
    }

    pub fn next_number(&self) -> u64 {
        self.number.load(Relaxed)
    }

    fn wait(&self) -> Result<(), Fault> {
        std::thread::sleep(Duration::from_millis(1));
        self.check()
    }
}

impl MessageSink for KafkaProducer {
    fn send(&self, envelope: &Envelope<'_>, value: Option<&[u8]>) -> Result<(), Fault> {
        self.compress_if_needed(envelope, value)?;
        let (digits, old_digits) = (&mut itoa::Buffer::new(), &mut itoa::Buffer::new());
        // Whether it is too old depends on its clean timestamp, and a rule's change is kept as a shift.
        let clean = envelope.clean_timestamp.or(envelope.timestamp);
        let shifted = |now: i64| Some(now.saturating_add(envelope.timestamp.filter(|&own| own > 0)? - clean?).max(1));
        let renewed =
            self.renewed(clean).and_then(|now| if clean == envelope.timestamp { Some(now) } else { shifted(now) });
        // An earlier run may have put a still older one there.
        let is_noted = || envelope.headers.iter().any(|(name, _)| *name == OLD_TIMESTAMP);
        let old = renewed.and(envelope.timestamp).filter(|_| !is_noted());
        let old = old.map(|timestamp| (OLD_TIMESTAMP, Some(old_digits.format(timestamp).as_bytes())));
        let number = self.number.fetch_add(1, Relaxed);
        let counter = self.counter.map(|name| (name, Some(digits.format(number).as_bytes())));
        let kept = envelope.headers.iter().copied().filter(|(name, _)| Some(*name) != self.counter);
        let headers = kept.chain(old).chain(counter).fold(None, |headers: Option<OwnedHeaders>, (key, value)| {
            let headers = headers.unwrap_or_else(|| OwnedHeaders::new_with_capacity(envelope.headers.len() + 1));
            Some(headers.insert(Header { key, value }))
        });
        let mut record = BaseRecord {
            topic: &self.address().topic,
            partition: Some(self.partition.load(Relaxed)),
            payload: value,
            key: envelope.key,
            timestamp: renewed.or(envelope.timestamp),
            headers,
            delivery_opaque: (),
        };
        let mut was_empty = false;
        loop {
            match self.producer().send(record) {
                Ok(()) => return Ok(()),
                // What does not fit into an empty queue never will.
                Err((KafkaError::MessageProduction(Code::QueueFull), returned)) if !was_empty => record = returned,
                Err((error, _)) => return Err(undelivered(self.producer().context(), &error, value)),
            }
            self.wait()?;
            was_empty = self.producer().in_flight_count() == 0;
        }
    }

    fn check(&self) -> Result<(), Fault> {
        self.now.store(UNREAD, Relaxed);
        self.producer().poll(Duration::ZERO);
        self.producer().context().check()
    }

    fn settle(&self) -> Result<(), Fault> {
        // The library's own wait goes in steps of 100 ms.
        while self.producer().flush(Duration::ZERO).is_err() {
            self.wait()?;
        }
        self.check()
    }
}
