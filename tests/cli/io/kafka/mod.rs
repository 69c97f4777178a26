//! Topics, on librdkafka's mock cluster. `.ci/kafka` has the tests that need a real broker.

mod binary;
mod clean;
mod faults;
mod files;
mod messages;
mod parts;
mod profile;
#[cfg(unix)]
mod quiet;
#[cfg(feature = "registry")]
mod registry;
#[cfg(feature = "registry")]
mod registry_server;
#[cfg(unix)]
mod resumed;
#[cfg(unix)]
mod state;
mod stored;

use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::{Header, Headers, OwnedHeaders};
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, BaseRecord, DefaultProducerContext, Producer};
use rdkafka::{ClientConfig, Message as _, Offset, TopicPartitionList};

use crate::sandbox::{Outcome, Sandbox};

const HANG: Duration = Duration::from_secs(60);
/// The first row number of partition 1, less one.
const SECOND: u64 = 10_000_000_000_000;

/// A broker, and a folder in which to run `pol`.
struct Cluster {
    producer: BaseProducer,
    mock: MockCluster<'static, DefaultProducerContext>,
    sandbox: Sandbox,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Message {
    key: Option<String>,
    value: Option<String>,
    timestamp: i64,
    headers: Vec<(String, Option<String>)>,
}

fn plain(value: &str) -> Message {
    Message { value: Some(value.to_owned()), timestamp: 1, ..Message::default() }
}

fn tombstone() -> Message {
    Message { key: Some("gone".to_owned()), timestamp: 1, ..Message::default() }
}

impl Message {
    fn number(&self) -> u64 {
        self.headers.last().unwrap().1.as_ref().unwrap().parse().unwrap()
    }
}

impl Cluster {
    /// It has the topics `in`, `out` and `log`.
    fn new(partitions: i32) -> Self {
        let mock = MockCluster::new(1).unwrap();
        ["in", "out", "log"].iter().for_each(|topic| mock.create_topic(topic, partitions, 1).unwrap());
        let producer = ClientConfig::new().set("bootstrap.servers", mock.bootstrap_servers()).create().unwrap();
        Self { producer, mock, sandbox: Sandbox::with(&[]) }
    }

    fn with(values: &[&str]) -> Self {
        let cluster = Self::new(1);
        cluster.send(0, values.iter().map(|value| plain(value)));
        cluster
    }

    fn send(&self, partition: i32, messages: impl IntoIterator<Item = Message>) {
        for Message { key, value, timestamp, headers } in messages {
            let add = |all: OwnedHeaders, (key, value): &(String, Option<String>)| {
                all.insert(Header { key, value: value.as_ref() })
            };
            let record = BaseRecord::to("in").partition(partition).timestamp(timestamp);
            let record = record.headers(headers.iter().fold(OwnedHeaders::new(), add));
            self.producer.send(BaseRecord { key: key.as_ref(), payload: value.as_ref(), ..record }).unwrap();
        }
        self.producer.flush(HANG).unwrap();
    }

    fn consumer(&self) -> BaseConsumer {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", self.mock.bootstrap_servers()).set("fetch.wait.max.ms", "10");
        config.set("group.id", "group").set("enable.auto.commit", "false").create().unwrap()
    }

    fn read(&self, topic: &str, partition: i32) -> Vec<Message> {
        let (consumer, mut list) = (self.consumer(), TopicPartitionList::new());
        let (_, count) = consumer.fetch_watermarks(topic, partition, HANG).unwrap();
        list.add_partition_offset(topic, partition, Offset::Offset(0)).unwrap();
        consumer.assign(&list).unwrap();
        let text = |bytes: Option<&[u8]>| bytes.map(|bytes| String::from_utf8(bytes.to_vec()).unwrap());
        let next = |_| {
            let message = consumer.poll(HANG).unwrap().unwrap();
            let headers = message.headers().into_iter().flat_map(Headers::iter);
            Message {
                key: text(message.key()),
                value: text(message.payload()),
                timestamp: message.timestamp().to_millis().unwrap(),
                headers: headers.map(|header| (header.key.to_owned(), text(header.value))).collect(),
            }
        };
        (0..count).map(next).collect()
    }

    fn values(&self, topic: &str, partition: i32) -> Vec<String> {
        self.read(topic, partition).into_iter().map(|message| message.value.unwrap_or("tombstone".to_owned())).collect()
    }

    /// The group's offset in the input's first partition.
    fn committed(&self) -> Offset {
        let mut list = TopicPartitionList::new();
        list.add_partition("in", 0);
        self.consumer().committed_offsets(list, HANG).unwrap().elements()[0].offset()
    }

    /// In `more`, `/in` stands for the address of that topic.
    fn arguments(&self, rules: &str, more: &str) -> Vec<String> {
        let address = |word: &str| match word.starts_with('/') {
            true => format!("kafka://{}{word}", self.mock.bootstrap_servers()),
            false => word.to_owned(),
        };
        ["run", "-e", rules].map(str::to_owned).into_iter().chain(more.split(' ').map(address)).collect()
    }

    fn pol(&self, rules: &str, more: &str) -> Outcome {
        self.sandbox.pol(&self.arguments(rules, more).iter().map(String::as_str).collect::<Vec<_>>())
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < HANG, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
