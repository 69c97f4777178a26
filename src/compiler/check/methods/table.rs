//! Every detector, repair and model. The checker, the manual and the language server all read this table.

use super::{Makes, Method};
use crate::compiler::program::recipe::{Detector, Model, Repair};
use crate::compiler::program::{Fallback, Limits, Parameter, Takes, optional, required};

const fn count(name: &'static str, default: &'static str, least: i64, greatest: i64) -> Parameter {
    optional(name, Takes::WHOLE, Fallback::Value(default)).within(Limits::Between(least, greatest)).constant()
}

const fn number(name: &'static str, default: &'static str, limits: Limits) -> Parameter {
    optional(name, Takes::FLOAT, Fallback::Value(default)).within(limits).constant()
}

/// Without it, the detector goes by how the scores are spread.
const fn cutoff(name: &'static str) -> Parameter {
    optional(name, Takes::FLOAT, Fallback::Absent("")).within(Limits::Share).constant()
}

const PERIOD: &[Parameter] =
    &[optional("period", Takes::FLOAT, Fallback::Absent("")).within(Limits::NotNegative).constant()];
const TREES: Parameter = count("trees", "100", 1, 10_000);
const NEIGHBORS: Parameter = count("neighbors", "5", 1, 1_000);

pub static METHODS: &[Method] = &[
    Method {
        name: "zscore",
        parameters: &[number("threshold", "3", Limits::Positive)],
        doc: "Flags a cell that is more than `threshold` standard deviations from its column's running mean.",
        makes: Makes::Detector(|x| Detector::Zscore { threshold: x[0] }),
    },
    Method {
        name: "iqr",
        parameters: &[number("factor", "1.5", Limits::NotNegative)],
        doc: "Flags a cell that is more than `factor` interquartile ranges outside the quartiles of its window.",
        makes: Makes::Detector(|x| Detector::Iqr { factor: x[0] }),
    },
    Method {
        name: "hampel",
        parameters: &[count("radius", "5", 1, 10_000), number("threshold", "3", Limits::Positive)],
        doc: "Flags a cell that is more than `threshold` scaled median absolute deviations from the median of the rows within `radius` of it.",
        makes: Makes::Detector(|x| Detector::Hampel { radius: x[0] as usize, threshold: x[1] }),
    },
    Method {
        name: "lof",
        parameters: &[NEIGHBORS, number("threshold", "1.5", Limits::Positive)],
        doc: "Flags a row whose local outlier factor in its window is above `threshold`.",
        makes: Makes::Detector(|x| Detector::Lof { neighbors: x[0] as usize, threshold: x[1] }),
    },
    Method {
        name: "isolation_forest",
        parameters: &[TREES, count("sample", "256", 2, 65_536), cutoff("contamination")],
        doc: "Flags the rows of a window that random trees, each grown on `sample` rows, isolate soonest: those that stand out, or else the share `contamination`. `trees` × `sample` is at most 4,194,304.",
        makes: Makes::Detector(|x| Detector::IsolationForest {
            trees: x[0] as usize,
            sample: x[1] as usize,
            contamination: x.get(2).copied(),
        }),
    },
    Method {
        name: "half_space_trees",
        parameters: &[
            TREES,
            count("height", "10", 1, 20),
            count("period", "250", 1, 1_000_000_000),
            cutoff("threshold"),
        ],
        doc: "Flags a row that falls where few rows of the previous `period` did, so that its score stands out, or else is above `threshold`. `trees` × 2^`height` is at most 4,194,304.",
        makes: Makes::Detector(|x| Detector::HalfSpaceTrees {
            trees: x[0] as usize,
            height: x[1] as usize,
            period: x[2] as usize,
            threshold: x.get(3).copied(),
        }),
    },
    Method {
        name: "flatline",
        parameters: &[optional("rows", Takes::WHOLE, Fallback::Absent(""))
            .within(Limits::Between(2, 1_000_000))
            .constant()],
        doc: "Flags the repeats of a value that stays for `rows` rows, or else for eight times as long as the column's values usually do.",
        makes: Makes::Detector(|x| Detector::Flatline { rows: x.first().map(|&rows| rows as usize) }),
    },
    Method {
        name: "sentinel",
        parameters: &[optional("value", Takes::FLOAT, Fallback::Absent("")).constant()],
        doc: "Flags `value`, or else a number that loggers write for no reading, such as -9999, 7999 or 0, if it is far from the last readings.",
        makes: Makes::Detector(|x| Detector::Sentinel { value: x.first().copied() }),
    },
    Method {
        name: "jump",
        parameters: &[number("threshold", "20", Limits::Positive), count("rows", "96", 1, 1_000_000)],
        doc: "Flags a cell that is more than `threshold` usual steps from the one before. If the column jumps back within `rows` rows, it flags all cells in between.",
        makes: Makes::Detector(|x| Detector::Jump { threshold: x[0], rows: x[1] as usize }),
    },
    repair("drop", "Drops the row.", Repair::Drop),
    repair("locf", "Carries the last good value of the key forward.", Repair::Locf),
    repair("backfill", "Takes the next good value of the key.", Repair::Backfill),
    Method {
        name: "mean",
        parameters: PERIOD,
        doc: "Takes the mean of the good values in the window. It needs numbers. With a `period`, such as 360 for degrees, it is the circular mean.",
        makes: Makes::Repair(Repair::Mean),
    },
    Method {
        name: "interpolate",
        parameters: PERIOD,
        doc: "Draws a line between the good values on either side, by the event time if there is one. It needs numbers. With a `period`, such as 360 for degrees, it goes the short way round.",
        makes: Makes::Repair(Repair::Interpolate),
    },
    Method {
        name: "set",
        parameters: &[required("value", Takes::Cell).constant()],
        doc: "Writes a fixed value. After `repair` that may be null, for a later `fill` to find.",
        makes: Makes::Repair(Repair::Set(Vec::new())),
    },
    Method {
        name: "forest",
        parameters: &[TREES],
        doc: "A random forest.",
        makes: Makes::Model(|x| Model::Forest { trees: x[0] as usize }),
    },
    Method {
        name: "knn",
        parameters: &[NEIGHBORS],
        doc: "The mean, or the most frequent label, of the nearest training rows.",
        makes: Makes::Model(|x| Model::Knn { neighbors: x[0] as usize }),
    },
    Method {
        name: "reorder",
        parameters: &[required("lateness", Takes::DURATION).within(Limits::NotNegative).constant()],
        doc: "Puts the rows in the order of their event time, waiting for those that are at most `lateness` behind.",
        makes: Makes::Step,
    },
    Method {
        name: "upsample",
        parameters: &[
            required("every", Takes::DURATION).within(Limits::Positive).constant(),
            count("limit", "10000", 1, 500_000),
        ],
        doc: "Adds a row of nulls, with its key and time, for each step of `every` that a key's rows skip. A gap of over `limit` rows stays.",
        makes: Makes::Step,
    },
];

const fn repair(name: &'static str, doc: &'static str, repair: Repair) -> Method {
    Method { name, parameters: &[], doc, makes: Makes::Repair(repair) }
}

impl Detector {
    /// In the order of its parameters.
    pub(super) fn arguments(&self) -> Vec<f64> {
        match *self {
            Self::Zscore { threshold } => vec![threshold],
            Self::Iqr { factor } => vec![factor],
            Self::Hampel { radius: count, threshold } | Self::Lof { neighbors: count, threshold } => {
                vec![count as f64, threshold]
            }
            Self::IsolationForest { trees, sample, contamination } => {
                [trees as f64, sample as f64].into_iter().chain(contamination).collect()
            }
            Self::HalfSpaceTrees { trees, height, period, threshold } => {
                [trees as f64, height as f64, period as f64].into_iter().chain(threshold).collect()
            }
            Self::Flatline { rows } => rows.map(|rows| rows as f64).into_iter().collect(),
            Self::Sentinel { value } => value.into_iter().collect(),
            Self::Jump { threshold, rows } => vec![threshold, rows as f64],
        }
    }

    /// What is wrong with arguments that are each within their range.
    pub(in crate::compiler::check) fn excess(&self) -> Option<String> {
        const MOST_LEAVES: usize = 1 << 22;
        let (leaves, product) = match *self {
            Self::IsolationForest { trees, sample, .. } => (trees.saturating_mul(sample), "`trees` × `sample`"),
            Self::HalfSpaceTrees { trees, height, .. } => (trees.saturating_mul(1 << height), "`trees` × 2^`height`"),
            _ => return None,
        };
        (leaves > MOST_LEAVES).then(|| format!("{product} is {leaves}, over the limit of {MOST_LEAVES}"))
    }
}
