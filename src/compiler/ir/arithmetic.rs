//! The language's arithmetic and conversions: null spreads, and what has no finite result is null.

use super::{Builder, Operand, Primitive, Val};
use crate::compiler::syntax::ast::Operator;
use crate::data::table::{NULL, Type, Word, bits, float};
use crate::data::{number, time};

impl Builder {
    /// The type that an arithmetic operator gives, if it takes these two.
    pub fn arithmetic_type(operator: Operator, a: Type, b: Type) -> Option<Type> {
        use Operator::{Add, Divide, Multiply, Subtract};
        use Type::{Duration, Float, Int, Time};
        Some(match (operator, a, b) {
            (Add | Subtract | Multiply, Int, Int) => Int,
            (_, Int | Float, Int | Float) | (Divide, Duration, Duration) => Float,
            (Add | Subtract, Time, Duration) | (Add, Duration, Time) => Time,
            (Add | Subtract, Duration, Duration) | (Subtract, Time, Time) => Duration,
            (Multiply | Divide, Duration, Int | Float) | (Multiply, Int | Float, Duration) => Duration,
            _ => return None,
        })
    }

    pub fn arithmetic(&mut self, operator: Operator, a: Val, b: Val) -> Val {
        let ty = Self::arithmetic_type(operator, a.ty, b.ty).expect("the checker allows only these operands");
        let (on_ints, on_floats) = match operator {
            Operator::Add => (Some(Primitive::CheckedAdd), Primitive::FloatAdd),
            Operator::Subtract => (Some(Primitive::CheckedSubtract), Primitive::FloatSubtract),
            Operator::Multiply => (Some(Primitive::CheckedMultiply), Primitive::FloatMultiply),
            _ => (None, Primitive::FloatDivide),
        };
        if let Some(primitive) = on_ints.filter(|_| a.ty != Type::Float && b.ty != Type::Float) {
            let result = self.raw(primitive, a, b).typed(ty).or_null(true);
            let result = if ty == Type::Time { self.within_calendar(result) } else { result };
            return self.propagate_null(&[a, b], result);
        }
        let (x, y) = (self.widen(a), self.widen(b));
        // Only a divisor can turn an infinity into a finite result.
        let (x, y) = (self.unchecked(x), if operator == Operator::Divide { y } else { self.unchecked(y) });
        let result = self.raw(on_floats, x, y).or_null(true);
        if ty == Type::Float { self.finite(result) } else { self.microseconds(result) }
    }

    pub fn add(&mut self, a: Val, b: Val) -> Val {
        self.arithmetic(Operator::Add, a, b)
    }

    pub fn subtract(&mut self, a: Val, b: Val) -> Val {
        self.arithmetic(Operator::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Val, b: Val) -> Val {
        self.arithmetic(Operator::Multiply, a, b)
    }

    pub fn divide(&mut self, a: Val, b: Val) -> Val {
        self.arithmetic(Operator::Divide, a, b)
    }

    pub fn negate(&mut self, value: Val) -> Val {
        // Both keep a null: NaN stays NaN, and the least int wraps around to itself.
        let negated = match value.ty {
            Type::Float => self.raw(Primitive::FloatSubtract, Val::float(0.0), value),
            _ => self.raw(Primitive::Subtract, Val::ZERO, value),
        };
        negated.typed(value.ty).or_null(value.nullable)
    }

    /// The point `share` of the way from `low` to `high`: numbers, durations or times.
    pub fn between(&mut self, low: Val, high: Val, share: Val) -> Val {
        let distance = self.subtract(high, low);
        let part = self.multiply(distance, share);
        self.add(low, part)
    }

    /// Turns an infinity into null without a branch: ∞ · 0 is NaN.
    pub fn finite(&mut self, value: Val) -> Val {
        let zero = self.raw(Primitive::FloatMultiply, value, Val::float(0.0));
        let checked = self.raw(Primitive::FloatAdd, value, zero).or_null(true);
        if let Operand::Temp(temp) = checked.operand {
            self.unchecked.insert(temp, value);
        }
        checked
    }

    /// The value from before [`Builder::finite`], for a use in which an infinity ends as null anyway. A chain of sums
    /// and products is then checked once.
    fn unchecked(&self, value: Val) -> Val {
        match value.operand {
            Operand::Temp(temp) => self.unchecked.get(&temp).copied().unwrap_or(value),
            Operand::Constant(_) => value,
        }
    }

    pub fn within_calendar(&mut self, instant: Val) -> Val {
        let since = self.raw(Primitive::Subtract, instant, Val::int(time::EARLIEST));
        let outside = self.raw(Primitive::Above, since, Val::int(time::LATEST - time::EARLIEST));
        self.null_if(outside, instant)
    }

    /// An int or a duration as a float.
    pub fn widen(&mut self, value: Val) -> Val {
        if value.ty == Type::Float {
            return value;
        }
        let widened = self.unary(Primitive::ToFloat, value);
        self.propagate_null(&[value], widened)
    }

    /// A whole float as an int, and any other as null.
    pub fn whole(&mut self, value: Val) -> Val {
        if value.ty != Type::Float {
            return value;
        }
        let int = self.truncated(value);
        let back = self.unary(Primitive::ToFloat, int);
        let exact = self.raw(Primitive::FloatEqual, back, value);
        self.select(exact, int, Val::null(Type::Int))
    }

    fn truncated(&mut self, value: Val) -> Val {
        let size = self.unary(Primitive::Abs, value);
        let fits = self.raw(Primitive::FloatLess, size, Val::float(i64::MAX as f64));
        let int = self.unary(Primitive::ToInt, value);
        self.select(fits, int, Val::null(Type::Int))
    }

    /// The nearest duration.
    pub fn microseconds(&mut self, count: Val) -> Val {
        let shifted = self.raw(Primitive::FloatAdd, count, Val::float(0.5));
        let nearest = self.unary(Primitive::Floor, shifted);
        self.truncated(nearest).typed(Type::Duration)
    }

    /// The conversions that the checker allows: between the two kinds of number, and of `null` to anything.
    pub fn convert(&mut self, value: Val, ty: Type) -> Val {
        match (value.ty, ty) {
            (Type::Unknown, _) => Val::null(ty),
            (Type::Int, Type::Float) => self.widen(value),
            (Type::Float, Type::Int) => self.whole(value),
            _ => value.typed(ty),
        }
    }

    /// Two numbers in one type: ints if both are, else floats.
    pub fn alike(&mut self, a: Val, b: Val) -> (Val, Val) {
        if a.ty == b.ty { (a, b) } else { (self.widen(a), self.widen(b)) }
    }

    /// `value` modulo a positive `period`, never negative. Neither is null.
    pub fn modulo(&mut self, value: Val, period: Val) -> Val {
        // A negative value is mirrored first: !value is -1 - value, and cannot overflow.
        let negative = self.raw(Primitive::ShiftRight, value, Val::int(63));
        let mask = self.raw(Primitive::Subtract, Val::ZERO, negative);
        let size = self.raw(Primitive::Xor, value, mask);
        let rest = self.raw(Primitive::Remainder, size, period);
        let rest = self.raw(Primitive::Xor, rest, mask);
        let wrap = self.raw(Primitive::And, period, mask);
        self.raw(Primitive::Add, rest, wrap).typed(period.ty)
    }

    /// Half away from zero, on the decimal value.
    pub fn round(&mut self, value: Val, digits: Val) -> Val {
        extern "C" fn round(value: Word, digits: Word) -> Word {
            bits(number::round(float(value), digits.clamp(-400, 400) as i32))
        }
        let exactly = |builder: &mut Builder| {
            let rounded = builder.pure(Type::Float, round, value, digits);
            builder.finite(rounded)
        };
        let Some(places @ 0..=15) = digits.known() else { return exactly(self) };
        let scale = Val::float(10_i64.pow(places as u32) as f64);
        let (nearest, clear) = self.nearest_if_clear(value, scale);
        Self::choose(self, clear, |builder| builder.raw(Primitive::FloatDivide, nearest, scale), exactly)
    }

    /// A float as an int column stores it.
    pub fn round_to_int(&mut self, value: Val) -> Val {
        extern "C" fn to_int(value: Word, _: Word) -> Word {
            number::to_int(float(value)).unwrap_or(NULL)
        }
        let (nearest, clear) = self.nearest_if_clear(value, Val::float(1.0));
        let exactly = |builder: &mut Builder| builder.pure(Type::Int, to_int, value, Val::ZERO);
        Self::choose(self, clear, |builder| builder.unary(Primitive::ToInt, nearest), exactly)
    }

    /// The whole number nearest to `value · scale`, and whether it is so far from a tie that binary and decimal
    /// rounding must agree. The margin grows with the value, which also rules out huge values and NaN.
    fn nearest_if_clear(&mut self, value: Val, scale: Val) -> (Val, Val) {
        let scaled = self.raw(Primitive::FloatMultiply, self.unchecked(value), scale);
        let shifted = self.raw(Primitive::FloatAdd, scaled, Val::float(0.5));
        let nearest = self.unary(Primitive::Floor, shifted);
        let distance = self.raw(Primitive::FloatSubtract, scaled, nearest);
        let distance = self.unary(Primitive::Abs, distance);
        let size = self.unary(Primitive::Abs, scaled);
        let margin = self.raw(Primitive::FloatMultiply, size, Val::float(2e-14));
        let reach = self.raw(Primitive::FloatAdd, distance, margin);
        (nearest, self.raw(Primitive::FloatLess, reach, Val::float(0.5)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 4000, ..ProptestConfig::default() })]

        #[test]
        fn inline_rounding_is_decimal_rounding(digits in -99_999_999_i64..99_999_999, point in 0..9_i32, nudge in -2..3_i64, places in 0..7_i32) {
            let value = float(bits(digits as f64 / 10_f64.powi(point)) + nudge * i64::from(digits != 0));
            let rounded = Builder::default().round(Val::float(value), Val::int(places.into()));
            prop_assert_eq!(rounded.known().map(float), Some(number::round(value, places)));
            prop_assert_eq!(Builder::default().round_to_int(Val::float(value)).known(), number::to_int(value));
        }

        #[test]
        fn modulo_is_never_negative(value in any::<i64>(), period in 1..i64::MAX, shift in 0..63_u32) {
            let period = (period >> shift).max(1);
            let rest = Builder::default().modulo(Val::int(value), Val::int(period));
            prop_assert_eq!(rest.known(), Some(value.rem_euclid(period)));
        }
    }
}
