//! How many rows of the sample each written rule changes.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::analysis::OWN;
use super::names::{each_statement, statements_of};
use crate::compiler::diagnostic::Span;
use crate::compiler::plan::{Effect, Plan};
use crate::compiler::program::Program;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::StatementKind;
use crate::engine::Batch;
use crate::engine::pollute::{Adapt, CleanCells, Differ, Tuple};
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::Outlet;
use crate::jobs::pollute::{self, Inspector};
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Job, OnBadRow, Source};

/// The run is repeated after every edit, so it goes no further.
const MOST_ROWS: u64 = 1_000_000;

pub struct Hits {
    pub rows: u64,
    /// Whether the sample has more rows than were counted.
    pub is_partial: bool,
    pub seed: u64,
    /// In the order of the text.
    pub rules: Vec<WrittenRule>,
}

/// In a def it stands for a rule in each call, and as the call of a def for all the rules in that.
pub struct WrittenRule {
    pub span: Span,
    pub rows: u64,
    /// The last row that it was counted for.
    last: u64,
}

/// Runs the scenario as `pol run --on-bad-row pass` would. Nothing if that fails, or once `is_given_up`.
pub fn count(scenario: &Parsed, sample: Origin, is_given_up: &AtomicBool) -> Option<Hits> {
    let job = Job { threads: 1, on_bad_row: OnBadRow::Pass, ..Job::on(vec![sample]) };
    let outlets = Outlets::of(Outlet::new("the output", Box::new(std::io::sink())).ok()?);
    let source = Source::open(scenario, &job).ok()?;
    let compiled = pollute::compile(&source, &outlets, false, &()).ok()?;
    let (rules, written) = written_rules(scenario, &compiled.program);
    let hits = Hits { rows: 0, is_partial: false, seed: source.seed(), rules };
    let mut counter =
        Counter { plan: &compiled.machine.plan, written, hits, input: source.handle.clone(), is_given_up };
    let ran = pollute::execute(source, &compiled, outlets, Some(&mut counter), &());
    (ran.is_ok() || counter.hits.is_partial).then_some(counter.hits)
}

/// Also gives, for each rule of the program, the written ones that it counts for.
fn written_rules(scenario: &Parsed, program: &Program) -> (Vec<WrittenRule>, Vec<Vec<usize>>) {
    let mut spans = HashSet::new();
    for statement in scenario.modules.main().items.iter().flat_map(|item| statements_of(&item.value)) {
        each_statement(statement, &mut |inner| {
            spans.extend(matches!(inner.kind, StatementKind::Rule(_)).then_some(inner.span));
        });
    }
    let mut within = BTreeMap::<Span, Vec<usize>>::new();
    for (name, span) in program.written_at.iter().filter(|(_, span)| span.file == OWN && spans.contains(span)) {
        within.entry(*span).or_default().extend(program.rules_within[name].clone());
    }
    let mut written = vec![Vec::new(); program.rules.len()];
    for (index, rules) in within.values().enumerate() {
        rules.iter().for_each(|&rule| written[rule].push(index));
    }
    (within.into_keys().map(|span| WrittenRule { span, rows: 0, last: 0 }).collect(), written)
}

struct Counter<'a> {
    plan: &'a Plan,
    written: Vec<Vec<usize>>,
    hits: Hits,
    input: InputHandle,
    is_given_up: &'a AtomicBool,
}

impl Inspector for Counter<'_> {
    fn add(&mut self, cells: &dyn CleanCells, batch: &Batch, adapt: Option<Adapt<'_>>) {
        let Self { plan, written, hits, .. } = self;
        let mut differ = Differ::new(plan, adapt);
        let rows = (batch.rows() as u64).min(MOST_ROWS - hits.rows);
        hits.is_partial |= rows < batch.rows() as u64;
        for whole in Tuple::of_rows(batch, 0..rows as u32, 0..batch.events.len() as u32) {
            hits.rows += 1;
            if whole.shared.is_empty() || batch.bad.binary_search_by_key(&whole.row, |bad| bad.row).is_ok() {
                continue;
            }
            for tuple in whole.in_each_lane(plan, batch) {
                differ.settle(cells, batch, &tuple);
                let logged = differ.diff.entries.iter().map(|entry| entry.action);
                let is_dropped = logged.clone().any(|action| plan.actions[action as usize].effect == Effect::Drop);
                let copying = tuple.copies(plan, batch).into_iter().filter(|_| !is_dropped).map(|(action, _)| action);
                for &index in logged.chain(copying).flat_map(|action| &written[plan.actions[action as usize].subject]) {
                    let rule = &mut hits.rules[index];
                    rule.rows += u64::from(std::mem::replace(&mut rule.last, hits.rows) != hits.rows);
                }
            }
        }
        if self.hits.is_partial || self.is_given_up.load(Relaxed) {
            self.input.close();
        }
    }
}
