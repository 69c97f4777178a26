//! What is wrong with a scenario: a code, a place, one sentence and, where one is known, a fix.
//!
//! Every stage makes [`Diagnostic`]s. With the [`Sources`] that they point into, they go out as text or as JSON.

mod json;
mod render;
mod source;

pub use json::{fault_json, json};
pub use render::{advice, render};
pub use source::{FileId, Sources, Span};

/// A kind of diagnostic. Its `id` is never reused: `E` for an error, `W` for a warning.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub id: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    /// A scenario that earns this diagnostic on the manual's sample table; empty where none fits on a page.
    pub example: &'static str,
}

/// An edit that mends the fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// Other places that take part, such as the first of two declarations or the call of a def.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn new(code: &'static Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), help: None, fix: None, related: Vec::new() }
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

    pub fn related(mut self, span: Span, note: impl Into<String>) -> Self {
        self.related.push((span, note.into()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.id.starts_with('E')
    }
}
