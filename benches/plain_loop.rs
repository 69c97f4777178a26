//! Copies one topic to another with nothing in between: `plain_loop BROKER FROM TO`. It has pol's client, with the
//! same settings, and keeps partitions, keys, headers and timestamps as pol does.

use std::error::Error;
use std::time::Duration;

use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

const TIMEOUT: Duration = Duration::from_secs(60);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, broker, from, to] = &arguments[..] else {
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
    let producer: BaseProducer = ClientConfig::new()
        .set("bootstrap.servers", broker)
        .set("enable.idempotence", "true")
        .set("delivery.report.only.error", "true")
        .create()?;

    let (mut partitions, mut count) = (TopicPartitionList::new(), 0);
    for partition in consumer.fetch_metadata(Some(from), TIMEOUT)?.topics()[0].partitions() {
        let (low, high) = consumer.fetch_watermarks(from, partition.id(), TIMEOUT)?;
        partitions.add_partition_offset(from, partition.id(), Offset::Offset(low))?;
        count += high - low;
    }
    consumer.assign(&partitions)?;
    for _ in 0..count {
        let message = consumer.poll(TIMEOUT).ok_or("the broker has gone quiet")??;
        let mut record = BaseRecord {
            topic: to,
            partition: Some(message.partition()),
            payload: message.payload(),
            key: message.key(),
            timestamp: message.timestamp().to_millis(),
            headers: message.headers().map(|headers| headers.detach()),
            delivery_opaque: (),
        };
        while let Err((error, returned)) = producer.send(record) {
            if error != KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull) {
                return Err(error.into());
            }
            record = returned;
            #[allow(clippy::disallowed_methods)]
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    Ok(producer.flush(TIMEOUT)?)
}
