use crate::compiler::builtins::parsed;
use crate::compiler::builtins::prelude::*;
use crate::data::time::{self, Format, Zone};

pub static FAMILY: Family = Family {
    title: "Errors on times and booleans",
    members: &[
        Builtin::cell_error("swap_day_month", Accepts::TIMES, |b, _, cell| {
            let wall = b.wall(cell.value);
            let swapped = b.pure(Type::Time, swap_day_month, wall, Val::ZERO);
            Change::to(b.instant(swapped)).only_if(b.is_present(swapped))
        })
        .doc("Exchanges day and month where they differ and both are at most 12.")
        .example("swap_day_month on time when chance(50%)"),
        Builtin::cell_error("local_time", Accepts::TIMES, |b, args, cell| {
            let zone = Parsed::new(args, 0, parsed::zone);
            let wall = b.native("local_time", Type::Time, &[cell.value, args.all[0]], move |run, words| {
                zone.with(run.texts, words[1], |zone: &Zone| zone.wall(words[0])).unwrap_or(NULL)
            });
            Change::to(b.instant(wall)).only_if(b.is_present(wall))
        })
        .takes(&[required("zone", Takes::TEXT)])
        .review(|call| Parsed::review(call, 0, parsed::zone))
        .doc("The wall clock of that zone, written as if it were the scenario's: the gaps and repeats of daylight saving.")
        .example("local_time(\"Europe/Berlin\") on time"),
        Builtin::cell_error("reformat", Accepts::TIMES, |b, args, cell| {
            let (format, zone) = (Parsed::new(args, 0, Format::new), b.program.zone.clone());
            let spelling = b.native("reformat", Type::Text, &[cell.value, args.all[0]], move |run, words| {
                let mut text = Vec::new();
                let written = format.with(run.texts, words[1], |format| format.write(words[0], b"", &zone, &mut text));
                written.map_or(NULL, |()| run.texts.add_bytes(&text))
            });
            Change::spelled(cell.value, b.verbatim(spelling)).only_if(b.is_present(spelling))
        })
        .takes(&[required("format", Takes::TEXT)])
        .with(Traits::RESPELLS)
        .review(|call| Parsed::review(call, 0, Format::new))
        .doc("The same instant in another spelling. In typed output the column becomes text.")
        .example("reformat(\"%d.%m.%Y %H:%M\") on time when chance(50%)"),
        Builtin::error("flip", Accepts::Only(&[Type::Bool]), |b, _, cell| b.not(cell.value))
            .doc("Negates a bool.")
            .example("flip on ok when chance(50%)"),
    ],
};

extern "C" fn swap_day_month(wall: Word, _: Word) -> Word {
    let date = time::date(wall).filter(|(_, month, day)| month != day);
    let midnight = date.and_then(|(year, month, day)| time::wall(year.into(), day.into(), month.into()));
    midnight.map_or(NULL, |midnight| midnight + wall.rem_euclid(time::DAY))
}
