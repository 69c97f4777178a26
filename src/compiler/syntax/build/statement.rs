//! Rules, blocks, choices and `let`.

use super::{Builder, Entry, child, children, first, has, last, optional};
use crate::compiler::syntax::Place;
use crate::compiler::syntax::ast::{
    self, Branch, ColumnName, Columns, Episode, Family, Guard, Mode, Statement, StatementKind, Targets,
};
use crate::compiler::syntax::grammar::{Pair, Rule};

impl Entry for Statement {
    const PLACE: Place = Place::Block;
    const RULE: Rule = Rule::statement;

    fn build(builder: &Builder, pair: Pair) -> Self {
        builder.statement(&pair)
    }
}

impl Entry for Branch {
    const PLACE: Place = Place::Choice;
    const RULE: Rule = Rule::branch;

    fn build(builder: &Builder, pair: Pair) -> Self {
        let weight = optional(&pair, Rule::expr).map(|weight| builder.expr(weight));
        Self { weight, statement: builder.statement(&last(&pair)) }
    }
}

impl Builder<'_> {
    pub(super) fn statement(&self, pair: &Pair) -> Statement {
        let inner = last(pair);
        let kind = match inner.as_rule() {
            Rule::block => self.block(&inner),
            Rule::choice => self.choice(&inner),
            Rule::binding => self.binding(&inner),
            _ => self.rule(&inner),
        };
        let name = optional(pair, Rule::label).map(|label| self.name(first(&label)));
        Statement { name, kind, span: self.span(pair) }
    }

    fn block(&self, pair: &Pair) -> StatementKind {
        StatementKind::Block {
            guard: self.guard(pair),
            body: self.entries(child(pair, Rule::body)),
            otherwise: optional(pair, Rule::else_block).map(|block| Box::new(self.statement(&block))),
        }
    }

    fn choice(&self, pair: &Pair) -> StatementKind {
        StatementKind::Choice { guard: self.guard(pair), branches: self.entries(last(pair)) }
    }

    fn binding(&self, pair: &Pair) -> StatementKind {
        StatementKind::Let { name: self.name(child(pair, Rule::variable)), value: self.expr(last(pair)) }
    }

    fn rule(&self, pair: &Pair) -> StatementKind {
        StatementKind::Rule(ast::Rule {
            error: self.name(first(pair)),
            arguments: optional(pair, Rule::arguments).map_or_else(Vec::new, |list| self.arguments(&list)),
            targets: optional(pair, Rule::targets).map(|targets| self.targets(&targets)),
            guard: self.guard(pair),
        })
    }

    fn guard(&self, owner: &Pair) -> Option<Guard> {
        let pair = optional(owner, Rule::guard)?;
        let end = last(&pair);
        let operand = || self.expr(child(&end, Rule::expr));
        let episode = match end.as_rule() {
            Rule::lasting if has(&end, Rule::kw_rows) => Some(Episode::Rows(operand())),
            Rule::lasting => Some(Episode::For(operand())),
            Rule::until => Some(Episode::Until(operand())),
            _ => None,
        };
        Some(Guard { condition: self.expr(child(&pair, Rule::expr)), episode })
    }

    pub(super) fn targets(&self, pair: &Pair) -> Targets {
        let mode = match optional(pair, Rule::any) {
            Some(any) => Mode::Any {
                least: Box::new(self.expr(child(&any, Rule::expr))),
                most: children(&any, Rule::expr).nth(1).map(|most| Box::new(self.expr(most))),
            },
            None if has(pair, Rule::kw_each) => Mode::Each,
            None => Mode::Together,
        };
        let columns = match optional(pair, Rule::all) {
            Some(all) => {
                let numeric = has(&all, Rule::kw_numeric).then_some(Family::Numeric);
                let text = has(&all, Rule::kw_text).then_some(Family::Text);
                Columns::All { only: numeric.or(text), except: self.columns(&all) }
            }
            None => Columns::Listed(self.columns(pair)),
        };
        Targets { mode, columns, span: self.span(pair) }
    }

    fn columns(&self, owner: &Pair) -> Vec<ColumnName> {
        let column = |pair: Pair| match pair.as_rule() {
            Rule::column => Some(ColumnName::Written(self.name(pair))),
            Rule::variable => Some(ColumnName::Variable(self.name(pair))),
            _ => None,
        };
        children(owner, Rule::columns).flat_map(Pair::into_inner).filter_map(column).collect()
    }
}
