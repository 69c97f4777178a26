//! The detectors, on small tables. `tests/prepare/` compares them with their peers on real data.

use super::nearest::{self, Neighbour};
use super::*;
use crate::data::table::{Column, NULL, Type, bits};
use crate::data::time::Zone;
use crate::engine::repair::keyed::IDLE_ROWS;
use crate::engine::repair::{Cell, Operation, RowStatus};
use crate::runtime::random::SplitMix;

const NONE: f64 = f64::NAN;
const ZSCORE: Detector = Detector::Zscore { threshold: 3.0 };
const IQR: Detector = Detector::Iqr { factor: 1.5 };
const HAMPEL: Detector = Detector::Hampel { radius: 5, threshold: 3.0 };
const LOF: Detector = Detector::Lof { neighbors: 5, threshold: 1.5 };
const FOREST: Detector = Detector::IsolationForest { trees: 30, sample: 256, contamination: Some(0.05) };
const HALVES: Detector = Detector::HalfSpaceTrees { trees: 25, height: 4, period: 20, threshold: Some(0.9) };
const EVERY: [Detector; 6] = [ZSCORE, IQR, HAMPEL, LOF, FOREST, HALVES];

#[derive(Clone, Debug, Default, PartialEq)]
struct Verdict {
    flags: Vec<Option<usize>>,
    score: Option<f64>,
}

fn judge_keys(detector: Detector, window: Window, seed: u64, table: &[(u32, [f64; 2])]) -> Vec<Verdict> {
    let columns = ["x", "y"].map(|name| Column::typed(name, Type::Float, None, &Zone::default()));
    let rows = table.iter().zip(1..).map(|(&(key, values), position)| {
        let cells = values.map(|value| Cell::bare(bits(value))).to_vec();
        Row { position, key, time: NULL, status: RowStatus::Kept, notes: Vec::new(), cells, text: Vec::new() }
    });
    let setting = Setting { step: 0, columns: &[0, 1], all_columns: &columns, window, seed, notes_scores: true };
    let (mut queue, mut memory, mut done) = Default::default();
    for input in [Input::Rows(rows.collect()), Input::End] {
        run(detector, setting, &mut queue, &mut memory, input, &mut done);
    }
    assert!(done.iter().map(|row| row.position as usize).eq(1..=table.len()));
    let verdict = |row: &Row| {
        let mut verdict = Verdict::default();
        for note in &row.notes {
            match note.operation {
                Operation::Flagged(cell) => verdict.flags.push(cell),
                Operation::Scored(score) => assert!(score >= 0.0 && verdict.score.replace(score).is_none(), "{score}"),
                other => panic!("a detector only judges, but noted {other:?}"),
            }
        }
        verdict
    };
    done.iter().map(verdict).collect()
}

fn judge(detector: Detector, window: Window, table: &[[f64; 2]]) -> Vec<Verdict> {
    judge_keys(detector, window, 1, &table.iter().map(|&row| (0, row)).collect::<Vec<_>>())
}

fn flagged(verdicts: &[Verdict]) -> Vec<usize> {
    (0..verdicts.len()).filter(|&row| !verdicts[row].flags.is_empty()).collect()
}

/// To four decimals, with -1 for a row that is not judged.
fn scores(detector: Detector, window: Window, column: &[f64]) -> Vec<f64> {
    let verdicts = judge(detector, window, &column.iter().map(|&x| [x, x]).collect::<Vec<_>>());
    verdicts.iter().map(|verdict| (verdict.score.unwrap_or(-1.0) * 1e4).round() / 1e4).collect()
}

fn cloud(rows: usize) -> Vec<[f64; 2]> {
    let mut rng = SplitMix::new(3);
    (0..rows).map(|_| [(); 2].map(|()| cuts::fraction(&mut rng))).collect()
}

#[test]
fn zscore_counts_the_value_itself_and_sees_ahead_only_in_a_table() {
    let column = [1.0, NONE, 1.0, 1.0, 5.0, 2.0];
    assert_eq!(scores(ZSCORE, Window::DEFAULT, &column), [-1.0, -1.0, 0.0, 0.0, 1.5, 0.0]);
    assert_eq!(scores(ZSCORE, Window::ALL, &[1.0, 1.0, NONE, 1.0, 5.0]), [0.5, 0.5, -1.0, 0.5, 1.5]);
}

#[test]
fn iqr_spares_a_value_on_the_fence() {
    assert_eq!(scores(IQR, Window::ALL, &[0.0, 4.0, NONE, 8.0, 16.0]), [0.4286, 0.0, -1.0, 0.0, 0.8571]);
    let flags = |last| judge(IQR, Window::ALL, &[1.0, 2.0, 3.0, 4.0, last].map(|y| [0.0, y]))[4].flags.clone();
    assert_eq!((flags(7.0), flags(7.01)), (vec![], vec![Some(1)]));
}

#[test]
fn hampel_looks_both_ways_and_less_far_at_the_ends() {
    let hampel = Detector::Hampel { radius: 2, threshold: 3.0 };
    let column = [1.0, 2.0, 30.0, 4.0, NONE, 6.0, 9.0];
    assert_eq!(scores(hampel, Window::DEFAULT, &column), [0.6745, 0.4497, 12.1408, 0.3372, -1.0, 0.0, -1.0]);
    assert_eq!(scores(hampel, Window::DEFAULT, &[1.0, 1.0, 2.0, 1.0]), [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn lof_compares_densities_and_spreads_equal_rows_over_one_step() {
    let lof = Detector::Lof { neighbors: 2, threshold: 1.5 };
    assert_eq!(scores(lof, Window::ALL, &[0.0, 1.0, 3.0, 10.0]), [0.9167, 1.2, 0.9167, 2.9333]);
    // Both columns hold these values, so one step in each is the diagonal of a square.
    let diagonals = [0.0, 0.0, 0.0, 0.0, 1.0, 5.0].map(|steps| (steps * std::f64::consts::SQRT_2 * 1e4).round() / 1e4);
    assert_eq!(scores(lof, Window::ALL, &[0.0, 0.0, 0.0, 0.0, 1.0, -5.0]), diagonals.map(|score| score.max(1.0)));
}

#[test]
fn the_tree_finds_the_neighbours_that_a_full_search_does_also_among_ties() {
    let mut rng = SplitMix::new(5);
    for (rows, width, values, count) in
        [(2, 1, 2, 1), (17, 2, 9, 16), (300, 1, 3, 5), (300, 3, 4, 20), (250, 9, 999, 5)]
    {
        let column = |_| (0..rows).map(|_| rng.below(values) as f64 / 10.0).collect();
        let columns: Vec<Vec<f64>> = (0..width).map(column).collect();
        for (own, found) in nearest::of_each_row(&columns, count).chunks(count).enumerate() {
            let squared = |row: usize| columns.iter().map(|x| (x[own] - x[row]) * (x[own] - x[row])).sum();
            let others = (0..rows).filter(|&row| row != own);
            let mut all: Vec<_> = others.map(|row| Neighbour { squared: squared(row), row }).collect();
            all.sort_by(|a, b| a.squared.total_cmp(&b.squared));
            assert_eq!(found, &all[..count]);
        }
    }
}

#[test]
fn a_forest_flags_its_contamination_and_counts_the_cuts_that_part_a_row() {
    assert_eq!(flagged(&judge(FOREST, Window::ALL, &cloud(400))).len(), 20);
    // One cut parts the 9 from three equal rows: 2^(-1 / c(4)) and 2^(-(1 + c(3)) / c(4)).
    assert_eq!(scores(FOREST, Window::ALL, &[1.0, 1.0, 9.0, 1.0]), [0.4377, 0.4377, 0.6877, 0.4377]);
}

#[test]
fn half_space_trees_score_by_the_masses_of_the_last_period() {
    // The ends of the range part at the root, wherever it is cut. With the root's 4, and 6 for each row on the same
    // side, the greatest mass is 28.
    let trees = Detector::HalfSpaceTrees { trees: 13, height: 2, period: 4, threshold: Some(0.7) };
    let column = [0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0];
    assert_eq!(scores(trees, Window::ALL, &column)[3..], [-1.0, 0.2143, 0.6429, 0.6429, 0.6429, 0.6429, 0.2143]);
}

#[test]
fn a_row_is_judged_by_the_first_window_that_holds_it() {
    let table = cloud(47);
    for detector in [IQR, LOF, FOREST] {
        let verdicts = judge(detector, Window { size: 20, slide: 8 }, &table);
        for (first, end) in [(0, 20), (20, 28), (28, 36), (36, 44), (44, 47)] {
            let alone = judge(detector, Window::ALL, &table[end - 20..end]);
            assert_eq!(verdicts[first..end], alone[first + 20 - end..], "{detector:?}");
        }
    }
}

#[test]
fn a_key_is_judged_as_if_it_were_alone() {
    let (table, window) = (cloud(150), Window { size: 30, slide: 7 });
    let mixed: Vec<_> = table.iter().zip(0..).map(|(&row, at)| (u32::from(at % 3 == 1), row)).collect();
    let own: Vec<_> = table.iter().copied().skip(1).step_by(3).collect();
    for detector in EVERY {
        let among_others: Vec<_> = judge_keys(detector, window, 1, &mixed).into_iter().skip(1).step_by(3).collect();
        assert_eq!(among_others, judge(detector, window, &own), "{detector:?}");
        let is_seeded = judge_keys(detector, window, 1, &mixed) != judge_keys(detector, window, 2, &mixed);
        assert_eq!(is_seeded, [FOREST, HALVES].contains(&detector));
    }
}

#[test]
fn a_key_that_falls_silent_is_judged_once_and_goes_on() {
    let mut own = cloud(30);
    (own[10][0], own[25][0]) = (50.0, 50.0);
    let mut table: Vec<_> = own.iter().map(|&row| (0, row)).collect();
    table.splice(12..12, vec![(1, [0.0; 2]); IDLE_ROWS]);
    for detector in [IQR, HAMPEL] {
        let verdicts = judge_keys(detector, Window { size: 20, slide: 20 }, 1, &table);
        assert_eq!(verdicts[..12], judge(detector, Window::ALL, &own[..12]));
        assert_eq!(verdicts[IDLE_ROWS + 25], judge(detector, Window { size: 20, slide: 20 }, &own)[25]);
    }
}

#[test]
fn nothing_is_flagged_where_there_is_nothing_to_learn() {
    let with_gaps = [[0.1, NONE], [NONE, NONE], [0.1, 7.0]].repeat(30);
    let tables = [vec![], vec![[1.0, 2.0], [900.0, -5.0]], vec![[NONE; 2]; 90], vec![[0.1, f64::MAX]; 90], with_gaps];
    for (detector, window) in
        EVERY.into_iter().flat_map(|one| [(one, Window::ALL), (one, Window { size: 1, slide: 1 })])
    {
        for table in &tables {
            assert_eq!(flagged(&judge(detector, window, table)), [0; 0], "{detector:?} on {table:?}");
        }
    }
}

#[test]
fn a_null_counts_as_the_mean_in_a_whole_row() {
    let mut table = cloud(60);
    table[59][0] = table[..59].iter().map(|row| row[0]).sum::<f64>() / 59.0;
    for detector in [LOF, FOREST, HALVES] {
        let score = |last| judge(detector, Window::ALL, &[&table[..59], &[last]].concat())[59].score.unwrap();
        assert!((score(table[59]) - score([NONE, table[59][1]])).abs() < 1e-9, "{detector:?}");
    }
}

#[test]
fn the_size_of_the_numbers_changes_nothing() {
    let table: Vec<_> = cloud(80).iter().map(|row| row.map(|x| 4.0 * x - 2.0)).collect();
    for (detector, power) in EVERY.into_iter().flat_map(|one| [(one, 1023), (one, -900)]) {
        let scaled: Vec<_> = table.iter().map(|row| row.map(|x| libm::scalbn(x, power))).collect();
        assert_eq!(judge(detector, Window::DEFAULT, &scaled), judge(detector, Window::DEFAULT, &table), "{detector:?}");
    }
}

#[test]
fn huge_values_are_flagged_and_so_are_the_outliers_after_them() {
    let mut table: Vec<_> = cloud(200).iter().map(|row| row.map(|x| x / 100.0)).collect();
    (table[0][1], table[50][0], table[110][0], table[170][1]) = (-1.0, 1e308, f64::INFINITY, 9.0);
    table[140][0] = -40.0;
    for detector in [ZSCORE, IQR, HAMPEL, LOF, FOREST] {
        let found = flagged(&judge(detector, Window::DEFAULT, &table));
        assert!([50, 110, 170].iter().all(|row| found.contains(row)), "{detector:?} flagged {found:?}");
        // Within that window, `lof` has lost sight of anything as small in that column.
        assert!(found.contains(&140) || detector == LOF, "{detector:?} flagged {found:?}");
    }
    // Half-space trees have no cut beyond the range so far, so all that lies there is alike to them.
    let verdicts = judge(HALVES, Window::DEFAULT, &table);
    assert!(verdicts[110].score.unwrap() > verdicts[109].score.unwrap());
    table[50][0] = 1.0;
    assert_eq!(verdicts[50], judge(HALVES, Window::DEFAULT, &table)[50]);
}

const OWN_FOREST: Detector = Detector::IsolationForest { trees: 30, sample: 256, contamination: None };
const OWN_HALVES: Detector = Detector::HalfSpaceTrees { trees: 25, height: 10, period: 250, threshold: None };

/// Near to normal, with a deviation of 0.5.
fn bell(rows: usize) -> Vec<[f64; 2]> {
    cloud(3 * rows).chunks(3).map(|three| [0, 1].map(|column| three.iter().map(|row| row[column]).sum())).collect()
}

#[test]
fn trees_without_a_threshold_flag_few_clean_rows_and_find_gross_outliers() {
    let mut table = bell(1500);
    let planted = [400, 800, 1300];
    for detector in [OWN_FOREST, OWN_HALVES] {
        assert!(flagged(&judge(detector, Window::DEFAULT, &table)).len() < 60, "{detector:?}");
    }
    planted.iter().for_each(|&row| table[row] = [9.0, 9.0]);
    for detector in [OWN_FOREST, OWN_HALVES] {
        let found = flagged(&judge(detector, Window::DEFAULT, &table));
        assert!(planted.iter().all(|row| found.contains(row)) && found.len() < 60, "{detector:?} flagged {found:?}");
    }
}

#[test]
fn one_huge_value_blinds_no_detector_for_good() {
    for place in [0, 100] {
        let mut table = bell(1500);
        (table[place], table[1400]) = ([1e30; 2], [9.0; 2]);
        for detector in [ZSCORE, IQR, HAMPEL, LOF, OWN_FOREST, OWN_HALVES] {
            let found = flagged(&judge(detector, Window { size: 500, slide: 500 }, &table));
            assert!(found.contains(&1400), "{detector:?} after row {place}");
        }
    }
}

#[test]
fn zscore_takes_a_far_level_that_lasts_for_the_usual_one() {
    let mut table = bell(1000);
    table[500..].iter_mut().for_each(|row| *row = row.map(|x| x + 1000.0));
    let found = flagged(&judge(ZSCORE, Window::DEFAULT, &table));
    assert!(found.contains(&500) && found.last() < Some(&560), "{found:?}");
}

#[test]
fn a_flicker_of_one_step_is_no_outlier() {
    for step in [0.1, 1.0] {
        let mut table = vec![[20.0; 2]; 300];
        (0..300).step_by(29).for_each(|row| table[row][0] += step);
        table[280][0] += 9.0 * step;
        for detector in [ZSCORE, IQR, HAMPEL, LOF] {
            assert_eq!(flagged(&judge(detector, Window::DEFAULT, &table)), [280], "{detector:?} in steps of {step}");
        }
    }
}

/// A change to these changes what users' seeds give.
#[test]
fn the_draws_are_frozen() {
    let last = |detector| judge(detector, Window::ALL, &cloud(300))[299].score;
    assert_eq!([FOREST, HALVES].map(last), [Some(0.5057813995872178), Some(0.8148387096774193)]);
}
