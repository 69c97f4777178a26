//! The editor's side of the protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const MAIN: &str = "main.pol";

pub struct Editor {
    pub sandbox: Sandbox,
    server: Child,
    inbox: Receiver<Value>,
    /// Counts requests and versions alike.
    clock: i32,
    /// The text of `MAIN`.
    pub text: String,
    /// What the server has told the user.
    pub shown: Vec<String>,
}

impl Editor {
    pub fn uninitialized(files: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::with(files);
        let mut server = sandbox.command(&["lsp"]).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let length: usize = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
                let mut body = vec![0; "\r\n".len() + length];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Self { sandbox, server, inbox, clock: 0, text: String::new(), shown: Vec::new() }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::able_to(json!({}), files)
    }

    /// The sandbox is its project.
    pub fn able_to(capabilities: Value, files: &[(&str, &str)]) -> Self {
        let mut editor = Self::uninitialized(files);
        editor.request("initialize", json!({ "capabilities": capabilities, "rootUri": editor.uri("") }));
        editor.notify("initialized", json!({}));
        editor.open(MAIN, "");
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.sandbox.path(name).display()).replace(' ', "%20")
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The next message that `is_awaited`.
    pub fn receive(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        let next = || self.inbox.recv_timeout(Duration::from_secs(120)).expect("the server is silent");
        let note = |message: &Value| {
            if message["method"] == "window/showMessage" {
                self.shown.push(message["params"]["message"].as_str().unwrap().to_owned());
            }
        };
        std::iter::repeat_with(next).inspect(note).find(is_awaited).unwrap()
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.clock += 1;
        let id = self.clock;
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
        self.receive(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "pol", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the text of `MAIN`, and gives its diagnostics.
    pub fn write(&mut self, text: &str) -> Vec<Value> {
        (self.clock, self.text) = (self.clock + 1, text.to_owned());
        let document = json!({ "uri": self.uri(MAIN), "version": self.clock });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.diagnostics()
    }

    /// The next that come for the latest text of `MAIN`, if no request has been made since.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        let version = self.clock;
        list(&self.receive(|message| message["params"]["version"] == version)["params"]["diagnostics"])
    }

    /// The result of a request about `MAIN`.
    #[track_caller]
    pub fn ask(&mut self, feature: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(MAIN) });
        let response = self.request(&format!("textDocument/{feature}"), params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].clone()
    }

    /// Asks at the `|` in a text.
    pub fn ask_at(&mut self, feature: &str, text: &str) -> Value {
        let place = self.write_at(text);
        self.ask(feature, place)
    }

    /// Writes a text without its `|`, and gives that place as a request names it.
    pub fn write_at(&mut self, text: &str) -> Value {
        let (before, after) = text.split_once('|').unwrap();
        self.write(&format!("{before}{after}"));
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        json!({ "textDocument": { "uri": self.uri(MAIN) }, "position": position })
    }

    /// The text of `MAIN` after some edits.
    pub fn edited(&self, edits: &[Value]) -> String {
        edited(&self.text, edits)
    }

    pub fn marked(&self, range: &Value) -> String {
        marked(&self.text, range)
    }

    /// The server's exit status once its input is closed.
    pub fn leave(mut self) -> i32 {
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}

/// Empty for null.
pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

pub fn edited(text: &str, edits: &[Value]) -> String {
    let mut result: Vec<u16> = text.encode_utf16().collect();
    for edit in edits.iter().rev() {
        result.splice(units(text, &edit["range"]), edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&result).unwrap()
}

pub fn marked(text: &str, range: &Value) -> String {
    String::from_utf16(&Vec::from_iter(text.encode_utf16())[units(text, range)]).unwrap()
}

fn units(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|side| {
        let [line, column] = ["line", "character"].map(|part| range[side][part].as_u64().unwrap() as usize);
        text.split_inclusive('\n').take(line).flat_map(str::encode_utf16).count() + column
    });
    start..end
}
