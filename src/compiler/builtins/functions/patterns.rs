use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::{Amount, Figure, Summary};

const CLEAN: Traits = Traits::DRAWS.union(Traits::HISTORY);

pub static FAMILY: Family = Family {
    title: "Patterns of chance",
    members: &[
        Builtin::function("exactly", Gives::Type(Type::Bool), exactly)
            .takes(&[
                optional("rows", Takes::WHOLE, Fallback::Absent("")).within(Limits::NotNegative).constant(),
                optional("share", Takes::FLOAT, Fallback::Absent("")).within(Limits::Share).constant(),
                optional("among", Takes::BOOL, Fallback::Value("true")).ahead(CLEAN),
                optional("weight", Takes::FLOAT, Fallback::Value("1")).within(Limits::NotNegative).ahead(CLEAN),
            ])
            .with(Traits::DRAWS.union(Traits::FIRST_PASS))
            .review(|call| match (call.argument(0), call.argument(1)) {
                (Some(_), None) | (None, Some(_)) => Ok(Traits::empty()),
                _ => Err(CallError::about_call("`exactly` takes either `rows` or `share`")),
            })
            .doc("True for exactly that many tuples, or that share rounded, of those whose clean values meet `among`, sampled by `weight`. A larger count contains a smaller one. Under `shared` it counts values of `by`.")
            .example("missing on temp when exactly(2, among: temp is not null)"),
        super::blocks::BLOCKS,
        Builtin::function("bursts", Gives::Type(Type::Bool), bursts)
            .takes(&[
                required("coverage", Takes::FLOAT).within(Limits::Share).ahead(Traits::empty()),
                required("length", Takes::FLOAT).within(Limits::Between(1, i64::MAX)).ahead(Traits::empty()),
            ])
            .with(Traits::DRAWS.union(Traits::HISTORY))
            .doc("A two-state chain per key: true for that share of tuples, in bursts of that mean length. Where the coverage leaves no room for gaps of one tuple, the bursts grow longer.")
            .example("missing on temp when bursts(coverage: 50%, length: 3)"),
        Builtin::function("shared", Gives::Same, |b, args| b.sharing(args.expr(1), |b| b.expr(args.expr(0))))
            .takes(&[required("x", Takes::Same(&[])).lazy(), required("by", Takes::ANY).lazy()])
            .review(|call| match [0, 1].map(|index| call.argument(index).map_or(Traits::empty(), |argument| argument.traits)) {
                [x, by] if x.intersects(Traits::FIRST_PASS.union(Traits::HISTORY)) && by.intersects(Traits::FLOW.union(Traits::HISTORY)) => {
                    Err(CallError::about(1, "beside a first pass or history, `by` can use only the clean tuple"))
                }
                _ => Ok(Traits::empty()),
            })
            .with(Traits::SELECTS)
            .doc("The draws in x follow the value of `by` in place of the tuple's id: one bias per sensor, or one outage per day for all sensors.")
            .example("offset(shared(normal(0, 2), by: sensor)) on temp"),
        Builtin::function("once", Gives::Same, |b, args| {
            let since = b.elapsed_start();
            b.first_since(since, args.expr(0).ty, |b| b.expr(args.expr(0)))
        })
        .takes(&[required("x", Takes::Same(&[])).lazy()])
        .with(Traits::FLOW.union(Traits::SELECTS))
        .doc("x as it was first evaluated since `@elapsed` last restarted. In a guard with no episode around it, once per key.")
        .example("key sensor\noffset(once(uniform(5, 10))) on temp when true for 2 rows"),
    ],
};

/// Gives each candidate an exponential priority over its weight and takes the lowest, which samples by weight
/// without replacement. The first pass only has to find the priority at which to stop.
fn exactly<'a>(b: &mut Lower<'a>, args: &Args<'a>) -> Val {
    let amount = match args.call.constant_word(1) {
        Some(share) => Amount::Share(float(share)),
        None => Amount::Rows(args.call.constant_word(0).unwrap_or(0) as u64),
    };
    let priority = |b: &mut Lower<'a>| {
        let (among, weight, draw) = (b.argument(args.call, 2), b.argument(args.call, 3), b.draw(&args.call.site));
        let (among, wait) = (b.is_true(among), b.exponential(draw));
        let priority = b.divide(wait, weight);
        let priority = b.or_else(priority, Val::float(f64::INFINITY));
        b.select(among, priority, Val::null(Type::Float))
    };
    let summary = Summary::Threshold { amount, shared: b.is_sharing(), span: args.call.span };
    let figure = b.figure(b.site_name(&args.call.site), summary, |b| [priority(b), b.draw_position()]);
    let Some(&Figure::Threshold { limit, count }) = figure else { return Val::FALSE };
    b.expect_changes(count);
    let priority = b.ahead(priority);
    b.at_most(priority, Val::float(limit))
}

fn bursts<'a>(b: &mut Lower<'a>, args: &Args<'a>) -> Val {
    b.ahead(|b| {
        let (coverage, length, draw) = (b.argument(args.call, 0), b.argument(args.call, 1), b.draw(&args.call.site));
        let one = Val::float(1.0);
        let (rest, by_length) = (b.subtract(one, coverage), b.raw(Primitive::FloatDivide, one, length));
        // In balance, coverage · leave = (1 − coverage) · enter, and entering cannot be more than certain.
        let most = b.raw(Primitive::FloatDivide, rest, coverage);
        let leave = b.min(by_length, most);
        let flow = b.raw(Primitive::FloatMultiply, coverage, leave);
        let enter = b.divide(flow, rest);
        let (enter, stay) = (b.or_else(enter, coverage), b.raw(Primitive::FloatSubtract, one, leave));
        let memo = b.memo(Type::Bool);
        let before = b.recall(memo);
        let (first, was_on) = (b.is_null(before), b.is_true(before));
        let odds = b.select(was_on, stay, enter);
        let (odds, unit) = (b.select(first, coverage, odds), b.unit(draw));
        let on = b.less(unit, odds);
        b.remember(memo, on);
        b.propagate_null(&[coverage, length], on)
    })
}
