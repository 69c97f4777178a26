//! What the parts of a scenario need of the input: an event time, a first pass, a format.

use super::checker::{Checker, EventTime};
use super::codes;
use super::column_lookup::reason_for_text;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::program::Traits;
use crate::compiler::syntax::column_source;
use crate::data::table::Column;
use crate::data::text::{listing, quote};

impl Checker<'_> {
    /// Notes that `what` has these traits and checks that the input allows them. Gives them with all that they imply.
    pub fn require(&mut self, mut traits: Traits, what: &str, span: Span) -> Traits {
        let timeless = match &self.needs.time {
            EventTime::Candidates(columns) => columns.is_empty(),
            time => matches!(time, EventTime::Denied(_)),
        };
        if traits.intersects(Traits::SPAN.union(Traits::PROGRESS)) {
            let by_position = traits.intersects(Traits::PROGRESS) && timeless;
            traits = traits.union(Traits::TIME.when(!by_position)).union(Traits::FIRST_PASS.when(!self.needs.has_span));
        }
        if traits.intersects(Traits::TIME) && !self.needs.traits.intersects(Traits::TIME) {
            self.require_time(what, span);
        }
        let spans_rows =
            [Traits::REORDERS, Traits::HISTORY, Traits::FLOW].into_iter().any(|one| traits.intersects(one));
        if traits.intersects(Traits::TIME) && (spans_rows || matches!(what, "for" | "drift")) {
            self.require_rising_time(what, span);
        }
        if traits.intersects(Traits::FIRST_PASS) && !self.environment.rereadable {
            let way_out = match what {
                _ if traits.intersects(Traits::SPAN.union(Traits::PROGRESS)) && timeless => {
                    "use `@id` and a known count"
                }
                _ if traits.intersects(Traits::SPAN.union(Traits::PROGRESS)) => {
                    "declare the period: `span 2024-01-01 to 2024-12-31`"
                }
                "exactly" => "use `chance`",
                "blocks" => "use `chance` with `for`",
                "relabel" => "list the values",
                "amplitude" | "frequency" | "phase" | "reverse" | "time_warp" => "use `stale`, which only looks back",
                "repeats" => "compare with `prev`",
                _ => "use `mean` and `std` of the tuples so far",
            };
            let message = format!("`{what}` needs a first pass, and this input can be read only once");
            self.report(
                Diagnostic::new(&codes::NO_FIRST_PASS, span, message).help(format!("read from a file, or {way_out}")),
            );
        }
        if traits.intersects(Traits::DRIFTS) && !self.environment.may_drift {
            let fault = Diagnostic::new(
                &codes::WRONG_FORMAT,
                span,
                format!("`{what}` changes the fields, which are fixed here"),
            );
            self.report(fault.help("use `pol run` on a file, or change only values, as `missing` and `raw` do"));
        }
        if traits.intersects(Traits::LINES_ONLY) && !self.environment.lines {
            self.error(&codes::WRONG_FORMAT, span, format!("`{what}` needs output that is lines of text, such as CSV"));
        }
        if traits.intersects(Traits::REORDERS) {
            self.needs.first_reordering.get_or_insert(span);
        }
        self.needs.traits = self.needs.traits.union(traits);
        traits
    }

    fn require_time(&mut self, what: &str, span: Span) {
        let fault = |problem: &str| {
            Diagnostic::new(&codes::NO_TIME, span, format!("`{what}` needs an event time, and {problem}"))
        };
        let fault = match &self.needs.time {
            EventTime::Assumed | EventTime::Declared(_) => return,
            EventTime::Denied(declaration) => fault("the scenario has none").related(*declaration, "declared here"),
            EventTime::Candidates(columns) => match columns.as_slice() {
                &[column] => return self.assume_time(column, span),
                [] => {
                    let reason =
                        self.columns.all.iter().find(|column| column.is_nearly_time()).and_then(reason_for_text);
                    fault("no column is a time").help(reason.as_deref().unwrap_or(
                        "declare a column's format, as in `schema { t: time(\"unix\") }`, or compute the time, as in `time datetime(year, month, day)`",
                    ))
                }
                [first, ..] => {
                    let names = listing(columns.iter().map(|&column| quote(&self.columns[column].name)), "and");
                    fault(&format!("{names} are all times"))
                        .help(format!("choose one, as in `time {}`", column_source(&self.columns[*first].name)))
                        .offer_to_declare(columns.iter().map(|&column| time_from(&self.columns[column])))
                }
            },
        };
        self.report(fault);
    }

    /// Takes the only column of times for the event time.
    fn assume_time(&mut self, column: usize, span: Span) {
        if let (None, Some(joined)) = (&self.columns[column].doubt, self.columns.with_time_of_day(column)) {
            let name = &self.columns[column].name;
            let message =
                format!("the event time is {}, which has no time of day, so every row is at midnight", quote(name));
            let help = format!("declare `time {joined}`, or `time {}` to keep the date alone", column_source(name));
            let choices = [format!("time {joined}"), time_from(&self.columns[column])];
            self.report(Diagnostic::new(&codes::DATE_ALONE, span, message).help(help).offer_to_declare(choices));
        }
        self.settle_doubt(column, span);
    }
}

fn time_from(column: &Column) -> String {
    format!("time {}", column_source(&column.name))
}
