//! The names of the columns that a message has around its value.

use super::{Column, Declared, InputSettings, Location, Type, infer};
use crate::data::time::Zone;

pub const MESSAGE_TIMESTAMP: &str = "@message.timestamp";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MessagePart {
    Key,
    Timestamp,
    Header(String),
}

impl MessagePart {
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().strip_prefix("@message.")? {
            "key" => Some(Self::Key),
            "timestamp" => Some(Self::Timestamp),
            other => other.strip_prefix("headers.").map(|header| Self::Header(header.to_owned())),
        }
    }

    /// A key or a header is text, unless the schema gives it another type.
    pub fn column(&self, name: &str, schema: &[Declared], zone: &Zone) -> Column {
        let declared = match schema.iter().find(|entry| entry.name.trim() == name.trim()) {
            _ if *self == Self::Timestamp => {
                Declared { format: Some("unix_ms".to_owned()), ..Declared::new(name, Type::Time) }
            }
            Some(declared) => declared.clone(),
            None => Declared::new(name, Type::Text),
        };
        let settings = InputSettings { decimal: Some(b'.'), ..InputSettings::default() };
        let mut columns = infer(&[name.trim().to_owned()], &[Vec::new()], None, &settings, &[Some(&declared)], zone);
        columns.remove(0).with_own_null().at(Location::Message)
    }
}
