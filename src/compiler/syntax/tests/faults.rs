//! What invalid text earns.

use super::*;
use crate::compiler::diagnostic::{Sources, Span, render};
use crate::compiler::syntax::CODES;
use crate::compiler::syntax::ast::{Item, StatementKind};

/// Each source with its messages and, where they have fixes, the mended source, which must be valid.
fn transcript(texts: &[&str]) -> String {
    let one = |text: &&str| {
        let mut sources = Sources::default();
        let faults = parse(text, sources.add("s.pol", text)).1;
        assert!(!faults.is_empty(), "{text:?} is valid");
        let mut shown = format!("=== source\n{text}\n--- message\n{}", render(&faults, &sources, false));
        if let Some(fixes) = faults.iter().rev().map(|fault| fault.fix.as_ref()).collect::<Option<Vec<_>>>() {
            let mut mended = text.to_string();
            for fix in fixes {
                mended.replace_range(fix.span.start as usize..fix.span.end as usize, &fix.replacement);
            }
            tree(&mended);
            shown += &format!("--- mended\n{mended}\n");
        }
        shown
    };
    texts.iter().map(one).collect::<Vec<_>>().join("\n")
}

macro_rules! snapshots {
    ($($name:ident: [$($text:expr),* $(,)?])*) => {$(
        #[test]
        fn $name() {
            let transcript = transcript(&[$($text),*]);
            insta::assert_snapshot!(transcript);
        }
    )*};
}

snapshots! {
    unexpected: [
        "missing on when x > 1", "missing x", "missing on x y", "drop when x >", "drop when x y", "scale(1 2)",
        "scale(1]", "drop when x not 1", "drop when x between 1 or 2", "drop when x is 1", "name:", "42", "seed -1",
        "order by x", "param rate = 1", "def f($a) {}", "schema { a int }", "schema { a: }", "shema { a: int }",
        "input { header }", "one of { 3 drop }", "one of { 3 => }", "split { drop }", "test \"t\" { drop }",
        "when a {} else drop", "drop for 2h", "set(x % 2)", "drop\u{A0}on x", "missing on any x",
    ]
    unclosed: [
        "set(\"a) on x\ndrop", "missing on `a b\nmissing on `c d`", "set(\"\"\"a\n", "scale(2 on x\ndrop",
        "drop when x in [1, 2", "scale(2)) on x", "drop\n}", "schema {\n  a: int\nmissing on a\nseed 1",
    ]
    layout: [
        "missing on x\n  when x > 1", "when x > 1\n{\n  drop\n}", "schema # why\n{\n  a: int\n}",
        "one of\n  when x { 1 => drop }", "when a {} else\nwhen b {}", "let $a = 1\n  + 2", "when a { seed 1 }",
        "one of { key a }", "def f() { schema { a: int } }", "stream a {}", "one of { let $a = 1 }",
    ]
    operators: [
        "drop when x = 1", "set(if(x = 1, 2, 3))", "noise(sigma = 1)", "drop when a&&b", "drop when a || b",
        "drop when !a", "drop when a <> 1", "drop when a AND b", "drop if a", "one of { 1 -> drop }", "drop // why",
    ]
    names: [
        "input { delimiter ';' }", "set(“a”)", "missing on \"a b\"", "zone Europe/Berlin", "input { nulls -200 }",
        "missing on in\ndrop", "drop when to > 1", "missing on all, b", "schema {\n  a: int\n  on: int\n}",
        "all: drop", "def each() {}", "missing on PM2.5", "drop when 1-PM2.5>1", "missing on NO2(GT), b",
        "schema { wind-speed: int }", "drop when 2m_temp > 1",
    ]
    literals: [
        "delay(15m)", "delay(2hours)", "delay(5 sec)", "delay(1.5 h)", "delay(1h30min)", "delay(3months)", "set(.5)",
        "set(5.)", "set(1.2.3)", "set(9223372036854775808)", "seed 18446744073709551616", "set(1e999)",
        "set(1e-999)", "delay(0.0001ms)", "delay(99999999w)", "set(2015-02-29)", "set(2016-2-7)", "set(24:00)",
        "set(2016-02-27 13:00)", "set(2016-02-27T13)", "set(2016-02-27T13:00+25:00)", "set(13:00:00.1234567)",
        r#"set("\d+")"#,
    ]
    steps: [
        "prepare { dedupe }", "prepare p { dedup }", "prepare p { detect }", "prepare p { detect lof, iqr }",
        "prepare p { detect [] }", "prepare p { detect lof temp }", "prepare p { detect lof repair drop on x }",
        "prepare p { detect lof on x\n  repair drop }", "prepare p { repair locf on x }",
        "prepare p { detect lof when x > 1 }", "prepare p { fill 0 on x }", "prepare p { fill on x }",
        "prepare p { fill x with mean }", "prepare p { fill locf on each x, y }", "prepare p { reorder 2h }",
        "prepare p { dedupe by x }", "prepare p { window 9 rows, slide 3 rows }", "prepare p { w: window 9 rows }",
        "prepare p { noise(1) on x }", "prepare p { key k }", "prepare p { let $a = 1 }", "prepare p { repeat 2 }",
        "prepare p { drop when x > 1 }", "prepare p { detect lof with locf }", "prepare p { fill locf on [a, b] }",
        "prepare p { require x > 1 repair drop }", "detect lof on x", "when a { prepare p {} }",
    ]
    experiments: [
        "experiment e { vary rate in [1] }", "experiment e { vary $r = [1] }", "experiment e { vary $r in 1, 2 }",
        "experiment e { repeat 8 times }", "experiment e { predict y with knn }",
        "experiment e { predict y from all with }",
        "experiment e { predict y from all\n  with knn }", "experiment e { predict y from all with [knn, forest] }",
        "experiment e { predict PM2.5 from all with knn }", "experiment e { compare [a, b] }",
        "experiment e { compare a b }", "experiment e { fill locf }", "experiment \"a b\" {}",
    ]
    arguments_and_comparisons: ["noise(sigma: 1, 0)", "drop when 1 < x + 1 <= 5", "drop when a == b is null"]
}

#[test]
fn limits() {
    let texts = [format!("set({}", "(".repeat(50_000)), "{".repeat(129), "a,b\n".repeat(1 << 20) + "c"];
    let shown = texts.map(|text| {
        let mut sources = Sources::default();
        render(&parse(&text, sources.add("s.pol", &text)).1, &sources, false)
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn each_example_earns_its_code_and_no_other() {
    for (index, code) in CODES.iter().enumerate() {
        assert_eq!(code.id, format!("E{:04}", 101 + index));
        assert!(code.example.is_empty() || codes(code.example) == [code.id], "{}", code.id);
    }
}

#[test]
fn one_run_reports_every_fault_and_keeps_what_parses() {
    let text = "seed 1
when a {
  delay(15m)
  drop
  set(2015-02-29, 25:00)
  one of { 1 => ; drop }
}
when b = 1 {
  scale(2 on x
  set(1e999)
}
schema { a: int, b, c: text }
when c {
  missing on c";
    let mut sources = Sources::default();
    let (file, faults) = parse(text, sources.add("s.pol", text));
    let lines: Vec<_> = faults.iter().map(|fault| sources.line_column(fault.span).0).collect();
    assert_eq!(lines, [3, 5, 5, 6, 8, 9, 10, 12, 13]);

    let size = |item: &Item| match item {
        Item::Schema(entries) => entries.len(),
        Item::Statement(statement) => match &statement.kind {
            StatementKind::Block { body, .. } => body.len(),
            _ => 0,
        },
        _ => 0,
    };
    assert_eq!(file.items.iter().map(|item| size(&item.value)).collect::<Vec<_>>(), [0, 2, 2, 1]);
}

#[test]
fn a_lone_expression_has_messages_of_its_own() {
    let message = |text| parse_expression(text, FileId(0)).unwrap_err().message;
    assert_eq!(message(" "), "expected a value, but found nothing");
    assert_eq!(message("1 +"), "expected a value, but found nothing");
    assert_eq!(message("1 2"), "expected an operator or the end of the value, but found `2`");
    assert_eq!(message("1\n2"), "expected one value, but more follows");
    assert_eq!(message("2015-02-29"), "the calendar has no date 2015-02-29");
    assert_eq!(parse_expression("15m", FileId(0)).unwrap_err().fix.unwrap().replacement, "15min");
}

#[test]
fn related_places_may_be_in_other_files() {
    let mut sources = Sources::default();
    let main = sources.add("main.pol", "\u{FEFF}seed 1\r\n\tgröße: f {\r\n}");
    let library = sources.add("library.pol", &("\n".repeat(120) + "def f() {}"));
    let fault = Diagnostic::new(CODES[0], Span { file: main, start: 21, end: 27 }, "a message")
        .related(Span { file: library, start: 124, end: 125 }, "defined here")
        .related(Span { file: main, start: 3, end: 7 }, "and here")
        .help("some help\non two lines");
    let [coloured, plain] = [true, false].map(|colour| render(std::slice::from_ref(&fault), &sources, colour));
    assert_ne!(coloured, plain);
    let uncoloured = regex::Regex::new("\x1B\\[[0-9;]*m").unwrap().replace_all(&coloured, "");
    assert!(uncoloured.lines().map(str::trim_end).eq(plain.lines()), "{uncoloured}");
    insta::assert_snapshot!(plain);
}

#[test]
fn rendering_is_short_and_holds_no_control_characters() {
    let text = format!("set(1) `\x1B[2J\u{9B}\u{202E}\0\x0C`\n{}", "?\n".repeat(5000));
    let mut sources = Sources::default();
    let faults = parse(&text, sources.add("\x07.pol", &text)).1;
    let shown = render(&faults, &sources, false);
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202E}'), "{shown:?}");
    assert!(shown.ends_with("… and 4971 more\n") && shown.len() < 10_000);
}
