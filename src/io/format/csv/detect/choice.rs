//! Compares the readings of all delimiters, and stops where two are close.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Context;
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
pub fn grids<'a>(context: &Context<'a>) -> Vec<Grid<'a>> {
    let is_present = |&byte: &u8| memchr::memchr(byte, context.text).is_some();
    let delimiters = match context.delimiter {
        Some(delimiter) => vec![delimiter],
        None => CHARACTERS.into_iter().chain([BLANKS]).filter(is_present).chain([UNSPLIT]).collect(),
    };
    delimiters.into_iter().map(|delimiter| Grid::new(delimiter, context)).collect()
}

impl<'a> Grid<'a> {
    fn new(delimiter: u8, context: &Context<'a>) -> Self {
        let cut = |part| split(context.text, part, delimiter, context.settings);
        let mut lines = cut(context.top..context.data.unwrap_or(context.text.len()));
        lines.extend(context.data.into_iter().flat_map(|data| cut(data..context.text.len())));
        // Only the last few can be the header.
        let comments = context.comments[context.comments.len().saturating_sub(10)..].iter().filter_map(|comment| {
            let whole = cut(comment.clone()).pop()?;
            let is_remark = whole.text.starts_with(b"# ") && !whole.holds(context.names);
            cut(comment.start + 1..comment.end).pop().filter(|_| is_remark).or(Some(whole))
        });
        Self { delimiter, comments: comments.collect(), lines }
    }

    /// The commonest width above one, and that of the last rows of values, as settings above may outnumber them.
    fn widths(&self, context: &Context) -> Vec<usize> {
        let first = self.lines.iter().position(|line| context.data.is_none_or(|data| line.span.start >= data));
        let lines = self.lines[first.unwrap_or(0)..].iter().filter(|line| line.width() > 1);
        let mut counts = HashMap::default();
        for (index, line) in lines.clone().enumerate() {
            counts.entry(line.width()).or_insert((0, Reverse(index))).0 += 1;
        }
        let commonest = counts.iter().max_by_key(|(_, count)| **count).map_or(1, |(&width, _)| width);
        let last = lines.rev().find(|line| counts[&line.width()].0 > 1 && line.has_typed()).map(Line::width);
        [commonest].into_iter().chain(last.filter(|&last| last > commonest)).collect()
    }

    fn candidate(&'a self, width: usize, context: &Context) -> Candidate<'a> {
        let cut = Cut::new(self.delimiter, width, &self.lines, context);
        let readings = readings::list(&cut, &self.comments, context);
        let reading = readings[0];
        let rival = readings.get(1).copied().filter(|next| next.cost() - reading.cost() < CLOSE);
        Candidate { score: score(&cut, &reading, context), cut, reading, rival }
    }

    /// Whether the first line plainly has several fields. Rows with just one are then bad rows.
    fn starts_with_fields(&self, context: &Context) -> bool {
        self.lines.first().is_some_and(|first| {
            let has_mark = first.text.iter().any(|byte| CHARACTERS.contains(byte));
            has_mark
                && first.kinds()[0] != Kind::Number
                && uncut(first, UNSPLIT, 0.0) > 0.0
                && !first.holds(context.names)
        })
    }
}

pub fn choose<'a>(grids: &'a [Grid<'a>], context: &Context) -> Result<Candidate<'a>, Fault> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, grid) in grids.iter().enumerate() {
        let most = ceiling(grid.delimiter) + readings::schema_bonus(context.names);
        if candidates.iter().any(|candidate| candidate.score >= most + CLOSE) {
            continue;
        }
        let is_last_resort = candidates.is_empty() && index + 1 == grids.len();
        let is_listed = |&width: &usize| {
            is_last_resort || width > 1 || (grid.delimiter == UNSPLIT && !grid.starts_with_fields(context))
        };
        candidates
            .extend(grid.widths(context).into_iter().filter(is_listed).map(|width| grid.candidate(width, context)));
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = candidates.remove(0);
    // One column is what remains if no delimiter is convincing, and has no declaration.
    let is_rival = |other: &&Candidate| {
        let delimiters = [best.cut.delimiter, other.cut.delimiter];
        best.score - other.score < CLOSE && delimiters[0] != delimiters[1] && !delimiters.contains(&UNSPLIT)
    };
    if let Some(rival) = candidates.iter().find(is_rival) {
        let line = context.line_at(best.reading.header.map_or(context.top, |header| header.span.start));
        let [first, second] = [&best, rival].map(|candidate| format!("\"{}\"", candidate.cut.delimiter.escape_ascii()));
        return Err(Fault::new(format!("{}:{line}: the delimiter could be {first} or {second}", context.name))
            .help(format!("declare `input {{ delimiter {first} }}` or `input {{ delimiter {second} }}`")));
    }
    match best.rival {
        Some(rival) if context.settings.header.is_none() || context.data.is_none() => Err(best.doubt(rival, context)),
        _ => Ok(best),
    }
}

impl Candidate<'_> {
    /// Where the rows of a reading start in the window.
    pub fn data(&self, reading: &Reading, context: &Context) -> usize {
        let first = self.cut.lines.get(reading.first).map(|line| line.span.start);
        context.data.or(first).unwrap_or(self.cut.end)
    }

    fn doubt(&self, rival: Reading, context: &Context) -> Fault {
        let header_line = |reading: &Reading| reading.header.map(|header| context.line_at(header.span.start));
        let data_line = |reading: &Reading| context.line_at(self.data(reading, context));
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
        Fault::new(format!("{}:{line}: this line {problem}", context.name))
            .help(format!("declare `input {{ {first} }}` or `input {{ {second} }}`"))
    }
}
