//! Messages as bytes. The transport of `lsp-server` ends at the first one that it cannot read; this goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;

use lsp_server::{ErrorCode, Message};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};

/// Why some bytes are no message. Unlike a `Response`, it can do without an id.
pub struct Refusal {
    id: Value,
    code: ErrorCode,
    message: String,
}

impl Refusal {
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.message });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// Nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Refusal>> {
    let (length, mut body) = (content_length(input)?, Vec::new());
    let count = input.take(length).read_to_end(&mut body).ok()?;
    (count as u64 == length).then(|| decode(&String::from_utf8_lossy(&body)))
}

/// Passes over all that precedes a length, such as the rest of a message whose own was wrong.
fn content_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, count)) => length = count.trim().parse().ok(),
            None if length.is_some() && line.trim().is_empty() => return length,
            None => {}
        }
    }
    None
}

fn decode(body: &str) -> Result<Message, Refusal> {
    let value: Value =
        serde_json::from_str(body).or_else(|_| serde_json::from_str(&whole_characters(body))).map_err(|cause| {
            Refusal { id: Value::Null, code: ErrorCode::ParseError, message: format!("this is not JSON: {cause}") }
        })?;
    match Message::deserialize(&value) {
        Ok(Message::Notification(_)) if !value["id"].is_null() => None,
        message => message.ok(),
    }
    .ok_or_else(|| Refusal {
        id: value["id"].clone(),
        code: ErrorCode::InvalidRequest,
        message: "a request needs a method, and an id that is a string or a 32-bit integer".to_owned(),
    })
}

/// An editor's buffer may hold half a surrogate pair, and a `String` cannot. Its stand-in is as wide in UTF-16.
fn whole_characters(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("the pattern is well formed")
    });
    let mend = |escape: &Captures| if escape.get(1).is_some() { "\u{FFFD}" } else { &escape[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}
