//! `pol learn`.

use crate::sandbox::Sandbox;

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((0..rows).map(row)).map(|line| line + "\n").collect()
}

/// From 0 to 999, in an order that means nothing.
fn scattered(row: usize) -> usize {
    let mixed = (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize % 1000
}

fn people() -> String {
    table("no,name,age", 200, |row| format!("{row},Person {},{}", scattered(row), 20 + scattered(row + 500) % 50))
}

#[test]
fn the_param_scales_every_rate() {
    let sandbox = Sandbox::with(&[(
        "clean.csv",
        &table("x,y", 4000, |row| format!("{},{}", scattered(row), scattered(row + 9000))),
    )]);
    sandbox
        .pol(&[
            "run",
            "-e",
            "missing on x when chance(5%); missing on y when chance(40%)",
            "clean.csv",
            "-o",
            "dirty.csv",
        ])
        .ok();
    sandbox.write("learned.pol", sandbox.piped(&["learn", "-"], sandbox.read("dirty.csv").as_bytes()).ok());
    let percent = |intensity: &str| {
        let data = sandbox.pol(&["run", "learned.pol", "clean.csv", "--set", &format!("intensity={intensity}")]).ok();
        [data.matches("\n,").count(), data.matches(",\n").count()]
            .map(|gaps| (gaps as f64 / 200.0).round() as usize * 5)
    };
    assert_eq!([percent("0"), percent("1"), percent("2"), percent("3")], [[0, 0], [5, 40], [10, 80], [15, 100]]);
    // A learned scenario can lend its declarations.
    assert_eq!(sandbox.pol(&["learn", "dirty.csv", "-s", "learned.pol"]).ok().matches("param").count(), 1);
}

#[test]
fn each_key_gets_its_own_delays() {
    let row = |row: usize| {
        let (sent, slow) = (1_700_000_000_000 + 250 * row, row % 2);
        format!("{},{sent},{}", ["near", "far"][slow], sent + 2000 * slow + scattered(row) % 101 + 100)
    };
    let sandbox = Sandbox::with(&[("events.csv", &table("device,sent,received", 2000, row))]);
    let head = "schema { device: text, sent: time(\"unix_ms\"), received: time(\"unix_ms\") }; time sent; key device";
    let learned = sandbox.pol(&["learn", "events.csv", "--arrival", "received", "-e", head]).ok();
    assert!(learned.contains("late_near: delay(uniform(100ms, 200ms)) when device == \"near\""), "{learned}");
    assert!(learned.contains("late_far: delay(uniform(2100ms, 2200ms)) when device == \"far\""), "{learned}");
    assert!(learned.contains("when device not in [\n  \"near\", \"far\",\n]"), "{learned}");
    sandbox.pol(&["learn", "events.csv", "--arrival", "device", "-e", head]).fails(1, &["--arrival needs times"]);
    sandbox
        .pol(&["learn", "events.csv", "--arrival", "sent", "-e", head])
        .fails(1, &["an event time other than `sent`"]);
    sandbox.pol(&["learn", "events.csv", "--arrival", "recieved"]).fails(2, &["did you mean `received`?"]);
}

#[test]
fn a_clean_copy_that_does_not_line_up_is_refused_at_its_first_row() {
    let clean = people();
    let edited = |edit: &dyn Fn(&mut Vec<&str>)| {
        let mut lines: Vec<&str> = clean.lines().collect();
        edit(&mut lines);
        lines.join("\n")
    };
    let hourly = |skipped: usize| {
        table("time,x", 20, |row| format!("2024-01-01T{:02}:00,{row}", row + usize::from(row >= skipped)))
    };
    let examples = [
        (
            edited(&|lines| _ = lines.remove(50)),
            clean.clone(),
            "",
            "dirty.csv:51: the clean copy does not line up: it has 200 rows against 199",
        ),
        (edited(&|lines| lines.truncate(101)), clean.clone(), "", "clean.csv:102: "),
        (
            edited(&|lines| lines.swap(30, 80)),
            clean.clone(),
            "",
            "dirty.csv:31: the clean copy does not line up: this row is the one at clean.csv:81",
        ),
        (
            clean.clone(),
            edited(&|lines| _ = lines.remove(50)),
            "id no",
            "dirty.csv:51: the clean copy does not line up: it has no row with this id",
        ),
        (hourly(99), hourly(7), "", "dirty.csv:9: the clean copy does not line up: it has no row with this time"),
        (clean.replacen("age", "years", 1), clean.clone(), "", "has the column `age`, and dirty.csv has not"),
    ];
    for (dirty, clean, head, message) in examples {
        let sandbox = Sandbox::with(&[("dirty.csv", &dirty), ("clean.csv", &clean)]);
        let outcome = sandbox.pol(&["learn", "dirty.csv", "--clean", "clean.csv", "-e", head, "--report", "page.html"]);
        assert_eq!((outcome.stdout.as_str(), sandbox.files().len()), ("", 2));
        outcome.fails(1, &[message]);
    }
}

#[test]
fn an_id_matches_rows_that_are_lost_and_repeated() {
    let sandbox = Sandbox::with(&[("clean.csv", &people())]);
    let planted = "drop when chance(10%); duplicate when chance(10%); upper on name when chance(20%)";
    sandbox.pol(&["run", "-e", planted, "clean.csv", "-o", "dirty.csv"]).ok();
    let learned = sandbox.pol(&["learn", "dirty.csv", "--clean", "clean.csv", "-e", "id no"]).ok();
    let names: Vec<_> =
        learned.lines().filter_map(|line| Some(line.split_once(": ")?.0)).filter(|it| !it.starts_with('#')).collect();
    assert_eq!(names, ["capitals_name", "lost_rows", "repeated_rows"], "{learned}");
}

#[test]
fn names_and_cells_stay_text() {
    const NAME: &str = "a` }\ndrop # \"$x\" \\u001b";
    const TAIL: &str = "\")\ndrop # ${1} \\ </script>\u{1b}";
    let cell = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let rows = |is_dirty: bool| {
        table(&format!("no,{},when", cell(NAME)), 300, |row| {
            let is_odd = scattered(row) % 2 == 1;
            let tail = if is_dirty && is_odd { TAIL } else { "" };
            format!(
                "{row},{},{}",
                cell(&format!("word{}{tail}", scattered(row + 400))),
                cell(if is_odd { TAIL } else { "plain" })
            )
        })
    };
    let sandbox = Sandbox::with(&[("clean.csv", &rows(false)), ("dirty\ndrop.csv", &rows(true))]);
    let learned = sandbox.pol(&["learn", "dirty\ndrop.csv", "--clean", "clean.csv", "--report", "page.html"]).ok();
    assert!(!learned.contains(['\u{1b}', '\r']), "{learned}");
    assert_eq!(sandbox.read("page.html").matches("</script>").count(), 3);
    sandbox.write("learned.pol", &learned);
    assert_eq!(sandbox.pol(&["run", "learned.pol", "clean.csv"]).ok(), rows(true), "{learned}");
}

#[test]
fn odd_inputs_get_a_scenario_or_a_message() {
    let sandbox = Sandbox::with(&[("clean.csv", &people()), ("head.csv", "a,b\n")]);
    sandbox.pol(&["learn", "head.csv"]).fails(1, &["head.csv has no rows to learn from"]);
    sandbox.pol(&["learn", "clean.csv", "--report", "clean.csv"]).fails(1, &["--report would overwrite clean.csv"]);
    sandbox.pol(&["learn", "clean.csv", "--report", "-"]).fails(2, &["would both write standard output"]);
    sandbox.pol(&["learn", "clean.csv", "-e", "key nane"]).fails(1, &["nane"]);
    for input in
        ["a,b\n1,2\n", "a,b\n1,\n2,\n", "time,x\n2024-01-01,1e308\n2024-01-01,-1e308\n,inf\n", "a,b\n1,2\n3\n4,5\n"]
    {
        sandbox.write("odd.csv", input);
        for clean in [&[][..], &["--clean", "odd.csv"]] {
            let learned = sandbox.pol(&[&["learn", "odd.csv"], clean].concat()).ok();
            assert!(learned.contains("No fault was found often enough"), "{input}\n{learned}");
        }
    }
}

#[test]
#[ignore = "needs POL_DATA"]
fn real_data_without_faults_gives_no_rule() {
    let data = std::env::var("POL_DATA").expect("POL_DATA names the folder of real data");
    for file in [
        "electrical.csv",
        "neweather.csv",
        "wild/uci_household_power.txt",
        "wild/ch_lae_rh.parquet",
        "jaffle_shop/raw_orders.csv",
    ] {
        let learned = Sandbox::with(&[]).pol(&["learn", &format!("{data}/{file}")]).ok();
        assert!(learned.contains("No fault was found often enough"), "{learned}");
    }
}

#[test]
fn a_stray_cell_with_a_digit_is_learned_or_named() {
    let with = |stray: &str| {
        let cell = |row: usize| if row % 100 == 70 { stray.to_owned() } else { scattered(row).to_string() };
        Sandbox::with(&[("dirty.csv", &table("no,x", 600, |row| format!("{row},{}", cell(row))))])
    };
    for error in ["#DIV/0!", "Err:502"] {
        let learned = with(error).pol(&["learn", "dirty.csv"]).ok();
        assert!(learned.contains(&format!("raw(\"{error}\") on x")), "{learned}");
    }
    // This one may be a code, so the user decides.
    let sandbox = with("E12");
    let learned = sandbox.pol(&["learn", "dirty.csv"]).ok();
    assert!(learned.contains("`x` is taken for text because of `E12` at"), "{learned}");
    sandbox.write("types.pol", "schema { no: int; x: number }");
    let learned = sandbox.pol(&["learn", "dirty.csv", "-s", "types.pol"]).ok();
    assert!(learned.contains("raw(\"E12\") on x"), "{learned}");
}
