use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::compiler::check::Declarations;
use crate::io::format::{Envelopes, Kind, open_messages, split_ending};

const SCRAPS: &[&str] = &["a", "1", ",", ",", " ", "\t", "\"", "\"", "\n", "\r", "#", "{", "}", "\\", "\u{feff}"];

/// A row that took in its neighbour, or fell apart, would give all after it the wrong offsets and keys.
fn assert_one_row_each(kind: Kind, sample: &str, messages: &[String]) {
    let reader = open_messages("topic", kind, &[sample.as_bytes(); 3], &Declarations::default()).unwrap();
    let (mut text, mut lines, mut chunk) = (Vec::new(), Vec::new(), reader.new_chunk()());
    let reader = reader.of_messages().unwrap();
    for (row, _) in messages.iter().map(|message| split_ending(message.as_bytes())) {
        let start = text.len();
        if !row.trim_ascii().is_empty() && reader.frame(row, &mut text, &mut Vec::new()).is_ok() {
            text.push(b'\n');
            lines.push(start..text.len());
        }
    }
    reader.load(&mut *chunk, &text, &mut Envelopes::default());
    assert_eq!((0..chunk.rows()).map(|row| chunk.stretch(row..row + 1)).collect::<Vec<_>>(), lines);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_message_is_one_row_or_is_refused(messages in vec(vec(select(SCRAPS), 0..7).prop_map(|all| all.concat()), 0..30)) {
        ["1,a", "1 a 2", "1"].iter().for_each(|sample| assert_one_row_each(Kind::Csv, sample, &messages));
        assert_one_row_each(Kind::Jsonl, "{\"a\":1}", &messages);
    }
}
