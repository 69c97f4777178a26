//! What the user's model is to learn, and from which columns.

use hashbrown::{HashMap, HashSet};

use super::Request;
use super::sample::Sample;
use crate::compiler::check::column_of_flag;
use crate::compiler::program::recipe::{Goal, Task};
use crate::data::table::Type;
use crate::data::text::quote;
use crate::error::Fault;
use crate::jobs::experiment::Target;

/// A target with no more different whole numbers than this is taken for a label.
const MOST_CODES: usize = 10;

pub struct Subject {
    pub task: Task,
    pub target: String,
    /// The columns that only count the rows. They are no features, and are left as they are.
    pub counters: Vec<String>,
    pub has_two_labels: bool,
}

impl Subject {
    pub fn find(sample: &Sample, request: &Request<'_>) -> Result<Self, Fault> {
        let columns = &sample.program.columns;
        let target = column_of_flag("--target", request.target, columns)?;
        let (name, ty) = (columns[target].name.clone(), columns[target].ty);
        let goal = request.goal.unwrap_or_else(|| likely_goal(sample, target));
        let declared = sample.declared();
        if declared.contains(&target) || ty == Type::Time {
            let fault = Fault::new(format!("the target {} is a time, or part of the time, key or id", quote(&name)));
            return Err(fault.help("choose another, or declare those yourself, as in -e 'key sensor'"));
        }
        if goal == Goal::Predict && !ty.is_number() {
            let fault = Fault::new(format!("only a number can be predicted, and {} is {ty}", quote(&name)));
            return Err(fault.help("use --task classify").in_usage());
        }

        let is_usable = |&at: &usize| {
            let column = &columns[at];
            let is_readable = sample.is_visible(at) && column.ty != Type::Time && column.doubt.is_none();
            let has_value = || sample.rows.iter().any(|row| !column.ty.is_null(row.word(at)));
            is_readable && at != target && !declared.contains(&at) && has_value()
        };
        let (counters, features): (Vec<_>, Vec<_>) =
            (0..columns.len()).filter(is_usable).partition(|&at| counts_rows(sample, at));
        if features.is_empty() {
            return Err(Fault::new(format!("there is no column to learn {} from", quote(&name)))
                .help("times, the key, the id, row numbers and empty columns do not count"));
        }
        let task = Task { goal, target, features, model: request.model, forecast: None };
        let has_two_labels = Target::new(columns, &task, &sample.rows)?.positive.is_some();
        let counters = counters.into_iter().map(|at| columns[at].name.clone()).collect();
        Ok(Self { task, target: name, counters, has_two_labels })
    }

    pub fn metric(&self) -> &'static str {
        match self.task.goal {
            Goal::Predict => "R²",
            Goal::Classify if self.has_two_labels => "F1",
            Goal::Classify => "macro F1",
        }
    }
}

fn numbers(sample: &Sample, column: usize) -> impl Iterator<Item = (u32, f64)> {
    let ty = sample.program.columns[column].ty;
    let rows = sample.rows.iter().filter(move |_| ty.is_number());
    rows.map(move |row| (row.key, row.number(column, ty))).filter(|(_, number)| !number.is_nan())
}

fn likely_goal(sample: &Sample, target: usize) -> Goal {
    let mut codes = HashSet::new();
    let is_label = numbers(sample, target).all(|(_, number)| {
        codes.insert(number as i64);
        number.fract() == 0.0 && codes.len() <= MOST_CODES
    });
    if is_label { Goal::Classify } else { Goal::Predict }
}

/// Whether it mostly rises by one, over all rows or within each key. Dirt may break the count now and then.
fn counts_rows(sample: &Sample, column: usize) -> bool {
    let (mut last_of_key, mut last, mut seen, mut steps) = (HashMap::new(), f64::NAN, HashSet::new(), 0);
    let mut count = 0;
    for (key, number) in numbers(sample, column) {
        let before = [std::mem::replace(&mut last, number), last_of_key.insert(key, number).unwrap_or(f64::NAN)];
        // An hour of the day rises by one too, but comes round again.
        steps += usize::from(seen.insert((key, number.to_bits())) && before.contains(&(number - 1.0)));
        count += 1;
    }
    count >= 20 && 2 * steps > count
}
