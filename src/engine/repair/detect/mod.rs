//! The detectors. They flag cells or whole rows, and change nothing.
//!
//! Their arithmetic sees only numbers, with NaN for a null. `steps` feeds it with the rows of one key.

mod band;
mod course;
mod cuts;
mod flagger;
mod flatline;
mod half_space;
mod hampel;
mod isolation;
mod jump;
mod lof;
mod nearest;
mod robust;
mod running;
mod scaler;
mod sentinel;
mod steps;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::band::Band;
use self::course::EachCourse;
use self::flagger::Flagger;
use self::flatline::{Flatline, Runs};
use self::half_space::{HalfSpaceTrees, Shape};
use self::isolation::IsolationForest;
use self::jump::{Jump, Steps};
use self::robust::RobustMoments;
use self::sentinel::{Readings, Sentinel};
use self::steps::{Findings, Fit, HalfSpace, Hampel, Neighbourhood, RecentRows, Windowed, Zscore};
use super::keyed::{ByKey, Queue};
use super::{Input, Row, Setting};
use crate::compiler::program::recipe::{Detector, Window};
use crate::runtime::random::Site;

#[derive(Default, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Nothing,
    Zscore(ByKey<Vec<RobustMoments>>),
    Windowed(ByKey<RecentRows>),
    Hampel(ByKey<Neighbourhood>),
    HalfSpace(ByKey<HalfSpaceTrees>),
    Flatline(ByKey<Vec<Runs>>),
    Sentinel(ByKey<Vec<Readings>>),
    Jump(ByKey<Vec<Steps>>),
}

pub fn waits_for_window(detector: Detector, window: Window) -> bool {
    window == Window::ALL
        || matches!(detector, Detector::Iqr { .. } | Detector::Lof { .. } | Detector::IsolationForest { .. })
}

fn by_bands(reach: f64, band: fn(&[f64]) -> Option<Band>) -> Fit {
    let floored = move |column: &[f64]| Some(band(column)?.floored_by_all(column));
    Box::new(move |window, known| Findings::Cells {
        bands: window.iter().map(|column| floored(&column[..known])).collect(),
        reach,
    })
}

pub fn run(
    detector: Detector,
    setting: Setting<'_>,
    queue: &mut Queue,
    memory: &mut Memory,
    input: Input,
    done: &mut Vec<Row>,
) {
    let judges_rows =
        matches!(detector, Detector::Lof { .. } | Detector::IsolationForest { .. } | Detector::HalfSpaceTrees { .. });
    let flagger = Flagger { setting, judges_rows };
    let draw = || Site::new(setting.seed, detector.name()).draw(0);
    let fit: Fit = match detector {
        Detector::Zscore { threshold } if setting.window == Window::ALL => by_bands(threshold, RobustMoments::band_of),
        Detector::Zscore { threshold } => {
            return queue.run(&Zscore { flagger, threshold }, variant!(memory, Memory::Zscore), input, done);
        }
        Detector::Hampel { radius, threshold } => {
            let hampel = Hampel { flagger, radius, threshold };
            return queue.run(&hampel, variant!(memory, Memory::Hampel), input, done);
        }
        Detector::HalfSpaceTrees { trees, height, period, threshold } => {
            let half_space = HalfSpace { flagger, shape: Shape { trees, height, period, threshold, draw: draw() } };
            return queue.run(&half_space, variant!(memory, Memory::HalfSpace), input, done);
        }
        Detector::Flatline { rows } => {
            let flatline = EachCourse { flagger, course: Flatline { rows } };
            return queue.run(&flatline, variant!(memory, Memory::Flatline), input, done);
        }
        Detector::Sentinel { value } => {
            let sentinel = EachCourse { flagger, course: Sentinel { value } };
            return queue.run(&sentinel, variant!(memory, Memory::Sentinel), input, done);
        }
        Detector::Jump { threshold, rows } => {
            let jump = EachCourse { flagger, course: Jump { threshold, rows } };
            return queue.run(&jump, variant!(memory, Memory::Jump), input, done);
        }
        Detector::Iqr { factor } => by_bands(factor, Band::of_quartiles),
        Detector::Lof { neighbors, threshold } => Box::new(move |window, known| {
            let scores = lof::scores(window, known, neighbors);
            scores.map_or(Findings::Nothing, |scores| Findings::Rows { scores, threshold })
        }),
        Detector::IsolationForest { trees, sample, contamination } => {
            let forest = IsolationForest { trees, sample, draw: draw() };
            Box::new(move |window, known| {
                let Some(scores) = forest.scores(window, known) else { return Findings::Nothing };
                Findings::Rows { threshold: isolation::threshold(&scores[..known], contamination), scores }
            })
        }
    };
    queue.run(&Windowed { flagger, fit }, variant!(memory, Memory::Windowed), input, done);
}
