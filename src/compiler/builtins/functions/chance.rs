use crate::compiler::builtins::prelude::*;
use crate::compiler::program::Expr;
use crate::runtime::random::open_unit;

pub static FAMILY: Family = Family {
    title: "Chance",
    members: &[
        Builtin::function("chance", Gives::Type(Type::Bool), |b, args| {
            let draw = b.draw(&args.call.site);
            let unit = b.unit(draw);
            b.less(unit, args.all[0])
        })
        .takes(&[required("p", Takes::FLOAT).within(Limits::Share)])
        .with(Traits::DRAWS)
        .doc("True with probability p.")
        .example("missing on temp when chance(30%)"),
        Builtin::function("uniform", Gives::Same, |b, args| {
            let draw = b.draw(&args.call.site);
            let share = b.unit(draw);
            b.between(args.all[0], args.all[1], share)
        })
        .takes(&[required("low", Takes::POINT), required("high", Takes::POINT)])
        .with(Traits::DRAWS)
        .review(|call| CallError::unless_ordered(call, 0))
        .doc("A number, duration or time, uniform from low to high.")
        .example("offset(uniform(-1, 1)) on temp"),
        Builtin::function("normal", Gives::Same, |b, args| {
            let draw = b.draw(&args.call.site);
            let gaussian = b.gaussian(draw);
            spread_around(b, args, gaussian)
        })
        .takes(&[required("mean", Takes::QUANTITY), required("sigma", Takes::QUANTITY).within(Limits::NotNegative)])
        .with(Traits::DRAWS)
        .doc("A number or duration from a normal distribution.")
        .example("scale(normal(1, 0.05)) on temp"),
        Builtin::function("laplace", Gives::Same, |b, args| {
            let draw = b.draw(&args.call.site);
            let size = b.exponential(draw);
            let signed = b.with_random_sign(size, draw);
            spread_around(b, args, signed)
        })
        .takes(&[required("mean", Takes::QUANTITY), required("scale", Takes::QUANTITY).within(Limits::NotNegative)])
        .with(Traits::DRAWS)
        .doc("A number or duration from a Laplace distribution.")
        .example("offset(laplace(0, 0.5)) on temp"),
        Builtin::function("exponential", Gives::Same, |b, args| {
            let draw = b.draw(&args.call.site);
            let size = b.exponential(draw);
            b.multiply(args.all[0], size)
        })
        .takes(&[required("mean", Takes::QUANTITY).within(Limits::NotNegative)])
        .with(Traits::DRAWS)
        .doc("A number or duration from an exponential distribution.")
        .example("offset(exponential(5min)) on time"),
        Builtin::function("pareto", Gives::Same, |b, args| {
            let draw = b.draw(&args.call.site);
            let size = b.pure(Type::Float, pareto, draw, args.all[1]);
            b.multiply(args.all[0], size)
        })
        .takes(&[
            required("scale", Takes::QUANTITY).within(Limits::Positive),
            required("shape", Takes::FLOAT).within(Limits::Positive),
        ])
        .with(Traits::DRAWS)
        .doc(
            "A number or duration from a Pareto distribution: at least scale, with a heavier tail for a smaller shape.",
        )
        .example("scale(pareto(1, shape: 3)) on temp"),
        Builtin::function("quantiles", Gives::Same, quantiles)
            .takes(&[
                required("values", Takes::ListOfPoints),
                optional("at", Takes::ListOfFloats, Fallback::Absent("")).within(Limits::Share).constant(),
            ])
            .with(Traits::DRAWS)
            .review(review_quantiles)
            .doc("A number, duration or time from the distribution that has these quantiles, and is uniform between them. `at` gives the share of draws up to each value, from 0 to 100%; without it the shares are evenly spaced. A value that stands twice is drawn exactly.")
            .example("offset(quantiles([0, 1, 20], at: [0, 90%, 100%])) on temp"),
        Builtin::function("pick", Gives::Same, pick)
            .takes(&[
                required("list", Takes::ListOfSame),
                optional("weights", Takes::ListOfFloats, Fallback::Absent("")).within(Limits::NotNegative),
            ])
            .with(Traits::DRAWS.union(Traits::SELECTS))
            .review(|call| match [0, 1].map(|index| call.argument(index).and_then(|list| Some(list.items()?.len()))) {
                [Some(0), _] => Err(CallError::about(0, "there is nothing to pick from")),
                [Some(items), Some(weights)] if items != weights => {
                    Err(CallError::about(1, format!("the list has {items} items, and this one {weights}")))
                }
                _ => Ok(Traits::empty()),
            })
            .doc("One of the list's items, uniformly or by relative weight; null if all weights are zero.")
            .example("set(pick([-99, 0, 999], weights: [2, 1, 1])) on temp"),
    ],
};

/// The first argument plus the second times `deviation`.
fn spread_around(b: &mut Lower<'_>, args: &Args<'_>, deviation: Val) -> Val {
    let distance = b.multiply(args.all[1], deviation);
    b.add(args.all[0], distance)
}

extern "C" fn pareto(draw: Word, shape: Word) -> Word {
    bits(libm::pow(open_unit(draw), -1.0 / float(shape)))
}

fn review_quantiles(call: &Call) -> Result<Traits, CallError> {
    let Some(values) = call.argument(0).and_then(Expr::items) else { return Ok(Traits::empty()) };
    let constants = |items: &[Expr]| items.iter().filter_map(Expr::constant_number).collect::<Vec<_>>();
    if values.len() < 2 {
        return Err(CallError::about(0, "a distribution needs at least its least and its greatest value"));
    } else if !constants(values).is_sorted() {
        return Err(CallError::about(0, "the values must go from the least to the greatest"));
    }
    let Some(listed) = call.argument(1).and_then(Expr::items) else { return Ok(Traits::empty()) };
    let shares = constants(listed);
    if listed.len() != values.len() {
        Err(CallError::about(1, format!("there are {} values, and {} shares", values.len(), listed.len())))
    } else if shares.len() < listed.len() || !shares.is_sorted() || [shares[0], shares[shares.len() - 1]] != [0.0, 1.0]
    {
        Err(CallError::about(1, "the shares must rise from 0 to 100%"))
    } else {
        Ok(Traits::empty())
    }
}

fn quantiles<'a>(b: &mut Lower<'a>, args: &Args<'a>) -> Val {
    let values: Vec<Val> = args.list(0).unwrap_or_default().iter().map(|value| b.expr(value)).collect();
    let shares: Vec<f64> = match args.list(1) {
        Some(shares) => shares.iter().filter_map(Expr::constant_number).collect(),
        None => (0..values.len()).map(|index| index as f64 / (values.len() - 1) as f64).collect(),
    };
    let draw = b.draw(&args.call.site);
    let unit = b.unit(draw);
    let piece = |at: usize| [values[at], values[at + 1], Val::float(shares[at]), Val::float(shares[at + 1])];
    let [low, high, from, to] = (1..values.len() - 1).fold(piece(0), |earlier, at| {
        let (reached, later) = (b.at_most(Val::float(shares[at]), unit), piece(at));
        std::array::from_fn(|part| b.select(reached, later[part], earlier[part]))
    });
    // The piece holds the draw, so its width is not zero.
    let (into, width) = (b.raw(Primitive::FloatSubtract, unit, from), b.raw(Primitive::FloatSubtract, to, from));
    let share = b.raw(Primitive::FloatDivide, into, width);
    b.between(low, high, share)
}

fn pick<'a>(b: &mut Lower<'a>, args: &Args<'a>) -> Val {
    let items = args.list(0).unwrap_or_default();
    let weights: Vec<Val> = match args.list(1) {
        Some(weights) => weights.iter().map(|weight| b.expr(weight)).collect(),
        None => vec![Val::float(1.0); items.len()],
    };
    let chosen = b.weighted_choice(&weights, &args.call.site);
    items.iter().zip(0..).fold(Val::null(args.expr(0).ty), |result, (item, index)| {
        let (item, here) = (b.expr(item), b.equal(chosen, Val::int(index)));
        b.select(here, item, result)
    })
}
