//! The page of a library, read from its comments.

use super::Page;
use super::example::Example;
use crate::compiler::check::LIBRARIES;
use crate::compiler::diagnostic::Sources;
use crate::compiler::syntax;
use crate::compiler::syntax::ast::{self, Item, StatementKind};

pub struct Library {
    pub name: &'static str,
    /// The file's first comment.
    pub doc: String,
    pub defs: Vec<Def>,
}

pub struct Def {
    pub name: String,
    pub signature: String,
    pub parameters: Vec<String>,
    /// The comment right above it, but for the lines that start with `Example:`.
    pub doc: String,
    pub example: Option<Example>,
}

pub fn all() -> impl Iterator<Item = Library> {
    LIBRARIES.iter().map(|(name, text)| Library::new(name, text))
}

fn comment(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#').map(str::trim)
}

impl Library {
    pub fn new(name: &'static str, text: &str) -> Self {
        let mut sources = Sources::default();
        let (file, _) = syntax::parse(text, sources.add(name, text));
        let defs = file.items.iter().filter_map(|item| match &item.value {
            Item::Def(def) => Some(Def::new(def, &text[..item.span.start as usize], name, &sources)),
            _ => None,
        });
        Self { name, doc: text.lines().map_while(comment).collect::<Vec<_>>().join("\n"), defs: defs.collect() }
    }

    pub fn describe(&self, page: &mut Page) {
        page.heading(2, format!("`{}`", self.name));
        page.paragraph(&self.doc);
        self.defs.iter().for_each(|def| self.describe_def(def, page));
    }

    pub fn describe_def(&self, def: &Def, page: &mut Page) {
        page.heading(3, format!("`{}`", def.signature));
        page.paragraph(&def.doc);
        page.paragraph(&format!("A def of `{}`.", self.name));
        page.list(def.parameters.iter().cloned());
        def.example.iter().for_each(|example| example.show(page));
    }
}

impl Def {
    pub fn new(def: &ast::Def, text_before: &str, library: &str, sources: &Sources) -> Self {
        let mut lines: Vec<&str> = text_before.lines().rev().map_while(comment).collect();
        lines.reverse();
        let rules: Vec<&str> = lines.iter().filter_map(|line| line.strip_prefix("Example:")).map(str::trim).collect();
        lines.retain(|line| !line.starts_with("Example:"));
        let parameter = |parameter: &ast::DefParameter| {
            let default =
                parameter.default.as_ref().map(|default| format!("; default `{}`", sources.text(default.span)));
            format!("`{}`: {}{}", parameter.name.value, sources.text(parameter.kind.span), default.unwrap_or_default())
        };
        let source = format!("import \"{library}\"\n{}", rules.join("\n"));
        let omits = |it: &ast::Statement| matches!(&it.kind, StatementKind::Rule(rule) if rule.error.value == "omit");
        Self {
            name: def.name.value.clone(),
            signature: def.signature(sources),
            parameters: def.parameters.iter().map(parameter).collect(),
            doc: lines.join("\n").trim().to_owned(),
            example: (!rules.is_empty()).then_some(Example { source, on_json: def.body.iter().any(omits) }),
        }
    }
}
