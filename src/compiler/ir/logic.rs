//! Nulls, comparisons and three-valued logic.

use super::{Builder, Primitive, Val};
use crate::compiler::syntax::ast::Operator;
use crate::data::table::Type;
use crate::runtime::Texts;

/// A *plain* bool is one that is never null.
impl Builder {
    pub fn is_null(&mut self, value: Val) -> Val {
        match value.ty {
            _ if !value.nullable => Val::FALSE,
            Type::Float => self.raw(Primitive::Unordered, value, value),
            ty => self.raw(Primitive::Equal, value, Val::null(ty)),
        }
    }

    pub fn is_present(&mut self, value: Val) -> Val {
        let null = self.is_null(value);
        self.not(null)
    }

    pub fn any_null(&mut self, values: &[Val]) -> Val {
        values.iter().fold(Val::FALSE, |found, &value| {
            let null = self.is_null(value);
            self.either(found, null)
        })
    }

    pub fn null_if(&mut self, condition: Val, value: Val) -> Val {
        self.select(condition, Val::null(value.ty), value)
    }

    /// `result`, or null if one of `operands` is.
    pub fn propagate_null(&mut self, operands: &[Val], result: Val) -> Val {
        let null = self.any_null(operands);
        self.null_if(null, result)
    }

    pub fn or_else(&mut self, value: Val, fallback: Val) -> Val {
        let null = self.is_null(value);
        self.select(null, fallback, value.present())
    }

    /// Whether a bool is true, as a plain one.
    pub fn is_true(&mut self, value: Val) -> Val {
        if value.nullable { self.raw(Primitive::Equal, value, Val::TRUE) } else { value }
    }

    pub fn not(&mut self, value: Val) -> Val {
        let result = self.raw(Primitive::Equal, value, Val::FALSE);
        self.propagate_null(&[value], result)
    }

    /// `and` of plain bools.
    pub fn both(&mut self, a: Val, b: Val) -> Val {
        match (a.known(), b.known()) {
            (Some(0), _) | (_, Some(1)) => a,
            (Some(_), _) | (_, Some(_)) => b,
            _ => self.raw(Primitive::And, a, b).typed(Type::Bool),
        }
    }

    /// `or` of plain bools.
    pub fn either(&mut self, a: Val, b: Val) -> Val {
        match (a.known(), b.known()) {
            (Some(1), _) | (_, Some(0)) => a,
            (Some(_), _) | (_, Some(_)) => b,
            _ => self.raw(Primitive::Or, a, b).typed(Type::Bool),
        }
    }

    /// `and` or `or`, which does not compute `right` once `left` has settled the matter.
    pub fn connect<B: AsMut<Builder>>(
        owner: &mut B,
        operator: Operator,
        left: Val,
        right: impl FnOnce(&mut B) -> Val,
    ) -> Val {
        let decisive = if operator == Operator::And { Val::FALSE } else { Val::TRUE };
        let settled = owner.as_mut().raw(Primitive::Equal, left, decisive);
        let rest = |owner: &mut B| {
            let right = right(owner);
            let builder = owner.as_mut();
            let open = builder.propagate_null(&[left], right);
            let settled = builder.raw(Primitive::Equal, right, decisive);
            builder.select(settled, right, open)
        };
        Self::choose(owner, settled, |_| decisive, rest)
    }

    /// A comparison of two values of one type.
    pub fn compare(&mut self, operator: Operator, a: Val, b: Val) -> Val {
        let result = match operator {
            Operator::Less => self.less(a, b),
            Operator::Greater => self.less(b, a),
            Operator::LessOrEqual => self.at_most(a, b),
            Operator::GreaterOrEqual => self.at_most(b, a),
            Operator::Equal => self.equal(a, b),
            _ => {
                let equal = self.equal(a, b);
                self.not(equal)
            }
        };
        self.propagate_null(&[a, b], result)
    }

    /// A plain bool that means nothing if an operand is null, like `less` and `at_most`.
    pub fn equal(&mut self, a: Val, b: Val) -> Val {
        let is_short = |value: Val| value.known().is_some_and(|word| word & Texts::LONG == 0);
        match a.ty {
            Type::Float => self.raw(Primitive::FloatEqual, a, b),
            Type::Text if !is_short(a) && !is_short(b) => {
                let order = self.text_order(a, b);
                self.raw(Primitive::Equal, order, Val::ZERO)
            }
            _ => self.raw(Primitive::Equal, a, b),
        }
    }

    pub fn less(&mut self, a: Val, b: Val) -> Val {
        self.ordered(Primitive::Less, Primitive::FloatLess, a, b)
    }

    pub fn at_most(&mut self, a: Val, b: Val) -> Val {
        self.ordered(Primitive::LessOrEqual, Primitive::FloatLessOrEqual, a, b)
    }

    fn ordered(&mut self, on_ints: Primitive, on_floats: Primitive, a: Val, b: Val) -> Val {
        match a.ty {
            Type::Float => self.raw(on_floats, a, b),
            Type::Text => {
                let order = self.text_order(a, b);
                self.raw(on_ints, order, Val::ZERO)
            }
            _ => self.raw(on_ints, a, b),
        }
    }

    fn text_order(&mut self, a: Val, b: Val) -> Val {
        if let Some((a, b)) = a.known().zip(b.known()) {
            return Val::constant(Type::Int, self.texts.bytes(a).cmp(&self.texts.bytes(b)) as i64);
        }
        self.native("compare", Type::Int, &[a, b], |run, words| {
            run.texts.bytes(words[0]).cmp(&run.texts.bytes(words[1])) as i64
        })
    }

    pub fn min(&mut self, a: Val, b: Val) -> Val {
        let swap = self.less(b, a);
        let least = self.select(swap, b, a);
        self.propagate_null(&[a, b], least)
    }

    pub fn max(&mut self, a: Val, b: Val) -> Val {
        let swap = self.less(a, b);
        let greatest = self.select(swap, b, a);
        self.propagate_null(&[a, b], greatest)
    }

    pub fn clamp(&mut self, value: Val, low: Val, high: Val) -> Val {
        let raised = self.max(value, low);
        self.min(raised, high)
    }
}
