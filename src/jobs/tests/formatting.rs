//! Formatting changes nothing but the layout, and has nothing more to change the second time.

use regex::Regex;

use super::generate::Case;
use super::{attempt, job_on};
use crate::compiler::diagnostic::FileId;
use crate::compiler::syntax::{TokenKind, format, parse, tokens};
use crate::engine::Executor;
use crate::pipeline::{Job, OnBadRow};
use crate::runtime::random::SplitMix;

const CASES: u64 = 60;
const SPACES: &[&str] = &[" ", "  ", "\t", " \t "];
const BREAKS: &[&str] = &["\n", "\n", "\n\n\n  ", " # ¶\n", "#¶ \"{(`\t\n", "\n# ¶\n", " # ¶\n\n  # ¶\n\n"];

/// The same scenario with a blank, a line break or a numbered comment at about one place in `rarity` that takes one.
fn scattered(text: &str, seed: u64, rarity: usize) -> String {
    use TokenKind::*;
    let (mut rng, mut result) = (SplitMix::new(seed as i64), String::new());
    let (mut depth, mut line_goes_on) = (0, true);
    for token in tokens(text).into_iter().filter(|token| token.kind != Comment) {
        let spelling = &text[token.span];
        let continues = matches!(spelling, "and" | "or" | "else" | "on" | "for" | "until");
        let may_break = depth > 0 || line_goes_on || continues || matches!(token.kind, Newline | CloseBrace);
        if rng.below(rarity) == 0 {
            let filler = rng.pick(if may_break { BREAKS } else { SPACES }).unwrap();
            result += &filler.replace('¶', &result.len().to_string());
        }
        result += spelling;
        depth += i32::from(matches!(token.kind, OpenParen | OpenBracket));
        depth -= i32::from(matches!(token.kind, CloseParen | CloseBracket));
        line_goes_on = matches!(token.kind, Comma | Colon | Assign | Arrow | Semicolon | OpenBrace | Newline)
            || token.kind == Operator && spelling != "-"
            || matches!(spelling, "and" | "or" | "between" | "in" | "is");
    }
    if seed.is_multiple_of(5) { result.replace('\n', "\r\n") } else { result }
}

fn comments(text: &str) -> Vec<&str> {
    let comments = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Comment);
    comments.map(|token| text[token.span].trim_end()).collect()
}

/// Formats a scenario, and checks what must hold of any.
fn examined(text: &str, spans: &Regex) -> String {
    let tree = |text: &str| {
        let (file, faults) = parse(text, FileId(0));
        assert_eq!(faults, [], "in\n{text}");
        spans.replace_all(&format!("{file:?}"), "").into_owned()
    };
    let written = tree(text);
    let formatted = format(text).unwrap_or_else(|| panic!("this was not formatted:\n{text}"));
    assert!(tree(&formatted) == written, "the meaning changed:\n{text}\n{formatted}");
    assert_eq!(comments(&formatted), comments(text));
    let again = format(&formatted).unwrap();
    assert!(again == formatted, "{}", similar::TextDiff::from_lines(&formatted, &again).unified_diff());
    assert!(!formatted.lines().any(|line| line.ends_with([' ', '\t'])), "a line ends in a blank:\n{formatted}");
    formatted
}

fn spans() -> Regex {
    Regex::new(r"start: [0-9]+, end: [0-9]+").unwrap()
}

#[test]
fn every_form_survives_comments_anywhere() {
    let spans = spans();
    for seed in 0..CASES {
        examined(&scattered(include_str!("../../compiler/syntax/tests/tour.pol"), seed, 1 + seed as usize % 6), &spans);
    }
}

#[test]
fn generated_scenarios_give_the_same_bytes() {
    let (spans, mut compared) = (spans(), 0);
    for seed in 0..CASES {
        let case = Case::new(seed);
        examined(&case.scenario, &spans);
        let formatted = examined(&scattered(&case.scenario, seed, [2, 10, 50][seed as usize % 3]), &spans);

        let job = job_on(case.input.format.file_name(), &case.input.text);
        let job = Job { executor: Executor::Interp, threads: 1, on_bad_row: OnBadRow::Pass, ..job };
        let [before, after] = [&case.scenario, &formatted].map(|scenario| attempt(scenario, &job).ok());
        assert!(before == after, "the output changed:\n{}\n{formatted}", case.scenario);
        compared += u64::from(before.is_some());
    }
    assert!(compared > CASES / 2);
}
