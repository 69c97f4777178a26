use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::{Effect, MOST_COPIES};

pub static FAMILY: Family = Family {
    title: "Errors on whole tuples",
    members: &[
        Builtin::tuple_error("drop", |b, _, rule| b.drop_tuple(rule))
            .doc("The tuple is lost, and no later statement runs on it.")
            .example("drop when temp > 20"),
        Builtin::tuple_error("duplicate", |b, args, rule| b.report(Effect::Duplicate, rule, args.values()))
            .takes(&[
                optional("copies", Takes::WHOLE, Fallback::Value("1")).within(Limits::Between(0, MOST_COPIES)),
                optional("after", Takes::DURATION, Fallback::Value("0s")).within(Limits::NotNegative),
            ])
            .review(|call| Ok(Traits::TIME.union(Traits::REORDERS).when(call.constant_word(1) != Some(0))))
            .doc("Exact copies of the finished tuple, right behind it or delayed by `after` more.")
            .example("duplicate when count > 260"),
        Builtin::tuple_error("delay", |b, args, rule| {
            let (time, by) = (b.time(), args.all[0]);
            let (timed, late) = (b.is_present(time), b.less(Val::constant(Type::Duration, 0), by));
            let delayed = b.both(timed, late);
            b.when(delayed, |b| b.report(Effect::Delay, rule, [by, Val::ZERO]));
        })
        .takes(&[required("by", Takes::DURATION).within(Limits::NotNegative)])
        .with(Traits::TIME.union(Traits::REORDERS))
        .doc("The tuple arrives late, its stamp unchanged. A delay of zero is none.")
        .example("delay(30min) when sensor == \"south\" and hour(@time) == 0\ndelay(1h) when count == 250"),
        Builtin::tuple_error("hold", |b, _, rule| {
            let (run, end) = (b.run().start, b.end_of_episodes());
            b.report(Effect::Hold, rule, [run, end]);
        })
        .with(Traits::REORDERS)
        .doc("Keeps tuples back while the run lasts, then releases them in order before the key's next tuple: an outage and its flush.")
        .example("key sensor\nhold when sensor == \"north\" and hour(@time) < 2"),
        Builtin::tuple_error("cut_line", |b, args, rule| {
            let draw = b.draw(&args.call.site);
            b.report(Effect::CutLine, rule, [draw, Val::ZERO]);
        })
        .with(Traits::DRAWS.union(Traits::LINES_ONLY))
        .doc("In a text format, the written line breaks off at a random character outside quotes. The log's `after` is the number of characters that are left.")
        .example("cut_line when chance(50%)"),
    ],
};
