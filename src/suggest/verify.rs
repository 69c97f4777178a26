//! Tries the leading choices on the user's own rows.

use super::Choice;
use super::block::Blocks;
use super::sample::{STRETCH, Sample};
use super::subject::Subject;
use crate::check::recipe::Window;
use crate::experiment::{self, Progress, Setup};
use crate::fault::{Fault, quote};
use crate::run::{Failure, Job};

const MOST_WINDOWS: usize = 40;

pub struct Verified {
    pub windows: usize,
    pub window_rows: usize,
}

/// Scores the choices, and sorts them by that. Equal ones keep their order.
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
    let setup = Setup {
        program: &program,
        preparations: &program.preparations.iter().collect::<Vec<_>>(),
        window,
        seed: job.seed.unwrap_or(sample.seed),
        most_windows: Some(MOST_WINDOWS),
        threads: job.threads,
    };
    let scores = experiment::score(setup, &subject.task, &sample.rows, progress)?;
    choices.iter_mut().zip(&scores[1..]).for_each(|(choice, &score)| choice.score = Some(score));
    if choices.iter().all(|choice| choice.full_score().is_none()) {
        let problem = format!("--verify has no score: too few rows have a {} that varies", quote(&subject.target));
        return Err(Fault::new(problem).help("the last third of each window is for testing; use more rows").into());
    }
    let score = |choice: &Choice<'_>| choice.full_score().unwrap_or(f64::NEG_INFINITY);
    choices.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let windows = experiment::cuts(sample.rows.len(), window, Some(MOST_WINDOWS)).len();
    Ok(Verified { windows, window_rows: STRETCH.min(sample.rows.len()) })
}
