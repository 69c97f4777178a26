//! A scenario's params as controls, and what the page sends for them as values.

use serde_json::{Value, json};

use crate::compiler::check::{Environment, Override};
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::{Expr, ExprKind, Item};
use crate::compiler::syntax::{parse_expression, text_source};
use crate::data::table::Type;
use crate::jobs::pollute;

pub struct Param {
    name: String,
    /// Nothing for a list.
    ty: Option<Type>,
    /// What it is unless the page says otherwise: a text as it is, and all else as a scenario writes it.
    value: String,
}

impl Param {
    /// Nothing if the scenario is at fault whatever the input. `given` are the values of `--set`.
    pub fn all(scenario: &Parsed, given: &[Override]) -> Option<Vec<Self>> {
        let (program, _) = scenario.check(Environment { overrides: given, ..Environment::default() }).ok()?;
        let written = |wanted: &str| {
            let set = given.iter().rev().find_map(|given| match given {
                Override::Typed { name, value } if name == wanted => Some(value.as_str()),
                _ => None,
            });
            set.or(scenario.modules.main().items.iter().find_map(|item| match &item.value {
                Item::Param { name, default } if name.value == wanted => {
                    Some(scenario.modules.sources.text(default.span))
                }
                _ => None,
            }))
        };
        let params = program.params.iter().map(|(name, value)| {
            let ty = value.items().is_none().then_some(value.ty);
            let value = match (pollute::param(value, &program.zone), written(name).filter(|it| is_literal(it))) {
                (Value::String(text), _) if ty == Some(Type::Text) => text,
                (_, Some(literal)) => literal.to_owned(),
                (Value::String(text), None) => text,
                (other, None) => other.to_string(),
            };
            Self { name: name.clone(), ty, value }
        });
        Some(params.collect())
    }

    pub fn json(&self) -> Value {
        let ty = self.ty.map_or("list".to_owned(), |ty| ty.to_string());
        json!({ "name": self.name, "type": ty, "value": self.value })
    }

    /// What the page calls it in a query.
    pub fn field(&self) -> String {
        format!("${}", self.name)
    }

    /// Whatever is no literal becomes a text. So nothing from the page is ever computed, and the checker says what a
    /// param of another type takes.
    pub fn set_to(&self, text: &str) -> Override {
        let is_value = self.ty != Some(Type::Text) && is_literal(text);
        Override::Typed { name: self.name.clone(), value: if is_value { text.to_owned() } else { text_source(text) } }
    }
}

fn is_literal(text: &str) -> bool {
    fn is_plain(expr: &Expr) -> bool {
        match &expr.value {
            ExprKind::Literal(_) => true,
            ExprKind::Negate(inner) => is_plain(inner),
            ExprKind::List(items) => items.iter().all(is_plain),
            _ => false,
        }
    }
    parse_expression(text, FileId(0)).is_ok_and(|expr| is_plain(&expr))
}
