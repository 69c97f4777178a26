//! What errors and repairs may put in a field, against what the schema of the output allows there.

use super::checker::Checker;
use super::codes;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::recipe::{Repair, Step, StepKind};
use crate::compiler::program::{Accepts, Call, Constant, Expr, ExprKind, Takes, Traits};
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::{Content, Type};
use crate::data::text::{excerpt, listing, quote};

/// Like [`Content`], with its own text.
#[derive(Clone)]
enum Outcome {
    Any(Content<'static>),
    Value(Vec<u8>),
}

impl Outcome {
    fn content(&self) -> Content<'_> {
        match self {
            Self::Any(content) => *content,
            Self::Value(text) => Content::Value(text),
        }
    }
}

const NULL: Outcome = Outcome::Any(Content::Null);
const ANY_TEXT: Outcome = Outcome::Any(Content::AnyText);

impl Checker<'_> {
    /// `calls` has the error's call for each of its columns.
    pub fn check_constraints<'c>(
        &mut self,
        accepts: Accepts,
        targets: &[(usize, Span)],
        calls: impl Iterator<Item = &'c Call>,
    ) {
        let (mut outcomes, mut name) = (Vec::new(), "");
        for (&(column, span), call) in targets.iter().zip(calls) {
            if self.columns[column].constraint.is_some() {
                outcomes
                    .extend(self.outcomes(accepts, call, column, targets).into_iter().map(|one| (column, span, one)));
            }
            name = call.builtin.name;
        }
        self.constrain(name, outcomes);
    }

    /// For `add`.
    pub fn check_new_field(&mut self, span: Span) {
        let refuses = |&column: &usize| !self.columns[column].admits(Content::Neighbour);
        let first = (0..self.columns.all.len()).find(refuses);
        self.constrain(
            "add",
            first.map(|column| (column, span, Outcome::Any(Content::Neighbour))).into_iter().collect(),
        );
    }

    /// `span` is that of the steps' block.
    pub fn check_step_constraints(&mut self, steps: &[Step], span: Span) {
        for (index, step) in steps.iter().enumerate() {
            match &step.kind {
                StepKind::Fill { repair: Repair::Set(values), columns }
                | StepKind::Detect { repair: Some(Repair::Set(values)), columns, .. } => {
                    let outcome =
                        |(&column, value)| (column, span, self.outcome_of(value, self.columns[column].ty, column));
                    self.constrain("set", columns.iter().zip(values).map(outcome).collect());
                }
                StepKind::Upsample(upsample) => {
                    let is_filled = |column: &usize| {
                        let fills = |step: &Step| match &step.kind {
                            StepKind::Fill { columns, .. } => columns.contains(column),
                            _ => false,
                        };
                        let is_bound = self.columns[*column].constraint.as_ref().is_some_and(|one| one.is_binding);
                        // A fill may leave gaps, which a file has to have room for.
                        is_bound && steps[index..].iter().any(fills)
                    };
                    let is_emptied = |column: &usize| *column != upsample.time && !self.key.contains(column);
                    let emptied = self.columns.visible().filter(|column| is_emptied(column) && !is_filled(column));
                    self.constrain("upsample", emptied.map(|column| (column, span, NULL)).collect());
                }
                _ => {}
            }
        }
    }

    fn outcomes(&self, accepts: Accepts, call: &Call, column: usize, targets: &[(usize, Span)]) -> Vec<Outcome> {
        let (own, mut outcomes) = (&self.columns[column], Vec::new());
        match call.builtin.name {
            "missing" | "sparse" => return vec![NULL],
            "merge" if column != targets[0].0 => return vec![NULL],
            "omit" => return vec![Outcome::Any(Content::Absent)],
            "rename" => return vec![Outcome::Any(Content::Renamed)],
            "retype" => {
                let is_named = |ty: &Type| call.constant(0) == Some(&Constant::Text(ty.to_string()));
                let ty = [Type::Text, Type::Int, Type::Float, Type::Bool].into_iter().find(is_named);
                return ty.map(|ty| Outcome::Any(Content::Retyped(ty))).into_iter().collect();
            }
            "set" | "relabel" | "confuse" => {
                call.argument(0).into_iter().for_each(|value| self.values(value, column, &mut outcomes))
            }
            "swap" => targets.iter().for_each(|&(other, _)| self.copies(other, column, &mut outcomes)),
            _ if call.builtin.traits.intersects(Traits::RESPELLS) => outcomes.push(ANY_TEXT),
            _ if matches!(accepts, Accepts::Only([Type::Text]) | Accepts::TextFirst) => outcomes.push(ANY_TEXT),
            _ => {}
        }
        outcomes.extend(
            (own.declared && own.ty == Type::Float && own.decimals != Some(0))
                .then_some(Outcome::Any(Content::Fraction)),
        );
        outcomes
    }

    /// Adds what the cells of `from` may bring to `to`.
    fn copies(&self, from: usize, to: usize, outcomes: &mut Vec<Outcome>) {
        let holds = |content| self.columns[from].admits(content);
        let contents =
            [Content::Null, Content::AnyText, Content::Fraction].into_iter().filter(|&content| match content {
                Content::AnyText => self.columns[to].ty == Type::Text && holds(content),
                Content::Fraction => self.columns[from].ty == Type::Float,
                _ => holds(content),
            });
        outcomes.extend(contents.filter(|_| from != to).map(Outcome::Any));
    }

    /// Adds what an expression may give to a column.
    fn values(&self, value: &Expr, column: usize, outcomes: &mut Vec<Outcome>) {
        match &value.kind {
            ExprKind::Constant(constant) => outcomes.push(self.outcome_of(constant, value.ty, column)),
            ExprKind::List(items) => items.iter().for_each(|item| self.values(item, column, outcomes)),
            &ExprKind::Column(from) => self.copies(from, column, outcomes),
            ExprKind::Call(call) if matches!(call.builtin.name, "if" | "pick") => {
                let is_result = |&index: &usize| {
                    matches!(
                        call.builtin.parameter(index).map(|one| one.takes),
                        Some(Takes::Same(_) | Takes::ListOfSame)
                    )
                };
                let results = (0..call.arguments.len()).filter(is_result).filter_map(|index| call.argument(index));
                results.for_each(|result| self.values(result, column, outcomes));
            }
            _ => {
                // Only a file can be widened, and it had better be once too often.
                let is_free = self.columns[column].constraint.as_ref().is_some_and(|one| !one.is_binding);
                outcomes.extend((is_free && value.ty == Type::Text).then_some(ANY_TEXT));
                outcomes.extend((is_free || self.may_be_null(value)).then_some(NULL));
            }
        }
    }

    /// Whether its inputs make it null in the ordinary course, and not only by an overflow or the like.
    fn may_be_null(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Constant(Constant::Word(word)) => value.ty == Type::Unknown || value.ty.is_null(*word),
            &ExprKind::Column(column) => self.columns[column].admits(Content::Null),
            ExprKind::Convert(operand) | ExprKind::Negate(operand) => self.may_be_null(operand),
            ExprKind::Binary(_, operands) => operands.iter().any(|operand| self.may_be_null(operand)),
            ExprKind::Call(call) => match call.builtin.name {
                "prev" => true,
                "coalesce" => call.arguments.iter().flatten().all(|argument| self.may_be_null(argument)),
                "if" => call.arguments.iter().skip(1).flatten().any(|argument| self.may_be_null(argument)),
                _ => {
                    call.builtin.traits.difference(Traits::SELECTS).is_empty()
                        && call.arguments.iter().flatten().any(|argument| self.may_be_null(argument))
                }
            },
            _ => false,
        }
    }

    fn outcome_of(&self, constant: &Constant, ty: Type, column: usize) -> Outcome {
        let (own, mut text) = (&self.columns[column], Vec::new());
        match *constant {
            Constant::Text(ref string) => text.extend_from_slice(string.as_bytes()),
            Constant::Word(word) if ty == Type::Unknown || ty.is_null(word) => return NULL,
            Constant::Word(word) if ty == own.ty => own.write(own.held(word), b"", &mut text),
            Constant::Word(word) => own.retyped(ty).write(word, b"", &mut text),
        }
        Outcome::Value(text)
    }

    /// Refuses what a binding schema cannot hold, once for each rule, and has any other schema widened.
    fn constrain(&mut self, what: &str, outcomes: Vec<(usize, Span, Outcome)>) {
        let mut refused = Vec::new();
        for (column, span, outcome) in &outcomes {
            let ty = self.columns[*column].ty;
            let Some(constraint) = &mut self.columns.all[*column].constraint else { continue };
            if !constraint.is_binding {
                constraint.widen_for(outcome.content(), ty);
            } else if let Some(cause) = constraint.field.refusal(outcome.content()) {
                refused.push((*column, *span, outcome.content(), cause));
            }
        }
        refused.dedup_by_key(|(column, ..)| *column);
        let Some((column, span, content, cause)) = refused.first() else { return };
        let name = quote(&self.columns[*column].name);
        let (deed, way_out) = match *content {
            Content::Null if what == "set" => {
                (format!("may put a null in {name}"), "give it a value, as `coalesce` can")
            }
            Content::Null if what == "upsample" => {
                (format!("leaves {name} null in the rows that it adds"), "`fill` it afterwards")
            }
            Content::Null => (format!("puts a null in {name}"), "write a stand-in with `set`, or `drop` the message"),
            Content::Value(text) if self.columns[*column].ty == Type::Text => {
                (format!("puts {} in {name}", text_source(&String::from_utf8_lossy(text))), "use a value of that type")
            }
            Content::Value(text) => (format!("puts {} in {name}", quote(&excerpt(text))), "use a value of that type"),
            Content::AnyText => {
                (format!("may put any text in {name}"), "use `set` or `relabel` with values of that type")
            }
            Content::Fraction => (format!("may put a fraction in {name}"), "keep it an `int`"),
            Content::Absent | Content::Renamed | Content::Retyped(_) => {
                (format!("changes the field {name} itself"), "change only its values")
            }
            Content::Neighbour => ("gives the message another field".to_owned(), "change only values"),
        };
        let message = format!("`{what}` {deed}, which its schema does not allow: {cause}");
        let others = refused[1..].iter().map(|(other, ..)| column_source(&self.columns[*other].name));
        let others =
            if refused.len() > 1 { format!("that holds for {} too; ", listing(others, "and")) } else { String::new() };
        let help = format!("{others}{way_out}, or write JSON without a schema by passing --to jsonl");
        self.report(Diagnostic::new(&codes::BEYOND_SCHEMA, *span, message).help(help));
    }
}
