//! The order of the output and of the log.

use super::{body, check, check_column, on_timeline};
use crate::jobs::tests::{column, pollute, table};

#[test]
fn a_rule_that_can_never_act_leaves_all_rows() {
    for error in ["drop", "duplicate", "hold", "delay(1h)"] {
        let (rules, rows) = (format!("param $on = false; {error} when $on"), "n,t\n1,2024-01-01\n2,2024-01-02\n");
        assert_eq!(pollute(&rules, rows).data, rows, "{error}");
    }
}

#[test]
#[rustfmt::skip]
fn delays() {
    check_column("n", &[
        ("", "3 1 2", "1 2 3"),
        ("delay(1h) when n == 1", "0 1 2 3", "2 1 3 4"),
        ("delay(59min) when n == 1", "0 1 2", "1 2 3"),
        ("delay(1h) when n == 1; delay(1h) when n == 1", "0 1 2 3", "2 3 1 4"),
        ("delay(1d) when n == 1", "0 1 2", "2 3 1"),
        ("delay(if(n == 1, 5h, 1h)) when n <= 2", "0 1 9", "2 1 3"),
        ("delay(if(n == 1, 2h, 1h)) when n <= 2", "0 1 2 9", "3 1 2 4"),
        ("delay(10h - n * 2h)", "0 1 2", "3 2 1"),
        ("delay(5h) when n == 1", "_ 1 2", "1 2 3"),
        ("delay(1min) when n == 1", "0 _ 1", "2 1 3"),
        ("delay(1h) when n == 2", "9 0 1 2", "1 3 2 4"),
        ("key k; delay(30min) when n == 1", "0a 0b 1b 1a", "2 1 3 4"),
        // What counts is the input tuple's clean time, even if it is then dropped or delayed.
        ("delay(1h) when n == 1; drop when n == 2", "0 5 0", "1 3"),
        ("delay(1h) when n == 1; offset(9h) on t", "0 1 2", "2 1 3"),
        ("delay(1h) when n == 1; drop when n == 1", "0 1 2", "2 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn holds_and_copies() {
    check_column("n", &[
        ("key k; hold when k == \"a\" and n < 5", "0a 0b 1a 1b 2a 2b", "2 4 1 3 5 6"),
        ("key k; hold when k == \"a\"", "0a 0b 1a 1b", "2 4 1 3"),
        ("key k; hold when k == \"a\" for 2 rows", "0a 1a 1b 2a 2b", "3 1 2 5 4"),
        ("key k; drop when n == 3; hold when n == 1", "0a 0b 1a 1b", "2 1 4"),
        ("key k; hold when n == 1", "_a _b _a", "2 1 3"),
        ("duplicate(2) when n == 1", "0 1", "1 1 1 2"),
        ("duplicate(0)", "0 1", "1 2"),
        ("duplicate(after: 1h) when n == 1", "0 1 2", "1 2 1 3"),
        ("delay(1h) when n == 1; duplicate when n == 1", "0 1 2", "2 1 1 3"),
        ("duplicate(after: 1h) when n == 1; delay(1h) when n == 1", "0 1 2 3", "2 1 3 1 4"),
        ("duplicate; offset(10) on n", "0", "11 11"),
        ("duplicate; drop when n == 1", "0 1", "2 2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn streams_and_sorting() {
    check_column("n", &[
        ("split { stream a { offset(10) on n }; stream b { offset(20) on n } }", "0 1", "11 21 12 22"),
        ("scale(2) on n; split { stream a when n == 2 { offset(1) on n } }; scale(10) on n", "0 1", "30 40"),
        ("split { stream a when n == 1 { drop }; stream b otherwise { scale(2) on n } }", "0 1", "4"),
        ("split { stream a { drop }; stream b {} }", "0 1", "1 2"),
        ("split { stream a { delay(1h); offset(10) on n }; stream b {} }", "0 1 2", "1 2 11 3 12 13"),
        ("delay(1h) when n == 1; split { stream a {}; stream b { offset(10) on n } }", "0 1 2", "2 12 1 11 3 13"),
        ("split { stream a { hold when n < 3; offset(10) on n }; stream b {} }", "0 1 2", "1 2 11 12 13 3"),
        ("duplicate; split { stream a {}; stream b { offset(10) on n } }", "0", "1 1 11 11"),
        ("order by time", "2 _ 1 2 0", "5 3 1 4 2"),
        ("order by time; offset(90min) on t when n == 1; missing on t when n == 2", "0 0 1 2", "3 1 4 2"),
        ("order by time; delay(5h) when n == 1", "0 1 2", "1 2 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn records() {
    let examples = [
        ("a: offset(0) on x; b: set(x) on x", "0", ""),
        ("a: offset(1) on x; b: offset(-1) on x", "0", "1,1,,a,offset,x,10,11|1,1,,b,offset,x,11,10"),
        ("a: set(0) on x, n", "0", "1,1,,a,set,x,10,0|1,1,,a,set,n,1,0"),
        ("d: delay(90s)", "0", "1,1,,d,delay,,,90"),
        ("a: missing on x; d: drop when n == 1", "0 1", "1,,,d,drop,,,|2,1,,a,missing,x,20,"),
        ("d: duplicate; a: missing on x", "0", "1,1,,a,missing,x,10,|1,2,,a,missing,x,10,|1,2,,d,duplicate,,,"),
        ("a: missing on x; split { stream s {}; stream r {} }; b: set(@stream) on k", "0",
         "1,1,,a,missing,x,10,|1,1,s,b,set,k,a,s|1,2,,a,missing,x,10,|1,2,r,b,set,k,a,r"),
        ("id x; a: missing on x", "0", "10,1,,a,missing,x,10,"),
    ];
    check(&examples, |rules, words| Ok(body(&on_timeline(rules, words, None)?.log)));
}

#[test]
fn a_line_breaks_off_between_characters_and_outside_quotes() {
    let written = pollute("cut_line", &table("a,b,c", 100, |_| "é,\"x,y\",12".to_owned()));
    let mut lines: Vec<_> = written.data.lines().skip(1).collect();
    let lengths: Vec<_> = lines.iter().map(|line| line.chars().count().to_string()).collect();
    assert_eq!(column(&written.log, "after"), lengths);
    lines.sort_unstable();
    lines.dedup();
    assert_eq!(lines, ["é", "é,", "é,\"x,y\"", "é,\"x,y\",", "é,\"x,y\",1"]);
}
