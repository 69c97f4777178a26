//! Each step, on rows whose right result can be worked out by hand.

use super::{clean, gives, series};

const TIMED: &str = "schema { t: time(\"unix\"), k: text }; key k";

/// A table of keys and times, written as `a3 b1`.
fn stamps(rows: &str) -> String {
    rows.split(' ').fold("k,t\n".to_owned(), |table, row| format!("{table}{},{}\n", &row[..1], &row[1..]))
}

#[test]
fn dedupe_goes_by_value_and_keeps_the_first() {
    let cleaned = clean("dedupe", &series("1.0 2 1 b:1 _ NA -0 0"));
    assert_eq!(cleaned.values(), "1.0 2 1 _ -0");
    assert_eq!(cleaned.log, ["3,,,dedupe,drop,,,", "6,,,dedupe,drop,,,", "8,,,dedupe,drop,,,"]);
    assert_eq!(cleaned.found, ["3,", "6,", "8,"]);
    gives("dedupe on x", "1 b:1 2", "1 2");
    gives("key k; dedupe on x", "1 b:1 1 b:2", "1 1 2");
}

#[test]
fn dedupe_looks_no_further_than_the_window_of_the_key() {
    gives("window 2 rows; dedupe", "1 2 1 3 1", "1 2 3 1");
    gives("key k; window 2 rows; dedupe", "1 b:2 b:3 b:4 1", "1 2 3 4");
}

#[test]
fn dedupe_tells_apart_what_only_looks_alike() {
    gives("dedupe", "9007199254740992 9007199254740993", "9007199254740992 9007199254740993");
    gives("schema { x: float }; dedupe", "1 ERR OFF _ ERR", "1 ERR OFF _");
    assert!(clean("dedupe", "a,b\nxy,z\nx,yz\n").log.is_empty());
}

#[test]
fn reorder_moves_a_row_ahead_of_later_ones_that_still_wait() {
    let cleaned = clean(&format!("{TIMED}; reorder(lateness: 3s)"), &stamps("a1 a3 a2 a4 a9 a5 a10"));
    assert_eq!(cleaned.values(), "1 2 3 4 5 9 10");
    assert_eq!(cleaned.log, ["3,2,,reorder,move,,,", "6,5,,reorder,move,,,"]);
    assert_eq!((&cleaned.summary["steps"][0]["moved"], &cleaned.summary["steps"][0]["late"]), (&2.into(), &1.into()));
}

#[test]
fn a_row_behind_the_watermark_is_flagged_and_kept() {
    let cleaned = clean(&format!("{TIMED}; reorder(lateness: 0s)"), &stamps("a1 a5 a2 a a6"));
    assert_eq!((cleaned.values().as_str(), cleaned.log.len(), cleaned.found), ("1 5 2 _ 6", 0, vec!["3,".to_owned()]));
}

#[test]
fn reorder_sorts_keys_that_share_a_clock_and_leaves_those_that_follow_each_other() {
    let sorted = |rows| clean(&format!("{TIMED}; reorder(lateness: 3s)"), &stamps(rows)).output;
    assert_eq!(sorted("a1 b1 a2 a3 b2 b3"), stamps("a1 b1 a2 b2 a3 b3"));
    assert_eq!(sorted("a1 a10 a20 b1 b10 b20"), stamps("a1 a10 a20 b1 b10 b20"));
}

#[test]
fn one_stamp_far_ahead_does_not_end_the_sorting() {
    let steady = (1..=1500).map(|second| format!("a{second}")).collect::<Vec<_>>().join(" ");
    let cleaned = clean(&format!("{TIMED}; reorder(lateness: 3s)"), &stamps(&format!("a999999 {steady} a1502 a1501")));
    assert!(cleaned.values().contains(" 1000 999999 1001 ") && cleaned.values().ends_with(" 1500 1501 1502"));
    assert_eq!(cleaned.summary["steps"][0]["late"], 1000);
}

#[test]
fn require_drops_where_its_condition_is_false_and_lets_a_null_pass() {
    let cleaned = clean("sane: require x between 0 and 9", &series("1 10 _ -1 9"));
    assert_eq!(cleaned.values(), "1 _ 9");
    assert_eq!(cleaned.log, ["2,,,sane,drop,,,", "4,,,sane,drop,,,"]);
    gives("require x is not null", "1 _ 2", "1 2");
    gives("require k != \"b\"", "1 b:2 3", "1 3");
    gives("key k; require x >= prev(x)", "5 b:1 4 b:2", "5 1 2");
}

#[test]
fn each_step_sees_what_the_one_before_it_left() {
    gives("fill set(99); require x < 9", "1 _ 2", "1 2");
    gives("require x < 9; fill set(99)", "1 _ 2", "1 99 2");
    gives("require x < 9; fill locf", "1 50 _", "1 1");
    gives("fill locf; dedupe", "1 _ 2", "1 2");
}

#[test]
fn each_fill_takes_its_value_from_the_rows_of_the_key() {
    let values = "_ 1.50 b:70 _ b:_ _ 4.5 _";
    gives("key k; fill locf", values, "_ 1.50 70 1.50 70 1.50 4.5 4.5");
    gives("key k; fill backfill", values, "1.50 1.50 70 4.5 _ 4.5 4.5 _");
    gives("key k; fill interpolate", values, "_ 1.50 70 2.5 _ 3.5 4.5 _");
    gives("key k; fill mean", values, "3 1.50 70 3 70 3 4.5 3");
    gives("key k; fill set(0)", values, "0 1.50 70 0 0 0 4.5 0");
    gives("key k; fill drop", values, "1.50 70 4.5");
}

#[test]
fn a_computed_value_is_written_as_its_column_is_declared() {
    gives("schema { x: int }; fill interpolate", "1 _ _ 5", "1 2 4 5");
    gives("schema { x: float(2) }; fill interpolate", "1 _ _ 5", "1 2.33 3.67 5");
    gives("schema { x: float(1) }; fill set(2)", "1 _", "1 2.0");
}

#[test]
fn fills_that_copy_work_on_every_type() {
    let input = "n,word,ok,day\n1,\"a, b\",yes,2024-03-15\n2,,,\n";
    let steps = "time parse_time(\"2024\", \"%Y\"); fill locf on all";
    assert_eq!(clean(steps, input).output, input.replace("2,,,", "2,\"a, b\",yes,2024-03-15"));
    assert_eq!(clean("fill locf", input).output, input.replace("2,,,", "2,\"a, b\",,"));
    assert_eq!(clean("fill set(false)", input).output, input.replace("2,,,", "2,,no,"));
    assert_eq!(clean("fill set(\"none\")", input).output, input.replace("2,,,", "2,none,,"));
}

#[test]
fn interpolation_goes_by_the_event_time_where_that_is_in_order() {
    let line = |rows: &str| {
        clean("schema { t: time(\"unix\"), x: float }; fill interpolate", &format!("t,x\n{rows}")).values()
    };
    assert_eq!(line("0,0\n1,\n4,8\n"), "0 2 8");
    assert_eq!(line("0,0\n9,\n4,8\n"), "0 4 8");
    assert_eq!(line("0,0\n,\n4,8\n"), "0 4 8");
}

#[test]
fn the_window_bounds_how_far_a_fill_looks_ahead() {
    gives("window 4 rows; fill interpolate", "1 _ _ 4 _ _ _ 8", "1 2 3 4 _ _ _ 8");
    gives("window 3 rows; fill backfill", "_ _ _ 4", "_ 4 4 4");
    gives("window 2 rows; fill locf", "1 _ _ _", "1 1 1 1");
    gives("window 3 rows; fill mean", "1 _ 3 10 20 _ _", "1 2 3 10 20 15 20");
    gives("window 3 rows slide 1 rows; fill mean", "1 2 3 _ 10", "1 2 3 2.5 10");
}

#[test]
fn each_repair_mends_the_flagged_cell_and_leaves_a_null_alone() {
    for (repair, expected) in [
        ("", "1 _ 2 3 99 5 4"),
        ("repair drop", "1 _ 2 3 5 4"),
        ("repair locf", "1 _ 2 3 3 5 4"),
        ("repair backfill", "1 _ 2 3 5 5 4"),
        ("repair interpolate", "1 _ 2 3 4 5 4"),
        ("repair mean", "1 _ 2 3 3 5 4"),
        ("repair set(0)", "1 _ 2 3 0 5 4"),
        ("repair set(null)", "1 _ 2 3 _ 5 4"),
    ] {
        let cleaned = clean(&format!("detect iqr {repair}"), &series("1 _ 2 3 99 5 4"));
        assert_eq!((cleaned.values().as_str(), cleaned.found), (expected, vec!["5,x".to_owned()]), "{repair}");
    }
}

#[test]
fn a_flagged_cell_with_no_donor_turns_null_for_a_later_fill() {
    let cleaned = clean("detect iqr repair locf; fill backfill", &series("99 1 2 3 4"));
    assert_eq!(cleaned.log, ["1,1,,iqr,locf,x,99,", "1,1,,fill,backfill,x,,1"]);
}

#[test]
fn a_detector_of_rows_has_all_its_columns_repaired() {
    let rows: String = (0..20).map(|n| format!("{},{},{n}\n", n % 5, n / 5)).collect();
    let cleaned = clean("detect lof on a, b repair locf", &format!("a,b,n\n{rows}90,80,20\n"));
    assert_eq!(cleaned.log, ["21,21,,lof,locf,a,90,4", "21,21,,lof,locf,b,80,3"]);
    assert_eq!(cleaned.found, ["21,"]);
}

#[test]
fn a_key_that_falls_silent_holds_up_the_others_only_for_so_long() {
    let filled = |others: usize| {
        let input = series(&format!("1 _ {}3", "b:0 ".repeat(others)));
        clean("key k; fill interpolate", &input).log
    };
    assert_eq!(filled(9_999), ["2,2,,fill,interpolate,x,,2"]);
    assert!(filled(10_000).is_empty());
}
