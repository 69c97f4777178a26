//! Expressions and the arguments of calls.

use std::collections::BTreeSet;

use super::{Args, Kind, Lower};
use crate::compiler::ir::{Builder, Val};
use crate::compiler::plan::Part;
use crate::compiler::program::{Call, Expr, ExprKind, Traits};
use crate::compiler::syntax::ast::Operator;
use crate::data::table::Type;

impl<'a> Lower<'a> {
    pub fn expr(&mut self, expr: &'a Expr) -> Val {
        match &expr.kind {
            ExprKind::Constant(constant) => Val::constant(expr.ty, constant.word(&mut self.texts)),
            ExprKind::Column(column) => self.value(*column),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Context(context) => self.as_part(Part::Named(context.name()), |b| b.context(*context)),
            ExprKind::Call(call) => self.function(call, expr.ty),
            // What is drawn or changes over time is hardly ever whole, and would always give null.
            ExprKind::Convert(operand) if expr.ty == Type::Int && operand.traits.intersects(Traits::BEYOND_TUPLE) => {
                self.on(operand, Builder::round_to_int)
            }
            ExprKind::Convert(operand) => self.on(operand, |b, value| b.convert(value, expr.ty)),
            ExprKind::Negate(operand) => self.on(operand, Builder::negate),
            ExprKind::Not(operand) => self.on(operand, Builder::not),
            ExprKind::IsNull(operand) => self.on(operand, Builder::is_null),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands),
            ExprKind::Between(operands) => {
                let [value, low, high] = operands.each_ref().map(|operand| self.operand(operand));
                let above = self.compare_exactly(Operator::GreaterOrEqual, value, low);
                Builder::connect(self, Operator::And, above, |b| b.compare_exactly(Operator::LessOrEqual, value, high))
            }
            ExprKind::In(value, items) => self.among(value, items),
            ExprKind::List(_) | ExprKind::Statement(_) => unreachable!("the checker allows these only as arguments"),
        }
    }

    /// Whether a condition is true, as a plain bool.
    pub fn holds(&mut self, condition: &'a Expr) -> Val {
        self.on(condition, Builder::is_true)
    }

    fn on(&mut self, operand: &'a Expr, apply: impl FnOnce(&mut Builder, Val) -> Val) -> Val {
        let value = self.expr(operand);
        apply(self, value)
    }

    fn binary(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Val {
        let left = self.operand(left);
        if matches!(operator, Operator::And | Operator::Or) {
            return Builder::connect(self, operator, left.value, |b| b.expr(right));
        }
        let right = self.operand(right);
        if operator.is_arithmetic() {
            self.arithmetic(operator, left.value, right.value)
        } else {
            self.compare_exactly(operator, left, right)
        }
    }

    fn among(&mut self, value: &'a Expr, items: &'a [Expr]) -> Val {
        let value = self.operand(value);
        let (mut found, mut unsure) = (Val::FALSE, Val::FALSE);
        for item in items {
            let item = self.operand(item);
            let equal = self.compare_exactly(Operator::Equal, value, item);
            let (is_equal, is_null) = (self.is_true(equal), self.is_null(equal));
            (found, unsure) = (self.either(found, is_equal), self.either(unsure, is_null));
        }
        let otherwise = self.null_if(unsure, Val::FALSE);
        self.select(found, Val::TRUE, otherwise)
    }

    /// Ahead of the statements a `let` has not run yet, so its definition is computed again on the clean tuple.
    fn local(&mut self, index: usize) -> Val {
        if !self.is_ahead {
            return self.locals[&index].value;
        }
        // A chain of `let`s can be longer than the stack is deep, so those that it builds on go first, oldest first.
        let (mut needed, mut unvisited) = (BTreeSet::new(), vec![index]);
        while let Some(local) = unvisited.pop() {
            if !self.is_computed(&self.local_name(local)) && needed.insert(local) {
                self.locals[&local].definition.walk(&mut |part| {
                    if let ExprKind::Local(inner) = part {
                        unvisited.push(*inner);
                    }
                });
            }
        }
        needed.into_iter().for_each(|local| _ = self.local_ahead(local));
        self.local_ahead(index)
    }

    fn local_name(&self, index: usize) -> String {
        format!("local {index} in lane {}", self.locals[&index].lane)
    }

    fn local_ahead(&mut self, index: usize) -> Val {
        let local = self.locals[&index];
        self.ahead_once(self.local_name(index), |b| {
            let outer = b.place.clone();
            (b.place.lane, b.place.sharing) = (local.lane, Vec::new());
            let value = b.expr(local.definition);
            b.place = outer;
            value
        })
    }

    fn function(&mut self, call: &'a Call, ty: Type) -> Val {
        let Kind::Function(_, lower) = (self.catalogue)(&call.builtin) else {
            unreachable!("the checker allows only functions here")
        };
        let (args, null) = self.args(call);
        let result = |b: &mut Self| b.as_part(Part::Named(call.builtin.name), |b| lower(b, &args));
        Builder::choose(self, null, |_| Val::null(ty), result)
    }

    /// A call's arguments for use where none is null, and whether one is.
    pub(super) fn args(&mut self, call: &'a Call) -> (Args<'a>, Val) {
        let sees_nulls = call.builtin.traits.intersects(Traits::ON_NULL_ARGUMENT);
        let (mut all, mut any_null) = (Vec::new(), Val::FALSE);
        for index in 0..call.arguments.len() {
            let eager = call.builtin.parameter(index).is_some_and(|p| p.takes.is_value() && !p.lazy);
            if !eager || call.argument(index).is_none() {
                all.push(Val::null(Type::Unknown));
                continue;
            }
            let value = self.argument(call, index);
            let null = if sees_nulls { Val::FALSE } else { self.is_null(value) };
            any_null = self.either(any_null, null);
            all.push(if sees_nulls { value } else { value.present() });
        }
        (Args { call, all }, any_null)
    }

    /// One argument, brought within its parameter's limits.
    pub fn argument(&mut self, call: &'a Call, index: usize) -> Val {
        let (Some(argument), Some(parameter)) = (call.argument(index), call.builtin.parameter(index)) else {
            return Val::null(Type::Unknown);
        };
        let value = self.expr(argument);
        let bound = |bound: f64| {
            if value.ty == Type::Float { Val::float(bound) } else { Val::constant(value.ty, bound as i64) }
        };
        let (least, greatest) = parameter.limits.bounds(value.ty);
        let value = least.map_or(value, |least| self.max(value, bound(least)));
        greatest.map_or(value, |greatest| self.min(value, bound(greatest)))
    }
}
