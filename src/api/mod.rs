//! Rows and tables come in from a program, and go back to it.
//!
//! The Rust API is promised for good, so it is small and hides every library. `frames`, `rows` and `keyed` serve the
//! bindings by way of `embed`, and `bench` the benchmarks and fuzz targets; nothing in those is promised.

pub mod bench;
mod chunk;
mod cleaner;
pub(crate) mod cleaning;
pub(crate) mod driver;
pub mod embed;
mod emit;
mod engine;
mod error;
pub mod frames;
pub mod keyed;
mod output;
pub mod rows;
mod stream;
mod values;

use std::path::Path;

pub use crate::data::table::Value;
pub use cleaner::{Cleaned, Cleaner};
pub use engine::Engine;
pub use error::{Diagnostic, Error};
pub use output::{Flag, Output, Record, Row};
pub use values::Type;

use self::chunk::Values;
use self::cleaning::Cleaning;
use self::driver::Driver;
use crate::compiler::check::{Environment, Override, match_schema};
use crate::compiler::plan;
use crate::compiler::scenario::{Parsed, on_deep_stack};
use crate::data::table::{self, Column, Declared};
use crate::engine::Executor;
use crate::io::format::SAMPLE_ROWS;
use crate::pipeline::{Compiled, Failure, OnBadRow, Pollute, Pusher, Request, compile};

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

    /// To compile rules for rows that are no lines of text.
    fn request<'a>(&'a self, scenario: &'a Parsed, columns: &'a [Column], rereadable: bool) -> Request<'a> {
        let (columns, overrides) = (Some(columns), &self.overrides);
        let environment =
            Environment { columns, overrides, rereadable, may_drift: false, lines: false, prepares: false };
        let options = plan::Options { seed: self.seed.unwrap_or(scenario.declarations.seed), ..Default::default() };
        Request { scenario, environment, options, executor: self.executor }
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
        let Compiled { machine, findings, .. } =
            self.compiled(&self.columns(columns, all_rows.unwrap_or_default()), all_rows, options)?;
        Ok(Engine::new(Driver::new(machine), Diagnostic::all(&findings)))
    }

    /// With `all_rows`, a first pass is possible.
    pub(crate) fn compiled(
        &self,
        columns: &[Column],
        all_rows: Option<&[Vec<Value>]>,
        options: &Options,
    ) -> Result<Compiled, Failure> {
        let request = options.request(&self.0, columns, all_rows.is_some());
        compile(request, &(), &|machine, mut sink| {
            let (operator, mut pusher) = (Pollute::new(machine, OnBadRow::Stop), Pusher::default());
            let mut chunk = Values::chunk(all_rows.unwrap_or_default().to_vec(), &machine.plan.columns[..].into(), 1)?;
            let decoded = pusher.decode(&operator, &mut *chunk, 1);
            let pushed =
                decoded.and_then(|()| pusher.push((&operator, &mut Default::default()), &mut chunk, &mut sink));
            pushed.map_err(|error| chunk.expect::<Values>().explain(error, &machine.plan))
        })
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
