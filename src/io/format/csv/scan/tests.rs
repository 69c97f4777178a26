use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

fn scalar(text: &[u8], delimiter: u8) -> Scan {
    let mut scan = Scan::default();
    scan.scalar(text, delimiter);
    scan
}

#[test]
fn the_state_machine_finds_these_separators() {
    let cases: [(&str, u8, &[u32], &[u32]); 8] = [
        ("a,b\r\nc,d\re\n", b',', &[1, 3, 6, 8, 10], &[]),
        ("\"a,\"\"\n\",b\n", b',', &[7, 9], &[]),
        ("5\" pipe,b\n", b',', &[7, 9], &[]),
        (" \"a,b\" ,c\n", b',', &[7, 9], &[]),
        ("\"a\"b\",c\n", b',', &[5, 7], &[3]),
        ("a\t\"b\tc\"\n", b'\t', &[1, 7], &[]),
        ("  a \t\"b c\"  d \n", BLANKS, &[3, 10, 14], &[]),
        ("a,b\r\nc\n", UNSPLIT, &[3, 6], &[]),
    ];
    for (text, delimiter, separators, strays) in cases {
        let scan = scalar(text.as_bytes(), delimiter);
        assert_eq!((&scan.separators[..], &scan.strays[..]), (separators, strays), "{text:?}");
    }
}

#[test]
fn kernels_cope_with_a_separator_in_every_byte() {
    for byte in [b',', b'\n', b'\r'] {
        let text = vec![byte; 10_000];
        for kernel in kernels().chain([blocks::portable as Kernel]) {
            let mut scan = Scan::default();
            kernel(&mut scan, &text, b',');
            assert_eq!(scan, scalar(&text[..text.len() / BLOCK * BLOCK], b','));
        }
    }
}

/// Mostly regular quoting, so that both the blocks and their hand-over to the state machine get work.
fn piece() -> impl Strategy<Value = &'static str> {
    prop_oneof![
        40 => select(&["1,", "-12.5,", ",", "é¬\u{8a},", "\"a,b\",", "\"\",", "\"x\"\"\r\n\"\n", "\r\n", "\n", "\r"][..]),
        1 => select(&["\"", " ", "\t", " \"p\" ,", "5\" pipe,", "\"q\"r,", "                                 "][..]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn kernels_agree_with_the_state_machine(
        pieces in vec(piece(), 0..400),
        delimiter in select(&[b',', b'\t', UNSPLIT][..]),
        step in 1..600usize,
    ) {
        let text = pieces.concat().replace(',', &char::from(delimiter).to_string()).into_bytes();
        for kernel in kernels().chain([blocks::portable as Kernel]) {
            let mut scan = Scan::default();
            for end in (0..text.len()).step_by(step).chain([text.len()]) {
                scan.extend_with(kernel, &text[..end], delimiter);
            }
            prop_assert_eq!(&scan, &scalar(&text, delimiter));
        }
    }
}
