use std::collections::HashMap;

use crate::compiler::builtins::prelude::*;
use crate::compiler::plan::{Figure, Summary};
use crate::compiler::program::Constant;
use crate::runtime::Texts;

pub static FAMILY: Family = Family {
    title: "Errors on any column",
    members: &[
        Builtin::error("missing", Accepts::Any, |_, _, cell| Val::null(cell.value.ty))
            .doc("Makes the cell null, written like the column's other nulls.")
            .example("missing on temp when chance(50%)"),
        Builtin::cell_error("set", Accepts::Any, set)
            .takes(&[required("value", Takes::Cell)])
            .with(Traits::ON_NULL_CELL.union(Traits::ON_NULL_ARGUMENT))
            .doc("Writes any expression of the column's type. It fills a null, and a null value makes the cell null.")
            .example("set(-99) on temp when count > 255"),
        Builtin::cell_error("relabel", Accepts::Any, relabel)
            .takes(&[optional("among", Takes::ListOfCells, Fallback::Absent(""))])
            .with(Traits::DRAWS)
            .review(|call| Ok(Traits::FIRST_PASS.when(call.argument(0).is_none())))
            .doc("Another of the listed values, uniformly. Without a list, another of the column's values, which takes a first pass.")
            .example("relabel([\"north\", \"south\", \"west\"]) on sensor when chance(50%)"),
        super::labels::CONFUSE,
        Builtin::cell_error("raw", Accepts::Any, |b, args, cell| {
            Change::spelled(Val::null(cell.value.ty), b.verbatim(args.all[0]))
        })
        .takes(&[required("text", Takes::TEXT)])
        .with(Traits::RESPELLS)
        .doc("Writes the text whatever the column's type; later statements see null. In typed output the column becomes text.")
        .example("raw(\"ERR\") on temp when count > 255"),
    ],
};

fn set<'a>(b: &mut Lower<'a>, args: &Args<'a>, cell: Cell) -> Change {
    args.call.argument(0).map_or(Change::to(args.all[0]), |source| b.copied(cell, source, args.all[0]))
}

fn relabel<'a>(b: &mut Lower<'a>, args: &Args<'a>, cell: Cell) -> Change {
    let Some(listed) = args.list(0) else { return relabel_from_column(b, args, cell) };
    let ty = cell.value.ty;
    let mut words = vec![b.draw(&args.call.site), cell.value];
    for item in listed {
        let value = b.expr(item);
        words.push(b.stored(cell.column, value));
    }
    Change::to(b.native("relabel", ty, &words, move |run, words| {
        let same = |a: Word, b: Word| match ty {
            Type::Text => *run.texts.bytes(a) == *run.texts.bytes(b),
            Type::Float => float(a) == float(b),
            _ => a == b,
        };
        let others: Vec<Word> = words[2..].iter().copied().filter(|&w| !ty.is_null(w) && !same(w, words[1])).collect();
        SplitMix::new(words[0]).pick(&others).copied().unwrap_or(words[1])
    }))
}

fn relabel_from_column<'a>(b: &mut Lower<'a>, args: &Args<'a>, cell: Cell) -> Change {
    let ty = cell.value.ty;
    let labels = match b.column_figure(cell.column, Summary::Distinct) {
        Some(Figure::Distinct(labels)) => labels.clone(),
        _ => Vec::new(),
    };
    let places: HashMap<Constant, usize> =
        labels.iter().enumerate().map(|(at, (value, _))| (value.clone(), at)).collect();
    let draw = b.draw(&args.call.site);
    let types = [ty, Type::Text, Type::Bool];
    let results = b.native_many("relabel", &types, &[draw, cell.value], move |texts: &mut Texts, words, results| {
        let own = places.get(&Constant::of(ty, words[1], texts)).copied();
        let others = labels.len() - usize::from(own.is_some());
        let place = SplitMix::new(words[0]).below(others);
        match labels.get(place + usize::from(own.is_some_and(|own| own <= place))) {
            Some((value, spelling)) => results.extend([value.word(texts), spelling.word(texts), 1]),
            None => results.extend([words[1], NULL, 0]),
        }
    });
    Change::spelled(results[0], results[1]).only_if(results[2].present())
}
