//! A scenario's text, cut into pieces that a page can colour.

use crate::compiler::syntax::{TokenKind, tokens};

const MOST_BYTES: usize = 32 << 10;

/// Pairs of a CSS class, which may be empty, and a text.
pub fn listing(source: &str) -> Vec<(&'static str, String)> {
    let shown = &source[..source.floor_char_boundary(MOST_BYTES)];
    let mut pieces: Vec<(&str, String)> = Vec::new();
    for token in tokens(shown) {
        let class = match token.kind {
            TokenKind::Comment => "comment",
            TokenKind::Reserved => "keyword",
            TokenKind::Number | TokenKind::Time | TokenKind::Text => "literal",
            TokenKind::Variable | TokenKind::Context => "variable",
            _ => "",
        };
        match pieces.last_mut() {
            Some((last, text)) if *last == class => *text += &shown[token.span],
            _ => pieces.push((class, shown[token.span].to_owned())),
        }
    }
    if shown.len() < source.len() {
        pieces.push(("comment", format!("\n… and {} more bytes", source.len() - shown.len())));
    }
    pieces
}
