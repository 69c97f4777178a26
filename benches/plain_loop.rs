//! Copies one topic to another with nothing in between: `plain_loop BROKER FROM TO [LOG RECORDS]`. It has pol's client,
//! with the same settings, and keeps partitions, keys, headers and timestamps as pol does. Along the way, it can send so
//! many messages of a record's size to a third topic.
//!
//! `plain_loop BROKER count TOPIC…` prints how many messages some topics have ever had.

use std::error::Error;
use std::time::Duration;

use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

const RECORD: &[u8] = br#"{"id":10000000123456,"row":10000000123456,"stream":"","rule":"unit","error":"scale","column":"PRES","before":"1024.5","after":"102.45"}"#;
const TIMEOUT: Duration = Duration::from_secs(60);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, broker, from, to, rest @ ..] = &arguments[..] else {
        eprintln!("`python3 benches/run.py kafka` runs this");
        return Ok(());
    };
    let consumer: BaseConsumer = ClientConfig::new()
        .set("bootstrap.servers", broker)
        .set("group.id", "plain")
        .set("enable.auto.commit", "false")
        .set("enable.auto.offset.store", "false")
        .set("fetch.queue.backoff.ms", "10")
        .set("fetch.wait.max.ms", "100")
        .create()?;
    if from == "count" {
        let mut count = 0;
        for topic in &arguments[3..] {
            for partition in consumer.fetch_metadata(Some(topic), TIMEOUT)?.topics()[0].partitions() {
                count += consumer.fetch_watermarks(topic, partition.id(), TIMEOUT)?.1;
            }
        }
        println!("{count}");
        return Ok(());
    }
    let mut settings = ClientConfig::new();
    settings
        .set("bootstrap.servers", broker)
        .set("enable.idempotence", "true")
        .set("delivery.report.only.error", "true");
    let producer: BaseProducer = settings.create()?;
    let log = match rest {
        [topic, records] => Some((settings.create::<BaseProducer>()?, topic, records.parse::<i64>()?)),
        _ => None,
    };

    let (mut partitions, mut count) = (TopicPartitionList::new(), 0);
    for partition in consumer.fetch_metadata(Some(from), TIMEOUT)?.topics()[0].partitions() {
        let (low, high) = consumer.fetch_watermarks(from, partition.id(), TIMEOUT)?;
        partitions.add_partition_offset(from, partition.id(), Offset::Offset(low))?;
        count += high - low;
    }
    consumer.assign(&partitions)?;
    for at in 0..count {
        let message = consumer.poll(TIMEOUT).ok_or("the broker has gone quiet")??;
        let record = BaseRecord {
            topic: to,
            partition: Some(message.partition()),
            payload: message.payload(),
            key: message.key(),
            timestamp: message.timestamp().to_millis(),
            headers: message.headers().map(|headers| headers.detach()),
            delivery_opaque: (),
        };
        send(&producer, record)?;
        if let Some((producer, topic, records)) = &log {
            for _ in at * records / count..(at + 1) * records / count {
                send(producer, BaseRecord::to(topic).partition(message.partition()).payload(RECORD))?;
            }
        }
    }
    log.iter().try_for_each(|(producer, ..)| producer.flush(TIMEOUT))?;
    Ok(producer.flush(TIMEOUT)?)
}

fn send(producer: &BaseProducer, mut record: BaseRecord<'_, [u8], [u8]>) -> Result<(), KafkaError> {
    while let Err((error, returned)) = producer.send(record) {
        if error != KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull) {
            return Err(error);
        }
        record = returned;
        #[allow(clippy::disallowed_methods)]
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}
