//! Expressions, stored values and their spelling.

use super::{Example, body, check, spelled};
use crate::jobs::tests::{job_on, on_both};

/// Each expression is evaluated where `yes` is true, `no` false, `unknown` and `gap` are null, and `one` is 1.
fn check_expressions(zone: &str, examples: &[(&'static str, &'static str)]) {
    let examples: Vec<Example> = examples.iter().map(|&(expression, value)| (expression, "", value)).collect();
    check(&examples, |expression, _| {
        let schema = "schema { yes: bool, no: bool, unknown: bool, gap: int, one: int, out: text }";
        let scenario = format!("zone \"{zone}\"; {schema}; set(text({expression})) on out");
        Ok(spelled(
            &on_both(&scenario, &job_on("in.csv", "yes,no,unknown,gap,one,out\ntrue,false,,,1,?\n"))?.data,
            "out",
        ))
    });
}

/// The inputs are rows of the columns `a` and `b`, with `|` between them.
fn check_rows(examples: &[Example]) {
    check(examples, |scenario, rows| {
        Ok(body(&on_both(scenario, &job_on("in.csv", &format!("a,b\n{}\n", rows.replace('|', "\n"))))?.data))
    });
}

#[test]
#[rustfmt::skip]
fn logic_has_three_values() {
    check_expressions("UTC", &[
        ("unknown and no", "false"), ("no and unknown", "false"), ("yes and unknown", "_"),
        ("unknown or yes", "true"), ("yes or unknown", "true"), ("no or unknown", "_"),
        ("not unknown", "_"), ("gap == gap", "_"), ("gap != 1", "_"), ("gap is null", "true"),
        ("one in [1, gap]", "true"), ("one in [2, gap]", "_"), ("one not in [2, 3]", "true"), ("gap in [1]", "_"),
        ("one between 1 and 1", "true"), ("one between 2 and gap", "false"), ("one not between 0 and gap", "_"),
        ("if(unknown, 1, 2)", "2"), ("coalesce(gap, one + 1)", "2"), ("max(one, gap)", "_"), ("concat(one, gap)", "_"),
        ("yes or no and no", "true"), ("not one == 2", "true"),
    ]);
}

#[test]
#[rustfmt::skip]
fn arithmetic() {
    check_expressions("UTC", &[
        ("one / 2", "0.5"), ("-one + 2 * 3", "5"), ("one / 0", "_"), ("ln(-one)", "_"), ("sqrt(-one)", "_"),
        ("9223372036854775807 + one", "_"), ("4294967296 * one * 4294967296", "_"), ("1e308 * (one + 1)", "_"),
        ("exp(1000 * one)", "_"), ("mod(-one, 3)", "2"), ("mod(one, 0)", "_"), ("0.1 * one + 0.2", "0.3"),
        ("90min * one / 1h", "1.5"), ("hours(1d / (one + 1))", "12"), ("1h / (one - 1)", "_"),
        ("day(datetime(2024, 2, 29.0 * one))", "29"), ("datetime(2024, 2, 1.5 * one)", "_"),
        ("datetime(2023, 2, 29 * one)", "_"), ("chance(5 * one)", "true"), ("chance(-one)", "false"),
        ("weekday(2024-01-07)", "7"), ("length(\"e\u{301}ß\")", "2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn daylight_saving() {
    check_expressions("Europe/Berlin", &[
        ("2024-10-27T02:30 == 2024-10-27T00:30Z", "true"),
        ("datetime(2024, 10, 27, 2 * one, 30) == 2024-10-27T00:30Z", "true"),
        ("hour(2024-03-31T02:30)", "3"),
        ("datetime(2024, 3, 31, 2 * one, 30) == 2024-03-31T01:30Z", "true"),
        ("hours(2024-04-01 - 2024-03-31)", "23"),
        ("hour(2024-03-31 + one * 1d)", "1"),
        ("floor(2024-03-31T12:00, one * 1d) == 2024-03-31", "true"),
        ("floor(2024-10-27T01:30Z, one * 1h) == 2024-10-27T01:00Z", "true"),
    ]);
    check_rows(&[
        ("zone \"Europe/Berlin\"; offset(1h) on a", "2024-03-31 01:30:00,1", "2024-03-31 03:30:00,1"),
        ("zone \"Europe/Berlin\"; set(0) on b when during(02:00, 03:00)",
         "2024-10-27T00:30:00Z,1|2024-10-27T01:30:00Z,1|2024-10-27T02:00:00Z,1",
         "2024-10-27T00:30:00Z,0|2024-10-27T01:30:00Z,0|2024-10-27T02:00:00Z,1"),
        ("local_time(\"Europe/Berlin\") on a", "2024-10-27 00:30:00,1|2024-10-27 01:30:00,1",
         "2024-10-27 02:30:00,1|2024-10-27 02:30:00,1"),
        ("offset(1h) on a", "2024-01-01T23:30:00+05:30,1", "2024-01-02T00:30:00+05:30,1"),
    ]);
}

#[test]
#[rustfmt::skip]
fn stored_values() {
    check_rows(&[
        ("schema { a: int, b: float }; set(b) on a", "0,2.5|0,-2.5|0,1e30", "3,2.5|-3,-2.5|,1e30"),
        ("schema { a: float(2), b: float }; set(b) on a", "9,2.675|9,-0.001|9,1", "2.68,2.675|0.00,-0.001|1.00,1"),
        ("schema { a: float(1), b: float }; set(a) on b", "1.26,0", "1.26,1.26"),
        ("schema { a: int }; scale(0.5) on a; scale(2) on a", "3,0", "4,0"),
        ("scale(1 / 3) on a; scale(3) on a", "1.00,0", "1.00,0"),
        ("scale(-1) on a", "0.0,0|1.50,0", "0.0,0|-1.5,0"),
        ("offset(b) on a", "1,|,1|1,1", "1,|,1|2,1"),
        ("set(b) on a", "1,|,2", ",|2,2"),
        ("input { nulls \"NA\", \"-200\" }; missing on a; offset(1) on b", "1,-200.0|,1", "NA,-200.0|,2"),
        ("round(2) on a; truncate(1) on b", "2.675,-0.29", "2.68,-0.2"),
        ("quantize(0.1) on a; wrap(360) on b", "0.3,-10|-0.25,360", "0.3,350|-0.3,0"),
        ("raw(\"ERR\") on a; set(0) on b when a is null", "1,1", "ERR,0"),
        ("offset(1) on a", "\"1\",\"2\"", "\"2\",\"2\""),
        ("schema { a: text }; set(\"x,y\") on a", " old ,1", "\"x,y\",1"),
        ("schema { a: text }; set(\"new\") on a", " old ,1", " new ,1"),
        ("missing on a", "\"1\",2", ",2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn moved_values_keep_their_spelling() {
    check_rows(&[
        ("swap on a, b", "1.50,2e1|,3.0", "2e1,1.50|3.0,"),
        ("schema { a: int, b: float }; swap on a, b", "2,2.25", "2.25,2"),
        ("freeze on a", "1.50,0|2,0", "1.50,0|1.50,0"),
        ("stale on a", "1.50,0|2.0,0|3,0", "1.50,0|1.50,0|2.0,0"),
        ("freeze on a", "1.50,0|1.5,0", "1.50,0|1.5,0"),
        ("swap on a, b; offset(1) on a", "1.50,2.50", "3.50,1.50"),
        ("schema { a: text, b: float }; merge on a, b", "x,1.50|,2.0", "x 1.50,|2.0,"),
        ("schema { a: text, b: float }; set(concat(b, \",\")) on a", "x,1.50", "\"1.50,\",1.50"),
    ]);
}
