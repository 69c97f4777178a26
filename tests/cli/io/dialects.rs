//! Delimited text as loggers and spreadsheets save it: read right, and changed in its own style.

use std::io::Write;

use crate::sandbox::{Outcome, Sandbox};

fn run(scenario: &str, input: &str) -> Outcome {
    Sandbox::with(&[("in.csv", input)]).pol(&["run", "-q", "-e", scenario, "in.csv"])
}

/// Runs a scenario on a column `v`, whose cells are given with `|` between them.
#[track_caller]
fn assert_cells(scenario: &str, cases: &[(&str, &str)]) {
    let table =
        |cells: &str| format!("k;v\n{}", cells.split('|').map(|cell| format!("a;{cell}\n")).collect::<String>());
    for (before, after) in cases {
        assert_eq!(run(scenario, &table(before)).ok(), table(after));
    }
}

#[test]
fn a_changed_stamp_keeps_its_spelling() {
    let cases = [
        ("2024-03-15 10:00:00,5+0530", "2024-03-16 11:00:00,5+0530"),
        ("2024-03-15 10:00:00 UTC", "2024-03-16 11:00:00 UTC"),
        ("2024-03-15 10:00:00:123", "2024-03-16 11:00:00:123"),
        ("20240315T100000Z", "20240316T110000Z"),
        ("2024/3/15 7:05", "2024/3/16 8:05"),
        ("15.3.24 7:05", "16.3.24 8:05"),
        ("3/15/24 11:05 AM", "3/16/24 12:05 PM"),
        ("3/15/2024, 9:05:00\u{202f}PM", "3/16/2024, 10:05:00\u{202f}PM"),
        ("15MAR2024:10:00:00", "16MAR2024:11:00:00"),
        ("Friday, March 15, 2024 at 9:05 AM", "Saturday, March 16, 2024 at 10:05 AM"),
        ("Fri Mar 15 2024 10:00:00 GMT+0100", "Sat Mar 16 2024 11:00:00 GMT+0100"),
        ("2024年3月15日 10:00", "2024年3月16日 11:00"),
        ("2024年3月15日", "2024年3月16日"),
    ];
    assert_cells("offset(25h) on v", &cases);
    let counts = [("1710496800.25", "1710586800.25"), ("1710496800123", "1710586800123"), ("2024031510", "2024031611")];
    assert_cells("schema { v: time }; offset(25h) on v", &counts);
}

#[test]
fn midnight_may_be_a_bare_date() {
    let before = "3/15/2024|3/15/2024 1:00:00 AM|3/15/2024 2:00:00 PM";
    assert_cells("offset(1d) on v", &[(before, &before.replace("/15/", "/16/"))]);
    assert_cells("offset(1h) on v", &[("15.03.2024|15.03.2024 01:00", "15.03.2024 01:00|15.03.2024 02:00")]);
    run("schema { t: time(\"%Y%m%d%H\") }; offset(1h) on t", "t\n20240315\n").fails(1, &["in.csv:2"]);
}

#[test]
fn a_changed_number_keeps_its_marks() {
    let cases = [
        ("1.234,5|7", "2.469|14"),
        ("1'234.25|700", "2'468.5|1'400"),
        ("1’234.25|700", "2’468.5|1’400"),
        ("1 234,25|700", "2 468,5|1 400"),
        ("1\u{a0}234,25|700", "2\u{a0}468,5|1\u{a0}400"),
        ("1\u{202f}234\u{202f}567|700", "2\u{202f}469\u{202f}134|1\u{202f}400"),
        ("−1,25|3", "−2,5|6"),
        ("1,5E+03|,25|+4", "3000|0,5|8"),
    ];
    assert_cells("scale(2) on v", &cases);
    assert_cells("schema { v: float(1) }; scale(-1) on v", &[("−1,5|3,0", "1,5|−3,0")]);
    let converted = Sandbox::with(&[]).piped(&["run", "-e", "", "--to", "jsonl"], "k;v\na;−1\u{a0}234,5\n".as_bytes());
    assert_eq!(converted.ok(), "{\"k\":\"a\",\"v\":-1234.5}\n");
}

#[test]
fn a_date_beside_a_time_of_day_is_not_silently_midnight() {
    let (input, rule) = ("Date;Time;v\n15/03/2024;10.00.00;1\n", "missing on v when hour(@time) == 10");
    let joined = "parse_time(concat(Date, \" \", Time), \"%d/%m/%Y %H.%M.%S\")";
    run(rule, input).fails(1, &["E0230", &format!("`time {joined}`")]);
    run("time Date + Time", input).fails(1, &[joined]);
    assert_eq!(run(&format!("time {joined}; {rule}"), input).ok(), input.replace(";1\n", ";\n"));
    assert_eq!(run(&format!("time Date; {rule}"), input).stderr, "");
    assert_eq!(run(rule, "Date;v;sunrise\n15/03/2024;1;06:30\n").stderr, "");
}

#[test]
fn an_odd_value_in_the_first_row_is_no_unit() {
    for odd in ["<0.5", "12 %", "inf"] {
        run("scale(2) on v", &format!("k;v\na;{odd}\nb;7\nc;8\n")).fails(1, &[&format!("`{odd}` at in.csv:2")]);
    }
}

#[test]
fn a_footer_is_copied_and_neither_polluted_nor_counted() {
    let footer = "Total,3\n\n* estimated\n";
    for rows in [3, 20_000] {
        let table = |value: u8| format!("t,v\n{}", format!("2024-01-01,{value}\n").repeat(rows));
        let sandbox = Sandbox::with(&[("in.csv", &(table(1) + footer))]);
        let run =
            |scenario, flags: &[&str]| sandbox.pol(&[&["run", "-q", "-e", scenario, "in.csv"], flags].concat()).ok();
        assert_eq!(run("scale(2) on v when day(@time) == 1", &["--log", "log.csv"]), table(2) + footer);
        assert_eq!(sandbox.read("log.csv").lines().count(), 1 + rows);
        assert_eq!(run("delay(1h)", &[]), table(1) + footer);
        assert_eq!(run("drop", &[]), format!("t,v\n{footer}"));
        assert_eq!(run("", &["--to", "jsonl"]).lines().count(), rows);
    }
    assert_eq!(run("input { footer false }; scale(2) on v", "k,v\nShell,1\nTotal,2\n").ok(), "k,v\nShell,2\nTotal,4\n");
}

#[test]
fn totals_among_the_rows_are_named_with_a_way_out_that_works() {
    let (rule, input) =
        ("scale(2) on v when day(@time) == 1", "t,v\n2024-01-01,1\nTotal,1\n2024-02-01,3\n2024-03-01,4\n");
    run(rule, input).fails(1, &["`Total` at in.csv:3", "totals", "schema { t: time }", "--on-bad-row pass"]);

    let scenario = format!("schema {{ t: time, v: int }}; {rule}");
    let outcome = Sandbox::with(&[]).piped(&["run", "-e", &scenario, "--on-bad-row", "pass"], input.as_bytes());
    assert_eq!(outcome.ok(), "t,v\n2024-01-01,2\nTotal,1\n2024-02-01,6\n2024-03-01,8\n");
}

#[test]
fn a_repeated_name_needs_its_number() {
    let input = "v,w,v\n1,2,3\n";
    assert_eq!(run("scale(2) on w", input).ok(), "v,w,v\n1,4,3\n");
    assert_eq!(run("scale(2) on v_2", input).ok(), "v,w,v\n1,2,6\n");
    run("scale(2) on v", input).fails(1, &["more than one column", "`v_1` or `v_2`"]);
}

#[test]
fn a_long_run_of_blank_lines_is_copied_or_refused() {
    let blanks = format!("{}\r\n", " ".repeat(98)).repeat(50_000);
    for (name, row, doubled) in [("in.csv", "1,2\n", "1,4\n"), ("in.jsonl", "{\"c2\":2}\n", "{\"c2\":4}\n")] {
        let sandbox = Sandbox::with(&[(name, &[row, &blanks, row, &blanks].concat())]);
        assert!(
            sandbox.pol(&["run", "-e", "scale(2) on c2", name]).ok() == [doubled, &blanks, doubled, &blanks].concat()
        );
        assert!(sandbox.pol(&["clean", "-e", "prepare p { fill locf }", name]).ok() == sandbox.read(name));
        sandbox.write(name, [&blanks, row].concat());
        sandbox.pol(&["run", "-e", "", name]).fails(1, &[&format!("{name}:1"), "blank lines", "4 MiB"]);
    }
}

#[test]
fn a_broken_file_is_named_and_nothing_is_written() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..5000).for_each(|n| writeln!(gzip, "{n},2").unwrap());
    let gzip = gzip.finish().unwrap();
    let cases: [(&[u8], &[&str]); 8] = [
        (b"t,v\n1,2\n2,\"3\n", &["in.csv:3", "quote", "close"]),
        (b"t,v\n1,2\n\0\0\0\x003,4\n", &["in.csv:3", "zero bytes", "--on-bad-row"]),
        (b"t,v\n1,2\n2,3\nt,v\n3,4\n", &["in.csv:4", "a second header"]),
        (b"t:v\n1:2\n", &["the only column is `t:v`", "delimiter"]),
        (b"PK\x03\x04\x14\0", &["in.csv:1", "workbook", "save the sheet as CSV"]),
        (b"<!DOCTYPE html>\n<title>Sign in</title>\n", &["in.csv:1", "a web page"]),
        (b"\xfd7zXZ\0\0\x04", &["in.csv:1", "xz", "unpack"]),
        (&gzip[..gzip.len() / 2], &["in.csv", "gzip data is cut off", "again"]),
    ];
    for (input, parts) in cases {
        let sandbox = Sandbox::with(&[]);
        sandbox.write("in.csv", input);
        let scenario = if input.starts_with(b"\x1f") { "" } else { "scale(2) on v" };
        sandbox.pol(&["run", "-e", scenario, "in.csv", "-o", "out.csv", "--log", "log.csv"]).fails(1, parts);
        assert_eq!(sandbox.files(), ["in.csv"]);
    }
}

#[track_caller]
fn gives(scenario: &str, input: &str, output: &str) {
    let sandbox = Sandbox::with(&[("in.csv", input)]);
    // A mask takes the writer off its fast path.
    for flags in [&[][..], &["--mask", "mask.csv"]] {
        assert_eq!(sandbox.pol(&[&["run", "-e", scenario, "in.csv"], flags].concat()).ok(), output);
    }
}

#[test]
fn a_null_has_quotes_where_the_files_nulls_do() {
    let rule = "missing on k, x when @id == 1";
    gives(rule, "k,x,y\n\"a\",\"1\",\"2\"\n\"b\",\"\",\"3\"\n", "k,x,y\n\"\",\"\",\"2\"\n\"b\",\"\",\"3\"\n");
    gives(rule, "k,x,y\n\"a\",\"1\",\"2\"\n\"b\",,\"3\"\n", "k,x,y\n,,\"2\"\n\"b\",,\"3\"\n");
}

#[test]
fn a_value_in_place_of_a_null_has_quotes_where_its_column_does() {
    gives("freeze on k, x", "k,x,y\n\"a\",\"1\",2\n,,3\n", "k,x,y\n\"a\",\"1\",2\n\"a\",\"1\",3\n");
    gives("set(\"c\") on k when k is null", "k,x\n\"a,b\",1\n,2\n", "k,x\n\"a,b\",1\nc,2\n");
}

#[test]
fn a_shifted_stamp_keeps_its_nanoseconds() {
    for (format, before, shifted, floored) in [
        ("iso", "2024-03-01T10:00:00.123456789Z", "2024-03-01T10:00:01.123456789Z", "2024-03-01T10:00:00.000000000Z"),
        ("iso", "2024-03-01 10:00:00.1230007", "2024-03-01 10:00:01.1230007", "2024-03-01 10:00:00.0000000"),
        (
            "%d.%m.%Y %T.%9f",
            "15.03.2024 10:00:00.123456789",
            "15.03.2024 10:00:01.123456789",
            "15.03.2024 10:00:00.000000000",
        ),
        ("unix", "1700000000.123456789", "1700000001.123456789", "1700000000.000000000"),
        ("unix_ms", "1700000000123.456789", "1700000001123.456789", "1700000000000.000000"),
        ("unix_ns", "1700000000123456789", "1700000001123456789", "1700000000000000000"),
    ] {
        for (error, after) in [("offset(1s)", shifted), ("quantize(1s)", floored)] {
            let scenario = format!("schema {{ t: time(\"{format}\") }}; {error} on t");
            gives(&scenario, &format!("k,t\na,{before}\n"), &format!("k,t\na,{after}\n"));
        }
    }
}

#[test]
fn a_new_gap_is_spelled_like_the_old_ones() {
    let rule = "missing on k, x, y, z when @id == 1";
    let rest = "b,NA,,1\nc,NA,2,1\n";
    gives(rule, &format!("k,x,y,z\na,1,1,1\n{rest}"), &format!("k,x,y,z\n,NA,,NA\n{rest}"));
    let (input, rest) = ("k,x,y,z\na,1,1,1\n", "b,n/a,-999.0,1\n");
    for (nulls, row) in [("\"-999\", \"n/a\"", "-999,n/a,-999.0,-999"), ("\"n/a\"", "n/a,n/a,n/a,n/a")] {
        gives(
            &format!("input {{ nulls {nulls} }}; {rule}"),
            &format!("{input}{rest}"),
            &format!("k,x,y,z\n{row}\n{rest}"),
        );
    }
}

#[test]
fn a_spreadsheets_serial_dates_are_not_taken_for_seconds() {
    let (input, rule) = ("t,x\n45366.5,1\n45367.5,2\n", "missing on x when @time == 2024-03-15T12:00");
    let declaration = "time 1899-12-30 + t * 1d";
    run(&format!("schema {{ t: time, x: int }}; {rule}"), input).fails(1, &["E0206", declaration]);
    assert_eq!(run(&format!("{declaration}; {rule}"), input).ok(), "t,x\n45366.5,\n45367.5,2\n");
}
