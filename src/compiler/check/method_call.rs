//! Detectors, repairs and models with their arguments.

use super::arguments::{Callee, default_at};
use super::checker::Checker;
use super::codes;
use super::methods::{Makes, Method, Sort};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::program::recipe::{Detector, Model};
use crate::compiler::program::{Expr, Fallback, Limits, Takes};
use crate::compiler::syntax::ast;
use crate::data::table::Type;
use crate::data::text::{listing, nearest};

impl Checker<'_> {
    pub fn detector(&mut self, written: &ast::Method) -> Option<Detector> {
        let (method, arguments) = self.method_call(written, Sort::Detector)?;
        let Makes::Detector(make) = method.makes else { return None };
        let detector = make(&numbers(&arguments)?);
        detector.excess().into_iter().for_each(|message| self.error(&codes::OUT_OF_RANGE, written.span, message));
        Some(detector)
    }

    pub fn model(&mut self, written: &ast::Method) -> Option<Model> {
        let (method, arguments) = self.method_call(written, Sort::Model)?;
        if let Makes::Model(make) = method.makes { Some(make(&numbers(&arguments)?)) } else { None }
    }

    /// A method and a constant for each of its parameters; nothing if one of them is at fault. Only the last
    /// parameter may have no default, and then has no constant if it is left out.
    pub fn method_call(&mut self, written: &ast::Method, sort: Sort) -> Option<(&'static Method, Vec<Expr>)> {
        let method = self.find_method(&written.name, sort)?;
        let matched = self.match_arguments(&Callee::new(&written.name, method.parameters), &written.arguments);
        let mut arguments = Vec::new();
        for (parameter, argument) in method.parameters.iter().zip(matched) {
            let argument = match parameter.fallback {
                Fallback::Value(source) if argument.is_none() => Some(default_at(source, written.span)),
                Fallback::Absent(_) if argument.is_none() => continue,
                _ => argument.cloned(),
            };
            let what = format!("`{}` of `{}`", parameter.name, method.name);
            arguments.push(argument.and_then(|argument| match parameter.takes {
                Takes::Type(ty) => self.setting(&argument, ty, parameter.limits, &what),
                _ => self.constant(&argument, Type::Unknown, &what),
            }));
        }
        Some((method, arguments.into_iter().collect::<Option<_>>()?))
    }

    /// A constant that is within its limits, and not null.
    pub fn setting(&mut self, written: &ast::Expr, ty: Type, limits: Limits, what: &str) -> Option<Expr> {
        let value = self.constant(written, ty, what)?;
        let faults_before = self.diagnostics.len();
        self.check_limits(&value, limits, what);
        if value.constant_word().is_none() {
            self.error(&codes::BAD_VALUE, value.span, format!("{what} cannot be null"));
        }
        (self.diagnostics.len() == faults_before).then_some(value)
    }

    fn constant(&mut self, written: &ast::Expr, ty: Type, what: &str) -> Option<Expr> {
        let faults_before = self.diagnostics.len();
        let value = self.value(written);
        let value = self.expect_constant(&value, what).then(|| self.coerce(value, ty, what))?;
        (self.diagnostics.len() == faults_before).then_some(value)
    }

    fn find_method(&mut self, name: &ast::Name, sort: Sort) -> Option<&'static Method> {
        let (noun, names) = (sort.noun(), || sort.members().map(|method| method.name));
        let message = match Method::named(&name.value) {
            Some(method) if method.sort() == sort => return Some(method),
            Some(other) => format!("`{}` is a {}, and a {noun} must stand here", name.value, other.sort().noun()),
            None => format!("there is no {noun} `{}`", name.value),
        };
        let fault = Diagnostic::new(&codes::UNKNOWN_METHOD, name.span, message)
            .suggest(name.span, nearest(&name.value, names()))
            .or_help(|| format!("the {noun}s are {}", listing(names(), "and")));
        self.report(fault);
        None
    }
}

fn numbers(arguments: &[Expr]) -> Option<Vec<f64>> {
    arguments.iter().map(number).collect()
}

pub(super) fn number(value: &Expr) -> Option<f64> {
    value.constant_number().filter(|_| value.ty.is_number())
}
