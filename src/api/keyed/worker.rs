//! A scenario, compiled for the rows of a cluster.

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::bundle::Bundle;
use super::keys::Keys;
use super::outlet::Outlet;
use super::part::{Part, unusable};
use super::push::{Buffers, Push};
use crate::api::{Error, Options};
use crate::compiler::plan::{Division, Effect, Form, Need, Plan};
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::scenario::{Parsed, on_deep_stack};
use crate::engine::{Executor, Identity, Machine, restore, save};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::io::format::arrow::{Field, Typed};
use crate::pipeline::{Compiled, OnBadRow, Request, compile};

/// What is asked of a worker.
pub struct Task {
    pub scenario: Bundle,
    pub options: Options,
    pub mode: Mode,
    pub on_bad_row: OnBadRow,
    /// Whether the outlet needs the id of each tuple.
    pub ids: bool,
    /// Whether it takes records.
    pub logs: bool,
}

pub enum Mode {
    /// A scenario that cannot be divided is refused, with this help.
    Divided(String),
    /// One task of a cluster takes all rows.
    Undivided,
    /// There is no cluster, so the order of all rows can be trusted.
    Local,
}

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
    /// Whether several tuples may be made of one row.
    pub multiplies: bool,
    /// The columns that [`Worker::push`] needs, and those that [`Worker::key`] does.
    pub used: Vec<usize>,
    pub key_columns: Vec<usize>,
    pub warnings: Vec<String>,
    pub(super) identity: Identity,
    pub(super) machine: Machine,
    pub(super) typed: Typed,
    pub(super) keys: Keys,
    task: Task,
    buffers: Buffers,
}

impl Worker {
    /// The rules are interpreted until [`Worker::compile`].
    pub fn new(task: Task, fields: Vec<Field>) -> Result<Self, Error> {
        on_deep_stack(|| Self::of(&task.scenario.parse(), task, Typed::of_fields(fields), false))
    }

    /// It needs a deep stack. `is_sorted` promises that each key's rows come in order, whatever the scenario.
    pub(super) fn of(scenario: &Parsed, task: Task, typed: Typed, is_sorted: bool) -> Result<Self, Error> {
        let columns = typed.columns(&scenario.declarations);
        let compiled = |is_unordered| {
            let mut request = Request { executor: Executor::Interp, ..task.options.request(scenario, &columns, false) };
            request.options.is_unordered = is_unordered;
            compile(request, &(), &|_, _| unreachable!("it has no input"))
        };
        let Compiled { program, findings, options, machine } = match compiled(!matches!(task.mode, Mode::Local))? {
            // The order of a key's rows tells apart the two times of an hour that comes twice.
            Compiled { program, .. } if is_sorted && !program.key.is_empty() => compiled(false)?,
            unordered => unordered,
        };
        let division = Division::of(&program, &planner::needs(&program));
        let parts = if let Mode::Divided(help) = &task.mode { parts(&program, &division, help)? } else { Parts::Whole };

        let plan = &machine.plan;
        let identity = Identity::new(&scenario.modules, &program, &options, plan)
            .with("the argument `divide`", if parts == Parts::Whole { "False" } else { "" }.to_owned());
        let key_columns = if parts == Parts::Keys { program.key.clone() } else { Vec::new() };
        Ok(Self {
            parts,
            is_ordered: division != Division::ByTuple,
            holds: plan.sorts || plan.needs.has(Need::Holding),
            multiplies: plan.has(|effect| matches!(effect, Effect::Duplicate | Effect::Enter)),
            used: used(plan),
            keys: Keys::new(plan, &key_columns),
            key_columns,
            warnings: findings.each_rendered(),
            identity,
            typed: typed.changed_by(plan),
            machine,
            task,
            buffers: Buffers::default(),
        })
    }

    /// Makes machine code of the rules, which is of no use to a task that only needs [`Worker::key`].
    pub fn compile(&mut self) {
        let plan = std::mem::take(&mut self.machine.plan);
        self.machine = on_deep_stack(|| Machine::new(plan, Executor::Jit));
    }

    pub fn data_type(&self, column: usize) -> &DataType {
        self.typed.data_type(column)
    }

    /// The columns that become text in the output, and with `false` those that become floats.
    pub fn retyped(&self) -> Vec<(usize, bool)> {
        self.typed.retyped().map(|(index, data_type)| (index, data_type.is_string())).collect()
    }

    pub fn streams(&self) -> &[String] {
        &self.machine.plan.lanes
    }

    /// The `stream`, `rule`, `error` and `column` of each kind of record.
    pub fn labels(&self) -> Vec<[&str; 4]> {
        let plan = &self.machine.plan;
        plan.actions.iter().map(|action| plan.labels(action).unwrap_or_default()).collect()
    }

    /// The name of the part of one row. Unequal keys that share a name merely share a part, which keeps their histories
    /// apart.
    pub fn key(&mut self, fields: Vec<Option<ArrayRef>>) -> String {
        self.keys.read(&mut self.typed.read(fields, 1));
        self.keys.name(0)
    }

    /// What must be saved once, beside all parts.
    pub fn identity(&self) -> Vec<u8> {
        save(&self.identity, &())
    }

    /// Fails unless this worker can go on with the parts of one that had this identity.
    pub fn accept(&self, identity: &[u8]) -> Result<(), Error> {
        let (saved, ()) = restore(identity).map_err(unusable)?;
        self.identity.objection(&saved).map_or(Ok(()), |reason| Err(unusable(reason)))
    }

    /// Pollutes a batch in which row `n` belongs to `parts[owners[n]]`, and counts its bad rows. Where each tuple is a
    /// part, one serves for all. After an error, the parts are of no use.
    pub fn push(
        &mut self,
        fields: Vec<Option<ArrayRef>>,
        (parts, owners): (&mut [Part], &[u32]),
        outlet: &mut impl Outlet,
    ) -> Result<usize, Error> {
        self.push_chunk(&mut self.typed.read(fields, owners.len()), (parts, owners), outlet)
    }

    pub(super) fn push_chunk(
        &mut self,
        chunk: &mut dyn Chunk,
        (parts, owners): (&mut [Part], &[u32]),
        outlet: &mut impl Outlet,
    ) -> Result<usize, Error> {
        let (push, buffers) = self.start();
        Ok(push.batch(chunk, (parts, owners), buffers, outlet)?)
    }

    /// Ends a part's input, and lets all leave that still waits. Its history and episodes stay, in case more comes.
    pub fn finish(&mut self, part: &mut Part, outlet: &mut impl Outlet) {
        self.start().0.finish(part, outlet);
    }

    fn start(&mut self) -> (Push<'_>, &mut Buffers) {
        let Task { on_bad_row, ids, logs, .. } = self.task;
        let (machine, typed, counts_by_tuple) = (&self.machine, &self.typed, self.parts == Parts::Tuples);
        (Push { machine, typed, on_bad_row, ids, logs, counts_by_tuple }, &mut self.buffers)
    }
}

fn parts(program: &Program, division: &Division, help: &str) -> Result<Parts, Fault> {
    let Division::Whole(obstacles) = division else {
        return Ok(if program.key.is_empty() { Parts::Tuples } else { Parts::Keys });
    };
    let reasons: String = obstacles.iter().map(|obstacle| format!("\n  - {obstacle}")).collect();
    Err(Fault::new(format!("the scenario cannot be divided among tasks:{reasons}")).help(help))
}

fn used(plan: &Plan) -> Vec<usize> {
    let read = plan.inputs.iter().filter(|input| input.form != Form::Unused).map(|input| input.column);
    let mut used: Vec<_> = read.chain(plan.edited()).chain(plan.id).chain(plan.key.iter().copied()).collect();
    used.sort_unstable();
    used.dedup();
    used
}
