//! `--repeat` and `--vary`: the runs of a sweep, and their output paths.

use std::path::{Path, PathBuf};

use crate::compiler::check::Override;
use crate::data::text::listing;
use crate::error::Fault;
use crate::pipeline::Job;

const MOST_RUNS: u64 = 1_000_000;

pub struct Sweep {
    first_seed: u64,
    repeat: u64,
    varied: Vec<(String, Vec<String>)>,
    fixed: Vec<(String, String)>,
}

/// One run.
#[derive(Clone)]
pub struct Point {
    seed: u64,
    repeats: bool,
    varied: Vec<(String, String)>,
    fixed: Vec<(String, String)>,
}

/// Splits at the commas that stand outside quotes and brackets.
fn values(list: &str) -> Vec<String> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let separates = |character: char| {
        quoted ^= character == '"' && !escaped;
        escaped = quoted && !escaped && character == '\\';
        depth += i32::from(!quoted && "[(".contains(character)) - i32::from(!quoted && "])".contains(character));
        character == ',' && !quoted && depth == 0
    };
    list.split(separates).map(|value| value.trim().to_owned()).collect()
}

impl Sweep {
    pub fn new(
        first_seed: u64,
        repeat: Option<u64>,
        vary: &[(String, String)],
        set: &[(String, String)],
    ) -> Result<Self, Fault> {
        for (index, (name, _)) in vary.iter().enumerate() {
            if vary[..index].iter().chain(set).any(|(other, _)| other == name) {
                return Err(Fault::new(format!("`{name}` is varied, and given again"))
                    .help("list all of its values in one --vary")
                    .in_usage());
            }
        }
        let varied = vary.iter().map(|(name, list)| (name.clone(), values(list))).collect();
        Ok(Self { first_seed, repeat: repeat.unwrap_or(1), varied, fixed: set.to_vec() })
    }

    /// Every combination of the values, at the first seed.
    pub fn settings(&self) -> Vec<Point> {
        let first =
            Point { seed: self.first_seed, repeats: self.repeat > 1, varied: Vec::new(), fixed: self.fixed.clone() };
        self.varied.iter().fold(vec![first], |points, (name, values)| {
            let with = |point: &Point, value: &String| Point {
                varied: [point.varied.clone(), vec![(name.clone(), value.clone())]].concat(),
                ..point.clone()
            };
            points.iter().flat_map(|point| values.iter().map(|value| with(point, value))).collect()
        })
    }

    pub fn points(&self) -> Result<Vec<Point>, Fault> {
        if self.varied.iter().fold(self.repeat, |runs, (_, values)| runs.saturating_mul(values.len() as u64))
            > MOST_RUNS
        {
            return Err(Fault::new("the sweep has more runs than the limit of 1,000,000").in_usage());
        }
        let seeds = |point: Point| {
            (0..self.repeat).map(move |step| Point { seed: point.seed.wrapping_add(step), ..point.clone() })
        };
        Ok(self.settings().into_iter().flat_map(seeds).collect())
    }
}

impl Point {
    pub fn applied_to(&self, job: &Job) -> Job {
        let varied = self.varied.iter().cloned().map(|(name, value)| Override::Typed { name, value });
        Job { seed: Some(self.seed), overrides: job.overrides.iter().cloned().chain(varied).collect(), ..job.clone() }
    }

    /// Fills in `{seed}` and `{name}`. A value stays within its own part of the path, whatever it holds.
    pub fn fill(&self, path: &Path) -> PathBuf {
        let Some(mut rest) = path.to_str() else { return path.to_owned() };
        let (seed, mut filled) = ([("seed".to_owned(), self.seed.to_string())], String::new());
        while let Some((before, after)) = rest.split_once('{') {
            filled += before;
            let named = |(name, value): &(String, String)| {
                Some((value.trim_matches('"').to_owned(), after.strip_prefix(name.as_str())?.strip_prefix('}')?))
            };
            let mut known = self.varied.iter().chain(&seed).chain(self.fixed.iter().rev());
            let (value, after) = known.find_map(named).unwrap_or(("{".to_owned(), after));
            let only_dots = value.chars().all(|character| character == '.');
            filled +=
                &value.replace(|character: char| "/\\".contains(character) || character.is_control() || only_dots, "_");
            rest = after;
        }
        PathBuf::from(filled + rest)
    }

    pub fn placeholders(&self) -> String {
        let names = self.varied.iter().map(|(name, _)| name.as_str()).chain(self.repeats.then_some("seed"));
        listing(names.map(|name| format!("{{{name}}}")), "and")
    }

    /// What goes before the closing table.
    pub fn label(&self) -> String {
        self.varied.iter().map(|(name, value)| format!("{name}={value}: ")).collect()
    }
}
