//! Lines in the making.

use unicode_width::UnicodeWidthStr;

use super::leaves::Gap;
use super::{INDENT, WIDTH};
use crate::compiler::syntax::literal::long_text;

#[derive(Default)]
pub struct Line<'a> {
    /// With its indentation.
    pub code: String,
    pub indent: usize,
    pub comment: Option<&'a str>,
    /// If the line is a whole rule: where in `code` its weight ends, and where its name does.
    pub weight_end: Option<usize>,
    pub name_end: Option<usize>,
}

/// Which of a gap's blank lines are kept.
#[derive(Clone, Copy)]
pub struct Blanks {
    pub at_start: bool,
    pub at_end: bool,
}

#[derive(Default)]
pub struct Page<'a> {
    pub done: Vec<Line<'a>>,
    pub line: Line<'a>,
    column: usize,
}

impl<'a> Page<'a> {
    pub fn column(&self) -> usize {
        self.column
    }

    pub fn fits(&self, width: usize) -> bool {
        self.column + width <= WIDTH
    }

    pub fn write(&mut self, text: &str) {
        self.line.code.push_str(text);
        self.column += text.width();
    }

    /// Text in triple quotes moves with the code around it, where that leaves its value alone.
    pub fn write_long_text(&mut self, source: &str) {
        let (value, indent) = (long_text(source), self.line.indent);
        let mut moved = String::from("\"\"\"\n");
        for line in value.split_inclusive('\n') {
            moved.extend([&" ".repeat(if line == "\n" { 0 } else { indent + INDENT }), line]);
        }
        moved.extend([&" ".repeat(if moved.ends_with('\n') { indent } else { 0 }), "\"\"\""]);
        let is_block = source[3..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
        if !is_block || value.contains('\r') || long_text(&moved) != value {
            return self.write(source);
        }
        for (index, line) in moved.split('\n').enumerate() {
            if index > 0 {
                self.start_line(0);
            }
            self.write(line);
        }
        self.line.indent = indent;
    }

    /// Ends the line, and writes the gap's comments at `indent`. Without `blanks`, no blank line is kept.
    pub fn write_gap(&mut self, gap: &Gap<'a>, indent: usize, blanks: Option<Blanks>) {
        self.line.comment = gap.trailing;
        let keeps = |is_first: bool| blanks.is_some_and(|blanks| blanks.at_start || !is_first);
        for (index, comment) in gap.above.iter().enumerate() {
            if comment.follows_blank_line && keeps(index == 0) {
                self.start_line(0);
            }
            self.start_line(indent);
            self.line.comment = Some(comment.text);
        }
        if gap.ends_in_blank_line && keeps(gap.above.is_empty()) && blanks.is_some_and(|blanks| blanks.at_end) {
            self.start_line(0);
        }
    }

    pub fn start_line(&mut self, indent: usize) {
        let next = Line { code: " ".repeat(indent), indent, ..Line::default() };
        self.done.push(std::mem::replace(&mut self.line, next));
        self.column = indent;
    }
}
