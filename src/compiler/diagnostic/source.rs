//! The files of a scenario, and places in them.

/// One file among the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    /// The empty place right after it.
    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The name that messages show.
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    /// Both from 1. Columns count characters, and a byte order mark is none.
    pub(super) fn line_column(&self, byte: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= byte);
        let before = &self.text[self.line_starts[line - 1]..byte];
        let before = if line == 1 { before.trim_start_matches('\u{FEFF}') } else { before };
        (line, before.chars().count() + 1)
    }
}

/// A scenario's own file and those that it imports.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        self.files.push(Source { name: name.to_owned(), text: text.to_owned(), line_starts });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    /// Where `span` starts.
    pub fn line_column(&self, span: Span) -> (usize, usize) {
        let source = self.get(span.file);
        source.line_column(source.text.floor_char_boundary(span.start as usize))
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}
