//! `pol experiment` on record batches in memory, with the caller's own methods beside ours.

pub use crate::jobs::experiment::own::{Answer, Cause, Estimator, Named, Numbers, Own, OwnProblem, Transformer};
pub use crate::jobs::experiment::{Choices as ExperimentChoices, Progress};

use super::Table;
use crate::io::connector::Origin;
use crate::io::format::Batches;
use crate::jobs::experiment::{self, Design, Input, Results, SHEETS, Sheet};
use crate::pipeline::Job;
use crate::report::experiment_page;
use crate::{Error, Options, Scenario};

pub struct ExperimentJob {
    pub table: Table,
    pub options: Options,
    pub choices: ExperimentChoices,
}

pub struct Experimented {
    /// By name.
    pub tables: Vec<(&'static str, Table)>,
    pub page: String,
    /// What the program prints.
    pub text: String,
    pub warnings: Vec<String>,
}

impl ExperimentJob {
    /// The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn run(self, scenario: &Scenario, progress: Progress<'_>) -> Result<Experimented, Error> {
        let Self { table: (schema, batches), options: Options { seed, overrides, .. }, choices } = self;
        let table = Batches::new(schema, batches, &choices.cancel);
        let job = Job { seed, overrides, ..Job::on(vec![Origin::Batches(table)]) };
        // The caller's methods are then called in the same order every time, and never at once.
        let threads = if choices.own.is_empty() { job.threads } else { 1 };
        let input = Input::load(&scenario.0, &Job { threads, ..job })?;
        let all = experiment::run(&input, &Design::all(&input, &choices)?, progress)?;

        let columns = &input.program.columns;
        let table = |sheet: &Sheet| {
            let batch = sheet.batch(&all, columns);
            (sheet.name, (batch.schema(), vec![batch]))
        };
        let texts: Vec<_> = all.iter().map(|results| experiment::terminal_table(results, columns)).collect();
        let warnings = input.findings.each_rendered().into_iter().chain(input.warnings());
        Ok(Experimented {
            tables: SHEETS.iter().map(table).collect(),
            page: experiment_page(&input, &all),
            text: texts.join("\n"),
            warnings: warnings.chain(all.iter().flat_map(Results::warnings)).collect(),
        })
    }
}
