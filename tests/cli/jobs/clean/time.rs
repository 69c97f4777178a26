//! Windows of time, `upsample` and angles.

use super::{attempt, clean, gives, words};
use crate::sandbox::Sandbox;

/// A table from words such as `3:7` or `b3:_`: a key that is `a` if left out, an hour of 1 January, and a value.
fn hourly(rows: &str) -> String {
    let row = |word: &str| {
        let (key, rest) = word.strip_prefix('b').map_or(("a", word), |rest| ("b", rest));
        let (hour, value) = rest.split_once(':').unwrap();
        format!("2024-01-01T{hour:0>2}:00,{key},{}\n", value.replace('_', ""))
    };
    rows.split(' ').map(row).fold("t,k,x\n".to_owned(), |table, row| table + &row)
}

#[track_caller]
fn in_time(steps: &str, rows: &str, expected: &str) {
    assert_eq!(clean(steps, &hourly(rows)).values(), expected, "{steps}");
}

#[track_caller]
fn refuses(steps: &str, input: &str, message: &str) {
    let (outcome, _) = attempt(steps, input, "");
    assert!(outcome.status != 0 && outcome.stderr.contains(message), "{steps}: {}", outcome.stderr);
}

#[test]
fn a_window_of_time_starts_on_the_clock() {
    in_time("window 4h; fill mean on x", "1:1 2:_ 3:3 4:_ 5:10 7:20 12:_", "1 2 3 15 10 20 _");
    in_time("window 4h slide 2h; fill mean on x", "0:1 1:_ 2:3 3:5 4:_ 5:10 6:_", "1 3 3 5 6 10 10");
    in_time("key k; window 4h; fill mean on x", "1:1 b1:8 b5:9 2:_ b6:_", "1 8 9 1 9");
    // A late row joins the window that is open.
    in_time("window 4h; fill mean on x", "1:1 2:1 3:1 5:7 2:_ 6:9", "1 1 1 7 8 9");
    in_time("window 4h; fill mean on x", "7:20 5:10 4:_ 3:3 2:_ 1:1", "20 10 15 3 2 1");
}

#[test]
fn a_day_is_that_of_the_zone() {
    let input = "t,x\n2024-06-01T21:00Z,1\n2024-06-01T22:00Z,\n2024-06-02T01:00Z,5\n";
    assert_eq!(clean("window 1d; fill mean", input).values(), "1 1 5");
    assert_eq!(clean("zone \"Europe/Berlin\"; window 1d; fill mean", input).values(), "1 5 5");
}

#[test]
fn donors_and_repeats_are_at_most_a_window_of_time_apart() {
    in_time("window 2h; fill interpolate on x", "0:1 1:_ 2:3 3:_ 5:6", "1 2 3 _ 6");
    in_time("window 2h; fill backfill on x", "0:_ 1:_ 3:4", "_ 4 4");
    in_time("window 2h; dedupe on x", "0:1 1:1 2:1 3:1 4:2", "1 1 2");
}

#[test]
fn a_detector_judges_each_window_of_time_by_itself() {
    let rows = "0:1 1:2 2:3 3:2 4:50 5:1 6:50 7:51 8:52 9:49 10:2 11:50";
    for steps in ["window 6h; detect iqr on x", "window 6h; detect iqr"] {
        assert_eq!(clean(steps, &hourly(rows)).found, ["5,x", "11,x"]);
    }
}

#[test]
fn upsample_adds_the_rows_that_each_key_lacks() {
    let cleaned = clean("key k; upsample(every: 1h); fill interpolate", &hourly("0:1 b0:5 b1:6 3:4"));
    assert_eq!(cleaned.output, hourly("0:1 b0:5 b1:6 1:2 2:3 3:4"));
    let log = ["4,4,,upsample,add,t,,2024-01-01T01:00", "4,4,,fill,interpolate,x,,2"];
    assert_eq!((&cleaned.log[..2], cleaned.log.len()), (&log.map(String::from)[..], 4));
    assert_eq!([&cleaned.summary["steps"][0]["added"], &cleaned.summary["rows_out"]], [2, 6]);
    in_time("key k; upsample(1h); fill backfill", "0:1 2:4", "1 4 4");
    in_time("key k; upsample(1h)", "5:1 4:2 3:3 1:4", "1 2 3 _ 4");
    in_time("key k; upsample(1h, limit: 2)", "0:1 3:2 7:3 9:4", "1 _ _ 2 3 _ 4");
    in_time("key k; reorder(2h); upsample(1h)", "0:1 2:3 1:2 4:5", "1 2 3 _ 5");
}

#[test]
fn an_added_row_takes_nothing_but_its_key_from_the_next() {
    let input = "t,k,note,x\n2024-01-01,a,\"so, so\",1\n2024-01-03,a,fine,ERR\n";
    let output = clean("key k; upsample(1d)", input).output;
    assert_eq!(output, input.replace("2024-01-03", "2024-01-02,a,,\n2024-01-03"));
    let dropped = clean("key k; upsample(1d); require note is not null", input);
    assert_eq!((dropped.output.as_str(), dropped.log.len(), dropped.found.len()), (input, 0, 0));
}

#[test]
fn upsample_allows_for_jitter_and_for_summer_time() {
    let jitter = clean("upsample(10min)", "t,x\n2024-01-01 00:00:02,1\n2024-01-01 00:10:41,2\n2024-01-01 00:29:58,3\n");
    assert_eq!(jitter.log, ["3,3,,upsample,add,t,,2024-01-01 00:20:41"]);
    let days = clean("zone \"Europe/Berlin\"; upsample(1d)", "t,x\n2024-10-26,1\n2024-10-29,2\n");
    assert_eq!(days.output, "t,x\n2024-10-26,1\n2024-10-27,\n2024-10-28,\n2024-10-29,2\n");
    let spring = "t,x\n2024-03-31 01:00,1\n2024-03-31 03:00,2\n";
    assert_eq!(clean("zone \"Europe/Berlin\"; upsample(1h)", spring).output, spring);
}

#[test]
fn upsample_writes_every_format() {
    let lines = "{\"t\":\"2024-01-01T00:00:00\",\"k\":\"a\",\"x\":1,\"tags\":[1]}\n{\"t\":\"2024-01-01T02:00:00\",\"k\":\"a\",\"x\":3,\"tags\":[2]}\n";
    let expected = lines.replacen('\n', "\n{\"t\":\"2024-01-01T01:00:00\",\"k\":\"a\",\"x\":2,\"tags\":null}\n", 1);
    let sandbox = Sandbox::with(&[("in.jsonl", lines), ("in.csv", &hourly("0:1 2:3"))]);
    let upsample =
        |files| sandbox.pol(&[&["clean", "-e", "key k; upsample(1h); fill interpolate"], &words(files)[..]].concat());
    assert_eq!(upsample("in.jsonl").ok(), expected);
    sandbox.pol(&["run", "-e", "", "in.csv", "-o", "in.parquet"]).ok();
    for files in ["in.csv -o out.parquet", "in.parquet -o out.parquet"] {
        upsample(files).ok();
        let written = sandbox.pol(&["run", "-e", "", "out.parquet", "--to", "csv"]).ok();
        assert!(written.lines().count() == 4 && written.contains("T01:00:00,a,2\n"), "{written}");
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let rows = hourly("0:1 23:2");
    refuses("upsample(1h); reorder(1h)", &rows, "`reorder` comes after `upsample`");
    refuses("time t + 1h; upsample(1h)", &rows, "the event time is computed");
    refuses("upsample(1s, limit: 500000)", &rows, "shorter than the time stamps can show");
    refuses("upsample(1h)", "x\n1\n", "`upsample` needs an event time");
    refuses("window 1h; fill mean", "x\n1\n", "`window` needs an event time");
    refuses("window 1h slide 2h; fill mean", &rows, "the slide is longer than the window");
    refuses("window 1h slide 2 rows; fill mean", &rows, "slides by a duration");
    let (outcome, _) = attempt("key k; upsample(1h)", hourly("0:1 2:3 1:2 3:4 4:5 5:6"), "");
    assert!(outcome.stderr.contains("met 1 row out of order"), "{}", outcome.stderr);
}

#[test]
fn angles_go_the_short_way_round() {
    gives("fill interpolate(period: 360)", "350 _ 10 _ _ _ 330 _ 320", "350 0 10 0 350 340 330 325 320");
    gives("fill interpolate(period: 360)", "-170 _ _ _ 150", "-170 -180 170 160 150");
    gives("fill interpolate(period: 24)", "23 _ 2", "23 0.5 2");
    gives("schema { x: int }; fill interpolate(period: 360)", "359 _ _ 0", "359 359 0 0");
    gives("fill mean(period: 360)", "350 _ 10", "350 0 10");
    gives("fill mean(period: 360)", "340 _ 10", "340 355 10");
    gives("fill mean(period: 360)", "0 _ 180", "0 _ 180");
}

#[test]
fn a_column_that_is_named_as_a_direction_has_angles() {
    let middle = |steps, name: &str, last| clean(steps, &format!("n,{name}\n1,350\n2,\n3,{last}\n")).values();
    for name in ["wind_dir", "wd (deg)", "WindDirection", "wind_direction_10m", "heading"] {
        assert_eq!([middle("fill interpolate", name, 10), middle("fill mean", name, 10)], ["350 0 10"; 2], "{name}");
    }
    assert_eq!(middle("fill interpolate", "bearing_temp", 10), "350 180 10");
    assert_eq!(middle("fill interpolate", "heading", 750), "350 550 750");
    assert_eq!(middle("fill interpolate(period: 0)", "heading", 10), "350 180 10");
}
