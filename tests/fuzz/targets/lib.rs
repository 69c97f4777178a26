//! What must hold for a reader, whatever bytes it is given.

use polc::Executor;
use polc::bench::{Trial, Written};

/// They name no column, so they fit any input that has numbers and text. The input's length picks one.
const SCENARIOS: [&str; 4] = [
    "noise(1) on each all numeric when chance(50%); duplicate when chance(30%)",
    "typo on each all text when chance(50%); drop when chance(20%)",
    "missing on each all when chance(30%); cut_line when chance(30%)",
    "raw(\"a,\\\"b\\n\") on each all when chance(30%); hold when chance(30%)",
];

/// What the bytes of an input stand for in [`check_layout`].
const PIECES: [&str; 32] = [
    ",",
    ",",
    ";",
    ";",
    "\t",
    "|",
    " ",
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\"",
    "#",
    "time",
    "v",
    "°C",
    "1e-3",
    "1",
    "2,5",
    "-3.5",
    "2019",
    "410011",
    "2024-03-01",
    "10:00",
    "NA",
    "ERR",
    "-",
    "Total",
    "* note",
    "Source: x",
    "\0",
    "sep=",
];
/// Each leaves the detection another part to find.
const DECLARATIONS: [&str; 7] =
    ["", "header false", "header 2", "data 3", "delimiter \" \"", "decimal \",\"", "footer false"];

/// An empty scenario is the identity, and no result depends on where chunks end.
pub fn check_reader(name: &str, input: &[u8]) {
    check_declared("", name, input);
}

/// Random bytes are mostly refused as binary, so this spells a file with the pieces that layouts are made of.
pub fn check_layout(input: &[u8]) {
    let Some((&choice, rest)) = input.split_first() else { return };
    let text: String = rest.iter().map(|&byte| PIECES[usize::from(byte) % PIECES.len()]).collect();
    let declaration = DECLARATIONS[usize::from(choice) % DECLARATIONS.len()];
    check_declared(&format!("input {{ {declaration} }}\n"), "in.csv", text.as_bytes());
}

fn check_declared(declarations: &str, name: &str, input: &[u8]) {
    let run = |rules: &str, chunk_bytes| {
        let scenario = &format!("{declarations}{rules}");
        Trial { scenario, name, input, executor: Executor::Interp, chunk_bytes }.run()
    };
    let Ok(Written { data, log }) = run("", 1 + input.len() % 61) else { return };
    assert!(is_compressed(input) || data == input, "an empty scenario changed the input");
    assert_eq!(log, b"id,row,stream,rule,error,column,before,after\n");

    let scenario = SCENARIOS[input.len() % SCENARIOS.len()];
    assert_eq!(run(scenario, 1 << 16), run(scenario, 1 + input.len() % 29), "chunk borders matter to {scenario}");
}

fn is_compressed(input: &[u8]) -> bool {
    matches!(input, [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}
