//! What the steps did, as JSON and as the closing table.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use serde::Serialize;
use serde_json::{Map, Value};

use super::picks::{self, Pick, RoleCounts};
use super::{EventPlan, Setup};
use crate::compiler::plan::Plan;
use crate::compiler::program::recipe::{Detector, Step, StepKind};
use crate::data::text::{aligned, counted, printable, quote};
use crate::engine::repair::{Operation, Purpose, Row, RowStatus};
use crate::jobs::pollute::param;

#[derive(Default)]
pub struct StepCounts {
    pub rows_in: u64,
    pub rows_out: u64,
    pub bad_rows: u64,
    /// The count of log records for each step.
    pub records: Vec<u64>,
    steps: Vec<Counts>,
    roles: Vec<RoleCounts>,
    misfits: BTreeMap<usize, Misfits>,
}

/// A place, what is wrong there, and the way out.
type Example = (String, (String, String));

struct Misfits {
    count: u64,
    first: Example,
}

#[derive(Clone, Default, Serialize)]
struct Counts {
    name: String,
    flagged: u64,
    changed: u64,
    dropped: u64,
    moved: u64,
    /// Only an `upsample` has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    added: Option<u64>,
    late: u64,
    unmended: u64,
    /// Those of a step without `on`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    columns: Vec<Pick>,
}

#[derive(Serialize)]
pub struct Summary {
    version: &'static str,
    seed: u64,
    params: Map<String, Value>,
    preparation: String,
    rows_in: u64,
    rows_out: u64,
    bad_rows: u64,
    /// For each column that had any, the count of cells that did not fit its type.
    misfits: Map<String, Value>,
    steps: Vec<Counts>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl StepCounts {
    pub fn new(plan: &Plan) -> Self {
        let count = plan.rules.len();
        Self { steps: vec![Counts::default(); count], roles: vec![RoleCounts::default(); count], ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, row: &Row, is_written: bool) {
        self.rows_out += u64::from(is_written);
        self.bad_rows += u64::from(row.status == RowStatus::Malformed);
        for note in &row.notes {
            let counts = &mut self.steps[note.step];
            match note.operation {
                Operation::Flagged(_) => counts.flagged += 1,
                Operation::Sorted { role, columns } => self.roles[note.step].add(role, columns),
                Operation::Late => counts.late += 1,
                Operation::Unmended => counts.unmended += u64::from(is_written),
                // These are counted as they are logged.
                Operation::Changed { .. } | Operation::Dropped | Operation::Moved | Operation::Added => {}
                Operation::Scored(_) | Operation::Unjudged | Operation::TooManyAdded | Operation::StepTooFine => {}
            }
        }
    }

    pub fn add_misfit(&mut self, column: usize, example: impl FnOnce() -> Example) {
        self.misfits.entry(column).or_insert_with(|| Misfits { count: 0, first: example() }).count += 1;
    }
}

impl Misfits {
    fn warning(&self, column: &str) -> String {
        let (place, (problem, way_out)) = &self.first;
        let extent = match self.count {
            1 => "so it was read as null".to_owned(),
            count => {
                format!("the first of {} such cells in {} that were read as null", HumanCount(count), quote(column))
            }
        };
        format!("{place}: {problem}, {extent}\n help: {way_out}")
    }
}

impl Counts {
    /// A warning if the step calls most rows outliers, which a threshold that does not suit the data leads to.
    fn flagging_warning(&self, step: &Step, rows: u64) -> Option<String> {
        let StepKind::Detect { detector, .. } = &step.kind else { return None };
        let has_threshold = matches!(detector, Detector::Lof { .. } | Detector::HalfSpaceTrees { .. });
        let (name, counts) = (quote(&self.name), format!("{} of {}", HumanCount(self.flagged), HumanCount(rows)));
        (has_threshold && 2 * self.flagged > rows).then(|| {
            format!("{name} flagged {counts} rows\n help: raise its `threshold`; `pol clean --scores` shows how far")
        })
    }

    fn lateness_warning(&self) -> Option<String> {
        self.added.filter(|&added| added > 0 && self.late > 0).map(|_| {
            let (name, late) = (quote(&self.name), counted(self.late as usize, "row"));
            let help = "put `reorder` before it, or declare the `key` if there are several series";
            format!("{name} met {late} out of order, and may have added rows for the same times\n help: {help}")
        })
    }
}

impl Summary {
    pub fn new(setup: &Setup, event_plan: &EventPlan, stats: StepCounts) -> Self {
        let (program, rules) = (&setup.program, &event_plan.plan.rules);
        let (mut steps, mut flagging) = (stats.steps, Vec::new());
        steps.truncate(setup.preparation.steps.len());
        for (at, (counts, step)) in steps.iter_mut().zip(&setup.preparation.steps).enumerate() {
            let purpose = if matches!(step.kind, StepKind::Fill { .. }) { Purpose::Fill } else { Purpose::Detect };
            counts.name.clone_from(&rules[at].name);
            counts.columns = stats.roles[at].picks(purpose, &program.columns);
            match rules[at].error {
                "drop" => counts.dropped = stats.records[at],
                "add" => counts.added = Some(stats.records[at]),
                "move" => counts.moved = stats.records[at],
                _ => counts.changed = stats.records[at],
            }
            flagging.extend(counts.flagging_warning(step, stats.rows_in).or_else(|| counts.lateness_warning()));
        }
        let misfits = || stats.misfits.iter().map(|(&column, misfits)| (&program.columns[column].name, misfits));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            seed: setup.seed,
            params: program.params.iter().map(|(name, value)| (name.clone(), param(value, &program.zone))).collect(),
            preparation: setup.preparation.name.clone(),
            rows_in: stats.rows_in,
            rows_out: stats.rows_out,
            bad_rows: stats.bad_rows,
            misfits: misfits().map(|(name, misfits)| (name.clone(), misfits.count.into())).collect(),
            warnings: misfits().map(|(name, misfits)| misfits.warning(name)).chain(flagging).collect(),
            steps,
        }
    }

    /// For each step, the count of what it flagged, and that of its records in the log.
    pub fn flags_and_records(&self) -> impl Iterator<Item = (u64, u64)> {
        self.steps.iter().map(|step| (step.flagged, step.changed + step.dropped + step.moved + step.added.unwrap_or(0)))
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are texts") + "\n"
    }

    pub fn table(&self) -> String {
        let bad = if self.bad_rows > 0 { format!(", {} bad", HumanCount(self.bad_rows)) } else { String::new() };
        let mut table =
            format!("{} in, {} out{bad}\n", counted(self.rows_in as usize, "row"), HumanCount(self.rows_out));
        let heading = ["step", "flagged", "changed", "dropped", "moved", "late", "unmended"].map(String::from);
        let line = |Counts { name, flagged, changed, dropped, moved, late, unmended, .. }: &Counts| {
            let counts = [flagged, changed, dropped, moved, late, unmended].map(|&count| HumanCount(count).to_string());
            [printable(name)].into_iter().chain(counts).collect::<Vec<_>>()
        };
        if !self.steps.is_empty() {
            table += &aligned([heading.to_vec()].into_iter().chain(self.steps.iter().map(line)), "  ", 2, 1..7);
        }
        let adding = self.steps.iter().filter_map(|step| Some((printable(&step.name), step.added?)));
        table.extend(adding.map(|(name, added)| format!("{name} added {}\n", counted(added as usize, "row"))));
        let picking = self.steps.iter().filter(|step| !step.columns.is_empty());
        table.extend(picking.map(|step| picks::lines(&printable(&step.name), &step.columns)));
        table
    }
}
