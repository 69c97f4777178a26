//! Each limit, just below and above it, under a cap on memory and processor time.
//!
//! The cap on time is far above what is needed. It is there to end work that grows with the square of the input.
#![cfg(target_os = "linux")]

mod blocks;
mod reorder;

use std::fmt::Write;
use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox, finish};

const MIB: usize = 1 << 20;
/// The stack that compiling reserves counts towards the cap, though it is hardly touched.
const STACK_MIB: usize = 64;
const INPUT: &str = "a,b\n1,2\n";

/// Runs a shell line in which `pol` may have so many MiB of data.
fn capped(sandbox: &Sandbox, mebibytes: usize, line: &str) -> Outcome {
    let caps = format!("ulimit -d {} && ulimit -t 120", (STACK_MIB + mebibytes) << 10);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("pol() {{ ({caps} && exec \"$0\" \"$@\"); }}; {line}"), env!("CARGO_BIN_EXE_pol")]);
    shell.current_dir(sandbox.path("")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    finish(shell, b"")
}

fn run(scenario: &str, input: &str, mebibytes: usize) -> Outcome {
    capped(&Sandbox::with(&[("s.pol", scenario), ("in.csv", input)]), mebibytes, "pol run -q --threads 2 s.pol in.csv")
}

#[test]
fn a_scenario_may_have_4_mib() {
    let of_size = |size: usize| format!("#{}\nscale(2) on b", "-".repeat(size - 15));
    assert_eq!(run(&of_size(4 * MIB), INPUT, 256).ok(), "a,b\n1,4\n");
    run(&of_size(4 * MIB + 1), INPUT, 32).fails(1, &["s.pol is over the limit of 4 MiB"]);
}

#[test]
fn a_scenario_may_have_100_000_statements() {
    let check = |scenario: &str| capped(&Sandbox::with(&[("s.pol", scenario)]), 512, "pol check s.pol");
    check(&"drop\n".repeat(100_000)).ok();
    check(&"drop\n".repeat(100_001)).fails(1, &["100,000"]);

    let doubling: String = (1..60).map(|n| format!("def d{n}() {{ d{0}(); d{0}() }}\n", n - 1)).collect();
    check(&format!("def d0() {{ drop }}\n{doubling}d59()")).fails(1, &["100,000"]);
}

#[test]
fn nesting_may_be_128_deep() {
    let blocks = |depth| format!("{}offset(1) on b{}", "when a > 0 {".repeat(depth), "}".repeat(depth));
    let chain = |depth| format!("let $x = a{}\nset($x) on b", " + a".repeat(depth));
    assert_eq!(run(&blocks(128), INPUT, 64).ok(), "a,b\n1,3\n");
    assert_eq!(run(&chain(128), INPUT, 64).ok(), "a,b\n1,129\n");
    for scenario in [blocks(129), blocks(20_000), chain(129), chain(20_000)] {
        run(&scenario, INPUT, 64).fails(1, &["the limit of 128 levels"]);
    }
}

#[test]
fn a_record_may_have_64_mib() {
    // Beyond the sample, which would only make the test slow.
    let rows = "1,x\n".repeat(1200);
    let input = |size: usize| format!("a,b\n{rows}1,{}\n", "x".repeat(size - 2));
    let output = run("scale(2) on a", &input(64 * MIB), 512).ok();
    assert!(output == input(64 * MIB).replace("\n1,", "\n2,"));
    run("scale(2) on a", &input(64 * MIB + 1), 512).fails(1, &["in.csv:1202", "the limit of 64 MiB"]);
}

#[test]
fn a_record_without_an_end_is_refused() {
    for (start, format) in [("a,b\\n1,", "csv"), ("{\"a\": 1}\\n{\"a\": \"", "jsonl")] {
        let line = format!("{{ printf '{start}'; yes x | tr -d '\\n'; }} | pol run -e '' --from {format}");
        capped(&Sandbox::with(&[]), 512, &line).fails(1, &["standard input:2", "limit of 64 MiB"]);
    }
}

#[test]
fn a_table_may_have_100_000_columns() {
    let header = |columns: usize| (1..=columns).map(|n| format!("v{n}")).collect::<Vec<_>>().join(",");
    let input = |columns: usize, last: u8| format!("{}\n{}{last}\n", header(columns), "1,".repeat(columns - 1));
    assert!(run("scale(2) on v100000", &input(100_000, 2), 512).ok() == input(100_000, 4));
    run("", &input(100_001, 2), 512).fails(1, &["in.csv:1", "the limit of 100,000"]);
}

#[test]
fn a_tuple_may_have_10_000_copies() {
    assert_eq!(run("duplicate(10_000)", INPUT, 64).ok().lines().count(), 10_002);
    run("duplicate(10_001)", INPUT, 64).fails(1, &["must be from 0 to 10000"]);
    run(&"duplicate(9_000)\n".repeat(20), INPUT, 64).fails(1, &["in.csv:2", "the limit of 10,000"]);
}

#[test]
fn an_input_larger_than_memory_is_streamed_and_sorted() {
    const ROWS: usize = 140_000;
    let (filler, mut input) = ("x".repeat(1000), String::from("t,n,note\n"));
    // Each time comes twice, so that stability shows.
    let time = |n: usize| n * 7919 % (ROWS / 2);
    (0..ROWS).for_each(|n| writeln!(input, "{},{n},{filler}", time(n)).unwrap());
    let mebibytes = 64;
    assert!(input.len() > (STACK_MIB + mebibytes) * MIB);

    let schema = "schema { t: time(\"unix\"), n: int }";
    let sandbox = Sandbox::with(&[("in.csv", &input)]);
    let numbers = |rules: &str| -> Vec<usize> {
        let line = format!("pol run -q --threads 2 -e '{schema}; {rules}' in.csv -o out.csv && cut -d, -f2 out.csv");
        capped(&sandbox, mebibytes, &line).ok().lines().skip(1).map(|n| n.parse().unwrap()).collect()
    };
    assert!(numbers("offset(1) on n").into_iter().eq(1..=ROWS));
    let mut sorted: Vec<usize> = (0..ROWS).collect();
    sorted.sort_by_key(|&n| time(n));
    assert!(numbers("order by time") == sorted);
}

#[test]
fn a_rule_that_holds_very_many_columns_is_interpreted() {
    for (rules, columns, engine) in [
        ("sparse(10%) on all", 300, "jit"),
        ("sparse(10%) on all", 10_000, "interp"),
        ("scale(2) on all; offset(1) on all", 2_000, "interp"),
    ] {
        let header = (0..columns).map(|n| format!("v{n}")).collect::<Vec<_>>().join(",");
        let sandbox = Sandbox::with(&[("in.csv", &format!("{header}\n{}1\n", "1,".repeat(columns - 1)))]);
        let run = |more: &str| capped(&sandbox, 256, &format!("pol run -q -e '{rules}' in.csv {more}")).ok();
        assert!(run("--summary summary.json") == run("--engine interp"));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&sandbox.read("summary.json")).unwrap()["engine"], engine);
    }
}

#[test]
fn a_text_may_have_64_mib_however_it_grows() {
    let rows = format!("a,b\n{}", "xy,1\n".repeat(3000));
    let long = format!("a,b\n{},1\n", "x".repeat(70_000));
    let header = (0..2000).map(|n| format!("v{n}")).collect::<Vec<_>>().join(",");
    let wide = format!("{header}\n{}{}\n", "x,".repeat(1999), "x".repeat(MIB));
    for (scenario, input) in [
        ("set(coalesce(concat(latest(a), latest(a)), a)) on a", &rows),
        ("set(concat(latest(a), latest(a))) on a when @id > 1 and latest(a) is not null", &rows),
        ("affix(coalesce(latest(a), a), coalesce(latest(a), a)) on a", &rows),
        ("replace(\"x\", a) on a", &long),
        ("replace(\".+\", \"$0$0\") on a\n".repeat(12).as_str(), &long),
        (&format!("replace(\".+\", \"{}\") on a", "$0".repeat(70_000)), &long),
        ("merge(v1999) on all", &wide),
    ] {
        run(scenario, input, 1024).fails(1, &["in.csv:2", "the limit of 64 MiB"]);
    }
}

#[test]
fn a_long_replacement_is_made_if_its_result_is_within_the_limit() {
    let (text, with) = ("x".repeat(70_000), "y".repeat(1000));
    let output =
        run(&format!("replace(\"(?<n>a)(b)\", \"${{2}}{with}${{n}}$$\") on a"), &format!("a,b\n{text}abc,1\n"), 64);
    assert!(output.ok() == format!("a,b\n{text}b{with}a$c,1\n"));
}

#[test]
fn a_text_over_the_limit_stops_a_require() {
    let condition = format!("require length(concat(c{})) < 5", ", c".repeat(700));
    let scenario = format!("prepare p {{ {condition} }}\nexperiment e {{ predict a from b with knn }}");
    let input = format!("a,b,c\n{}1,2,{}\n", "1,2,x\n2,3,x\n".repeat(20), "x".repeat(100_000));
    let sandbox = Sandbox::with(&[("s.pol", &scenario), ("in.csv", &input)]);
    for line in ["pol clean s.pol in.csv", "pol experiment s.pol in.csv -o results --threads 2"] {
        capped(&sandbox, 512, line).fails(1, &["`require` makes a text that is over the limit of 64 MiB"]);
    }
}
