//! Preparations and experiments, a line for each.

use super::section;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Experiment, Forecast, Goal, Preparation, Step, StepKind, TimeWindow, Window};
use crate::compiler::syntax::duration_source;
use crate::data::text::{counted, printable, quote};

/// Nothing if the scenario has neither.
pub fn sections(program: &Program) -> String {
    let preparations: Vec<_> = program.preparations.iter().map(preparation).collect();
    let experiments: Vec<_> = program.experiments.iter().map(|written| experiment(program, written)).collect();
    let sections =
        [("Preparations, for `pol clean`", preparations), ("Experiments, for `pol experiment`", experiments)];
    let filled = sections.iter().filter(|(_, rows)| !rows.is_empty());
    filled.map(|(title, rows)| format!("\n{}", section(title, rows))).collect()
}

fn preparation(preparation: &Preparation) -> (String, String) {
    let steps: Vec<_> = preparation.steps.iter().map(step).collect();
    let steps = if steps.is_empty() { "no steps".to_owned() } else { steps.join(", then ") };
    let window = preparation.window.map(window).or(preparation.time_window.map(time_window));
    let text = [steps].into_iter().chain(window).collect::<Vec<_>>().join("; ");
    (printable(&preparation.name), text)
}

fn step(step: &Step) -> String {
    match &step.kind {
        StepKind::Dedupe { .. } => "dedupe".to_owned(),
        StepKind::Reorder { .. } => "reorder".to_owned(),
        StepKind::Upsample(_) => "upsample".to_owned(),
        StepKind::Require(_) => "require".to_owned(),
        StepKind::Detect { detector, repair: None, .. } => format!("detect {detector}"),
        StepKind::Detect { detector, repair: Some(repair), .. } => {
            format!("detect {detector} repair {}", repair.name())
        }
        StepKind::Fill { repair, .. } => format!("fill {}", repair.name()),
    }
}

fn window(window: Window) -> String {
    match window {
        Window::ALL => "as one table".to_owned(),
        Window { size: 1, slide: 1 } => "in windows of 1 row".to_owned(),
        Window { size, slide } if size == slide => format!("in windows of {size} rows"),
        Window { size, slide } => format!("in windows of {size} rows that slide by {slide}"),
    }
}

fn time_window(TimeWindow { size, slide }: TimeWindow) -> String {
    let moves = if size == slide { String::new() } else { format!(" that slide by {}", duration_source(slide)) };
    format!("in windows of {}{moves}", duration_source(size))
}

fn experiment(program: &Program, experiment: &Experiment) -> (String, String) {
    let task = experiment.task.as_ref().map_or("grade the steps".to_owned(), |task| {
        let verb = if task.goal == Goal::Predict { "predict" } else { "classify" };
        let target = quote(&program.columns[task.target].name);
        let aim = task.forecast.map_or(format!("{verb} {target}"), |Forecast { horizon, lags }| {
            format!("forecast {target} {} ahead from {}", counted(horizon, "row"), counted(lags, "lag"))
        });
        let side = experiment.side.map_or(String::new(), |side| format!(", polluting only {} rows", side.name()));
        format!("{aim} with {}{side}", task.model)
    });
    let levels =
        experiment.vary.iter().map(|vary| format!("{} of ${}", counted(vary.levels.len(), "level"), vary.param));
    let factors: Vec<_> =
        levels.chain([counted(experiment.repeat, "seed"), counted(experiment.compare.len(), "preparation")]).collect();
    let method = if experiment.lookahead { "; with look-ahead" } else { "" };
    (printable(&experiment.name), format!("{task}; {}; {}{method}", factors.join(" × "), window(experiment.window)))
}
