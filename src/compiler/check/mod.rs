//! Names, imports, defs and types, against the input's columns. Gives a typed program, or all that is wrong.

mod aggregate;
mod arguments;
mod checker;
pub mod codes;
mod column_lookup;
mod columns;
mod constraints;
mod countable;
mod declarations;
mod defs;
mod experiment;
mod expression;
mod header;
mod items;
mod mentions;
mod message;
mod method_call;
pub mod methods;
mod modules;
mod name_table;
mod names;
mod needs;
mod params;
mod preparation;
mod repair;
mod rule;
mod statement;
mod step;
mod test_blocks;
#[cfg(test)]
mod tests;
mod timeline;
mod types;
mod wording;

use std::collections::{BTreeSet, HashMap};

pub use aggregate::{AGGREGATES, Aggregate, Function, OF_INPUT, POSITION, Question, Table};
pub use columns::{column_named, column_of_flag, match_schema};
pub use countable::{Countable, Countables};
pub use declarations::{Declarations, SETTINGS};
pub use expression::CONTEXT;
pub use modules::{LIBRARIES, Modules, ReadFile};
pub use params::Override;
pub use test_blocks::{Counts, Expectation, aggregates, expectation};

use self::checker::Checker;
use super::diagnostic::{Diagnostic, Sources, Span};
use super::program::Program;
use crate::data::table::Column;

/// What a scenario is checked against.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// With no input at hand, the schema gives the columns; with no schema either, any column will do.
    pub columns: Option<&'a [Column]>,
    pub overrides: &'a [Override],
    /// Whether a first pass over the input is possible.
    pub rereadable: bool,
    /// Whether the output can have other fields than the input.
    pub may_drift: bool,
    /// Whether the output is lines of text.
    pub lines: bool,
    /// Whether the program's preparations are to run. The columns then get the types that those see and imply.
    pub prepares: bool,
}

impl Default for Environment<'_> {
    fn default() -> Self {
        Self { columns: None, overrides: &[], rereadable: true, may_drift: true, lines: true, prepares: false }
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
    /// The full name of every statement, with defs expanded, in the order in which they run.
    pub statements: Vec<String>,
    /// Each statement that draws, with the part of it that does. These names seed the draws.
    pub draws: BTreeSet<(String, String)>,
}

/// Checks until the types of the columns stay as they are.
fn settled<'a>(
    modules: &'a Modules,
    declarations: &'a Declarations,
    environment: Environment<'a>,
) -> (Program, Checker<'a>) {
    // To a preparation, a few words among numbers are dirt to repair, and do not make them text.
    let as_seen = if environment.prepares { Column::despite_strays } else { Column::clone };
    let mut columns = environment.columns.map(|columns| columns.iter().map(as_seen).collect());
    loop {
        let mut checker = Checker::new(modules, declarations, environment, columns);
        let program = checker.program();
        if checker.wanted_types.is_empty() {
            return (program, checker);
        }
        columns = Some(checker.retyped_columns());
    }
}

pub fn check(modules: &Modules, declarations: &Declarations, environment: Environment<'_>) -> Checked {
    let prepares = environment.prepares || environment.columns.is_none();
    let (mut program, mut checker) = settled(modules, declarations, Environment { prepares, ..environment });
    if !prepares && modules.recipe_spans().next().is_some() {
        // They are checked apart, so that they cannot change how the rules read the input.
        let (prepared, apart) = settled(modules, declarations, Environment { prepares: true, ..environment });
        checker.diagnostics.extend(apart.diagnostics.into_iter().filter(|fault| modules.is_in_recipe(fault.span)));
        (program.preparations, program.experiments) = (prepared.preparations, prepared.experiments);
    }
    checker.test_blocks(&program);

    let mut diagnostics = checker.uncalled_defs();
    diagnostics.extend(checker.diagnostics);
    if modules.diagnostics.iter().any(Diagnostic::is_error) {
        // What could not be read may be the very declaration or def that these miss.
        let may_follow = |diagnostic: &Diagnostic| {
            let text = &checker.sources.get(diagnostic.span.file).text;
            let is_def = || text.contains(&format!("def {}", checker.sources.text(diagnostic.span)));
            codes::FOLLOW_FROM_GAPS.contains(&diagnostic.code)
                || (diagnostic.code == &codes::UNKNOWN_ERROR && (modules.lacks_an_import || is_def()))
        };
        diagnostics.retain(|diagnostic| !may_follow(diagnostic));
    }
    diagnostics.extend(modules.diagnostics.iter().chain(&declarations.diagnostics).cloned());
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code.id));
    diagnostics.dedup();
    let program = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program);
    let Checker { sources, variables, names, draws, .. } = checker;
    Checked { program, diagnostics, sources, variables, statements: names.in_order, draws }
}
