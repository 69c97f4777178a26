//! Tries the leading choices on the user's own rows, several times, so that a gain can be told from chance.

use super::Choice;
use super::block::Blocks;
use super::sample::{STRETCH, Sample};
use super::subject::Subject;
use crate::compiler::program::recipe::Window;
use crate::data::text::quote;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::jobs::experiment::{self, Progress, Score, Setup, Target};
use crate::jobs::knowledge::Gain;
use crate::pipeline::{Failure, Job};
use crate::runtime::Moments;

const RUNS: usize = 5;
const WINDOWS_PER_RUN: usize = 8;

pub struct Verified {
    pub runs: usize,
    pub windows_per_run: usize,
    pub window_rows: usize,
}

/// Means over the runs.
#[derive(Clone, Copy)]
pub struct Measured {
    pub full_score: f64,
    pub predicted: f64,
    pub gain: Gain,
}

/// Gives each choice its measured gain. The first must be no action.
pub fn run(
    choices: &mut [Choice<'_>],
    blocks: &Blocks,
    declarations: &str,
    (sample, subject): (&Sample, &Subject),
    job: &Job,
    progress: Progress<'_>,
) -> Result<Verified, Failure> {
    let candidates: Vec<_> = choices.iter().map(|choice| choice.candidate.as_ref()).collect();
    let program = blocks.check(declarations, sample, &candidates)?;
    // No window may span the rows that lie between two stretches.
    let window = Window { size: STRETCH, slide: if sample.is_whole { STRETCH / 7 } else { STRETCH } };
    let (shift, length) = shift_and_length(sample);
    let mut runs = Vec::new();
    for run in 0..RUNS {
        let part = sample.rows.iter().skip(run * shift).take(length).cloned().zip(1..);
        let rows: Vec<Row> = part.map(|(row, position)| Row { position, ..row }).collect();
        if Target::new(&program.columns, &subject.task, &rows).is_err() {
            continue;
        }
        let setup = Setup {
            program: &program,
            preparations: &program.preparations.iter().collect::<Vec<_>>(),
            window,
            seed: job.seed.unwrap_or(sample.seed).wrapping_add(run as u64),
            most_windows: Some(WINDOWS_PER_RUN),
            threads: job.threads,
        };
        let scores = experiment::score(setup, &subject.task, &rows, &|share| progress(share / RUNS as f64))?;
        // The first is that of the rows as they are, without even the steps that every choice starts with.
        runs.extend(scores[1].full.is_some().then(|| scores[1..].to_vec()));
    }
    if runs.len() < 2 {
        let problem = format!("--verify has no score: too few rows have a {} that varies", quote(&subject.target));
        return Err(Fault::new(problem).help("the last third of each window is for testing; use more rows").into());
    }
    choices.iter_mut().enumerate().for_each(|(index, choice)| choice.measured = measured(&runs, index));
    let windows_per_run = experiment::cuts(length, window, Some(WINDOWS_PER_RUN)).len();
    Ok(Verified { runs: runs.len(), windows_per_run, window_rows: STRETCH.min(length) })
}

/// KNN draws nothing, so a seed alone would show no noise. Each run also starts later than the one before, by just so
/// much that its windows fall between theirs.
fn shift_and_length(sample: &Sample) -> (usize, usize) {
    let rows = sample.rows.len();
    let mut shift = (rows / (RUNS * WINDOWS_PER_RUN + RUNS - 1)).max(1);
    if !sample.is_whole && rows >= 2 * RUNS * STRETCH {
        shift = (shift / STRETCH).max(1) * STRETCH;
    }
    (shift, rows.saturating_sub((RUNS - 1) * shift))
}

/// Nothing if the choice lacks a score in any run.
fn measured(runs: &[Vec<Score>], choice: usize) -> Option<Measured> {
    let over_runs = |figure: &dyn Fn(&[Score]) -> Option<f64>| {
        runs.iter().try_fold(Moments::default(), |all, scores| Some(all.merged(Moments::of(figure(scores)?))))
    };
    let gains = over_runs(&|scores| Some(100.0 * (scores[choice].full? - scores[0].full?)))?;
    Some(Measured {
        full_score: over_runs(&|scores| scores[choice].full)?.mean(),
        predicted: over_runs(&|scores| scores[choice].predicted)?.mean(),
        gain: Gain { points: gains.mean(), noise: gains.std() },
    })
}
