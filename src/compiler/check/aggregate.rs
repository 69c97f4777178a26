//! The calls in an `expect` that make one value of a table, such as `mean(temp, from: input)`.

use super::checker::Checker;
use super::{Declarations, Environment, Modules, Override, codes};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::Preparation;
use crate::compiler::program::{Expr, Program, Traits};
use crate::compiler::syntax::ast::{self, ExprKind, Item};
use crate::data::table::{Column, Type};
use crate::data::text::{listing, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Rows,
    Every,
    Some,
    Sum,
    Mean,
    Std,
    Min,
    Max,
    Distinct,
    First,
    Last,
}

/// Each with its name, and what it gives.
pub const AGGREGATES: [(&str, Function, &str); 11] = [
    ("rows", Function::Rows, "The count of rows, or of those on which a condition is true."),
    ("every", Function::Every, "Whether a condition is true on every row; null if there is no row."),
    ("some", Function::Some, "Whether a condition is true on any row."),
    ("sum", Function::Sum, "The sum of the values that are not null."),
    ("mean", Function::Mean, "The mean of the values that are not null."),
    ("std", Function::Std, "The sample standard deviation of the values that are not null."),
    ("min", Function::Min, "The least value."),
    ("max", Function::Max, "The greatest value."),
    ("distinct", Function::Distinct, "The count of different values, without null."),
    ("first", Function::First, "The value in the first row, which may be null."),
    ("last", Function::Last, "The value in the last row, which may be null."),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Input,
    Output,
    Log,
    /// The output of the preparation with this index.
    Prepared(usize),
}

#[derive(Clone)]
pub struct Aggregate {
    pub function: Function,
    pub table: Table,
    /// Only `rows` may lack it.
    pub value: Option<ast::Expr>,
    pub filter: Option<ast::Expr>,
    pub span: Span,
}

/// An aggregate's expressions, checked against the columns of its table.
pub struct Question {
    pub program: Program,
    pub value: Option<Expr>,
    pub filter: Option<Expr>,
}

/// Names are trimmed, so no real column starts with this. What follows is the name of a column of the input.
pub const OF_INPUT: &str = "\0clean ";
/// In place of that name, for the row's position in the input.
pub const POSITION: &str = "\0row";

impl Aggregate {
    /// Nothing for any other expression, such as `min(a, b)`.
    pub fn of(call: &ast::Expr, preparations: &[Preparation]) -> Option<Result<Self, Diagnostic>> {
        let ExprKind::Call { function, arguments } = &call.value else { return None };
        let &(name, function, _) = AGGREGATES.iter().find(|(name, ..)| *name == function.value)?;
        let values: Vec<_> = arguments.iter().filter(|argument| argument.name.is_none()).collect();
        if values.len() > 1 && matches!(function, Function::Min | Function::Max) {
            return None;
        }
        let fault = |span, message: String| {
            let usage = format!("it is called as `{name}(x)`, or as `{name}(x, where: condition, from: input)`");
            Some(Err(Diagnostic::new(&codes::BAD_EXPECTATION, span, message).help(usage)))
        };
        if values.len() > 1 || (values.is_empty() && function != Function::Rows) {
            return fault(call.span, format!("`{name}` takes one expression"));
        }
        let (mut filter, mut from) = (None, None);
        for (label, value) in arguments.iter().filter_map(|it| Some((it.name.as_ref()?, &it.value))) {
            let place = match label.value.as_str() {
                "where" => &mut filter,
                "from" => &mut from,
                other => return fault(label.span, format!("`{name}` has no parameter `{other}`")),
            };
            if place.replace(value.clone()).is_some() {
                return fault(label.span, format!("`{}` is given twice", label.value));
            }
        }
        let value = values.first().map(|argument| argument.value.clone());
        let table = from.map_or(Ok(Table::Output), |from| table(&from, preparations));
        Some(table.and_then(|table| Self { function, table, value, filter, span: call.span }.with_clean_columns()))
    }

    /// Calls `visit` on each part of its expressions, the outer ones first.
    pub fn each_part(&mut self, visit: &mut dyn FnMut(&mut ast::Expr)) {
        let mut open: Vec<&mut ast::Expr> = self.filter.iter_mut().chain(&mut self.value).collect();
        while let Some(expr) = open.pop() {
            visit(expr);
            open.extend(expr.value.operands_mut());
        }
    }

    /// The columns that it names.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.clone().each_part(&mut |part| {
            if let ExprKind::Column(name) = &part.value {
                names.push(name.clone());
            }
        });
        names
    }

    /// Makes a column of each `clean(x)`, so that it can stand wherever a column can.
    fn with_clean_columns(mut self) -> Result<Self, Diagnostic> {
        let (mut first, table) = (None, self.table);
        self.each_part(&mut |part| {
            let ExprKind::Call { function, arguments } = &part.value else { return };
            let name = match (function.value.as_str(), &arguments[..]) {
                ("clean", [only]) if let ExprKind::Column(name) = &only.value.value => name.trim(),
                ("clean", [only]) if only.value.value == ExprKind::Context("row".to_owned()) => POSITION,
                _ => return,
            };
            part.value = ExprKind::Column(format!("{OF_INPUT}{name}"));
            first.get_or_insert(part.span);
        });
        match first.filter(|_| table != Table::Output) {
            None => Ok(self),
            Some(span) => Err(Diagnostic::new(&codes::BAD_EXPECTATION, span, "only the rules' output has `clean`")
                .help("it gives the cell of the input row that an output row comes from")),
        }
    }

    /// With no `columns`, any name will do.
    pub fn check(
        &self,
        modules: &Modules,
        overrides: &[Override],
        columns: Option<&[Column]>,
    ) -> Result<Question, Vec<Diagnostic>> {
        let modules = modules.only(|item| match item {
            Item::Param { .. } | Item::Zone(_) => true,
            Item::Time(_) | Item::Key(_) => self.table != Table::Log,
            _ => false,
        });
        let (declarations, mut columns) = (Declarations::of(modules.main()), columns.map(<[Column]>::to_vec));
        loop {
            let environment = Environment { columns: columns.as_deref(), overrides, ..Environment::default() };
            let mut checker = Checker::new(&modules, &declarations, environment, columns.clone());
            let (program, (value, filter)) = checker.program_and(|checker| checker.aggregated(self));
            if checker.wanted_types.is_empty() {
                // Without columns, the faults of the declarations are the scenario's own check's to find.
                let is_inside = |span: Span| (self.span.start..self.span.end).contains(&span.start);
                checker.diagnostics.retain(|fault| fault.is_error() && (columns.is_some() || is_inside(fault.span)));
                let question = Question { program, value, filter };
                return if checker.diagnostics.is_empty() { Ok(question) } else { Err(checker.diagnostics) };
            }
            columns = Some(checker.retyped_columns());
        }
    }
}

impl Question {
    /// That of what `function` makes of its values.
    pub fn result_type(&self, function: Function) -> Type {
        let ty = self.value.as_ref().map_or(Type::Unknown, |value| value.ty);
        match function {
            Function::Rows | Function::Distinct => Type::Int,
            Function::Every | Function::Some => Type::Bool,
            Function::Mean | Function::Std if ty == Type::Int => Type::Float,
            _ => ty,
        }
    }
}

fn table(from: &ast::Expr, preparations: &[Preparation]) -> Result<Table, Diagnostic> {
    let name = if let ExprKind::Column(name) = &from.value { name.as_str() } else { "" };
    let prepared = preparations.iter().enumerate().map(|(index, it)| (it.name.as_str(), Table::Prepared(index)));
    let tables = [("input", Table::Input), ("output", Table::Output), ("log", Table::Log)].into_iter().chain(prepared);
    tables.clone().find(|(known, _)| *known == name).map(|(_, table)| table).ok_or_else(|| {
        let choices = listing(tables.map(|(name, _)| quote(name)), "or");
        Diagnostic::new(&codes::BAD_EXPECTATION, from.span, format!("`from` takes {choices}"))
    })
}

impl Checker<'_> {
    fn aggregated(&mut self, aggregate: &Aggregate) -> (Option<Expr>, Option<Expr>) {
        const AMOUNTS: &[Type] = &[Type::Int, Type::Float, Type::Duration];
        let value = aggregate.value.as_ref().map(|written| match aggregate.function {
            Function::Rows | Function::Every | Function::Some => self.typed(written, Type::Bool, "a condition"),
            Function::Sum | Function::Mean | Function::Std => {
                let value = self.value(written);
                if value.ty == Type::Unknown { value } else { self.one_of(value, AMOUNTS, "what is added up") }
            }
            _ => self.value(written),
        });
        let filter = aggregate.filter.as_ref().map(|written| self.typed(written, Type::Bool, "`where`"));
        let banned = Traits::BEYOND_TUPLE.difference(Traits::TIME.union(Traits::HISTORY));
        for expr in value.iter().chain(&filter).filter(|expr| expr.traits.intersects(banned)) {
            let message = "this draws, or depends on the statements or on the whole input";
            let fault = Diagnostic::new(&codes::BAD_EXPECTATION, expr.span, message);
            self.report(fault.help("use the row's cells, `clean`, and functions of earlier rows such as `prev`"));
        }
        (value, filter)
    }
}
