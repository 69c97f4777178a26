//! A message's key, timestamp and headers as columns.

use super::checker::Checker;
use super::codes;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::column_source;
use crate::data::table::{Location, MessagePart};

const NAMES: &str = "`@message.key`, `@message.timestamp` and `@message.headers.NAME`";

/// The column that is likely meant by `@name`.
pub fn message_column(name: &str) -> Option<String> {
    match name.strip_prefix("message.").unwrap_or(name) {
        part @ ("key" | "timestamp") => Some(column_source(&format!("@message.{part}"))),
        "header" | "headers" => Some(column_source("@message.headers.NAME")),
        _ => None,
    }
}

/// Adds to the fault of an unknown column what there is to say if a part of a message is meant.
pub fn with_message_advice(fault: Diagnostic, name: &str) -> Diagnostic {
    let is_meant =
        name.strip_prefix('@').is_some_and(|name| name.starts_with("message") || message_column(name).is_some());
    match MessagePart::named(name) {
        Some(_) => {
            Diagnostic { fix: None, ..fault }.help("only the messages of a topic have it, and the input is none")
        }
        None if is_meant && fault.fix.is_none() => fault.help(format!("a topic's messages have {NAMES}")),
        None => fault,
    }
}

impl Checker<'_> {
    /// Without an input, the scenario may be meant for a topic.
    pub fn assume_message_part(&mut self, name: &str) -> Option<usize> {
        let part = MessagePart::named(name).filter(|_| self.environment.columns.is_none())?;
        Some(self.columns.add(part.column(name, self.declarations.declared(), &self.zone)))
    }

    /// Refuses an error whose result no message can carry.
    pub fn check_message_parts(&mut self, error: &str, columns: &[(usize, Span)]) {
        for &(column, span) in columns {
            let column = &self.columns[column];
            let message = match (MessagePart::named(&column.name), error) {
                _ if column.location != Location::Message => continue,
                (Some(MessagePart::Key | MessagePart::Timestamp), "rename") => "only a header has a name to change",
                (Some(MessagePart::Timestamp), "raw" | "reformat") => {
                    "a message's timestamp can only be a time or null"
                }
                (_, "retype") => "a part of a message has no type to change; `set` and `raw` write other text",
                _ => continue,
            };
            self.error(&codes::BAD_TARGETS, span, message);
        }
    }
}
