//! Without a model: the grades of repairs, and the areas of detectors.

use super::{assert_near, results, table};

/// `x` is 10 times the row's number.
fn ramp() -> String {
    table("k,x", 10, |at| format!("a,{}", 10 * (at + 1)))
}

#[test]
fn fills_are_graded_on_the_cells_that_the_rules_changed_in_any_windows() {
    for window in ["all", "6 rows slide 2 rows"] {
        let scenario = format!(
            "missing on x when @id in [1, 4, 5]\nprepare p {{ fill [interpolate, locf] on x }}\n\
             experiment e {{ window {window} }}"
        );
        let level = &results(&scenario, &ramp()).levels[0];
        let figures = |at: usize| level.candidates[at].repair_figures().map(|figure| figure.mean);
        assert_eq!(figures(0), [None, None, Some(0.0), Some(1.0), Some(0.0), None]);
        assert_eq!(figures(1), [Some(0.0), Some(0.0), Some(2.0 / 3.0), Some(1.0 / 3.0), Some(0.0), None]);
        assert_eq!(figures(2)[..2], [Some(15.0), Some(250.0_f64.sqrt())]);
        // A null counts as the mean of 55.
        assert_near(level.error_left(&level.candidates[2]).mean, (45.0 + 10.0 + 20.0) / (45.0 + 15.0 + 5.0));
    }
}

#[test]
fn dropping_a_clean_row_is_harm_and_dropping_a_copy_is_none() {
    let scenario = "duplicate when @id == 2\nprepare p { dedupe; require x < 100; fill locf on x }\nexperiment e {}";
    let [.., harmed, harm] = results(scenario, &ramp()).levels[0].candidates[1].repair_figures();
    assert_eq!((harmed.mean, harm.mean), (Some(0.1), None));
}

#[test]
fn a_detector_that_flags_nothing_still_ranks_the_rows() {
    // Row 32 is the farthest out by nature, and lies near a dirty one.
    let data = table("x,y", 100, |at| format!("{},0", if at == 31 { 50 } else { at % 5 }));
    let areas = |buffer| {
        let blocks = format!("prepare p {{ detect iqr(1000) on x }}\nexperiment e {{ buffer {buffer} }}");
        let results = results(&format!("set(20) on x when @id in [30, 70]\n{blocks}"), &data);
        let detection = &results.levels[0].candidates[1].detections[0];
        assert_eq!(detection.shares()[2].mean, Some(0.0));
        detection.areas().map(|area| area.mean.unwrap())
    };
    assert_eq!(areas(20)[..2], [97.0 / 98.0, 2.0 / 3.0]);
    assert_near(Some(areas(0)[3]), 2.0 / 3.0);
    assert!(areas(20)[3] > 0.85);
}
