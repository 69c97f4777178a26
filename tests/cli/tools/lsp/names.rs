//! Completion, hover, signature help and go to definition.

use serde_json::{Value, json};

use super::editor::{Editor, list};
use super::{CSV, LIBRARY};

const HEAD: &str = "# pol-input: data/in.csv\nimport \"my lib.pol\"\nparam $rate = 10%\n";

fn ask(editor: &mut Editor, feature: &str, text: &str) -> Value {
    editor.ask_at(feature, &format!("{HEAD}{text}"))
}

#[test]
fn completion_offers_what_fits_and_nothing_else() {
    let mut editor = Editor::with(&[CSV, LIBRARY]);
    // The text, what must be offered, and what must not.
    let cases = [
        ("|", "noise sticky schema when one let stuck", "temp chance expect and"),
        ("a: noi|", "noise sticky when", "schema let"),
        ("when true { |", "noise let", "schema"),
        ("when true { drop } |", "else", "noise"),
        ("when true {} else when |", "temp chance", "noise"),
        ("one of { 3 => | }", "drop", "let temp"),
        ("missing |", "on when", "temp for seed"),
        ("missing on |", "temp `PM2.5` each all any", "chance @time when numeric"),
        ("missing on all |", "numeric text except when", "temp"),
        ("missing on temp, |\ndrop", "site", "chance each"),
        ("drop when |", "temp chance $rate @time not true", "noise for on seed"),
        ("drop when temp > 1 |", "and for until", "temp chance rows"),
        ("drop when true for 3 |", "rows", "until"),
        ("noise(|", "sigma: mean: temp $rate uniform", "on when"),
        ("noise(1, |) on temp", "mean:", "sigma:"),
        ("noise(mean: uniform(1, 2), s|) on temp", "sigma:", "mean:"),
        ("noise(sigma: |) on temp", "temp", "mean:"),
        ("sticky(|", "rate:", "sigma:"),
        ("let $a = 1\nwhen true { let $b = 2 }\ndrop when $|\nlet $c = 3", "$a $rate", "$b $c temp"),
        ("let $a = 1\ndef d($p: int) on $cs { set($|", "$p $cs $rate", "$a"),
        ("drop when @|", "@time", "$rate temp"),
        ("schema { temp: | }", "float time", "duration temp"),
        ("def d($p: |", "duration column", "temp"),
        ("schema { temp: float, | }", "site", "temp"),
        ("schema { temp: float }\nmissing on |", "temp", "site"),
        ("input { | }", "nulls", "noise"),
        ("order by |", "time arrival", "temp"),
        ("split { | }", "stream", "noise"),
        ("test \"t\" { | }", "data expect", "noise"),
        ("test \"t\" { expect | }", "count every $rate", "temp chance"),
        ("gaps: drop\ntest \"t\" { expect count(|) }", "gaps", "temp"),
        ("test \"t\" { data \"data/|\" }", "data/in.csv", "data/"),
        ("import \"|", "std/sensor data/", "noise"),
        ("zone \"Eur|\"", "Europe/Berlin", "temp"),
        ("drop # |", "", "temp when"),
        ("drop when site == \"|\"", "", "temp"),
        ("let |", "", "$rate"),
        ("prep|", "prepare experiment", "detect vary"),
        ("prepare |", "", "temp noise"),
        ("prepare p { | }", "window dedupe reorder require detect fill", "noise vary temp"),
        ("prepare p { a: | }", "detect fill", "window noise"),
        ("prepare p { window |", "all $rate", "temp @time"),
        ("prepare p { window 9 | }", "rows", "temp"),
        ("prepare p { window 9 rows | }", "slide", "rows temp"),
        ("prepare p { reorder(|) }", "lateness:", "temp"),
        ("let $a = 1\nprepare p { a: require | }", "temp prev $rate @time", "$a lof"),
        ("prepare p { detect | }", "lof hampel", "locf knn temp reorder"),
        ("prepare p { detect [iqr(2),\n|", "lof", "locf temp"),
        ("prepare p { detect lof(3, |) }", "threshold: $rate", "neighbors: temp iqr"),
        ("prepare p { detect lof | }", "on repair", "temp when locf"),
        ("prepare p { detect lof on | }", "temp all", "each any repair"),
        ("prepare p { detect lof on all | }", "numeric except repair", "temp"),
        ("prepare p { detect lof on all numeric repair | }", "drop locf set", "lof temp"),
        ("prepare p { fill [locf, |] }", "mean interpolate", "lof temp"),
        ("prepare p { fill [locf, mean] on temp, | }", "site", "locf"),
        ("experiment e { | }", "vary repeat window predict classify compare", "detect noise"),
        ("experiment e { vary | }", "$rate", "temp"),
        ("experiment e { predict | }", "temp", "from knn"),
        ("experiment e { predict temp | }", "from", "with site"),
        ("experiment e { predict temp from all | }", "with except", "repair"),
        ("experiment e { predict temp from all with | }", "forest knn", "lof temp"),
        ("prepare a {}\nexperiment e { compare a, | }\nprepare b {}", "b", "e temp"),
        ("prepare a {}\nexperiment e { compare a | }", "", "a temp"),
    ];
    let mut wrong = Vec::new();
    for (text, wanted, unwanted) in cases {
        let items = list(&ask(&mut editor, "completion", text));
        let has = |label: &&str| items.iter().any(|item| item["label"] == *label);
        wrong
            .extend(wanted.split_whitespace().filter(|label| !has(label)).map(|label| format!("{text} lacks {label}")));
        wrong.extend(unwanted.split_whitespace().filter(has).map(|label| format!("{text} has {label}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_completion_replaces_what_was_typed() {
    let mut editor = Editor::with(&[CSV]);
    let cases = [
        ("missing on `🌧`, `PM|\n# pol-input: data/in.csv", "`PM2.5`", "missing on `🌧`, `PM2.5`\n"),
        ("missing on `|`\n# pol-input: data/in.csv", "`PM2.5`", "missing on `PM2.5`\n"),
        ("schema { s| }\n# pol-input: data/in.csv", "site", "schema { site: text }"),
        ("key wind\nmissing on w|", "wind", "key wind\nmissing on wind"),
        ("param $rate = 1\nnoise($r|x)", "$rate", "param $rate = 1\nnoise($rate)"),
        ("noise(si|)", "sigma:", "noise(sigma: )"),
        ("drop\nstu|", "stuck", "import \"std/sensor\"\ndrop\nstuck"),
        ("stu|", "stuck", "import \"std/sensor\"\nstuck"),
    ];
    for (text, label, completed) in cases {
        let items = list(&editor.ask_at("completion", text));
        let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{text} lacks {label}"));
        let edited = editor.edited(&[list(&item["additionalTextEdits"]), vec![item["textEdit"].clone()]].concat());
        assert!(edited.starts_with(completed), "{edited}");
    }
}

#[test]
fn hover_shows_doc_and_type() {
    let mut editor = Editor::with(&[CSV, LIBRARY]);
    let cases = [
        ("noi|se(", "noise(sigma, mean: 0)"),
        ("ro|und(1) on temp", "An error on"),
        ("drop when flo|or(temp) >", "A function"),
        ("noise(sig|ma: 1", "`sigma`: "),
        ("sti|cky on", "sticky(rate: 1%) on c\n```\n\nSticks \\[for\\] a while."),
        ("missing on TE|MP when", "temp: float\n"),
        ("schema { `PM2.5`: float(1) }\nmissing on |`PM2.5`", "`PM2.5`: float(1)"),
        ("drop when chance($rate|)", "$rate: float = 10%"),
        ("let $hot = temp > 30\ndrop when $h|ot and", "$hot: bool = temp > 30"),
        ("def d($rate: duration) { delay($ra|te) }", "$rate: duration\n"),
        ("drop when @pro|gress", "@progress: float"),
        ("ke|y site", "history and episodes"),
        ("prepare p { detect [iqr, l|of", "lof(neighbors: 5, threshold: 1.5)"),
        ("prepare p { detect lof(neigh|bors: 3) }", "`neighbors`: "),
        ("prepare p { fill me|an }", "A repair"),
        ("prepare p { require me|an(temp) > 1 }", "A function"),
        ("prepare p { detect iqr on all re|pair drop }", "has flagged"),
        ("prepare p { fill locf on te|mp }", "temp: float\n"),
        ("experiment e { predict temp from all with k|nn }", "A model"),
    ];
    for (text, part) in cases {
        let hover = ask(&mut editor, "hover", text);
        assert!(hover["contents"]["value"].as_str().is_some_and(|page| page.contains(part)), "{text}: {hover}");
    }
    assert_eq!(ask(&mut editor, "hover", "drop # noi|se"), Value::Null);
}

#[test]
fn signature_help_follows_the_cursor() {
    let mut editor = Editor::with(&[CSV, LIBRARY]);
    let cases = [
        ("noise(|", "sigma"),
        ("noise(uniform(1, 2), |)", "mean: 0"),
        ("noise(mean: 1|", "mean: 0"),
        ("noise(mean: 1, |", "sigma"),
        ("noise(1 + chance(|", "p"),
        ("noise((1 + |), 2)", "sigma"),
        ("sticky(|) on temp", "rate: 1%"),
        ("prepare p { detect [iqr, lof(9, |", "threshold: 1.5"),
        ("prepare p { reorder(|) }", "lateness"),
        ("experiment e { predict temp from all with forest(|", "trees: 100"),
        ("def größe($ä: text = \"🌧\", $ö: int) {}\ngröße(\"a,b\", |", "ö"),
    ];
    for (text, parameter) in cases {
        let help = ask(&mut editor, "signatureHelp", text);
        let index = |value: &Value| value.as_u64().unwrap_or_else(|| panic!("{text}: {help}")) as usize;
        let signature = &help["signatures"][index(&help["activeSignature"])];
        let label: Vec<u16> = signature["label"].as_str().unwrap().encode_utf16().collect();
        let bounds = &signature["parameters"][index(&help["activeParameter"])]["label"];
        assert_eq!(String::from_utf16(&label[index(&bounds[0])..index(&bounds[1])]).unwrap(), parameter, "{text}");
    }
    assert_eq!(ask(&mut editor, "signatureHelp", "noise(1)|"), Value::Null);
}

#[test]
fn definitions_are_found_here_and_across_imports() {
    let mut editor = Editor::with(&[CSV, LIBRARY]);
    let cases = [
        ("sti|cky(", "my lib.pol", 2, 4),
        ("sticky(ra|te: 1", "my lib.pol", 2, 11),
        ("import \"data/../my| lib.pol\"", "my lib.pol", 0, 0),
        ("test \"t\" { data \"da|ta/in.csv\" }", "data/in.csv", 0, 0),
        ("drop when chance($r|ate", "main.pol", 2, 6),
        ("when true { let $rate = 1; set($r|ate) on temp }", "main.pol", 3, 16),
        ("when true { let $rate = $r|ate }", "main.pol", 2, 6),
        ("missing on te|mp\nschema { `🌧`: int, temp: int }", "main.pol", 4, 20),
        ("def d { a: drop }\na: drop\ndrop when fired(|a)", "main.pol", 4, 0),
        ("experiment b { compare a, |b }\nprepare a {}\nprepare b {}", "main.pol", 5, 8),
        ("experiment e { vary $ra|te in [1%] }", "main.pol", 2, 6),
    ];
    for (text, file, line, character) in cases {
        let found = ask(&mut editor, "definition", text);
        let wanted = (&json!(editor.uri(file)), &json!({ "line": line, "character": character }));
        assert_eq!((&found["uri"], &found["range"]["start"]), wanted, "{text}");
    }
}

#[test]
fn a_library_opens_as_a_file_that_goes_with_the_server() {
    let mut editor = Editor::with(&[]);
    let found = editor.ask_at("definition", "import \"std/sensor\"\nstu|ck on x");
    let path = std::path::PathBuf::from(found["uri"].as_str().unwrap().strip_prefix("file://").unwrap());
    let line = found["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(std::fs::read_to_string(&path).unwrap().lines().nth(line).unwrap().starts_with("def stuck("));
    editor.leave();
    assert!(!path.exists());
}
