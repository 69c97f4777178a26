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
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The name that messages show.
    pub name: String,
    pub text: String,
}

/// A scenario's own file and those that it imports.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        self.files.push(Source { name: name.to_owned(), text: text.to_owned() });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    /// Where `span` starts, both from 1. Columns count characters, and a byte order mark is none.
    pub fn line_column(&self, span: Span) -> (usize, usize) {
        let text = &self.get(span.file).text;
        let before = text[..text.floor_char_boundary(span.start as usize)].trim_start_matches('\u{FEFF}');
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        (breaks + 1, before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() + 1)
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}
