//! Faults of structure: what is left open, broken over lines, or in the wrong place.

use super::Failure;
use super::recipe::JOINING;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::grammar::{self, Rule};
use crate::compiler::syntax::tokens::cite;
use crate::compiler::syntax::{Place, TokenKind as Kind, codes};

impl Failure<'_> {
    pub(super) fn unclosed_quote(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|mark| mark.kind == Kind::Unclosed)?;
        let (message, help) = match found.text.as_bytes() {
            [b'"', b'"', b'"', ..] => ("this string is never closed", r#"end it with `"""`"#),
            [b'"', ..] => ("this string is not closed on its line", r#"end it with `"`; several lines go in `"""`"#),
            _ => ("this column's name is never closed", "end it with a backtick; one within the name is doubled"),
        };
        Some(Diagnostic::new(&codes::UNCLOSED_QUOTE, self.outline.span_of(self.at), message).help(help))
    }

    pub(super) fn unpaired_bracket(&self) -> Option<Diagnostic> {
        if let Some(found) = self.found().filter(|mark| mark.is_unpaired() && (mark.closes() || mark.text == "}")) {
            let span = self.outline.span_of(self.at);
            let message = format!("this {} closes nothing", cite(found.text));
            return Some(Diagnostic::new(&codes::UNCLOSED_BRACKET, span, message).fix(span, ""));
        }
        let marks = &self.outline.marks;
        let surface = self.outline.surface(self.entry.start..self.at);
        let open = surface.filter(|&at| marks[at].opens() && marks[at].is_unpaired()).last()?;
        let (closer, rule) =
            if marks[open].text == "(" { (")", Rule::close_paren) } else { ("]", Rule::close_bracket) };
        if !self.expects(rule) {
            return None;
        }
        let message = format!("this {} is never closed", cite(marks[open].text));
        let fault = Diagnostic::new(&codes::UNCLOSED_BRACKET, self.outline.span_of(open), message);
        let end = self.before(1)?.end();
        Some(if self.mends(end..end, closer) { fault.fix(self.outline.span(end..end), closer) } else { fault })
    }

    pub(super) fn misplaced_declaration(&self) -> Option<Diagnostic> {
        let word = self.outline.marks[self.entry.start].text;
        let stopped_at_once = self.at == self.entry.start;
        let (message, help) = match (word, self.place) {
            ("stream", Place::File | Place::Block) if stopped_at_once => {
                ("a `stream` belongs directly inside `split`".to_owned(), "put the streams in `split { … }`")
            }
            ("let", Place::Choice) if self.reads_as(Place::Block) => (
                "a `let` cannot be a branch of `one of`".to_owned(),
                "move it before `one of`, or into a branch's `{ }`",
            ),
            (_, Place::Block | Place::Choice | Place::Split | Place::Prepare | Place::Experiment)
                if self.is_declaration() || stopped_at_once && self.expects(Rule::declaring) =>
            {
                (format!("{} belongs at the top level of the file", cite(word)), "move it out of the braces")
            }
            _ => return None,
        };
        Some(Diagnostic::new(&codes::MISPLACED, self.outline.span_of(self.entry.start), message).help(help))
    }

    fn is_declaration(&self) -> bool {
        let item = grammar::parse_entry(Place::File, &self.piece.text);
        item.is_ok_and(|item| item.into_inner().all(|inner| inner.as_rule() != Rule::statement))
    }

    /// pest takes the word after `else` for a name, and would ask for its `:`.
    pub(super) fn else_without_block(&self) -> Option<Diagnostic> {
        self.before(2).filter(|mark| mark.text == "else" && self.expected == [Rule::colon])?;
        let message = format!("expected `when` or `{{` after `else`, but found {}", cite(self.before(1)?.text));
        Some(Diagnostic::new(&codes::UNEXPECTED, self.outline.span_of(self.at - 1), message))
    }

    /// Whether the entry ends too early, and the next line starts with the `{` or the word that it lacks.
    pub fn belongs_with_next_line(&self) -> bool {
        let expects_block = self.expects(Rule::else_block);
        let next = self.outline.marks.get(self.at).filter(|mark| self.at == self.entry.end && mark.starts_line);
        next.is_some_and(|next| match next.text {
            "{" => expects_block || self.expects(Rule::open_brace),
            "when" => expects_block || self.expects(Rule::open_brace) && self.expects(Rule::kw_when),
            word => {
                JOINING.contains(&word) && self.expected.iter().any(|rule| format!("{rule:?}") == format!("kw_{word}"))
            }
        })
    }

    pub(super) fn broken_line(&self) -> Option<Diagnostic> {
        let first = &self.outline.marks[self.entry.start];
        let follows_value = self.entry.start.checked_sub(1).is_some_and(|at| self.outline.marks[at].ends_value());
        let is_stray =
            first.starts_line && follows_value && matches!(self.place, Place::File | Place::Block | Place::Choice);
        let lacks_only_block = self.found().is_none() && self.expects(Rule::open_brace);
        let is_cut_off = self.is_in_recipe() && first.starts_line && JOINING.contains(&first.text);
        let at = if self.belongs_with_next_line() || is_cut_off && self.at == self.entry.start && self.at > 0 {
            self.at
        } else if is_stray
            && (first.text == "when" && lacks_only_block || first.is_operator() && self.at == self.entry.start)
        {
            self.entry.start
        } else {
            return None;
        };
        let (before, mark) = (&self.outline.marks[at - 1], &self.outline.marks[at]);
        let word = cite(mark.text);
        let message = format!("a line that starts with {word} does not continue the line before it");
        let own_block = if at == self.entry.start && lacks_only_block { ", or give it a block in `{ }`" } else { "" };
        let fault = Diagnostic::new(&codes::BROKEN_LINE, self.outline.span_of(at), message)
            .help(format!("move {word} up to the end of that line{own_block}"));
        // Joining the lines would lose a comment between them.
        let gap = before.end()..mark.start;
        Some(if self.outline.text[gap.clone()].contains('#') { fault } else { fault.fix(self.outline.span(gap), " ") })
    }
}
