//! What is wrong with a scenario: a code, a place, one sentence and, where one is known, a fix.
//!
//! Every stage makes [`Diagnostic`]s. With the [`Sources`] that they point into, they go out as text or as JSON.

mod json;
mod render;
mod source;

pub use json::{fault_json, json};
pub use render::render;
pub use source::{FileId, Sources, Span};

use crate::data::text::quote;

/// A kind of diagnostic. Its `id` is never reused: `E` for an error, `W` for a warning.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub id: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    /// A scenario that earns this diagnostic on the manual's sample table; empty where none fits on a page.
    pub example: &'static str,
}

/// Declares a static for each code, from its id, title, explanation and example, and `ALL` as their list.
macro_rules! codes {
    ($($name:ident = $id:literal, $title:literal, $explanation:literal, $example:literal;)*) => {
        $(pub static $name: Code = Code { id: $id, title: $title, explanation: $explanation, example: $example };)*
        pub static ALL: &[&Code] = &[$(&$name),*];
    };
}
pub(crate) use codes;

/// An edit that mends the fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Fix {
    /// The edit in words.
    pub fn describe(&self, sources: &Sources) -> String {
        match (sources.text(self.span), self.replacement.trim()) {
            (old, "") => format!("remove `{}`", old.trim()),
            (_, new) if new.contains('`') => format!("write {new}, with the backticks"),
            ("", new) => format!("add `{new}`"),
            (_, new) => format!("write `{new}`"),
        }
    }
}

/// A way out that the help names. Unlike a fix, it is one of several, or rests on a guess at what was meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    Edit(Fix),
    /// The source of declarations, which join those that the scenario has.
    Declare(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    pub offers: Vec<Offer>,
    /// Other places that take part, such as the first of two declarations or the call of a def.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn new(code: &'static Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), help: None, fix: None, offers: Vec::new(), related: Vec::new() }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers `replacement` for the text at `span`. Without other help, the message shows it.
    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        self.fix = Some(Fix { span, replacement: replacement.into() });
        self
    }

    /// Offers each of `replacements` for the text at `span`.
    pub fn offer(mut self, span: Span, replacements: impl IntoIterator<Item: Into<String>>) -> Self {
        self.offers.extend(replacements.into_iter().map(|text| Offer::Edit(Fix { span, replacement: text.into() })));
        self
    }

    pub fn offer_to_declare(mut self, choices: impl IntoIterator<Item = String>) -> Self {
        self.offers.extend(choices.into_iter().map(Offer::Declare));
        self
    }

    pub fn related(mut self, span: Span, note: impl Into<String>) -> Self {
        self.related.push((span, note.into()));
        self
    }

    /// The help, or else the fix in words.
    pub fn advice(&self, sources: &Sources) -> Option<String> {
        self.help.clone().or_else(|| Some(self.fix.as_ref()?.describe(sources)))
    }

    pub fn is_error(&self) -> bool {
        self.code.id.starts_with('E')
    }

    /// Offers `source`, if there is one, in place of the text at `span`.
    pub fn suggest(self, span: Span, source: Option<impl Into<String>>) -> Self {
        let Some(source) = source.map(Into::into) else { return self };
        self.help(format!("did you mean {}?", quote(source.trim_matches('`')))).fix(span, source)
    }

    pub fn or_help(self, help: impl FnOnce() -> String) -> Self {
        if self.help.is_some() || self.fix.is_some() { self } else { self.help(help()) }
    }
}
