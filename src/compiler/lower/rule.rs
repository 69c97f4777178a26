//! What a rule does once it fires. The conventions that all errors share are here, so that no built-in repeats them.

use super::{Args, Cell, Change, Kind, Lower};
use crate::compiler::ir::Val;
use crate::compiler::program::{Call, Part, Pick, Statement, Traits};
use crate::data::table::{NULL, Type};
use crate::runtime::random::SplitMix;

impl<'a> Lower<'a> {
    pub(super) fn tuple_rule(&mut self, rule: usize, call: &'a Call) {
        let Kind::Tuple(lower) = (self.catalogue)(&call.builtin) else {
            unreachable!("the checker sorts errors by their kind")
        };
        self.with_args(call, |b, args| lower(b, args, rule));
    }

    /// Steps that run unless one of the call's arguments is null.
    fn with_args(&mut self, call: &'a Call, write: impl FnOnce(&mut Self, &Args<'a>)) {
        let (args, null) = self.args(call);
        let present = self.not(null);
        self.when(present, |b| write(b, &args));
    }

    pub(super) fn joint_rule(&mut self, rule: usize, call: &'a Call, columns: &[usize], pick: Option<&'a Pick>) {
        let Kind::Joint(_, lower) = (self.catalogue)(&call.builtin) else {
            unreachable!("the checker sorts errors by their kind")
        };
        let picked = self.picked(pick, columns.iter().copied());
        let cells: Vec<_> =
            columns.iter().map(|&column| Cell { column, value: self.value(column) }).zip(picked).collect();
        self.with_args(call, |b, args| {
            for (&column, change) in columns.iter().zip(lower(b, args, &cells)) {
                b.write(rule, column, change, change.value);
            }
        });
    }

    /// Each column is written before the next is looked at, but guards and arguments see the cells as they were found.
    pub(super) fn cell_rule(&mut self, rule: usize, parts: &'a [Part<Call>], pick: Option<&'a Pick>) {
        for (part, picked) in parts.iter().zip(self.picked(pick, parts.iter().map(|part| part.column))) {
            let found = [self.value(part.column), self.spelling(part.column)];
            self.cells.found.insert(part.column, found);
            let cell = Cell { column: part.column, value: found[0] };
            let change = |b: &mut Self| b.change_cell(rule, &part.effect, cell, picked);
            if part.guard.is_none() {
                change(self);
                continue;
            }
            // The rule as a whole has no guard, and so no run that its columns' guards could see.
            let whole = self.firings.pop();
            let guarded = |b: &mut Self| {
                let gate = b.gate(part.guard.as_ref());
                let fire = |b: &mut Self| {
                    b.note_firing();
                    change(b);
                };
                b.guarded(gate, true, fire, |_| {});
            };
            // Most items that `[*]` reaches are not there, and must neither fire nor start episodes.
            let is_item = self.program.columns[part.column].location.within().is_some();
            if is_item && !part.effect.builtin.traits.intersects(Traits::ON_NULL_CELL) {
                let is_there = self.is_present(cell.value);
                self.when(is_there, guarded);
            } else {
                guarded(self);
            }
            self.firings.extend(whole);
        }
        self.cells.found.clear();
    }

    fn change_cell(&mut self, rule: usize, call: &'a Call, mut cell: Cell, picked: Val) {
        let traits = call.builtin.traits;
        if traits.intersects(Traits::RESPELLS) && !self.plan.respelled.contains(&cell.column) {
            self.plan.respelled.push(cell.column);
        }
        let mut acts = picked;
        if !traits.intersects(Traits::ON_NULL_CELL) {
            let present = self.is_present(cell.value);
            (acts, cell.value) = (self.both(picked, present), cell.value.present());
        }
        self.when(acts, |b| {
            b.with_args(call, |b, args| {
                let change = match (b.catalogue)(&call.builtin) {
                    Kind::Value(_, lower) => Change::to(lower(b, args, cell)),
                    Kind::Cell(_, lower) => lower(b, args, cell),
                    _ => unreachable!("the checker sorts errors by their kind"),
                };
                let value = b.resolved(call, cell, change.value);
                let resolved = Change { value, ..change };
                // An error that takes a null does not compute on the cell.
                let exact =
                    if traits.intersects(Traits::ON_NULL_CELL) { resolved } else { b.with_all_digits(cell, resolved) };
                b.write(rule, cell.column, exact, change.value);
            });
        });
    }

    pub(super) fn calls(&mut self, parts: &'a [Part<Vec<Statement>>], pick: Option<&'a Pick>) {
        let picked = self.picked(pick, parts.iter().map(|part| part.column));
        let gates: Vec<_> = parts.iter().map(|part| self.gate(part.guard.as_ref())).collect();
        for ((part, gate), picked) in parts.iter().zip(gates).zip(picked) {
            let fire = |b: &mut Self| {
                if part.guard.is_some() {
                    b.note_firing();
                }
                b.when(picked, |b| b.statements(&part.effect));
            };
            self.guarded(gate, false, fire, |_| {});
        }
    }

    /// For each column, whether `any … of` picks it on this tuple. It picks no item that is null or is not there.
    fn picked(&mut self, pick: Option<&'a Pick>, columns: impl ExactSizeIterator<Item = usize>) -> Vec<Val> {
        let count = columns.len();
        let Some(pick) = pick else { return vec![Val::TRUE; count] };
        let least = self.expr(&pick.least);
        let most = pick.most.as_ref().map_or(least, |most| self.expr(most));
        let (mut words, mut items) = (vec![self.draw(&pick.site), least, most], Vec::new());
        for (place, column) in columns.enumerate() {
            if self.program.columns[column].location.within().is_some() {
                // An earlier `set` gives a value even to an item that is not there.
                let [clean, now] = [self.clean(column), self.value(column)].map(|value| self.is_present(value));
                words.push(self.both(clean, now));
                items.push(place);
            }
        }
        let picked = self.native_many("any", &vec![Type::Bool; count], &words, move |_, words, picked| {
            let absent = || items.iter().zip(&words[3..]).filter(|(_, is_present)| **is_present == 0);
            let choices = count - absent().count();
            picked.resize(choices, 0);
            if !words[1..3].contains(&NULL) {
                let least = words[1].clamp(0, choices as i64) as usize;
                let most = words[2].clamp(least as i64, choices as i64) as usize;
                let mut rng = SplitMix::new(words[0]);
                picked[..least + rng.below(most - least + 1)].fill(1);
                rng.shuffle(picked);
            }
            absent().for_each(|(&place, _)| picked.insert(place, 0));
        });
        picked.into_iter().map(Val::present).collect()
    }
}
