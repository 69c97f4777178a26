//! The tables in long form, as CSV files and as record batches.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, UInt64Array};

use crate::data::number;
use crate::data::table::Column;
use crate::io::format::formula::write_guarded_line;
use crate::jobs::experiment::{Candidate, Detection, Level, Results, Spread};
use crate::jobs::score::{Areas, RepairGrade};

const KEYS: [&str; 4] = ["experiment", "param", "level", "preparation"];
/// The other columns that hold no figures.
const TEXTS: [&str; 4] = ["metric", "step", "detector", "column"];
const COUNTS: [&str; 3] = ["seed", "changed", "clean"];

enum Cell {
    Text(String),
    Count(u64),
    Figure(Option<f64>),
}

type Line<'a> = (&'a Candidate, Vec<Cell>);

pub struct Sheet {
    pub name: &'static str,
    header: &'static str,
    /// Gives the cells that follow the keys.
    lines: for<'a> fn(&Results, &'a Level, &[Column]) -> Vec<Line<'a>>,
}

pub const SHEETS: [Sheet; 6] = [
    Sheet {
        name: "scores",
        header: "metric score std change_percent predicted full_score full_std mae mae_std rmse rmse_std",
        lines: scores,
    },
    Sheet { name: "runs", header: "seed metric score predicted full_score mae rmse", lines: runs },
    Sheet {
        name: "detectors",
        header: "step detector precision recall f1 f1_std auc_roc auc_roc_std auc_pr auc_pr_std \
                 vus_roc vus_roc_std vus_pr vus_pr_std",
        lines: detectors,
    },
    Sheet {
        name: "detector_runs",
        header: "step detector seed precision recall f1 auc_roc auc_pr vus_roc vus_pr",
        lines: detector_runs,
    },
    Sheet {
        name: "repairs",
        header: "error_left error_left_std mae mae_std rmse rmse_std restored unmended harmed harm_mae",
        lines: repairs,
    },
    Sheet {
        name: "repair_runs",
        header: "seed column changed clean mae rmse restored unmended harmed harm_mae",
        lines: repair_runs,
    },
];

impl Sheet {
    fn header(&self) -> impl Iterator<Item = &'static str> {
        KEYS.into_iter().chain(self.header.split(' '))
    }

    /// Each with the number that its level stands for.
    fn all_lines(&self, all: &[Results], columns: &[Column]) -> Vec<(Option<f64>, Vec<Cell>)> {
        let mut lines = Vec::new();
        for (results, level) in all.iter().flat_map(|results| results.levels.iter().map(move |level| (results, level)))
        {
            for (candidate, cells) in (self.lines)(results, level, columns) {
                let keys = [&results.name, results.param.as_deref().unwrap_or_default(), &level.level, &candidate.name];
                lines.push((level.value, keys.into_iter().map(text).chain(cells).collect()));
            }
        }
        lines
    }

    /// A figure that is not defined is an empty cell.
    pub fn csv(&self, all: &[Results], columns: &[Column]) -> Vec<u8> {
        let spelled = |cell| match cell {
            Cell::Text(text) => text.into_bytes(),
            Cell::Count(count) => count.to_string().into_bytes(),
            Cell::Figure(figure) => {
                let mut text = Vec::new();
                figure.iter().for_each(|&figure| number::write_shortest(number::round(figure, 6) + 0.0, &mut text));
                text
            }
        };
        let mut file = Vec::new();
        write_guarded_line(self.header(), &mut file);
        for (_, cells) in self.all_lines(all, columns) {
            write_guarded_line(cells.into_iter().map(spelled), &mut file);
        }
        file
    }

    /// With all digits, and with a column `value` after `level`, to plot against.
    pub fn batch(&self, all: &[Results], columns: &[Column]) -> RecordBatch {
        let lines = self.all_lines(all, columns);
        let array = |(at, name): (usize, &'static str)| {
            let cells = lines.iter().map(|(_, cells)| &cells[at]);
            let array: ArrayRef = if KEYS.contains(&name) || TEXTS.contains(&name) {
                Arc::new(
                    cells
                        .map(|cell| if let Cell::Text(text) = cell { Some(text) } else { None })
                        .collect::<StringArray>(),
                )
            } else if COUNTS.contains(&name) {
                Arc::new(
                    cells
                        .map(|cell| if let Cell::Count(count) = *cell { Some(count) } else { None })
                        .collect::<UInt64Array>(),
                )
            } else {
                Arc::new(
                    cells
                        .map(|cell| if let Cell::Figure(figure) = *cell { figure } else { None })
                        .collect::<Float64Array>(),
                )
            };
            (name, array)
        };
        let mut arrays: Vec<_> = self.header().enumerate().map(array).collect();
        arrays.insert(3, ("value", Arc::new(lines.iter().map(|(value, _)| *value).collect::<Float64Array>())));
        RecordBatch::try_from_iter(arrays).expect("all columns have the same lines")
    }
}

fn text(text: &str) -> Cell {
    Cell::Text(text.to_owned())
}

fn cells(first: impl IntoIterator<Item = Cell>, figures: impl IntoIterator<Item = Option<f64>>) -> Vec<Cell> {
    first.into_iter().chain(figures.into_iter().map(Cell::Figure)).collect()
}

fn with_stds(spreads: impl IntoIterator<Item = Spread>) -> impl Iterator<Item = Option<f64>> {
    spreads.into_iter().flat_map(|spread| [spread.mean, spread.std])
}

fn scores<'a>(results: &Results, level: &'a Level, _: &[Column]) -> Vec<Line<'a>> {
    let line = |candidate: &'a Candidate| {
        let Spread { mean, std } = candidate.score();
        let figures = [mean, std, level.change(candidate), candidate.predicted()].into_iter();
        let figures = figures.chain(with_stds([candidate.full_score(), candidate.mae(), candidate.rmse()]));
        (candidate, cells([text(results.metric().unwrap_or_default())], figures))
    };
    level.scored().map(line).collect()
}

fn runs<'a>(results: &Results, level: &'a Level, _: &[Column]) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for candidate in level.scored() {
        for (&seed, score) in results.seeds.iter().zip(&candidate.scores) {
            let figures = [score.kept, score.predicted, score.full, score.errors.mae(), score.errors.rmse()];
            lines.push((candidate, cells([Cell::Count(seed), text(results.metric().unwrap_or_default())], figures)));
        }
    }
    lines
}

fn detectors<'a>(_: &Results, level: &'a Level, _: &[Column]) -> Vec<Line<'a>> {
    let line = |(candidate, detection): (&'a Candidate, &Detection)| {
        let ([precision, recall, f1], areas) = (detection.shares(), detection.areas());
        let figures = [precision.mean, recall.mean].into_iter().chain(with_stds([f1].into_iter().chain(areas)));
        (candidate, cells([text(&detection.step), text(&detection.detector)], figures))
    };
    level.detections().map(line).collect()
}

fn detector_runs<'a>(results: &Results, level: &'a Level, _: &[Column]) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for (candidate, Detection { step, detector, grades, areas }) in level.detections() {
        for ((&seed, grade), &areas) in results.seeds.iter().zip(grades).zip(areas) {
            let figures = [grade.precision(), grade.recall(), grade.f1()].into_iter().chain(Areas::figures(areas));
            lines.push((candidate, cells([text(step), text(detector), Cell::Count(seed)], figures)));
        }
    }
    lines
}

fn repairs<'a>(_: &Results, level: &'a Level, _: &[Column]) -> Vec<Line<'a>> {
    let line = |candidate: &'a Candidate| {
        let [mae, rmse, shares @ ..] = candidate.repair_figures();
        let figures = with_stds([level.error_left(candidate), mae, rmse]).chain(shares.map(|share| share.mean));
        (candidate, cells([], figures))
    };
    level.repairing().map(line).collect()
}

/// A column has its lines if the rules or any preparation changed it.
fn repair_runs<'a>(results: &Results, level: &'a Level, columns: &[Column]) -> Vec<Line<'a>> {
    let all = || level.repairing().flat_map(|candidate| &candidate.repairs);
    let touched: Vec<_> = (0..columns.len()).filter(|&at| all().any(|run| run.columns[at].is_touched())).collect();
    let mut lines = Vec::new();
    for candidate in level.repairing() {
        for (&seed, run) in results.seeds.iter().zip(&candidate.repairs) {
            for (name, grade) in touched.iter().map(|&at| (&columns[at].name, run.columns[at])) {
                let RepairGrade { changed, clean, .. } = grade;
                let first = [Cell::Count(seed), text(name), Cell::Count(changed), Cell::Count(clean)];
                lines.push((candidate, cells(first, grade.figures())));
            }
        }
    }
    lines
}
