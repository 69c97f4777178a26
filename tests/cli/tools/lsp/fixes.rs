//! Quick fixes for help that names a way out, or several.

use serde_json::{Value, json};

use super::editor::{Editor, MAIN, edited, list};

const FILES: &[(&str, &str)] = &[
    ("a.csv", "t,x,y,s\n2024-01-01T00:00,1.5,2,a\n2024-01-01T01:00,2.5,3,b\n"),
    ("days.csv", "d,x\n01/02/2024,1\n02/02/2024,2\n"),
    ("marks.csv", "s;x\na;1,234\nb;2,345\n"),
    ("stray.csv", "x,y\n1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n7,7\n8,8\n9,9\n10,10\nerr,11\n"),
    ("times.csv", "a,b\n2024-01-01T01:00,2024-01-02T01:00\n"),
    ("parts.csv", "date,time\n2024-01-01,01:00\n2024-01-01,02:00\n"),
    ("twice.csv", "v,v\n1,2\n"),
];

fn actions(editor: &mut Editor, text: &str) -> Vec<Value> {
    assert!(!editor.write(text).is_empty(), "{text}");
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    list(&editor.ask("codeAction", json!({ "range": range, "context": { "diagnostics": [] } })))
}

/// The fixes give just these texts, and none of them has a diagnostic left.
#[track_caller]
fn assert_mends(editor: &mut Editor, sample: &str, text: &str, mended: &[&str]) {
    let head = format!("# pol-input: {sample}.csv\n");
    let actions = actions(editor, &format!("{head}{text}"));
    let apply = |action: &Value| editor.edited(&list(&action["edit"]["changes"][editor.uri(MAIN)]));
    let results: Vec<_> = actions.iter().map(apply).collect();
    assert_eq!(Vec::from_iter(results.iter().map(|result| &result[head.len()..])), mended);
    results.iter().for_each(|result| assert_eq!(editor.write(result), [Value::Null; 0], "{result}"));
}

#[test]
fn each_way_out_that_the_help_names_is_a_fix() {
    let editor = &mut Editor::with(FILES);
    assert_mends(editor, "a", "delay(5)", &["delay(5s)", "delay(5min)", "delay(5h)"]);
    assert_mends(editor, "a", "set([1, 2]) on x", &["set(pick([1, 2])) on x"]);
    assert_mends(
        editor,
        "a",
        "set(t - @start) on x",
        &["set(hours(t - @start)) on x", "set(seconds(t - @start)) on x"],
    );
    assert_mends(editor, "a", "missing when x > 1", &["missing on all when x > 1"]);
    assert_mends(editor, "a", "set((null) # )\n,) when x > 1", &["set((null) # )\n,) on all when x > 1"]);
    assert_mends(editor, "a", "order by time\ndelay(1h)", &["\ndelay(1h)"]);
    assert_mends(editor, "a", "schema { x: number(2) }", &["schema { x: float(2) }"]);
    assert_mends(editor, "a", "drop when exactly(share: 9%) for 2 rows", &["drop when blocks(9%, length: 2)"]);
    let clock = "drop when exactly(share: 9%) for 2h\nrows: drop";
    assert_mends(editor, "a", clock, &["drop when blocks(9%, length: 2h)\nrows: drop"]);
    assert_mends(editor, "twice", "missing on v", &["missing on v_1", "missing on v_2"]);
    let test = "test \"t\" {\n  data \"a.csv\"";
    assert_mends(editor, "a", &format!("{test}\n}}"), &[&format!("{test}\n  snapshot\n}}")]);
    let ways = ["input { nulls \"err\" }\nround on all numeric", "round on all numeric except x"];
    assert_mends(editor, "stray", "round on all numeric", &ways);
}

#[test]
fn a_declaration_joins_those_that_are_there() {
    let editor = &mut Editor::with(FILES);
    let mut adds = |sample, before: &str, rule: &str, afters: &[&str]| {
        let mended: Vec<_> = afters.iter().map(|after| format!("{after}\n{rule}")).collect();
        assert_mends(editor, sample, &format!("{before}\n{rule}"), &Vec::from_iter(mended.iter().map(String::as_str)));
    };
    adds("a", "schema { s: text }", "missing on x", &["schema { s: text, x: number }"]);
    adds("a", "schema {\n  s: text # why\n}", "missing on x", &["schema {\n  s: text # why\n  x: number\n}"]);
    adds("stray", "seed 1 # why", "scale(2) on x", &["seed 1 # why\ninput { nulls \"err\" }"]);
    adds("stray", "input { nulls \"NA\" }", "scale(2) on x", &["input { nulls \"NA\", \"err\" }"]);
    adds("marks", "input {}", "scale(2) on x", &["input { decimal \",\" }", "input { decimal \".\" }"]);
    adds("times", "seed 1", "delay(1h)", &["seed 1\ntime a", "seed 1\ntime b"]);
    let [day, month] = ["%d/%m/%Y", "%m/%d/%Y"].map(|pattern| format!("d: time(\"{pattern}\")"));
    adds(
        "days",
        "schema { d: time }",
        "delay(1d)",
        &[&format!("schema {{ {day} }}"), &format!("schema {{ {month} }}")],
    );
    // With `d` alone in the new schema, `x` would be out of reach.
    let [day, month] = [day, month].map(|entry| format!("seed 1\nschema {{\n  {entry}\n  x: number\n}}"));
    adds("days", "seed 1", "delay(1d) when x > 1", &[&day, &month]);

    let choices = actions(editor, "# pol-input: parts.csv\r\ndelay(1h)\r\n");
    assert_eq!((choices.len(), &choices[1]["title"]), (2, &json!("Declare `time date`")));
    assert_eq!(choices[1]["edit"]["changes"][editor.uri(MAIN)][0]["newText"], "\r\ntime date");
    assert!(choices.iter().all(|choice| choice["isPreferred"] == false));
}

#[test]
fn a_fault_in_an_import_is_mended_there() {
    let library = ("lib.pol", "def d { drop when chance(20) }");
    let mut editor = Editor::with(&[library]);
    let action = actions(&mut editor, "import \"lib.pol\"\nd").remove(0);
    assert_eq!(action["title"], "Write `20%` in lib.pol");
    let edits = list(&action["edit"]["changes"][editor.uri(library.0)]);
    assert_eq!(edited(library.1, &edits), "def d { drop when chance(20%) }");
}
