//! What the target alone predicts, without any other feature. A model has learnt only what it scores above that.

use super::lagged::{Case, Lagged};
use super::measure::PredictionStats;
use super::model::consensus;
use super::target::Truths;
use super::trial::in_order;
use super::{Score, Target, cuts};
use crate::compiler::program::recipe::{Goal, Task, Window};
use crate::data::number::share;
use crate::engine::repair::Row;
use crate::runtime::moments;
use crate::runtime::random::SplitMix;

#[derive(Clone, Copy)]
enum Guess {
    Mean,
    MostFrequent,
    /// The label of a training row drawn at random.
    Drawn,
    /// This label, wherever a training row has it.
    Always(f64),
}

/// For labels it is the best of several guesses: the most frequent label alone has so low an F1 that noise beats it.
pub fn score(task: &Task, target: &Target<'_>, input: &[Row], window: Window, most_windows: Option<usize>) -> Score {
    let rows = in_order(input, Some(task));
    let mut guesses = match target.label_count() {
        0 => vec![Guess::Mean],
        _ => vec![Guess::MostFrequent, Guess::Drawn],
    };
    guesses.extend(target.positive.as_ref().map(|&(label, _)| Guess::Always(label as f64)));

    let (mut stats, mut rng, mut test_rows) = (vec![PredictionStats::default(); guesses.len()], SplitMix::new(0), 0);
    for cut in cuts(rows.len(), window, most_windows) {
        let window = &rows[cut.rows.clone()];
        let Truths { mut training, test } = target.truths(window, cut.training_rows());
        // Each truth, and the last value before it if the model may know that too.
        let test: Vec<_> = match task.forecast {
            None => test.into_values().map(|truth| (truth, None)).collect(),
            Some(forecast) => {
                let lagged = Lagged::new(forecast, target, window, cut.training_rows());
                let last = |case| lagged.history(case).find_map(|row| target.truth(window[row]));
                let last = |case| task.features.contains(&task.target).then(|| last(case)).flatten();
                let pair = |&case: &Case| Some((*test.get(&window[case.row].position)?, last(case)));
                lagged.test.iter().filter_map(pair).collect()
            }
        };
        test_rows += test.len() as u64;
        if training.is_empty() {
            continue;
        }
        let mean = moments(training.iter().copied()).mean();
        for (&guess, stats) in guesses.iter().zip(&mut stats) {
            let constant = match guess {
                Guess::Mean => Some(mean),
                Guess::Drawn => None,
                Guess::Always(label) if training.contains(&label) => Some(label),
                Guess::MostFrequent | Guess::Always(_) => Some(consensus(Goal::Classify, &mut training)),
            };
            let predict = |&(truth, last): &(f64, Option<f64>)| {
                (truth, last.or(constant).unwrap_or_else(|| training[rng.below(training.len())]))
            };
            stats.merge(&PredictionStats::of(target.label_count(), mean, test.iter().map(predict)));
        }
    }
    let best = stats.iter().filter_map(|stats| stats.score(target)).reduce(f64::max);
    let (errors, predicted) = (stats[0].errors(), share(stats[0].count(), test_rows));
    Score { kept: best, full: best, errors, predicted, untrained_windows: 0 }
}
