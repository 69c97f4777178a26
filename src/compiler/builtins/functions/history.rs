use crate::compiler::builtins::prelude::*;
use crate::compiler::program::Parameter;
use crate::runtime::{Heap, Moments};

const WINDOW: &[Parameter] = &[
    required("column", Takes::NUMERIC_COLUMN),
    optional("over", Takes::Window, Fallback::Absent("")).within(Limits::Positive).constant(),
];

pub static FAMILY: Family = Family {
    title: "History",
    members: &[
        Builtin::function("prev", Gives::Same, |b, args| {
            let (column, rows) = (args.column(0), args.all[1]);
            b.ahead_once(format!("prev {column} {rows:?}"), |b| {
                let value = b.value(column);
                b.lag(value, rows)
            })
        })
        .takes(&[
            required("column", Takes::Column(&[])),
            optional("rows", Takes::WHOLE, Fallback::Value("1")).within(Limits::Positive).constant(),
        ])
        .with(Traits::HISTORY.union(Traits::SELECTS))
        .doc("The clean value that many of the key's tuples ago; null until there is one.")
        .example("key sensor\nset(count - prev(count)) on count"),
        Builtin::function("mean", Gives::Type(Type::Float), |b, args| of_window(b, args, Moments::mean))
            .takes(WINDOW)
            .with(Traits::HISTORY)
            .review(needs_time_for_a_duration)
            .doc("The mean of the clean values in the key's earlier tuples: the last `over` tuples, those at most `over` old, or all so far. Nulls are left out.")
            .example("key sensor\nset(mean(temp, over: 2)) on temp when temp is null"),
        Builtin::function("std", Gives::Type(Type::Float), |b, args| of_window(b, args, Moments::std))
            .takes(WINDOW)
            .with(Traits::HISTORY)
            .review(needs_time_for_a_duration)
            .doc("The sample standard deviation of the same values as `mean`; null for fewer than two.")
            .example("offset(3 * std(temp, over: 2h)) on temp"),
    ],
};

fn needs_time_for_a_duration(call: &Call) -> Result<Traits, CallError> {
    Ok(Traits::TIME.when(call.argument(1).is_some_and(|over| over.ty == Type::Duration)))
}

fn of_window(b: &mut Lower<'_>, args: &Args<'_>, figure: fn(Moments) -> f64) -> Val {
    let (name, column, over) = (args.call.builtin.name, args.column(0), args.given(1));
    b.ahead_once(format!("{name} {column} {over:?}"), |b| {
        let (memo, value) = (b.memo(Type::Int), b.value(column));
        let time = if over.is_some_and(|over| over.ty == Type::Duration) { b.time() } else { Val::ZERO };
        let words = [b.heap_object(memo, Heap::new_window), b.widen(value), time, over.unwrap_or(Val::ZERO)];
        let kind = over.map(|over| over.ty);
        b.mutate(name, Type::Float, &words, move |run, words| {
            let (window, value, time, over) = (run.heap.window(words[0]), float(words[1]), words[2], words[3]);
            match kind {
                _ if time == NULL => return Type::Float.null(),
                Some(Type::Duration) => window.keep_from_first_within(time.saturating_sub(over), time),
                Some(_) => window.keep_last(over as usize),
                None => {}
            }
            let result = figure(window.moments());
            if kind.is_some() {
                window.push(time, value)
            } else {
                window.absorb(value)
            }
            bits(result)
        })
    })
}
