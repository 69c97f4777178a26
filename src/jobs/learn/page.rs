//! The text of the scenario.

use hashbrown::HashSet;

use super::finding::Scope;
use super::fit::{Rule, Sharing};
use super::input::Cells;
use super::literal::INTENSITY;
use crate::compiler::syntax;
use crate::data::source_text::continues_word;
use crate::data::table::Type;
use crate::data::text::printable;

const WIDTH: usize = 120;
const MOST_NOTES: usize = 12;
/// Of a column's name in that of a rule.
const MOST_CHARACTERS: usize = 24;

/// Gives each rule a name of its own, after its fault and its columns.
pub fn name(rules: &mut [Rule], cells: &[Cells]) {
    let mut taken = HashSet::new();
    for rule in rules {
        let columns = rule.columns.iter().map(|&at| cells[at].column.name.chars().take(MOST_CHARACTERS).collect());
        let columns: Vec<String> = match rule.columns.len() {
            ..=2 => columns.collect(),
            many if rule.sharing == Sharing::Each => vec![format!("{many} columns")],
            many => vec![format!("{many} together")],
        };
        let whole =
            format!("{} {}", rule.name.chars().take(2 * MOST_CHARACTERS).collect::<String>(), columns.join(" "))
                .to_lowercase();
        let words: Vec<&str> =
            whole.split(|c| c == '_' || !continues_word(c)).filter(|word| !word.is_empty()).collect();
        let base = words.join("_");
        let mut names = (1..).map(|count| if count == 1 { base.clone() } else { format!("{base}_{count}") });
        rule.name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

pub fn write(overview: &str, declarations: &str, rules: &[Rule], notes: &[String], cells: &[Cells]) -> String {
    let param = format!("# Scales all rates: 0 for no faults, 2 for twice as many.\nparam ${INTENSITY} = 1.0\n");
    let opening = if rules.is_empty() { comment("No fault was found often enough for a rule.") } else { param };
    let more = (notes.len() > MOST_NOTES).then(|| format!("There are {} more such notes.", notes.len() - MOST_NOTES));
    let notes: String = notes.iter().take(MOST_NOTES).chain(&more).map(|note| comment(note)).collect();
    let rules = rules.iter().map(|rule| format!("{}{}\n", comment(&rule.evidence), statement(rule, cells)));
    let paragraphs = [comment(overview), declarations.to_owned(), opening].into_iter().chain(rules).chain([notes]);
    let text = paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n");
    syntax::format(&text).unwrap_or(text)
}

fn comment(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(text).split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}

/// Any value of a type.
pub fn placeholder(ty: Type) -> &'static str {
    match ty {
        Type::Int | Type::Float => "0",
        Type::Bool => "false",
        Type::Time => "2000-01-01",
        _ => "\"?\"",
    }
}

pub fn statement(rule: &Rule, cells: &[Cells]) -> String {
    let Rule { name, error, .. } = rule;
    let columns = columns(rule, cells);
    let scope = match &rule.scope {
        Scope::Everywhere => None,
        Scope::When(condition) | Scope::OtherKeys(condition) => Some(condition.clone()),
        Scope::Nulls => Some(format!("clean({columns}) is null")),
    };
    let condition = scope.iter().chain(&rule.conditions).cloned().collect::<Vec<_>>().join(" and ");
    let guard: Vec<String> = [format!("when {condition}")].into_iter().chain(rule.episode.clone()).collect();
    let each = if rule.sharing == Sharing::Each { "each " } else { "" };
    let on = if columns.is_empty() { String::new() } else { format!(" on {each}{columns}") };
    if rule.scope == Scope::Nulls && error.starts_with("raw") {
        let value = placeholder(cells[rule.columns[0]].column.ty);
        return format!(
            "{name}: {} {{\nset({value}){on}  # `raw` leaves a null alone\n{error}{on}\n}}",
            guard.join(" ")
        );
    }
    let line = format!("{name}: {error}{on} {}", guard.join(" "));
    if line.chars().count() <= WIDTH { line } else { format!("{name}: {error}{on} {}", guard.join("\n")) }
}

fn columns(rule: &Rule, cells: &[Cells]) -> String {
    let listed =
        |columns: &mut dyn Iterator<Item = usize>| columns.map(|at| cells[at].source()).collect::<Vec<_>>().join(", ");
    let own: HashSet<usize> = rule.columns.iter().copied().collect();
    let is_numeric = |&at: &usize| cells[at].column.ty.is_number() && !cells[at].is_declared;
    let others: Vec<usize> = (0..cells.len()).filter(|at| is_numeric(at) && !own.contains(at)).collect();
    match others.len() {
        _ if own.len() <= 8 || 2 * others.len() > own.len() || !own.iter().all(is_numeric) => {
            listed(&mut rule.columns.iter().copied())
        }
        0 => "all numeric".to_owned(),
        _ => format!("all numeric except {}", listed(&mut others.into_iter())),
    }
}
