//! Making types agree, and folding constants.

use super::checker::Checker;
use super::codes;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::{Builder, Val};
use crate::compiler::program::{Constant, Expr, ExprKind, Limits};
use crate::compiler::syntax::column_source;
use crate::compiler::syntax::{ast, parse_literal};
use crate::data::number::{Exact, LARGEST_EXACT};
use crate::data::table::Type;
use crate::data::text::listing;

/// A type with its article.
pub fn a(ty: Type) -> String {
    match ty {
        Type::Text | Type::Unknown => ty.to_string(),
        Type::Int => "an int".to_owned(),
        _ => format!("a {ty}"),
    }
}

/// The alternatives in words, where an int and a float are both just a number.
pub fn one_of(types: &[Type]) -> String {
    let word = |&ty: &Type| match ty {
        Type::Int if types.contains(&Type::Float) => None,
        Type::Int => Some("a whole number".to_owned()),
        Type::Float => Some("a number".to_owned()),
        _ => Some(a(ty)),
    };
    listing(types.iter().filter_map(word), "or")
}

fn type_mismatch(expr: &Expr, wanted: &[Type], what: &str) -> Diagnostic {
    let message = format!("{what} must be {}, and this is {}", one_of(wanted), a(expr.ty));
    Diagnostic::new(&codes::TYPE_MISMATCH, expr.span, message)
}

/// Replaces an operator on constants by its result, which the same code computes that would compute it in a run.
pub fn folded(expr: Expr) -> Expr {
    let known = |operand: &Expr| match operand.constant()? {
        Constant::Word(word) => Some(Val::constant(operand.ty, *word)),
        Constant::Text(_) => None,
    };
    let builder = &mut Builder::default();
    let result = match &expr.kind {
        ExprKind::Convert(operand) => known(operand).map(|value| builder.convert(value, expr.ty)),
        ExprKind::Negate(operand) => known(operand).map(|value| builder.negate(value)),
        ExprKind::Not(operand) => known(operand).map(|value| builder.not(value)),
        ExprKind::Binary(operator, operands) if operator.is_arithmetic() => {
            known(&operands[0]).zip(known(&operands[1])).map(|(a, b)| builder.arithmetic(*operator, a, b))
        }
        _ => None,
    };
    let digits = match &expr.kind {
        ExprKind::Convert(int) if int.ty == Type::Int => {
            int.constant_word().filter(|int| int.unsigned_abs() >= LARGEST_EXACT).map(Exact::from)
        }
        ExprKind::Negate(operand) => operand.digits.and_then(|digits| digits.times(-1)),
        _ => None,
    };
    match result.and_then(Val::known) {
        Some(word) => Expr { digits, ..Expr::word(expr.ty, word, expr.span) },
        None => expr,
    }
}

impl Checker<'_> {
    pub fn typed(&mut self, expr: &ast::Expr, ty: Type, what: &str) -> Expr {
        let checked = self.value(expr);
        self.coerce(checked, ty, what)
    }

    /// Converts a value where the language allows it. `what` names the place that takes it.
    pub fn coerce(&mut self, expr: Expr, ty: Type, what: &str) -> Expr {
        let (span, is_constant) = (expr.span, expr.constant_word().is_some());
        match (expr.ty, ty) {
            (from, _) if from == ty || ty == Type::Unknown => expr,
            (Type::Unknown, _) => Expr::null(ty, span),
            (Type::Int, Type::Float) | (Type::Float, Type::Int) => {
                let converted = folded(Expr::new(ExprKind::Convert(Box::new(expr)), ty, span));
                if is_constant && converted.constant_word().is_none() {
                    self.error(&codes::TYPE_MISMATCH, span, format!("{what} must be a whole number"));
                }
                converted
            }
            _ => {
                self.mismatch(&expr, &[ty], what);
                Expr::null(ty, span)
            }
        }
    }

    /// A value of one of these types as it is, or an int as a float if only that will do.
    pub fn one_of(&mut self, expr: Expr, types: &[Type], what: &str) -> Expr {
        match expr.ty {
            ty if types.is_empty() || types.contains(&ty) => expr,
            Type::Unknown => Expr::null(types[0], expr.span),
            Type::Int if types.contains(&Type::Float) => self.coerce(expr, Type::Float, what),
            _ => {
                self.mismatch(&expr, types, what);
                Expr::null(types[0], expr.span)
            }
        }
    }

    fn mismatch(&mut self, expr: &Expr, wanted: &[Type], what: &str) {
        let fault = self.with_way_to(type_mismatch(expr, wanted, what), expr, wanted[0]);
        self.report(fault);
    }

    /// Adds to a fault how `expr` could get the wanted type.
    pub fn with_way_to(&mut self, fault: Diagnostic, expr: &Expr, wanted: Type) -> Diagnostic {
        let source = self.sources.text(expr.span).to_owned();
        match (&expr.kind, expr.ty, wanted) {
            (ExprKind::Column(column), Type::Text, _) => self.with_reason_for_type(fault, *column, wanted),
            (&ExprKind::Column(column), Type::Int | Type::Float, Type::Time) => {
                let schema = format!("schema {{ {}: time }}", column_source(&self.columns[column].name));
                let help = format!("if it counts from 1970 or is like 20240301, declare `{schema}`");
                fault.help(help).offer_to_declare([schema])
            }
            (ExprKind::Constant(Constant::Text(text)), _, _)
                if source.starts_with('"') && self.reads_as(text, wanted) =>
            {
                fault.help("write it without quotes").fix(expr.span, text)
            }
            (ExprKind::Constant(_), Type::Int | Type::Float, Type::Duration) if source.parse::<f64>().is_ok() => fault
                .help(format!("a duration has a unit, as in `{source}s`, `{source}min` or `{source}h`"))
                .offer(expr.span, ["s", "min", "h"].map(|unit| format!("{source}{unit}"))),
            (ExprKind::Constant(_), Type::Float, Type::Bool) if source.ends_with('%') => {
                fault.fix(expr.span, format!("chance({source})"))
            }
            (ExprKind::Constant(_), Type::Int | Type::Float, Type::Text) if source.parse::<f64>().is_ok() => {
                fault.fix(expr.span, format!("\"{source}\""))
            }
            (_, Type::Duration, Type::Int | Type::Float) => fault
                .help("`hours(…)` and `seconds(…)` give a duration as a number")
                .offer(expr.span, ["hours", "seconds"].map(|function| format!("{function}({source})"))),
            (_, Type::Clock, Type::Time) => fault.help("to test the time of day, use `during(start, end)`"),
            _ => fault,
        }
    }

    fn reads_as(&self, text: &str, ty: Type) -> bool {
        use ast::Literal::{Bool, Clock, Duration, Float, Int, Time};
        let Some(literal) = parse_literal(text) else { return false };
        matches!(
            (literal, ty),
            (Int(_) | Float(_), Type::Int | Type::Float)
                | (Bool(_), Type::Bool)
                | (Time { .. }, Type::Time)
                | (Duration(_), Type::Duration)
                | (Clock(_), Type::Clock)
        )
    }

    /// Brings values to one type, and gives it. `what` names any one of them.
    pub fn unify(&mut self, values: &mut [&mut Expr], what: &str) -> Type {
        // Strings that look like numbers are texts to a scenario that compares them with one.
        for value in values.iter().filter(|_| values.iter().any(|value| value.ty == Type::Text)) {
            if let ExprKind::Column(column) = value.kind
                && self.columns[column].has_numbers_in_strings()
            {
                self.wanted_types.insert(column, Type::Text);
            }
        }
        // A column whose sample is all nulls has only a guess for a type, so the others decide.
        let is_guess = |value: &Expr| matches!(value.kind, ExprKind::Column(column) if self.columns[column].empty);
        let typed = || values.iter().filter(|value| value.ty != Type::Unknown);
        let Some(first) = typed().find(|value| !is_guess(value)).or_else(|| typed().next()) else {
            return Type::Unknown;
        };
        let has_float = first.ty.is_number() && typed().any(|value| value.ty == Type::Float);
        let ty = if has_float { Type::Float } else { first.ty };
        let first = Expr::clone(first);
        for value in values {
            if value.ty == ty || value.ty == Type::Unknown || (value.ty.is_number() && ty.is_number()) {
                **value = self.coerce(value.clone(), ty, what);
                continue;
            }
            let fault = type_mismatch(value, &[ty], what).related(first.span, format!("this is {}", a(first.ty)));
            let fault = self.with_way_to(fault, value, ty);
            let has_stray = matches!(first.kind, ExprKind::Column(column) if self.columns[column].stray.is_some());
            let fault =
                if has_stray { self.with_way_to(Diagnostic { fix: None, ..fault }, &first, value.ty) } else { fault };
            self.report(fault);
            **value = Expr::null(ty, value.span);
        }
        ty
    }

    /// Whether it is a constant, or a list of them.
    pub fn expect_constant(&mut self, expr: &Expr, what: &str) -> bool {
        let Some(computed) =
            expr.items().unwrap_or(std::slice::from_ref(expr)).iter().find(|item| item.constant().is_none())
        else {
            return true;
        };
        let fault = Diagnostic::new(&codes::NOT_CONSTANT, computed.span, format!("{what} must be a constant"));
        self.report(fault.help("it may hold literals, params and arithmetic on them"));
        false
    }

    pub fn check_limits(&mut self, expr: &Expr, limits: Limits, what: &str) {
        let Some(value) = expr.constant_number() else { return };
        let (least, greatest) = limits.bounds(expr.ty);
        if least.is_some_and(|least| value < least) || greatest.is_some_and(|greatest| value > greatest) {
            let mut fault = Diagnostic::new(&codes::OUT_OF_RANGE, expr.span, format!("{what} must be {limits}"));
            let source = self.sources.text(expr.span);
            if limits == Limits::Share && (1.0..=100.0).contains(&value) {
                fault = fault.help(format!("for {value} percent, write `{value}%`"));
                fault = if source.parse::<f64>().is_ok() { fault.fix(expr.span, format!("{source}%")) } else { fault };
            }
            self.report(fault);
        }
    }
}
