use crate::compiler::builtins::prelude::*;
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
