//! Apache Kafka, through librdkafka. A topic is written by way of an ordinary writer and sink; `run::topic` reads one.

#[allow(unsafe_code)]
mod admin;
mod client;
mod closing;
mod inbox;
mod limits;
mod outbox;
mod sample;
mod settings;
#[cfg(test)]
mod tests;

pub use inbox::{Arrival, Inbox};
pub use outbox::Outbox;
pub use settings::Settings;

use super::Input;
use crate::compiler::check::Declarations;
use crate::data::table::InputSettings;
use crate::error::Fault;
use crate::io::format::message::Envelopes;
use crate::io::format::{Kind, Reader};

/// Each partition has this many positions and row numbers. A power of ten leaves both parts of a number readable.
pub const PER_PARTITION: i64 = 10_000_000_000_000;

/// A format whose rows can come as messages.
pub trait MessageReader: Reader {
    /// Learns the columns from some messages, each without its line end.
    fn from_sample(name: &str, sample: &[&[u8]], declarations: &Declarations) -> Result<Self, Fault>;

    /// Appends a message that is not blank as exactly one row without its line end, or says why it is none.
    /// Where tabs stand in for line breaks, `blanks` gets what each tab of the row was.
    fn frame(&self, message: &[u8], text: &mut Vec<u8>, blanks: &mut Vec<u8>) -> Result<(), &'static str>;

    /// Refills `chunk` with such rows, each ended by a line feed, and swaps their envelopes into it.
    fn load(&self, chunk: &mut Self::Chunk, text: &[u8], envelopes: &mut Envelopes);
}

/// A sample as a file, and the declarations with which to open it: messages are UTF-8, and have nothing above them.
pub fn sample_file(
    name: &str,
    kind: Kind,
    text: Vec<u8>,
    declared: &Declarations,
) -> Result<(Input, Declarations), Fault> {
    if declared.settings.encoding.is_some_and(|encoding| encoding != encoding_rs::UTF_8) {
        return Err(Fault::new(format!("{name}: messages must be UTF-8")).help("remove `encoding` from `input { }`"));
    }
    let encoding = Some(encoding_rs::UTF_8);
    let settings = InputSettings { header: None, data_line: None, encoding, ..declared.settings.clone() };
    let (schema, zone) = (declared.schema.clone(), declared.zone.clone());
    let bytes = Box::new(std::io::Cursor::new(text));
    // Its line numbers are no offsets.
    let name = format!("the sample of {name}");
    let input = Input { name, kind, bytes, file: None, batches: None, is_last: true, resumes: false };
    Ok((input, Declarations { settings, schema, zone, ..Declarations::default() }))
}

/// A message without the line ends after it, and those.
pub fn split_ending(message: &[u8]) -> (&[u8], &[u8]) {
    message.split_at(message.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1))
}
