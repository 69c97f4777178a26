#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    polc_fuzz::check_reader("in.csv", input);
    polc_fuzz::check_layout(input);
});
