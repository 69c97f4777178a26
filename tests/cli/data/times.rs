//! Times as people save them: their resolution, their zones and their order.

use std::fs::File;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, TimestampMicrosecondArray};
use parquet::arrow::ArrowWriter;
use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

const BERLIN: &str = "zone \"Europe/Berlin\"\n";

fn pol(command: &str, scenario: &str, input: &str, flags: &[&str]) -> Outcome {
    Sandbox::with(&[("in.csv", input)]).pol(&[&[command, "-e", scenario, "in.csv"], flags].concat())
}

/// A table of these stamps, `t`, and their numbers from 1, `v`.
fn table<T: AsRef<str>>(stamps: impl IntoIterator<Item = T>) -> String {
    let rows = stamps.into_iter().zip(1..).map(|(stamp, v)| format!("{};{v}\n", stamp.as_ref()));
    format!("t;v\n{}", rows.collect::<String>())
}

fn column(output: &str, index: usize) -> Vec<&str> {
    output.lines().skip(1).map(|line| line.split([';', ',']).nth(index).unwrap()).collect()
}

#[track_caller]
fn assert_becomes(scenario: &str, stamps: &[&str], expected: &[&str]) {
    assert_eq!(pol("run", scenario, &table(stamps), &[]).ok(), table(expected));
}

/// The clock times of the night in which Berlin's clocks go back.
fn autumn(clocks: &str) -> String {
    table(clocks.split(' ').map(|clock| format!("2023-10-29 {clock}")))
}

fn windows(scenario: &str, input: &str, window: &str) -> Vec<Value> {
    let profile = pol("profile", scenario, input, &["--window", window, "--format", "json"]).ok();
    serde_json::from_str::<Value>(&profile).unwrap()["windows"].as_array().unwrap().clone()
}

fn volumes(windows: &[Value]) -> Vec<u64> {
    windows.iter().map(|window| window["volume"].as_u64().unwrap()).collect()
}

fn parquet(times: TimestampMicrosecondArray) -> Sandbox {
    let numbers: ArrayRef = Arc::new(Int64Array::from_iter_values(0..times.len() as i64));
    let (batch, sandbox) =
        (RecordBatch::try_from_iter([("t", Arc::new(times) as _), ("v", numbers)]).unwrap(), Sandbox::with(&[]));
    let mut writer =
        ArrowWriter::try_new(File::create(sandbox.path("in.parquet")).unwrap(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    sandbox
}

#[test]
fn noise_moves_as_many_stamps_forward_as_back() {
    for (declared, stamp, sigma) in [
        ("", "2024-03-15", "1d"),
        ("schema { t: time }\nzone \"Asia/Tokyo\"", "2024-03-15", "1d"),
        ("", "15.03.2024 10:30", "1min"),
        ("schema { t: time }", "2024-03-15T10:30:30", "1s"),
        ("schema { t: time }", "1710498630", "1s"),
        ("schema { t: time }", "2024-06", "30d"),
    ] {
        let output = pol("run", &format!("{declared}\nnoise({sigma}) on t"), &table([stamp; 2000]), &[]).ok();
        let stamps = column(&output, 0);
        let (back, forward) = (stamps.iter().filter(|new| **new < stamp), stamps.iter().filter(|new| **new > stamp));
        // A Gaussian is above half its sigma in 31% of the draws.
        for moved in [back.count(), forward.count()] {
            assert!((540..700).contains(&moved), "{moved} of 2,000 for {stamp}");
        }
    }
}

#[test]
fn noise_below_the_resolution_changes_nothing_and_says_so() {
    let input = table((1..=28).map(|day| format!("2024-02-{day:02}")));
    let outcome = pol("run", "noise(1h) on t", &input, &[]);
    assert!(outcome.stderr.contains("undid 100% of the changes"), "{}", outcome.stderr);
    assert_eq!(outcome.ok(), input);
}

#[test]
fn a_drawn_time_has_only_the_digits_that_its_column_uses() {
    let padded = table((10..50).map(|minute| format!("2024-03-01T10:{minute}:00.000")));
    let output = pol("run", "noise(5min) on t", &padded, &[]).ok();
    assert!(output != padded && column(&output, 0).iter().all(|stamp| stamp.ends_with(".000")), "{output}");

    for (step, lengths) in [(60_000_000, &[19][..]), (60_001_000, &[19, 23])] {
        let sandbox = parquet((1..=40).map(|row| Some(row * step)).collect());
        let run = |rules| sandbox.pol(&["run", "-e", rules, "in.parquet", "--to", "csv"]).ok();
        let noisy = run("noise(5min) on t");
        let found: Vec<_> = column(&noisy, 0).into_iter().map(str::len).collect();
        assert!(noisy != run("") && found.iter().all(|length| lengths.contains(length)), "{noisy}");
        assert_eq!(found.iter().max(), lengths.last());
        assert!(column(&run("offset(250ms) on t"), 0)[0].starts_with("1970-01-01T00:01:00.25"));
    }
}

#[test]
fn abbreviations_are_read_under_a_zone_that_uses_them() {
    let stamps = ["2023-10-29 02:30:00 CEST", "2023-10-29 02:30:00 CET", "2023-07-01 12:00:00 CET"];
    let hours = format!("{BERLIN}set(60 * hours(t - 2023-10-29T00:30Z)) on v");
    assert_eq!(column(&pol("run", &hours, &table(stamps), &[]).ok(), 1), ["0", "60", "-172170"]);
    let later = ["2023-10-29 02:40:00 CEST", "2023-10-29 02:40:00 CET", "2023-07-01 12:10:00 CET"];
    assert_becomes(&format!("{BERLIN}offset(10min) on t"), &stamps, &later);
    assert!(pol("init", "", &table(stamps), &[]).ok().contains("as in `zone \"Europe/Berlin\"`"));
    let written = pol("init", BERLIN, &table(stamps), &[]).ok();
    assert_becomes(&format!("{written}offset(10min) on t"), &stamps, &later);
    let new_york = "zone \"America/New_York\"\noffset(1d) on t";
    assert_becomes(new_york, &["Wed Jul  5 00:30:00 EDT 2023"], &["Thu Jul  6 00:30:00 EDT 2023"]);

    for scenario in
        ["delay(1h)", "time t; delay(1h)", "schema { t: time }; delay(1h)", "zone \"Asia/Tokyo\"; delay(1h)"]
    {
        pol("run", scenario, &table(stamps), &[]).fails(1, &["CEST", "zone \"Europe/Berlin\""]);
    }
}

#[test]
fn an_offset_beside_a_name_needs_no_zone() {
    for stamp in [
        "2024-07-01 13:00:00 +0200 CEST",
        "2024-07-01 13:00:00 CEST +02:00",
        "1 Jul 2024 13:00 +0200 (CEST)",
        "2024-07-01 13:00 UTC+2",
        "2024-07-01 13:00 UTC +02:00",
    ] {
        assert_becomes("offset(1h) on t when t == 2024-07-01T11:00Z", &[stamp], &[&stamp.replace("13:", "14:")]);
    }
    let (before, after) =
        (["7/15/2024 1:00 PM CEST", "7/15/2024 14:00 CEST"], ["7/15/2024 2:00 PM CEST", "7/15/2024 15:00 CEST"]);
    assert_becomes(&format!("{BERLIN}offset(1h) on t"), &before, &after);
}

#[test]
fn a_zone_in_the_stamp_is_the_columns_own() {
    for (before, after) in [
        ("2024-03-31 01:30:00 Europe/Berlin", "2024-03-31 03:30:00 Europe/Berlin"),
        ("31.03.2024 01:30 Europe/Berlin", "31.03.2024 03:30 Europe/Berlin"),
        ("2024-03-31T01:30+01:00[Europe/Berlin]", "2024-03-31T03:30+02:00[Europe/Berlin]"),
    ] {
        assert_becomes("offset(1h) on t when hour(@time) == 1 and t == 2024-03-31T00:30Z", &[before], &[after]);
        assert_becomes("zone \"UTC\"\noffset(1h) on t when hour(t) == 0", &[before], &[after]);
    }
}

#[test]
fn a_typed_column_has_the_hours_of_its_zone_unless_one_is_declared() {
    let sandbox = parquet(TimestampMicrosecondArray::from(vec![0]).with_timezone("+09:00"));
    for (rules, hour) in [
        ("set(hour(@time)) on v", "9"),
        ("set(7) on v when @time == 1970-01-01T09:00", "7"),
        ("set(hours(t - floor(t, 1d))) on v", "9"),
        ("zone \"Europe/Berlin\"; set(hour(t)) on v", "1"),
    ] {
        assert_eq!(column(&sandbox.pol(&["run", "-e", rules, "in.parquet", "--to", "csv"]).ok(), 1), [hour], "{rules}");
    }
}

#[test]
fn dates_in_words_keep_their_spelling() {
    assert_becomes("offset(1d) on t", &["15 Sept 2024", "31 Aug 2024"], &["16 Sept 2024", "01 Sept 2024"]);
    let (before, after) = (["March 1st, 2024", "March 10th, 2024"], ["March 2nd, 2024", "March 11th, 2024"]);
    assert_becomes("offset(1d) on t", &before, &after);
    assert_becomes("offset(1d) on t", &["22nd of June 2024"], &["23rd of June 2024"]);
}

#[test]
fn a_column_may_mix_clocks_also_after_its_sample() {
    let mut stamps = vec!["6/13/2019 22:00"; 1500];
    stamps.push("6/14/2019 11:30:00 AM");
    let output = pol("run", "offset(1h) on t", &table(stamps), &[]).ok();
    assert_eq!(column(&output, 0)[1499..], ["6/13/2019 23:00", "6/14/2019 12:30:00 PM"]);
}

#[test]
fn a_short_year_between_slashes_may_come_first() {
    let doubtful = table(["22/08/14", "22/08/15", "22/08/16"]);
    pol("run", "offset(1d) on t", &doubtful, &[]).fails(1, &["%y/%m/%d", "%d/%m/%y"]);
    assert!(pol("init", "", &doubtful, &[]).ok().contains("# t: time(\"%y/%m/%d\")"));
    assert_becomes("offset(1d) on t", &["14/08/22", "15/08/22"], &["15/08/22", "16/08/22"]);
    assert!(pol("init", "", &table(["14/08/22", "15/08/22"]), &[]).ok().contains("\n  t: time(\"%d/%m/%y\")"));
}

#[test]
fn hour_24_ends_the_day() {
    let input = "year,month,day,hour,v\n2022,9,30,23,0\n2022,9,30,24,0\n";
    let output = pol("run", "time datetime(year, month, day, hour); set(month(@time)) on v", input, &[]).ok();
    assert_eq!(column(&output, 4), ["9", "10"]);
    assert!(pol("init", "", input, &[]).ok().contains("time datetime(year, month, day, hour)"));
}

#[test]
fn the_rows_before_tell_which_pass_of_the_repeated_hour_a_stamp_is_in() {
    for (clocks, minutes) in [
        ("01:00 02:00 02:00 03:00", "-60 0 60 120"),
        ("01:30 02:00 02:30 02:00 02:30 03:00", "-30 0 30 60 90 120"),
        ("03:00 02:30 02:00 02:30 02:00 01:30 01:00 00:30", "120 90 60 30 0 -30 -60 -90"),
        ("00:00 00:00 01:00 01:00 02:00 02:00 02:00 02:00", "-120 -120 -60 -60 0 0 60 60"),
        // A duplicate and a late row.
        ("01:40 01:50 02:00 02:00 02:20 02:10 02:50 02:00 02:10", "-20 -10 0 0 20 10 50 60 70"),
    ] {
        for time in ["t", "parse_time(concat(t, \"\"), \"%F %R\")"] {
            let rules = format!("{BERLIN}time {time}\nset(60 * hours(@time - 2023-10-29T00:00Z)) on v");
            assert_eq!(column(&pol("run", &rules, &autumn(clocks), &[]).ok(), 1).join(" "), minutes, "{time}");
        }
    }
}

#[test]
fn every_command_keeps_the_repeated_hour_in_order() {
    let input = autumn("01:20 01:40 02:00 02:20 02:40 02:00 02:20 02:40 03:00");
    assert_eq!(pol("run", &format!("{BERLIN}order by time"), &input, &[]).ok(), input);
    assert_eq!(
        pol("clean", &format!("{BERLIN}prepare p {{ dedupe on t; reorder(lateness: 1h) }}"), &input, &[]).ok(),
        input
    );
    assert_eq!(volumes(&windows(BERLIN, &input, "1h")), [2, 3, 3, 1]);

    let ends_in_it = autumn("01:40 02:00 02:20 02:40 02:00 02:20");
    let progress = pol("run", &format!("{BERLIN}set(5 * @progress) on v"), &ends_in_it, &[]).ok();
    assert_eq!(column(&progress, 1), ["0", "1", "2", "3", "4", "5"]);
    let gap = "t;v\n2023-10-29 01:00;0\n2023-10-29 02:00;\n2023-10-29 02:00;\n2023-10-29 03:00;3\n";
    let filled = pol("clean", &format!("{BERLIN}prepare p {{ dedupe; fill interpolate on v }}"), gap, &[]).ok();
    assert_eq!(column(&filled, 1), ["0", "1", "2", "3"]);
}

#[test]
fn each_key_has_its_own_passes_whatever_the_chunks_and_threads() {
    let rows = [1, 2, 2, 3].into_iter().flat_map(|hour| (0..60).map(move |minute| (hour, minute)));
    let rows =
        rows.flat_map(|(hour, minute)| (0..200).map(move |key| format!("2023-10-29 0{hour}:{minute:02};{key}\n")));
    let input = format!("t;v\n{}", rows.collect::<String>());
    for threads in ["1", "3"] {
        let flags = ["--threads", threads];
        assert!(pol("run", &format!("{BERLIN}key v; order by time"), &input, &flags).ok() == input);
        let steps = format!("{BERLIN}key v; prepare p {{ reorder(lateness: 2min); dedupe }}");
        assert!(pol("clean", &steps, &input, &flags).ok() == input);
    }
}

const NEWEST_FIRST: &str = "t;v\n2024-04-01T10:00;100\n2024-04-01T09:00;\n2024-04-01T00:00;0\n";

#[test]
fn gaps_are_filled_by_time_if_the_newest_row_comes_first() {
    for (steps, expected) in [
        ("fill interpolate on v", ["100", "90", "0"]),
        ("fill locf on v", ["100", "0", "0"]),
        ("fill backfill on v", ["100", "100", "0"]),
        ("reorder(lateness: 1d); fill locf on v", ["0", "0", "100"]),
    ] {
        assert_eq!(column(&pol("clean", &format!("prepare p {{ {steps} }}"), NEWEST_FIRST, &[]).ok(), 1), expected);
    }
}

#[test]
fn what_needs_rising_time_refuses_the_newest_row_first() {
    let refusal = ["needs the oldest row first", "order by time"];
    for rules in [
        "missing on v when true for 2h",
        "delay(1h)",
        "duplicate(after: 1h)",
        "drift(1, per: 1h) on v",
        "offset(hours(@elapsed)) on v",
        "set(mean(v, over: 2h)) on v",
    ] {
        pol("run", rules, NEWEST_FIRST, &[]).fails(1, &refusal);
    }
    pol("run", "", NEWEST_FIRST, &["--pace", "9x"]).fails(1, &refusal);
    pol("clean", "prepare p { reorder(lateness: 1h) }", NEWEST_FIRST, &[]).fails(1, &refusal);
    let parts = "day,hour\n2,1\n2,0\n1,23\n1,22\n1,21\n1,20\n";
    pol("run", "time datetime(2024, 1, day, hour); delay(1h)", parts, &[]).fails(1, &refusal);
    assert_eq!(column(&pol("run", "order by time", NEWEST_FIRST, &[]).ok(), 1), ["0", "", "100"]);
    assert!(!pol("init", "", NEWEST_FIRST, &[]).ok().contains("delay"));
}

#[test]
fn a_profile_finds_the_same_windows_and_gaps_in_either_order() {
    let hours = (0..72).filter(|hour| !(30..33).contains(hour));
    let stamps: Vec<_> = hours.map(|hour| format!("2024-04-0{} {:02}:00", 1 + hour / 24, hour % 24)).collect();
    let figures = |window: &Value| {
        ["start", "end", "volume", "timeliness", "orderliness", "gaps"].map(|name| window[name].clone())
    };
    let oldest_first = windows("", &table(&stamps), "1d");
    assert_eq!(volumes(&oldest_first), [24, 21, 24]);
    let newest_first = windows("", &table(stamps.iter().rev()), "1d");
    assert_eq!(
        newest_first.iter().rev().map(figures).collect::<Vec<_>>(),
        oldest_first.iter().map(figures).collect::<Vec<_>>()
    );
}

#[test]
fn days_start_at_midnight_after_the_clocks_change() {
    let spring =
        (0..72).filter(|&hour| hour != 26).map(|hour| format!("2023-03-{} {:02}:00", 25 + hour / 24, hour % 24));
    assert_eq!(volumes(&windows(BERLIN, &table(spring), "1d")), [24, 23, 24]);
    let fall = (0..27).chain(26..72).map(|hour| format!("2023-10-{} {:02}:00", 28 + hour / 24, hour % 24));
    let days = windows(BERLIN, &table(fall), "1d");
    assert_eq!(volumes(&days), [24, 25, 24]);
    assert_eq!([&days[1]["start"], &days[1]["end"]], ["2023-10-28T22:00:00Z", "2023-10-29T23:00:00Z"]);
}
