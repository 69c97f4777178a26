//! The same scenario, seed and input give the same bytes in every release. A line of this snapshot may never change.

use super::distributions::random_builtins_missing_from;
use super::{pollute, table};

/// Rules, and the first and last column that show their work.
const RULES: &[(&str, usize, usize)] = &[
    ("set(0) on x when chance(50%)", 2, 2),
    ("set(uniform(0, 1)) on x", 2, 2),
    ("set(normal(0, 1)) on x", 2, 2),
    ("set(laplace(0, 1)) on x", 2, 2),
    ("set(exponential(1)) on x", 2, 2),
    ("set(pareto(1, 2)) on x", 2, 2),
    ("set(pick([1, 2, 3], [1, 2, 3])) on x", 2, 2),
    ("set(0) on x when exactly(2)", 2, 2),
    ("set(0) on x when bursts(50%, 2)", 2, 2),
    ("noise(1) on x", 2, 2),
    ("relative_noise(10%, 20%) on x", 2, 2),
    ("walk(1) on x", 2, 2),
    ("spike(5) on x", 2, 2),
    ("outlier on x", 2, 2),
    ("out_of_range on x", 2, 2),
    ("relabel on x", 2, 2),
    ("relabel([7, 8, 9]) on x", 2, 2),
    ("bit_flip on y", 3, 3),
    ("transpose_digits on y", 3, 3),
    ("swap on x, y, z", 2, 4),
    ("sparse(50%) on x, y, z", 2, 4),
    ("typo(2) on s", 5, 5),
    ("misread on s", 5, 5),
    ("shuffle_words on s", 5, 5),
    ("cut_line", 0, 5),
    ("one of { set(1) on x; 2 => set(2) on x; set(3) on x }", 2, 2),
    ("missing on any 1 to 2 of x, y, z", 2, 4),
    ("set(0) on each x, y when chance(50%) for pick([1, 2]) rows", 2, 3),
    ("set(shared(uniform(0, 1), by: k)) on x", 2, 2),
    ("set(shared(normal(0, 1), by: floor(n / 20))) on x", 2, 2),
    ("set(0) on x when shared(exactly(1), by: k)", 2, 2),
    ("set(0) on x when blocks(50%, 2)", 2, 2),
    ("confuse([1234, 1, 2], [1, 1, 1], [0, 1, 0], [0, 0, 1]) on y", 3, 3),
    ("set(quantiles([0, 1, 10], at: [0, 60%, 100%])) on x", 2, 2),
];

#[test]
fn draws_are_frozen() {
    let input = table("n,k,x,y,z,s", 6, |row| format!("{row}0,{},{row},1234,5,Old Mill 58", ["a", "b"][row % 2]));
    let mut vectors = String::new();
    for &(rule, first, last) in RULES {
        vectors += &format!("{rule}\n");
        for (setting, scenario) in [
            ("position", format!("r: {rule}")),
            ("id", format!("key k; id n; r: {rule}")),
            ("stream", format!("split {{ stream radio {{ r: {rule} }} }}")),
        ] {
            let schema = "schema { n: int, k: text, x: float, y: int, z: int, s: text }";
            let data = pollute(&format!("seed 42; {schema}; {scenario}"), &input).data;
            let shown = |line: &str| line.split(',').take(last + 1).skip(first).collect::<Vec<_>>().join(",");
            vectors += &format!("  {setting:8} {}\n", data.lines().skip(1).map(shown).collect::<Vec<_>>().join(" | "));
        }
    }
    insta::assert_snapshot!(vectors);
}

#[test]
fn every_random_builtin_is_frozen() {
    assert_eq!(random_builtins_missing_from(RULES.iter().map(|rule| rule.0)), [""; 0]);
}
