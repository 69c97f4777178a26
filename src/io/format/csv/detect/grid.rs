//! The window as one delimiter would cut it.

use std::cell::OnceCell;
use std::ops::Range;

use crate::data::table::InputSettings;
use crate::io::format::csv::content;
use crate::io::format::csv::footer::{Ending, Footer};
use crate::io::format::csv::kind::Kind;
use crate::io::format::csv::scan::{Scan, after_break, has_zeros, is_blank};

/// A record that is not blank.
pub struct Line<'a> {
    /// Within the window, without the line end.
    pub span: Range<usize>,
    pub text: &'a [u8],
    /// Where each field ends within `text`.
    ends: Vec<u32>,
    delimiter: u8,
    settings: &'a InputSettings,
    kinds: OnceCell<Vec<Kind>>,
    pub after_blank: bool,
    /// Text follows a closing quote, or there are zero bytes.
    pub broken: bool,
    /// The last field's quote is still open where the window ends.
    pub open: bool,
}

impl<'a> Line<'a> {
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    pub fn field(&self, column: usize) -> Range<usize> {
        column.checked_sub(1).map_or(0, |previous| self.ends[previous] as usize + 1)..self.ends[column] as usize
    }

    pub fn cell(&self, column: usize) -> &'a [u8] {
        self.text[content(self.text, self.field(column)).inner].trim_ascii()
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.width()).map(|column| self.cell(column))
    }

    pub fn is_quoted(&self, column: usize) -> bool {
        content(self.text, self.field(column)).quoted
    }

    pub fn kinds(&self) -> &[Kind] {
        self.kinds.get_or_init(|| self.cells().map(|cell| Kind::of(cell, self.settings)).collect())
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.kinds().iter().filter(|&&other| other == kind).count()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds().contains(&kind)
    }

    pub fn has_typed(&self) -> bool {
        self.kinds().iter().any(|kind| kind.is_typed())
    }

    /// Whether it is well formed, in a table of this width.
    pub fn is_whole(&self, width: usize) -> bool {
        self.width() == width && !self.broken && !self.open
    }

    /// Whether it has several words, and no number or time.
    pub fn is_names(&self) -> bool {
        self.count(Kind::Word) > 1 && !self.has_typed()
    }

    /// Whether it is just dashes or the like, as under a header or in place of units.
    pub fn is_rule(&self) -> bool {
        self.text.iter().all(|byte| b"-=+:\" \t".contains(byte) || *byte == self.delimiter)
            && self.text.iter().any(|byte| b"-=".contains(byte))
    }

    pub fn ending(&self, footer: &Footer) -> Ending {
        footer.judge(&self.cells().collect::<Vec<_>>(), self.after_blank)
    }

    /// Whether its delimiters may be the commas or semicolons of a sentence.
    pub fn is_prose(&self) -> bool {
        b",;".contains(&self.delimiter) && self.width() > 1 && self.is_spaced()
    }

    /// Whether a space follows each delimiter, as it follows a comma in prose.
    pub fn is_spaced(&self) -> bool {
        (1..self.width()).all(|column| self.text[self.field(column)].starts_with(b" "))
    }

    /// Whether each name is one of the cells, in any letter case.
    pub fn holds(&self, names: &[&str]) -> bool {
        if names.is_empty() {
            return false;
        }
        let key = |column| String::from_utf8_lossy(self.cell(column)).replace("\"\"", "\"").to_lowercase();
        let cells: foldhash::HashSet<String> = (0..self.width()).map(key).collect();
        names.iter().all(|name| cells.contains(&name.to_lowercase()))
    }
}

/// Cuts `window[part]` into lines.
pub fn split<'a>(window: &'a [u8], part: Range<usize>, delimiter: u8, settings: &'a InputSettings) -> Vec<Line<'a>> {
    let text = &window[part.clone()];
    let mut scan = Scan::default();
    scan.extend(text, delimiter);
    scan.finish(text);
    let (mut lines, mut start, mut first, mut after_blank) = (Vec::new(), 0, 0, false);
    for &last in &scan.record_ends {
        let ends = &scan.separators[first..=last as usize];
        let end = scan.separators[last as usize] as usize;
        let blank = ends.len() == 1 && text[start..end].iter().all(|&byte| is_blank(byte));
        // That is how a spreadsheet saves a blank line.
        let is_bare = text[start..end].iter().all(|&byte| byte == delimiter);
        if !blank {
            let stray = scan.strays.get(scan.strays.partition_point(|&stray| (stray as usize) < start));
            lines.push(Line {
                span: part.start + start..part.start + end,
                text: &text[start..end],
                ends: ends.iter().map(|end| end - start as u32).collect(),
                delimiter,
                settings,
                kinds: OnceCell::new(),
                after_blank,
                broken: stray.is_some_and(|&stray| (stray as usize) < end) || has_zeros(&text[start..end], delimiter),
                open: end == text.len() && scan.in_quotes(),
            });
        }
        (start, first, after_blank) = (after_break(text, end), last as usize + 1, blank || is_bare);
    }
    lines
}
