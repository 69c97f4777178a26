//! `pol profile --report` and `--serve`. What the pages show is tested in a browser, from `tests/pages/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr};
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::Sandbox;

struct Served {
    pol: Child,
    said: BufReader<ChildStderr>,
    address: String,
}

impl Served {
    fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["profile", "--clock", "event", "--serve", "0"], flags].concat());
        let mut pol = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut served = Self { said: BufReader::new(pol.stderr.take().unwrap()), pol, address: String::new() };
        served.address = served.line().split('/').nth(2).unwrap().to_owned();
        served
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.said.read_line(&mut line).unwrap();
        line
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut server = TcpStream::connect(&self.address).unwrap();
        server.write_all(request.as_bytes()).unwrap();
        server
    }

    fn ask(&self, line: &str, host: &str) -> String {
        let mut answer = String::new();
        self.send(&format!("{line} HTTP/1.1\r\nHost: {host}\r\n\r\n")).read_to_string(&mut answer).unwrap();
        answer
    }

    fn data(&self) -> Value {
        serde_json::from_str(self.ask("GET /data.json", "localhost").split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    fn feed(&mut self, rows: &str) {
        self.pol.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    }

    fn until_rows(&self, rows: u64) {
        let has_them = |_| {
            std::thread::sleep(Duration::from_millis(20));
            self.data()["profile"]["rows"] == rows
        };
        assert!((0..1500).any(has_them), "it shows {} rows", self.data()["profile"]["rows"]);
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.pol.kill();
        let _ = self.pol.wait();
    }
}

#[test]
fn the_report_does_not_grow_with_the_windows() {
    let size = |rows: usize| {
        let input: String = (0..rows).map(|row| format!("{},{}\n", row % 40, row % 7)).collect();
        let sandbox = Sandbox::with(&[("in.csv", &format!("k,x\n{input}")), ("s.pol", "key k")]);
        sandbox.pol(&["profile", "in.csv", "-s", "s.pol", "--window", "2", "--report", "page.html"]).ok();
        sandbox.read("page.html").len()
    };
    let (few, many) = (size(1_500), size(6_000));
    assert!(many < few + few / 2 && many < 1 << 20, "{few} and {many} bytes");
}

#[test]
fn the_report_overwrites_nothing_that_is_read_and_a_failure_leaves_none() {
    let sandbox = Sandbox::with(&[("in.csv", "x\n1\n"), ("s.pol", "key x")]);
    for read in ["in.csv", "s.pol"] {
        sandbox.pol(&["profile", "in.csv", "-s", "s.pol", "--report", read]).fails(1, &["would overwrite", read]);
    }
    sandbox.pol(&["profile", "in.csv", "--report", "-"]).fails(2, &["--report takes a file"]);
    sandbox.pol(&["profile", "absent.csv", "--report", "page.html"]).fails(1, &["absent.csv"]);
    assert_eq!(sandbox.files(), ["in.csv", "s.pol"]);
}

#[test]
fn a_busy_or_wrong_port_is_explained() {
    let (sandbox, taken) = (Sandbox::with(&[("in.csv", "x\n1\n")]), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    sandbox.pol(&["profile", "in.csv", "--serve", &port]).fails(1, &["cannot listen on port", &port, "--serve 0"]);
    sandbox.pol(&["profile", "--serve", "in.csv"]).fails(2, &["an input goes before --serve"]);
}

#[test]
fn the_server_only_shows_its_page_and_only_to_this_machine() {
    let sandbox = Sandbox::with(&[("in.csv", "pressure\n1\n")]);
    let mut served = Served::start(&sandbox, &["in.csv", "--report", "page.html"]);
    assert!(served.address.starts_with("127.0.0.1:"));
    assert!(served.line().starts_with("The input has ended."));
    assert!(sandbox.read("page.html").contains("pressure"));
    for (line, host, status, has_data) in [
        ("GET /", "localhost:1", "200", true),
        ("HEAD /", "127.0.0.1", "200", false),
        ("GET /", "other.test", "403", false),
        ("GET /data.json", "other.test", "403", false),
        ("POST /", "localhost", "405", false),
        ("GET /in.csv", "localhost", "404", false),
    ] {
        let answer = served.ask(line, host);
        assert_eq!((&answer[9..12], answer.contains("pressure")), (status, has_data), "{line} for {host}");
    }
}

#[test]
fn stuck_clients_hold_up_neither_the_stream_nor_others() {
    let sandbox = Sandbox::with(&[]);
    let mut served = Served::start(&sandbox, &["--window", "100"]);
    let _stuck = ["", "GET / HT", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"].map(|request| served.send(request));
    served.feed(&format!("x,y\n{}", "1,2\n".repeat(20_000)));
    served.until_rows(20_000);
    // The last rows before a pause show too, however soon they follow the others.
    served.feed("3,4\n");
    served.until_rows(20_001);
    assert_eq!(served.data()["stage"], "live");
    drop(served.pol.stdin.take());
    assert!(served.line().starts_with("The input has ended."));
    let data = served.data();
    assert_eq!((&data["stage"], &data["history"]["windows"]), (&"ended".into(), &201.into()));
}
