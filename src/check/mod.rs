//! Names, imports, defs and types, against the input's columns. Gives a typed program, or all that is wrong.

mod arguments;
mod checker;
pub mod codes;
mod columns;
mod declarations;
mod defs;
mod expression;
mod header;
mod modules;
mod names;
mod needs;
mod params;
mod program;
#[allow(dead_code)]
pub mod recipe;
mod rule;
mod statement;
mod suggest;
mod test_blocks;
mod types;
mod wording;

pub use columns::{column_named, match_schema};
pub use declarations::{Declarations, SETTINGS};
pub use expression::CONTEXT;
pub use modules::{LIBRARIES, Modules, ReadFile};
pub use params::Override;
pub use program::*;
pub use suggest::{listing, nearest};
pub use test_blocks::{Counts, Expectation, expectation};

use std::collections::HashMap;

use self::checker::Checker;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::table::Column;

/// What a scenario is checked against.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// With no input at hand, the schema gives the columns; with no schema either, any column will do.
    pub columns: Option<&'a [Column]>,
    pub overrides: &'a [Override],
    /// Whether a first pass over the input is possible.
    pub rereadable: bool,
    /// Whether JSON is read and written.
    pub json: bool,
    /// Whether the output is lines of text.
    pub lines: bool,
}

impl Default for Environment<'_> {
    fn default() -> Self {
        Self { columns: None, overrides: &[], rereadable: true, json: true, lines: true }
    }
}

pub struct Checked {
    /// Only if no diagnostic is an error.
    pub program: Option<Program>,
    /// In the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// The scenario's files and the text of the overrides.
    pub sources: Sources,
    /// The type of each param and `let` in words, by the place of its name.
    pub variables: HashMap<Span, String>,
}

pub fn check(modules: &Modules, declarations: &Declarations, environment: Environment<'_>) -> Checked {
    let mut retyped: Option<Vec<Column>> = None;
    let (program, checker) = loop {
        let columns = retyped.as_deref().or(environment.columns).map(<[Column]>::to_vec);
        let mut checker = Checker::new(modules, declarations, environment, columns);
        let program = checker.program();
        if checker.wanted_types.is_empty() {
            checker.test_blocks(&program.rules_within);
            break (program, checker);
        }
        // A column with nothing but nulls in the sample has the type that the scenario implies.
        let mut columns = program.columns;
        checker.wanted_types.iter().for_each(|(&column, &ty)| columns[column] = columns[column].retyped(ty));
        retyped = Some(columns);
    };

    let mut diagnostics = checker.uncalled_defs();
    diagnostics.extend(checker.diagnostics);
    if modules.diagnostics.iter().any(Diagnostic::is_error) {
        // What could not be read may be the very declaration or def that these miss.
        let may_follow = |diagnostic: &Diagnostic| {
            let is_def = || {
                checker
                    .sources
                    .get(diagnostic.span.file)
                    .text
                    .contains(&format!("def {}", checker.sources.text(diagnostic.span)))
            };
            codes::FOLLOW_FROM_GAPS.contains(&diagnostic.code)
                || (diagnostic.code == &codes::UNKNOWN_ERROR && (modules.lacks_an_import || is_def()))
        };
        diagnostics.retain(|diagnostic| !may_follow(diagnostic));
    }
    diagnostics.extend(modules.diagnostics.iter().chain(&declarations.diagnostics).cloned());
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code.id));
    diagnostics.dedup();
    let program = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program);
    Checked { program, diagnostics, sources: checker.sources, variables: checker.variables }
}
