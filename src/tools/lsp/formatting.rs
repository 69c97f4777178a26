//! The formatter's result as edits, which leave the editor's marks on all other lines where they are.

use std::ops::Range;
use std::time::Duration;

use lsp_types::TextEdit;
use similar::{DiffTag, TextDiff};

use super::text::Text;
use crate::compiler::syntax;

/// Nothing if the text does not parse.
pub fn edits(old: &Text) -> Option<Vec<TextEdit>> {
    let new = Text::new(syntax::format(&old.source)?);
    // Running out of time only makes the edits coarser.
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(&old.source, &new.source);
    let bytes = |text: &Text, lines: Range<usize>| text.line_start(lines.start)..text.line_start(lines.end);
    let (mut edits, mut line) = (Vec::new(), 0);
    for change in diff.ops() {
        let lines = line..line + change.old_range().len();
        line = lines.end;
        if change.tag() != DiffTag::Equal {
            let replacement = new.source[bytes(&new, change.new_range())].to_owned();
            edits.push(TextEdit::new(old.range(bytes(old, lines)), replacement));
        }
    }
    Some(edits)
}
