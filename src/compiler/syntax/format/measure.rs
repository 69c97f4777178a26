//! How wide a stretch of leaves is on one line. Each starts with the first leaf's text, without its separator.

use unicode_width::UnicodeWidthStr;

use super::WIDTH;
use super::leaves::Leaf;
use super::separator::{Level, Separator};

/// Wider than any line: the width of what cannot be on one.
const TOO_WIDE: usize = WIDTH + 1;

/// Up to the first place where the line can break.
pub fn head(leaves: &[Leaf]) -> usize {
    until(leaves, |leaf, _| leaf.separator.can_break() || leaf.must_break)
}

/// Up to the next place that is at least as good for a break as `level`.
pub fn phrase(leaves: &[Leaf], level: Level) -> usize {
    until(leaves, |leaf, depth| match leaf.separator {
        Separator::Soft(next) => depth == 0 && next <= level,
        Separator::Item | Separator::Close { .. } => depth == 0,
        Separator::Entry | Separator::End => true,
        Separator::Tight | Separator::Space | Separator::Open { .. } => false,
    })
}

/// The inside of brackets, and what must share a line with the closing one.
pub fn brackets(inside: &[Leaf]) -> usize {
    let mut is_closed = false;
    until(inside, |leaf, depth| {
        let ends = is_closed && (leaf.separator.can_break() || leaf.must_break);
        is_closed |= depth == 0 && matches!(leaf.separator, Separator::Close { .. });
        ends
    })
}

pub fn entry(leaves: &[Leaf]) -> usize {
    until(leaves, |leaf, _| matches!(leaf.separator, Separator::Entry | Separator::End))
}

/// The entries of a `schema` or an `input`, and the closing brace.
pub fn entries(inside: &[Leaf]) -> usize {
    let mut width = 0;
    for (at, leaf) in inside.iter().enumerate() {
        match leaf.separator {
            _ if leaf.gap.has_line_break => break,
            Separator::Entry => width += entry(&inside[at..]) + ", ".len(),
            Separator::End => return width,
            _ => {}
        }
    }
    TOO_WIDE
}

/// `ends` is asked about each later leaf, with the number of brackets that are open at its separator.
fn until(leaves: &[Leaf], mut ends: impl FnMut(&Leaf, isize) -> bool) -> usize {
    let of_text = |leaf: &Leaf| if leaf.text.contains(['\n', '\r']) { TOO_WIDE } else { leaf.text.width() };
    let (mut width, mut depth) = (of_text(&leaves[0]), 0);
    for leaf in &leaves[1..] {
        if ends(leaf, depth) {
            return width + leaf.separator.broken().len();
        }
        if leaf.must_break || width > WIDTH {
            return TOO_WIDE;
        }
        depth += match leaf.separator {
            Separator::Open { .. } => 1,
            Separator::Close { .. } => -1,
            _ => 0,
        };
        width += leaf.separator.flat().len() + of_text(leaf);
    }
    width
}
