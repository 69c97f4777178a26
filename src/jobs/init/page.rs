//! The text of the scenario.

use indicatif::HumanCount;

use super::Guess;
use super::entry::{Content, Entry, entries};
use super::event_time::EventTime;
use super::input_stats::InputStats;
use super::key::key;
use super::nulls::Nulls;
use super::rules::suggestions;
use crate::compiler::syntax::text_source;
use crate::data::number;
use crate::data::table::{Header, zone_advice};
use crate::data::text::{counted, quote};

/// Remarks line up after entries no longer than this.
const WIDEST_ALIGNED: usize = 44;

pub fn write(input: &InputStats) -> String {
    let (entries, mark) = entries(input);
    let nulls = Nulls::of(&entries, input.settings.nulls.as_deref());
    let time = EventTime::of(&entries);
    let time_columns = time.as_ref().map_or(&[][..], |time| &time.columns);
    let key = key(&entries, time_columns);
    let spared = [time_columns, key.as_ref().map_or(&[], |(columns, _)| columns)].concat();
    let step = time.as_ref().filter(|time| !time.is_ambiguous).map(|time| time.step);
    let rules = suggestions(&entries, &spared, &nulls, step);
    let key = key.map(|key| key_line(&entries, key));
    let paragraphs = [
        overview(input),
        vec!["seed 1".to_owned()],
        block("input", input_settings(input, &entries, mark, &nulls)),
        block("schema", schema(input, &entries, &nulls)),
        event_time(time.as_ref()).into_iter().chain(zone(&entries)).chain(key).collect(),
        ["Remove a `#` to try a rule. `pol doc` lists all errors.".to_owned()]
            .iter()
            .chain(&rules)
            .map(comment)
            .collect(),
    ];
    joined(&paragraphs)
}

pub fn guess(input: &InputStats) -> Guess {
    let (entries, mark) = entries(input);
    let (nulls, time) = (Nulls::of(&entries, None).with_sentinels_last(), EventTime::of(&entries));
    let key = key(&entries, time.as_ref().map_or(&[], |time| &time.columns)).map(|key| key_line(&entries, key));
    let time = time.filter(|time| !time.is_ambiguous).map(|time| format!("time {}", time.expressions[0]));
    Guess {
        input: joined(&[block("input", input_settings(input, &entries, mark, &nulls))]),
        rest: joined(&[block("schema", schema(input, &entries, &nulls)), time.into_iter().chain(key).collect()]),
        sentinels: nulls.sentinels,
    }
}

fn key_line(entries: &[Entry], (columns, reason): (Vec<usize>, &str)) -> String {
    let columns: Vec<String> = columns.iter().map(|&index| entries[index].source()).collect();
    format!("key {}  # {reason}", columns.join(", "))
}

fn joined(paragraphs: &[Vec<String>]) -> String {
    let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n") + "\n");
    paragraphs.collect::<Vec<_>>().join("\n")
}

/// A name or a path may hold line breaks, and what follows them must be comment too.
fn comment(text: impl AsRef<str>) -> String {
    format!("# {}", text.as_ref().replace('\n', "\n# ").replace('\r', "\r# ").replace("\r# \n", "\r\n"))
}

fn block(word: &str, lines: Vec<String>) -> Vec<String> {
    if lines.is_empty() {
        return lines;
    }
    let indented = lines.iter().map(|line| format!("  {line}")).collect();
    [vec![format!("{word} {{")], indented, vec!["}".into()]].concat()
}

fn overview(input: &InputStats) -> Vec<String> {
    let inputs = match &input.inputs[..] {
        [first, others @ ..] if !others.is_empty() => format!("{first} and {} more", others.len()),
        only => only.concat(),
    };
    let (rows, columns) = (counted(input.rows as usize, "row"), counted(input.column_stats.len(), "column"));
    let mut lines = vec![format!("{inputs}: {}, {rows}, {columns}", input.kind)];
    let unnamed = input.column_stats.iter().filter(|stats| stats.column.name.is_empty()).count();
    lines.extend((unnamed > 0).then(|| format!("{} without a name will pass through.", counted(unnamed, "column"))));
    if let Some((place, cause)) = &input.first_bad_row {
        lines.push(format!("{place}: this row is bad: {cause}."));
        lines.push(format!(
            "Mend {}, or run with --on-bad-row pass or skip.",
            counted(input.bad_rows as usize, "such row")
        ));
    }
    if let Some(place) = input.column_stats.iter().find_map(|stats| stats.undecodable.as_ref()) {
        lines
            .push(format!("{place}: this row is not UTF-8. Add the encoding to `input`, as in `encoding \"latin1\"`."));
    }
    lines.iter().map(comment).collect()
}

fn input_settings(input: &InputStats, entries: &[Entry], mark: Option<u8>, nulls: &Nulls) -> Vec<String> {
    let (settings, mut lines) = (&input.settings, Vec::new());
    let character = |byte: u8| text_source(&char::from(byte).to_string());
    lines.extend(settings.encoding.map(|encoding| format!("encoding \"{}\"", encoding.name().to_lowercase())));
    lines.extend(settings.delimiter.map(|delimiter| format!("delimiter {}", character(delimiter))));
    lines.extend(settings.header.map(|header| match header {
        Header::Absent => "header false".to_owned(),
        Header::Line(line) => format!("header {line}"),
    }));
    lines.extend(settings.data_line.map(|line| format!("data {line}")));
    lines.extend(settings.footer.map(|footer| format!("footer {footer}")));
    lines.extend(mark.map(|mark| format!("decimal {}", character(mark))));
    let ambiguous = entries.iter().find_map(|entry| match entry.content {
        Content::AmbiguousNumbers(cell) => Some((quote(cell), quote(entry.name()))),
        _ => None,
    });
    if let Some((cell, name)) = ambiguous {
        let question = format!("The mark of {cell} in {name} may be for decimals or for thousands. Choose a line:");
        lines.extend([&question, "decimal \",\"", "decimal \".\""].map(comment));
    }
    lines.extend(nulls.notes.iter().map(comment));
    let markers: Vec<String> = nulls.markers.iter().map(|marker| text_source(marker)).collect();
    lines.extend((!markers.is_empty()).then(|| format!("nulls {}", markers.join(", "))));
    lines
}

fn schema(input: &InputStats, entries: &[Entry], nulls: &Nulls) -> Vec<String> {
    let declare = |entry: &Entry| -> Vec<String> {
        entry.types(input.kind).iter().map(|ty| format!("{}: {ty}", entry.source())).collect()
    };
    let widths = entries.iter().flat_map(declare).map(|line| line.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
    let lines = |entry: &Entry| match &declare(entry)[..] {
        // Remarks on so many columns would take the scenario over its limit.
        [line] if entries.len() > 10_000 => vec![line.clone()],
        [line] => vec![format!("{line:width$}  {}", comment(remark(entry, nulls)))],
        choices => {
            let (cell, name) = (quote(&entry.stats.example), quote(entry.name()));
            let question = format!("No date in {name} shows which part of {cell} is the day. Choose a line:");
            [&question].into_iter().chain(choices).map(comment).collect()
        }
    };
    entries.iter().flat_map(lines).collect()
}

fn remark(entry: &Entry, nulls: &Nulls) -> String {
    let written = |value: f64| {
        let mut text = Vec::new();
        number::write_shortest(format!("{value:.9e}").parse().unwrap_or(value), &mut text);
        String::from_utf8_lossy(&text).into_owned()
    };
    let values = match (entry.content, &entry.stats.misfit) {
        (Content::Nothing, _) => return "all null".to_owned(),
        (Content::Numbers(numbers), _) => match numbers.spread_without(&nulls.values) {
            spread if spread.count == 0 => return "all null".to_owned(),
            spread if spread.least == spread.greatest => format!("always {}", written(spread.least)),
            spread => format!("{} to {}", written(spread.least), written(spread.greatest)),
        },
        (Content::Text, Some((cell, place))) => format!("text because of {} at {place}", quote(cell)),
        _ => format!("like {}", quote(&entry.stats.example)),
    };
    match nulls.count_in(entry) {
        0 => values,
        count => format!("{values}; {} null", HumanCount(count)),
    }
}

/// The zone that was declared, and what to declare for stamps that lack one.
fn zone(entries: &[Entry]) -> Vec<String> {
    let declared = entries.first().and_then(|entry| entry.stats.column.zone().name());
    let lacking =
        entries.iter().find_map(|entry| Some((entry.name(), entry.stats.column.stamps.unknown_zone.as_ref()?)));
    let advice = lacking.map(|(name, abbreviation)| {
        let problem = format!("{} is text because {}.", quote(name), zone_advice(abbreviation));
        comment(format!("{problem}\nGive that line to `pol init` with -e."))
    });
    declared.map(|name| format!("zone {}", text_source(name))).into_iter().chain(advice).collect()
}

fn event_time(time: Option<&EventTime>) -> Vec<String> {
    let Some(time) = time else { return vec![comment("No event time was found, so episodes count rows.")] };
    let lines = time.expressions.iter().map(|expression| format!("time {expression}"));
    if !time.is_ambiguous {
        return lines.collect();
    }
    ["Once the date's format is chosen above:".to_owned()].into_iter().chain(lines).map(comment).collect()
}
