//! The only operations that exist twice: here, and as machine code in `jit`.

use crate::data::table::{NULL, Word, bits, float};

/// None of these traps, and none knows about nulls unless it says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// Wraps around, like `Subtract` and `Multiply`.
    Add,
    Subtract,
    Multiply,
    /// Null on overflow, like the next two.
    CheckedAdd,
    CheckedSubtract,
    CheckedMultiply,
    /// Unsigned; a divisor of 0 counts as 1, as in `Remainder`.
    Quotient,
    Remainder,
    And,
    Or,
    Xor,
    /// The count is taken modulo 64. `ShiftRight` fills with zeros.
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Unsigned, so that one test checks both ends of a range.
    Above,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    /// Whether either operand is NaN.
    Unordered,
    Abs,
    Floor,
    Ceil,
    Sqrt,
    ToFloat,
    /// Toward zero and saturating; NaN gives 0.
    ToInt,
}

impl Primitive {
    pub fn apply(self, a: Word, b: Word) -> Word {
        let (x, y) = (float(a), float(b));
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::CheckedAdd => a.checked_add(b).unwrap_or(NULL),
            Self::CheckedSubtract => a.checked_sub(b).unwrap_or(NULL),
            Self::CheckedMultiply => a.checked_mul(b).unwrap_or(NULL),
            Self::Quotient => (a as u64 / (b as u64).max(1)) as Word,
            Self::Remainder => (a as u64 % (b as u64).max(1)) as Word,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as Word,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Above => (a as u64 > b as u64).into(),
            Self::FloatAdd => bits(x + y),
            Self::FloatSubtract => bits(x - y),
            Self::FloatMultiply => bits(x * y),
            Self::FloatDivide => bits(x / y),
            Self::FloatEqual => (x == y).into(),
            Self::FloatLess => (x < y).into(),
            Self::FloatLessOrEqual => (x <= y).into(),
            Self::Unordered => (x.is_nan() || y.is_nan()).into(),
            Self::Abs => bits(x.abs()),
            Self::Floor => bits(x.floor()),
            Self::Ceil => bits(x.ceil()),
            Self::Sqrt => bits(x.sqrt()),
            Self::ToFloat => bits(a as f64),
            Self::ToInt => x as Word,
        }
    }

    pub fn gives_float(self) -> bool {
        use Primitive::*;
        matches!(self, FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | Abs | Floor | Ceil | Sqrt | ToFloat)
    }

    pub fn gives_bool(self) -> bool {
        use Primitive::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Above)
            || matches!(self, FloatEqual | FloatLess | FloatLessOrEqual | Unordered)
    }
}
