//! Any text is either refused or runs, and the engines agree on which, and on every byte.
#![no_main]

use polc::Executor;
use polc::internals::Trial;

/// The table of the manual's examples, so that they are seeds that run.
const INPUT: &[u8] = include_bytes!("../../../src/builtins/sample.csv");

libfuzzer_sys::fuzz_target!(|scenario: &str| {
    let run = |executor, chunk_bytes| Trial { scenario, name: "in.csv", input: INPUT, executor, chunk_bytes }.run();
    assert_eq!(run(Executor::Interp, 1 << 16), run(Executor::Jit, 100));
});
