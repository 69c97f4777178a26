//! Checked `prepare` and `experiment` blocks.

use super::{Constant, Expr};
use crate::data::table::Word;

/// A `prepare` block or, if it has lists, one of the combinations that it stands for.
#[derive(Clone, Debug)]
pub struct Preparation {
    /// The block's name, and then a `/` before each choice from a list, as in `grid/lof/drop`.
    pub name: String,
    pub block: String,
    pub window: Option<Window>,
    /// In place of a `window` of rows.
    pub time_window: Option<TimeWindow>,
    pub steps: Vec<Step>,
}

/// In rows. The slide is at least one, and at most the size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub size: usize,
    pub slide: usize,
}

impl Window {
    pub const DEFAULT: Self = Self { size: 1008, slide: 1008 };
    pub const ALL: Self = Self { size: usize::MAX, slide: usize::MAX };
    /// What is left to count of a [`TimeWindow`]: it never fills, and yet is not the whole input.
    pub const UNCOUNTED: Self = Self { size: usize::MAX - 1, slide: usize::MAX - 1 };
}

/// In microseconds of event time. The slide is at least one, and at most the size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeWindow {
    pub size: Word,
    pub slide: Word,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The `rule` of its records, which no other step of the preparation has.
    pub name: String,
    pub kind: StepKind,
    /// Whether it has no `on`, and takes only those of its columns whose values show them to be measurements.
    pub picks_columns: bool,
    /// That of its `mean` or `interpolate`, if it is given: 360 for degrees, and 0 for values that do not come round.
    pub period: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Dedupe { columns: Vec<usize> },
    Reorder { lateness: Word },
    Upsample(Upsample),
    Require(Expr),
    Detect { detector: Detector, columns: Vec<usize>, repair: Option<Repair> },
    Fill { repair: Repair, columns: Vec<usize> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Upsample {
    pub every: Word,
    /// The most rows that one gap gets.
    pub limit: usize,
    /// The column that is the event time.
    pub time: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detector {
    Zscore { threshold: f64 },
    Iqr { factor: f64 },
    Hampel { radius: usize, threshold: f64 },
    Lof { neighbors: usize, threshold: f64 },
    IsolationForest { trees: usize, sample: usize, contamination: Option<f64> },
    HalfSpaceTrees { trees: usize, height: usize, period: usize, threshold: Option<f64> },
    Flatline { rows: Option<usize> },
    Sentinel { value: Option<f64> },
    Jump { threshold: f64, rows: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Repair {
    Drop,
    Locf,
    Backfill,
    Mean,
    Interpolate,
    /// A value of the right type for each of the step's columns. It may be null.
    Set(Vec<Constant>),
}

impl Detector {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Zscore { .. } => "zscore",
            Self::Iqr { .. } => "iqr",
            Self::Hampel { .. } => "hampel",
            Self::Lof { .. } => "lof",
            Self::IsolationForest { .. } => "isolation_forest",
            Self::HalfSpaceTrees { .. } => "half_space_trees",
            Self::Flatline { .. } => "flatline",
            Self::Sentinel { .. } => "sentinel",
            Self::Jump { .. } => "jump",
        }
    }
}

impl Repair {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Drop => "drop",
            Self::Locf => "locf",
            Self::Backfill => "backfill",
            Self::Mean => "mean",
            Self::Interpolate => "interpolate",
            Self::Set(_) => "set",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Experiment {
    pub name: String,
    pub vary: Option<Vary>,
    pub repeat: usize,
    pub window: Window,
    pub task: Option<Task>,
    /// Indices into the program's preparations.
    pub compare: Vec<usize>,
    /// Whether the steps may see later rows and the target.
    pub lookahead: bool,
    /// The side of the split that is polluted, if the other stays clean.
    pub side: Option<Side>,
    /// The longest buffer of VUS, if it is not the usual one.
    pub buffer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Training,
    Test,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::Test => "test",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Vary {
    pub param: String,
    /// The source of each level, which `--set` would take, and its value.
    pub levels: Vec<(String, Expr)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub goal: Goal,
    pub target: usize,
    pub features: Vec<usize>,
    pub model: Model,
    /// With one, the features are those of earlier rows, and may include the target.
    pub forecast: Option<Forecast>,
}

/// In rows of the target's key. Both are at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forecast {
    pub horizon: usize,
    pub lags: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Predict,
    Classify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Forest { trees: usize },
    Knn { neighbors: usize },
}
