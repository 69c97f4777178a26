//! Label noise that depends on the class.

use crate::compiler::builtins::prelude::*;
use crate::compiler::program::Expr;
use crate::data::text::counted;

pub const CONFUSE: Builtin = Builtin::cell_error("confuse", Accepts::Any, confuse)
    .takes(&[
        required("labels", Takes::ListOfCells),
        required("weights", Takes::ListOfFloats).within(Limits::NotNegative).repeated(),
    ])
    .with(Traits::DRAWS)
    .review(review)
    .doc("Label noise by a confusion table. After the labels comes a list for each of them, with the relative weight of each label that it becomes, itself included. These lists may stand in one list. Other values stay.")
    .example("confuse([\"north\", \"south\"], [20%, 80%], [10%, 90%]) on sensor");

fn review(call: &Call) -> Result<Traits, CallError> {
    let Some(labels) = call.argument(0).and_then(Expr::items) else { return Ok(Traits::empty()) };
    let (count, rows) = (counted(labels.len(), "label"), call.arguments.len() - 1);
    if rows != labels.len() {
        let message = format!("with {count} the table needs as many lists of weights, and it has {rows}");
        return Err(CallError::about_call(message));
    }
    let is_repeat = |(at, label): (usize, &Expr)| {
        label.constant().is_some() && labels[..at].iter().any(|earlier| earlier.constant() == label.constant())
    };
    if labels.iter().enumerate().any(is_repeat) {
        return Err(CallError::about(0, "a label is listed twice"));
    }
    for (row, weights) in (1..=rows).filter_map(|row| Some((row, call.argument(row)?.items()?))) {
        if weights.len() != rows {
            let message = format!("with {count} a list needs as many weights, and this one has {}", weights.len());
            return Err(CallError::about(row, message));
        }
    }
    Ok(Traits::empty())
}

fn confuse<'a>(b: &mut Lower<'a>, args: &Args<'a>, cell: Cell) -> Change {
    let label = |label| {
        let value = b.expr(label);
        b.stored(cell.column, value)
    };
    let labels: Vec<Val> = args.list(0).unwrap_or_default().iter().map(label).collect();
    let (result, applies) = (b.variable(cell.value), b.variable(Val::FALSE));
    for (row, &own) in labels.iter().enumerate() {
        let equal = b.equal(cell.value, own);
        let is_own = b.is_true(equal);
        b.when(is_own, |b| {
            let weights: Vec<_> = args.list(row + 1).unwrap_or_default().iter().map(|weight| b.expr(weight)).collect();
            let chosen = b.weighted_choice(&weights, &args.call.site);
            for (index, &other) in labels.iter().enumerate().filter(|&(index, _)| index != row) {
                let is_chosen = b.raw(Primitive::Equal, chosen, Val::int(index as Word));
                b.when(is_chosen, |b| {
                    b.assign(result, other);
                    b.assign(applies, Val::TRUE);
                });
            }
        });
    }
    Change::to(b.get(result)).only_if(b.get(applies).present())
}
