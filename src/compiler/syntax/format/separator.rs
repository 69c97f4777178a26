//! How two tokens are joined, and whether a line may break between them.

/// A comment breaks the line at any separator. That is safe, since the grammar took a line break there before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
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

impl Separator {
    pub fn can_break(self) -> bool {
        !matches!(self, Separator::Tight | Separator::Space)
    }

    /// What it is where the line does not break.
    pub fn flat(self) -> &'static str {
        match self {
            Separator::Tight | Separator::Open { .. } | Separator::Close { .. } => "",
            Separator::Item | Separator::Soft(Level::Comma) => ", ",
            Separator::Space | Separator::Soft(_) | Separator::Entry | Separator::End => " ",
        }
    }

    /// What it leaves on the line that it ends.
    pub fn broken(self) -> &'static str {
        match self {
            Separator::Item | Separator::Soft(Level::Comma) | Separator::Close { takes_comma: true } => ",",
            _ => "",
        }
    }
}
