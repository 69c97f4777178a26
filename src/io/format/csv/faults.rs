//! The faults that both layout detection and the reader can meet.

use crate::error::Fault;

pub const CLOSE_THE_QUOTE: &str =
    "close the quote; to keep it as a character, quote the whole field and write it twice";

pub fn unclosed_quote(name: &str, line: u64) -> Fault {
    Fault::new(format!("{name}:{line}: a quote opens here and never closes")).help(CLOSE_THE_QUOTE)
}

pub fn record_too_long(name: &str, line: u64) -> Fault {
    Fault::new(format!("{name}:{line}: this record is longer than the limit of 64 MiB"))
        .help("check that the file is delimited text with a line for each row")
}
