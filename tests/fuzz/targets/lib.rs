//! What must hold for a reader, whatever bytes it is given.

use polc::Executor;
use polc::internals::{Trial, Written};

/// They name no column, so they fit any input that has numbers and text. The input's length picks one.
const SCENARIOS: [&str; 4] = [
    "noise(1) on each all numeric when chance(50%); duplicate when chance(30%)",
    "typo on each all text when chance(50%); drop when chance(20%)",
    "missing on each all when chance(30%); cut_line when chance(30%)",
    "raw(\"a,\\\"b\\n\") on each all when chance(30%); hold when chance(30%)",
];

/// An empty scenario is the identity, and no result depends on where chunks end.
pub fn check_reader(name: &str, input: &[u8]) {
    let run = |scenario, chunk_bytes| Trial { scenario, name, input, executor: Executor::Interp, chunk_bytes }.run();
    let Ok(Written { data, log }) = run("", 1 + input.len() % 61) else { return };
    assert!(is_compressed(input) || data == input, "an empty scenario changed the input");
    assert_eq!(log, b"id,row,stream,rule,error,column,before,after\n");

    let scenario = SCENARIOS[input.len() % SCENARIOS.len()];
    assert_eq!(run(scenario, 1 << 16), run(scenario, 1 + input.len() % 29), "chunk borders matter to {scenario}");
}

fn is_compressed(input: &[u8]) -> bool {
    matches!(input, [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}
