use crate::compiler::builtins::prelude::*;
use crate::compiler::ir::Memo;
use crate::compiler::program::{Expr, ExprKind};

pub static FAMILY: Family = Family {
    title: "Dependence",
    members: &[
        Builtin::function("fired", Gives::Type(Type::Bool), fired)
            .takes(&[
                required("name", Takes::Statement),
                optional("min_age", Takes::DURATION, Fallback::Absent("0s")).within(Limits::NotNegative).constant(),
                optional("max_age", Takes::DURATION, Fallback::Absent("")).within(Limits::NotNegative),
                optional("key", Takes::Key, Fallback::Absent("")),
            ])
            .with(Traits::FLOW)
            .review(|call| {
                let looks_back = call.arguments[1..].iter().any(Option::is_some);
                CallError::unless_ordered(call, 1)?;
                Ok(Traits::TIME.when(looks_back).union(Traits::OTHER_KEY.when(call.argument(3).is_some())))
            })
            .doc("With only a name: that earlier statement fired on this tuple. With more: it fired on this or an earlier tuple, of this key or the given one, whose age is within both bounds, inclusive.")
            .example("key sensor\ncloud: offset(-4) on temp when count == 250\noffset(-2) on temp when fired(cloud, min_age: 1h, max_age: 1h, key: \"north\")"),
        Builtin::function("latest", Gives::Same, |b, args| {
            let memo = b.latest_memo(args.column(0));
            recall_for(b, memo, args.list(1))
        })
        .takes(&[required("column", Takes::Column(&[])), optional("key", Takes::Key, Fallback::Absent(""))])
        .with(Traits::FLOW.union(Traits::SELECTS))
        .review(|call| Ok(Traits::OTHER_KEY.when(call.argument(1).is_some())))
        .doc("The polluted value in the last finished tuple of that key, or of this one; null until there is one.")
        .example("key sensor\nset(latest(temp, \"north\")) on temp when sensor == \"south\""),
        Builtin::function("clean", Gives::Same, |b, args| b.clean(args.column(0)))
            .takes(&[required("column", Takes::Column(&[]))])
            .with(Traits::SELECTS)
            .doc("The cell's value before any rule ran.")
            .example("scale(100) on temp\nset(clean(temp)) on temp when sensor == \"south\""),
    ],
};

/// What the given key remembers, or else this tuple's own.
fn recall_for<'a>(b: &mut Lower<'a>, memo: Memo, key: Option<&'a [Expr]>) -> Val {
    let Some(key) = key else { return b.recall(memo) };
    let slot = b.slot_of(key);
    b.recall_of(memo, slot)
}

fn fired<'a>(b: &mut Lower<'a>, args: &Args<'a>) -> Val {
    let ExprKind::Statement(name) = &args.expr(0).kind else { unreachable!("the checker allows only a name here") };
    if args.call.arguments[1..].iter().all(Option::is_none) {
        return b.has_fired(name);
    }
    let memo = b.firings_memo(name);
    let queue = recall_for(b, memo, args.list(3));
    let words = [queue, b.time(), args.given(1).unwrap_or(Val::ZERO), args.given(2).unwrap_or(Val::int(i64::MAX))];
    b.native("fired", Type::Bool, &words, |run, words| {
        let [queue, now, min_age, max_age] = [words[0], words[1], words[2], words[3]];
        if now == NULL || queue == NULL {
            return if now == NULL { NULL } else { 0 };
        }
        let times = run.heap.queue(queue);
        let old_enough = times.partition_point(|&time| now - time >= min_age);
        (old_enough > 0 && now - times[old_enough - 1] <= max_age).into()
    })
}
