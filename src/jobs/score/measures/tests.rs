//! Figures worked out by hand, or from the definitions. `python/tests/test_tsb_ad.py` compares them with TSB-AD's.

use super::{Ranges, Ranking, RepairGrade, Value, affiliation, range_based};
use crate::runtime::random::SplitMix;

#[track_caller]
fn assert_near(figure: Option<f64>, expected: f64, tolerance: f64) {
    assert!(figure.is_some_and(|figure| (figure - expected).abs() < tolerance), "{figure:?} is not {expected}");
}

fn ranges(marks: &str) -> Ranges {
    Ranges::of_labels(marks.bytes().map(|mark| mark == b'x'))
}

#[test]
fn a_tie_counts_half_for_the_roc_curve_and_at_its_end_for_the_other() {
    let ranking = Ranking::new([f64::INFINITY, 0.0, -0.0, -1.0, 9.0].into_iter());
    let areas = ranking.areas([Some(true), Some(true), Some(false), Some(false), None].into_iter(), 0).unwrap();
    assert_eq!((areas.auc_roc, areas.auc_pr), (3.5 / 4.0, (1.0 + 2.0 / 3.0) / 2.0));
    for label in [false, true] {
        assert_eq!(ranking.areas([Some(label); 5].into_iter(), 4), None);
    }
}

#[test]
fn a_flag_beside_an_anomaly_earns_more_the_longer_the_buffer() {
    let scores = |peak: usize| (0..200).map(move |row| if row == peak { 1.0 } else { 0.0 });
    let vus = |peak, buffer| Ranking::new(scores(peak)).areas((0..200).map(|row| Some(row == 50)), buffer).unwrap();
    assert_eq!(vus(51, 1), vus(150, 1));
    // Only the buffer of 2 reaches the flag, with the weight √½. At the other threshold all rows are flagged.
    let (weight, without) = (0.5_f64.sqrt(), 1.0 / 200.0);
    let recall = weight / (1.0 + weight / 2.0);
    let with = recall * weight + (1.0 - recall) * (1.0 + 2.0 * weight) / 200.0;
    assert_near(Some(vus(51, 2).vus_pr), (2.0 * without + with) / 3.0, 1e-12);
}

#[test]
fn a_range_that_is_found_in_pieces_earns_less() {
    let balance = range_based(&ranges("xxxx..xx..."), &ranges("x.xxx....x."));
    assert_near(balance.recall, (0.2 + 0.8 * 0.75 / 2.0) / 2.0, 1e-12);
    assert_near(balance.precision, (1.0 + 2.0 / 3.0) / 3.0, 1e-12);
    let silent = range_based(&ranges(".x"), &ranges(""));
    assert_eq!((silent.precision, silent.f1()), (None, Some(0.0)));
    assert_eq!(range_based(&ranges(""), &ranges("")).f1(), None);
}

#[test]
fn affiliation_is_the_chance_that_a_random_flag_lies_farther_off() {
    const FINE: usize = 400;
    let mut rng = SplitMix::new(1);
    let places = |range: std::ops::Range<u64>| {
        (range.start as usize * FINE..range.end as usize * FINE).map(|at| (at as f64 + 0.5) / FINE as f64)
    };
    let distance = |x: f64, to: &[std::ops::Range<u64>]| {
        to.iter().map(|to| (to.start as f64 - x).max(x - to.end as f64).max(0.0)).fold(f64::MAX, f64::min)
    };
    for _ in 0..20 {
        let start = rng.below(15) as u64;
        let anomaly = start..start + 1 + rng.below(5) as u64;
        let flags = Ranges::of_places((0..3).map(|_| rng.below(20) as u64));
        let beyond = |from: f64, to: f64| (from.max(0.0) + (20.0 - to).max(0.0)) / 20.0;
        let precise = |x| match distance(x, std::slice::from_ref(&anomaly)) {
            0.0 => 1.0,
            d => beyond(anomaly.start as f64 - d, anomaly.end as f64 + d),
        };
        let precisions: Vec<_> = flags.iter().cloned().flat_map(places).map(precise).collect();
        let recalled = |y: f64| beyond(y - distance(y, &flags), y + distance(y, &flags));
        let recalls: Vec<_> = places(anomaly.clone()).map(recalled).collect();
        let balance = affiliation(&[anomaly].into_iter().collect(), &flags, 20);
        assert_near(balance.precision, precisions.iter().sum::<f64>() / precisions.len() as f64, 1e-4);
        assert_near(balance.recall, recalls.iter().sum::<f64>() / recalls.len() as f64, 1e-4);
    }
}

#[test]
fn a_repair_is_graded_cell_by_cell() {
    let (number, null, mut grade) = (Value::Number, Value::Null, RepairGrade::default());
    for [clean, dirty, repaired] in [
        [number(1.0), null, number(4.0)],
        [number(1.0), null, null],
        [number(1.0), number(5.0), number(5.0)],
        [Value::Text(b"a"), Value::Text(b"b"), Value::Text(b"a")],
        [number(0.1), number(0.1), number(0.1_f32.into())],
        [number(2.0), number(2.0), number(2.5)],
        [number(2.0), number(2.0), null],
        [null, null, number(7.0)],
    ] {
        grade.add(clean, dirty, repaired);
    }
    assert_eq!(grade.figures(), [3.5, 12.5_f64.sqrt(), 0.25, 0.5, 2.0 / 3.0, 0.5].map(Some));
}
