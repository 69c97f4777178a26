//! The message of last resort: what was expected, and what was found.

use super::Failure;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::grammar::Rule;
use crate::compiler::syntax::tokens::cite;
use crate::compiler::syntax::{Place, TokenKind as Kind, codes};
use crate::data::text::listing;

const END: &str = "the end of the line";

impl Failure<'_> {
    pub(super) fn out_of_stack(&self) -> Option<Diagnostic> {
        let message = "this is nested too deeply for the stack of the thread that reads it";
        let span = self.outline.span_of(self.entry.start);
        self.expected.is_empty().then(|| Diagnostic::new(&codes::TOO_DEEP, span, message))
    }

    pub(super) fn unexpected(&self) -> Diagnostic {
        let end = self.outline.marks[self.entry.end - 1].end();
        let (span, found) = match (self.found(), self.outline.marks.get(self.at)) {
            (Some(mark), _) => (self.outline.span_of(self.at), describe(mark.kind, mark.text)),
            (None, Some(next)) if !next.starts_line => (self.outline.span_of(self.at), cite(next.text)),
            (None, _) if self.place == Place::Value => (self.outline.span(end..end), "nothing".to_owned()),
            (None, _) => (self.outline.span(end..end), END.to_owned()),
        };
        let fault = Diagnostic::new(&codes::UNEXPECTED, span, format!("expected {}, but found {found}", self.wanted()));
        if let Some(help) = self.recipe_help() {
            return fault.help(help);
        }
        match self.found().map(|mark| mark.text) {
            Some("%") => fault.help("a percentage has no space before `%`, and a remainder is `mod(a, b)`"),
            Some("^") => fault.help("a power is `pow(a, b)`"),
            Some("else") => fault.help("`else` follows only the `}` of a block"),
            Some("for" | "until") => fault.help("an episode comes once, right after the condition of a `when`"),
            _ => fault,
        }
    }

    pub(super) fn expects_value(&self) -> bool {
        [Rule::expr, Rule::sum, Rule::argument, Rule::negate, Rule::extent].into_iter().any(|rule| self.expects(rule))
    }

    /// Whether only a column will do, and no other value.
    pub(super) fn expects_column(&self) -> bool {
        !self.expects_value()
            && [Rule::column, Rule::columns, Rule::targets, Rule::selection].into_iter().any(|rule| self.expects(rule))
    }

    pub(super) fn expects_operator(&self) -> bool {
        self.expects(Rule::add) || self.expects(Rule::or)
    }

    fn wanted(&self) -> String {
        if self.at == self.entry.start {
            return entry_phrase(self.place).to_owned();
        }
        let mut phrases: Vec<String> = Vec::new();
        for phrase in self.expected.iter().filter_map(|&rule| self.phrase(rule)) {
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        phrases.sort_by_key(|phrase| (phrase.starts_with("the end"), phrase.starts_with('`')));
        if phrases.is_empty() { "something else".to_owned() } else { listing(phrases, "or") }
    }

    /// Nothing for a rule that another phrase covers, or that would only distract.
    fn phrase(&self, rule: Rule) -> Option<String> {
        use Rule::*;
        let phrase = match rule {
            expr | sum | argument | negate | extent => "a value",
            literal | variable | context | column | name | open_paren | open_bracket | kw_not
                if self.expects_value() =>
            {
                return None;
            }
            open_paren if self.expects_operator() => return None,
            colon if self.expects_operator() || self.expects(stop) => return None,
            add | or => "an operator",
            range_and => "`and`",
            between if !self.expects_operator() => "`between`",
            among if !self.expects_operator() => "`in`",
            kw_not if self.expects_operator() => return None,
            statement | binding => "a rule, a block or `one of`",
            name | kw_one | block if self.expects(kw_one) => "a rule, a block or `one of`",
            block | else_block => "`when` or `{`",
            name | method | methods => self.wanted_method().unwrap_or("a name"),
            list | open_bracket if self.before(1).is_some_and(|mark| mark.text == "in") => "a list in `[ ]`",
            targets | selection | columns | column => "a column",
            variable if self.expects(column) => return None,
            variable => "a `$name`",
            type_word => "a type",
            literal => "a number, a string, `true` or `false`",
            int => "a whole number",
            text | long_text => "a string in double quotes",
            open_paren => "`(`",
            close_paren => "`)`",
            close_bracket => "`]`",
            open_brace => "`{`",
            comma => "`,`",
            colon => "`:`",
            assign => "`=`",
            arrow => "`=>`",
            stop | EOI if self.place == Place::Value => "the end of the value",
            stop | EOI => END,
            _ => return format!("{rule:?}").strip_prefix("kw_").map(cite),
        };
        Some(phrase.to_owned())
    }
}

fn entry_phrase(place: Place) -> &'static str {
    match place {
        Place::File => "a rule, a block or a declaration",
        Place::Block => "a rule, a block or `let`",
        Place::Choice => "a weight, a rule or a block",
        Place::Split => "`stream`",
        Place::Schema => "a column and its type",
        Place::Input => "a setting such as `delimiter`",
        Place::Test => "`data`, `seed`, `set`, `expect` or `snapshot`",
        Place::Prepare => "`window`, `dedupe`, `reorder`, `upsample`, `require`, `detect` or `fill`",
        Place::Experiment => "an entry such as `vary`, `repeat`, `window`, `predict`, `forecast` or `compare`",
        Place::Loose => "`window`, `dedupe`, `reorder`, `upsample`, `require`, `detect`, `fill` or a declaration",
        Place::Value => "a value",
    }
}

/// A stray character outside ASCII may be invisible or look like another, so it goes by its number.
fn describe(kind: Kind, text: &str) -> String {
    match text.parse::<char>() {
        Ok(c) if kind == Kind::Unknown && !c.is_ascii_graphic() => format!("the character U+{:04X}", u32::from(c)),
        _ => cite(text),
    }
}
