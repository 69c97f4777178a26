//! Compares the readings of all delimiters, and stops where two are close.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Clues;
use super::cut::Cut;
use super::grid::{Line, split};
use super::readings::{self, Reading};
use super::score::{ceiling, score, uncut};
use crate::error::Fault;
use crate::io::format::csv::kind::Kind;
use crate::io::format::csv::scan::{BLANKS, UNSPLIT};

pub const CHARACTERS: [u8; 4] = *b",;\t|";
/// Readings that are fewer points apart are in doubt.
const CLOSE: f64 = 0.95;

/// The window's lines under one delimiter.
pub struct Grid<'a> {
    delimiter: u8,
    comments: Vec<Line<'a>>,
    pub lines: Vec<Line<'a>>,
}

/// The best reading of a cut.
pub struct Candidate<'a> {
    pub cut: Cut<'a>,
    pub reading: Reading<'a>,
    /// Another that is close.
    rival: Option<Reading<'a>>,
    score: f64,
}

/// One for each delimiter that may be the file's.
pub fn grids<'a>(clues: &Clues<'a>) -> Vec<Grid<'a>> {
    let is_present = |&byte: &u8| memchr::memchr(byte, clues.text).is_some();
    let delimiters = match clues.delimiter {
        Some(delimiter) => vec![delimiter],
        None => CHARACTERS.into_iter().chain([BLANKS]).filter(is_present).chain([UNSPLIT]).collect(),
    };
    delimiters.into_iter().map(|delimiter| Grid::new(delimiter, clues)).collect()
}

impl<'a> Grid<'a> {
    fn new(delimiter: u8, clues: &Clues<'a>) -> Self {
        let cut = |part| split(clues.text, part, delimiter, clues.settings);
        let mut lines = cut(clues.top..clues.data.unwrap_or(clues.text.len()));
        lines.extend(clues.data.into_iter().flat_map(|data| cut(data..clues.text.len())));
        // Only the last few can be the header.
        let comments = clues.comments[clues.comments.len().saturating_sub(10)..].iter().filter_map(|comment| {
            let whole = cut(comment.clone()).pop()?;
            let is_remark = whole.text.starts_with(b"# ") && !whole.holds(clues.names);
            cut(comment.start + 1..comment.end).pop().filter(|_| is_remark).or(Some(whole))
        });
        Self { delimiter, comments: comments.collect(), lines }
    }

    /// The commonest width above one, and that of the last rows of values, as settings above may outnumber them.
    fn widths(&self, clues: &Clues) -> Vec<usize> {
        let first = self.lines.iter().position(|line| clues.data.is_none_or(|data| line.span.start >= data));
        let lines = self.lines[first.unwrap_or(0)..].iter().filter(|line| line.width() > 1);
        let mut tallies = HashMap::default();
        for (index, line) in lines.clone().enumerate() {
            tallies.entry(line.width()).or_insert((0, Reverse(index))).0 += 1;
        }
        let commonest = tallies.iter().max_by_key(|(_, tally)| **tally).map_or(1, |(&width, _)| width);
        let last = lines.rev().find(|line| tallies[&line.width()].0 > 1 && line.has_typed()).map(Line::width);
        [commonest].into_iter().chain(last.filter(|&last| last > commonest)).collect()
    }

    fn candidate(&'a self, width: usize, clues: &Clues) -> Candidate<'a> {
        let cut = Cut::new(self.delimiter, width, &self.lines, clues);
        let readings = readings::list(&cut, &self.comments, clues);
        let reading = readings[0];
        let rival = readings.get(1).copied().filter(|next| next.cost() - reading.cost() < CLOSE);
        Candidate { score: score(&cut, &reading, clues), cut, reading, rival }
    }

    /// Whether the first line plainly has several fields. Rows with just one are then bad rows.
    fn starts_with_fields(&self, clues: &Clues) -> bool {
        self.lines.first().is_some_and(|first| {
            let has_mark = first.text.iter().any(|byte| CHARACTERS.contains(byte));
            has_mark
                && first.kinds()[0] != Kind::Number
                && uncut(first, UNSPLIT, 0.0) > 0.0
                && !first.holds(clues.names)
        })
    }
}

pub fn choose<'a>(grids: &'a [Grid<'a>], clues: &Clues) -> Result<Candidate<'a>, Fault> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, grid) in grids.iter().enumerate() {
        let most = ceiling(grid.delimiter) + readings::schema_bonus(clues.names);
        if candidates.iter().any(|candidate| candidate.score >= most + CLOSE) {
            continue;
        }
        let is_last_resort = candidates.is_empty() && index + 1 == grids.len();
        let is_listed = |&width: &usize| {
            is_last_resort || width > 1 || (grid.delimiter == UNSPLIT && !grid.starts_with_fields(clues))
        };
        candidates.extend(grid.widths(clues).into_iter().filter(is_listed).map(|width| grid.candidate(width, clues)));
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = candidates.remove(0);
    // One column is what remains if no delimiter is convincing, and has no declaration.
    let is_rival = |other: &&Candidate| {
        let delimiters = [best.cut.delimiter, other.cut.delimiter];
        best.score - other.score < CLOSE && delimiters[0] != delimiters[1] && !delimiters.contains(&UNSPLIT)
    };
    if let Some(rival) = candidates.iter().find(is_rival) {
        let line = clues.line_at(best.reading.header.map_or(clues.top, |header| header.span.start));
        let [first, second] = [&best, rival].map(|candidate| format!("\"{}\"", candidate.cut.delimiter.escape_ascii()));
        return Err(Fault::new(format!("{}:{line}: the delimiter could be {first} or {second}", clues.name))
            .help(format!("declare `input {{ delimiter {first} }}` or `input {{ delimiter {second} }}`")));
    }
    match best.rival {
        Some(rival) if clues.settings.header.is_none() || clues.data.is_none() => Err(best.doubt(rival, clues)),
        _ => Ok(best),
    }
}

impl Candidate<'_> {
    /// Where the rows of a reading start in the window.
    pub fn data(&self, reading: &Reading, clues: &Clues) -> usize {
        let first = self.cut.lines.get(reading.first).map(|line| line.span.start);
        clues.data.or(first).unwrap_or(self.cut.end)
    }

    fn doubt(&self, rival: Reading, clues: &Clues) -> Fault {
        let header_line = |reading: &Reading| reading.header.map(|header| clues.line_at(header.span.start));
        let data_line = |reading: &Reading| clues.line_at(self.data(reading, clues));
        let mut both = [self.reading, rival];
        both.sort_by_key(|reading| (header_line(reading).unwrap_or(u64::MAX), reading.first));
        let [upper, lower] = &both;
        let (line, problem, declarations) = match (upper.header.zip(header_line(upper)), header_line(lower)) {
            (Some((header, line)), None) => {
                let (found, width) = (header.width(), self.cut.width);
                let problem = if found != width {
                    format!("has {found} fields above rows of {width}, so it could be the header or a title")
                } else if header.has_typed() && header.has(Kind::Word) {
                    "holds both names and numbers, so it could be the header or a row".to_owned()
                } else {
                    "could be the header or a row".to_owned()
                };
                (line, problem, [format!("header {line}"), "header false".to_owned()])
            }
            (Some((_, line)), Some(other)) if line != other => {
                let problem = format!("could be the header, and so could line {other}");
                (line, problem, [line, other].map(|line| format!("header {line}")))
            }
            _ => {
                let problem = format!("could be the first row, and so could line {}", data_line(lower));
                (data_line(upper), problem, both.map(|reading| format!("data {}", data_line(&reading))))
            }
        };
        let [first, second] = declarations;
        Fault::new(format!("{}:{line}: this line {problem}", clues.name))
            .help(format!("declare `input {{ {first} }}` or `input {{ {second} }}`"))
    }
}
