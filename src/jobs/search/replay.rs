//! What a scenario did in one run, as rules without chance or state that each name their row.
//!
//! A guard around the scenario's own rules would move their episodes and runs. These rules can be left out one by one,
//! and the others still do the same.

use std::collections::BTreeMap;

use crate::compiler::plan::{self, Edit, Effect};
use crate::compiler::program::{Statement, StatementKind, Traits};
use crate::compiler::syntax::{column_source, duration_source, text_source};
use crate::data::table::{NULL, Type, Word, float};
use crate::data::time::{SECOND, utc_text};
use crate::engine::Batch;
use crate::engine::pollute::{Adapt, CleanCells};
use crate::jobs::faults::{Row, condition};
use crate::jobs::pollute::Inspector;
use crate::pipeline::Compiled;
use crate::runtime::{Event, Texts};

#[derive(Clone, Debug)]
pub struct Change {
    pub row: Row,
    /// The episode that it is part of, if any: its statement and its first row.
    pub episode: Option<(usize, Word)>,
    /// Changes of one row and one cause stand or fall together.
    pub cause: (usize, Option<usize>),
    /// Which of the row's tuples after a split it changes; nothing for all.
    tuple: Option<usize>,
    action: usize,
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Plain(String),
    /// Its source up to its last argument, which is this duration.
    Timed(String, i64),
    /// A stream beyond the first took the row.
    Split,
}

/// What an action of the plan does, to which column, and as part of what.
struct Action {
    effect: Effect,
    subject: usize,
    column: Option<(String, Type)>,
    cause: (usize, Option<usize>),
    episodes: Vec<usize>,
}

pub struct Recorder {
    actions: Vec<Action>,
    pub changes: Vec<Change>,
}

impl Recorder {
    /// For a scenario whose statements are each in a block, as [`within`](crate::jobs::faults::Scenario::within) gives.
    pub fn new(Compiled { program, machine, .. }: &Compiled) -> Self {
        let in_streams = program.streams.iter().flat_map(|stream| &stream.body);
        let statements: Vec<_> = program.before_split.iter().chain(in_streams).chain(&program.after_split).collect();
        let is_drawn = |statement: &&Statement| matches!(&statement.kind, StatementKind::Let { value, .. } if value.traits.intersects(Traits::DRAWS));
        let are_tied = !program.watched.is_empty() || statements.iter().any(is_drawn);
        let plan = &machine.plan;
        let action = |(index, action): (usize, &plan::Action)| {
            let holds =
                |it: &&Statement| program.rules_within.get(&it.name).is_some_and(|it| it.contains(&action.subject));
            let (statement, column) = (statements.iter().position(holds).filter(|_| !are_tied), action.effect.column());
            Action {
                effect: action.effect,
                subject: action.subject,
                column: match action.effect {
                    Effect::Add { field } => Some((text_source(&plan.added[field].name), plan.added[field].ty)),
                    _ => column.map(|at| (column_source(&plan.columns[at].name), plan.columns[at].ty)),
                },
                cause: statement.map_or((0, None), |at| (at, column.filter(|_| draws_for_each_column(statements[at])))),
                episodes: (0..plan.episodes.len()).filter(|&at| plan.episode_actions[at].contains(&index)).collect(),
            }
        };
        Self { actions: plan.actions.iter().enumerate().map(action).collect(), changes: Vec::new() }
    }
}

/// Whether a change in one column tells nothing about the others.
fn draws_for_each_column(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Block { body, .. } => matches!(&body[..], [only] if draws_for_each_column(only)),
        StatementKind::Cells { parts, .. } if parts[0].effect.builtin.traits.intersects(Traits::DRAWS) => true,
        _ => statement.guards_each_column(),
    }
}

impl Inspector for Recorder {
    fn add(&mut self, _: &dyn CleanCells, batch: &Batch, _: Option<Adapt<'_>>) {
        for events in batch.events.chunk_by(|a, b| a.row == b.row) {
            let row = batch.positions[events[0].row as usize] as Row;
            let (mut tuple, mut open) = (None::<usize>, Vec::new());
            for event in events {
                let action = &self.actions[event.action as usize];
                let mut cause = action.cause;
                let rule = match action.effect {
                    Effect::Episode => {
                        open.push((action.subject, event.value));
                        None
                    }
                    Effect::Enter => {
                        tuple = Some(tuple.map_or(0, |before| before + 1));
                        cause = (usize::MAX, tuple);
                        (tuple > Some(0)).then_some(Rule::Split)
                    }
                    _ => rule(action, event, &batch.texts),
                };
                let episode = open.iter().find(|(episode, _)| action.episodes.contains(episode)).copied();
                let action = event.action as usize;
                self.changes.extend(rule.map(|rule| Change { row, episode, cause, tuple, action, rule }));
            }
        }
    }
}

fn rule(action: &Action, event: &Event, texts: &Texts) -> Option<Rule> {
    let plain = |source: &str| Some(Rule::Plain(source.to_owned()));
    match action.effect {
        Effect::Drop => plain("drop"),
        Effect::Hold => plain("hold"),
        Effect::CutLine => plain("cut_line"),
        Effect::Delay => Some(Rule::Timed("delay(".to_owned(), event.value)),
        Effect::Duplicate => match (event.value, event.extra) {
            (0, _) => None,
            (1, 0) => plain("duplicate"),
            (copies, 0) => plain(&format!("duplicate({copies})")),
            (1, after) => Some(Rule::Timed("duplicate(after: ".to_owned(), after)),
            (copies, after) => Some(Rule::Timed(format!("duplicate({copies}, after: "), after)),
        },
        Effect::Add { .. } => {
            let (name, ty) = action.column.as_ref()?;
            let value = if ty.is_null(event.value) { "null".to_owned() } else { literal(*ty, event.value, texts) };
            plain(&format!("add({name}, {value})"))
        }
        Effect::Edit { edit, .. } => {
            let (column, ty) = action.column.as_ref()?;
            let spelling = || text_source(&texts.string(event.extra));
            let error = match edit {
                Edit::Omit => "omit".to_owned(),
                Edit::Retype(ty) => format!("retype(\"{ty}\")"),
                Edit::Rename => format!("rename({})", spelling()),
                Edit::Value if event.extra == Event::PLAIN_NULL => "set(null)".to_owned(),
                Edit::Value if event.extra != NULL && event.extra & Texts::VERBATIM != 0 => {
                    format!("raw({})", spelling())
                }
                Edit::Value if ty.is_null(event.value) => "missing".to_owned(),
                Edit::Value => format!("set({})", literal(*ty, event.value, texts)),
            };
            plain(&format!("{error} on {column}"))
        }
        Effect::SortKey | Effect::Enter | Effect::Episode | Effect::Probe => None,
    }
}

fn literal(ty: Type, word: Word, texts: &Texts) -> String {
    match ty {
        Type::Float => format!("{:?}", float(word)),
        Type::Text => text_source(&texts.string(word)),
        Type::Time => utc_text(word).replace(".000000", ""),
        Type::Bool => (word != 0).to_string(),
        _ => word.to_string(),
    }
}

/// To the microsecond.
pub fn exact_duration(micros: i64) -> String {
    let units = [24 * 3600, 3600, 60].map(|seconds| seconds * SECOND);
    // It would round what is ten of a larger unit.
    let is_kept =
        units.iter().find(|&&unit| micros % unit == 0 || micros >= 10 * unit).is_some_and(|it| micros % it == 0);
    if is_kept {
        return duration_source(micros);
    }
    format!("{}.{:06}", micros / SECOND, micros % SECOND).trim_end_matches('0').trim_end_matches('.').to_owned() + "s"
}

/// The statements that make these changes, which are in the order of their rows.
pub fn statements(changes: &[Change]) -> String {
    let is_split = changes.iter().any(|change| change.rule == Rule::Split);
    let rules = |is_wanted: &dyn Fn(Option<usize>) -> bool| {
        let mut rows = BTreeMap::<_, Vec<Row>>::new();
        for change in changes.iter().filter(|change| is_wanted(change.tuple)) {
            rows.entry((change.action, &change.rule)).or_default().push(change.row);
        }
        let line = |((_, rule), rows): ((usize, &Rule), Vec<Row>)| match rule {
            Rule::Plain(source) => Some(format!("{source} when {}\n", condition(&rows, "@id"))),
            Rule::Timed(start, by) => {
                Some(format!("{start}{}) when {}\n", exact_duration(*by), condition(&rows, "@id")))
            }
            Rule::Split => None,
        };
        rows.into_iter().filter_map(line).collect::<String>()
    };
    if !is_split {
        return rules(&|tuple| tuple <= Some(0));
    }
    let mut text =
        format!("{}split {{\nstream original {{\n{}}}\n", rules(&|it| it.is_none()), rules(&|it| it == Some(0)));
    for copy in 1..=changes.iter().filter_map(|change| change.tuple).max().unwrap_or(0) {
        let taken = changes.iter().filter(|change| change.rule == Rule::Split && change.tuple == Some(copy));
        let rows: Vec<Row> = taken.map(|change| change.row).collect();
        if !rows.is_empty() {
            let (rows, rules) = (condition(&rows, "@id"), rules(&|tuple| tuple == Some(copy)));
            text += &format!("stream copy_{copy} when {rows} {{\n{rules}}}\n");
        }
    }
    text + "}\n"
}
