use crate::compiler::builtins::prelude::*;
use crate::compiler::program::Parameter;
use crate::data::time::{self, DAY, Format, HOUR, MINUTE, SECOND};

const TIME: &[Parameter] = &[required("time", Takes::TIME)];
const DURATION: &[Parameter] = &[required("duration", Takes::DURATION)];
const INT: Gives = Gives::Type(Type::Int);
const CLOCK: Takes = Takes::Type(Type::Clock);

pub static FAMILY: Family = Family {
    title: "Calendar",
    members: &[
        Builtin::function("during", Gives::Type(Type::Bool), |b, args| {
            let ([start, end], wall) = (args.values(), b.wall_time());
            let clock = within(b, wall, DAY);
            let (started, not_ended) = (b.at_most(start, clock), b.less(clock, end));
            let (crosses, overnight, by_day) = (b.less(end, start), b.either(started, not_ended), b.both(started, not_ended));
            let inside = b.select(crosses, overnight, by_day);
            b.propagate_null(&[wall], inside)
        })
        .takes(&[required("start", CLOCK), required("end", CLOCK)])
        .with(Traits::TIME)
        .doc("Whether the event time's clock is from start up to, but not including, end. It may cross midnight.")
        .example("missing on temp when during(23:00, 01:00)"),
        Builtin::function("year", INT, date_part::<0>).takes(TIME).doc("The year of a time.").example("set(year(time)) on count"),
        Builtin::function("month", INT, date_part::<1>).takes(TIME).doc("The month, from 1.").example("set(month(time)) on count"),
        Builtin::function("day", INT, date_part::<2>).takes(TIME).doc("The day of the month.").example("set(day(time)) on count"),
        Builtin::function("hour", INT, |b, args| clock_part(b, args, HOUR, DAY))
            .takes(TIME)
            .doc("The hour, from 0 to 23.")
            .example("set(hour(time)) on count"),
        Builtin::function("minute", INT, |b, args| clock_part(b, args, MINUTE, HOUR))
            .takes(TIME)
            .doc("The minute of the hour.")
            .example("set(minute(time + 90s)) on count"),
        Builtin::function("second", INT, |b, args| clock_part(b, args, SECOND, MINUTE))
            .takes(TIME)
            .doc("The whole second of the minute.")
            .example("set(second(time + 90s)) on count"),
        Builtin::function("weekday", INT, |b, args| {
            let days = clock_part(b, args, DAY, 7 * DAY);
            b.raw(Primitive::Add, days, Val::int(1))
        })
        .takes(TIME)
        .doc("The day of the week; Monday is 1.")
        .example("set(weekday(time)) on count"),
        Builtin::function("datetime", Gives::Type(Type::Time), datetime)
            .takes(&[
                required("year", Takes::WHOLE),
                required("month", Takes::WHOLE),
                required("day", Takes::WHOLE),
                optional("hour", Takes::WHOLE, Fallback::Value("0")),
                optional("minute", Takes::WHOLE, Fallback::Value("0")),
                optional("second", Takes::WHOLE, Fallback::Value("0")),
            ])
            .review(review_datetime)
            .doc("The time on the zone's wall clock; null if there is no such date or clock time. Hour 24 is the end of the day.")
            .example("set(datetime(1970, 1, 1, hour(time))) on time when chance(50%)"),
        Builtin::function("parse_time", Gives::Type(Type::Time), |b, args| {
            let (format, zone) = (Parsed::new(args, 1, Format::for_reading), b.program.zone.clone());
            b.native("parse_time", Type::Time, &args.all, move |run, words| {
                let read = |format: &Format| format.read(&run.texts.bytes(words[0]), &zone);
                format.with(run.texts, words[1], read).flatten().unwrap_or(NULL)
            })
        })
        .takes(&[required("text", Takes::TEXT), required("format", Takes::TEXT)])
        .review(|call| Parsed::review(call, 1, Format::for_reading))
        .doc("Reads a time in a format as `schema` takes it; null if it does not fit.")
        .example("set(parse_time(\"24.12.2023 18:00\", \"%d.%m.%Y %H:%M\")) on time when count == 250"),
        Builtin::function("hours", Gives::Type(Type::Float), |b, args| b.divide(args.all[0], Val::constant(Type::Duration, HOUR)))
            .takes(DURATION)
            .doc("A duration as a number of hours.")
            .example("offset(hours(@time - @start)) on temp"),
        Builtin::function("seconds", Gives::Type(Type::Float), |b, args| b.divide(args.all[0], Val::constant(Type::Duration, SECOND)))
            .takes(DURATION)
            .doc("A duration as a number of seconds.")
            .example("set(seconds(@time - @start)) on count"),
        Builtin::function("floor", Gives::Type(Type::Time), |b, args| b.floor_time(b.zone_of(args.expr(0)), args.all[0], args.all[1]))
            .takes(&[required("time", Takes::TIME), required("duration", Takes::DURATION).within(Limits::Positive)])
            .doc("The start of the period of the zone's wall clock in which a time lies. Periods count from Monday 1970-01-05.")
            .example("set(floor(time, 2h)) on time"),
    ],
};

/// How far a wall time is into a period that divides a week.
fn within(b: &mut Lower<'_>, wall: Val, period: i64) -> Val {
    // The calendar starts on a Monday, and a week earlier no zone's clock has begun, so nothing is negative.
    let since = b.raw(Primitive::Subtract, wall, Val::int(time::EARLIEST - 7 * DAY));
    b.raw(Primitive::Remainder, since, Val::int(period))
}

fn clock_part(b: &mut Lower<'_>, args: &Args<'_>, unit: i64, period: i64) -> Val {
    let wall = b.wall_in(b.zone_of(args.expr(0)), args.all[0]);
    let rest = within(b, wall, period);
    b.raw(Primitive::Quotient, rest, Val::int(unit))
}

fn date_part<const PART: usize>(b: &mut Lower<'_>, args: &Args<'_>) -> Val {
    extern "C" fn part<const PART: usize>(day: Word, _: Word) -> Word {
        time::date(day).map_or(NULL, |(year, month, day)| [year.into(), month.into(), day.into()][PART])
    }
    let wall = b.wall_in(b.zone_of(args.expr(0)), args.all[0]);
    let clock = within(b, wall, DAY);
    let midnight = b.raw(Primitive::Subtract, wall, clock);
    b.recurring(Type::Int, part::<PART>, midnight)
}

fn datetime(b: &mut Lower<'_>, args: &Args<'_>) -> Val {
    /// The greatest value of each argument, and what it is multiplied by: the date is packed into one word.
    const PARTS: [(i64, i64); 6] = [(9999, 1 << 9), (12, 1 << 5), (31, 1), (24, HOUR), (59, MINUTE), (59, SECOND)];
    extern "C" fn midnight(date: Word, _: Word) -> Word {
        time::wall(date >> 9, date >> 5 & 15, date & 31).unwrap_or(NULL)
    }
    let (mut sums, mut impossible) = ([Val::ZERO; 2], Val::FALSE);
    for (index, (&value, (greatest, unit))) in args.all.iter().zip(PARTS).enumerate() {
        let (outside, part) =
            (b.raw(Primitive::Above, value, Val::int(greatest)), b.raw(Primitive::Multiply, value, Val::int(unit)));
        impossible = b.either(impossible, outside);
        sums[index / 3] = b.raw(Primitive::Add, sums[index / 3], part);
    }
    let midnight = b.recurring(Type::Time, midnight, sums[0]);
    let (wall, no_date) = (b.raw(Primitive::Add, midnight, sums[1]), b.is_null(midnight));
    let is_past_midnight = b.raw(Primitive::Above, sums[1], Val::int(DAY));
    let impossible = b.either(impossible, is_past_midnight);
    let impossible = b.either(impossible, no_date);
    let wall = b.null_if(impossible, wall.typed(Type::Time));
    b.instant(wall)
}

fn review_datetime(call: &Call) -> Result<Traits, CallError> {
    for (index, (least, greatest)) in [(1, 9999), (1, 12), (1, 31), (0, 24), (0, 59), (0, 59)].into_iter().enumerate() {
        if call.constant_word(index).is_some_and(|value| !(least..=greatest).contains(&value)) {
            let name = call.builtin.parameters[index].name;
            return Err(CallError::about(index, format!("`{name}` must be from {least} to {greatest}")));
        }
    }
    Ok(Traits::empty())
}
