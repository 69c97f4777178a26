//! Defs, which are expanded and checked where they are called.

use super::arguments::Callee;
use super::checker::{Binding, Checker, Scope};
use super::columns::indices;
use super::declarations::column_type;
use super::rule::Targets;
use super::{Declarations, Environment, codes};
use crate::compiler::diagnostic::{Diagnostic, FileId};
use crate::compiler::program::{Expr, ExprKind, Guard, Statement, StatementKind, call_source};
use crate::compiler::syntax::ast::{self, Def, DefParameter, Mode};
use crate::data::table::Type;

impl Checker<'_> {
    pub fn def_call(
        &mut self,
        def: &Def,
        rule: &ast::Rule,
        targets: Option<Targets<'_>>,
    ) -> Option<(Option<Guard>, StatementKind)> {
        let name = &def.name.value;
        if self.calls.iter().any(|&(open, _)| open == def.name.span) {
            let fault = Diagnostic::new(&codes::RECURSION, rule.error.span, format!("`{name}` ends up calling itself"));
            self.report(fault.help("to repeat a fault, use an episode; to wrap a built-in, give the def another name"));
            return None;
        }
        let block = |body| StatementKind::Block { body, otherwise: None };
        if def.columns.is_none() {
            if let Some(targets) = targets {
                let fault = Diagnostic::new(&codes::BAD_TARGETS, targets.span, format!("`{name}` takes no columns"));
                self.report(fault.related(def.name.span, "its def has no `on`"));
            }
            let guard = self.guard(rule.guard.as_ref());
            return Some((guard, block(self.expand(def, rule, Vec::new()))));
        }
        let targets = self.needed_targets(targets, rule)?;
        if *targets.mode == Mode::Together {
            let (guard, _) = self.guard_and_pick(rule, &targets);
            return Some((guard, block(self.expand(def, rule, indices(&targets.columns)))));
        }
        let (guard, pick, parts) =
            self.parts(rule, &targets, |checker| checker.expand(def, rule, checker.here.value.into_iter().collect()));
        Some((guard, StatementKind::Calls { parts, pick }))
    }

    fn expand(&mut self, def: &Def, rule: &ast::Rule, columns: Vec<usize>) -> Vec<Statement> {
        let parameters = def.parameters.iter().map(|p| (p.name.value.as_str(), p.default.is_none())).collect();
        let callee = Callee { name: &rule.error, signature: def.signature(&self.sources), parameters, repeats: false };
        let arguments = self.match_arguments(&callee, &rule.arguments);
        let mut body = Vec::new();
        let mut given = Vec::new();
        for (parameter, argument) in def.parameters.iter().zip(arguments) {
            given.push(argument.map(|argument| self.def_argument(parameter, argument, &mut body)));
        }

        self.called.insert(def.name.span);
        self.calls.push((def.name.span, rule.error.span));
        let params = self.params_of(def.name.span.file);
        let outer_scopes = std::mem::replace(&mut self.scopes, vec![params, Scope::new()]);
        def.columns.iter().for_each(|name| self.bind(&name.value, Binding::Columns(columns.clone())));
        for (parameter, binding) in def.parameters.iter().zip(given) {
            let binding =
                binding.or_else(|| Some(self.def_argument(parameter, parameter.default.as_ref()?, &mut body)));
            let binding = binding.unwrap_or_else(|| self.stand_in_for(parameter));
            self.bind(&parameter.name.value, binding);
        }
        body.extend(self.def_body(def, &self.here.statement.clone()));
        self.scopes = outer_scopes;
        self.calls.pop();
        body
    }

    fn def_body(&mut self, def: &Def, prefix: &str) -> Vec<Statement> {
        self.check_unique(def.parameters.iter().map(|parameter| &parameter.name).chain(&def.columns), "parameter");
        self.prefixed(Some(prefix), |checker| {
            let written = checker.claim_written(&def.body);
            let outer = std::mem::replace(&mut checker.names.written, written);
            let body = checker.statements(&def.body);
            checker.names.written = outer;
            body
        })
    }

    /// `None` for a column.
    fn parameter_type(&mut self, parameter: &DefParameter) -> Option<Type> {
        match (parameter.kind.name.value.as_str(), &parameter.kind.argument) {
            ("column", None) => None,
            ("duration", None) => Some(Type::Duration),
            _ => {
                let declared =
                    column_type(&parameter.kind, &["duration", "column"]).map_err(|fault| self.report(fault));
                Some(declared.map_or(Type::Unknown, |declared| declared.ty))
            }
        }
    }

    /// A value is computed once, by a statement that is added to `body`.
    fn def_argument(&mut self, parameter: &DefParameter, argument: &ast::Expr, body: &mut Vec<Statement>) -> Binding {
        let what = format!("`{}`", parameter.name.value);
        self.enter(&parameter.name.value);
        let value = self.value(argument);
        match (self.parameter_type(parameter), &value.kind) {
            (None, &ExprKind::Column(column)) => Binding::Columns(vec![column]),
            (None, _) => {
                if value.ty != Type::Unknown || self.sources.text(value.span) == "null" {
                    self.error(&codes::TYPE_MISMATCH, value.span, format!("{what} must be a column"));
                }
                self.stand_in_for(parameter)
            }
            (Some(ty), _) => {
                let value = self.coerce(value, ty, &what);
                let (binding, statement) = self.local(value);
                body.push(statement);
                binding
            }
        }
    }

    fn stand_in_for(&mut self, parameter: &DefParameter) -> Binding {
        match self.parameter_type(parameter) {
            Some(ty) => Binding::Value(Expr::null(ty, parameter.name.span)),
            None => Binding::Columns(vec![self.columns.stand_in()]),
        }
    }

    /// The faults of the scenario's own defs that nothing calls, as far as they show without columns.
    pub fn uncalled_defs(&self) -> Vec<Diagnostic> {
        let declarations = Declarations { zone: self.declarations.zone.clone(), ..Declarations::default() };
        let mut uncalled = self.modules.files[0].defs().filter(|def| !self.called.contains(&def.name.span)).peekable();
        if uncalled.peek().is_none() || self.size.exceeded {
            return Vec::new();
        }
        let mut checker = Checker::new(self.modules, &declarations, Environment::default(), None);
        let params = checker.params_of(FileId(0));
        checker.diagnostics.clear();
        for def in uncalled {
            if checker.called.contains(&def.name.span) {
                continue;
            }
            checker.scopes = vec![params.clone(), Scope::new()];
            checker.here.has_elapsed = true;
            let column = checker.columns.stand_in();
            def.columns.iter().for_each(|name| checker.bind(&name.value, Binding::Columns(vec![column])));
            for parameter in &def.parameters {
                checker.here.value = Some(column);
                if let Some(default) = &parameter.default {
                    checker.def_argument(parameter, default, &mut Vec::new());
                }
                let binding = checker.stand_in_for(parameter);
                checker.bind(&parameter.name.value, binding);
            }
            checker.def_body(def, &def.name.value);
        }
        checker.diagnostics
    }
}

impl Def {
    /// As a call would write it, with the defaults: `sticky(rate: 0.1%, length) on columns`.
    pub fn signature(&self, sources: &crate::compiler::diagnostic::Sources) -> String {
        let parameter = |DefParameter { name, default, .. }: &DefParameter| match default {
            Some(default) => format!("{}: {}", name.value, sources.text(default.span)),
            None => name.value.clone(),
        };
        let call = call_source(&self.name.value, self.parameters.iter().map(parameter));
        let columns = self.columns.as_ref().map_or(String::new(), |columns| format!(" on {}", columns.value));
        call + &columns
    }
}
