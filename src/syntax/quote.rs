//! Names and text as a scenario spells them.

use super::tokens::{RESERVED, continues_word, starts_word};
use crate::time::{DAY, HOUR, MINUTE, SECOND};

/// A column's name as one writes it: bare where it can be, else in backticks.
pub fn column_source(name: &str) -> String {
    let bare = name.starts_with(starts_word) && name.chars().all(continues_word) && !RESERVED.contains(&name);
    if bare { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) }
}

/// A string literal on one line that reads back as `text`.
pub fn text_source(text: &str) -> String {
    let mut source = String::from('"');
    for c in text.chars() {
        match c {
            '"' => source.push_str("\\\""),
            '\\' => source.push_str("\\\\"),
            '\n' => source.push_str("\\n"),
            '\r' => source.push_str("\\r"),
            '\t' => source.push_str("\\t"),
            _ => source.push(c),
        }
    }
    source + "\""
}

/// In the largest unit that leaves it whole or makes it at least ten, and rounded up.
pub fn duration_source(micros: i64) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s")];
    let fitting = units.into_iter().find(|&(unit, _)| micros % unit == 0 || micros >= 10 * unit);
    let (unit, name) = fitting.unwrap_or((SECOND / 1000, "ms"));
    format!("{}{name}", ((micros + unit - 1) / unit).max(1))
}

/// A piece of the scenario for a message, in backticks and short enough to read.
pub(super) fn cite(source: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = source.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(LONGEST).collect();
    let more = if shown.len() < source.len() { "…" } else { "" };
    if source.starts_with('`') { format!("{shown}{more}") } else { format!("`{shown}{more}`") }
}
