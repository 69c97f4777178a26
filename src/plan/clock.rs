//! The event time, the zone's wall clock, and the context that follows from them.

use super::{Lower, Summary};
use crate::check::{Context, ExprKind, Program};
use crate::ir::{Primitive, Step, Val};
use crate::table::{NULL, Type, Word};
use crate::time::{DAY, Zone};

const FIRST_MONDAY: Word = 4 * DAY;

/// The columns of an event time that is declared as a plain `parse_time` or `datetime`.
pub(super) fn parts(program: &Program) -> Vec<usize> {
    let mut columns = Vec::new();
    if let Some(time) = &program.time
        && matches!(&time.kind, ExprKind::Call(call) if matches!(call.builtin.name, "parse_time" | "datetime"))
    {
        time.walk(&mut |part| {
            if let ExprKind::Column(column) = part {
                columns.push(*column);
            }
        });
    }
    columns
}

impl Lower<'_> {
    /// τ; null if the scenario has none.
    pub fn time(&mut self) -> Val {
        let Some(time) = &self.program.time else { return Val::null(Type::Time) };
        self.ahead_once("time", |b| {
            b.cells.lenient = !b.program.needs_time;
            let time = b.expr(time);
            b.cells.lenient = false;
            b.push(Step::Time(time.operand));
            time
        })
    }

    pub fn wall_time(&mut self) -> Val {
        self.ahead_once("wall time", |b| {
            let time = b.time();
            b.wall(time)
        })
    }

    /// What the zone's clock shows at an instant.
    pub fn wall(&mut self, instant: Val) -> Val {
        self.in_zone("wall", instant, Zone::wall)
    }

    /// When the zone's clock shows a wall time.
    pub fn instant(&mut self, wall: Val) -> Val {
        let instant = self.in_zone("instant", wall, Zone::instant);
        if self.program.zone.is_utc() && !wall.nullable { instant } else { self.within_calendar(instant) }
    }

    fn in_zone(&mut self, name: &'static str, time: Val, convert: fn(&Zone, Word) -> Word) -> Val {
        let zone = self.program.zone.clone();
        if zone.is_utc() {
            return time;
        }
        let convert = move |time| if time == NULL { NULL } else { convert(&zone, time) };
        match time.known() {
            Some(time) => Val::constant(Type::Time, convert(time)),
            None => self.native(name, Type::Time, &[time], move |_, words| convert(words[0])).or_null(time.nullable),
        }
    }

    pub fn since_first_monday(&mut self, wall: Val) -> Val {
        self.subtract(wall, Val::constant(Type::Time, FIRST_MONDAY))
    }

    /// The start of the period of the wall clock in which a time lies. Neither argument is null.
    pub fn floor_time(&mut self, time: Val, period: Val) -> Val {
        let wall = self.wall(time);
        let since = self.since_first_monday(wall);
        let into = self.modulo(since, period);
        let earlier = self.subtract(time, into);
        if self.program.zone.is_utc() {
            return earlier;
        }
        // Going back by the clock's own reading keeps the two halves of a repeated hour apart, but is wrong
        // when the offset changed on the way.
        let (start, shown) = (self.subtract(wall, into), self.wall(earlier));
        let (steady, by_clock) = (self.raw(Primitive::Equal, shown, start), self.instant(start));
        self.select(steady, earlier, by_clock)
    }

    /// How far `now` is from `start` to `end`, within 0 to 1.
    pub fn share_of_way(&mut self, now: Val, start: Val, end: Val) -> Val {
        let (gone, whole) = (self.subtract(now, start), self.subtract(end, start));
        let whole = self.max(whole, Val::constant(whole.ty, 1));
        let share = self.divide(gone, whole);
        self.clamp(share, Val::float(0.0), Val::float(1.0))
    }

    pub fn context(&mut self, context: Context) -> Val {
        let program = self.program;
        match context {
            Context::Time => self.time(),
            Context::Id => match program.id {
                Some(column) => self.clean(column),
                None => self.position(),
            },
            Context::Stream => {
                let name = self.plan.lanes[self.place.lane].clone();
                self.text(&name)
            }
            Context::Start | Context::End => match (program.span, context == Context::Start) {
                (Some((start, end)), first) => Val::constant(Type::Time, if first { start } else { end }),
                (None, true) => self.word_figure("@start", Type::Time, Summary::Least, Self::time),
                (None, false) => self.word_figure("@end", Type::Time, Summary::Greatest, Self::time),
            },
            Context::Progress if program.time.is_some() => {
                let (now, start, end) = (self.time(), self.context(Context::Start), self.context(Context::End));
                self.share_of_way(now, start, end)
            }
            Context::Progress => {
                let (now, last) =
                    (self.position(), self.word_figure("rows", Type::Int, Summary::Greatest, Self::position));
                self.share_of_way(now, Val::int(1), last)
            }
            Context::Elapsed => self.elapsed(),
        }
    }
}
