//! The way of a row through the statements, the split and its streams.

use super::Lower;
use super::scope::Local;
use crate::compiler::ir::{Builder, Val};
use crate::compiler::plan::{Effect, Part};
use crate::compiler::program::{Expr, Statement, StatementKind, Stream, StreamInput};
use crate::data::table::Type;

impl<'a> Lower<'a> {
    pub fn row(&mut self) {
        let program = self.program;
        Builder::tuple(self, |b| {
            b.top_level(&program.before_split, false);
            if program.streams.iter().any(|stream| b.runs_stream(stream)) {
                b.split();
            } else {
                b.top_level(&program.after_split, false);
                b.finish_tuple();
            }
        });
    }

    pub fn conditions(&mut self) {
        let program = self.program;
        Builder::tuple(self, |b| {
            (0..program.columns.len()).for_each(|column| _ = b.input(column));
            b.time();
            for (index, statement) in program.before_split.iter().enumerate() {
                let Some(guard) = &statement.guard else { continue };
                b.place.statement = &statement.name;
                b.probe_condition(index, &guard.condition);
            }
        });
    }

    /// Reports the verdict wherever it is not null.
    pub fn probe_condition(&mut self, index: usize, condition: &'a Expr) {
        self.place.top_depth = self.depth();
        Builder::section(self, |b| {
            let verdict = b.expr(condition);
            let is_known = b.is_present(verdict);
            b.when(is_known, |b| b.report(Effect::Probe, index, [verdict, Val::ZERO]));
        });
    }

    fn is_chosen(&self, name: &str) -> bool {
        self.options.only.as_ref().is_none_or(|only| only.iter().any(|chosen| chosen == name))
    }

    fn runs_stream(&self, stream: &Stream) -> bool {
        self.is_chosen(&stream.name) || stream.body.iter().any(|statement| self.is_chosen(&statement.name))
    }

    fn top_level(&mut self, statements: &'a [Statement], all_chosen: bool) {
        for statement in statements {
            if all_chosen || self.is_chosen(&statement.name) || matches!(statement.kind, StatementKind::Let { .. }) {
                self.place.top_depth = self.depth();
                Builder::section(self, |b| b.statement(statement));
            }
        }
    }

    fn split(&mut self) {
        let streams = &self.program.streams;
        let mut untaken = Val::TRUE;
        let mut takers = Vec::new();
        for stream in streams {
            self.place.statement = &stream.name;
            let takes = match &stream.takes {
                StreamInput::All => Some(Val::TRUE),
                StreamInput::When(condition) => Some(self.holds(condition)),
                StreamInput::Otherwise => None,
            };
            let declines = self.not(takes.unwrap_or(Val::FALSE));
            untaken = self.both(untaken, declines);
            takers.push(takes);
        }
        for (index, (stream, takes)) in streams.iter().zip(&takers).enumerate() {
            self.lane(index + 1, takes.unwrap_or(untaken), Some(stream));
        }
        if streams.iter().all(|stream| matches!(stream.takes, StreamInput::When(_))) {
            self.lane(streams.len() + 1, untaken, None);
        }
    }

    /// Each lane has its own copy of the statements after the split, and so its own draws and state.
    fn lane(&mut self, lane: usize, takes: Val, stream: Option<&'a Stream>) {
        let (outer_place, outer_cells) = (self.place.clone(), self.cells.written.clone());
        self.when(takes, |b| {
            (b.place.lane, b.place.lane_depth) = (lane, b.depth());
            b.report(Effect::Enter, lane, [Val::ZERO; 2]);
            Builder::tuple(b, |b| {
                if let Some(stream) = stream {
                    b.top_level(&stream.body, b.is_chosen(&stream.name));
                }
                b.top_level(&b.program.after_split, false);
                b.finish_tuple();
            });
        });
        (self.place, self.cells.written) = (outer_place, outer_cells);
    }

    fn finish_tuple(&mut self) {
        for &column in &self.program.latest {
            let (memo, value) = (self.latest_memo(column), self.value(column));
            self.remember(memo, value);
        }
        self.report_sort_key();
    }

    pub fn drop_tuple(&mut self, rule: usize) {
        self.report(Effect::Drop, rule, [Val::ZERO; 2]);
        self.report_sort_key();
        self.push(crate::compiler::ir::Step::Leave);
    }

    fn report_sort_key(&mut self) {
        if let Some(time) = self.program.time.as_ref().filter(|_| self.plan.sorts) {
            let key = self.polluted_time(time);
            self.report(Effect::SortKey, 0, [key, Val::ZERO]);
        }
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        let outer = std::mem::replace(&mut self.place.statement, &statement.name);
        let gate = self.gate(statement.guard.as_ref());
        let error = match statement.kind {
            StatementKind::Tuple { rule, .. }
            | StatementKind::Joint { rule, .. }
            | StatementKind::Cells { rule, .. } => Some(self.program.rules[rule].error),
            _ => None,
        };
        self.place.part = error.map_or(self.place.part, Part::Named);
        let fire = |b: &mut Self| {
            if !statement.guards_each_column() {
                b.note_firing();
            }
            match &statement.kind {
                StatementKind::Let { local, value: definition } => {
                    let (value, digits) = (b.expr(definition), b.digits_of(definition));
                    b.locals.insert(*local, Local { value, definition, digits, lane: b.place.lane });
                }
                StatementKind::Block { body, .. } => b.statements(body),
                StatementKind::Choice { site, branches } => b.choice(site, branches, gate.episode.map(|e| e.starts)),
                StatementKind::Tuple { rule, call } => b.tuple_rule(*rule, call),
                StatementKind::Joint { rule, call, columns, pick } => b.joint_rule(*rule, call, columns, pick.as_ref()),
                StatementKind::Cells { rule, parts, pick } => b.cell_rule(*rule, parts, pick.as_ref()),
                StatementKind::Calls { parts, pick } => b.calls(parts, pick.as_ref()),
            }
        };
        self.guarded(gate, error.is_some(), fire, |b| {
            if let StatementKind::Block { otherwise: Some(otherwise), .. } = &statement.kind {
                b.statement(otherwise);
            }
        });
        self.place.statement = outer;
    }

    /// `starts` tells whether the choice's own episode, if it has one, starts with this tuple.
    fn choice(&mut self, site: &str, branches: &'a [(Expr, Statement)], starts: Option<Val>) {
        let choose = |b: &mut Self| {
            let weights: Vec<Val> = branches.iter().map(|(weight, _)| b.expr(weight)).collect();
            b.weighted_choice(&weights, site)
        };
        let chosen = match starts {
            None => choose(self),
            Some(starts) => {
                let memo = self.as_part(Part::Choice, |b| b.memo(Type::Int));
                self.when(starts, |b| {
                    let chosen = choose(b);
                    b.remember(memo, chosen);
                });
                self.recall(memo)
            }
        };
        for ((_, branch), index) in branches.iter().zip(0..) {
            let taken = self.equal(chosen, Val::int(index));
            self.when(taken, |b| b.statement(branch));
        }
    }
}
