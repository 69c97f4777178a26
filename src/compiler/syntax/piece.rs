//! The text that pest is given, and the way back from its offsets to the file's.

use std::borrow::Cow;
use std::ops::Range;

use super::TokenKind;
use super::outline::Outline;

/// A whole file, or one entry with its bodies emptied to `{}` so that their faults are not its own.
pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// Where the piece starts in the file.
    start: usize,
    cuts: Vec<Cut>,
}

/// The `}` of an emptied body.
struct Cut {
    in_piece: usize,
    in_file: usize,
    /// The place of its `{` in the outline.
    open: usize,
}

impl<'a> Piece<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text: Cow::Borrowed(text), start: 0, cuts: Vec::new() }
    }

    pub fn entry(outline: &Outline, entry: Range<usize>) -> Self {
        let (start, end) = (outline.marks[entry.start].start, outline.marks[entry.end - 1].end());
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), start);
        for open in outline.surface(entry).filter(|&at| outline.marks[at].kind == TokenKind::OpenBrace) {
            let brace = &outline.marks[open];
            text.push_str(&outline.text[copied..brace.end()]);
            // A body that never closes ends with the entry's last byte.
            copied = brace.partner.map_or(end, |close| outline.marks[close].end());
            cuts.push(Cut { in_piece: text.len(), in_file: copied - 1, open });
            text.push('}');
        }
        text.push_str(&outline.text[copied..end]);
        Self { text: Cow::Owned(text), start, cuts }
    }

    pub fn in_file(&self, offset: usize) -> usize {
        let earlier = &self.cuts[..self.cuts.partition_point(|cut| cut.in_piece <= offset)];
        earlier.last().map_or(self.start + offset, |cut| cut.in_file + (offset - cut.in_piece))
    }

    /// The reverse of [`Self::in_file`], for an offset that is in none of the bodies.
    pub fn in_piece(&self, offset: usize) -> usize {
        let earlier = &self.cuts[..self.cuts.partition_point(|cut| cut.in_file < offset)];
        earlier.last().map_or(offset - self.start, |cut| cut.in_piece + (offset - cut.in_file))
    }

    /// The place in the outline of the `{` at `offset`, if its body was emptied.
    pub fn emptied_body(&self, offset: usize) -> Option<usize> {
        self.cuts.binary_search_by_key(&(offset + 1), |cut| cut.in_piece).ok().map(|index| self.cuts[index].open)
    }
}
