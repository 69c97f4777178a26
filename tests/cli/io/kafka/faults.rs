//! Bad messages, failing brokers and refused flags.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use rdkafka::Offset;
use rdkafka::bindings::{rd_kafka_producev, rd_kafka_vtype_t as Tag};
use rdkafka::producer::Producer;
use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};

use super::{Cluster, HANG};
use crate::sandbox::{Sandbox, finish};

const COPY: &str = "/in -o /out --until-end";

#[test]
fn a_bad_message_follows_on_bad_row() {
    let json = (["{\"x\":", "{\"x\":1}", "", "{\"x\":\"a\n\"}", "{\"x\":2}"], ["{\"x\":10}", "{\"x\":20}"]);
    let csv = (["\"1,1", "1,1", " ", "1,1\n2,2", "2,2"], ["10,1", "20,2"]);
    for ((values, [first, last]), schema) in [(json, "x: int"), (csv, "x: int, y: int")] {
        let rules = format!("schema {{ {schema} }}; scale(10) on x");
        let cluster = Cluster::with(&values);
        cluster.pol(&rules, COPY).fails(1, &["/in, partition 0, offset 0: ", "--on-bad-row skip"]);
        cluster.pol(&rules, &format!("{COPY} --on-bad-row pass")).fails(0, &["5 rows in, 5 out, 3 bad"]);
        cluster.pol(&rules, &format!("{COPY} --on-bad-row skip")).fails(0, &["5 rows in, 2 out, 3 bad"]);
        assert_eq!(cluster.values("out", 0), [values[0], first, values[2], values[3], last, first, last]);
    }
}

/// Sends a value with two null headers. The Rust client takes only a `str` as a name, but librdkafka any bytes.
#[allow(unsafe_code)]
fn send_with_headers(cluster: &Cluster, value: &'static str, names: [&CStr; 2]) {
    let [first, second] = names.map(CStr::as_ptr);
    // SAFETY: Each tag is followed by arguments of the types that `rdkafka.h` gives for it. The names are copied, and
    // the value is only read and lives for ever.
    let error = unsafe {
        rd_kafka_producev(
            cluster.producer.client().native_ptr(),
            Tag::RD_KAFKA_VTYPE_TOPIC as c_int,
            c"in".as_ptr(),
            Tag::RD_KAFKA_VTYPE_VALUE as c_int,
            value.as_ptr(),
            value.len(),
            Tag::RD_KAFKA_VTYPE_HEADER as c_int,
            first,
            ptr::null::<c_void>(),
            0_isize,
            Tag::RD_KAFKA_VTYPE_HEADER as c_int,
            second,
            ptr::null::<c_void>(),
            0_isize,
            Tag::RD_KAFKA_VTYPE_END as c_int,
        )
    };
    assert_eq!(error, RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR);
    cluster.producer.flush(HANG).unwrap();
}

#[test]
fn a_header_whose_name_is_not_text_makes_a_bad_message() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    send_with_headers(&cluster, "{\"x\":2}", [c"a\xff", c"b"]);
    cluster.pol("scale(10) on x", COPY).fails(1, &["offset 1: ", "the name of a header is not UTF-8"]);
    cluster.pol("scale(10) on x", &format!("{COPY} --on-bad-row pass")).fails(0, &["2 rows in, 2 out, 1 bad"]);
    assert_eq!(cluster.read("out", 0).last().unwrap().headers, [("b".to_owned(), None)]);
}

#[test]
fn a_stop_commits_all_before_the_bad_message_but_what_is_still_held() {
    let cluster = Cluster::with(&["{\"x\":1}", "{\"x\":2}", "{\"x\":3}", "{\"x\":\"?!\"}", "{\"x\":4}"]);
    let flags = format!("{COPY} --kafka group.id=group");
    cluster.pol("schema { x: int }; hold when x > 1", &flags).fails(1, &["offset 3: `?!` in column `x`"]);
    assert_eq!((cluster.values("out", 0).len(), cluster.committed()), (1, Offset::Offset(1)));
}

#[test]
fn nothing_is_committed_whose_output_was_refused() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    cluster.mock.request_errors(RDKafkaApiKey::Produce, &[RDKafkaRespErr::RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE]);
    cluster.pol("", &format!("{COPY} --kafka group.id=group")).fails(1, &["/out: a message of 7 bytes is too large"]);
    assert_eq!(cluster.committed(), Offset::Offset(0));
}

#[test]
fn topics_that_cannot_serve_are_refused() {
    let cluster = Cluster::new(2);
    cluster.mock.create_topic("narrow", 1, 1).unwrap();
    cluster.pol("", "/in -o /narrow").fails(1, &["/narrow has too few partitions: 1", "give it 2 or more"]);
    cluster.pol("", "/in -o /in").fails(1, &["/in is the topic that this run reads"]);
    cluster.pol("", COPY).fails(1, &["/in has no rows"]);
    // Nobody can listen at the port of a connection's client. The mock's own `broker_down` binds its port again, and
    // aborts if another test's child process has that open for a moment.
    let client = std::net::TcpStream::connect(cluster.mock.bootstrap_servers()).unwrap();
    cluster.pol("", &format!("kafka://{}/in", client.local_addr().unwrap())).fails(1, &["cannot reach kafka://"]);
}

#[test]
fn what_needs_the_whole_input_is_refused() {
    let cluster = Cluster::with(&["{\"t\":\"2024-01-01\",\"x\":1}"]);
    cluster.pol("missing on x when exactly(1)", COPY).fails(1, &["needs a first pass"]);
    cluster.pol("order by time", COPY).fails(1, &["`order by time` needs the whole input"]);
    for (flags, reason) in [
        ("/in --episodes e.csv", "--episodes needs the whole input"),
        ("/in --clean /out", "only -o and --log take a topic"),
        ("/in /out", "the only input"),
        ("/in --repeat 2", "a sweep"),
        ("/in -o /out --key x", "messages keep the keys"),
        ("/in -o /out --to parquet", "--to takes csv or jsonl"),
        ("/in -o /out --log /out", "both write"),
        ("in.csv --state state", "--state needs a topic"),
        ("/in --state state -o out.parquet", "cannot go back"),
        ("/in --kafka enable.auto.commit=true", "cannot be changed"),
        ("/in --kafka no.such=1", "no.such"),
    ] {
        cluster.pol("", flags).fails(2, &[reason]);
    }
}

#[test]
fn settings_come_from_files_and_the_environment_and_secrets_are_never_repeated() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    cluster.sandbox.write("good", "# Ours\n\nconsumer.group.id = group\n");
    cluster.pol("", "/in --until-end --kafka @good").ok();
    assert_eq!(cluster.committed(), Offset::Offset(1));
    let arguments = cluster.arguments("", "/in --until-end");
    let mut command = cluster.sandbox.command(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    command.env("POL_KAFKA_GROUP_ID", "group");
    assert_eq!(finish(command, b"").ok(), "");

    cluster.sandbox.write("bad", "sasl.password sesame\n");
    for flags in ["@bad", "sesame", "sasl.pasword=sesame", "sasl.password=sesame --kafka security.protocol=sesame"] {
        let outcome = cluster.pol("", &format!("/in --kafka {flags}"));
        assert!(outcome.status != 0 && !outcome.stderr.contains("sesame"), "{}", outcome.stderr);
    }
}

#[test]
fn other_commands_say_that_they_read_no_topics() {
    let cluster = Cluster::new(1);
    let address = format!("kafka://{}/in", cluster.mock.bootstrap_servers());
    Sandbox::with(&[])
        .pol(&["learn", &address])
        .fails(2, &["only `pol run`, `clean`, `profile`, `check` and `init` read a topic"]);
}
