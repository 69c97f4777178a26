//! What depends on other tuples: history, dependence and the whole input.

use super::check_column;

#[test]
#[rustfmt::skip]
fn history() {
    check_column("x", &[
        ("set(prev(x)) on x", "0 1 2", "_ 10 20"),
        ("set(prev(x, 4)) on x", "0 1 2 3 4 5", "_ _ _ _ 10 20"),
        ("key k; set(prev(x)) on x", "0a 0b 1b 1a", "_ _ 20 10"),
        ("drop when n == 2; set(prev(x)) on x when n == 3", "0 1 2", "10 20"),
        ("set(mean(x)) on x", "0 1 2 3", "_ 10 15 20"),
        ("set(mean(x, 2)) on x", "0 1 2 3", "_ 10 15 25"),
        ("set(mean(x, 2h)) on x", "0 1 2 3 9", "_ 10 15 25 _"),
        ("set(mean(x, 2h)) on x", "0 _ 1", "_ _ 10"),
        ("set(std(x, 3)) on x when n != 3", "0 1 2 3 4", "_ _ 30 10 10"),
        ("stale(2) on x", "0 1 2 3", "10 20 10 20"),
        ("smooth(2) on x", "0 1 2", "10 15 25"),
        // A column is remembered as it entered the enclosing top-level statement.
        ("offset(1) on x; stale on x", "0 1 2", "11 11 21"),
        ("{ offset(1) on x; stale on x }", "0 1 2", "11 10 20"),
        ("when n == 3 { stale on x }", "0 1 2", "10 20 20"),
        ("missing on x when n == 1; freeze on x when n == 2", "0 1 2", "_ _ 30"),
        ("missing on x when n == 2; freeze on x when n >= 2", "0 1 2", "10 10 10"),
    ]);
}

#[test]
#[rustfmt::skip]
fn dependence() {
    check_column("x", &[
        ("a: offset(0) on x when n == 2; missing on x when fired(a)", "0 1 2", "10 _ 30"),
        ("when n > 1 { a: offset(0) on x }; missing on x when not fired(a)", "0 1", "_ 20"),
        ("a: when n == 1 for 2 rows {}; missing on x when fired(a)", "0 1 2", "_ _ 30"),
        ("a: when n == 1 {}; missing on x when fired(a, 1h, 2h)", "0 1 2 3", "10 _ _ 40"),
        ("a: when n == 2 {}; missing on x when fired(a, max_age: 1h)", "0 1 2 3", "10 _ _ 40"),
        ("a: when n <= 2 {}; missing on x when fired(a, 3h, 3h)", "0 1 2 3 4 5", "10 20 30 _ _ 60"),
        ("key k; a: when n == 1 {}; missing on x when fired(a, min_age: 1h)", "0a 1b 1a", "10 20 _"),
        ("key k; a: when n == 2 {}; missing on x when fired(a, key: \"a\")", "0b 0a 0b 1b", "10 _ _ _"),
        ("split { stream s { a: when true {} }; stream r {} }; missing on x when fired(a)", "0", "_ 10"),
        ("key k; set(latest(x, \"a\")) on x when k == \"b\"; offset(1) on x", "0b 0a 1b", "_ 21 22"),
        ("drop when n == 2; set(latest(x)) on x when n == 3", "0 1 2", "10 10"),
        ("let $was = x; scale(2) on x; offset($was + clean(x) + x) on x", "0", "60"),
        ("set(x + n) on n, x", "0", "11"),
        ("def twice($by: float) on $c { offset($by) on $c; offset($by) on $c }; twice(x) on x", "0", "30"),
    ]);
}

#[test]
#[rustfmt::skip]
fn whole_input() {
    check_column("x", &[
        ("missing on x when n == 1; set(col_mean(x)) on x", "0 1 2", "20 20 20"),
        ("set(col_std(@value) + col_max(x) - col_min(n)) on x", "0 1 2", "39 39 39"),
        ("set(col_quantile(x, 25%)) on x when n == 1", "0 1 2 3", "17.5 20 30 40"),
        ("set(@progress) on x", "1 0 _ 4", "0.25 0 _ 1"),
        ("time null; set(@progress) on x", "0 9 9", "0 0.5 1"),
        ("span 2024-01-01T01:00 to 2024-01-01T03:00; set(ramp(2, 4)) on x", "0 2 5", "2 3 4"),
        ("set(hours(@end - @start)) on x", "3 1 7", "6 6 6"),
        ("missing on x when exactly(2, among: n >= 3)", "0 1 2 3", "10 20 _ _"),
        ("missing on x when exactly(share: 100%, among: x > col_mean(x))", "0 1 2 3", "10 20 _ _"),
        ("missing on x when exactly(1, weight: if(x == col_max(x) and @progress == 1, 1, 0))", "0 1 2", "10 20 _"),
        ("set(0) on x; missing on x when exactly(1, among: x == 20)", "0 1 2", "0 _ 0"),
        ("set(0) on x; drop when not exactly(share: 50%)", "0 1 2 3 4", "0 0 0"),
        ("set(0) on x; drop when not shared(exactly(2), by: k)", "0a 0b 0c 1a 1b 1c", "0 0 0 0"),
        ("missing on x when exactly(0)", "0 1", "10 20"),
    ]);
}

#[test]
fn what_cannot_be_done_stops_the_run() {
    for (rules, words, cause) in [
        ("missing on x when exactly(3, among: n > 1)", "0 1 2", "too few candidates"),
        ("key k; set(latest(x, \"a\")) on x", "1a 0b", "steps back"),
        ("id t; missing on x", "0 _", "`t`"),
    ] {
        let message = super::on_timeline(rules, words, None).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
