//! Any text is either refused or runs, with its `prepare` and `experiment` blocks, and the engines agree on which, and
//! on every byte.
#![no_main]

/// The table of the manual's examples, so that they are seeds that run.
const SAMPLE: &str = include_str!("../../../src/compiler/builtins/sample.csv");

libfuzzer_sys::fuzz_target!(|scenario: &str| {
    // A model needs more rows than the manual shows.
    let rows = SAMPLE.split_once('\n').map_or("", |(_, rows)| rows);
    polc::bench::check_scenario(scenario, (SAMPLE.to_owned() + &rows.repeat(7)).as_bytes());
});
