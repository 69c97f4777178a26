//! Users' text and counts, as messages and tables show them.

use std::ops::Range;

use comfy_table::{CellAlignment, Row, Table, presets};
use indicatif::HumanCount;

/// Users' text, on one line and with nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|one| if one.is_control() { one.escape_default().to_string() } else { one.to_string() }).collect()
}

/// As [`printable`], but cut short after `most` characters.
pub fn harmless(text: &str, most: usize) -> String {
    printable(&truncated(text, most))
}

/// With `…` in place of what follows the first `most` characters.
pub fn truncated(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A user's text inside a message.
pub fn quote(text: &str) -> String {
    format!("`{}`", harmless(text, 60))
}

/// As much of a cell or a name as a page has room for.
pub fn excerpt(text: &[u8]) -> String {
    const MOST_CHARACTERS: usize = 120;
    truncated(&String::from_utf8_lossy(&text[..text.len().min(4 * (MOST_CHARACTERS + 1))]), MOST_CHARACTERS)
}

/// "a, b and c", cut short if it is long.
pub fn listing(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    const MOST: usize = 20;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => shown.concat(),
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let word = word.to_lowercase();
    let length = word.chars().count();
    let close = |candidate: &&str| length <= LONGEST && candidate.chars().count().abs_diff(length) <= length / 3 + 1;
    let distances =
        candidates.into_iter().filter(close).map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    let (distance, name) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= length.div_ceil(3) && distance < length).then_some(name)
}

/// The help for a `word` that is none of the `names`.
pub fn choice_help(word: &str, names: &[&str]) -> String {
    let all = || format!("choose among {}", listing(names.iter().copied().map(quote), "and"));
    nearest(word, names.iter().copied()).map_or_else(all, |meant| format!("did you mean {}?", quote(meant)))
}

/// As in `1 row` and `1,008 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// Rows as lines with `gap` spaces between their columns. The columns in `numbers` are flush right.
pub fn aligned(rows: impl IntoIterator<Item: Into<Row>>, indent: &str, gap: u16, numbers: Range<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, gap));
        if numbers.contains(&column.index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().map(|line| format!("{indent}{}\n", line.trim_end())).collect()
}
