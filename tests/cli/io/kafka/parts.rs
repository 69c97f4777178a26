//! A message's key, headers and timestamp as columns, and JSON keys that a topic shows late.

use rdkafka::Message as _;
use rdkafka::consumer::Consumer;
use rdkafka::producer::{BaseRecord, Producer};
use rdkafka::{Offset, TopicPartitionList};
use serde_json::Value;

use super::{Cluster, HANG, Message, plain};

const HOUR: i64 = 3_600_000;
/// 2024-06-01T00:00 in UTC.
const START: i64 = 1_717_200_000_000;

fn header(name: &str, value: &str) -> (String, Option<String>) {
    (name.to_owned(), Some(value.to_owned()))
}

/// An hour apart, from two devices in turn.
fn reading(row: i64) -> Message {
    Message {
        key: Some(["a", "b"][row as usize % 2].to_owned()),
        timestamp: START + row * HOUR,
        headers: vec![header("trace", &format!("t{row}")), header("tries", "1")],
        ..plain(&format!("{{\"v\":{row}}}"))
    }
}

fn readings(count: i64) -> Cluster {
    let cluster = Cluster::new(1);
    cluster.send(0, (0..count).map(reading));
    cluster
}

/// Without the header that numbers them.
fn output(cluster: &Cluster) -> Vec<Message> {
    let mut messages = cluster.read("out", 0);
    messages.iter_mut().for_each(|message| message.headers.retain(|(name, _)| name != "pol.row"));
    messages
}

#[test]
fn the_parts_of_a_message_are_read() {
    let cluster = readings(4);
    let rules = "key `@message.key`\nset(prev(v)) on v when `@message.headers.trace` != \"t3\" \
                 and hour(`@message.timestamp`) > 0 and `@message.headers.other` is null";
    let flags = "/in --until-end --mask mask.csv";
    assert_eq!(cluster.pol(rules, flags).ok(), "{\"v\":0}\n{\"v\":null}\n{\"v\":0}\n{\"v\":3}\n");
    assert_eq!(cluster.sandbox.read("mask.csv"), "v,_any\n0,0\n1,1\n1,1\n0,0\n");
    assert_eq!(
        cluster.pol("missing on all when `@message.key` == \"a\"", "/in --until-end --to csv").ok(),
        "v\n\"\"\n1\n\"\"\n3\n"
    );
}

#[test]
fn the_parts_of_a_message_are_polluted_and_logged() {
    let cluster = readings(4);
    let rules = "schema { v: int, `@message.headers.tries`: int }
        when v == 0 { upper on `@message.key`; offset(-90min) on `@message.timestamp` }
        when v == 0 { offset(2) on `@message.headers.tries` }
        when v == 1 { missing on `@message.key`; omit on `@message.headers.trace` }
        when v == 1 { set(\"x\") on `@message.headers.new` }
        when v == 2 { rename(\"id\") on `@message.headers.trace`; missing on `@message.headers.tries`; delay(9h) }";
    cluster.pol(rules, "/in -o /out --until-end --log log.csv").ok();
    let mut expected: Vec<_> = (0..4).map(reading).collect();
    (expected[0].key, expected[0].timestamp) = (Some("A".to_owned()), START - 3 * HOUR / 2);
    expected[0].headers[1] = header("tries", "3");
    (expected[1].key, expected[1].headers) = (None, vec![header("tries", "1"), header("new", "x")]);
    expected[2].headers = vec![header("id", "t2"), ("tries".to_owned(), None)];
    expected.swap(2, 3);
    assert_eq!(output(&cluster), expected);
    let log = cluster.sandbox.read("log.csv");
    let records: Vec<_> =
        log.lines().skip(1).map(|line| line.splitn(6, ',').last().unwrap().replace('\'', "")).collect();
    let changes = [
        "@message.key,a,A",
        "@message.timestamp,1717200000000,1717194600000",
        "@message.headers.tries,1,3",
        "@message.key,b,",
        "@message.headers.trace,t1,",
        "@message.headers.new,,x",
        "@message.headers.trace,t2,id",
        "@message.headers.tries,1,",
        ",,32400",
    ];
    assert_eq!(records, changes);
}

#[test]
fn a_noisy_timestamp_is_logged_as_it_is_sent_also_beside_csv() {
    let cluster = Cluster::new(1);
    cluster.send(0, (0..20).map(|row| Message { value: Some(format!("{row},x")), ..reading(row) }));
    cluster
        .pol(
            "noise(1s) on `@message.timestamp`\nomit on `@message.headers.trace`",
            "/in -o /out --until-end --log log.jsonl",
        )
        .ok();
    let (log, sent) = (cluster.sandbox.read("log.jsonl"), output(&cluster));
    let records = log.lines().map(|line| line.parse::<Value>().unwrap()).filter(|record| record["error"] == "noise");
    let logged: Vec<i64> = records.map(|record| record["after"].as_str().unwrap().parse().unwrap()).collect();
    assert_eq!(sent.iter().map(|message| message.timestamp).collect::<Vec<_>>(), logged);
    assert!(sent.iter().zip(0..).all(|(it, row)| it.value == Some(format!("{row},x")) && it.headers.len() == 1));
}

#[test]
fn a_key_that_is_no_text_is_hexadecimal() {
    let cluster = Cluster::new(1);
    for key in [[0_u8, 0xff], [0, 0xfe]] {
        cluster.producer.send(BaseRecord::to("in").key(&key[..]).payload("{\"v\":1}")).unwrap();
    }
    cluster.producer.flush(HANG).unwrap();
    cluster.pol("set(\"0x01ff\") on `@message.key` when `@message.key` == \"0x00fe\"", "/in -o /out --until-end").ok();
    let (consumer, mut list) = (cluster.consumer(), TopicPartitionList::new());
    list.add_partition_offset("out", 0, Offset::Offset(0)).unwrap();
    consumer.assign(&list).unwrap();
    let keys = [(); 2].map(|()| consumer.poll(HANG).unwrap().unwrap().key().unwrap().to_vec());
    assert_eq!(keys, [[0, 0xff], [1, 0xff]]);
}

#[test]
fn the_timestamp_is_the_event_time_unless_the_value_has_one() {
    let late = "delay(1h) when hour(@time) == 0";
    assert_eq!(readings(3).pol(late, "/in --until-end").ok(), "{\"v\":1}\n{\"v\":0}\n{\"v\":2}\n");

    let cluster = Cluster::new(1);
    let value = |row: i64| format!("{{\"t\":\"2024-01-01T0{}:00\"}}", row + 1);
    cluster.send(0, (0..3).map(|row| Message { value: Some(value(row)), ..reading(row) }));
    let rules = format!("{late} and `@message.timestamp` is not null");
    assert_eq!(cluster.pol(&rules, "/in --until-end").ok(), (0..3).map(|row| value(row) + "\n").collect::<String>());
}

#[test]
fn opaque_messages_are_delayed_by_their_timestamp() {
    let [first, second, third] = [0x80, 0x81, 0x82].map(|byte| vec![1, byte]);
    let cluster = Cluster::with_bytes(&[first.clone(), second.clone(), third.clone()]);
    cluster.pol("delay(1s) when @row == 1; set(\"k\") on `@message.key`", "/in -o /out --until-end").ok();
    assert_eq!(cluster.written_bytes(), [second, first, third]);
}

fn other_command(cluster: &Cluster, command: &str, declarations: &str, flags: &str) -> String {
    let mut arguments = cluster.arguments(declarations, flags);
    arguments[0] = command.to_owned();
    cluster.sandbox.pol(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).ok()
}

#[test]
fn windows_and_steps_go_by_the_timestamp_too() {
    let cluster = Cluster::new(1);
    let sent = [(0, "0"), (2, "2"), (1, "1"), (3, "2")];
    cluster.send(0, sent.map(|(row, v)| Message { timestamp: START + row * HOUR, ..plain(&format!("{{\"v\":{v}}}")) }));
    let cleaned = other_command(&cluster, "clean", "reorder(2h); dedupe", "/in --until-end");
    assert_eq!(cleaned, "{\"v\":0}\n{\"v\":1}\n{\"v\":2}\n");
    let profile = other_command(&readings(6), "profile", "", "/in --until-end --window 2h --format jsonl");
    assert_eq!(profile.lines().filter(|line| line.contains("\"volume\":2")).count(), 3, "{profile}");
}

#[test]
fn what_no_message_can_carry_is_refused() {
    let cluster = readings(1);
    cluster.pol("upper on `@message.key`", "/in --until-end").fails(1, &["`@message.key`", "the output is no topic"]);
    let refused = |rules, part| cluster.pol(rules, "/in -o /out --until-end").fails(1, &[part]);
    refused("set(1970-01-01) on `@message.timestamp`", "offset 0: a message cannot have the timestamp `0`");
    refused("rename(\"k\") on `@message.key`", "only a header has a name");
    refused("drop when @key == \"a\"", "`@message.key`");
    assert!(cluster.read("out", 0).is_empty());
    cluster.sandbox.write("in.csv", "v\n1\n");
    cluster.pol("upper on `@message.key`", "in.csv").fails(1, &["only the messages of a topic"]);
}

#[test]
fn late_keys_of_a_topic_are_seen_by_all_and_by_a_profile_also_after_a_pause() {
    let (cluster, late) = (Cluster::new(1), || plain("{\"a\":1,\"b\":2}"));
    cluster.send(0, (0..1100).map(|_| plain("{\"a\":1}")).chain([late()]));
    for runs in 1..=2 {
        cluster.pol("scale(3) on all", "/in -o out.jsonl --state run --until-end").ok();
        assert_eq!(cluster.sandbox.read("out.jsonl").matches("{\"a\":3,\"b\":6}").count(), runs);
        let profile = other_command(&cluster, "profile", "", "/in --until-end --state profile --format json");
        let b = &profile.parse::<Value>().unwrap()["columns"][1];
        assert_eq!([&b["name"], &b["count"], &b["nulls"]], [&Value::from("b"), &runs.into(), &1100.into()]);
        cluster.send(0, [late()]);
    }
}
