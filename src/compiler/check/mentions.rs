//! The columns that a scenario asks for, which a reader must know before the scenario can be checked.

use std::collections::HashSet;

use super::Modules;
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast::{
    self, ColumnName, Columns, Design, Episode, ExprKind, Item, Mode, StatementKind, StepKind, Takes,
};

#[derive(Default)]
pub struct Mentions {
    /// Each once, in the order of the text.
    pub names: Vec<String>,
    pub has_all: bool,
    seen: HashSet<String>,
    called: HashSet<Span>,
}

impl Modules {
    /// Those of the scenario's own file and of the defs that it calls. Its tests do not count.
    pub fn mentions(&self) -> Mentions {
        let (mut mentions, mut bodies) = (Mentions::default(), Vec::new());
        for item in &self.main().items {
            mentions.item(&item.value, &mut bodies);
        }
        // Defs may call each other to any depth, so this does not recurse.
        let mut next = 0;
        while let Some(&body) = bodies.get(next) {
            body.iter().for_each(|statement| mentions.statement(self, statement, &mut bodies));
            next += 1;
        }
        mentions
    }
}

type Bodies<'a> = Vec<&'a [ast::Statement]>;

impl Mentions {
    fn name(&mut self, name: &str) {
        if self.seen.insert(name.trim().to_owned()) {
            self.names.push(name.trim().to_owned());
        }
    }

    fn item<'a>(&mut self, item: &'a Item, bodies: &mut Bodies<'a>) {
        match item {
            Item::Schema(entries) => entries.iter().for_each(|entry| self.name(&entry.column.value)),
            Item::Time(time) => self.expr(time),
            Item::Key(names) => names.iter().for_each(|name| self.name(&name.value)),
            Item::Id(name) => self.name(&name.value),
            Item::Statement(statement) => bodies.push(std::slice::from_ref(statement)),
            Item::Split(streams) => {
                for stream in streams {
                    if let Takes::When(condition) = &stream.takes {
                        self.expr(condition);
                    }
                    bodies.push(&stream.body);
                }
            }
            Item::Prepare(block) => block.steps.iter().for_each(|step| self.step(&step.kind)),
            Item::Experiment(experiment) => {
                for entry in &experiment.design {
                    if let Design::Task(task) = &entry.value {
                        self.name(&task.target.value);
                        self.targets(task.features.as_ref());
                    }
                }
            }
            _ => {}
        }
    }

    fn step(&mut self, step: &StepKind) {
        match step {
            StepKind::Require(condition) => self.expr(condition),
            StepKind::Dedupe(targets) | StepKind::Detect { targets, .. } | StepKind::Fill { targets, .. } => {
                self.targets(targets.as_ref());
            }
            _ => {}
        }
    }

    fn statement<'a>(&mut self, modules: &'a Modules, statement: &'a ast::Statement, bodies: &mut Bodies<'a>) {
        match &statement.kind {
            StatementKind::Let { value, .. } => self.expr(value),
            StatementKind::Block { guard, body, otherwise } => {
                self.guard(guard.as_ref());
                bodies.push(body);
                bodies.extend(otherwise.as_deref().map(std::slice::from_ref));
            }
            StatementKind::Choice { guard, branches } => {
                self.guard(guard.as_ref());
                for branch in branches {
                    branch.weight.iter().for_each(|weight| self.expr(weight));
                    bodies.push(std::slice::from_ref(&branch.statement));
                }
            }
            StatementKind::Rule(rule) => {
                rule.arguments.iter().for_each(|argument| self.expr(&argument.value));
                self.targets(rule.targets.as_ref());
                self.guard(rule.guard.as_ref());
                for def in modules.defs_named(rule.error.span.file, &rule.error.value) {
                    if self.called.insert(def.name.span) {
                        def.parameters.iter().flat_map(|parameter| &parameter.default).for_each(|it| self.expr(it));
                        bodies.push(&def.body);
                    }
                }
            }
        }
    }

    fn guard(&mut self, guard: Option<&ast::Guard>) {
        let Some(ast::Guard { condition, episode }) = guard else { return };
        self.expr(condition);
        if let Some(Episode::For(end) | Episode::Rows(end) | Episode::Until(end)) = episode {
            self.expr(end);
        }
    }

    fn targets(&mut self, targets: Option<&ast::Targets>) {
        let Some(ast::Targets { mode, columns, .. }) = targets else { return };
        if let Mode::Any { least, most } = mode {
            [least].into_iter().chain(most).for_each(|count| self.expr(count));
        }
        let (Columns::Listed(names) | Columns::All { except: names, .. }) = columns;
        self.has_all |= matches!(columns, Columns::All { .. });
        for name in names {
            if let ColumnName::Written(name) = name {
                self.name(&name.value);
            }
        }
    }

    fn expr(&mut self, expr: &ast::Expr) {
        match &expr.value {
            ExprKind::Column(name) => self.name(name),
            // It names a statement.
            ExprKind::Call { function, arguments } if function.value == "fired" => {
                arguments.iter().skip(1).for_each(|argument| self.expr(&argument.value));
            }
            other => other.operands().into_iter().for_each(|operand| self.expr(operand)),
        }
    }
}
