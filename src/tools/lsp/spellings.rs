//! URIs as editors spell them.
//!
//! Editors disagree on what to encode: Helix leaves `[`, `]` and `|` as they are, and others even spaces. Each URI that
//! comes in is made a strict one, and goes out again as it came, since an editor may compare them letter by letter.

use std::collections::HashMap;

use lsp_server::Message;
use serde_json::Value;

#[derive(Default)]
pub struct Spellings {
    /// The editor's own, by the strict one, where they differ.
    own: HashMap<String, String>,
}

impl Spellings {
    pub fn receive(&mut self, message: &mut Message) {
        each_uri(message, &mut |uri| {
            let own = std::mem::replace(uri, strict(uri));
            if own == *uri {
                self.own.remove(uri)
            } else {
                self.own.insert(uri.clone(), own)
            };
        });
    }

    pub fn restore(&self, message: &mut Message) {
        if !self.own.is_empty() {
            each_uri(message, &mut |uri| {
                if let Some(own) = self.own.get(uri) {
                    uri.clone_from(own);
                }
            });
        }
    }
}

/// Encodes all that RFC 3986 does not allow in a path. No file has a query or a fragment, so that includes `?` and `#`.
fn strict(uri: &str) -> String {
    let is_escape = |at: usize| uri.get(at + 1..at + 3).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
    let encode = |(at, byte): (usize, u8)| {
        if byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:@/".contains(&byte) || byte == b'%' && is_escape(at) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    uri.bytes().enumerate().map(encode).collect()
}

fn each_uri(message: &mut Message, visit: &mut impl FnMut(&mut String)) {
    match message {
        Message::Request(request) => within(&mut request.params, visit),
        Message::Notification(note) => within(&mut note.params, visit),
        Message::Response(response) => response.response_result.iter_mut().for_each(|result| within(result, visit)),
    }
}

fn within(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| within(item, visit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("uri" | "rootUri", Value::String(uri)) => visit(uri),
                    // The edits of each document, by its URI.
                    ("changes", Value::Object(edits)) => {
                        for (mut uri, of_document) in std::mem::take(edits) {
                            visit(&mut uri);
                            edits.insert(uri, of_document);
                        }
                    }
                    (_, field) => within(field, visit),
                }
            }
        }
        _ => {}
    }
}
