//! The primitives as cranelift instructions. They mirror [`Primitive::apply`], and none can trap.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::translate::Translator;
use crate::compiler::ir::{Operand, Primitive};
use crate::data::table::NULL;

impl Translator<'_> {
    pub(super) fn primitive(&mut self, primitive: Primitive, [a, b]: [Operand; 2]) -> Value {
        use Primitive::*;
        let on_floats = matches!(primitive, FloatEqual | FloatLess | FloatLessOrEqual | Unordered | ToInt)
            || (primitive.gives_float() && primitive != ToFloat);
        // Comparisons give bytes, and logic on them is best left at that width.
        let on_bytes = matches!(primitive, And | Or) && self.is_byte(a) && self.is_byte(b);
        let negates = primitive == Equal && self.is_byte(a) && b == Operand::Constant(0);
        let ty = match () {
            _ if on_floats => types::F64,
            _ if on_bytes || negates => types::I8,
            _ => types::I64,
        };
        let (x, mut y) = (self.value(a, ty), self.value(b, ty));
        if matches!(primitive, Quotient | Remainder) && !matches!(b, Operand::Constant(1..)) {
            let one = self.value(Operand::Constant(1), ty);
            y = self.code.ins().umax(y, one);
        }
        let ins = self.code.ins();
        let (result, overflowed) = match primitive {
            CheckedAdd => ins.sadd_overflow(x, y),
            CheckedSubtract => ins.ssub_overflow(x, y),
            CheckedMultiply => ins.smul_overflow(x, y),
            Add => return ins.iadd(x, y),
            Subtract => return ins.isub(x, y),
            Multiply => return ins.imul(x, y),
            Quotient => return ins.udiv(x, y),
            Remainder => return ins.urem(x, y),
            And => return ins.band(x, y),
            Or => return ins.bor(x, y),
            Xor => return ins.bxor(x, y),
            ShiftLeft => return ins.ishl(x, y),
            ShiftRight => return ins.ushr(x, y),
            Equal => return ins.icmp(IntCC::Equal, x, y),
            NotEqual => return ins.icmp(IntCC::NotEqual, x, y),
            Less => return ins.icmp(IntCC::SignedLessThan, x, y),
            LessOrEqual => return ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            Above => return ins.icmp(IntCC::UnsignedGreaterThan, x, y),
            FloatAdd => return ins.fadd(x, y),
            FloatSubtract => return ins.fsub(x, y),
            FloatMultiply => return ins.fmul(x, y),
            FloatDivide => return ins.fdiv(x, y),
            FloatEqual => return ins.fcmp(FloatCC::Equal, x, y),
            FloatLess => return ins.fcmp(FloatCC::LessThan, x, y),
            FloatLessOrEqual => return ins.fcmp(FloatCC::LessThanOrEqual, x, y),
            Unordered => return ins.fcmp(FloatCC::Unordered, x, y),
            Abs => return ins.fabs(x),
            Floor => return ins.floor(x),
            Ceil => return ins.ceil(x),
            Sqrt => return ins.sqrt(x),
            ToFloat => return ins.fcvt_from_sint(types::F64, x),
            ToInt => return ins.fcvt_to_sint_sat(types::I64, x),
        };
        let null = self.value(Operand::Constant(NULL), ty);
        self.code.ins().select(overflowed, null, result)
    }
}
