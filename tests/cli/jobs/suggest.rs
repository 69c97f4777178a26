//! `pol suggest`. What ranks first is tested with records of our own, so that a new study changes no test.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Two smooth features, of which `x` tells the target. `dirt` rewrites `x` by the row's number.
fn stream(dirt: impl Fn(usize, f64) -> String) -> String {
    let line = |at: usize| {
        let (x, z) = (10.0 * (at as f64 / 9.0).sin(), (at as f64 / 40.0).cos());
        format!("{},{},{z:.2},{:.2}\n", at + 1, dirt(at, x), 2.0 * x)
    };
    "n,x,z,y\n".to_owned() + &(0..600).map(line).collect::<String>()
}

fn with_gaps() -> Sandbox {
    Sandbox::with(&[("in.csv", &stream(|at, x| if at % 5 == 2 { String::new() } else { format!("{x:.2}") }))])
}

fn answer(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let arguments = [&["suggest", "in.csv", "--target", "y", "--model", "knn", "--format", "json"], flags].concat();
    serde_json::from_str(&sandbox.pol(&arguments).ok()).unwrap()
}

fn names(answer: &Value) -> Vec<&str> {
    answer["choices"].as_array().unwrap().iter().map(|choice| choice["name"].as_str().unwrap()).collect()
}

fn outcome(steps: Value, score: f64) -> Value {
    json!({"steps": steps, "score": score, "predicted": 1, "full_score": score, "gain_std": 0.01})
}

/// A record of just this input's dirt, in which no action scores 0.
fn record(sandbox: &Sandbox, outcomes: &[Value]) -> Value {
    json!({
        "version": 2, "data": "mine.csv", "experiment": "trial", "level": "", "goal": "predict", "model": "knn",
        "window": [100, 20], "windows": 1, "seeds": 3, "situation": answer(sandbox, &[])["situation"],
        "clean": 1, "no_action": 0, "outcomes": outcomes,
    })
}

/// It claims that the mean does wonders.
fn misleading(sandbox: &Sandbox) -> Value {
    record(sandbox, &[outcome(json!([{"fill": "mean"}]), 0.9), outcome(json!([{"fill": "interpolate"}]), 0.8)])
}

fn answer_by(sandbox: &Sandbox, record: &Value, flags: &[&str]) -> Value {
    sandbox.write("mine.jsonl", record.to_string());
    answer(sandbox, &[&["--knowledge", "mine.jsonl"], flags].concat())
}

/// The input as the answer's scenario leaves it, and the findings.
fn cleaned(sandbox: &Sandbox, answer: &Value) -> (String, String) {
    sandbox.write("repair.pol", answer["scenario"].as_str().unwrap());
    (sandbox.pol(&["clean", "repair.pol", "in.csv", "--found", "found.csv"]).ok(), sandbox.read("found.csv"))
}

fn column(table: &str, index: usize) -> Vec<&str> {
    table.lines().map(|line| line.split(',').nth(index).unwrap()).collect()
}

#[test]
fn the_output_is_a_scenario_that_repairs_the_input_and_spares_the_target() {
    let sandbox = with_gaps();
    sandbox.write("mine.jsonl", misleading(&sandbox).to_string());
    let page = sandbox.pol(&["suggest", "in.csv", "--target", "y", "--model", "knn", "--knowledge", "mine.jsonl"]).ok();
    for part in ["completeness 95.0%", "\n# [1] ", "Nulls in `x` (120).", "Spared: `z`."] {
        assert!(page.contains(part), "{page}");
    }
    sandbox.write("repair.pol", &page);
    sandbox.pol(&["fmt", "--check", "repair.pol"]).ok();
    let (before, after) = (sandbox.read("in.csv"), sandbox.pol(&["clean", "repair.pol", "in.csv"]).ok());
    assert_eq!([0, 2, 3].map(|at| column(&after, at)), [0, 2, 3].map(|at| column(&before, at)));
    assert!(before.contains(",,") && !after.contains(",,"), "{page}");
}

/// Beside `x`, which has spikes if `dirty`: rain, the hour, and smog with real peaks that last for some rows.
fn weather(dirty: bool) -> Sandbox {
    let line = |at: usize| {
        let wave = (at as f64 / 9.0).sin();
        let x = 10.0 * wave + if dirty && at % 20 == 7 { 300.0 } else { 0.0 };
        let rain = if at.is_multiple_of(31) { at % 7 + 1 } else { 0 };
        let smog = (2.0 * (at as f64 / 5.0).sin() * (at as f64 / 23.0).cos()).exp();
        format!("{x:.2},{rain},{},{smog:.2},{:.2}\n", at % 24, 20.0 * wave)
    };
    Sandbox::with(&[("in.csv", &("x,rain,hour,smog,y\n".to_owned() + &(0..600).map(line).collect::<String>()))])
}

fn detect(detector: &str, repair: &str, score: f64) -> Value {
    outcome(json!([{"detect": detector, "repair": repair}]), score)
}

#[test]
fn only_columns_with_spikes_get_a_detector() {
    let sandbox = weather(true);
    let answer = answer_by(&sandbox, &record(&sandbox, &[detect("iqr(factor: 2)", "locf", 0.9)]), &[]);
    assert!(answer["scenario"].as_str().unwrap().contains("  detect iqr(factor: 2) on x repair locf\n"), "{answer}");
    assert_eq!(answer["choices"][0]["effect"], json!({"mended": 30, "spoiled": 0, "nudged": 0}));
    let (before, (after, _)) = (sandbox.read("in.csv"), cleaned(&sandbox, &answer));
    assert_eq!([1, 2, 3, 4].map(|at| column(&after, at)), [1, 2, 3, 4].map(|at| column(&before, at)));
    assert!(column(&after, 0)[1..].iter().all(|x| x.parse::<f64>().unwrap() <= 10.0));
}

#[test]
fn clean_data_is_left_alone_whatever_the_records_promise() {
    let sandbox = weather(false);
    let answer = answer_by(&sandbox, &record(&sandbox, &[detect("iqr", "locf", 0.9)]), &[]);
    assert_eq!(names(&answer), ["no action"]);
    assert_eq!(cleaned(&sandbox, &answer), (sandbox.read("in.csv"), "row,column\n".to_owned()));
}

#[test]
fn a_candidate_that_spoils_sound_cells_is_left_out() {
    let sandbox = weather(true);
    let outcomes = [detect("iqr(factor: 2)", "drop", 0.9), detect("iqr(factor: 2)", "locf", 0.8)];
    let answer = answer_by(&sandbox, &record(&sandbox, &outcomes), &[]);
    assert_eq!(names(&answer)[0], "detect iqr(factor: 2) repair locf");
    let effect = json!({"mended": 30, "spoiled": 90, "nudged": 0});
    assert_eq!(answer["harmful"][0], json!({"name": "detect iqr(factor: 2) repair drop", "effect": effect}));
}

#[test]
fn one_spike_is_no_reason_to_rewrite_many_cells() {
    let cell = |at: usize, x: f64| format!("{:.2}", if at == 90 { 5e3 } else { x + (at * at % 7) as f64 });
    let sandbox = Sandbox::with(&[("in.csv", &stream(cell))]);
    let answer = answer_by(&sandbox, &record(&sandbox, &[detect("hampel(threshold: 0.5)", "locf", 0.9)]), &[]);
    let harmful = &answer["harmful"][0];
    assert_eq!(harmful["name"], "detect hampel(threshold: 0.5) repair locf");
    assert_eq!(harmful["effect"]["mended"], 1);
    assert!(harmful["effect"]["nudged"].as_u64().unwrap() > 10, "{harmful}");
}

#[test]
fn spikes_that_are_not_worth_mending_are_only_flagged() {
    // With so many nulls, no built-in record is near enough to count.
    let cell = |at: usize, x: f64| {
        if at.is_multiple_of(9) { format!("{:.2}", if at == 90 { 5e3 } else { x }) } else { String::new() }
    };
    let sandbox = Sandbox::with(&[("in.csv", &stream(cell))]);
    let answer = answer_by(&sandbox, &record(&sandbox, &[detect("iqr", "locf", 0.009)]), &[]);
    assert_eq!(names(&answer), ["no action", "detect iqr repair locf"]);
    assert_eq!(cleaned(&sandbox, &answer), (sandbox.read("in.csv"), "row,column\n91,x\n".to_owned()));
}

#[test]
fn sentinels_become_nulls_in_features_and_target() {
    let line = |at: usize| {
        // The probe runs up to its limit, so that 7999 does not lie far from the next greatest value.
        let x = match at {
            300 => 7894,
            301..320 => 7999,
            _ => 400 + at % 17,
        };
        format!("{x},{}\n", if at % 50 == 3 { "-9999".to_owned() } else { format!("{}.5", at % 13) })
    };
    let sandbox = Sandbox::with(&[("in.csv", &("x,y\n".to_owned() + &(0..600).map(line).collect::<String>()))]);
    for flags in [&[][..], &["-e", "input { delimiter \",\" }; seed 3"]] {
        let answer = answer(&sandbox, flags);
        assert_eq!(answer["sentinels"][1], json!({"value": 7999.0, "count": 19, "columns": ["x"], "is_null": true}));
        let (after, _) = cleaned(&sandbox, &answer);
        assert!(!after.contains("999"), "{answer}");
        assert_eq!(column(&after, 1).iter().filter(|y| y.is_empty()).count(), 12);
    }
    let page = sandbox.pol(&["suggest", "in.csv", "--target", "y", "-e", "input { nulls \"-9999\" }"]).ok();
    assert!(page.contains("Sentinel 7999 in `x` (19). It stays") && !page.contains("set(null)"), "{page}");
}

#[test]
fn records_with_scores_of_another_meaning_are_set_aside() {
    let sandbox = with_gaps();
    for (field, value) in [("version", json!(1)), ("lookahead", json!(true))] {
        let mut record = misleading(&sandbox);
        record[field] = value;
        let answer = answer_by(&sandbox, &record, &[]);
        assert!(!answer.to_string().contains("mine.csv") && answer["cautions"].to_string().contains("1 record."));
    }
}

#[test]
fn the_users_records_count_and_are_cited() {
    let sandbox = with_gaps();
    sandbox.write("mine.jsonl", misleading(&sandbox).to_string());
    let answer = answer(&sandbox, &["--knowledge", "mine.jsonl"]);
    assert_eq!(names(&answer)[..2], ["fill mean", "fill interpolate"]);
    let top = &answer["choices"][0];
    assert_eq!(
        (&top["evidence"][0]["record"]["data"], &top["evidence"][0]["distance"]),
        (&json!("mine.csv"), &json!(0.0))
    );
    let block = "prepare suggested {\n  window 100 rows slide 20 rows\n  fill mean on x\n}\n";
    assert_eq!(top["block"], block);
}

#[test]
fn verify_overrules_a_misleading_record_whatever_the_threads() {
    let sandbox = with_gaps();
    sandbox.write("mine.jsonl", misleading(&sandbox).to_string());
    let [one, two] = ["1", "2"].map(|n| answer(&sandbox, &["--knowledge", "mine.jsonl", "--verify", "--threads", n]));
    assert_eq!(one, two);
    let score = |name| one["choices"][names(&one).iter().position(|&it| it == name).unwrap()]["full_score"].as_f64();
    assert!(score("fill interpolate") > Some(0.9) && score("fill mean") < Some(0.85), "{one}");
    let top = &one["choices"][0];
    assert!(top["gain"].as_f64() > top["noise"].as_f64() && top["noise"].as_f64() > Some(0.0), "{one}");
    assert_ne!(top["name"], "fill mean");
}

#[test]
fn no_action_comes_first_unless_a_gain_exceeds_its_noise() {
    // With so many nulls, no built-in record is near enough to count.
    let sandbox =
        Sandbox::with(&[("in.csv", &stream(|at, x| if at % 9 > 0 { String::new() } else { format!("{x}") }))]);
    let first = |score: f64, std: Value| {
        let mut record = record(&sandbox, &[outcome(json!([{"fill": "mean"}]), score)]);
        record["outcomes"][0]["gain_std"] = std;
        names(&answer_by(&sandbox, &record, &[]))[0].to_owned()
    };
    assert_eq!([first(0.05, json!(0.06)), first(0.05, json!(0.04))], ["no action", "fill mean"]);
    assert_eq!([first(0.009, Value::Null), first(0.011, Value::Null)], ["no action", "fill mean"]);
}

#[test]
fn verify_advises_nothing_for_a_feature_that_tells_nothing() {
    let scrambled = |at: usize, salt: usize| (at * at * 31 + at * salt) % 101;
    let line = |at: usize| {
        let junk = if at % 5 == 2 { String::new() } else { scrambled(at, 7).to_string() };
        format!("{junk},{}.5\n", scrambled(at * 3, 43) * scrambled(at / 3, 11) % 97)
    };
    let sandbox = Sandbox::with(&[("in.csv", &("x,y\n".to_owned() + &(0..600).map(line).collect::<String>()))]);
    let answer = answer_by(&sandbox, &misleading(&sandbox), &["--verify"]);
    assert_eq!(names(&answer)[0], "no action", "{answer}");
}

#[test]
fn an_experiment_teaches_it() {
    let sandbox = with_gaps();
    sandbox.write("clean.csv", stream(|_, x| format!("{x:.2}")));
    let experiment = "missing on x when chance(20%)\nprepare p { fill backfill on x }\n\
                      experiment e { predict y from x, z with knn }";
    sandbox.write("e.pol", experiment);
    sandbox.pol(&["experiment", "e.pol", "clean.csv", "-o", "out"]).ok();
    assert!(!names(&answer(&sandbox, &[])).contains(&"fill backfill"));
    assert!(names(&answer(&sandbox, &["--knowledge", "out/knowledge.jsonl"])).contains(&"fill backfill"));
}

#[test]
fn repeated_and_late_rows_get_their_steps() {
    let line = |at: usize| format!("2024-01-01T{:02}:{:02}:00,{},{}.5\n", at / 60, at % 60, at * 7 % 11, at * 3 % 17);
    let order = (0..300).flat_map(|at| match at % 50 {
        10 => vec![],
        13 => vec![at, at - 3],
        30 => vec![at, at],
        _ => vec![at],
    });
    let sandbox = Sandbox::with(&[("in.csv", &("time,x,y\n".to_owned() + &order.map(line).collect::<String>()))]);
    let scenario = answer(&sandbox, &[])["scenario"].as_str().unwrap().to_owned();
    assert!(scenario.contains("  dedupe ") && scenario.contains("  reorder(lateness: 3min)"), "{scenario}");
}

#[test]
fn guessed_declarations_have_the_types_that_they_need() {
    let line = |at: usize| format!("{},{},{}.5\n", 1_700_000_000 + 60 * at, ["3", "", "8", "4"][at % 4], at % 13);
    let sandbox =
        Sandbox::with(&[("in.csv", &("timestamp,x,y\n".to_owned() + &(0..99).map(line).collect::<String>()))]);
    let scenario = answer(&sandbox, &[])["scenario"].as_str().unwrap().to_owned();
    assert!(["time(\"unix\")", "x: int", "\ntime timestamp\n"].iter().all(|it| scenario.contains(it)), "{scenario}");
}

#[test]
fn a_pipe_gives_what_a_file_does() {
    let sandbox = with_gaps();
    let arguments = ["suggest", "-", "--target", "y", "--model", "knn", "--format", "json"];
    let piped: Value =
        serde_json::from_str(&sandbox.piped(&arguments, sandbox.read("in.csv").as_bytes()).ok()).unwrap();
    assert_eq!(piped["choices"], answer(&sandbox, &[])["choices"]);
}

#[test]
fn names_stay_text() {
    let sandbox = with_gaps();
    let name = "y\n} drop # `";
    sandbox.write("odd\n.csv", sandbox.read("in.csv").replacen(",y\n", &format!(",\"{name}\"\n"), 1));
    let mut record = misleading(&sandbox);
    record["data"] = json!("mine\ndrop\u{1b}");
    sandbox.write("mine.jsonl", record.to_string());
    let page =
        sandbox.pol(&["suggest", "odd\n.csv", "--target", name, "--model", "knn", "--knowledge", "mine.jsonl"]).ok();
    assert!(!page.contains('\u{1b}') && !page.contains("\ndrop"), "{page}");
    sandbox.write("repair.pol", &page);
    assert_eq!(sandbox.pol(&["clean", "repair.pol", "odd\n.csv"]).ok().lines().count(), 602);
}

#[test]
fn an_input_with_nothing_to_learn_is_refused() {
    let sandbox = Sandbox::with(&[
        ("flat.csv", "x,y\n1,5\n7,5\n3,5\n"),
        ("blank.csv", "x,y\n1,\n7,\n3,\n"),
        ("empty.csv", "x,y\n"),
        ("alone.csv", "x,y\n,1.5\n,7\n,3\n"),
        ("short.csv", "x,y\n1,1.5\n7,2\n"),
        ("words.csv", "x,y\n1,a\n7,b\n3,a\n"),
    ]);
    let suggest = |input, flags: &[&str]| sandbox.pol(&[&["suggest", input, "--target", "y"], flags].concat());
    suggest("flat.csv", &[]).fails(1, &["`y` is always `5`"]);
    suggest("blank.csv", &[]).fails(1, &["`y` has no value"]);
    suggest("empty.csv", &[]).fails(1, &["empty.csv has no rows"]);
    suggest("alone.csv", &[]).fails(1, &["no column to learn `y` from"]);
    suggest("short.csv", &["--verify"]).fails(1, &["--verify has no score"]);
    suggest("words.csv", &["--task", "predict"]).fails(2, &["only a number", "--task classify"]);
    suggest("words.csv", &["--knowledge", "flat.csv"]).fails(1, &["flat.csv:1: this is no knowledge record"]);
    sandbox.pol(&["suggest", "words.csv", "--target", "yy"]).fails(2, &["`yy`", "did you mean `y`"]);
}

#[test]
fn sentinels_become_the_null_of_each_format() {
    let cell = |at: usize| ["-9999", "null", "4", "7", "5"][(at % 20).min(2 + at % 3)];
    let line = |at: usize| format!("{{\"x\":{},\"y\":{}.5}}\n", cell(at), at % 13);
    let lines: String = (0..100).map(line).collect();
    let sandbox = Sandbox::with(&[("in.jsonl", &lines)]);
    sandbox.pol(&["run", "-e", "", "in.jsonl", "-o", "in.parquet"]).ok();
    for (input, output) in [("in.jsonl", "out.jsonl"), ("in.parquet", "out.parquet")] {
        let page = sandbox.pol(&["suggest", input, "--target", "y"]).ok();
        let (declarations, _) = page.split_once("prepare suggested").unwrap();
        assert!(page.contains("fill set(null) on x"), "{page}");
        sandbox.write("p.pol", format!("{declarations}prepare p {{ fill set(null) on x }}"));
        sandbox.pol(&["clean", "p.pol", input, "-o", output, "--log", "log.csv"]).ok();
        assert_eq!(sandbox.pol(&["run", "-e", "", output, "--to", "jsonl"]).ok(), lines.replace("-9999", "null"));
        assert_eq!(column(&sandbox.read("log.csv"), 6)[1..], ["-9999"; 5]);
    }
}
