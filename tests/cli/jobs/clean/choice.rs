//! Which steps run, and where their results may go.

use super::{series, words};
use crate::sandbox::{Outcome, Sandbox};

const SEVERAL: &str = "
param $fill = 0
scale(1000) on x
prepare zero { fill set($fill) }
prepare other { fill locf on elsewhere }
prepare grid { detect [iqr, hampel] repair [drop, locf] }
";

fn on(scenario: &str, flags: &str) -> Outcome {
    let sandbox = Sandbox::with(&[("s.pol", scenario), ("in.csv", &series("1 2 _ 3 99 4"))]);
    sandbox.pol(&words(&format!("clean s.pol in.csv {flags}")))
}

#[test]
fn use_picks_a_block_or_one_combination_and_nothing_else_runs() {
    assert_eq!(on(SEVERAL, "--use zero").ok(), series("1 2 0 3 99 4"));
    assert_eq!(on(SEVERAL, "--use zero --set fill=7").ok(), series("1 2 7 3 99 4"));
    assert_eq!(on(SEVERAL, "--use grid/iqr/drop").ok(), series("1 2 _ 3 4"));
    assert_eq!(on(SEVERAL, "--use grid/iqr/locf").ok(), series("1 2 _ 3 3 4"));
    assert_eq!(on("prepare one { fill [locf] }", "--use one").ok(), series("1 2 2 3 99 4"));
}

#[test]
fn a_choice_that_is_missing_or_wrong_is_refused_with_the_names() {
    on("scale(2) on x", "").fails(2, &["has no `prepare` block", "-e"]);
    on("prepare a { dedupe }\nprepare b { dedupe }", "").fails(2, &["2 preparations", "`a` and `b`", "--use a"]);
    on(SEVERAL, "--use grid").fails(2, &["4 preparations", "`grid/hampel/locf`", "--use grid/iqr/drop"]);
    on(SEVERAL, "--use grid/iqr/lofc").fails(2, &["no preparation", "did you mean `grid/iqr/locf`?"]);
    on(SEVERAL, "--use other").fails(1, &["s.pol:5", "`elsewhere`"]);
}

#[test]
fn a_fault_in_a_block_that_was_not_meant_does_not_hide_the_wrong_choice() {
    on(SEVERAL, "--use zeor").fails(2, &["did you mean `zero`?"]);
    on(SEVERAL, "").fails(2, &["`zero`, `other` and `grid`", "--use zero"]);
}

#[test]
fn steps_on_the_command_line_may_be_bare_or_in_a_block() {
    let piped = |steps| Sandbox::with(&[]).piped(&["clean", "-e", steps], series("1 b:_ _").as_bytes());
    assert_eq!(piped("key k; fill locf").ok(), series("1 b:_ 1"));
    assert_eq!(piped("key k; prepare p { fill locf }").ok(), series("1 b:_ 1"));
    piped("fill [locf, mean]").fails(2, &["--use steps/locf"]);
    piped("fill lofc").fails(1, &["-e:1:6", "`locf`"]);
    piped("missing on x").fails(1, &["-e:1"]);
}

#[test]
fn no_output_may_replace_an_input_or_another_output() {
    on(SEVERAL, "--use zero -o in.csv").fails(1, &["-o would overwrite in.csv"]);
    on(SEVERAL, "--use zero --found s.pol").fails(1, &["--found would overwrite s.pol"]);
    on(SEVERAL, "--use zero --log a.csv --found a.csv").fails(2, &["--log and --found would both write a.csv"]);
    on(SEVERAL, "--use zero --found -").fails(2, &["would both write standard output"]);
}

#[test]
fn the_manual_shows_what_the_example_does() {
    let page = include_str!("../../../../docs/reference/clean.md");
    let example = include_str!("../../../../examples/repair.pol");
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let sandbox = Sandbox::with(&[("examples/repair.pol", example), ("examples/data/weather.csv", super::WEATHER)]);
    let outcomes: Vec<_> = block("sh").lines().map(|line| sandbox.pol(&words(line)[1..])).collect();
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:?}");
    assert_eq!(outcomes[1].stderr, block("text"));
    assert!(block("pol").lines().chain(block("sh").lines()).all(|line| example.contains(line)));
    assert!(block("csv").lines().all(|record| sandbox.read("repairs.csv").lines().any(|line| line == record)));
}
