use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::Summary;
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
    ],
};
