//! Literals, columns, context and operators.

use super::{COLUMNS, Generator};
use crate::compiler::program::Traits;
use crate::data::table::Type::{self, Bool, Clock, Duration, Float, Int, Text, Time};

pub const VALUE_TYPES: [Type; 6] = [Int, Float, Bool, Text, Time, Duration];

impl Generator {
    pub fn expression(&mut self, ty: Type, depth: usize) -> String {
        if self.one_in(4) { self.literal(ty) } else { self.computed(ty, depth) }
    }

    pub fn literal(&mut self, ty: Type) -> String {
        let extreme = self.one_in(6);
        self.word(match ty {
            Int if extreme => "9223372036854775807|(-9223372036854775807)|4294967296",
            Int => "0|1|2|3|7|100|(-1)",
            Float if extreme => "1e308|(-1e308)|1e-300|9.3e18",
            Float => "0.0|0.5|1.0|2.675|(-3.25)|10%|pi|$rate",
            Bool => "true|false",
            Text => r#"""|"north"|"é"|"a, \"b\"\n"|"a text that is too long for a word"|"7""#,
            Time if extreme => "0001-01-02|9999-12-30",
            Time => "2024-03-31T02:30|2024-10-27T02:30|2024-03-30T20:00Z|2024-10-27T05:00+02:00",
            Duration if extreme => "500000w|(-90min)|1ms",
            Duration => "0s|30min|1h|2.5h|1d",
            _ => "00:00|02:30|13:00:30|22:00",
        })
    }

    pub fn column(&mut self, types: &[Type]) -> (&'static str, Type) {
        self.pick(&COLUMNS.into_iter().filter(|(_, ty)| types.is_empty() || types.contains(ty)).collect::<Vec<_>>())
    }

    /// An expression that is no constant, so that no limit refuses it.
    pub fn computed(&mut self, ty: Type, depth: usize) -> String {
        match self.rng.below(5) {
            _ if ty == Clock => self.literal(ty),
            _ if depth == 0 => self.leaf(ty),
            0 => self.leaf(ty),
            1 | 2 => self.operator(ty, depth - 1),
            _ => self.function(ty, depth - 1),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let mut leaves = match ty {
            Int => vec!["@id"],
            Float => vec!["@progress"],
            Text if self.allows(Traits::FLOW) => vec!["@stream"],
            Time => vec!["@time", "@start", "@end"],
            Duration => vec!["(i * 10min)", "(w - t)", "(@time - @start)"],
            _ => vec![],
        };
        leaves.extend(COLUMNS.iter().filter(|column| column.1 == ty).flat_map(|column| [column.0; 2]));
        let scope = self.scope.clone();
        if self.allows(Traits::FLOW) {
            leaves.extend(scope.locals.iter().filter(|local| local.1 == ty).flat_map(|local| [local.0.as_str(); 3]));
            leaves.extend((scope.value == Some(ty)).then_some("@value"));
            leaves.extend((scope.has_elapsed && ty == Duration).then_some("@elapsed"));
            leaves.extend((scope.has_elapsed && ty == Int).then_some("@elapsed_rows"));
        }
        self.pick(&leaves).to_owned()
    }

    fn operator(&mut self, ty: Type, depth: usize) -> String {
        let (any, ordered) = (self.pick(&VALUE_TYPES), self.pick(&[Int, Float, Text, Time, Duration]));
        let number = self.pick(&[Int, Float]);
        // The first `_` is an operand of the first type, and any others are of the second.
        let forms: &[(&str, Type, Type)] = match ty {
            Int => &[("_ + _|_ - _|_ * _|-_", Int, Int)],
            Float => &[("_ + _|_ - _|_ * _|-_", Float, number), ("_ / _", number, Int), ("_ / _", Duration, Duration)],
            Time => &[("_ + _|_ - _", Time, Duration)],
            Duration => &[("_ + _|_ - _|-_", ty, ty), ("_ - _", Time, Time), ("_ * _|_ / _", ty, number)],
            Bool => &[
                ("_ and _|_ or _|not _", Bool, Bool),
                ("_ == _|_ != _|_ is null|_ is not null|_ in [_, _]|_ not in [_, _, null]", any, any),
                ("_ < _|_ <= _|_ > _|_ >= _|_ between _ and _|_ not between _ and _", ordered, ordered),
                ("_ < _|_ == _|_ >= _", number, Float),
            ],
            _ => return self.function(ty, depth),
        };
        let (spellings, first, rest) = self.pick(forms);
        let mut text = String::new();
        for (index, part) in self.word(spellings).split('_').enumerate() {
            text += &match index {
                0 => String::new(),
                1 => self.computed(first, depth),
                _ => self.expression(rest, depth),
            };
            text += part;
        }
        format!("({text})")
    }
}
