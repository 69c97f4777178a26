//! `require`: drops the rows on which a condition is false. The engine runs it, on the cells as they are by then.

use super::{Input, Operation, Row};
use crate::compiler::plan::Form;
use crate::data::table::{NULL, Type};
use crate::engine::{Batch, Machine, State};

pub fn run(step: usize, machine: &Machine, state: &mut State, input: Input, done: &mut Vec<Row>) {
    let Input::Rows(mut rows) = input else { return };
    let (mut kept, mut batch) = (Vec::from_iter(rows.iter_mut().filter(|row| row.is_kept())), Batch::default());
    kept.chunks_mut(2048).for_each(|some| judge(step, machine, state, &mut batch, some));
    done.append(&mut rows);
}

fn judge(step: usize, machine: &Machine, state: &mut State, batch: &mut Batch, rows: &mut [&mut Row]) {
    let plan = &machine.plan;
    batch.begin(plan, rows[0].position, rows.len());
    batch.positions.iter_mut().zip(&*rows).for_each(|(position, row)| *position = row.position);
    for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
        let ty = plan.columns[input.column].ty;
        for (word, row) in words.iter_mut().zip(&*rows) {
            let cell = row.cell(input.column);
            *word = match input.form {
                Form::Unused => NULL,
                Form::Spelling if row.spelling(cell).is_empty() => NULL,
                Form::Value | Form::ValueOrNull if ty != Type::Text || cell.word == NULL => cell.word,
                _ => batch.texts.add_bytes(row.spelling(cell)),
            };
        }
    }
    // Only a text beyond the limit stops this plan.
    if let Err(stop) = machine.run(batch, state) {
        rows[stop.row..].iter_mut().for_each(|row| row.note(step, Operation::Unjudged));
    }
    for event in batch.events.iter().filter(|event| event.value == 0) {
        rows[event.row as usize].note(step, Operation::Flagged(None));
        rows[event.row as usize].discard(step);
    }
}
