//! Avro files. `.ci/registry` has fastavro write and read them too.

use crate::sandbox::Sandbox;

const SCHEMA: &str = r#"{"type":"record","name":"Row","doc":"kept","fields":[
  {"name":"n","type":"int"},
  {"name":"v","type":["null","double"]},
  {"name":"m","type":{"type":"record","name":"M","fields":[{"name":"s","type":"string","default":"x"}]}},
  {"name":"a","type":{"type":"array","items":"long"}}]}"#;
const MARKER: &[u8] = b"0123456789abcdef";

pub fn long(n: i64) -> Vec<u8> {
    let (mut rest, mut bytes) = (((n << 1) ^ (n >> 63)) as u64, Vec::new());
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    [bytes, vec![rest as u8]].concat()
}

pub fn string(text: impl AsRef<[u8]>) -> Vec<u8> {
    [&long(text.as_ref().len() as i64), text.as_ref()].concat()
}

pub fn nullable(v: Option<f64>) -> Vec<u8> {
    v.map_or(long(0), |v| [&long(1)[..], &v.to_le_bytes()].concat())
}

/// Its array is a block that tells its size.
fn row(n: i64, v: Option<f64>, s: &str, item: i64) -> Vec<u8> {
    [long(n), nullable(v), string(s), long(-1), string(long(item)), long(0)].concat()
}

fn file(schema: &str, records: &[Vec<u8>]) -> Vec<u8> {
    let header = [b"Obj\x01".to_vec(), long(1), string("avro.schema"), string(schema), long(0), MARKER.to_vec()];
    let block = [long(records.len() as i64), string(records.concat()), MARKER.to_vec()];
    [header.concat(), if records.is_empty() { Vec::new() } else { block.concat() }].concat()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        "in.avro",
        file(SCHEMA, &[row(1, Some(1.5), "a", 1), row(2, Some(f64::NAN), "b", 2), row(3, None, "c", 3)]),
    );
    sandbox
}

fn run(sandbox: &Sandbox, rules: &str) -> Vec<u8> {
    sandbox.pol(&["run", "-e", rules, "in.avro", "-o", "out.avro", "--log", "log.csv"]).ok();
    std::fs::read(sandbox.path("out.avro")).unwrap()
}

fn as_json(sandbox: &Sandbox, name: &str) -> String {
    sandbox.pol(&["run", "-e", "", name, "--to", "jsonl"]).ok()
}

#[test]
fn changed_values_are_spliced_in_and_all_other_bytes_stay() {
    let sandbox = sandbox();
    assert_eq!(run(&sandbox, ""), std::fs::read(sandbox.path("in.avro")).unwrap());
    let rules = "missing on v when n == 1; set(2) on v when n == 3; upper on `m.s` when n == 2; scale(1000) on `a[0]`";
    let expected = [row(1, None, "a", 1000), row(2, Some(f64::NAN), "B", 2000), row(3, Some(2.0), "c", 3000)];
    assert_eq!(run(&sandbox, rules), file(SCHEMA, &expected));
    assert!(sandbox.read("log.csv").contains("1,1,,missing_v,missing,v,1.5,\n"));
}

#[test]
fn the_schema_is_widened_only_where_a_rule_needs_that() {
    let sandbox = sandbox();
    let written = run(&sandbox, "missing on n when n == 1; raw(\"?\") on v when n == 3; set(\"z\") on `m.s`");
    let text = String::from_utf8_lossy(&written);
    for field in [r#""n","type":["int","null"]"#, r#""v","type":["null","string"]"#, r#""s","type":"string""#, "kept"] {
        assert!(text.contains(field), "{text}");
    }
    let lines = as_json(&sandbox, "out.avro");
    assert!(
        lines.starts_with("{\"n\":null,\"v\":\"1.5\",\"m\":{\"s\":\"z\"},\"a\":[1]}\n{\"n\":2,\"v\":\"NaN\","),
        "{lines}"
    );
}

#[test]
fn a_value_beyond_its_type_stops_the_run_at_its_record() {
    let outcome = sandbox().pol(&["run", "-e", "scale(1e9) on n", "in.avro", "-o", "out.avro"]);
    outcome.fails(1, &["in.avro, record 3: the `int` field `n`", "cannot hold `3000000000`", "`clip`"]);
}

#[test]
fn other_formats_become_avro_and_come_back() {
    let csv = "time,PM2.5,ok,note\n2024-05-06T00:00:00Z,1.5,true,ä\n2024-05-06T01:00:00.500Z,,false,\n";
    let sandbox = Sandbox::with(&[("in.csv", csv)]);
    for (from, to) in [("in.csv", "a.avro"), ("a.avro", "b.parquet"), ("b.parquet", "c.avro")] {
        sandbox.pol(&["run", "-e", "", from, "-o", to]).ok();
    }
    assert_eq!(sandbox.pol(&["run", "-e", "", "c.avro", "--to", "csv"]).ok(), csv);
    let piped = sandbox.piped(&["run", "-e", "", "--to", "csv"], &std::fs::read(sandbox.path("a.avro")).unwrap());
    assert_eq!(piped.ok(), csv);
}

#[test]
fn the_other_commands_read_it() {
    let sandbox = sandbox();
    sandbox.pol(&["clean", "-e", "fill locf on v", "in.avro", "-o", "out.avro"]).ok();
    assert_eq!(as_json(&sandbox, "out.avro").matches("\"v\":1.5").count(), 3);
    sandbox.pol(&["check", "-e", "schema { w: float }", "in.avro"]).fails(1, &["there is no column `w`"]);
    assert!(sandbox.pol(&["profile", "in.avro"]).ok().contains("m.s"));
    sandbox.write("first.pol", sandbox.pol(&["init", "in.avro"]).ok());
    sandbox.pol(&["run", "first.pol", "in.avro", "-o", "out.avro"]).ok();
}

#[test]
fn a_file_without_records_has_the_columns_of_its_schema() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("in.avro", file(SCHEMA, &[]));
    assert_eq!(run(&sandbox, "noise(1) on v, `a[*]`; upper on `m.s`"), file(SCHEMA, &[]));
}

#[test]
fn damage_is_named_with_its_place() {
    let (sandbox, good) = (Sandbox::with(&[]), file(SCHEMA, &[row(1, None, "a", 1)]));
    let endless = r#"{"type":"record","name":"R","fields":[{"name":"r","type":"R"}]}"#;
    for (bytes, message) in [
        (good[..good.len() - 3].to_vec(), "after 0 records, it is cut off"),
        (b"n,v\n1,2\n".to_vec(), "in its header, it is damaged or not Avro"),
        (file(SCHEMA, &[row(1, None, "a", 1), vec![2, 8]]), "record 2: this record is damaged: it has a branch"),
        (file("{\"type\":\"nothing\"}", &[]), "it does not define the type `nothing`"),
        (file(endless, &[vec![]]), "nested deeper than the limit"),
        (file(r#"{"type":"array","items":"null"}"#, &[long(1 << 60)]), "a million values that take no bytes"),
    ] {
        sandbox.write("in.avro", bytes);
        sandbox.pol(&["run", "-e", "", "in.avro", "--to", "jsonl"]).fails(1, &["in.avro", message]);
    }
    let block = file(SCHEMA, &[]).len();
    for at in block..good.len() - 16 {
        let mut bytes = good.clone();
        bytes[at] ^= 0xff;
        let outcome = sandbox.piped(&["run", "-e", "offset(1) on n", "--to", "jsonl"], &bytes);
        // Fields that the rules do not use are skipped in a quicker way, which must find the same damage.
        sandbox.write("in.avro", [&good[..], &good[block..].repeat(1000), &bytes[block..]].concat());
        let skipping = sandbox.pol(&["run", "-e", "", "in.avro", "-o", "out.avro"]);
        assert_eq!(skipping.status, sandbox.pol(&["run", "-e", "", "in.avro", "--to", "jsonl"]).status);
        assert!(outcome.status == 0 || (outcome.status == 1 && outcome.stderr.starts_with("error: ")), "{outcome:?}");
    }
}

#[test]
fn drift_holds_for_a_whole_file_or_from_one_file_of_a_folder_on() {
    let sandbox = sandbox();
    run(&sandbox, "retype(\"text\") on n; omit on v; rename(\"t\") on `m.s`; add(\"at\", 2024-05-06)");
    let first = "{\"n\":\"1\",\"m\":{\"t\":\"a\"},\"a\":[1],\"at\":\"2024-05-06T00:00:00Z\"}\n";
    assert!(as_json(&sandbox, "out.avro").starts_with(first), "{}", as_json(&sandbox, "out.avro"));
    sandbox.pol(&["run", "-e", "omit on v when n > 1", "in.avro", "-o", "out.avro"]).fails(1, &["one schema"]);

    for (name, n) in [("lake/1.avro", 1), ("lake/2.avro", 2)] {
        sandbox.write(name, file(SCHEMA, &[row(n, Some(0.5), "a", 1)]));
    }
    assert_eq!(sandbox.pol(&["run", "-e", "", "lake", "--to", "csv"]).ok(), "n,v,m.s,a\n1,0.5,a,[1]\n2,0.5,a,[1]\n");
    sandbox.pol(&["run", "-e", "omit on v when n > 1; missing on `m.s` when n == 1", "lake", "-o", "out/"]).ok();
    assert_eq!(as_json(&sandbox, "out/1.avro"), "{\"n\":1,\"v\":0.5,\"m\":{\"s\":null},\"a\":[1]}\n");
    assert_eq!(as_json(&sandbox, "out/2.avro"), "{\"n\":2,\"m\":{\"s\":\"a\"},\"a\":[1]}\n");
}
