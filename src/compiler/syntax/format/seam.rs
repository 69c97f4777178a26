//! How two tokens are joined, and whether a line may break between them.

use super::leaves::Leaf;
use crate::compiler::syntax::grammar::Rule;

/// A comment breaks the line at any seam. That is safe, since the grammar took a line break there before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seam {
    Tight,
    Space,
    /// A space, or a break if the line is too long or the author made one.
    Soft(Level),
    /// After `(` or `[`. It breaks together with the `Item`s and the `Close` of its brackets.
    Open {
        is_group: bool,
    },
    Item,
    Close {
        takes_comma: bool,
    },
    /// Before a declaration, a statement or the like.
    Entry,
    /// Before `}` or the end of the file.
    End,
}

/// The places where the grammar lets a line go on, the best place for a break first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Episode,
    Or,
    And,
    On,
    Comma,
    Sum,
    Product,
}

impl Seam {
    pub fn can_break(self) -> bool {
        !matches!(self, Seam::Tight | Seam::Space)
    }

    /// What it is where the line does not break.
    pub fn flat(self) -> &'static str {
        match self {
            Seam::Tight | Seam::Open { .. } | Seam::Close { .. } => "",
            Seam::Item | Seam::Soft(Level::Comma) => ", ",
            Seam::Space | Seam::Soft(_) | Seam::Entry | Seam::End => " ",
        }
    }

    /// What it leaves on the line that it ends.
    pub fn broken(self) -> &'static str {
        match self {
            Seam::Item | Seam::Soft(Level::Comma) | Seam::Close { takes_comma: true } => ",",
            _ => "",
        }
    }
}

pub fn join(leaves: &mut [Leaf]) {
    for at in 0..leaves.len() {
        let seam = seam_before(leaves, at);
        let gap = &leaves[at].gap;
        // A break on the wrong side of an operator moves to the right one.
        let moves = |other: &Leaf| other.gap.has_line_break && !other.gap.has_comment();
        let is_kept = match seam {
            Seam::Soft(Level::Or | Level::And) => gap.has_line_break || moves(&leaves[at + 1]),
            Seam::Soft(Level::Sum | Level::Product) => gap.has_line_break || moves(&leaves[at - 1]),
            Seam::Soft(_) | Seam::Open { .. } => gap.has_line_break,
            _ => false,
        };
        leaves[at].must_break = is_kept || gap.has_comment();
        leaves[at].seam = seam;
    }
}

fn seam_before(leaves: &[Leaf], at: usize) -> Seam {
    use Rule::*;
    let leaf = &leaves[at];
    if matches!(leaf.rule, close_brace | EOI) {
        return Seam::End;
    }
    if leaf.starts_entry {
        return Seam::Entry;
    }
    match (leaves[at - 1].rule, leaf.rule) {
        (open_paren | open_bracket, _) if holds_little(&leaves[at..]) => Seam::Tight,
        (open_paren | open_bracket, _) => Seam::Open { is_group: leaves[at - 1].parent == group },
        (_, close_paren | close_bracket) if opens(&leaves[at - 2]) && holds_little(&leaves[at - 1..]) => Seam::Tight,
        (_, close_paren | close_bracket) => Seam::Close { takes_comma: !matches!(leaf.parent, group | type_name) },
        _ if matches!(leaf.comma_of, Some(arguments | parameters | list | methods)) => Seam::Item,
        _ if leaf.comma_of.is_some() => Seam::Soft(Level::Comma),
        (_, kw_for | kw_until) => Seam::Soft(Level::Episode),
        (_, or) => Seam::Soft(Level::Or),
        (_, and) => Seam::Soft(Level::And),
        // A bare word alone on its line would look lost, and if it is `id` or `key` it would not even be a rule.
        (close_paren | close_bracket, kw_on) => Seam::Soft(Level::On),
        (add | subtract, _) => Seam::Soft(Level::Sum),
        (multiply | divide, _) => Seam::Soft(Level::Product),
        (negate, _) | (_, colon) => Seam::Tight,
        (_, open_paren) if leaf.parent != group => Seam::Tight,
        _ => Seam::Space,
    }
}

fn opens(leaf: &Leaf) -> bool {
    matches!(leaf.rule, Rule::open_paren | Rule::open_bracket)
}

fn closes(leaf: &Leaf) -> bool {
    matches!(leaf.rule, Rule::close_paren | Rule::close_bracket)
}

/// Whether the brackets whose inside starts here hold at most one token, which is not worth three lines.
fn holds_little(inside: &[Leaf]) -> bool {
    let is_one_token = || !opens(&inside[0]) && closes(&inside[1]);
    closes(&inside[0]) || is_one_token() && !inside[..2].iter().any(|leaf| leaf.gap.has_comment())
}
