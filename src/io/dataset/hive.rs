//! Hive's partitions: folders named `name=value`.

use std::ffi::OsStr;
use std::fmt::Write;

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The name and the value of a partition, if a folder is one.
pub fn parse(folder: &OsStr) -> Option<(String, Option<String>)> {
    let folder = folder.to_string_lossy();
    let (name, value) = folder.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
    Some((unescape(name).trim().to_owned(), (value != NULL).then(|| unescape(value))))
}

/// The partition `folder` with another value.
pub fn with_value(folder: &OsStr, value: Option<&str>) -> String {
    let mut name = folder.to_string_lossy().split('=').next().unwrap_or_default().to_owned() + "=";
    for character in value.unwrap_or(NULL).chars() {
        // Spark takes each escape for a character of its own, so only ASCII is escaped.
        if character.is_ascii_alphanumeric() || "-_.".contains(character) || !character.is_ascii() {
            name.push(character);
        } else {
            let _ = write!(name, "%{:02X}", u32::from(character));
        }
    }
    name
}

/// A `%` that starts no escape stands for itself.
fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let Some((&byte, after)) = rest.split_first() {
        rest = match after {
            [high, low, after @ ..] if let (b'%', Some(high), Some(low)) = (byte, digit(high), digit(low)) => {
                bytes.push((high << 4 | low) as u8);
                after
            }
            _ => {
                bytes.push(byte);
                after
            }
        };
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}
