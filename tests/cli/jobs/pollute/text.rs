//! Users' text is obeyed by no spreadsheet and no terminal.

use crate::sandbox::Sandbox;

#[test]
fn the_log_guards_formulas_and_no_number() {
    let guarded = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-1-1", "\t=1", " =1", "'=1", "''-x", "-5 °C", "-e1"];
    let plain = ["-5", "-1,5", "+7", "-.5", "-1.5E+07", "-1'234.5", "-3%", "-inf", "-", "--", "'a", "'-5", "a=1"];
    let texts = || guarded.iter().chain(&plain);
    let input: String = texts().map(|text| format!("{}\n", serde_json::json!({ "x": text }))).collect();
    let sandbox = Sandbox::with(&[("in.jsonl", &input)]);
    let logged = |rules: &str, field: usize| -> Vec<String> {
        let log = sandbox.pol(&["run", "-e", rules, "in.jsonl", "-o", "out.jsonl", "--log", "-"]).ok();
        csv::Reader::from_reader(log.as_bytes()).records().map(|record| record.unwrap()[field].to_owned()).collect()
    };
    let expected: Vec<_> = guarded.map(|text| format!("'{text}")).into_iter().chain(plain.map(String::from)).collect();
    assert_eq!(logged("set(\"new\") on x", 6), expected);
    assert_eq!(
        logged("set(\"new\") on x; set(clean(x)) on x", 7)[1..].iter().step_by(2).collect::<Vec<_>>(),
        Vec::from_iter(&expected)
    );
}

#[test]
fn every_added_file_is_guarded_and_the_stream_is_not() {
    let sandbox = Sandbox::with(&[("in.csv", "n,k,=x\n@1,+k,-5\n@2,+k,\n")]);
    let rules = "id n; key k; e: raw(\"=2\") on `=x` when `=x` < 0 for 1 rows";
    let outputs = ["--log", "log.csv", "--mask", "mask.csv", "--episodes", "episodes.csv", "--clean", "clean.csv"];
    assert_eq!(
        sandbox.pol(&[&["run", "-e", rules, "in.csv"], &outputs[..]].concat()).ok(),
        "n,k,=x\n@1,+k,=2\n@2,+k,\n"
    );
    assert!(sandbox.read("log.csv").contains("\n'@1,1,,e,raw,'=x,-5,'=2"), "{}", sandbox.read("log.csv"));
    assert!(!sandbox.read("log.csv").contains(",+k"));
    assert_eq!(sandbox.read("mask.csv"), "n,k,'=x,_any\n0,0,1,1\n0,0,0,0\n");
    assert!(sandbox.read("episodes.csv").ends_with("\ne,,'+k,1,1,,\n"));
    assert!(sandbox.read("clean.csv").starts_with("_id,n,k,=x\n@1,@1,+k,-5\n"));

    sandbox.write("in.csv", "n,=x\n1,-5\n2,90\n3,-4\n4,-5\n5,-6\n6,-4\n");
    sandbox
        .pol(&["clean", "-e", "detect iqr on `=x` repair locf", "in.csv", "--found", "found.csv", "--log", "log.csv"])
        .ok();
    assert_eq!(sandbox.read("found.csv"), "row,column\n2,'=x\n");
    assert!(sandbox.read("log.csv").ends_with(",locf,'=x,90,-5\n"));
}

#[test]
fn a_null_that_looks_like_a_formula_is_guarded_among_plain_numbers() {
    let sandbox = Sandbox::with(&[("in.csv", "a;b\n-1,5;1\n=NA();2\n")]);
    let rules = "input { nulls \"=NA()\" }; m: missing on a";
    assert_eq!(sandbox.pol(&["run", "-e", rules, "in.csv", "--log", "log.csv"]).ok(), "a;b\n=NA();1\n=NA();2\n");
    assert!(sandbox.read("log.csv").ends_with("\n1,1,,m,missing,a,\"-1,5\",'=NA()\n"));
}

#[test]
fn the_tables_of_an_experiment_are_guarded() {
    let scenario = "param $with = \"\"\nprepare p { fill mean on a }\n\
        experiment e { vary $with in [\"=1\"]; predict b from a with knn }\nset(length($with)) on a when @id == 1";
    let input = (0..40).fold("a,b\n".to_owned(), |rows, n| rows + &format!("{},{}\n", n % 7, n % 7 * 2));
    let sandbox = Sandbox::with(&[("in.csv", &input), ("s.pol", scenario)]);
    sandbox.pol(&["experiment", "s.pol", "in.csv", "-o", "out"]).ok();
    let scores = sandbox.read("out/scores.csv");
    let first = csv::Reader::from_reader(scores.as_bytes()).records().next().unwrap().unwrap();
    assert!(["'=1", "\"=1\""].contains(&&first[2]), "{scores}");
}

#[test]
fn scoring_undoes_the_guard() {
    let sandbox = Sandbox::with(&[("in.csv", "=x,'=x\n1,2\n3,4\n"), ("typed.csv", "row,column\n1,=x\n2,''=x\n")]);
    let rules = "scale(2) on `=x` when @id == 1; scale(2) on `'=x` when @id == 2";
    let score = |log: &str, found: &str| {
        sandbox.pol(&["run", "-e", rules, "in.csv", "-o", "out.csv", "--log", log, "--mask", "mask.csv"]).ok();
        sandbox.pol(&["score", "--log", log, "--found", found, "--data", "out.csv", "--format", "json"]).ok()
    };
    let expected = score("log.jsonl", "typed.csv");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&expected).unwrap()["cells"]["f1"], 1.0, "{expected}");
    for (log, found) in [("log.csv", "typed.csv"), ("log.csv", "mask.csv"), ("log.parquet", "mask.csv")] {
        assert_eq!(score(log, found), expected, "{log} and {found}");
    }
}

#[test]
fn a_snapshot_holds_the_log_without_guards() {
    let scenario = "set(\"=1\") on x\ntest \"t\" { data \"in.csv\"; snapshot }";
    let sandbox = Sandbox::with(&[("s.pol", scenario), ("in.csv", "x,y\na,1\n")]);
    sandbox.pol(&["test", "--update"]).ok();
    let snapshot = std::fs::read_dir(sandbox.path("snapshots")).unwrap().next().unwrap().unwrap().path();
    assert!(std::fs::read_to_string(snapshot).unwrap().ends_with(",set,x,a,=1\n"));
}

const NAMES: [&str; 3] = ["t\u{1b}]0;title\u{7}", "u\u{9b}2J\u{7f}", r"v\u001b"];

fn with_escapes() -> Sandbox {
    let row =
        |n: usize| format!("{}.5,{}.25,{}.5,{}\n", n * 37 % 11, n * 5 % 13, n * 3 % 17, ["x\u{1b}[2J", "y"][n % 2]);
    let rows: String = (0..300).map(|n| if n % 9 == 4 { format!(",,{n}.5,y\n") } else { row(n) }).collect();
    Sandbox::with(&[("in.csv", &format!("{},w\n{rows}", NAMES.join(",")))])
}

#[test]
fn no_command_prints_a_control_character() {
    let sandbox = with_escapes();
    for arguments in [
        &["init", "in.csv"][..],
        &["suggest", "in.csv", "--target", NAMES[2]],
        &["suggest", "in.csv", "--target", NAMES[1], "--format", "json"],
        &["suggest", "in.csv", "--target", "none"],
        &["profile", "in.csv", "--window", "100"],
        &["profile", "in.csv", "--window", "100", "--format", "json"],
        &["run", "-e", "missing on each all", "in.csv", "-o", "out.csv"],
        &["run", "-e", "missing on none", "in.csv"],
        &["run", "-e", "", "no\u{1b}[2Jfile"],
        &["clean", "-e", "detect iqr; fill locf", "in.csv", "-o", "out.csv"],
        &["explain", "-e", "missing on each all", "in.csv"],
    ] {
        let outcome = sandbox.pol(arguments);
        let shown = outcome.stdout + &outcome.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(|c: char| c.is_control() && c != '\n'),
            "{arguments:?}: {shown:?}"
        );
    }
}

#[test]
fn what_is_printed_with_escapes_still_names_the_columns() {
    let sandbox = with_escapes();
    let scenario = sandbox.pol(&["init", "in.csv"]).ok();
    for name in [r"`t\u001b]0;title\u0007`", r"`u\u009b2J\u007f`", r"`v\u005cu001b`"] {
        assert!(scenario.contains(name), "{scenario}");
        sandbox.write("s.pol", format!("{scenario}\nmissing on {name} when w == \"x\\u001b[2J\""));
        let log = sandbox.pol(&["run", "s.pol", "in.csv", "-o", "out.csv", "--log", "-"]).ok();
        assert!(NAMES.iter().any(|name| log.contains(&format!(",missing,{name},"))), "{log}");
    }
    sandbox.write("s.pol", sandbox.pol(&["suggest", "in.csv", "--target", NAMES[2]]).ok());
    sandbox.pol(&["clean", "s.pol", "in.csv"]).ok();
    let profile = sandbox.pol(&["profile", "in.csv", "--format", "json"]).ok();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&profile).unwrap()["columns"][1]["name"], NAMES[1]);
}
