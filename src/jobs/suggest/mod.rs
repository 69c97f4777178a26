//! Suggests a preparation for an input: by what helped on similar data, and if asked by trying it.
//!
//! An input and the column to learn come in. A `prepare` block with its reasons goes out, as text or as JSON.

mod block;
mod dirt;
mod harm;
mod json;
mod order;
mod page;
mod reading;
mod sample;
pub(super) mod spikes;
mod subject;
mod verify;

use std::path::Path;

use self::block::Blocks;
use self::dirt::Dirt;
use self::harm::Effect;
use self::reading::Reading;
use self::sample::Sample;
use self::subject::Subject;
use self::verify::{Measured, Verified};
use super::experiment::Progress;
use super::knowledge::{self, Candidate, Gain, Question, Record, Situation};
use super::profile::{self, Extent, Listener, Profile};
use crate::compiler::program::recipe::{Goal, Model};
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::pipeline::{Failure, Job, Observer};

/// So many candidates are shown, and tried.
const LEADING: usize = 5;
/// Each candidate takes a run on the sample, so the search ends after so many that do harm.
const MOST_HARMFUL: usize = 20;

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
    /// For each feature.
    dirt: Vec<Dirt>,
    /// The best first. Doing nothing is among them.
    choices: Vec<Choice<'a>>,
    /// The candidates that would rank among them, but spoil too much.
    harmful: Vec<Choice<'a>>,
    /// How many records have scores of another meaning.
    set_aside: usize,
    verified: Option<Verified>,
    reading: Reading,
    blocks: Blocks,
}

#[derive(Default)]
struct Choice<'a> {
    /// None for no action.
    candidate: Option<Candidate<'a>>,
    effect: Effect,
    /// On the input itself.
    measured: Option<Measured>,
}

impl Choice<'_> {
    fn expected(&self) -> Gain {
        self.candidate.as_ref().map(|candidate| candidate.gain).unwrap_or_default()
    }

    /// The one that it is ranked by.
    fn gain(&self, is_verified: bool) -> Option<Gain> {
        if is_verified { self.measured.map(|measured| measured.gain) } else { Some(self.expected()) }
    }
}

/// The job's inputs are read several times.
pub fn run<'a>(
    job: &Job,
    request: &Request<'a>,
    observer: &dyn Observer,
    progress: Progress<'_>,
) -> Result<Suggestion<'a>, Failure> {
    let reading = Reading::find(request.scenario, job, observer)?;
    let declarations = &reading.declarations;
    let declared = Parsed::new(Path::new("the declarations"), declarations);
    let options = profile::Options { window: Some(Extent::DEFAULT), ..profile::Options::default() };
    // The user's own scenario has the places for its faults, but not the sentinels.
    let has_sentinels = reading.sentinels.iter().any(|sentinel| reading.takes_for_null(sentinel));
    let profiled = request.scenario.filter(|_| !has_sentinels).unwrap_or(&declared);
    let profile = profile::of_job(profiled, job, &options, &mut NoListener, observer)?;
    let sample = Sample::take(&declared, job, profile.rows)?;
    let subject = Subject::find(&sample, request)?;
    let situation = Situation::of(&sample.program.columns, &sample.rows, &subject.task.features);
    let dirt = Dirt::of_features(&sample, &subject.task.features);
    let first_steps = order::steps(&sample, &profile).into_iter().chain(reading.step(&sample)).collect();
    let blocks = Blocks::new(&sample, &dirt, first_steps);

    let question = Question {
        situation,
        goal: subject.task.goal,
        model: request.model.name(),
        has_gaps: dirt.iter().any(Dirt::has_gaps),
        has_spikes: dirt.iter().any(Dirt::has_spikes),
    };
    let (mut choices, mut harmful) = (vec![Choice::default()], Vec::new());
    for candidate in knowledge::rank(request.records, &question) {
        let Some(program) = blocks.alone(declarations, &sample, &candidate) else { continue };
        let effect = Effect::of(&program, &sample, &dirt);
        let list = if effect.is_harmful() { &mut harmful } else { &mut choices };
        list.push(Choice { candidate: Some(candidate), effect, measured: None });
        if choices.len() > LEADING || harmful.len() == MOST_HARMFUL {
            break;
        }
    }

    let verify = || verify::run(&mut choices, &blocks, declarations, (&sample, &subject), job, progress);
    let verified = request.verifies.then(verify).transpose()?;
    sort(&mut choices, request.verifies);
    Ok(Suggestion {
        profile,
        subject,
        sampled_rows: sample.rows.len(),
        situation,
        dirt,
        choices,
        harmful,
        set_aside: request.records.iter().filter(|record| !record.is_comparable()).count(),
        verified,
        reading,
        blocks,
    })
}

/// By gain, but only one that exceeds its noise goes ahead of no action. Equal ones keep their order.
fn sort(choices: &mut [Choice<'_>], is_verified: bool) {
    let gain = |choice: &Choice<'_>| choice.gain(is_verified);
    let points = |choice: &Choice<'_>| gain(choice).map_or(f64::NEG_INFINITY, |gain| gain.points);
    choices.sort_by(|a, b| points(b).total_cmp(&points(a)));
    choices.sort_by_key(|choice| (!gain(choice).is_some_and(Gain::is_clear), choice.candidate.is_some()));
}

struct NoListener;

impl Listener for NoListener {
    fn window(&mut self, _window: &profile::Window) -> Result<(), Fault> {
        Ok(())
    }
}
