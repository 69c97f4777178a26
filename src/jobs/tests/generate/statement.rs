//! Declarations, rules and composites.

use super::expression::VALUE_TYPES;
use super::input::SCHEMA;
use super::{COLUMNS, Generator};
use crate::compiler::builtins::{self, Builtin};
use crate::compiler::lower::Kind;
use crate::compiler::program::{Accepts, Traits};
use crate::data::table::Type;

const COLUMN_TYPES: [Type; 5] = [Type::Int, Type::Float, Type::Bool, Type::Text, Type::Time];

impl Generator {
    pub fn scenario(&mut self) -> String {
        let mut lines = vec![format!("seed {}", self.rng.below(1000)), SCHEMA.to_owned()];
        lines.push("input { delimiter \",\"; header 1; data 2; decimal \".\" }\ntime t\nparam $rate = 30%".to_owned());
        self.key = self.pick(&[&[][..], &["k"], &["k"], &["k", "b"]]);
        lines.extend((!self.key.is_empty()).then(|| format!("key {}", self.key.join(", "))));
        let zone = format!("zone \"{}\"", self.word("Europe/Berlin|Australia/Lord_Howe|America/St_Johns"));
        for declaration in [&zone, "id n", "order by time", "span 2024-03-30 to 2024-10-28"] {
            lines.extend(self.one_in(3).then(|| declaration.to_owned()));
        }
        lines.extend(self.one_in(3).then(|| self.def()));
        lines.push(self.statements(2));
        if self.one_in(3) {
            let mut streams: Vec<_> = (0..=self.rng.below(2)).map(|_| self.stream(false)).collect();
            streams.extend(self.one_in(3).then(|| self.stream(true)));
            lines.push(format!("split {{\n{}\n}}", streams.join("\n")));
        }
        lines.push(self.statements(1));
        lines.join("\n")
    }

    fn def(&mut self) -> String {
        let (name, parameter, columns) = (self.name("fault"), self.pick(&VALUE_TYPES), self.pick(&COLUMN_TYPES));
        let body = self.nested(|g| {
            g.scope.locals.push(("$given".to_owned(), parameter));
            g.scope.columns = Some(columns);
            g.statements(1)
        });
        self.scope.def = Some((name.clone(), parameter, columns));
        format!("def {name}($given: {parameter}) on $columns {{\n{body}\n}}")
    }

    fn stream(&mut self, otherwise: bool) -> String {
        let takes = match self.one_in(3) {
            _ if otherwise => "otherwise".to_owned(),
            true => String::new(),
            false => format!("when {}", self.condition()),
        };
        format!("stream {} {takes} {{\n{}\n}}", self.name("lane"), self.nested(|g| g.statements(1)))
    }

    fn statements(&mut self, depth: usize) -> String {
        let mut lines = Vec::new();
        for _ in 0..=self.rng.below(3) {
            if self.one_in(5) {
                let (name, ty) = (self.name("$local"), self.pick(&VALUE_TYPES));
                lines.push(format!("let {name} = {}", self.computed(ty, 2)));
                self.scope.locals.push((name, ty));
            }
            lines.push(self.statement(depth));
        }
        lines.join("\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        let statement = self.nested(|g| match g.rng.below(9) {
            0 if depth > 0 => g.block(depth - 1),
            1 if depth > 0 => g.choice(depth - 1),
            2 | 3 if g.scope.def.is_some() => g.def_call(),
            _ => g.rule(),
        });
        if self.one_in(2) {
            return statement;
        }
        let name = self.name("step");
        self.scope.statements.push(name.clone());
        format!("{name}: {statement}")
    }

    fn block(&mut self, depth: usize) -> String {
        let (guard, body) = self.nested(|g| (g.guard(), g.statements(depth)));
        let otherwise =
            if !guard.is_empty() && self.one_in(2) { format!(" else {}", self.block(depth)) } else { String::new() };
        format!("{guard} {{\n{body}\n}}{otherwise}")
    }

    fn choice(&mut self, depth: usize) -> String {
        let mut text = format!("one of {} {{\n", self.guard());
        for _ in 0..2 + self.rng.below(2) {
            let weight = match self.rng.below(3) {
                0 => String::new(),
                1 => self.word("2 => |0.5 => "),
                _ => self.computed(Type::Float, 1) + " => ",
            };
            text += &format!("{weight}{}\n", self.statement(depth));
        }
        text + "}"
    }

    fn def_call(&mut self) -> String {
        let (name, parameter, columns) = self.scope.def.clone().unwrap();
        let (argument, each) = (self.computed(parameter, 1), self.word("|each |any 1 of "));
        format!("{name}({argument}) on {each}{} {}", self.columns(columns, 1).join(", "), self.guard())
    }

    fn rule(&mut self) -> String {
        let error = self.pick(&builtins::errors().filter(|error| self.allows(error.traits)).collect::<Vec<_>>());
        let (ty, targets, has_value) = self.targets(error);
        self.scope.value = has_value.then_some(ty);
        let guard = self.guard();
        self.scope.value = matches!(error.kind, Kind::Value(..) | Kind::Cell(..)).then_some(ty);
        self.scope.value = self.scope.value.filter(|_| !targets.contains("all numeric"));
        self.scope.has_elapsed = true;
        format!("{} {targets} {guard}", self.call(error, ty, 2))
    }

    /// The type of the columns, the `on` clause, and whether the guard may use `@value`.
    fn targets(&mut self, error: &Builtin) -> (Type, String, bool) {
        let (Kind::Value(accepts, _) | Kind::Cell(accepts, _) | Kind::Joint(accepts, _)) = error.kind else {
            return (Type::Unknown, String::new(), false);
        };
        let (types, least) = match accepts {
            Accepts::Any => (&COLUMN_TYPES[..], 1),
            Accepts::Only(types) => (types, 1),
            Accepts::Alike => (&COLUMN_TYPES[..], 2),
            Accepts::TextFirst => (&[Type::Text][..], 2),
        };
        if let Some(ty) = self.scope.columns.filter(|ty| least == 1 && types.contains(ty)) {
            return (ty, "on $columns".to_owned(), false);
        }
        let ty = self.pick(types);
        let mut columns = self.columns(ty, least);
        if accepts == Accepts::TextFirst {
            columns.push(self.column(&[Type::Int, Type::Float, Type::Time, Type::Bool]).0);
            return (ty, format!("on {}", columns.join(", ")), false);
        }
        let list = match ty {
            Type::Text if self.one_in(4) => "all text".to_owned(),
            Type::Float if types.contains(&Type::Int) && self.one_in(4) => "all numeric except j".to_owned(),
            _ => columns.join(", "),
        };
        let how = match self.rng.below(4) {
            0 if !matches!(error.kind, Kind::Joint(..)) => "each ".to_owned(),
            1 if columns.len() > 1 => format!("any {least} to 2 of "),
            _ => String::new(),
        };
        (ty, format!("on {how}{list}"), how == "each " && !list.starts_with("all"))
    }

    fn columns(&mut self, ty: Type, least: usize) -> Vec<&'static str> {
        let mut columns: Vec<_> = COLUMNS.iter().filter(|column| column.1 == ty).map(|column| column.0).collect();
        self.rng.shuffle(&mut columns);
        columns.truncate(least + self.rng.below(2));
        columns
    }

    fn guard(&mut self) -> String {
        if self.one_in(3) {
            return String::new();
        }
        let condition = self.condition();
        if !self.allows(Traits::FLOW) || self.one_in(2) {
            return format!("when {condition}");
        }
        let episode = match self.rng.below(5) {
            0 => self.word("for 1h|for 150min"),
            1 => self.word("for 1 rows|for 3 rows"),
            2 => format!("for {}", self.computed(Type::Duration, 1)),
            3 => format!("for {} rows", self.computed(Type::Int, 1)),
            _ => {
                self.scope.has_elapsed = true;
                format!("until {}", self.condition())
            }
        };
        self.scope.has_elapsed = true;
        format!("when {condition} {episode}")
    }

    fn condition(&mut self) -> String {
        if self.one_in(3) { "chance(50%)".to_owned() } else { self.computed(Type::Bool, 3) }
    }
}
