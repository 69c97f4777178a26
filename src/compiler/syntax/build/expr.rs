//! Expressions.

use std::sync::LazyLock;

use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::{Builder, Entry, child, children, first, has, last, optional};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::{Argument, Expr, ExprKind, Literal, Operator, Spanned};
use crate::compiler::syntax::grammar::{Pair, Rule};
use crate::compiler::syntax::{Place, codes, literal};

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    let equality = infix(Rule::equal) | infix(Rule::not_equal);
    let order = infix(Rule::less) | infix(Rule::less_or_equal) | infix(Rule::greater) | infix(Rule::greater_or_equal);
    let tests = Op::postfix(Rule::range_test) | Op::postfix(Rule::list_test) | Op::postfix(Rule::null_test);
    PrattParser::new()
        .op(infix(Rule::or))
        .op(infix(Rule::and))
        .op(Op::prefix(Rule::kw_not))
        .op(equality | order | tests)
        .op(infix(Rule::add) | infix(Rule::subtract))
        .op(infix(Rule::multiply) | infix(Rule::divide))
        .op(Op::prefix(Rule::negate))
});

impl Entry for Expr {
    const PLACE: Place = Place::Value;
    const RULE: Rule = Rule::expr;

    fn build(builder: &Builder, pair: Pair) -> Self {
        builder.expr(pair)
    }
}

impl Builder<'_> {
    pub(super) fn expr(&self, pair: Pair) -> Expr {
        self.refuse_chained_comparisons(&pair);
        PRECEDENCE
            .map_primary(|pair| self.operand(pair))
            .map_prefix(|operator, value| self.prefix(&operator, value))
            .map_infix(|left, operator, right| self.binary(left, &operator, right))
            .map_postfix(|value, test| self.test(value, &test))
            .parse(pair.into_inner())
    }

    pub(super) fn arguments(&self, list: &Pair) -> Vec<Argument> {
        let mut arguments = Vec::new();
        let mut named = None;
        for pair in children(list, Rule::argument) {
            let name = optional(&pair, Rule::argument_name).map(|name| self.name(name));
            let value = self.expr(last(&pair));
            if let (None, Some(named)) = (&name, named) {
                let message = "an argument without a name cannot follow a named one";
                let fault = Diagnostic::new(&codes::ARGUMENT_ORDER, value.span, message);
                self.report(fault.related(named, "named here").help("name this argument too, or move it forward"));
            }
            named = name.as_ref().map(|name| name.span);
            arguments.push(Argument { name, value });
        }
        arguments
    }

    pub(super) fn literal(&self, pair: Pair) -> Expr {
        let pair = first(&pair);
        let (source, span) = (pair.as_str(), self.span(&pair));
        let read = match pair.as_rule() {
            Rule::int => literal::int(source, span).map(Literal::Int),
            Rule::float | Rule::percent => literal::float(source, span).map(Literal::Float),
            Rule::duration => literal::duration(source, span).map(Literal::Duration),
            Rule::clock => literal::clock(source, span).map(Literal::Clock),
            Rule::stamp => literal::stamp(source, span),
            Rule::text | Rule::long_text => Ok(Literal::Text(self.name(pair).value)),
            Rule::kw_true => Ok(Literal::Bool(true)),
            Rule::kw_false => Ok(Literal::Bool(false)),
            Rule::kw_pi => Ok(Literal::Float(std::f64::consts::PI)),
            _ => Ok(Literal::Null),
        };
        Expr { value: ExprKind::Literal(self.or_report(read, Literal::Null)), span }
    }

    fn operand(&self, pair: Pair) -> Expr {
        let span = self.span(&pair);
        let value = match pair.as_rule() {
            Rule::literal => return self.literal(pair),
            Rule::group => self.expr(child(&pair, Rule::expr)).value,
            Rule::list => ExprKind::List(children(&pair, Rule::expr).map(|element| self.expr(element)).collect()),
            Rule::call => ExprKind::Call { function: self.name(first(&pair)), arguments: self.arguments(&last(&pair)) },
            Rule::variable => ExprKind::Variable(self.name(pair).value),
            Rule::context => ExprKind::Context(self.name(pair).value),
            _ => ExprKind::Column(self.name(pair).value),
        };
        Expr { value, span }
    }

    fn prefix(&self, operator: &Pair, value: Expr) -> Expr {
        let span = self.span(operator).to(value.span);
        let kind = if operator.as_rule() == Rule::negate { ExprKind::Negate } else { ExprKind::Not };
        Expr { value: kind(Box::new(value)), span }
    }

    fn binary(&self, left: Expr, pair: &Pair, right: Expr) -> Expr {
        let value = match pair.as_rule() {
            Rule::or => Operator::Or,
            Rule::and => Operator::And,
            Rule::add => Operator::Add,
            Rule::subtract => Operator::Subtract,
            Rule::multiply => Operator::Multiply,
            Rule::divide => Operator::Divide,
            rule => comparison(rule).expect("every other operator compares"),
        };
        let operator = Spanned { value, span: self.operator_span(pair) };
        let span = left.span.to(right.span);
        Expr { value: ExprKind::Binary { operator, left: Box::new(left), right: Box::new(right) }, span }
    }

    fn test(&self, value: Expr, test: &Pair) -> Expr {
        let span = value.span.to(self.span(test));
        let (negated, value) = (has(test, Rule::kw_not), Box::new(value));
        let side = |pair| Box::new(self.expr(pair));
        let value = match test.as_rule() {
            Rule::range_test => {
                ExprKind::Between { negated, value, low: side(child(test, Rule::sum)), high: side(last(test)) }
            }
            Rule::list_test => ExprKind::In { negated, value, list: side(last(test)) },
            _ => ExprKind::IsNull { negated, value },
        };
        Expr { value, span }
    }

    /// An operator's pair takes in the blank lines and comments after it.
    fn operator_span(&self, pair: &Pair) -> Span {
        let (source, span) = (pair.as_str(), self.span(pair));
        let length = source.find([' ', '\t', '\r', '\n', '#']).unwrap_or(source.len());
        Span { end: span.start + length as u32, ..span }
    }

    fn refuse_chained_comparisons(&self, expr: &Pair) {
        let mut earlier: Option<Pair> = None;
        for pair in expr.clone().into_inner() {
            let rule = pair.as_rule();
            if matches!(rule, Rule::and | Rule::or) {
                earlier = None;
            } else if comparison(rule).is_some() || matches!(rule, Rule::range_test | Rule::list_test | Rule::null_test)
            {
                match earlier {
                    Some(earlier) => return self.report(self.chained_comparison(&earlier, &pair)),
                    None => earlier = Some(pair),
                }
            }
        }
    }

    fn chained_comparison(&self, earlier: &Pair, later: &Pair) -> Diagnostic {
        let span = self.operator_span(later);
        let fault = Diagnostic::new(&codes::CHAINED_COMPARISON, span, "a comparison cannot follow another directly");
        if comparison(earlier.as_rule()).is_none() || comparison(later.as_rule()).is_none() {
            return fault.help("join the two with `and`, or put the first in parentheses");
        }
        let middle = &self.piece.text[earlier.as_span().end()..later.as_span().start()];
        let operator = &later.as_str()[..(span.end - span.start) as usize];
        fault.fix(span, format!("and {middle}{operator}"))
    }
}

fn comparison(rule: Rule) -> Option<Operator> {
    Some(match rule {
        Rule::equal => Operator::Equal,
        Rule::not_equal => Operator::NotEqual,
        Rule::less => Operator::Less,
        Rule::less_or_equal => Operator::LessOrEqual,
        Rule::greater => Operator::Greater,
        Rule::greater_or_equal => Operator::GreaterOrEqual,
        _ => return None,
    })
}
