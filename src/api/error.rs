//! What can go wrong, for callers of the library.

use std::fmt;

use crate::compiler::scenario::Findings;
use crate::error::{Blame, Fault};
use crate::pipeline::Failure;

/// A fault in a scenario or in the rows. It displays as `pol` would print it.
#[derive(Clone)]
pub struct Error {
    text: String,
    diagnostics: Vec<Diagnostic>,
    is_in_usage: bool,
}

/// One finding about a scenario's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Such as `E0205`; a warning's starts with `W`.
    pub code: String,
    pub file: String,
    /// From 1, like `column`.
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub help: Option<String>,
}

impl Diagnostic {
    pub(super) fn all(Findings { diagnostics, sources }: &Findings) -> Vec<Self> {
        let public = |found: &crate::compiler::diagnostic::Diagnostic| {
            let ((line, column), file) = (sources.line_column(found.span), sources.get(found.span.file).name.clone());
            Self {
                code: found.code.id.to_owned(),
                file,
                line,
                column,
                message: found.message.clone(),
                help: found.help.clone(),
            }
        };
        diagnostics.iter().map(public).collect()
    }
}

impl Error {
    /// Empty unless the scenario is at fault.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether the program would blame its command line, as for a preparation that the scenario lacks.
    #[doc(hidden)]
    pub fn is_in_usage(&self) -> bool {
        self.is_in_usage
    }

    pub(super) fn new(failure: impl Into<Failure>) -> Self {
        let failure = failure.into();
        let diagnostics =
            if let Failure::Scenario(findings) = &failure { Diagnostic::all(findings) } else { Vec::new() };
        let is_in_usage = matches!(failure, Failure::Fault(Fault { blame: Blame::Usage, .. }));
        Self { text: failure.render(false).trim_end().to_owned(), diagnostics, is_in_usage }
    }
}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault)
    }
}

#[doc(hidden)]
impl From<Findings> for Error {
    fn from(findings: Findings) -> Self {
        Self::new(findings)
    }
}

#[doc(hidden)]
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(failure)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same as `Display`, so that `?` in `main` shows the diagnostics.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
