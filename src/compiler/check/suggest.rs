//! "Did you mean …?"

use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::data::text::quote;

impl Diagnostic {
    /// Offers `source`, if there is one, in place of the text at `span`.
    pub(super) fn suggest(self, span: Span, source: Option<impl Into<String>>) -> Self {
        let Some(source) = source.map(Into::into) else { return self };
        self.help(format!("did you mean {}?", quote(source.trim_matches('`')))).fix(span, source)
    }

    pub(super) fn or_help(self, help: impl FnOnce() -> String) -> Self {
        if self.help.is_some() || self.fix.is_some() { self } else { self.help(help()) }
    }
}
