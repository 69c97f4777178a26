//! How wide a stretch of leaves is on one line. Each starts with the first leaf's text, without its seam.

use unicode_width::UnicodeWidthStr;

use super::WIDTH;
use super::leaves::Leaf;
use super::seam::{Level, Seam};

/// Wider than any line: the width of what cannot be on one.
const TOO_WIDE: usize = WIDTH + 1;

/// Up to the first place where the line can break.
pub fn head(leaves: &[Leaf]) -> usize {
    until(leaves, |leaf, _| leaf.seam.can_break() || leaf.must_break)
}

/// Up to the next place that is at least as good for a break as `level`.
pub fn phrase(leaves: &[Leaf], level: Level) -> usize {
    until(leaves, |leaf, depth| match leaf.seam {
        Seam::Soft(next) => depth == 0 && next <= level,
        Seam::Item | Seam::Close { .. } => depth == 0,
        Seam::Entry | Seam::End => true,
        Seam::Tight | Seam::Space | Seam::Open { .. } => false,
    })
}

/// The inside of brackets, and what must share a line with the closing one.
pub fn brackets(inside: &[Leaf]) -> usize {
    let mut is_closed = false;
    until(inside, |leaf, depth| {
        let ends = is_closed && (leaf.seam.can_break() || leaf.must_break);
        is_closed |= depth == 0 && matches!(leaf.seam, Seam::Close { .. });
        ends
    })
}

pub fn entry(leaves: &[Leaf]) -> usize {
    until(leaves, |leaf, _| matches!(leaf.seam, Seam::Entry | Seam::End))
}

/// The entries of a `schema` or an `input`, and the closing brace.
pub fn entries(inside: &[Leaf]) -> usize {
    let mut width = 0;
    for (at, leaf) in inside.iter().enumerate() {
        match leaf.seam {
            _ if leaf.gap.has_line_break => break,
            Seam::Entry => width += entry(&inside[at..]) + ", ".len(),
            Seam::End => return width,
            _ => {}
        }
    }
    TOO_WIDE
}

/// `ends` is asked about each later leaf, with the number of brackets that are open at its seam.
fn until(leaves: &[Leaf], mut ends: impl FnMut(&Leaf, isize) -> bool) -> usize {
    let of_text = |leaf: &Leaf| if leaf.text.contains(['\n', '\r']) { TOO_WIDE } else { leaf.text.width() };
    let (mut width, mut depth) = (of_text(&leaves[0]), 0);
    for leaf in &leaves[1..] {
        if ends(leaf, depth) {
            return width + leaf.seam.broken().len();
        }
        if leaf.must_break || width > WIDTH {
            return TOO_WIDE;
        }
        depth += match leaf.seam {
            Seam::Open { .. } => 1,
            Seam::Close { .. } => -1,
            _ => 0,
        };
        width += leaf.seam.flat().len() + of_text(leaf);
    }
    width
}
