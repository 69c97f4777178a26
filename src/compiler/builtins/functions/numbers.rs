use crate::compiler::builtins::prelude::*;
use crate::compiler::ir::Pure;
use crate::compiler::program::Parameter;

const X: &[Parameter] = &[required("x", Takes::FLOAT)];
const NUMBER: Takes = Takes::Same(&[Type::Int, Type::Float]);
const SEVERAL: &[Parameter] = &[required("a", Takes::ORDERED), required("b", Takes::ORDERED).repeated()];
const FLOAT: Gives = Gives::Type(Type::Float);

pub static FAMILY: Family = Family {
    title: "Numbers",
    members: &[
        Builtin::function("abs", Gives::Same, |b, args| {
            let negated = b.negate(args.all[0]);
            b.max(args.all[0], negated)
        })
        .takes(&[required("x", Takes::Same(&[Type::Int, Type::Float, Type::Duration]))])
        .with(Traits::SELECTS)
        .doc("A number or duration without its sign.")
        .example("set(abs(temp - 20)) on temp"),
        Builtin::function("min", Gives::Same, |b, args| {
            args.all[1..].iter().fold(args.all[0], |least, &x| b.min(least, x))
        })
        .takes(SEVERAL)
        .with(Traits::SELECTS)
        .doc("The least of some numbers, durations or times.")
        .example("set(min(count, 255)) on count"),
        Builtin::function("max", Gives::Same, |b, args| {
            args.all[1..].iter().fold(args.all[0], |most, &x| b.max(most, x))
        })
        .takes(SEVERAL)
        .with(Traits::SELECTS)
        .doc("The greatest of some numbers, durations or times.")
        .example("set(max(temp, 20)) on temp"),
        Builtin::function("clamp", Gives::Same, |b, args| b.clamp(args.all[0], args.all[1], args.all[2]))
            .takes(&[required("x", Takes::ORDERED), required("low", Takes::ORDERED), required("high", Takes::ORDERED)])
            .review(|call| CallError::unless_ordered(call, 1))
            .with(Traits::SELECTS)
            .doc("x, brought within the bounds.")
            .example("set(clamp(temp, 18, 21)) on temp"),
        Builtin::function("floor", Gives::Same, |b, args| to_whole(b, args, Primitive::Floor))
            .takes(&[required("x", NUMBER)])
            .doc("The greatest whole number that is not above x.")
            .example("set(floor(temp)) on temp"),
        Builtin::function("ceil", Gives::Same, |b, args| to_whole(b, args, Primitive::Ceil))
            .takes(&[required("x", NUMBER)])
            .doc("The least whole number that is not below x.")
            .example("set(ceil(temp)) on temp"),
        Builtin::function("sqrt", FLOAT, |b, args| b.unary(Primitive::Sqrt, args.all[0]).or_null(true))
            .takes(X)
            .doc("The square root.")
            .example("noise(sqrt(count)) on count"),
        Builtin::function("exp", FLOAT, |b, args| of_one(b, args, exp))
            .takes(X)
            .doc("e to the power of x.")
            .example("scale(exp(-@progress)) on temp"),
        Builtin::function("ln", FLOAT, |b, args| of_one(b, args, ln))
            .takes(X)
            .doc("The natural logarithm.")
            .example("set(ln(temp)) on temp"),
        Builtin::function("pow", FLOAT, |b, args| {
            let power = b.pure(Type::Float, pow, args.all[0], args.all[1]);
            b.finite(power)
        })
        .takes(&[required("x", Takes::FLOAT), required("exponent", Takes::FLOAT)])
        .doc("x to the power of the exponent.")
        .example("set(pow(temp, 2)) on temp"),
        Builtin::function("sin", FLOAT, |b, args| b.recurring(Type::Float, sin, args.all[0]))
            .takes(X)
            .doc("The sine of an angle in radians.")
            .example("offset(sin(pi / 2 * hour(time))) on temp"),
        Builtin::function("cos", FLOAT, |b, args| b.recurring(Type::Float, cos, args.all[0]))
            .takes(X)
            .doc("The cosine of an angle in radians.")
            .example("offset(cos(pi / 2 * hour(time))) on temp"),
        Builtin::function("logistic", FLOAT, |b, args| of_one(b, args, logistic))
            .takes(X)
            .doc("1 / (1 + exp(−x)), which turns any number into a probability.")
            .example("missing on temp when chance(logistic(temp - 20))"),
        Builtin::function("exact", FLOAT, |_, args| args.all[0])
            .takes(X)
            .with(Traits::EXACT)
            .doc("x itself. An error treats it as a constant, so only a declared `int` or `float(n)` rounds it.")
            .example("set(exact(temp * 1.8 + 32)) on temp"),
        Builtin::function("mod", Gives::Same, |b, args| {
            let [x, by] = args.values();
            b.pure(x.ty, if x.ty == Type::Float { float_mod } else { int_mod }, x, by)
        })
        .takes(&[required("x", NUMBER), required("by", NUMBER)])
        .doc("The remainder of x / by, never negative; null if by is zero.")
        .example("missing on temp when mod(@id, 3) == 0"),
    ],
};

fn to_whole(b: &mut Lower<'_>, args: &Args<'_>, rounding: Primitive) -> Val {
    if args.all[0].ty == Type::Float { b.unary(rounding, args.all[0]) } else { args.all[0] }
}

fn of_one(b: &mut Lower<'_>, args: &Args<'_>, function: Pure) -> Val {
    let result = b.pure(Type::Float, function, args.all[0], Val::ZERO);
    b.finite(result)
}

extern "C" fn exp(x: Word, _: Word) -> Word {
    bits(libm::exp(float(x)))
}

extern "C" fn ln(x: Word, _: Word) -> Word {
    bits(libm::log(float(x)))
}

extern "C" fn pow(x: Word, exponent: Word) -> Word {
    bits(libm::pow(float(x), float(exponent)))
}

extern "C" fn sin(x: Word, _: Word) -> Word {
    bits(libm::sin(float(x)))
}

pub extern "C" fn cos(x: Word, _: Word) -> Word {
    bits(libm::cos(float(x)))
}

pub extern "C" fn logistic(x: Word, _: Word) -> Word {
    bits(1.0 / (1.0 + libm::exp(-float(x))))
}

extern "C" fn int_mod(x: Word, by: Word) -> Word {
    x.checked_rem_euclid(by).unwrap_or(NULL)
}

extern "C" fn float_mod(x: Word, by: Word) -> Word {
    let rest = libm::fmod(float(x), float(by));
    bits(if rest < 0.0 { rest + float(by).abs() } else { rest })
}
