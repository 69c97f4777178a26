//! What an author left between two tokens.

use crate::compiler::syntax::TokenKind;
use crate::compiler::syntax::tokens::tokens;

#[derive(Default)]
pub struct Gap<'a> {
    /// The comment on the line of the token before.
    pub trailing: Option<&'a str>,
    /// The comments on lines of their own.
    pub above: Vec<Comment<'a>>,
    pub has_line_break: bool,
    pub ends_in_blank_line: bool,
}

pub struct Comment<'a> {
    pub text: &'a str,
    pub follows_blank_line: bool,
}

impl<'a> Gap<'a> {
    pub fn new(text: &'a str, starts_file: bool) -> Self {
        let (mut gap, mut breaks) = (Self::default(), 0);
        for token in tokens(text) {
            match token.kind {
                TokenKind::Newline => {
                    gap.has_line_break = true;
                    breaks += 1;
                }
                TokenKind::Comment => {
                    let text = text[token.span].trim_end_matches([' ', '\t']);
                    if gap.has_line_break || starts_file {
                        gap.above.push(Comment { text, follows_blank_line: breaks > 1 });
                    } else {
                        gap.trailing = Some(text);
                    }
                    breaks = 0;
                }
                _ => {}
            }
        }
        Self { ends_in_blank_line: breaks > 1, ..gap }
    }

    pub fn comments(&self) -> impl Iterator<Item = &'a str> {
        self.trailing.into_iter().chain(self.above.iter().map(|comment| comment.text))
    }

    pub fn has_comment(&self) -> bool {
        self.comments().next().is_some()
    }
}
