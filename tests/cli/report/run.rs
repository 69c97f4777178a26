//! The data in the page of `--report`. What a browser makes of it is tested in `tests/pages/`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub fn data(page: &str) -> Value {
    let start = page.split_once(r#"<script type="application/json" id="data">"#).unwrap().1;
    serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
}

fn report(scenario: &str, input: &str) -> Value {
    let sandbox = Sandbox::with(&[("in.csv", input)]);
    sandbox.pol(&["run", "-e", scenario, "in.csv", "--report", "r.html"]).ok();
    data(&sandbox.read("r.html"))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn sum(counts: &Value) -> u64 {
    items(counts).iter().map(|count| count.as_u64().unwrap()).sum()
}

fn buckets(view: &Value, track: usize) -> &[Value] {
    items(&view["tracks"][track]["series"]["buckets"])
}

/// Twenty sensors that report each minute.
fn sensors(rows: usize) -> String {
    let row = |row: usize| {
        let (minute, sensor) = (row / 20, row % 20);
        let stamp = format!("2024-01-{:02}T{:02}:{:02}", 1 + minute / 1440, minute / 60 % 24, minute % 60);
        format!("{stamp},sensor {sensor},{}.5,{},word\n", row % 31, row % 7)
    };
    format!("time,sensor,a,b,note\n{}", (0..rows).map(row).collect::<String>())
}

const EVERYTHING: &str = r#"
key sensor
noise(1) on a when chance(5%)
freeze on each a, b when chance(1%) for 10min
upper on note when chance(1%)
split {
  stream cable { duplicate(2) when chance(2%) }
  stream radio when chance(30%) {
    delay(1h) when chance(10%)
    drop when chance(5%)
  }
}
missing on b when chance(3%)
"#;

#[test]
fn buckets_hold_clean_and_polluted_values() {
    let scenario = "scale(10) on x when @id == 2\nmissing on x when @id == 3 for 2 rows\ndrop when @id == 5";
    let report = report(scenario, "x,y\n1.5,a\n2,a\n3,a\n,a\n5,a\n");
    assert_eq!(report["axis"], "row");
    let expected = json!([
        [1, 1, 1.5, 1.5],
        [2, 1, 2, 2, 20, 20, 20, 20, 1, 0, 0, 0, 1],
        [3, 1, 3, 3, null, null, null, null, 1, 1, 0, 1, 2],
        [4, 1, null, null, null, null, null, null, 0, 0, 0, 1, 0],
        [5, 1, 5, 5, null, null, null, null, 0, 0, 1, 0, 0],
    ]);
    assert_eq!(buckets(&report["all"], 0), items(&expected));
    assert_eq!(report["tracks"][0]["rules"], json!(["scale_x", "missing_x"]));
    let scaled = json!({"rule": "scale_x", "effect": "edit", "items": [[2, null, "2", "2", "20", 2, 20]]});
    assert_eq!(report["tracks"][0]["changes"][0], scaled);
    assert_eq!(report["tracks"][1]["changes"][0]["items"], json!([[5, null, "5", "", "", null, null]]));
}

#[test]
fn an_episode_shades_only_the_columns_that_it_can_change() {
    let report = report("set(0) on each a, b when @value == 1 for 2 rows", "a,b\n1,5\n5,5\n5,1\n");
    let shaded =
        |column: usize| -> Vec<bool> { buckets(&report["all"], column).iter().map(|bucket| bucket[11] == 1).collect() };
    assert_eq!([shaded(0), shaded(1)], [[true, true, false], [false, false, true]]);
}

#[test]
fn hours_are_those_of_the_scenarios_zone() {
    let report = report("zone \"Asia/Tokyo\"\nscale(2) on x", "t,x\n2024-01-01T20:30Z,1\n,2\n");
    let hours = &report["all"]["rules"][0]["counts"]["hours"];
    assert_eq!((&hours[5], sum(hours), &report["all"]["timelessRows"]), (&json!(1), 1, &json!(1)));
}

#[test]
fn the_page_agrees_with_the_log_on_any_threads_and_changes_no_output() {
    let sandbox = Sandbox::with(&[("s.pol", EVERYTHING), ("in.csv", &sensors(20_000))]);
    let run = |flags: &[&str]| {
        let output = sandbox.pol(&[&["run", "s.pol", "in.csv", "--log", "log.csv"], flags].concat()).ok();
        (output, sandbox.read("log.csv"))
    };
    let plain = run(&[]);
    assert!(run(&["--report", "one.html", "--threads", "1"]) == plain);
    assert!(run(&["--report", "four.html", "--threads", "4", "--engine", "interp"]) == plain);
    assert!(sandbox.read("one.html") == sandbox.read("four.html"));

    let report = data(&sandbox.read("one.html"));
    assert_eq!(items(&report["rules"]["items"]).len(), 7);
    let (all, by_key) = (&report["all"], items(&report["byKey"]));
    let over_keys =
        |figure: &dyn Fn(&Value) -> &Value| by_key.iter().map(|view| figure(view).as_u64().unwrap()).sum::<u64>();
    for (index, named) in items(&report["rules"]["items"]).iter().enumerate() {
        let (name, rule) = (named["name"].as_str(), &all["rules"][index]);
        let logged = plain.1.lines().filter(|line| line.split(',').nth(3) == name).count() as u64;
        assert_eq!(over_keys(&|view| &view["rules"][index]["records"]), logged);
        assert!(logged > 0);
        let counts = [rule["records"].as_u64().unwrap(), sum(&rule["counts"]["bars"]), sum(&rule["counts"]["hours"])];
        assert_eq!(counts, [logged; 3], "{name:?}");
    }
    for figure in ["rowsIn", "rowsOut", "records", "changedCells"] {
        assert_eq!(all[figure], over_keys(&|view| &view[figure]), "{figure}");
    }
}

#[test]
fn beyond_its_room_the_page_keeps_rare_rules_the_largest_changes_and_some_from_everywhere() {
    let input = format!("x\n{}", "1000\n".repeat(100_000));
    let scenario = "often: offset(if(mod(@id, 9973) == 0, 500, 1)) on x\nrare: offset(1) on x when mod(@id, 1000) == 0";
    let report = report(scenario, &input);
    let rows_of = |group: usize| -> Vec<u64> {
        items(&report["tracks"][0]["changes"][group]["items"]).iter().map(|it| it[0].as_u64().unwrap()).collect()
    };
    let often = rows_of(0);
    assert_eq!(rows_of(1), Vec::from_iter((1..=100).map(|nth| 1000 * nth)));
    assert!((1..=10).all(|nth| often.contains(&(9973 * nth))));
    assert!(often.len() > 30_000 && often.windows(2).all(|pair| pair[1] - pair[0] < 20), "{}", often.len());
    assert!(report["tracks"].to_string().len() < 2_000_000);
}

#[test]
fn a_key_that_is_hit_is_in_the_menu_among_any_number_of_others() {
    let rows: String = (0..6_000).map(|row| format!("k{},1\n", row % 3_000)).collect();
    let scenario = "key k\ndrop when k == \"k500\"\nduplicate when k == \"k2999\" and @id > 3000";
    let report = report(scenario, &format!("k,x\n{rows}"));
    assert_eq!(items(&report["keys"]["labels"])[..3], ["k500", "k2999", "k0"]);
    let figures = |view: &Value| json!([view["rowsIn"], view["rowsOut"], view["isLate"]]);
    assert_eq!([0, 1].map(|key| figures(&report["byKey"][key])), [json!([2, 0, false]), json!([1, 2, true])]);
    assert_eq!(report["keys"]["hit"], json!({"count": 2, "hasMore": false}));
}

#[test]
fn a_change_names_its_key_also_where_the_menu_has_no_room() {
    let rows: String = (0..1_500).map(|key| format!("k{key},1\n")).collect();
    let report = report("key k\nscale(2) on x", &format!("k,x\n{rows}"));
    assert_eq!((items(&report["byKey"]).len(), &report["keys"]["hit"]["hasMore"]), (100, &json!(true)));
    let changes = items(&report["tracks"][0]["changes"][0]["items"]);
    let labels = changes.iter().map(|change| report["keys"]["labels"][change[1].as_u64().unwrap() as usize].clone());
    assert_eq!(Vec::from_iter(labels), Vec::from_iter((0..1_500).map(|key| format!("k{key}"))));
}

#[test]
fn a_long_stream_is_merged_and_keeps_its_one_spike() {
    let input = format!("x\n{}", "1\n2\n".repeat(50_000));
    let column = &report("set(-9) on x when @id == 77777", &input)["all"]["tracks"][0];
    let buckets = items(&column["series"]["buckets"]);
    assert_eq!((buckets.len(), &column["series"]["width"]), (1563, &json!(64)));
    let loud: Vec<_> = buckets.iter().filter(|bucket| items(bucket).len() > 4).collect();
    assert_eq!(loud, [&json!([77760, 64, 1, 2, -9, 2, -9, -9, 1, 0, 0, 0, 1])]);
    let close_up = items(&column["closeUps"][0]["series"]["buckets"]);
    assert_eq!((close_up.len(), &close_up[24]), (72, &json!([77777, 1, 1, 1, -9, -9, -9, -9, 1, 0, 0, 0, 1])));
}

#[test]
fn a_stamp_or_key_that_only_the_report_reads_makes_no_bad_row() {
    let input = "t,k,x\n2024-01-01,1,1\nsoon,two,2\n";
    let report = report("schema { t: time, k: int, x: int }\nkey k\nscale(2) on x", input);
    assert_eq!([&report["badRows"], &report["all"]["timelessRows"], &report["all"]["changedCells"]], [0, 1, 2]);
}

#[test]
fn bad_rows_are_counted_and_not_plotted() {
    let sandbox = Sandbox::with(&[("in.csv", "x,y\n1,a\nfast,a\n3,a\n")]);
    let arguments = ["run", "-e", "schema { x: int }\nscale(2) on x", "in.csv", "--report", "r.html"];
    sandbox.pol(&arguments).fails(1, &["fast"]);
    assert_eq!(sandbox.files(), ["in.csv"]);
    sandbox.pol(&[&arguments[..], &["--on-bad-row", "pass"]].concat()).ok();
    let report = data(&sandbox.read("r.html"));
    assert_eq!((&report["badRows"], buckets(&report["all"], 0).len()), (&json!(1), 2));
}

#[test]
fn each_run_of_a_sweep_has_its_page() {
    let sandbox = Sandbox::with(&[("in.csv", "x\n1\n")]);
    let sweep = ["run", "-e", "noise(1) on x", "in.csv", "--repeat", "2", "-o", "{seed}.csv", "--report"];
    sandbox.pol(&[&sweep[..], &["r.html"]].concat()).fails(2, &["give --report a path with {seed}"]);
    sandbox.pol(&[&sweep[..], &["{seed}.html"]].concat()).ok();
    assert_eq!(["0.html", "1.html"].map(|page| data(&sandbox.read(page))["seed"].clone()), ["0", "1"]);
}

#[test]
fn every_format_gives_the_same_charts() {
    let sandbox = Sandbox::with(&[("in.csv", &sensors(400))]);
    // No rule reads the time or the key, so a columnar reader decodes them for the report alone.
    let scenario = "key sensor\nscale(2) on a when chance(20%)\nmissing on b when chance(10%)";
    let charts = |input: &str| {
        sandbox.pol(&["run", "-e", scenario, input, "-o", &format!("dirty.{input}"), "--report", "r.html"]).ok();
        let mut report = data(&sandbox.read("r.html"));
        // Each format spells a null in its own way.
        report["tracks"][1]["changes"].take();
        ["axis", "keys", "all", "byKey", "tracks"].map(|part| report[part].clone())
    };
    let expected = charts("in.csv");
    assert_eq!((&expected[0], items(&expected[4]).len()), (&json!("time"), 2));
    for input in ["in.jsonl", "in.parquet", "in.arrow"] {
        sandbox.pol(&["run", "-e", "", "in.csv", "-o", input]).ok();
        assert!(charts(input) == expected, "{input}");
    }
}
