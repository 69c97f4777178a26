//! Markdown in which users' text stays text.

use lsp_types::{Documentation, MarkupContent, MarkupKind};

pub fn content(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn documentation(value: String) -> Documentation {
    Documentation::MarkupContent(content(value))
}

pub fn code(source: &str) -> String {
    let longest_run = source.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}pol\n{source}\n{fence}\n")
}

/// Keeps what is in single backticks as code, and lets nothing else be markup.
pub fn prose(text: &str) -> String {
    let line = |line: &str| {
        let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        let (mut shown, mut in_span) = (String::new(), false);
        for c in line.chars() {
            if c == '`' && has_spans {
                in_span = !in_span;
            } else if !in_span && "\\`*_[]<>#|~&".contains(c) {
                shown.push('\\');
            }
            shown.push(c);
        }
        shown
    };
    text.split(['\n', '\r']).map(line).collect::<Vec<_>>().join("\n")
}
