//! The page of a diagnostic code.

use std::path::Path;

use super::{Page, example};
use crate::compiler::check::codes;
use crate::compiler::diagnostic::Code;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax;
use crate::jobs::pollute;

pub fn all() -> impl Iterator<Item = &'static Code> {
    syntax::CODES.iter().chain(codes::ALL).copied()
}

pub fn describe(code: &Code, page: &mut Page) {
    page.heading(2, format!("{}: {}", code.id, code.title));
    page.paragraph(code.explanation);
    if !code.example.is_empty() {
        page.code("text", code.example);
        page.code("text", &messages(code.example));
    }
}

/// What a run of `source` on the sample table says. Some faults come to light only in a first pass.
pub fn messages(source: &str) -> String {
    let (scenario, job) = (Parsed::new(Path::new("example.pol"), source), example::sample_job());
    let warnings = pollute::in_memory(&scenario, &job).and_then(|_| pollute::check(&scenario, &job));
    warnings.map_or_else(|failure| failure.render(false), |warnings| warnings.render(false))
}
