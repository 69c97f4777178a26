//! The engine as one task of a cluster, for `polc.flink`.
//!
//! The input is divided into parts, each a stream of its own. A [`Worker`] is compiled once, and takes each row together
//! with the small [`Part`] that it belongs to, which the cluster keeps and saves.

mod bundle;
mod part;

use std::sync::Arc;

pub use crate::io::format::arrow::Field;
pub use bundle::Bundle;
pub use part::{Part, Payload};

use super::emit::Emitted;
use super::stream::{Polluter, Stream};
use super::{Error, Options};
use crate::compiler::plan::{Division, Form, Input, Need, Plan};
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::scenario::on_deep_stack;
use crate::data::table::{Type, Value};
use crate::data::text::quote;
use crate::engine::{BadRow, Batch, Executor, Identity, Machine};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::io::format::arrow::Singles;
use crate::pipeline::{Compiled, Request, RowError, compile};

/// What the input is divided into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parts {
    Tuples,
    Keys,
    Whole,
}

pub struct Worker {
    pub parts: Parts,
    /// Whether the result depends on the order of a part's rows.
    pub is_ordered: bool,
    /// Whether a tuple may have to wait for [`Worker::finish`].
    pub holds: bool,
    /// The fields that [`Worker::push`] needs, and those that [`Worker::key`] does.
    pub used: Vec<usize>,
    pub key_fields: Vec<usize>,
    pub warnings: Vec<String>,
    polluter: Polluter<Payload>,
    /// A plan that only reads the key.
    key_plan: Plan,
    singles: Singles,
    identity: Arc<Identity>,
    batch: Batch,
}

impl Worker {
    /// With `divides`, a scenario that cannot be divided is refused. The rules are interpreted until [`Worker::compile`].
    pub fn new(scenario: &Bundle, fields: Vec<Field>, options: &Options, divides: bool) -> Result<Self, Error> {
        on_deep_stack(|| {
            let (scenario, singles) = (scenario.parse(), Singles::new(fields));
            let columns = singles.columns(&scenario.declarations);
            let mut request = Request { executor: Executor::Interp, ..options.request(&scenario, &columns, false) };
            request.options.is_unordered = true;
            let Compiled { program, findings, options, machine } =
                compile(request, &(), &|_, _| unreachable!("it has no input"))?;
            let division = Division::of(&program, &planner::needs(&program));
            let parts = if divides { parts(&program, &division)? } else { Parts::Whole };

            let plan = &machine.plan;
            let identity = Identity::new(&scenario.modules, &program, &options, plan)
                .with("the argument `divide`", if divides { "" } else { "False" }.to_owned());
            let key_fields = if parts == Parts::Keys { program.key.clone() } else { Vec::new() };
            let inputs = key_fields.iter().map(|&column| Input { column, form: Form::ValueOrNull }).collect();
            Ok(Self {
                parts,
                is_ordered: division != Division::ByTuple,
                holds: plan.sorts || plan.needs.has(Need::Holding),
                used: used(plan),
                key_fields,
                warnings: findings.each_rendered(),
                key_plan: Plan { columns: plan.columns.clone(), inputs, ..Plan::default() },
                singles: singles.changed_by(plan),
                polluter: Polluter::new(machine),
                identity: Arc::new(identity),
                batch: Batch::default(),
            })
        })
    }

    /// Makes machine code of the rules, which is of no use to a task that only needs [`Worker::key`].
    pub fn compile(&mut self) {
        let machine = &mut self.polluter.machine;
        *machine = on_deep_stack(|| Machine::new(std::mem::take(&mut machine.plan), Executor::Jit));
    }

    /// The fields that become text in the output, and with `false` those that become floats.
    pub fn retyped(&self) -> Vec<(usize, bool)> {
        self.singles.retyped().map(|(index, data_type)| (index, data_type.is_string())).collect()
    }

    /// The name of a row's part: the values of its key, with `/` between them. Equal keys give equal names however they
    /// are spelled. Unequal ones that share a name merely share a part, which keeps their histories apart.
    pub fn key(&mut self, cells: Vec<(usize, Value)>) -> Result<String, Error> {
        let (plan, batch, mut name) = (&self.key_plan, &mut self.batch, Vec::new());
        batch.begin(plan, 1, 1);
        self.singles.read(cells)?.decode(plan, batch);
        for (index, (input, words)) in plan.inputs.iter().zip(&batch.inputs).enumerate() {
            name.extend((index > 0).then_some(b'/'));
            match &plan.columns[input.column] {
                column if column.ty.is_null(words[0]) => {}
                column if column.ty == Type::Text => name.extend_from_slice(&batch.texts.bytes(words[0])),
                column => column.write(words[0], b"", &mut name),
            }
        }
        Ok(String::from_utf8_lossy(&name).into_owned())
    }

    /// A part that has seen no row.
    pub fn start(&self) -> Part {
        Part { identity: self.identity.clone(), stream: Stream::default() }
    }

    /// A part as it was [saved](Part::save), by this release or an earlier one.
    pub fn resume(&self, bytes: &[u8]) -> Result<Part, Error> {
        Part::resume(&self.identity, bytes).map_err(|reason| {
            let help = "restore the job that saved it, or start without that checkpoint or savepoint";
            Fault::new(format!("the saved state cannot be used: {reason}")).help(help).into()
        })
    }

    /// Pollutes a part's next row, and gives what leaves. If the row has to wait, `wrap` is asked for all of it.
    /// After an error, the part is of no use.
    pub fn push<E: From<Error>>(
        &mut self,
        part: &mut Part,
        cells: Vec<(usize, Value)>,
        mut wrap: impl FnMut() -> Result<Vec<u8>, E>,
    ) -> Result<Emitted<Payload>, E> {
        let mut chunk: Box<dyn Chunk> = Box::new(self.singles.read(cells).map_err(Error::from)?);
        let (position, mut misfit, mut unwrapped) = (part.stream.rows_in + 1, None, None);
        let pushed = self.polluter.push(&mut part.stream, &mut chunk, &mut |chunk, _, diff, waits| {
            let changes = self.singles.changes(chunk.expect(), diff).map_err(|fault| misfit = Some(fault));
            let packed = waits.then(&mut wrap).transpose().map_err(|cause| unwrapped = Some(cause));
            Payload { packed: packed.unwrap_or_default(), changes: changes.unwrap_or_default() }
        });
        let plan = &self.polluter.machine.plan;
        let left = pushed.map_err(|error| match error {
            RowError::Bad(BadRow { column: Some(column), .. }) => bad_cell(plan, &*chunk, column),
            RowError::Stop(stop) => Fault::new(stop.problem).help(stop.help),
            other => other.into_fault(&*chunk, plan),
        });
        let left = misfit.map_or(left, Err).map_err(|fault| Error::from(placed(fault, plan, &*chunk, position)))?;
        unwrapped.map_or(Ok(left), Err)
    }

    /// Ends a part's input, and gives all that still waits. Its history and episodes stay, in case more comes after all.
    pub fn finish(&mut self, part: &mut Part) -> Emitted<Payload> {
        self.polluter.finish(&mut part.stream)
    }
}

fn parts(program: &Program, division: &Division) -> Result<Parts, Fault> {
    let Division::Whole(obstacles) = division else {
        return Ok(if program.key.is_empty() { Parts::Tuples } else { Parts::Keys });
    };
    let reasons: String = obstacles.iter().map(|obstacle| format!("\n  - {obstacle}")).collect();
    Err(Fault::new(format!("the scenario cannot be divided among tasks:{reasons}"))
        .help("change the scenario, or pass `divide=False` to run it as one task"))
}

fn used(plan: &Plan) -> Vec<usize> {
    let read = plan.inputs.iter().filter(|input| input.form != Form::Unused).map(|input| input.column);
    let mut used: Vec<_> = read.chain(plan.edited()).chain(plan.id).chain(plan.key.iter().copied()).collect();
    used.sort_unstable();
    used.dedup();
    used
}

fn text_of(row: &dyn Chunk, column: usize) -> String {
    let mut text = Vec::new();
    row.cell(0, column, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn bad_cell(plan: &Plan, row: &dyn Chunk, index: usize) -> Fault {
    let (column, text) = (&plan.columns[index], text_of(row, index));
    let fault = if row.is_null(0, index, column, text.as_bytes()) {
        Fault::new(format!("the id {} is null", quote(&column.name)))
    } else {
        Fault::new(format!("{} does not fit the {} column {}", quote(&text), column.ty, quote(&column.name)))
    };
    fault.help("mend or filter such rows upstream, or change the `schema`")
}

/// A row on a cluster has no number, so it is named by what identifies it.
fn placed(fault: Fault, plan: &Plan, row: &dyn Chunk, position: i64) -> Fault {
    let cell = |&column: &usize| format!("{} {}", plan.columns[column].name, quote(&text_of(row, column)));
    let place = match plan.id {
        Some(id) => format!("the row with {}", plan.key.iter().chain([&id]).map(cell).collect::<Vec<_>>().join(", ")),
        None => format!("row {position}"),
    };
    Fault { message: format!("{place}: {}", fault.message), ..fault }
}
