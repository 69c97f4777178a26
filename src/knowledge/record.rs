//! The layout of a knowledge file: JSON Lines, with one record for each experiment and level.
//!
//! Users keep these files, so every later release must read them. A field may be added if it has a default. Any other
//! change needs a new [`VERSION`], and [`read`] must go on reading the old ones.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Situation;
use crate::check::recipe::{Goal, Preparation, StepKind, Window};
use crate::fault::Fault;

pub const VERSION: u64 = 1;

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
    /// Of the polluted data.
    pub situation: Situation,
    /// The scores on the clean data, and on the polluted data as it is.
    pub clean: f64,
    pub no_action: f64,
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

    /// What an outcome wins back over no action, in percent of the clean score. It goes by all test rows, so that
    /// dropping the hard ones earns nothing.
    pub fn gain(&self, outcome: &Outcome) -> f64 {
        // Against a model that has learned next to nothing, any change would be a huge share.
        100.0 * (outcome.full_score - self.no_action) / self.clean.abs().max(0.1)
    }

    fn flaw(&self) -> Option<String> {
        let Situation { completeness, accuracy, spikes, continuity } = self.situation;
        let mut shares = [completeness, accuracy, spikes, continuity]
            .into_iter()
            .chain(self.outcomes.iter().map(|outcome| outcome.predicted));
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
            _ => words.find(|word| !is_call(word)).map(|word| format!("{} is no step", crate::fault::quote(word))),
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
            Some(VERSION) => {}
            Some(later) if later > VERSION => {
                let message = format!("{name}:{number}: this record has version {later}, and this pol reads {VERSION}");
                return Err(Fault::new(message).help("use a newer pol"));
            }
            _ => return Err(refuse("it has no `version`".to_owned())),
        }
        let record = Record::deserialize(json).map_err(|cause| refuse(cause.to_string().escape_debug().to_string()))?;
        record.flaw().map_or(Ok(record), |flaw| Err(refuse(flaw)))
    };
    lines.map(record).collect()
}
