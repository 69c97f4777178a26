use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::{Figure, Summary};
use crate::compiler::program::Parameter;

const NUMERIC: Parameter = required("column", Takes::NUMERIC_COLUMN);
const ORDERED: &[Parameter] = &[required("column", Takes::Column(&[Type::Int, Type::Float, Type::Time]))];
const FLOAT: Gives = Gives::Type(Type::Float);

pub static FAMILY: Family = Family {
    title: "The whole input",
    members: &[
        Builtin::function("col_mean", FLOAT, |b, args| b.of_column(args.column(0), Summary::Mean))
            .takes(&[NUMERIC])
            .with(Traits::FIRST_PASS)
            .doc("The mean of the column's clean values.")
            .example("set(col_mean(temp)) on temp when temp is null"),
        Builtin::function("col_std", FLOAT, |b, args| b.of_column(args.column(0), Summary::Std))
            .takes(&[NUMERIC])
            .with(Traits::FIRST_PASS)
            .doc("The sample standard deviation of the column's clean values.")
            .example("noise(0.5 * col_std(@value)) on temp, count"),
        Builtin::function("col_min", Gives::Same, |b, args| b.of_column(args.column(0), Summary::Least))
            .takes(ORDERED)
            .with(Traits::FIRST_PASS.union(Traits::SELECTS))
            .doc("The least of the column's clean values.")
            .example("missing on temp when temp == col_min(temp)"),
        Builtin::function("col_max", Gives::Same, |b, args| b.of_column(args.column(0), Summary::Greatest))
            .takes(ORDERED)
            .with(Traits::FIRST_PASS.union(Traits::SELECTS))
            .doc("The greatest of the column's clean values.")
            .example("missing on temp when temp == col_max(temp)"),
        Builtin::function("col_quantile", FLOAT, |b, args| {
            b.of_column(args.column(0), Summary::Quantile(args.call.constant_word(1).map_or(0.5, float)))
        })
        .takes(&[NUMERIC, required("q", Takes::FLOAT).within(Limits::Share).constant()])
        .with(Traits::FIRST_PASS)
        .doc("The exact quantile of the column's clean values, linear between the two nearest.")
        .example("clip(high: col_quantile(temp, 50%)) on temp"),
        Builtin::function("repeats", Gives::Type(Type::Bool), repeats)
            .takes(&[required("column", Takes::Column(&[])).repeated()])
            .with(Traits::FIRST_PASS)
            .doc("True if an earlier tuple, of any key, has the same clean values in these columns, and none of them is null. A change to such a tuple breaks a dependency between the columns in a way that shows.")
            .example("relabel on place when repeats(sensor, place)"),
    ],
};

fn repeats(b: &mut Lower<'_>, args: &Args<'_>) -> Val {
    let columns: Vec<_> = (0..args.all.len()).map(|index| args.column(index)).collect();
    let observe = |b: &mut Lower<'_>| [b.hash_of(&columns), b.position()];
    let figure = b.figure(format!("first positions of {columns:?}"), Summary::FirstPositions, observe);
    let Some(Figure::FirstPositions(firsts)) = figure else { return Val::FALSE };
    let (firsts, words) = (firsts.clone(), observe(b));
    let is_repeat = b.native("repeats", Type::Bool, &words, move |_, words| {
        firsts.get(&words[0]).is_some_and(|&first| first < words[1]).into()
    });
    is_repeat.present()
}
