//! The page of `pol experiment`.
//!
//! The results of the experiments come in, and the page's HTML goes out.

use serde_json::{Value, json};

use super::listing::listing;
use super::page::Page;
use crate::compiler::check::Override;
use crate::compiler::diagnostic::FileId;
use crate::compiler::program::recipe::Window;
use crate::data::table::Column;
use crate::data::text::excerpt;
use crate::jobs::experiment::{Candidate, Detection, Input, LEAST_BASE, Level, Results, Spread};
use crate::report::json::number;

const PAGE: Page = Page {
    title: "Experiment",
    styles: &[include_str!("web/experiment.css")],
    modules: &[
        include_str!("web/curves.js"),
        include_str!("web/scores.js"),
        include_str!("web/detectors.js"),
        include_str!("web/repairs.js"),
        include_str!("web/main.js"),
    ],
};

pub fn experiment_page(input: &Input<'_>, all: &[Results]) -> String {
    let source = input.scenario.modules.sources.get(FileId(0));
    let set = input.job.overrides.iter().filter_map(|given| match given {
        Override::Typed { name, value } => Some(short(&format!("${name} = {value}"))),
        Override::Written { .. } => None,
    });
    PAGE.render(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "scenario": { "name": source.name, "listing": listing(&source.text) },
        "inputs": input.job.inputs.iter().map(|origin| origin.name()).collect::<Vec<_>>(),
        "set": set.collect::<Vec<_>>(),
        "warnings": input.warnings(),
        "experiments": all.iter().map(|results| experiment(results, &input.program.columns)).collect::<Vec<_>>(),
    }))
}

fn short(text: &str) -> String {
    excerpt(text.as_bytes())
}

fn figure(figure: Option<f64>) -> Value {
    figure.map_or(Value::Null, |figure| number(crate::data::number::round(figure, 6)))
}

/// A mean and a deviation for each level.
fn curve<T>(levels: &[T], spread: impl Fn(&T) -> Spread) -> Value {
    let (means, stds): (Vec<_>, Vec<_>) = levels.iter().map(spread).map(|at| (figure(at.mean), figure(at.std))).unzip();
    json!({ "means": means, "stds": stds })
}

fn experiment(results: &Results, columns: &[Column]) -> Value {
    let (levels, Window { size, slide }) = (&results.levels, results.window);
    let features = levels[0].task.iter().flat_map(|task| &task.features).map(|&column| short(&columns[column].name));
    json!({
        "name": short(&results.name),
        "aim": results.aim(columns),
        "features": features.collect::<Vec<_>>(),
        "param": results.param.as_deref().map(short),
        "levels": levels.iter().map(|level| short(&level.level)).collect::<Vec<_>>(),
        "seeds": results.seeds.len(),
        // As text, since a script's numbers do not hold 64 bits.
        "firstSeed": results.seeds[0].to_string(),
        "rows": results.rows,
        "window": (results.window != Window::ALL).then(|| json!({ "size": size, "slide": slide })),
        "windows": results.windows,
        "windowsUsed": results.windows_used,
        "leastBase": LEAST_BASE,
        "isForecast": levels[0].task.as_ref().is_some_and(|task| task.forecast.is_some()),
        "warnings": results.warnings(),
        "candidates": (0..levels[0].scored().count()).map(|index| candidate(levels, index)).collect::<Vec<_>>(),
        "detectors": results.distinct_detections().into_iter().map(detector).collect::<Vec<_>>(),
        "repairs": (0..levels[0].repairing().count()).map(|index| repair(levels, index)).collect::<Vec<_>>(),
    })
}

fn candidate(levels: &[Level], index: usize) -> Value {
    fn at(level: &Level, index: usize) -> &Candidate {
        level.scored().nth(index).expect("all levels have the same candidates")
    }
    json!({
        "name": short(&at(&levels[0], index).name),
        "score": curve(levels, |level| at(level, index).score()),
        "full": curve(levels, |level| at(level, index).full_score()),
        "predicted": curve(levels, |level| Spread { mean: at(level, index).predicted(), std: None }),
        "mae": curve(levels, |level| at(level, index).mae()),
        "rmse": curve(levels, |level| at(level, index).rmse()),
    })
}

fn detector((steps, preparations): (Vec<&Detection>, Vec<&str>)) -> Value {
    let [precision, recall, f1] = [0, 1, 2].map(|at| curve(&steps, |step| step.shares()[at]));
    json!({
        "name": short(&steps[0].step),
        "preparations": preparations.into_iter().map(short).collect::<Vec<_>>(),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "areas": ([0, 1, 2, 3].map(|at| curve(&steps, |step| step.areas()[at]))),
    })
}

fn repair(levels: &[Level], index: usize) -> Value {
    let [mae, rmse, _, unmended, harmed, _] =
        [0, 1, 2, 3, 4, 5].map(|at| curve(levels, |level| level.candidates[index].repair_figures()[at]));
    json!({
        "name": short(&levels[0].candidates[index].name),
        "left": curve(levels, |level| level.error_left(&level.candidates[index])),
        "mae": mae,
        "rmse": rmse,
        "unmended": unmended,
        "harmed": harmed,
    })
}
