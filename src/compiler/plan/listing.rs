//! A plan's steps as text, for reading.

use std::fmt::Write;

use super::{Effect, Form, Plan};
use crate::compiler::ir::{Operand, Primitive, Source, Step};
use crate::data::table::{NULL, float};
use crate::data::text::quote;

impl Plan {
    pub fn listing(&self) -> String {
        let mut text = String::new();
        for (index, &word) in self.kernel.blank_state.iter().enumerate() {
            let _ = writeln!(text, "state[{index}] starts as {}", operand(Operand::Constant(word), false));
        }
        self.list(&self.kernel.steps, "", &mut text);
        text
    }

    fn list(&self, steps: &[Step], indent: &str, text: &mut String) {
        let block = |heading: &str, steps: &[Step], text: &mut String| {
            let _ = writeln!(text, "{indent}{heading}:");
            self.list(steps, &format!("{indent}  "), text);
        };
        let word = |value: &Operand| operand(*value, false);
        for step in steps {
            let line = match step {
                Step::Let { temp, float, source } => format!("t{temp} = {}", self.source(source, *float)),
                Step::Assign(variable, value) => {
                    format!("v{variable} = {}", operand(*value, self.kernel.variables[*variable as usize]))
                }
                Step::Store(offset, value) => format!("state[{offset}] = {}", word(value)),
                Step::Emit { action, operands } => format!("emit {} {}", self.action(*action), all(operands, false)),
                Step::Time(value) => format!("time {}", word(value)),
                Step::Leave => "leave".to_owned(),
                Step::Tuple(body) => {
                    block("tuple", body, text);
                    continue;
                }
                Step::If(condition, then, otherwise) => {
                    block(&format!("if {}", word(condition)), then, text);
                    if !otherwise.is_empty() {
                        block("else", otherwise, text);
                    }
                    continue;
                }
            };
            let _ = writeln!(text, "{indent}{line}");
        }
    }

    fn source(&self, source: &Source, gives_float: bool) -> String {
        match source {
            Source::Primitive(primitive, operands) => {
                use Primitive::*;
                let count = if matches!(primitive, Abs | Floor | Ceil | Sqrt | ToFloat | ToInt) { 1 } else { 2 };
                let compares_floats = matches!(primitive, FloatEqual | FloatLess | FloatLessOrEqual | Unordered);
                format!("{primitive:?}{}", all(&operands[..count], compares_floats || primitive.gives_float()))
            }
            Source::Select([condition, then, otherwise]) => {
                let [then, otherwise] = [then, otherwise].map(|value| operand(*value, gives_float));
                format!("{} ? {then} : {otherwise}", operand(*condition, false))
            }
            Source::Variable(variable) => format!("v{variable}"),
            Source::Input(input) => {
                let input = self.inputs[*input as usize];
                let form = if input.form == Form::Spelling { "spelling" } else { "value" };
                format!("{form} of {}", quote(&self.columns[input.column].name))
            }
            Source::Draw(site) => format!("draw[{site}]"),
            Source::Position => "position".to_owned(),
            Source::State(offset) => format!("state[{offset}]"),
            Source::StateOf(offset, slot) => format!("state[{offset}] of key {}", operand(*slot, false)),
            Source::Pure(_, operands) => format!("call pure{}", all(operands, false)),
            Source::Recurring(_, value) => format!("call cached{}", all(&[*value], false)),
            Source::Native(native, operands) => format!("call {}{}", native.name, all(operands, false)),
        }
    }

    fn action(&self, index: u32) -> String {
        let action = &self.actions[index as usize];
        match (self.labels(action), action.effect) {
            (Some([_, rule, error, column]), Effect::Edit { .. }) => {
                format!("{error} on {} by {}", quote(column), quote(rule))
            }
            (Some([_, rule, error, _]), _) => format!("{error} by {}", quote(rule)),
            (None, Effect::Enter) => format!("stream {}", quote(&self.lanes[action.subject])),
            (None, effect) => format!("{effect:?}"),
        }
    }
}

fn all(operands: &[Operand], are_floats: bool) -> String {
    format!("({})", operands.iter().map(|&value| operand(value, are_floats)).collect::<Vec<_>>().join(", "))
}

/// Words have no type, so one that is not known to be a float and is too large for a count is shown by its bits.
fn operand(operand: Operand, is_float: bool) -> String {
    match operand {
        Operand::Temp(temp) => format!("t{temp}"),
        Operand::Constant(word) if is_float => format!("{:?}", float(word)),
        Operand::Constant(NULL) => "null".to_owned(),
        Operand::Constant(word) if word.unsigned_abs() >> 53 == 0 => word.to_string(),
        Operand::Constant(word) => format!("{word:#x}"),
    }
}
