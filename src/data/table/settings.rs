//! What a scenario declares about its input. Whatever is `None` is detected.

use super::Type;

/// The `input { }` block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputSettings {
    /// An ASCII character; a space stands for runs of spaces.
    pub delimiter: Option<u8>,
    /// `.` or `,`.
    pub decimal: Option<u8>,
    pub nulls: Option<Vec<String>>,
    pub header: Option<Header>,
    /// The first data line, from 1.
    pub data_line: Option<u64>,
    /// Whether totals and footnotes at the end are told from rows, as they are by default.
    pub footer: Option<bool>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// How many items of an array `[*]` reaches.
    pub items: Option<usize>,
}

impl InputSettings {
    /// With what was detected of the layout, wherever that is not declared.
    pub fn or_layout(&self, detected: Self) -> Self {
        Self {
            delimiter: self.delimiter.or(detected.delimiter),
            header: self.header.or(detected.header),
            data_line: self.data_line.or(detected.data_line),
            encoding: self.encoding.or(detected.encoding),
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    Absent,
    /// Its line, from 1.
    Line(u64),
}

/// One entry of `schema { }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub name: String,
    pub ty: Type,
    /// The `n` of `float(n)`.
    pub decimals: Option<u8>,
    /// Whether it is a `number`: a float that takes its resolution from the sample, as an undeclared one does.
    pub follows_sample: bool,
    /// The text of `time("…")`.
    pub format: Option<String>,
}

impl Declared {
    /// A type without an argument.
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.to_owned(), ty, decimals: None, follows_sample: false, format: None }
    }
}
