//! The hint behind each rule.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::editor::{Editor, MAIN, list};

const CSV: (&str, &str) = ("in.csv", "a,b\n1,1\n2,\n3,3\n4,4\n");

fn lines(first: u32, last: u32) -> Value {
    json!({ "range": { "start": { "line": first, "character": 0 }, "end": { "line": last + 1, "character": 0 } } })
}

fn labels(editor: &mut Editor) -> Vec<String> {
    let hints = list(&editor.ask("inlayHint", lines(0, 999)));
    hints.iter().map(|hint| hint["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_hint_counts_the_rows_that_its_rule_changes() {
    let mut editor = Editor::with(&[CSV]);
    // As in the log, nothing but the `drop` changes the first row.
    let text = "# pol-input: in.csv
def twice on $c { scale(2) on $c‹3›; offset(1) on $c when clean(a) == 2‹1› }
def unused { drop }
twice on each a, b when clean(a) < 3‹1› # 🌧
twice on a when clean(a) > 1‹3›
when true { missing on b‹2›; scale(1) on a‹0› }
split { stream x {}; stream y { duplicate(3) when clean(a) > 2‹2› } }
drop when clean(a) == 1‹1›";
    editor.write(&text.split(['‹', '›']).step_by(2).collect::<String>());
    let insert = |hint: &Value| {
        let count = hint["label"].as_str().unwrap().strip_suffix(" of 4 rows").unwrap();
        json!({ "range": { "start": hint["position"], "end": hint["position"] }, "newText": format!("‹{count}›") })
    };
    let hints = list(&editor.ask("inlayHint", lines(0, 99)));
    assert_eq!(editor.edited(&Vec::from_iter(hints.iter().map(insert))), text);
    assert_eq!(list(&editor.ask("inlayHint", lines(4, 5))).len(), 3);
}

#[test]
fn the_counts_are_those_of_the_log() {
    let rows: String = (0..30_000).map(|row| format!("{},{}.5,{}\n", row % 3, row % 97, row % 89)).collect();
    let mut editor = Editor::with(&[("in.csv", &format!("k,x,y\n{rows}"))]);
    let text = "# pol-input: in.csv\nseed 7\nkey k\n\
        a: missing on each x, y when chance(5%)\nb: freeze on x when chance(1%) for 4 rows\n\
        c: noise(col_std(y) / 99) on y when exactly(900)\nd: duplicate when chance(2%)\ne: drop when chance(3%)";
    editor.write(text);
    editor.sandbox.pol(&["run", "-e", text, "in.csv", "-o", "out.csv", "--log", "log.csv"]).ok();
    let (log, mut ids) = (editor.sandbox.read("log.csv"), BTreeMap::<_, BTreeSet<_>>::new());
    for record in log.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        ids.entry(record[3]).or_default().insert(record[0]);
    }
    let logged: Vec<_> = ids.values().map(|ids| format!("{} of 30000 rows", ids.len())).collect();
    assert_eq!(Vec::from_iter(labels(&mut editor).iter().map(|label| label.replace(',', ""))), logged);
}

#[test]
fn a_long_sample_is_counted_up_to_a_limit() {
    let mut editor = Editor::with(&[("in.csv", &format!("x\n{}", "1\n".repeat(1_200_000)))]);
    editor.write("# pol-input: in.csv\nmissing on x when @row > 999_998 and @row < 1_000_009");
    assert_eq!(labels(&mut editor), ["2 of the first 1,000,000 rows"]);
}

#[test]
fn there_is_no_hint_without_a_run() {
    let mut editor = Editor::with(&[CSV]);
    let failing = "# pol-input: in.csv\ndrop when exactly(9)";
    for text in ["drop", "# pol-input: gone.csv\ndrop", "# pol-input: in.csv\ndrop\nmissing on c", failing] {
        editor.write(text);
        assert_eq!(labels(&mut editor), [""; 0], "{text}");
    }
    editor.write("drop\ntest \"t\" { data \"\"\"\n  x\n  1\n\"\"\"; snapshot }");
    assert_eq!(labels(&mut editor), ["1 of 1 row"]);
}

#[test]
fn hints_follow_the_text_and_the_data() {
    let mut editor = Editor::able_to(json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }), &[CSV]);
    editor.write("# pol-input: in.csv\ndrop");
    // This one is answered before or after the edit, and must not be taken for the new text's.
    let mut params = lines(0, 9);
    params["textDocument"] = json!({ "uri": editor.uri(MAIN) });
    editor.send(&json!({ "id": "early", "method": "textDocument/inlayHint", "params": params }).to_string());
    editor.write("# pol-input: in.csv\ndrop when a > 1");
    assert_eq!(labels(&mut editor), ["3 of 4 rows"]);
    editor.sandbox.write(CSV.0, "a\n1\n2\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.receive(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(labels(&mut editor), ["1 of 2 rows"]);
}
