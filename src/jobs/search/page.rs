//! The scenario of a finding, as it is saved: with nothing that the copy does not need.

use std::path::Path;

use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Item;
use crate::compiler::syntax::format;
use crate::jobs::faults::{Polluted, Polluter};

pub struct Page {
    pub scenario: String,
    /// Its statements alone.
    pub rules: String,
}

/// `sentence` is one line.
pub fn of(copy: &Polluted, polluter: &Polluter, sentence: &str) -> Page {
    let parsed = Parsed::new(Path::new(""), &copy.scenario);
    let (items, mut text) = (&parsed.modules.main().items, copy.scenario.clone());
    let is_rule = |item: &Item| matches!(item, Item::Statement(_) | Item::Split(_));
    for item in items.iter().rev().filter(|item| !is_rule(&item.value) && !matches!(item.value, Item::Def(_))) {
        let (before, after) = (&text[..item.span.start as usize], &text[item.span.end as usize..]);
        let shorter = format!("{before}{}", after.strip_prefix('\n').unwrap_or(after));
        if polluter.copy(shorter.clone()).is_ok_and(|other| other.bytes == copy.bytes) {
            text = shorter;
        }
    }
    let rules = items.iter().filter(|item| is_rule(&item.value));
    let rules: String = rules.map(|item| format!("{}\n", parsed.modules.sources.text(item.span))).collect();
    let scenario = format!("# {sentence}.\n\n{}", text.trim_start());
    Page { scenario: format(&scenario).unwrap_or(scenario), rules: format(&rules).unwrap_or(rules) }
}
