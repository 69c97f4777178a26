//! Paths as editors spell them.

use serde_json::json;

use super::editor::{Editor, list};

/// Opens a scenario in a folder whose name the editor spells so. Its sample and import must be found, and every answer
/// must spell the URI the same.
fn assert_serves(editor: &mut Editor, spelling: &str) {
    let document = json!({ "uri": format!("{}{spelling}/a.pol", editor.uri("")) });
    let uri = document["uri"].as_str().unwrap();
    let text = "# pol-input: in.csv\nimport \"lib.pol\"\ng: shared_def on tmep";
    let opened = json!({ "uri": uri, "languageId": "pol", "version": 1, "text": text });
    editor.notify("textDocument/didOpen", json!({ "textDocument": opened }));
    let report = editor.receive(|message| message["params"]["version"] == 1 || message["params"]["type"].is_number());
    let found = list(&report["params"]["diagnostics"]);
    assert!(report["params"]["uri"] == uri && found.len() == 1, "{report}");
    assert!(found[0]["message"].as_str().unwrap().ends_with("did you mean `temp`?"));

    let position = json!({ "line": 2, "character": 0 });
    let params = json!({
        "textDocument": document,
        "position": position,
        "range": { "start": position, "end": position },
        "newName": "h",
        "context": { "diagnostics": found, "includeDeclaration": true },
    });
    let mut ask = |feature| editor.request(&format!("textDocument/{feature}"), params.clone())["result"].clone();
    assert!(ask("codeAction")[0]["edit"]["changes"][uri].is_array(), "{spelling}");
    assert!(ask("rename")["changes"][uri].is_array(), "{spelling}");
    assert_eq!(ask("references")[0]["uri"], uri);
    editor.notify("textDocument/didClose", json!({ "textDocument": document }));
}

#[cfg(unix)]
#[test]
fn any_character_may_come_encoded_or_not() {
    use std::os::unix::ffi::OsStrExt;

    let mut editor = Editor::with(&[]);
    let punctuation = (b' '..=b'~').filter(|byte| !byte.is_ascii_alphanumeric() && *byte != b'/');
    let names = punctuation.map(|byte| vec![b'a', byte]).chain(["[2024] ü🌧 50%".into(), b"latin\xfc".to_vec()]);
    for name in names {
        let folder = editor.sandbox.path("").join(std::ffi::OsStr::from_bytes(&name));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("in.csv"), "temp\n1\n").unwrap();
        std::fs::write(folder.join("lib.pol"), "def shared_def on $c {}").unwrap();
        assert_serves(&mut editor, &name.iter().map(|byte| format!("%{byte:02x}")).collect::<String>());
        String::from_utf8(name).iter().for_each(|plain| assert_serves(&mut editor, plain));
    }
}
