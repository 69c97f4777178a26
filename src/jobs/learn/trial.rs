//! Runs the learned rules, and measures what they do in the same way as the real faults.

use std::path::Path;

use hashbrown::HashMap;

use super::finding::{Cases, Scope, Stage};
use super::fit::{Rule, Sharing};
use super::input::{Layout, Sample, Side};
use super::literal::INTENSITY;
use super::mask::Mask;
use super::page;
use super::stats::{quantile, sorted};
use crate::compiler::diagnostic::FileId;
use crate::compiler::plan::{Effect, Options};
use crate::compiler::scenario::Parsed;
use crate::data::table::{Type, Word, float};
use crate::data::time::SECOND;
use crate::engine::{Batch, State};
use crate::io::format::Demand;
use crate::pipeline::{Failure, Job, OnBadRow, RowError, Source};

pub const SEEDS: u64 = 5;
const SHARES: [(f64, &str); 5] = [(0.01, "1%"), (0.25, "25%"), (0.5, "median"), (0.75, "75%"), (0.99, "99%")];

/// One rule's figures.
pub struct Comparison {
    pub name: String,
    pub evidence: String,
    pub figures: Vec<Figure>,
}

pub struct Figure {
    pub title: &'static str,
    pub unit: Unit,
    /// A label, the real value and the generated one, which is NaN if the runs had none.
    pub rows: Vec<(String, f64, f64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Share,
    Number,
    Seconds,
}

/// What one rule did in all runs.
#[derive(Default)]
struct Generated {
    cases: Vec<Cases>,
    amounts: Vec<f64>,
}

/// `sample` has the rows of `side` that the layout is of. `grid` is the layout of lost rows, if they have their own.
pub fn compare(
    rules: &[Rule],
    side: &Side<'_>,
    sample: &Sample,
    layouts: [&Layout; 2],
    is_clean: bool,
) -> Result<Vec<Comparison>, Failure> {
    let mut text = format!("{}\nparam ${INTENSITY} = 1.0\n", side.declared.modules.sources.get(FileId(0)).text);
    // The real gaps would keep the rules from the very rows on which they are likeliest.
    for cells in sample.cells.iter().filter(|cells| !is_clean && !cells.is_declared) {
        text += &format!("set({}) on {} when @value is null\n", page::placeholder(cells.column.ty), cells.source());
    }
    text.extend(rules.iter().map(|rule| page::statement(rule, &sample.cells) + "\n"));
    let scenario = Parsed::new(Path::new("the learned scenario"), &text);
    let job = Job { on_bad_row: OnBadRow::Pass, ..side.job.clone() };
    let mut generated: Vec<Generated> = rules.iter().map(|_| Generated::default()).collect();
    for seed in 0..if rules.is_empty() { 0 } else { SEEDS } {
        run(Source::open(&scenario, &job)?, seed, rules, sample, &mut generated)?;
    }
    let shown = rules.iter().zip(generated).filter(|(rule, _)| !matches!(rule.scope, Scope::OtherKeys(_)));
    let comparison = |(rule, generated): (&Rule, Generated)| {
        let own = layouts[usize::from(rule.stage == Stage::Drop)];
        let is_time = rule.columns.first().is_none_or(|&at| sample.cells[at].column.ty == Type::Time);
        let figures = figures(rule, &generated, [own, layouts[0]], is_time);
        Comparison { name: rule.name.clone(), evidence: rule.evidence.clone(), figures }
    };
    Ok(shown.map(comparison).collect())
}

fn run(
    mut source: Source<'_>,
    seed: u64,
    rules: &[Rule],
    sample: &Sample,
    all: &mut [Generated],
) -> Result<(), Failure> {
    let machine = source.compile(source.kind, Options { seed, ..Options::default() }, &())?.machine;
    let plan = &machine.plan;
    // For each action, its rule and column. A rule that is a block counts by its last statement.
    let subjects: Vec<Option<(usize, Option<usize>)>> = (plan.actions.iter())
        .map(|action| {
            let [_, name, error, column] = plan.labels(action)?;
            let is_own = |rule: &Rule| name.split('.').next() == Some(&rule.name) && rule.error.starts_with(error);
            Some((rules.iter().position(is_own)?, sample.column(column)))
        })
        .collect();
    let rows: HashMap<Word, usize> = sample.positions.iter().copied().zip(0..).collect();
    let (mut hits, mut unseen) = (HashMap::<(usize, Option<usize>), Mask>::new(), Mask::none(sample.len()));
    source.reader.prepare(plan, Demand::UsedColumns, 1);
    let (mut chunk, mut batch, mut state) = (source.new_chunk(), Batch::default(), State::default());
    while let Some(first) = source.read(&mut *chunk)? {
        batch.begin(plan, first, chunk.rows());
        chunk.decode(plan, &mut batch);
        batch.settle(plan);
        machine.run(&mut batch, &mut state).map_err(|stop| RowError::Stop(stop).into_fault(&*chunk, plan))?;
        let row_of = |at: u32| rows.get(&(first + Word::from(at))).copied();
        batch.bad.iter().filter_map(|bad| row_of(bad.row)).for_each(|row| unseen.add(row));
        for event in &batch.events {
            let Some(((rule, column), row)) = subjects[event.action as usize].zip(row_of(event.row)) else { continue };
            hits.entry((rule, column)).or_insert_with(|| Mask::none(sample.len())).add(row);
            let amount = match (plan.actions[event.action as usize].effect, column.map(|at| &sample.cells[at])) {
                (Effect::Duplicate, _) => event.extra as f64,
                (_, Some(cells)) if cells.column.ty == Type::Float => float(event.value) - cells.values[row],
                (_, Some(cells)) => event.value as f64 - cells.values[row],
                (_, None) => event.value as f64,
            };
            all[rule].amounts.extend((!rules[rule].amounts.is_empty()).then_some(amount));
        }
    }

    // What an earlier rule has emptied, edited or dropped is beyond the later ones.
    let mut taken = HashMap::<Option<usize>, Mask>::new();
    for (at, rule) in rules.iter().enumerate() {
        let columns: Vec<Option<usize>> =
            if rule.columns.is_empty() { vec![None] } else { rule.columns.iter().copied().map(Some).collect() };
        let deciding = if rule.sharing == Sharing::Each { rule.cases.len() } else { 1 };
        for (index, column) in columns.into_iter().enumerate() {
            let hit = hits.remove(&(at, column)).unwrap_or_else(|| Mask::none(sample.len()));
            let taken = taken.entry(column).or_insert_with(|| unseen.clone());
            if index < deciding {
                let own = Some(&rule.cases[index].hidden).filter(|hidden| hidden.len() == sample.len());
                all[at].cases.push(Cases::new(hit.clone(), own.map_or_else(|| taken.clone(), |own| own | &*taken)));
            }
            if (Stage::FirstEdit..=Stage::Drop).contains(&rule.stage) || rule.error.starts_with("raw") {
                *taken |= &hit;
            }
        }
    }
    Ok(())
}

fn figures(rule: &Rule, generated: &Generated, layouts: [&Layout; 2], is_time: bool) -> Vec<Figure> {
    let sides = [&rule.cases, &generated.cases];
    let row = |label: &str, [real, generated]: [f64; 2]| (label.to_owned(), real, generated);
    let share = |rows: Option<&Mask>| {
        sides.map(|all| {
            let within = |mask: &Mask| rows.map_or(mask.count(), |rows| rows.count_common(mask));
            let sum = |count: &dyn Fn(&Cases) -> usize| all.iter().map(count).sum::<usize>() as f64;
            sum(&|cases| within(&cases.hit)) / sum(&|cases| within(&!&cases.hidden))
        })
    };
    let classes = rule.classes.iter().filter(|_| layouts[0].len() == layouts[1].len());
    let shares =
        [row("all", share(None))].into_iter().chain(classes.map(|(label, rows)| row(label, share(Some(rows)))));
    let mut figures = vec![Figure { title: "Share that is hit", unit: Unit::Share, rows: shares.collect() }];

    if rule.episode.is_some() {
        let lengths = [0, 1].map(|side| {
            sides[side]
                .iter()
                .flat_map(|cases| cases.episodes(&layouts[side].firsts))
                .map(|it| it.length)
                .collect::<Vec<_>>()
        });
        let bin = |length: usize| length.next_power_of_two().ilog2().div_ceil(2);
        let mut bins: Vec<u32> = lengths.iter().flatten().map(|&length| bin(length)).collect();
        bins.sort_unstable();
        bins.dedup();
        let in_bin = |at: u32| {
            let label = if at == 0 {
                "1 row".to_owned()
            } else {
                format!("{} to {}", 4_usize.pow(at - 1) + 1, 4_usize.pow(at))
            };
            let share = |all: &Vec<usize>| {
                all.iter().filter(|&&it| bin(it) == at).sum::<usize>() as f64 / all.iter().sum::<usize>() as f64
            };
            row(&label, lengths.each_ref().map(share))
        };
        figures.push(Figure {
            title: "Hits by the length of their episode",
            unit: Unit::Share,
            rows: bins.into_iter().map(in_bin).collect(),
        });
    }
    if !rule.amounts.is_empty() {
        let (unit, divisor) = if is_time { (Unit::Seconds, SECOND as f64) } else { (Unit::Number, 1.0) };
        let sizes =
            [&rule.amounts, &generated.amounts].map(|all| sorted(all.iter().map(|amount| amount.abs() / divisor)));
        let rows = SHARES.iter().map(|&(share, label)| row(label, sizes.each_ref().map(|all| quantile(all, share))));
        let title = if rule.columns.is_empty() { "Quantiles of the delay" } else { "Quantiles of the size" };
        figures.push(Figure { title, unit, rows: rows.collect() });
    }
    figures
}
