//! The reader and the splicer against `serde_json`, wherever chunk borders fall.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::is_number;
use crate::compiler::scenario::Parsed;
use crate::engine::Executor;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::jobs::pollute::in_memory;
use crate::pipeline::{Job, OnBadRow};

fn run(scenario: &str, input: &str, chunk_bytes: usize, to: Kind, on_bad_row: OnBadRow) -> String {
    let job = Job::on(vec![Origin::Memory { name: "in.jsonl".to_owned(), bytes: input.as_bytes().into() }]);
    let job = Job { chunk_bytes, to: Some(to), on_bad_row, executor: Executor::Interp, threads: 1, ..job };
    let product = in_memory(&Parsed::new(Path::new("test.pol"), scenario), &job);
    String::from_utf8(product.unwrap_or_else(|failure| panic!("{}", failure.render(false))).data).unwrap()
}

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    proptest::sample::select(texts).prop_map(str::to_owned)
}

fn leaf() -> BoxedStrategy<String> {
    prop_oneof![
        one_of(&["null", "true", "false", "0", "-0.50", "1E+3", "12345678901.2345678", "[]", r#"[1, {"a": "]"}]"#]),
        r#""(\\["\\/bfnrt]|\\u00e9|\\ud83d\\ude0e|[a-z ,:{}é😎]){0,12}""#,
    ]
    .boxed()
}

/// Some of these members, in any order and spacing.
fn object(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let gap = || one_of(&["", "", "", "", "", " ", "\t "]);
    let member = |(key, value): (&'static str, _)| {
        let spelled =
            (gap(), gap(), value, gap()).prop_map(move |(a, b, value, c)| format!("{a}\"{key}\":{b}{value}{c}"));
        proptest::option::weighted(0.7, spelled)
    };
    let members: Vec<_> = members.into_iter().map(member).collect();
    members
        .prop_shuffle()
        .prop_map(|members| format!("{{{}}}", members.into_iter().flatten().collect::<Vec<_>>().join(",")))
        .boxed()
}

fn line() -> BoxedStrategy<String> {
    let inner = prop_oneof![4 => object(vec![("v", leaf()), ("w", leaf())]), 1 => one_of(&["null"])].boxed();
    object(vec![("a", leaf()), (r"a long key that is spelled \u0062", leaf()), ("m", inner)])
}

/// Lines come again, so that the quick way gets its share.
fn file(line: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    let ended = (line, one_of(&["\n", "\n", "\r\n", "\r", " \n \n"])).prop_map(|(line, end)| line + &end);
    (proptest::collection::vec(ended, 1..6), any::<bool>()).prop_map(|(lines, is_ended)| {
        let text = lines.concat().repeat(2);
        if is_ended { text } else { text.trim_end().to_owned() }
    })
}

fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).filter(|line| !line.trim().is_empty())
}

fn values(text: &str) -> Vec<Value> {
    rows(text).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Like most errors, `omit` and `rename` leave a null alone.
fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

const SCHEMA: &str = "schema { a: text, `m.v`: text, `m.w`: text }\n";

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_empty_scenario_is_the_identity(input in file(line()), chunk in 1..400usize) {
        prop_assert_eq!(run("", &input, chunk, Kind::Jsonl, OnBadRow::Stop), input);
    }

    #[test]
    fn an_array_is_read_as_its_lines_are(
        items in proptest::collection::vec((line(), one_of(&[",", ", ", "\r\n,\t", ",\n\n"])), 1..6),
        chunk in 1..400usize,
    ) {
        let objects = || items.iter().map(|(item, _)| item);
        let inside: String = items.iter().map(|(item, comma)| item.replace("\t ", "\n\t") + comma).collect();
        let array = format!("[{inside}{{}}]");
        let lines: String = objects().map(|item| format!("{item}\n")).chain(["{}".to_owned()]).collect();
        let scenario = format!("{SCHEMA}omit on a\nduplicate when chance(30%)\ndrop when chance(30%)");
        let as_array = |scenario: &str| {
            let job = Job::on(vec![Origin::Memory { name: "in.json".to_owned(), bytes: array.as_bytes().into() }]);
            let job = Job { chunk_bytes: chunk, executor: Executor::Interp, threads: 1, ..job };
            in_memory(&Parsed::new(Path::new("test.pol"), scenario), &job).unwrap().data
        };
        prop_assert_eq!(as_array(""), array.as_bytes());
        let expected = values(&run(&scenario, &lines, chunk, Kind::Jsonl, OnBadRow::Stop));
        prop_assert_eq!(serde_json::from_slice::<Vec<Value>>(&as_array(&scenario)).unwrap(), expected);
    }

    #[test]
    fn cells_are_what_serde_reads(input in file(line()), chunk in 1..400usize) {
        let output = run(SCHEMA, &input, chunk, Kind::Csv, OnBadRow::Stop);
        let mut reader = csv::Reader::from_reader(output.as_bytes());
        let names = reader.headers().unwrap().clone();
        prop_assert_eq!(csv::Reader::from_reader(output.as_bytes()).records().count(), rows(&input).count());
        for (record, object) in reader.records().zip(values(&input)) {
            for (name, cell) in names.iter().zip(&record.unwrap()) {
                match name.split('.').fold(&object, |object, key| &object[key]) {
                    Value::Null => prop_assert_eq!(cell, ""),
                    Value::String(text) => prop_assert_eq!(cell, text),
                    other => prop_assert_eq!(&serde_json::from_str::<Value>(cell).unwrap(), other),
                }
            }
        }
    }

    #[test]
    fn edits_are_what_serde_would_make(input in file(line()), chunk in 1..400usize) {
        let scenario = format!("{SCHEMA}omit on a\nrename(\"x\") on `m.w`\nset(\"\\\"é\") on `m.v`");
        let mut expected = values(&input);
        for object in &mut expected {
            take(object, "a");
            object["m"]["v"] = "\"é".into();
            if let Some(value) = take(&mut object["m"], "w") {
                object["m"]["x"] = value;
            }
        }
        prop_assert_eq!(values(&run(&scenario, &input, chunk, Kind::Jsonl, OnBadRow::Stop)), expected);
    }

    #[test]
    fn a_damaged_line_is_bad_if_serde_refuses_it(line in line(), damage in "[-0-9.e\"\\\\,:\\]{} \t]?", chunk in 1..400usize) {
        let mut input = String::new();
        for (at, character) in line.char_indices() {
            input += &format!("{line}\n{}{damage}{}\n", &line[..at], &line[at + character.len_utf8()..]);
        }
        // Beyond the sample, a key that the damage has changed is simply unknown.
        let input = "{\"a\":1}\n".repeat(1000) + &input;
        let is_good = |line: &&str| line.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok();
        let output = run("", &input, 10 * chunk, Kind::Jsonl, OnBadRow::Skip);
        prop_assert_eq!(rows(&output).skip(1000).collect::<Vec<_>>(), rows(&input).skip(1000).filter(is_good).collect::<Vec<_>>());
    }

    #[test]
    fn numbers_are_those_of_serde(text in "-?[-+0-2.eE]{0,5}") {
        prop_assert_eq!(is_number(text.as_bytes()), serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok());
    }
}
