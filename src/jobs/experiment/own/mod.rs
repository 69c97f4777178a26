//! The caller's own model, detectors and imputers.
//!
//! Methods that take record batches come in. Preparations and predictions go out, under the same rules as ours: what a
//! method is shown is decided here, so no way of writing one can leak.

mod model;
mod steps;

use std::sync::OnceLock;

use arrow_array::RecordBatch;

pub use model::OwnProblem;
pub use steps::OwnSteps;

use crate::compiler::check::methods::{Makes, Method, Sort};
use crate::compiler::program::Program;
use crate::compiler::program::recipe::Repair;
use crate::data::text::{choice_help, quote};
use crate::error::Fault;

/// Why a method failed, as a clause.
pub type Cause = String;

pub trait Estimator: Send + Sync {
    /// Learns afresh, and predicts each test row. Labels count from 0.
    fn predict(&self, problem: OwnProblem, seed: u32) -> Result<Vec<f64>, Cause>;
}

/// A detector or an imputer. It is called on one thread at a time.
pub trait Transformer: Send + Sync {
    /// Learns afresh from some rows, and answers for them.
    fn fit(&self, rows: Numbers, seed: u32) -> Result<Answer, Cause>;

    /// Answers for other rows, by what it learnt last.
    fn apply(&self, rows: Numbers) -> Result<Answer, Cause>;

    /// Whether it is certain that `apply` answers for each row without regard to the others.
    fn takes_rows_alone(&self) -> bool;
}

pub struct Numbers {
    pub columns: RecordBatch,
    /// The event times as a batch of one column, on the clock of the scenario's zone.
    pub times: Option<RecordBatch>,
}

/// Each part has a column for each one that was given or, from a detector, just one for the whole row.
#[derive(Default)]
pub struct Answer {
    /// An imputer's cells, or a detector's scores.
    pub values: Option<Vec<Vec<f64>>>,
    /// Of 0 and 1.
    pub flags: Option<Vec<Vec<f64>>>,
}

pub struct Named<T: ?Sized> {
    pub name: String,
    pub method: Box<T>,
}

#[derive(Default)]
pub struct Own {
    pub model: Option<Named<dyn Estimator>>,
    /// Whether the model gets its nulls and texts as they are.
    pub takes_raw_features: bool,
    pub detectors: Vec<Named<dyn Transformer>>,
    pub imputers: Vec<Named<dyn Transformer>>,
    /// What follows each detector in turn: one of our repairs, or an imputer.
    pub repairs: Vec<String>,
    /// Those of the detectors and imputers; none for all numbers.
    pub columns: Vec<String>,
    /// The level and the seed under which a method failed. The clean data has no level.
    pub failure: OnceLock<(Option<String>, u64)>,
}

pub struct OwnPreparation {
    pub name: String,
    /// An index into the detectors.
    pub detector: Option<usize>,
    pub mend: Option<Mend>,
}

#[derive(Clone)]
pub enum Mend {
    Ours(Repair),
    Imputer(usize),
}

impl Own {
    pub fn is_empty(&self) -> bool {
        self.model.is_none() && self.detectors.is_empty() && self.imputers.is_empty()
    }

    /// Those of one detector follow each other.
    pub fn preparations(&self) -> Result<Vec<OwnPreparation>, Fault> {
        if self.detectors.is_empty() && !self.repairs.is_empty() {
            let fault = Fault::new("`repairs` follow your own detectors, and there is none");
            return Err(fault.help("give ours their repairs in a `prepare` block").in_usage());
        }
        let mends = self.repairs.iter().map(|name| self.mend(name)).collect::<Result<Vec<_>, _>>()?;
        let mut all = Vec::new();
        for (index, Named { name, .. }) in self.detectors.iter().enumerate() {
            let with = |name, mend| OwnPreparation { name, detector: Some(index), mend };
            all.extend(mends.is_empty().then(|| with(name.clone(), None)));
            let repairs = self.repairs.iter().zip(&mends);
            all.extend(repairs.map(|(repair, mend)| with(format!("{name}/{repair}"), Some(mend.clone()))));
        }
        for (index, Named { name, .. }) in self.imputers.iter().enumerate() {
            all.push(OwnPreparation { name: name.clone(), detector: None, mend: Some(Mend::Imputer(index)) });
        }
        Ok(all)
    }

    fn mend(&self, name: &str) -> Result<Mend, Fault> {
        let plain = |method: &'static Method| match &method.makes {
            Makes::Repair(Repair::Set(_)) => None,
            Makes::Repair(repair) => Some((method.name, Mend::Ours(repair.clone()))),
            _ => None,
        };
        let imputers = self.imputers.iter().enumerate().map(|(at, imputer)| (imputer.name.as_str(), Mend::Imputer(at)));
        let ours = Sort::Repair.members().filter_map(plain).map(|(name, mend)| (name as &str, mend));
        let (names, mut mends): (Vec<_>, Vec<_>) = imputers.chain(ours).unzip();
        names.iter().position(|known| *known == name).map(|at| mends.swap_remove(at)).ok_or_else(|| {
            let fault = Fault::new(format!("`repairs` names {}, which is no repair and no imputer", quote(name)));
            fault.help(choice_help(name, &names)).in_usage()
        })
    }

    /// Those that the detectors and imputers get. `hidden` is the target, unless they may see it.
    pub fn columns_in(&self, program: &Program, hidden: Option<usize>) -> Result<Vec<usize>, Fault> {
        let (measures, mut columns) = (measures(program), Vec::new());
        let names: Vec<_> = measures.iter().map(|&column| program.columns[column].name.as_str()).collect();
        for name in &self.columns {
            let Some(at) = names.iter().position(|known| known == name) else {
                let message = format!("`columns` names {}, which is no column of numbers", quote(name));
                let message = format!("{message} apart from the time, the key and the id");
                return Err(Fault::new(message).help(choice_help(name, &names)).in_usage());
            };
            columns.extend((!columns.contains(&measures[at])).then_some(measures[at]));
        }
        let mut columns = if columns.is_empty() { measures } else { columns };
        columns.retain(|&column| Some(column) != hidden);
        if columns.is_empty() && !(self.detectors.is_empty() && self.imputers.is_empty()) {
            let fault = Fault::new("there is no column of numbers for your detectors and imputers").in_usage();
            return Err(fault.help("the time, the key and the id do not count, nor does a model's target"));
        }
        Ok(columns)
    }
}

/// The columns of numbers that do not identify a row.
pub fn measures(program: &Program) -> Vec<usize> {
    let timing = program.time.iter().flat_map(|time| time.columns());
    let identifying: Vec<_> = timing.chain(program.key.iter().copied()).chain(program.id).collect();
    let is_measure = |column: &usize| program.columns[*column].ty.is_number() && !identifying.contains(column);
    (0..program.columns.len()).filter(is_measure).collect()
}

/// Where in an experiment the methods run, which a failure is to tell.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub own: &'a Own,
    pub experiment: &'a str,
    /// The param, if one is varied, and its level; nothing on the clean data.
    pub level: Option<(Option<&'a str>, &'a str)>,
    pub seed: u64,
    /// The window's first and last row, from 1.
    pub rows: (usize, usize),
}

impl Occasion<'_> {
    fn failure(&self, noun: &str, name: &str, cause: &str) -> Fault {
        let Self { own, experiment, level, seed, rows: (first, last) } = *self;
        own.failure.get_or_init(|| (level.map(|(_, level)| level.to_owned()), seed));
        let level = match level {
            Some((Some(param), level)) => format!(" at ${param} = {level}"),
            Some((None, _)) => String::new(),
            None => " on the clean data".to_owned(),
        };
        let place = format!("in {}{level}, with seed {seed}, on rows {first} to {last}", quote(experiment));
        Fault::new(format!("the {noun} {} failed {place}: {cause}", quote(name)))
    }
}
