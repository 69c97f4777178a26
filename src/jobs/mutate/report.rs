//! The verdicts, as tables for the terminal and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::Mutant;
use crate::data::text::{aligned, counted, harmless, printable};
use crate::jobs::faults::{Ending, Kind};

pub struct Report {
    pub inputs: Vec<String>,
    /// Each with how the checks ended on it.
    pub mutants: Vec<(Mutant, Ending)>,
}

fn is_caught(ending: &Ending) -> bool {
    *ending != Ending::Passed
}

impl Report {
    pub fn caught(&self) -> usize {
        self.mutants.iter().filter(|(_, ending)| is_caught(ending)).count()
    }

    pub fn share_caught(&self) -> f64 {
        self.caught() as f64 / self.mutants.len() as f64
    }

    /// By how grave their kind is, and then by how much they change. Of one fault on one column, only the largest.
    fn holes(&self) -> Vec<&Mutant> {
        let missed = self.mutants.iter().filter(|(_, ending)| !is_caught(ending));
        let (mut holes, mut seen): (Vec<&Mutant>, _) = (missed.map(|(mutant, _)| mutant).collect(), BTreeSet::new());
        holes.sort_by_key(|hole| (hole.kind, Reverse(hole.changes)));
        holes.retain(|hole| hole.kind == Kind::Own || seen.insert((hole.input, &hole.column, hole.kind, &hole.fault)));
        holes
    }

    fn file(&self, input: usize) -> String {
        printable(&Path::new(&self.inputs[input]).file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn text(&self) -> String {
        let (holes, caught, total) = (self.holes(), self.caught(), self.mutants.len());
        let mut text = String::new();
        if !holes.is_empty() {
            let line = |hole: &&Mutant| {
                let rule = hole.rule.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                [self.file(hole.input), hole.kind.name().to_owned(), hole.changes.to_string(), harmless(&rule, 200)]
            };
            let head = ["input", "kind", "changes", "rule"].map(str::to_owned);
            let table = aligned([head].into_iter().chain(holes.iter().map(line)), "  ", 2, 2..3);
            text += &format!("Missed, worst first:\n{table}\n");
        }
        text += &format!("Caught, by column and kind:\n{}\n", self.matrix());
        let hung = self.mutants.iter().filter(|(_, ending)| matches!(ending, Ending::Hung(_))).count();
        let hung = if hung == 0 { String::new() } else { format!(", {hung} of them by a hang") };
        let (mutants, percent) = (counted(total, "mutant"), 100 * caught / total);
        text + &format!("{mutants}: {caught} caught ({percent}%{hung}), {} missed\n", total - caught)
    }

    /// A line for each column, those with the least share caught first.
    fn matrix(&self) -> String {
        let kinds: BTreeSet<Kind> = self.mutants.iter().map(|(mutant, _)| mutant.kind).collect();
        let mut columns: Vec<Vec<&(Mutant, Ending)>> = Vec::new();
        for one in &self.mutants {
            let is_its = |other: &Mutant| (other.input, &other.column) == (one.0.input, &one.0.column);
            match columns.iter_mut().rev().find(|column| is_its(&column[0].0)) {
                Some(column) => column.push(one),
                None => columns.push(vec![one]),
            }
        }
        let count = |mutants: &[&(Mutant, Ending)], kind: Option<Kind>| {
            let chosen = mutants.iter().filter(|(mutant, _)| kind.is_none_or(|kind| mutant.kind == kind));
            chosen.fold((0, 0), |(caught, all), (_, ending)| (caught + usize::from(is_caught(ending)), all + 1))
        };
        columns.sort_by_cached_key(|column| {
            let (caught, all) = count(column, None);
            1000 * caught / all
        });
        let line = |column: &Vec<&(Mutant, Ending)>| {
            let Mutant { input, column: name, .. } = &column[0].0;
            let cell = |kind| match count(column, kind) {
                (_, 0) => String::new(),
                (caught, all) => format!("{caught}/{all}"),
            };
            let name = name.as_ref().map_or("(rows)".to_owned(), |name| harmless(name, 40));
            let cells = kinds.iter().copied().map(Some).chain([None]).map(cell);
            [self.file(*input), name].into_iter().chain(cells).collect::<Vec<_>>()
        };
        let head = ["input", "column"].into_iter().chain(kinds.iter().map(|kind| kind.name())).chain(["all"]);
        let head = head.map(str::to_owned).collect();
        aligned([head].into_iter().chain(columns.iter().map(line)), "  ", 2, 2..usize::MAX)
    }

    pub fn json(&self) -> String {
        let object = |(mutant, ending): &(Mutant, Ending)| {
            json!({
                "input": self.inputs[mutant.input],
                "column": mutant.column,
                "kind": mutant.kind.name(),
                "fault": mutant.fault,
                "rule": mutant.rule,
                "changes": mutant.changes,
                "scenario": mutant.scenario,
                "verdict": if is_caught(ending) { "caught" } else { "missed" },
                "hung": matches!(ending, Ending::Hung(_)),
            })
        };
        let (caught, mutants) = (self.caught(), self.mutants.iter().map(object).collect::<Vec<_>>());
        format!("{:#}\n", json!({ "caught": caught, "missed": mutants.len() - caught, "mutants": mutants }))
    }
}
