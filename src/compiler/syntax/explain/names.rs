//! Names that lack their backticks, quotes or `$`.

use std::ops::Range;

use super::Failure;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::grammar::Rule;
use crate::compiler::syntax::outline::Mark;
use crate::compiler::syntax::tokens::cite;
use crate::compiler::syntax::{Place, TokenKind as Kind, codes, column_source, text_source};

impl Failure<'_> {
    pub(super) fn missing_sigil(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|mark| mark.kind == Kind::Word && self.expects(Rule::variable))?;
        let replacement = format!("${}", found.text);
        self.propose(&codes::UNEXPECTED, found.start..found.end(), &replacement, "this name must start with `$`")
    }

    pub(super) fn reserved_word(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        // pest gets past `all` or `not` as a keyword, and stops only at the comma or operator after it.
        let earlier = self.before(1).filter(|_| matches!(found.kind, Kind::Comma | Kind::Colon | Kind::Operator));
        let word = [Some(found), earlier].into_iter().flatten().find(|mark| mark.kind == Kind::Reserved)?;
        let bytes = word.start..word.end();
        let is_label = self.outline.text[word.end()..].starts_with(':') && self.place != Place::Schema;
        if is_label || self.expects(Rule::name) && !self.expects_value() && self.at > self.entry.start {
            let message = format!("{} is a reserved word, so it cannot be a name", cite(word.text));
            return self.propose(&codes::RESERVED_WORD, bytes, &format!("{}_", word.text), &message);
        }
        let message = format!("{} is a reserved word, so a column of that name needs backticks", cite(word.text));
        self.propose(&codes::RESERVED_WORD, bytes, &column_source(word.text), &message)
    }

    pub(super) fn missing_quotes(&self) -> Option<Diagnostic> {
        if self.expects_value() || !(self.expects(Rule::text) || self.expects(Rule::literal)) {
            return None;
        }
        let found = self.found().filter(|mark| matches!(mark.kind, Kind::Word | Kind::Number) || mark.text == "-")?;
        let bytes = found.start..self.unspaced(true)?.end;
        let replacement = text_source(&self.outline.text[bytes.clone()]);
        self.propose(&codes::QUOTES, bytes, &replacement, "text goes in double quotes")
    }

    pub(super) fn missing_backticks(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        if found.kind == Kind::Text && self.expects_column() && !found.text.contains(['\\', '\n']) {
            let name = column_source(found.text.trim_matches('"'));
            let message = "a column is written bare or in backticks, not in double quotes";
            return self.propose(&codes::QUOTES, found.start..found.end(), &name, message);
        }
        // In an expression, a `-` or `/` beside the name is an operator.
        let bytes = self.unspaced(!self.expects_operator() && !self.expects_value())?;
        let name = &self.outline.text[bytes.clone()];
        let replacement = column_source(name);
        let is_literal = name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains('_') && self.expects_value();
        if is_literal || replacement == name || !name.contains(char::is_alphabetic) || name.contains('^') {
            return None;
        }
        let message = format!("{} is not a plain word, so a column of that name needs backticks", cite(name));
        self.propose(&codes::BACKTICKS, bytes, &replacement, &message)
    }

    /// The bytes around the token found that might be one name, such as `PM2.5` or `NO2(GT)`.
    pub(super) fn unspaced(&self, with_operators: bool) -> Option<Range<usize>> {
        let is_part = |mark: &Mark| match mark.kind {
            Kind::Word | Kind::Reserved | Kind::Number | Kind::Time => true,
            Kind::Unknown => !mark.text.contains(|c: char| c.is_whitespace() || c.is_control()),
            _ => with_operators && matches!(mark.text, "-" | "/"),
        };
        let marks = &self.outline.marks;
        let touches =
            |at: usize| at > self.entry.start && at < self.entry.end && marks[at - 1].end() == marks[at].start;
        let (mut first, mut end) = (self.at, self.at);
        while touches(first) && is_part(&marks[first - 1]) {
            first -= 1;
        }
        while end == first || touches(end) {
            match marks[end].partner {
                Some(close) if marks[end].opens() && end > first => end = close + 1,
                _ if is_part(&marks[end]) => end += 1,
                _ => break,
            }
        }
        (end > self.at).then(|| marks[first].start..marks[end - 1].end())
    }
}
