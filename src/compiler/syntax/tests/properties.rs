//! What holds for any text.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::compiler::diagnostic::{Sources, render};
use crate::compiler::syntax::{RESERVED, column_source, text_source, tokens};

const SCRAPS: &[&str] = &[
    "",
    "\n",
    "\r",
    " ",
    ";",
    ",",
    ":",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "\"\"\"",
    "`",
    "'",
    "#",
    "\\",
    "=",
    "=>",
    "-",
    ".",
    "%",
    "$",
    "@",
    "!",
    "&&",
    "//",
    "é",
    "\u{FEFF}",
    "\0",
    "1",
    "15m",
    "13:00",
    "2016-02-27",
    " when ",
    " else ",
    " not ",
    " in ",
    " on ",
    "\nand ",
    "one of ",
    "schema ",
    "let ",
    "stream ",
    "x",
];

/// The tour, with a few of its tokens replaced by scraps or given one in front, and perhaps cut short.
fn mangled() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), select(SCRAPS), any::<bool>()), 1..4);
    (edits, prop::option::weighted(0.2, any::<Index>())).prop_map(|(edits, cut)| {
        let mut parts: Vec<&str> = tokens(TOUR).into_iter().map(|token| &TOUR[token.span]).collect();
        for (at, scrap, replaces) in edits {
            let at = at.index(parts.len());
            parts.splice(at..at + usize::from(replaces), [scrap]);
        }
        parts[..cut.map_or(parts.len(), |cut| cut.index(parts.len()))].concat()
    })
}

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(SCRAPS), 0..12).prop_map(|scraps| scraps.concat())
}

fn check(text: &str) {
    let mut covered = 0;
    for token in tokens(text) {
        assert!(token.span.start == covered && token.span.end > covered);
        covered = token.span.end;
    }
    assert_eq!(covered, text.len());

    let mut sources = Sources::default();
    let file = sources.add("s.pol", text);
    let mut faults = parse(text, file).1;
    if faults.is_empty() {
        tree(text);
    }
    faults.extend(parse_expression(text, file).err());
    for fault in &faults {
        let spans = [fault.span].into_iter().chain(fault.fix.as_ref().map(|fix| fix.span));
        assert!(spans.into_iter().all(|span| text.get(span.start as usize..span.end as usize).is_some()), "{fault:?}");
        // Either would mean that the outline and the grammar disagree, or that a rule has no phrase.
        assert!(!fault.message.contains("as a whole") && !fault.message.contains("something else"), "{fault:?}");
    }
    render(&faults, &sources, false);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mangled_text_is_read_or_explained(text in mangled()) {
        check(&text);
    }

    #[test]
    fn scraps_are_read_or_explained(text in soup()) {
        check(&text);
    }

    #[test]
    fn names_and_text_read_back(text in prop_oneof![soup(), any::<String>()]) {
        prop_assert_eq!(expr(&column_source(&text)).value, ExprKind::Column(text.clone()));
        prop_assert_eq!(literal(&text_source(&text)), Literal::Text(text));
    }
}

#[test]
fn the_grammar_reserves_the_same_words() {
    let grammar = include_str!("../../../../grammar/pol.pest");
    let rule = grammar.split("\nreserved").nth(1).and_then(|rest| rest.split('}').next()).unwrap();
    assert_eq!(rule.split('"').skip(1).step_by(2).collect::<Vec<_>>(), RESERVED);
}
