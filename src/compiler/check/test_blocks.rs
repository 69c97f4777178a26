//! `test` blocks: their steps, and their expectations once the counts are known.

use std::collections::HashMap;

use super::checker::{Binding, Checker};
use super::modules::seen_before;
use super::names::nearest_key;
use super::{Aggregate, Countable, Countables, Declarations, Environment, Modules, Override, codes};
use crate::compiler::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::compiler::program::recipe::Preparation;
use crate::compiler::program::{Expr, Program, Traits};
use crate::compiler::syntax::ast::{self, ExprKind, Item, Test, TestStep};
use crate::compiler::syntax::column_source;
use crate::data::table::Type;
use crate::data::text::{listing, quote};

/// What `count` and the aggregates read.
#[derive(Clone, Copy)]
pub struct Counts<'a> {
    pub names: &'a Countables,
    /// `None` before a run.
    pub of: Option<&'a dyn Fn(&Countable) -> u64>,
    pub preparations: &'a [Preparation],
    /// The value of each aggregate, at its place; none before a run.
    pub measured: &'a [Expr],
}

pub struct Expectation {
    /// A bool that is made of constants, operators and functions alone.
    pub condition: Expr,
    /// The value of each `count` and each aggregate in it, at its place.
    pub facts: Vec<Expr>,
}

/// Those of an `expect` that are well-formed.
pub fn aggregates(written: &ast::Expr, preparations: &[Preparation]) -> Vec<Aggregate> {
    match Aggregate::of(written, preparations) {
        Some(aggregate) => aggregate.into_iter().collect(),
        None => written.value.operands().into_iter().flat_map(|operand| aggregates(operand, preparations)).collect(),
    }
}

/// Puts a run's counts into an `expect`.
pub fn expectation(
    modules: &Modules,
    declarations: &Declarations,
    overrides: &[Override],
    written: &ast::Expr,
    counts: Counts<'_>,
) -> Result<Expectation, Vec<Diagnostic>> {
    let mut checker = Checker::new(modules, declarations, Environment { overrides, ..Environment::default() }, None);
    let expectation = checker.expectation(written, counts);
    if checker.diagnostics.iter().any(Diagnostic::is_error) { Err(checker.diagnostics) } else { Ok(expectation) }
}

impl Modules {
    /// Those of the scenario's own file: an import brings no tests.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.main().items.iter().filter_map(|item| match &item.value {
            Item::Test(test) => Some(test),
            _ => None,
        })
    }
}

impl Checker<'_> {
    pub fn test_blocks(&mut self, program: &Program) {
        if self.modules.tests().next().is_none() {
            return;
        }
        let names = &Countables::new(program.rules.len(), &program.rules_within, &program.preparations);
        // A block that is at fault has no steps to look up.
        let is_checked = |block: &ast::Prepare| program.preparations.iter().any(|one| one.block == block.name.value);
        let knows_all_steps = self.modules.prepare_blocks().all(|(block, _)| is_checked(block));
        let mut titles = HashMap::new();
        for test in self.modules.tests() {
            let title = &test.title;
            if let Some(first) = seen_before(&mut titles, &title.value, title.span) {
                let message = format!("another test is already called {}", quote(&title.value));
                self.report(
                    Diagnostic::new(&codes::REPEATED_IN_TEST, title.span, message).related(first, "first here"),
                );
            }
            self.check_steps(test);
            for step in &test.steps {
                match &step.value {
                    TestStep::Set { param, .. } => self.check_param_exists(param, &codes::UNKNOWN_IN_TEST),
                    TestStep::Expect(written) if knows_all_steps => {
                        self.expectation(
                            written,
                            Counts { names, of: None, preparations: &program.preparations, measured: &[] },
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    fn check_steps(&mut self, test: &Test) {
        let mut seen = HashMap::new();
        for step in &test.steps {
            let word = match &step.value {
                TestStep::DataFile(_) | TestStep::DataInline(_) => "data".to_owned(),
                TestStep::Seed(_) => "seed".to_owned(),
                TestStep::Set { param, .. } => format!("set ${}", param.value),
                TestStep::Snapshot => "snapshot".to_owned(),
                TestStep::Expect(_) => continue,
            };
            if let Some(first) = seen_before(&mut seen, word.clone(), step.span) {
                let message = format!("this test already has `{word}`");
                self.report(Diagnostic::new(&codes::REPEATED_IN_TEST, step.span, message).related(first, "first here"));
            }
        }
        if !seen.contains_key("data") {
            let fault = Diagnostic::new(&codes::TEST_WITHOUT_DATA, test.title.span, "this test has no data");
            self.report(fault.help("add `data \"sample.csv\"`, or the rows themselves in triple quotes"));
        }
        if !test.steps.iter().any(|step| matches!(step.value, TestStep::Expect(_) | TestStep::Snapshot)) {
            let fault = Diagnostic::new(&codes::NOTHING_TO_CHECK, test.title.span, "this test checks nothing");
            let fault = fault.help("add `snapshot`, or a line such as `expect count() > 0`");
            self.report(match test.steps.last() {
                Some(last) => fault.offer(last.span.after(), ["\n  snapshot"]),
                None => fault,
            });
        }
    }

    pub fn check_param_exists(&mut self, param: &ast::Name, code: &'static Code) {
        let params = self.params_of(FileId(0));
        if !params.contains_key(&param.value) {
            let message = format!("the scenario has no param `${}`", param.value);
            let fault = Diagnostic::new(code, param.span, message)
                .suggest(param.span, nearest_key(&param.value, params.keys()).map(|meant| format!("${meant}")));
            self.report(fault.or_help(|| format!("declare it with `param ${} = …`", param.value)));
        }
    }

    fn expectation(&mut self, written: &ast::Expr, counts: Counts<'_>) -> Expectation {
        self.scopes = vec![self.params_of(FileId(0))];
        let (mut filled, mut found) = (written.clone(), Vec::new());
        self.fill_in(&mut filled, counts, &mut found);
        let condition = self.typed(&filled, Type::Bool, "an expectation");
        if condition.traits.intersects(Traits::BEYOND_TUPLE) {
            let fault = Diagnostic::new(&codes::BAD_EXPECTATION, written.span, "this draws, or depends on a row");
            self.report(fault.help("an expectation is about the whole run"));
        }
        Expectation { condition, facts: found }
    }

    /// Replaces each `count` and each aggregate by a variable with its value, and whatever is at fault by null.
    fn fill_in(&mut self, expr: &mut ast::Expr, counts: Counts<'_>, found: &mut Vec<Expr>) {
        let span = expr.span;
        let fact = match &expr.value {
            ExprKind::Call { function, arguments } if function.value == "count" => {
                self.count(arguments, span, counts).map(|count| Expr::word(Type::Int, count as i64, span))
            }
            ExprKind::Column(_) | ExprKind::Context(_) => {
                let text = self.sources.text(span);
                let message = format!("{} cannot stand in an expectation", quote(text));
                let help = format!("say which rows are meant, as in every({text} is not null) or max({text}) < 100");
                Err(Diagnostic::new(&codes::BAD_EXPECTATION, span, message).help(help))
            }
            _ => match Aggregate::of(expr, counts.preparations) {
                Some(aggregate) => aggregate.map(|aggregate| self.value_of(&aggregate, counts)),
                None => {
                    return expr.value.operands_mut().into_iter().for_each(|part| self.fill_in(part, counts, found));
                }
            },
        };
        let (fact, name) = (fact.unwrap_or_else(|fault| self.fail(fault)), format!("#{}", found.len()));
        self.bind(&name, Binding::Value(fact.clone()));
        found.push(fact);
        expr.value = ExprKind::Variable(name);
    }

    /// Before a run, a null of its type.
    fn value_of(&mut self, aggregate: &Aggregate, counts: Counts<'_>) -> Expr {
        if let Some(value) = counts.measured.iter().find(|value| value.span == aggregate.span) {
            return value.clone();
        }
        let question = aggregate.check(self.modules, &[], None);
        let question = question.map_err(|faults| faults.into_iter().for_each(|fault| self.report(fault)));
        Expr::null(question.map_or(Type::Unknown, |question| question.result_type(aggregate.function)), aggregate.span)
    }

    fn count(&self, arguments: &[ast::Argument], call: Span, counts: Counts<'_>) -> Result<u64, Diagnostic> {
        let (name, span) = match arguments {
            [] => (None, call),
            [ast::Argument { name: None, value: ast::Expr { value: ExprKind::Column(name), span } }] => {
                (Some(name.as_str()), *span)
            }
            _ => {
                let fault = Diagnostic::new(&codes::BAD_EXPECTATION, call, "`count` takes one name, or none");
                return Err(fault.help("write `count(gaps)`, with backticks around a name that has dots"));
            }
        };
        match counts.names.meanings(name) {
            [] => self.unknown_count(name.unwrap_or_default(), span, counts),
            [(_, counted)] => Ok(counts.of.map_or(0, |count| count(counted))),
            several => {
                let choices = listing(several.iter().map(|(full, _)| quote(full)), "or");
                let fault = Diagnostic::new(&codes::BAD_EXPECTATION, span, format!("this could count {choices}"));
                let fault = fault.help(format!("name one, as in count({})", column_source(&several[0].0)));
                let written = arguments.first().map(|_| several.iter().map(|(full, _)| column_source(full)));
                Err(fault.offer(span, written.into_iter().flatten()))
            }
        }
    }

    fn unknown_count(&self, name: &str, span: Span, counts: Counts<'_>) -> Result<u64, Diagnostic> {
        // A name may hold a column's, whose letter case is known only with the test's own data.
        if counts.of.is_none() && counts.names.names().any(|known| known.to_lowercase() == name.to_lowercase()) {
            return Ok(0);
        }
        let has_steps = self.modules.prepare_blocks().next().is_some();
        let kinds = if has_steps { "statement, stream, preparation or step" } else { "statement or stream" };
        let fault = Diagnostic::new(&codes::UNKNOWN_IN_TEST, span, format!("no {kinds} is called {}", quote(name)));
        Err(if self.modules.defs_named(FileId(0), name).is_empty() {
            fault
                .suggest(span, nearest_key(name, counts.names.names()).map(column_source))
                .or_help(|| format!("name a statement by writing `{name}:` before it"))
        } else {
            fault.help("that is a def: call it in a scenario, give the call a name, and count that")
        })
    }
}
