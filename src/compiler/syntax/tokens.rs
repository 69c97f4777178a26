//! Coarse tokens that cover every byte of any text, well formed or not.

use std::ops::Range;

use logos::{Lexer, Logos};

use crate::data::source_text::{RESERVED, continues_word, starts_word};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// In bytes.
    pub span: Range<usize>,
}

// Tokens that can be long end in a callback, since an unoptimised logos takes stack for each turn of a loop.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(subpattern clock = r"[0-9]{1,2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?")]
pub enum TokenKind {
    /// Spaces and tabs, or a leading byte order mark.
    #[regex(r"[ \t]+")]
    Space,
    #[regex(r"\r\n|\n|\r")]
    Newline,
    /// From `#` up to the line's end.
    #[token("#", |lexer| bump_while(lexer, |c| !is_line_break(c)))]
    Comment,
    /// Any word that is not reserved, `seed` and `schema` too.
    #[regex(r"[A-Za-z_]|[^\x00-\x7F]", word)]
    Word,
    Reserved,
    /// A column in backticks.
    #[token("`", quoted)]
    Quoted,
    #[token("$", sigil)]
    Variable,
    #[token("@", sigil)]
    Context,
    /// With whatever follows it at once: `%`, a unit, or letters that mean nothing.
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9]+)?%?", suffix)]
    Number,
    /// A date, a date with a time, or a clock time.
    #[regex(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(T(?&clock)(Z|[+-][0-9]{2}:[0-9]{2})?)?", suffix)]
    #[regex(r"(?&clock)", suffix)]
    Time,
    #[token("\"", text)]
    #[token("\"\"\"", long_text)]
    Text,
    /// An operator written in symbols; `and` and the like are [`Reserved`](Self::Reserved).
    #[regex(r"==|!=|<=|>=|[<>+*/-]")]
    Operator,
    #[token("=")]
    Assign,
    #[token("=>")]
    Arrow,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    /// A string or a name in backticks that never ends.
    Unclosed,
    /// Nothing in this language. The spellings of other languages stay whole, so that each earns one message.
    #[regex(r"&&|\|\||<>|->|===|!==")]
    #[token("//", |lexer| bump_while(lexer, |c| !is_line_break(c)))]
    #[regex("['‘“]", foreign_text, priority = 10)]
    Unknown,
}

/// The tokens of `text` in order, with no gap between them.
pub fn tokens(text: &str) -> Vec<Token> {
    let classify = |(kind, span): (Result<TokenKind, ()>, Range<usize>)| {
        let spelling = &text[span.clone()];
        let kind = match kind {
            Ok(TokenKind::Word) if RESERVED.contains(&spelling) => TokenKind::Reserved,
            Ok(kind) => kind,
            Err(()) if spelling.starts_with(['"', '`']) => TokenKind::Unclosed,
            Err(()) if span.start == 0 && spelling == "\u{FEFF}" => TokenKind::Space,
            Err(()) => TokenKind::Unknown,
        };
        Token { kind, span }
    };
    TokenKind::lexer(text).spanned().map(classify).collect()
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

pub(super) fn is_foreign_quote(c: char) -> bool {
    matches!(c, '\'' | '‘' | '’' | '“' | '”')
}

fn bump_while(lexer: &mut Lexer<TokenKind>, belongs: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
}

fn suffix(lexer: &mut Lexer<TokenKind>) {
    bump_while(lexer, continues_word);
}

fn word(lexer: &mut Lexer<TokenKind>) -> Option<()> {
    lexer.slice().starts_with(starts_word).then(|| suffix(lexer))
}

fn sigil(lexer: &mut Lexer<TokenKind>) -> Option<()> {
    lexer.remainder().starts_with(starts_word).then(|| suffix(lexer))
}

fn text(lexer: &mut Lexer<TokenKind>) -> Option<()> {
    let mut escaped = false;
    for c in lexer.remainder().chars().take_while(|&c| !is_line_break(c)) {
        lexer.bump(c.len_utf8());
        if c == '"' && !escaped {
            return Some(());
        }
        escaped = c == '\\' && !escaped;
    }
    None
}

fn long_text(lexer: &mut Lexer<TokenKind>) -> Option<()> {
    let rest = lexer.remainder();
    let end = rest.find("\"\"\"");
    lexer.bump(end.unwrap_or(rest.len()));
    bump_while(lexer, |c| c == '"');
    end.map(drop)
}

fn quoted(lexer: &mut Lexer<TokenKind>) -> Option<()> {
    let rest = lexer.remainder();
    let mut backticks = rest.match_indices('`').map(|(at, _)| at).peekable();
    while let Some(at) = backticks.next() {
        if backticks.next_if_eq(&(at + 1)).is_some() {
            continue;
        }
        if rest[..at].contains(is_line_break) && rest[at + 1..].starts_with(continues_word) {
            break;
        }
        lexer.bump(at + 1);
        return Some(());
    }
    bump_while(lexer, |c| !is_line_break(c));
    None
}

fn foreign_text(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    let end = rest.char_indices().find(|&(_, c)| is_foreign_quote(c) || is_line_break(c));
    if let Some((at, quote)) = end.filter(|&(_, c)| is_foreign_quote(c)) {
        lexer.bump(at + quote.len_utf8());
    }
}

/// A piece of the scenario for a message, in backticks and short enough to read.
pub(super) fn cite(source: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = source.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(LONGEST).collect();
    let more = if shown.len() < source.len() { "…" } else { "" };
    if source.starts_with('`') { format!("{shown}{more}") } else { format!("`{shown}{more}`") }
}
