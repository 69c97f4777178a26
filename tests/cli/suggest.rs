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

/// A record of just this input's dirt, which claims that the mean does wonders.
fn misleading(sandbox: &Sandbox) -> Value {
    let outcome = |fill, score| json!({"steps": [{"fill": fill}], "score": score, "predicted": 1, "full_score": score});
    json!({
        "version": 1, "data": "mine.csv", "experiment": "trial", "level": "", "goal": "predict", "model": "knn",
        "window": [100, 20], "windows": 1, "seeds": 1, "situation": answer(sandbox, &[])["situation"],
        "clean": 1, "no_action": 0, "outcomes": [outcome("mean", 0.9), outcome("interpolate", 0.8)],
    })
}

#[test]
fn the_output_is_a_scenario_that_repairs_the_input_and_spares_the_target() {
    let sandbox = with_gaps();
    for model in ["forest", "knn"] {
        let page = sandbox.pol(&["suggest", "in.csv", "--target", "y", "--model", model]).ok();
        assert!(page.contains("Weakest dimensions: completeness 95.0%") && page.contains("\n# [1] "), "{page}");
        sandbox.write("repair.pol", &page);
        sandbox.pol(&["fmt", "--check", "repair.pol"]).ok();
        let (before, after) = (sandbox.read("in.csv"), sandbox.pol(&["clean", "repair.pol", "in.csv"]).ok());
        let ends = |text: &str| -> Vec<_> {
            text.lines()
                .map(|line| [line.split(',').next(), line.rsplit(',').next()].map(|it| it.unwrap().to_owned()))
                .collect()
        };
        assert_eq!(ends(&after), ends(&before));
        assert!(before.contains(",,") && !after.contains(",,"), "{page}");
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
    let block = "prepare suggested {\n  window 100 rows slide 20 rows\n  fill mean on all numeric except y, n\n}\n";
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
    assert!(names(&one).iter().map(|&name| score(name)).is_sorted_by(|a, b| a >= b));
}

#[test]
fn a_slight_gain_comes_with_a_caution_until_it_is_verified() {
    // With so many nulls, no built-in record is near enough to count.
    let sandbox =
        Sandbox::with(&[("in.csv", &stream(|at, x| if at % 9 > 0 { String::new() } else { format!("{x}") }))]);
    let is_cautioned = |no_action: f64, flags: &[&str]| {
        let mut record = misleading(&sandbox);
        record["no_action"] = json!(no_action);
        sandbox.write("mine.jsonl", record.to_string());
        let answer = answer(&sandbox, &[&["--knowledge", "mine.jsonl"], flags].concat());
        answer["cautions"].to_string().contains("may be chance")
    };
    assert!(is_cautioned(0.895, &[]));
    assert!(!is_cautioned(0.885, &[]) && !is_cautioned(0.895, &["--verify"]));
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
