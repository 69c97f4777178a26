//! What the language promises, sentence by sentence, with outputs worked out by hand.

mod episodes;
mod memory;
mod order;
mod series;
mod values;

use super::{column, job_on, on_both, table};
use crate::pipeline::Job;

/// A scenario, an input and what comes of them.
type Example = (&'static str, &'static str, &'static str);

/// A table in which `n` and `x` count from 1 and from 10 in tens, from a word such as `3b` for each row: the hour of
/// its time `t`, or `_` for none, and its key `k`, which is `a` if left out.
fn timeline(words: &str) -> String {
    let words: Vec<&str> = words.split(' ').collect();
    table("n,t,k,x", words.len(), |n| {
        let (hour, key) = words[n - 1].split_at(words[n - 1].find(char::is_alphabetic).unwrap_or(words[n - 1].len()));
        let time = if hour == "_" { String::new() } else { format!("2024-01-01T{hour:0>2}:00:00") };
        format!("{n},{time},{},{n}0", if key.is_empty() { "a" } else { key })
    })
}

const TIMELINE_SCHEMA: &str = "schema { n: int, t: time, k: text, x: float }";

/// Reports all the examples that go wrong, not just the first.
fn check(examples: &[Example], observe: impl Fn(&str, &str) -> Result<String, String>) {
    let mut wrong = String::new();
    for (scenario, input, expected) in examples {
        let found = observe(scenario, input).unwrap_or_else(|message| message);
        if found != *expected {
            wrong += &format!("{scenario}\n  on       {input}\n  expected {expected}\n  found    {found}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

fn on_timeline(rules: &str, words: &str, only: Option<Vec<String>>) -> Result<super::Written, String> {
    on_both(&format!("{TIMELINE_SCHEMA}\n{rules}"), &Job { only, ..job_on("in.csv", &timeline(words)) })
}

/// A column in one line, with `_` for an empty cell.
fn spelled(csv: &str, name: &str) -> String {
    let cells: Vec<_> =
        column(csv, name).into_iter().map(|cell| if cell.is_empty() { "_".into() } else { cell }).collect();
    cells.join(" ")
}

/// The inputs are timelines, and the results one column of the output.
fn check_column(name: &str, examples: &[Example]) {
    check(examples, |rules, words| Ok(spelled(&on_timeline(rules, words, None)?.data, name)));
}

/// The lines under the header, with `|` between them.
fn body(csv: &str) -> String {
    csv.lines().skip(1).collect::<Vec<_>>().join("|")
}
