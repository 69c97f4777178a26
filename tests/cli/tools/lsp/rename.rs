//! Renaming, and the search for references.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::editor::{Editor, MAIN, edited, list, marked};

const LIBRARY: (&str, &str) = (
    "lib/faults.pol",
    "\u{FEFF}def sticky($rate: float = 1%) on $c {\r\n  inner: scale(2) on $c when chance($rate)\r\n}\r\n",
);
const WRAPPER: (&str, &str) = ("lib/wrap.pol", "import \"faults.pol\"\ndef outer on $c { w: sticky(rate: 2%) on $c }");
const DISTANT: (&str, &str) =
    ("more/distant.pol", "import \"../lib/wrap.pol\"\nn: outer on x\ndrop when fired(`n.w.inner`)");
const STRANGER: (&str, &str) = ("stranger.pol", "import \"std/sensor\"\ndef sticky($rate: int) {}\nsticky(rate: 1)");
const PROJECT: &[(&str, &str)] = &[LIBRARY, WRAPPER, DISTANT, STRANGER];

impl Editor {
    fn name_of(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).to_owned()
    }

    /// As an editor shows it.
    fn text_of(&self, name: &str) -> String {
        if name == MAIN { self.text.clone() } else { self.sandbox.read(name).replace('\u{FEFF}', "") }
    }

    fn rename(&mut self, text: &str, name: &str) -> Value {
        let mut params = self.write_at(text);
        params["newName"] = name.into();
        self.shown.clear();
        self.request("textDocument/rename", params)
    }

    /// The new text of each file that changes.
    #[track_caller]
    fn renamed(&mut self, text: &str, name: &str) -> BTreeMap<String, String> {
        let response = self.rename(text, name);
        let changes = response["result"]["changes"].as_object().unwrap_or_else(|| panic!("{text}: {response}"));
        let apply = |(uri, edits): (&String, &Value)| {
            (self.name_of(uri), edited(&self.text_of(&self.name_of(uri)), &list(edits)))
        };
        changes.iter().map(apply).collect()
    }

    /// Each as its file, its line and its text.
    fn references(&mut self, text: &str, with_declaration: bool) -> Vec<String> {
        let mut params = self.write_at(text);
        params["context"] = json!({ "includeDeclaration": with_declaration });
        let places = list(&self.ask("references", params));
        let describe = |place: &Value| {
            let (name, line) = (self.name_of(place["uri"].as_str().unwrap()), &place["range"]["start"]["line"]);
            format!("{name}:{line} {}", marked(&self.text_of(&name), &place["range"]))
        };
        places.iter().map(describe).collect()
    }
}

/// In `text`, each `§` is a place that must get the new name, and `x` is also the old one.
#[track_caller]
fn assert_renames(editor: &mut Editor, text: &str) {
    for (cursor, _) in text.match_indices('§') {
        let with_cursor = format!("{}|{}", &text[..cursor], &text[cursor..]).replace('§', "x");
        assert_eq!(editor.renamed(&with_cursor, "größe")[MAIN], text.replace('§', "größe"), "{with_cursor}");
    }
}

#[test]
fn a_variable_is_renamed_where_it_is_meant_and_nowhere_else() {
    let mut editor = Editor::with(&[]);
    for text in [
        "drop when \"🌧$x\" == x and chance(( # $x\n $§))\nparam $§ = 1%\nparam $y = $§ * 2 # $x",
        "param $§ = 1\nwhen true { let $x = $§ + 1; set($x) on x } else when $§ > 1 { set($§) on x }",
        "param $x = 1\nwhen true { set($x) on a; let $§ = $x; one of { $§ => set($§) on a } }\nset($x) on a",
        "let $§ = 1\nsplit { stream s when $§ > 0 { set($§) on a } }\nlet $x = $§\nset($x) on a",
        "param $§ = 1\nlet $x = 2\ndef d($y: int = $§) { drop when true for $§ rows }\ndef e($x: int) { d(y: $x) }",
        "def d($§: int, $y: int = $§) on $c { set($§) on any $§ of $c }\nd(§: 1) on a\nd(1, y: 2) on a",
        "def d on $§ { missing on $§; missing on all except $§ }\ndef e($x: column) { d on $x }",
        "param $§ = 2\ntime t + $§ * 1h\nspan 2020-01-01 to 2021-01-01 + $§ * 1d\n\
         test \"t\" { data \"gone.csv\"; set $§ = 3; expect count() > $§ }\n\
         prepare p { window $§ rows slide $§ rows; require a > $§; detect lof($§) on a repair set($§) }\n\
         experiment e { vary $§ in [1, 2]; repeat $§; predict a from b with knn($§); compare p }",
    ] {
        assert_renames(&mut editor, text);
    }
    assert_eq!(editor.renamed("param $|a = 1", " $to ")[MAIN], "param $to = 1");
    let siblings = "{ let $|a = 1 }\n{ let $b = 2 }\nmissing on b";
    assert_eq!(editor.renamed(siblings, "b")[MAIN], "{ let $b = 1 }\n{ let $b = 2 }\nmissing on b");
}

#[test]
fn a_rule_or_def_is_renamed_with_the_names_that_are_made_from_it() {
    let mut editor = Editor::with(&[]);
    for text in [
        "§: missing on x\ndrop when fired(§) and x > 1\ndrop when fired(max_age: 1h, name: §)\n\
         def d { x: drop; drop when fired(x) }\ndef e { drop when fired(§) }\n\
         test \"x\" { data \"gone.csv\"; expect count(§) > 0 }",
        "x: drop\ndef d { §: drop; drop when fired(§) }\ndrop when fired(x)",
        "§: drop when rule == \"x\"\ntest \"t\" {\n data \"gone.csv\"\n\
         expect rows(rule == \"§\" and after == \"x\", from: log) > rows(rule in [\"§\"], from: log) }",
        "def § { drop }\nx: §\ndef e { § when x > 1 }",
    ] {
        assert_renames(&mut editor, text);
    }
    for (text, new) in [
        ("|a: { missing on t }\ndrop when fired(`a.missing_t`)", "b: { missing on t }\ndrop when fired(`b.missing_t`)"),
        ("def |a on $c {}\na on t\ndrop when fired(a_t)", "def b on $c {}\nb on t\ndrop when fired(b_t)"),
        // The second rule no longer needs its number.
        ("|drop: delay(1h)\ndrop\nhold when fired(drop_2)", "b: delay(1h)\ndrop\nhold when fired(drop)"),
    ] {
        assert_eq!(editor.renamed(text, "b")[MAIN], new);
    }
}

#[test]
fn renaming_reaches_every_file_that_imports_the_def() {
    let mut editor = Editor::with(PROJECT);
    let with = |(name, text): (&str, &str), old, new| (name.to_owned(), text.replace('\u{FEFF}', "").replace(old, new));
    let main = (MAIN, "import \"lib/faults.pol\"\nm: sticky(rate: 5%) on x");
    let expected = [LIBRARY, WRAPPER, main].map(|file| with(file, "sticky", "glue"));
    assert_eq!(editor.renamed(&main.1.replace("sticky", "sti|cky"), "glue"), expected.into());
    let expected = [LIBRARY, WRAPPER, main].map(|file| with(file, "rate", "share"));
    assert_eq!(editor.renamed(&main.1.replace("rate", "rate|"), "share"), expected.into());
    assert!(editor.shown.is_empty(), "{:?}", editor.shown);

    // From the library, with an importer that was never saved as it is shown.
    editor.open(LIBRARY.0, &editor.text_of(LIBRARY.0));
    editor.write("import \"lib/faults.pol\"\nm: sticky on x\ndrop when fired(`m.inner`)");
    let place = json!({ "line": 1, "character": 3 });
    let params = json!({ "textDocument": { "uri": editor.uri(LIBRARY.0) }, "position": place, "newName": "core" });
    let changes = editor.request("textDocument/rename", params)["result"]["changes"].clone();
    assert_eq!(changes.as_object().unwrap().len(), 3);
    for name in [LIBRARY.0, DISTANT.0, MAIN] {
        let text = editor.text_of(name);
        assert_eq!(edited(&text, &list(&changes[editor.uri(name)])), text.replace("inner", "core"));
    }
    assert!(editor.shown[0].ends_with("from `m.inner` in main.pol and `n.w.inner` in distant.pol."));
}

#[test]
fn without_a_project_the_folders_around_the_file_are_searched() {
    let mut editor = Editor::uninitialized(&[LIBRARY, ("top.pol", "import \"lib/faults.pol\"\nsticky on x"), WRAPPER]);
    editor.request("initialize", json!({ "capabilities": {}, "rootUri": null }));
    editor.open(LIBRARY.0, &editor.text_of(LIBRARY.0));
    let place = json!({ "line": 0, "character": 5 });
    let params = json!({ "textDocument": { "uri": editor.uri(LIBRARY.0) }, "position": place, "newName": "glue" });
    let response = editor.request("textDocument/rename", params);
    let changed: Vec<_> = response["result"]["changes"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(changed.len(), 3);
    assert!(changed.contains(&editor.uri("top.pol")), "{changed:?}");
}

#[test]
fn a_name_that_would_collide_or_be_captured_is_refused() {
    let asking = ("asking.pol", "def ask { drop when fired(gaps) }\ndef other {}");
    let mut editor = Editor::with(&[LIBRARY, WRAPPER, asking, ("in.csv", "Wind\n1\n")]);
    for (text, name, reason) in [
        ("param $|a = 1\nparam $b = 2", "b", "that name is declared at main.pol:2"),
        ("param $a = 1\n{ let $|b = 2; set($a) on x }", "a", "that name is declared at main.pol:1"),
        ("param $|a = 1\ndef d($b: int) {}", "b", "that name is declared at main.pol:2"),
        ("def d($|a: int) on $c {}", "c", "that name is declared"),
        ("let $|a = 1\nset($typo) on x", "typo", "`$typo` at main.pol:2 would no longer mean"),
        ("{ let $|a = 1 }\n{ let $b = uniform(0, 1) }", "b", "two statements in main.pol would be called `$b`"),
        ("|a: drop\n{ b: drop }", "b", "that name is declared at main.pol:2"),
        ("|a: drop\nsplit { stream s {} }", "s", "that name is declared at main.pol:2"),
        ("|a: drop\nmissing on x", "missing_x", "two statements in main.pol would be called `missing_x`"),
        ("g: drop\ndef d { |a: drop; hold when fired(g) }", "g", "`g` at main.pol:2 would no longer mean"),
        ("|a: drop\nprepare p { dedupe }\ntest \"t\" { data \"in.csv\"; expect count(p) > 0 }", "p", "`p` at main"),
        ("import \"asking.pol\"\n|gaps: drop\nask", "holes", "`gaps` at asking.pol:1 would no longer mean"),
        ("|a: missing on temp", "temp", "that is a column"),
        ("# pol-input: in.csv\ndef |a {}", "wind", "that is a column"),
        ("def |a {}", "noise", "that is a built-in error"),
        ("def |a {}\ndef b {}", "b", "the def at main.pol:2 has that name"),
        ("import \"std/sensor\"\ndef |a {}", "stuck", "the def at std/sensor:"),
        ("import \"lib/faults.pol\"\n|sticky on x", "outer", "the def at wrap.pol:2 has that name"),
        ("import \"lib/faults.pol\"\nimport \"asking.pol\"\n|sticky on x", "other", "the def at asking.pol:2"),
        ("def |a {}\na", "seed", "it would be read as a keyword"),
        ("def |a($n: int) {}\na(1)", "time", "it would be read as a keyword"),
        ("|a: drop", "when", "`when` is a reserved word"),
        ("|a: drop", "b c", "is no name"),
        ("|a: drop", "$b", "is no name"),
        ("param $|a = 1", "1st", "is no name"),
        ("param $|a = 1", "", "is no name"),
        ("import \"std/sensor\"\n|stuck on x", "b", "the built-in library std/sensor"),
        ("split { stream |s {} }", "b", "a stream's name is also a text"),
        ("param $|a = 1\nset($a on x", "b", "while main.pol:2 does not parse"),
    ] {
        let response = editor.rename(text, name);
        assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(reason)), "{text}: {response}");
    }
    editor.sandbox.write("broken.pol", "import \"lib/faults.pol\"\nsticky on");
    let response = editor.rename("import \"lib/faults.pol\"\n|sticky on x", "glue");
    assert!(response["error"]["message"].as_str().unwrap().contains("broken.pol:2 does not parse"));
}

#[test]
fn the_user_is_told_just_when_the_data_changes() {
    let rows: String = (0..200).map(|row| format!("{row}.5\n")).collect();
    let mut editor = Editor::with(&[("in.csv", &format!("x\n{rows}"))]);
    for (text, changes) in [
        ("|a: missing on x when chance(50%)", true),
        ("|a: noise(1) on x", true),
        ("|a: scale(2) on x when x > 9", false),
        ("|a: { noise(1) on x }", true),
        ("|a: { n: noise(1) on x }", false),
        ("|a: one of { n: drop; m: missing on x }", true),
        ("param $|a = 50%\ndrop when chance($a)", false),
        ("let $|a = uniform(0, 9)\nset($a) on x", true),
        ("let $|a = x * 2\nnoise($a) on x", false),
        ("def |a { drop when chance(50%) }\na", true),
        ("def |a { drop when chance(50%) }\nn: a", false),
        ("def d($|a: float) { set($a) on x }\nd(uniform(0, 9))", true),
        ("def d($|a: float) { noise($a) on x }\nd(1)", false),
    ] {
        let renamed = editor.renamed(text, "b").remove(MAIN).unwrap();
        let [before, after] = [&editor.text, &renamed].map(|it| editor.sandbox.pol(&["run", "-e", it, "in.csv"]).ok());
        assert_eq!((before != after, editor.shown.len()), (changes, usize::from(changes)), "{text}");
    }
}

#[test]
fn an_editor_that_can_ask_first_is_made_to() {
    let edits = json!({ "documentChanges": true, "changeAnnotationSupport": {} });
    let mut editor = Editor::able_to(json!({ "workspace": { "workspaceEdit": edits } }), &[]);
    let edit = editor.rename("|a: drop when chance(1%)", "b")["result"].clone();
    let change = &edit["documentChanges"][0];
    let note = &edit["changeAnnotations"][change["edits"][0]["annotationId"].as_str().unwrap()];
    assert!(note["needsConfirmation"] == true && note["description"].as_str().unwrap().contains("`a`"));
    assert!(change["textDocument"]["version"].is_number() && editor.shown.is_empty());
    assert!(editor.rename("|a: drop", "b")["result"]["changeAnnotations"].is_null());
}

#[test]
fn only_a_declared_name_is_offered_for_renaming() {
    let mut editor = Editor::with(&[]);
    let offer = editor.ask_at("prepareRename", "param |$rate = 1");
    assert_eq!((editor.marked(&offer["range"]).as_str(), &offer["placeholder"]), ("rate", &json!("rate")));
    for text in ["|drop", "missing on |x", "noise(|sigma: 1) on x", "drop when |$gone", "# |a\na: drop"] {
        assert!(editor.ask_at("prepareRename", text).is_null(), "{text}");
    }
}

#[test]
fn references_are_found_across_imports() {
    let mut editor = Editor::with(PROJECT);
    let text = "import \"lib/faults.pol\"\n|sticky on x\ndrop when fired(sticky_x)\nhalf typed (";
    let uses = ["main.pol:1 sticky", "main.pol:2 sticky_x", "lib/wrap.pol:1 sticky"];
    assert_eq!(editor.references(text, false), uses);
    assert_eq!(editor.references(text, true), [uses[0], uses[1], "lib/faults.pol:0 sticky", uses[2]]);
    let variable = editor.references("param $a = 1\n{ let $a = $|a; set($a) on x }", true);
    assert_eq!(variable, ["main.pol:0 $a", "main.pol:1 $a"]);
    editor.sandbox.write("other.pol", "import \"std/sensor\"\n\nstuck on y");
    assert_eq!(
        editor.references("import \"std/sensor\"\n|stuck on x", false),
        ["main.pol:1 stuck", "other.pol:2 stuck"]
    );
}
