//! Built-ins, methods and defs, as an editor shows them.

use super::analysis::{Analysis, OWN};
use super::markdown;
use super::reading::{Reading, Role};
use crate::compiler::builtins::{self, Builtin};
use crate::compiler::check::methods::Method;
use crate::compiler::diagnostic::{Sources, Span};
use crate::compiler::program;
use crate::compiler::syntax::ast::Def;
use crate::tools::manual::{self, Page, library};

pub struct Callable {
    pub name: String,
    pub signature: String,
    /// In Markdown, like the docs of its parameters.
    pub doc: String,
    /// `doc` with all else that there is to say.
    pub page: String,
    pub parameters: Vec<Parameter>,
    pub repeats: bool,
    pub place: Option<Span>,
}

pub struct Parameter {
    pub name: String,
    /// Its part of the signature.
    pub label: String,
    pub doc: String,
    pub place: Option<Span>,
}

impl Callable {
    pub fn builtin(builtin: &Builtin) -> Self {
        let mut page = Page::default();
        manual::builtin::summarise(builtin, &mut page);
        page.code("pol", builtin.example);
        Self::of_table(builtin.name, builtin.doc, builtin.parameters, &page)
    }

    pub fn method(method: &Method) -> Self {
        let mut page = Page::default();
        manual::recipe::summarise(method, &mut page);
        Self::of_table(method.name, method.doc, method.parameters, &page)
    }

    fn of_table(name: &str, doc: &str, parameters: &[program::Parameter], page: &Page) -> Self {
        let parameter = |parameter: &program::Parameter| Parameter {
            name: parameter.name.to_owned(),
            label: parameter.to_string(),
            doc: manual::builtin::parameter(parameter),
            place: None,
        };
        Self {
            name: name.to_owned(),
            signature: program::call_source(name, parameters),
            doc: doc.to_owned(),
            page: page.markdown(),
            parameters: parameters.iter().map(parameter).collect(),
            repeats: parameters.last().is_some_and(|last| last.repeats),
            place: None,
        }
    }

    pub fn def(def: &Def, sources: &Sources) -> Self {
        let file = sources.get(def.name.span.file);
        let line_start = file.text[..def.name.span.start as usize].rfind('\n').map_or(0, |end| end + 1);
        let described = library::Def::new(def, &file.text[..line_start], &file.name, sources);
        let parameters = def.parameters.iter().zip(&described.parameters).map(|(parameter, doc)| {
            let name = parameter.name.value.clone();
            let default = parameter.default.as_ref().map(|default| format!(": {}", sources.text(default.span)));
            let label = name.clone() + &default.unwrap_or_default();
            Parameter { name, label, doc: markdown::prose(doc), place: Some(parameter.name.span) }
        });
        let (parameters, doc): (Vec<_>, _) = (parameters.collect(), markdown::prose(&described.doc));
        let mut page = Page::default();
        page.paragraph(&doc);
        page.list(parameters.iter().map(|parameter| parameter.doc.clone()));
        let (name, signature, place) = (described.name, described.signature, Some(def.name.span));
        Self { name, signature, doc, page: page.markdown(), parameters, repeats: false, place }
    }

    /// What the name at a mark may call. A def hides a built-in, and functions may share a name.
    pub fn named(analysis: &Analysis, reading: &Reading<'_>, at: usize) -> Vec<Self> {
        let (name, modules) = (reading.marks[at].text, &analysis.scenario.modules);
        if matches!(reading.roles[at], Role::Method(_) | Role::Keyword) {
            return Method::named(name).map(Self::method).into_iter().collect();
        }
        let is_error = reading.roles[at] != Role::Function;
        let defs = if is_error { modules.defs_named(OWN, name) } else { Vec::new() };
        if !defs.is_empty() {
            return defs.into_iter().map(|def| Self::def(def, &modules.sources)).collect();
        }
        let is_meant = |builtin: &&Builtin| builtin.name == name && builtin.is_error() == is_error;
        builtins::all().filter(is_meant).map(Self::builtin).collect()
    }

    /// The parameter that the argument name at a mark gives.
    pub fn parameter(analysis: &Analysis, reading: &Reading<'_>, at: usize) -> Option<Parameter> {
        let callables = Self::named(analysis, reading, reading.call_around(at)?.callee);
        let mut parameters = callables.into_iter().flat_map(|callable| callable.parameters);
        parameters.find(|parameter| parameter.name == reading.marks[at].text)
    }
}
