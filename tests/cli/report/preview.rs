//! The server of `pol preview`. Its page is tested in a browser, from `tests/pages/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;

use serde_json::{Value, json};

use super::run::data;
use crate::sandbox::Sandbox;

const INPUT: (&str, &str) = ("in.csv", "x,note\n1,a\n2,b\n");

struct Preview {
    pol: Child,
    address: String,
    revision: String,
}

impl Preview {
    fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut pol =
            sandbox.command(&[&["preview", "s.pol", "in.csv", "--port", "0"], flags].concat()).spawn().unwrap();
        let said = BufReader::new(pol.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let mut preview = Self { pol, address: said.split('/').nth(2).unwrap().to_owned(), revision: String::new() };
        preview.revision = data(&preview.get("/", "").1)["revision"].as_str().unwrap().to_owned();
        preview
    }

    /// The status and the body.
    fn get(&self, target: &str, headers: &str) -> (String, String) {
        let (mut server, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(server, "GET {target} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n").unwrap();
        server.read_to_string(&mut answer).unwrap();
        (answer[9..12].to_owned(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn run(&self, values: &[(&str, &str)]) -> Value {
        let encoded = |text: &str| text.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>();
        let query: String =
            values.iter().map(|(name, value)| format!("&{}={}", encoded(name), encoded(value))).collect();
        serde_json::from_str(&self.get(&format!("/data.json?seen={}{query}", self.revision), "").1).unwrap()
    }

    fn run_after_change(&mut self) -> Value {
        let ask = |_| self.get(&format!("/revision?seen={}", self.revision), "").1;
        self.revision = (0..30).map(ask).find(|revision| *revision != self.revision).expect("the change is noticed");
        self.run(&[])
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        let _ = self.pol.kill();
        let _ = self.pol.wait();
    }
}

fn first_after(run: &Value, track: usize) -> &Value {
    &run["report"]["tracks"][track]["changes"][0]["items"][0][4]
}

fn fault(run: &Value) -> &str {
    run["fault"].as_str().unwrap_or_else(|| panic!("it has no fault: {run}"))
}

/// In one step, so that no empty file can be seen.
fn save(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write("saving", text);
    std::fs::rename(sandbox.path("saving"), sandbox.path(name)).unwrap();
}

#[test]
fn it_shows_the_report_of_the_same_run_and_writes_nothing() {
    let sandbox = Sandbox::with(&[INPUT, ("s.pol", "param $size = 10%\nparam $on = true\nnoise($size) on x when $on")]);
    let preview = Preview::start(&sandbox, &["--seed", "3", "--set", "size=5"]);
    let (first, other) = (preview.run(&[]), preview.run(&[("seed", "4"), ("$size", "900%"), ("$gone", "1")]));
    assert_eq!(sandbox.files(), ["in.csv", "s.pol"]);
    let params =
        json!([{"name": "size", "type": "float", "value": "5"}, {"name": "on", "type": "bool", "value": "true"}]);
    assert_eq!(other["controls"], json!({"seed": "3", "params": params}));
    for (run, seed, set) in [(first, "3", "size=5"), (other, "4", "size=9")] {
        sandbox.pol(&["run", "s.pol", "in.csv", "--seed", seed, "--set", set, "--report", "r.html"]).ok();
        assert_eq!(run["report"], data(&sandbox.read("r.html")));
    }
}

#[test]
fn what_the_page_sends_is_a_value_and_never_scenario_text() {
    let scenario =
        "param $n = 1\nparam $text = \"\"\nparam $some = [1]\nset($n) on x when x in $some\nset($text) on note";
    let sandbox = Sandbox::with(&[INPUT, ("s.pol", scenario)]);
    let preview = Preview::start(&sandbox, &[]);
    for text in ["\"quoted\"", "[1]", "a\"\ndrop", "concat(\"a\", \"b\")", "$n", "back\\slash # ä", "12"] {
        assert_eq!(first_after(&preview.run(&[("$text", text)]), 1), text);
    }
    assert_eq!(first_after(&preview.run(&[("$n", "-7"), ("$some", "[2, -1]")]), 0), "-7");
    for text in ["1 + 1", "abs(2)", "2\ndrop", "x", "", "1.5"] {
        assert!(fault(&preview.run(&[("$n", text)])).contains("`$n` takes an int"), "{text}");
    }
    assert!(fault(&preview.run(&[("$some", "[1 + 1]")])).contains("`$some` takes a list"));
    assert!(fault(&preview.run(&[("seed", "-1")])).contains("a seed is a whole number"));
}

#[test]
fn it_follows_the_scenario_its_imports_and_the_input() {
    let sandbox = Sandbox::with(&[INPUT, ("s.pol", "import \"lib.pol\"\nbreak on x")]);
    let mut preview = Preview::start(&sandbox, &[]);
    assert!(fault(&preview.run(&[])).contains("cannot read lib.pol"));
    for number in ["7", "8"] {
        save(&sandbox, "lib.pol", &format!("def break() on $c {{ set({number}) on $c }}"));
        assert_eq!(first_after(&preview.run_after_change(), 0), number);
    }
    save(&sandbox, "in.csv", "x,note\n1,a\n");
    assert_eq!(preview.run_after_change()["report"]["all"]["rowsIn"], 1);
    std::fs::remove_file(sandbox.path("s.pol")).unwrap();
    assert!(fault(&preview.run_after_change()).contains("cannot read s.pol"));
    save(&sandbox, "s.pol", "set(9) on x");
    assert_eq!(first_after(&preview.run_after_change(), 0), "9");
}

#[test]
fn only_its_own_page_can_start_a_run() {
    let sandbox = Sandbox::with(&[INPUT, ("s.pol", "drop")]);
    let preview = Preview::start(&sandbox, &[]);
    let own = format!("/data.json?seen={}", preview.revision);
    for (target, headers, status) in [
        (own.as_str(), "Sec-Fetch-Site: same-origin\r\n", "200"),
        (&own, "Sec-Fetch-Site: same-site\r\nSec-Fetch-Dest: empty\r\n", "403"),
        ("/revision", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: script\r\n", "403"),
        ("/", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: iframe\r\n", "403"),
        ("/", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document\r\n", "200"),
        ("/data.json", "", "404"),
        ("/data.json?seen=0.0", "", "404"),
        ("/s.pol", "", "404"),
    ] {
        assert_eq!(preview.get(target, headers).0, status, "{target} with {headers}");
    }
}

#[test]
fn wrong_arguments_are_explained() {
    let (sandbox, taken) = (Sandbox::with(&[INPUT, ("s.pol", "drop")]), TcpListener::bind("127.0.0.1:0").unwrap());
    sandbox.pol(&["preview", "in.csv", "s.pol"]).fails(2, &["the scenario comes first"]);
    sandbox.pol(&["preview", "s.pol", "-"]).fails(2, &["standard input", "save it to a file"]);
    sandbox.pol(&["preview", "absent.pol", "in.csv"]).fails(1, &["cannot read absent.pol"]);
    sandbox.pol(&["preview", "s.pol", "absent.csv"]).fails(1, &["cannot read absent.csv"]);
    let port = taken.local_addr().unwrap().port().to_string();
    sandbox.pol(&["preview", "s.pol", "in.csv", "--port", &port]).fails(1, &["cannot listen on port", "--port 0"]);
}
