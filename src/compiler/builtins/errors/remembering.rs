use crate::compiler::builtins::prelude::*;
use crate::runtime::Heap;

const ROWS: Limits = Limits::Positive;

pub static FAMILY: Family = Family {
    title: "Errors with memory",
    members: &[
        Builtin::cell_error("freeze", Accepts::Any, freeze)
            .with(Traits::ON_NULL_CELL)
            .doc("Repeats the value of the key's tuple before the run; at the key's first tuple, its own. It fills a null, and repeats one too.")
            .example("key sensor\nfreeze on temp when hour(@time) >= 1"),
        Builtin::cell_error("stale", Accepts::Any, stale)
            .takes(&[optional("rows", Takes::WHOLE, Fallback::Value("1")).within(ROWS).constant()])
            .doc("The value from that many of the key's tuples ago. Nothing changes until there is one.")
            .example("key sensor\nstale on count"),
        Builtin::error("smooth", Accepts::NUMBERS, smooth)
            .takes(&[required("rows", Takes::WHOLE).within(ROWS).constant()])
            .with(Traits::COMPUTES)
            .doc("The mean of the key's last values, this one included.")
            .example("key sensor\nsmooth(2) on temp"),
        Builtin::cell_error("drift", Accepts::NUMBERS_AND_TIMES, |b, args, cell| {
            let [by, per] = args.values();
            let elapsed = b.elapsed();
            let periods = b.divide(elapsed, per);
            let drift = b.multiply(by, periods);
            let drifted = b.add(cell.value, drift);
            let (drifted, unchanged) = b.alike(drifted, cell.value);
            let timeless = b.is_null(elapsed);
            Change::shifted(b.select(timeless, unchanged, drifted), drift)
        })
        .takes(&[required("by", Takes::Amount), required("per", Takes::DURATION).within(Limits::Positive)])
        .with(Traits::TIME.union(Traits::COMPUTES))
        .doc("Adds by · `@elapsed` / per: a sensor or a clock that drifts.")
        .example("drift(0.5, per: 1h) on temp"),
        Builtin::cell_error("walk", Accepts::NUMBERS, |b, args, cell| {
            let draw = b.draw(&args.call.site);
            let gaussian = b.gaussian(draw);
            let step = b.multiply(args.all[0], gaussian);
            let (run, sum) = (b.run().start, b.memo(Type::Float));
            let restarts = b.changed(run);
            let before = b.recall(sum);
            let before = b.select(restarts, Val::float(0.0), before);
            let walked = b.add(before, step);
            b.remember(sum, walked);
            Change::shifted(b.add(cell.value, walked), walked)
        })
        .takes(&[required("sigma", Takes::FLOAT).within(Limits::NotNegative)])
        .with(Traits::DRAWS.union(Traits::COMPUTES))
        .doc("Adds a Gaussian random walk, which restarts with each run.")
        .example("key sensor\nwalk(0.5) on temp"),
        Builtin::error("reset", Accepts::NUMBERS, |b, _, cell| {
            let run = b.run().start;
            let first = b.first_since(run, cell.value.ty, |_| cell.value);
            b.subtract(cell.value, first)
        })
        .with(Traits::COMPUTES)
        .doc("A counter that restarts: the value minus its value at the start of the run.")
        .example("key sensor\nreset on count when hour(@time) >= 1"),
    ],
};

fn freeze(b: &mut Lower<'_>, _: &Args<'_>, cell: Cell) -> Change {
    let previous = b.on_entering(|b| {
        let seen = b.memo_from(Type::Bool, 0);
        let seen = b.exchange(seen, Val::TRUE).present();
        [b.value(cell.column), b.spelling(cell.column)].map(|now| {
            let memo = b.memo(now.ty);
            let before = b.exchange(memo, now);
            b.select(seen, before, now)
        })
    });
    let starts = b.run().starts;
    let memos = previous.map(|previous| b.memo(previous.ty));
    let freeze = |b: &mut Lower<'_>| {
        b.remember(memos[0], previous[0]);
        b.remember(memos[1], previous[1]);
    };
    b.on_firing(|b| b.when(starts, freeze));
    Change::spelled(b.recall(memos[0]), b.recall(memos[1]))
}

fn stale(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell) -> Change {
    let rows = args.all[0];
    b.on_entering(|b| {
        let [value, spelling] = [b.value(cell.column), b.spelling(cell.column)].map(|now| b.lag(now, rows));
        let count = b.count_tuples();
        Change::spelled(value, spelling).only_if(b.less(rows, count))
    })
}

fn smooth(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell) -> Val {
    b.on_entering(|b| {
        let (memo, value) = (b.memo(Type::Int), b.value(cell.column));
        let words = [b.heap_object(memo, Heap::new_window), b.widen(value), args.all[0]];
        b.mutate("smooth", Type::Float, &words, |run, words| {
            let window = run.heap.window(words[0]);
            window.push(0, float(words[1]));
            window.keep_last(words[2] as usize);
            bits(window.moments().mean())
        })
    })
}
