use super::{WIDTH, format};
use crate::compiler::syntax::MAX_BYTES;

#[track_caller]
fn gives(text: &str, expected: &str) {
    assert_eq!(format(text).as_deref(), Some(expected));
    assert_eq!(format(expected).as_deref(), Some(expected));
}

#[test]
fn the_layout() {
    let formatted = format(include_str!("untidy.txt")).unwrap();
    gives(&formatted, &formatted);
    insta::assert_snapshot!(formatted);
}

#[test]
fn files_with_no_statement() {
    gives("", "");
    gives(" \n;\n\n", "");
    gives("\n\n# a\n\n\n# b", "# a\n\n# b\n");
}

#[test]
fn line_ends_follow_the_first_and_a_byte_order_mark_stays() {
    gives("\u{FEFF}# a\r\ndrop;drop\n", "\u{FEFF}# a\r\ndrop\r\ndrop\r\n");
    gives("drop\rdrop\r\n", "drop\ndrop\n");
    gives("test \"t\" {\r\ndata \"\"\"\r\na\r\n\"\"\"}", "test \"t\" {\r\n  data \"\"\"\r\n    a\r\n  \"\"\"\r\n}\r\n");
}

#[test]
fn text_and_names_stay_as_written() {
    for kept in [
        "set(\"a  # b ,\") on x\n",
        "missing on `c  # d\n e`\n",
        "set(\"\"\"\n\ta\r\r\n\"\"\") on x\n",
        "set(\"\"\"  a\n      b  \"\"\") on x\n",
        "set(1_0.50e0) on `x` when ((pi > 010%))\n",
    ] {
        gives(kept, kept);
    }
}

#[test]
fn a_line_breaks_only_past_the_width() {
    let rule = |width: usize| format!("drop when {} and b\n", "a".repeat(width - "drop when  and b".len()));
    gives(&rule(WIDTH), &rule(WIDTH));
    gives(&rule(WIDTH + 1), &rule(WIDTH + 1).replace(" and", "\n  and"));
}

#[test]
fn a_schema_keeps_its_rows() {
    gives("schema {\na: int;b: int,\n\nc: text,}", "schema {\n  a: int, b: int\n\n  c: text\n}\n");
    let entries = |range: std::ops::Range<u32>| range.map(|n| format!("column{n}: int")).collect::<Vec<_>>().join(", ");
    let filled = format!("schema {{\n  {}\n  {}\n}}\n", entries(0..8), entries(8..10));
    gives(&format!("schema {{ {} }}", entries(0..10)), &filled);
}

#[test]
fn a_def_called_like_a_declaration_keeps_its_columns_on_its_line() {
    let rule = format!("key on {}\n", "a".repeat(WIDTH - 4));
    gives(&rule, &rule);
}

#[test]
fn what_does_not_parse_is_not_formatted() {
    let too_deep = format!("drop when {}a{}", "(".repeat(100_000), ")".repeat(100_000));
    for text in
        ["drop when", "set(\"\\q\") on x", "drop when @time > 2024-13-01", &too_deep, &" ".repeat(MAX_BYTES + 1)]
    {
        assert_eq!(format(text), None);
    }
}
