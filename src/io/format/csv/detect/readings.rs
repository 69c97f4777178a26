//! Lists the ways to read a cut: which line is the header, and which the first row.

use super::Context;
use super::cut::Cut;
use super::grid::Line;
use super::header::HEADLESS;
use super::roles::{Below, points};
use crate::data::table::Header;

const MOST_UNIT_LINES: usize = 5;
/// No header makes up for titles that cost more, so the search ends there.
const DEAREST_TITLES: f64 = 150.0;
/// For a header that has all the names of the schema.
const SCHEMA_BONUS: f64 = 40.0;

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub header: Option<&'a Line<'a>>,
    /// The index of the first row, which is the number of lines if there is none.
    pub first: usize,
    pub width: usize,
    pub titles: usize,
    /// Of the header, or of having none.
    pub header_cost: f64,
    /// Of the titles and units.
    pub preamble_cost: f64,
    rows_cost: f64,
}

impl Reading<'_> {
    pub fn cost(&self) -> f64 {
        self.header_cost + self.preamble_cost + self.rows_cost
    }
}

pub fn schema_bonus(names: &[&str]) -> f64 {
    points(!names.is_empty(), SCHEMA_BONUS)
}

struct Lister<'a, 'b> {
    cut: &'b Cut<'a>,
    /// For each line, the cost of all from there on as rows.
    rows_from: Vec<f64>,
    readings: Vec<Reading<'a>>,
}

/// The readings that the declarations allow, the likeliest first. There is at least one. `comments` stand above the
/// cut's lines.
pub fn list<'a>(cut: &Cut<'a>, comments: &'a [Line<'a>], context: &Context) -> Vec<Reading<'a>> {
    let mut rows_from = vec![0.0; cut.lines.len() + 1];
    for index in (0..cut.lines.len()).rev() {
        rows_from[index] = rows_from[index + 1] + cut.row_cost(index);
    }
    let mut lister = Lister { cut, rows_from, readings: Vec::new() };
    match (context.settings.header, cut.lines.first()) {
        (Some(Header::Line(_)), Some(header)) => lister.with_header(header, 1, 0.0, 0.0),
        (None, _) => {
            lister.with_comment_as_header(comments, context.names);
            lister.with_any_header(context.names);
            lister.without_header();
        }
        _ => lister.without_header(),
    }
    lister.readings.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
    lister.readings
}

impl<'a> Lister<'a, '_> {
    fn without_header(&mut self) {
        let (cut, mut preamble_cost) = (self.cut, 0.0);
        let last = cut.declared_first.unwrap_or(cut.lines.len().saturating_sub(1));
        for first in 0..=last {
            if cut.declared_first.is_none_or(|declared| declared == first) {
                self.readings.push(Reading {
                    header: None,
                    first,
                    width: cut.width,
                    titles: first,
                    header_cost: HEADLESS,
                    preamble_cost,
                    rows_cost: self.rows_from[first],
                });
            }
            if first == last || (preamble_cost > DEAREST_TITLES && cut.declared_first.is_none()) {
                break;
            }
            preamble_cost += cut.title_cost(first, Below::Nothing);
        }
    }

    fn with_any_header(&mut self, names: &[&str]) {
        let cut = self.cut;
        let (mut titles, mut titles_over_times, mut is_below_row) = (0.0, 0.0, false);
        for (index, line) in cut.lines[..cut.declared_first.unwrap_or(cut.lines.len())].iter().enumerate() {
            let is_named = (cut.width - 1..=cut.width).contains(&line.width()) && line.holds(names);
            let cost = cut.header_cost(line, index + 1);
            let cost = if is_named { Some(cost.unwrap_or(HEADLESS) - SCHEMA_BONUS) } else { cost };
            if let Some(cost) = cost {
                let above = if cut.names_time(line) { titles_over_times } else { titles };
                let among_rows = points(is_below_row && !cut.is_set_apart(index), 8.0);
                self.with_header(line, index + 1, cost, above + among_rows);
            }
            titles += cut.title_cost(index, Below::Header);
            titles_over_times += cut.title_cost(index, Below::TimeHeader);
            is_below_row = cut.is_like_row(line) || (is_below_row && !line.after_blank);
            // The first line as a row or as the header would be cheaper than any header further down.
            if titles_over_times > DEAREST_TITLES.min(self.rows_from[0] + 2.0 * HEADLESS + schema_bonus(names)) {
                break;
            }
        }
    }

    /// Of the last comments that are as wide as the rows, that is the last of `# x,y`, and the first of `#x,y`.
    fn with_comment_as_header(&mut self, comments: &'a [Line<'a>], names: &[&str]) {
        let cut = self.cut;
        let full = || comments.iter().rev().take_while(|line| line.is_whole(cut.width));
        if let Some(named) = full().find(|line| line.holds(names)) {
            return self.with_header(named, 0, -SCHEMA_BONUS, 0.0);
        }
        let candidates = || full().take_while(|line| !line.has_typed());
        let is_glued = |line: &&Line| line.text.starts_with(b"#");
        let glued = candidates().take_while(is_glued).last();
        // In a table of words the first line is the header, unless it reads like a remark.
        let is_first_line = glued.is_some() && comments.len() == 1 && !cut.has_typed_columns && cut.width > 1;
        if let Some(header) = glued.or(candidates().next()) {
            self.with_header(header, 0, if is_first_line { -2.0 } else { 2.0 }, 0.0);
        }
    }

    /// Adds a reading for each number of lines of units, which start at `below`.
    fn with_header(&mut self, header: &'a Line<'a>, below: usize, header_cost: f64, mut preamble_cost: f64) {
        let cut = self.cut;
        let (width, titles) = (cut.width_under(header, below), below.saturating_sub(1));
        let mut add = |first: usize, preamble_cost| {
            let rows_cost = self.rows_from[first];
            let header = Some(header);
            self.readings.push(Reading { header, first, width, titles, header_cost, preamble_cost, rows_cost });
        };
        if let Some(first) = cut.declared_first {
            return add(first, preamble_cost);
        }
        add(below, preamble_cost);
        let mut units = 0;
        for (index, line) in cut.lines.iter().enumerate().skip(below) {
            let is_comment = line.text.starts_with(b"#") && line.width() != cut.width;
            units += usize::from(!is_comment);
            if units > MOST_UNIT_LINES || (index + 1 == cut.lines.len() && !is_comment) {
                break;
            }
            preamble_cost += cut.units_cost(index);
            add(index + 1, preamble_cost);
        }
    }
}
