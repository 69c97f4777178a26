//! `pol init`: what it finds, and that what it prints runs.

use std::path::PathBuf;

use crate::sandbox::Sandbox;

/// The scenario for an input. It must leave the input as it is, and must run with its suggested rules too.
#[track_caller]
fn init(name: &str, input: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(name, &input);
    let scenario = sandbox.pol(&["init", name]).ok();
    sandbox.write("plain.pol", &scenario);
    let copy = format!("copy-{name}");
    sandbox.pol(&["run", "plain.pol", name, "-o", &copy]).ok();
    assert!(name.ends_with(".parquet") || std::fs::read(sandbox.path(&copy)).unwrap() == input.as_ref());

    let (declarations, rules) = scenario.split_once("`pol doc` lists all errors.\n").unwrap();
    let rules: String = rules.lines().map(|rule| format!("\n{}", rule.strip_prefix("# ").unwrap())).collect();
    sandbox.write("rules.pol", format!("{declarations}{rules}"));
    sandbox.pol(&["run", "rules.pol", name, "-o", &copy]).ok();
    scenario
}

/// Whether each of the lines is there, apart from its indentation and its remark.
#[track_caller]
fn assert_declares(scenario: &str, lines: &[&str]) {
    for wanted in lines {
        let is_there = scenario.lines().any(|line| line.trim().split("  # ").next().unwrap().trim() == *wanted);
        assert!(is_there, "no line {wanted:?} in\n{scenario}");
    }
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((0..rows).map(row)).map(|line| line + "\n").collect()
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = include_str!("../../../docs/reference/input.md").split_once("## Starting with `pol init`").unwrap().1;
    let block = |language: &str| page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
    assert_eq!(init("hall.csv", block("csv")), block("pol"));
}

#[test]
fn types_come_from_all_rows() {
    let input = table("count,late,long,tiny,code,ok,note,void", 1500, |n| match n {
        1400 => "7,0.125,0.12345678901234,1e-9,00691,true,12b,".to_owned(),
        _ => format!("{n},{n},1.5,1,{n},false,{n},"),
    });
    let scenario = init("in.csv", input);
    let numbers = ["count: int", "late: number", "long: number", "tiny: number"];
    assert_declares(&scenario, &[numbers, ["code: text", "ok: bool", "note: text", "void: text"]].concat());
    assert!(scenario.contains("text because of `12b` at in.csv:1402"), "{scenario}");
}

#[test]
fn sentinels_and_stray_words_become_nulls() {
    let cell = |n: usize| ["-999", "ERR", "-999.0"].get(n).map_or(format!("{}.5", n % 30), |&cell| cell.to_owned());
    let scenario = init("in.csv", table("n,v", 100, |n| format!("{n},{}", cell((n + 50) % 100))));
    assert_declares(&scenario, &["nulls \"-999\", \"ERR\"", "v: float(1)"]);
    assert!(scenario.contains("0.5 to 29.5; 3 null"), "{scenario}");
}

#[test]
fn a_sentinel_that_is_real_elsewhere_is_only_pointed_out() {
    let row = |n: usize| format!("{},{}", if n == 5 { -200 } else { n as i32 % 9 }, n as i32 * 10 - 500);
    let scenario = init("in.csv", table("co,balance", 100, row));
    assert!(scenario.contains("-200 lies far from the other values of `co`"), "{scenario}");
    assert!(scenario.contains("looks real in `balance`") && !scenario.contains("nulls \""), "{scenario}");
}

#[test]
fn the_event_time_is_found_in_its_usual_forms() {
    type Cells = fn(usize) -> String;
    let cases: [(&str, Cells, &[&str]); 7] = [
        (
            "at",
            |n| if n == 0 { "3/15/2024".to_owned() } else { format!("3/15/2024 {n}:00") },
            &["at: time(\"%m/%d/%Y %H:%M\")", "time at"],
        ),
        ("born,seen", |n| format!("1990-01-01,2024-01-01T{n:02}:00"), &["time seen"]),
        ("ts", |n| format!("{}", 1_700_000_000_000 + n * 500), &["ts: time(\"unix_ms\")", "time ts"]),
        ("date", |n| format!("202403{:02}", n + 1), &["date: time(\"%Y%m%d\")", "time date"]),
        ("year,month,day,hour", |n| format!("2024,3,1,{n}"), &["time datetime(year, month, day, hour)"]),
        ("date,hour", |n| format!("2024-03-01,{n}"), &["time date + hour * 1h"]),
        (
            "Date,Time",
            |n| format!("15/03/2024,{n:02}.00.00"),
            &["time parse_time(concat(Date, \" \", Time), \"%d/%m/%Y %H.%M.%S\")"],
        ),
    ];
    for (header, stamp, lines) in cases {
        let input = table(&format!("{header},v"), 24, |n| format!("{},{}", stamp(n), n % 7));
        assert_declares(&init("in.csv", input), lines);
    }
    assert!(init("in.csv", "serial,v\n1700000000,1\n1700000001,2\n").contains("No event time was found"));
}

#[test]
fn the_key_is_what_tells_apart_the_rows_of_one_time() {
    let input = |header, key: fn(usize) -> String| {
        table(header, 96, |n| format!("2024-01-01T{:02}:00,{},{}.5", n / 4, key(n % 4), n * 7 % 13))
    };
    assert_declares(&init("in.csv", input("t,unit,hall,v", |n| format!("kW,h{n}"))), &["key hall"]);
    assert_declares(&init("in.csv", input("t,hall,line,v", |n| format!("h{},l{}", n / 2, n % 2))), &["key hall, line"]);
    assert_declares(&init("in.csv", input("t,probe,v", |n| n.to_string())), &["key probe"]);
    assert!(!init("in.csv", table("t,sky,v", 24, |n| format!("2024-01-01T{n:02}:00,s{},1", n % 2))).contains("\nkey"));
}

#[test]
fn what_reads_two_ways_is_left_to_choose() {
    let scenario = init("in.csv", "d;n;v\n03/04/2024;1,234;1\n04/04/2024;2,345;2\n");
    let choices = ["# d: time(\"%d/%m/%Y\")", "# d: time(\"%m/%d/%Y\")", "# decimal \",\"", "# decimal \".\""];
    assert_declares(&scenario, &choices);

    // Rows beyond the sample may settle it.
    let input = table("d;n", 1200, |n| if n < 1100 { "03/04/2024;1,234" } else { "03/14/2024;1,5" }.to_owned());
    assert_declares(&init("in.csv", input), &["d: time(\"%m/%d/%Y\")", "decimal \",\"", "n: number"]);
}

#[test]
fn odd_names_and_cells_stay_text() {
    let input = "\"a`b\",\"c\ndrop\",when,,\"# \"\"q\"\"\"\n1,2,\"x\ndrop\",4,5\n2,1,\"y\rdrop\",4,7\n";
    assert_declares(&init("in.csv", input), &["`a``b`: int", "`when`: text"]);
}

#[test]
fn json_lines_and_parquet_are_surveyed_too() {
    let row = |n: usize| {
        let v = if n == 9 { "-999".to_owned() } else { format!("{}.25", n % 11) };
        format!("{{\"ts\":{},\"m\":{{\"probe\":\"p{}\",\"v\":{v}}},\"tags\":[{n}]}}\n", 1_700_000_000 + n / 2, n % 2)
    };
    let input: String = (0..40).map(row).collect();
    let lines = ["nulls \"-999\"", "time ts", "key `m.probe`"];
    assert_declares(&init("in.jsonl", &input), &[&lines[..], &["`m.v`: float(2)"]].concat());

    let sandbox = Sandbox::with(&[("in.jsonl", &input)]);
    sandbox.pol(&["run", "-e", "schema { ts: time }", "in.jsonl", "-o", "in.parquet"]).ok();
    let scenario = init("in.parquet", std::fs::read(sandbox.path("in.parquet")).unwrap());
    assert_declares(&scenario, &[&lines[..], &["`m.v`: number"]].concat());
}

#[test]
fn inputs_without_rows_give_a_scenario_too() {
    assert!(init("in.csv", "a,b\n").contains("0 rows, 2 columns"));
    assert!(init("in.csv", "").contains("0 rows, 0 columns"));
}

#[test]
fn bad_rows_and_odd_last_rows_are_pointed_out() {
    let sandbox = Sandbox::with(&[("in.csv", "t,v\n2024-01-01,1\n2024-01-02\n2024-01-03,2\nYear,3\n")]);
    let scenario = sandbox.pol(&["init", "in.csv"]).ok();
    assert!(scenario.contains("in.csv:3: this row is bad: it has 1 field"), "{scenario}");
    assert!(scenario.contains("in.csv:5: the last row has `Year` in `t`"), "{scenario}");
}

#[test]
fn a_layout_that_is_in_doubt_can_be_declared() {
    let sandbox = Sandbox::with(&[("in.csv", "site,2023\n1,5\n2,6\n")]);
    sandbox.pol(&["init", "in.csv"]).fails(1, &["in.csv:1", "input { header 1 }"]);
    assert_declares(&sandbox.pol(&["init", "-e", "input { header 1 }", "in.csv"]).ok(), &["header 1", "`2023`: int"]);
}

#[test]
#[ignore = "needs POL_DATA"]
fn wild_files_get_scenarios_that_run() {
    let data = std::env::var_os("POL_DATA").map(PathBuf::from).expect("POL_DATA names the folder of real data");
    let files: &[(&str, &[&str])] = &[
        ("uci_air_quality.csv", &["decimal \",\"", "nulls \"-200\"", "`C6H6(GT)`: float(1)"]),
        ("uci_household_power.txt", &["nulls \"?\"", "Date: time(\"%d/%m/%Y\")"]),
        ("jena_mpi_roof_latin1.csv", &["encoding \"windows-1252\"", "time `Date Time`"]),
        ("nab_machine_temperature.csv", &["time timestamp"]),
        ("promice_toa5.dat", &["header 2", "data 5", "time TIMESTAMP"]),
        ("hobo_tidbit.csv", &["header 2", "`#`: int"]),
        ("dwd_klima_tag_00691.txt", &["nulls \"-999\"", "time MESS_DATUM"]),
        ("influxdb_annotated.csv", &["header 4", "time _time"]),
        ("lorawan_ems_nested.ndjson", &["`decoded.payload.temperature`: number"]),
        ("ch_lae_rh.parquet", &["RH_T1_47_1: number"]),
    ];
    for (name, lines) in files {
        assert_declares(&init(name, std::fs::read(data.join("wild").join(name)).unwrap()), lines);
    }
}
