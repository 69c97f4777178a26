//! The `prepare` blocks that put a record's steps to work on the user's columns.

use std::path::Path;

use super::sample::{Sample, environment};
use super::subject::Subject;
use crate::check::Program;
use crate::knowledge::{Action, Candidate};
use crate::scenario::{Findings, Parsed};
use crate::syntax::column_source;

pub struct Blocks {
    /// The steps that every block starts with, each with its reason.
    pub first: Vec<(String, &'static str)>,
    /// What the steps are `on`: the features, or the numbers among them.
    features: String,
    numbers: String,
}

impl Blocks {
    pub fn new(sample: &Sample, subject: &Subject, first: Vec<(String, &'static str)>) -> Self {
        let columns = &sample.program.columns;
        let spared = |wanted: &dyn Fn(&str) -> bool| {
            let names = [&subject.target].into_iter().chain(&subject.counters).filter(|name| wanted(name));
            let names: Vec<_> = names.map(|name| column_source(name)).collect();
            if names.is_empty() { String::new() } else { format!(" except {}", names.join(", ")) }
        };
        let is_number = |name: &str| columns.iter().any(|column| column.name == name && column.ty.is_number());
        let numbers = format!("all numeric{}", spared(&is_number));
        // A stamp that is carried over would pass for a real one.
        let is_plain = |at: usize| columns[at].ty.is_number() || subject.task.features.contains(&at);
        let others: Vec<_> = (0..columns.len()).filter(|&at| !is_plain(at) && at != subject.task.target).collect();
        let features = if others.iter().all(|at| sample.declared().contains(at)) {
            format!("all{}", spared(&|_| true))
        } else {
            let names: Vec<_> = subject.task.features.iter().map(|&at| column_source(&columns[at].name)).collect();
            names.join(", ")
        };
        Self { first, features, numbers }
    }

    /// With no candidate, it has only the first steps.
    pub fn source(&self, name: &str, candidate: Option<&Candidate<'_>>) -> String {
        let window = candidate.map(|candidate| match candidate.evidence[0].record.window {
            Some([size, slide]) => format!("window {size} rows slide {slide} rows"),
            None => "window all".to_owned(),
        });
        let first = self.first.iter().map(|(step, reason)| format!("{step}  # {reason}"));
        let steps = candidate.into_iter().flat_map(|candidate| candidate.steps).map(|step| self.step(step));
        let lines: String = window.into_iter().chain(first).chain(steps).map(|line| format!("  {line}\n")).collect();
        format!("prepare {name} {{\n{lines}}}\n")
    }

    fn step(&self, action: &Action) -> String {
        match action {
            Action::Fill { fill } if ["mean", "interpolate"].contains(&fill.as_str()) => action.on(&self.numbers),
            Action::Fill { .. } => action.on(&self.features),
            _ => action.on(&self.numbers),
        }
    }

    /// A program with a preparation for each of the candidates.
    pub fn check(
        &self,
        declarations: &str,
        sample: &Sample,
        candidates: &[Option<&Candidate<'_>>],
    ) -> Result<Program, Findings> {
        let block = |(at, candidate): (usize, &Option<_>)| self.source(&format!("choice_{at}"), *candidate);
        let blocks: String = candidates.iter().enumerate().map(block).collect();
        let scenario = Parsed::new(Path::new("the suggestion"), &format!("{declarations}\n{blocks}"));
        Ok(scenario.check(environment(&sample.columns))?.0)
    }
}
