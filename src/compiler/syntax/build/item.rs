//! Declarations.

use super::{Builder, Entry, child, children, first, has, last, optional};
use crate::compiler::syntax::ast::{
    Def, DefParameter, Experiment, InputEntry, Item, Order, Prepare, SchemaEntry, Spanned, Stream, Takes, Test,
    TestStep, TypeName,
};
use crate::compiler::syntax::grammar::{Pair, Rule};
use crate::compiler::syntax::{Place, literal};

impl Entry for Spanned<Item> {
    const PLACE: Place = Place::File;
    const RULE: Rule = Rule::item;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let pair = first(&pair);
        let end = last(&pair);
        let item = match pair.as_rule() {
            Rule::seed => Item::Seed(builder.seed(end)),
            Rule::param => Item::Param { name: builder.name(child(&pair, Rule::variable)), default: builder.expr(end) },
            Rule::schema => Item::Schema(builder.entries(end)),
            Rule::input => Item::Input(builder.entries(end)),
            Rule::time => Item::Time(builder.expr(end)),
            Rule::zone => Item::Zone(builder.name(end)),
            Rule::key => Item::Key(children(&pair, Rule::column).map(|column| builder.name(column)).collect()),
            Rule::id => Item::Id(builder.name(end)),
            Rule::span => Item::Span { start: builder.expr(child(&pair, Rule::expr)), end: builder.expr(end) },
            Rule::order => Item::Order(if has(&pair, Rule::kw_time) { Order::Time } else { Order::Arrival }),
            Rule::import => Item::Import(builder.name(end)),
            Rule::def => Item::Def(builder.def(&pair)),
            Rule::test => {
                Item::Test(Test { title: builder.name(child(&pair, Rule::text)), steps: builder.entries(end) })
            }
            Rule::split => Item::Split(builder.entries(end)),
            Rule::prepare => {
                Item::Prepare(Prepare { name: builder.name(child(&pair, Rule::name)), steps: builder.entries(end) })
            }
            Rule::experiment => Item::Experiment(Experiment {
                name: builder.name(child(&pair, Rule::name)),
                design: builder.entries(end),
            }),
            _ => Item::Statement(builder.statement(&pair)),
        };
        builder.spanned(&pair, item)
    }
}

impl Entry for SchemaEntry {
    const PLACE: Place = Place::Schema;
    const RULE: Rule = Rule::schema_entry;

    fn build(builder: &Builder, pair: Pair) -> Self {
        Self { column: builder.name(first(&pair)), kind: builder.type_name(last(&pair)) }
    }
}

impl Entry for InputEntry {
    const PLACE: Place = Place::Input;
    const RULE: Rule = Rule::input_entry;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let values = children(&pair, Rule::literal).map(|value| builder.literal(value)).collect();
        Self { setting: builder.name(first(&pair)), values }
    }
}

impl Entry for Spanned<TestStep> {
    const PLACE: Place = Place::Test;
    const RULE: Rule = Rule::test_step;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let pair = first(&pair);
        let step = match pair.as_rule() {
            Rule::data if has(&pair, Rule::long_text) => TestStep::DataInline(builder.name(last(&pair))),
            Rule::data => TestStep::DataFile(builder.name(last(&pair))),
            Rule::seed => TestStep::Seed(builder.seed(last(&pair))),
            Rule::set => {
                TestStep::Set { param: builder.name(child(&pair, Rule::variable)), value: builder.expr(last(&pair)) }
            }
            Rule::expect => TestStep::Expect(builder.expr(last(&pair))),
            _ => TestStep::Snapshot,
        };
        builder.spanned(&pair, step)
    }
}

impl Entry for Stream {
    const PLACE: Place = Place::Split;
    const RULE: Rule = Rule::stream;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let takes = match optional(&pair, Rule::expr) {
            Some(condition) => Takes::When(builder.expr(condition)),
            None if has(&pair, Rule::kw_otherwise) => Takes::Otherwise,
            None => Takes::All,
        };
        let name = builder.name(child(&pair, Rule::name));
        Self { name, takes, body: builder.entries(last(&pair)), span: builder.span(&pair) }
    }
}

impl Builder<'_> {
    fn seed(&self, pair: Pair) -> u64 {
        self.or_report(literal::seed(pair.as_str(), self.span(&pair)), 0)
    }

    fn def(&self, pair: &Pair) -> Def {
        let parameters = children(pair, Rule::parameters).flat_map(|list| children(&list, Rule::parameter));
        Def {
            name: self.name(child(pair, Rule::name)),
            parameters: parameters.map(|parameter| self.parameter(&parameter)).collect(),
            columns: optional(pair, Rule::variable).map(|columns| self.name(columns)),
            body: self.entries(last(pair)),
        }
    }

    fn parameter(&self, pair: &Pair) -> DefParameter {
        DefParameter {
            name: self.name(first(pair)),
            kind: self.type_name(child(pair, Rule::type_name)),
            default: optional(pair, Rule::expr).map(|default| self.expr(default)),
        }
    }

    fn type_name(&self, pair: Pair) -> TypeName {
        let argument = optional(&pair, Rule::literal).map(|argument| self.literal(argument));
        TypeName { name: self.name(first(&pair)), argument, span: self.span(&pair) }
    }
}
