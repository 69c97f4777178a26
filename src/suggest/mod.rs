//! Suggests a preparation for an input: by what helped on similar data, and if asked by trying it.

mod block;
mod json;
mod order;
mod page;
mod sample;
mod subject;
mod verify;

use std::path::Path;

use self::block::Blocks;
use self::sample::Sample;
use self::subject::Subject;
use self::verify::Verified;
use crate::check::recipe::{Goal, Model};
use crate::experiment::{Progress, Score};
use crate::fault::Fault;
use crate::init;
use crate::knowledge::{self, Candidate, Question, Record, Situation};
use crate::profile::{self, Extent, Listener, Profile};
use crate::run::{Failure, Job, Observer};
use crate::scenario::Parsed;

/// So many candidates are shown, and tried.
const LEADING: usize = 5;

pub struct Request<'a> {
    /// Lends its declarations. Without it they are guessed, as `pol init` does.
    pub scenario: Option<&'a Parsed>,
    pub target: &'a str,
    pub goal: Option<Goal>,
    pub model: Model,
    pub verifies: bool,
    pub records: &'a [Record],
}

pub struct Suggestion<'a> {
    profile: Profile,
    subject: Subject,
    sampled_rows: usize,
    situation: Situation,
    /// The best first. Doing nothing is among them.
    choices: Vec<Choice<'a>>,
    verified: Option<Verified>,
    declarations: String,
    blocks: Blocks,
}

struct Choice<'a> {
    /// None for no action.
    candidate: Option<Candidate<'a>>,
    /// On the input itself.
    score: Option<Score>,
}

impl Choice<'_> {
    fn gain(&self) -> f64 {
        self.candidate.as_ref().map_or(0.0, |candidate| candidate.gain)
    }

    fn full_score(&self) -> Option<f64> {
        self.score?.full
    }
}

/// The job's inputs are read several times.
pub fn run<'a>(
    job: &Job,
    request: &Request<'a>,
    observer: &dyn Observer,
    progress: Progress<'_>,
) -> Result<Suggestion<'a>, Failure> {
    let declarations = match request.scenario {
        Some(scenario) => scenario.modules.declarations_source(),
        None => init::declarations(job, observer)?,
    };
    let declared = Parsed::new(Path::new("the declarations"), &declarations);
    let options = profile::Options { window: Some(Extent::DEFAULT), ..profile::Options::default() };
    let profile = profile::run(request.scenario.unwrap_or(&declared), job, &options, &mut Unheard, observer)?;
    let sample = Sample::take(&declared, job, profile.rows)?;
    let subject = Subject::find(&sample, request)?;
    let situation = Situation::of(&sample.program.columns, &sample.rows, &subject.task.features);
    let blocks = Blocks::new(&sample, &subject, order::steps(&sample, &profile));

    let question = Question { situation, goal: subject.task.goal, model: request.model.name() };
    let ranked = knowledge::rank(request.records, &question).into_iter();
    let fitting = ranked.filter(|candidate| blocks.check(&declarations, &sample, &[Some(candidate)]).is_ok());
    let candidates = [None].into_iter().chain(fitting.take(LEADING).map(Some));
    let mut choices: Vec<_> = candidates.map(|candidate| Choice { candidate, score: None }).collect();
    choices.sort_by(|a, b| b.gain().total_cmp(&a.gain()));

    let verify = || verify::run(&mut choices, &blocks, &declarations, (&sample, &subject), job, progress);
    let verified = request.verifies.then(verify).transpose()?;
    let sampled_rows = sample.rows.len();
    Ok(Suggestion { profile, subject, sampled_rows, situation, choices, verified, declarations, blocks })
}

struct Unheard;

impl Listener for Unheard {
    fn window(&mut self, _window: &profile::Window) -> Result<(), Fault> {
        Ok(())
    }
}
