//! What a scenario will do and what that takes, in words.
//!
//! A checked program and its sources come in, and the text of `pol explain` goes out.

mod recipes;
#[cfg(test)]
mod tests;
mod tree;

use unicode_width::UnicodeWidthStr;

use self::tree::one_line;
use crate::compiler::diagnostic::Sources;
use crate::compiler::plan::{Division, Need, Needs, Part};
use crate::compiler::planner;
use crate::compiler::program::{Program, Traits};
use crate::compiler::syntax::ast::Order;
use crate::data::text::{listing, printable, quote};

/// The part that holds whatever the columns' types are.
pub fn rules(program: &Program, sources: &Sources) -> String {
    let params: Vec<_> =
        program.params.iter().map(|(name, value)| (format!("${name}"), one_line(sources.text(value.span)))).collect();
    let rules = tree::rows(program, sources);
    let rules = section(if rules.is_empty() { "Rules: none" } else { "Rules" }, &rules) + &recipes::sections(program);
    if params.is_empty() { rules } else { format!("{}\n{rules}", section("Params", &params)) }
}

pub fn all(program: &Program, sources: &Sources) -> String {
    let needs = planner::needs(program);
    let key = listing(program.key.iter().map(|&column| quote(&program.columns[column].name)), "and");
    let state = match needs.has(Need::State) {
        false => "State: none".to_owned(),
        true if key.is_empty() => "State: one for the whole stream".to_owned(),
        true => format!("State: one for each {key}"),
    };
    let holding = match (program.order, needs.has(Need::Holding)) {
        (Order::Time, _) => "Held back: all tuples, to be sorted",
        (Order::Arrival, true) => "Held back: tuples that are not due yet",
        (Order::Arrival, false) => "Held back: nothing",
    };
    let passes = match needs.first_passes {
        0 if program.traits.intersects(Traits::FIRST_PASS) => {
            "First pass: none is run, yet the input must be a file".into()
        }
        0 => "First pass: none, so the input can be a pipe".to_owned(),
        1 => "First pass: one, so the input must be a file".to_owned(),
        passes => format!("First pass: {passes} in a row, so the input must be a file"),
    };
    let needy = [(&*state, Need::State), (holding, Need::Holding), (&passes, Need::FirstPass)];
    let needy = needy.map(|(title, need)| section(title, &parts(&needs, need)));
    format!("{}\n{}\n{}", rules(program, sources), needy.concat(), division(program, &needs, &key))
}

fn parts(needs: &Needs, need: Need) -> Vec<(String, String)> {
    let describe = |part: Part| match part {
        Part::Episode => "its episode".to_owned(),
        Part::Choice => "its chosen branch".to_owned(),
        Part::Firings => "when it fired".to_owned(),
        Part::Named(name) => format!("`{name}`"),
    };
    let row = |(name, parts): (&str, Vec<Part>)| (printable(name), listing(parts.into_iter().map(describe), "and"));
    needs.with(need).into_iter().map(row).collect()
}

fn division(program: &Program, needs: &Needs, key: &str) -> String {
    let threads = if needs.has(Need::State) { "one at a time, as they keep state" } else { "all" };
    let cluster = match Division::of(program, needs) {
        Division::ByTuple => "any worker can take any tuple\n".to_owned(),
        Division::ByKey => format!("divided by {key}\n"),
        Division::Whole(obstacles) => {
            let reasons: String = obstacles.iter().map(|obstacle| format!("  - {obstacle}\n")).collect();
            format!("one worker must take everything\n{reasons}")
        }
    };
    format!("Threads for the rules: {threads}\nOn a cluster: {cluster}")
}

/// A title above two columns.
fn section(title: &str, rows: &[(String, String)]) -> String {
    /// One long name must not push every line to the right.
    const WIDEST: usize = 48;
    let width = rows.iter().map(|(name, _)| name.width()).filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let line = |(name, text): &(String, String)| {
        format!("  {name}{}  {text}", " ".repeat(width.saturating_sub(name.width()))).trim_end().to_owned() + "\n"
    };
    format!("{title}\n{}", rows.iter().map(line).collect::<String>())
}
