//! Diagnostics as a tool reads them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Diagnostic, FileId, Sources, Span, advice};
use crate::error::Fault;

/// Unlike a terminal, a tool is given all of them.
pub fn json(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Value> {
    let mut places = Places { sources, line_starts: HashMap::new() };
    let entry = |found: &Diagnostic| {
        let fix = found.fix.as_ref();
        let related: Vec<_> =
            found.related.iter().map(|(span, note)| json!({ "message": note, "place": places.of(*span) })).collect();
        json!({
            "severity": if found.is_error() { "error" } else { "warning" },
            "code": found.code.id,
            "message": found.message,
            "help": found.help.clone().or_else(|| fix.map(|fix| advice(fix, sources))),
            "place": places.of(found.span),
            "fix": fix.map(|fix| json!({ "replacement": fix.replacement, "place": places.of(fix.span) })),
            "related": related,
        })
    };
    diagnostics.iter().map(entry).collect()
}

/// A fault that lies outside the scenario's text, in the same shape.
pub fn fault_json(fault: &Fault) -> Value {
    json!({
        "severity": "error",
        "code": null,
        "message": fault.message,
        "help": fault.help,
        "place": null,
        "fix": null,
        "related": [],
    })
}

/// Agrees with [`Sources::line_column`], without reading a file from its start for each of many places.
struct Places<'a> {
    sources: &'a Sources,
    line_starts: HashMap<FileId, Vec<usize>>,
}

impl Places<'_> {
    fn of(&mut self, span: Span) -> Value {
        let source = self.sources.get(span.file);
        let text = source.text.as_str();
        let starts = self.line_starts.entry(span.file).or_insert_with(|| {
            let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
        });
        let [start, end] = [span.start, span.end].map(|byte| {
            let byte = text.floor_char_boundary(byte as usize);
            let line = starts.partition_point(|&start| start <= byte);
            let before = &text[starts[line - 1]..byte];
            let before = if line == 1 { before.trim_start_matches('\u{FEFF}') } else { before };
            json!({ "line": line, "column": before.chars().count() + 1, "byte": byte })
        });
        json!({ "file": source.name, "start": start, "end": end })
    }
}
