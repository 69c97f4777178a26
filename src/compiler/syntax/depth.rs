//! Bounds the depth of an entry from its tokens, so that no later stage can run out of stack.

use std::ops::Range;

use super::outline::Outline;
use super::{TokenKind as Kind, codes};
use crate::compiler::diagnostic::Diagnostic;

/// How deep blocks may nest, and how deep each expression may be.
pub const MAX_DEPTH: usize = 128;

pub fn check(outline: &Outline, entry: Range<usize>) -> Result<(), Diagnostic> {
    let too_deep = |at, what: &str, help: &str| {
        let message = format!("{what} deeper than the limit of {MAX_DEPTH} levels");
        Err(Diagnostic::new(&codes::TOO_DEEP, outline.span_of(at), message).help(help))
    };
    if let Some(at) = deep_block(outline, entry.clone()) {
        return too_deep(at, "blocks nest", "each `else` counts as a level too");
    }
    if let Some(at) = deep_expression(outline, entry) {
        return too_deep(at, "this expression is", "each operator of a chain counts; name a part of it with `let`");
    }
    Ok(())
}

fn deep_block(outline: &Outline, entry: Range<usize>) -> Option<usize> {
    // `base` is the depth of the innermost body, and `depth` adds the `else`s of the statement in hand.
    let (mut base, mut depth) = (0, 0);
    let mut outer = Vec::new();
    entry.into_iter().find(|&at| {
        let mark = &outline.marks[at];
        if mark.starts_entry {
            depth = base;
        }
        match mark.text {
            "else" => depth += 1,
            "{" => {
                outer.push((base, depth));
                depth += 1;
                base = depth;
            }
            "}" => (base, depth) = outer.pop().unwrap_or_default(),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

fn deep_expression(outline: &Outline, entry: Range<usize>) -> Option<usize> {
    let mut inner = Chains::default();
    let mut outer = Vec::new();
    entry.into_iter().find(|&at| {
        let mark = &outline.marks[at];
        if mark.starts_entry {
            outer.clear();
            inner = Chains::default();
        }
        if mark.opens() {
            outer.push(std::mem::take(&mut inner));
        } else if mark.closes() {
            let depth = inner.depth() + 1;
            inner = outer.pop().unwrap_or_default();
            inner.operand = inner.operand.max(depth);
        } else if mark.text == "and" && std::mem::take(&mut inner.within_between) {
            inner.end_operand(RELATION);
        } else if let Some(precedence) = precedence(outline, at) {
            inner.end_operand(precedence);
            inner.chains[precedence].operators += 1;
            inner.within_between |= mark.text == "between";
        } else if matches!(mark.kind, Kind::Comma | Kind::Arrow) || matches!(mark.text, "when" | "for" | "until" | "to")
        {
            inner = Chains { finished: inner.depth(), ..Chains::default() };
        } else {
            return false;
        }
        outer.len() + inner.depth() > MAX_DEPTH
    })
}

const RELATION: usize = 3;

/// From 0 for the loosest operator.
fn precedence(outline: &Outline, at: usize) -> Option<usize> {
    let before = at.checked_sub(1).map(|at| &outline.marks[at]);
    let follows_value = before.is_some_and(|mark| mark.ends_value());
    let after = outline.marks.get(at + 1).map(|mark| mark.text);
    Some(match outline.marks[at].text {
        "or" => 0,
        "and" => 1,
        "not" if matches!(after, Some("in" | "between")) || before.is_some_and(|mark| mark.text == "is") => {
            return None;
        }
        "not" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" | "between" | "in" | "is" => RELATION,
        "-" if !follows_value => 6,
        "+" | "-" => 4,
        "*" | "/" => 5,
        _ => return None,
    })
}

/// The chains of operators that are under way within one pair of brackets, by precedence.
#[derive(Default)]
struct Chains {
    chains: [Chain; 7],
    /// The depth of the brackets in the latest operand.
    operand: usize,
    /// The deepest of the earlier expressions in the same list.
    finished: usize,
    /// Whether the next `and` belongs to a `between`, and so is no operator.
    within_between: bool,
}

#[derive(Clone, Copy, Default)]
struct Chain {
    operators: usize,
    deepest_operand: usize,
}

impl Chains {
    fn depth(&self) -> usize {
        self.depth_from(0).max(self.finished)
    }

    fn depth_from(&self, precedence: usize) -> usize {
        let tightest_first = self.chains[precedence..].iter().rev();
        tightest_first.fold(self.operand, |below, chain| chain.operators + below.max(chain.deepest_operand))
    }

    fn end_operand(&mut self, precedence: usize) {
        let operand = self.depth_from(precedence + 1);
        self.chains[precedence + 1..].fill(Chain::default());
        self.operand = 0;
        let chain = &mut self.chains[precedence];
        chain.deepest_operand = chain.deepest_operand.max(operand);
    }
}
