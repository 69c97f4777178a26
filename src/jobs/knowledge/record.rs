//! The layout of a knowledge file: JSON Lines, with one record for each experiment and level.
//!
//! Users keep these files, so every later release must read them. A field may be added if it has a default. Any other
//! change needs a new [`VERSION`], and [`read`] must go on reading the old ones.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Situation;
use crate::compiler::program::recipe::{Goal, Preparation, StepKind, Window};
use crate::data::text::quote;
use crate::error::Fault;

/// In version 1, steps saw the test rows and the target, and R² was measured against the mean of all windows.
pub const VERSION: u64 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u64,
    /// The name of the input, without its folder.
    pub data: String,
    pub experiment: String,
    /// Such as `$rate = 10%`; empty if nothing was varied.
    pub level: String,
    pub goal: Goal,
    /// As a scenario writes it.
    pub model: String,
    /// The size and the slide; none for one table.
    pub window: Option<[usize; 2]>,
    pub windows: usize,
    pub seeds: usize,
    /// Whether the steps saw later rows and the target.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lookahead: bool,
    /// Of the polluted data.
    pub situation: Situation,
    /// The scores on the clean data, and on the polluted data as it is.
    pub clean: f64,
    pub no_action: f64,
    /// The score without any feature, which is 0 for R². Version 1 lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub naive: Option<f64>,
    pub outcomes: Vec<Outcome>,
}

/// What one preparation achieved, as means over the seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub steps: Vec<Action>,
    /// On the test rows that it kept, which are this share of them.
    pub score: f64,
    pub predicted: f64,
    /// On all test rows.
    pub full_score: f64,
    /// The sample standard deviation, over the seeds, of `full_score` less that of no action under the same seed.
    /// It takes two seeds, and version 1 lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gain_std: Option<f64>,
}

/// A step without its columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Action {
    Detect {
        detect: String,
        repair: Option<String>,
    },
    Fill {
        fill: String,
    },
    /// One that holds only for the data that it was written for, by its keyword.
    Other(String),
}

impl Action {
    /// A window of the preparation's own comes first, unless it is that of the experiment.
    pub fn all_of(preparation: &Preparation, window: Window) -> Vec<Self> {
        let own_window = preparation.window.filter(|&own| own != window).map(|_| Self::Other("window".to_owned()));
        let steps = preparation.steps.iter().map(|step| match &step.kind {
            StepKind::Detect { detector, repair, .. } => Self::Detect {
                detect: detector.to_string(),
                repair: repair.as_ref().map(|repair| repair.name().to_owned()),
            },
            StepKind::Fill { repair, .. } => Self::Fill { fill: repair.name().to_owned() },
            StepKind::Dedupe { .. } => Self::Other("dedupe".to_owned()),
            StepKind::Reorder { .. } => Self::Other("reorder".to_owned()),
            StepKind::Upsample(_) => Self::Other("upsample".to_owned()),
            StepKind::Require(_) => Self::Other("require".to_owned()),
        });
        own_window.into_iter().chain(steps).collect()
    }

    /// Whether it means the same on any data. The value of a `set` does not.
    pub fn is_portable(&self) -> bool {
        match self {
            Self::Detect { repair, .. } => repair.as_ref().is_some_and(|repair| repair != "set"),
            Self::Fill { fill } => fill != "set",
            Self::Other(_) => false,
        }
    }

    /// Its source, for some columns.
    pub fn on(&self, columns: &str) -> String {
        self.source(&format!(" on {columns}"))
    }

    fn source(&self, targets: &str) -> String {
        match self {
            Self::Detect { detect, repair: None } => format!("detect {detect}{targets}"),
            Self::Detect { detect, repair: Some(repair) } => format!("detect {detect}{targets} repair {repair}"),
            Self::Fill { fill } => format!("fill {fill}{targets}"),
            Self::Other(word) => word.clone(),
        }
    }

    fn words(&self) -> Vec<&str> {
        match self {
            Self::Detect { detect, repair } => [detect].into_iter().chain(repair).map(String::as_str).collect(),
            Self::Fill { fill: word } | Self::Other(word) => vec![word],
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source(""))
    }
}

impl Record {
    /// `forest` or `knn`, whatever its settings.
    pub fn model_name(&self) -> &str {
        self.model.split('(').next().unwrap_or_default()
    }

    /// Whether its scores mean what those of an experiment with default settings do. Only such records may be ranked
    /// together.
    pub fn is_comparable(&self) -> bool {
        self.version == VERSION && !self.lookahead
    }

    /// What an outcome wins over no action, in points: hundredths of the score. A share of the clean score would grow
    /// without bound where the model learns little. It goes by all test rows, so dropping the hard ones earns nothing.
    pub fn gain(&self, outcome: &Outcome) -> f64 {
        100.0 * (outcome.full_score - self.no_action)
    }

    /// The standard deviation of that gain between seeds, in points; none if it was not measured.
    pub fn noise(&self, outcome: &Outcome) -> Option<f64> {
        outcome.gain_std.map(|std| 100.0 * std)
    }

    fn flaw(&self) -> Option<String> {
        let Situation { completeness, accuracy, spikes, continuity } = self.situation;
        let mut shares = [completeness, accuracy, spikes, continuity]
            .into_iter()
            .chain(self.outcomes.iter().map(|outcome| outcome.predicted));
        let mut spreads = self.outcomes.iter().filter_map(|outcome| outcome.gain_std);
        // These go into a scenario, where they must not be more than a name with arguments.
        let is_call = |word: &&str| {
            let (name, rest) = word.split_once('(').unwrap_or((word, ")"));
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.,:%+- ".contains(c);
            !name.is_empty()
                && name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
                && rest.strip_suffix(')').is_some_and(|arguments| arguments.chars().all(is_plain))
        };
        let mut words = self.outcomes.iter().flat_map(|outcome| &outcome.steps).flat_map(Action::words);
        match self.window {
            Some([size, slide]) if !(1..=size).contains(&slide) => Some("its slide does not fit its window".to_owned()),
            _ if shares.any(|share| !(0.0..=1.0).contains(&share)) => Some("a share is not from 0 to 1".to_owned()),
            _ if spreads.any(|std| std < 0.0) => Some("a standard deviation is below 0".to_owned()),
            _ => words.find(|word| !is_call(word)).map(|word| format!("{} is no step", quote(word))),
        }
    }
}

pub fn write(records: &[Record]) -> String {
    records.iter().map(|record| serde_json::to_string(record).expect("all keys are texts") + "\n").collect()
}

pub fn read(name: &str, text: &str) -> Result<Vec<Record>, Fault> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let record = |(line, number): (&str, usize)| {
        let refuse = |cause: String| {
            Fault::new(format!("{name}:{number}: this is no knowledge record: {cause}"))
                .help("`pol experiment` writes such records to knowledge.jsonl")
        };
        let json: serde_json::Value = serde_json::from_str(line).map_err(|_| refuse("it is not JSON".to_owned()))?;
        match json.get("version").and_then(serde_json::Value::as_u64) {
            Some(1..=VERSION) => {}
            Some(later) if later > VERSION => {
                let message =
                    format!("{name}:{number}: this record has version {later}, and this pol reads up to {VERSION}");
                return Err(Fault::new(message).help("use a newer pol"));
            }
            _ => return Err(refuse("it has no `version`".to_owned())),
        }
        let record = Record::deserialize(json).map_err(|cause| refuse(cause.to_string().escape_debug().to_string()))?;
        record.flaw().map_or(Ok(record), |flaw| Err(refuse(flaw)))
    };
    lines.map(record).collect()
}
