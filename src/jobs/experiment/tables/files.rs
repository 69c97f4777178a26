//! The CSV files, in long form. A figure that is not defined is an empty cell.

use crate::data::number;
use crate::io::format::formula::write_guarded_line;
use crate::jobs::experiment::{Candidate, Level, Results};
use crate::jobs::score::Grade;

const KEYS: [&str; 4] = ["experiment", "param", "level", "preparation"];

fn cell(figure: Option<f64>) -> String {
    let mut text = Vec::new();
    figure.iter().for_each(|&figure| number::write_shortest(number::round(figure, 6) + 0.0, &mut text));
    String::from_utf8_lossy(&text).into_owned()
}

/// `lines` gives the cells that follow the keys.
fn csv(
    all: &[Results],
    header: &[&str],
    lines: impl for<'a> Fn(&Results, &'a Level) -> Vec<(&'a Candidate, Vec<String>)>,
) -> Vec<u8> {
    let mut text = Vec::new();
    write_guarded_line(KEYS.iter().chain(header), &mut text);
    for (results, level) in all.iter().flat_map(|results| results.levels.iter().map(move |level| (results, level))) {
        for (candidate, cells) in lines(results, level) {
            let keys = [&results.name, results.param.as_deref().unwrap_or_default(), &level.level, &candidate.name];
            write_guarded_line(keys.into_iter().chain(cells.iter().map(String::as_str)), &mut text);
        }
    }
    text
}

fn metric(results: &Results) -> String {
    results.metric().unwrap_or_default().to_owned()
}

pub fn scores_csv(all: &[Results]) -> Vec<u8> {
    let header = ["metric", "score", "std", "change_percent", "predicted", "full_score", "full_std"];
    csv(all, &header, |results, level| {
        let cells = |candidate: &Candidate| {
            let (score, full) = (candidate.score(), candidate.full_score());
            let figures = [score.mean, score.std, level.change(candidate), candidate.predicted(), full.mean, full.std];
            [metric(results)].into_iter().chain(figures.map(cell)).collect()
        };
        level.scored().map(|candidate| (candidate, cells(candidate))).collect()
    })
}

pub fn runs_csv(all: &[Results]) -> Vec<u8> {
    csv(all, &["seed", "metric", "score", "predicted", "full_score"], |results, level| {
        let mut lines = Vec::new();
        for candidate in level.scored() {
            for (seed, score) in results.seeds.iter().zip(&candidate.scores) {
                let figures = [score.kept, score.predicted, score.full].map(cell);
                lines.push((candidate, [seed.to_string(), metric(results)].into_iter().chain(figures).collect()));
            }
        }
        lines
    })
}

pub fn detectors_csv(all: &[Results]) -> Vec<u8> {
    csv(all, &["step", "detector", "precision", "recall", "f1", "f1_std"], |_, level| {
        let lines = level.detections().map(|(candidate, detection)| {
            let [precision, recall, f1] = [Grade::precision, Grade::recall, Grade::f1].map(|of| detection.spread(of));
            let figures = [precision.mean, recall.mean, f1.mean, f1.std].map(cell);
            (candidate, [detection.step.clone(), detection.detector.to_owned()].into_iter().chain(figures).collect())
        });
        lines.collect()
    })
}
