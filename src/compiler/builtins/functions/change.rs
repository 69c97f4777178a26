use std::f64::consts::TAU;

use super::numbers::{cos, logistic};
use crate::compiler::builtins::prelude::*;
use crate::compiler::program::{Context, Parameter};

const LOW: Parameter = required("low", Takes::POINT);
const HIGH: Parameter = required("high", Takes::POINT);
const PERIOD: Parameter = required("period", Takes::DURATION).within(Limits::Positive);

pub static FAMILY: Family = Family {
    title: "Change over time",
    members: &[
        Builtin::function("ramp", Gives::Same, |b, args| {
            let share = match (args.given(2), args.given(3)) {
                (None, None) => b.context(Context::Progress),
                (start, end) => {
                    let start = start.unwrap_or_else(|| b.context(Context::Start));
                    let (end, time) = (end.unwrap_or_else(|| b.context(Context::End)), b.time());
                    b.share_of_way(time, start, end)
                }
            };
            b.between(args.all[0], args.all[1], share)
        })
        .takes(&[
            LOW,
            HIGH,
            optional("start", Takes::TIME, Fallback::Absent("@start")),
            optional("end", Takes::TIME, Fallback::Absent("@end")),
        ])
        .review(|call| {
            CallError::unless_ordered(call, 2)?;
            Ok(match (call.argument(2), call.argument(3)) {
                (None, None) => Traits::PROGRESS,
                (Some(_), Some(_)) => Traits::TIME,
                _ => Traits::SPAN,
            })
        })
        .doc("Linear from low at start to high at end, and flat outside. With neither, it follows `@progress`.")
        .example("scale(ramp(1, 2)) on temp"),
        Builtin::function("sigmoid", Gives::Same, |b, args| {
            let [low, high, middle, width] = args.values();
            let time = b.time();
            let since = b.subtract(time, middle);
            let widths = b.divide(since, width);
            let steep = b.multiply(widths, Val::float(4.0));
            let share = b.pure(Type::Float, logistic, steep, Val::ZERO);
            b.between(low, high, share)
        })
        .takes(&[LOW, HIGH, required("middle", Takes::TIME), required("width", Takes::DURATION).within(Limits::Positive)])
        .with(Traits::TIME)
        .doc("An S-curve from low to high: half-way at middle, and there as steep as a ramp of that width.")
        .example("offset(sigmoid(0, 10, middle: 2024-03-01T01:00, width: 1h)) on temp"),
        Builtin::function("step", Gives::Same, |b, args| {
            let ([low, high, at], time) = (args.values(), b.time());
            let before = b.less(time, at);
            let level = b.select(before, low, high);
            b.propagate_null(&[time], level)
        })
        .takes(&[required("low", Takes::Same(&[])), required("high", Takes::Same(&[])), required("at", Takes::TIME)])
        .with(Traits::TIME.union(Traits::SELECTS))
        .doc("low before that time, and high from it on.")
        .example("offset(step(0, 5, at: 2024-03-01T02:00)) on temp"),
        Builtin::function("wave", Gives::Same, |b, args| {
            let [low, high, period, peak] = args.values();
            let phase = phase(b, period, peak);
            let turns = b.divide(phase, period);
            let angle = b.multiply(turns, Val::float(TAU));
            let cosine = b.pure(Type::Float, cos, angle, Val::ZERO);
            let share = b.between(Val::float(0.5), Val::float(1.0), cosine);
            b.between(low, high, share)
        })
        .takes(&[LOW, HIGH, PERIOD, optional("peak", Takes::DURATION, Fallback::Value("0s"))])
        .with(Traits::TIME)
        .doc("A cosine of the zone's wall clock between low and high, highest at `peak` into each period. Periods count from Monday 1970-01-05.")
        .example("offset(wave(0, 4, period: 4h, peak: 2h)) on temp"),
        Builtin::function("pulse", Gives::Type(Type::Bool), |b, args| {
            let [period, length, start] = args.values();
            let phase = phase(b, period, start);
            let on = b.less(phase, length);
            b.propagate_null(&[phase], on)
        })
        .takes(&[
            PERIOD,
            required("length", Takes::DURATION).within(Limits::NotNegative),
            optional("phase", Takes::DURATION, Fallback::Value("0s")),
        ])
        .with(Traits::TIME)
        .doc("True for that length, from `phase` into each period of the zone's wall clock. Periods count from Monday 1970-01-05.")
        .example("missing on temp when pulse(2h, length: 1h)"),
    ],
};

/// How far the event time is into its period, counted from `shift`.
fn phase(b: &mut Lower<'_>, period: Val, shift: Val) -> Val {
    let wall = b.wall_time();
    let since = b.since_first_monday(wall);
    let since = b.subtract(since, shift);
    let phase = b.modulo(since, period);
    b.propagate_null(&[since], phase)
}
