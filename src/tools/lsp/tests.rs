use std::fs;
use std::path::Path;
use std::rc::Rc;

use lsp_types::Position;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::analysis::Analysis;
use super::names::Names;
use super::text::Text;
use super::vocabulary::{CONTEXT, TYPES};
use super::{completion, definition, hover, markdown, semantic, signature, symbols, uri};
use crate::compiler::builtins;
use crate::compiler::check::methods::{METHODS, Sort};
use crate::compiler::check::{self, Environment, SETTINGS};
use crate::compiler::scenario::{self, Parsed};
use crate::compiler::syntax::keywords::KEYWORDS;
use crate::compiler::syntax::{Place, RESERVED, can_begin};

fn word_lists() -> Vec<(&'static str, Vec<&'static str>)> {
    let openers = |places: &[Place]| {
        let opening = KEYWORDS.iter().filter(|keyword| keyword.opens.iter().any(|place| places.contains(place)));
        opening.map(|keyword| keyword.word).filter(|word| !RESERVED.contains(word)).collect()
    };
    let is_value = |word: &&str| can_begin(Place::Input, &format!("header {word}"));
    let (constants, reserved) = RESERVED.iter().copied().partition(is_value);
    vec![
        ("constants", constants),
        ("context", check::CONTEXT.to_vec()),
        ("declarations", openers(&[Place::File, Place::Block, Place::Split])),
        ("errors", builtins::errors().map(|error| error.name).collect()),
        ("functions", builtins::functions().map(|function| function.name).collect()),
        ("methods", METHODS.iter().filter(|method| method.sort() != Sort::Step).map(|method| method.name).collect()),
        ("recipe", openers(&[Place::Prepare, Place::Experiment])),
        ("reserved", reserved),
        ("settings", SETTINGS.map(|(name, _)| name).to_vec()),
        ("steps", openers(&[Place::Test])),
        ("types", TYPES.map(|(name, ..)| name).to_vec()),
    ]
}

#[test]
fn the_word_lists_of_the_editors_are_current() {
    let files = [("vscode/syntaxes/pol.tmLanguage.json", "(?#NAME)(", ')'), ("vim/syntax/pol.vim", "s:NAME = '", '\'')];
    for (name, opening, closing) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors").join(name);
        let mut text = fs::read_to_string(&path).unwrap();
        for (list, mut words) in word_lists() {
            words.sort_unstable();
            words.dedup();
            let opening = opening.replace("NAME", list);
            let start = text.find(&opening).unwrap_or_else(|| panic!("{name} lacks {opening}")) + opening.len();
            text.replace_range(start..start + text[start..].find(closing).unwrap(), &words.join("|"));
        }
        if std::env::var_os("POL_UPDATE").is_some_and(|value| value == "1") {
            fs::write(&path, &text).unwrap();
        }
        let is_current = fs::read_to_string(&path).unwrap() == text;
        assert!(is_current, "editors/{name} is stale; run `POL_UPDATE=1 cargo test --lib lsp`");
    }
}

#[test]
fn the_vocabulary_is_the_checkers() {
    assert_eq!(CONTEXT.map(|(name, ..)| &name[1..]), check::CONTEXT);
    let passes = |text: String| Parsed::new(Path::new(""), &text).check(Environment::default()).is_ok();
    for (name, _, of_columns) in TYPES {
        assert!(passes(format!("def d($x: {name}) {{}}")), "{name}");
        assert_eq!(passes(format!("schema {{ x: {name} }}")), of_columns, "{name}");
    }
}

#[test]
fn positions_count_utf16_units_and_every_kind_of_line_end() {
    let text = Text::new("aü€🌧b\r\nc\rd\n".to_owned());
    let places = [(0, 0, 0), (3, 0, 2), (6, 0, 3), (10, 0, 5), (11, 0, 6), (13, 1, 0), (15, 2, 0), (17, 3, 0)];
    for (offset, line, column) in places {
        assert_eq!(text.position(offset), Position::new(line, column));
        assert_eq!(text.offset(Position::new(line, column)), offset);
    }
    let astray = [(0, 4), (0, 99), (99, 0)].map(|(line, column)| text.offset(Position::new(line, column)));
    assert_eq!(astray, [6, 11, 17]);
}

#[cfg(unix)]
#[test]
fn any_path_survives_the_way_through_a_uri() {
    let path = Path::new("/a b/ü#?%41[x].pol");
    assert_eq!(uri::to_path(&uri::from_path(path).unwrap()).unwrap(), path);
    assert_eq!(uri::to_path(&"untitled:1".parse().unwrap()), None);
}

#[test]
fn users_text_is_no_markup() {
    assert_eq!(markdown::prose("![x](y) <b> `a[0]`"), r"!\[x\](y) \<b\> `a[0]`");
    assert_eq!(markdown::prose("` [x](y)"), r"\` \[x\](y)");
    assert_eq!(markdown::code("```"), "````pol\n```\n````\n");
}

const TOUR: &str = include_str!("../../compiler/syntax/tests/tour.pol");

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The server would survive a panic, so this asks the features themselves.
    #[test]
    fn a_half_written_file_gets_answers_that_lie_within_it(
        cut in 0..TOUR.len(),
        gap in prop_oneof![0..20_usize, Just(TOUR.len())],
        typed in "[a$@`\"(){}\\[,:=>#1🌧 \r\n]{0,3}",
    ) {
        let [start, end] = [cut, cut + gap].map(|at| TOUR.floor_char_boundary(at));
        let text = Rc::new(Text::new([&TOUR[..start], &typed, &TOUR[end..]].concat()));
        let uri = "untitled:1".parse().unwrap();
        let analysis = Analysis::new(&uri, text.clone(), &scenario::read, None, Rc::default());
        let (offset, position) = (start + typed.len(), text.position(start + typed.len()));
        for item in completion::at(&analysis, offset).into_iter().flatten() {
            let Some(lsp_types::CompletionTextEdit::Edit(edit)) = item.text_edit else { panic!("no edit") };
            prop_assert!(edit.range.start <= position && position <= edit.range.end);
        }
        if let Some(range) = hover::at(&analysis, offset).and_then(|hover| hover.range) {
            prop_assert!(range.start <= position && position <= range.end);
        }
        let _ = (signature::at(&analysis, offset), definition::at(&analysis, offset));
        for found in Names::of(&analysis.scenario.modules).occurrences {
            let written = analysis.checked.sources.text(found.span);
            prop_assert!(written.starts_with(['`', '"']) || written.trim_start_matches('$') == found.name);
        }
        prop_assert!(semantic::tokens(&analysis).data.iter().all(|token| token.length > 0));
        for symbol in symbols::outline(&text) {
            let (whole, name) = (symbol.range, symbol.selection_range);
            prop_assert!(!symbol.name.is_empty() && whole.start <= name.start && name.end <= whole.end);
        }
    }
}
