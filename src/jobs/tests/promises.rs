//! The four promises about randomness. `agreement` and `frozen` carry most of the first.

use super::{attempt, column, job_on, pollute, rows, table};
use crate::pipeline::Job;

fn readings() -> String {
    table("n,t,k,x,y", 600, |n| format!("{n},2024-01-01T{:02}:{:02}:00,s{},{n}.5,{}", n / 60, n % 60, n % 3, n % 17))
}

/// The id, column and new text of each record of the rules with this prefix.
fn changes(scenario: &str, input: &str, prefix: &str) -> Vec<[String; 3]> {
    let records = rows(&pollute(scenario, input).log).into_iter().filter(|record| record[3].starts_with(prefix));
    records.map(|record| [0, 5, 7].map(|field| record[field].clone())).collect()
}

#[test]
fn the_seed_decides_the_bytes() {
    let (rules, job) = ("noise(1) on x when chance(50%)", job_on("in.csv", &readings()));
    let run =
        |declared: u64, seed| attempt(&format!("seed {declared}; {rules}"), &Job { seed, ..job.clone() }).unwrap();
    assert_eq!(run(1, None), run(1, None));
    assert_eq!(run(1, None), run(2, Some(1)));
    assert_ne!(run(1, None), run(2, None));
    assert_eq!(run(0, None), attempt(rules, &job).unwrap());
}

#[test]
fn other_statements_leave_named_draws_alone() {
    let (mine, other) =
        ("mine: noise(uniform(1, 2)) on x when chance(30%) for 2 rows", "noise(1) on y when chance(50%)");
    let choice = "picked: one of { mine_a: spike(1) on x; mine_b: noise(1) on x }";
    for statement in [mine, choice] {
        let alone = changes(&format!("outer: when chance(80%) {{ {statement} }}"), &readings(), "mine");
        assert!(alone.len() > 100);
        for scenario in [
            format!("{other}; outer: when chance(80%) {{ {statement} }}"),
            format!("outer: when chance(80%) {{ {other}; {statement}; {other} }}; {other}"),
            format!("let $u = uniform(0, 1); outer: when chance(80%) {{ {statement}; offset($u) on y }}"),
        ] {
            assert_eq!(changes(&scenario, &readings(), "mine"), alone, "{scenario}");
        }
    }
}

#[test]
fn a_higher_chance_only_adds_errors() {
    for rule in ["noise(uniform(1, 2)) on x", "spike(3) on each x, y", "noise(1) on any 1 of x, y", "swap on n, x, y"] {
        let [few, many] = [10, 20].map(|p| changes(&format!("{rule} when chance({p}%)"), &readings(), ""));
        assert!(few.len() > 30 && many.len() > few.len() + 30, "{rule}");
        assert!(few.iter().all(|change| many.contains(change)), "{rule}");
    }
}

#[test]
fn a_larger_exact_count_contains_a_smaller_one() {
    let [few, many] =
        [40, 90].map(|count| changes(&format!("missing on x when exactly({count}, weight: y)"), &readings(), ""));
    assert_eq!((few.len(), many.len()), (40, 90));
    assert!(few.iter().all(|change| many.contains(change)));
}

#[test]
fn with_an_id_each_key_can_run_apart() {
    let scenario = "key k; id n
        walk(1) on x when chance(10%) for uniform(5min, 20min)
        freeze on y when bursts(20%, 3)
        split { stream a when chance(50%) { noise(shared(uniform(0, 1), by: hour(t))) on any 1 of x, y }; stream b {} }
        one of { offset(prev(y)) on x; drop; duplicate }";
    let (input, whole) = (readings(), pollute(scenario, &readings()).data);
    for key in ["s0", "s1", "s2"] {
        let part = |csv: &str| -> String {
            csv.split_inclusive('\n').filter(|line| line.starts_with('n') || line.contains(key)).collect()
        };
        assert!(column(&part(&whole), "x").len() > 200);
        assert_eq!(pollute(scenario, &part(&input)).data, part(&whole));
    }
}

#[test]
fn the_knowledge_that_a_release_wrote_is_read_whole() {
    let stored = include_str!("../../../tests/stored/9cefa2c/files/knowledge.jsonl");
    let records = crate::jobs::knowledge::read("stored", stored).unwrap();
    assert_eq!(records.iter().map(|record| record.no_action).collect::<Vec<_>>(), [0.77458, 0.74768]);
    assert_eq!(crate::jobs::knowledge::write(&records), stored);
}
