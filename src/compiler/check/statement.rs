//! Blocks, choices, `let` and guards.

use super::checker::{Binding, Checker, Position};
use super::codes;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::{Call, Episode, Expr, ExprKind, Guard, Limits, Statement, StatementKind, Traits};
use crate::compiler::syntax::ast;
use crate::data::table::{Type, bits};

const MOST_STATEMENTS: usize = 100_000;
const MOST_TARGETS: usize = 1_000_000;
const DEEPEST: usize = 128;

impl Statement {
    /// A statement that does nothing, in place of one that is at fault or has no work left for the run.
    pub(super) fn empty(name: String) -> Self {
        Statement { name, guard: None, kind: StatementKind::Block { body: Vec::new(), otherwise: None } }
    }
}

impl Checker<'_> {
    pub fn statements(&mut self, statements: &[ast::Statement]) -> Vec<Statement> {
        self.scoped(|checker| statements.iter().map(|statement| checker.statement(statement)).collect())
    }

    pub fn statement(&mut self, statement: &ast::Statement) -> Statement {
        self.size.statements += 1;
        if self.is_too_large(statement.span) {
            return Statement::empty(String::new());
        }
        let (outer, first_rule) = (self.here.clone(), self.rules.len());
        self.here = Position { has_elapsed: outer.has_elapsed, ..Position::default() };
        self.size.depth += 1;
        let written = statement.name.as_ref();
        let checked = match &statement.kind {
            ast::StatementKind::Rule(rule) => self.rule(written, rule),
            ast::StatementKind::Block { guard, body, otherwise } => {
                self.block(written, guard.as_ref(), body, otherwise.as_deref())
            }
            ast::StatementKind::Choice { guard, branches } => self.choice(written, guard.as_ref(), branches),
            ast::StatementKind::Let { name, value } => {
                self.begin(None, &format!("${}", name.value));
                self.enter("value");
                let value = self.value_or_list(value);
                self.note_type(name.span, &value);
                let (binding, statement) = self.local(value);
                self.bind(&name.value, binding);
                statement
            }
        };
        self.size.depth -= 1;
        self.here = outer;
        self.names.rules_within.insert(checked.name.clone(), first_rule..self.rules.len());
        self.names.written_at.insert(checked.name.clone(), statement.span);
        checked
    }

    fn is_too_large(&mut self, span: Span) -> bool {
        let excess = match &self.size {
            size if size.exceeded => return true,
            size if size.statements > MOST_STATEMENTS => "has more than 100,000 statements",
            size if size.targets > MOST_TARGETS => "hits more than 1,000,000 columns between its rules",
            size if size.depth > DEEPEST => "is nested more than 128 deep",
            _ => return false,
        };
        let span = self.calls.first().map_or(span, |&(_, call)| call);
        let fault = Diagnostic::new(&codes::TOO_LARGE, span, format!("with its defs expanded, the scenario {excess}"));
        let help = "each call of a def counts all of its statements again; list several columns in one rule instead";
        self.diagnostics.push(fault.help(help));
        self.size.exceeded = true;
        true
    }

    /// Names the statement in hand, and gives that name.
    pub fn begin(&mut self, written: Option<&ast::Name>, base: &str) -> String {
        self.here.statement = self.names.of(written, base);
        self.names.rules_within.insert(self.here.statement.clone(), 0..0);
        self.here.statement.clone()
    }

    /// What a name for `value` stands for, and the statement that computes it. A constant is simply put in its place.
    pub fn local(&mut self, value: Expr) -> (Binding, Statement) {
        let name = self.here.statement.clone();
        if value.items().is_some() && !self.expect_constant(&value, "a list that gets a name") {
            return (Binding::Value(Expr::null(Type::Unknown, value.span)), Statement::empty(name));
        }
        if value.constant().is_some() || value.items().is_some() {
            return (Binding::Value(value), Statement::empty(name));
        }
        self.locals += 1;
        let local = self.locals;
        let binding = Binding::Value(Expr::new(ExprKind::Local(local), value.ty, value.span).with(value.traits));
        (binding, Statement { name, guard: None, kind: StatementKind::Let { local, value } })
    }

    /// From here to the end of the statement, `@elapsed` can count from the guard's episode.
    pub fn guard(&mut self, guard: Option<&ast::Guard>) -> Option<Guard> {
        let guard = guard?;
        self.enter("condition");
        let condition = self.typed(&guard.condition, Type::Bool, "a condition");
        self.enter("episode");
        let episode = guard.episode.as_ref().map(|episode| self.episode(episode));
        let call = if let ExprKind::Call(call) = &condition.kind { Some(&**call) } else { None };
        let episode = match (call, episode) {
            (Some(call), None) if call.builtin.name == "blocks" => {
                Some(Episode::Until(Expr::new(ExprKind::Not(Box::new(condition.clone())), Type::Bool, condition.span)))
            }
            (Some(call), Some(episode)) if call.builtin.name == "exactly" => {
                self.warn_of_share_of_starts(call, &episode);
                Some(episode)
            }
            (_, episode) => episode,
        };
        self.here.has_elapsed |= episode.is_some();
        Some(Guard { condition, episode })
    }

    fn warn_of_share_of_starts(&mut self, exactly: &Call, episode: &Episode) {
        let (Some(share), Episode::For(length) | Episode::Rows(length)) = (exactly.argument(1), episode) else {
            return;
        };
        if length.constant().is_none() || (length.ty == Type::Int && length.constant_word() == Some(1)) {
            return;
        }
        let message = "this is the share of tuples that may start an episode, so the episodes cover more";
        let unit = self.token_after(length.span, "rows").filter(|_| matches!(episode, Episode::Rows(_)));
        let guard = exactly.span.to(unit.unwrap_or(length.span));
        let [share, length] = [share, length].map(|expr| self.sources.text(expr.span));
        let blocks = format!("blocks({share}, length: {length})");
        let help = format!("to cover just that share, write `when {blocks}` with no `for`");
        // Any further argument, such as `among`, would be lost.
        let is_plain = exactly.arguments.iter().flatten().filter(|argument| argument.span != exactly.span).count() == 1;
        let warning = Diagnostic::new(&codes::SHARE_OF_STARTS, exactly.span, message).help(help);
        self.report(warning.offer(guard, is_plain.then_some(blocks)));
    }

    fn episode(&mut self, episode: &ast::Episode) -> Episode {
        const WHAT: &str = "the length of an episode";
        match episode {
            ast::Episode::For(length) => {
                let length = self.value(length);
                if length.ty.is_number() {
                    let source = self.sources.text(length.span);
                    let fault = Diagnostic::new(&codes::TYPE_MISMATCH, length.span, format!("{WHAT} needs a unit"));
                    let help = format!("write `{source} rows`, or a duration such as `4h`");
                    self.report(fault.help(help).fix(length.span, format!("{source} rows")));
                    return Episode::Rows(length);
                }
                self.require(Traits::TIME, "for", length.span);
                let length = self.coerce(length, Type::Duration, WHAT);
                self.check_limits(&length, Limits::NotNegative, WHAT);
                Episode::For(length)
            }
            ast::Episode::Rows(count) => {
                let count = self.typed(count, Type::Int, "a count of rows");
                self.check_limits(&count, Limits::NotNegative, WHAT);
                Episode::Rows(count)
            }
            ast::Episode::Until(condition) => {
                self.here.has_elapsed = true;
                Episode::Until(self.typed(condition, Type::Bool, "a condition"))
            }
        }
    }

    fn block(
        &mut self,
        written: Option<&ast::Name>,
        guard: Option<&ast::Guard>,
        body: &[ast::Statement],
        otherwise: Option<&ast::Statement>,
    ) -> Statement {
        let (name, had_elapsed) = (self.begin(written, "when"), self.here.has_elapsed);
        let guard = self.guard(guard);
        let kind = self.prefixed(written.map(|_| name.as_str()), |checker| {
            let body = checker.statements(body);
            checker.here.has_elapsed = had_elapsed;
            StatementKind::Block { body, otherwise: otherwise.map(|otherwise| Box::new(checker.statement(otherwise))) }
        });
        Statement { name, guard, kind }
    }

    fn choice(
        &mut self,
        written: Option<&ast::Name>,
        guard: Option<&ast::Guard>,
        branches: &[ast::Branch],
    ) -> Statement {
        let name = self.begin(written, "one_of");
        let guard = self.guard(guard);
        self.enter("one of");
        let site = self.next_site();
        self.enter("weight");
        let weight = |branch: &ast::Branch| {
            let Some(weight) = &branch.weight else { return Expr::word(Type::Float, bits(1.0), branch.statement.span) };
            let weight = self.typed(weight, Type::Float, "a weight");
            self.check_limits(&weight, Limits::NotNegative, "a weight");
            weight
        };
        let weights: Vec<Expr> = branches.iter().map(weight).collect();
        let branches = self.prefixed(written.map(|_| name.as_str()), |checker| {
            let branches = branches.iter().map(|branch| checker.scoped(|c| c.statement(&branch.statement)));
            weights.into_iter().zip(branches).collect()
        });
        Statement { name, guard, kind: StatementKind::Choice { site, branches } }
    }
}
