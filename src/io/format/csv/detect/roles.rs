//! How unlikely a line is as a title, as a line of units and as a row.
//!
//! Costs are points, which add up over the lines of a reading. The usual case costs nothing.

use super::columns::Column;
use super::cut::Cut;
use super::grid::Line;
use crate::io::format::csv::kind::{Kind, is_address, number};
use crate::io::format::csv::scan::BLANKS;

/// For a line that can hardly have the role.
const UNFIT: f64 = 9.0;
const PLAIN_TITLE: f64 = 0.1;
const BAD_ROW: f64 = 2.0;

const TIME_NAMES: [&str; 8] = ["time", "date", "stamp", "zeit", "datum", "fecha", "heure", "day"];
const UNIT_SIGNS: [char; 9] = ['[', '(', '%', '°', '/', 'µ', '²', '³', '^'];
const UNITS: &str = "a bar c cm db deg degc eur f g h hpa hz k kg km kpa kw kwh l lux m ma mbar mg min ml mm ms mv mw \
                     pa ppb ppm psi rpm s t usd v w wh";

/// What stands between a title and the rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Below {
    Nothing,
    Header,
    /// A header that calls its times by a usual name.
    TimeHeader,
}

impl Cut<'_> {
    pub fn row_cost(&self, index: usize) -> f64 {
        let line = &self.lines[index];
        if !line.is_whole(self.width) {
            return BAD_ROW;
        }
        let likeness = self.likeness(line);
        if likeness.misfits > 0 {
            let misfits = (1.5 + 1.5 * likeness.misfits as f64).min(6.0);
            return misfits + points(likeness.misfits_times, 1.0) + points(self.is_set_apart(index), 2.0);
        }
        let lacks_index = line.kinds()[0] == Kind::Empty && self.columns[0].empties == 0 && likeness.fits > 0;
        match self.columns[0].kind() {
            Some(Kind::Time) if lacks_index && self.numbered_names(line).is_some() => 4.0,
            Some(_) if lacks_index => 2.0,
            _ => points(line.is_rule() && likeness.recurring == 0, 3.0),
        }
    }

    pub fn title_cost(&self, index: usize, below: Below) -> f64 {
        let line = &self.lines[index];
        let likeness = self.likeness(line);
        let is_like_row = likeness.fits > 0 && likeness.misfits == 0;
        let starts_with_value = line.kinds()[0].is_typed();
        if line.has_typed() && self.declared_first.is_some() {
            return 0.0;
        }
        if !line.is_whole(self.width) {
            return self.ragged_title_cost(index, below);
        }
        let filled = self.width - line.count(Kind::Empty);
        let is_padded = self.gaps(line) > 0 && (self.has_typed_columns || (filled == 1 && self.width > 2));
        // Settings come in pairs, and between blanks a sentence may have as many words as the table has columns.
        let is_setting =
            (self.width == 2 || self.delimiter == BLANKS) && below == Below::TimeHeader && !self.names_time(line);
        let cost = if is_like_row && starts_with_value {
            6.0
        } else if line.has_typed() {
            0.4
        } else if is_setting {
            0.0
        } else if filled == 0 || is_padded || self.names_facts(index) || line.is_rule() {
            PLAIN_TITLE
        } else if !self.has_typed_columns && (likeness.recurring > 0 || line.cells().any(is_address)) {
            UNFIT
        } else {
            self.row_cost(index).max(4.0)
        };
        let is_pair = self.width == 2 && likeness.misfits_times && likeness.fits == 1 && !self.names_time(line);
        cost + points(below == Below::Nothing && self.declared_first.is_none() && !is_pair, UNFIT)
    }

    fn ragged_title_cost(&self, index: usize, below: Below) -> f64 {
        let line = &self.lines[index];
        // Over a table of words, nothing but its width speaks against a line as the header.
        let may_name = || line.width() + 1 == self.width || self.of_width(line.width(), index + 1).next().is_some();
        let is_set_apart = self.lines.get(index + 1).is_none_or(|next| next.after_blank);
        let is_header = !self.has_typed_columns && line.is_names() && !line.is_prose() && !is_set_apart && may_name();

        let likeness = self.likeness(line);
        let is_foreign = |(column, cell): (&Column, &[u8])| number(cell).is_some_and(|value| column.is_unlike(value));
        let is_like_row =
            likeness.fits > 0 && likeness.misfits == 0 && !self.columns.iter().zip(line.cells()).any(is_foreign);
        let has_index = is_like_row && line.kinds()[0].is_typed();
        let is_cut_short = likeness.fits_times || likeness.fits == line.width().max(3);
        if is_header || line.open || (is_like_row && below == Below::Nothing) || (has_index && is_cut_short) {
            4.0
        } else if has_index {
            // A small table of facts may stand above the main one.
            BAD_ROW
        } else {
            PLAIN_TITLE
        }
    }

    /// Whether it names the values of the next line, many of them in columns that the rows leave empty.
    fn names_facts(&self, index: usize) -> bool {
        let Some(facts) = self.lines.get(index + 1).filter(|next| next.has_typed()) else { return false };
        let cells = self.columns.iter().zip(self.lines[index].kinds()).zip(facts.kinds());
        let beyond =
            cells.filter(|((column, name), fact)| column.is_empty() && name.is_text() && **fact != Kind::Empty);
        self.likeness(facts).misfits > 1 && 3 * beyond.count() >= self.width.max(9)
    }

    /// Whether it would pass for a row, so that only a blank line below it can make it a title.
    pub fn is_like_row(&self, line: &Line) -> bool {
        let likeness = self.likeness(line);
        line.is_whole(self.width) && likeness.fits > 0 && likeness.misfits == 0 && self.declared_first.is_none()
    }

    /// For a line between the header and the rows.
    pub fn units_cost(&self, index: usize) -> f64 {
        let line = &self.lines[index];
        let (likeness, is_whole) = (self.likeness(line), line.is_whole(self.width));
        if !is_whole && line.text.starts_with(b"#") && !line.open {
            return 0.0;
        }
        if likeness.recurring > 0 || line.broken || line.open {
            return UNFIT;
        }
        if line.is_rule() {
            return 0.0;
        }
        if line.count(Kind::Empty) == self.width {
            return 2.0;
        }
        let cells = || self.columns.iter().zip(line.kinds()).zip(line.cells());
        let has_unit = cells().any(|((column, _), cell)| column.kind().is_some() && is_unit(cell));
        // A `1` is a unit only among others, and not where it starts a count of the rows.
        let starts_count = line.cell(0) == b"1" && self.lines.get(index + 1).is_some_and(|next| next.cell(0) == b"2");
        let may_scale = (has_unit || likeness.misfits_times) && !starts_count;
        let is_value = |((column, kind), cell): ((&Column, &Kind), &[u8])| {
            column.kind() == Some(*kind) && !(may_scale && is_scale(cell))
        };
        let values = cells().filter(|&cell| is_value(cell)).count();
        let starts_with_value = cells().next().is_some_and(is_value);
        // Such as the height of each sensor. It is a row unless more units follow.
        if is_whole && self.width > 2 && likeness.misfits_times && likeness.misfits == 1 && values > 0 {
            return 5.2;
        }
        let is_row = starts_with_value || likeness.fits_times || values >= likeness.misfits;
        if is_row || !line.has(Kind::Word) || (!is_whole && (likeness.misfits < 2 || likeness.fits > 0)) {
            return UNFIT;
        }
        // A row has its key, even if a word stands in place of its reading.
        let keys = || cells().filter(|((column, _), _)| column.kind().is_none() && !column.is_empty());
        let has_keys = keys().next().is_some() && keys().all(|((_, kind), _)| kind.is_text());
        let is_keyed = has_keys && !has_unit && likeness.misfits == 1 && !likeness.misfits_times;
        let may_be_setting = self.width == 2 && likeness.misfits == 2 && !has_unit && !likeness.misfits_times;
        let base = if is_whole { 1.0 } else { 0.5 };
        base + points(values > 0, 2.0)
            + points(is_keyed, 4.0)
            + points(may_be_setting, 3.0)
            + points(self.is_set_apart(index), 7.0)
    }

    pub fn names_time(&self, line: &Line) -> bool {
        self.columns.iter().zip(line.cells()).any(|(column, cell)| {
            let name = || String::from_utf8_lossy(cell).to_lowercase();
            let is_usual =
                |name: String| name == "t" || name == "ts" || TIME_NAMES.iter().any(|part| name.contains(part));
            column.kind() == Some(Kind::Time) && is_usual(name())
        })
    }

    /// Empty cells above values. The first column does not count, as it is often an index without a name.
    pub fn gaps(&self, line: &Line) -> usize {
        let cells = self.columns.iter().zip(line.kinds()).skip(1);
        cells.filter(|&(column, &kind)| kind == Kind::Empty && !column.is_empty()).count()
    }
}

pub fn points(applies: bool, points: f64) -> f64 {
    if applies { points } else { 0.0 }
}

/// Units such as `1` and `1e-3`, of quantities without a dimension.
fn is_scale(cell: &[u8]) -> bool {
    matches!(cell, b"1" | b"0.001" | [b'1', b'e' | b'E', ..])
}

fn is_unit(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    text.contains(UNIT_SIGNS) || UNITS.split(' ').any(|unit| text.eq_ignore_ascii_case(unit))
}
