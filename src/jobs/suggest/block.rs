//! The `prepare` blocks that put a record's steps to work on the columns that need them.

use std::path::Path;

use super::dirt::Dirt;
use super::sample::{Sample, environment};
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::compiler::syntax::column_source;
use crate::jobs::knowledge::{Action, Candidate};

/// Tukey's fence for values that are far out.
const FLAGGING: &str = "iqr(factor: 3)";

pub struct Blocks {
    /// The steps that every block starts with, each with its reason.
    pub first: Vec<(String, &'static str)>,
    /// What the steps are `on`. Each is empty if no column needs them.
    spiky: String,
    with_gaps: String,
    numbers_with_gaps: String,
}

pub fn columns_source<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.map(|name| column_source(name)).collect::<Vec<_>>().join(", ")
}

impl Blocks {
    pub fn new(sample: &Sample, dirt: &[Dirt], first: Vec<(String, &'static str)>) -> Self {
        let those = |wanted: &dyn Fn(&&Dirt) -> bool| columns_source(dirt.iter().filter(wanted).map(|it| &it.name));
        let is_number = |feature: &Dirt| sample.program.columns[feature.column].ty.is_number();
        Self {
            first,
            spiky: those(&|feature| feature.has_spikes()),
            with_gaps: those(&|feature| feature.has_gaps()),
            numbers_with_gaps: those(&|feature| feature.has_gaps() && is_number(feature)),
        }
    }

    /// With no candidate, it has only the first steps. Spikes that no step mends are flagged.
    pub fn source(&self, name: &str, candidate: Option<&Candidate<'_>>) -> String {
        let detects = |it: &Candidate<'_>| it.steps.iter().any(|step| matches!(step, Action::Detect { .. }));
        let first = self.first.iter().map(|(step, reason)| format!("{step}  # {reason}"));
        let flagging = (!self.spiky.is_empty() && !candidate.is_some_and(detects))
            .then(|| format!("detect {FLAGGING} on {}  # changes nothing; --found lists the cells", self.spiky));
        self.block(name, candidate, first.chain(flagging))
    }

    fn block(&self, name: &str, candidate: Option<&Candidate<'_>>, first: impl Iterator<Item = String>) -> String {
        let window = candidate.map(|candidate| match candidate.evidence[0].record.window {
            Some([size, slide]) => format!("window {size} rows slide {slide} rows"),
            None => "window all".to_owned(),
        });
        let steps = candidate.into_iter().flat_map(|candidate| candidate.steps).map(|step| step.on(self.columns(step)));
        let lines: String = window.into_iter().chain(first).chain(steps).map(|line| format!("  {line}\n")).collect();
        format!("prepare {name} {{\n{lines}}}\n")
    }

    fn columns(&self, action: &Action) -> &str {
        match action {
            Action::Fill { fill } if ["mean", "interpolate"].contains(&fill.as_str()) => &self.numbers_with_gaps,
            Action::Fill { .. } => &self.with_gaps,
            _ => &self.spiky,
        }
    }

    /// A program with just the candidate's own steps, if each of them has columns to work on.
    pub fn alone(&self, declarations: &str, sample: &Sample, candidate: &Candidate<'_>) -> Option<Program> {
        let has_work = candidate.steps.iter().all(|step| !self.columns(step).is_empty());
        let block = has_work.then(|| self.block("alone", Some(candidate), std::iter::empty()))?;
        checked(declarations, &block, sample).ok()
    }

    /// A program with a preparation for each of the candidates.
    pub fn check(
        &self,
        declarations: &str,
        sample: &Sample,
        candidates: &[Option<&Candidate<'_>>],
    ) -> Result<Program, Findings> {
        let block = |(at, candidate): (usize, &Option<_>)| self.source(&format!("choice_{at}"), *candidate);
        checked(declarations, &candidates.iter().enumerate().map(block).collect::<String>(), sample)
    }
}

fn checked(declarations: &str, blocks: &str, sample: &Sample) -> Result<Program, Findings> {
    let scenario = Parsed::new(Path::new("the suggestion"), &format!("{declarations}\n{blocks}"));
    Ok(scenario.check(environment(&sample.columns))?.0)
}
