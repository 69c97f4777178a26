//! Chooses the delimiter by comparing the tables that each would give.

use std::cmp::Reverse;

use super::Clues;
use super::grid::{Kind, Line, split};
use super::layout::Layout;
use crate::fault::Fault;
use crate::io::csv::field::content;
use crate::io::csv::scan::{BLANKS, UNSPLIT};
use crate::table::looks_typed;

const CHARACTERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// How well a table fits, with the weightiest evidence first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    is_steady: bool,
    has_schema_names: bool,
    /// Either the header is as wide as the rows, or no line stands above them.
    explains_top: bool,
    typed_cells: usize,
    /// Words that hold another delimiter, as `5;2` does when `1,5;2,5` is cut at its commas.
    muddled_cells: Reverse<usize>,
    ragged_rows: Reverse<usize>,
    /// Decides only where there are no rows to go by.
    names: usize,
}

pub fn choose<'a>(clues: &Clues<'a>) -> Result<Layout<'a>, Fault> {
    let present = CHARACTERS.into_iter().chain([BLANKS]).filter(|&byte| memchr::memchr(byte, clues.text).is_some());
    let mut tables: Vec<(Score, Layout)> = Vec::new();
    for layout in present.map(|delimiter| Layout::new(clues, delimiter)).filter(|layout| layout.width > 1) {
        let score = score(&layout, clues);
        let is_table = match layout.delimiter {
            BLANKS => {
                is_aligned_table(&layout, score, clues) && !tables.iter().any(|rival| beats_blanks(rival, &layout))
            }
            _ => is_delimited_table(&layout, score, clues),
        };
        tables.extend(is_table.then_some((score, layout)));
    }
    tables.sort_by_key(|(score, _)| Reverse(*score));
    if let [(best, first), (next, second), ..] = &tables[..]
        && best == next
    {
        let line = clues.line_at(first.header_line().unwrap_or(&first.lines[0]).span.start);
        let [first, second] = [first, second].map(|layout| format!("\"{}\"", layout.delimiter.escape_ascii()));
        return Err(Fault::new(format!("{}:{line}: the delimiter could be {first} or {second}", clues.name))
            .help(format!("declare `input {{ delimiter {first} }}` or `input {{ delimiter {second} }}`")));
    }
    let whole = Layout::new(clues, UNSPLIT);
    let is_named = whole.header_line().is_some_and(|header| header.holds(clues.names));
    let best = tables.into_iter().next().filter(|(score, _)| score.has_schema_names || !is_named);
    Ok(best.map_or(whole, |(_, layout)| layout))
}

/// A delimiter for adding columns to a file that has only one.
pub fn unused(clues: &Clues) -> u8 {
    let cuts = |delimiter| split(clues.text, clues.top..clues.text.len(), delimiter, &[]);
    let is_unused =
        |&byte: &u8| clues.settings.decimal != Some(byte) && cuts(byte).iter().all(|line| line.width() == 1);
    CHARACTERS.into_iter().find(is_unused).unwrap_or(b',')
}

fn score(layout: &Layout, clues: &Clues) -> Score {
    let header = layout.header_line();
    let rows = layout.rows().count();
    let ragged = layout.lines[layout.data..].iter().filter(|line| !line.open).count().saturating_sub(rows);
    let has_full_header = header.is_some_and(|header| header.width() >= layout.width);
    let is_rival = |byte: &u8| *byte != layout.delimiter && CHARACTERS.contains(byte);
    let muddled = |line: &Line| words(line).filter(|word| word.iter().any(is_rival)).count();
    Score {
        is_steady: rows + usize::from(has_full_header) > ragged && !header.is_some_and(|header| header.broken),
        has_schema_names: header.is_some_and(|header| header.holds(clues.names)),
        explains_top: has_full_header || (header.is_none() && layout.data == 0),
        typed_cells: layout.rows().map(|row| row.count(Kind::Typed)).sum(),
        muddled_cells: Reverse(layout.rows().map(muddled).sum()),
        ragged_rows: Reverse(ragged),
        names: if rows == 0 { layout.width } else { 0 },
    }
}

/// The words of a line that stand outside quotes.
fn words<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a [u8]> {
    let is_quoted = |column| content(line.text, line.field(column)).quoted;
    (0..line.width())
        .filter(move |&column| line.kinds()[column] == Kind::Word && !is_quoted(column))
        .map(|column| line.cell(column))
}

/// Tells a table from one column of prose, or of numbers with decimal commas.
fn is_delimited_table(layout: &Layout, score: Score, clues: &Clues) -> bool {
    let first = &layout.lines[0];
    if !score.is_steady {
        // Under a plain header, rows that do not fit are bad rows.
        let is_plain = layout.header == Some(0) && first.width() > 1 && !first.is_spaced();
        return is_plain || score.has_schema_names && clues.names.len() > 1;
    }
    let has_full_header = layout.header.is_some() && score.explains_top;
    if layout.delimiter == b',' && !has_full_header && layout.rows().all(|row| looks_typed(row.text.trim_ascii())) {
        let has_whole_numbers =
            layout.lines[layout.data..].iter().any(|line| line.width() == 1 && line.has(Kind::Typed));
        let is_decimal = first.width() == 1 || (has_whole_numbers && layout.width == 2);
        if clues.settings.decimal.map_or(is_decimal, |decimal| decimal == b',') {
            return false;
        }
    }
    if first.width() > 1 || (has_full_header && (score.typed_cells > 0 || score.has_schema_names)) {
        return true;
    }
    // The first line is either a title or the name of the only column.
    let Reverse(ragged) = score.ragged_rows;
    let is_prose = layout.rows().all(|row| row.is_spaced() && row.kinds()[0] != Kind::Typed);
    let is_broken = layout.lines.iter().any(|line| line.text.starts_with(b"\"") && line.width() > 1);
    is_broken || (!is_prose && layout.header.unwrap_or(layout.data) + ragged <= 2 + layout.rows().count() / 4)
}

/// Spaces are everywhere, so they delimit only columns that are steady and numeric, and not a date from its time.
fn is_aligned_table(layout: &Layout, score: Score, clues: &Clues) -> bool {
    let (rows, Reverse(ragged)) = (layout.rows().count(), score.ragged_rows);
    if !score.is_steady {
        return false;
    }
    if score.has_schema_names && score.explains_top && clues.names.len() > 1 {
        return true;
    }
    let is_stamp = |row: &Line| looks_typed(row.text.trim_ascii()) && !is_number_list(row);
    let is_numeric = match layout.header {
        Some(_) if score.explains_top => score.typed_cells * 2 >= rows.max(1),
        _ => score.typed_cells * 2 > rows * layout.width,
    };
    is_numeric && ragged <= 1 + rows / 10 && layout.rows().filter(|row| is_stamp(row)).count() * 2 <= rows
}

fn is_number_list(row: &Line) -> bool {
    (0..row.width()).all(|column| fast_float2::parse::<f64, _>(row.cell(column)).is_ok())
}

/// Whether the spaces are merely padding or text within a table that has another delimiter.
fn beats_blanks((score, rival): &(Score, Layout), blanks: &Layout) -> bool {
    let is_left_over = |row: &Line| words(row).any(|word| word.contains(&rival.delimiter));
    let has_full_header = rival.header.is_some() && score.explains_top;
    let may_be_decimal = rival.delimiter == b',' && !has_full_header && !blanks.rows().any(is_left_over);
    score.is_steady && !may_be_decimal
}
