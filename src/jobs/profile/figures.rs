//! What a profile reports, in the layout of its JSON. A figure that has no meaning is `None`, and never NaN.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::data::time::{Format, Zone};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// Of this layout.
    pub version: u32,
    pub inputs: Vec<String>,
    /// The bad ones among them.
    pub rows: u64,
    pub bad_rows: u64,
    /// The first few bad rows.
    pub broken: Vec<Broken>,
    pub columns: Vec<ColumnFigures>,
    /// In the order of their rows.
    pub schema_changes: Vec<Change>,
    /// Of all windows together.
    pub quality: Option<Quality>,
}

impl Profile {
    pub fn empty(inputs: Vec<String>) -> Self {
        let (broken, columns, schema_changes) = Default::default();
        Self { version: 1, inputs, rows: 0, bad_rows: 0, broken, columns, schema_changes, quality: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Broken {
    pub place: String,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Retyped,
}

/// A change of the schema.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The first row that shows it.
    pub row: u64,
    pub place: Option<String>,
    pub column: String,
    pub change: ChangeKind,
    /// The old and the new name or type.
    pub from: Option<String>,
    pub to: Option<String>,
    /// How many rows away the other half of a renaming may be, as a key need not be in every row.
    #[serde(skip)]
    pub slack: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnFigures {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    /// The cells that are not null, the invalid ones among them.
    pub count: u64,
    pub nulls: u64,
    pub invalid: u64,
    pub distinct: u64,
    pub min: Value,
    pub max: Value,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    pub quantiles: Option<Map<String, Value>>,
    pub top: Vec<Top>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Top {
    pub value: Value,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    pub completeness: Option<f64>,
    pub accuracy: Option<f64>,
    pub consistency: Option<f64>,
    pub timeliness: Option<f64>,
    pub uniqueness: Option<f64>,
    pub orderliness: Option<f64>,
}

impl Quality {
    pub const NAMES: [&str; 6] = ["completeness", "accuracy", "consistency", "timeliness", "uniqueness", "orderliness"];

    /// In the order of [`Quality::NAMES`].
    pub fn shares(&self) -> [Option<f64>; 6] {
        [self.completeness, self.accuracy, self.consistency, self.timeliness, self.uniqueness, self.orderliness]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub index: u64,
    pub first_row: u64,
    pub last_row: u64,
    pub start: Option<String>,
    pub end: Option<String>,
    /// Whether the input ended, or its time began anew, inside it.
    pub partial: bool,
    pub volume: u64,
    pub bad_rows: u64,
    pub gaps: Option<u64>,
    pub missing_rows: Option<u64>,
    #[serde(flatten)]
    pub quality: Quality,
    pub columns: Vec<WindowColumn>,
    pub rules: Vec<RuleChecks>,
    /// Those mined in this window.
    pub dependencies: Vec<Mined>,
    /// Those from earlier windows that this one broke.
    pub violated: Vec<Violated>,
    pub keys: Vec<KeyFigures>,
    #[serde(skip)]
    pub coverage: Coverage,
    /// Whether an earlier run has closed it.
    #[serde(skip)]
    pub is_restored: bool,
}

impl Window {
    pub fn start_time(&self) -> Option<i64> {
        Format::iso().read(self.start.as_ref()?.as_bytes(), &Zone::default())
    }
}

/// Which ends of a window of time its rows do not reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    pub starts_late: bool,
    pub ends_early: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowColumn {
    pub name: String,
    pub completeness: Option<f64>,
    pub accuracy: Option<f64>,
    pub mean: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleChecks {
    pub rule: String,
    pub checks: u64,
    pub violations: u64,
}

/// Both sides map columns to values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    #[serde(rename = "if")]
    pub given: Map<String, Value>,
    pub then: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mined {
    #[serde(flatten)]
    pub dependency: Dependency,
    pub support: f64,
    pub confidence: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violated {
    #[serde(flatten)]
    pub dependency: Dependency,
    pub checks: u64,
    pub violations: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyFigures {
    pub key: String,
    pub volume: u64,
    pub gaps: Option<u64>,
    pub missing_rows: Option<u64>,
    #[serde(flatten)]
    pub quality: Quality,
    /// In completeness and in accuracy.
    #[serde(skip)]
    pub worst_columns: [WorstColumn; 2],
}

/// The column in which the most checks failed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorstColumn {
    pub index: usize,
    failed: u64,
    /// How many columns failed any check.
    pub among: usize,
}

impl WorstColumn {
    #[inline]
    pub fn note(&mut self, index: usize, failed: u64) {
        self.among += usize::from(failed > 0);
        if failed > self.failed {
            (self.index, self.failed) = (index, failed);
        }
    }
}
