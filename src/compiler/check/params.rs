//! Params, and the values that override them.

use std::collections::HashMap;

use super::checker::{Binding, Checker, Scope};
use super::codes;
use super::modules::{repeated, seen_before};
use crate::compiler::diagnostic::{Diagnostic, FileId, Span};
use crate::compiler::program::Expr;
use crate::compiler::syntax::ast::{self, Literal};
use crate::compiler::syntax::{self, TokenKind};
use crate::data::table::Type;
use crate::data::text::{listing, nearest};

#[derive(Clone, Debug)]
pub enum Override {
    /// As typed after `--set`: a literal, where a text needs no quotes.
    Typed { name: String, value: String },
    /// As written in a `test` block.
    Written { name: ast::Name, value: ast::Expr },
}

impl Override {
    fn name(&self) -> &str {
        match self {
            Override::Typed { name, .. } => name.trim_start_matches('$'),
            Override::Written { name, .. } => &name.value,
        }
    }
}

impl Checker<'_> {
    /// A file's params. Those of an imported file serve only its own defs, and cannot be overridden.
    pub fn params_of(&mut self, file: FileId) -> Scope {
        if let Some(params) = self.params.get(&file) {
            return params.clone();
        }
        let overrides = if file == FileId(0) { self.environment.overrides } else { &[] };
        let outer = std::mem::replace(&mut self.scopes, vec![Scope::new()]);
        let mut seen: HashMap<&str, Span> = HashMap::new();
        for (name, default) in self.modules.files[file.0 as usize].params() {
            if let Some(first) = seen_before(&mut seen, &name.value, name.span) {
                self.report(repeated(&format!("the param `${}`", name.value), name, first));
            }
            let mut value = self.param_value(default);
            if let Some(given) = overrides.iter().rfind(|given| given.name() == name.value) {
                value = self.overridden(value, given, name);
                self.expect_use(name, given);
            }
            self.note_type(name.span, &value);
            self.bind(&name.value, Binding::Value(value));
        }
        for given in overrides.iter().filter(|given| !seen.contains_key(given.name())) {
            let mut names: Vec<&str> = seen.keys().copied().collect();
            names.sort_unstable();
            let (span, _) = self.spans_of(given);
            let fault =
                Diagnostic::new(&codes::BAD_OVERRIDE, span, format!("the scenario has no param `${}`", given.name()));
            self.report(match nearest(given.name(), names.iter().copied()) {
                Some(meant) => fault.help(format!("did you mean `{meant}`?")),
                None if names.is_empty() => fault.help(format!("declare it with `param ${} = …`", given.name())),
                None => fault.help(format!("its params are {}", listing(names, "and"))),
            });
        }
        let params = std::mem::replace(&mut self.scopes, outer).swap_remove(0);
        self.params.entry(file).or_insert(params).clone()
    }

    /// A sweep over a param that nothing reads would show, falsely, that its value does not matter.
    fn expect_use(&mut self, param: &ast::Name, given: &Override) {
        let text = &self.sources.get(FileId(0)).text;
        let tokens = syntax::tokens(text).into_iter().filter(|token| token.kind != TokenKind::Space);
        let words: Vec<_> = tokens.map(|token| &text[token.span]).collect();
        let is_use = |pair: &[&str]| {
            pair[1].strip_prefix('$') == Some(&param.value) && !matches!(pair[0], "param" | "vary" | "set")
        };
        if !words.windows(2).any(is_use) {
            let (span, _) = self.spans_of(given);
            let message = format!("nothing in the scenario uses `${}`, so its value changes nothing", param.value);
            self.report(Diagnostic::new(&codes::BAD_OVERRIDE, span, message).related(param.span, "declared here"));
        }
    }

    pub fn param_value(&mut self, value: &ast::Expr) -> Expr {
        let value = self.value_or_list(value);
        if self.expect_constant(&value, "a param") { value } else { Expr::null(Type::Unknown, value.span) }
    }

    /// The places of an override's name and value. A typed one is added to the sources, so that messages can show it.
    fn spans_of(&mut self, given: &Override) -> (Span, Span) {
        match given {
            Override::Written { name, value } => (name.span, value.span),
            Override::Typed { name, value } => {
                let (file, equals) = (self.sources.add("--set", &format!("{name}={value}")), name.len() as u32);
                let span = |start, end| Span { file, start, end };
                (span(0, equals), span(equals + 1, equals + 1 + value.len() as u32))
            }
        }
    }

    pub fn overridden(&mut self, default: Expr, given: &Override, param: &ast::Name) -> Expr {
        let (_, span) = self.spans_of(given);
        let written = match given {
            Override::Written { value, .. } => Some(value.clone()),
            Override::Typed { value, .. } if default.ty == Type::Text && !value.starts_with(['"', '[']) => {
                Some(ast::Expr { value: ast::ExprKind::Literal(Literal::Text(value.clone())), span })
            }
            // The padding keeps the value's spans in step with the source that shows it.
            Override::Typed { value, .. } => {
                syntax::parse_expression(&(" ".repeat(span.start as usize) + value), span.file).ok()
            }
        };
        let faults_before = self.diagnostics.len();
        let value =
            written.map(|written| self.param_value(&written)).filter(|_| self.diagnostics.len() == faults_before);
        self.diagnostics.truncate(faults_before);
        let fits = |value: &Expr| {
            let is_null = value.ty == Type::Unknown || default.ty == Type::Unknown;
            value.items().is_some() == default.items().is_some()
                && (value.ty == default.ty || is_null || (value.ty, default.ty) == (Type::Int, Type::Float))
        };
        match value {
            Some(value) if fits(&value) && (default.ty == Type::Unknown || value.items().is_some()) => value,
            Some(value) if fits(&value) => self.coerce(value, default.ty, "the param"),
            value => {
                let kind = if default.items().is_some() {
                    format!("a list of {}", default.ty)
                } else {
                    super::types::a(default.ty)
                };
                let mut fault = Diagnostic::new(&codes::BAD_OVERRIDE, span, format!("`${}` takes {kind}", param.value))
                    .related(default.span, "its default sets its type");
                if default.ty == Type::Int && value.is_some_and(|value| value.ty == Type::Float) {
                    fault = fault.help("write the default with a decimal point, as in `1.0`, to allow fractions");
                }
                self.report(fault);
                default
            }
        }
    }

    /// The scenario's own params, in the order written.
    pub fn param_values(&self) -> Vec<(String, Expr)> {
        let names = self.modules.files[0].params().map(|(name, _)| &name.value);
        let value = |name: &String| match self.params.get(&FileId(0))?.get(name)? {
            Binding::Value(value) => Some((name.clone(), value.clone())),
            Binding::Columns(_) => None,
        };
        names.filter_map(value).collect()
    }
}
