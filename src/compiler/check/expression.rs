//! Expressions.

use super::checker::{Binding, Checker};
use super::codes;
use super::message::message_column;
use super::names::nearest_key;
use super::types::{a, folded};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::ir::Builder;
use crate::compiler::program::{Constant, Context, Expr, ExprKind, Traits};
use crate::compiler::syntax::ast::{self, Literal, Operator};
use crate::data::number::Exact;
use crate::data::table::{Column, Type, bits};
use crate::data::text::nearest;
use crate::data::time::{SECOND, Zone};

pub const CONTEXT: [&str; 10] =
    ["time", "id", "row", "stream", "value", "start", "end", "progress", "elapsed", "elapsed_rows"];

impl Checker<'_> {
    pub fn value(&mut self, expr: &ast::Expr) -> Expr {
        let checked = self.value_or_list(expr);
        if checked.items().is_none() {
            return checked;
        }
        let fault = Diagnostic::new(&codes::TYPE_MISMATCH, expr.span, "one value must stand here, and this is a list");
        let picked = format!("pick({})", self.sources.text(expr.span));
        self.fail(fault.help("to choose one of its items, write `pick([…])`").offer(expr.span, [picked]))
    }

    /// A list's items; none if it is not one.
    pub fn list(&mut self, expr: &ast::Expr, what: &str) -> Option<Vec<Expr>> {
        match self.value_or_list(expr) {
            Expr { kind: ExprKind::List(items), .. } => Some(items),
            Expr { ty: Type::Unknown, .. } => None,
            other => {
                let message = format!("{what} must be a list, and this is {}", a(other.ty));
                let fault = Diagnostic::new(&codes::TYPE_MISMATCH, other.span, message);
                self.report(fault.fix(other.span, format!("[{}]", self.sources.text(other.span))));
                None
            }
        }
    }

    pub fn value_or_list(&mut self, expr: &ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.value {
            ast::ExprKind::Literal(literal) => self.literal(literal, span),
            ast::ExprKind::List(items) => {
                let items: Vec<Expr> = items.iter().map(|item| self.value(item)).collect();
                // Items are brought to one type where the list is used; a key's need not be.
                let widest = items.iter().map(|item| item.ty).find(|&ty| ty == Type::Float);
                let ty = widest.or(items.first().map(|item| item.ty)).unwrap_or(Type::Unknown);
                Expr::new(ExprKind::List(items), ty, span)
            }
            ast::ExprKind::Column(name) => {
                let column = self.use_column(name, span);
                self.cell_of(column, span)
            }
            ast::ExprKind::Variable(name) => self.variable(name, span),
            ast::ExprKind::Context(name) => self.context(name, span),
            ast::ExprKind::Call { function, arguments } => self.function_call(function, arguments, span),
            ast::ExprKind::Negate(operand) => {
                let operand = self.value(operand);
                if operand.ty == Type::Unknown {
                    return Expr::null(Type::Unknown, span);
                }
                let operand = self.one_of(operand, &[Type::Int, Type::Float, Type::Duration], "what follows `-`");
                let ty = operand.ty;
                folded(Expr::new(ExprKind::Negate(Box::new(operand)), ty, span))
            }
            ast::ExprKind::Not(operand) => {
                negated_if(true, self.typed(operand, Type::Bool, "what follows `not`"), span)
            }
            ast::ExprKind::Binary { operator, left, right } => self.binary(operator, left, right, span),
            ast::ExprKind::Between { negated, value, low, high } => {
                let mut operands = [value, low, high].map(|operand| self.value(operand));
                self.unify(&mut operands.each_mut(), "a bound of `between`");
                negated_if(*negated, Expr::new(ExprKind::Between(Box::new(operands)), Type::Bool, span), span)
            }
            ast::ExprKind::In { negated, value, list } => {
                let (mut value, mut items) =
                    (self.value(value), self.list(list, "what follows `in`").unwrap_or_default());
                self.unify(&mut [&mut value].into_iter().chain(&mut items).collect::<Vec<_>>(), "an item of this list");
                negated_if(*negated, Expr::new(ExprKind::In(Box::new(value), items), Type::Bool, span), span)
            }
            ast::ExprKind::IsNull { negated, value } => {
                negated_if(*negated, Expr::new(ExprKind::IsNull(Box::new(self.value(value))), Type::Bool, span), span)
            }
        }
    }

    fn literal(&self, literal: &Literal, span: Span) -> Expr {
        let (ty, word) = match *literal {
            Literal::Text(ref text) => {
                return Expr::new(ExprKind::Constant(Constant::Text(text.clone())), Type::Text, span);
            }
            Literal::Null => return Expr::null(Type::Unknown, span),
            Literal::Bool(value) => (Type::Bool, value.into()),
            Literal::Int(value) => (Type::Int, value),
            Literal::Float(value) => {
                let digits = long_digits(self.sources.text(span), value);
                return Expr { digits, ..Expr::word(Type::Float, bits(value), span) };
            }
            Literal::Duration(length) => (Type::Duration, length),
            Literal::Clock(time) => (Type::Clock, time),
            Literal::Time { wall, offset: Some(offset) } => (Type::Time, wall - i64::from(offset) * SECOND),
            Literal::Time { wall, offset: None } => (Type::Time, self.zone.instant(wall)),
        };
        Expr::word(ty, word, span)
    }

    fn cell_of(&self, column: Option<usize>, span: Span) -> Expr {
        column.map_or(Expr::null(Type::Unknown, span), |column| {
            Expr::new(ExprKind::Column(column), self.columns[column].ty, span)
        })
    }

    pub fn binding(&mut self, name: &str, span: Span) -> Option<Binding> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(name)).cloned();
        if found.is_none() {
            let known = self.scopes.iter().flat_map(|scope| scope.keys());
            let fault = Diagnostic::new(&codes::UNKNOWN_VARIABLE, span, format!("`${name}` is not defined here"))
                .suggest(span, nearest_key(name, known).map(|meant| format!("${meant}")))
                .or_help(|| match self.modules.is_in_recipe(span) {
                    true => format!("declare it with `param ${name} = …`, as this block sees no `let`"),
                    false => format!("declare it with `param ${name} = …` or `let ${name} = …`"),
                });
            self.report(fault);
        }
        found
    }

    fn variable(&mut self, name: &str, span: Span) -> Expr {
        match self.binding(name, span) {
            Some(Binding::Value(value)) => Expr { span, ..value },
            Some(Binding::Columns(columns)) if columns.len() > 1 => {
                let message = format!("`${name}` stands for {} columns, and one value must stand here", columns.len());
                let fault = Diagnostic::new(&codes::TYPE_MISMATCH, span, message);
                self.fail(fault.help("call the def with `on each`, or use `@value` in a rule on them"))
            }
            Some(Binding::Columns(columns)) => self.cell_of(columns.first().copied(), span),
            None => Expr::null(Type::Unknown, span),
        }
    }

    fn context(&mut self, name: &str, span: Span) -> Expr {
        let fault = |message: String| Diagnostic::new(&codes::BAD_CONTEXT, span, message);
        let (context, ty, traits) = match name {
            "time" => (Context::Time, Type::Time, Traits::TIME),
            "id" => (Context::Id, self.id.map_or(Type::Int, |id| self.columns[id].ty), Traits::empty()),
            "row" => (Context::Row, Type::Int, Traits::empty()),
            "stream" => (Context::Stream, Type::Text, Traits::empty()),
            "start" => (Context::Start, Type::Time, Traits::SPAN),
            "end" => (Context::End, Type::Time, Traits::SPAN),
            "progress" => (Context::Progress, Type::Float, Traits::PROGRESS),
            "elapsed" if self.here.has_elapsed => (Context::Elapsed, Type::Duration, Traits::TIME.union(Traits::FLOW)),
            "elapsed_rows" if self.here.has_elapsed => (Context::ElapsedRows, Type::Int, Traits::FLOW),
            "elapsed" | "elapsed_rows" => {
                let instead = if name == "elapsed" { "@time - @start" } else { "@row - 1" };
                let help = format!("use it inside an episode or in an error's arguments, or write `{instead}`");
                return self.fail(fault(format!("`@{name}` has nothing to count from here")).help(help));
            }
            "value" if self.here.value.is_some() => return self.cell_of(self.here.value, span),
            "value" => {
                let fault = fault("`@value` needs a single column in hand".to_owned());
                return self.fail(fault.help("use it in a rule on one column, or write `on each` before several"));
            }
            _ if let Some(column) = message_column(name) => {
                let fault = fault(format!("there is no `@{name}`"));
                return self
                    .fail(fault.help(format!("that of a topic's message is the column {column}, with the backticks")));
            }
            _ => {
                let fault = fault(format!("there is no `@{name}`"))
                    .suggest(span, nearest(name, CONTEXT).map(|meant| format!("@{meant}")));
                return self.fail(fault.or_help(|| format!("the context is @{}", CONTEXT.join(", @"))));
            }
        };
        Expr::new(ExprKind::Context(context), ty, span).with(self.require(traits, &format!("@{name}"), span))
    }

    fn binary(&mut self, operator: &ast::Spanned<Operator>, left: &ast::Expr, right: &ast::Expr, span: Span) -> Expr {
        let sign = self.sources.text(operator.span).to_owned();
        let mut operands = [left, right].map(|operand| self.value(operand));
        let ty = match operator.value {
            Operator::And | Operator::Or => {
                operands = operands.map(|operand| self.coerce(operand, Type::Bool, &format!("each side of `{sign}`")));
                Type::Bool
            }
            _ if operator.value.is_arithmetic() => match self.arithmetic_type(operator, &operands) {
                Some(ty) => ty,
                None => return Expr::null(Type::Unknown, span),
            },
            _ => {
                if right.value == ast::ExprKind::Literal(Literal::Null) {
                    let test = if operator.value == Operator::NotEqual { "is not null" } else { "is null" };
                    let fault =
                        Diagnostic::new(&codes::COMPARED_WITH_NULL, span, "a comparison with null is never true");
                    self.report(fault.fix(operator.span.to(right.span), test));
                }
                self.unify(&mut operands.each_mut(), &format!("the other side of `{sign}`"));
                Type::Bool
            }
        };
        folded(Expr::new(ExprKind::Binary(operator.value, Box::new(operands)), ty, span))
    }

    /// Nothing if the result is null or at fault.
    fn arithmetic_type(&mut self, operator: &ast::Spanned<Operator>, [left, right]: &[Expr; 2]) -> Option<Type> {
        let ty = Builder::arithmetic_type(operator.value, left.ty, right.ty);
        if ty.is_some() || left.ty == Type::Unknown || right.ty == Type::Unknown {
            return ty;
        }
        let message =
            format!("`{}` does not take {} and {}", self.sources.text(operator.span), a(left.ty), a(right.ty));
        let mut fault = Diagnostic::new(&codes::TYPE_MISMATCH, left.span.to(right.span), message);
        for (operand, other) in [(left, right), (right, left)] {
            let wanted = match (operand.ty, other.ty) {
                (Type::Text, Type::Time | Type::Duration)
                    if matches!(operator.value, Operator::Add | Operator::Subtract) =>
                {
                    Type::Time
                }
                (Type::Int | Type::Float, Type::Time | Type::Duration) => Type::Duration,
                (Type::Text, _) => Type::Float,
                _ => continue,
            };
            fault = self.with_way_to(fault, operand, wanted);
        }
        let joins_text = operator.value == Operator::Add && (left.ty, right.ty) == (Type::Text, Type::Text);
        self.report(if joins_text { fault.or_help(|| "to join texts, use `concat(a, b)`".to_owned()) } else { fault });
        None
    }
}

/// The digits of a float's literal, if the float lacks some of them.
fn long_digits(literal: &str, value: f64) -> Option<Exact> {
    let plain = Column::typed("", Type::Float, None, &Zone::default());
    let (word, numeral) = (bits(value), literal.replace('_', ""));
    plain.is_rounded(word, numeral.as_bytes()).then(|| plain.exact(word, numeral.as_bytes()))?
}

fn negated_if(negated: bool, condition: Expr, span: Span) -> Expr {
    if negated { folded(Expr::new(ExprKind::Not(Box::new(condition)), Type::Bool, span)) } else { condition }
}
