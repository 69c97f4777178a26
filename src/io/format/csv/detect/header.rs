//! How unlikely a line is as the header, in the points of the other [roles](super::roles).

use foldhash::HashSet;

use super::columns::Column;
use super::cut::Cut;
use super::grid::Line;
use super::roles::points;
use crate::io::format::csv::kind::{Kind, is_address, number};

/// For a table without a header. A line that costs as much as the header is in doubt.
pub const HEADLESS: f64 = 3.5;

impl Cut<'_> {
    /// Nothing if it cannot be the header. The lines below it start at `below`.
    pub fn header_cost(&self, line: &Line, below: usize) -> Option<f64> {
        if line.width() != self.width {
            return self.uneven_header_cost(line, below);
        }
        let filled = self.width - line.count(Kind::Empty);
        let texts = line.kinds().iter().filter(|kind| kind.is_text()).count();
        if filled == 0 || line.is_rule() {
            return None;
        }
        let gaps = points(self.gaps(line) > 0, if filled == 1 { 3.5 } else { 1.5 });
        let recurring = self.likeness(line).recurring as f64 / texts.max(1) as f64;
        let values = if self.width > 1 { 6.0 * recurring * recurring } else { 0.0 };
        let mut cells = self.columns.iter().zip(line.cells());
        let has_address = cells.any(|(column, cell)| column.holds_addresses() && is_address(cell));
        let nulls = line.count(Kind::Null);
        let is_null_row = nulls == filled || (nulls > 1 && self.likeness(line).misfits == 0);
        let no_names = points(is_null_row || has_address, 6.0);
        // Under names of groups, such as `t,a,,b,`, the line whose cells repeat is not the header.
        let has_rival = self.lines[..below.saturating_sub(1)].last().is_some_and(|above| {
            let has_inner_gap = above.kinds().windows(2).any(|pair| pair[0] == Kind::Empty && pair[1] != Kind::Empty);
            above.is_whole(self.width) && above.is_names() && has_inner_gap && !line.after_blank
        });
        let names: HashSet<_> = line.cells().filter(|cell| !cell.is_empty()).collect();
        let repeats = points(has_rival && names.len() < filled, 4.0);
        Some(gaps + values.max(self.typed_names_cost(line)) + no_names + repeats)
    }

    fn uneven_header_cost(&self, line: &Line, below: usize) -> Option<f64> {
        let next = self.lines.get(below)?;
        let fits = self.width_under(line, below) == self.width;
        if line.has_typed() || !line.has(Kind::Word) {
            return None;
        }
        if line.width() == 1 {
            return (fits && !next.after_blank && !line.cell(0).contains(&b' ')).then_some(2.0);
        }
        if line.is_prose() && !self.of_width(self.width, below).next().is_some_and(Line::is_spaced) {
            return None;
        }
        let has_rows = self.of_width(line.width(), below).any(|row| row.has_typed() || !self.has_typed_columns);
        Some(if fits || has_rows { 1.5 } else { HEADLESS })
    }

    /// Numbers are names if they are unlike the values below them, and the more so if they count up.
    fn typed_names_cost(&self, line: &Line) -> f64 {
        let may_be_value =
            |(column, kind): (&Column, &Kind)| kind.is_typed() && column.kind().is_none_or(|own| own == *kind);
        if !self.columns.iter().zip(line.kinds()).any(may_be_value) {
            return 0.0;
        }
        let starts_with_value = line.kinds()[0].is_typed();
        let cost = 6.0 + points(starts_with_value || self.likeness(line).fits_times, 5.0);
        let Some(numbers) = self.numbered_names(line).filter(|numbers| numbers.len() > 1) else { return cost };
        let step = numbers[1].1 - numbers[0].1;
        let counts_up = step > 0.0 && numbers.windows(2).all(|pair| pair[1].1 - pair[0].1 == step);
        let are_years = counts_up && step <= 10.0 && numbers.iter().all(|(_, year)| (1800.0..=2100.0).contains(year));
        let are_unlike = numbers.iter().all(|&(column, value)| self.columns[column].is_unlike(value));
        let is_series = counts_up && numbers.len() > 2;
        if starts_with_value && are_unlike && is_series && numbers[0].1 == 0.0 {
            1.0
        } else if starts_with_value && are_unlike && numbers.iter().all(|&(_, value)| value >= 100.0) {
            HEADLESS
        } else if starts_with_value {
            cost
        } else if are_years || (are_unlike && is_series) {
            cost - 5.0
        } else if are_unlike {
            cost - 3.0
        } else {
            cost - points(is_series && line.kinds()[0] == Kind::Empty, 2.0)
        }
    }

    /// The line's numbers with their columns, if they are whole and all differ.
    pub fn numbered_names(&self, line: &Line) -> Option<Vec<(usize, f64)>> {
        let mut seen = HashSet::default();
        let mut as_name = |column| {
            let cell = line.cell(column);
            (cell.iter().all(u8::is_ascii_digit) && seen.insert(cell)).then_some((column, number(cell)?))
        };
        (0..self.width).filter(|&column| line.kinds()[column] == Kind::Number).map(&mut as_name).collect()
    }
}
