//! `pol lsp`, over the protocol. In a text, `|` is the cursor.

mod editor;
mod fixes;
mod hints;
mod names;
mod protocol;
mod rename;
mod uris;

use serde_json::{Value, json};

use self::editor::{Editor, MAIN, list};

const CSV: (&str, &str) = ("data/in.csv", "site,temp,PM2.5\nnorth,1.5,3\n");
const LIBRARY: (&str, &str) = (
    "my lib.pol",
    "\n# Sticks [for] a while.\ndef sticky($rate: float = 1%) on $c {\n  scale(2) on $c when chance($rate)\n}\n",
);

/// Each diagnostic as the text that it marks and its message.
fn faults(editor: &mut Editor, text: &str) -> Vec<String> {
    let found = editor.write(text);
    found.iter().map(|one| format!("{} → {}", editor.marked(&one["range"]), one["message"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_starts(found: &[String], starts: &[&str]) {
    let fits = found.len() == starts.len() && found.iter().zip(starts).all(|(found, start)| found.starts_with(start));
    assert!(fits, "{found:#?}");
}

#[test]
fn a_half_written_file_shows_its_other_faults_too_at_utf16_columns() {
    let mut editor = Editor::with(&[]);
    let text = "schema { s: text }\r\nnoise(sigma: \r\n\r\n}\r\ndrop when s == \"🌧é\" and chance(20)";
    let found = faults(&mut editor, text);
    assert!(found.len() > 1 && found.last().unwrap().starts_with("20 → "), "{found:#?}");
    let warning = &editor.write("order by time; delay(1h)")[0];
    assert_eq!((&warning["severity"], &warning["code"].as_str().unwrap()[..1]), (&json!(2), "W"));
    assert_starts(&faults(&mut editor, "drop"), &[]);
}

#[test]
fn columns_come_from_the_schema_a_comment_or_a_test() {
    let mut editor = Editor::with(&[CSV]);
    let sources = [
        "schema { temp: float }",
        "# pol-input: data/in.csv ",
        "test \"t\" { data \"data/in.csv\"; snapshot }",
        "test \"t\" { data \"\"\"\n  temp\n  1\n\"\"\"; snapshot }",
        "test \"t\" { data \"\"\"\n  tmep\n  1\n\"\"\"; snapshot }\n# pol-input: data/in.csv",
    ];
    for source in sources {
        let found = faults(&mut editor, &format!("missing on tmep\n{source}"));
        assert_eq!(found, ["tmep → there is no column `tmep`\nhelp: did you mean `temp`?"], "{source}");
    }
    assert_starts(&faults(&mut editor, "missing on tmep"), &[]);
}

#[test]
fn a_sample_is_read_again_when_it_or_the_layout_changes() {
    let mut editor = Editor::with(&[CSV]);
    let text = "# pol-input: data/in.csv\nmissing on wind";
    assert_starts(&faults(&mut editor, text), &["wind → there is no column"]);
    editor.sandbox.write(CSV.0, "wind\n1\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.diagnostics().is_empty());
    assert_starts(&faults(&mut editor, &format!("{text}\ninput {{ header false }}")), &["wind → there is no column"]);
}

#[test]
fn what_is_no_plain_file_is_reported_and_not_read() {
    let mut editor = Editor::with(&[CSV]);
    assert_starts(&faults(&mut editor, "# pol-input: gone.csv\nmissing on x"), &["gone.csv → cannot read"]);
    assert!(faults(&mut editor, "# pol-input: data")[0].contains("no plain file"));
    #[cfg(unix)]
    {
        assert!(std::process::Command::new("mkfifo").arg(editor.sandbox.path("pipe")).status().unwrap().success());
        let found = faults(&mut editor, "# pol-input: pipe\nimport \"pipe\"");
        assert!(found.len() == 2 && found.iter().all(|fault| fault.contains("no plain file")), "{found:#?}");
    }
}

#[test]
fn a_fault_in_an_import_shows_at_the_call_or_the_import_and_unsaved_text_counts() {
    let mut editor = Editor::with(&[LIBRARY, ("outer.pol", "import \"broken.pol\""), ("broken.pol", "\ndef (")]);
    let found = faults(&mut editor, "import \"std/clock\"\nimport \"outer.pol\"\nimport \"my lib.pol\"");
    assert_starts(&found, &["\"outer.pol\" → in broken.pol:2: "]);
    let found = editor.write("import \"my lib.pol\"\nschema { s: text }\nsticky on s");
    assert_eq!(editor.marked(&found[0]["range"]), "sticky");
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri(LIBRARY.0));
    editor.open(LIBRARY.0, "def sticky on $c { upper on $c }");
    assert!(editor.diagnostics().is_empty());
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(LIBRARY.0) } }));
    assert_eq!(editor.diagnostics().len(), 1);
}

#[test]
fn quick_fixes_mend_the_line() {
    let mut editor = Editor::with(&[]);
    let cases = [
        ("drop when s == \"🌧\" and chance(20)", "drop when s == \"🌧\" and chance(20%)"),
        ("delay(15m)", "delay(15min)"),
        ("stuck on x", "import \"std/sensor\"\nstuck on x"),
    ];
    let on_line = |line| {
        let position = json!({ "line": line, "character": 0 });
        json!({ "range": { "start": position, "end": position }, "context": { "diagnostics": [] } })
    };
    for (text, mended) in cases {
        editor.write(&format!("{text}\ndrop"));
        let actions = editor.ask("codeAction", on_line(0));
        assert_eq!(editor.edited(&list(&actions[0]["edit"]["changes"][editor.uri(MAIN)])), format!("{mended}\ndrop"));
        assert_eq!(editor.ask("codeAction", on_line(1)), json!([]));
    }
}

#[test]
fn formatting_gives_what_pol_fmt_does_and_leaves_a_broken_file_alone() {
    let mut editor = Editor::with(&[]);
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    for text in ["seed 1\n\n\n\ndrop   when s==\"🌧\"\n# kept\nwhen true{drop;drop}", "seed  1\r\ndrop\r\n", "drop\n"]
    {
        editor.write(text);
        editor.sandbox.write("copy.pol", text);
        editor.sandbox.pol(&["fmt", "copy.pol"]).ok();
        let edits = editor.ask("formatting", options.clone());
        assert_eq!(editor.edited(&list(&edits)), editor.sandbox.read("copy.pol"));
    }
    editor.write("drop   when (");
    assert_eq!(editor.ask("formatting", options), Value::Null);
}

/// Each word with the type of its token.
fn semantic_tokens(text: &str) -> String {
    let mut editor = Editor::with(&[]);
    editor.write(text);
    let types = ["keyword", "label", "macro", "function", "parameter", "property", "type", "variable"];
    let (mut line, mut column, mut found) = (0, 0, Vec::new());
    for token in list(&editor.ask("semanticTokens/full", json!({}))["data"]).chunks(5) {
        let [down, right, length, kind] = [0, 1, 2, 3].map(|at| token[at].as_u64().unwrap());
        (line, column) = (line + down, if down > 0 { right } else { column + right });
        let [start, end] = [column, column + length].map(|character| json!({ "line": line, "character": character }));
        found.push(format!("{}={}", editor.marked(&json!({ "start": start, "end": end })), types[kind as usize]));
    }
    found.join(" ")
}

#[test]
fn semantic_tokens_tell_words_that_are_spelled_alike_apart() {
    let text = "time time\nhour: round(digits: hour(@time)) on `🌧`, hour when round(rows) > $x for 2 rows\nschema { time: time";
    assert_eq!(
        semantic_tokens(text),
        "time=keyword time=property hour=label round=macro digits=parameter hour=function @time=variable \
         `🌧`=property hour=property round=function rows=property $x=variable rows=keyword \
         schema=keyword time=property time=type"
    );
    let text = "prepare fill { fill: detect lof on mean, repair repair mean; window 9 rows slide 3 rows }\n\
                experiment e { predict from from all with knn; compare fill }\nprepare\nfill on window";
    assert_eq!(
        semantic_tokens(text),
        "prepare=keyword fill=label fill=label detect=keyword lof=function mean=property repair=property \
         repair=keyword mean=function window=keyword rows=keyword slide=keyword rows=keyword \
         experiment=keyword e=label predict=keyword from=property from=keyword with=keyword knn=function \
         compare=keyword fill=label prepare=macro fill=macro window=property"
    );
}

#[test]
fn the_outline_nests_and_holds_what_is_unfinished() {
    fn shown(symbols: &Value) -> String {
        let one = |symbol: &Value| match shown(&symbol["children"]).as_str() {
            "" => symbol["name"].as_str().unwrap().to_owned(),
            inner => format!("{} [{inner}]", symbol["name"].as_str().unwrap()),
        };
        list(symbols).iter().map(one).collect::<Vec<_>>().join("; ")
    }
    let mut editor = Editor::with(&[]);
    editor.write(
        "param $p = 1\nschema { a: int, b: int }\ndef d { drop }\nsplit { stream s { late: delay(1h) } }\n\
         test \"t\" { snapshot }\nprepare p { a: dedupe; fill locf }\nexperiment e { repeat 2 }\n\
         outer: when a > { missing on a\ninner: noise(",
    );
    assert_eq!(
        shown(&editor.ask("documentSymbol", json!({}))),
        "$p; schema [a; b]; d [drop]; split [s [late]]; test \"t\"; p [a; fill locf]; e; outer [missing on a; inner]"
    );
}
