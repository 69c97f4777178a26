//! How regular and well typed the table of a reading is. Shares count, not sums, so that a long file is judged as a
//! short one is.

use super::Context;
use super::cut::Cut;
use super::grid::Line;
use super::readings::Reading;
use super::roles::points;
use crate::io::format::csv::kind::{Kind, number};
use crate::io::format::csv::scan::{BLANKS, UNSPLIT, is_blank};

const REGULAR: f64 = 12.0;
const TYPED: f64 = 6.0;
/// For cells that still hold a delimiter, as `5;2` does when `1,5;2,5` is cut at its commas.
const UNCUT: f64 = 8.0;
/// For a header with a name for each column.
const NAMED: f64 = 4.0;
/// As blanks are everywhere.
const BLANK_DELIMITER: f64 = 3.0;
/// The cells of this many rows are judged.
const ROWS: usize = 100;

pub fn score(cut: &Cut, reading: &Reading, context: &Context) -> f64 {
    let (all, delimiter) = (cut.lines.len() - reading.first, cut.delimiter);
    let rows = cut.of_width(reading.width, reading.first);
    let regular = if all == 0 { points(reading.titles == 0, 1.0) } else { share(rows.clone().count(), all) };
    let rows: Vec<&Line> = rows.take(ROWS).collect();
    let count = |test: fn(Kind) -> bool| rows.iter().flat_map(|row| row.kinds()).filter(|&&kind| test(kind)).count();
    let typed = share(count(Kind::is_typed), count(Kind::is_typed) + count(Kind::is_text));

    let is_named = reading.header.is_some_and(|header| {
        header.width() > 1 && header.width() + 1 >= reading.width && !header.is_prose() && !header.broken
    });
    let uncut_rows = rows.iter().map(|row| uncut_row(row, delimiter, context)).sum::<f64>() / rows.len().max(1) as f64;
    let uncut_names = match reading.header {
        Some(header) => uncut(header, delimiter, 0.35),
        None => cut.lines[..reading.first].last().map_or(0.0, |title| uncut(title, delimiter, 0.0) / 2.0),
    };
    let is_broken = reading.header.is_some_and(|header| header.broken);
    let preamble = reading.preamble_cost.min(4.0) + 4.0 * share(reading.titles, cut.lines.len());
    let is_prose = reading.header.is_none_or(|header| header.width() != reading.width)
        && rows.iter().all(|row| row.is_prose() && !row.kinds()[0].is_typed());
    let rarity = match delimiter {
        BLANKS if cut.has_typed_columns => BLANK_DELIMITER,
        BLANKS => 5.0,
        UNSPLIT => 0.1,
        _ => {
            points(context.settings.decimal == Some(delimiter), 2.0) + points(is_prose && reading.header.is_some(), 3.0)
        }
    };
    let merits = REGULAR * regular + TYPED * typed + points(is_named, NAMED * regular);
    merits - UNCUT * (uncut_rows + uncut_names) - points(is_broken, UNCUT) - reading.header_cost - preamble - rarity
}

/// No reading with this delimiter scores more, the schema aside.
pub fn ceiling(delimiter: u8) -> f64 {
    REGULAR + TYPED + points(delimiter != UNSPLIT, NAMED) - points(delimiter == BLANKS, BLANK_DELIMITER)
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn uncut_row(row: &Line, delimiter: u8, context: &Context) -> f64 {
    if delimiter == b',' && has_decimal_commas(row.text) {
        return uncut(row, delimiter, 0.0).max(0.6);
    }
    if delimiter != BLANKS {
        // One column is always regular, so this is all that can speak against it.
        return uncut(row, delimiter, 0.0) * if delimiter == UNSPLIT { 1.5 } else { 1.0 };
    }
    let text = row.text.trim_ascii();
    let is_one_stamp = Kind::of(text, context.settings) == Kind::Time;
    let mixes_blanks =
        text.contains(&b'\t') && text.windows(3).any(|three| three[1] == b' ' && !three.contains(&b'\t'));
    uncut(row, delimiter, 0.0).max(points(is_one_stamp, 1.0)).max(points(mixes_blanks, 0.5))
}

/// The share of a line's cells that another delimiter would cut. A comma or semicolon with a space after it may be
/// prose, and counts with the weight given.
pub fn uncut(line: &Line, delimiter: u8, prose: f64) -> f64 {
    let weight = |column: usize| {
        let (cell, kind) = (line.cell(column), line.kinds()[column]);
        if line.is_quoted(column) || kind == Kind::Time {
            return 0.0;
        }
        if is_number_list(cell) {
            return points(delimiter == UNSPLIT || kind != Kind::Number, 1.0);
        }
        let marks = cell.iter().enumerate().map(|(at, byte)| match byte {
            b',' | b';' if cell.get(at + 1) == Some(&b' ') => prose,
            b',' | b';' | b'\t' | b'|' => points(kind.is_text(), 1.0),
            _ => 0.0,
        });
        marks.fold(0.0, f64::max)
    };
    let filled = line.width() - line.count(Kind::Empty);
    (0..line.width()).map(weight).sum::<f64>() / filled.max(1) as f64
}

/// Whether blanks part it, and each of its commas is then within a number.
fn has_decimal_commas(text: &[u8]) -> bool {
    let pieces = || text.trim_ascii().split(|&byte| is_blank(byte));
    pieces().nth(1).is_some()
        && pieces()
            .filter(|piece| piece.contains(&b','))
            .all(|piece| number(piece).is_some() && !piece.starts_with(b",") && !piece.ends_with(b","))
}

/// Whether most of it is numbers with blanks between them.
fn is_number_list(cell: &[u8]) -> bool {
    let pieces = || cell.split(|&byte| is_blank(byte)).filter(|piece| !piece.is_empty()).take(ROWS);
    let count = pieces().count();
    count > 1 && 2 * pieces().filter(|piece| number(piece).is_some()).count() > count
}
