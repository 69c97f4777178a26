//! A whole file: the declarations that need the input's columns, then the statements around the split.

use super::checker::{Checker, EventTime};
use super::codes;
use super::timeline::declares_zone;
use crate::compiler::diagnostic::{Diagnostic, FileId, Span};
use crate::compiler::program::{Expr, ExprKind, Program, Stream, StreamInput, Traits};
use crate::compiler::syntax::ast::{self, Item, Order};
use crate::data::table::{Type, Word};

impl Checker<'_> {
    pub fn program(&mut self) -> Program {
        self.program_and(|_| ()).0
    }

    /// `more` checks what is to see the declarations as a last statement would.
    pub fn program_and<T>(&mut self, more: impl FnOnce(&mut Self) -> T) -> (Program, T) {
        let items = &self.modules.main().items;
        self.settle_zone(items);
        self.scopes = vec![self.params_of(FileId(0)), Default::default()];
        let (span, order) = self.declare(items);

        let statements = items.iter().flat_map(|item| match &item.value {
            Item::Statement(statement) => vec![statement],
            Item::Split(streams) => streams.iter().flat_map(|stream| &stream.body).collect(),
            _ => Vec::new(),
        });
        self.names.written = self.claim_written(statements);
        let (mut before_split, mut streams, mut after_split) = (Vec::new(), None, Vec::new());
        for item in items {
            match &item.value {
                Item::Statement(statement) if streams.is_none() => before_split.push(self.statement(statement)),
                Item::Statement(statement) => after_split.push(self.statement(statement)),
                Item::Split(split) => streams = Some(self.split(split)),
                _ => {}
            }
        }
        let more = more(self);
        self.check_awaited();
        if let (Some(order), Some(reordering)) = (order, self.needs.first_reordering) {
            let message = "sorting by time puts late tuples back in their places";
            let warning = Diagnostic::new(&codes::SORT_UNDOES_DELAY, order, message);
            self.report(
                warning
                    .related(reordering, "so this moves nothing")
                    .help("remove `order by time` to keep them late")
                    .offer(order, [""]),
            );
        }

        let (preparations, experiments) = if self.environment.prepares { self.recipes() } else { Default::default() };

        let time = match &self.needs.time {
            EventTime::Declared(time) => Some(time.clone()),
            EventTime::Candidates(columns) if columns.len() == 1 && self.columns[columns[0]].doubt.is_none() => {
                Some(Expr::new(ExprKind::Column(columns[0]), Type::Time, Span::default()))
            }
            _ => None,
        };
        let local_time = time.as_ref().and_then(|time| self.local_time(time));
        let is_newest_first = self.falling_time().is_some();
        let needs = std::mem::take(&mut self.needs);
        let program = Program {
            columns: self.columns.all.clone(),
            zone: self.zone.clone(),
            has_declared_zone: declares_zone(items),
            params: self.param_values(),
            time,
            local_time,
            is_newest_first,
            needs_time: needs.traits.intersects(Traits::TIME),
            key: self.key.clone(),
            id: self.id,
            span,
            order: if order.is_some() { Order::Time } else { Order::Arrival },
            before_split,
            streams: streams.unwrap_or_default(),
            after_split,
            rules: std::mem::take(&mut self.rules),
            rules_within: std::mem::take(&mut self.names.rules_within),
            written_at: std::mem::take(&mut self.names.written_at),
            watched: needs.watched,
            latest: needs.latest,
            traits: needs.traits,
            preparations,
            experiments,
        };
        (program, more)
    }

    /// Gives the `span`, and the place of `order by time`.
    fn declare(&mut self, items: &[ast::Spanned<Item>]) -> (Option<(Word, Word)>, Option<Span>) {
        let mut time = None;
        for item in items {
            match &item.value {
                Item::Schema(entries) => self.check_schema(entries),
                Item::Key(names) => {
                    self.key = names.iter().filter_map(|name| self.use_column(&name.value, name.span)).collect()
                }
                Item::Id(name) => self.id = self.use_column(&name.value, name.span),
                Item::Time(expr) => time = Some(expr),
                _ => {}
            }
        }
        self.needs.time = match time {
            Some(time) => self.event_time(time),
            None if self.columns.open => EventTime::Assumed,
            None => EventTime::Candidates(self.columns.times().collect()),
        };
        let (mut span, mut order) = (None, None);
        for item in items {
            match &item.value {
                Item::Span { start, end } => span = self.span(start, end, item.span),
                Item::Order(Order::Time) => {
                    self.require(Traits::TIME, "order by time", item.span);
                    order = Some(item.span);
                }
                _ => {}
            }
        }
        (span, order)
    }

    fn event_time(&mut self, time: &ast::Expr) -> EventTime {
        if time.value == ast::ExprKind::Literal(ast::Literal::Null) {
            return EventTime::Denied(time.span);
        }
        let checked = self.typed(time, Type::Time, "`time`");
        if checked.traits.intersects(Traits::BEYOND_TUPLE) {
            let message = "the event time comes from the tuple alone, with no draws, history or other event time";
            self.error(&codes::NOT_HERE, time.span, message);
        }
        EventTime::Declared(checked)
    }

    fn span(&mut self, start: &ast::Expr, end: &ast::Expr, whole: Span) -> Option<(Word, Word)> {
        self.needs.has_span = true;
        if !matches!(self.needs.time, EventTime::Assumed | EventTime::Declared(_)) {
            self.require(Traits::TIME, "span", whole);
        }
        let [start, end] = [start, end].map(|bound| {
            let bound = self.typed(bound, Type::Time, "`span`");
            self.expect_constant(&bound, "a bound of `span`");
            bound.constant_word()
        });
        if start? > end? {
            self.error(&codes::BAD_VALUE, whole, "the span ends before it starts");
        }
        start.zip(end)
    }

    fn split(&mut self, streams: &[ast::Stream]) -> Vec<Stream> {
        self.check_unique(streams.iter().map(|stream| &stream.name), "stream");
        streams.iter().map(|stream| self.stream(stream)).collect()
    }

    fn stream(&mut self, stream: &ast::Stream) -> Stream {
        let name = stream.name.value.clone();
        self.names.reserve(&name);
        self.here.statement = name.clone();
        self.enter("stream");
        let takes = match &stream.takes {
            ast::Takes::All => StreamInput::All,
            ast::Takes::When(condition) => StreamInput::When(self.typed(condition, Type::Bool, "a condition")),
            ast::Takes::Otherwise => StreamInput::Otherwise,
        };
        let first_rule = self.rules.len();
        let body = self.prefixed(Some(&name), |checker| checker.statements(&stream.body));
        self.names.rules_within.entry(name.clone()).or_insert(first_rule..self.rules.len());
        Stream { name, takes, body }
    }
}
