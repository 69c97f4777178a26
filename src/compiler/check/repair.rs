//! Repairs, and the columns that they can work on.

use super::checker::{Checker, EventTime};
use super::codes;
use super::columns::Selection;
use super::method_call::number;
use super::methods::{Makes, Sort, number_source};
use super::types::a;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::Repair;
use crate::compiler::program::{Constant, Expr, Traits, call_source};
use crate::compiler::syntax::ast::{self, Family};
use crate::compiler::syntax::text_source;
use crate::data::number::round;
use crate::data::table::{Column, Type, bits};
use crate::data::text::quote;

/// A repair before it meets its columns.
pub(super) struct UnboundRepair {
    repair: Repair,
    /// That of `set`.
    value: Option<Expr>,
    pub period: Option<f64>,
    pub source: String,
}

impl UnboundRepair {
    /// A `set` of a bool or a time can only be meant for flags or times.
    pub fn suits_measurements(&self) -> bool {
        self.value.as_ref().is_none_or(|value| !matches!(value.ty, Type::Bool | Type::Time))
    }
}

impl Checker<'_> {
    pub fn unbound_repair(&mut self, written: &ast::Method) -> Option<UnboundRepair> {
        let (method, mut arguments) = self.method_call(written, Sort::Repair)?;
        let Makes::Repair(repair) = &method.makes else { return None };
        if *repair == Repair::Interpolate && matches!(&self.needs.time, EventTime::Candidates(all) if all.len() == 1) {
            // It goes by the event time if there is one, so that must not be in doubt.
            self.require(Traits::TIME, method.name, written.name.span);
        }
        let source = |value: &Expr| match (number(value), value.constant()) {
            (Some(number), _) if value.ty == Type::Float => number_source(number),
            (Some(_), Some(Constant::Word(whole))) => whole.to_string(),
            (_, Some(Constant::Text(text))) => text_source(text),
            _ => self.sources.text(value.span).to_owned(),
        };
        if matches!(repair, Repair::Set(_)) {
            let source = call_source(method.name, arguments.iter().map(source));
            return Some(UnboundRepair { repair: repair.clone(), value: arguments.pop(), period: None, source });
        }
        let source = call_source(method.name, arguments.iter().map(|period| format!("period: {}", source(period))));
        Some(UnboundRepair { repair: repair.clone(), value: None, period: arguments.first().and_then(number), source })
    }

    /// The columns after `on`, or else all that the repair can fill.
    pub fn columns_to_fill(
        &mut self,
        unbound: &UnboundRepair,
        targets: Option<&ast::Targets>,
        span: Span,
    ) -> Selection {
        let needs_numbers = matches!(unbound.repair, Repair::Mean | Repair::Interpolate);
        let mut selection = self.selection(targets, needs_numbers.then_some(Family::Numeric), span);
        if needs_numbers {
            self.keep_numbers(&mut selection, &format!("`{}`", unbound.source), targets);
        }
        if let Some(value) = unbound.value.as_ref().filter(|_| targets.is_none() && !selection.is_empty()) {
            selection.retain(|&(column, _)| stored(value, &self.columns[column]).is_some());
            if selection.is_empty() && !self.columns.open {
                let message = format!("this is {}, which fits none of the columns", a(value.ty));
                let fault = Diagnostic::new(&codes::BAD_STEP_COLUMNS, value.span, message);
                self.report(fault.help("name the columns to fill after `on`"));
            }
        }
        selection
    }

    pub fn repair_on(&mut self, unbound: &UnboundRepair, selection: &Selection) -> Repair {
        let identifying = if unbound.repair == Repair::Drop { Default::default() } else { self.identifying() };
        let mut values = Vec::new();
        for &(column, span) in selection {
            let (name, ty) = (quote(&self.columns[column].name), self.columns[column].ty);
            let fault = |message| Diagnostic::new(&codes::BAD_STEP_COLUMNS, span, message);
            if identifying.contains(&column) {
                let fault = fault(format!("a repair cannot change {name}, which `time`, `key` or `id` uses"));
                self.report(fault.help("leave the column out, or repair with `drop`"));
            } else if let Some(value) = &unbound.value {
                values.push(stored(value, &self.columns[column]).unwrap_or_else(|| {
                    let fault =
                        fault(format!("the value of `{}` does not fit {name}, which is {}", unbound.source, a(ty)));
                    let fault = self.with_reason_for_type(fault, column, value.ty);
                    self.report(fault);
                    Constant::Word(ty.null())
                }));
            }
        }
        if unbound.value.is_some() { Repair::Set(values) } else { unbound.repair.clone() }
    }
}

fn is_null(value: &Expr) -> bool {
    matches!(value.constant(), Some(&Constant::Word(word)) if value.ty == Type::Unknown || value.ty.is_null(word))
}

/// A constant as the column would hold it, if it can. A number that is too long for a word is given as its cell.
fn stored(value: &Expr, column: &Column) -> Option<Constant> {
    if let Some((_, spelling)) = value.long_constant(column).and_then(|exact| column.spell(exact)) {
        return String::from_utf8(spelling).ok().map(Constant::Text);
    }
    let word = match (column.ty, number(value)) {
        (ty, _) if ty == Type::Unknown || is_null(value) => ty.null(),
        (Type::Float, Some(x)) => column.held(bits(column.decimals.map_or(x, |decimals| round(x, decimals.into())))),
        (Type::Int, Some(x)) if value.ty == Type::Float => {
            crate::data::number::to_int(x).filter(|&whole| whole as f64 == x)?
        }
        (ty, _) => return value.constant().filter(|_| ty == value.ty).cloned(),
    };
    Some(Constant::Word(word))
}
