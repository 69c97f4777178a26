//! Deep and long input. Work that grew faster than the input would not finish here.

use super::*;

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn depth_128_parses_and_129_does_not() {
    on_small_stack(|| {
        let expressions =
            [("(", ")"), ("[", "]"), ("f(1, a: ", ")"), ("-", ""), ("not ", ""), ("1 + ", ""), ("a or ", "")];
        let blocks = [("when a > 1 {", "}"), ("one of { 1 => ", "}"), ("{\n", "\n}")];
        let check = |text: &dyn Fn(usize) -> String| {
            tree(&text(128));
            assert_eq!(codes(&text(129)), ["E0118"], "{}", text(2));
            assert_eq!(codes(&text(20_000)), ["E0118"], "{}", text(2));
        };
        for (open, close) in expressions {
            check(&|depth| format!("let $a = {}", nest(open, "x", close, depth)));
        }
        for (open, close) in blocks {
            check(&|depth| nest(open, "scale(2) on x", close, depth));
        }
        check(&|depth| format!("drop when {}x between 1 and {}2", "not ".repeat(64), "-".repeat(depth - 65)));
        check(&|depth| nest("when a {} else ", "{}", "", depth - 1));
    });
}

#[test]
fn the_deepest_expression_fits_in_the_deepest_block() {
    on_small_stack(|| {
        let deepest = |core| {
            let rule = format!("drop when {}", nest("f(1, a: ", core, ")", 128));
            nest("one of { 1 => ", &rule, "}", 128)
        };
        tree(&deepest("x"));
        assert_eq!(codes(&deepest("?")), ["E0101"]);
    });
}

#[test]
fn breadth_is_not_depth() {
    tree(&format!("drop when {}", ["a * 2 == -1"; 120].join(" or ")));
    tree(&format!("drop when a in [{}]", "-1 + (2),".repeat(1000)));
    tree(&format!("{{ {} }}", "when a {} else {}\n".repeat(200)));
}

#[test]
fn an_item_that_is_too_deep_hides_no_other() {
    let (file, faults) = parse(&format!("set({})\ndelay(15m)\ndrop", nest("(", "1", ")", 200)), FileId(0));
    assert_eq!((file.items.len(), faults.len()), (1, 2));
}

#[test]
fn long_input_is_read() {
    let text = "drop\n".repeat(100_000);
    assert_eq!(parse(&text, FileId(0)).0.items.len(), 100_000);
    assert_eq!(faults(&"a b\n".repeat(10_000)).len(), 10_000);
    for filler in ["\n", "# why\n", " ", ";"] {
        assert_eq!(tree(&format!("drop{};drop", filler.repeat(100_000))).items.len(), 2);
    }
    for token in ["1", "1_", "é", "\"", "`", "“", ".", "0.", "(a\n+"] {
        assert!(!faults(&format!("drop {}", token.repeat(20_000))).is_empty());
    }
}
