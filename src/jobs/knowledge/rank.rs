//! Ranks preparations by what they did on the data that was most like the input.

use super::{Action, Outcome, Record, Situation};
use crate::compiler::program::recipe::Goal;

/// Records count if they are at most this much farther than the nearest.
const REACH: f64 = 0.75;
const MOST_EVIDENCE: usize = 3;
/// In points. It stands for the noise of a record with one seed.
const UNMEASURED_NOISE: f64 = 1.0;

pub struct Question<'a> {
    pub situation: Situation,
    pub goal: Goal,
    /// `forest` or `knn`. What helps one says little about the other, so only its own records count.
    pub model: &'a str,
    /// Whether there is work for a fill, and for a detector.
    pub has_gaps: bool,
    pub has_spikes: bool,
}

/// Over no action, in points: hundredths of the score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gain {
    pub points: f64,
    /// Its standard deviation between seeds.
    pub noise: f64,
}

impl Gain {
    pub fn is_clear(self) -> bool {
        self.points > self.noise
    }
}

pub struct Candidate<'a> {
    pub steps: &'a [Action],
    /// The mean of its records' gains, in which nearer ones weigh more.
    pub gain: Gain,
    /// The nearest first.
    pub evidence: Vec<Evidence<'a>>,
}

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub record: &'a Record,
    pub outcome: &'a Outcome,
    pub distance: f64,
}

impl Question<'_> {
    /// A distance of 1 is about the step from 10% to 20% of the rows being hit, or that from one goal to the other.
    /// Shares go by their roots, since the first percent of dirt changes more than the eleventh.
    fn distance(&self, record: &Record) -> f64 {
        let place = |situation: Situation| {
            [(1.0 - situation.completeness).sqrt() / 0.05, situation.spikes.sqrt() / 0.05, situation.continuity / 0.25]
        };
        let apart = place(self.situation).into_iter().zip(place(record.situation)).map(|(a, b)| (a - b) * (a - b));
        (apart.sum::<f64>() + f64::from(record.goal != self.goal)).sqrt()
    }

    fn may_use(&self, steps: &[Action]) -> bool {
        let acts = |step: &Action| if matches!(step, Action::Fill { .. }) { self.has_gaps } else { self.has_spikes };
        !steps.is_empty() && steps.iter().all(|step| step.is_portable() && acts(step))
    }
}

/// The best first.
pub fn rank<'a>(records: &'a [Record], question: &Question<'_>) -> Vec<Candidate<'a>> {
    let mut usable: Vec<Evidence<'_>> = Vec::new();
    for record in records.iter().filter(|record| record.is_comparable() && record.model_name() == question.model) {
        let outcomes = record.outcomes.iter().filter(|outcome| question.may_use(&outcome.steps));
        usable.extend(outcomes.map(|outcome| Evidence { record, outcome, distance: question.distance(record) }));
    }
    usable.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let limit = usable.first().map_or(0.0, |nearest| nearest.distance + REACH);

    let mut candidates: Vec<Candidate<'_>> = Vec::new();
    for evidence in usable.into_iter().take_while(|evidence| evidence.distance <= limit) {
        match candidates.iter_mut().find(|candidate| candidate.steps == evidence.outcome.steps) {
            Some(known) if known.evidence.len() == MOST_EVIDENCE => {}
            Some(known) => known.evidence.push(evidence),
            None => candidates.push(Candidate {
                steps: &evidence.outcome.steps,
                gain: Gain::default(),
                evidence: vec![evidence],
            }),
        }
    }
    for Candidate { gain, evidence, .. } in &mut candidates {
        let weight = |evidence: &Evidence<'_>| 1.0 / (1.0 + evidence.distance * evidence.distance);
        let mean = |figure: &dyn Fn(&Evidence<'_>) -> f64| {
            evidence.iter().map(|one| weight(one) * figure(one)).sum::<f64>() / evidence.iter().map(weight).sum::<f64>()
        };
        let variance = |one: &Evidence<'_>| one.record.noise(one.outcome).unwrap_or(UNMEASURED_NOISE).powi(2);
        *gain = Gain { points: mean(&|one| one.record.gain(one.outcome)), noise: mean(&variance).sqrt() };
    }
    candidates.sort_by(|a, b| b.gain.points.total_cmp(&a.gain.points));
    candidates
}
