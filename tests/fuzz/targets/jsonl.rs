#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    polc_fuzz::check_reader("in.jsonl", input);
    polc_fuzz::check_reader("in.json", &[b"[{", input, b"}]"].concat());
});
