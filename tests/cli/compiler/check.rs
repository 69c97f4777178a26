//! `pol check` and `pol completions`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn diagnostics(sandbox: &Sandbox, arguments: &[&str], status: i32) -> Vec<Value> {
    let outcome = sandbox.pol(&[&["check", "--format", "json"], arguments].concat());
    assert_eq!((outcome.status, &*outcome.stderr), (status, ""));
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["diagnostics"].as_array().unwrap().clone()
}

#[test]
fn json_has_places_fixes_and_related_places() {
    let sandbox = Sandbox::with(&[("s.pol", "a: drop when chance(20)\na: drop\n")]);
    insta::assert_snapshot!(sandbox.pol(&["check", "s.pol", "--format", "json"]).stdout);
}

#[test]
fn a_fix_applies_by_its_bytes_and_places_agree_with_the_text_form() {
    let mut text = "\u{FEFF}größe: missing on tmep\r\n\rset(\"🌡\") on naem\n".to_owned();
    let sandbox = Sandbox::with(&[("s.pol", &text), ("in.csv", "temp,name\n1,a\n")]);
    let (found, shown) = (diagnostics(&sandbox, &["s.pol", "in.csv"], 1), sandbox.pol(&["check", "s.pol", "in.csv"]));
    assert_eq!(found.len(), 2);
    for fault in found.iter().rev() {
        let start = &fault["place"]["start"];
        assert!(shown.stderr.contains(&format!("s.pol:{}:{} ", start["line"], start["column"])), "{fault}");
        let [start, end] = ["start", "end"].map(|end| fault["fix"]["place"][end]["byte"].as_u64().unwrap() as usize);
        text.replace_range(start..end, fault["fix"]["replacement"].as_str().unwrap());
    }
    sandbox.write("s.pol", text);
    assert!(diagnostics(&sandbox, &["s.pol", "in.csv"], 0).is_empty());
}

#[test]
fn json_leaves_nothing_out() {
    let sandbox = Sandbox::with(&[("lib.pol", "def f { drop when }")]);
    assert_eq!(diagnostics(&sandbox, &["-e", &"drop when chance(2)\n".repeat(50)], 1).len(), 50);
    assert_eq!(diagnostics(&sandbox, &["-e", "order by time; delay(1h)"], 0)[0]["severity"], "warning");
    assert_eq!(diagnostics(&sandbox, &["-e", "import \"lib.pol\""], 1)[0]["place"]["file"], "lib.pol");

    let absent = &diagnostics(&sandbox, &["absent.pol"], 1)[0];
    assert!(absent["message"].as_str().unwrap().starts_with("cannot read absent.pol"));
    assert_eq!([&absent["severity"], &absent["code"], &absent["place"]], [&json!("error"), &Value::Null, &Value::Null]);
    sandbox.pol(&["check", "--format", "json", "-e", "drop", "--set", "rate=1"]).fails(2, &["rate"]);
}

#[test]
fn every_scenario_and_every_input_is_checked() {
    let sandbox = Sandbox::with(&[
        ("a.pol", "missing on a"),
        ("more/b.pol", "missing on b"),
        ("broken.pol", "drop when ("),
        ("a.csv", "a\n1\n"),
        ("b.csv", "b\n1\n"),
    ]);
    sandbox.pol(&["check", "a.pol", "more"]).fails(0, &["b.pol: no errors", "2 passed, 0 failed\n"]);
    sandbox.pol(&["check", "a.pol", "broken.pol", "lost.pol"]).fails(1, &["broken.pol:1", "1 passed, 2 failed\n"]);
    sandbox.pol(&["check", "a.pol", "more/b.pol", "a.csv"]).fails(1, &["a.pol: no errors", "b.pol: FAILED"]);
    assert_eq!(diagnostics(&sandbox, &["broken.pol", "a.pol", "more", "a.csv"], 1).len(), 2);
    sandbox.pol(&["check", "a.pol", "a.csv", "a.csv"]).ok();
    sandbox.pol(&["check", "a.pol", "a.csv", "b.csv"]).fails(1, &["b.csv"]);
    sandbox.pol(&["check", "a.pol", "more", "-"]).fails(2, &["a pipe can be read once"]);
    for command in [&["run", "a.pol"][..], &["explain", "a.pol"], &["check", "-e", "drop"]] {
        sandbox.pol(&[command, &["broken.pol"]].concat()).fails(2, &["broken.pol is a scenario"]);
    }
}

#[test]
fn each_shell_gets_the_commands_and_their_flags() {
    let sandbox = Sandbox::with(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = sandbox.pol(&["completions", shell]).ok();
        assert!(["explain", "emit", "on-bad-row"].iter().all(|word| script.contains(word)), "{shell}");
    }
    sandbox.pol(&["completions", "csh"]).fails(2, &["bash"]);
}
