//! Messages that are not text, in a format that is not read.

use rdkafka::consumer::Consumer;
use rdkafka::producer::{BaseRecord, Producer};
use rdkafka::{Message as _, Offset, TopicPartitionList};

use super::{Cluster, HANG};

impl Cluster {
    /// To the first partition of `in`, a second apart.
    pub(super) fn send_bytes(&self, values: &[Vec<u8>]) {
        for (value, second) in values.iter().zip(1..) {
            self.producer
                .send(BaseRecord::<(), _>::to("in").partition(0).timestamp(1000 * second).payload(value))
                .unwrap();
        }
        self.producer.flush(HANG).unwrap();
    }

    pub(super) fn with_bytes(values: &[Vec<u8>]) -> Self {
        let cluster = Self::new(1);
        cluster.send_bytes(values);
        cluster
    }

    pub(super) fn written_bytes(&self) -> Vec<Vec<u8>> {
        let (consumer, mut list) = (self.consumer(), TopicPartitionList::new());
        let (_, count) = consumer.fetch_watermarks("out", 0, HANG).unwrap();
        list.add_partition_offset("out", 0, Offset::Offset(0)).unwrap();
        consumer.assign(&list).unwrap();
        (0..count).map(|_| consumer.poll(HANG).unwrap().unwrap().payload().unwrap().to_vec()).collect()
    }
}

#[test]
fn opaque_messages_are_dropped_duplicated_and_delayed_with_all_their_bytes() {
    let sent = [&b"\x82\xa1a\x01\r\n"[..], b"\x01\xff", b"", b"\n", b"\x07\"", b"\x80\t"].map(<[u8]>::to_vec);
    let cluster = Cluster::with_bytes(&sent);
    let rules = "delay(2500ms) when @row == 1; drop when @row == 2; duplicate when @row == 5";
    let outcome = cluster.pol(rules, "/in -o /out --until-end --state state");
    assert!(outcome.stderr.contains("pass as opaque bytes"), "{}", outcome.stderr);
    outcome.ok();
    assert_eq!(cluster.written_bytes(), [2, 0, 3, 4, 4, 5].map(|at| sent[at].clone()));
    assert!(cluster.pol("", "/in --until-end").ok().starts_with("{\"bytes\":\"82a161010d0a\"}\n"));
    cluster.pol("upper on bytes", "/in -o /out --until-end").fails(1, &["cannot be used in rules"]);
}

#[test]
fn text_in_another_format_is_opaque_too() {
    let sent = [b"<a>\n  <b c=\"1\"/>\n</a>\n".to_vec(), b"<a>1,2</a>".to_vec()];
    let cluster = Cluster::with_bytes(&sent);
    cluster.pol("", "/in -o /out --until-end").ok();
    assert_eq!(cluster.written_bytes(), sent);
}

#[test]
fn framed_messages_without_a_registry_call_for_one() {
    let cluster = Cluster::with_bytes(&[b"\0\0\0\0\x07\x02\xc3".to_vec()]);
    cluster.pol("noise(1) on temp", "/in -o /out --until-end").fails(1, &["--registry URL", "no column `temp`"]);
}
