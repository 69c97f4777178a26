//! The closing tables of `pol experiment`.

use unicode_width::UnicodeWidthStr;

use crate::check::recipe::Model;
use crate::experiment::{Candidate, Detection, Grade, Level, Results};
use crate::fault::quote;
use crate::run::grouped;
use crate::table::Column;

pub fn terminal_table(results: &Results, columns: &[Column]) -> String {
    let mut text = heading(results, columns);
    for level in &results.levels {
        text += &results.param.as_ref().map_or("\n".to_owned(), |param| format!("\n${param} = {}\n", level.level));
        text += &aligned(&["preparation", "score", "std", "change", "predicted", "full score"], 1, scores(level));
        text += &aligned(&["preparation", "detector", "precision", "recall", "F1"], 2, grades(level));
    }
    text
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

fn heading(results: &Results, columns: &[Column]) -> String {
    let task = results.levels[0].task.as_ref().map_or("detectors only".to_owned(), |task| {
        let metric = match (results.metric(), &results.positive_label) {
            (_, Some(label)) => format!("F1 of {} in", quote(label)),
            (Some("r2"), _) => "R² of".to_owned(),
            _ => "macro F1 of".to_owned(),
        };
        let model = match task.model {
            Model::Forest { trees } => format!("a forest of {}", counted(trees, "tree")),
            Model::Knn { neighbors } => counted(neighbors, "nearest neighbour"),
        };
        format!("{metric} {} by {model}", quote(&columns[task.target].name))
    });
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
            plain(candidate.score().mean),
            plain(candidate.score().std),
            shown(level.change(candidate), percent),
            shown(candidate.predicted(), |share| format!("{:.1}%", 100.0 * share)),
            plain(candidate.full_score().mean),
        ]
    };
    ranked.into_iter().map(line).collect()
}

fn grades(level: &Level) -> Vec<Vec<String>> {
    let line = |(names, detection): (String, &Detection)| {
        let figures = [Grade::precision, Grade::recall, Grade::f1].map(|figure| plain(detection.spread(figure).mean));
        [names, detection.detector.to_owned()].into_iter().chain(figures).collect()
    };
    level.detections().map(|(candidate, detection)| (candidate.name.clone(), detection)).map(line).collect()
}

/// The first `names` columns are flush left. Without lines there is no table.
fn aligned(header: &[&str], names: usize, mut lines: Vec<Vec<String>>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    lines.insert(0, header.iter().map(|&name| name.to_owned()).collect());
    let widths: Vec<_> =
        (0..header.len()).map(|at| lines.iter().map(|line| line[at].width()).fold(0, usize::max)).collect();
    let padded = |(at, cell): (usize, &String)| {
        let padding = " ".repeat(widths[at] - cell.width());
        if at < names { format!("  {cell}{padding}") } else { format!("  {padding}{cell}") }
    };
    lines.iter().map(|line| line.iter().enumerate().map(padded).collect::<String>() + "\n").collect()
}
