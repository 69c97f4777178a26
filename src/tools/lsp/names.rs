//! Every name of a statement, variable or def in a scenario's files, and the declaration that it stands for.
//!
//! The checker stops at faults and sees a def only where it is called, so this walks the trees, by the same rules.

use std::collections::{HashMap, HashSet};

use super::analysis::OWN;
use super::reading::takes_statement;
use crate::compiler::check::Modules;
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast::{
    self, Argument, ColumnName, Columns, Design, Episode, Expr, ExprKind, Item, Literal, Mode, Name, Operator,
    Statement, StatementKind, StepKind, Takes, TestStep, Window,
};
use crate::compiler::syntax::{Token, TokenKind, tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Statement,
    Stream,
    Def,
    /// Only a declaration is a `Param`. Its uses are `Variable`s.
    Param,
    Variable,
}

#[derive(Clone)]
pub struct Occurrence {
    pub name: String,
    pub span: Span,
    pub kind: Kind,
    /// Nothing for a built-in, for a name that is made for a statement, and for one that is at fault.
    pub declaration: Option<Span>,
    /// For a declaration, what its name would stand for without it.
    pub hides: Option<Span>,
    pub is_in_def: bool,
}

#[derive(Default)]
pub struct Names {
    /// In an order that no renaming changes.
    pub occurrences: Vec<Occurrence>,
    /// Those that are written anywhere.
    pub columns: HashSet<String>,
}

impl Names {
    pub fn of(modules: &Modules) -> Self {
        let (names, variables, labels) = Default::default();
        let mut walk = Walk { modules, names, variables, labels, is_in_def: false, is_about_log: false };
        // In a def of any file, `fired` may ask about a statement of the scenario's own.
        for module in &modules.files {
            walk.file(&module.tree);
            walk.labels.truncate(1);
        }
        walk.names
    }

    /// The one in the scenario's own file that a cursor at `offset` touches.
    pub fn at(&self, offset: usize) -> Option<&Occurrence> {
        let touches = |span: Span| span.file == OWN && (span.start..=span.end).contains(&(offset as u32));
        self.occurrences.iter().filter(|found| touches(found.span)).max_by_key(|found| found.span.start)
    }

    pub fn declared_at(&self, span: Span) -> Option<&Occurrence> {
        self.occurrences.iter().find(|found| found.span == span)
    }
}

/// Calls `visit` for a statement and all within it.
pub fn each_statement<'a>(statement: &'a Statement, visit: &mut impl FnMut(&'a Statement)) {
    visit(statement);
    match &statement.kind {
        StatementKind::Block { body, otherwise, .. } => {
            body.iter().chain(otherwise.as_deref()).for_each(|inner| each_statement(inner, visit));
        }
        StatementKind::Choice { branches, .. } => {
            branches.iter().for_each(|branch| each_statement(&branch.statement, visit));
        }
        StatementKind::Rule(_) | StatementKind::Let { .. } => {}
    }
}

/// The outermost statements of an item.
pub fn statements_of(item: &Item) -> Vec<&Statement> {
    match item {
        Item::Statement(statement) => vec![statement],
        Item::Split(streams) => streams.iter().flat_map(|stream| &stream.body).collect(),
        Item::Def(def) => def.body.iter().collect(),
        _ => Vec::new(),
    }
}

type Scope<'a> = HashMap<&'a str, Span>;

struct Walk<'a> {
    modules: &'a Modules,
    names: Names,
    /// The innermost scope is the last.
    variables: Vec<Scope<'a>>,
    /// Those of the scenario's own file come first, and those of the file or def in hand last.
    labels: Vec<Scope<'a>>,
    is_in_def: bool,
    /// Whether this is within an aggregate over the log, whose column `rule` holds names as texts.
    is_about_log: bool,
}

impl<'a> Walk<'a> {
    fn note(&mut self, name: &str, span: Span, kind: Kind, declaration: Option<Span>, hides: Option<Span>) {
        let (name, is_in_def) = (name.to_owned(), self.is_in_def);
        self.names.occurrences.push(Occurrence { name, span, kind, declaration, hides, is_in_def });
    }

    fn find_variable(&self, name: &str) -> Option<Span> {
        self.variables.iter().rev().find_map(|scope| scope.get(name).copied())
    }

    fn declare_variable(&mut self, name: &'a Name, kind: Kind) {
        self.note(&name.value, name.span, kind, Some(name.span), self.find_variable(&name.value));
        self.variables.last_mut().expect("a scope is open").insert(&name.value, name.span);
    }

    fn use_variable(&mut self, name: &str, span: Span) {
        self.note(name, span, Kind::Variable, self.find_variable(name), None);
    }

    fn declare_label(&mut self, name: &'a Name, kind: Kind) {
        let hides = self.labels.last_mut().expect("a scope is open").insert(&name.value, name.span);
        self.note(&name.value, name.span, kind, Some(name.span), hides);
    }

    fn declare_labels(&mut self, item: &'a Item) {
        for statement in statements_of(item) {
            each_statement(statement, &mut |inner| {
                inner.name.iter().for_each(|name| self.declare_label(name, Kind::Statement));
            });
        }
    }

    fn use_label(&mut self, name: &str, span: Span) {
        let outer = self.labels.first().filter(|_| self.is_in_def);
        let declaration = self.labels.last().into_iter().chain(outer).find_map(|scope| scope.get(name).copied());
        self.note(name, span, Kind::Statement, declaration, None);
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        self.variables.push(Scope::new());
        walk(self);
        self.variables.pop();
    }

    fn file(&mut self, file: &'a ast::File) {
        let items = || file.items.iter().map(|item| &item.value);
        self.variables = vec![Scope::new()];
        self.labels.push(Scope::new());
        for item in items() {
            match item {
                Item::Param { name, default } => {
                    self.expr(default);
                    self.declare_variable(name, Kind::Param);
                }
                Item::Split(streams) => {
                    streams.iter().for_each(|stream| self.declare_label(&stream.name, Kind::Stream));
                    self.declare_labels(item);
                }
                Item::Statement(_) => self.declare_labels(item),
                _ => {}
            }
        }
        items().for_each(|item| self.apart_from_lets(item));
        self.scoped(|walk| {
            for item in items() {
                match item {
                    Item::Statement(statement) => walk.statement(statement),
                    Item::Split(streams) => streams.iter().for_each(|stream| walk.stream(stream)),
                    _ => {}
                }
            }
        });
    }

    /// The items that see a file's params, and not its `let`s.
    fn apart_from_lets(&mut self, item: &'a Item) {
        match item {
            Item::Time(time) => self.expr(time),
            Item::Span { start, end } => [start, end].into_iter().for_each(|side| self.expr(side)),
            Item::Key(columns) => self.names.columns.extend(columns.iter().map(|column| column.value.clone())),
            Item::Id(column) => _ = self.names.columns.insert(column.value.clone()),
            Item::Def(def) => {
                self.note(&def.name.value, def.name.span, Kind::Def, Some(def.name.span), None);
                self.is_in_def = true;
                self.labels.push(Scope::new());
                self.declare_labels(item);
                self.scoped(|walk| walk.def(def));
                self.labels.pop();
                self.is_in_def = false;
            }
            Item::Test(test) => test.steps.iter().for_each(|step| self.test_step(&step.value)),
            Item::Prepare(block) => block.steps.iter().for_each(|step| self.step(&step.kind)),
            Item::Experiment(block) => block.design.iter().for_each(|entry| self.design(&entry.value)),
            Item::Seed(_) | Item::Schema(_) | Item::Input(_) | Item::Zone(_) | Item::Order(_) | Item::Import(_) => {}
            Item::Param { .. } | Item::Split(_) | Item::Statement(_) => {}
        }
    }

    fn def(&mut self, def: &'a ast::Def) {
        def.columns.iter().for_each(|name| self.declare_variable(name, Kind::Variable));
        for parameter in &def.parameters {
            parameter.default.iter().for_each(|default| self.expr(default));
            self.declare_variable(&parameter.name, Kind::Variable);
        }
        self.body(&def.body);
    }

    fn stream(&mut self, stream: &'a ast::Stream) {
        if let Takes::When(condition) = &stream.takes {
            self.expr(condition);
        }
        self.body(&stream.body);
    }

    fn body(&mut self, body: &'a [Statement]) {
        self.scoped(|walk| body.iter().for_each(|statement| walk.statement(statement)));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Rule(rule) => self.rule(rule),
            StatementKind::Block { guard, body, otherwise } => {
                self.guard(guard);
                self.body(body);
                otherwise.iter().for_each(|otherwise| self.statement(otherwise));
            }
            StatementKind::Choice { guard, branches } => {
                self.guard(guard);
                for branch in branches {
                    branch.weight.iter().for_each(|weight| self.expr(weight));
                    self.body(std::slice::from_ref(&branch.statement));
                }
            }
            StatementKind::Let { name, value } => {
                self.expr(value);
                self.declare_variable(name, Kind::Variable);
            }
        }
    }

    fn rule(&mut self, ast::Rule { error, arguments, targets, guard }: &ast::Rule) {
        let defs = self.modules.defs_named(error.span.file, &error.value);
        let def = defs.first().filter(|_| defs.len() == 1);
        self.note(&error.value, error.span, Kind::Def, def.map(|def| def.name.span), None);
        for name in arguments.iter().filter_map(|argument| argument.name.as_ref()) {
            let mut parameters = def.into_iter().flat_map(|def| &def.parameters).map(|parameter| &parameter.name);
            let declaration = parameters.find(|parameter| parameter.value == name.value).map(|found| found.span);
            self.note(&name.value, name.span, Kind::Variable, declaration, None);
        }
        self.arguments(arguments);
        self.targets(targets);
        self.guard(guard);
    }

    fn guard(&mut self, guard: &Option<ast::Guard>) {
        let Some(ast::Guard { condition, episode }) = guard else { return };
        self.expr(condition);
        if let Some(Episode::For(end) | Episode::Rows(end) | Episode::Until(end)) = episode {
            self.expr(end);
        }
    }

    fn targets(&mut self, targets: &Option<ast::Targets>) {
        let Some(ast::Targets { mode, columns, .. }) = targets else { return };
        if let Mode::Any { least, most } = mode {
            [least].into_iter().chain(most).for_each(|count| self.expr(count));
        }
        let (Columns::Listed(columns) | Columns::All { except: columns, .. }) = columns;
        for column in columns {
            match column {
                ColumnName::Written(name) => _ = self.names.columns.insert(name.value.clone()),
                ColumnName::Variable(name) => self.use_variable(&name.value, name.span),
            }
        }
    }

    fn test_step(&mut self, step: &TestStep) {
        match step {
            TestStep::Set { param, value } => {
                self.use_variable(&param.value, param.span);
                self.expr(value);
            }
            TestStep::Expect(condition) => self.expr(condition),
            TestStep::DataFile(_) | TestStep::DataInline(_) | TestStep::Seed(_) | TestStep::Snapshot => {}
        }
    }

    fn step(&mut self, step: &StepKind) {
        match step {
            StepKind::Window(window) => self.window(window),
            StepKind::Dedupe(targets) => self.targets(targets),
            StepKind::Reorder(method) | StepKind::Upsample(method) => self.arguments(&method.arguments),
            StepKind::Require(condition) => self.expr(condition),
            StepKind::Detect { detectors, targets, repairs } => {
                [detectors].into_iter().chain(repairs).for_each(|methods| self.methods(methods));
                self.targets(targets);
            }
            StepKind::Fill { repairs, targets } => {
                self.methods(repairs);
                self.targets(targets);
            }
        }
    }

    fn design(&mut self, design: &Design) {
        match design {
            Design::Vary { param, levels } => {
                self.use_variable(&param.value, param.span);
                levels.iter().for_each(|level| self.expr(level));
            }
            Design::Repeat(count) | Design::Horizon(count) | Design::Lags(count) | Design::Buffer(count) => {
                self.expr(count);
            }
            Design::Window(window) => self.window(window),
            Design::Task(task) => {
                self.names.columns.insert(task.target.value.clone());
                self.targets(&task.features);
                task.model.iter().for_each(|model| self.arguments(&model.arguments));
            }
            Design::Compare(_) | Design::Lookahead | Design::Pollute(_) => {}
        }
    }

    fn window(&mut self, window: &Window) {
        if let Window::Sliding { size, slide } = window {
            [size].into_iter().chain(slide).for_each(|extent| self.expr(&extent.length));
        }
    }

    fn methods(&mut self, methods: &ast::Methods) {
        methods.choices.iter().for_each(|method| self.arguments(&method.arguments));
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        arguments.iter().for_each(|argument| self.expr(&argument.value));
    }

    /// The span of an expression includes the parentheses and comments around it.
    fn bare(&self, span: Span) -> Span {
        use TokenKind::{Quoted, Text, Variable, Word};
        let is_name = |token: &Token| matches!(token.kind, Word | Quoted | Variable | Text);
        let name = tokens(self.modules.sources.text(span)).into_iter().find(is_name);
        let within = |offset: usize| span.start + offset as u32;
        name.map_or(span, |name| Span { start: within(name.span.start), end: within(name.span.end), ..span })
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.value {
            ExprKind::Variable(name) => self.use_variable(name, self.bare(expr.span)),
            ExprKind::Column(name) => _ = self.names.columns.insert(name.clone()),
            ExprKind::Call { function, arguments } if takes_statement(&function.value) => {
                for (position, Argument { name, value }) in arguments.iter().enumerate() {
                    let is_statement = name.as_ref().map_or(position == 0, |name| name.value == "name");
                    match &value.value {
                        ExprKind::Column(name) if is_statement => self.use_label(name, self.bare(value.span)),
                        _ => self.expr(value),
                    }
                }
            }
            ExprKind::Call { arguments, .. } if arguments.iter().any(is_from_log) => {
                self.is_about_log = true;
                self.arguments(arguments);
                self.is_about_log = false;
            }
            other => {
                let operands = other.operands();
                if self.is_about_log && is_equality(other) && operands.iter().any(|it| is_column(it, "rule")) {
                    operands.iter().for_each(|operand| self.logged_names(operand));
                }
                operands.into_iter().for_each(|operand| self.expr(operand));
            }
        }
    }

    fn logged_names(&mut self, expr: &Expr) {
        match &expr.value {
            ExprKind::Literal(Literal::Text(name)) => self.use_label(name, self.bare(expr.span)),
            ExprKind::List(items) => items.iter().for_each(|item| self.logged_names(item)),
            _ => {}
        }
    }
}

fn is_column(expr: &Expr, name: &str) -> bool {
    matches!(&expr.value, ExprKind::Column(column) if column == name)
}

fn is_from_log(Argument { name, value }: &Argument) -> bool {
    name.as_ref().is_some_and(|name| name.value == "from") && is_column(value, "log")
}

fn is_equality(expr: &ExprKind) -> bool {
    match expr {
        ExprKind::Binary { operator, .. } => matches!(operator.value, Operator::Equal | Operator::NotEqual),
        other => matches!(other, ExprKind::In { .. }),
    }
}
