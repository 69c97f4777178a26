//! A suggestion for programs to read.

use serde_json::{Value, json};

use super::{Choice, Suggestion};
use crate::jobs::init::Sentinel;
use crate::jobs::knowledge::{Evidence, Record};

impl Suggestion<'_> {
    pub fn json(&self) -> String {
        let task = &self.subject.task;
        let weakest: Vec<_> = self.weakest().into_iter().map(|(name, _)| name).collect();
        let suggestion = json!({
            "version": 1,
            "inputs": self.profile.inputs,
            "rows": self.profile.rows,
            "target": self.subject.target,
            "goal": task.goal,
            "model": task.model.to_string(),
            "quality": self.profile.quality,
            "weakest": weakest,
            "situation": self.situation,
            "features": self.dirt,
            "sentinels": self.reading.sentinels.iter().map(|it| self.sentinel(it)).collect::<Vec<_>>(),
            "verified": self.verified.is_some(),
            "choices": self.choices.iter().map(|choice| self.choice(choice)).collect::<Vec<_>>(),
            "harmful": self.harmful.iter().map(|it| json!({"name": it.name(), "effect": it.effect})).collect::<Vec<_>>(),
            "cautions": self.cautions(),
            "scenario": self.scenario(),
        });
        format!("{suggestion:#}\n")
    }

    fn sentinel(&self, sentinel: &Sentinel) -> Value {
        let Sentinel { value, count, columns, .. } = sentinel;
        json!({"value": value, "count": count, "columns": columns, "is_null": self.reading.takes_for_null(sentinel)})
    }

    fn choice(&self, choice: &Choice<'_>) -> Value {
        // Each is a knowledge record, with just the outcome that it is cited for.
        let cited = |&Evidence { record, outcome, distance }: &Evidence<'_>| json!({"distance": distance, "record": Record { outcomes: vec![outcome.clone()], ..record.clone() }});
        json!({
            "name": choice.name(),
            "expected_gain": choice.expected().points,
            "expected_noise": choice.expected().noise,
            "effect": choice.effect,
            "full_score": choice.measured.map(|measured| measured.full_score),
            "predicted": choice.measured.map(|measured| measured.predicted),
            "gain": choice.measured.map(|measured| measured.gain.points),
            "noise": choice.measured.map(|measured| measured.gain.noise),
            "block": self.blocks.source("suggested", choice.candidate.as_ref()),
            "evidence": choice.candidate.iter().flat_map(|it| &it.evidence).map(cited).collect::<Vec<_>>(),
        })
    }
}
