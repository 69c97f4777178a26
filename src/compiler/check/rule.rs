//! Rules: an error, its columns and its guard.

use std::collections::HashSet;

use super::checker::{Binding, Checker, EventTime};
use super::column_lookup::{reason_for_text, stray_as_null};
use super::columns::indices;
use super::types::{a, one_of};
use super::{LIBRARIES, codes};
use crate::compiler::builtins::{self, Builtin};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::lower::Kind;
use crate::compiler::program::{Accepts, Call, Guard, Limits, Part, Pick, Rule, Statement, StatementKind, Traits};
use crate::compiler::syntax::ast::{self, ColumnName, Columns, Family, Mode};
use crate::compiler::syntax::{Place, column_source, keywords};
use crate::data::table::{Column, Type};
use crate::data::text::{nearest, quote};

/// A rule's columns, each with the place that names it.
pub(super) struct Targets<'r> {
    pub columns: Vec<(usize, Span)>,
    pub mode: &'r Mode,
    pub span: Span,
    pub listed: bool,
}

impl Checker<'_> {
    pub fn rule(&mut self, written: Option<&ast::Name>, rule: &ast::Rule) -> Statement {
        rule.targets.iter().for_each(|targets| self.check_family(targets));
        let targets = rule.targets.as_ref().map(|targets| self.targets(targets));
        let first = targets.as_ref().filter(|targets| targets.listed).and_then(|targets| targets.columns.first());
        let base = first.map_or(rule.error.value.clone(), |&(column, _)| {
            format!(
                "{}_{}",
                rule.error.value,
                self.wildcards(rule).next().flatten().unwrap_or(&self.columns[column].name)
            )
        });
        let name = self.begin(written, &base);

        let defs = self.modules.defs_named(rule.error.span.file, &rule.error.value);
        let builtin = builtins::errors().find(|builtin| builtin.name == rule.error.value);
        let checked = match (defs.as_slice(), builtin) {
            (&[def], _) => self.def_call(def, rule, targets),
            ([], Some(builtin)) => self.builtin_rule(builtin, rule, targets),
            ([], None) => self.unknown_error(rule, targets),
            ([first, second, ..], _) => {
                let message = format!("two imports define `{}`", rule.error.value);
                let fault = Diagnostic::new(&codes::AMBIGUOUS_DEF, rule.error.span, message);
                let fault = fault.related(first.name.span, "here").related(second.name.span, "and here");
                self.report(fault.help("rename one of them"));
                None
            }
        };
        checked.map_or(Statement::empty(name.clone()), |(guard, kind)| Statement { name, guard, kind })
    }

    /// For each column that a rule lists, its name if that has `[*]`.
    fn wildcards<'r>(&self, rule: &'r ast::Rule) -> impl Iterator<Item = Option<&'r str>> {
        let listed = rule.targets.iter().flat_map(|targets| match &targets.columns {
            Columns::Listed(names) => names.as_slice(),
            Columns::All { .. } => &[],
        });
        listed.map(|name| match name {
            ColumnName::Written(name) => self.wildcard(&name.value).map(|_| name.value.trim()),
            ColumnName::Variable(_) => None,
        })
    }

    fn unknown_error(
        &mut self,
        rule: &ast::Rule,
        targets: Option<Targets<'_>>,
    ) -> Option<(Option<Guard>, StatementKind)> {
        let (name, span) = (&rule.error.value, rule.error.span);
        let fault = Diagnostic::new(&codes::UNKNOWN_ERROR, span, format!("there is no error or def `{name}`"));
        let defines = |text: &str| {
            text.lines()
                .any(|line| line.strip_prefix("def ").and_then(|rest| rest.split(['(', ' ']).next()) == Some(name))
        };
        let defs = self.modules.visible_defs(span.file).map(|def| def.name.value.as_str());
        let fault = match LIBRARIES.iter().find(|(_, text)| defines(text)) {
            Some((library, _)) => fault
                .help(format!("it comes with `import \"{library}\"`"))
                .fix(Span { start: 0, end: 0, ..span }, format!("import \"{library}\"\n")),
            None if keywords::find(name).is_some_and(|keyword| keyword.opens.contains(&Place::Prepare)) => {
                fault.help(format!("`{name}` belongs in a `prepare` block, which `pol clean` runs"))
            }
            None if matches!(name.as_str(), "prepare" | "experiment") => {
                fault.help(format!("such a block is written `{name} name {{ … }}`"))
            }
            None if builtins::functions().any(|function| function.name == name) => fault
                .help(format!("`{name}` is a function; use it in a condition or an argument, as in `set({name}(…))`")),
            None => fault.suggest(span, nearest(name, builtins::errors().map(|error| error.name).chain(defs))),
        };
        self.report(fault.or_help(|| "`pol doc` lists the errors".to_owned()));
        self.here.value = targets.and_then(|targets| Some(targets.columns.first()?.0));
        self.guard(rule.guard.as_ref());
        None
    }

    fn builtin_rule(
        &mut self,
        builtin: &'static Builtin,
        rule: &ast::Rule,
        targets: Option<Targets<'_>>,
    ) -> Option<(Option<Guard>, StatementKind)> {
        let index = self.rules.len();
        self.rules.push(Rule { name: self.here.statement.clone(), error: builtin.name });
        let (Kind::Value(accepts, _) | Kind::Cell(accepts, _) | Kind::Joint(accepts, _)) = builtin.kind else {
            if let Some(targets) = targets {
                let message = format!("`{}` acts on the whole tuple, and takes no columns", builtin.name);
                self.error(&codes::BAD_TARGETS, targets.span, message);
            }
            if builtin.name == "add" {
                self.check_new_field(rule.error.span);
            }
            let guard = self.guard(rule.guard.as_ref());
            return Some((guard, StatementKind::Tuple { rule: index, call: self.error_call(builtin, rule) }));
        };
        let mut targets = self.needed_targets(targets, rule)?;
        let has_wildcard = self.wildcards(rule).any(|name| name.is_some());
        self.check_items(builtin.name, matches!(builtin.kind, Kind::Joint(..)), has_wildcard, &targets.columns);
        self.check_message_parts(builtin.name, &targets.columns);
        self.check_types(builtin, accepts, &mut targets);
        if !matches!(builtin.kind, Kind::Joint(..)) {
            let (guard, pick, parts) = self.parts(rule, &targets, |checker| checker.error_call(builtin, rule));
            self.check_constraints(accepts, &targets.columns, parts.iter().map(|part| &part.effect));
            return Some((guard, StatementKind::Cells { rule: index, parts, pick }));
        }
        if *targets.mode == Mode::Each || (accepts == Accepts::TextFirst && *targets.mode != Mode::Together) {
            let message = format!("`{}` takes all of its columns at once", builtin.name);
            self.error(&codes::BAD_TARGETS, targets.span, message);
        }
        let (guard, pick) = self.guard_and_pick(rule, &targets);
        let (columns, call) = (indices(&targets.columns), self.error_call(builtin, rule));
        self.check_constraints(accepts, &targets.columns, std::iter::repeat(&call));
        Some((guard, StatementKind::Joint { rule: index, call, columns, pick }))
    }

    fn error_call(&mut self, builtin: &'static Builtin, rule: &ast::Rule) -> Call {
        self.enter("error");
        self.here.has_elapsed = true;
        let site = if builtin.traits.intersects(Traits::DRAWS) { self.next_site() } else { self.site() };
        self.call(builtin, &rule.error, &rule.arguments, site, rule.error.span).0
    }

    /// If the columns are all at fault, one of unknown type stands in, so that the rest of the rule is checked.
    pub fn needed_targets<'r>(&mut self, targets: Option<Targets<'r>>, rule: &ast::Rule) -> Option<Targets<'r>> {
        let Some(mut targets) = targets else {
            let fault =
                Diagnostic::new(&codes::BAD_TARGETS, rule.error.span, format!("`{}` needs columns", rule.error.value));
            let last = rule.arguments.last().map_or(rule.error.span, |argument| argument.value.span);
            let head = ["(", ",", ")"].iter().fold(last, |end, token| self.token_after(end, token).unwrap_or(end));
            self.report(fault.help("add `on` and their names, or `on all`").offer(head.after(), [" on all"]));
            return None;
        };
        if targets.columns.is_empty() {
            targets.columns.push((self.columns.stand_in(), targets.span));
        }
        Some(targets)
    }

    pub fn guard_and_pick(&mut self, rule: &ast::Rule, targets: &Targets<'_>) -> (Option<Guard>, Option<Pick>) {
        self.here.value = Some(targets.columns[0].0).filter(|_| targets.columns.len() == 1);
        let guard = self.guard(rule.guard.as_ref().filter(|_| *targets.mode != Mode::Each));
        let Mode::Any { least, most } = targets.mode else { return (guard, None) };
        self.enter("any");
        let site = self.next_site();
        let unknown =
            self.columns[targets.columns[0].0].ty == Type::Unknown || self.wildcards(rule).any(|name| name.is_some());
        let limits = Limits::Between(0, if unknown { i64::MAX } else { targets.columns.len() as i64 });
        let least = self.typed(least, Type::Int, "a count of columns");
        let most = most.as_ref().map(|most| self.typed(most, Type::Int, "a count of columns"));
        self.check_limits(&least, limits, "this count of columns");
        if let Some(most) = &most {
            let limits = Limits::Between(least.constant_word().unwrap_or(0), i64::MAX);
            self.check_limits(most, limits, "this count of columns");
        }
        (guard, Some(Pick { least, most, site }))
    }

    /// Checks the guard, and `effect` once for each column.
    pub fn parts<T>(
        &mut self,
        rule: &ast::Rule,
        targets: &Targets<'_>,
        mut effect: impl FnMut(&mut Self) -> T,
    ) -> (Option<Guard>, Option<Pick>, Vec<Part<T>>) {
        let (guard, pick) = self.guard_and_pick(rule, targets);
        let here = self.here.clone();
        let part = |&(column, _): &(usize, Span)| {
            self.here = super::checker::Position { column: Some(column), value: Some(column), ..here.clone() };
            let guard = self.guard(rule.guard.as_ref().filter(|_| *targets.mode == Mode::Each));
            Part { column, guard, effect: effect(self) }
        };
        (guard, pick, targets.columns.iter().map(part).collect())
    }

    fn check_types(&mut self, builtin: &Builtin, accepts: Accepts, targets: &mut Targets<'_>) {
        let types: Vec<Type> = targets.columns.iter().map(|&(column, _)| self.columns[column].ty).collect();
        let settled =
            targets.columns.iter().find(|&&(column, _)| !self.columns[column].empty).unwrap_or(&targets.columns[0]);
        let alike = [self.columns[settled.0].ty];
        if matches!(accepts, Accepts::Alike | Accepts::TextFirst) && types.len() < 2 && types[0] != Type::Unknown {
            self.error(&codes::BAD_TARGETS, targets.span, format!("`{}` needs two or more columns", builtin.name));
        }
        for (place, (column, span)) in targets.columns.iter_mut().enumerate() {
            let wanted: &[Type] = match accepts {
                Accepts::Only(types) => types,
                Accepts::Alike if alike[0].is_number() => &[Type::Int, Type::Float],
                Accepts::Alike if alike[0] != Type::Unknown => &alike,
                Accepts::TextFirst if place == 0 => &[Type::Text],
                _ => continue,
            };
            if wanted.contains(&types[place]) || types[place] == Type::Unknown {
                continue;
            }
            let (name, ty) = (quote(&self.columns[*column].name), a(types[place]));
            let message = format!("`{}` needs {} here, and {name} is {ty}", builtin.name, one_of(wanted));
            let mut fault =
                self.with_reason_for_type(Diagnostic::new(&codes::BAD_TARGETS, *span, message), *column, wanted[0]);
            if !targets.listed {
                fault = fault.or_help(|| "narrow it with `all numeric`, `all text` or `except`".to_owned());
            }
            self.report(fault);
            *column = self.columns.stand_in();
        }
    }

    pub fn targets<'r>(&mut self, targets: &'r ast::Targets) -> Targets<'r> {
        let (mode, span) = (&targets.mode, targets.span);
        let columns = match &targets.columns {
            Columns::Listed(names) => self.listed(names),
            Columns::All { only, except } => self.all(*only, except, span),
        };
        columns.iter().for_each(|&(column, span)| self.settle_doubt(column, span));
        self.size.targets += columns.len();
        Targets { columns, mode, span, listed: matches!(targets.columns, Columns::Listed(_)) }
    }

    /// `all numeric` and `all text` must not take or leave a column for a type that its sample does not settle.
    fn check_family(&mut self, targets: &ast::Targets) {
        let Columns::All { only: Some(family), except } = &targets.columns else { return };
        let mut spared = self.identifying();
        spared.extend(self.listed(except).into_iter().map(|(column, _)| column));
        let candidates: Vec<_> = self.columns.visible().filter(|column| !spared.contains(column)).collect();
        let has_member = candidates.iter().map(|&index| &self.columns[index]).any(|column| match family {
            Family::Numeric => column.ty.is_number(),
            Family::Text => column.ty == Type::Text && !column.empty,
        });
        let doubt = |column: &Column| {
            let (name, source) = (quote(&column.name), column_source(&column.name));
            if column.stray.as_ref().is_some_and(|stray| stray.ty == Type::Float || *family == Family::Text) {
                let help = format!("{}; or leave it out with `except {source}`", reason_for_text(column)?);
                return Some((format!("it is unclear whether this takes {name}"), help));
            }
            // With no other member, `all` takes the columns that are empty.
            (column.empty && has_member && !column.name.is_empty()).then(|| {
                let message = format!("it is unclear whether this takes {name}, which starts with nothing but nulls");
                (message, format!("list the columns, declare a `schema`, or leave it out with `except {source}`"))
            })
        };
        let mut columns = candidates.iter().map(|&index| &self.columns[index]);
        if let Some((column, (message, help))) = columns.find_map(|column| Some((column, doubt(column)?))) {
            let spared = format!("{} {}", if except.is_empty() { " except" } else { "," }, column_source(&column.name));
            let fault = Diagnostic::new(&codes::AMBIGUOUS_COLUMN, targets.span, message).help(help);
            self.report(fault.offer_to_declare(stray_as_null(column)).offer(targets.span.after(), [spared]));
        }
    }

    /// A column that is at fault gets a stand-in, so that the count of columns stays right.
    pub fn listed(&mut self, names: &[ColumnName]) -> Vec<(usize, Span)> {
        let (mut columns, mut seen) = (Vec::new(), HashSet::new());
        for name in names {
            let (found, span) = match name {
                ColumnName::Written(name) => (self.find_columns(&name.value, name.span), name.span),
                ColumnName::Variable(name) => (self.columns_bound_to(name), name.span),
            };
            for column in found.unwrap_or_else(|| vec![self.columns.stand_in()]) {
                if seen.insert(column) || self.columns[column].ty == Type::Unknown {
                    columns.push((column, span));
                } else {
                    let message = format!("{} is listed twice", quote(&self.columns[column].name));
                    self.error(&codes::BAD_TARGETS, span, message);
                }
            }
        }
        columns
    }

    fn columns_bound_to(&mut self, name: &ast::Name) -> Option<Vec<usize>> {
        let Binding::Columns(columns) = self.binding(&name.value, name.span)? else {
            let fault =
                Diagnostic::new(&codes::BAD_TARGETS, name.span, format!("`${}` is a value, not a column", name.value));
            self.report(fault.help("only a def's `on $name` and its parameters of type `column` stand for columns"));
            return None;
        };
        Some(columns)
    }

    /// The columns that `time`, `key` and `id` use.
    pub fn identifying(&self) -> HashSet<usize> {
        let mut spared: HashSet<usize> = self.key.iter().chain(&self.id).copied().collect();
        match &self.needs.time {
            EventTime::Declared(time) => spared.extend(time.columns()),
            EventTime::Candidates(columns) if columns.len() == 1 => spared.extend(columns),
            _ => {}
        }
        spared
    }

    pub fn all(&mut self, only: Option<Family>, except: &[ColumnName], span: Span) -> Vec<(usize, Span)> {
        let mut spared = self.identifying();
        spared.extend(self.listed(except).into_iter().map(|(column, _)| column));
        let wanted = |&column: &usize| {
            let Column { ty, name, empty, is_opaque, is_partition, .. } = &self.columns[column];
            let in_family = match only {
                Some(Family::Numeric) => ty.is_number(),
                Some(Family::Text) => *ty == Type::Text && !empty,
                // A delimiter at the end of every line makes a column that is not one.
                None => *ty != Type::Unknown && !(name.is_empty() && *empty),
            };
            in_family && !is_opaque && !is_partition && !spared.contains(&column)
        };
        let mut columns: Vec<_> = self.columns.visible().filter(wanted).map(|column| (column, span)).collect();
        if columns.is_empty() && !self.columns.open {
            // With no rows to tell by, any column may be of the family.
            let guesses =
                self.columns.visible().filter(|column| self.columns[*column].empty && !spared.contains(column));
            columns = guesses.map(|column| (column, span)).collect();
        }
        if columns.is_empty() && !self.columns.open {
            let fault = Diagnostic::new(&codes::BAD_TARGETS, span, "this leaves no columns");
            let help = "`all` leaves out the columns of `time`, `key` and `id`, and any that the schema does not name";
            self.report(fault.help(help));
        }
        columns
    }
}
