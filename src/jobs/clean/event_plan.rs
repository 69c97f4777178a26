//! A preparation in the terms of a run: a plan whose actions are what its steps can do, and events for a row's notes.

use std::collections::BTreeSet;

use crate::compiler::plan::{Action, Edit, Effect, Plan};
use crate::compiler::program::recipe::{Preparation, Repair, Step, StepKind};
use crate::compiler::program::{Constant, Rule};
use crate::data::table::{Column, Location, NULL, Type};
use crate::engine::Batch;
use crate::engine::pollute::{Diff, Piece, Shape, Touched, Tuple};
use crate::engine::repair::{Note, Operation, Row, RowStatus};
use crate::pipeline::sink::SKIPPED;
use crate::runtime::Event;

pub struct EventPlan {
    /// It has no code. Its rules are the steps, and after them [`SKIPPED`].
    pub plan: Plan,
    /// Each step's first action. One that changes cells has an action for each of its columns, in their order.
    /// An `upsample` has one for the time, and then one for each column that it empties.
    first_actions: Vec<usize>,
    /// For each step, whether it is a `fill`.
    fills: Vec<bool>,
    skip: Option<usize>,
}

/// The `error` of a step's records, and the effects that they tell of.
fn effects_of(step: &Step, plan: &Plan) -> (&'static str, Vec<Effect>) {
    let edit = |column| Effect::Edit { column, edit: Edit::Value };
    match &step.kind {
        StepKind::Upsample(upsample) => {
            let stays = |column: &usize| {
                let is_around = plan.columns[*column].location == Location::Message;
                plan.key.contains(column) || plan.columns[*column].is_partition || is_around
            };
            let others = (0..plan.columns.len()).filter(|column| *column != upsample.time && !stays(column));
            // No event has the last effect. It tells the writers that the output has other rows than the input.
            ("add", [upsample.time].into_iter().chain(others).map(edit).chain([Effect::Duplicate]).collect())
        }
        StepKind::Reorder { .. } => ("move", vec![Effect::Hold]),
        StepKind::Detect { repair: None, .. } => ("", Vec::new()),
        StepKind::Detect { repair: Some(repair), columns, .. } | StepKind::Fill { repair, columns }
            if *repair != Repair::Drop =>
        {
            let mut columns = columns.clone();
            columns.sort_unstable();
            (repair.name(), columns.into_iter().map(edit).collect())
        }
        _ => ("drop", vec![Effect::Drop]),
    }
}

impl EventPlan {
    /// `loading` is the loader's plan, and `columns` are the reader's.
    pub fn new(preparation: &Preparation, loading: &Plan, columns: &[Column], skips_bad_rows: bool) -> Self {
        let mut plan = Plan {
            columns: columns.to_vec(),
            inputs: loading.inputs.clone(),
            value_input: loading.value_input.clone(),
            lanes: vec![String::new()],
            key: loading.key.clone(),
            id: loading.id,
            logs_keys: loading.logs_keys,
            ..Plan::default()
        };
        let mut add = |name: &str, (error, effects): (_, Vec<Effect>)| {
            let (first, subject) = (plan.actions.len(), plan.rules.len());
            plan.rules.push(Rule { name: name.to_owned(), error });
            plan.actions.extend(effects.into_iter().map(|effect| Action { effect, subject, lane: 0 }));
            first
        };
        let mut first_actions: Vec<_> =
            preparation.steps.iter().map(|step| add(&step.name, effects_of(step, loading))).collect();
        let skip = skips_bad_rows.then(|| add(SKIPPED, ("drop", vec![Effect::Drop])));
        first_actions.push(skip.unwrap_or(plan.actions.len()));
        // The other columns are converted as `pol run` would, which loses no stray word.
        let given_values: BTreeSet<_> = (preparation.steps.iter())
            .flat_map(|step| match &step.kind {
                StepKind::Upsample(upsample) => vec![upsample.time],
                _ => effects_of(step, loading).1.into_iter().filter_map(Effect::column).collect(),
            })
            .collect();
        for column in plan.edited() {
            if given_values.contains(&column) {
                plan.columns[column] = loading.columns[column].clone();
            } else {
                plan.emptied.push(column);
            }
        }
        for step in &preparation.steps {
            let StepKind::Fill { repair: Repair::Set(values), columns } = &step.kind else { continue };
            for (&index, value) in columns.iter().zip(values) {
                let column = &mut plan.columns[index];
                if *value == Constant::Word(column.ty.null()) {
                    column.write_nulls_empty();
                }
            }
        }
        let fills = preparation.steps.iter().map(|step| matches!(step.kind, StepKind::Fill { .. })).collect();
        Self { plan, first_actions, fills, skip }
    }

    /// Whether the row is one of the output.
    pub fn keeps(&self, row: &Row) -> bool {
        matches!(row.status, RowStatus::Kept | RowStatus::Tombstone)
            || (row.status == RowStatus::Malformed && self.skip.is_none())
    }

    /// Adds the events of a row to the batch that it came in.
    #[inline]
    pub fn enter(&self, row: &Row, batch: &mut Batch) -> Tuple {
        let (at, first) = ((row.position - batch.positions[0]) as u32, batch.events.len() as u32);
        let event = |action: usize, [value, extra]: [_; 2]| Event { row: at, action: action as u32, value, extra };
        for &Note { step, operation } in &row.notes {
            match operation {
                Operation::Changed { column, to } => {
                    let (ty, spelling) = (self.plan.columns[column].ty, row.spelling(to));
                    let words = match ty {
                        _ if self.fills[step] && ty.is_null(to.word) => [to.word, Event::PLAIN_NULL],
                        Type::Text if to.word != NULL => [batch.texts.add_bytes(spelling), NULL],
                        _ if spelling.is_empty() => [to.word, NULL],
                        _ => [to.word, batch.texts.add_bytes(spelling)],
                    };
                    batch.events.push(event(self.edit(step, column), words));
                }
                Operation::Added => {
                    let first = self.first_actions[step];
                    batch.events.push(event(first, [row.time, NULL]));
                    for action in first + 1..self.first_actions[step + 1] {
                        let Effect::Edit { column, .. } = self.plan.actions[action].effect else { continue };
                        batch.events.push(event(action, [self.plan.columns[column].ty.null(), Event::PLAIN_NULL]));
                    }
                }
                Operation::Dropped | Operation::Moved => batch.events.push(event(self.first_actions[step], [0, 0])),
                Operation::Sorted { .. } | Operation::Flagged(_) | Operation::Scored(_) => {}
                Operation::Unmended | Operation::Late | Operation::Unjudged => {}
                Operation::TooManyAdded | Operation::StepTooFine => {}
            }
        }
        batch.events.extend(self.skip.filter(|_| row.status == RowStatus::Malformed).map(|skip| event(skip, [0, 0])));
        Tuple::whole(at, first..batch.events.len() as u32)
    }

    /// An added row has been written as a change of its key's next one. Its records must not tell of that row's cells.
    pub fn settle_added(&self, row: &Row, diff: &mut Diff) {
        let step = row.notes[0].step;
        let (first, end) = (self.first_actions[step] as u32, self.first_actions[step + 1] as u32);
        diff.entries.retain(|entry| !(first + 1..end).contains(&entry.action));
        diff.entries.iter_mut().filter(|entry| entry.action == first).for_each(|entry| entry.before = Piece::default());
        // From here on only the mask reads the cells, and in it all of them are new.
        let (text, shape) = (Piece::default(), Shape::Value);
        let new = |column| Touched { column, shape, value: NULL, text, clean_text: text, renamed: None };
        diff.cells = (0..self.plan.columns.len()).map(new).collect();
    }

    fn edit(&self, step: usize, wanted: usize) -> usize {
        let (first, end) = (self.first_actions[step], self.first_actions[step + 1]);
        let is_before = |action: &Action| matches!(action.effect, Effect::Edit { column, .. } if column < wanted);
        first + self.plan.actions[first..end].partition_point(is_before)
    }
}
