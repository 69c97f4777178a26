//! Diagnostics as a terminal shows them.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use super::{Diagnostic, Sources, Span};
use crate::data::text::truncated;

const MOST_DIAGNOSTICS: usize = 30;
const MOST_RELATED: usize = 8;
/// In characters: of a line on either side of a place, of the place itself, and of a message.
const MOST_CONTEXT: usize = 100;
const MOST_MARKED: usize = 120;
const MOST_PROSE: usize = 1000;

/// Stands for a file's name in ariadne's output. Nothing else there can hold it, as it is a control character.
const PLACEHOLDER: char = '\0';

/// Shows the diagnostics in the order given. Of too many it shows the first, errors before warnings.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let mut shown: Vec<usize> = (0..diagnostics.len()).collect();
    shown.sort_by_key(|&index| !diagnostics[index].is_error());
    shown.truncate(MOST_DIAGNOSTICS);
    shown.sort_unstable();
    let mut reports: Vec<String> = shown.iter().map(|&index| report(&diagnostics[index], sources, colour)).collect();
    if diagnostics.len() > shown.len() {
        reports.push(format!("… and {} more\n", diagnostics.len() - shown.len()));
    }
    reports.join("\n")
}

fn report(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let (kind, tint) =
        if diagnostic.is_error() { (ReportKind::Error, Color::Red) } else { (ReportKind::Warning, Color::Yellow) };
    let related = diagnostic.related.iter().take(MOST_RELATED).map(|(span, note)| (*span, note.as_str(), Color::Blue));
    let places: Vec<_> = [(diagnostic.span, diagnostic.code.title, tint)].into_iter().chain(related).collect();
    let excerpts: Vec<_> = places.iter().map(|&(span, ..)| Excerpt::new(sources, span)).collect();

    let id = |index: usize| format!("{PLACEHOLDER}{index}");
    let marked = |index: usize| (id(index), excerpts[index].marked.clone());
    let mut report = Report::build(kind, marked(0))
        .with_config(Config::new().with_index_type(IndexType::Char).with_color(colour))
        .with_code(diagnostic.code.id)
        .with_message(prose(&diagnostic.message));
    for (index, (_, note, tint)) in places.into_iter().enumerate() {
        report.add_label(Label::new(marked(index)).with_message(prose(note)).with_color(tint));
    }
    if let Some(help) = diagnostic.advice(sources) {
        report.set_help(help.lines().map(prose).collect::<Vec<_>>().join("\n"));
    }
    if diagnostic.related.len() > MOST_RELATED {
        report.set_note(format!("{} more places take part", diagnostic.related.len() - MOST_RELATED));
    }

    let texts = excerpts.iter().enumerate().map(|(index, excerpt)| (id(index), &excerpt.text));
    let mut bytes = Vec::new();
    report.finish().write(ariadne::sources(texts), &mut bytes).expect("writing to memory cannot fail");
    with_locations(&String::from_utf8_lossy(&bytes), &excerpts)
}

/// ariadne counts lines and columns within an excerpt (its line offset does not reach the margin), so the true
/// numbers go in afterwards, and the margin widens to hold them.
fn with_locations(report: &str, excerpts: &[Excerpt]) -> String {
    let width = excerpts.iter().map(|excerpt| excerpt.line.to_string().len()).max().unwrap_or(1);
    let (indent, rule) = (" ".repeat(width - 1), "─".repeat(width - 1));
    let (mut excerpts, mut number) = (excerpts.iter(), 0);
    let mut lines = report.lines().map(str::trim_end);
    let mut shown = format!("{}\n", lines.next().unwrap_or_default());
    for line in lines {
        shown += &if let Some((before, after)) = line.split_once(PLACEHOLDER)
            && let Some(excerpt) = excerpts.next()
        {
            number = excerpt.line;
            let after = after.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit());
            format!("{indent}{before}{}{after}\n", excerpt.location)
        } else if let Some((margin, rest)) = line.split_once('│') {
            match margin.strip_suffix("1 ") {
                Some(margin) => format!("{margin}{number:>width$} │{rest}\n"),
                None => format!("{indent}{line}\n"),
            }
        } else {
            line.replacen('─', &format!("{rule}─"), 1) + "\n"
        };
    }
    shown
}

/// The line on which a place starts, cut to a readable width. ariadne sees nothing else of the file.
struct Excerpt {
    text: String,
    /// In characters. Given bytes, ariadne 0.6 can panic on a second place in a line that is not ASCII.
    marked: Range<usize>,
    line: usize,
    /// `file:line:column`.
    location: String,
}

impl Excerpt {
    fn new(sources: &Sources, span: Span) -> Self {
        const BREAKS: [char; 2] = ['\n', '\r'];
        let file = sources.get(span.file);
        let (before, rest) = file.text.split_at(file.text.floor_char_boundary(span.start as usize));
        let before = before.rsplit(BREAKS).next().unwrap_or_default().trim_start_matches('\u{FEFF}');
        let rest = rest.split(BREAKS).next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(span.start) as usize));

        let backwards: String = before.chars().rev().take(MOST_CONTEXT + 1).collect();
        let before: String = printable(&backwards, MOST_CONTEXT).chars().rev().collect();
        let (marked, after) = (printable(marked, MOST_MARKED), printable(after, MOST_CONTEXT));
        // An empty place marks the character after it, and at a line's end that is the added space.
        let text = format!("{before}{marked}{after} ");
        let start = before.chars().count();

        let (line, column) = sources.line_column(span);
        Self {
            text,
            line,
            marked: start..start + marked.chars().count().max(1),
            location: format!("{}:{line}:{column}", prose(&file.name)),
        }
    }
}

fn prose(text: &str) -> String {
    printable(text, MOST_PROSE)
}

/// At most `most` characters, with a stand-in for each that could steer the terminal or reorder the line.
fn printable(text: &str, most: usize) -> String {
    let stand_in = |c| match c {
        '\t' => c,
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7F'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    truncated(text, most).chars().map(stand_in).collect()
}
