//! When statements fire, and what they are called.

use super::{body, check, check_column, on_timeline, spelled};

#[test]
#[rustfmt::skip]
fn episodes() {
    check_column("x", &[
        ("missing on x when n == 2 for 2h", "0 1 2 3 4", "10 _ _ 40 50"),
        ("missing on x when n == 1 for 1h", "0 0 1", "_ _ 30"),
        // A tuple without a time neither starts, joins nor ends a timed episode.
        ("missing on x when n == 1 for 2h", "_ 0 1", "10 20 30"),
        ("missing on x when n == 1 for 2h", "0 _ 1 2", "_ 20 _ 40"),
        ("missing on x when n == 1 for 2 rows", "0 _ 1", "_ _ 30"),
        // The first tuple outside the window ends it for good, and may start the next.
        ("missing on x when n == 1 for 3h", "5 6 4 6", "_ _ 30 40"),
        ("missing on x when n == 1 for 3h", "5 7 6 9 6", "_ _ _ 40 50"),
        ("set(hours(@elapsed)) on x when true for 2h", "0 1 2 3 1 2", "0 1 0 1 0 1"),
        ("missing on x when n <= 2 for 2 rows", "0 1 2", "_ _ 30"),
        ("missing on x when n == 2 for n * 1h", "0 1 2 3 4", "10 _ _ 40 50"),
        ("missing on x when n == 1 for n * 1.5 rows", "0 1", "10 20"),
        ("key k; missing on x when n == 1 for 2 rows", "0a 0b 1a 1b 2a", "_ 20 _ 40 50"),
        ("when n != 2 { missing on x when n == 1 for 2 rows }", "0 1 2 3", "_ 20 _ 40"),
        ("key k; set(\"z\") on k when n == 2; missing on x when n == 1 for 2 rows", "0 1 2", "_ _ 30"),
        ("missing on x when n == 2 until n == 2 or n == 4", "0 1 2 3 4", "10 _ _ 40 50"),
        ("missing on x when n == 1 until @elapsed >= 2h", "0 1 _ 2 3", "_ _ _ 40 50"),
        ("set(hours(@elapsed)) on x when true until @elapsed > 1h", "0 1 2 3", "0 1 0 1"),
        ("when n == 2 for 2h { set(1) on x } else { set(0) on x }", "0 1 2 3", "0 1 1 0"),
        ("when n == 1 for 9h { set(hours(@elapsed)) on x when n >= 3 }", "0 1 2 3", "10 20 2 3"),
        ("when n == 1 for 9h { set(hours(@elapsed)) on x when n == 3 for 2h }", "0 1 2 3", "10 20 0 1"),
        ("set(0) on each n, x when @value == 20 or @value == 1 for 2 rows", "0 1 2 3", "10 0 0 40"),
        ("one of when true for 2 rows { if(n == 1, 1, 0) => set(1) on x; if(n == 1, 0, 1) => set(2) on x }", "0 1 2", "1 1 2"),
        ("one of { 1e308 => set(1) on x; 1e308 => set(1) on x }", "0 1 2", "1 1 1"),
        ("when x == 10 { set(5) on x; offset(1) on x }", "0 1", "6 20"),
        ("when n == 1 { set(1) on x } else when n == 2 { set(2) on x } else { missing on x }", "0 1 2", "1 2 _"),
    ]);
}

#[test]
#[rustfmt::skip]
fn runs() {
    check_column("x", &[
        ("freeze on x when n in [2, 3, 5]", "0 1 2 3 4", "10 10 10 40 40"),
        ("reset on n; freeze on x when clean(n) in [2, 3, 5]", "0 1 2 3 4", "10 10 10 40 40"),
        ("freeze on n, x when n in [2, 3, 5]", "0 1 2 3 4", "10 10 10 40 40"),
        ("freeze on x", "0 1 2", "10 10 10"),
        ("key k; freeze on x when n >= 3", "0a 0b 1a 1b 2a", "10 20 10 20 10"),
        ("when n != 4 { freeze on x when n >= 2 }", "0 1 2 3 4 5", "10 10 10 40 40 40"),
        ("drop when n == 3; reset on x", "0 1 2 3 4", "0 10 0 10"),
        ("freeze on x when n >= 2 for 2 rows", "0 1 2 3 4", "10 10 10 30 30"),
        ("when true for 2 rows { reset on x }", "0 1 2 3", "0 10 0 10"),
        ("set(hours(@elapsed)) on x when n != 3", "0 1 2 4 7", "0 1 30 0 3"),
        ("drift(1, per: 2h) on x when n >= 2", "0 1 2 5", "10 20 30.5 42"),
        ("set(once(n)) on x when n != 3", "0 1 2 3 4", "1 1 30 4 4"),
        ("split { stream odd when mod(n, 2) == 1 {}; stream even otherwise {} }; reset on x", "0 1 2 3", "0 0 20 20"),
    ]);
}

#[test]
#[rustfmt::skip]
fn rows_are_counted() {
    check_column("x", &[
        ("set(@elapsed_rows) on x when n >= 2 for 3 rows", "0 1 2 3 4 5", "10 0 1 2 0 1"),
        ("key k; set(@elapsed_rows) on x when true for 9h", "0a 0b 1a 2a 2b", "0 0 1 2 1"),
        ("set(@elapsed_rows) on x when true for 9h", "0 _ 1", "0 20 1"),
        ("set(@elapsed_rows) on x when n != 3", "_ _ _ _ _", "0 1 30 0 1"),
        // A condition further in hides no tuple from the count, and one further out does.
        ("when n == 1 for 9 rows { set(@elapsed_rows + @elapsed_rows) on x when n >= 3 }", "0 1 2 3", "10 20 4 6"),
        ("when n != 2 { set(@elapsed_rows) on x when true for 9 rows }", "0 1 2 3", "0 20 1 2"),
        ("set(@elapsed_rows) on x when n != 4 until @elapsed_rows == 3", "0 1 2 3 4 5 6 7", "0 1 2 40 0 1 2 0"),
        ("id x; drop when n == 1; set(@row) on x", "0 1 2", "2 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn labelled_episodes() {
    let examples = [
        ("e: offset(0) on x when n >= 2 for 2h", "0 1 2 3",
         "e,,,2,3,2024-01-01T01:00:00,2024-01-01T02:00:00|e,,,4,4,2024-01-01T03:00:00,2024-01-01T03:00:00"),
        ("key k; split { stream s { e: missing on x when n == 2 for 2 rows } }", "0a 0b 1a 1b",
         "e,s,b,2,4,2024-01-01T00:00:00,2024-01-01T01:00:00"),
    ];
    check(&examples, |rules, words| Ok(body(&on_timeline(rules, words, None)?.episodes).replace('Z', "")));
}

#[test]
#[rustfmt::skip]
fn names() {
    let examples = [
        ("scale(2) on x, n; duplicate", "0", "scale_x scale_x scale_x scale_x duplicate"),
        ("scale(2) on X", "0", "scale_x"),
        ("scale(2) on all numeric except n", "0", "scale"),
        ("scale(2) on x; scale(2) on x; scale_x: offset(1) on x", "0", "scale_x_2 scale_x_3 scale_x"),
        ("a: { when true { one of { scale(2) on x } }; b: { scale(2) on x; c: scale(2) on x } }", "0", "a.scale_x b.scale_x c"),
        ("split { stream s { scale(2) on x } }; offset(1) on x", "0", "s.scale_x offset_x"),
        ("def f() on $c { scale(2) on $c; own: offset(1) on $c }; p: f on x", "0", "p.scale_x p.own"),
        ("def missing() on $c { offset(1) on $c }; p: missing on x", "0", "p.offset_x"),
    ];
    check(&examples, |rules, words| Ok(spelled(&on_timeline(rules, words, None)?.log, "rule")));
}

#[test]
fn only_runs_the_chosen_statements() {
    let rules = "let $by = n; a: offset($by) on x; b: when true { scale(2) on x }; c: drop when n == 1";
    let examples = [(rules, "a", "11 22"), (rules, "b", "20 40"), (rules, "c,a", "22"), (rules, "b,a", "22 44")];
    check(&examples, |rules, names| {
        Ok(spelled(&on_timeline(rules, "0 1", Some(names.split(',').map(str::to_owned).collect()))?.data, "x"))
    });
}
