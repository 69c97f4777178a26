//! The closing tables of `pol experiment`.

use crate::data::table::Column;
use crate::data::text::{aligned, counted};
use crate::jobs::experiment::{Candidate, Detection, Level, Results, Spread};
use crate::jobs::score::{Areas, RepairGrade};

pub fn terminal_table(results: &Results, columns: &[Column]) -> String {
    let (mut text, detections) = (heading(results, columns), results.distinct_detections());
    for (at, level) in results.levels.iter().enumerate() {
        let grades = detections.iter().map(|(steps, preparations)| grades(steps[at], preparations)).collect();
        let errors = if results.metric() == Some("r2") { &["MAE", "RMSE"][..] } else { &[] };
        let tables = [
            table(
                &[&["preparation", "full score", "std", "change", "score", "predicted"], errors].concat(),
                1,
                scores(level),
            ),
            table(&[&["detector", "in", "precision", "recall", "F1"][..], &Areas::HEADINGS].concat(), 2, grades),
            table(&[&["preparation", "error left"][..], &RepairGrade::HEADINGS].concat(), 1, repairs(level)),
        ];
        text += &results.param.as_ref().map_or("\n".to_owned(), |param| format!("\n${param} = {}\n", level.level));
        text += &tables.into_iter().flatten().collect::<Vec<_>>().join("\n");
    }
    text
}

fn heading(results: &Results, columns: &[Column]) -> String {
    let task = results.aim(columns);
    let some =
        if results.windows_used < results.windows { format!("{} of ", results.windows_used) } else { String::new() };
    let (rows, windows) = (counted(results.rows, "row"), counted(results.windows, "window"));
    format!("{}: {task}; {rows}, {some}{windows}, {}\n", results.name, counted(results.seeds.len(), "seed"))
}

fn shown(figure: Option<f64>, format: impl Fn(f64) -> String) -> String {
    figure.map_or("-".to_owned(), format)
}

fn plain(figure: Option<f64>) -> String {
    shown(figure, |figure| if figure.abs() < 1e6 { format!("{figure:.4}") } else { format!("{figure:.2e}") })
}

/// The clean data, and then the best full score first.
fn scores(level: &Level) -> Vec<Vec<String>> {
    let mut ranked: Vec<_> = level.scored().collect();
    let rank = |candidate: &Candidate| candidate.full_score().mean.unwrap_or(f64::MIN);
    ranked.get_mut(1..).unwrap_or_default().sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    let percent = |change: f64| if change.abs() < 1e6 { format!("{change:+.2}%") } else { format!("{change:+.2e}%") };
    let line = |candidate: &Candidate| {
        vec![
            candidate.name.clone(),
            plain(candidate.full_score().mean),
            plain(candidate.full_score().std),
            shown(level.change(candidate), percent),
            plain(candidate.score().mean),
            shown(candidate.predicted(), |share| format!("{:.1}%", 100.0 * share)),
            plain(candidate.mae().mean),
            plain(candidate.rmse().mean),
        ]
    };
    ranked.into_iter().map(line).collect()
}

fn grades(detection: &Detection, preparations: &[&str]) -> Vec<String> {
    let more = if preparations.len() > 1 { format!(" and {} more", preparations.len() - 1) } else { String::new() };
    let figures = detection.shares().into_iter().chain(detection.areas()).map(|figure| plain(figure.mean));
    [detection.step.clone(), format!("{}{more}", preparations[0])].into_iter().chain(figures).collect()
}

/// The least error first.
fn repairs(level: &Level) -> Vec<Vec<String>> {
    let mut ranked: Vec<_> = level.repairing().map(|candidate| (candidate, level.error_left(candidate))).collect();
    ranked.sort_by(|(_, a), (_, b)| a.mean.unwrap_or(f64::MAX).total_cmp(&b.mean.unwrap_or(f64::MAX)));
    let line = |(candidate, left): (&Candidate, _)| {
        let figures = [left].into_iter().chain(candidate.repair_figures()).map(|figure: Spread| plain(figure.mean));
        [candidate.name.clone()].into_iter().chain(figures).collect()
    };
    ranked.into_iter().map(line).collect()
}

/// The first `names` columns are flush left, and those without a heading are left out. Without lines there is no table.
fn table(header: &[&str], names: usize, mut lines: Vec<Vec<String>>) -> Option<String> {
    lines.first()?;
    lines.iter_mut().for_each(|line| line.truncate(header.len()));
    lines.insert(0, header.iter().map(|&name| name.to_owned()).collect());
    Some(aligned(lines, "  ", 2, names..header.len()))
}
