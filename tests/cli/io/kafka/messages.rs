use rdkafka::Offset;

use super::{Cluster, Message, SECOND, plain, tombstone};

const COPY: &str = "/in -o /out --until-end";

#[test]
fn keys_headers_timestamps_and_tombstones_stay_with_their_messages() {
    let message = |time: i64, x: i64| Message {
        key: Some(format!("k{time}")),
        value: Some(format!("{{\"t\": {time}, \"x\": {x}}}")),
        timestamp: 1000 + time,
        headers: vec![("h".to_owned(), Some(time.to_string())), ("h".to_owned(), None)],
    };
    let cluster = Cluster::new(2);
    cluster.send(0, [message(1, 1), tombstone(), message(9, 2)]);
    cluster.send(1, [message(2, 3), message(3, 4), message(20, 5)]);
    let rules = "schema { t: time(\"unix\"), x: int }; delay(5s) when x == 3; duplicate when x == 2; scale(10) on x";
    cluster.pol(rules, COPY).ok();
    assert_eq!(cluster.read("out", 0), [message(1, 10), tombstone(), message(9, 20), message(9, 20)]);
    // The time of the other partition releases nothing here.
    assert_eq!(cluster.read("out", 1), [message(3, 40), message(2, 30), message(20, 50)]);
}

#[test]
fn each_keys_messages_keep_their_side_of_its_tombstones() {
    let message = |at: u64| {
        let (key, deletes) = (at * at % 11, (at * 7).is_multiple_of(13));
        let value = (!deletes).then(|| format!("{{\"t\":{at}}}"));
        Message { key: Some(key.to_string()), value, timestamp: 1 + at as i64, headers: Vec::new() }
    };
    let cluster = Cluster::new(1);
    cluster.send(0, (0..2000).map(message));
    let rules = "delay(uniform(1s, 1min)) when chance(40%); hold when chance(2%) for 20 rows";
    cluster.pol(&format!("schema {{ t: time(\"unix\") }}; {rules}"), COPY).ok();
    let mut output = cluster.read("out", 0);
    assert!(!output.is_sorted_by_key(|message| message.timestamp));
    for (at, tombstone) in output.iter().enumerate().filter(|(_, message)| message.value.is_none()) {
        let mut own = output.iter().enumerate().filter(|(_, message)| message.key == tombstone.key);
        assert!(own.all(|(place, message)| place.cmp(&at) == message.timestamp.cmp(&tombstone.timestamp)));
    }
    output.sort_by_key(|message| message.timestamp);
    assert_eq!(output, Vec::from_iter((0..2000).map(message)));
}

#[test]
fn the_log_names_partition_and_offset_and_each_message_says_its_row() {
    let cluster = Cluster::new(2);
    cluster.send(1, [tombstone(), plain("{\"x\":1}"), plain("{\"x\":2}")]);
    cluster.pol("drop when x == 1; set(7) on x", &format!("{COPY} --log /log")).ok();
    let numbers = |topic| cluster.read(topic, 1).iter().map(Message::number).collect::<Vec<_>>();
    assert_eq!([numbers("out"), numbers("log")], [[SECOND + 1, SECOND + 2]; 2]);
    assert_eq!(
        cluster.values("log", 1),
        [
            r#"{"id":10000000000002,"row":null,"stream":"","rule":"drop","error":"drop","column":"","before":"","after":""}"#,
            r#"{"id":10000000000003,"row":10000000000002,"stream":"","rule":"set_x","error":"set","column":"x","before":"2","after":"7"}"#,
        ]
    );
}

#[test]
fn draws_go_by_offset_as_a_files_go_by_line() {
    let rules = "seed 3; schema { x: float(2) }; noise(5) on x when chance(50%)";
    let lines: Vec<_> = (0..300).map(|x| format!("{{\"x\":{x}}}")).collect();
    let cluster = Cluster::new(2);
    cluster.sandbox.write("in.jsonl", lines.join("\n"));
    let mut expected: Vec<_> = cluster.pol(rules, "in.jsonl").ok().lines().map(str::to_owned).collect();
    expected.iter_mut().step_by(7).for_each(|line| *line = "tombstone".to_owned());
    let messages = || (0..).zip(&lines).map(|(at, line)| if at % 7 == 0 { tombstone() } else { plain(line) });
    (0..2).for_each(|partition| cluster.send(partition, messages()));
    cluster.pol(rules, COPY).ok();
    assert_eq!(cluster.values("out", 0), expected);
    assert_ne!(cluster.values("out", 1), expected);
}

#[test]
fn json_keeps_its_line_breaks_in_a_topic_and_loses_them_in_a_file() {
    let cluster = Cluster::with(&["{\r\n\t\"x\": 1,\n  \"s\": \"a\"\n}\n", "{\"x\":2}\r\n"]);
    cluster.pol("scale(10) on x", COPY).ok();
    assert_eq!(cluster.values("out", 0), ["{\r\n\t\"x\": 10,\n  \"s\": \"a\"\n}\n", "{\"x\":20}\r\n"]);
    assert_eq!(cluster.pol("", "/in --until-end --to csv").ok(), "x,s\n1,a\n2,\n");
    assert_eq!(cluster.pol("", "/in --until-end").ok().lines().count(), 2);
}

#[test]
fn csv_messages_are_named_by_the_schema_or_else_numbered() {
    let cluster = Cluster::with(&["a;1,5", "\"b\nc\";2,5\n", ";", "5\" pipe;3,5"]);
    cluster.pol("schema { s: text, x: float(1) }; scale(2) on x", COPY).ok();
    assert_eq!(cluster.values("out", 0), ["a;3,0", "\"b\nc\";5,0\n", ";", "5\" pipe;7,0"]);
    assert_eq!(cluster.pol("drop when c2 != 1.5 or c2 is null", "/in --until-end").ok(), "a;1,5\n");
    assert!(cluster.pol("schema { s: text, x: float }", "/in --until-end").ok().starts_with("s;x\na;1,5\n"));
    cluster.pol("schema { x: float }", COPY).fails(1, &["the messages have 2 fields, and the schema names 1"]);
}

#[test]
fn a_file_goes_to_a_topic_keyed_by_its_clean_cells() {
    let cluster = Cluster::new(3);
    cluster.sandbox.write("in.csv", "Name,x\r\n21,1\r\n\r\nfoobar,2\r\n21,\"3\n\"");
    cluster.pol("set(\"?\") on name", "in.csv -o /out --key name --log /log").ok();
    let keyed = |partition| {
        let line = |message: Message| (message.number(), message.key.unwrap(), message.value.unwrap());
        cluster.read("out", partition).into_iter().map(line).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> = (0..3).flat_map(keyed).collect();
    rows.sort();
    let expected = [(1, "21", "?,1"), (2, "foobar", "?,2"), (3, "21", "?,\"3\n\"")];
    assert_eq!(rows, expected.map(|(row, key, value)| (row, key.to_owned(), value.to_owned())));
    assert_eq!((0..3).map(|partition| cluster.values("log", partition).len()).max(), Some(3));
    cluster.pol("", "in.csv -o /out --key nane").fails(2, &["`nane`", "did you mean `Name`"]);
}

#[test]
fn rows_without_a_key_keep_their_order_in_one_partition() {
    let cluster = Cluster::new(3);
    cluster.sandbox.write("in.csv", "t,x\n2024-01-01T00:00:01,1\n2024-01-01T00:00:00,2\n");
    cluster.pol("order by time", "in.csv -o /out --to jsonl --stamp --pace 100x").ok();
    let values = (0..3).map(|partition| cluster.values("out", partition)).max().unwrap();
    let rows: Vec<serde_json::Value> = values.iter().map(|value| serde_json::from_str(value).unwrap()).collect();
    assert_eq!(
        rows.iter().map(|row| (row["x"].as_i64(), row["_sent"].is_string())).collect::<Vec<_>>(),
        [(Some(2), true), (Some(1), true)]
    );
}

#[test]
fn a_group_goes_on_where_it_committed() {
    let cluster = Cluster::with(&["{\"x\":1}", "{\"x\":2}"]);
    let run = || cluster.pol("scale(2) on x", "/in --until-end --kafka group.id=group").ok();
    assert_eq!(run(), "{\"x\":2}\n{\"x\":4}\n");
    assert_eq!(cluster.committed(), Offset::Offset(2));
    assert_eq!(run(), "");
    cluster.send(0, [plain("{\"x\":3}")]);
    assert_eq!(run(), "{\"x\":6}\n");
}
