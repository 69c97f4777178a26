//! `pol experiment`.

use std::collections::BTreeSet;
use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

const PUMP: &str = include_str!("../../../examples/data/pump.csv");
const FILES: [&str; 8] = [
    "scores.csv",
    "runs.csv",
    "detectors.csv",
    "knowledge.jsonl",
    "detector_runs.csv",
    "repairs.csv",
    "repair_runs.csv",
    "report.html",
];

/// The nearest of the first six rows predicts 10, 20, 50 and 60 for the rest.
const TEN: &str = "x,y\n1,10\n2,20\n3,30\n4,40\n5,50\n6,60\n1,12\n2,20\n5,46\n6,62\n";
const NEAREST: &str = "experiment e { predict y from x with knn(neighbors: 1) }";

const SWEEP: &str = "\
param $rate = 5%
spike(10) on flow when chance($rate)
prepare mend { detect [iqr, isolation_forest(trees: 5)] on flow, pressure repair [drop, locf] }
experiment trees {
  vary $rate in [5%, 20%]
  repeat 2
  window 100 rows slide 80 rows
  predict vibration from flow, pressure with forest(trees: 2)
}
experiment grades { window 100 rows }
";

fn sandbox(scenario: &str, data: &str) -> Sandbox {
    Sandbox::with(&[("it.pol", scenario), ("in.csv", data)])
}

fn experiment(sandbox: &Sandbox, flags: &str) -> Outcome {
    pol(sandbox, &format!("experiment it.pol in.csv -o out {flags}"))
}

fn pol(sandbox: &Sandbox, command: &str) -> Outcome {
    sandbox.pol(&command.split_whitespace().collect::<Vec<_>>())
}

fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(sandbox.path(file)).unwrap();
    let at = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|record| record.unwrap()[at].to_owned()).collect()
}

/// One of the files after a run.
fn written(scenario: &str, flags: &str, file: &str) -> String {
    let sandbox = sandbox(scenario, PUMP);
    experiment(&sandbox, flags).ok();
    sandbox.read(&format!("out/{file}"))
}

#[test]
fn the_files_hold_the_figures_worked_out_by_hand() {
    let scenario = "\
        param $x = 0\nset($x) on x when @id == 7\nprepare p { detect iqr on x repair drop }\n\
        experiment e {\nvary $x in [99]\nrepeat 2\npredict y from x with knn(neighbors: 1)\n}";
    let sandbox = sandbox(scenario, TEN);
    let outcome = experiment(&sandbox, "--seed 5");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    // 1 − 24/1604, 1 − 2324/1604, and without the seventh row 1 − 20/1075.
    assert_eq!(
        sandbox.read("out/scores.csv"),
        "experiment,param,level,preparation,metric,score,std,change_percent,predicted,full_score,full_std,\
         mae,mae_std,rmse,rmse_std\n\
         e,x,99,clean data,r2,0.985037,0,0,1,0.985037,0,2,0,2.44949,0\n\
         e,x,99,no action,r2,-0.448878,0,-145.56962,1,-0.448878,0,13.5,0,24.103942,0\n\
         e,x,99,p,r2,0.981395,0,-145.56962,0.75,-0.448878,0,13.5,0,24.103942,0\n\
         e,x,99,naive guess,r2,0,0,-100,1,0,0,19,0,20.024984,0\n"
    );
    let runs = sandbox.read("out/runs.csv");
    assert!(runs.starts_with("experiment,param,level,preparation,seed,metric,score,predicted,full_score,mae,rmse\n"));
    assert!(runs.contains("e,x,99,p,5,r2,0.981395,0.75,-0.448878,13.5,24.103942\ne,x,99,p,6,r2,0.981395,"), "{runs}");
    assert_eq!(
        sandbox.read("out/detectors.csv"),
        "experiment,param,level,preparation,step,detector,precision,recall,f1,f1_std,auc_roc,auc_roc_std,auc_pr,\
         auc_pr_std,vus_roc,vus_roc_std,vus_pr,vus_pr_std\ne,x,99,p,iqr,iqr,1,1,1,0,1,0,1,0,1,0,1,0\n"
    );
    let record: serde_json::Value = serde_json::from_str(&sandbox.read("out/knowledge.jsonl")).unwrap();
    assert_eq!([&record["data"], &record["level"]], ["in.csv", "$x = 99"]);
    assert_eq!([&record["clean"], &record["no_action"], &record["outcomes"][0]["score"]], [0.98504, -0.44888, 0.9814]);
    assert_eq!([&record["naive"], &record["outcomes"][0]["gain_std"]], [0.0, 0.0]);
    assert_eq!((record["version"].as_u64(), record.get("lookahead")), (Some(2), None));
}

#[test]
fn lookahead_is_named_in_the_table_and_the_record() {
    let sandbox = sandbox(&NEAREST.replace('}', "; lookahead }"), TEN);
    assert!(experiment(&sandbox, "").ok().starts_with("e: R² of `y` by 1 nearest neighbour, with look-ahead;"));
    assert!(sandbox.read("out/knowledge.jsonl").contains("\"lookahead\":true"));
}

#[test]
fn the_bytes_are_the_same_whatever_the_threads() {
    let sandbox = sandbox(SWEEP, PUMP);
    let all = |flags| (experiment(&sandbox, flags).ok(), FILES.map(|file| sandbox.read(&format!("out/{file}"))));
    let alone = all("--threads 1");
    assert!(["--threads 3", "--threads 64"].into_iter().all(|flags| all(flags) == alone));
    assert_ne!(all("--seed 9").1[0], alone.1[0]);
}

#[test]
fn a_flag_gives_what_the_same_change_to_the_scenario_does() {
    let scores = |scenario: &str, flags| written(scenario, &format!("--use trees {flags}"), "scores.csv");
    let plain = scores(SWEEP, "");
    for (flags, old, new) in [
        ("--repeat 1", "repeat 2", "repeat 1"),
        ("--trees 1", "forest(trees: 2)", "forest(trees: 1)"),
        ("--model knn", "forest(trees: 2)", "knn"),
        ("--table", "window 100 rows slide 80 rows", "window all"),
        ("--set rate=7%", "[5%, 20%]", "[7%]"),
        ("--seed 4", "param", "seed 4\nparam"),
    ] {
        let changed = scores(SWEEP, flags);
        assert!(changed != plain && changed == scores(&SWEEP.replace(old, new), ""), "{flags}");
    }
    assert_eq!(scores(SWEEP, "--model forest"), plain);
    assert!(experiment(&sandbox(SWEEP, PUMP), "--use trees --windows 2").ok().contains("300 rows, 2 of 4 windows"));
}

#[test]
fn without_a_model_detectors_and_repairs_are_graded() {
    let sandbox = sandbox(SWEEP, PUMP);
    assert!(
        experiment(&sandbox, "--use grades").ok().starts_with("grades: detectors and repairs; 300 rows, 3 windows")
    );
    let lines = FILES.map(|file| sandbox.read(&format!("out/{file}")).lines().count());
    assert_eq!(lines[..6], [1, 1, 5, 0, 5, 6]);
}

#[test]
fn the_grades_of_a_repair_and_of_scores_agree_with_pol_score() {
    let scenario = "spike(10) on flow when chance(10%)\nmissing on pressure when chance(10%) for 3 rows\n\
                    prepare p { window all; detect hampel on flow repair locf; fill interpolate on pressure }\n\
                    experiment e { window all; buffer 8 }";
    let sandbox = sandbox(scenario, PUMP);
    experiment(&sandbox, "").ok();
    pol(&sandbox, "run it.pol in.csv -o dirty.csv --log log.csv").ok();
    pol(&sandbox, "run it.pol in.csv -o spiked.csv --log spikes.csv --only spike_flow").ok();
    pol(&sandbox, "clean it.pol dirty.csv -o repaired.csv --scores scores.csv").ok();
    let score = |flags: &str| {
        let json = pol(&sandbox, &format!("score --format json --data dirty.csv {flags}")).ok();
        serde_json::from_str::<serde_json::Value>(&json).unwrap()
    };
    let repair = &score("--log log.csv --repaired repaired.csv")["repair"];
    let areas = &score("--log spikes.csv --scores scores.csv --buffer 8");
    for (file, theirs, names) in [
        ("out/repairs.csv", repair, "mae rmse restored unmended harmed harm_mae"),
        ("out/detectors.csv", areas, "auc_roc auc_pr vus_roc vus_pr"),
    ] {
        for name in names.split(' ') {
            let ours: f64 = column(&sandbox, file, name).last().unwrap().parse().unwrap();
            assert!((ours - theirs[name].as_f64().unwrap()).abs() < 1e-6, "{name}: {ours} and {}", theirs[name]);
        }
    }
}

#[test]
fn a_forecast_is_named_in_the_table_and_has_no_record() {
    let sandbox = sandbox("experiment e { forecast flow with knn; horizon 3 rows; pollute test }", PUMP);
    let heading =
        "e: R² of `flow`, 3 rows ahead from 12 lags, by 5 nearest neighbours, with only the test rows polluted;";
    assert!(experiment(&sandbox, "").ok().starts_with(heading));
    assert_eq!(sandbox.read("out/knowledge.jsonl"), "");
}

#[test]
fn grades_agree_with_the_log_of_pol_run_and_the_findings_of_pol_clean() {
    for rules in [
        "",
        "drop when chance(10%)",
        "duplicate(copies: 2) when chance(10%)",
        "duplicate(after: 30s) when chance(10%)",
        "delay(21s) when chance(10%)",
        "drop when chance(5%)\nduplicate when chance(5%)\ndelay(1min) when chance(5%)",
    ] {
        let scenario = format!(
            "spike(10) on flow when chance(10%)\n{rules}\n\
             prepare p {{\nwindow all\ndetect lof on flow, pressure\n}}\nexperiment e {{ window all }}"
        );
        let sandbox = sandbox(&scenario, PUMP);
        experiment(&sandbox, "--seed 3").ok();
        pol(&sandbox, "run it.pol in.csv --seed 3 -o dirty.csv --log log.csv").ok();
        pol(&sandbox, "clean it.pol dirty.csv --found found.csv").ok();
        let flagged = BTreeSet::from_iter(column(&sandbox, "found.csv", "row"));
        // A spike shows in each copy of its tuple. A dropped tuple has a record, but no row.
        let [ids, errors] = ["id", "error"].map(|name| column(&sandbox, "log.csv", name));
        let spiked: BTreeSet<_> =
            ids.iter().zip(&errors).filter(|(_, error)| *error == "spike").map(|it| it.0).collect();
        let rows = ids.iter().zip(column(&sandbox, "log.csv", "row"));
        let dirty: BTreeSet<_> =
            rows.filter(|(id, row)| spiked.contains(id) && !row.is_empty()).map(|it| it.1).collect();
        let [hits, dirty, flagged] = [dirty.intersection(&flagged).count(), dirty.len(), flagged.len()];
        assert!(0 < hits && hits < dirty.max(flagged));
        for (name, part, whole) in
            [("precision", hits, flagged), ("recall", hits, dirty), ("f1", 2 * hits, dirty + flagged)]
        {
            let figure: f64 = column(&sandbox, "out/detectors.csv", name)[0].parse().unwrap();
            assert!((figure - part as f64 / whole as f64).abs() < 1e-6, "{rules}: {name} is {figure}");
        }
    }
}

#[test]
fn the_format_of_the_input_and_its_source_change_no_score() {
    let schema = "schema { flow: float(1), pressure: float(2), vibration: float(2) }";
    let sandbox = sandbox(&format!("{schema}\n{SWEEP}"), PUMP);
    let scores = |input: &str| {
        sandbox.piped(&["experiment", "it.pol", input, "-o", "out", "--repeat=1"], PUMP.as_bytes()).ok();
        sandbox.read("out/scores.csv")
    };
    sandbox.write("copy.pol", "");
    let expected = scores("in.csv");
    assert_eq!(scores("-"), expected);
    for copy in ["in.jsonl", "in.parquet"] {
        pol(&sandbox, &format!("run copy.pol in.csv -o {copy}")).ok();
        assert_eq!(scores(copy), expected, "{copy}");
    }
}

#[test]
fn a_stream_shorter_than_the_window_is_one_window() {
    let sandbox = sandbox(NEAREST, TEN);
    let outcome = experiment(&sandbox, "");
    assert!(outcome.stdout.contains("10 rows, 1 window, 1 seed"), "{outcome:?}");
    assert!(outcome.stderr.contains("the rules changed nothing"), "{outcome:?}");
    assert_eq!(column(&sandbox, "out/scores.csv", "score"), ["0.985037", "0.985037", "0"]);
}

#[test]
fn what_cannot_be_read_is_left_out_with_a_warning() {
    let data = TEN.replace("3,30\n", "oops,30\n1,2,3\n");
    let sandbox = sandbox(&format!("schema {{ x: int, y: int }}\noffset(1) on x when @id == 99\n{NEAREST}"), &data);
    experiment(&sandbox, "").fails(0, &["malformed rows, which are left out: 1", "read as null: 1"]);
    assert_eq!(column(&sandbox, "out/scores.csv", "score"), ["0.985037", "0.985037", "0"]);
}

#[test]
fn a_row_that_the_rules_break_is_left_out_with_a_warning() {
    let sandbox = sandbox(&format!("cut_line when @id == 1\n{NEAREST}"), &TEN.replacen("1,10", "1,", 1));
    experiment(&sandbox, "").fails(0, &["the rules made some rows malformed"]);
    // The seventh row is predicted by the second, and the training rows' mean is 40: 1 − 84/1704.
    assert_eq!(column(&sandbox, "out/scores.csv", "score")[1], "0.950704");
}

#[test]
fn a_preparation_that_leaves_nothing_has_no_score_of_its_own() {
    let sandbox = sandbox(&format!("prepare none {{ require x > 9 }}\n{NEAREST}"), TEN);
    experiment(&sandbox, "").fails(0, &["no row to learn from, first for `none`"]);
    assert!(sandbox.read("out/scores.csv").contains("e,,,none,r2,,,0,0,0.985037,,2,,2.44949,\n"));
}

#[test]
fn what_cannot_be_scored_is_refused_and_earlier_results_stay() {
    let typed = format!("schema {{ x: int, y: int }}\n{NEAREST}");
    let many: String = (0..101).map(|at| format!("{at},{at}\n")).collect();
    for (scenario, data, message) in [
        (NEAREST, "x,z\n1,2\n", "`y`"),
        (&typed, "x,y\n1,\n2,\n", "the target `y` has no value in any row"),
        (NEAREST, "x,y\n1,5\n2,5\n3,\n", "the target `y` is always `5`"),
        (NEAREST, "x,y\n1,a\n2,b\n", "for labels, use `classify`"),
        (&NEAREST.replace("predict", "classify"), &format!("x,y\n{many}"), "has 101 labels"),
        (&NEAREST.replace("from x", "from x, y"), TEN, "`y` is the target, so it cannot be a feature"),
        (&typed, "x,y\n", "in.csv has no rows to experiment on"),
        (&NEAREST.replace('}', "; window 3 rows }"), "x,y\n1,1\n2,1\n3,1\n4,5\n5,5\n6,5\n", "too few test rows"),
        (NEAREST, "x,y\n1,1\n2,2\n", "too few test rows"),
        (NEAREST, "x,y\n1,\n2,\n3,\n4,\n5,5\n6,6\n", "no window has a target both to learn from and to predict"),
        ("experiment e { forecast y }", TEN, "well over `lags` + 3 × `horizon` rows"),
        ("experiment e {}", TEN, "no model to score, and no detector or repair to grade"),
        ("missing on x", TEN, "the scenario has no `experiment` block"),
    ] {
        let sandbox = sandbox(scenario, data);
        sandbox.write("out/scores.csv", "earlier");
        experiment(&sandbox, "").fails(1, &[message]);
        assert_eq!(sandbox.read("out/scores.csv"), "earlier");
        assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
    }
}

#[test]
fn a_wrong_command_is_refused() {
    let sandbox = Sandbox::with(&[("it.pol", NEAREST), ("in.csv", TEN), ("scores.csv", TEN)]);
    experiment(&sandbox, "--use f").fails(2, &["--use names `f`, which is no experiment", "`e`"]);
    experiment(&sandbox, "--windows 0").fails(2, &["--windows"]);
    pol(&sandbox, "experiment in.csv it.pol -o out").fails(2, &["in.csv is data, and the scenario comes first"]);
    pol(&sandbox, "experiment it.pol scores.csv -o .").fails(1, &["would overwrite", "scores.csv"]);
    pol(&sandbox, "experiment it.pol in.csv -o in.csv").fails(1, &["make the folder", "in.csv"]);
    assert_eq!(sandbox.files(), ["in.csv", "it.pol", "scores.csv"]);
    assert_eq!([sandbox.read("in.csv"), sandbox.read("scores.csv")], [TEN; 2]);
}

#[test]
fn the_manual_shows_what_the_example_gives() {
    let (root, page) = (Path::new(env!("CARGO_MANIFEST_DIR")), include_str!("../../../docs/reference/experiment.md"));
    let command = page.lines().find_map(|line| line.strip_prefix("pol ")).unwrap();
    let sandbox = Sandbox::with(&[]);
    for path in command.split(' ').filter(|word| word.starts_with("examples/")) {
        sandbox.write(path, std::fs::read(root.join(path)).unwrap());
    }
    let table = pol(&sandbox, command).ok();
    assert!(page.contains(&format!("```text\n{table}```")), "{table}");
}
