use crate::compiler::builtins::prelude::*;
use crate::data::number;
use crate::runtime::Texts;

pub static FAMILY: Family = Family {
    title: "Errors on several columns at once",
    members: &[
        Builtin::joint_error("swap", Accepts::Alike, swap)
            .with(Traits::DRAWS)
            .doc("Moves values, nulls too, among two or more columns of one type so that none stays. Ints and floats mix.")
            .example("swap on temp, count when chance(50%)"),
        Builtin::joint_error("sparse", Accepts::Any, sparse)
            .takes(&[required("share", Takes::FLOAT).within(Limits::Share)])
            .with(Traits::DRAWS)
            .doc("Nulls random cells among its targets until at least ⌊share × targets⌋ of them are null.")
            .example("sparse(50%) on temp, count, place, ok"),
        Builtin::joint_error("merge", Accepts::TextFirst, merge)
            .takes(&[optional("separator", Takes::TEXT, Fallback::Value("\" \""))])
            .doc("Joins the targets that are not null, as written, into the first, a text column, and nulls the rest.")
            .example("merge(\"/\") on place, count when chance(50%)"),
    ],
};

/// The places of the cells that are picked, from words that hold a flag for each.
fn picked(flags: &[Word]) -> Vec<usize> {
    (0..flags.len()).filter(|&place| flags[place] != 0).collect()
}

fn swap<'a>(b: &mut Lower<'a>, args: &Args<'a>, cells: &[(Cell, Val)]) -> Vec<Change> {
    let mixed = cells.iter().any(|(cell, _)| cell.value.ty != cells[0].0.value.ty);
    let ty = if mixed { Type::Float } else { cells[0].0.value.ty };
    let mut words = vec![b.draw(&args.call.site)];
    words.extend(cells.iter().map(|(_, picked)| picked));
    for (cell, _) in cells {
        words.extend([b.convert(cell.value, ty), b.spelling(cell.column)]);
    }
    let count = cells.len();
    let moved = b.native_many("swap", &[ty, Type::Text].repeat(count), &words, move |_, words, results| {
        let (targets, cells) = (picked(&words[1..=count]), &words[1 + count..]);
        let (mut sources, mut rng) = (targets.clone(), SplitMix::new(words[0]));
        while sources.len() > 1 && sources.iter().zip(&targets).any(|(source, target)| source == target) {
            rng.shuffle(&mut sources);
        }
        results.extend_from_slice(cells);
        for (source, target) in sources.into_iter().zip(targets) {
            let (value, spelling) = (cells[2 * source], cells[2 * source + 1]);
            // An int column rounds a fraction, perhaps to its own value; the spelling must show all the same.
            let fraction = mixed && spelling != NULL && float(value).fract().abs() > 0.0;
            results[2 * target] = value;
            results[2 * target + 1] = spelling | if fraction { Texts::VERBATIM } else { 0 };
        }
    });
    let changes = moved.chunks(2).map(|moved| Change::spelled(moved[0], moved[1]));
    changes.zip(cells).map(|(change, (_, picked))| change.only_if(*picked)).collect()
}

fn sparse<'a>(b: &mut Lower<'a>, args: &Args<'a>, cells: &[(Cell, Val)]) -> Vec<Change> {
    let mut words = vec![b.draw(&args.call.site), args.all[0]];
    words.extend(cells.iter().map(|(_, picked)| picked));
    words.extend(cells.iter().map(|(cell, _)| b.is_null(cell.value)));
    let count = cells.len();
    let hit = b.native_many("sparse", &vec![Type::Bool; count], &words, move |_, words, results| {
        let (mut targets, nulls) = (picked(&words[2..2 + count]), &words[2 + count..]);
        let may_stay = targets.len() - number::truncate(float(words[1]) * targets.len() as f64, 0) as usize;
        SplitMix::new(words[0]).shuffle(&mut targets);
        results.resize(count, 0);
        targets.into_iter().filter(|&place| nulls[place] == 0).skip(may_stay).for_each(|place| results[place] = 1);
    });
    let emptied = cells.iter().map(|(cell, _)| Change::to(Val::null(cell.value.ty)));
    emptied.zip(hit).map(|(change, hit)| change.only_if(hit.present())).collect()
}

fn merge<'a>(b: &mut Lower<'a>, args: &Args<'a>, cells: &[(Cell, Val)]) -> Vec<Change> {
    let mut words = vec![args.all[0]];
    words.extend(cells.iter().map(|(cell, _)| b.as_written(cell.column)));
    let joined = b.native("merge", Type::Text, &words, |run, words| {
        let parts: Vec<_> = words[1..].iter().copied().filter(|&word| word != NULL).collect();
        if parts.is_empty() { NULL } else { run.texts.join(&parts, words[0]) }
    });
    let mut changes = vec![Change::to(joined).only_if(b.is_present(joined))];
    for (cell, _) in &cells[1..] {
        changes.push(Change::to(Val::null(cell.value.ty)).only_if(b.is_present(cell.value)));
    }
    changes
}
