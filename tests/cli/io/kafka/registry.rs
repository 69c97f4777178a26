//! Messages whose schemas are in a registry.

use rdkafka::Offset;
use serde_json::json;

use super::Cluster;
use super::registry_server::{Server, identity, mutual_tls};
use crate::io::avro::{long, nullable, string};
use crate::sandbox::Outcome;

const FIRST: &str = r#"{"type":"record","name":"R","fields":[{"name":"v","type":["null","double"]},
  {"name":"state","type":{"type":"enum","name":"S","symbols":["OK","BAD"]}},{"name":"n","type":"int"}]}"#;
const SECOND: &str = r#"{"type":"record","name":"R","fields":[{"name":"v","type":["null","double"]},
  {"name":"state","type":{"type":"enum","name":"S","symbols":["OK","BAD"]}},{"name":"n","type":"int"},
  {"name":"note","type":"string"}]}"#;
const RELAY: &str = "/in -o /out --until-end";

fn framed(id: u8, parts: &[&[u8]]) -> Vec<u8> {
    [&[0, 0, 0, 0, id], &parts.concat()[..]].concat()
}

/// With an `n` of 5 it ends in a line feed.
fn first(n: i64, v: Option<f64>) -> Vec<u8> {
    framed(1, &[&nullable(v), &long(0), &long(n)])
}

fn second(n: i64, note: &str) -> Vec<u8> {
    framed(2, &[&nullable(Some(1.0)), &long(0), &long(n), &string(note)])
}

struct Setup {
    cluster: Cluster,
    server: Server,
}

impl Setup {
    fn avro(messages: &[Vec<u8>]) -> Self {
        Self::with(&[("AVRO", FIRST), ("AVRO", SECOND)], messages)
    }

    fn with(schemas: &[(&str, &str)], messages: &[Vec<u8>]) -> Self {
        Self { cluster: Cluster::with_bytes(messages), server: Server::with(schemas, None) }
    }

    fn pol(&self, command: &str, rules: &str, more: &str) -> Outcome {
        let patience = "--kafka schema.registry.request.timeout.ms=";
        let patience = format!("{patience}{}", if self.server.state.lock().unwrap().is_down { 1 } else { 60_000 });
        let mut arguments = self.cluster.arguments(rules, &format!("{more} --registry {} {patience}", self.server.url));
        arguments[0] = command.to_owned();
        self.cluster.sandbox.pol(&arguments.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn run(&self, rules: &str, more: &str) -> Outcome {
        self.pol("run", rules, more)
    }
}

#[test]
fn each_version_is_written_under_its_own_id_and_fetched_once() {
    let setup = Setup::avro(&[first(5, Some(1.5)), second(6, "a"), first(7, Some(2.5)), second(8, "b")]);
    setup.run("set(\"z\") on note when n < 8; missing on v when n == 7", &format!("{RELAY} --log log.csv")).ok();
    assert_eq!(setup.cluster.written_bytes(), [first(5, Some(1.5)), second(6, "z"), first(7, None), second(8, "b")]);
    // The first version has no note, so none is logged for it.
    assert!(
        setup
            .cluster
            .sandbox
            .read("log.csv")
            .ends_with("after\n2,2,,set_note,set,note,a,z\n3,3,,missing_v,missing,v,2.5,\n")
    );
    assert_eq!(setup.server.state.lock().unwrap().requests, 3);
    let lines = setup.run("", "/in --until-end").ok();
    assert!(
        lines.starts_with("{\"v\":1.5,\"state\":\"OK\",\"n\":5}\n{\"v\":1,\"state\":\"OK\",\"n\":6,\"note\":\"a\"}\n"),
        "{lines}"
    );
}

#[test]
fn what_the_schema_cannot_hold_is_refused_by_the_check() {
    let setup = Setup::avro(&[first(1, Some(1.5))]);
    for (rules, message) in [
        (
            "missing on n",
            "`missing` puts a null in `n`, which its schema does not allow: it is a required `int` in schema 1",
        ),
        ("missing on all", "that holds for n too"),
        ("set(v) on n", "may put a null"),
        ("set(if(v > 1, null, 2)) on n", "may put a null"),
        ("set(3000000000) on n", "puts `3000000000` in `n`"),
        ("typo on state", "may put any text in `state`"),
        ("relabel([\"OK\", \"BROKEN\"]) on state", "puts \"BROKEN\" in `state`"),
        ("raw(\"?\") on v", "the type `null | double`"),
        ("swap on n, v", "puts a null in `n`"),
        ("schema { n: float }; noise(1) on n", "may put a fraction"),
        ("omit on v", "changes the field `v` itself"),
        ("rename(\"w\") on v", "changes the field `v` itself"),
        ("retype(\"text\") on v", "changes the field `v` itself"),
        ("add(\"w\", 1)", "schema 1 lists all fields"),
        ("prepare tidy { detect iqr on n repair set(null) }", "null in `n`"),
    ] {
        setup.pol("check", rules, "/in").fails(1, &["schema does not allow", message]);
    }
    setup.run("missing on n", RELAY).fails(1, &["schema does not allow"]);
    setup.pol("clean", "detect iqr on n repair set(null)", RELAY).fails(1, &["schema does not allow"]);
    setup.run("", &format!("{RELAY} --ids")).fails(2, &["--ids", "pol.row"]);
    setup.pol("check", "set(coalesce(v, 0)) on n; relabel([\"OK\", \"BAD\"]) on state; freeze on all", "/in").ok();
    assert_eq!(setup.run("missing on n", "/in --until-end").ok(), "{\"v\":1.5,\"state\":\"OK\",\"n\":null}\n");
    setup.run("scale(1e10) on n", RELAY).fails(1, &["offset 0: the `int` field `n` of schema 1 cannot hold"]);
    assert!(setup.cluster.written_bytes().is_empty());
}

#[test]
fn bad_messages_are_named_by_their_offsets_and_none_is_lost() {
    let bad = [framed(9, &[b"x"]), framed(1, &[&[2, 0]]), b"{}".to_vec(), [first(2, None), vec![0]].concat()];
    let causes =
        ["the schema id 9, which the registry", "does not fit schema 1: it ends", "start with a zero", "bytes after"];
    for (bad, cause) in bad.into_iter().zip(causes) {
        let sent = [first(1, None), bad, first(3, None)];
        let (setup, flags) = (Setup::avro(&sent), format!("{RELAY} --kafka group.id=group"));
        setup.run("drop when n > 9", &flags).fails(1, &["partition 0, offset 1", cause, "--on-bad-row"]);
        assert_eq!(setup.cluster.committed(), Offset::Offset(1));
        setup.run("drop when n > 9", &format!("{flags} --on-bad-row pass")).ok();
        assert_eq!(setup.cluster.written_bytes(), sent);
    }
    Setup::avro(&[framed(9, &[])]).run("missing on v", RELAY).fails(1, &["offset 0", "the schema id 9"]);
}

#[test]
fn a_registry_that_is_down_stops_the_run_at_the_first_new_schema() {
    let sent = [first(1, None), first(2, None), second(3, "a")];
    let (setup, flags) = (Setup::avro(&sent[..1]), format!("{RELAY} --state state --on-bad-row skip"));
    setup.server.change(|state| state.is_down = true);
    setup.run("", &flags).fails(1, &["offset 0: cannot reach the registry http://127.0.0.1:"]);
    setup.server.change(|state| state.is_down = false);
    setup.run("", &flags).ok();

    setup.cluster.send_bytes(&sent[1..]);
    setup.server.change(|state| state.is_down = true);
    setup.run("", &flags).fails(1, &["offset 2: cannot reach the registry"]);
    assert_eq!(setup.cluster.written_bytes(), sent[..2]);
    setup.server.change(|state| state.is_down = false);
    setup.run("", &flags).ok();
    assert_eq!(setup.cluster.written_bytes(), sent);
}

#[test]
fn the_newest_version_gives_columns_that_the_first_messages_lack() {
    let (setup, flags) = (Setup::avro(&[first(1, None)]), format!("{RELAY} --state state"));
    let newest = json!({"id": 2, "schema": SECOND});
    setup.server.change(|state| _ = state.entries.insert("/subjects/in-value/versions/latest".into(), newest));
    setup.run("upper on note", &flags).ok();
    setup.server.change(|state| state.entries.clear());
    setup.cluster.send_bytes(&[second(2, "a")]);
    setup.run("upper on note", &flags).ok();
    assert_eq!(setup.cluster.written_bytes(), [first(1, None), second(2, "A")]);
}

#[test]
fn a_declared_field_of_another_version_changes_only_where_it_is() {
    let (setup, flags) = (Setup::avro(&[first(1, None)]), format!("{RELAY} --state state --log log.csv"));
    let rules = "schema { note: text }; set(\"z\") on note";
    setup.run(rules, &flags).ok();
    setup.cluster.send_bytes(&[second(2, "a")]);
    setup.run(rules, &flags).ok();
    assert_eq!(setup.cluster.written_bytes(), [first(1, None), second(2, "z")]);
    assert!(setup.cluster.sandbox.read("log.csv").ends_with("after\n2,2,,set_note,set,note,a,z\n"));
}

#[test]
fn clean_profile_and_init_read_them() {
    let setup = Setup::avro(&[first(1, Some(1.5)), first(5, None), first(5, None), second(9, "a")]);
    let steps = "dedupe; fill backfill on v";
    // The bad message stops the first run while a row waits, so that row is saved.
    let waiting = Setup::avro(&[first(1, Some(1.5)), first(5, None), b"?".to_vec(), second(9, "a")]);
    waiting.pol("clean", steps, &format!("{RELAY} --state state")).fails(1, &["offset 2"]);
    waiting.pol("clean", steps, &format!("{RELAY} --state state --on-bad-row skip")).ok();
    setup.pol("clean", steps, RELAY).ok();
    for cluster in [&waiting.cluster, &setup.cluster] {
        assert_eq!(cluster.written_bytes(), [first(1, Some(1.5)), first(5, Some(1.0)), second(9, "a")]);
    }
    let profile = setup.pol("profile", "", "/in --until-end --format json").ok();
    let profile: serde_json::Value = serde_json::from_str(&profile).unwrap();
    assert_eq!((&profile["columns"][0]["nulls"], &profile["columns"][3]["name"]), (&json!(2), &json!("note")));
    let scenario = setup.pol("init", "", "/in").ok();
    assert!(scenario.contains("missing on v") && scenario.contains("n: int"), "{scenario}");
    setup.pol("check", &scenario, "/in").ok();
}

#[test]
fn the_timestamp_is_the_event_time_if_no_field_is() {
    let sent = [first(1, None), first(5, None), first(3, None)];
    let setup = Setup::avro(&sent);
    setup.run("delay(1500ms) when n == 5 or @row == 1; offset(1) on n when @row == 3", RELAY).ok();
    assert_eq!(setup.cluster.written_bytes(), [first(1, None), first(4, None), first(5, None)]);
}

#[test]
fn json_keeps_its_frame_and_its_layout() {
    let schema = r##"{"type":"object","additionalProperties":false,"required":["n"],"$defs":{"unit":{"enum":["C","F"]}},
      "properties":{"n":{"type":"integer","minimum":0},"unit":{"$ref":"#/$defs/unit"}}}"##;
    let setup = Setup::with(&[("JSON", schema)], &[framed(1, &[b"{\r\n\t\"n\": 4,\n\"unit\": \"C\"}\n"])]);
    setup.run("scale(0.3) on n; set(\"F\") on unit", RELAY).ok();
    assert_eq!(setup.cluster.written_bytes(), [framed(1, &[b"{\r\n\t\"n\": 1,\n\"unit\": \"F\"}\n"])]);
    for rules in ["omit on n", "set(\"K\") on unit", "missing on unit", "rename(\"u\") on unit", "set(-1) on n"] {
        setup.pol("check", rules, "/in").fails(1, &["schema does not allow"]);
    }
    setup.pol("check", "add(\"m\", 1)", "/in").fails(1, &["lists all fields"]);
    let open = Setup::with(
        &[("JSON", r#"{"properties":{"n":{"type":["integer","string"]}}}"#)],
        &[framed(1, &[b"{\"n\":4}"])],
    );
    open.run("add(\"m\", 1); retype(\"text\") on n", RELAY).ok();
    assert_eq!(open.cluster.written_bytes(), [framed(1, &[br#"{"n":"4","m":1}"#])]);
    setup.run("offset(-9) on n", RELAY).fails(1, &["offset 0", "cannot hold `-5`"]);
}

#[cfg(feature = "protobuf")]
#[test]
fn protobuf_keeps_unknown_fields_and_mends_its_lengths() {
    let schema = "syntax = 'proto3'; message A {}
      message B { message C { int32 n = 1; string s = 2; } C c = 1; optional int32 o = 2; }";
    let message = |body: &[u8]| framed(1, &[&[2, 2], body]);
    // The second has its `o` twice, its `c` in two parts, and a field 9.
    let sent = [message(b"\x0a\x03\x12\x01a"), message(b"\x10\x01\x0a\x02\x08\x05\x48\x07\x10\x02\x0a\x03\x12\x01b")];
    let setup = Setup::with(&[("PROTOBUF", schema)], &sent);
    assert_eq!(
        setup.run("", "/in --until-end").ok(),
        "{\"c\":{\"n\":0,\"s\":\"a\"},\"o\":null}\n{\"c\":{\"n\":5,\"s\":\"b\"},\"o\":2,\"#9\":\"07\"}\n"
    );
    setup.run("offset(128) on `c.n`; missing on o", RELAY).ok();
    let expected =
        [message(b"\x0a\x06\x08\x80\x01\x12\x01a"), message(b"\x0a\x03\x08\x85\x01\x48\x07\x0a\x03\x12\x01b")];
    assert_eq!(setup.cluster.written_bytes(), expected);
}

#[test]
fn logins_are_sent_and_never_printed() {
    let Setup { cluster, server } = Setup::avro(&[first(1, None)]);
    let run = |flags: &str| cluster.pol("", &format!("/in --until-end {flags}"));
    let with = |login: &str| format!("--registry {}", server.url.replace("//", &format!("//{login}")));
    server.change(|state| state.authorization = Some("Basic bWU6c2VAc2FtZQ=="));
    run(&with("me:se%40same@")).ok();
    run(&format!("--kafka schema.registry.url={} --kafka basic.auth.user.info=me:se@same", server.url)).ok();
    let refused = run(&with("me:sesame@"));
    assert!(!refused.stderr.contains("sesame"));
    refused.fails(1, &["refuses the login", "basic.auth.user.info"]);
    server.change(|state| state.authorization = Some("Bearer token"));
    run(&format!("{} --kafka bearer.auth.token=token", with(""))).ok();
    run(&format!("{}/api --kafka bearer.auth.token=token", with(""))).fails(1, &["404. No such page", "its path"]);
    run("--registry localhost:8081").fails(2, &["is no URL"]);
}

#[test]
fn tls_checks_both_sides() {
    let (cluster, identity) = (Cluster::with_bytes(&[first(1, None)]), identity());
    let server = Server::with(&[("AVRO", FIRST)], Some(mutual_tls(&identity)));
    cluster.sandbox.write("own.key", identity.0.private_key_to_pem_pkcs8().unwrap());
    cluster.sandbox.write("own.pem", identity.1.to_pem().unwrap());
    let own = ["ca.location=own.pem", "certificate.location=own.pem", "key.location=own.key"];
    let run = |url: &str, settings: &[&str]| {
        let flags: String = settings.iter().map(|setting| format!(" --kafka schema.registry.ssl.{setting}")).collect();
        cluster.pol("", &format!("/in --until-end --registry {url}{flags}"))
    };
    run(&server.url, &own).ok();
    run(&server.url, &own[1..]).fails(1, &["certificate is not trusted", "ssl.ca.location"]);
    run(&server.url.replace("127.0.0.1", "localhost"), &own).fails(1, &["hostname mismatch"]);
}
