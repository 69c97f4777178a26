//! Nothing that a model in use would not know may raise a score.

use super::{NEAREST, assert_near, results, scattered, scores, table, ten, with_input};
use crate::compiler::program::recipe::Window;
use crate::engine::Executor;
use crate::engine::repair::{Operation, Routine, Row};
use crate::jobs::score::Grade;
use crate::runtime::random::SplitMix;

const TRAINING_ROWS: usize = 60;

/// Two keys that take turns, and a third that starts among the test rows. `x` drifts, and has spikes and gaps.
fn faulty() -> String {
    let mut rng = SplitMix::new(2);
    table("k,x,z", 100, |at| {
        let key = if at > 70 && at % 3 == 0 { 2 } else { at % 2 };
        let x = match rng.below(10) {
            0 | 1 => String::new(),
            2 => (5000 + rng.below(5000)).to_string(),
            _ => (10 * at + rng.below(90)).to_string(),
        };
        format!("k{key},{x},{}", rng.below(1000))
    })
}

/// Hands `work` a function that prepares the first so many rows, with or without look-ahead.
fn with_steps(steps: &str, work: impl FnOnce(&dyn Fn(usize, bool) -> Vec<Row>)) {
    with_input(&format!("key k\nprepare p {{\n{steps}\n}}"), &faulty(), |input| {
        let (program, preparation) = (&input.program, &input.program.preparations[0]);
        let routine = Routine::new(program, preparation, Window::DEFAULT, 1, Executor::Jit).with_scores(true);
        work(&|rows, lookahead| {
            routine.passes.iter().fold(input.rows[..rows].to_vec(), |rows, pass| match lookahead {
                true => pass.apply(rows),
                false => pass.apply_without_lookahead(rows, TRAINING_ROWS),
            })
        });
    });
}

#[test]
fn no_step_lets_a_later_row_reach_a_training_row_or_a_test_row() {
    let detectors = ["zscore", "iqr", "hampel", "lof", "isolation_forest(trees: 5)", "half_space_trees(period: 8)"];
    let detects = detectors.map(|detector| format!("detect {detector} on x, z repair mean"));
    let others = ["fill backfill on x", "fill interpolate on x", "fill mean on x", "detect iqr repair locf; fill mean"];
    let shown = |rows: &[Row]| format!("{rows:?}");
    for step in detects.iter().map(String::as_str).chain(others) {
        for window in ["all", "20 rows slide 7 rows"] {
            with_steps(&format!("window {window}\n{step}"), |prepare| {
                let whole = prepare(100, false);
                assert_eq!(shown(&whole[..TRAINING_ROWS]), shown(&prepare(TRAINING_ROWS, true)), "{step}");
                for rows in TRAINING_ROWS..100 {
                    assert_eq!(shown(&whole[..rows]), shown(&prepare(rows, false)), "{step} in {window}");
                }
                assert!(whole[TRAINING_ROWS..].iter().any(|row| !row.notes.is_empty()), "{step} did nothing");
            });
        }
    }
}

#[test]
fn a_test_row_is_mended_from_the_rows_before_it() {
    // The seventh row has 1, after a 6 and before a 2. Among the training rows, 3 is the nearest to their mean.
    for (fill, prediction, with_lookahead) in [("backfill", 60, 20), ("interpolate", 60, 40), ("mean", 30, 40)] {
        let rules = format!("missing on x when @id == 7\nprepare p {{ fill {fill} on x }}");
        let data = ten().replace(",3,30", ",3.1,30");
        for (entry, prediction) in [("", prediction), ("lookahead", with_lookahead)] {
            let score = scores(&rules, &format!("{NEAREST}\n{entry}"), &data)[2];
            assert_near(score.full, 1.0 - (f64::from(prediction - 12).powi(2) + 20.0) / 1604.0);
        }
    }
}

#[test]
fn a_test_row_has_the_outlier_factor_of_a_new_point() {
    let data = table("x", 6, |at| [0, 1, 3, 10, 2, 20][at].to_string());
    with_input("prepare p { detect lof(neighbors: 2) on x }", &data, |input| {
        let (program, preparation) = (&input.program, &input.program.preparations[0]);
        let routine = Routine::new(program, preparation, Window::ALL, 1, Executor::Jit).with_scores(true);
        let rows = routine.passes[0].apply_without_lookahead(input.rows.clone(), 4);
        let factor = |row: &Row| match row.notes.last()?.operation {
            Operation::Scored(factor) => Some(crate::data::number::round(factor, 6)),
            _ => None,
        };
        // The mean reaches of 1, 3 and 10 are 3, 2.5 and 8, and those of the new rows 2.5 and 13.5.
        assert_near(factor(&rows[4]), 0.916667);
        assert_near(factor(&rows[5]), 13.5 * (1.0 / 8.0 + 1.0 / 2.5) / 2.0);
    });
}

#[test]
fn no_step_sees_the_target() {
    let score = |step: &str, entry: &str| {
        let rules = format!("spike(9000) on y when chance(10%)\nmissing on y when chance(10%)\nprepare p {{ {step} }}");
        scores(&rules, &format!("predict y from x, z with knn\n{entry}"), &scattered(150))[2]
    };
    for step in ["detect lof on COLUMNS repair mean", "fill drop on COLUMNS", "fill set(7) on COLUMNS"] {
        let [with, without] = ["x, y, z", "x, z"].map(|columns| step.replace("COLUMNS", columns));
        assert_eq!(score(&with, ""), score(&without, ""), "{step}");
        assert_ne!(score(&with, "lookahead"), score(&without, "lookahead"), "{step}");
    }
}

#[test]
fn a_step_that_needs_the_target_is_left_out_and_named() {
    for step in ["mine: require y < 50", "mine: detect iqr(0.1) on y repair drop"] {
        let run = |entry| results(&format!("prepare p {{ {step} }}\nexperiment e {{ {NEAREST}\n{entry} }}"), &ten());
        for (entry, is_left_out) in [("", true), ("lookahead", false)] {
            let results = run(entry);
            let [no_action, prepared] = [0, 1].map(|at| results.levels[0].candidates[at].scores[0]);
            assert_eq!(no_action == prepared, is_left_out, "{step}");
            assert_eq!(results.warnings().iter().any(|it| it.contains("`mine` of `p` is left out")), is_left_out);
        }
    }
}

#[test]
fn a_fill_does_not_go_by_a_key_that_is_the_target() {
    let mut rng = SplitMix::new(3);
    let data = table("k,x", 300, |_| ["a,1", "b,2"][rng.below(2)].to_owned());
    let rules = "key k\nmissing on x when chance(60%)\nprepare p { fill locf on x }";
    let score = |entry| scores(rules, &format!("classify k from x with knn\n{entry}"), &data)[2].full.unwrap();
    assert!(score("") < 0.8 && score("lookahead") == 1.0);
}

#[test]
fn the_seasons_earn_a_feature_of_noise_nothing() {
    let mut rng = SplitMix::new(4);
    let data = table("noise,level,is_wet", 3000, |at| {
        let season = at / 300 % 3;
        format!("{},{},{}", rng.below(1000), 100 * season + rng.below(30), rng.below(10) < 4 * season)
    });
    for task in ["predict level", "classify is_wet"] {
        let results = results(&format!("experiment e {{ window 300 rows; {task} from noise with knn }}"), &data);
        let level = &results.levels[0];
        let [clean, naive] = [&level.clean, &level.naive].map(|it| it.as_ref().unwrap().full_score().mean.unwrap());
        assert!(clean < naive && (naive == 0.0) == (task == "predict level"), "{task}: {clean} against {naive}");
        assert!(results.warnings().iter().any(|warning| warning.contains("no better than the naive guess")));
    }
}

#[test]
fn the_naive_f1_is_that_of_the_best_guess() {
    // Guessing `b` throughout finds both, and is wrong twice. The most frequent label would find none.
    let data = table("x,label", 10, |at| format!("{at},{}", &"aaaaababab"[at..=at]));
    assert_near(scores("", "classify label from x with knn", &data)[2].full, 2.0 * 2.0 / (4.0 + 2.0));
}

#[test]
fn copies_stand_on_one_side_of_the_split() {
    let mut rng = SplitMix::new(5);
    let mut row = |at| format!("2024-01-01T{:02}:{:02}:00,{},{}", at / 60, at % 60, rng.below(9999), rng.below(9999));
    let rows: Vec<_> = (0..600).map(&mut row).collect();
    let plain = table("t,x,y", 600, |at| rows[at].clone());
    // Each row comes again 150 rows later.
    let repeated = |at: usize| &rows[at / 300 * 150 + at % 150];
    let timed = table("t,x,y", 1200, |at| repeated(at).clone());
    let untimed = table("x,y", 1200, |at| repeated(at)[20..].to_owned());
    for (rules, data) in [
        ("duplicate(after: 3h)", &plain),
        ("split { stream a {}; stream b { delay(3h) } }", &plain),
        ("", &timed),
        ("", &untimed),
    ] {
        let score = scores(rules, &format!("window 1100 rows\n{NEAREST}"), data)[1].full.unwrap();
        assert!(score < -0.75, "{rules}: {score}");
    }
}

#[test]
fn equal_rows_in_a_table_of_few_values_are_no_copies() {
    let score = scores("", NEAREST, &table("x,y", 600, |at| format!("{0},{0}", at % 7)))[0];
    assert_eq!((score.full, score.predicted), (Some(1.0), Some(1.0)));
}

#[test]
fn a_detector_is_graded_on_the_dirt_that_it_can_see() {
    let data = table("t,x,z,other", 50, |at| format!("2024-01-01T00:{at:02}:00,{0},{0},{0}", at % 5));
    let grade = |rules: &str, before: &str| {
        let blocks = format!("prepare p {{ {before}\ndetect iqr on x, z }}\nexperiment e {{ window all }}");
        let results = results(&format!("set(900) on x when @id == 10\n{rules}\n{blocks}"), &data);
        results.levels[0].candidates[1].detections.last().unwrap().grades[0]
    };
    for (rule, before) in [
        ("set(900) on other", ""),
        ("missing on x", ""),
        ("delay(5min)", ""),
        ("duplicate", ""),
        ("set(-900) on x", "require x >= 0"),
        ("set(-9000) on z", "detect iqr(1000) on z repair locf"),
    ] {
        assert_eq!(grade(&format!("{rule} when @id == 20"), before), Grade { dirty: 1, flagged: 1, hits: 1 }, "{rule}");
    }
}

#[test]
fn a_flag_on_the_wrong_cell_of_a_dirty_row_is_no_hit() {
    let data = table("x,z", 50, |at| format!("{},{}", at % 5, if at == 19 { 900 } else { at % 5 }));
    let scenario = "offset(-1) on x when @id == 20\nprepare p { detect iqr on x, z }\nexperiment e { window all }";
    let grades = &results(scenario, &data).levels[0].candidates[1].detections[0].grades;
    assert_eq!(grades, &[Grade { dirty: 1, flagged: 1, hits: 0 }]);
}
