use crate::compiler::builtins::prelude::*;
use crate::data::number;

const DIGITS: &[crate::compiler::program::Parameter] = &[optional("digits", Takes::WHOLE, Fallback::Value("0"))];

pub static FAMILY: Family = Family {
    title: "Errors on numbers",
    members: &[
        Builtin::cell_error("noise", Accepts::NUMBERS_AND_TIMES, |b, args, cell| {
            let draw = b.draw(&args.call.site);
            let gaussian = b.gaussian(draw);
            let noise = b.multiply(args.all[0], gaussian);
            let noise = args.given(1).map_or(noise, |mean| b.add(mean, noise));
            Change::shifted(b.add(cell.value, noise), noise)
        })
        .takes(&[
            required("sigma", Takes::Amount).within(Limits::NotNegative),
            optional("mean", Takes::Amount, Fallback::Absent("0")),
        ])
        .with(Traits::DRAWS.union(Traits::COMPUTES))
        .doc("Adds Gaussian noise.")
        .example("noise(0.5) on temp"),
        Builtin::error("relative_noise", Accepts::NUMBERS, |b, args, cell| {
            let [low, high] = args.values();
            let draw = b.draw(&args.call.site);
            let share = b.unit(draw);
            let size = b.between(low, high, share);
            let change = b.with_random_sign(size, draw);
            let factor = b.add(Val::float(1.0), change);
            b.multiply(cell.value, factor)
        })
        .takes(&[
            required("low", Takes::FLOAT).within(Limits::NotNegative),
            required("high", Takes::FLOAT).within(Limits::NotNegative),
        ])
        .with(Traits::DRAWS.union(Traits::COMPUTES))
        .review(|call| CallError::unless_ordered(call, 0))
        .doc("Multiplies by 1 ± u, with u uniform from low to high and the sign by a fair coin.")
        .example("relative_noise(10%, 30%) on temp"),
        Builtin::cell_error("offset", Accepts::NUMBERS_AND_TIMES, |b, args, cell| {
Change::shifted(b.shifted(cell, args.all[0]), args.all[0])})
            .takes(&[required("by", Takes::Amount)])
            .doc("Adds to the value.")
            .example("offset(-2) on temp when sensor == \"south\""),
        Builtin::error("scale", Accepts::NUMBERS, |b, args, cell| b.multiply(cell.value, args.all[0]))
            .takes(&[required("by", Takes::NUMBER)])
            .doc("Multiplies the value.")
            .example("scale(10) on temp when sensor == \"south\""),
        Builtin::error("round", Accepts::NUMBERS, |b, args, cell| {
            let [digits] = args.values();
            if cell.value.ty == Type::Float {
                return b.round(cell.value, digits);
            }
            b.pure(Type::Int, cut_int::<true>, cell.value, digits)
        })
        .takes(DIGITS)
        .doc("Rounds the decimal value half away from zero, so 2.675 becomes 2.68. Negative digits round to tens, hundreds and so on.")
        .example("round on temp"),
        Builtin::error("truncate", Accepts::NUMBERS, |b, args, cell| {
            let cut = if cell.value.ty == Type::Float { truncate } else { cut_int::<false> };
            b.pure(cell.value.ty, cut, cell.value, args.all[0])
        })
        .takes(DIGITS)
        .doc("Cuts the decimal value off toward zero.")
        .example("truncate on temp"),
        Builtin::error("quantize", Accepts::NUMBERS_AND_TIMES, |b, args, cell| {
            if cell.value.ty == Type::Time {
                return b.floor_time(&b.program.zone, cell.value, args.all[0]);
            }
            let (value, step) = b.alike(cell.value, args.all[0]);
            if value.ty == Type::Float {
                return b.pure(Type::Float, quantize, value, step);
            }
            let rest = b.modulo(value, step);
            b.subtract(value, rest)
        })
        .takes(&[required("step", Takes::Amount).within(Limits::Positive)])
        .doc("Rounds the decimal value down to a multiple of step; a time, like the function `floor`.")
        .example("quantize(0.5) on temp"),
        Builtin::error("clip", Accepts::NUMBERS, |b, args, cell| {
            let mut value = cell.value;
            for (index, limit) in [Builder::max, Builder::min].into_iter().enumerate() {
                if let Some(bound) = args.given(index) {
                    let (alike, bound) = b.alike(value, bound);
                    value = limit(b, alike, bound);
                }
            }
            value
        })
        .takes(&[
            optional("low", Takes::NUMBER, Fallback::Absent("")),
            optional("high", Takes::NUMBER, Fallback::Absent("")),
        ])
        .review(|call| match (call.argument(0), call.argument(1)) {
            (None, None) => Err(CallError::about_call("`clip` needs `low`, `high` or both")),
            _ => CallError::unless_ordered(call, 0),
        })
        .doc("Saturates at the bounds, either of which may be left out.")
        .example("clip(high: 255) on count"),
        Builtin::error("wrap", Accepts::NUMBERS, |b, args, cell| {
            let (value, at) = b.alike(cell.value, args.all[0]);
            if value.ty == Type::Int {
                return b.modulo(value, at);
            }
            let whole_turns = b.pure(Type::Float, quantize, value, at);
            let back = b.negate(whole_turns);
            let rest = b.shifted(Cell { value, ..cell }, back);
            b.max(rest, Val::float(0.0))
        })
        .takes(&[required("at", Takes::NUMBER).within(Limits::Positive)])
        .doc("A counter that overflows: the value modulo at, never negative.")
        .example("wrap(256) on count"),
        Builtin::cell_error("bit_flip", Accepts::NUMBERS, |b, args, cell| {
            let (int, draw) = (b.whole(cell.value), b.draw(&args.call.site));
            let bit = b.raw(Primitive::Remainder, draw, args.all[0]);
            let mask = b.raw(Primitive::ShiftLeft, Val::int(1), bit);
            Change::to(b.raw(Primitive::Xor, int, mask).or_null(true)).only_if(b.is_present(int))
        })
        .takes(&[optional("bits", Takes::WHOLE, Fallback::Value("16")).within(Limits::Between(1, 63))])
        .with(Traits::DRAWS)
        .doc("Flips one of the low bits of a whole number. A value with a fraction is left alone.")
        .example("bit_flip(8) on count"),
        Builtin::error("transpose_digits", Accepts::NUMBERS, |b, args, cell| {
            let (ty, draw) = (cell.value.ty, b.draw(&args.call.site));
            b.native("transpose_digits", ty, &[cell.value, draw], move |_, words| {
                transpose_digits(ty, words[0], SplitMix::new(words[1])).unwrap_or(words[0])
            })
        })
        .with(Traits::DRAWS)
        .doc("Exchanges two unequal digits that stand next to each other, or on either side of the decimal mark.")
        .example("transpose_digits on count"),
    ],
};

extern "C" fn truncate(value: Word, digits: Word) -> Word {
    bits(number::truncate(float(value), digits.clamp(-400, 400) as i32))
}

extern "C" fn quantize(value: Word, step: Word) -> Word {
    let quantized = number::quantize(float(value), float(step));
    bits(if quantized.is_finite() { quantized } else { f64::NAN })
}

/// Rounds or truncates an int without the detour through a float, which would lose its last digits.
extern "C" fn cut_int<const ROUND: bool>(value: Word, digits: Word) -> Word {
    let unit = 10_i128.pow(digits.clamp(-30, 0).unsigned_abs() as u32);
    let half = if ROUND { unit / 2 * i128::from(value.signum()) } else { 0 };
    Word::try_from((i128::from(value) + half) / unit * unit).unwrap_or(NULL)
}

fn transpose_digits(ty: Type, value: Word, mut rng: SplitMix) -> Option<Word> {
    let mut text = Vec::new();
    match ty {
        Type::Float => number::write_shortest(float(value), &mut text),
        _ => text = value.to_string().into_bytes(),
    }
    let digits: Vec<usize> =
        (0..text.len()).take_while(|&at| text[at] != b'e').filter(|&at| text[at].is_ascii_digit()).collect();
    let pairs: Vec<&[usize]> = digits.windows(2).filter(|pair| text[pair[0]] != text[pair[1]]).collect();
    let pair = rng.pick(&pairs)?;
    text.swap(pair[0], pair[1]);
    if ty == Type::Float { number::parse(&text).map(bits) } else { std::str::from_utf8(&text).ok()?.parse().ok() }
}
