//! Tells totals and footnotes from rows. Only those that no row follows are the footer.

use super::kind::{Kind, has_letter};
use crate::data::table::{InputSettings, labels_totals};

/// These label figures below a table, but may also be the last value of a column of text.
const STATISTICS: [&str; 15] = [
    "average",
    "avg",
    "count",
    "durchschnitt",
    "max",
    "maximum",
    "mean",
    "median",
    "min",
    "minimum",
    "mittel",
    "mittelwert",
    "moyenne",
    "std",
    "stdev",
];
const NOTE_MARKS: [&str; 10] = ["*", "#", "(", "[", "//", "--", "©", "†", "¹", "²"];

/// What a line at the end of the input can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Row,
    /// Part of a footer that has begun above it, and otherwise a row.
    Either,
    Footer,
}

/// What a footer differs from.
#[derive(Clone, Debug, Default)]
pub struct Footer {
    /// For each column, whether it holds numbers or times. Empty if no footer is looked for.
    pub typed: Vec<bool>,
    /// Whether rows have labels or notes of the same kind in their text, which then tell nothing.
    pub rows_look_alike: bool,
}

impl Footer {
    pub fn judge(&self, cells: &[&[u8]], after_blank: bool) -> Ending {
        let Some(column) = cells.iter().position(|cell| !cell.is_empty()) else { return Ending::Row };
        let (first, is_ragged) = (cells[column], cells.len() != self.typed.len());
        let is_alone = cells[column + 1..].iter().all(|cell| cell.is_empty());
        // That is how DOS ends a file.
        if first == b"\x1a" && is_alone && !self.typed.is_empty() {
            return Ending::Footer;
        }
        let Some(&replaces_value) = self.typed.get(column) else { return Ending::Row };
        if after_blank && column > 0 && self.typed[0] {
            return Ending::Footer;
        }
        let text = String::from_utf8_lossy(first);
        let is_label = (kind(first) == Kind::Word && has_letter(first)) || (NOTE_MARKS.contains(&&*text) && !is_alone);
        let may_be_value = !replaces_value && !is_ragged;
        let is_word_list = self.typed.len() <= 2 && !self.typed.contains(&true);
        if !is_label || first.contains(&0) || (may_be_value && (self.rows_look_alike || is_word_list)) {
            return Ending::Row;
        }

        let lead = text.split([' ', ':']).next().unwrap_or_default();
        let is_statistic = STATISTICS.iter().any(|label| lead.trim_end_matches('.').eq_ignore_ascii_case(label));
        let is_footer = if replaces_value {
            let is_end = is_alone && ["end", "eof"].iter().any(|end| text.eq_ignore_ascii_case(end));
            labels_totals(lead) || is_statistic || is_note(&text) || self.is_prose(cells) || is_end || after_blank
        } else {
            let is_set_apart = is_ragged && is_alone && after_blank;
            ((is_alone || is_ragged) && (is_note(&text) || words(first) >= 6)) || is_set_apart
        };
        if is_footer || labels_totals(&text) {
            Ending::Footer
        } else if !may_be_value || is_statistic {
            Ending::Either
        } else {
            Ending::Row
        }
    }

    /// Whether a line is a sentence, which delimiters may have cut, where rows have values.
    fn is_prose(&self, cells: &[&[u8]]) -> bool {
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        let count: usize = filled().map(|cell| words(cell)).sum();
        if cells.len() != self.typed.len() {
            return count >= if cells.len() == 1 { 2 } else { 3 };
        }
        let mut values = cells.iter().zip(&self.typed).filter(|(_, is_typed)| **is_typed).map(|(cell, _)| kind(cell));
        let lacks_values = values.clone().count() > 1 && !values.any(Kind::is_typed);
        count >= 3 && (filled().count() == 1 || lacks_values)
    }
}

fn kind(cell: &[u8]) -> Kind {
    Kind::of(cell, &InputSettings::default())
}

fn words(cell: &[u8]) -> usize {
    let is_word = |piece: &&[u8]| piece.len() > 1 && has_letter(piece) && !piece.iter().any(u8::is_ascii_digit);
    cell.split(|&byte| byte == b' ').filter(is_word).count()
}

/// Such as `* estimated`, `1) estimated` or `Source: the weather service`.
fn is_note(text: &str) -> bool {
    let is_label = |label: &str| label.chars().all(|c| c.is_alphabetic() || c == ' ');
    NOTE_MARKS.iter().any(|mark| text.starts_with(mark))
        || text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(") ")
        || text
            .split_once(':')
            .is_some_and(|(label, rest)| is_label(label) && (rest.is_empty() || rest.starts_with(' ')))
}
