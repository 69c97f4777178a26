//! JSON keys that first appear after the sample.

use serde_json::{Value, json};

use super::jsonl::{after_sample, gives, run};
use crate::sandbox::Sandbox;

fn with_battery() -> String {
    after_sample("{\"a\":1}", &"{\"a\":1,\"power\":{\"volts\":3.5},\"note\":null}\n".repeat(2500))
}

#[test]
fn all_and_a_name_reach_a_late_key() {
    let input = with_battery();
    gives(&input, "scale(2) on all numeric", &input.replace(":1", ":2").replace("3.5", "7"));
    gives(&input, "scale(2) on `power.volts`", &input.replace("3.5", "7"));
    run(&input, "scale(2) on `power.volt`", &[]).fails(1, &["did you mean `power.volts`"]);
    let arrays = after_sample("{\"h\":[{\"a\":1}]}", "{\"h\":[{\"b\":3}],\"g\":[4]}\n");
    gives(&arrays, "scale(2) on `h[0].b`, `g[*]`", &arrays.replace('3', "6").replace('4', "8"));
}

#[test]
fn a_late_key_may_be_in_a_later_input() {
    let sandbox = Sandbox::with(&[("a.jsonl", "{\"a\":1}\n"), ("b.jsonl", "{\"a\":1,\"b\":2}\n")]);
    let output = sandbox.pol(&["run", "-e", "scale(2) on all", "a.jsonl", "b.jsonl"]).ok();
    assert_eq!(output, "{\"a\":2}\n{\"a\":2,\"b\":4}\n");
}

#[test]
fn a_late_key_changes_neither_the_event_time_nor_other_draws() {
    let early = "{\"t\":\"2024-01-01T10:00\",\"a\":1}";
    let scenario = "missing on each all when chance(50%) and hour(@time) == 10";
    let [plain, late] = ["}\n", ",\"seen\":\"2024-01-01T11:00\"}\n"]
        .map(|end| run(&after_sample(early, &early.replace('}', end).repeat(50)), scenario, &[]).ok());
    assert!(late.contains("\"seen\":null"));
    assert!(late.replace(",\"seen\":null", "").replace(",\"seen\":\"2024-01-01T11:00\"", "") == plain);
}

#[test]
fn a_pipe_names_the_key_that_all_cannot_reach() {
    let outcome = Sandbox::with(&[]).piped(&["run", "-e", "scale(2) on all"], with_battery().as_bytes());
    assert_eq!(outcome.stderr.matches(":1001: the key `power.volts` appears after").count(), 1, "{}", outcome.stderr);
}

#[test]
fn a_profile_has_late_keys_from_a_file_or_a_pipe() {
    let sandbox = Sandbox::with(&[("in.jsonl", &with_battery())]);
    let piped = sandbox.piped(&["profile", "--format", "jsonl"], with_battery().as_bytes());
    for outcome in [sandbox.pol(&["profile", "in.jsonl", "--format", "jsonl"]), piped] {
        let profile: Value = outcome.ok().lines().last().unwrap().parse().unwrap();
        let [_, volts] = &profile["columns"].as_array().unwrap()[..] else { panic!("{profile}") };
        let figures = ["name", "count", "nulls", "mean"].map(|figure| volts[figure].clone());
        assert_eq!(figures, [json!("power.volts"), json!(2500), json!(1000), json!(3.5)]);
    }
}

#[test]
fn init_declares_late_keys() {
    let scenario = Sandbox::with(&[("in.jsonl", &with_battery())]).pol(&["init", "in.jsonl"]).ok();
    assert!(scenario.contains("`power.volts`: float(1)"), "{scenario}");
}
