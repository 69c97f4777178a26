//! What `expect` can say of the output and the log, and the report of `pol test`.

use crate::sandbox::{Outcome, Sandbox};

const DATA: &str = "t,sensor,temp
2024-06-01T08:00,north,10.5
2024-06-01T09:00,south,20.5
2024-06-01T10:00,north,30.5
2024-06-01T11:00,south,
";
const RULES: &str = "param $by = 2.0
warm: offset($by) on temp when sensor == \"north\"
late: delay(1h) when @row == 1
";

fn test_on(name: &str, data: &str, rules: &str, conditions: &[&str]) -> Outcome {
    let steps: String = conditions.iter().map(|condition| format!("expect {condition}\n")).collect();
    let scenario = format!("{rules}\ntest \"t\" {{\ndata \"{name}\"\n{steps}}}\n");
    Sandbox::with(&[(name, data), ("x.pol", &scenario)]).pol(&["test"])
}

fn test(rules: &str, conditions: &[&str]) -> Outcome {
    test_on("in.csv", DATA, rules, conditions)
}

#[test]
fn aggregates_measure_the_output_the_input_and_the_log() {
    let holding = [
        "rows() == 4 and rows(temp is null) == 1 and rows(where: sensor == \"north\") == 2",
        "sum(temp) == 65.5 and sum(temp, from: input) == 61.5 and mean(temp, from: input) == 20.5",
        "std(temp, from: input) == 10 and min(temp) == 12.5 and max(temp) == 32.5 and min(1, 2) == 1",
        "first(sensor) == \"south\" and last(temp) is null and distinct(sensor) == 2 and max(sensor) == \"south\"",
        "max(t) - min(t) == 3h and first(t) == 2024-06-01T09:00 and some(hour(@time) == 11) and not some(temp > 99)",
        "abs(mean(temp) - mean(temp, from: input)) between 1.3 and 1.4",
        "rows(from: log) == count() and distinct(rule, from: log) == 2 and first(row, from: log) == 2",
        "every(number(after) - number(before) == $by, where: error == \"offset\", from: log)",
        "rows(t < prev(t)) == 1 and sum(t - prev(t), from: input) == 3h",
    ];
    test(RULES, &holding).ok();
}

#[test]
fn clean_is_the_cell_of_the_row_that_an_output_row_comes_from() {
    let rules = format!("{RULES}duplicate when @row == 2\ndrop when @row == 4");
    let holding = [
        "every(temp - clean(temp) == if(sensor == \"north\", 2, 0))",
        "first(clean(@row)) == 2 and last(clean(@row)) == 3 and rows() == 4 and distinct(clean(@row)) == 3",
    ];
    test(&rules, &holding).ok();
}

#[test]
fn a_failure_gives_each_value_and_the_first_row_at_fault() {
    let unmet = ["every(temp < 30, where: temp is not null) or mean(temp) < 0", "first(sensor) == \"x\""];
    let facts = ["is false, first in row 3", "mean(temp) is 21.8333333333333", "first(sensor) is \"south\""];
    test(RULES, &unmet).fails(1, &facts);
    test(RULES, &["every(temp > 0)"]).fails(1, &["is false, first in row 4"]);
    test(RULES, &["every(temp > 0, where: sensor == \"west\")"]).fails(1, &["is null"]);
}

#[test]
fn the_output_is_read_with_the_types_and_the_layout_of_the_input() {
    let data = "Export\nt;v\n01.02.2024;1,5\n02.02.2024;2,5\n03.02.2024;3,5\n";
    let holding = ["sum(v) == 3.5 and rows(v is null) == 2 and max(t) == 2024-02-03"];
    test_on("in.csv", data, "raw(\"ERR\") on v when @row < 3", &holding).ok();
    test_on("in.csv", data, "drop", &["rows() == 0 and max(v) is null and sum(v) == 0"]).ok();
    test_on("in.csv", &format!("v\n{}", "0.1\n".repeat(3000)), "", &["sum(v) == 300 and mean(v) == 0.1"]).ok();

    let sandbox = Sandbox::with(&[("in.csv", DATA)]);
    sandbox.pol(&["run", "-e", "", "in.csv", "-o", "in.parquet"]).ok();
    let condition = "max(temp - clean(temp)) == 2 and min(t) == min(t, from: input) and rows(temp is null) == 1";
    sandbox.write("x.pol", format!("{RULES}test \"t\" {{\ndata \"in.parquet\"\nexpect {condition}\n}}"));
    sandbox.pol(&["test"]).ok();
}

#[test]
fn keys_and_items_of_json_are_columns_too() {
    let data = "{\"a\":1,\"h\":[{\"v\":1},{\"v\":2},{\"v\":3}]}\n{\"a\":2,\"h\":[{\"v\":4}]}\n";
    let holding = [
        "every(a is null and b == clean(a))",
        "every(`h[*].v` == 2 * clean(`h[*].v`)) and rows(`h[*].v` > 0) == 4",
        "sum(`h[*].v`) == 20 and last(`h[*].v`) == 8 and sum(`h[0].v`, from: input) == 5",
    ];
    test_on("in.jsonl", data, "rename(\"b\") on a\nscale(2) on `h[*].v`", &holding).ok();
    test_on("in.jsonl", data, "cut_line", &["rows() == 2 and every(a is null)"]).ok();
}

#[test]
fn the_output_of_a_preparation_is_a_table() {
    let scenario = "key sensor\nprepare tidy { fill locf on temp }";
    test(scenario, &["last(temp, from: tidy) == 20.5 and last(temp) is null and last(prev(temp)) == 20.5"]).ok();
}

#[test]
fn a_wrong_aggregate_is_explained() {
    let cases = [
        ("mean(tmep) > 0", "did you mean `temp`?"),
        ("mean(clean(tmep)) > 0", "there is no column `tmep`"),
        ("mean(sensor) > 0", "must be a number or a duration"),
        ("every(temp)", "must be a bool"),
        ("mean() > 0", "takes one expression"),
        ("rows(from: lgo) > 0", "`from` takes `input`, `output` or `log`"),
        ("rows(of: log) > 0", "has no parameter `of`"),
        ("every(clean(temp) > 0, from: input)", "only the rules' output has `clean`"),
        ("every(chance(50%))", "this draws"),
        ("chance(50%)", "this draws"),
        ("temp > 0", "as in every(temp is not null)"),
    ];
    cases.iter().for_each(|(condition, message)| test(RULES, &[condition]).fails(1, &[message]));
}

#[test]
fn junit_tells_a_failure_from_an_error_and_keeps_text_as_text() {
    let tests = "drop\ntest \"<a> & \\\"b\\\"\\u001b\" { data \"in.csv\"; expect rows() == 0 }\n\
        test \"fails\" { data \"in.csv\"; expect rows() > 0 }\ntest \"lost\" { data \"lost.csv\"; snapshot }\n";
    let sandbox =
        Sandbox::with(&[("s/in.csv", DATA), ("s/x.pol", tests), ("broken.pol", "drpo"), ("plain.pol", "drop")]);
    sandbox.pol(&["test", "--junit", "reports/junit.xml"]).fails(1, &["1 passed, 3 failed"]);
    let xml = sandbox.read("reports/junit.xml");
    let parts = [
        "<testsuites name=\"pol\" tests=\"4\" failures=\"1\" errors=\"2\"",
        "<testsuite name=\"s/x.pol\" tests=\"3\" failures=\"1\" errors=\"1\"",
        "<testcase name=\"&lt;a&gt; &amp; &quot;b&quot;\\u001b\" classname=\"s.x\" file=\"s/x.pol\" line=\"2\"",
        "<failure message=\"this does not hold: rows() is 0\">",
        "expect rows() &gt; 0",
        "<error message=\"cannot read s/lost.csv",
        "<testcase name=\"broken.pol\"",
    ];
    assert!(parts.iter().all(|part| xml.contains(part)) && !xml.contains("plain") && !xml.contains('\x1b'), "{xml}");
    for precious in ["s/x.pol", "s/in.csv"] {
        sandbox.pol(&["test", "--junit", precious]).fails(2, &["would overwrite"]);
    }
    assert_eq!((sandbox.read("s/x.pol").as_str(), sandbox.read("s/in.csv").as_str()), (tests, DATA));
}
