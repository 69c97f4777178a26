//! Calls of built-ins: matching arguments with parameters, and checking each against what its parameter takes.

use super::checker::Checker;
use super::codes;
use crate::compiler::builtins::{self, Builtin};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::lower::Kind;
use crate::compiler::program::{
    Call, Expr, ExprKind, Fallback, Gives, Parameter, Signature, Takes, Traits, call_source,
};
use crate::compiler::syntax::{self, ast};
use crate::data::table::Type;
use crate::data::text::{listing, nearest};

/// What arguments are matched with: a built-in or a def.
pub(super) struct Callee<'a> {
    pub name: &'a ast::Name,
    pub signature: String,
    /// Each parameter's name, and whether it needs an argument.
    pub parameters: Vec<(&'a str, bool)>,
    pub repeats: bool,
}

impl<'a> Callee<'a> {
    /// A built-in or a method.
    pub fn new(name: &'a ast::Name, parameters: &[Parameter]) -> Self {
        Self {
            name,
            signature: call_source(&name.value, parameters),
            parameters: parameters.iter().map(|p| (p.name, p.fallback == Fallback::Required)).collect(),
            repeats: parameters.last().is_some_and(|last| last.repeats),
        }
    }
}

impl Checker<'_> {
    /// An argument or none for each parameter, followed by any further ones that the last takes.
    pub fn match_arguments<'e>(
        &mut self,
        callee: &Callee<'_>,
        arguments: &'e [ast::Argument],
    ) -> Vec<Option<&'e ast::Expr>> {
        let (name, names) = (&callee.name.value, || callee.parameters.iter().map(|(name, _)| *name));
        let fault = |span, message| Diagnostic::new(&codes::BAD_ARGUMENTS, span, message);
        let usage = || format!("it is called as `{}`", callee.signature);
        let (mut matched, mut misnamed) = (vec![None; callee.parameters.len()], false);
        for (position, argument) in arguments.iter().enumerate() {
            let index = match &argument.name {
                None if position < matched.len() => position,
                None if callee.repeats => {
                    matched.push(Some(&argument.value));
                    continue;
                }
                None => {
                    let message = format!("this is one argument more than `{name}` takes");
                    self.report(fault(argument.value.span, message).help(usage()));
                    break;
                }
                Some(label) => match names().position(|name| name == label.value) {
                    Some(index) => index,
                    None => {
                        let fault = fault(label.span, format!("`{name}` has no parameter `{}`", label.value));
                        self.report(fault.suggest(label.span, nearest(&label.value, names())).or_help(usage));
                        misnamed = true;
                        continue;
                    }
                },
            };
            if matched[index].replace(&argument.value).is_some() {
                let message = format!("`{}` is given twice", callee.parameters[index].0);
                self.report(fault(argument.value.span, message).help(usage()));
            }
        }
        let lacking =
            callee.parameters.iter().zip(&matched).filter(|((_, needed), argument)| *needed && argument.is_none());
        let lacking = listing(lacking.map(|((name, _), _)| format!("`{name}`")), "and");
        if !lacking.is_empty() && !misnamed {
            self.report(fault(callee.name.span, format!("`{name}` needs a value for {lacking}")).help(usage()));
        }
        matched
    }

    pub fn function_call(&mut self, name: &ast::Name, arguments: &[ast::Argument], span: Span) -> Expr {
        // Of two functions with one name, the count of arguments picks one.
        let fit = |builtin: &&Builtin| builtin.parameters.len().abs_diff(arguments.len());
        let Some(builtin) = builtins::functions().filter(|builtin| builtin.name == name.value).min_by_key(fit) else {
            arguments.iter().for_each(|argument| _ = self.value_or_list(&argument.value));
            let fault =
                Diagnostic::new(&codes::UNKNOWN_FUNCTION, name.span, format!("there is no function `{}`", name.value));
            if builtins::errors().any(|error| error.name == name.value) {
                return self.fail(fault.help(format!("`{}` is an error, which starts a rule of its own", name.value)));
            }
            let meant = nearest(&name.value, builtins::functions().map(|builtin| builtin.name));
            return self.fail(fault.suggest(name.span, meant).or_help(|| "`pol doc` lists the functions".to_owned()));
        };
        let site = if builtin.traits.intersects(Traits::DRAWS) { self.next_site() } else { String::new() };
        let (call, same, traits) = self.call(builtin, name, arguments, site, span);
        let Kind::Function(gives, _) = builtin.kind else { unreachable!("only functions were searched") };
        let ty = if let Gives::Type(ty) = gives { ty } else { same };
        let traits = traits.union(builtin.traits);
        if ty == Type::Unknown {
            return Expr::null(ty, span);
        }
        Expr::new(ExprKind::Call(Box::new(call)), ty, span).with(traits)
    }

    /// Also gives the type on which its generic arguments agree, and the call's own traits.
    pub fn call(
        &mut self,
        builtin: &'static Builtin,
        name: &ast::Name,
        arguments: &[ast::Argument],
        site: String,
        span: Span,
    ) -> (Call, Type, Traits) {
        let faults_before = self.diagnostics.len();
        let mut matched = self.match_arguments(&Callee::new(name, builtin.parameters), arguments);
        // A table may be written as one list of its rows.
        if builtin.parameters.last().is_some_and(|last| last.repeats && last.takes == Takes::ListOfFloats)
            && let Some(Some(ast::Expr { value: ast::ExprKind::List(rows), .. })) = matched.last()
            && matches!(rows.first(), Some(ast::Expr { value: ast::ExprKind::List(_), .. }))
        {
            matched.pop();
            matched.extend(rows.iter().map(Some));
        }
        let looks_back = arguments.len() > 1;
        let mut call = Call { builtin: builtin.signature(), arguments: Vec::new(), site, span };
        for (index, argument) in matched.into_iter().enumerate() {
            let parameter = call.builtin.parameter(index).expect("each matched argument has a parameter");
            if builtin.is_error() {
                self.enter(parameter.name);
            }
            let checked = match (argument, parameter.fallback) {
                (Some(argument), _) => Some(self.argument(argument, parameter, builtin, looks_back)),
                (None, Fallback::Value(source)) => {
                    Some(self.argument(&default_at(source, span), parameter, builtin, looks_back))
                }
                (None, _) => None,
            };
            call.arguments.push(checked);
        }
        let same = self.agree(&mut call);
        self.check_values(&call);
        let mut traits = builtin.traits;
        match (builtin.review)(&call) {
            Ok(more) => traits = traits.union(more),
            Err(error) if self.diagnostics.len() == faults_before => {
                let argument = error.argument.and_then(|index| call.argument(index));
                self.error(&codes::BAD_VALUE, argument.map_or(name.span, |argument| argument.span), error.message);
            }
            Err(_) => {}
        }
        self.note_dependence(&call);
        (call, same, self.require(traits, builtin.name, name.span))
    }

    fn argument(&mut self, argument: &ast::Expr, parameter: &Parameter, builtin: &Builtin, looks_back: bool) -> Expr {
        let (what, span) = (describe(parameter, &builtin.signature()), argument.span);
        let in_hand = self.here.value.map_or(Type::Unknown, |column| self.columns[column].ty);
        let items = match parameter.takes {
            Takes::Statement => {
                let ast::ExprKind::Column(name) = &argument.value else {
                    let message = format!("{what} must be the name of a statement");
                    return self.fail(Diagnostic::new(&codes::TYPE_MISMATCH, span, message));
                };
                return Expr::new(ExprKind::Statement(self.statement_named(name, span, looks_back)), Type::Bool, span);
            }
            Takes::Key => Some(self.key_argument(argument, &what)),
            Takes::ListOfSame | Takes::ListOfPoints | Takes::ListOfCells | Takes::ListOfFloats => {
                self.list(argument, &what)
            }
            takes => {
                let value = self.value(argument);
                return self.fit(value, takes, in_hand, &what);
            }
        };
        let Some(items) = items else { return Expr::null(Type::Unknown, span) };
        let takes = match parameter.takes {
            Takes::ListOfCells => Takes::Cell,
            Takes::ListOfFloats => Takes::FLOAT,
            Takes::ListOfPoints => Takes::POINT,
            _ => Takes::ANY,
        };
        let items =
            items.into_iter().map(|item| self.fit(item, takes, in_hand, &format!("an item of {what}"))).collect();
        Expr::new(ExprKind::List(items), Type::Unknown, span)
    }

    fn fit(&mut self, value: Expr, takes: Takes, in_hand: Type, what: &str) -> Expr {
        const NUMBER: &[Type] = &[Type::Int, Type::Float];
        match takes {
            Takes::Type(ty) => self.coerce(value, ty, what),
            Takes::Same(_) if value.ty == Type::Unknown => value,
            Takes::OneOf(types) | Takes::Same(types) => self.one_of(value, types, what),
            Takes::Window if value.ty == Type::Float => self.coerce(value, Type::Int, what),
            Takes::Window => self.one_of(value, &[Type::Int, Type::Duration], what),
            Takes::Amount | Takes::Cell if in_hand.is_number() => self.one_of(value, NUMBER, what),
            Takes::Amount if in_hand == Type::Time => self.coerce(value, Type::Duration, &format!("on a time, {what}")),
            Takes::Cell => {
                if let Some(column) =
                    self.here.value.filter(|&column| self.columns[column].empty && value.ty != Type::Text)
                {
                    self.with_reason_for_type(Diagnostic::new(&codes::TYPE_MISMATCH, value.span, ""), column, value.ty);
                }
                self.coerce(value, in_hand, what)
            }
            Takes::Column(types) if matches!(value.kind, ExprKind::Column(_)) && value.ty != Type::Unknown => {
                self.one_of(value, types, what)
            }
            Takes::Column(_) if value.ty != Type::Unknown || self.sources.text(value.span) == "null" => {
                self.fail(Diagnostic::new(&codes::TYPE_MISMATCH, value.span, format!("{what} must be a column")))
            }
            _ => value,
        }
    }

    fn key_argument(&mut self, argument: &ast::Expr, what: &str) -> Vec<Expr> {
        let given = self.value_or_list(argument);
        let parts = given.items().map_or_else(|| vec![given.clone()], <[Expr]>::to_vec);
        let types: Vec<Type> = self.key.iter().map(|&column| self.columns[column].ty).collect();
        if types.is_empty() && !self.columns.open {
            let fault =
                Diagnostic::new(&codes::BAD_VALUE, given.span, "this names a key, and the scenario declares none");
            self.report(fault.help("declare the column that tells the sensors apart, as in `key sensor`"));
        } else if !types.is_empty() && parts.len() != types.len() {
            let message = format!("{what} needs one value for each of the key's {} columns", types.len());
            self.error(&codes::BAD_VALUE, given.span, message);
        }
        parts.into_iter().zip(types).map(|(part, ty)| self.coerce(part, ty, what)).collect()
    }

    /// Brings the generic arguments to one type. With none, that of the first argument counts.
    fn agree(&mut self, call: &mut Call) -> Type {
        let (builtin, first) = (call.builtin, call.argument(0).map_or(Type::Unknown, |first| first.ty));
        let mut generic: Vec<&mut Expr> = Vec::new();
        for (index, argument) in call.arguments.iter_mut().enumerate() {
            match (builtin.parameter(index).map(|parameter| parameter.takes), argument) {
                (Some(Takes::Same(_)), Some(argument)) => generic.push(argument),
                (Some(Takes::ListOfSame | Takes::ListOfPoints), Some(Expr { kind: ExprKind::List(items), ty, .. })) => {
                    *ty = self.unify(&mut items.iter_mut().collect::<Vec<_>>(), "an item of this list");
                    return *ty;
                }
                _ => {}
            }
        }
        if generic.is_empty() {
            first
        } else {
            self.unify(&mut generic, &format!("this argument of `{}`", builtin.name))
        }
    }

    fn check_values(&mut self, call: &Call) {
        for (index, argument) in call.arguments.iter().enumerate() {
            let (Some(argument), Some(parameter)) = (argument, call.builtin.parameter(index)) else { continue };
            let what = describe(parameter, &call.builtin);
            for value in argument.items().unwrap_or(std::slice::from_ref(argument)) {
                self.check_limits(value, parameter.limits, &what);
            }
            if parameter.constant {
                self.expect_constant(argument, &what);
            }
            let without = parameter.without;
            if argument.traits.intersects(without) {
                let banned = if without.intersects(Traits::DRAWS) { "draws, history, " } else { "" };
                let message = format!(
                    "{what} is computed before any rule runs, so it cannot hold {banned}`fired`, `latest`, `once`, `@elapsed` or `@elapsed_rows`"
                );
                self.error(&codes::NOT_HERE, argument.span, message);
            }
        }
    }

    /// Notes what other statements must keep for this call to read.
    fn note_dependence(&mut self, call: &Call) {
        match (call.builtin.name, call.argument(0).map(|first| &first.kind)) {
            ("latest", Some(&ExprKind::Column(column))) if !self.needs.latest.contains(&column) => {
                self.needs.latest.push(column)
            }
            ("fired", Some(ExprKind::Statement(name))) => {
                let looks_back = call.arguments[1..].iter().any(Option::is_some);
                let kept = self.needs.watched.entry(name.clone()).or_default();
                *kept = (*kept).max(looks_back.then(|| call.constant_word(1).unwrap_or(0)));
            }
            _ => {}
        }
    }
}

pub(super) fn default_at(source: &str, span: Span) -> ast::Expr {
    ast::Expr { span, ..syntax::parse_expression(source, span.file).expect("a default is a literal") }
}

fn describe(parameter: &Parameter, builtin: &Signature) -> String {
    match builtin.parameters {
        [_] => format!("the argument of `{}`", builtin.name),
        _ => format!("`{}` of `{}`", parameter.name, builtin.name),
    }
}
