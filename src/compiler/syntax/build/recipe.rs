//! The entries of `prepare` and `experiment`.

use super::{Builder, Entry, child, children, first, has, last, optional};
use crate::compiler::syntax::Place;
use crate::compiler::syntax::ast::{Design, Extent, Item, Method, Methods, Spanned, Step, StepKind, Task, Window};
use crate::compiler::syntax::grammar::{Pair, Rule};

/// What stands in a text whose steps need no `prepare` around them.
pub enum Loose {
    Item(Spanned<Item>),
    Step(Step),
}

impl Entry for Loose {
    const PLACE: Place = Place::Loose;
    const RULE: Rule = Rule::loose_entry;

    fn build(builder: &Builder, pair: Pair) -> Self {
        match optional(&pair, Rule::step) {
            Some(step) => Self::Step(Step::build(builder, step)),
            None => Self::Item(Entry::build(builder, pair)),
        }
    }
}

impl Entry for Step {
    const PLACE: Place = Place::Prepare;
    const RULE: Rule = Rule::step;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let inner = last(&pair);
        let targets = optional(&inner, Rule::selection).map(|selection| builder.targets(&selection));
        let methods = || builder.methods(&child(&inner, Rule::methods));
        let kind = match inner.as_rule() {
            Rule::window => StepKind::Window(builder.window(&inner)),
            Rule::dedupe => StepKind::Dedupe(targets),
            Rule::reorder => StepKind::Reorder(builder.method(&inner)),
            Rule::upsample => StepKind::Upsample(builder.method(&inner)),
            Rule::require => StepKind::Require(builder.expr(last(&inner))),
            Rule::fill => StepKind::Fill { repairs: methods(), targets },
            _ => {
                let repairs = children(&inner, Rule::methods).nth(1).map(|repairs| builder.methods(&repairs));
                StepKind::Detect { detectors: methods(), targets, repairs }
            }
        };
        let name = optional(&pair, Rule::label).map(|label| builder.name(first(&label)));
        Self { name, kind, span: builder.span(&pair) }
    }
}

impl Entry for Spanned<Design> {
    const PLACE: Place = Place::Experiment;
    const RULE: Rule = Rule::design;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let pair = first(&pair);
        let entry = match pair.as_rule() {
            Rule::vary => Design::Vary {
                param: builder.name(child(&pair, Rule::variable)),
                levels: children(&last(&pair), Rule::expr).map(|level| builder.expr(level)).collect(),
            },
            Rule::repeat => Design::Repeat(builder.expr(last(&pair))),
            Rule::window => Design::Window(builder.window(&pair)),
            Rule::compare => Design::Compare(children(&pair, Rule::name).map(|name| builder.name(name)).collect()),
            Rule::kw_lookahead => Design::Lookahead,
            Rule::pollute => Design::Pollute(builder.name(last(&pair))),
            Rule::count_of_rows => {
                let count = builder.expr(child(&pair, Rule::expr));
                match first(&pair).as_rule() {
                    Rule::kw_horizon => Design::Horizon(count),
                    Rule::kw_lags => Design::Lags(count),
                    _ => Design::Buffer(count),
                }
            }
            _ => Design::Task(Task {
                classifies: has(&pair, Rule::kw_classify),
                forecasts: has(&pair, Rule::kw_forecast),
                target: builder.name(child(&pair, Rule::column)),
                features: optional(&pair, Rule::selection).map(|selection| builder.targets(&selection)),
                model: optional(&pair, Rule::method).map(|method| builder.method(&method)),
            }),
        };
        builder.spanned(&pair, entry)
    }
}

impl Builder<'_> {
    fn window(&self, pair: &Pair) -> Window {
        let extent = |pair: Pair| Extent { length: self.expr(first(&pair)), says_rows: has(&pair, Rule::kw_rows) };
        let mut extents = children(pair, Rule::extent).map(extent);
        extents.next().map_or(Window::All, |size| Window::Sliding { size, slide: extents.next() })
    }

    fn methods(&self, pair: &Pair) -> Methods {
        let choices = children(pair, Rule::method).map(|method| self.method(&method)).collect();
        Methods { choices, is_list: has(pair, Rule::open_bracket) }
    }

    fn method(&self, pair: &Pair) -> Method {
        let arguments = optional(pair, Rule::arguments).map_or_else(Vec::new, |list| self.arguments(&list));
        Method { name: self.name(first(pair)), arguments, span: self.span(pair) }
    }
}
