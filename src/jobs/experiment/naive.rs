//! What each window's training rows alone predict, without any feature. A model has learnt only what it scores above it.

use super::measure::PredictionStats;
use super::model::consensus;
use super::target::Truths;
use super::{Score, Target, cuts};
use crate::compiler::program::recipe::{Goal, Window};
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
pub fn score(target: &Target<'_>, input: &[Row], window: Window, most_windows: Option<usize>) -> Score {
    let rows: Vec<_> = input.iter().filter(|row| row.is_kept()).collect();
    let mut guesses = match target.label_count() {
        0 => vec![Guess::Mean],
        _ => vec![Guess::MostFrequent, Guess::Drawn],
    };
    guesses.extend(target.positive.as_ref().map(|&(label, _)| Guess::Always(label as f64)));

    let (mut stats, mut rng, mut test_rows) = (vec![PredictionStats::default(); guesses.len()], SplitMix::new(0), 0);
    for cut in cuts(rows.len(), window, most_windows) {
        let Truths { mut training, test } = target.truths(&rows[cut.rows.clone()], cut.training_rows());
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
            let predict = |&truth: &f64| (truth, constant.unwrap_or_else(|| training[rng.below(training.len())]));
            stats.merge(&PredictionStats::of(target.label_count(), mean, test.values().map(predict)));
        }
    }
    let best = stats.iter().filter_map(|stats| stats.score(target)).reduce(f64::max);
    Score { kept: best, full: best, predicted: share(stats[0].count, test_rows), untrained_windows: 0 }
}
