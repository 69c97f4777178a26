//! Reading and writing cells. A cell is its input until a rule writes it, and from there on a pair of variables.

use super::scope::Written;
use super::{Change, Lower};
use crate::compiler::ir::{Builder, Primitive, Source, Val, Variable};
use crate::compiler::plan::{Effect, Form, Input};
use crate::data::table::Type;
use crate::runtime::Texts;

impl Lower<'_> {
    pub fn clean(&mut self, column: usize) -> Val {
        let value = self.input(column);
        if self.is_local_event_time(column) { self.time() } else { value }
    }

    /// The value as the reader gives it.
    pub(super) fn input(&mut self, column: usize) -> Val {
        let inputs = &mut self.plan.inputs;
        let input = *self.plan.value_input[column].get_or_insert_with(|| {
            inputs.push(Input { column, form: Form::ValueOrNull });
            inputs.len() - 1
        });
        if !self.cells.lenient {
            inputs[input].form = Form::Value;
        }
        let ty = self.program.columns[column].ty;
        self.read(ty, Source::Input(input as u32))
    }

    pub(super) fn clean_spelling(&mut self, column: usize) -> Val {
        let input = self.spelling_input(column);
        self.read(Type::Text, Source::Input(input as u32))
    }

    fn spelling_input(&mut self, column: usize) -> usize {
        let inputs = &mut self.plan.inputs;
        *self.cells.spelling_inputs.entry(column).or_insert_with(|| {
            inputs.push(Input { column, form: Form::Spelling });
            inputs.len() - 1
        })
    }

    /// Has the reader fill in all that the engine needs to tell keys apart.
    pub fn read_key(&mut self) {
        let program = self.program;
        let read = |&column: &usize| {
            self.clean(column);
            let own = &program.columns[column];
            (own.ty != Type::Text && !own.fidelity.is_lossless).then(|| self.spelling_input(column))
        };
        self.plan.key_spellings = program.key.iter().map(read).collect();
    }

    pub fn value(&mut self, column: usize) -> Val {
        self.polluted(column, 0).unwrap_or_else(|| self.clean(column))
    }

    /// How the value is written, if it has a spelling of its own.
    pub fn spelling(&mut self, column: usize) -> Val {
        self.polluted(column, 1).unwrap_or_else(|| self.clean_spelling(column))
    }

    fn polluted(&mut self, column: usize, part: usize) -> Option<Val> {
        if self.is_ahead {
            return None;
        }
        if let Some(found) = self.cells.found.get(&column) {
            return Some(found[part]);
        }
        let variable = self.cells.written.get(&column)?.variables[part];
        Some(self.get(variable))
    }

    /// Writes steps that run as the tuple enters the enclosing statement at the top level of the file or stream.
    pub fn on_entering<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let found = std::mem::take(&mut self.cells.found);
        let result = Builder::hoist(self, self.place.top_depth, write);
        self.cells.found = found;
        result
    }

    /// A value in the column's type.
    pub fn stored(&mut self, column: usize, value: Val) -> Val {
        let column = &self.program.columns[column];
        match (value.ty, column.ty, column.decimals) {
            (Type::Float, Type::Int, _) => self.round_to_int(value),
            (Type::Float, Type::Float, Some(decimals)) => self.round(value, Val::int(decimals.into())),
            _ => self.convert(value, column.ty),
        }
    }

    pub fn add_field(&mut self, field: crate::data::table::Column, value: Val, rule: usize) {
        self.plan.added.push(field);
        self.report(Effect::Add { field: self.plan.added.len() - 1 }, rule, [value, Val::ZERO]);
    }

    /// Marks a spelling as one that is written even where the value has not changed.
    pub fn verbatim(&mut self, text: Val) -> Val {
        let marked = self.raw(Primitive::Or, text, Val::int(Texts::VERBATIM)).typed(Type::Text);
        self.propagate_null(&[text], marked)
    }

    /// `unrounded` is the change's value before it took the column's resolution.
    pub(super) fn write(&mut self, rule: usize, column: usize, change: Change, unrounded: Val) {
        if let edit @ crate::compiler::plan::Edit::Retype(_) = change.edit {
            return self.report(Effect::Edit { column, edit }, rule, [Val::null(change.value.ty), change.spelling]);
        }
        let variables = self.variables_of(column);
        self.when(change.applies, |b| {
            let unspelled = b.is_null(change.spelling);
            let value = if b.program.columns[column].decimals.is_some() {
                // A value that keeps its spelling keeps its decimals too.
                Builder::choose(b, unspelled, |b| b.stored(column, change.value), |b| b.widen(change.value))
            } else {
                b.stored(column, change.value)
            };
            let [old_value, old_spelling] = variables.map(|variable| b.get(variable));
            let same = b.raw(Primitive::Equal, value, old_value);
            let (present, untouched) = (b.is_present(value), b.both(same, unspelled));
            let untouched = b.both(untouched, present);
            if matches!(unrounded.ty, Type::Float | Type::Time) && value.operand != unrounded.operand {
                b.count_undone(untouched, unrounded, old_value);
            }
            let spelling =
                if change.edit == crate::compiler::plan::Edit::Value { change.spelling } else { Val::null(Type::Text) };
            let spelling = b.select(untouched, old_spelling, spelling);
            b.assign(variables[0], value);
            b.assign(variables[1], spelling);
            b.report(Effect::Edit { column, edit: change.edit }, rule, [value, change.spelling]);
        });
    }

    fn variables_of(&mut self, column: usize) -> [Variable; 2] {
        let lane = self.place.lane;
        if let Some(written) = self.cells.written.get(&column).filter(|written| written.lane == lane) {
            return written.variables;
        }
        let variables = self.on_entering(|b| [b.value(column), b.spelling(column)].map(|now| b.variable(now)));
        self.cells.written.insert(column, Written { variables, lane });
        variables
    }
}
