use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::Summary;

pub static FAMILY: Family = Family {
    title: "Outliers",
    members: &[
        Builtin::cell_error("spike", Accepts::NUMBERS, |b, args, cell| {
            let draw = b.draw(&args.call.site);
            let spike = b.with_random_sign(args.all[0], draw);
            Change::shifted(b.shifted(cell, spike), spike)
        })
        .takes(&[required("size", Takes::NUMBER).within(Limits::NotNegative)])
        .with(Traits::DRAWS)
        .doc("Adds or subtracts size, by a fair coin.")
        .example("spike(40) on temp when chance(50%)"),
        Builtin::cell_error("outlier", Accepts::NUMBERS, |b, args, cell| {
            let [mean, std] = [Summary::Mean, Summary::Std].map(|summary| b.of_key(cell.column, summary));
            let (distance, draw) = (b.multiply(args.all[0], std), b.draw(&args.call.site));
            let distance = b.with_random_sign(distance, draw);
            Change::to(b.add(mean, distance)).only_if(b.is_present(std))
        })
        .takes(&[optional("sigmas", Takes::FLOAT, Fallback::Value("4")).within(Limits::NotNegative)])
        .with(Traits::DRAWS.union(Traits::FIRST_PASS).union(Traits::COMPUTES))
        .doc("The mean of the key's clean values, plus or minus that many of their standard deviations.")
        .example("outlier on temp when chance(50%)"),
        Builtin::cell_error("out_of_range", Accepts::NUMBERS, out_of_range)
            .takes(&[optional("reach", Takes::FLOAT, Fallback::Value("1.2")).within(Limits::Positive)])
            .with(Traits::DRAWS.union(Traits::FIRST_PASS).union(Traits::COMPUTES))
            .doc("Uniform up to reach × the range of the key's clean values above their maximum or below their minimum, and at least one step of the column's resolution beyond.")
            .example("out_of_range on temp when chance(50%)"),
    ],
};

fn out_of_range(b: &mut Lower<'_>, args: &Args<'_>, cell: Cell) -> Change {
    let [least, greatest] = [Summary::Least, Summary::Greatest].map(|summary| {
        let bound = b.of_key(cell.column, summary);
        b.widen(bound)
    });
    let (range, draw) = (b.subtract(greatest, least), b.draw(&args.call.site));
    let (reach, share) = (b.multiply(range, args.all[0]), b.unit(draw));
    let distance = b.between(reach, Val::float(0.0), share);
    let coin = b.coin(draw);
    // Rounding must not bring the value back into the range.
    let bound = b.select(coin, least, greatest);
    let step = b.least_step(cell, bound);
    let distance = b.max(distance, step);
    let (above, below) = (b.add(greatest, distance), b.subtract(least, distance));
    Change::to(b.select(coin, below, above)).only_if(b.is_present(range))
}
