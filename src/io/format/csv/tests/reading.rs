use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};

use super::{read, read_in};
use crate::data::table::InputSettings;
use crate::io::format::csv::{Chunk, Content, Reader, content};

#[test]
fn blank_lines_and_trailing_delimiters_are_not_rows() {
    let table = read("a,b\n1,2\r\n\n \t\n,\r3,\"x\ny\"\n4,5\n,\n\n , \n,,,").unwrap();
    assert_eq!(table.show(), ["1|2", "|", "3|x\ny", "4|5"]);
    assert_eq!(table.rows.iter().map(|row| row.0).collect::<Vec<_>>(), [2, 5, 6, 8]);
    assert_eq!(read("a\tb\n1\t2\n\t\n \n3\t4\n\t\n").unwrap().show(), ["1|2", "|", "3|4"]);
    assert_eq!(read("a,b\n1,2\n\"\",\n").unwrap().show(), ["1|2", "|"]);
}

#[test]
fn malformed_rows_give_their_cause() {
    let table = read("a,b\n1,5\" pipe\n2\n3,\"x\"y\n4,5,6\n7,8\n").unwrap();
    let causes: Vec<_> = table.rows.iter().filter_map(|row| Some((row.0, row.1.as_ref().err()?.as_str()))).collect();
    let expected = [
        (3, "it has 1 field, and the header has 2"),
        (4, "its field 2 has text after the closing quote"),
        (5, "it has 3 fields, and the header has 2"),
    ];
    assert_eq!(causes, expected);
    assert_eq!(table.show()[0], "1|5\" pipe");
}

#[test]
fn content_is_inside_padding_and_quotes() {
    assert_eq!(content(b", \"a\"\t,", 1..6), Content { inner: 3..4, outer: 2..5, quoted: true });
    assert_eq!(content(b" 5\" ", 0..4), Content { inner: 1..3, outer: 1..3, quoted: false });
    assert_eq!(content(b"  ", 0..2), Content { inner: 2..2, outer: 2..2, quoted: false });
}

#[test]
fn faults_beyond_the_sample_have_their_line() {
    let rows = format!("a,b\r\n{}", "1,\"x\r\ny\"\r\n".repeat(1200));
    let fault = read(format!("{rows}\"p\nq\",\"open\n3,ok\n")).unwrap_err();
    assert_eq!(fault.message, "in.csv:2403: a quote opens here and never closes");
    let half_a_pair: Vec<u8> = rows.encode_utf16().chain([0xd83d, 10]).flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(half_a_pair).unwrap_err().message, "in.csv:2402: this line is not valid UTF-16LE");
}

#[test]
fn limits_are_named() {
    let settings = InputSettings::default();
    let wide = |columns: usize| read_in("1,".repeat(columns).trim_end_matches(',').as_bytes(), &settings, &[], 999, 1);
    assert_eq!(wide(100_000).unwrap().head.names.len(), 100_000);
    assert_eq!(wide(100_001).unwrap_err().message, "in.csv:1: this line has 100001 columns, over the limit of 100,000");

    for (rows, line) in [(0, 2), (2000, 2002)] {
        let endless = io::Cursor::new(format!("a,b\n{}", "1,2\n".repeat(rows))).chain(io::repeat(b'x'));
        let fault = Reader::open(Box::new(endless), "in.csv", &settings, &[]).and_then(|(mut reader, _)| {
            while reader.read(&mut Chunk::default(), 1 << 10)? {}
            Ok(())
        });
        assert_eq!(
            fault.unwrap_err().message,
            format!("in.csv:{line}: this record is longer than the limit of 64 MiB")
        );
    }
}

/// A live input. An empty piece is a pause, and reading beyond the last piece would block for ever.
struct Live(VecDeque<&'static [u8]>);

impl Read for Live {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.pop_front().expect("the reader waited although it had a row") {
            [] => Err(ErrorKind::TimedOut.into()),
            mut piece => piece.read(out),
        }
    }
}

#[test]
fn a_live_input_is_not_kept_waiting() {
    let pieces = ["", "a,b\n", "", "1,2\n3,", "", "4\n5", "", ",6\n"];
    let live = Live(pieces.map(str::as_bytes).into());
    let (mut reader, head) = Reader::open(Box::new(live), "-", &InputSettings::default(), &[]).unwrap();
    assert_eq!(head.sample, [[b"1"], [b"2"]]);
    let mut chunk = Chunk::default();
    for row in ["1,2\n", "3,4\n", "5,6\n"] {
        assert!(reader.read(&mut chunk, 1 << 18).unwrap());
        assert_eq!(chunk.text.bytes(), row.as_bytes());
    }
}
