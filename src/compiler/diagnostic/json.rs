//! Diagnostics as a tool reads them.

use serde_json::{Value, json};

use super::{Diagnostic, Sources, Span};
use crate::error::Fault;

/// Unlike a terminal, a tool is given all of them.
pub fn json(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Value> {
    let entry = |found: &Diagnostic| {
        let fix = found.fix.as_ref();
        let related = |(span, note): &(Span, String)| json!({ "message": note, "place": place(*span, sources) });
        json!({
            "severity": if found.is_error() { "error" } else { "warning" },
            "code": found.code.id,
            "message": found.message,
            "help": found.advice(sources),
            "place": place(found.span, sources),
            "fix": fix.map(|fix| json!({ "replacement": fix.replacement, "place": place(fix.span, sources) })),
            "related": found.related.iter().map(related).collect::<Value>(),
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

fn place(span: Span, sources: &Sources) -> Value {
    let source = sources.get(span.file);
    let [start, end] = [span.start, span.end].map(|byte| {
        let byte = source.text.floor_char_boundary(byte as usize);
        let (line, column) = source.line_column(byte);
        json!({ "line": line, "column": column, "byte": byte })
    });
    json!({ "file": source.name, "start": start, "end": end })
}
