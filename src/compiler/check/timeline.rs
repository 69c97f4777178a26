//! What the input's columns tell of the event time: its zone, and whether it rises or falls.

use super::checker::{Checker, EventTime};
use super::{codes, column_named};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::{Constant, Expr, ExprKind};
use crate::compiler::syntax::ast::{self, Item, Operator};
use crate::data::table::{Column, Location, Trend, Type, Word};
use crate::data::time::{Format, LocalTime, Zone};

impl Checker<'_> {
    /// A declared zone holds for all columns. Without one, that of the event time's column becomes the scenario's.
    pub fn settle_zone(&mut self, items: &[ast::Spanned<Item>]) {
        if declares_zone(items) {
            return;
        }
        let columns = &self.columns.all;
        let named = items.iter().find_map(|item| match &item.value {
            Item::Time(ast::Spanned { value: ast::ExprKind::Column(name), .. }) => {
                column_named(name, columns.iter().map(|column| &column.name))
            }
            _ => None,
        });
        let is_candidate = |&at: &usize| columns[at].ty == Type::Time && named.is_none_or(|named| named == at);
        let has_say =
            |&at: &usize| named.is_some() || (columns[at].location == Location::Row && !columns[at].is_partition);
        let candidates = self.columns.visible().filter(is_candidate).filter(has_say);
        let mut zones: Vec<_> = candidates.map(|at| columns[at].stamps.own_zone.clone()).collect();
        zones.dedup();
        if let Ok([Some(zone)]) = <[_; 1]>::try_from(zones) {
            self.columns.all.iter_mut().for_each(|column| column.set_zone(&zone));
            self.zone = zone;
        }
    }

    /// The trend of the event time, if the sample has its newest row first.
    pub fn falling_time(&self) -> Option<Trend> {
        let (mut parts, mut is_inverted) = (Vec::new(), false);
        match &self.needs.time {
            EventTime::Candidates(columns) if columns.len() == 1 => parts.extend(columns),
            EventTime::Declared(time) => time.walk(&mut |part| match part {
                ExprKind::Column(column) => parts.push(*column),
                ExprKind::Negate(_) => is_inverted = true,
                ExprKind::Binary(Operator::Subtract, operands) => is_inverted |= operands[1].constant().is_none(),
                _ => {}
            }),
            _ => {}
        }
        let columns = || parts.iter().map(|&column| &self.columns[column]).filter(|column| column.doubt.is_none());
        // Of year, month and day, the first that moves decides, and the later ones wrap around.
        let trends = || columns().map(|column| column.stamps.trend).filter(|trend| trend.rises + trend.falls > 0);
        let first = trends().next().filter(|first| first.falls > first.rises && !is_inverted)?;
        let falls: usize = trends().map(|trend| trend.falls).sum();
        let is_whole = matches!(parts[..], [column] if self.columns[column].ty == Type::Time);
        let spread = if is_whole { first.spread } else { Word::MAX };
        (falls >= 2 && trends().any(|trend| trend.falls > 3 * trend.rises)).then_some(Trend { spread, ..first })
    }

    /// Refuses what would measure time forward through rows that go back in it.
    pub fn require_rising_time(&mut self, what: &str, span: Span) {
        if self.falling_time().is_some() {
            let message = format!("`{what}` needs the oldest row first, and this input has the newest first");
            let help = "sort it, as in `pol run -e 'order by time' in.csv -o sorted.csv`, with the same declarations";
            self.report(Diagnostic::new(&codes::NEWEST_FIRST, span, message).help(help));
        }
    }

    /// How the event time is read, if it comes off a clock that may be put back.
    pub fn local_time(&self, time: &Expr) -> Option<LocalTime> {
        let zone = match &time.kind {
            ExprKind::Column(column) => local_zone(&self.columns[*column])?,
            ExprKind::Call(call) if call.builtin.name == "datetime" => &self.zone,
            ExprKind::Call(call) if call.builtin.name == "parse_time" => match call.constant(1)? {
                Constant::Text(pattern) if Format::new(pattern).is_ok_and(|format| format.is_local()) => &self.zone,
                _ => return None,
            },
            _ => return None,
        };
        zone.has_changes().then(|| LocalTime { zone: zone.clone(), is_newest_first: self.falling_time().is_some() })
    }
}

fn local_zone(column: &Column) -> Option<&Zone> {
    column.stamps.are_local.then(|| column.stamps.own_zone.as_ref().unwrap_or(column.zone()))
}

pub(super) fn declares_zone(items: &[ast::Spanned<Item>]) -> bool {
    items.iter().any(|item| matches!(item.value, Item::Zone(_)))
}
