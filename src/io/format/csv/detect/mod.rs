//! Works out what a scenario does not declare about a file: encoding, delimiter, header and first data line.
//!
//! Each delimiter and width gives a [cut](cut::Cut) of the first lines. Its [readings] differ in the header and the
//! first row, and are ranked by how well each line suits its [role](roles). The best of each cut then gets a [score]
//! for its table. Where two readings are close, the [choice] is left to the user.

mod choice;
mod columns;
mod cut;
mod grid;
mod header;
mod quoting;
mod readings;
mod roles;
mod score;
mod window;

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use self::choice::{CHARACTERS, Candidate};
use self::grid::Line;
use self::window::physical_lines;
use super::chunk::Shape;
use super::faults::unclosed_quote;
use super::field::cell;
use super::footer::Footer;
use super::kind::Kind;
use super::scan::{UNSPLIT, after_break, count_breaks, is_break};
use super::{Dialect, Head};
use crate::data::table::{Header, InputSettings};
use crate::error::Fault;
use crate::io::bytes::Source;
use crate::io::format::MOST_COLUMNS;

/// What is known before a delimiter is tried.
struct Context<'a> {
    name: &'a str,
    text: &'a [u8],
    settings: &'a InputSettings,
    /// The schema's column names.
    names: &'a [&'a str],
    /// Declared, or given by a `sep=` line.
    delimiter: Option<u8>,
    /// The lines starting with `#` at the top. Their quotes mean nothing.
    comments: Vec<Range<usize>>,
    /// Where the declared header starts, or else the first line after those.
    top: usize,
    /// Where the declared first data line starts.
    data: Option<usize>,
}

/// Reads the preamble, and leaves `source` at the first data line. The head's sample is still empty.
pub fn head(source: &mut Source, settings: &InputSettings, names: &[&str]) -> Result<(Head, Shape, Footer), Fault> {
    let (encoding, len) = window::open(source, settings)?;
    let text = &source.ahead()[..len];
    let context = Context::new(source.name(), text, settings, names)?;
    let grids = choice::grids(&context);
    let chosen = choice::choose(&grids, &context)?;
    let Candidate { cut, reading, .. } = &chosen;
    check(&chosen, &context)?;
    let names = column_names(&chosen);
    let data = chosen.data(reading, &context);
    // A header among the comments may have lost its `#`, and more comments may be its units.
    let header = reading
        .header
        .map(|line| context.comments.iter().find(|comment| comment.end == line.span.end).unwrap_or(&line.span).clone());
    let below_header = header.as_ref().map_or(data, |header| after_break(text, header.end));
    let between = grid::split(text, below_header..data, cut.delimiter, settings);
    let delimiter = if cut.delimiter == UNSPLIT { context.unused_delimiter() } else { cut.delimiter };
    let shape = Shape { delimiter: cut.delimiter, width: names.len(), has_header: header.is_some() };
    let footer =
        if settings.footer == Some(false) { Footer::default() } else { cut.footer(reading.first, names.len()) };
    let header_line = header.as_ref().map(|header| context.line_at(header.start));
    let head = Head {
        dialect: Dialect { delimiter, line_end: usual_line_end(cut.lines, text), encoding },
        unit_lines: between.into_iter().filter(|line| line.width() == names.len()).map(|line| line.span).collect(),
        quoting: quoting::of(cut.of_width(reading.width, reading.first), cut.delimiter, names.len()),
        names,
        preamble: text[..data].to_vec(),
        header,
        header_line,
        data_line: context.line_at(data) + u64::from(header_line.is_some() && !is_break(text[data - 1])),
        sample: Vec::new(),
        sample_lines: Vec::new(),
    };
    drop(chosen);
    source.skip(data);
    Ok((head, shape, footer))
}

impl<'a> Context<'a> {
    fn new(name: &'a str, text: &'a [u8], settings: &'a InputSettings, names: &'a [&'a str]) -> Result<Self, Fault> {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        if let Some(delimiter) = settings.delimiter.filter(|&byte| byte == b'"' || is_break(byte) || !byte.is_ascii()) {
            return Err(Fault::new(format!("{name}: `{}` cannot be a delimiter", delimiter.escape_ascii())));
        }
        let start = if text.starts_with(MARK) { MARK.len() } else { 0 };
        let line = |number: u64| physical_lines(text, start).nth(number.saturating_sub(1) as usize);
        let hint =
            line(1).and_then(|first| Some((delimiter_hint(&text[first.clone()])?, after_break(text, first.end))));
        let data = settings.data_line.map(|number| line(number).map_or(text.len(), |line| line.start));
        let mut top = hint.map_or(start, |(_, after)| after).min(data.unwrap_or(usize::MAX));
        let mut comments = Vec::new();
        if let Some(Header::Line(number)) = settings.header.filter(|_| start < text.len()) {
            let is_filled = |line: &Range<usize>| !text[line.clone()].trim_ascii().is_empty();
            let Some(header) = line(number).filter(is_filled) else {
                return Err(Fault::new(format!("{name}:{number}: the header is declared here, but there is no text"))
                    .help("correct `header` in `input { }`; lines count from 1, blank ones too"));
            };
            if data.is_some_and(|data| data <= header.start) {
                return Err(Fault::new(format!(
                    "{name}:{number}: the data is declared to start at or above this header"
                ))
                .help(format!("declare `input {{ data {} }}` or a later line", number + 1)));
            }
            top = header.start;
        } else {
            let mut lines = physical_lines(&text[..data.unwrap_or(text.len())], top)
                .filter(|line| !text[line.clone()].trim_ascii().is_empty())
                .peekable();
            comments.extend(std::iter::from_fn(|| lines.next_if(|line| text[line.start] == b'#')));
            // If every line starts with a hash sign, none is a comment.
            match lines.next().map(|line| line.start).or(data) {
                Some(first) => top = first,
                None => comments.clear(),
            }
        }
        let delimiter = settings.delimiter.or(hint.map(|(delimiter, _)| delimiter));
        Ok(Self { name, text, settings, names, delimiter, comments, top, data })
    }

    /// For adding columns to a file that has only one.
    fn unused_delimiter(&self) -> u8 {
        let lines = |delimiter| grid::split(self.text, self.top..self.text.len(), delimiter, self.settings);
        let is_unused =
            |&byte: &u8| self.settings.decimal != Some(byte) && lines(byte).iter().all(|line| line.width() == 1);
        CHARACTERS.into_iter().find(is_unused).unwrap_or(b',')
    }

    fn line_at(&self, position: usize) -> u64 {
        count_breaks(&self.text[..position]) + 1
    }
}

/// The delimiter in Excel's `sep=;`.
fn delimiter_hint(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (key, [delimiter, rest @ ..]) = line.split_at_checked(4)? else { return None };
    let is_hint = key.eq_ignore_ascii_case(b"sep=") && rest.iter().all(|byte| byte == delimiter || *byte == b' ');
    Some(*delimiter).filter(|&delimiter| is_hint && delimiter.is_ascii() && delimiter != b'"')
}

/// Refuses a table that is beyond a limit, or whose header is damaged.
fn check(Candidate { cut, reading, .. }: &Candidate, context: &Context) -> Result<(), Fault> {
    let name = context.name;
    if let Some(first) = reading.header.or(cut.of_width(reading.width, reading.first).next()) {
        let (line, width) = (context.line_at(first.span.start), reading.width);
        if first.open {
            return Err(unclosed_quote(name, context.line_at(first.span.start + first.field(first.width() - 1).start)));
        }
        if first.broken {
            return Err(Fault::new(format!("{name}:{line}: the header has text after a closing quote")).help(
                "write a quote inside a name twice, or declare the delimiter, as in `input { delimiter \":\" }`",
            ));
        }
        if width > MOST_COLUMNS {
            return Err(Fault::new(format!("{name}:{line}: this line has {width} columns, over the limit of 100,000"))
                .help("keep fewer columns, or turn the table so that its columns become rows"));
        }
    }
    Ok(())
}

fn column_names(Candidate { cut, reading, .. }: &Candidate) -> Vec<String> {
    let Some(header) = reading.header else {
        let width = if cut.lines.is_empty() { 0 } else { reading.width };
        return (1..=width).map(|column| format!("c{column}")).collect();
    };
    // A file that is saved twice may get a second byte order mark.
    let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
    let name =
        |column| String::from_utf8_lossy(&cell(header.text, header.field(column))).trim_matches(is_padding).to_owned();
    let mut names: Vec<String> = (0..header.width().min(reading.width)).map(name).collect();
    if names.len() < reading.width {
        // Rows that merely end in a delimiter must not shift the names.
        let ends_empty = cut.of_width(reading.width, reading.first).all(|row| row.kinds().last() == Some(&Kind::Empty));
        names.insert(if ends_empty { names.len() } else { 0 }, String::new());
    }
    number_repeats(&mut names);
    names
}

/// Makes `flag_1` and `flag_2` of two columns `flag`, so that neither is taken for the other.
fn number_repeats(names: &mut [String]) {
    let mut taken = HashSet::default();
    let repeats = names.iter().filter(|name| !taken.insert((*name).clone()) && !name.is_empty());
    let mut last_numbers: HashMap<String, usize> = repeats.map(|name| (name.clone(), 0)).collect();
    for name in names {
        let Some(number) = last_numbers.get_mut(name) else { continue };
        *name = loop {
            *number += 1;
            let numbered = format!("{name}_{number}");
            if taken.insert(numbered.clone()) {
                break numbered;
            }
        };
    }
}

fn usual_line_end(lines: &[Line], text: &[u8]) -> &'static [u8] {
    let count = |end: &&[u8]| {
        lines.iter().filter(|line| text[line.span.end..after_break(text, line.span.end)] == **end).count()
    };
    // Of equals, the last wins.
    [&b"\r"[..], b"\r\n", b"\n"].into_iter().max_by_key(count).unwrap_or(b"\n")
}
