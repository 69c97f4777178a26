//! Pieces of a scenario, cut down to one line.

use crate::compiler::syntax::{TokenKind, tokens};
use crate::data::text::printable;

/// A statement without its name and its body.
pub fn heading(statement: &str) -> String {
    let tokens = tokens(statement);
    let second = tokens.iter().filter(|token| !is_blank(token.kind)).nth(1);
    let start = second.filter(|token| token.kind == TokenKind::Colon).map_or(0, |colon| colon.span.end);
    let brace = tokens.iter().find(|token| token.kind == TokenKind::OpenBrace);
    one_line(&statement[start..brace.map_or(statement.len(), |brace| brace.span.start)])
}

/// Without comments, line breaks or the commas that come with them.
pub fn one_line(source: &str) -> String {
    let (mut line, mut follows_blank) = (String::new(), false);
    for token in tokens(source) {
        if is_blank(token.kind) {
            follows_blank = true;
            continue;
        }
        if matches!(token.kind, TokenKind::CloseParen | TokenKind::CloseBracket) {
            line.truncate(line.trim_end_matches(',').len());
        } else if follows_blank && !line.is_empty() && !line.ends_with(['(', '[']) {
            line.push(' ');
        }
        line += &printable(&source[token.span]);
        follows_blank = false;
    }
    line
}

fn is_blank(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Space | TokenKind::Newline | TokenKind::Comment)
}
