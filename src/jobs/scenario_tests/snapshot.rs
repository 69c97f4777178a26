//! What the rules and each preparation wrote, as text that keeps every byte.
//!
//! Backslashes, control characters and bytes that are not UTF-8 are escaped. So no line of data can pass for a
//! heading, and a checkout that converts line ends changes nothing.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use super::prepared::Prepared;
use crate::data::text::printable;
use crate::error::Fault;
use crate::io::connector::Staged;
use crate::io::format::formula::without_guards;
use crate::jobs::pollute::Product;

/// The first line of a snapshot of the rules alone.
const OF_RULES: &str = "pol snapshot 1";
/// The first line of one that goes on with the preparations.
const WITH_STEPS: &str = "pol snapshot 2";

pub struct Snapshot<'a> {
    path: PathBuf,
    polluted: &'a Product,
    prepared: &'a Prepared<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn new(scenario: &Path, title: &str, polluted: &'a Product, prepared: &'a Prepared<'a>) -> Self {
        let stem = scenario.file_stem().unwrap_or_default().to_string_lossy();
        Self { path: scenario.with_file_name("snapshots").join(file_name(&stem, title)), polluted, prepared }
    }

    fn text_of_rules(&self, format: &str) -> String {
        let log = without_guards(&self.polluted.log);
        format!("{format}\n\\ output\n{}\\ log\n{}", escaped(&self.polluted.data), escaped(&log))
    }

    fn text(&self) -> Result<String, Fault> {
        let mut text = self.text_of_rules(if self.has_steps() { WITH_STEPS } else { OF_RULES });
        for (index, preparation) in self.prepared.preparations.iter().enumerate() {
            let name = printable(&preparation.name);
            let cleaned = self.prepared.get(index).ok_or_else(|| Fault::new(format!("{name} did not run")))?;
            let (log, found) = (without_guards(&cleaned.log), without_guards(&cleaned.found));
            for (part, bytes) in [("output", &cleaned.data), ("log", &log), ("findings", &found)] {
                let _ = write!(text, "\\ {part} of {name}\n{}", escaped(bytes));
            }
        }
        Ok(text)
    }

    fn has_steps(&self) -> bool {
        !self.prepared.preparations.is_empty()
    }

    /// Gives a note if the stored one holds less than it could.
    pub fn compare(&self) -> Result<Option<&'static str>, Fault> {
        let (name, stored) = (self.path.display(), self.stored()?);
        if stored == Some(self.text_of_rules(OF_RULES)) {
            return Ok(self.has_steps().then_some("the snapshot has the rules alone; --update adds the preparations"));
        }
        let text = self.text()?;
        let message = match stored {
            Some(stored) if stored == text => return Ok(None),
            Some(stored) if !matches!(stored.lines().next(), Some(OF_RULES | WITH_STEPS)) => {
                format!("{name} does not start with `{OF_RULES}` or `{WITH_STEPS}`")
            }
            Some(stored) => format!("the run (+) differs from {name} (-):{}", difference(&stored, &text)),
            None => format!("there is no snapshot {name} yet; the run gives:{}", difference("", &text)),
        };
        Err(Fault::new(message).help("if the run is right, accept it with `pol test --update`"))
    }

    /// Gives a note if there was anything to write.
    pub fn update(&self) -> Result<Option<&'static str>, Fault> {
        let text = self.text()?;
        if self.stored()?.as_ref() == Some(&text) {
            return Ok(None);
        }
        let folder = self.path.with_file_name("");
        fs::create_dir_all(&folder).map_err(|cause| Fault::io("create", &folder.display().to_string(), &cause))?;
        let mut staged = Staged::default();
        let mut outlet = staged.create(&self.path)?;
        outlet.put(text.as_bytes())?;
        outlet.finish()?;
        staged.commit().map(|()| Some("snapshot written"))
    }

    fn stored(&self) -> Result<Option<String>, Fault> {
        match fs::read(&self.path) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Fault::io("read", &self.path.display().to_string(), &cause)),
        }
    }
}

/// Safe on any file system. The checksum tells apart names that differ only in what the words leave out.
fn file_name(stem: &str, title: &str) -> String {
    const LONGEST: usize = 80;
    let whole = format!("{stem}/{title}");
    let mut checksum = flate2::Crc::new();
    checksum.update(whole.as_bytes());
    let words = whole.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut readable: String = words.map(|word| word.to_ascii_lowercase() + "-").collect();
    readable.truncate(LONGEST);
    format!("{readable}{:08x}.snap", checksum.sum())
}

fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' | '\t' => text.push(character),
                '\\' | '\u{FEFF}' | '\u{FFFD}' => text.extend(character.escape_default()),
                _ if character.is_control() => text.extend(character.escape_default()),
                _ => text.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str("\n\\ no line end\n");
    }
    text
}

/// The start of a unified diff, with a line feed before each line.
fn difference(old: &str, new: &str) -> String {
    const MOST_LINES: usize = 30;
    const WIDEST: usize = 400;
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    let diff = diff.unified_diff().context_radius(1).to_string();
    let mut shown = String::new();
    for line in diff.lines().take(MOST_LINES) {
        let end = line.floor_char_boundary(WIDEST);
        let _ = write!(shown, "\n  {}{}", &line[..end], if end < line.len() { "…" } else { "" });
    }
    if let more @ 1.. = diff.lines().count().saturating_sub(MOST_LINES) {
        let _ = write!(shown, "\n  … and {more} more");
    }
    shown
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_safe_and_distinct() {
        let long = "x".repeat(300);
        let titles = ["a b", "A b", "a/b", "../a b", "", "温度", "湿度", &long, &long[1..]];
        let names: HashSet<String> = titles.iter().map(|title| file_name("s", title)).collect();
        assert_eq!(names.len(), titles.len());
        let is_safe = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
        assert!(names.iter().all(|name| name.len() < 100 && name.bytes().all(is_safe)));
        assert_ne!(file_name("a-b", "c"), file_name("a", "b-c"));
    }

    #[test]
    fn different_bytes_give_different_text() {
        let inputs: [&[u8]; 9] =
            [b"", b"a", b"a\n", b"a\r\n", b"a\\r\n", b"\xfc", b"\\xfc", b"\xc3\xbc", b"a\n\\ no line end\n"];
        assert_eq!(inputs.iter().map(|bytes| escaped(bytes)).collect::<HashSet<_>>().len(), inputs.len());
    }
}
