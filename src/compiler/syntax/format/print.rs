//! Deciding, from left to right, at which separators the line breaks.

use super::leaves::Leaf;
use super::page::{Blanks, Line, Page};
use super::separator::{Level, Separator};
use super::{INDENT, WIDTH, measure};
use crate::compiler::syntax::grammar::Rule;

pub fn lines<'a>(leaves: &[Leaf<'a>]) -> Vec<Line<'a>> {
    let file = Frame { packing: Packing::Stacked, outer: 0, inner: 0, hanging: 0, is_empty: true };
    let mut printer = Printer { page: Page::default(), frame: file, around: Vec::new(), entry_line: 0 };
    (0..leaves.len()).for_each(|at| printer.leaf(&leaves[at..]));
    // The first leaf, like any entry, has ended the line before it.
    printer.page.done.split_off(1)
}

/// The file, a pair of braces or a pair of brackets.
#[derive(Clone, Copy)]
struct Frame {
    packing: Packing,
    /// The indentation of its closing line, of its entries or items, and of their further lines.
    outer: usize,
    inner: usize,
    hanging: usize,
    is_empty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    /// All on one line, with this between entries.
    Inline(&'static str),
    /// A line for each.
    Stacked,
    /// As many on a line as the author put there and as fit.
    Filled,
}

struct Printer<'a> {
    page: Page<'a>,
    frame: Frame,
    around: Vec<Frame>,
    /// The line on which the latest entry began.
    entry_line: usize,
}

// Each `rest` starts with the leaf in hand.
impl<'a> Printer<'a> {
    fn leaf(&mut self, rest: &[Leaf<'a>]) {
        let leaf = &rest[0];
        match leaf.separator {
            // `else` belongs under the brace that a comment keeps it from.
            Separator::Space if leaf.rule == Rule::kw_else => self.separator(leaf, leaf.must_break, self.frame.inner),
            Separator::Tight | Separator::Space => self.separator(leaf, leaf.must_break, self.frame.hanging),
            Separator::Soft(level) => {
                self.separator(leaf, leaf.must_break || self.wraps(rest, level), self.frame.hanging)
            }
            Separator::Open { is_group } => self.open_brackets(rest, is_group),
            Separator::Item => {
                let breaks = !self.stays_on_line(leaf, || measure::phrase(rest, Level::Episode));
                self.separator(leaf, breaks, self.frame.inner);
            }
            Separator::Close { .. } | Separator::End => self.close(leaf),
            Separator::Entry => self.entry(rest),
        }
        match leaf.rule {
            Rule::long_text => self.page.write_long_text(leaf.text),
            _ => self.page.write(leaf.text),
        }
        match leaf.rule {
            Rule::open_brace => self.open_braces(rest),
            Rule::arrow => self.page.line.weight_end = Some(self.page.line.code.len() - " =>".len()),
            Rule::colon if leaf.parent == Rule::label => self.page.line.name_end = Some(self.page.line.code.len()),
            _ => {}
        }
        let ends_entry = rest.get(1).is_some_and(|next| matches!(next.separator, Separator::Entry | Separator::End));
        if ends_entry && self.entry_line != self.page.done.len() || leaf.rule == Rule::open_brace {
            self.leave_unaligned();
        }
    }

    fn separator(&mut self, leaf: &Leaf<'a>, breaks: bool, indent: usize) {
        if !breaks {
            return self.page.write(leaf.separator.flat());
        }
        self.leave_unaligned();
        self.page.write(leaf.separator.broken());
        self.page.write_gap(&leaf.gap, indent, None);
        self.page.start_line(indent);
    }

    /// A phrase that is too long for any line stays where it is, and is broken further in.
    fn wraps(&self, rest: &[Leaf], level: Level) -> bool {
        let (separator, phrase) = (rest[0].separator.flat().len(), measure::phrase(rest, level));
        let gains_room = self.frame.hanging < self.page.column() + separator;
        let helps = || self.frame.hanging + phrase <= WIDTH || !self.page.fits(separator + measure::head(rest));
        !self.page.fits(separator + phrase) && gains_room && helps()
    }

    fn stays_on_line(&self, leaf: &Leaf, width: impl Fn() -> usize) -> bool {
        match self.frame.packing {
            Packing::Inline(_) => true,
            Packing::Stacked => false,
            Packing::Filled => !leaf.gap.has_line_break && self.page.fits(", ".len() + width()),
        }
    }

    fn enter(&mut self, packing: Packing, outer: usize) {
        let frame = Frame { packing, outer, inner: outer + INDENT, hanging: outer + 2 * INDENT, is_empty: true };
        self.around.push(std::mem::replace(&mut self.frame, frame));
    }

    fn open_brackets(&mut self, inside: &[Leaf<'a>], is_group: bool) {
        let breaks = inside[0].must_break || !self.page.fits(measure::brackets(inside));
        let packing = match breaks {
            false => Packing::Inline(", "),
            true if is_plain_list(inside) => Packing::Filled,
            true => Packing::Stacked,
        };
        self.enter(packing, self.page.line.indent);
        // A group holds one expression, so there is no next item to tell its further lines from.
        if is_group {
            self.frame.hanging = self.frame.inner;
        }
        self.separator(&inside[0], breaks, self.frame.inner);
    }

    fn open_braces(&mut self, rest: &[Leaf]) {
        let fits = || self.page.fits(" ".len() + measure::entries(&rest[1..]));
        let packing = match rest[0].parent {
            _ if rest[1].separator == Separator::End && !rest[1].must_break => Packing::Inline(""),
            Rule::schema_body if fits() => Packing::Inline(", "),
            Rule::input_body if fits() => Packing::Inline("; "),
            Rule::schema_body => Packing::Filled,
            _ => Packing::Stacked,
        };
        self.enter(packing, self.frame.inner);
    }

    fn entry(&mut self, rest: &[Leaf<'a>]) {
        let is_first = std::mem::take(&mut self.frame.is_empty);
        match self.frame.packing {
            Packing::Inline(separator) => self.page.write(if is_first { " " } else { separator }),
            _ if !is_first && self.stays_on_line(&rest[0], || measure::entry(rest)) => self.page.write(", "),
            _ => {
                self.page.write_gap(&rest[0].gap, self.frame.inner, Some(Blanks { at_start: !is_first, at_end: true }));
                self.page.start_line(self.frame.inner);
            }
        }
        // The further lines of a block's heading must not look like its body.
        let mut heading =
            rest[1..].iter().take_while(|leaf| !matches!(leaf.separator, Separator::Entry | Separator::End));
        let has_body = heading.any(|leaf| leaf.rule == Rule::open_brace);
        self.frame.hanging = self.frame.inner + INDENT * (1 + usize::from(has_body));
        self.entry_line = self.page.done.len();
    }

    fn close(&mut self, leaf: &Leaf<'a>) {
        let Frame { packing, outer, inner, is_empty, .. } = self.frame;
        self.frame = self.around.pop().unwrap_or(self.frame);
        if let Packing::Inline(_) = packing {
            return self.page.write(if is_empty { "" } else { " " });
        }
        let blanks = (leaf.separator == Separator::End).then_some(Blanks { at_start: !is_empty, at_end: false });
        self.page.write(leaf.separator.broken());
        self.page.write_gap(&leaf.gap, inner, blanks);
        self.page.start_line(outer);
    }

    fn leave_unaligned(&mut self) {
        (self.page.line.weight_end, self.page.line.name_end) = (None, None);
    }
}

/// Whether it holds only literals, or only methods without arguments.
fn is_plain_list(inside: &[Leaf]) -> bool {
    let after =
        inside.iter().find(|leaf| !matches!(leaf.parent, Rule::literal | Rule::method) && leaf.rule != Rule::negate);
    after.is_some_and(|leaf| leaf.rule == Rule::close_bracket)
}
