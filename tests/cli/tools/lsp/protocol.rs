//! The stages of a session, and messages and documents that are not as they should be.

use serde_json::{Value, json};

use super::editor::{Editor, MAIN, list};

fn warning(editor: &mut Editor) -> String {
    editor.receive(|message| message["method"] == "window/logMessage")["params"]["message"].to_string()
}

#[test]
fn a_session_has_its_stages() {
    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    let capabilities = &editor.request("initialize", json!({ "capabilities": {} }))["result"]["capabilities"];
    assert_eq!(capabilities["positionEncoding"], "utf-16");
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.leave(), 0);
    assert_eq!(Editor::with(&[]).leave(), 1);
}

#[test]
fn a_bad_message_is_refused_and_the_next_is_served() {
    let mut editor = Editor::with(&[]);
    for body in ["{", "", "[1]", r#"{"method":"exit","params":"\ud83c"}"#] {
        editor.send(body);
        assert!(warning(&mut editor).contains("cannot read"), "{body}");
    }
    editor.send_bytes(b"noise \xff\r\n");
    assert!(warning(&mut editor).contains("cannot read"));
    assert_eq!(editor.request("pol/unknown", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": -1 }))["error"]["code"], -32602);
    editor.notify("textDocument/didChange", json!(7));
    assert!(warning(&mut editor).contains("textDocument/didChange"));
    let unopened = json!({ "textDocument": { "uri": "untitled:9" }, "position": { "line": 9, "character": 9 } });
    assert_eq!(editor.request("textDocument/hover", unopened).get("result"), Some(&Value::Null));
    assert_eq!(editor.write("drop when chance(20)").len(), 1);
}

#[test]
fn a_surrogate_pair_and_ranged_changes_keep_the_columns_right() {
    let mut editor = Editor::with(&[]);
    let range = json!({ "start": { "line": 0, "character": 32 }, "end": { "line": 99, "character": 0 } });
    let changes = json!([{ "text": "drop when s == \"PAIR\" and chance(1%)" }, { "range": range, "text": "(20)" }]);
    let params = json!({ "textDocument": { "uri": editor.uri(MAIN), "version": 77 }, "contentChanges": changes });
    let message = json!({ "method": "textDocument/didChange", "params": params });
    editor.send(&message.to_string().replace("PAIR", r"\ud83c\udf27xx"));
    let report = editor.receive(|message| message["params"]["version"] == 77);
    let found = list(&report["params"]["diagnostics"]);
    assert_eq!((found.len(), &found[0]["range"]["start"]["character"]), (1, &json!(33)), "{found:?}");
}

#[test]
fn a_document_that_is_no_scenario_gets_answers() {
    let mut editor = Editor::with(&[]);
    let texts =
        ["{".repeat(5000), format!("drop when {}", "f(".repeat(5000)), "1,2\n".repeat(600), "\0\u{FEFF}`".into()];
    for text in texts {
        assert!((1..=500).contains(&editor.write(&text).len()));
        for feature in ["completion", "hover", "signatureHelp", "definition", "documentSymbol", "semanticTokens/full"] {
            editor.ask(feature, json!({ "position": { "line": 0, "character": u32::MAX } }));
        }
    }
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.write("drop when").len(), 1);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(MAIN) } }));
    assert_eq!(editor.receive(|_| true)["params"]["diagnostics"], json!([]));
}
