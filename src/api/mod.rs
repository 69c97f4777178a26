//! The Rust API: compile, run, clean, diagnostics. All of it is promised for good, so it is small and hides every library.

pub mod bench;
mod cleaner;
pub(crate) mod cleaning;
pub(crate) mod driver;
pub mod embed;
mod engine;
mod error;
pub mod frames;
pub mod keyed;
pub mod rows;
mod values;

use std::path::Path;

pub use cleaner::{Cleaned, Cleaner, Flag};
pub use engine::{Engine, Output, Record, Row};
pub use error::{Diagnostic, Error};
pub use values::{Type, Value};

use self::cleaning::Cleaning;
use self::driver::Driver;
use self::values::Rows;
use crate::compiler::check::{Environment, Override, match_schema};
use crate::compiler::plan;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{self, Column, Declared};
use crate::engine::{Batch, Executor, Machine, State};
use crate::io::format::SAMPLE_ROWS;
use crate::pipeline::first_pass::plan_with_figures;

/// The text of a scenario, parsed, with all that it imports.
pub struct Scenario(pub(crate) Parsed);

/// How to run a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) seed: Option<u64>,
    pub(crate) overrides: Vec<Override>,
    executor: Executor,
    pub(crate) preparation: Option<String>,
}

impl Options {
    /// Uses this seed in place of the scenario's.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Gives a param another value, written as after `--set`: `param("rate", "30%")`.
    pub fn param(mut self, name: &str, value: &str) -> Self {
        self.overrides.push(Override::Typed { name: name.to_owned(), value: value.to_owned() });
        self
    }

    /// Chooses what runs the rules. The output is the same.
    pub fn executor(self, executor: Executor) -> Self {
        Self { executor, ..self }
    }

    /// Names the preparation that [`Scenario::cleaner`] is to use, as `--use` does.
    pub fn preparation(self, name: &str) -> Self {
        Self { preparation: Some(name.to_owned()), ..self }
    }
}

impl Scenario {
    /// `name` is what diagnostics call it, and the path from which its imports are found.
    pub fn new(name: &str, text: &str) -> Result<Self, Error> {
        Self::unless_malformed(on_deep_stack(|| Parsed::new(Path::new(name), text)))
    }

    /// Reads a `.pol` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::unless_malformed(on_deep_stack(|| Parsed::load(path))?)
    }

    fn unless_malformed(parsed: Parsed) -> Result<Self, Error> {
        match parsed.is_malformed().then(|| on_deep_stack(|| parsed.check(Environment::default()).err())).flatten() {
            Some(findings) => Err(findings.into()),
            None => Ok(Self(parsed)),
        }
    }

    /// An engine for a stream of rows with these columns. A scenario that needs a first pass is refused.
    pub fn compile(&self, columns: &[(&str, Type)], options: &Options) -> Result<Engine, Error> {
        on_deep_stack(|| self.engine(columns, None, options))
    }

    /// Pollutes a whole table, on which a first pass is possible.
    pub fn run(&self, columns: &[(&str, Type)], rows: &[Vec<Value>], options: &Options) -> Result<Output, Error> {
        let mut engine = on_deep_stack(|| self.engine(columns, Some(rows), options))?;
        let mut output = engine.push(rows)?;
        let rest = engine.finish();
        output.rows.extend(rest.rows);
        output.records.extend(rest.records);
        Ok(output)
    }

    /// Repairs a stream of rows with these columns, by the steps of a `prepare` block. The rules do not run.
    pub fn cleaner(&self, columns: &[(&str, Type)], options: &Options) -> Result<Cleaner, Error> {
        let (cleaning, findings) = on_deep_stack(|| Cleaning::new(&self.0, &self.columns(columns, &[]), options))?;
        Ok(Cleaner::new(cleaning, Diagnostic::all(&findings)))
    }

    fn engine(
        &self,
        columns: &[(&str, Type)],
        all_rows: Option<&[Vec<Value>]>,
        options: &Options,
    ) -> Result<Engine, Error> {
        let (machine, findings) =
            self.machine(&self.columns(columns, all_rows.unwrap_or_default()), all_rows, options)?;
        Ok(Engine::new(Driver::new(machine), Diagnostic::all(&findings)))
    }

    /// The compiled rules, and the compiler's warnings.
    pub(crate) fn machine(
        &self,
        columns: &[Column],
        all_rows: Option<&[Vec<Value>]>,
        options: &Options,
    ) -> Result<(Machine, Findings), Error> {
        let rereadable = all_rows.is_some();
        let environment = Environment {
            prepares: false,
            columns: Some(columns),
            overrides: &options.overrides,
            rereadable,
            json: false,
            lines: false,
        };
        let (program, findings) = self.0.check(environment)?;
        let plan_options =
            plan::Options { seed: options.seed.unwrap_or(self.0.declarations.seed), ..Default::default() };
        let plan = plan_with_figures(&program, &plan_options, &findings.sources, |plan, tallies| {
            let (machine, mut batch) = (Machine::new(plan, options.executor), Batch::default());
            let rows = Rows { rows: all_rows.unwrap_or_default(), columns: &machine.plan.columns, first_position: 1 };
            rows.decode(&machine.plan, &mut batch)?;
            machine.run(&mut batch, &mut State::default()).map_err(|stop| rows.fault(stop))?;
            tallies.add(&machine.plan, &batch)
        })?;
        Ok((Machine::new(plan, options.executor), findings))
    }

    /// A column that the schema names has the type declared there. The first `rows` show the digits of floats.
    fn columns(&self, columns: &[(&str, Type)], rows: &[Vec<Value>]) -> Vec<Column> {
        let declarations = &self.0.declarations;
        let names: Vec<String> = columns.iter().map(|(name, _)| (*name).to_owned()).collect();
        let column = |(index, (&(name, ty), declared)): (usize, (&(&str, Type), Option<&Declared>))| {
            let (ty, decimals) = declared.map_or((ty.into(), None), |declared| (declared.ty, declared.decimals));
            let mut column = Column::typed(name, ty, decimals, &declarations.zone);
            column.declared = declared.is_some();
            if ty == table::Type::Float {
                let sample: Vec<_> =
                    rows.iter().take(SAMPLE_ROWS).filter_map(|row| row.get(index)?.numeral()).collect();
                let cells: Vec<_> = sample.iter().map(Vec::as_slice).collect();
                column.learn_digits(&cells, declared.is_some_and(|declared| !declared.follows_sample));
            }
            column
        };
        columns.iter().zip(match_schema(&names, declarations.declared())).enumerate().map(column).collect()
    }
}

/// The compiler recurses as deep as a scenario may nest, which the caller's stack need not allow.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crate::compiler::scenario::STACK).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
