//! The coverage-guided target for the reader of recordings, which `tools/fuzz` runs.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    cullis_fuzz::read_damaged(file);
});
