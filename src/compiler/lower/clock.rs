//! The event time, the zone's wall clock, and the context that follows from them.

use super::Lower;
use crate::compiler::ir::{Primitive, Step, Val};
use crate::compiler::plan::{Need, Summary};
use crate::compiler::program::{Context, Expr, ExprKind};
use crate::data::table::{NULL, Type, Word};
use crate::data::time::{FIRST_MONDAY, LocalTime, Zone};
use crate::runtime::Keys;

impl<'a> Lower<'a> {
    /// τ; null if the scenario has none.
    pub fn time(&mut self) -> Val {
        let Some(time) = &self.program.time else { return Val::null(Type::Time) };
        self.ahead_once("time", |b| {
            let written = b.written_time(time);
            let time = b.local_time().map_or(written, |local| b.resolve_fold(local, written));
            b.push(Step::Time(time.operand));
            time
        })
    }

    /// The event time that the row alone gives.
    fn written_time(&mut self, time: &'a Expr) -> Val {
        self.ahead_once("written time", |b| {
            let outer = std::mem::replace(&mut b.cells.lenient, !b.program.needs_time);
            let time = if let ExprKind::Column(column) = time.kind { b.input(column) } else { b.expr(time) };
            b.cells.lenient = outer;
            time
        })
    }

    fn local_time(&self) -> Option<&'a LocalTime> {
        self.program.local_time.as_ref().filter(|_| !self.options.is_unordered)
    }

    pub(super) fn is_local_event_time(&self, column: usize) -> bool {
        let is_column = |time: &Expr| matches!(time.kind, ExprKind::Column(own) if own == column);
        self.local_time().is_some() && self.program.time.as_ref().is_some_and(is_column)
    }

    fn resolve_fold(&mut self, local: &LocalTime, written: Val) -> Val {
        self.plan.resolves_folds = true;
        let (program, local) = (self.program, local.clone());
        let outer = std::mem::replace(&mut self.cells.lenient, true);
        let columns: Vec<_> = program.key.iter().copied().filter(|&column| !self.is_local_event_time(column)).collect();
        let key: Vec<_> = columns.into_iter().map(|column| self.identified_cell(column)).collect();
        self.cells.lenient = outer;
        let types: Vec<Type> = key.iter().map(|[value, _]| value.ty).collect();
        let words = [&[written], key.as_flattened()].concat();
        self.mutate("resolve fold", Type::Time, &words, move |run, words| {
            let (folds, keys) = &mut run.heap.folds;
            let slot = || {
                let key: Vec<_> = Keys::parts(&types, &words[1..]).collect();
                keys.find_or_add(&key, run.texts, &mut Vec::new())
            };
            if words[0] == NULL { NULL } else { folds.resolve(&local, words[0], slot) }
        })
    }

    /// The event time's expression on the tuple as it is now. One that no rule moved keeps its pass of a repeated hour.
    pub(super) fn polluted_time(&mut self, time: &'a Expr) -> Val {
        let now = self.expr(time);
        if self.local_time().is_none() || matches!(time.kind, ExprKind::Column(_)) {
            return now;
        }
        let (written, resolved) = (self.written_time(time), self.time());
        let is_unmoved = self.raw(Primitive::Equal, now, written);
        self.select(is_unmoved, resolved, now)
    }

    /// The zone of a time's calendar: the declared one, or else that of the column which it is.
    pub fn zone_of(&self, time: &Expr) -> &'a Zone {
        let program = self.program;
        match time.kind {
            ExprKind::Column(column) if !program.has_declared_zone => {
                program.columns[column].stamps.own_zone.as_ref().unwrap_or(&program.zone)
            }
            _ => &program.zone,
        }
    }

    pub fn wall_time(&mut self) -> Val {
        self.ahead_once("wall time", |b| {
            let time = b.time();
            b.wall(time)
        })
    }

    /// What the zone's clock shows at an instant.
    pub fn wall(&mut self, instant: Val) -> Val {
        self.wall_in(&self.program.zone, instant)
    }

    pub fn wall_in(&mut self, zone: &Zone, instant: Val) -> Val {
        self.in_zone("wall", zone, instant, Zone::wall)
    }

    /// When the zone's clock shows a wall time.
    pub fn instant(&mut self, wall: Val) -> Val {
        self.instant_in(&self.program.zone, wall)
    }

    fn instant_in(&mut self, zone: &Zone, wall: Val) -> Val {
        let instant = self.in_zone("instant", zone, wall, Zone::instant);
        if zone.is_utc() && !wall.nullable { instant } else { self.within_calendar(instant) }
    }

    fn in_zone(&mut self, name: &'static str, zone: &Zone, time: Val, convert: fn(&Zone, Word) -> Word) -> Val {
        let zone = zone.clone();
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
    pub fn floor_time(&mut self, zone: &Zone, time: Val, period: Val) -> Val {
        let wall = self.wall_in(zone, time);
        let since = self.since_first_monday(wall);
        let into = self.modulo(since, period);
        let earlier = self.subtract(time, into);
        if zone.is_utc() {
            return earlier;
        }
        // Going back by the clock's own reading keeps the two halves of a repeated hour apart, but is wrong
        // when the offset changed on the way.
        let (start, shown) = (self.subtract(wall, into), self.wall_in(zone, earlier));
        let (steady, by_clock) = (self.raw(Primitive::Equal, shown, start), self.instant_in(zone, start));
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
            Context::ElapsedRows => self.elapsed_rows(),
            Context::Row => {
                self.need(Need::Position);
                self.position()
            }
        }
    }
}
