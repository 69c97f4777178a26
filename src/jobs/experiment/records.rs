//! The results as knowledge records.

use std::path::Path;

use super::{Candidate, Input, Level, Results};
use crate::compiler::program::recipe::Window;
use crate::data::number::round;
use crate::jobs::knowledge::{self, Action, Outcome, Record};

/// A level without a task or without scores has no record. Nor has a forecast, or an experiment that pollutes one side
/// of the split, as `pol suggest` asks about neither.
pub fn knowledge_jsonl(input: &Input<'_>, all: &[Results]) -> Vec<u8> {
    let name = input.job.inputs[0].name();
    let data = Path::new(&name).file_name().map_or(name.as_str().into(), |file| file.to_string_lossy());
    let levels = all.iter().flat_map(|results| results.levels.iter().map(move |level| (results, level)));
    let records: Vec<_> = levels.filter_map(|(results, level)| record(&data, results, level)).collect();
    knowledge::write(&records).into_bytes()
}

fn full_score(candidate: &Candidate) -> Option<f64> {
    candidate.full_score().mean.map(|score| round(score, 5))
}

fn record(data: &str, results: &Results, level: &Level) -> Option<Record> {
    let (task, window) =
        (level.task.as_ref().filter(|task| task.forecast.is_none() && results.side.is_none())?, results.window);
    let outcome = |candidate: &Candidate| {
        Some(Outcome {
            steps: Action::all_of(candidate.preparation.as_ref()?, window),
            score: round(candidate.score().mean?, 5),
            predicted: round(candidate.predicted()?, 5),
            full_score: full_score(candidate)?,
            gain_std: level.gain(candidate).std.map(|std| round(std, 5)),
        })
    };
    Some(Record {
        version: knowledge::VERSION,
        data: data.to_owned(),
        experiment: results.name.clone(),
        level: results.param.as_ref().map(|param| format!("${param} = {}", level.level)).unwrap_or_default(),
        goal: task.goal,
        model: task.model.to_string(),
        window: (window != Window::ALL).then_some([window.size, window.slide]),
        windows: results.windows_used,
        seeds: results.seeds.len(),
        lookahead: results.lookahead,
        situation: level.situation,
        clean: full_score(level.clean.as_ref()?)?,
        no_action: full_score(&level.candidates[0])?,
        naive: level.naive.as_ref().and_then(full_score),
        outcomes: level.candidates.iter().filter_map(outcome).collect(),
    })
}
