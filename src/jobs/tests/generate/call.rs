//! Calls of built-ins, made from their signatures.

use super::expression::VALUE_TYPES;
use super::{COLUMNS, Generator};
use crate::compiler::builtins::{self, Builtin};
use crate::compiler::lower::Kind;
use crate::compiler::program::{Fallback, Gives, Limits, Parameter, Takes, Traits};
use crate::data::table::Type;

impl Generator {
    pub fn function(&mut self, ty: Type, depth: usize) -> String {
        let fits = |builtin: &&Builtin| match builtin.kind {
            Kind::Function(Gives::Type(given), _) => given == ty,
            _ => builtin.parameters.iter().all(|parameter| match parameter.takes {
                Takes::Same(types) => types.is_empty() || types.contains(&ty),
                Takes::ListOfPoints => [Type::Float, Type::Duration, Type::Time].contains(&ty),
                Takes::Column(types) => ty != Type::Duration && (types.is_empty() || types.contains(&ty)),
                _ => true,
            }),
        };
        let can_call = |builtin: &&Builtin| {
            let names_statement = builtin.parameters.iter().any(|parameter| parameter.takes == Takes::Statement);
            self.allows(builtin.traits) && !(names_statement && self.scope.statements.is_empty())
        };
        let builtin = self.pick(&builtins::functions().filter(fits).filter(can_call).collect::<Vec<_>>());
        self.call(builtin, ty, depth)
    }

    /// `ty` is the type of a function's result, or of an error's column.
    pub fn call(&mut self, builtin: &'static Builtin, ty: Type, depth: usize) -> String {
        self.builtins.push(builtin);
        let (mut arguments, mut by_name) = (Vec::new(), false);
        let alternative = self.rng.below(2);
        for (index, parameter) in builtin.parameters.iter().enumerate() {
            let is_given = match (builtin.name, parameter.takes) {
                // These reviews want one of the first two arguments.
                ("exactly", _) if index < 2 => index == alternative,
                ("clip", _) if index == alternative => true,
                (_, Takes::Key) if self.key.is_empty() || !self.allows(Traits::OTHER_KEY) => false,
                _ => parameter.fallback == Fallback::Required || self.one_in(2),
            };
            by_name |= !is_given;
            let further = match builtin.name {
                _ if !parameter.repeats => 0,
                // A list of weights for each of its three labels.
                "confuse" => 2,
                _ => self.rng.below(3),
            };
            for _ in 0..usize::from(is_given) + further {
                let argument = self.nested(|g| g.argument(builtin, index, ty, depth));
                arguments.push(if by_name { format!("{}: {argument}", parameter.name) } else { argument });
            }
        }
        if arguments.is_empty() {
            builtin.name.to_owned()
        } else {
            format!("{}({})", builtin.name, arguments.join(", "))
        }
    }

    fn argument(&mut self, builtin: &Builtin, index: usize, ty: Type, depth: usize) -> String {
        let parameter = &builtin.parameters[index];
        self.scope.banned = self.scope.banned.union(parameter.without);
        if (builtin.name, index) == ("shared", 1) {
            self.scope.banned = self.scope.banned.union(Traits::FLOW).union(Traits::HISTORY);
        }
        let number = self.pick(&[Type::Int, Type::Float]);
        let stored = if ty.is_number() { number } else { ty };
        let ty = match parameter.takes {
            Takes::Cell if self.one_in(10) => return "null".to_owned(),
            Takes::Type(ty) => ty,
            Takes::OneOf(types) => self.pick(if types.is_empty() { &VALUE_TYPES } else { types }),
            Takes::Same(_) => ty,
            Takes::Amount if ty == Type::Time => Type::Duration,
            Takes::Amount | Takes::Cell => stored,
            Takes::Window => self.pick(&[Type::Int, Type::Duration]),
            Takes::Column(types) if matches!(builtin.kind, Kind::Function(Gives::Type(_), _)) => {
                return self.column(types).0.to_owned();
            }
            Takes::Column(_) => return self.column(&[ty]).0.to_owned(),
            // Constants could come twice.
            Takes::ListOfCells if builtin.name == "confuse" => {
                return format!("[{}]", [(); 3].map(|()| self.computed(ty, depth)).join(", "));
            }
            Takes::ListOfSame | Takes::ListOfCells => return self.list(parameter, ty, depth),
            // Constants could be in the wrong order.
            Takes::ListOfPoints => return format!("[{}]", [(); 3].map(|()| self.computed(ty, depth)).join(", ")),
            Takes::ListOfFloats if parameter.name == "at" => return self.word("[0, 30%, 1]|[0, 0, 1]|[0, 1, 1]"),
            Takes::ListOfFloats => return self.list(parameter, Type::Float, depth),
            Takes::Statement => return self.pick(&self.scope.statements.clone()),
            Takes::Key => {
                let type_of = |name: &&str| COLUMNS.iter().find(|column| column.0 == *name).unwrap().1;
                let parts: Vec<_> = self.key.iter().map(|name| self.expression(type_of(name), 0)).collect();
                return if parts.len() == 1 { parts.concat() } else { format!("[{}]", parts.join(", ")) };
            }
        };
        // Two constant bounds could be in the wrong order, and not every number is part of a date.
        let is_reviewed = ["high", "end", "max_age"].contains(&parameter.name) || builtin.name == "datetime";
        if is_reviewed { self.computed(ty, depth) } else { self.value(parameter, ty, depth) }
    }

    fn list(&mut self, parameter: &Parameter, ty: Type, depth: usize) -> String {
        format!("[{}]", [(); 3].map(|()| self.value(parameter, ty, depth)).join(", "))
    }

    fn value(&mut self, parameter: &Parameter, ty: Type, depth: usize) -> String {
        if let Some(meaningful) = meaningful_texts(parameter.name) {
            let [text, other] = [(); 2].map(|()| self.word(meaningful));
            return if self.one_in(3) {
                format!("if(b, \"{text}\", if(c, \"{other}\", s))")
            } else {
                format!("\"{text}\"")
            };
        }
        // Thousands of copies or edits would only take time.
        if matches!(parameter.limits, Limits::Between(_, 100..=10_000)) && self.one_in(2) {
            return format!("min({}, 3)", self.computed(ty, depth));
        }
        let is_constant = parameter.constant || matches!(parameter.limits, Limits::Between(_, 100..=10_000));
        if !is_constant && self.one_in(2) {
            return self.computed(ty, depth);
        }
        match (parameter.limits, ty) {
            (Limits::None, _) => self.literal(ty),
            (Limits::Share, _) => self.word("0|10%|50%|50%|90%|1"),
            (_, Type::Duration) => self.word("1ms|30min|1h|3h|1d"),
            (Limits::Between(..), _) | (_, Type::Int) => self.word("1|1|2|3|5"),
            _ => self.word("0.001|0.5|2.5|1e300"),
        }
    }
}

/// For a parameter whose text stands for something.
fn meaningful_texts(parameter: &str) -> Option<&'static str> {
    Some(match parameter {
        "pattern" => "[a-z]+|^.|(o)(r)|",
        "format" => "%d.%m.%Y %H:%M|%Y-%m-%d|unix|unix_ms",
        "zone" => "Europe/Berlin|Asia/Kolkata|America/New_York",
        "layout" => "qwerty|qwertz|azerty",
        "read_as" => "windows-1252|shift_jis|utf-16le",
        _ => return None,
    })
}
