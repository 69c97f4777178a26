//! Operators and literals as other languages spell them.

use super::Failure;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::grammar::Rule;
use crate::compiler::syntax::tokens::cite;
use crate::compiler::syntax::tokens::is_foreign_quote;
use crate::compiler::syntax::{TokenKind as Kind, codes, column_source, text_source};

impl Failure<'_> {
    pub(super) fn foreign_quotes(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        let text = found.text.strip_prefix(is_foreign_quote)?.strip_suffix(is_foreign_quote)?;
        let span = self.outline.span_of(self.at);
        let fault = |message| Diagnostic::new(&codes::QUOTES, span, message);
        Some(if self.expects_column() {
            fault("a column is written bare or in backticks, not in quotes").fix(span, column_source(text))
        } else {
            fault("text goes in straight double quotes").fix(span, text_source(text))
        })
    }

    pub(super) fn foreign_operator(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        if let Some(comment) = found.text.strip_prefix("//") {
            let span = self.outline.span(found.start..found.end() - comment.len());
            return Some(Diagnostic::new(&codes::FOREIGN_OPERATOR, span, "a comment starts with `#`").fix(span, "#"));
        }
        let in_condition = self.before(3).is_some_and(|mark| mark.text == "if");
        let (purpose, spelling) = match found.text {
            "=" if self.expects(Rule::colon) && self.expects(Rule::close_paren) && !in_condition => {
                ("to name an argument", ":")
            }
            "=" | "===" if self.expects_operator() => ("to compare", "=="),
            "<>" | "!==" => ("to compare", "!="),
            "=>" if self.expects_operator() => ("to compare", ">="),
            "->" => ("after a weight", "=>"),
            "&&" | "&" | "AND" => ("to join conditions", "and"),
            "||" | "|" | "OR" => ("to join conditions", "or"),
            "!" if self.expects_value() => ("to negate a condition", "not"),
            "if" | "where" if self.expects(Rule::kw_when) => ("before a condition", "when"),
            _ => return None,
        };
        // A word needs the spaces that a symbol can do without.
        let is_word = spelling.starts_with(char::is_alphabetic);
        let space = |touches: bool| if is_word && touches { " " } else { "" };
        let left = space(self.before(1).is_some_and(|mark| mark.end() == found.start && !mark.opens()));
        let right = space(self.mark(self.at + 1).is_some_and(|mark| mark.start == found.end()));
        let start = if spelling == ":" { self.before(1)?.end() } else { found.start };
        let replacement = format!("{left}{spelling}{right}");
        let message = format!("this language uses `{spelling}`, not {}, {purpose}", cite(found.text));
        let fault = Diagnostic::new(&codes::FOREIGN_OPERATOR, self.outline.span_of(self.at), message);
        // The operand after it may have a fault of its own, so pest need only get as far as that.
        let is_evident = self.reach(start..found.end(), &replacement).is_ge();
        is_evident.then(|| fault.fix(self.outline.span(start..found.end()), replacement))
    }

    pub(super) fn misspelt_unit(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        let (start, number, written) = match found.kind {
            Kind::Number if self.expects_value() => {
                let number = found.text.trim_end_matches(char::is_alphabetic);
                (found.start, number, &found.text[number.len()..])
            }
            Kind::Word => {
                self.before(1).filter(|mark| mark.kind == Kind::Number).map(|n| (n.start, n.text, found.text))?
            }
            _ => return None,
        };
        let unit = unit_for(written)?;
        let message = if unit == written {
            "a duration has no space before its unit".to_owned()
        } else {
            format!("{} is not one of the units `ms`, `s`, `min`, `h`, `d` and `w`", cite(written))
        };
        let (span, replacement) = (self.outline.span(start..found.end()), format!("{number}{unit}"));
        let is_duration = number.replace('_', "").parse::<f64>().is_ok();
        is_duration.then(|| Diagnostic::new(&codes::BAD_UNIT, span, message).fix(span, replacement))
    }

    pub(super) fn misspelt_number(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        let next = self.mark(self.at + 1).filter(|next| next.start == found.end());
        let propose =
            |bytes, replacement: String, message| self.propose(&codes::BAD_NUMBER, bytes, &replacement, message);
        match (found.kind, next) {
            (Kind::Unknown, Some(digits))
                if found.text == "." && digits.kind == Kind::Number && self.expects_value() =>
            {
                propose(
                    found.start..digits.end(),
                    format!("0.{}", digits.text),
                    "a number needs a digit before its point",
                )
            }
            (Kind::Number, Some(point)) if point.text == "." => {
                propose(found.start..point.end(), format!("{}.0", found.text), "a number needs a digit after its point")
            }
            (Kind::Time, _) => {
                let date = self.before(1).filter(|mark| mark.kind == Kind::Time)?;
                let (joined, message) = (format!("{}T{}", date.text, found.text), "a `T` joins a date and its time");
                self.propose(&codes::BAD_TIME, date.start..found.end(), &joined, message)
            }
            _ => None,
        }
    }

    pub(super) fn malformed_literal(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|_| self.expects_value())?;
        let (code, what, help) = match found.kind {
            Kind::Number => (
                &codes::BAD_NUMBER,
                "a number or a duration",
                "numbers look like `1_000`, `1.5` or `10%`; durations like `500ms`, `30s`, `90min`, `1.5h`, `2d` or `1w`",
            ),
            Kind::Time => {
                (&codes::BAD_TIME, "a time", "times look like `2016-02-27`, `2016-02-27T13:00:30Z` or `13:00`")
            }
            _ => return None,
        };
        let bytes = self.unspaced(false)?;
        let message = format!("{} is not {what}", cite(&self.outline.text[bytes.clone()]));
        Some(Diagnostic::new(code, self.outline.span(bytes), message).help(help))
    }
}

/// Not `M` for minutes, which as often means months.
fn unit_for(written: &str) -> Option<&'static str> {
    Some(match written.to_lowercase().as_str() {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => "ms",
        "s" | "sec" | "secs" | "second" | "seconds" => "s",
        "m" | "min" | "mins" | "minute" | "minutes" if written != "M" => "min",
        "h" | "hr" | "hrs" | "hour" | "hours" => "h",
        "d" | "day" | "days" => "d",
        "w" | "wk" | "week" | "weeks" => "w",
        _ => return None,
    })
}
