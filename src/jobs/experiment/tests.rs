mod forecasts;
mod leaks;
mod repairs;

use std::path::Path;

use super::model::{Examples, Problem};
use super::{Choices, Design, Input, Results, Score, cuts, run};
use crate::compiler::program::recipe::Window;
use crate::compiler::scenario::Parsed;
use crate::io::connector::Origin;
use crate::jobs::score::Grade;
use crate::pipeline::Job;
use crate::runtime::random::SplitMix;

/// The first six rows are for training. The nearest of them predicts 10, 20, 50 and 60 for the rest.
const TEN: [(u8, u8); 10] = [(1, 10), (2, 20), (3, 30), (4, 40), (5, 50), (6, 60), (1, 12), (2, 20), (5, 46), (6, 62)];
const NEAREST: &str = "predict y from x with knn(neighbors: 1)";
const MODELS: [&str; 2] = ["knn", "forest(trees: 10)"];

fn table(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(row).collect::<Vec<_>>().join("\n"))
}

fn ten() -> String {
    table("t,x,y", 10, |at| format!("2024-01-01T00:0{at}:00,{},{}", TEN[at].0, TEN[at].1))
}

/// `y` and `label` follow from `x` and `kind`, and `luck` from nothing.
fn scattered(rows: usize) -> String {
    let mut rng = SplitMix::new(1);
    table("x,z,kind,y,label,luck", rows, |_| {
        let [x, z, kind, luck] = [1000, 1000, 3, 1000].map(|count| rng.below(count));
        let z = if z % 10 == 0 { String::new() } else { z.to_string() };
        format!("{x},{z},k{kind},{},{},{luck}", x + 300 * kind, (x > 400) != (kind == 0))
    })
}

fn with_input<T>(scenario: &str, data: &str, work: impl FnOnce(&Input<'_>) -> T) -> T {
    let scenario = Parsed::new(Path::new("it.pol"), scenario);
    let job = Job::on(vec![Origin::Memory { name: "in.csv".to_owned(), bytes: data.as_bytes().to_vec().into() }]);
    work(&Input::load(&scenario, &job).unwrap())
}

fn results(scenario: &str, data: &str) -> Results {
    with_input(scenario, data, |input| {
        run(input, &Design::all(input, &Choices::default()).unwrap(), &|_| {}).unwrap().remove(0)
    })
}

/// Those of the clean data, of no action, of each preparation and of the naive guess, under the first seed.
fn scores(rules: &str, design: &str, data: &str) -> Vec<Score> {
    let results = results(&format!("{rules}\nexperiment e {{\n{design}\n}}"), data);
    results.levels[0].scored().map(|candidate| candidate.scores[0]).collect()
}

#[track_caller]
fn assert_near(figure: Option<f64>, expected: f64) {
    assert!(figure.is_some_and(|figure| (figure - expected).abs() < 1e-9), "{figure:?} is not {expected}");
}

#[test]
fn r2_and_its_change_are_those_worked_out_by_hand() {
    let results = results(&format!("set(6) on x when @id == 7\nexperiment e {{ {NEAREST} }}"), &ten());
    let level = &results.levels[0];
    assert_near(level.clean.as_ref().unwrap().score().mean, 1.0 - (4.0 + 16.0 + 4.0) / 1604.0);
    assert_near(level.candidates[0].score().mean, 1.0 - (48.0 * 48.0 + 16.0 + 4.0) / 1604.0);
    assert_near(level.change(&level.candidates[0]), -100.0 * 2300.0 / 1580.0);
    assert_eq!((results.metric(), level.candidates[0].score().std), (Some("r2"), None));
}

#[test]
fn a_dropped_row_counts_for_the_full_score_alone() {
    let score = scores("prepare p { require x < 6 }", NEAREST, &ten())[2];
    assert_near(score.kept, 1.0 - (4.0 + 16.0) / 875.0);
    assert_near(score.full, 1.0 - (4.0 + 16.0 + 144.0) / 1604.0);
    assert_near(score.predicted, 0.75);
}

#[test]
fn the_test_rows_of_all_windows_make_one_score() {
    let score = scores("", &format!("window 6 rows slide 4 rows\n{NEAREST}"), &ten())[0];
    // The training rows have the means 25 and 35.5.
    assert_near(score.kept, 1.0 - (100.0 + 400.0 + 16.0 + 4.0) / (1850.0 + 812.5));
}

#[test]
fn no_change_is_given_in_percent_of_a_score_near_zero() {
    let level = &results("noise(9) on x\nexperiment e { predict luck from x with knn(50) }", &scattered(300)).levels[0];
    assert!(level.clean.as_ref().unwrap().full_score().mean.unwrap().abs() < 0.1);
    assert_eq!(level.change(&level.candidates[0]), None);
}

#[test]
fn the_spread_of_a_gain_is_that_of_the_differences_under_each_seed() {
    let scenario = "missing on x when chance(30%)\nprepare p { fill [locf, mean] on x }\n\
                    experiment e { repeat 2; predict y from x with knn }";
    let level = &results(scenario, &scattered(90)).levels[0];
    let full = |candidate: usize, seed: usize| level.candidates[candidate].scores[seed].full.unwrap();
    let [first, second] = [0, 1].map(|seed| full(1, seed) - full(0, seed));
    assert_near(level.gain(&level.candidates[1]).std, (first - second).abs() / 2.0_f64.sqrt());
}

#[test]
fn a_row_keeps_its_truth_and_its_side_wherever_the_rules_put_it() {
    for (rule, expected) in [
        ("drop when @id == 1", 1.0 - 84.0 / 1604.0),
        ("duplicate when @id == 10", 1.0 - 28.0 / (1604.0 + 729.0)),
        ("delay(1h) when @id == 3", 1.0 - 24.0 / 1604.0),
    ] {
        assert_near(scores(rule, NEAREST, &ten())[1].kept, expected);
    }
}

#[test]
fn f1_is_that_of_the_rarer_of_two_labels_and_else_the_mean() {
    for (labels, xs, metric, expected) in
        [("aaaabbaaba", "1234561256", "f1", 2.0 / 3.0), ("aabbccabcc", "1234561345", "macro_f1", 7.0 / 9.0)]
    {
        let data = table("x,label", 10, |at| format!("{},{}", &xs[at..=at], &labels[at..=at]));
        let results = results("experiment e { classify label from x with knn(neighbors: 1) }", &data);
        assert_eq!(results.metric(), Some(metric));
        assert_near(results.levels[0].candidates[0].score().mean, expected);
    }
}

#[test]
fn the_spread_is_that_of_a_sample_of_the_seeds_run_alone() {
    let scenario = |seed, repeat| {
        format!("seed {seed}\nnoise(99) on x\nexperiment e {{\nrepeat {repeat}\npredict y from x with knn\n}}")
    };
    let score = |seed, repeat| results(&scenario(seed, repeat), &scattered(60)).levels[0].candidates[0].score();
    let ([first, second], both) = ([7, 8].map(|seed| score(seed, 1).mean.unwrap()), score(7, 2));
    assert_ne!(first, second);
    assert_near(both.mean, (first + second) / 2.0);
    assert_near(both.std, (first - second).abs() / 2.0_f64.sqrt());
}

#[test]
fn a_level_reaches_the_rules_and_the_preparations() {
    let scenario = format!(
        "param $n = 0\nmissing on x when @id == $n\nprepare p {{ fill set($n - 6) on x }}\n\
         experiment e {{\nvary $n in [7, 8]\n{NEAREST}\n}}"
    );
    for level in results(&scenario, &ten()).levels {
        assert!(level.candidates[0].score().mean < Some(0.95));
        assert_near(level.candidates[1].score().mean, 1.0 - 24.0 / 1604.0);
    }
}

#[test]
fn preparations_that_share_work_score_as_they_do_alone() {
    let block = |name, detector, repair| {
        format!("spike(5000) on x when chance(10%)\nprepare {name} {{ detect {detector} on x, z repair {repair} }}")
    };
    let of = |block: String| scores(&block, "predict y from x, z with forest(trees: 3)", &scattered(90))[2..].to_vec();
    let alone = [("iqr", "drop"), ("iqr", "locf"), ("lof", "drop"), ("lof", "locf")]
        .map(|(detector, repair)| of(block("one", detector, repair))[0]);
    assert_eq!(of(block("grid", "[iqr, lof]", "[drop, locf]"))[..4], alone);
    assert_ne!(alone[0], alone[1]);
}

#[test]
fn both_models_learn_what_can_be_learnt_and_nothing_else() {
    for model in MODELS {
        let score = |task: &str| scores("", &format!("{task} with {model}"), &scattered(300))[0].kept.unwrap();
        assert!(score("predict y from x, kind") > 0.98, "{model}");
        assert!(score("classify label from x, kind") > 0.9, "{model}");
        assert!(score("predict luck from all") < 0.1, "{model} has seen the target");
    }
}

#[test]
fn the_targets_of_test_rows_never_reach_a_model() {
    for model in MODELS {
        let score =
            |rule| scores(rule, &format!("window 100 rows\npredict y from all with {model}"), &scattered(200))[1];
        assert_eq!(score("set(-5000) on y when mod(@id - 1, 100) >= 67"), score(""));
        assert_ne!(score("set(-5000) on y when mod(@id - 1, 100) >= 60"), score(""));
    }
}

#[test]
fn a_prediction_does_not_depend_on_the_other_test_rows() {
    let data = scattered(80) + "1000000,-1000000,a new kind,0,true,0\n";
    for task in MODELS.iter().flat_map(|model| ["predict y", "classify kind"].map(|aim| (aim, model))) {
        with_input(&format!("experiment e {{ {} from all with {} }}", task.0, task.1), &data, |input| {
            let (columns, task) = (&input.program.columns, input.program.experiments[0].task.as_ref().unwrap());
            let (training, targets): (Vec<_>, Vec<_>) =
                input.rows[..50].iter().zip([0.0, 1.0, 2.0].into_iter().cycle()).unzip();
            let test: Vec<_> = input.rows[50..].iter().collect();
            let predict = |test: &[_]| {
                let examples = Examples { lags: vec![[training.clone(), test.to_vec()]], targets: targets.clone() };
                Problem::new(columns, task, &examples).solve(task, 1)
            };
            assert_eq!(test.chunks(1).flat_map(predict).collect::<Vec<_>>(), predict(&test));
        });
    }
}

#[test]
fn a_forest_cuts_halfway_whatever_the_size_of_the_numbers() {
    for (offset, unit) in [(0.0, 1.0), (1e14, 1.0), (0.0, 1e99), (0.0, 1e-99)] {
        // The training rows lie at 0 and 10, and the test rows at 4 and 6.
        let row = |at: usize| {
            let x = if at < 67 { [0, 10] } else { [4, 6] }[at % 2];
            format!("{:e},{:e}", offset + f64::from(x) * unit, offset + (at % 2) as f64 * unit)
        };
        let score = scores("", "predict y from x with forest(trees: 4)", &table("x,y", 100, row))[0];
        assert_near(score.kept, 1.0);
    }
}

#[test]
fn the_forests_of_a_seed_never_change() {
    let score = |aim| scores("seed 1", &format!("{aim} from x, z, kind with forest(trees: 3)"), &scattered(100))[0];
    let scores = ["predict y", "classify label"].map(|aim| format!("{:.12}", score(aim).kept.unwrap()));
    assert_eq!(scores, ["0.950919946216", "0.800000000000"]);
}

#[test]
fn a_window_with_nothing_to_learn_from_is_not_predicted() {
    let design = format!("experiment e {{\nwindow 6 rows slide 4 rows\n{NEAREST}\n}}");
    let results = results(&format!("prepare p {{ require x > 4 }}\n{design}"), &ten());
    let score = results.levels[0].candidates[1].scores[0];
    assert_near(score.kept, 1.0 - 20.0 / 812.5);
    // The first window's predictions are those of no action.
    assert_near(score.full, 1.0 - 520.0 / 2662.5);
    assert_eq!((score.predicted, score.untrained_windows), (Some(0.5), 1));
    assert!(results.warnings().iter().any(|warning| warning.contains("no row to learn from, first for `p`")));
}

#[test]
fn without_a_feature_that_varies_the_prediction_is_the_mean() {
    for (rule, model) in ["set(3) on x", "missing on x"].into_iter().zip(MODELS) {
        assert_near(scores(rule, &format!("predict y from x with {model}"), &ten())[1].kept, 0.0);
    }
}

#[test]
fn a_row_without_a_target_is_neither_learnt_from_nor_scored() {
    let data = ten().replace(",6,60", ",6,").replace(",2,20\n2024-01-01T00:08", ",2,\n2024-01-01T00:08");
    let score = scores("", NEAREST, &data)[0];
    assert_near(score.kept, 1.0 - (4.0 + 16.0 + 144.0) / 1604.0);
    assert_near(score.predicted, 1.0);
}

#[test]
fn a_test_tuple_that_the_rules_drop_gets_the_naive_guess() {
    let score = scores("drop when @id == 9", NEAREST, &ten())[1];
    assert_near(score.kept, 1.0 - 8.0 / (1604.0 - 121.0));
    assert_near(score.full, 1.0 - (8.0 + 121.0) / 1604.0);
    assert_near(score.predicted, 0.75);
    let Score { kept, full, predicted, untrained_windows, .. } = scores("drop", NEAREST, &ten())[1];
    assert_eq!((kept, full, predicted, untrained_windows), (None, Some(0.0), Some(0.0), 1));
}

#[test]
fn a_grade_is_that_worked_out_by_hand_in_any_windows() {
    // Row 30 is far out by nature, and the dirt of row 40 is too slight to be seen.
    let data = table("x,y", 50, |at| format!("{},0", if at == 29 { 500 } else { at % 5 }));
    for window in ["all", "20 rows", "20 rows slide 3 rows"] {
        let scenario = format!(
            "set(900) on x when @id in [10, 20, 50]\noffset(-1) on x when @id == 40\n\
             prepare p {{ detect iqr on x }}\nexperiment e {{ window {window} }}"
        );
        let results = results(&scenario, &data);
        assert_eq!(results.levels[0].candidates[1].detections[0].grades, [Grade { dirty: 4, flagged: 4, hits: 3 }]);
        assert_eq!((results.metric(), results.levels[0].scored().count()), (None, 0));
    }
    let grade = Grade { dirty: 5, flagged: 4, hits: 3 };
    assert_eq!([grade.precision(), grade.recall(), grade.f1()], [Some(0.75), Some(0.6), Some(6.0 / 9.0)]);
    let silent = Grade { dirty: 5, flagged: 0, hits: 0 };
    assert_eq!([silent.precision(), silent.recall(), silent.f1()], [None, Some(0.0), Some(0.0)]);
}

#[test]
fn the_windows_cover_each_row_anew_once() {
    for (rows, size) in (0..30).flat_map(|rows| (1..12).map(move |size| (rows, size))) {
        for window in (1..=size).map(|slide| Window { size, slide }).chain([Window::ALL]) {
            let all = cuts(rows, window, None);
            assert!(all.iter().flat_map(|cut| cut.first_new..cut.rows.end).eq(0..rows));
            assert!(all.iter().all(|cut| cut.rows.len() == window.size.min(rows) && cut.rows.contains(&cut.first_new)));
            assert_eq!(cuts(rows, window, Some(99)), all);
        }
    }
    let starts = cuts(100, Window { size: 10, slide: 10 }, Some(3)).into_iter().map(|cut| cut.rows.start);
    assert!(starts.eq([10, 50, 80]));
}
