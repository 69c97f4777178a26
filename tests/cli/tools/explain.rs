//! `pol explain`.

use crate::sandbox::Sandbox;

const INPUT: &str = "n,t,k,x,y\n1,2024-01-01T00:00,a,1.5,2\n2,2024-01-01T01:00,b,2.5,4\n";
const SCHEMA: &str = "schema { n: int, t: time, k: text, x: float, y: float }\n";

const EVERYTHING: &str = r#"
import "std/sensor"
param $rate = 10%
key k

let $hot = x > col_mean(x)
probe: stuck(rate: if($hot, 1%, 0)) on each x, y
night: when during(22:00, 06:00)   # a comment
    for 3 rows {
  noise(
    sigma: ramp(0, 2),
  ) on all numeric except n
} else when $hot {
  one of when chance($rate) for 2h {
    3 => swap on x, y
    drop
  }
}
split {
  stream cable {}
  stream radio when chance(30%) { late: delay(1h) when fired(night, max_age: 1h, key: "a") }
}
set(prev(x)) on y
"#;

fn explain(rules: &str, more: &[&str]) -> String {
    Sandbox::with(&[("in.csv", INPUT)]).pol(&[&["explain", "-e", rules, "in.csv"], more].concat()).ok()
}

#[test]
fn a_scenario_with_every_need() {
    insta::assert_snapshot!(explain(EVERYTHING, &["--set", "rate=25%"]));
}

#[test]
fn a_cluster_gets_the_finest_division_or_every_reason() {
    for (rules, verdict) in [
        ("id n; noise(1) on x; duplicate", "any worker can take any tuple\n"),
        ("id n; key k; noise(1) on x when chance(5%) for 1h", "divided by `k`\n"),
        ("id n; key k; delay(1h)", "divided by `k`\n"),
        ("id n; key k; set(latest(x)) on y", "divided by `k`\n"),
        ("id n; span 2024-01-01 to 2024-02-01; noise(@progress) on x", "any worker can take any tuple\n"),
        ("key k; drop", "  - no `id` is declared, so a tuple is known by its place in the whole input\n"),
        ("id n; a: duplicate(after: 1h)", "  - no `key` is declared, so the order of all tuples matters to `a`\n"),
        ("id n; key k; a: set(latest(x, \"b\")) on y", "  - another key's state is read by `a`\n"),
        ("id n; a: noise(@progress) on x", "  - a first pass over the whole input is needed by `a`\n"),
        ("id n; order by time", "  - `order by time` sorts the whole output\n"),
    ] {
        let text = explain(rules, &[]);
        let said = text.split_once("On a cluster: ").unwrap().1;
        assert_eq!(said.trim_start_matches("one worker must take everything\n"), verdict, "{rules}");
    }
}

#[test]
fn a_figure_that_depends_on_another_takes_another_pass() {
    assert!(explain("drop when x > col_mean(x)", &[]).contains("First pass: one,"));
    assert!(explain("drop when exactly(1, among: x > col_mean(x))", &[]).contains("First pass: 2 in a row,"));
}

#[test]
fn a_schema_stands_in_for_the_input() {
    let (sandbox, rules) = (Sandbox::with(&[]), format!("{SCHEMA}{EVERYTHING}"));
    assert_eq!(sandbox.pol(&["explain", "-e", &rules]).ok(), explain(&rules, &[]));
    sandbox.pol(&["explain", "-e", &rules, "--emit", "ir"]).fails(2, &["first pass", "name an input"]);
}

#[test]
fn without_types_there_are_only_the_rules() {
    let sandbox = Sandbox::with(&[]);
    let outcome = sandbox.pol(&["explain", "-e", "freeze on all"]);
    assert!(outcome.stderr.contains("name an input, or declare a schema"));
    assert_eq!(outcome.ok(), "Rules\n  freeze  freeze on all\n");
    assert!(sandbox.pol(&["explain", "-e", EVERYTHING]).ok().contains("radio"));
    sandbox.pol(&["explain", "-e", "freeze on x", "--emit", "clif"]).fails(2, &["declare a schema"]);
}

#[test]
fn a_faulty_scenario_gets_its_diagnostics() {
    let outcome = Sandbox::with(&[("in.csv", INPUT)]).pol(&["explain", "-e", "missing on z", "in.csv"]);
    assert_eq!(outcome.stdout, "");
    outcome.fails(1, &["no column `z`"]);
}

#[test]
fn names_cannot_steer_the_terminal() {
    let sandbox = Sandbox::with(&[("in.csv", "k,a\u{1b}[2J\nx,1\n")]);
    for more in [&[][..], &["--emit", "ir"]] {
        let text =
            sandbox.pol(&[&["explain", "-e", "freeze on `a\u{1b}[2J`; missing on all", "in.csv"], more].concat()).ok();
        assert!(text.contains("a\\u{1b}[2J") && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
fn the_code_holds_the_figures_of_the_first_pass() {
    let rules = "high: missing on y when x > col_mean(y)";
    insta::assert_snapshot!(explain(rules, &["--emit", "ir"]));
    let clif = explain(rules, &["--emit", "clif"]);
    assert!(clif.starts_with("function ") && clif.contains("fcmp"), "{clif}");
}

#[test]
fn preparations_and_experiments_get_a_line_each() {
    let blocks = "param $r = 1%\nprepare p { window all; dedupe; detect [iqr, lof(9)] repair locf }\n\
                  experiment e { vary $r in [1%, 2%]; repeat 3; predict y from x with knn }";
    let said = Sandbox::with(&[("in.csv", INPUT)]).pol(&["explain", "-e", blocks, "in.csv"]).ok();
    let lines = [
        "  p/iqr                dedupe, then detect iqr repair locf; as one table\n",
        "  p/lof(neighbors: 9)  dedupe, then detect lof(neighbors: 9) repair locf; as one table\n",
        "  e  predict `y` with knn; 2 levels of $r × 3 seeds × 2 preparations; in windows of 1008 rows\n",
    ];
    assert!(lines.iter().all(|line| said.contains(line)), "{said}");
}
